//! A worker's state, and the queue of its syncs. Updates that arrive during a sync collapse into one.

use smallvec::{SmallVec, smallvec};

use super::containers::RestartBackoff;
use super::dormancy::Dormancy;
use crate::engine::{Purpose, Span, Ticker, Time};
use crate::ids::{PodId, RecordId};
use crate::model::api::{Pod, PodStatus, Trouble};
use crate::model::kubelet::{Context, Event, Services};
use crate::model::node::HostMount;
use crate::model::record::{Attempt, Detail, Error, Reason, Record, Source, Subject};
use crate::prefetch::Round;

pub(super) const RESYNC: Purpose = Purpose::new("pod resync");
const RETRY: Purpose = Purpose::new("pod sync retry");

#[derive(Clone, Debug)]
pub struct Worker {
    /// The object as the kubelet last saw it.
    pub(super) pod: Pod,
    /// False once the object is gone.
    pub(super) is_known: bool,
    pub(super) life: Life,
    pub(super) activity: Activity,
    /// The kubelet's own view, which the API may not have yet.
    pub(super) status: PodStatus,
    pub(super) is_status_sent: bool,
    /// Whether a status write or the final delete is in flight.
    pub(super) is_writing: bool,
    /// What the last look at the deletion gate showed, unless a delete has been sent since.
    pub(super) is_gate_open: Option<bool>,
    /// The status in the last write, which may since have been overtaken.
    pub(super) status_in_write: PodStatus,
    /// The record of the last thing that moved the pod on.
    pub(super) cause: RecordId,
    /// The grace that a node shutdown gives it.
    pub(super) eviction: Option<Span>,

    /// Whether it has had a sync as a live pod.
    pub(super) has_synced: bool,
    pub(super) last_sync: Option<Time>,
    /// When the next periodic sync or retry is due.
    pub(super) next_sync: Time,
    /// Whether another sync follows this one at once.
    pub(super) is_pending: bool,
    /// Why the last sync failed, and the record of that.
    pub(super) failure: Option<(Error, RecordId)>,
    pub(super) dormancy: Dormancy,
    /// Whether the pod had to stop already when its sync was queued.
    was_stopping: bool,
    /// Grows with each change of activity, which voids the last one's timer.
    epoch: u32,

    pub(super) trouble: Option<Trouble>,
    /// By container, for those that have restarted.
    pub(super) restart_backoffs: SmallVec<[Option<RestartBackoff>; 1]>,
    pub(super) pull_backoff: Option<RestartBackoff>,
    /// Whether the next reading of container states brings a sync for the sandbox too.
    pub(super) has_sandbox_event: bool,
    awaits_relist: bool,
}

/// Upstream's `PodWorkerState`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Life {
    Syncing,
    /// Its containers are being stopped.
    Terminating,
    /// They have stopped; its volumes may go.
    Terminated,
    Finished,
}

#[derive(Clone, Debug)]
pub enum Activity {
    Idle,
    /// A sync waits for a reading of container states that is newer than the last sync.
    Queued,
    AwaitingMounts(Box<Wait>),
    /// Without a volume manager, the worker sets this volume up itself.
    SettingUp {
        position: usize,
    },
    Starting(Box<Starting>),
    Stopping(Box<Attempt>),
    AwaitingUnmounts(Box<Wait>),
    /// It polls, without a limit, until the pod has no volumes.
    AwaitingCleanup(Box<Wait>),
}

#[derive(Clone, Debug)]
pub struct Wait {
    pub ticker: Ticker<Event>,
    pub attempt: Option<Attempt>,
    pub until: Time,
}

#[derive(Clone, Debug)]
pub struct Starting {
    pub index: usize,
    pub attempt: Attempt,
    /// Why the image pull will fail.
    pub pull_error: Option<Error>,
    pub stage: StartStage,
    /// From the kubelet's making of its mounts until the runtime binds them.
    pub runtime_takes: Span,
    pub blocked_by: Option<Error>,
    /// Whether an earlier container of this sync failed.
    pub has_failed: bool,
}

#[derive(Clone, Debug)]
pub enum StartStage {
    Preparing,
    Binding(Vec<HostMount>),
    /// The runtime relabels for longer than the kubelet waits.
    TimingOut,
}

impl Activity {
    pub fn attempt(&self) -> Option<Attempt> {
        match self {
            Self::AwaitingMounts(wait)
            | Self::AwaitingUnmounts(wait)
            | Self::AwaitingCleanup(wait) => wait.attempt,
            Self::Starting(starting) => Some(starting.attempt),
            Self::Stopping(attempt) => Some(**attempt),
            Self::Idle | Self::Queued | Self::SettingUp { .. } => None,
        }
    }
}

impl Worker {
    pub(super) fn new(pod: Pod, seen: RecordId) -> Self {
        Self {
            is_known: true,
            life: Life::Syncing,
            activity: Activity::Idle,
            status: pod.status,
            is_status_sent: true,
            is_writing: false,
            is_gate_open: None,
            status_in_write: pod.status,
            cause: seen,
            eviction: None,
            has_synced: false,
            last_sync: None,
            next_sync: Time::NEVER,
            is_pending: false,
            failure: None,
            dormancy: Dormancy::default(),
            was_stopping: false,
            epoch: 0,
            // A pod that has finished keeps its reason.
            trouble: if pod.status.is_finished() {
                pod.status.trouble
            } else {
                None
            },
            restart_backoffs: smallvec![None; pod.spec.containers.len()],
            pull_backoff: None,
            has_sandbox_event: false,
            awaits_relist: false,
            pod,
        }
    }

    pub fn pod(&self) -> &Pod {
        &self.pod
    }

    pub fn is_known(&self) -> bool {
        self.is_known
    }

    pub fn life(&self) -> Life {
        self.life
    }

    pub fn activity(&self) -> &Activity {
        &self.activity
    }

    pub fn status(&self) -> &PodStatus {
        &self.status
    }

    pub fn cause(&self) -> RecordId {
        self.cause
    }

    pub fn next_sync(&self) -> Time {
        self.next_sync
    }

    pub fn failure(&self) -> Option<&(Error, RecordId)> {
        self.failure.as_ref()
    }

    pub fn must_stop(&self) -> bool {
        !self.is_known
            || self.pod.deletion.is_some()
            || self.eviction.is_some()
            || self.status.is_finished()
    }

    pub fn is_terminated(&self) -> bool {
        self.pod.is_terminated(&self.status)
    }

    /// Upstream's `UpdatePod`: the object has changed or, without `is_known`, gone.
    pub fn update_pod(
        &mut self,
        cx: &mut Context,
        services: &mut Services,
        pod: Pod,
        is_known: bool,
        is_shutting_down: bool,
    ) {
        self.unsettle(cx, services.loops);
        // The removal of a pod that had already stopped is not why its volumes go.
        if pod.deletion.is_some() && self.life == Life::Syncing {
            self.advance_cause(pod.cause);
        }
        self.pod = pod;
        self.is_known = is_known;
        // A node that is shutting down admits no new pod.
        if is_shutting_down && !self.has_synced {
            self.eviction.get_or_insert(Span::ZERO);
        }
        if self.must_stop() {
            services.loops.wake_housekeeping(cx);
            services.loops.wake_status_batch(cx);
        }
        services.volumes.pod_changed(cx, self.id());
        self.dispatch_work(cx, services, 1);
    }

    /// A graceful shutdown of the node stops the pod within `grace`.
    pub fn evict(
        &mut self,
        cx: &mut Context,
        services: &mut Services,
        grace: Span,
        cause: RecordId,
    ) {
        self.eviction = Some(grace);
        self.cause = cause;
        self.request_sync(cx, services);
    }

    /// A container started, or with `exit` exited. A worker that is stopping its pod sees that at
    /// once; otherwise the next reading of container states does.
    pub fn container_changed(
        &mut self,
        cx: &mut Context,
        services: &mut Services,
        exit: Option<RecordId>,
    ) {
        self.unsettle(cx, services.loops);
        if let Some(exit) = exit {
            self.cause = exit;
        }
        if !self.awaits_relist {
            self.awaits_relist = true;
            cx.timers.at(
                services.loops.relist.after(cx.env.now()),
                Event::Relist(self.id()),
            );
        }
        self.notice_stop(cx, services);
    }

    pub fn handle_relist(&mut self, cx: &mut Context, services: &mut Services) {
        let events = if self.has_sandbox_event { 2 } else { 1 };
        self.awaits_relist = false;
        self.has_sandbox_event = false;
        self.dispatch_work(cx, services, events);
    }

    /// Before workers owned termination, news of a terminated pod never reached its worker, which may
    /// still be waiting for a mount. Upstream's `dispatchWork` only had the pod's status sent again.
    fn dispatch_work(&mut self, cx: &mut Context, services: &mut Services, syncs: u32) {
        if !cx.settings.pod.worker_owns_termination
            && self.is_known
            && self.is_terminated()
            && !self.is_running(cx)
        {
            self.publish_status(cx, services);
            return;
        }
        for _ in 0..syncs {
            self.request_sync(cx, services);
        }
    }

    pub fn request_sync(&mut self, cx: &mut Context, services: &mut Services) {
        self.unsettle(cx, services.loops);
        if self.life == Life::Finished {
            return;
        }
        match self.activity {
            Activity::Idle => {
                let fresh_at = self
                    .last_sync
                    .map_or(Time::START, |last| services.loops.relist.after(last));
                if fresh_at > cx.env.now() {
                    self.was_stopping = self.must_stop();
                    self.switch(Activity::Queued);
                    cx.timers.at(fresh_at, self.timer());
                } else {
                    self.sync(cx, services);
                }
            }
            Activity::Queued => {}
            _ => {
                self.is_pending = true;
                self.interrupt(cx, services);
            }
        }
    }

    pub fn handle_timer(&mut self, cx: &mut Context, services: &mut Services, epoch: u32) {
        if epoch != self.epoch {
            return;
        }
        let missed_deletion = self.is_known && self.pod.deletion.is_some() && !self.was_stopping;
        match self.activity {
            // A worker takes its copy of the pod before it waits, and so syncs it once more as live.
            Activity::Queued if missed_deletion => self.sync_again(cx, services),
            Activity::Queued => self.sync(cx, services),
            Activity::AwaitingMounts(_) => self.fail_mount_wait(cx, services, None),
            Activity::AwaitingUnmounts(_) => self.fail_unmount_wait(cx, services),
            Activity::SettingUp { position } => self.set_up_volumes(cx, services, position),
            Activity::Starting(_) => self.continue_container_start(cx, services),
            Activity::Idle | Activity::Stopping(_) | Activity::AwaitingCleanup(_) => {}
        }
    }

    /// Upstream's `completeWork`. It plans the next sync: the periodic one, or after an error a retry
    /// that never grows.
    pub(super) fn end_sync(&mut self, cx: &mut Context, services: &mut Services, has_failed: bool) {
        let address = cx.env.pod_address(self.id());
        let due = if has_failed {
            cx.env
                .after(RETRY, address, cx.settings.kubelet.retry_period)
        } else {
            self.failure = None;
            cx.env
                .after(RESYNC, address, cx.settings.kubelet.resync_period)
        };
        self.rest(cx, services, Some(due));
    }

    pub(super) fn fail_sync(
        &mut self,
        cx: &mut Context,
        services: &mut Services,
        error: Error,
        record: RecordId,
    ) {
        if cx.settings.events.on_failed_sync {
            self.raise(
                cx,
                Reason::FailedSync,
                Detail::Error {
                    error: error.clone(),
                },
                record,
            );
        }
        self.failure = Some((error, record));
        self.end_sync(cx, services, true);
    }

    /// Ends this sync, and has another follow.
    pub(super) fn sync_again(&mut self, cx: &mut Context, services: &mut Services) {
        self.is_pending = true;
        self.rest(cx, services, None);
    }

    /// Lets the worker go idle until `due`, or starts the sync that was asked for meanwhile.
    pub(super) fn rest(&mut self, cx: &mut Context, services: &mut Services, due: Option<Time>) {
        self.switch(Activity::Idle);
        self.last_sync = Some(cx.env.now());
        self.next_sync = due.map_or(Time::NEVER, |due| services.loops.sync_tick.after(due));
        if !self.is_known {
            services.loops.wake_housekeeping(cx);
        }
        if self.is_pending {
            self.is_pending = false;
            self.request_sync(cx, services);
        } else if due.is_some() {
            self.plan_resync(cx);
        }
    }

    /// Takes up another activity, which voids the last one's timer, and returns that last one.
    pub(super) fn switch(&mut self, activity: Activity) -> Activity {
        self.epoch += 1;
        std::mem::replace(&mut self.activity, activity)
    }

    pub(super) fn timer(&self) -> Event {
        Event::Worker(self.id(), self.epoch)
    }

    pub(super) fn id(&self) -> PodId {
        self.pod.id
    }

    pub(super) fn subject(&self) -> Subject {
        self.pod.subject()
    }

    pub(super) fn is_running(&self, cx: &Context) -> bool {
        cx.runtime().is_pod_running(self.id())
    }

    /// Takes `record` for the pod's cause, if it is the newer.
    pub(super) fn advance_cause(&mut self, record: Option<RecordId>) {
        self.cause = record.map_or(self.cause, |record| record.max(self.cause));
    }

    /// Raises an event on the pod.
    pub(super) fn raise(&self, cx: &mut Context, reason: Reason, detail: Detail, cause: RecordId) {
        let event = Record::event(Source::Kubelet, reason, self.subject());
        cx.env.emit(event.detail(detail).because(cause));
    }

    /// Decides a race between two of the kubelet's goroutines.
    pub(super) fn happens(&self, cx: &mut Context, purpose: Purpose, percent: u64) -> bool {
        let address = cx.env.pod_address(self.id());
        cx.env.choices.below(purpose, address, 100) < percent
    }

    pub fn prefetch(&self, round: Round) {
        let Some(round) = round.enter(self) else {
            return;
        };
        match &self.activity {
            Activity::AwaitingMounts(wait)
            | Activity::AwaitingUnmounts(wait)
            | Activity::AwaitingCleanup(wait) => round.enter(&**wait),
            Activity::Starting(starting) => round.enter(&**starting),
            _ => None,
        };
    }
}
