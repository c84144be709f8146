//! What one run reached, and what all of them have.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use serde_json::Value;
use smallvec::{SmallVec, smallvec};

use super::marks::Mark;
use crate::analysis::ledger::{Ledger, Observer};
use crate::ids::{Pair, VolumeId};
use crate::model::cluster::Cluster;
use crate::model::env::{CallSite, Component};
use crate::model::record::{Catalog, Detail, Record, What};
use crate::scenario::Plan;
use crate::simulation::Simulation;
use crate::study::search::{
    FaultKind, FaultKinds, History, Lookout, Moment, Moments, Reach, Rig, Trial,
};

/// A run that goes round in circles has nothing new to aim at after this many moments.
const MOMENTS_MAX: usize = 1_000;
const CALLS_MAX: usize = 2_000;

/// Follows one run.
#[derive(Default)]
pub struct Tracker {
    /// What steers the search, each with the number of moments before it: the pairs, and each
    /// decision together with what is believed and what is true of its volume on its node.
    pub features: Vec<(u64, usize)>,
    pub moments: Vec<Moment>,
    /// The calls that were made, each with the position of the moment before it.
    pub calls: Vec<(usize, CallSite)>,
    /// For each call, with the kind of record before it, its first position among those.
    pub call_features: Vec<(u64, usize)>,
    pub history: History,
    /// The names of their nodes and volumes, once the run is over.
    pub catalog: Catalog,
    lookout: Lookout,
    counts: Moments,
    seen: FxHashSet<u64>,
    seen_marks: FxHashSet<Mark>,
    /// The goal of each of those, since a hash set is never walked.
    goals: Vec<Mark>,
    pairs: Vec<u64>,
    /// By party.
    last: FxHashMap<Pair, [Option<Mark>; 3]>,
    authors: BTreeSet<String>,
}

/// Sums up a search's runs.
pub struct Coverage {
    goals: Vec<Mark>,
    marks: FxHashSet<Mark>,
    pairs: FxHashSet<u64>,
    last_news: u64,
    drawn: BTreeMap<FaultKind, u64>,
    overruled: BTreeMap<String, u64>,
}

impl Observer for Tracker {
    fn observe(&mut self, record: &Record, ledger: &Ledger, cluster: &Cluster) {
        let catalog = &cluster.env.catalog;
        self.history.observe(record, ledger, cluster);
        self.note_calls();
        if let Detail::Overruled { by, .. } = record.detail {
            self.authors.insert(catalog.text(by).to_owned());
        }
        let is_own_volume = record
            .subject
            .volume
            .is_some_and(|volume| volume.id.is_none());
        if let Some(moment) = self.counts.count(record)
            && !is_own_volume
            && self.moments.len() < MOMENTS_MAX
        {
            self.moments.push(moment);
        }
        let Some(mark) = Mark::of(record).filter(|_| !is_own_volume) else {
            return;
        };
        if self.seen_marks.insert(mark) {
            self.goals.push(mark.as_goal());
        }
        for pair in pairs_of(record, ledger, cluster) {
            let last = self.last.entry(pair).or_default();
            let others = *last;
            last[mark.party as usize] = Some(mark);
            for other in others.into_iter().flatten() {
                let feature = hash((mark, other));
                if self.note(feature) {
                    self.pairs.push(feature);
                }
            }
            self.note(hash((mark, situation(pair, ledger, cluster))));
        }
    }
}

impl Tracker {
    /// Runs a trial.
    pub fn follow(rig: &Rig, plan: Arc<Plan>, seed: u64) -> (Trial, Self) {
        let (mut simulation, mut tracker) =
            (Simulation::without_digest(plan, seed), Self::default());
        let mut course = rig.course(true);
        tracker.lookout.watch(&mut simulation);
        while course.run_event(&mut simulation, &mut tracker) {
            // No more calls are noted, and under a chooser a pod with a claim has to run every sync.
            if tracker.moments.len() == MOMENTS_MAX {
                simulation.clear_chooser();
            }
        }
        let trial = course.trial(&simulation, &tracker.history);
        tracker.catalog = simulation.cluster.env.catalog;
        (trial, tracker)
    }

    fn note_calls(&mut self) {
        let calls = self.lookout.take().calls;
        let Some(moment) = self
            .moments
            .last()
            .filter(|_| self.moments.len() < MOMENTS_MAX)
        else {
            return;
        };
        for site in calls {
            let feature = hash((
                site.call,
                site.watcher.map(Component::of),
                moment.what,
                moment.outcome,
                moment.source,
            ));
            if self.calls.len() < CALLS_MAX && self.seen.insert(feature) {
                self.call_features.push((feature, self.calls.len()));
            }
            if self.calls.len() < CALLS_MAX {
                self.calls.push((self.moments.len() - 1, site));
            }
        }
    }

    /// It is false if this run has had it before.
    #[inline]
    fn note(&mut self, feature: u64) -> bool {
        // Most are not new, and asking is cheaper than inserting.
        let is_new = !self.seen.contains(&feature) && self.seen.insert(feature);
        if is_new {
            self.features.push((feature, self.moments.len()));
        }
        is_new
    }
}

impl Coverage {
    pub fn new(rig: &Rig, kinds: &FaultKinds) -> Self {
        let has_claims = rig
            .survey
            .volumes()
            .any(|own| own.is_provisioned || own.grown_claim.is_some());
        Self {
            goals: Mark::goals()
                .into_iter()
                .filter(|goal| has_claims || !goal.is_about_a_claim())
                .collect(),
            marks: FxHashSet::default(),
            pairs: FxHashSet::default(),
            last_news: 0,
            drawn: kinds.iter().map(|kind| (kind, 0)).collect(),
            overruled: rig.fix.authors().map(|author| (author, 0)).collect(),
        }
    }

    pub fn add(&mut self, number: u64, steps: &[Value], run: &Tracker) {
        let before = self.marks.len() + self.pairs.len();
        self.marks.extend(&run.goals);
        self.pairs.extend(&run.pairs);
        if self.marks.len() + self.pairs.len() > before {
            self.last_news = number;
        }
        for kind in steps
            .iter()
            .filter_map(FaultKind::of)
            .collect::<BTreeSet<_>>()
        {
            self.drawn.entry(kind).and_modify(|count| *count += 1);
        }
        for author in &run.authors {
            *self.overruled.entry(author.clone()).or_default() += 1;
        }
    }

    pub fn into_reach(self) -> Reach {
        let (reached, never): (Vec<_>, Vec<_>) = self
            .goals
            .into_iter()
            .partition(|goal| self.marks.contains(goal));
        let names = |marks: Vec<Mark>| marks.iter().map(Mark::to_string).collect();
        Reach {
            reached: names(reached),
            never_reached: names(never),
            pairs: self.pairs.len(),
            last_news: self.last_news,
            drawn: self
                .drawn
                .into_iter()
                .map(|(kind, count)| (kind.name().to_owned(), count))
                .collect(),
            overruled: self.overruled,
        }
    }
}

/// The disks and shares that a record is about, each on its node. A process's end is about all of its own.
fn pairs_of(record: &Record, ledger: &Ledger, cluster: &Cluster) -> SmallVec<[Pair; 2]> {
    let on = |node, volumes: &[VolumeId]| {
        volumes
            .iter()
            .map(|&volume| Pair { volume, node })
            .collect::<SmallVec<[Pair; 2]>>()
    };
    let subject = record.subject;
    match (
        subject.node,
        subject.volume.and_then(|volume| volume.id),
        &record.detail,
    ) {
        (Some(node), Some(volume), _) => smallvec![Pair { volume, node }],
        (Some(node), None, Detail::NodeStatus { added, removed }) => {
            on(node, &[&added[..], removed].concat())
        }
        (Some(node), None, _) if subject.pod.is_none() => on(node, ledger.volumes_on(node)),
        (None, ..) if record.what == What::ProcessStopped => cluster
            .storage
            .links()
            .iter()
            .map(|(pair, _)| pair)
            .collect(),
        _ => SmallVec::new(),
    }
}

/// What each side believes of a volume on a node, what the Node says, and what is true.
fn situation(pair: Pair, ledger: &Ledger, cluster: &Cluster) -> impl Hash {
    let (place, node) = (ledger.place(pair), cluster.api.node(pair.node));
    let lists = node.map(|node| (node.uses(pair.volume), node.reports_attached(pair.volume)));
    let is_leaving = cluster
        .api
        .attachments()
        .get(pair)
        .is_some_and(|own| own.deleting);
    (
        (place.kubelet.attached, place.kubelet.device),
        (place.controller.attached, place.controller.is_in_use),
        (lists, is_leaving, place.has_disk, place.has_device_mount),
    )
}

/// It only tells features apart, and orders nothing.
fn hash(value: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    value.hash(&mut hasher);
    hasher.finish()
}
