//! Times waits as the records stream by. Each instant of a wait goes to exactly one of its parts, so
//! the parts sum to the whole.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::activity::{Activity, BACKOFF, Local, Place, STATUS_LAG, TIMERS, WORK, is_work};
use super::{Wait, WaitKind};
use crate::engine::{Span, Time};
use crate::ids::{IdVec, NodeId, Pair, PodId, VolumeId};
use crate::model::cluster::Cluster;
use crate::model::record::{Catalog, Outcome, Record, Sink, Source, What};

#[derive(Default)]
pub struct Meter {
    pods: IdVec<PodId, Pod>,
    volumes: IdVec<VolumeId, Volume>,
    nodes: IdVec<NodeId, Node>,
    places: FxHashMap<Pair, Place>,
    /// The waits that are over. A hand-off comes with its volume.
    done: Vec<(Wait, Option<VolumeId>)>,
}

#[derive(Default)]
struct Pod {
    node: Option<NodeId>,
    volumes: SmallVec<[VolumeId; 2]>,
    local: Local,
    /// Whether it is Running, and neither deleted nor stopped.
    is_holder: bool,
    is_leaving: bool,
    /// Its start or its deletion.
    clock: Option<Clock>,
}

#[derive(Default)]
struct Volume {
    /// The pods that use it, until they are gone.
    pods: SmallVec<[PodId; 2]>,
    /// Where the disk last went, unless it has left.
    site: Option<NodeId>,
    hand_off: Option<HandOff>,
}

#[derive(Clone, Copy)]
struct HandOff {
    clock: Clock,
    holder: PodId,
    from: NodeId,
    /// The last pod on another node to ask for the volume.
    successor: Option<PodId>,
}

#[derive(Default)]
struct Node {
    /// The pods that were placed on it, until they are gone.
    pods: SmallVec<[PodId; 4]>,
    is_off: bool,
    is_unready: bool,
}

#[derive(Clone, Copy)]
struct Clock {
    wait: Wait,
    since: Time,
    activity: Activity,
    /// Time in attempts that are still in flight. It is work if they succeed, and backoff if they fail.
    pending: u64,
}

impl Sink for Meter {
    fn accept(&mut self, record: &Record, _: &Catalog) {
        let subject = record.subject;
        match (
            record.what,
            subject.volume.and_then(|volume| volume.id),
            subject.node,
            subject.pod,
        ) {
            (What::Event, ..) => {}
            (_, Some(volume), Some(node), _) => self.observe_place(record, Pair { volume, node }),
            (_, None, _, Some(pod)) => self.observe_pod(record, pod),
            (_, None, Some(node), None) => self.observe_node(record, node),
            _ => {}
        }
    }
}

impl Meter {
    /// Every wait, and the length of the longest that the end of the run cut off.
    pub(super) fn finish(mut self, cluster: &Cluster) -> (Vec<Wait>, Option<Span>) {
        let (now, ended) = (cluster.env.now(), self.done.len());
        let clocks = self.pods.values().filter_map(|pod| pod.clock);
        self.done
            .extend(clocks.map(|clock| (clock.stop(now, false), None)));
        for (id, volume) in self.volumes.iter() {
            if let Some(hand_off) = volume
                .hand_off
                .filter(|hand_off| is_awaited(cluster, id, hand_off))
            {
                self.done.push((hand_off.clock.stop(now, false), Some(id)));
            }
        }
        let counts = |(_, volume): &&(Wait, Option<VolumeId>)| {
            volume.is_none_or(|volume| cluster.env.volumes[volume].is_single_node())
        };
        let longest_open = self.done[ended..]
            .iter()
            .filter(counts)
            .map(|(wait, _)| wait.length())
            .max();
        (
            self.done
                .iter()
                .filter(counts)
                .map(|(wait, _)| *wait)
                .collect(),
            longest_open,
        )
    }

    fn observe_place(&mut self, record: &Record, pair: Pair) {
        let place = self.places.entry(pair).or_default();
        place.observe(record);
        self.nodes.slot(pair.node);
        let volume = self.volumes.slot(pair.volume);
        if let Some(length) = place.observe_late_work(record) {
            for &pod in &volume.pods {
                self.pods[pod]
                    .clock
                    .iter_mut()
                    .for_each(|clock| clock.reclaim(record.at, length));
            }
            volume
                .hand_off
                .iter_mut()
                .for_each(|hand_off| hand_off.clock.reclaim(record.at, length));
        }
        match record.what {
            What::DiskAttached => volume.site = Some(pair.node),
            What::DiskDetached if volume.site == Some(pair.node) => volume.site = None,
            _ => {}
        }
        // Before 1.3 a kubelet has no desired state, and its first attempt is the first sign of a use.
        let is_use = record.what == What::VolumeWanted
            || (matches!(record.what, What::AttachVolume | What::MountVolume)
                && record.source == Source::Kubelet);
        if let Some(id) = record.subject.pod.filter(|_| is_use) {
            let pod = self.pods.slot(id);
            if !pod.is_leaving && !pod.volumes.contains(&pair.volume) {
                pod.volumes.push(pair.volume);
                volume.pods.push(id);
                volume
                    .hand_off
                    .iter_mut()
                    .filter(|own| own.from != pair.node)
                    .for_each(|own| {
                        own.successor = Some(id);
                    });
            }
        }
        for position in 0..self.volumes[pair.volume].pods.len() {
            self.update_pod(self.volumes[pair.volume].pods[position], record);
        }
        self.update_hand_off(pair.volume, record);
    }

    fn observe_pod(&mut self, record: &Record, id: PodId) {
        let (now, pod) = (record.at, self.pods.slot(id));
        pod.local.observe(record);
        if let Some(node) = record.subject.node.filter(|_| pod.node.is_none()) {
            pod.node = Some(node);
            self.nodes.slot(node).pods.push(id);
        }
        match record.what {
            What::PodCreated => pod.clock = Some(Clock::start(WaitKind::Start, now)),
            What::PodRunning if !pod.is_leaving => {
                pod.is_holder = true;
                self.stop_pod(id, WaitKind::Start, now, true);
                self.end_hand_offs(id, now);
            }
            What::PodDeleted | What::PodStopped | What::PodGone => self.leave(record, id),
            // An init container's run is work, not a wait for the kubelet's report.
            What::ContainerExited => {
                let clock = pod
                    .clock
                    .as_mut()
                    .filter(|clock| clock.wait.kind == WaitKind::Start);
                if let Some(clock) = clock.filter(|clock| clock.activity == Activity::StatusLag) {
                    clock.activity = Activity::Busy;
                }
            }
            What::StartContainer if pod.is_holder && record.outcome == Some(Outcome::Ok) => {
                self.end_hand_offs(id, now)
            }
            _ => {}
        }
        self.update(id, record);
    }

    fn leave(&mut self, record: &Record, id: PodId) {
        let now = record.at;
        self.stop_pod(id, WaitKind::Start, now, false);
        let pod = &mut self.pods[id];
        pod.is_leaving = true;
        if record.what == What::PodDeleted {
            pod.clock
                .get_or_insert(Clock::start(WaitKind::Deletion, now));
        }
        if std::mem::take(&mut pod.is_holder) {
            self.begin_hand_offs(id, now);
        }
        if record.what == What::PodGone {
            // A pod that goes at once has not waited, and its zero would flatter the others.
            self.pods[id]
                .clock
                .take_if(|clock| clock.wait.began == now.nanos());
            self.stop_pod(id, WaitKind::Deletion, now, true);
            let pod = &self.pods[id];
            pod.volumes
                .iter()
                .for_each(|&volume| self.volumes[volume].pods.retain(|other| *other != id));
            pod.node
                .iter()
                .for_each(|&node| self.nodes[node].pods.retain(|other| *other != id));
        }
    }

    fn observe_node(&mut self, record: &Record, id: NodeId) {
        let node = self.nodes.slot(id);
        match record.what {
            What::PoweredOff | What::PoweredOn => node.is_off = record.what == What::PoweredOff,
            What::NodeNotReady | What::NodeDeleted => node.is_unready = true,
            What::NodeReady | What::NodeAdded => node.is_unready = false,
            _ => return,
        }
        for position in 0..self.nodes[id].pods.len() {
            let pod = self.nodes[id].pods[position];
            match record.what {
                _ if !self.pods[pod].is_holder => {}
                _ if self.is_lost(id) => self.begin_hand_offs(pod, record.at),
                What::NodeReady => self.end_hand_offs(pod, record.at),
                _ => {}
            }
            self.update(pod, record);
        }
        // A disk outlives its pods on a node, so the node's fate concerns whoever waits for it.
        for volume in self.volumes.ids() {
            if self.volumes[volume].site == Some(id) {
                for position in 0..self.volumes[volume].pods.len() {
                    self.update_pod(self.volumes[volume].pods[position], record);
                }
                self.update_hand_off(volume, record);
            }
        }
    }

    /// Starts the clock of each volume that this pod was the last to hold.
    fn begin_hand_offs(&mut self, holder: PodId, now: Time) {
        let Some(from) = self.pods[holder].node else {
            return;
        };
        for &id in &self.pods[holder].volumes {
            let users = self.volumes[id]
                .pods
                .iter()
                .map(|&other| (other, &self.pods[other]));
            let is_held =
                |pod: &Pod| pod.is_holder && pod.node.is_some_and(|node| !self.is_lost(node));
            if self.volumes[id].hand_off.is_none() && !users.clone().any(|(_, pod)| is_held(pod)) {
                let mut waiting =
                    users.filter(|(_, pod)| !pod.is_leaving && pod.node != Some(from));
                let successor = waiting.next_back().map(|(other, _)| other);
                let clock = Clock::start(WaitKind::HandOff, now);
                self.volumes[id].hand_off = Some(HandOff {
                    clock,
                    holder,
                    from,
                    successor,
                });
            }
        }
    }

    /// This pod runs. If that is on the old node there was no hand-off, unless another node had waited
    /// for one in vain.
    fn end_hand_offs(&mut self, id: PodId, now: Time) {
        for &volume in &self.pods[id].volumes {
            let Some(hand_off) = self.volumes[volume].hand_off.take() else {
                continue;
            };
            let has_moved = self.pods[id].node != Some(hand_off.from);
            if has_moved || hand_off.successor.is_some() {
                self.done
                    .push((hand_off.clock.stop(now, has_moved), Some(volume)));
            }
        }
    }

    fn stop_pod(&mut self, id: PodId, kind: WaitKind, now: Time, is_finished: bool) {
        let clock = self.pods[id].clock.take_if(|clock| clock.wait.kind == kind);
        self.done
            .extend(clock.map(|clock| (clock.stop(now, is_finished), None)));
    }

    fn update(&mut self, id: PodId, record: &Record) {
        self.update_pod(id, record);
        for position in 0..self.pods[id].volumes.len() {
            self.update_hand_off(self.pods[id].volumes[position], record);
        }
    }

    fn update_pod(&mut self, id: PodId, record: &Record) {
        let Some(mut clock) = self.pods[id].clock else {
            return;
        };
        let pod = &self.pods[id];
        let activity = if clock.wait.kind == WaitKind::Start {
            self.starting(pod)
        } else {
            self.leaving(pod)
        };
        clock.turn(record, activity);
        self.pods[id].clock = Some(clock);
    }

    fn update_hand_off(&mut self, volume: VolumeId, record: &Record) {
        let Some(mut hand_off) = self.volumes[volume].hand_off else {
            return;
        };
        let holder = &self.pods[hand_off.holder];
        let successor = hand_off
            .successor
            .map(|id| &self.pods[id])
            .filter(|pod| !pod.is_leaving);
        let (place, is_lost) = (
            self.place(volume, hand_off.from),
            self.is_lost(hand_off.from),
        );
        let stopping = if holder.clock.is_some() {
            self.leaving(holder)
        } else {
            Activity::Idle
        };
        let activity = match successor {
            // Once the disk is free, the old pod is in nobody's way.
            Some(successor) if place.has_disk && stopping > Activity::Held => {
                stopping.max(self.starting(successor))
            }
            Some(successor) => self.starting(successor),
            None => stopping.max(place.teardown(is_lost)),
        };
        hand_off.clock.turn(record, activity);
        self.volumes[volume].hand_off = Some(hand_off);
    }

    fn starting(&self, pod: &Pod) -> Activity {
        let Some(node) = pod.node.filter(|&node| !self.is_lost(node)) else {
            return Activity::Idle;
        };
        let of_volume = |&volume: &VolumeId| {
            let own = self.place(volume, node);
            match self.volumes[volume].site {
                // Until the other node lets go, no retry could succeed, however soon it came.
                Some(site) if !own.has_disk && !own.is_attaching() => {
                    self.place(volume, site).release(self.is_lost(site))
                }
                _ => own.setup(),
            }
        };
        pod.volumes
            .iter()
            .map(of_volume)
            .fold(pod.local.activity(), Activity::max)
    }

    fn leaving(&self, pod: &Pod) -> Activity {
        let Some(node) = pod.node.filter(|&node| !self.is_lost(node)) else {
            return Activity::Idle;
        };
        let of_volume = |&volume: &VolumeId| self.place(volume, node).unmount();
        pod.volumes
            .iter()
            .map(of_volume)
            .fold(pod.local.activity(), Activity::max)
    }

    fn place(&self, volume: VolumeId, node: NodeId) -> Place {
        self.places
            .get(&Pair { volume, node })
            .copied()
            .unwrap_or_default()
    }

    fn is_lost(&self, node: NodeId) -> bool {
        self.nodes[node].is_off || self.nodes[node].is_unready
    }
}

/// Whether anyone is still owed this hand-off: a pod asked for it, or a workload has yet to replace
/// the holder. A volume whose last pod was simply removed is not waiting for anything.
fn is_awaited(cluster: &Cluster, volume: VolumeId, hand_off: &HandOff) -> bool {
    let api = &cluster.api;
    let is_unplaced = |pod: &crate::model::api::Pod| {
        pod.node.is_none() && api.volumes_of(pod).any(|own| own == volume)
    };
    hand_off.successor.is_some()
        || api
            .pod(hand_off.holder)
            .is_some_and(|pod| pod.owner.is_some() && !pod.status.is_finished())
        || api.pods().any(is_unplaced)
}

impl Clock {
    fn start(kind: WaitKind, now: Time) -> Self {
        let wait = Wait {
            kind,
            finished: false,
            began: now.nanos(),
            parts: [0; 4],
        };
        Self {
            wait,
            since: now,
            activity: Activity::Idle,
            pending: 0,
        }
    }

    /// Books the time up to this record, after which the wait has `activity`.
    fn turn(&mut self, record: &Record, activity: Activity) {
        self.advance(record.at);
        self.activity = activity;
        let closing = record
            .outcome
            .filter(|&outcome| outcome != Outcome::Started && is_work(record.what));
        match closing {
            Some(Outcome::Failed | Outcome::Timeout) if activity != Activity::Busy => {
                self.book(BACKOFF)
            }
            Some(Outcome::Ok) => self.book(WORK),
            _ if activity != Activity::Busy => self.book(WORK),
            _ => {}
        }
    }

    /// Moves the last `length` of backoff to work, since a call that seemed to have failed was only slow.
    fn reclaim(&mut self, now: Time, length: Span) {
        self.advance(now);
        let moved = length
            .nanos()
            .saturating_sub(self.pending)
            .min(self.wait.parts[BACKOFF]);
        self.wait.parts[BACKOFF] -= moved;
        self.wait.parts[WORK] += moved;
    }

    fn stop(mut self, now: Time, finished: bool) -> Wait {
        self.advance(now);
        self.book(WORK);
        Wait {
            finished,
            ..self.wait
        }
    }

    fn advance(&mut self, now: Time) {
        let elapsed = (now - std::mem::replace(&mut self.since, now)).nanos();
        *match self.activity {
            Activity::Busy => &mut self.pending,
            Activity::Backoff => &mut self.wait.parts[BACKOFF],
            Activity::Idle | Activity::Held => &mut self.wait.parts[TIMERS],
            Activity::StatusLag => &mut self.wait.parts[STATUS_LAG],
        } += elapsed;
    }

    fn book(&mut self, part: usize) {
        self.wait.parts[part] += std::mem::take(&mut self.pending);
    }
}
