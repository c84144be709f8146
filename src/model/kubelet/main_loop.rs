//! Upstream's `syncLoop`: the one loop that hands work to the pod workers. Housekeeping runs inside
//! it, so while that hangs no worker hears of anything. The volume manager and the heartbeat go on.

use super::housekeeping::handle_pod_cleanups;
use super::{Context, Event, Kubelet, note_blocked};
use crate::engine::{Grid, Purpose, Ticker, Time};
use crate::ids::{PodId, RecordId};
use crate::model::api::Pod;
use crate::model::env::LoopKind;
use crate::model::record::{Error, Subject};

#[derive(Clone, Debug, Default)]
pub struct MainLoop {
    hang: Option<Hang>,
    /// What has come in since it hung.
    backlog: Vec<Work>,
}

/// Housekeeping waits on a hung mount.
#[derive(Clone, Debug)]
pub struct Hang {
    pub since: Time,
    pub error: Error,
    pub record: RecordId,
}

#[derive(Clone, Debug)]
pub enum Work {
    Pod(Box<Pod>),
    PodGone(Box<Pod>),
    Resync(PodId),
    Relist(PodId),
}

/// The kubelet's periodic loops, apart from the volume manager's and the node status.
#[derive(Clone, Debug)]
pub struct Loops {
    /// When container states are read.
    pub relist: Grid,
    /// When pods whose sync is due are looked for.
    pub sync_tick: Grid,
    housekeeping: Ticker<Event>,
    status_batch: Ticker<Event>,
}

impl Loops {
    pub fn start(cx: &mut Context) -> Self {
        let periods = &cx.settings.kubelet;
        let process = cx.process();
        let address = cx.env.node_address(cx.node());
        Self {
            relist: cx
                .env
                .grid(Purpose::new("relist"), address, periods.relist_period),
            sync_tick: cx
                .env
                .grid(LoopKind::Resync.phase(), address, periods.sync_tick),
            housekeeping: cx.env.ticker(
                cx.timers,
                process,
                LoopKind::Housekeeping,
                Event::HousekeepingTick,
                Some(periods.housekeeping_period),
            ),
            status_batch: cx.env.ticker(
                cx.timers,
                process,
                LoopKind::StatusBatch,
                Event::StatusBatchTick,
                Some(periods.status_period),
            ),
        }
    }

    pub fn wake_housekeeping(&mut self, cx: &mut Context) {
        self.housekeeping.wake(&cx.env.clock, cx.timers);
    }

    pub fn wake_status_batch(&mut self, cx: &mut Context) {
        self.status_batch.wake(&cx.env.clock, cx.timers);
    }
}

impl Kubelet {
    pub fn hang(&self) -> Option<&Hang> {
        self.main_loop.hang.as_ref()
    }

    pub(super) fn dispatch(&mut self, cx: &mut Context, work: Work) {
        if self.hang().is_some() {
            self.main_loop.backlog.push(work);
            return;
        }
        let is_shutting_down = self.shutdown.is_some();
        match work {
            Work::Pod(pod) => {
                let (workers, services) = &mut self.workers_and_services();
                let worker = workers.get_or_start(cx.env, services, &pod);
                worker.update_pod(cx, services, *pod, true, is_shutting_down);
            }
            Work::PodGone(pod) => self.with_worker(pod.id, |worker, services| {
                worker.update_pod(cx, services, *pod, false, is_shutting_down);
            }),
            Work::Resync(pod) => {
                self.with_worker(pod, |worker, services| worker.request_sync(cx, services))
            }
            Work::Relist(pod) => {
                self.with_worker(pod, |worker, services| worker.handle_relist(cx, services))
            }
        }
    }

    pub(super) fn resync(&mut self, cx: &mut Context, pod: PodId) {
        let may_sleep = self.hang().is_none();
        if let Some(worker) = self.workers.get_mut(pod)
            && worker.is_resync_due(cx)
            && !(may_sleep && worker.fall_dormant(cx))
        {
            self.dispatch(cx, Work::Resync(pod));
        }
    }

    pub(super) fn status_batch_tick(&mut self, cx: &mut Context) {
        if self.loops.status_batch.take_tick(&cx.env.clock, cx.timers) {
            let (workers, services) = &mut self.workers_and_services();
            for worker in workers.iter_mut() {
                worker.sync_batch(cx, services);
            }
        }
    }

    pub(super) fn housekeeping_tick(&mut self, cx: &mut Context) {
        let is_tick = self.loops.housekeeping.take_tick(&cx.env.clock, cx.timers);
        if !is_tick || !self.workers.has_synced() || self.hang().is_some() {
            return;
        }
        if let Err(error) = self.housekeeping(cx) {
            let record = note_blocked(cx, Subject::node(cx.node()), &error, None);
            self.rouse_all(cx);
            self.main_loop.hang = Some(Hang {
                since: cx.env.now(),
                error,
                record,
            });
        }
    }

    /// Goes on with a round that hung on a mount, if that mount answers now.
    pub(super) fn resume_housekeeping(&mut self, cx: &mut Context) {
        if self.hang().is_some() && self.housekeeping(cx).is_ok() {
            self.main_loop.hang = None;
            self.loops.housekeeping.restart(&cx.env.clock, cx.timers);
            for work in std::mem::take(&mut self.main_loop.backlog) {
                self.dispatch(cx, work);
            }
        }
        self.loops.wake_housekeeping(cx);
    }

    fn housekeeping(&mut self, cx: &mut Context) -> Result<(), Error> {
        let started = self.started;
        let (workers, services) = &mut self.workers_and_services();
        handle_pod_cleanups(cx, workers, services, started)
    }
}
