//! What the checks remember of the records: since when things have failed, and when they last moved.

use std::collections::BTreeMap;

use crate::engine::{Span, Time};
use crate::ids::{IdVec, Name, NodeId, Pair, PairMap, PodId, RecordId};
use crate::model::api::Api;
use crate::model::record::{Failure, Outcome, Record, Source, What};

/// An operation that is not tried again this long after its backoff was no longer wanted. It covers
/// a wait behind another operation's deadline.
const LAPSE: Span = Span::from_secs(150);

/// A time, and the record of what happened then.
pub type Moment = (Time, Option<RecordId>);

/// An operation's kind, node, pod and volume.
type Operation = (What, Option<NodeId>, Option<PodId>, Option<Name>);

/// One operation's failures since its last success. It outlasts a restart.
#[derive(Clone, Debug)]
pub struct Streak {
    pub since: Time,
    pub failures: u32,
    pub last: Record,
    /// Whether another attempt has started since.
    pub is_retrying: bool,
}

#[derive(Clone, Default)]
pub struct Ledger {
    streaks: BTreeMap<Operation, Streak>,
    pods: IdVec<PodId, Moment>,
    /// What the node did about each volume.
    mounts: PairMap<Moment>,
    /// The pod for which it last did.
    users: PairMap<PodId>,
    /// What the control plane and the backend did about each volume.
    attachments: PairMap<Moment>,
}

impl Ledger {
    pub(super) fn observe(&mut self, record: &Record) {
        if matches!(
            record.what,
            What::OrphanedPod | What::DeletionHeld | What::Event
        ) || record.what.is_commentary()
        {
            return;
        }
        let (moment, subject) = ((record.at, Some(record.id)), record.subject);
        if let Some(pod) = subject.pod {
            *self.pods.slot(pod) = moment;
        }
        if let (Some(node), Some(volume)) =
            (subject.node, subject.volume.and_then(|volume| volume.id))
        {
            let moments = if record.source == Source::Kubelet {
                &mut self.mounts
            } else {
                &mut self.attachments
            };
            *moments.get_or_insert_with(Pair { volume, node }, || moment) = moment;
            if let Some(pod) = subject.pod {
                *self.users.get_or_insert_with(Pair { volume, node }, || pod) = pod;
            }
        }
        // A patch that keeps failing holds up attaches and detaches before they become operations.
        if record.what.is_operation()
            || (record.source, record.what) == (Source::Controller, What::NodeStatusUpdate)
        {
            self.count(record);
        }
    }

    /// The operations whose last attempt failed.
    pub fn streaks(&self) -> impl Iterator<Item = &Streak> {
        self.streaks.values()
    }

    /// The last thing that happened to a pod or to one of its volumes.
    pub fn last_of_pod(&self, pod: PodId) -> Moment {
        self.pods.get(pod).copied().unwrap_or_default()
    }

    /// The last thing that a node's kubelet did about a volume.
    pub fn last_of_mount(&self, pair: Pair) -> Moment {
        self.mounts.get(pair).copied().unwrap_or_default()
    }

    /// When a volume was last wanted on a node: its last pod's end, if the kubelet did nothing after.
    pub fn last_of_use(&self, pair: Pair, api: &Api) -> Moment {
        let history = self.users.get(pair).and_then(|&pod| api.history(pod));
        let (at, record) = self.last_of_mount(pair);
        (
            history
                .and_then(|history| history.deleted)
                .map_or(at, |deleted| deleted.max(at)),
            record,
        )
    }

    /// The last thing that anyone else did about it.
    pub fn last_of_attachment(&self, pair: Pair) -> Moment {
        self.attachments.get(pair).copied().unwrap_or_default()
    }

    fn count(&mut self, record: &Record) {
        let subject = record.subject;
        let pod = subject
            .pod
            .filter(|_| matches!(record.what, What::MountVolume | What::UnmountVolume));
        let key = (
            record.what,
            subject.node,
            pod,
            subject.volume.map(|volume| volume.name),
        );
        match (record.outcome, self.streaks.get_mut(&key)) {
            (Some(Outcome::Started), Some(streak)) if streak.is_alive(record.at) => {
                streak.is_retrying = true
            }
            (Some(Outcome::Failed), Some(streak)) if is_interrupted(record) => {
                streak.is_retrying = false
            }
            (Some(Outcome::Failed), Some(streak)) => {
                (streak.failures, streak.last, streak.is_retrying) =
                    (streak.failures + 1, record.clone(), false);
            }
            (Some(Outcome::Failed), None) if !is_interrupted(record) => {
                self.streaks.insert(
                    key,
                    Streak {
                        since: record.at,
                        failures: 1,
                        last: record.clone(),
                        is_retrying: false,
                    },
                );
            }
            (_, Some(_)) => drop(self.streaks.remove(&key)),
            (_, None) => {}
        }
    }
}

impl Streak {
    /// Whether it is still being retried.
    pub fn is_alive(&self, now: Time) -> bool {
        self.is_retrying || now <= self.last.at + self.last.retry_after.unwrap_or_default() + LAPSE
    }
}

fn is_interrupted(record: &Record) -> bool {
    record
        .error()
        .is_some_and(|error| **error == Failure::Interrupted)
}
