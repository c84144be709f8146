//! What a run keeps of its records: enough to tell its story, within a fixed bound.

use std::collections::BTreeSet;

use super::timeline::{Folder, Timeline, Verbosity};
use crate::ids::RecordId;
use crate::model::record::{Catalog, Outcome, Record, Sink};

/// About 30 MB of records.
const RECORDS_MAX: usize = 200_000;

/// The sink of a run that is to be explained.
pub struct History {
    /// In order of their ids, with gaps once the run has outgrown the bound.
    records: Vec<Record>,
    records_max: usize,
    folder: Folder,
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

    /// The kept records after `id`, oldest first.
    pub fn after(&self, id: RecordId) -> &[Record] {
        &self.records[self.records.partition_point(|record| record.id <= id)..]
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
        let mut kept = BTreeSet::new();
        for root in self.folder.troubles().chain(failures) {
            let mut next = self.position(root);
            while let Some(position) = next.filter(|_| kept.len() < quarter) {
                if position < recent && !kept.insert(position) {
                    break;
                }
                next = self.records[position]
                    .cause
                    .and_then(|cause| self.position(cause));
            }
        }
        let (early, mut positions) = (quarter - kept.len(), 0..);
        self.records.retain(|_| {
            positions.next().is_some_and(|position| {
                position < early || position >= recent || kept.contains(&position)
            })
        });
    }
}

impl Sink for History {
    fn accept(&mut self, record: &Record, _: &Catalog) {
        if self.records.len() >= self.records_max {
            self.make_room();
        }
        self.records.push(record.clone());
        self.folder.add(record);
    }
}
