//! A volume plugin's Attach, Detach and WaitForAttach.
//!
//! In-tree plugins call the cloud. The CSI plugin writes a VolumeAttachment and waits for the
//! external attacher; its timeout cancels nothing.

use crate::engine::{Latency, Purpose, Span, Time};
use crate::ids::{Pair, RecordId};
use crate::model::api::{Response, VolumeAttachment};
use crate::model::clients::{About, CallOptions, Context};
use crate::model::env::{Call, Env, Process};
use crate::model::record::{Error, Failure, Plugin};

const POLL: Purpose = Purpose::new("VolumeAttachment poll");
const POLL_FIRST: Span = Span::from_millis(500);
const POLL_LONGEST: Span = Span::from_secs(7);
const POLL_GROWTH_PERCENT: u64 = 105;
const POLL_JITTER_PERCENT: u64 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Attach,
    Detach,
    /// See that someone else's attach is done. With `once`, do not wait for it.
    Confirm {
        once: bool,
    },
}

/// What a transfer asked to be woken for.
#[derive(Clone, Copy, Debug)]
pub enum Wake {
    Written(Response),
    Read(Response),
    Poll,
    Deadline,
}

/// What the owner of a transfer does next.
#[derive(Debug)]
pub enum Next {
    Wake(Time, Wake),
    /// Wait for a reply of the cloud, a change, or a wake that was asked for earlier.
    Wait,
    Done(Result<(), Error>),
}

#[derive(Clone, Debug)]
pub struct Transfer {
    pair: Pair,
    goal: Goal,
    options: CallOptions,
    /// Whether it polls its owner's cache of VolumeAttachments, and does not watch.
    polls: bool,
    /// When it gives up, once it has begun to wait.
    deadline: Option<Time>,
    interval: Span,
}

impl Transfer {
    pub fn new(pair: Pair, goal: Goal, options: CallOptions, polls: bool) -> Self {
        Self {
            pair,
            goal,
            options,
            polls,
            deadline: None,
            interval: POLL_FIRST,
        }
    }

    pub fn pair(&self) -> Pair {
        self.pair
    }

    /// `cached` is the VolumeAttachment as the owner's cache has it.
    pub fn begin<E, M>(
        &mut self,
        cx: &mut Context<E, M>,
        cached: Option<&VolumeAttachment>,
    ) -> Next {
        if cx.env.volumes[self.pair.volume].plugin() != Plugin::Csi {
            if self.goal == Goal::Detach {
                cx.cloud()
                    .controller_unpublish_volume(self.pair, self.options);
            } else {
                cx.cloud()
                    .controller_publish_volume(self.pair, self.options);
            }
            return Next::Wait;
        }
        match self.goal {
            Goal::Attach if self.polls && cached.is_some() => self.start_waiting(cx.env),
            Goal::Attach => self.send(cx, Call::CreateVolumeAttachment, Wake::Written),
            Goal::Detach => self.send(cx, Call::DeleteVolumeAttachment, Wake::Written),
            Goal::Confirm { .. } => self.send(cx, Call::GetVolumeAttachment, Wake::Read),
        }
    }

    pub fn wake<E, M>(
        &mut self,
        cx: &mut Context<E, M>,
        cached: Option<&VolumeAttachment>,
        wake: Wake,
    ) -> Next {
        let volume = self.pair.volume;
        let next = match wake {
            Wake::Written(response) => self.written(cx, response),
            Wake::Read(response) => self.read(cx, response),
            Wake::Poll => match self.judge(cached) {
                Some(result) => Ok(Next::Done(result)),
                None => Ok(self.next_poll(cx.env)),
            },
            Wake::Deadline if self.goal == Goal::Detach => {
                Err(Failure::DetachTimeout { volume }.into())
            }
            Wake::Deadline => Err(Failure::AttachTimeout { volume }.into()),
        };
        next.unwrap_or_else(|error| Next::Done(Err(error)))
    }

    /// Takes a change that the owner's watch brought, and gives the result if that ends the wait.
    pub fn observe(&self, seen: Option<&VolumeAttachment>) -> Option<Result<(), Error>> {
        if self.polls || self.deadline.is_none() {
            return None;
        }
        if seen.is_none() && self.goal != Goal::Detach {
            return Some(Err(Failure::AttachmentDeleting.into()));
        }
        self.judge(seen)
    }

    fn written<E, M>(&mut self, cx: &mut Context<E, M>, response: Response) -> Result<Next, Error> {
        if self.goal == Goal::Detach {
            let was_found = cx
                .api()
                .delete_attachment(response, self.pair, self.cause())?;
            if !was_found {
                return Ok(Next::Done(Ok(())));
            }
        } else {
            cx.api()
                .create_attachment(response, self.pair, self.cause())?;
        }
        if self.polls {
            Ok(self.start_waiting(cx.env))
        } else {
            Ok(self.send(cx, Call::GetVolumeAttachment, Wake::Read))
        }
    }

    fn read<E, M>(&mut self, cx: &mut Context<E, M>, response: Response) -> Result<Next, Error> {
        let is_kubelet = matches!(cx.process(), Process::Kubelet(_));
        let seen = cx.api().get_attachment(response, self.pair)?;
        if let Some(result) = self.judge(seen) {
            return Ok(Next::Done(result));
        }
        // The node authorizer hides that the object is missing.
        if seen.is_none() && is_kubelet {
            let Pair { volume, node } = self.pair;
            return Err(Failure::AttachmentForbidden { volume, node }.into());
        }
        if self.goal == (Goal::Confirm { once: true }) {
            return Err(Failure::NotAttached.into());
        }
        Ok(self.start_waiting(cx.env))
    }

    fn start_waiting(&mut self, env: &mut Env) -> Next {
        let deadline = env.now() + self.options.timeout;
        self.deadline = Some(deadline);
        if self.polls {
            self.next_poll(env)
        } else {
            Next::Wake(deadline, Wake::Deadline)
        }
    }

    fn next_poll(&mut self, env: &mut Env) -> Next {
        let address = env.catalog.volumes[self.pair.volume].address;
        let at = env.after(
            POLL,
            address,
            Latency::jittered(self.interval, POLL_JITTER_PERCENT),
        );
        self.interval = self.interval.percent(POLL_GROWTH_PERCENT).min(POLL_LONGEST);
        match self.deadline {
            Some(deadline) if deadline < at => Next::Wake(deadline, Wake::Deadline),
            _ => Next::Wake(at, Wake::Poll),
        }
    }

    /// Upstream's `verifyAttachmentStatus` and `verifyDetachmentStatus`. An error in the object ends
    /// the wait at once, however old the error is.
    fn judge(&self, seen: Option<&VolumeAttachment>) -> Option<Result<(), Error>> {
        match (self.goal, seen) {
            (Goal::Detach, None) => Some(Ok(())),
            (Goal::Detach, Some(seen)) => seen.detach_error.clone().map(Err),
            (_, None) => None,
            (_, Some(seen)) if seen.deleting => Some(Err(Failure::AttachmentDeleting.into())),
            (_, Some(seen)) if seen.attached => Some(Ok(())),
            (_, Some(seen)) => seen.attach_error.clone().map(Err),
        }
    }

    fn send<E, M>(&self, cx: &mut Context<E, M>, call: Call, wake: fn(Response) -> Wake) -> Next {
        let (at, response) = cx.api().send(call, About::Volume(self.pair));
        Next::Wake(at, wake(response))
    }

    fn cause(&self) -> RecordId {
        self.options
            .cause
            .expect("a transfer is part of an operation that has a record")
    }
}
