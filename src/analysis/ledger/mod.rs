//! The one fold over a run's records: what is known of each volume on each node, of each pod and of
//! each node. The simulation feeds it. The checks, the delays, a comparison's split of time and the
//! causes that a search finds all read it.
//!
//! It runs for every record of every run, so it keeps to dense ids and inline lists.

mod place;
mod pod;
mod streaks;
mod work;

use smallvec::SmallVec;

pub use place::Place;
pub use pod::{PodEntry, Use};
pub use streaks::Streak;
pub use work::{Attempts, Failed, Work, is_final_answer, side_of_calls};

use crate::engine::Time;
use crate::ids::{IdVec, NodeId, Pair, PairMap, PodId, RecordId, VolumeId};
use crate::model::api::Api;
use crate::model::cluster::Cluster;
use crate::model::record::{Record, Sink, Source, Subject, What};
use crate::prefetch::Round;

/// A time, and the record of what happened then.
pub type Moment = (Time, Option<RecordId>);

/// Follows a run with the ledger at hand.
pub trait Observer {
    /// The ledger has just taken this record in. The cluster is as the record's whole event left it.
    fn observe(&mut self, record: &Record, ledger: &Ledger, cluster: &Cluster);

    /// Something that has no record may have changed: a pod's readiness, or a node's partition.
    fn observe_unrecorded(&mut self, _about: Subject, _ledger: &Ledger, _cluster: &Cluster) {}

    /// A record about this pod may come soon.
    fn prefetch_pod(&self, _: Round, _: PodId) {}
}

impl<S: Sink> Observer for S {
    fn observe(&mut self, record: &Record, _: &Ledger, cluster: &Cluster) {
        self.accept(record, &cluster.env.catalog);
    }
}

/// Two observers of one run.
pub struct Both<A, B>(pub A, pub B);

impl<A: Observer, B: Observer> Observer for Both<A, B> {
    fn observe(&mut self, record: &Record, ledger: &Ledger, cluster: &Cluster) {
        self.0.observe(record, ledger, cluster);
        self.1.observe(record, ledger, cluster);
    }

    fn observe_unrecorded(&mut self, about: Subject, ledger: &Ledger, cluster: &Cluster) {
        self.0.observe_unrecorded(about, ledger, cluster);
        self.1.observe_unrecorded(about, ledger, cluster);
    }

    fn prefetch_pod(&self, round: Round, pod: PodId) {
        self.0.prefetch_pod(round, pod);
        self.1.prefetch_pod(round, pod);
    }
}

#[derive(Clone, Default)]
pub struct Ledger {
    places: PairMap<Place>,
    pods: IdVec<PodId, PodEntry>,
    nodes: IdVec<NodeId, NodeEntry>,
    streaks: streaks::Streaks,
    is_controller_down: bool,
    /// What is known of whatever no record has named.
    blank: (Place, PodEntry, NodeEntry),
}

#[derive(Clone, Default)]
pub struct NodeEntry {
    /// The pods that were placed on it, until they are gone.
    pub pods: SmallVec<[PodId; 4]>,
    pub is_off: bool,
    /// Its Node is not Ready, or was deleted.
    pub is_unready: bool,
    pub is_kubelet_down: bool,
    /// One of the kubelet's own loops waits on a hung mount.
    pub is_blocked: bool,
}

impl Ledger {
    pub fn observe(&mut self, record: &Record) {
        if record.what == What::Event {
            return;
        }
        let subject = record.subject;
        if let Some(pod) = subject.pod {
            self.observe_pod(record, pod);
        }
        match (subject.node, subject.volume.and_then(|volume| volume.id)) {
            (Some(node), Some(volume)) => self.observe_place(record, Pair { volume, node }),
            (Some(node), None) if subject.pod.is_none() => self.observe_node(record, node),
            _ => {}
        }
        match (record.what, record.source, subject.node) {
            (What::ProcessStopped, Source::Controller, _) => self.forget_controller(),
            (What::ProcessStarted, Source::Controller, _) => self.is_controller_down = false,
            (What::Blocked, _, Some(node)) if !self.is_in_attempt(record) => {
                self.nodes.slot(node).is_blocked = true;
            }
            // Only a step on a volume's server can let a hung call go on.
            (What::Step, ..) if subject.volume.is_some() => {
                for node in self.nodes.ids() {
                    self.nodes[node].is_blocked &= subject.node.is_some_and(|own| own != node);
                }
            }
            _ => {}
        }
        self.streaks.observe(record);
    }

    pub fn place(&self, pair: Pair) -> &Place {
        self.places.get(pair).unwrap_or(&self.blank.0)
    }

    pub fn pod(&self, pod: PodId) -> &PodEntry {
        self.pods.get(pod).unwrap_or(&self.blank.1)
    }

    pub fn node(&self, node: NodeId) -> &NodeEntry {
        self.nodes.get(node).unwrap_or(&self.blank.2)
    }

    /// A cluster that never had one has none that is down.
    pub fn is_controller_down(&self) -> bool {
        self.is_controller_down
    }

    /// Every node on which anything has happened to this volume.
    pub fn places_of(&self, volume: VolumeId) -> impl Iterator<Item = (NodeId, &Place)> {
        self.places.of_volume(volume)
    }

    /// Every volume to which anything has happened on this node.
    pub fn volumes_on(&self, node: NodeId) -> &[VolumeId] {
        self.places.on_node(node)
    }

    /// The operations whose last attempt failed.
    pub fn streaks(&self) -> impl Iterator<Item = &Streak> {
        self.streaks.iter()
    }

    /// When a volume was last wanted on a node: its last pod's end, if the kubelet did nothing after.
    pub fn last_of_use(&self, pair: Pair, api: &Api) -> Moment {
        let place = self.place(pair);
        let deleted = place.last_pod.and_then(|pod| api.history(pod)?.deleted);
        let (at, record) = place.last_by_kubelet;
        (deleted.map_or(at, |deleted| deleted.max(at)), record)
    }

    fn observe_pod(&mut self, record: &Record, id: PodId) {
        let pod = self.pods.slot(id);
        if pod.node.is_none()
            && let Some(node) = record.subject.node
        {
            pod.node = Some(node);
            self.nodes.slot(node).pods.push(id);
        }
        pod.observe(record);
        if record.what == What::PodGone
            && let Some(node) = pod.node
        {
            self.nodes[node].pods.retain(|other| *other != id);
        }
    }

    fn observe_place(&mut self, record: &Record, pair: Pair) {
        let place = self.places.get_or_insert_with(pair, Place::default);
        place.observe(record);
    }

    fn observe_node(&mut self, record: &Record, id: NodeId) {
        let node = self.nodes.slot(id);
        match (record.what, record.source) {
            (What::PoweredOff, _) => node.is_off = true,
            (What::PoweredOn, _) => {
                node.is_off = false;
                for &pod in &node.pods {
                    self.pods[pod].has_containers = false;
                }
                self.update_places_on(id, Place::boot);
            }
            (What::NodeNotReady | What::NodeDeleted, _) => node.is_unready = true,
            (What::NodeReady | What::NodeAdded, _) => node.is_unready = false,
            (What::ProcessStarted, Source::Kubelet) => node.is_kubelet_down = false,
            (What::ProcessStopped, Source::Kubelet) => {
                node.is_kubelet_down = true;
                node.is_blocked = false;
                for &pod in &node.pods {
                    self.pods[pod].forget_kubelet();
                }
                self.update_places_on(id, Place::forget_kubelet);
            }
            _ => {}
        }
    }

    fn forget_controller(&mut self) {
        self.is_controller_down = true;
        let mut cursor = None;
        while let Some(pair) = self.places.first_after(cursor) {
            let place = self.places.get_or_insert_with(pair, Place::default);
            place.forget_controller();
            cursor = Some(pair);
        }
    }

    fn update_places_on(&mut self, node: NodeId, update: fn(&mut Place)) {
        for position in 0..self.volumes_on(node).len() {
            let volume = self.volumes_on(node)[position];
            let pair = Pair { volume, node };
            update(self.places.get_or_insert_with(pair, Place::default));
        }
    }

    /// Whether what hangs is an attempt, and so holds up nothing else.
    fn is_in_attempt(&self, blocked: &Record) -> bool {
        let subject = blocked.subject;
        let volume = subject.volume.and_then(|volume| volume.id);
        let work = match (subject.node, volume, subject.pod) {
            (Some(node), Some(volume), _) => &self.place(Pair { volume, node }).work,
            (_, _, Some(pod)) => &self.pod(pod).work,
            _ => return false,
        };
        work.iter().any(|own| Some(own.started) == blocked.cause)
    }
}

impl NodeEntry {
    pub fn is_lost(&self) -> bool {
        self.is_off || self.is_unready
    }
}

/// Whether a record tells that something was done, and is no remark on what stands.
fn is_deed(record: &Record) -> bool {
    !matches!(record.what, What::OrphanedPod | What::DeletionHeld) && !record.what.is_commentary()
}
