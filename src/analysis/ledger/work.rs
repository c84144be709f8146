//! The attempts that are in flight, and those that failed and have yet to work.

use super::streaks::own_pod;
use crate::engine::Time;
use crate::ids::{Name, PodId, RecordId, VolumeId};
use crate::model::record::{CsiCall, Detail, Error, Failure, Outcome, Record, Side, Source, What};

/// Of one volume on one node, or of one pod. In a healthy cluster it is mostly empty.
#[derive(Clone, Default)]
pub struct Work(Vec<Attempts>);

/// The attempts at one thing since it last worked, by the process that runs now.
#[derive(Clone, Debug)]
pub struct Attempts {
    pub what: What,
    pub source: Source,
    pub pod: Option<PodId>,
    pub volume: Option<Name>,
    /// The disk or share behind that.
    pub id: Option<VolumeId>,
    /// The start of the latest.
    pub started: RecordId,
    pub since: Time,
    /// More than one only where a restarted attacher repeats a call.
    running: u8,
    /// The latest waits on a hung mount.
    pub is_blocked: bool,
    /// The last part that the latest has finished: a call, or the mount of the device.
    pub done: Option<What>,
    pub failed: Option<Box<Failed>>,
    /// A pod that it was for no longer wants the volume, so it may never be tried again.
    is_abandoned: bool,
}

/// Failures in a row.
#[derive(Clone, Debug)]
pub struct Failed {
    pub times: u32,
    /// The start of the first, if that timed out. Its work may still hold the volume's lock.
    pub first_timed_out: Option<Time>,
    /// Of the last.
    pub error: Error,
    pub began: Time,
    pub at: Time,
    pub retry_at: Time,
}

impl Work {
    pub(super) fn observe(&mut self, record: &Record) {
        match (record.outcome, record.what) {
            (Some(Outcome::Started), _) => self.start(record),
            (Some(outcome), _) => self.close(record, outcome),
            (None, What::DeviceMounted | What::MountDeviceSkipped) => {
                self.note_done(What::MountVolume, record.subject.pod, What::DeviceMounted);
            }
            (None, What::Blocked) => {
                for own in &mut self.0 {
                    own.is_blocked |= Some(own.started) == record.cause;
                }
            }
            (None, What::VolumeUnwanted) => {
                for own in &mut self.0 {
                    own.is_abandoned |= own.is_for(record.subject.pod) && !own.is_teardown();
                }
            }
            (None, _) => {}
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Attempts> {
        self.0.iter()
    }

    /// Those that run, or whose retry is still to come.
    pub fn active(&self, now: Time) -> impl Iterator<Item = &Attempts> {
        self.iter().filter(move |own| own.is_active(now))
    }

    pub fn find(&self, what: What, now: Time) -> Option<&Attempts> {
        self.active(now).find(|own| own.what == what)
    }

    pub fn is_running(&self, what: What) -> bool {
        self.iter().any(|own| own.what == what && own.is_running())
    }

    /// A process has stopped, and its backoffs with it.
    pub(super) fn forget(&mut self, source: Source) {
        self.0.retain(|own| own.source != source);
    }

    pub(super) fn forget_failures(&mut self) {
        self.0.retain(|own| own.is_running());
    }

    fn start(&mut self, record: &Record) {
        self.0.retain(|own| own.is_active(record.at));
        let Some(position) = self.position(record) else {
            self.0.push(Attempts {
                what: record.what,
                source: record.source,
                pod: own_pod(record),
                volume: record.subject.volume.map(|volume| volume.name),
                id: record.subject.volume.and_then(|volume| volume.id),
                started: record.id,
                since: record.at,
                running: 1,
                is_blocked: false,
                done: None,
                failed: None,
                is_abandoned: false,
            });
            return;
        };
        let own = &mut self.0[position];
        own.started = record.id;
        own.since = record.at;
        own.running = own.running.saturating_add(1);
        own.done = None;
        own.is_abandoned = false;
    }

    fn close(&mut self, record: &Record, outcome: Outcome) {
        // The attempts of a process that has stopped are forgotten already.
        let Some(position) = self.position(record) else {
            return;
        };
        let own = &mut self.0[position];
        own.running = own.running.saturating_sub(1);
        own.is_blocked = false;
        if outcome != Outcome::Ok {
            let error = match &record.detail {
                Detail::ContainerFailed { error, .. } => Some(error),
                _ => record.error(),
            };
            let times = own.failed.as_ref().map_or(0, |failed| failed.times) + 1;
            let first_timed_out = match &own.failed {
                Some(failed) => failed.first_timed_out,
                None => (outcome == Outcome::Timeout).then_some(own.since),
            };
            own.failed = error.map(|error| {
                Box::new(Failed {
                    times,
                    first_timed_out,
                    error: error.clone(),
                    began: own.since,
                    at: record.at,
                    retry_at: record.at + record.retry_after.unwrap_or_default(),
                })
            });
            return;
        }
        own.failed = None;
        if !own.is_running() {
            self.0.remove(position);
        }
        if self.0.is_empty() {
            self.0.shrink_to_fit();
            return;
        }
        if let Some(operation) = record.what.csi_call().and_then(CsiCall::operation) {
            self.note_done(operation, record.subject.pod, record.what);
        } else if record.what.is_operation() {
            self.0
                .retain(|own| own.is_running() || !own.is_settled_by(record));
        }
    }

    fn note_done(&mut self, operation: What, pod: Option<PodId>, part: What) {
        for own in &mut self.0 {
            if own.what == operation && own.is_running() && own.pod == pod {
                own.done = Some(part);
            }
        }
    }

    fn position(&self, record: &Record) -> Option<usize> {
        let volume = record.subject.volume.map(|volume| volume.name);
        let key = (record.what, own_pod(record), volume);
        self.iter()
            .position(|own| (own.what, own.pod, own.volume) == key)
    }
}

impl Attempts {
    pub fn is_running(&self) -> bool {
        self.running > 0
    }

    /// Itself, or for a call the operation that makes it.
    pub fn operation(&self) -> What {
        self.what
            .csi_call()
            .and_then(CsiCall::operation)
            .unwrap_or(self.what)
    }

    pub fn is_teardown(&self) -> bool {
        self.operation().is_teardown()
    }

    /// Whether it is for this pod, or for all.
    pub fn is_for(&self, pod: Option<PodId>) -> bool {
        self.pod.is_none() || self.pod == pod
    }

    fn is_active(&self, now: Time) -> bool {
        let is_due = |failed: &Failed| !self.is_abandoned || now <= failed.retry_at;
        self.is_running() || self.failed.as_deref().is_some_and(is_due)
    }

    /// An operation's success ends the failures of its calls, and of the work that it undoes.
    fn is_settled_by(&self, success: &Record) -> bool {
        let is_undone = self.is_teardown() != success.what.is_teardown()
            && side_of_calls(self.operation()) == side_of_calls(success.what);
        self.volume == success.subject.volume.map(|volume| volume.name)
            && self.is_for(success.subject.pod)
            && (self.operation() == success.what || is_undone)
    }
}

/// Who answers the calls that an operation makes, if it makes any.
pub fn side_of_calls(operation: What) -> Option<Side> {
    let mut calls = CsiCall::ALL.iter();
    let call = calls.find(|call| call.operation() == Some(operation))?;
    Some(call.side())
}

/// Whether the driver said that it had done nothing. It tells of the answer: what a kubelet makes of
/// that is in its records of belief.
pub fn is_final_answer(error: &Failure) -> bool {
    match error.code() {
        Some(code) => !code.is_uncertain(),
        None => *error == Failure::Injected,
    }
}
