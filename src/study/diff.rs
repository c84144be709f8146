//! Two designs on one seed: where they first part, and what follows.
//!
//! Any two designs differ within milliseconds, in some record that nobody cares about. So this pairs
//! only milestones, which are what happens to pods, disks and nodes and what fails, and takes small
//! shifts in time for agreement.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use serde::Serialize;

use super::compare::Split;
use super::measure::{Measured, Meter, WaitKind};
use crate::analysis::ledger::Both;
use crate::engine::Span;
use crate::model::record::{Catalog, FindingKind, Outcome, Record, Sink, What};
use crate::scenario::Plan;
use crate::simulation::{self, Finished, Mode};

/// The most records that are kept of each run.
const RECORDS_MAX: usize = 1_000_000;
/// How far back the causes of the parting are followed.
const CAUSES_MAX: usize = 6;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Diff {
    pub format_version: u32,
    pub seed: u64,
    /// In seconds.
    pub tolerance: f64,
    /// Whether every record is the same.
    pub identical: bool,
    /// A, then B.
    pub variants: [Side; 2],
    /// The last milestone on which they agree before they part.
    pub last_shared: Option<Milestone>,
    /// Where they part, and then each milestone that only one has, or that changes the lead.
    pub differences: Vec<Milestone>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Side {
    pub name: String,
    /// What led to the first difference in this run, oldest first, if this run has that milestone.
    pub causes: Vec<Line>,
    pub findings: Vec<Found>,
    pub longest: BTreeMap<WaitKind, Longest>,
    pub cut_short: bool,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Line {
    pub at: f64,
    pub message: String,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Found {
    pub kind: FindingKind,
    pub at: f64,
    pub message: String,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Longest {
    pub seconds: f64,
    pub finished: bool,
    pub split: Split,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Milestone {
    pub what: &'static str,
    pub message: String,
    /// When it happens in A and in B, if it does.
    pub at: [Option<f64>; 2],
    /// How often in each. Failures of one operation count as one milestone until it succeeds.
    pub times: [u32; 2],
}

/// The kind, whether it failed, whether it was forced, and the names of the node, pod and volume. A
/// step or a taint has its text in place of the volume.
type Key<'a> = (What, bool, bool, [&'a str; 3]);

#[derive(Clone, Copy)]
struct Occurrence<'a> {
    record: &'a Record,
    times: u32,
}

type Pair<'a> = [Option<Occurrence<'a>>; 2];

struct Run {
    records: Vec<Record>,
    finished: Finished,
    measured: Measured,
}

struct Bounded(Vec<Record>);

impl Sink for Bounded {
    fn accept(&mut self, record: &Record, _: &Catalog) {
        self.0
            .extend((self.0.len() < RECORDS_MAX).then(|| record.clone()));
    }
}

pub fn diff(sides: [(&str, &Arc<Plan>); 2], seed: u64, tolerance: Span) -> Diff {
    let runs = sides.map(|(_, plan)| Run::new(plan, seed));
    let pairs = paired(&runs);
    let news = news(&pairs, tolerance);
    let parting = news.first().map(|&at| &pairs[at].1);
    let milestone = |at: usize| Milestone::new(&pairs[at].1, &runs);
    let mut warnings = Vec::new();
    for ((name, _), run) in sides.iter().zip(&runs) {
        let limit = run.finished.limit.map(|limit| limit.to_string());
        let bound = (run.records.len() == RECORDS_MAX).then(|| {
            format!("only its first {RECORDS_MAX} records are compared; shorten it with --duration")
        });
        let all = run.finished.warnings.iter().chain(&limit).chain(&bound);
        warnings.extend(all.map(|warning| format!("{name}: {warning}")));
    }
    Diff {
        format_version: 1,
        seed,
        tolerance: tolerance.seconds(),
        identical: runs[0].finished.digest() == runs[1].finished.digest(),
        variants: [0, 1]
            .map(|side| runs[side].side(sides[side].0, parting.and_then(|pair| pair[side]))),
        last_shared: news.first().and_then(|at| at.checked_sub(1)).map(milestone),
        differences: news.iter().map(|&at| milestone(at)).collect(),
        warnings,
    }
}

/// The positions of the milestones that tell something new. Once one run leads, the next milestone of
/// the same pod, volume or node does so only if it changes that lead.
fn news(pairs: &[(Key<'_>, Pair<'_>)], tolerance: Span) -> Vec<usize> {
    let mut leads: BTreeMap<&str, i128> = BTreeMap::new();
    let is_news = |&at: &usize| {
        let ((.., [node, pod, volume]), [Some(a), Some(b)]) = pairs[at] else {
            return true;
        };
        let lead = i128::from(b.record.at.nanos()) - i128::from(a.record.at.nanos());
        let known = leads
            .entry(
                [pod, volume]
                    .into_iter()
                    .find(|name| !name.is_empty())
                    .unwrap_or(node),
            )
            .or_default();
        let has_moved = lead.abs_diff(*known) > tolerance.nanos().into();
        *known = if has_moved { lead } else { *known };
        has_moved || a.times != b.times
    };
    (0..pairs.len()).filter(is_news).collect()
}

/// Pairs the nth occurrence of each milestone in one run with the nth in the other, in order of time.
fn paired(runs: &[Run; 2]) -> Vec<(Key<'_>, Pair<'_>)> {
    let mut unpaired: BTreeMap<Key<'_>, VecDeque<Occurrence<'_>>> = BTreeMap::new();
    runs[1]
        .milestones()
        .into_iter()
        .for_each(|(key, own)| unpaired.entry(key).or_default().push_back(own));
    let partner = |(key, own)| {
        (
            key,
            [
                Some(own),
                unpaired.get_mut(&key).and_then(VecDeque::pop_front),
            ],
        )
    };
    let mut pairs: Vec<_> = runs[0].milestones().into_iter().map(partner).collect();
    pairs.extend(
        unpaired
            .into_iter()
            .flat_map(|(key, rest)| rest.into_iter().map(move |own| (key, [None, Some(own)]))),
    );
    pairs.sort_by_key(|(_, pair)| {
        pair.iter()
            .flatten()
            .map(|own| (own.record.at, own.record.id))
            .min()
    });
    pairs
}

impl Run {
    fn new(plan: &Arc<Plan>, seed: u64) -> Self {
        let mut sinks = Both(Bounded(Vec::new()), Meter::default());
        let finished = simulation::run(plan, Mode { seed, poll: false }, &mut sinks);
        Self {
            records: sinks.0.0,
            measured: Measured::new(sinks.1, &finished),
            finished,
        }
    }

    fn catalog(&self) -> &Catalog {
        &self.finished.cluster.env.catalog
    }

    fn milestones(&self) -> Vec<(Key<'_>, Occurrence<'_>)> {
        let (mut milestones, mut streaks) = (Vec::<(_, Occurrence<'_>)>::new(), BTreeMap::new());
        for record in &self.records {
            let key = self.key(record);
            let streak = (key.0, key.3);
            if record.outcome == Some(Outcome::Failed) && is_retried(record.what) {
                let position = *streaks.entry(streak).or_insert(milestones.len());
                milestones.extend(
                    (position == milestones.len())
                        .then_some((key, Occurrence { record, times: 0 })),
                );
                milestones[position].1.times += 1;
            } else if is_milestone(record) {
                milestones.push((key, Occurrence { record, times: 1 }));
            } else if record.outcome == Some(Outcome::Ok) {
                streaks.remove(&streak);
            }
        }
        milestones
    }

    fn key(&self, record: &Record) -> Key<'_> {
        let (catalog, subject) = (self.catalog(), record.subject);
        let third = match record.detail {
            crate::model::record::Detail::Named { name } => Some(name),
            _ => subject.volume.map(|volume| volume.name),
        };
        let names = [
            subject.node.map(|node| catalog.node_name(node)),
            subject.pod.map(|pod| catalog.pod_name(pod)),
            third.map(|name| catalog.text(name)),
        ];
        (
            record.what,
            record.outcome == Some(Outcome::Failed),
            record.forced,
            names.map(Option::unwrap_or_default),
        )
    }

    fn side(&self, name: &str, parting: Option<Occurrence<'_>>) -> Side {
        let cause = |record: &&Record| self.records.get(record.cause?.0.get() as usize - 1);
        let chain = std::iter::successors(parting.map(|own| own.record), cause).take(CAUSES_MAX);
        let line = |record: &Record| Line {
            at: record.at.seconds(),
            message: record.message(self.catalog()),
        };
        let mut causes: Vec<_> = chain.map(line).collect();
        causes.reverse();
        let longest = |kind| {
            let wait = self
                .measured
                .waits_of(kind)
                .max_by_key(|wait| (!wait.finished, wait.length()))?;
            Some((
                kind,
                Longest {
                    seconds: wait.length().seconds(),
                    finished: wait.finished,
                    split: Split::of(wait),
                },
            ))
        };
        let findings = self.finished.findings.iter();
        Side {
            name: name.to_owned(),
            causes,
            findings: findings
                .map(|own| Found {
                    kind: own.kind,
                    at: own.at.seconds(),
                    message: own.message.clone(),
                })
                .collect(),
            longest: WaitKind::ALL.into_iter().filter_map(longest).collect(),
            cut_short: self.measured.is_cut_short,
        }
    }
}

fn is_retried(what: What) -> bool {
    what.is_operation() || what == What::StartContainer
}

fn is_milestone(record: &Record) -> bool {
    use What::*;
    let is_of_pod = matches!(
        record.what,
        PodCreated | PodScheduled | PodRunning | PodDeleted | PodGone
    );
    let is_of_node = matches!(
        record.what,
        NodeReady | NodeNotReady | NodeTainted | NodeDeleted | PoweredOn | PoweredOff
    );
    is_of_pod
        || is_of_node
        || matches!(record.what, Step | DiskAttached | DiskDetached)
        || (record.outcome == Some(Outcome::Started) && (record.what == FenceNode || record.forced))
}

impl Milestone {
    fn new(pair: &Pair<'_>, runs: &[Run; 2]) -> Self {
        let (record, run) = (pair
            .iter()
            .zip(runs)
            .find_map(|(own, run)| Some((own.as_ref()?.record, run))))
        .expect("a milestone is in one run at least");
        let by_force = if record.forced && record.what.is_operation() {
            "By force: "
        } else {
            ""
        };
        Self {
            what: record.what.name(),
            message: format!("{by_force}{}", record.message(run.catalog())),
            at: pair.map(|own| own.map(|own| own.record.at.seconds())),
            times: pair.map(|own| own.map_or(0, |own| own.times)),
        }
    }
}
