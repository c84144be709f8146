//! The reconciler. A pass only starts operations, and never waits for one.

use smallvec::SmallVec;

use super::{Belief, Step, Task, VolumeKey, Wanted};
use crate::engine::{Agenda, Ticker, Time};
use crate::ids::PodId;
use crate::model::env::LoopMeter;
use crate::model::kubelet::{Context, Event, Kubelet};
use crate::model::operations::Key;
use crate::model::record::{Record, Source, Subject, What};
use crate::model::settings::AttachOwner;

#[derive(Clone)]
pub struct Reconciler {
    pub ticker: Ticker<Event>,
    pub meter: LoopMeter,
    agenda: Agenda<VolumeKey>,
    /// Kept between passes, to spare an allocation.
    keys: Vec<VolumeKey>,
}

impl Reconciler {
    pub fn new(now: Time, ticker: Ticker<Event>) -> Self {
        Self {
            meter: LoopMeter::new(now, ticker.period()),
            ticker,
            agenda: Agenda::default(),
            keys: Vec::new(),
        }
    }
}

impl Kubelet {
    /// Has the reconciler look at a volume in its next pass.
    pub fn mark_volume(&mut self, cx: &Context, key: VolumeKey) {
        self.reconciler.agenda.mark(key);
        self.reconciler.ticker.wake(&cx.env.clock, &mut self.timers);
    }

    pub(super) fn mark_volume_at(&mut self, cx: &Context, at: Time, key: VolumeKey) {
        if !self.reconciler.ticker.scans_all(&cx.env.clock) {
            self.reconciler.agenda.mark_at(at, key);
            self.reconciler
                .ticker
                .wake_at(&cx.env.clock, &mut self.timers, at);
        }
    }

    pub(in crate::model::kubelet) fn mark_all_volumes(&mut self, cx: &Context) {
        for key in self
            .desired
            .iter()
            .map(|(key, _)| key)
            .chain(self.actual.iter().map(|(key, _)| key))
        {
            self.reconciler.agenda.mark(key);
        }
        self.reconciler.ticker.wake(&cx.env.clock, &mut self.timers);
    }

    /// Tells everything that waits on a volume, or on a pod's volumes, that a state has changed.
    pub(in crate::model::kubelet) fn volume_changed(
        &mut self,
        cx: &mut Context,
        key: VolumeKey,
        pod: Option<PodId>,
    ) {
        self.mark_volume(cx, key);
        if let Some(pod) = pod {
            self.pod_volumes_changed(cx, pod);
        }
        if key.shared().is_some() {
            self.in_use_may_have_changed(cx);
        }
    }

    pub fn reconciler_pass(&mut self, cx: &mut Context) {
        let mut keys = std::mem::take(&mut self.reconciler.keys);
        self.reconciler.agenda.take_all(cx.env.now(), &mut keys);
        self.reconciler
            .meter
            .ran(&mut cx.env.costs, true, keys.len());
        if self.reconciler.ticker.scans_all(&cx.env.clock) {
            keys.clear();
            keys.extend(
                self.desired
                    .iter()
                    .map(|(key, _)| key)
                    .chain(self.actual.iter().map(|(key, _)| key)),
            );
            keys.sort_unstable();
            keys.dedup();
        }
        if !self.reconstruction.is_blocked {
            let may_unmount = self.may_unmount();
            for &key in keys.iter().filter(|_| may_unmount) {
                self.unmount_unwanted(cx, key);
            }
            for &key in &keys {
                self.mount_wanted(cx, key);
            }
            for &key in keys.iter().filter(|_| may_unmount) {
                self.release_device(cx, key);
            }
            self.continue_reconstruction(cx);
        }
        keys.clear();
        self.reconciler.keys = keys;
    }

    fn unmount_unwanted(&mut self, cx: &mut Context, key: VolumeKey) {
        let mounts = self
            .actual
            .get(key)
            .into_iter()
            .flat_map(|volume| &volume.pods);
        let unwanted: SmallVec<[_; 2]> = mounts
            .filter(|mount| self.desired.wanted(key, mount.pod).is_none())
            .copied()
            .collect();
        for mount in unwanted {
            if self.can_build_unmounter(cx, mount.pod, mount.volume, mount.cause) {
                self.try_start(
                    cx,
                    Task::new(key, Step::CleanUp, mount.volume, mount.cause).for_pod(mount.pod),
                );
            } else {
                self.mark_volume(cx, key);
            }
        }
    }

    fn mount_wanted(&mut self, cx: &mut Context, key: VolumeKey) {
        let mut index = 0;
        while let Some(wanted) = self
            .desired
            .get(key)
            .and_then(|volume| volume.pods.get(index))
        {
            index += 1;
            let task = match self.actual.get(key) {
                None => self.attach_task(key, wanted),
                Some(volume) => {
                    let (is_remount, cause) = match volume.mount(wanted.pod) {
                        Some(mount) if mount.belief != Belief::Mounted => {
                            (false, wanted.cause.max(volume.cause))
                        }
                        Some(mount) if mount.remount_required => (true, mount.cause),
                        Some(_) => continue,
                        None => (false, wanted.cause.max(volume.cause)),
                    };
                    let task =
                        Task::new(key, Step::Mount, wanted.volume, cause).for_pod(wanted.pod);
                    wanted.source.clone().map(|source| Task {
                        source: Some(source),
                        is_remount,
                        ..task
                    })
                }
            };
            if let Some(task) = task {
                self.try_start(cx, task);
            }
        }
    }

    /// How a wanted volume gets into the actual state. Even a secret needs a pass for that.
    fn attach_task(&self, key: VolumeKey, wanted: &Wanted) -> Option<Task> {
        let desired = self.desired.get(key)?;
        let task =
            |step, cause| Some(Task::new(key, step, wanted.volume, cause).for_pod(wanted.pod));
        let verify = Step::Verify {
            is_reported: self.is_reported(key),
        };
        if !desired.attachable {
            return task(verify, wanted.cause);
        }
        if self.settings.attach.owner == AttachOwner::Kubelet {
            return task(Step::Attach { tries_left: 0 }, wanted.cause);
        }
        if !self.settings.verify.precheck {
            return task(verify, wanted.cause);
        }
        // A miss here starts no operation, and so builds no backoff.
        let node = self
            .cached_node
            .as_ref()
            .filter(|node| key.shared().is_some_and(|id| node.reports_attached(id)))?;
        task(
            verify,
            node.cause
                .map_or(wanted.cause, |cause| cause.max(wanted.cause)),
        )
        .filter(|_| self.is_reported(key))
    }

    /// Unmounts the device of a volume that no pod has or wants, and then forgets or detaches it.
    fn release_device(&mut self, cx: &mut Context, key: VolumeKey) {
        let Some(volume) = self.actual.get(key).filter(|volume| volume.pods.is_empty()) else {
            return;
        };
        if self.desired.get(key).is_some() || self.table.is_pending(Key::whole(key)) {
            return;
        }
        let task = |step| Task::new(key, step, volume.volume, volume.cause);
        if volume.device.is_some() {
            self.try_start(cx, task(Step::UnmountDevice));
        } else if volume.attachable && self.settings.attach.owner == AttachOwner::Kubelet {
            self.try_start(cx, task(Step::Detach { tries_left: 0 }));
        } else {
            if key.shared().is_some() {
                let record = Record::new(
                    Source::Kubelet,
                    What::VolumeForgotten,
                    Subject::node(self.node).volume(volume.volume),
                );
                self.node_status.cause = Some(cx.env.emit(record.because(volume.cause)));
                self.actual.detach(key);
                return self.in_use_may_have_changed(cx);
            }
            self.actual.detach(key);
        }
    }
}
