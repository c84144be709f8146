//! What a comparison keeps of one run: its findings, its costs, and every wait.

mod activity;
mod clock;
mod meter;
mod transfers;

use std::ops::Range;
use std::sync::Arc;

pub use meter::Meter;
use serde::{Deserialize, Serialize};

use crate::engine::Span;
use crate::model::env::Counts;
use crate::model::record::FindingKind;
use crate::scenario::Plan;
use crate::simulation::{self, Finished};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Measured {
    /// One bit for each kind that was found.
    pub findings: u32,
    /// Whether something had been wrong for `findings.patience` at the end, or the end was not reached.
    pub is_unsettled: bool,
    pub is_cut_short: bool,
    /// In the order of [`Cost::ALL`].
    pub costs: [u64; 5],
    /// The same for each of the components. Shards of earlier releases have none.
    #[serde(default)]
    pub components: Box<[[u64; 5]]>,
    pub waits: Box<[Wait]>,
    pub has_warned: bool,
    /// The run's first warning.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub warning: Option<Box<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wait {
    pub kind: WaitKind,
    /// False if the run ended first, or the pod was deleted. Its real length is then unknown.
    pub finished: bool,
    /// In nanoseconds from the start of the run.
    pub began: u64,
    /// The nanoseconds of real work, backoff, timers and status lag.
    pub parts: [u64; 4],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum WaitKind {
    /// From a pod's creation until the API shows it Running.
    Start,
    /// From a pod's graceful deletion until it is gone from the API.
    Deletion,
    /// From when a single-node volume's last running pod is deleted, stops or loses its node, until a
    /// pod on another node is Running with the volume.
    HandOff,
    /// From when a pod wants a disk on a node until the disk is attached there.
    Attach,
    /// From when the last pod that wanted it there has stopped until the disk has left.
    Detach,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Cost {
    ApiWrites,
    ApiReads,
    CloudCalls,
    LoopPasses,
    EntriesScanned,
}

/// Runs each of these seeds.
pub fn measure(plan: &Arc<Plan>, seeds: Range<u64>) -> Vec<Measured> {
    simulation::run_seeds(plan, seeds, Measured::new)
}

impl Measured {
    pub fn new(meter: Meter, finished: &Finished) -> Self {
        let (cluster, costs) = (&finished.cluster, finished.cluster.env.costs);
        let (waits, longest_open) = meter.finish(cluster);
        let has_lasting_finding = finished
            .findings
            .iter()
            .any(|finding| !finding.kind.is_safety());
        let is_still_waiting =
            longest_open.is_some_and(|wait| wait >= cluster.settings.findings.patience);
        Self {
            findings: finished
                .findings
                .iter()
                .fold(0, |bits, finding| bits | 1 << finding.kind as u32),
            is_unsettled: has_lasting_finding || is_still_waiting || finished.limit.is_some(),
            is_cut_short: finished.limit.is_some(),
            costs: Cost::all_of(costs.total()),
            components: costs.by_component.map(Cost::all_of).into(),
            waits: waits.into(),
            has_warned: !finished.warnings.is_empty(),
            warning: finished
                .warnings
                .first()
                .map(|warning| warning.as_str().into()),
        }
    }

    pub fn has(&self, kind: FindingKind) -> bool {
        self.findings & 1 << kind as u32 != 0
    }

    pub fn is_unsafe(&self) -> bool {
        FindingKind::ALL
            .iter()
            .any(|&kind| kind.is_safety() && self.has(kind))
    }

    pub fn waits_of(&self, kind: WaitKind) -> impl Iterator<Item = &Wait> + Clone {
        self.waits.iter().filter(move |wait| wait.kind == kind)
    }
}

impl Wait {
    /// How long it was seen to last.
    pub fn length(&self) -> Span {
        Span::from_nanos(
            self.parts
                .iter()
                .fold(0, |sum, &part| sum.saturating_add(part)),
        )
    }
}

impl WaitKind {
    pub const ALL: [Self; 5] = [
        Self::Start,
        Self::Deletion,
        Self::HandOff,
        Self::Attach,
        Self::Detach,
    ];
    /// A whole comes before its parts, and what users wait for before what they do not see.
    pub const BY_WEIGHT: [Self; 5] = [
        Self::HandOff,
        Self::Start,
        Self::Detach,
        Self::Attach,
        Self::Deletion,
    ];

    /// Whether it is a disk that waits, and not a pod.
    pub fn is_transfer(self) -> bool {
        matches!(self, Self::Attach | Self::Detach)
    }

    /// Whether a wait of the other kind is usually a part of one of this kind.
    pub fn includes(self, other: Self) -> bool {
        self == Self::HandOff || (self, other) == (Self::Start, Self::Attach)
    }

    pub fn name(self) -> &'static str {
        ["pod start", "deletion", "hand-off", "attach", "detach"][self as usize]
    }
}

impl Cost {
    pub const ALL: [Self; 5] = [
        Self::ApiWrites,
        Self::ApiReads,
        Self::CloudCalls,
        Self::LoopPasses,
        Self::EntriesScanned,
    ];

    fn all_of(counts: Counts) -> [u64; 5] {
        [
            counts.api_writes,
            counts.api_reads,
            counts.cloud_calls,
            counts.loop_passes,
            counts.entries_scanned,
        ]
    }

    pub fn name(self) -> &'static str {
        [
            "API writes",
            "API reads",
            "cloud calls",
            "loop passes",
            "entries scanned",
        ][self as usize]
    }
}
