//! MountVolume: wait for the attachment, mount the device, set the pod's volume up.

use super::executor::{Progress, Signal, Stepped};
use super::{Belief, Input, Operation, PodSource, Role, Step};
use crate::engine::{Span, Time};
use crate::ids::{Pair, Path, PodId, VolumeId};
use crate::model::api::VolumeSource;
use crate::model::env::Access;
use crate::model::kubelet::plugins::Payload;
use crate::model::kubelet::{Context, Event, Kubelet};
use crate::model::node::{NodeCall, NodeWork};
use crate::model::operations::Goal;
use crate::model::record::{
    ApiProblem, CsiStep, Error, Failure, Plugin, Reason, Record, Source, Stage, What,
};

const DEVICE_POLL: Span = Span::from_secs(1);
const OWNERSHIP_FIRST_EVENT: Span = Span::from_secs(30);
const OWNERSHIP_EVENT_PERIOD: Span = Span::from_secs(60);

impl Kubelet {
    pub(super) fn step_mount(
        &mut self,
        cx: &mut Context,
        operation: &mut Operation,
        signal: Signal,
    ) -> Stepped {
        let Some(id) = operation.task.volume.id else {
            self.set_up_local(cx, operation)
                .map_err(|error| (Stage::SetUp, error))?;
            return Ok(Progress::Done);
        };
        match (operation.task.step, signal) {
            (Step::Mount, signal) => {
                self.check_once_pod(cx, operation, id)?;
                operation.task.step = match &cx.env.volumes[id] {
                    volume if !volume.is_attachable() => Step::MountDevice,
                    volume if volume.plugin() == Plugin::Csi => Step::AwaitAttachment,
                    _ => Step::AwaitDevice {
                        until: cx.env.now() + self.settings.mount_wait.device_limit,
                    },
                };
                self.step_mount(cx, operation, signal)
            }
            (Step::AwaitAttachment, signal) => {
                let goal = Goal::Confirm {
                    once: !self.settings.csi.wait_for_attach_watches,
                };
                match self.drive_transfer(
                    cx,
                    operation,
                    (goal, self.settings.mount_wait.device_limit),
                    signal,
                ) {
                    None => Ok(Progress::Waiting),
                    Some(Err(error)) => Err((Stage::WaitForAttach, error)),
                    Some(Ok(())) => self.mount_device(cx, operation, id),
                }
            }
            (Step::AwaitDevice { .. }, _)
                if cx.storage.is_attached(Pair {
                    volume: id,
                    node: self.node,
                }) =>
            {
                self.mount_device(cx, operation, id)
            }
            (Step::AwaitDevice { until }, _) if cx.env.now() < until => {
                self.timers.after(
                    &cx.env.clock,
                    DEVICE_POLL,
                    Event::Operation(operation.id, Input::Timer),
                );
                Ok(Progress::Waiting)
            }
            (Step::AwaitDevice { .. }, _) => Err((
                Stage::WaitForAttach,
                Failure::NoDevice { volume: id }.into(),
            )),
            (Step::MountDevice, Signal::Reply(result)) => {
                self.device_mount_ended(cx, operation, id, result)
            }
            (Step::MountDevice, _) => self.mount_device(cx, operation, id),
            (Step::SetUp, Signal::Reply(result)) => self.set_up_ended(cx, operation, id, result),
            (Step::SetUp, _) => self.set_up(cx, operation, id),
            (Step::ChangeOwnership { until }, _) => {
                Ok(self.change_ownership(cx, operation, id, until))
            }
            (step, _) => unreachable!("{step:?} is no part of a mount"),
        }
    }

    /// The files of a projected volume, as this kubelet can fetch them.
    pub(in crate::model::kubelet) fn fetch_payload(
        &self,
        cx: &mut Context,
        pod: PodId,
        source: &VolumeSource,
    ) -> Result<Payload, Error> {
        if let Some((_, name)) = source.objects().next() {
            let never_synced = self
                .workers
                .get(&pod)
                .is_none_or(|worker| !worker.has_synced && worker.must_stop());
            if self.settings.api_volumes.cached
                && self.settings.pod.worker_owns_termination
                && never_synced
            {
                return Err(Failure::NotRegistered {
                    namespace: cx.env.catalog.pods[pod].namespace,
                    name,
                }
                .into());
            }
            if !cx.api.is_reachable(self.process()) {
                return Err(Failure::Api {
                    problem: ApiProblem::Unreachable,
                }
                .into());
            }
        }
        let Context {
            env, api, machine, ..
        } = cx;
        crate::model::kubelet::plugins::Host { env, machine }.payload(api, pod, source)
    }

    /// SetUp of a volume that has no disk or share behind it.
    fn set_up_local(&mut self, cx: &mut Context, operation: &Operation) -> Result<(), Error> {
        let (pod, source) = pod_and_source(operation);
        let (volume, started) = (operation.task.volume, operation.attempt.started);
        match source.get() {
            VolumeSource::EmptyDir { memory } => {
                cx.host().set_up_empty_dir(pod, volume, *memory, started)
            }
            VolumeSource::HostPath { path, kind } => cx.host().make_host_path(path, *kind),
            projected => {
                let payload = self.fetch_payload(cx, pod, projected);
                cx.host().set_up_projection(
                    (pod, &source.spec, source.position),
                    volume,
                    payload,
                    started,
                )
            }
        }
    }

    fn check_once_pod(
        &self,
        cx: &Context,
        operation: &Operation,
        id: VolumeId,
    ) -> Result<(), (Stage, Error)> {
        let mut mounts = self
            .actual
            .get(operation.task.key)
            .into_iter()
            .flat_map(|volume| &volume.pods);
        let is_exclusive =
            self.settings.mount.enforces_once_pod && cx.env.volumes[id].access == Access::OncePod;
        if is_exclusive && mounts.any(|mount| Some(mount.pod) != operation.task.pod) {
            return Err((Stage::SetUp, Failure::OncePod.into()));
        }
        Ok(())
    }

    fn mount_device(
        &mut self,
        cx: &mut Context,
        operation: &mut Operation,
        id: VolumeId,
    ) -> Stepped {
        operation.task.step = Step::MountDevice;
        if !operation.task.volume.shared {
            return self.set_up(cx, operation, id);
        }
        let believed = self
            .actual
            .get(operation.task.key)
            .filter(|volume| volume.device == Some(Belief::Mounted));
        if let Some(believed) = believed.filter(|_| self.settings.mount.skips_mounted_device) {
            if !operation.task.is_remount {
                cx.env.emit(
                    Record::new(
                        Source::Kubelet,
                        What::MountDeviceSkipped,
                        operation.attempt.subject,
                    )
                    .because(believed.cause),
                );
            }
            return self.set_up(cx, operation, id);
        }
        let target = cx.host().device_dir(id);
        match self.prepare_call(cx, id, &target) {
            Ok(true) if is_staged(cx, id) => {
                // The kubelet makes the staging directory; a pod's mount point is the driver's to make.
                cx.host()
                    .mkdir_all(&target)
                    .map_err(|error| (Stage::MountDevice, error))?;
                Ok(self.call(cx, operation, NodeCall::Stage, id, target))
            }
            Err(error) if error.is_blocked() => Err((Stage::MountDevice, error)),
            prepared => self.device_mount_ended(cx, operation, id, prepared.map(drop)),
        }
    }

    fn device_mount_ended(
        &mut self,
        cx: &mut Context,
        operation: &mut Operation,
        id: VolumeId,
        result: Result<(), Error>,
    ) -> Stepped {
        let (key, attempt) = (operation.task.key, operation.attempt);
        let Err(error) = result else {
            let record = cx.env.emit(
                Record::new(Source::Kubelet, What::DeviceMounted, attempt.subject)
                    .because(attempt.started),
            );
            self.actual.set_device(key, Some(Belief::Mounted), record);
            self.in_use_may_have_changed(cx);
            return self.set_up(cx, operation, id);
        };
        let was = self.actual.get(key).and_then(|volume| volume.device);
        let now = self.belief_after(was, &error);
        if now != was {
            self.actual.set_device(key, now, attempt.started);
        }
        let target = cx.host().device_dir(id);
        Err((
            Stage::MountDevice,
            self.abandon_call(cx, id, (&target, CsiStep::MountDevice), now, error),
        ))
    }

    fn set_up(&mut self, cx: &mut Context, operation: &mut Operation, id: VolumeId) -> Stepped {
        operation.task.step = Step::SetUp;
        let ((pod, source), volume) = (pod_and_source(operation), operation.task.volume);
        if let (Plugin::HostPath, Some(path)) =
            (volume.plugin, cx.env.volumes[id].host_path.clone())
        {
            let made = cx
                .host()
                .make_host_path(&path, crate::model::api::HostPathKind::Directory);
            return made
                .map(|()| Progress::Done)
                .map_err(|error| (Stage::SetUp, error));
        }
        let (target, read_only) = (
            cx.host().mount_dir(pod, volume),
            source.get().is_read_only(),
        );
        match self.prepare_call(cx, id, &target) {
            Ok(true) => {
                let staging = (volume.shared && is_staged(cx, id))
                    .then(|| Box::new(cx.host().device_dir(id)));
                Ok(self.call(
                    cx,
                    operation,
                    NodeCall::Publish {
                        pod,
                        staging,
                        read_only,
                    },
                    id,
                    target,
                ))
            }
            Ok(false) => Ok(Progress::Done),
            Err(error) if error.is_blocked() => Err((Stage::SetUp, error)),
            Err(error) => self.set_up_ended(cx, operation, id, Err(error)),
        }
    }

    fn set_up_ended(
        &mut self,
        cx: &mut Context,
        operation: &mut Operation,
        id: VolumeId,
        result: Result<(), Error>,
    ) -> Stepped {
        let ((pod, _), volume, key) = (
            pod_and_source(operation),
            operation.task.volume,
            operation.task.key,
        );
        let Err(error) = result else {
            let Some(takes) = self.ownership_walk(cx, operation, id) else {
                return Ok(Progress::Done);
            };
            let until = cx.env.now() + takes;
            operation.task.step = Step::ChangeOwnership { until };
            self.timers.at(
                until.min(cx.env.now() + OWNERSHIP_FIRST_EVENT),
                Event::Operation(operation.id, Input::Timer),
            );
            return Ok(Progress::Waiting);
        };
        let was = self.actual.belief(key, pod);
        let now = self.belief_after(was, &error);
        if now != was {
            self.actual
                .set_mount(key, (pod, volume), now, operation.attempt.started);
        }
        let target = cx.host().mount_dir(pod, volume);
        Err((
            Stage::SetUp,
            self.abandon_call(cx, id, (&target, CsiStep::SetUp), now, error),
        ))
    }

    /// Does what comes before a stage or publish call. It is false if the path counts as mounted.
    fn prepare_call(&self, cx: &mut Context, id: VolumeId, target: &Path) -> Result<bool, Error> {
        let is_csi = cx.env.volumes[id].plugin() == Plugin::Csi;
        if (!is_csi || self.settings.csi.skips_mounted) && cx.host().is_mounted(target)? {
            return Ok(false);
        }
        if is_csi {
            self.require_driver(cx, id)?;
            cx.host().write_volume_data(&target.parent(), id)?;
        }
        Ok(true)
    }

    /// After a final error the kubelet takes its files away again, if nothing is mounted there.
    fn abandon_call(
        &self,
        cx: &mut Context,
        id: VolumeId,
        (target, step): (&Path, CsiStep),
        belief: Option<Belief>,
        error: Error,
    ) -> Error {
        if cx.env.volumes[id].plugin() != Plugin::Csi {
            if !matches!(*error, Failure::Deadline) {
                let _ = cx.host().rmdir(target);
            }
            return error;
        }
        if belief.is_none() && error.code().is_some_and(|code| !code.is_uncertain()) {
            let _ = cx.host().remove_mount_dir(target);
        }
        Failure::Csi { step, inner: error }.into()
    }

    /// What a failed MountDevice or SetUp leaves the kubelet believing.
    fn belief_after(&self, was: Option<Belief>, error: &Failure) -> Option<Belief> {
        let was_never_sent = matches!(error, Failure::DriverMissing { .. });
        // An in-tree plugin has no codes. One that gives up waiting returns an UncertainProgressError.
        let may_complete = error
            .code()
            .map_or(*error == Failure::Deadline, |code| code.is_uncertain());
        match was {
            _ if was_never_sent || !self.settings.mount.uncertain => was,
            None if may_complete => Some(Belief::Uncertain),
            Some(Belief::Uncertain) if !may_complete => None,
            _ => was,
        }
    }

    /// How long giving every file the pod's group takes, if the kubelet does that.
    fn ownership_walk(
        &self,
        cx: &mut Context,
        operation: &Operation,
        id: VolumeId,
    ) -> Option<Span> {
        let (source, volume) = (pod_and_source(operation).1, &cx.env.volumes[id]);
        let fs_group = source.spec.fs_group?;
        let is_walked = match volume.plugin() {
            Plugin::Csi => volume.access <= Access::Once && !volume.storage.applies_fs_group,
            plugin => plugin != Plugin::Nfs,
        };
        let may_skip = fs_group.on_root_mismatch && self.settings.fs_group.honours_policy;
        let is_skipped = may_skip && *cx.storage.groups.slot(id) == Some(fs_group.group);
        let is_read_only = volume.read_only || source.get().is_read_only();
        (is_walked && !is_skipped && !is_read_only)
            .then(|| volume.storage.time_per_file * volume.storage.files)
    }

    /// The root changes last, so a walk that is interrupted is repeated.
    fn change_ownership(
        &mut self,
        cx: &mut Context,
        operation: &Operation,
        id: VolumeId,
        until: Time,
    ) -> Progress {
        if cx.env.now() >= until {
            *cx.storage.groups.slot(id) = pod_and_source(operation)
                .1
                .spec
                .fs_group
                .map(|fs_group| fs_group.group);
            return Progress::Done;
        }
        if self.settings.events.on_slow_ownership && operation.task.role == Role::Reconciler {
            let event = Record::event(
                Source::Kubelet,
                Reason::VolumePermissionChangeInProgress,
                operation.attempt.subject,
            );
            cx.env.emit(event.because(operation.attempt.started));
        }
        self.timers.at(
            until.min(cx.env.now() + OWNERSHIP_EVENT_PERIOD),
            Event::Operation(operation.id, Input::Timer),
        );
        Progress::Waiting
    }

    pub(super) fn require_driver(&self, cx: &Context, id: VolumeId) -> Result<(), Error> {
        if self.is_driver_registered {
            Ok(())
        } else {
            Err(Failure::DriverMissing {
                driver: cx.env.volumes[id].label.driver,
            }
            .into())
        }
    }

    pub(super) fn call(
        &self,
        cx: &mut Context,
        operation: &Operation,
        call: NodeCall,
        id: VolumeId,
        target: Path,
    ) -> Progress {
        let device = cx
            .storage
            .links()
            .get(Pair {
                volume: id,
                node: self.node,
            })
            .map(|link| link.record);
        let work = NodeWork {
            call,
            id,
            volume: operation.task.volume,
            target,
            device,
        };
        cx.machine.call(
            cx.env,
            work,
            self.caller(operation),
            self.settings.csi.timeout,
            operation.attempt.started,
        );
        Progress::Waiting
    }
}

/// Whether the volume has a node-wide mount, and not only a directory for one.
pub(super) fn is_staged(cx: &Context, id: VolumeId) -> bool {
    let volume = &cx.env.volumes[id];
    volume.plugin() != Plugin::Csi || volume.storage.stages
}

fn pod_and_source(operation: &Operation) -> (PodId, &PodSource) {
    operation
        .task
        .pod
        .zip(operation.task.source.as_ref())
        .expect("a mount is for a volume in a pod's spec")
}
