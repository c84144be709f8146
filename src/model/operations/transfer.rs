//! A volume plugin's Attach, Detach and WaitForAttach.
//!
//! In-tree plugins call the cloud. The CSI plugin writes a VolumeAttachment and waits for the
//! external attacher; its timeout cancels nothing.

use crate::engine::{Latency, Purpose, Span, Time};
use crate::ids::{Pair, RecordId};
use crate::model::api::{Api, Fate, Request, VolumeAttachment};
use crate::model::env::{Call, Caller, Env};
use crate::model::record::{Error, Failure, Plugin, Source};
use crate::model::storage::{Asker, Backend, Change};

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
    Written(Fate),
    Read(Fate),
    Poll,
    Deadline,
}

/// What the owner of a transfer does next.
#[derive(Debug)]
pub enum Next {
    Wake(Time, Wake),
    /// Wait for a reply of the backend, a change, or a wake that was asked for earlier.
    Wait,
    Done(Result<(), Error>),
}

/// What a transfer may touch.
pub struct Link<'a> {
    pub env: &'a mut Env,
    pub api: &'a mut Api,
    pub storage: &'a mut Backend,
    /// The VolumeAttachment as the owner's cache has it.
    pub cached: Option<&'a VolumeAttachment>,
}

#[derive(Clone, Debug)]
pub struct Transfer {
    pub pair: Pair,
    pub goal: Goal,
    pub caller: Caller,
    pub source: Source,
    pub cause: RecordId,
    pub timeout: Span,
    /// Whether it polls the owner's cache, and does not watch.
    pub polls: bool,
    /// When it gives up, once it has begun to wait.
    deadline: Option<Time>,
    interval: Span,
}

impl Transfer {
    pub fn new(pair: Pair, goal: Goal, asker: Asker, polls: bool) -> Self {
        let Asker {
            caller,
            source,
            deadline: timeout,
            cause,
        } = asker;
        let cause = cause.expect("a transfer is part of an operation that has a record");
        Self {
            pair,
            goal,
            caller,
            source,
            cause,
            timeout,
            polls,
            deadline: None,
            interval: POLL_FIRST,
        }
    }

    pub fn begin(&mut self, link: &mut Link) -> Next {
        if link.env.volumes[self.pair.volume].plugin() != Plugin::Csi {
            let change = if self.goal == Goal::Detach {
                Change::Detach
            } else {
                Change::Attach
            };
            let asker = Asker {
                caller: self.caller,
                source: self.source,
                deadline: self.timeout,
                cause: Some(self.cause),
            };
            link.storage.call(link.env, change, self.pair, asker);
            return Next::Wait;
        }
        match self.goal {
            Goal::Attach if self.polls && link.cached.is_some() => self.start_waiting(link),
            Goal::Attach => self.send(link, Call::CreateVolumeAttachment, Wake::Written),
            Goal::Detach => self.send(link, Call::DeleteVolumeAttachment, Wake::Written),
            Goal::Confirm { .. } => self.send(link, Call::GetVolumeAttachment, Wake::Read),
        }
    }

    pub fn wake(&mut self, link: &mut Link, wake: Wake) -> Next {
        match wake {
            Wake::Written(fate) => self.written(link, fate),
            Wake::Read(fate) => self.read(link, fate),
            Wake::Poll => self
                .judge(link.cached)
                .map_or_else(|| self.next_poll(link.env), Next::Done),
            Wake::Deadline => {
                let volume = self.pair.volume;
                let is_detach = self.goal == Goal::Detach;
                Next::Done(Err(if is_detach {
                    Failure::DetachTimeout { volume }
                } else {
                    Failure::AttachTimeout { volume }
                }
                .into()))
            }
        }
    }

    /// Takes a change that the owner's watch brought.
    pub fn observe(&self, seen: Option<&VolumeAttachment>) -> Option<Result<(), Error>> {
        if self.polls || self.deadline.is_none() {
            return None;
        }
        self.judge(seen).or_else(|| {
            seen.is_none()
                .then(|| Err(Failure::AttachmentDeleting.into()))
        })
    }

    /// When the wait for the external attacher will time out.
    pub fn deadline(&self) -> Option<Time> {
        self.deadline
    }

    fn written(&mut self, link: &mut Link, fate: Fate) -> Next {
        let was_missing = !link.api.attachments().contains(self.pair);
        match self.goal {
            _ if !fate.applies => {}
            Goal::Detach => link
                .api
                .delete_attachment(link.env, self.pair, Some(self.cause)),
            _ => link
                .api
                .create_attachment(link.env, self.pair, Some(self.cause)),
        }
        if fate.problem.is_some() || (self.goal == Goal::Detach && was_missing) {
            Next::Done(fate.result())
        } else if self.polls {
            self.start_waiting(link)
        } else {
            self.send(link, Call::GetVolumeAttachment, Wake::Read)
        }
    }

    fn read(&mut self, link: &mut Link, fate: Fate) -> Next {
        let seen = link.api.attachments().get(self.pair);
        let Pair { volume, node } = self.pair;
        match (fate.result(), self.judge(seen)) {
            (Err(error), _) => Next::Done(Err(error)),
            (_, Some(result)) => Next::Done(result),
            // The node authorizer hides that the object is missing.
            _ if seen.is_none() && self.source == Source::Kubelet => {
                Next::Done(Err(Failure::AttachmentForbidden { volume, node }.into()))
            }
            _ if self.goal == (Goal::Confirm { once: true }) => {
                Next::Done(Err(Failure::NotAttached.into()))
            }
            _ => self.start_waiting(link),
        }
    }

    fn start_waiting(&mut self, link: &mut Link) -> Next {
        let deadline = *self.deadline.insert(link.env.now() + self.timeout);
        if self.polls {
            self.next_poll(link.env)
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

    /// An error in the object ends the wait at once, however old the error is.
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

    fn send(&self, link: &mut Link, call: Call, wake: fn(Fate) -> Wake) -> Next {
        let request = Request::about_pair(link.env, self.caller.process, call, self.pair);
        let (at, fate) = link.api.send(link.env, request);
        Next::Wake(at, wake(fate))
    }
}
