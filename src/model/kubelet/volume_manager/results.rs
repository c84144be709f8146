//! What the end of an operation does to the actual state, the backoff and the pod's events.

use super::VolumeManager;
use crate::ids::RecordId;
use crate::model::kubelet::Context;
use crate::model::kubelet::operations::{Finished, Kind, Operation};
use crate::model::record::{Reason, Record, Source};
use crate::model::settings::EventSettings;

impl VolumeManager {
    /// Upstream's `operationComplete`, with the last lines of the operation's own function.
    pub(super) fn operation_complete(&mut self, cx: &mut Context, finished: Finished) {
        let operation = &finished.operation;
        let mut record = finished.closing_record();
        let detail = record.detail.clone();
        let event = match finished.result.clone() {
            Ok(()) => {
                // Another entry takes this one's place in the table, which may change what is found first.
                if let Some(moved) = self.pending.succeed(operation.table_key()) {
                    self.changes.note_flag(moved);
                }
                event_on_success(operation, &cx.settings.events)
            }
            Err((_, error)) => {
                let address = operation.key.address(&cx.env.catalog);
                record.retry_after = self.pending.fail(
                    cx.env,
                    operation.table_key(),
                    operation.name(),
                    address,
                    error,
                );
                event_on_failure(operation, &cx.settings.events)
            }
        };
        let record = cx.env.emit(record);
        if let Some(reason) = event {
            let event = Record::event(Source::Kubelet, reason, finished.subject());
            cx.env.emit(event.detail(detail).because(record));
        }
        if finished.result.is_ok() {
            self.believe_success(cx, operation, record);
        } else {
            self.actual.blame_doubts_on(record);
        }
        self.changes.note_entry(operation.key, operation.pod);
    }

    fn believe_success(&mut self, cx: &Context, operation: &Operation, record: RecordId) {
        let Operation {
            key, volume, pod, ..
        } = *operation;
        let pod = || pod.expect("a mount or an unmount is for a pod");
        match &operation.kind {
            Kind::VerifyControllerAttachedVolume(_) | Kind::AttachVolume(_) => {
                self.actual.mark_volume_as_attached(
                    key,
                    volume,
                    cx.env.is_attachable(volume),
                    record,
                );
                self.process_skipped_volumes(key);
            }
            Kind::MountVolume(mount) => {
                self.actual
                    .mark_volume_as_mounted(key, pod(), volume, record);
                if !mount.is_remount() {
                    self.populator.note_progress(pod(), record);
                }
            }
            Kind::UnmountVolume(_) => {
                self.actual.mark_volume_as_unmounted(key, pod(), record);
                self.populator.note_progress(pod(), record);
            }
            Kind::UnmountDevice(_) => self.actual.mark_device_as_unmounted(key, record),
            Kind::DetachVolume(_) => self.actual.mark_volume_as_detached(key, record),
        }
    }
}

fn event_on_success(operation: &Operation, events: &EventSettings) -> Option<Reason> {
    let is_first_mount = matches!(operation.kind, Kind::MountVolume(_)) && !operation.is_remount();
    (is_first_mount && events.on_mounted).then_some(Reason::SuccessfulMountVolume)
}

fn event_on_failure(operation: &Operation, events: &EventSettings) -> Option<Reason> {
    let failed_mount = events.on_failed_mount.then_some(Reason::FailedMount);
    match operation.kind {
        Kind::AttachVolume(_) if !events.on_kubelet_attach => None,
        Kind::AttachVolume(_) if events.attach_reason => Some(Reason::FailedAttachVolume),
        Kind::AttachVolume(_) | Kind::MountVolume(_) => failed_mount,
        // These are only logged.
        Kind::VerifyControllerAttachedVolume(_)
        | Kind::UnmountVolume(_)
        | Kind::UnmountDevice(_)
        | Kind::DetachVolume(_) => None,
    }
}
