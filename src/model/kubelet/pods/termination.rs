//! The end of a pod: its containers stop, its volumes go, and only then may its object.

use super::{Activity, Life, Worker};
use crate::engine::{Purpose, Span};
use crate::ids::{PodId, RecordId};
use crate::model::kubelet::{Context, Event, Services};
use crate::model::record::{Detail, Hold, Reason, Record, Source, Subject, What};
use crate::model::settings::{DeletionGate, Settings};

const LATE: Purpose = Purpose::new("late deletion");

impl Worker {
    /// The sync of a pod that must stop: upstream's `SyncTerminatingPod`, and then `SyncTerminatedPod`.
    pub(super) fn terminate(&mut self, cx: &mut Context, services: &mut Services) {
        if self.is_running(cx) {
            self.stop_containers(cx);
        } else if self.life < Life::Terminated || !cx.settings.pod.worker_owns_termination {
            self.containers_stopped(cx, services);
        } else {
            self.wait_for_unmount(cx, services);
        }
    }

    /// Ends the worker's wait for its containers, once the last has exited.
    pub(super) fn notice_stop(&mut self, cx: &mut Context, services: &mut Services) {
        let Activity::Stopping(attempt) = &self.activity else {
            return;
        };
        if self.is_running(cx) {
            return;
        }
        cx.env.emit(attempt.ok());
        if cx.settings.pod.worker_owns_termination {
            self.containers_stopped(cx, services);
        } else {
            self.rest(cx, services, None);
        }
    }

    pub(super) fn await_cleanup(&mut self, cx: &mut Context, services: &mut Services) {
        let waits = cx.settings.deletion.gate == DeletionGate::Worker;
        if waits && services.volumes.pod_volumes_exist(cx, self.id()) != Ok(false) {
            self.note_deletion_held(cx);
            self.wait_for_cleanup(cx, services);
        } else {
            self.finish(cx, services);
        }
    }

    pub(super) fn finish(&mut self, cx: &mut Context, services: &mut Services) {
        assert_eq!(
            self.life,
            Life::Terminated,
            "a pod finishes after its containers have stopped"
        );
        cx.runtime_mut().destroy_cgroup(self.id());
        self.life = Life::Finished;
        self.advance_cause(services.volumes.last_progress(self.id()));
        self.rest(cx, services, None);
        self.refresh_status(cx, services);
        self.publish_status(cx, services);
    }

    pub(super) fn note_deletion_held(&self, cx: &mut Context) {
        let record = Record::new(Source::Kubelet, What::DeletionHeld, self.subject());
        cx.env.emit(
            record
                .detail(Detail::Held {
                    hold: Hold::Volumes,
                    until: None,
                })
                .because(self.cause),
        );
    }

    /// Upstream's `calculateEffectiveGracePeriod`.
    pub(super) fn grace(&self, settings: &Settings) -> Span {
        let own = match self.pod.deletion {
            Some(deletion) if deletion.grace.is_zero() && settings.pod.zero_grace_is_unset => {
                self.pod.spec.grace
            }
            Some(deletion) => deletion.grace,
            None => self.pod.spec.grace,
        };

        self.eviction.map_or(own, |limit| own.min(limit))
    }

    fn stop_containers(&mut self, cx: &mut Context) {
        let attempt = self.begin_attempt(cx, What::StopContainers);
        announce_killing(cx, self.id(), attempt.started);
        self.life = Life::Terminating;
        self.switch(Activity::Stopping(Box::new(attempt)));
        let grace = self.grace(cx.settings);
        cx.runtime_mut()
            .stop_containers(self.id(), grace, attempt.started);
    }

    /// The stopped status goes out before any unmount, and is what makes the controller want a detach.
    fn containers_stopped(&mut self, cx: &mut Context, services: &mut Services) {
        let owns_termination = cx.settings.pod.worker_owns_termination;
        let is_news = self.life < Life::Terminated;
        self.life = Life::Terminated;
        self.is_pending = owns_termination;
        self.refresh_status(cx, services);
        services.volumes.pod_changed(cx, self.id());
        services.loops.wake_housekeeping(cx);
        if is_news
            && !owns_termination
            && !self.happens(cx, LATE, cx.settings.deletion.late_percent)
        {
            // The dead containers are removed, and the next reading changes the status once more.
            cx.timers.at(
                services.loops.relist.after(cx.env.now()),
                Event::Relist(self.id()),
            );
        }
        self.rest(cx, services, None);
    }
}

/// One event for each running container.
pub fn announce_killing(cx: &mut Context, pod: PodId, cause: RecordId) {
    let Some(sandbox) = cx.runtime().sandbox(pod) else {
        return;
    };
    let containers = sandbox.containers.iter().zip(&sandbox.spec.containers);
    let running = containers.filter(|(container, _)| container.is_running());
    let names: smallvec::SmallVec<[_; 4]> = running.map(|(_, spec)| spec.name).collect();
    for name in names {
        let event = Record::event(
            Source::Kubelet,
            Reason::Killing,
            Subject::node(cx.node()).pod(pod),
        );
        cx.env
            .emit(event.detail(Detail::Container { name }).because(cause));
    }
}
