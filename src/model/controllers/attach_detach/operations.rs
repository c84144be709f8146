//! The controller's AttachVolume and DetachVolume, from their start to their result.

use smallvec::SmallVec;

use super::informers::Caches;
use super::{Context, Event};
use crate::ids::{NodeId, Pair, PairMap, PodId, SortedMap, VolumeId};
use crate::model::api::{Response, VolumeAttachment};
use crate::model::clients::{About, CallOptions};
use crate::model::env::Call;
use crate::model::operations::{Goal, Key, Next, Transfer, Wake};
use crate::model::record::{Attempt, Error, Failure, Stage};
use crate::prefetch::Round;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OperationId(pub u32);

#[derive(Clone, Debug, Default)]
pub struct OperationExecutor {
    running: SortedMap<OperationId, Box<Operation>>,
    /// The latest operation on each pair.
    by_pair: PairMap<OperationId>,
    started: u32,
}

#[derive(Clone, Debug)]
pub struct Operation {
    pub pair: Pair,
    pub key: Key<VolumeId>,
    pub attempt: Attempt,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    AttachVolume {
        /// The pods that wanted the volume when it started. Only they get its events.
        pods: SmallVec<[PodId; 2]>,
        transfer: Option<Transfer>,
    },
    DetachVolume {
        guard: Guard,
        /// None until the guard has passed.
        transfer: Option<Transfer>,
    },
}

/// What a detach does first, to make it safe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    None,
    /// Upstream's `verifyVolumeIsSafeToDetach`, the controller's one live read.
    ReadNode,
    /// A proposed fix, which no release has: cut the node off from the volume.
    Fence,
}

/// What moves an operation on.
#[derive(Clone, Debug)]
pub enum Input {
    NodeRead(Response),
    Transfer(Wake),
    /// The cloud's answer.
    Reply(Result<(), Error>),
}

pub struct Finished {
    pub operation: Operation,
    pub result: Result<(), (Stage, Error)>,
}

impl OperationExecutor {
    /// The operation that is running on this very pair.
    pub fn on_pair(&self, pair: Pair) -> Option<&Operation> {
        self.running.get(*self.by_pair.get(pair)?).map(Box::as_ref)
    }

    pub fn running_on(&self, node: NodeId) -> usize {
        self.by_pair.on_node(node).len()
    }

    /// Oldest first.
    pub fn running(&self) -> impl Iterator<Item = &Operation> {
        self.running.values().iter().map(Box::as_ref)
    }

    pub fn start(&mut self, cx: &mut Context, caches: &Caches, mut operation: Operation) {
        self.started += 1;
        let id = OperationId(self.started);
        let next = operation.begin(cx, caches, id);
        self.by_pair.set(operation.pair, Some(id));
        self.running.add(id, Box::new(operation));
        let finished = self.follow(cx, id, next);
        assert!(finished.is_none(), "an operation ended without a request");
    }

    pub fn advance(
        &mut self,
        cx: &mut Context,
        caches: &Caches,
        id: OperationId,
        input: Input,
    ) -> Option<Finished> {
        let operation = self.running.get_mut(id)?;
        let pair = operation.pair;
        let next = match (input, operation.transfer_mut()) {
            (Input::Transfer(wake), Some(transfer)) => {
                transfer.wake(cx, caches.attachments().get(pair), wake)
            }
            (Input::Transfer(_), None) => unreachable!("only a transfer asks for its wakes"),
            (Input::Reply(Ok(())), None) => operation.begin_transfer(cx, caches, id),
            (Input::Reply(result), _) => Next::Done(result),
            (Input::NodeRead(response), _) => {
                match verify_volume_is_safe_to_detach(cx, response, pair) {
                    Ok(()) => operation.begin_transfer(cx, caches, id),
                    Err(error) => return Some(self.finish(id, Err((Stage::SafetyCheck, error)))),
                }
            }
        };
        self.follow(cx, id, next)
    }

    /// Passes a VolumeAttachment's change to the operation that watches it.
    pub fn observe(&mut self, pair: Pair, seen: Option<&VolumeAttachment>) -> Option<Finished> {
        let id = *self.by_pair.get(pair)?;
        let operation = self.running.get_mut(id)?;
        let result = operation.transfer_mut()?.observe(seen)?;
        Some(self.finish_transfer(id, result))
    }

    /// Lets a prefetch go on from an operation.
    pub fn enter(&self, round: Round, id: OperationId) -> Option<(Round, &Operation)> {
        let (round, operation) = self.running.enter(round, id)?;
        Some((round.enter(&**operation)?, operation))
    }

    fn follow(&mut self, cx: &mut Context, id: OperationId, next: Next) -> Option<Finished> {
        match next {
            Next::Wake(at, wake) => cx.timers.at(at, Event::Transfer(id, wake)),
            Next::Wait => {}
            Next::Done(result) => return Some(self.finish_transfer(id, result)),
        }
        None
    }

    fn finish_transfer(&mut self, id: OperationId, result: Result<(), Error>) -> Finished {
        let stage = match self.running[id].kind {
            Kind::AttachVolume { .. } => Stage::Attach,
            Kind::DetachVolume { .. } => Stage::Detach,
        };
        self.finish(id, result.map_err(|error| (stage, error)))
    }

    fn finish(&mut self, id: OperationId, result: Result<(), (Stage, Error)>) -> Finished {
        let operation = *self.running.remove(id).expect("the operation is running");
        if self.by_pair.get(operation.pair) == Some(&id) {
            self.by_pair.remove(operation.pair);
        }
        Finished { operation, result }
    }
}

impl Operation {
    fn begin(&mut self, cx: &mut Context, caches: &Caches, id: OperationId) -> Next {
        match self.kind {
            Kind::AttachVolume { .. }
            | Kind::DetachVolume {
                guard: Guard::None, ..
            } => self.begin_transfer(cx, caches, id),
            Kind::DetachVolume {
                guard: Guard::ReadNode,
                ..
            } => {
                let (at, response) = cx.api().send(Call::GetNode, About::Volume(self.pair));
                cx.timers.at(at, Event::NodeRead(id, response));
                Next::Wait
            }
            Kind::DetachVolume {
                guard: Guard::Fence,
                ..
            } => {
                let options = self.options(cx, id);
                cx.cloud().fence_node(self.pair, options);
                Next::Wait
            }
        }
    }

    fn begin_transfer(&mut self, cx: &mut Context, caches: &Caches, id: OperationId) -> Next {
        let options = self.options(cx, id);
        let (goal, slot) = match &mut self.kind {
            Kind::AttachVolume { transfer, .. } => (Goal::Attach, transfer),
            Kind::DetachVolume { transfer, .. } => (Goal::Detach, transfer),
        };
        let transfer = Transfer::new(self.pair, goal, options, cx.settings.csi.polls_attachment);
        slot.insert(transfer)
            .begin(cx, caches.attachments().get(self.pair))
    }

    fn options(&self, cx: &Context, id: OperationId) -> CallOptions {
        let timeout = match self.kind {
            Kind::AttachVolume { .. } => cx.settings.csi.timeout,
            Kind::DetachVolume { .. } => cx.settings.csi.detach_timeout,
        };
        CallOptions {
            token: id.0.into(),
            timeout,
            cause: Some(self.attempt.started),
        }
    }

    fn transfer_mut(&mut self) -> Option<&mut Transfer> {
        match &mut self.kind {
            Kind::AttachVolume { transfer, .. } | Kind::DetachVolume { transfer, .. } => {
                transfer.as_mut()
            }
        }
    }
}

/// A missing Node passes.
fn verify_volume_is_safe_to_detach(
    cx: &mut Context,
    response: Response,
    pair: Pair,
) -> Result<(), Error> {
    match cx.api().get_node(response, pair.node)? {
        Some(node) if node.uses(pair.volume) => Err(Failure::StillInUse.into()),
        Some(_) | None => Ok(()),
    }
}
