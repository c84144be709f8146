//! The kubelet's own AttachVolume and DetachVolume. They have no multi-attach check and no safety check.

use super::{Input, Step, StepResult, Wakeup};
use crate::engine::Span;
use crate::ids::Pair;
use crate::model::clients::CallOptions;
use crate::model::kubelet::Context;
use crate::model::kubelet::plugins::Progress;
use crate::model::operations::{Goal, Next, Transfer};
use crate::model::record::{Error, Failure, Plugin, Stage};

#[derive(Clone, Debug, Default)]
pub struct AttachOrDetach {
    transfer: Option<Box<Transfer>>,
    /// None where the first failure is the operation's, and a reconciler tries again.
    tries: Option<Tries>,
}

/// Without a reconciler a plugin tries again itself. It sleeps after each failure, the last included.
#[derive(Clone, Debug)]
struct Tries {
    left: u64,
    /// The failure that it is sleeping off.
    last_error: Option<Error>,
}

impl AttachOrDetach {
    pub fn with_tries(tries: u64) -> Self {
        Self {
            transfer: None,
            tries: Some(Tries {
                left: tries,
                last_error: None,
            }),
        }
    }

    pub fn last_error(&self) -> Option<&Error> {
        self.tries.as_ref()?.last_error.as_ref()
    }

    pub(super) fn transfer(&self) -> Option<&Transfer> {
        self.transfer.as_deref()
    }

    pub(super) fn attach(&mut self, cx: &mut Context, step: &Step, input: Input) -> StepResult {
        let result = match self.take_exhausted() {
            Some(inner) => Err(Failure::TriesExhausted {
                volume: step.job.volume_id(),
                inner,
            }
            .into()),
            None => self.go_on(cx, step, Goal::Attach, cx.settings.csi.timeout, input),
        };
        result.map_err(|error| (Stage::Attach, error))
    }

    pub(super) fn detach(&mut self, cx: &mut Context, step: &Step, input: Input) -> StepResult {
        let result = match self.take_exhausted() {
            Some(error) => Err(error),
            None => self.go_on(
                cx,
                step,
                Goal::Detach,
                cx.settings.csi.detach_timeout,
                input,
            ),
        };
        result.map_err(|error| (Stage::Detach, error))
    }

    /// Ends a sleep, and gives its error if no try is left.
    fn take_exhausted(&mut self) -> Option<Error> {
        let tries = self.tries.as_mut()?;
        let error = tries.last_error.take()?;
        (tries.left == 0).then_some(error)
    }

    fn go_on(
        &mut self,
        cx: &mut Context,
        step: &Step,
        goal: Goal,
        timeout: Span,
        input: Input,
    ) -> Result<Progress, Error> {
        if step.job.volume.plugin == Plugin::Csi && !cx.settings.csi.kubelet_attach {
            return Err(Failure::KubeletAttach.into());
        }
        let result = drive_transfer(cx, step, &mut self.transfer, goal, timeout, input);
        match (result, &mut self.tries) {
            (Err(error), Some(tries)) => {
                tries.left = tries.left.saturating_sub(1);
                tries.last_error = Some(error);
                let at = cx.env.now() + cx.settings.attach.try_delay;
                Ok(step.wait_until(cx, at, Wakeup::Timer))
            }
            (result, _) => result,
        }
    }
}

/// Begins the transfer in `slot`, or passes an input to it. The slot is empty again once it has ended.
pub(super) fn drive_transfer(
    cx: &mut Context,
    step: &Step,
    slot: &mut Option<Box<Transfer>>,
    goal: Goal,
    timeout: Span,
    input: Input,
) -> Result<Progress, Error> {
    let next = match (input, slot.as_mut()) {
        (Input::Reply(result), _) => Next::Done(result),
        (Input::Wakeup(Wakeup::Transfer(wake)), Some(transfer)) => transfer.wake(cx, None, wake),
        (Input::Wakeup(_), _) => {
            let pair = Pair {
                volume: step.job.volume_id(),
                node: cx.node(),
            };
            let options = CallOptions {
                token: step.job.token,
                timeout,
                cause: Some(step.job.started),
            };
            slot.insert(Box::new(Transfer::new(pair, goal, options, false)))
                .begin(cx, None)
        }
    };
    match next {
        Next::Wake(at, wake) => Ok(step.wait_until(cx, at, Wakeup::Transfer(wake))),
        Next::Wait => Ok(Progress::Waiting),
        Next::Done(result) => {
            *slot = None;
            result.map(|()| Progress::Done)
        }
    }
}
