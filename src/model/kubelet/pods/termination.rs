//! The end of a pod: its containers stop, its volumes go, and only then may its object.

use super::{Activity, Life, Worker};
use crate::engine::{Purpose, Span};
use crate::ids::{Path, PodId, RecordId};
use crate::model::kubelet::{Context, Event, Kubelet};
use crate::model::record::{Detail, Error, Hold, Plugin, Reason, Record, Source, What};
use crate::model::settings::DeletionGate;

const LATE: Purpose = Purpose::new("late deletion");

impl Worker {
    pub(super) fn grace(&self) -> Span {
        let own = self
            .pod
            .deletion
            .map_or(self.pod.spec.grace, |deletion| deletion.grace);
        self.eviction.map_or(own, |limit| own.min(limit))
    }
}

impl Kubelet {
    /// The sync of a pod that must stop.
    pub(super) fn terminate(&mut self, cx: &mut Context, pod: PodId) {
        if cx.machine.is_pod_running(pod) {
            return self.stop_containers(cx, pod);
        }
        let (subject, owns_termination) =
            (self.subject(pod), self.settings.pod.worker_owns_termination);
        let worker = self.worker(pod);
        if worker.life < Life::Terminated || !owns_termination {
            return self.containers_stopped(cx, pod);
        }
        let attempt = cx.env.begin(
            Record::new(Source::Kubelet, What::WaitForUnmount, subject).because(worker.cause),
        );
        self.begin_wait(cx, pod, Activity::AwaitingUnmounts, Some(attempt));
    }

    /// Before workers owned termination, news of a terminated pod never reached its worker, which may
    /// still be waiting for a mount. It only had the pod's status sent again.
    pub(in crate::model::kubelet) fn skips_worker(&mut self, cx: &mut Context, pod: PodId) -> bool {
        let worker = &self.workers[&pod];
        let skips = !self.settings.pod.worker_owns_termination
            && worker.is_known
            && worker.is_terminated()
            && !cx.machine.is_pod_running(pod);
        if skips {
            self.publish_status(cx, pod);
        }
        skips
    }

    /// Ends the worker's wait for its containers, once the last has exited.
    pub(in crate::model::kubelet) fn notice_stop(&mut self, cx: &mut Context, pod: PodId) {
        let owns_termination = self.settings.pod.worker_owns_termination;
        let worker = self.worker(pod);
        let Activity::Stopping(attempt) = &worker.activity else {
            return;
        };
        if cx.machine.is_pod_running(pod) {
            return;
        }
        cx.env.emit(attempt.ok());
        if owns_termination {
            self.containers_stopped(cx, pod)
        } else {
            self.rest(cx, pod, None)
        }
    }

    pub(super) fn await_cleanup(&mut self, cx: &mut Context, pod: PodId) {
        if self.settings.deletion.gate != DeletionGate::Worker
            || self.volumes_exist(cx, pod) == Ok(false)
        {
            return self.finish_pod(cx, pod);
        }
        self.note_deletion_held(cx, pod);
        self.begin_wait(cx, pod, Activity::AwaitingCleanup, None);
    }

    pub(super) fn finish_pod(&mut self, cx: &mut Context, pod: PodId) {
        cx.machine.cgroups.remove(&pod);
        let worker = self.worker(pod);
        (worker.life, worker.cause) = (Life::Finished, worker.cause.max(worker.last_mount));
        self.rest(cx, pod, None);
        self.refresh_status(cx, pod);
        self.publish_status(cx, pod);
    }

    pub(super) fn note_deletion_held(&self, cx: &mut Context, pod: PodId) {
        let record = Record::new(Source::Kubelet, What::DeletionHeld, self.subject(pod))
            .because(self.workers[&pod].cause);
        cx.env.emit(record.detail(Detail::Held {
            hold: Hold::Volumes,
            until: None,
        }));
    }

    /// Upstream's `podVolumesExist`. The disk is touched only if the actual state says no. An error
    /// that is not a hang counts as yes.
    pub(in crate::model::kubelet) fn volumes_exist(
        &self,
        cx: &mut Context,
        pod: PodId,
    ) -> Result<bool, Error> {
        if self
            .actual
            .of_pod(pod)
            .any(|(_, mount)| self.counts_as_mounted(mount.belief))
        {
            return Ok(true);
        }
        // Without a volume manager, nothing is torn down until the pod is gone.
        if !self.settings.deletion.checks_disk || !self.has_volume_manager() {
            return Ok(false);
        }
        for path in self.volume_paths(cx, pod) {
            match cx.host().is_mounted(&path) {
                Ok(false) => {}
                Err(error) if error.is_blocked() => return Err(error),
                _ => return Ok(true),
            }
        }
        Ok(false)
    }

    /// The paths that the disk is asked about, which for CSI may not exist.
    pub(in crate::model::kubelet) fn volume_paths(
        &self,
        cx: &mut Context,
        pod: PodId,
    ) -> Vec<Path> {
        let host = cx.host();
        let path = |volume: crate::model::record::VolumeRef| match volume.plugin {
            Plugin::Csi if !self.settings.deletion.checks_csi_mount => host.volume_dir(pod, volume),
            _ => host.mount_dir(pod, volume),
        };
        host.volume_directories(pod)
            .into_iter()
            .map(|directory| path(directory.volume()))
            .collect()
    }

    fn stop_containers(&mut self, cx: &mut Context, pod: PodId) {
        let subject = self.subject(pod);
        let worker = self.worker(pod);
        let attempt = cx.env.begin(
            Record::new(Source::Kubelet, What::StopContainers, subject).because(worker.cause),
        );
        self.announce_killing(cx, pod, attempt.started);
        let worker = self.worker(pod);
        worker.life = Life::Terminating;
        worker.switch(Activity::Stopping(Box::new(attempt)));
        cx.machine
            .stop_containers(cx.env, pod, worker.grace(), attempt.started);
    }

    /// One event for each running container.
    pub(in crate::model::kubelet) fn announce_killing(
        &self,
        cx: &mut Context,
        pod: PodId,
        cause: RecordId,
    ) {
        let Some(sandbox) = cx.machine.sandbox(pod) else {
            return;
        };
        let containers = sandbox.containers.iter().zip(&sandbox.spec.containers);
        for (_, spec) in containers.filter(|(container, _)| container.is_running()) {
            let event =
                Record::event(Source::Kubelet, Reason::Killing, self.subject(pod)).because(cause);
            cx.env
                .emit(event.detail(Detail::Container { name: spec.name }));
        }
    }

    /// The stopped status goes out before any unmount, and is what makes the controller want a detach.
    fn containers_stopped(&mut self, cx: &mut Context, pod: PodId) {
        let owns_termination = self.settings.pod.worker_owns_termination;
        let worker = self.worker(pod);
        let is_news = std::mem::replace(&mut worker.life, Life::Terminated) < Life::Terminated;
        worker.is_pending = owns_termination;
        self.refresh_status(cx, pod);
        self.mark_pod(cx, pod);
        self.wake_housekeeping(cx);
        if is_news
            && !owns_termination
            && !Self::happens(cx, LATE, pod, self.settings.deletion.late_percent)
        {
            // The dead containers are removed, and the next reading changes the status once more.
            self.timers
                .at(self.relist.after(cx.env.now()), Event::Relist(pod));
        }
        self.rest(cx, pod, None);
    }
}
