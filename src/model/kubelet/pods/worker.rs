//! A worker's state, and the queue of its syncs. Updates that arrive during a sync collapse into one.

use smallvec::{SmallVec, smallvec};

use super::dormancy::{Settled, Writes};
use crate::engine::{Purpose, Span, Ticker, Time};
use crate::ids::{PodId, RecordId};
use crate::model::api::{Pod, PodStatus, Trouble};
use crate::model::kubelet::main_loop::Work;
use crate::model::kubelet::{Context, Event, Kubelet};
use crate::model::record::{Attempt, Detail, Error, Reason, Record, Source, VolumeRef};

pub(super) const RESYNC: Purpose = Purpose::new("pod resync");
const RETRY: Purpose = Purpose::new("pod sync retry");

#[derive(Clone, Debug)]
pub struct Worker {
    /// The object as the kubelet last saw it.
    pub pod: Pod,
    /// False once the object is gone.
    pub is_known: bool,
    pub life: Life,
    pub activity: Activity,
    /// The kubelet's own view, which the API may not have yet.
    pub status: PodStatus,
    /// When the next periodic sync or retry is due.
    pub next_sync: Time,
    /// What each of the spec's volumes resolved to.
    pub volumes: SmallVec<[Option<VolumeRef>; 3]>,
    /// Why a volume did not resolve at the last try.
    pub unresolved: Option<Error>,
    /// Why the last sync failed, and the record of that.
    pub failure: Option<(Error, RecordId)>,
    /// The record of the last thing that moved the pod on.
    pub cause: Option<RecordId>,
    /// The record of its latest mount or unmount.
    pub last_mount: Option<RecordId>,
    /// The grace that a node shutdown gives it.
    pub eviction: Option<Span>,
    pub has_synced: bool,
    /// Whether the populator is done with it until the next sync.
    pub is_processed: bool,
    /// The populator's error, until a mount wait takes it.
    pub populator_error: Option<Error>,
    pub awaits_relist: bool,
    /// Whether the next reading brings two syncs: one for the sandbox and one for the container.
    pub has_sandbox_event: bool,
    pub(super) settled: Option<Settled>,
    /// When its projected volumes were last found to need nothing. A mount or a container's start clears it.
    pub(super) files_current: Option<Writes>,
    /// Whether it has no timer for its periodic syncs, so that `next_sync` may lie in the past.
    pub(super) is_dormant: bool,
    pub(super) epoch: u32,
    pub(super) is_pending: bool,
    /// Whether the pod had to stop already when its sync was queued.
    was_stopping: bool,
    pub(super) last_sync: Option<Time>,
    pub(super) trouble: Option<Trouble>,
    /// For each container that has restarted: its next wait, and when that was set.
    pub restart_waits: SmallVec<[Option<(Span, Time)>; 1]>,
    pub(super) is_status_sent: bool,
    /// Whether a status write or the final delete is in flight.
    pub(super) is_writing: bool,
}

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
    pub blocked_by: Option<Error>,
    /// Whether an earlier container of this sync failed.
    pub has_failed: bool,
}

impl Activity {
    pub fn attempt(&self) -> Option<Attempt> {
        match self {
            Self::AwaitingMounts(wait) | Self::AwaitingUnmounts(wait) => wait.attempt,
            Self::Starting(starting) => Some(starting.attempt),
            Self::Stopping(attempt) => Some(**attempt),
            _ => None,
        }
    }
}

impl Worker {
    pub fn new(pod: Pod, seen: RecordId) -> Self {
        Self {
            is_known: true,
            life: Life::Syncing,
            activity: Activity::Idle,
            status: pod.status,
            next_sync: Time::NEVER,
            volumes: smallvec![None; pod.spec.volumes.len()],
            unresolved: None,
            failure: None,
            cause: Some(seen),
            last_mount: None,
            eviction: None,
            has_synced: false,
            is_processed: false,
            populator_error: None,
            awaits_relist: false,
            has_sandbox_event: false,
            settled: None,
            files_current: None,
            is_dormant: false,
            epoch: 0,
            is_pending: false,
            was_stopping: false,
            last_sync: None,
            trouble: None,
            restart_waits: smallvec![None; pod.spec.containers.len()],
            is_status_sent: true,
            is_writing: false,
            pod,
        }
    }

    pub fn must_stop(&self) -> bool {
        !self.is_known
            || self.pod.deletion.is_some()
            || self.eviction.is_some()
            || self.status.is_finished()
    }

    fn missed_deletion(&self) -> bool {
        self.is_known && self.pod.deletion.is_some() && !self.was_stopping
    }

    pub fn is_terminated(&self) -> bool {
        self.pod.is_terminated(&self.status)
    }

    /// Takes up another activity, which voids the last one's timer, and returns that last one.
    pub(super) fn switch(&mut self, activity: Activity) -> Activity {
        self.epoch += 1;
        std::mem::replace(&mut self.activity, activity)
    }

    pub(super) fn timer(&self) -> Event {
        Event::Worker(self.pod.id, self.epoch)
    }
}

impl Kubelet {
    pub(super) fn worker(&mut self, pod: PodId) -> &mut Worker {
        self.workers
            .get_mut(&pod)
            .expect("a worker outlives its sync")
    }

    /// Decides a race between two of the kubelet's goroutines.
    pub(super) fn happens(cx: &mut Context, purpose: Purpose, pod: PodId, percent: u64) -> bool {
        cx.env
            .random
            .below(purpose, cx.env.catalog.pods[pod].address, 100)
            < percent
    }

    pub(in crate::model::kubelet) fn request_sync(&mut self, cx: &mut Context, pod: PodId) {
        self.unsettle(cx.env, pod);
        let Some(worker) = self
            .workers
            .get_mut(&pod)
            .filter(|worker| worker.life != Life::Finished)
        else {
            return;
        };
        match worker.activity {
            Activity::Idle => {
                match worker
                    .last_sync
                    .map(|last| self.relist.after(last))
                    .filter(|&at| at > cx.env.now())
                {
                    Some(at) => {
                        worker.was_stopping = worker.must_stop();
                        worker.switch(Activity::Queued);
                        self.timers.at(at, worker.timer());
                    }
                    None => self.sync(cx, pod),
                }
            }
            Activity::Queued => {}
            _ => {
                worker.is_pending = true;
                self.interrupt(cx, pod);
            }
        }
    }

    pub(in crate::model::kubelet) fn handle_resync(&mut self, cx: &mut Context, pod: PodId) {
        let is_due = self
            .workers
            .get(&pod)
            .is_some_and(|worker| worker.next_sync == cx.env.now() && !worker.is_dormant);
        if is_due && !self.fall_dormant(cx, pod) {
            self.dispatch(cx, Work::Resync(pod));
        }
    }

    pub(in crate::model::kubelet) fn handle_worker_timer(
        &mut self,
        cx: &mut Context,
        pod: PodId,
        epoch: u32,
    ) {
        let Some(worker) = self
            .workers
            .get(&pod)
            .filter(|worker| worker.epoch == epoch)
        else {
            return;
        };
        match worker.activity {
            // A worker takes its copy of the pod before it waits, and so syncs it once more as live.
            Activity::Queued if worker.missed_deletion() => {
                self.worker(pod).is_pending = true;
                self.rest(cx, pod, None);
            }
            Activity::Queued => self.sync(cx, pod),
            Activity::AwaitingMounts(_) | Activity::AwaitingUnmounts(_) => {
                self.time_out_wait(cx, pod)
            }
            Activity::SettingUp { position } => self.set_up_volumes(cx, pod, position),
            Activity::Starting(_) => self.finish_container_start(cx, pod),
            Activity::Idle | Activity::Stopping(_) | Activity::AwaitingCleanup(_) => {}
        }
    }

    /// Ends a sync, and plans the next: the periodic one, or after an error a retry that never grows.
    pub(super) fn end_sync(&mut self, cx: &mut Context, pod: PodId, has_failed: bool) {
        let (purpose, period) = if has_failed {
            (RETRY, self.settings.kubelet.retry_period)
        } else {
            (RESYNC, self.settings.kubelet.resync_period)
        };
        let due = cx
            .env
            .after(purpose, cx.env.catalog.pods[pod].address, period);
        if !has_failed {
            self.worker(pod).failure = None;
        }
        self.rest(cx, pod, Some(due));
    }

    pub(super) fn fail_sync(
        &mut self,
        cx: &mut Context,
        pod: PodId,
        error: Error,
        record: RecordId,
    ) {
        if self.settings.events.on_failed_sync {
            let event = Record::event(Source::Kubelet, Reason::FailedSync, self.subject(pod))
                .because(record);
            cx.env.emit(event.detail(Detail::Error {
                error: error.clone(),
            }));
        }
        self.worker(pod).failure = Some((error, record));
        self.end_sync(cx, pod, true);
    }

    /// Lets the worker go idle until `due`, or starts the sync that was asked for meanwhile.
    pub(super) fn rest(&mut self, cx: &mut Context, pod: PodId, due: Option<Time>) {
        let next_sync = due.map_or(Time::NEVER, |due| self.sync_tick.after(due));
        let worker = self.worker(pod);
        worker.switch(Activity::Idle);
        (worker.last_sync, worker.next_sync) = (Some(cx.env.now()), next_sync);
        let is_pending = std::mem::take(&mut worker.is_pending);
        if !worker.is_known {
            self.wake_housekeeping(cx);
        }
        if is_pending {
            self.request_sync(cx, pod);
        } else if due.is_some() {
            self.plan_resync(pod, next_sync);
        }
    }
}
