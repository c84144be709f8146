//! Starts operations, steps them, and books their ends.
//!
//! An operation works from what was true when it started, and writes the actual state when it ends,
//! even if it is no longer wanted. Nothing cancels it but the death of the process.

use super::{Belief, PodSource, VolumeKey};
use crate::engine::{Address, Purpose, Time};
use crate::ids::{Pair, PodId, RecordId};
use crate::model::api::{Fate, VolumeAttachment};
use crate::model::env::Caller;
use crate::model::kubelet::{Context, Event, Kubelet};
use crate::model::operations::{Admission, Key, Transfer, Wake};
use crate::model::record::{
    Attempt, Detail, Error, Outcome, Reason, Record, Source, Stage, Subject, VolumeRef, What,
};

const FILE_TIME: Purpose = Purpose::new("file time");

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OperationId(pub u32);

/// An operation that may be started.
#[derive(Clone, Debug)]
pub struct Task {
    pub key: VolumeKey,
    pub step: Step,
    pub volume: VolumeRef,
    pub pod: Option<PodId>,
    pub source: Option<PodSource>,
    pub is_remount: bool,
    pub role: Role,
    pub cause: RecordId,
}

/// Who runs an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Reconciler,
    /// A pod sync or housekeeping, without a volume manager: no table, no backoff, no belief.
    PodSync,
}

/// What an operation does when it is next woken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// It knows whether the volume had been reported in use when the reconciler looked.
    Verify {
        is_reported: bool,
    },
    Attach {
        tries_left: u32,
    },
    Detach {
        tries_left: u32,
    },
    Mount,
    AwaitAttachment,
    AwaitDevice {
        until: Time,
    },
    MountDevice,
    SetUp,
    ChangeOwnership {
        until: Time,
    },
    CleanUp,
    RemoveMountPoint,
    UnmountDevice,
    RemoveDeviceMountPoint,
}

#[derive(Clone, Debug)]
pub struct Operation {
    pub id: OperationId,
    pub task: Task,
    pub attempt: Attempt,
    pub transfer: Option<Box<Transfer>>,
    /// The error of the try that a pod sync is sleeping off.
    pub last_try: Option<Error>,
    /// The call that hangs, if one does.
    pub blocked_by: Option<Error>,
}

/// What wakes an operation.
#[derive(Clone, Copy, Debug)]
pub enum Input {
    Timer,
    Api(Fate),
    Transfer(Wake),
    /// The time for a forced unmount has come.
    Force,
}

/// The same, or the answer to a call.
pub(super) enum Signal {
    Input(Input),
    Reply(Result<(), Error>),
}

pub(super) enum Progress {
    Waiting,
    Done,
}

pub(super) type Stepped = Result<Progress, (Stage, Error)>;

impl Task {
    pub fn new(key: VolumeKey, step: Step, volume: VolumeRef, cause: RecordId) -> Self {
        Self {
            key,
            step,
            volume,
            pod: None,
            source: None,
            is_remount: false,
            role: Role::Reconciler,
            cause,
        }
    }

    pub fn for_pod(self, pod: PodId) -> Self {
        Self {
            pod: Some(pod),
            ..self
        }
    }

    pub fn name(&self) -> What {
        match self.step {
            Step::Verify { .. } => What::VerifyControllerAttachedVolume,
            Step::Attach { .. } => What::AttachVolume,
            Step::Detach { .. } => What::DetachVolume,
            Step::CleanUp | Step::RemoveMountPoint => What::UnmountVolume,
            Step::UnmountDevice | Step::RemoveDeviceMountPoint => What::UnmountDevice,
            _ => What::MountVolume,
        }
    }

    /// Mounts of a shared volume run one at a time and exclude every unmount of it, while unmounts
    /// for different pods run side by side.
    pub fn table_key(&self) -> Key<VolumeKey> {
        let is_per_pod = match self.name() {
            What::UnmountVolume => true,
            What::MountVolume => self.key.shared().is_none(),
            _ => false,
        };
        Key {
            pod: self.pod.filter(|_| is_per_pod),
            ..Key::whole(self.key)
        }
    }
}

impl Kubelet {
    /// Starts a task if the table admits it. A refusal is silent.
    pub(super) fn try_start(&mut self, cx: &mut Context, task: Task) {
        match self
            .table
            .admission(cx.env.now(), task.table_key(), task.name())
        {
            Admission::Running => {}
            Admission::Backoff(until) => self.mark_volume_at(cx, until, task.key),
            Admission::Free => {
                self.table
                    .start(cx.env.now(), task.table_key(), task.name());
                self.launch(cx, task);
            }
        }
    }

    pub(in crate::model::kubelet) fn launch(&mut self, cx: &mut Context, task: Task) {
        let subject = Subject {
            pod: task.pod,
            ..Subject::node(self.node).volume(task.volume)
        };
        let detail = if task.is_remount {
            Detail::Remount
        } else {
            Detail::None
        };
        let attempt = cx.env.begin(
            Record::new(Source::Kubelet, task.name(), subject)
                .detail(detail)
                .because(task.cause),
        );
        self.operations_started += 1;
        let id = OperationId(self.operations_started);
        let at = match task.step {
            Step::Verify { .. } | Step::Attach { .. } | Step::Detach { .. } => cx.env.now(),
            _ => {
                let address = self.address_of(cx, &task);
                cx.env
                    .after(FILE_TIME, address, self.settings.kubelet.file_time)
            }
        };
        self.timers.at(at, Event::Operation(id, Input::Timer));
        self.operations.insert(
            id,
            Operation {
                id,
                task,
                attempt,
                transfer: None,
                last_try: None,
                blocked_by: None,
            },
        );
    }

    pub(in crate::model::kubelet) fn handle_operation(
        &mut self,
        cx: &mut Context,
        id: OperationId,
        input: Input,
    ) {
        self.advance(cx, id, Signal::Input(input));
    }

    pub(in crate::model::kubelet) fn handle_operation_reply(
        &mut self,
        cx: &mut Context,
        id: OperationId,
        result: Result<(), Error>,
    ) {
        self.advance(cx, id, Signal::Reply(result));
    }

    /// Passes a VolumeAttachment's change to the operations that watch it.
    pub(in crate::model::kubelet) fn observe_attachment(
        &mut self,
        cx: &mut Context,
        pair: Pair,
        seen: Option<&VolumeAttachment>,
    ) {
        let ended = |operation: &Operation| {
            Some((
                operation.id,
                operation
                    .transfer
                    .as_ref()
                    .filter(|transfer| transfer.pair == pair)?
                    .observe(seen)?,
            ))
        };
        for (id, result) in self
            .operations
            .values()
            .filter_map(ended)
            .collect::<Vec<_>>()
        {
            self.advance(cx, id, Signal::Reply(result));
        }
    }

    /// Lets every operation that hangs on a mount try again.
    pub(in crate::model::kubelet) fn resume_operations(&mut self, cx: &mut Context) {
        let blocked = self
            .operations
            .values()
            .filter(|operation| operation.blocked_by.is_some());
        for id in blocked.map(|operation| operation.id).collect::<Vec<_>>() {
            self.handle_operation(cx, id, Input::Timer);
        }
    }

    pub(super) fn caller(&self, operation: &Operation) -> Caller {
        Caller {
            process: self.process(),
            incarnation: self.incarnation,
            token: u64::from(operation.id.0),
        }
    }

    fn advance(&mut self, cx: &mut Context, id: OperationId, signal: Signal) {
        let Some(mut operation) = self.operations.remove(&id) else {
            return;
        };
        let is_stale = match signal {
            Signal::Input(Input::Transfer(_)) => operation.transfer.is_none(),
            Signal::Input(Input::Force) => operation.blocked_by.is_none(),
            _ => false,
        };
        let was_blocked = !is_stale && operation.blocked_by.take().is_some();
        let stepped = match operation.attempt.what {
            _ if is_stale => Ok(Progress::Waiting),
            What::VerifyControllerAttachedVolume => self.step_verify(cx, &operation, signal),
            What::AttachVolume | What::DetachVolume => {
                self.step_transfer(cx, &mut operation, signal)
            }
            What::MountVolume => self.step_mount(cx, &mut operation, signal),
            What::UnmountVolume => self.step_unmount(cx, &mut operation, signal),
            _ => self.step_unmount_device(cx, &mut operation, signal),
        };
        // A late step may bring back the directory of a pod that is gone.
        if operation
            .task
            .pod
            .is_some_and(|pod| self.workers.get(&pod).is_none_or(|worker| !worker.is_known))
        {
            self.wake_housekeeping(cx);
        }
        match stepped {
            Ok(Progress::Waiting) => {}
            Err((_, error)) if error.is_blocked() => {
                if !was_blocked {
                    self.note_blocked(
                        cx,
                        operation.attempt.subject,
                        &error,
                        Some(operation.attempt.started),
                    );
                    self.plan_forced_unmount(cx, &operation);
                }
                operation.blocked_by = Some(error);
            }
            Ok(Progress::Done) => return self.succeed(cx, operation),
            Err((stage, error)) => return self.fail(cx, operation, stage, error),
        }
        self.operations.insert(id, operation);
    }

    fn succeed(&mut self, cx: &mut Context, operation: Operation) {
        let Operation { task, attempt, .. } = operation;
        let detail = if task.is_remount {
            Detail::Remount
        } else {
            Detail::None
        };
        let record = cx.env.emit(attempt.ok().detail(detail));
        if task.role == Role::PodSync {
            return self.pod_sync_operation_ended(cx, &task, record, Ok(()));
        }
        let key = task.key;
        match (attempt.what, task.pod) {
            (What::VerifyControllerAttachedVolume | What::AttachVolume, _) => {
                let attachable = task
                    .volume
                    .id
                    .is_some_and(|id| cx.env.volumes[id].is_attachable());
                self.actual.attach(key, task.volume, attachable, record);
                self.mark_skipped_uncertain(key);
            }
            (What::MountVolume, Some(pod)) => {
                self.actual
                    .set_mount(key, (pod, task.volume), Some(Belief::Mounted), record);
                if let Some(worker) = self.workers.get_mut(&pod).filter(|_| !task.is_remount) {
                    worker.last_mount = Some(record);
                }
                if !task.is_remount && self.settings.events.on_mounted {
                    cx.env.emit(
                        Record::event(
                            Source::Kubelet,
                            Reason::SuccessfulMountVolume,
                            attempt.subject,
                        )
                        .because(record),
                    );
                }
            }
            (What::UnmountVolume, Some(pod)) => {
                self.actual.set_mount(key, (pod, task.volume), None, record);
                if let Some(worker) = self.workers.get_mut(&pod) {
                    worker.last_mount = Some(record);
                }
            }
            (What::UnmountDevice, _) => self.actual.set_device(key, None, record),
            _ => self.actual.detach(key),
        }
        if let Some(moved) = self.table.succeed(task.table_key()) {
            self.mark_volume(cx, moved);
        }
        self.volume_changed(cx, key, task.pod);
    }

    fn fail(&mut self, cx: &mut Context, operation: Operation, stage: Stage, error: Error) {
        let Operation { task, attempt, .. } = operation;
        let detail = Detail::Failed {
            stage,
            error: error.clone(),
        };
        let record = attempt.close(Outcome::Failed).detail(detail.clone());
        if task.role == Role::PodSync {
            let record = cx.env.emit(record);
            return self.pod_sync_operation_ended(cx, &task, record, Err(error));
        }
        let address = self.address_of(cx, &task);
        let retry_after = self
            .table
            .fail(cx.env, task.table_key(), (attempt.what, address), error);
        let record = cx.env.emit(Record {
            retry_after,
            ..record
        });
        // Failed unmounts, detaches and verifications are only logged.
        let reason = match attempt.what {
            What::AttachVolume if !self.settings.events.on_kubelet_attach => None,
            What::AttachVolume if self.settings.events.attach_reason => {
                Some(Reason::FailedAttachVolume)
            }
            What::AttachVolume | What::MountVolume if self.settings.events.on_failed_mount => {
                Some(Reason::FailedMount)
            }
            _ => None,
        };
        if let Some(reason) = reason {
            cx.env.emit(
                Record::event(Source::Kubelet, reason, attempt.subject)
                    .detail(detail)
                    .because(record),
            );
        }
        self.volume_changed(cx, task.key, task.pod);
    }

    pub(in crate::model::kubelet) fn note_blocked(
        &self,
        cx: &mut Context,
        subject: Subject,
        error: &Error,
        cause: Option<RecordId>,
    ) {
        let path = error
            .errno()
            .map(|(path, _)| path.clone())
            .unwrap_or_default();
        cx.env.emit(
            Record::new(Source::Kubelet, What::Blocked, subject)
                .detail(Detail::Path { path })
                .because(cause),
        );
    }

    /// A pod's own volumes share the pod's address, so that their draws are freed with it.
    fn address_of(&self, cx: &Context, task: &Task) -> Address {
        match task.key {
            VolumeKey::Shared(volume) => cx.env.catalog.volumes[volume].address,
            VolumeKey::Pod { pod, .. } => cx.env.catalog.pods[pod].address,
        }
    }
}
