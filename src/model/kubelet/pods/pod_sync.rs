//! Volumes without a volume manager, as in 1.2: each pod sync attaches and mounts, and housekeeping
//! tears down what no known pod names. The disk is the only state.

use super::Activity;
use crate::engine::Span;
use crate::ids::{PodId, RecordId};
use crate::model::api::VolumeSource;
use crate::model::kubelet::volumes::{PodSource, Role, Task};
use crate::model::kubelet::{Context, Kubelet, Step, VolumeKey};
use crate::model::record::{Detail, Error, Plugin, Reason, Record, Source, VolumeRef, What};

/// How often a sync tries for the node's lock on a disk.
const LOCK_POLL: Span = Span::from_millis(100);

impl Kubelet {
    /// Sets the pod's volumes up in the order of its spec, from `from` on. The first error ends the
    /// sync, and nothing is rolled back.
    pub(super) fn set_up_volumes(&mut self, cx: &mut Context, id: PodId, from: usize) {
        let worker = &self.workers[&id];
        let (pod, cause) = (
            worker.pod.clone(),
            worker.cause.expect("a worker begins with a record"),
        );
        for position in from..pod.spec.volumes.len() {
            let volume = match self.resolve(cx, &pod, position) {
                Ok(volume) => *self.worker(id).volumes[position].insert(volume),
                Err(error) => return self.fail_set_up(cx, id, error, cause),
            };
            let source = PodSource {
                spec: pod.spec.clone(),
                position,
            };
            if self.is_set_up(cx, id, volume, source.get()) {
                continue;
            }
            let key = VolumeKey::new(&cx.env.catalog.names, id, volume);
            let worker = self.worker(id);
            worker.switch(Activity::SettingUp { position });
            let timer = worker.timer();
            if self.is_locked(key) {
                return self.timers.after(&cx.env.clock, LOCK_POLL, timer);
            }
            let attaches = volume
                .id
                .is_some_and(|id| cx.env.volumes[id].is_attachable());
            let step = if attaches {
                Step::Attach {
                    tries_left: self.tries(),
                }
            } else {
                Step::Mount
            };
            let task = Task::new(key, step, volume, cause).for_pod(id);
            return self.launch(
                cx,
                Task {
                    source: Some(source),
                    role: Role::PodSync,
                    ..task
                },
            );
        }
        self.worker(id).switch(Activity::Idle);
        self.sync_containers(cx, id, 0, false);
    }

    /// Tears down the volumes of a pod that is neither known nor running. It is false if there are none.
    pub(in crate::model::kubelet) fn tear_down_orphan(
        &mut self,
        cx: &mut Context,
        pod: PodId,
    ) -> bool {
        let directories = cx.host().volume_directories(pod);
        let cause = self
            .workers
            .get(&pod)
            .and_then(|worker| worker.pod.cause)
            .or(self.started)
            .or(cx.env.last_record());
        for &directory in &directories {
            let volume = self
                .identify(cx, pod, directory)
                .unwrap_or(directory.volume());
            let key = VolumeKey::new(&cx.env.catalog.names, pod, volume);
            if let Some(cause) = cause.filter(|_| !self.is_locked(key)) {
                self.launch(
                    cx,
                    Task {
                        role: Role::PodSync,
                        ..Task::new(key, Step::CleanUp, volume, cause).for_pod(pod)
                    },
                );
            }
        }
        !directories.is_empty()
    }

    /// Chains the operations that are one SetUp or one TearDown. A detach that fails all its tries,
    /// or that a restart cuts off, is never tried again.
    pub(in crate::model::kubelet) fn pod_sync_operation_ended(
        &mut self,
        cx: &mut Context,
        task: &Task,
        record: RecordId,
        result: Result<(), Error>,
    ) {
        let next = |step| Task {
            step,
            cause: record,
            ..task.clone()
        };
        match (task.name(), task.pod.zip(task.source.as_ref()), result) {
            (What::AttachVolume, _, Ok(())) => self.launch(cx, next(Step::Mount)),
            (_, Some((pod, source)), Ok(())) => {
                self.worker(pod).cause = Some(record);
                self.set_up_volumes(cx, pod, source.position + 1);
            }
            (_, Some((pod, _)), Err(error)) => self.fail_set_up(cx, pod, error, record),
            (What::UnmountVolume, _, Ok(()))
                if task
                    .key
                    .shared()
                    .is_some_and(|id| cx.host().is_device_unused(id)) =>
            {
                self.launch(
                    cx,
                    Task {
                        pod: None,
                        ..next(Step::UnmountDevice)
                    },
                );
            }
            (What::UnmountDevice, _, Ok(()))
                if task
                    .volume
                    .id
                    .is_some_and(|id| cx.env.volumes[id].is_attachable()) =>
            {
                self.launch(
                    cx,
                    next(Step::Detach {
                        tries_left: self.tries(),
                    }),
                );
            }
            _ => {}
        }
    }

    fn is_set_up(
        &self,
        cx: &mut Context,
        pod: PodId,
        volume: VolumeRef,
        source: &VolumeSource,
    ) -> bool {
        match source {
            VolumeSource::EmptyDir { memory } => {
                cx.host().is_empty_dir_ready(pod, volume, *memory) == Ok(true)
            }
            _ if volume.plugin == Plugin::HostPath => cx.machine.sandbox(pod).is_some(),
            _ if volume.plugin.is_projection() => {
                let is_current = self.is_projection_current(cx, pod, volume, source);
                cx.env.costs.quiet_remounts += u64::from(is_current);
                is_current
            }
            _ => {
                let path = cx.host().mount_dir(pod, volume);
                cx.host().is_mounted(&path) == Ok(true)
            }
        }
    }

    fn fail_set_up(&mut self, cx: &mut Context, pod: PodId, error: Error, record: RecordId) {
        let event =
            Record::event(Source::Kubelet, Reason::FailedMount, self.subject(pod)).because(record);
        cx.env.emit(event.detail(Detail::Error {
            error: error.clone(),
        }));
        self.fail_sync(cx, pod, error, record);
    }

    fn is_locked(&self, key: VolumeKey) -> bool {
        self.operations
            .values()
            .any(|operation| operation.task.key == key)
    }

    fn tries(&self) -> u32 {
        u32::try_from(self.settings.attach.tries).unwrap_or(u32::MAX)
    }
}
