//! How a volume comes to count as attached: by the controller's word, or by the kubelet's own attach.

use super::executor::{Progress, Signal, Stepped};
use super::{Input, Operation, Role, Step, VolumeKey};
use crate::engine::Span;
use crate::ids::Pair;
use crate::model::api::Request;
use crate::model::env::Call;
use crate::model::kubelet::{Context, Event, Kubelet};
use crate::model::operations::{Goal, Link, Next, Transfer};
use crate::model::record::{ApiProblem, Error, Failure, Plugin, Source, Stage};
use crate::model::storage::Asker;

impl Kubelet {
    /// VerifyControllerAttachedVolume. The kubelet publishes "in use" before it reads "attached",
    /// and the controller withdraws "attached" before it reads "in use", so one always sees the other.
    pub(super) fn step_verify(
        &mut self,
        cx: &mut Context,
        operation: &Operation,
        signal: Signal,
    ) -> Stepped {
        let Some(volume) = operation
            .task
            .volume
            .id
            .filter(|&id| cx.env.volumes[id].is_attachable())
        else {
            return Ok(Progress::Done);
        };
        let failed = |failure: Failure| Err((Stage::Verify, failure.into()));
        if let Signal::Input(Input::Api(fate)) = signal {
            fate.result().map_err(|error| (Stage::Verify, error))?;
            return match cx.api.node(self.node) {
                None => failed(Failure::Api {
                    problem: ApiProblem::NodeMissing,
                }),
                Some(node) if node.reports_attached(volume) => Ok(Progress::Done),
                Some(_) => failed(Failure::NotAttached),
            };
        }
        if operation.task.step == (Step::Verify { is_reported: false }) {
            return failed(Failure::NotReportedInUse);
        }
        let request = Request::about_pair(
            cx.env,
            self.process(),
            Call::GetNode,
            Pair {
                volume,
                node: self.node,
            },
        );
        let (at, fate) = cx.api.send(cx.env, request);
        self.timers
            .at(at, Event::Operation(operation.id, Input::Api(fate)));
        Ok(Progress::Waiting)
    }

    pub(super) fn is_reported(&self, key: VolumeKey) -> bool {
        !self.settings.handshake.waits_for_reported
            || self
                .desired
                .get(key)
                .is_some_and(|volume| volume.reported_in_use)
    }

    /// The kubelet's own attach or detach. It has no multi-attach check and no safety check. Inside a
    /// pod sync it sleeps after each failed try, the last included.
    pub(super) fn step_transfer(
        &mut self,
        cx: &mut Context,
        operation: &mut Operation,
        signal: Signal,
    ) -> Stepped {
        let (goal, stage, timeout, tries_left) = match operation.task.step {
            Step::Attach { tries_left } => (
                Goal::Attach,
                Stage::Attach,
                self.settings.csi.timeout,
                tries_left,
            ),
            Step::Detach { tries_left } => (
                Goal::Detach,
                Stage::Detach,
                self.settings.csi.detach_timeout,
                tries_left,
            ),
            step => unreachable!("{step:?} is no transfer"),
        };
        if operation.task.volume.plugin == Plugin::Csi && !self.settings.csi.kubelet_attach {
            return Err((stage, Failure::KubeletAttach.into()));
        }
        if let Some(inner) = operation.last_try.take().filter(|_| tries_left == 0) {
            let volume = operation.task.volume.id.filter(|_| goal == Goal::Attach);
            return Err((
                stage,
                volume.map_or(inner.clone(), |volume| {
                    Failure::TriesExhausted { volume, inner }.into()
                }),
            ));
        }
        match self.drive_transfer(cx, operation, (goal, timeout), signal) {
            None => Ok(Progress::Waiting),
            Some(Ok(())) => Ok(Progress::Done),
            Some(Err(error)) if operation.task.role == Role::Reconciler => Err((stage, error)),
            Some(Err(error)) => {
                let tries_left = tries_left.saturating_sub(1);
                operation.task.step = if goal == Goal::Attach {
                    Step::Attach { tries_left }
                } else {
                    Step::Detach { tries_left }
                };
                operation.last_try = Some(error);
                self.timers.after(
                    &cx.env.clock,
                    self.settings.attach.try_delay,
                    Event::Operation(operation.id, Input::Timer),
                );
                Ok(Progress::Waiting)
            }
        }
    }

    /// Begins the operation's transfer or passes a signal to it. It gives the result once there is one.
    pub(super) fn drive_transfer(
        &mut self,
        cx: &mut Context,
        operation: &mut Operation,
        (goal, deadline): (Goal, Span),
        signal: Signal,
    ) -> Option<Result<(), Error>> {
        let volume = operation
            .task
            .volume
            .id
            .expect("a volume that attaches has an id");
        let asker = Asker {
            caller: self.caller(operation),
            source: Source::Kubelet,
            deadline,
            cause: Some(operation.attempt.started),
        };
        let mut link = Link {
            env: cx.env,
            api: cx.api,
            storage: cx.storage,
            cached: None,
        };
        let next = match (signal, &mut operation.transfer) {
            (Signal::Reply(result), _) => Next::Done(result),
            (Signal::Input(Input::Transfer(wake)), Some(transfer)) => {
                transfer.wake(&mut link, wake)
            }
            (_, transfer) => transfer
                .insert(Box::new(Transfer::new(
                    Pair {
                        volume,
                        node: self.node,
                    },
                    goal,
                    asker,
                    false,
                )))
                .begin(&mut link),
        };
        match next {
            Next::Wake(at, wake) => self
                .timers
                .at(at, Event::Operation(operation.id, Input::Transfer(wake))),
            Next::Wait => {}
            Next::Done(result) => {
                operation.transfer = None;
                return Some(result);
            }
        }
        None
    }
}
