//! How long one holder has held one pod, and what was seen of it meanwhile.

use super::ending::{self, Ending};
use super::holder::{Hold, Holder};
use super::scene::Scene;
use crate::analysis::ledger::Failed;
use crate::engine::{Span, Time};
use crate::model::record::{Error, What};

pub struct Tally {
    pub holder: Holder,
    pub total: Span,
    /// When it first held the pod, and when it last let go.
    pub first: Time,
    pub last: Time,
    /// None if it held the pod until the end of the wait.
    pub ending: Option<Ending>,
    /// How often the stop of its kubelet made it let go.
    pub kubelet_stops: u32,
    /// The attempts' last failures, and those of a call that they made.
    pub failed: Option<Box<Failed>>,
    pub failed_call: Option<(What, Box<Failed>)>,
    /// The call that was seen to run for longest.
    pub slowest_call: Option<(Span, What)>,
    pub error: Option<Error>,
    since: Option<Time>,
    running_call: Option<(Time, What)>,
}

impl Tally {
    pub fn new(holder: Holder, now: Time) -> Self {
        Self {
            holder,
            total: Span::ZERO,
            first: now,
            last: now,
            ending: None,
            kubelet_stops: 0,
            failed: None,
            failed_call: None,
            slowest_call: None,
            error: None,
            since: None,
            running_call: None,
        }
    }

    pub fn is_holding(&self) -> bool {
        self.since.is_some()
    }

    pub fn hold(&mut self, hold: &Hold, now: Time) {
        self.since.get_or_insert(now);
        self.time_call(now);
        if let Some(failed) = hold.attempts.and_then(|own| own.failed.as_ref()) {
            self.failed = Some(failed.clone());
        }
        if let Some(call) = hold.call {
            if let Some(failed) = &call.failed {
                self.failed_call = Some((call.what, failed.clone()));
            }
            self.running_call = call.is_running().then_some((call.since, call.what));
        }
        if hold.error.is_some() {
            self.error = hold.error.cloned();
        }
    }

    pub fn release(&mut self, scene: Scene) {
        self.cut_off(scene.now());
        let ending = ending::of(self.holder, scene);
        self.kubelet_stops += u32::from(ending == Ending::KubeletStopped);
        self.ending = Some(ending);
    }

    /// Stops its clock, if that runs.
    pub fn cut_off(&mut self, now: Time) {
        if let Some(since) = self.since.take() {
            self.time_call(now);
            self.total = self.total + (now - since);
            self.last = now;
            self.ending = None;
        }
    }

    fn time_call(&mut self, now: Time) {
        if let Some((since, call)) = self.running_call.take() {
            self.slowest_call = self.slowest_call.max(Some((now - since, call)));
        }
    }
}
