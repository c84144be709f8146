//! Since when each operation has failed, whichever process tried it.

use std::collections::BTreeMap;

use crate::engine::{Span, Time};
use crate::ids::{Name, NodeId, PodId};
use crate::model::record::{Failure, Outcome, Record, Source, What};

/// An operation that is not tried again this long after its backoff was no longer wanted. It covers
/// a wait behind another operation's deadline.
const LAPSE: Span = Span::from_secs(150);

/// An operation's kind, node, pod and volume.
type Operation = (What, Option<NodeId>, Option<PodId>, Option<Name>);

#[derive(Clone, Default)]
pub struct Streaks(BTreeMap<Operation, Streak>);

/// One operation's failures since its last success. It outlasts a restart.
#[derive(Clone, Debug)]
pub struct Streak {
    pub since: Time,
    pub failures: u32,
    pub last: Record,
    /// Whether another attempt has started since.
    pub is_retrying: bool,
}

impl Streaks {
    pub fn observe(&mut self, record: &Record) {
        if self.0.is_empty() && record.outcome != Some(Outcome::Failed) {
            return;
        }
        // A patch that keeps failing holds up attaches and detaches before they become operations.
        let is_patch = (record.source, record.what) == (Source::Controller, What::NodeStatusUpdate);
        if !record.what.is_operation() && !is_patch {
            return;
        }
        let subject = record.subject;
        let name = subject.volume.map(|volume| volume.name);
        let key = (record.what, subject.node, own_pod(record), name);
        match (record.outcome, self.0.get_mut(&key)) {
            (Some(Outcome::Started), Some(streak)) if streak.is_alive(record.at) => {
                streak.is_retrying = true;
            }
            (Some(Outcome::Failed), Some(streak)) => {
                streak.is_retrying = false;
                if !is_interrupted(record) {
                    streak.failures += 1;
                    streak.last = record.clone();
                }
            }
            (Some(Outcome::Failed), None) if !is_interrupted(record) => {
                let streak = Streak {
                    since: record.at,
                    failures: 1,
                    last: record.clone(),
                    is_retrying: false,
                };
                self.0.insert(key, streak);
            }
            (_, Some(_)) => drop(self.0.remove(&key)),
            (_, None) => {}
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Streak> {
        self.0.values()
    }
}

impl Streak {
    /// Whether it is still being retried.
    pub fn is_alive(&self, now: Time) -> bool {
        self.is_retrying || now <= self.last.at + self.last.retry_after.unwrap_or_default() + LAPSE
    }
}

/// The pod that an attempt is for. These two name one, and serve all of the node's.
pub fn own_pod(record: &Record) -> Option<PodId> {
    match record.what {
        What::AttachVolume | What::VerifyControllerAttachedVolume => None,
        _ => record.subject.pod,
    }
}

fn is_interrupted(record: &Record) -> bool {
    record
        .error()
        .is_some_and(|error| **error == Failure::Interrupted)
}
