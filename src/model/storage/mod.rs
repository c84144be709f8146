//! The truth about disks: where each is attached, whatever anyone believes.
//!
//! The backend never looks at mounts. A detach leaves them broken, or writing.

mod calls;

use std::collections::BTreeMap;

pub use calls::{CallEvent, Calls, Order, Reply};

use crate::engine::{Purpose, Span, Time};
use crate::ids::{IdVec, NodeId, Pair, PairMap, RecordId, VolumeId};
use crate::model::env::{Caller, Env, Limiter};
use crate::model::record::{Code, CsiCall, Damage, Error, Failure, Plugin, Record, Source, What};

const ATTACH: Purpose = Purpose::new("attach time");
const DETACH: Purpose = Purpose::new("detach time");
const FENCE: Purpose = Purpose::new("fence time");
const REFUSAL: Purpose = Purpose::new("refusal time");

/// What can be asked of the backend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Attach,
    Detach,
    /// Cut the node off from the volume, and leave it attached.
    Fence,
}

impl Change {
    fn csi_call(self) -> Option<CsiCall> {
        match self {
            Self::Attach => Some(CsiCall::ControllerPublishVolume),
            Self::Detach => Some(CsiCall::ControllerUnpublishVolume),
            Self::Fence => None,
        }
    }
}

/// One true attachment.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub since: Time,
    pub record: RecordId,
}

#[derive(Clone, Default)]
pub struct Backend {
    pub calls: Calls<(Change, Pair)>,
    /// Changes that took effect and that the machines have not yet heard of.
    pub changes: Vec<(Change, Pair, RecordId)>,
    /// The group that owns each volume's root, once an ownership walk has finished.
    pub groups: IdVec<VolumeId, Option<u64>>,
    links: PairMap<Link>,
    /// The nodes that have each volume open.
    clients: PairMap<()>,
    instances: IdVec<NodeId, Instance>,
    /// One budget for each rate that a storage profile states.
    limiters: BTreeMap<(u64, u64), Limiter>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Instance {
    slots: Option<u32>,
    stopping: bool,
    /// When its queue of updates will be empty.
    busy_until: Time,
}

impl Backend {
    pub fn new(slots: impl Iterator<Item = Option<u32>>) -> Self {
        Self {
            instances: slots
                .map(|slots| Instance {
                    slots,
                    ..Instance::default()
                })
                .collect(),
            ..Self::default()
        }
    }

    /// Starts a call. Its [`Reply`] comes through `calls.replies`.
    pub fn call(&mut self, env: &mut Env, change: Change, pair: Pair, by: Asker) {
        let is_rpc = env.volumes[pair.volume].plugin() == Plugin::Csi;
        let call = change.csi_call();
        let what = match call {
            Some(call) if is_rpc => call.what(),
            Some(call) => call
                .in_tree()
                .expect("a call to a cloud has its own record"),
            None => What::FenceNode,
        };
        let verdict = if self.admit(env, pair.volume) {
            self.judge(env, change, pair)
        } else {
            Err(refuse(
                env,
                pair,
                Failure::Throttled,
                Code::ResourceExhausted,
            ))
        };
        let takes = self.duration(env, change, pair, verdict == Ok(true));
        let record = Record::new(by.source, what, env.pair_subject(pair)).because(by.cause);
        let is_rpc = is_rpc && change != Change::Fence;
        let order = Order {
            record,
            is_rpc,
            is_recorded: true,
            fault: call.map(CsiCall::fault),
            pair,
            caller: by.caller,
            deadline: by.deadline,
        };
        self.calls
            .start(env, order, takes, verdict.map(|_| (change, pair)));
    }

    pub fn handle(&mut self, env: &mut Env, event: CallEvent) {
        let Some((id, (change, pair), started)) = self.calls.handle(env, event) else {
            return;
        };
        let is_held = self.instances[pair.node].stopping
            && env.volumes[pair.volume].storage.holds_while_stopping;
        if change == Change::Detach && is_held && self.is_attached(pair) {
            let now = env.now();
            env.faults
                .blame
                .spoil_by(started, &Damage::Shutdown(pair.node), now);
            return self.calls.park(now, id);
        }
        let verdict = self.judge(env, change, pair);
        if verdict == Ok(true) {
            self.apply(env, change, pair, started);
        }
        self.calls.finish(env, id, verdict.map(drop));
    }

    /// Changes the truth, without a call.
    pub fn apply(&mut self, env: &mut Env, change: Change, pair: Pair, cause: RecordId) {
        let mut emit = |what| {
            env.emit(Record::new(Source::Storage, what, env.pair_subject(pair)).because(cause))
        };
        let record = match change {
            Change::Attach => emit(What::DiskAttached),
            Change::Detach => emit(What::DiskDetached),
            Change::Fence => cause,
        };
        match change {
            Change::Attach => drop(self.links.set(
                pair,
                Some(Link {
                    since: env.now(),
                    record,
                }),
            )),
            Change::Detach => drop(self.links.remove(pair)),
            Change::Fence => {}
        }
        if change == Change::Fence
            || (change == Change::Detach && env.volumes[pair.volume].storage.detach_cuts_access)
        {
            self.clients.remove(pair);
        }
        self.changes.push((change, pair, record));
    }

    /// Asks the cloud whether a volume is attached. None if the request was throttled.
    pub fn describe(&mut self, env: &mut Env, pair: Pair) -> Option<bool> {
        self.admit(env, pair.volume).then(|| self.is_attached(pair))
    }

    pub fn links(&self) -> &PairMap<Link> {
        &self.links
    }

    pub fn is_attached(&self, pair: Pair) -> bool {
        self.links.contains(pair)
    }

    /// Notes that a node has opened a volume, or let go of it.
    pub fn set_client(&mut self, pair: Pair, is_client: bool) {
        self.clients.set(pair, is_client.then_some(()));
    }

    pub fn other_client(&self, pair: Pair) -> Option<NodeId> {
        self.clients
            .of_volume(pair.volume)
            .map(|(node, ())| node)
            .find(|&node| node != pair.node)
    }

    pub fn set_stopping(&mut self, now: Time, node: NodeId, stopping: bool) {
        self.instances[node].stopping = stopping;
        if !stopping {
            self.calls.resume(now);
        }
    }

    pub fn is_stopping(&self, node: NodeId) -> bool {
        self.instances[node].stopping
    }

    /// A machine that lost its power has no volume open. Its disks stay attached.
    pub fn drop_clients(&mut self, node: NodeId) {
        for volume in self.clients.on_node(node).to_vec() {
            self.clients.remove(Pair { volume, node });
        }
    }

    /// Whether there is work to do, or why the backend refuses.
    fn judge(&self, env: &Env, change: Change, pair: Pair) -> Result<bool, Error> {
        if change != Change::Attach || self.is_attached(pair) {
            return Ok(
                change == Change::Fence || (change == Change::Detach && self.is_attached(pair))
            );
        }
        let (volume, instance) = (&env.volumes[pair.volume], self.instances[pair.node]);
        let is_exclusive = volume.storage.exclusive && !volume.shareable;
        let (failure, code) =
            if is_exclusive && let Some((node, _)) = self.links.of_volume(pair.volume).next() {
                (
                    Failure::AttachedElsewhere {
                        volume: pair.volume,
                        node,
                    },
                    Code::FailedPrecondition,
                )
            } else if instance
                .slots
                .is_some_and(|slots| self.links.on_node(pair.node).len() >= slots as usize)
            {
                (Failure::NoSlot { node: pair.node }, Code::ResourceExhausted)
            } else if instance.stopping {
                (
                    Failure::InstanceStopping { node: pair.node },
                    Code::Internal,
                )
            } else {
                return Ok(true);
            };
        Err(refuse(env, pair, failure, code))
    }

    fn duration(&mut self, env: &mut Env, change: Change, pair: Pair, has_work: bool) -> Span {
        let storage = &env.volumes[pair.volume].storage;
        let is_queued = has_work && storage.one_update_per_node;
        let (purpose, latency) = if has_work {
            match change {
                Change::Attach => (ATTACH, storage.attach_time),
                Change::Detach => (DETACH, storage.detach_time),
                Change::Fence => (FENCE, storage.fence_time),
            }
        } else {
            (REFUSAL, storage.refusal_time)
        };
        // Addressed by the volume alone, so that it takes as long on whichever node a variant picks.
        let takes = env
            .choices
            .latency(purpose, env.catalog.volumes[pair.volume].address, latency);
        if !is_queued {
            return takes;
        }
        let instance = &mut self.instances[pair.node];
        instance.busy_until = instance.busy_until.max(env.now()) + takes;
        instance.busy_until - env.now()
    }

    fn admit(&mut self, env: &mut Env, volume: VolumeId) -> bool {
        env.costs.cloud_calls += 1;
        let (qps, burst) = (
            env.volumes[volume].storage.qps,
            env.volumes[volume].storage.burst,
        );
        qps == 0
            || self
                .limiters
                .entry((qps, burst))
                .or_insert_with(|| Limiter::new(qps, burst))
                .try_take(env.now())
    }
}

/// Who makes a call, and why.
#[derive(Clone, Copy, Debug)]
pub struct Asker {
    pub caller: Caller,
    pub source: Source,
    pub deadline: Span,
    pub cause: Option<RecordId>,
}

/// A refusal in the form that the volume's plugin reports.
pub fn refuse(env: &Env, pair: Pair, failure: Failure, code: Code) -> Error {
    if env.volumes[pair.volume].plugin() == Plugin::Csi {
        failure.rpc(code)
    } else {
        failure.into()
    }
}
