//! The one loop that hands work to the pod workers. Housekeeping runs inside it, so while that
//! hangs no worker hears of anything. The volume manager and the heartbeat go on.

use super::{Context, Event, Kubelet, Worker};
use crate::engine::Time;
use crate::ids::{PodId, RecordId};
use crate::model::api::Pod;
use crate::model::record::{Error, Record, Source, What};

#[derive(Clone, Debug, Default)]
pub struct MainLoop {
    /// Since when it hangs, the call that it hangs in, and the record of that.
    pub blocked: Option<(Time, Error, Option<RecordId>)>,
    backlog: Vec<Work>,
}

#[derive(Clone, Debug)]
pub enum Work {
    Pod(Box<Pod>),
    PodGone(Box<Pod>),
    Resync(PodId),
    Relist(PodId),
}

impl Kubelet {
    pub(super) fn dispatch(&mut self, cx: &mut Context, work: Work) {
        if self.main_loop.blocked.is_some() {
            return self.main_loop.backlog.push(work);
        }
        match work {
            Work::Pod(pod) => self.update_pod(cx, *pod, true),
            Work::PodGone(pod) if self.workers.contains_key(&pod.id) => {
                self.update_pod(cx, *pod, false)
            }
            Work::PodGone(_) => {}
            Work::Resync(pod) => self.request_sync(cx, pod),
            Work::Relist(pod) => self.handle_relist(cx, pod),
        }
    }

    pub(super) fn unblock_main_loop(&mut self, cx: &mut Context) {
        for work in std::mem::take(&mut self.main_loop.backlog) {
            self.dispatch(cx, work);
        }
    }

    /// A container started or exited. A worker that is stopping its pod sees that at once; otherwise
    /// the next reading of container states does.
    pub(super) fn container_changed(
        &mut self,
        cx: &mut Context,
        pod: PodId,
        exit: Option<RecordId>,
    ) {
        if exit.is_some() {
            self.wake_housekeeping(cx);
            self.mark_pod(cx, pod);
        }
        self.unsettle(cx.env, pod);
        let Some(worker) = self.workers.get_mut(&pod) else {
            return;
        };
        worker.cause = exit.or(worker.cause);
        if !std::mem::replace(&mut worker.awaits_relist, true) {
            self.timers
                .at(self.relist.after(cx.env.now()), Event::Relist(pod));
        }
        self.notice_stop(cx, pod);
    }

    fn handle_relist(&mut self, cx: &mut Context, pod: PodId) {
        let Some(worker) = self.workers.get_mut(&pod) else {
            return;
        };
        worker.awaits_relist = false;
        let events = 1 + u8::from(std::mem::take(&mut worker.has_sandbox_event));
        if !self.skips_worker(cx, pod) {
            (0..events).for_each(|_| self.request_sync(cx, pod));
        }
    }

    fn update_pod(&mut self, cx: &mut Context, pod: Pod, is_known: bool) {
        let id = pod.id;
        self.unsettle(cx.env, id);
        let worker = self.workers.entry(id).or_insert_with(|| {
            let record = Record::new(Source::Kubelet, What::PodSeen, pod.subject())
                .because(pod.cause.max(self.started));
            Box::new(Worker::new(pod.clone(), cx.env.emit(record)))
        });
        // The removal of a pod that had already stopped is not why its volumes go.
        if pod.deletion.is_some() && worker.life == super::Life::Syncing {
            worker.cause = pod.cause.max(worker.cause);
        }
        (worker.pod, worker.is_known) = (pod, is_known);
        if self.shutdown.is_some() && !worker.has_synced {
            worker.eviction.get_or_insert_default();
        }
        if worker.must_stop() {
            self.wake_housekeeping(cx);
            self.status_batch.wake(&cx.env.clock, &mut self.timers);
        }
        self.mark_pod(cx, id);
        if !self.skips_worker(cx, id) {
            self.request_sync(cx, id);
        }
    }
}
