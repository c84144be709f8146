//! UnmountVolume and UnmountDevice. Their failures raise no event, and their retries never end.

use super::executor::{Progress, Signal, Stepped};
use super::mount::is_staged;
use super::{Belief, Input, Operation, Step};
use crate::ids::{PodId, RecordId, VolumeId};
use crate::model::kubelet::{Context, Event, Kubelet};
use crate::model::node::NodeCall;
use crate::model::record::{
    CsiStep, Detail, Error, Failure, Outcome, Plugin, Record, Source, Stage, VolumeRef, What,
};

impl Kubelet {
    /// A CSI unmounter is built from `vol_data.json`. Without that file the operation never reaches
    /// the table, so it has no backoff and fails again at every pass.
    pub(super) fn can_build_unmounter(
        &self,
        cx: &mut Context,
        pod: PodId,
        volume: VolumeRef,
        cause: RecordId,
    ) -> bool {
        if volume.plugin != Plugin::Csi {
            return true;
        }
        let directory = cx.host().volume_dir(pod, volume);
        let Err(error) = cx.host().read_volume_data(&directory) else {
            return true;
        };
        let record = Record::new(
            Source::Kubelet,
            What::UnmountVolume,
            self.subject(pod).volume(volume),
        );
        let attempt = cx.env.begin(record.because(cause));
        cx.env
            .emit(attempt.close(Outcome::Failed).detail(Detail::Failed {
                stage: Stage::NewUnmounter,
                error,
            }));
        false
    }

    pub(super) fn step_unmount(
        &mut self,
        cx: &mut Context,
        operation: &mut Operation,
        signal: Signal,
    ) -> Stepped {
        let (pod, volume) = (
            operation.task.pod.expect("an unmount is for a pod"),
            operation.task.volume,
        );
        let target = cx.host().mount_dir(pod, volume);
        if matches!(signal, Signal::Input(Input::Force)) {
            let _ = cx
                .machine
                .linux
                .umount(cx.machine.linux.host(), &target, true);
        }
        let result = match (operation.task.step, signal) {
            (Step::CleanUp, Signal::Input(_)) => {
                // An error here skips the teardown, and changes no belief.
                cx.host()
                    .clean_sub_paths(pod, volume.name)
                    .map_err(|error| (Stage::CleanSubPaths, error))?;
                self.tear_down(cx, operation, pod)
            }
            (_, Signal::Reply(Err(error))) => Err(error),
            _ => {
                operation.task.step = Step::RemoveMountPoint;
                self.remove_mount_point(cx, volume.plugin, &target)
                    .map(|()| Progress::Done)
            }
        };
        result.map_err(|error| {
            let believed = self.actual.mount_mut(operation.task.key, pod);
            if let Some(mount) = believed
                .filter(|_| self.settings.unmount.uncertain_on_failure && !error.is_blocked())
            {
                mount.belief = Belief::Uncertain;
            }
            (Stage::TearDown, wrap(volume, CsiStep::TearDown, error))
        })
    }

    pub(super) fn plan_forced_unmount(&mut self, cx: &Context, operation: &Operation) {
        let applies = operation.attempt.what == What::UnmountVolume
            && operation.task.volume.plugin == Plugin::Nfs;
        if let Some(delay) = self.settings.unmount.force_nfs_after.filter(|_| applies) {
            self.timers.after(
                &cx.env.clock,
                delay,
                Event::Operation(operation.id, Input::Force),
            );
        }
    }

    fn tear_down(
        &mut self,
        cx: &mut Context,
        operation: &Operation,
        pod: PodId,
    ) -> Result<Progress, Error> {
        let volume = operation.task.volume;
        let target = cx.host().mount_dir(pod, volume);
        match (volume.plugin, volume.id) {
            (Plugin::HostPath, _) => {}
            (plugin, _) if plugin == Plugin::EmptyDir || plugin.is_projection() => {
                cx.host().tear_down_empty_dir(pod, volume)?
            }
            (Plugin::Csi, Some(id)) => {
                self.require_driver(cx, id)?;
                return Ok(self.call(cx, operation, NodeCall::Unpublish { pod }, id, target));
            }
            (_, Some(id)) if cx.host().needs_unmount(&target)? => {
                return Ok(self.call(cx, operation, NodeCall::Unpublish { pod }, id, target));
            }
            _ => cx.host().clean_up_mount_point(&target)?,
        }
        Ok(Progress::Done)
    }

    pub(super) fn step_unmount_device(
        &mut self,
        cx: &mut Context,
        operation: &mut Operation,
        signal: Signal,
    ) -> Stepped {
        let (key, volume) = (operation.task.key, operation.task.volume);
        let id = volume.id.expect("a volume with a device has an id");
        let target = cx.host().device_dir(id);
        let result = match (operation.task.step, signal) {
            (Step::UnmountDevice, Signal::Input(_)) => {
                cx.host()
                    .check_references(&target)
                    .map_err(|error| (Stage::ReferenceCheck, error))?;
                self.unstage(cx, operation, id)
            }
            (_, Signal::Reply(Err(error))) => Err(error),
            _ => {
                operation.task.step = Step::RemoveDeviceMountPoint;
                self.remove_mount_point(cx, volume.plugin, &target)
                    .map(|()| Progress::Done)
            }
        };
        let (error, is_uncertain) = match result {
            // Opening the device exclusively is how a mount that leaked into a namespace shows up.
            Ok(Progress::Done) if volume.plugin != Plugin::Csi && cx.machine.holds(cx.env, id) => (
                Failure::DeviceOpen.into(),
                self.settings.unmount.uncertain_if_open,
            ),
            Ok(progress) => return Ok(progress),
            Err(error) => (
                wrap(volume, CsiStep::UnmountDevice, error),
                self.settings.unmount.uncertain_on_failure,
            ),
        };
        if let Some(believed) = self
            .actual
            .get_mut(key)
            .filter(|_| is_uncertain && !error.is_blocked())
        {
            believed.device = Some(Belief::Uncertain);
        }
        Err((Stage::UnmountDevice, error))
    }

    fn unstage(
        &mut self,
        cx: &mut Context,
        operation: &Operation,
        id: VolumeId,
    ) -> Result<Progress, Error> {
        let target = cx.host().device_dir(id);
        if operation.task.volume.plugin == Plugin::Csi {
            if cx.host().read_volume_data(&target.parent()).is_err() {
                return Ok(Progress::Done);
            }
            self.require_driver(cx, id)?;
        }
        if is_staged(cx, id) {
            return Ok(self.call(cx, operation, NodeCall::Unstage, id, target));
        }
        cx.host().remove_mount_dir(&target).map(|()| Progress::Done)
    }

    fn remove_mount_point(
        &self,
        cx: &mut Context,
        plugin: Plugin,
        target: &crate::ids::Path,
    ) -> Result<(), Error> {
        match plugin {
            Plugin::Csi => cx.host().remove_mount_dir(target),
            _ if cx.host().is_mounted(target)? => Err(Failure::StillMounted {
                path: target.clone(),
            }
            .into()),
            _ => cx.host().remove(target),
        }
    }
}

fn wrap(volume: VolumeRef, step: CsiStep, inner: Error) -> Error {
    if volume.plugin == Plugin::Csi {
        Failure::Csi { step, inner }.into()
    } else {
        inner
    }
}
