//! What a run keeps of its records: enough to tell its story, within a fixed bound.

use std::cell::OnceCell;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::timeline::{Folder, Timeline, Verbosity};
use crate::ids::{IdVec, NodeId, PodId, RecordId};
use crate::model::record::{Catalog, Outcome, Record, Sink};

/// About 25 MB of records.
const RECORDS_MAX: usize = 200_000;

/// The sink of a run that is to be explained.
pub struct History {
    /// In order of their ids, with gaps once the run has outgrown the bound.
    records: Vec<Record>,
    records_max: usize,
    folder: Folder,
    /// The positions of the records about each node, made when first asked for.
    by_node: OnceCell<FxHashMap<Option<NodeId>, Vec<usize>>>,
}

impl History {
    pub fn new(verbosity: Verbosity) -> Self {
        Self::bounded(verbosity, RECORDS_MAX)
    }

    pub fn bounded(verbosity: Verbosity, records_max: usize) -> Self {
        Self {
            records: Vec::new(),
            records_max,
            folder: Folder::new(verbosity),
            by_node: OnceCell::new(),
        }
    }

    pub fn timeline(&self, catalog: &Catalog) -> Timeline {
        self.folder.timeline(catalog)
    }

    /// None for a record that had to make room.
    pub fn get(&self, id: RecordId) -> Option<&Record> {
        self.position(id).map(|position| &self.records[position])
    }

    /// The records that were kept, oldest first.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// The kept records about a node, or about none, oldest first.
    pub fn on_node(&self, node: Option<NodeId>) -> impl DoubleEndedIterator<Item = &Record> {
        let by_node = self.by_node.get_or_init(|| {
            let mut by_node = FxHashMap::<_, Vec<_>>::default();
            for (position, record) in self.records.iter().enumerate() {
                by_node
                    .entry(record.subject.node)
                    .or_default()
                    .push(position);
            }
            by_node
        });
        let positions = by_node.get(&node).into_iter().flatten();
        positions.map(|&position| &self.records[position])
    }

    fn position(&self, id: RecordId) -> Option<usize> {
        self.records
            .binary_search_by_key(&id, |record| record.id)
            .ok()
    }

    /// Keeps the newest quarter. Up to another quarter goes to what the timeline shows and what led to
    /// that or to a recent failure, and then to the start of the run, where mounts are made.
    fn make_room(&mut self) {
        let quarter = self.records_max / 4;
        let recent = self.records.len() - quarter;
        let has_failed =
            |record: &&Record| matches!(record.outcome, Some(Outcome::Failed | Outcome::Timeout));
        let failures = self.records[recent..]
            .iter()
            .rev()
            .filter(has_failed)
            .map(|record| record.id);
        let (mut is_kept, mut room) = (vec![false; recent], quarter);
        for root in self.folder.troubles().chain(failures) {
            let mut next = self.position(root);
            while let Some(position) = next.filter(|_| room > 0) {
                match is_kept.get_mut(position) {
                    Some(true) => break,
                    Some(own) => (*own, room) = (true, room - 1),
                    None => {}
                }
                next = self.records[position]
                    .cause
                    .and_then(|cause| self.position(cause));
            }
        }
        is_kept[..room].fill(true);
        self.keep_endings(&mut is_kept);
        let mut is_kept = is_kept.into_iter();
        self.records.retain(|_| is_kept.next().unwrap_or(true));
    }

    /// Adds the last attempt of each kind and subject that is kept. Without it, an early start or failure
    /// would look as if nothing had followed.
    fn keep_endings(&self, is_kept: &mut [bool]) {
        let records = self.records.iter().zip(&*is_kept);
        let attempts = records.filter(|(record, is_kept)| **is_kept && record.outcome.is_some());
        // Most records are about other pods, which this tells sooner than the set.
        let mut is_named = IdVec::<PodId, bool>::default();
        for pod in attempts
            .clone()
            .filter_map(|(record, _)| record.subject.pod)
        {
            *is_named.slot(pod) = true;
        }
        let mut open = FxHashSet::with_capacity_and_hasher(attempts.clone().count(), FxBuildHasher);
        open.extend(attempts.map(|(record, _)| (record.what, record.subject)));
        for (record, is_kept) in self.records.iter().zip(is_kept).rev() {
            let may_be_open = record
                .subject
                .pod
                .is_none_or(|pod| is_named.get(pod) == Some(&true));
            *is_kept |= may_be_open && open.remove(&(record.what, record.subject));
        }
    }
}

impl Sink for History {
    fn accept(&mut self, record: &Record, _: &Catalog) {
        if self.records.len() >= self.records_max {
            self.make_room();
        }
        self.by_node.take();
        self.records.push(record.clone());
        self.folder.add(record);
    }
}
