//! Watches: each watcher sees the changes to one kind of object in order, and late.

use std::collections::VecDeque;

use super::{Api, Claim, Node, ObjectKey, Pod, VolumeAttachment};
use crate::engine::{Address, Latency, Purpose, Span, Time};
use crate::ids::{Name, NodeId, Pair, PodId, WorkloadId};
use crate::model::env::{Call, CallSite, Effect, Env, Process};
use crate::model::record::ObjectKind;
use crate::prefetch::Round;

/// An object as it was when it changed. None means that it is gone.
#[derive(Clone, Debug)]
pub enum Change {
    Pod(Pod),
    PodGone(Pod),
    Node(NodeId, Option<Node>),
    Attachment(Pair, Option<VolumeAttachment>),
    Claim(ObjectKey, Option<Box<Claim>>),
    /// This PersistentVolume has become available, or is to be deleted.
    Volume(Name),
    Class,
    Driver,
    CsiNode,
    Data(ObjectKind, ObjectKey),
    Workload(WorkloadId),
}

/// The kinds of object that have a stream each. Streams are not ordered against each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Pods,
    Nodes,
    Attachments,
    Drivers,
    Others,
}

impl Topic {
    pub(super) const COUNT: usize = 5;
    pub const ALL: [Self; Self::COUNT] = [
        Self::Pods,
        Self::Nodes,
        Self::Attachments,
        Self::Drivers,
        Self::Others,
    ];
}

/// The oldest change in this stream is due.
#[derive(Clone, Copy, Debug)]
pub struct Delivery {
    pub to: Process,
    topic: Topic,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Stream {
    open: bool,
    changes: VecDeque<(Time, Change)>,
}

const LAG_CONTROLLER: Purpose = Purpose::new("watch lag of the controller");
const LAG_ATTACHER: Purpose = Purpose::new("watch lag of the attacher");
const LAG_WORKLOADS: Purpose = Purpose::new("watch lag of the workload controllers");
const RECONNECT: Purpose = Purpose::new("reconnection");
const LAG_KUBELET: Purpose = Purpose::new("watch lag of a kubelet");

impl Api {
    /// Starts watching. The caller lists the objects itself, at the same instant.
    pub fn watch(&mut self, watcher: Process, topic: Topic) {
        self.clients[watcher.index()].streams[topic as usize].open = true;
    }

    /// Ends the watches of a process that stopped, and forgets its queue of requests.
    pub fn disconnect(&mut self, watcher: Process) {
        let client = &mut self.clients[watcher.index()];
        client.streams = Default::default();
        client.limiter.refill();
        if watcher == Process::Attacher {
            self.attacher_limiters.clear();
        }
    }

    /// Cuts or heals a client's way to the API server. Changes wait for the healing, and then for the
    /// next try to send them. TCP and client-go both double their waits, so that try is at most as
    /// far off as the oldest change is old.
    pub fn set_reachable(&mut self, env: &mut Env, to: Process, reachable: bool) {
        let client = &mut self.clients[to.index()];
        let was_cut = std::mem::replace(&mut client.cut, !reachable);
        if !was_cut || !reachable {
            return;
        }
        let firsts = client
            .streams
            .iter()
            .filter_map(|stream| stream.changes.front());
        let Some(oldest) = firsts.map(|(due, _)| *due).min() else {
            return;
        };
        let settings = &self.settings.api;
        let age = env.now() - oldest.min(env.now());
        let wait = Latency::between(
            settings.watch_lag.max,
            settings.watch_lag.max + age.min(settings.reconnect_limit),
        );
        let address = match to {
            Process::Kubelet(node) => env.node_address(node),
            _ => Address(0),
        };
        let resumes = env.after(RECONNECT, address, wait);
        for (topic, stream) in Topic::ALL.into_iter().zip(&mut client.streams) {
            for (due, _) in &mut stream.changes {
                *due = resumes.max(*due);
                self.timers.at(*due, Delivery { to, topic });
            }
        }
    }

    /// The change that a delivery brings, unless it was overtaken by a restart or a partition.
    pub fn deliver(&mut self, now: Time, delivery: Delivery) -> Option<Change> {
        let client = &mut self.clients[delivery.to.index()];
        let changes = &mut client.streams[delivery.topic as usize].changes;
        let (_, change) = changes.pop_front_if(|(due, _)| !client.cut && *due <= now)?;
        if changes.is_empty() && changes.capacity() > 8 {
            *changes = VecDeque::new();
        }
        Some(change)
    }

    /// Whether a watcher has yet to see a change.
    pub fn is_behind(&self, watcher: Process) -> bool {
        self.clients[watcher.index()]
            .streams
            .iter()
            .any(|stream| !stream.changes.is_empty())
    }

    /// The pod whose change this node's kubelet sees next.
    pub fn next_pod_for(&self, node: NodeId) -> Option<PodId> {
        let stream = &self.clients[Process::Kubelet(node).index()].streams[Topic::Pods as usize];
        match &stream.changes.front()?.1 {
            Change::Pod(pod) | Change::PodGone(pod) => Some(pod.id),
            _ => None,
        }
    }

    pub fn prefetch_node(&self, round: Round, node: NodeId) {
        round.enter(&self.nodes[node]);
        let client = &self.clients[Process::Kubelet(node).index()];
        if let Some(round) = round.enter(client)
            && let Some(next) = client.streams[Topic::Pods as usize].changes.front()
        {
            round.enter(next);
        }
    }

    pub(super) fn publish(
        &mut self,
        env: &mut Env,
        watchers: impl IntoIterator<Item = Process>,
        object: Address,
        node: Option<NodeId>,
        change: impl Fn() -> Change,
    ) {
        for to in watchers {
            let change = change();
            if self.bears_on_placement(&change) {
                self.layout.note(&change);
            }
            let (topic, call) = match change {
                Change::Pod(_) | Change::PodGone(_) => (Topic::Pods, Some(Call::WatchPods)),
                Change::Node(..) => (Topic::Nodes, Some(Call::WatchNodes)),
                Change::Attachment(..) => (Topic::Attachments, Some(Call::WatchVolumeAttachments)),
                Change::Driver | Change::CsiNode => (Topic::Drivers, None),
                Change::Claim(..)
                | Change::Volume(_)
                | Change::Class
                | Change::Data(..)
                | Change::Workload(_) => (Topic::Others, None),
            };
            let stream = &mut self.clients[to.index()].streams[topic as usize];
            if !stream.open {
                continue;
            }
            let purpose = match to {
                Process::Controller => LAG_CONTROLLER,
                Process::Attacher => LAG_ATTACHER,
                Process::Scheduler | Process::Workloads => LAG_WORKLOADS,
                Process::Kubelet(_) => LAG_KUBELET,
            };
            let lag = match to {
                Process::Workloads => self.settings.workloads.reaction_time,
                _ => self.settings.api.watch_lag,
            };
            let mut due = env.after(purpose, object, lag);
            // The workload controllers read the API directly, so their view cannot be made stale.
            if let Some(call) = call
                && to != Process::Workloads
            {
                due += watch_delay(env, call, to, node);
            }
            let due = stream
                .changes
                .back()
                .map_or(due, |(before, _)| due.max(*before));
            stream.changes.push_back((due, change));
            self.timers.at(due, Delivery { to, topic });
        }
    }
}

/// How much later than usual a change about `node` reaches a watcher.
fn watch_delay(env: &mut Env, call: Call, to: Process, node: Option<NodeId>) -> Span {
    let is_control_plane = !matches!(to, Process::Kubelet(_));
    let scripted = env.faults.hit_where(env.now(), call, |fault| {
        fault.node.is_none_or(|own| Some(own) == node)
            && fault
                .control_plane
                .is_none_or(|own| own == is_control_plane)
    });
    let hit = env.choose_outcome(
        CallSite {
            call,
            node,
            volume: None,
            watcher: Some(to),
        },
        scripted,
    );
    match hit.map(|hit| hit.effect) {
        Some(Effect::Slow { delay }) => delay,
        _ => Span::ZERO,
    }
}
