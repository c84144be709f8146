//! AttachVolume and DetachVolume, and what their ends do to the actual state.

use smallvec::SmallVec;

use super::{AttachDetach, ControllerEvent};
use crate::ids::{Pair, PodId, RecordId, VolumeId};
use crate::model::api::{Fate, Request, VolumeAttachment};
use crate::model::controllers::Context;
use crate::model::env::{Call, Caller, Process};
use crate::model::operations::{Goal, Key, Link, Next, Transfer, Wake};
use crate::model::record::{
    Attempt, Detail, Error, Failure, Force, Outcome, Reason, Record, Source, Stage, What,
};
use crate::model::settings::Dangling;
use crate::model::storage::{Asker, Change};

#[derive(Clone, Debug)]
pub struct ControllerOperation {
    pub pair: Pair,
    pub attempt: Attempt,
    /// None while a detach reads the Node or fences it.
    pub transfer: Option<Transfer>,
    key: Key<VolumeId>,
    /// The pods that wanted the volume when it started. Only they get its events.
    pods: SmallVec<[PodId; 2]>,
}

impl AttachDetach {
    pub(super) fn start_attach(&mut self, cx: &mut Context, key: Key<VolumeId>, pair: Pair) {
        let cause = self.desired.get(pair).map(|demand| demand.cause);
        let record = Record::new(
            Source::Controller,
            What::AttachVolume,
            cx.env.pair_subject(pair),
        )
        .because(cause);
        let id = self.start_operation(cx, key, pair, record);
        self.begin_transfer(cx, id);
    }

    /// A forced detach tells the kubelet nothing.
    pub(super) fn start_detach(
        &mut self,
        cx: &mut Context,
        key: Key<VolumeId>,
        pair: Pair,
        force: Option<Force>,
    ) {
        let Some(attachment) = self.actual.get(pair) else {
            return;
        };
        let fences =
            force.is_some() && attachment.mounted_by_node && self.settings.force_detach.fence;
        let record = Record::new(
            Source::Controller,
            What::DetachVolume,
            cx.env.pair_subject(pair),
        )
        .because(attachment.cause);
        let record = Record {
            forced: force.is_some(),
            ..record.detail(force.map_or(Detail::None, |force| Detail::Forced { force }))
        };
        let id = self.start_operation(cx, key, pair, record);
        if fences {
            cx.storage.call(cx.env, Change::Fence, pair, self.asker(id));
        } else if force.is_none() && self.settings.handshake.live_check {
            let request = Request::about_pair(cx.env, Process::Controller, Call::GetNode, pair);
            let (at, fate) = cx.api.send(cx.env, request);
            self.timers.at(at, ControllerEvent::NodeRead(id, fate));
        } else {
            self.begin_transfer(cx, id);
        }
    }

    /// The one live read. A missing Node passes.
    pub(super) fn node_read(&mut self, cx: &mut Context, id: u32, fate: Fate) {
        let pair = self.operations[&id].pair;
        let is_in_use = cx
            .api
            .node(pair.node)
            .is_some_and(|node| node.uses(pair.volume));
        match fate
            .result()
            .err()
            .or_else(|| is_in_use.then(|| Failure::StillInUse.into()))
        {
            Some(error) => self.end(cx, id, Err((Stage::SafetyCheck, error))),
            None => self.begin_transfer(cx, id),
        }
    }

    pub(super) fn wake_transfer(&mut self, cx: &mut Context, id: u32, wake: Wake) {
        self.drive(cx, id, |transfer, link| transfer.wake(link, wake));
    }

    pub(super) fn call_returned(&mut self, cx: &mut Context, id: u32, result: Result<(), Error>) {
        match (&self.operations[&id].transfer, result) {
            (None, Ok(())) => self.begin_transfer(cx, id),
            (None, Err(error)) => self.end(cx, id, Err((Stage::Detach, error))),
            (Some(_), result) => self.drive(cx, id, |_, _| Next::Done(result)),
        }
    }

    pub(super) fn observe_attachment(
        &mut self,
        cx: &mut Context,
        pair: Pair,
        seen: Option<&VolumeAttachment>,
    ) {
        let Some(&id) = self.running.get(pair) else {
            return;
        };
        self.drive(cx, id, |transfer, _| {
            transfer.observe(seen).map_or(Next::Wait, Next::Done)
        });
    }

    /// The operation that is running on this very pair.
    pub fn operation(&self, pair: Pair) -> Option<&ControllerOperation> {
        self.operations.get(self.running.get(pair)?)
    }

    fn start_operation(
        &mut self,
        cx: &mut Context,
        key: Key<VolumeId>,
        pair: Pair,
        record: Record,
    ) -> u32 {
        self.table.start(cx.env.now(), key, record.what);
        let id = self.next_token();
        let pods = self
            .desired
            .get(pair)
            .into_iter()
            .flat_map(|demand| &demand.pods)
            .copied()
            .collect();
        let attempt = cx.env.begin(record);
        self.operations.insert(
            id,
            ControllerOperation {
                pair,
                attempt,
                transfer: None,
                key,
                pods,
            },
        );
        self.running.set(pair, Some(id));
        id
    }

    fn asker(&self, id: u32) -> Asker {
        let Attempt { what, started, .. } = self.operations[&id].attempt;
        let deadline = if what == What::AttachVolume {
            self.settings.csi.timeout
        } else {
            self.settings.csi.detach_timeout
        };
        let caller = Caller {
            process: Process::Controller,
            incarnation: self.incarnation,
            token: id.into(),
        };
        Asker {
            caller,
            source: Source::Controller,
            deadline,
            cause: Some(started),
        }
    }

    fn begin_transfer(&mut self, cx: &mut Context, id: u32) {
        let asker = self.asker(id);
        let operation = self
            .operations
            .get_mut(&id)
            .expect("the operation is running");
        let goal = if operation.attempt.what == What::AttachVolume {
            Goal::Attach
        } else {
            Goal::Detach
        };
        operation.transfer = Some(Transfer::new(
            operation.pair,
            goal,
            asker,
            self.settings.csi.polls_attachment,
        ));
        self.drive(cx, id, Transfer::begin);
    }

    fn drive(
        &mut self,
        cx: &mut Context,
        id: u32,
        step: impl FnOnce(&mut Transfer, &mut Link) -> Next,
    ) {
        let Some(transfer) = self
            .operations
            .get_mut(&id)
            .and_then(|operation| operation.transfer.as_mut())
        else {
            return;
        };
        let stage = if transfer.goal == Goal::Attach {
            Stage::Attach
        } else {
            Stage::Detach
        };
        let mut link = Link {
            env: cx.env,
            api: cx.api,
            storage: cx.storage,
            cached: self.attachments.get(transfer.pair),
        };
        match step(transfer, &mut link) {
            Next::Wake(at, wake) => self.timers.at(at, ControllerEvent::Transfer(id, wake)),
            Next::Wait => {}
            Next::Done(result) => self.end(cx, id, result.map_err(|error| (stage, error))),
        }
    }

    fn end(&mut self, cx: &mut Context, id: u32, result: Result<(), (Stage, Error)>) {
        let ControllerOperation {
            pair,
            attempt,
            key,
            pods,
            ..
        } = self
            .operations
            .remove(&id)
            .expect("the operation is running");
        if self.running.get(pair) == Some(&id) {
            self.running.remove(pair);
        }
        self.touch(pair.volume);
        let is_attach = attempt.what == What::AttachVolume;
        let Err((stage, error)) = result else {
            let record = cx.env.emit(attempt.ok());
            if let Some(moved) = self.table.succeed(key) {
                self.touch(moved);
            }
            return if is_attach {
                self.attached(cx, pair, &pods, record)
            } else {
                self.mark_detached(pair, record)
            };
        };
        let retry_after = self.table.fail(
            cx.env,
            key,
            (attempt.what, cx.env.pair_address(pair)),
            error.clone(),
        );
        let detail = Detail::Failed {
            stage,
            error: error.clone(),
        };
        let record = cx.env.emit(Record {
            retry_after,
            ..attempt.close(Outcome::Failed).detail(detail.clone())
        });
        if is_attach {
            self.attach_failed(pair, &error, record);
            let reason = if self.settings.events.attach_reason {
                Reason::FailedAttachVolume
            } else {
                Reason::FailedMount
            };
            tell_pods(cx, (pair, &pods), reason, &detail, record);
        } else if self.settings.controller.uncertain_detach {
            self.mark_attached(pair, true, record);
        } else if self.actual.contains(pair) {
            // If the detach completes after all, a pod that comes back finds no disk and no attach.
            self.set_reported(pair, true, record);
        }
    }

    fn attached(&mut self, cx: &mut Context, pair: Pair, pods: &[PodId], record: RecordId) {
        self.specless.remove(&pair.volume);
        self.mark_attached(pair, false, record).cause = record;
        if self.settings.events.on_attached {
            tell_pods(
                cx,
                (pair, pods),
                Reason::SuccessfulAttachVolume,
                &Detail::None,
                record,
            );
        }
    }

    /// Only an in-tree plugin can say which node has the disk.
    fn attach_failed(&mut self, pair: Pair, error: &Failure, record: RecordId) {
        let settings = &self.settings.controller;
        let (pair, is_uncertain) = match (error, settings.dangling) {
            (
                &Failure::AttachedElsewhere { node, .. },
                dangling @ (Dangling::Attached | Dangling::Uncertain),
            ) => (Pair { node, ..pair }, dangling == Dangling::Uncertain),
            _ if settings.uncertain_attach => (pair, true),
            _ => return,
        };
        self.specless.remove(&pair.volume);
        self.mark_attached(pair, is_uncertain, record);
    }
}

fn tell_pods(
    cx: &mut Context,
    (pair, pods): (Pair, &[PodId]),
    reason: Reason,
    detail: &Detail,
    cause: RecordId,
) {
    for &pod in pods {
        let event = Record::event(
            Source::Controller,
            reason,
            cx.env.pair_subject(pair).pod(pod),
        );
        cx.env.emit(event.detail(detail.clone()).because(cause));
    }
}
