//! Starts operations, steps them, and hands them back when they end.

use super::{Input, Kind, Operation, Step, Wakeup};
use crate::engine::Purpose;
use crate::ids::{Pair, SortedMap};
use crate::model::api::VolumeAttachment;
use crate::model::kubelet::plugins::{Job, Progress};
use crate::model::kubelet::volume_manager::ActualStateOfWorld;
use crate::model::kubelet::{Context, Event, Neighbours, VolumeKey, note_blocked};
use crate::model::record::{
    Attempt, Detail, Error, Outcome, Plugin, Record, Source, Stage, Subject,
};
use crate::prefetch::Round;

const FILE_TIME: Purpose = Purpose::new("file time");

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OperationId(pub u32);

/// The operations that are running. Whether one may start is for its owner to say.
#[derive(Clone, Debug, Default)]
pub struct OperationExecutor {
    running: SortedMap<OperationId, Box<Running>>,
    started: u32,
}

#[derive(Clone, Debug)]
pub struct Running {
    pub operation: Operation,
    pub attempt: Attempt,
    /// The call that hangs, if one does.
    pub blocked_by: Option<Error>,
}

/// An operation that has ended. Its closing record is still owed.
pub struct Finished {
    pub operation: Operation,
    pub result: Result<(), (Stage, Error)>,
    pub attempt: Attempt,
}

impl OperationExecutor {
    pub fn start(&mut self, cx: &mut Context, operation: Operation) {
        let subject = Subject {
            node: Some(cx.node()),
            pod: operation.pod,
            volume: Some(operation.volume),
        };
        let record = Record::new(Source::Kubelet, operation.name(), subject);
        let attempt = cx
            .env
            .begin(record.detail(detail(&operation)).because(operation.cause));
        let at = if operation.begins_with_files() {
            let address = operation.key.address(&cx.env.catalog);
            cx.env
                .after(FILE_TIME, address, cx.settings.kubelet.file_time)
        } else {
            cx.env.now()
        };
        self.started += 1;
        let id = OperationId(self.started);
        cx.timers.at(at, Event::Operation(id, Wakeup::Timer));
        self.running.add(
            id,
            Box::new(Running {
                operation,
                attempt,
                blocked_by: None,
            }),
        );
    }

    /// Runs an operation's next step.
    pub fn advance(
        &mut self,
        cx: &mut Context,
        neighbours: Neighbours,
        actual: &mut ActualStateOfWorld,
        id: OperationId,
        input: Input,
    ) -> Option<Finished> {
        let running = self.running.get_mut(id)?;
        if running.is_overtaken(&input) {
            return None;
        }
        let was_blocked = running.blocked_by.take().is_some();
        let operation = &mut running.operation;
        let job = Job {
            volume: operation.volume,
            token: id.0.into(),
            started: running.attempt.started,
            is_driver_registered: neighbours.plugins.is_driver_registered(),
            is_pod_registered: operation
                .pod
                .is_some_and(|pod| neighbours.workers.is_registered(pod, cx.settings)),
        };
        let mut step = Step {
            id,
            key: operation.key,
            subject: running.attempt.subject,
            job,
            actual,
        };
        let result = match operation.step(cx, &mut step, input) {
            Ok(Progress::Waiting) => return None,
            Err((_, error)) if error.is_blocked() => {
                if !was_blocked {
                    running.announce_hang(cx, id, &error);
                }
                running.blocked_by = Some(error);
                return None;
            }
            Ok(Progress::Done) => Ok(()),
            Err(failure) => Err(failure),
        };
        let Running {
            operation, attempt, ..
        } = *self.running.remove(id)?;
        Some(Finished {
            operation,
            result,
            attempt,
        })
    }

    pub fn get(&self, id: OperationId) -> Option<&Running> {
        self.running.get(id).map(Box::as_ref)
    }

    /// Oldest first.
    pub fn running(&self) -> impl Iterator<Item = &Running> {
        self.running.values().iter().map(Box::as_ref)
    }

    pub fn is_running_on(&self, key: VolumeKey) -> bool {
        self.running().any(|running| running.operation.key == key)
    }

    /// The operations that hang on a mount.
    pub fn blocked(&self) -> Vec<OperationId> {
        let blocked = self
            .running
            .iter()
            .filter(|(_, running)| running.blocked_by.is_some());
        blocked.map(|(id, _)| id).collect()
    }

    /// The operations whose wait this change of a VolumeAttachment ends, and how.
    pub fn ended_by(
        &self,
        pair: Pair,
        seen: Option<&VolumeAttachment>,
    ) -> Vec<(OperationId, Result<(), Error>)> {
        let ended = |(id, running): (OperationId, &Running)| {
            let transfer = running
                .operation
                .transfer()
                .filter(|transfer| transfer.pair() == pair)?;
            Some((id, transfer.observe(seen)?))
        };
        let running = self.running.iter().map(|(id, running)| (id, &**running));
        running.filter_map(ended).collect()
    }

    pub fn prefetch(&self, round: Round) {
        /// More than this run only on a crowded node.
        const RUNNING_MAX: usize = 4;
        self.running.prefetch_keys(round);
        if let Some(round) = round.enter(self.running.values()) {
            for running in self.running().take(RUNNING_MAX) {
                round.enter(running);
            }
        }
    }
}

impl Running {
    /// Whether the input is a timer for a wait that has ended since.
    fn is_overtaken(&self, input: &Input) -> bool {
        match input {
            Input::Wakeup(Wakeup::Transfer(_)) => self.operation.transfer().is_none(),
            Input::Wakeup(Wakeup::Force) => self.blocked_by.is_none(),
            Input::Wakeup(Wakeup::Timer | Wakeup::Api(_)) | Input::Reply(_) => false,
        }
    }

    fn announce_hang(&self, cx: &mut Context, id: OperationId, error: &Error) {
        note_blocked(cx, self.attempt.subject, error, Some(self.attempt.started));
        // Upstream's `UnmountWithForce`, which only the NFS plugin uses.
        if matches!(self.operation.kind, Kind::UnmountVolume(_))
            && self.operation.volume.plugin == Plugin::Nfs
            && let Some(delay) = cx.settings.unmount.force_nfs_after
        {
            cx.timers
                .after(&cx.env.clock, delay, Event::Operation(id, Wakeup::Force));
        }
    }
}

impl Finished {
    pub fn closing_record(&self) -> Record {
        match self.result.clone() {
            Ok(()) => self.attempt.ok().detail(detail(&self.operation)),
            Err((stage, error)) => self
                .attempt
                .close(Outcome::Failed)
                .detail(Detail::Failed { stage, error }),
        }
    }

    pub fn subject(&self) -> Subject {
        self.attempt.subject
    }
}

fn detail(operation: &Operation) -> Detail {
    if operation.is_remount() {
        Detail::Remount
    } else {
        Detail::None
    }
}
