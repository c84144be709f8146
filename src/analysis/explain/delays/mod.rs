//! The waits that ended: what held each pod longest, and what ended that.
//!
//! Whenever a record concerns a pod that waits, the [`Scene`] says what holds it now. Several things
//! may at once, and each is charged with the whole of that time.

mod ending;
mod holder;
mod message;
mod scene;
mod tally;

use smallvec::SmallVec;

use crate::analysis::ledger::{Ledger, Observer};
use crate::engine::{Span, Time};
use crate::ids::{IdVec, NodeId, Pair, PodId, VolumeId};
use crate::model::cluster::Cluster;
use crate::model::record::{Detail, Record, Subject, What};
use crate::prefetch::Round;
use scene::Scene;
use tally::Tally;

/// Healthy clusters have shorter waits all the time.
const DELAY_MIN: Span = Span::from_secs(45);

/// Where more pods than this wait on one node, which is more than a kubelet takes, one pod's mount of a share
/// is not charged to the others.
const CROWD: usize = 250;
/// With more pods than this in a run, or waiting for one disk, a record has only those reviewed that it can concern.
/// What lapses with no record, such as the backoff of an abandoned attempt, may then be noticed a little later.
const MANY: usize = 250;

/// A long wait that is over.
#[derive(Clone, Debug)]
pub struct Delay {
    pub pod: PodId,
    pub from: Time,
    pub until: Time,
    pub message: String,
}

/// Follows the pods that wait.
#[derive(Default)]
pub struct Delays {
    open: IdVec<PodId, Option<Box<OpenWait>>>,
    /// The pods that wait on each node, and for each volume that only one node may have.
    on_node: IdVec<NodeId, SmallVec<[PodId; 4]>>,
    for_volume: IdVec<VolumeId, SmallVec<[PodId; 2]>>,
    done: Vec<Delay>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Goal {
    Start,
    ReadyAgain,
    Deletion,
}

struct OpenWait {
    pod: PodId,
    goal: Goal,
    from: Time,
    tallies: Vec<Tally>,
    /// The scheduler's last refusal.
    refusal: Option<Box<Record>>,
}

impl Observer for Delays {
    fn observe(&mut self, record: &Record, ledger: &Ledger, cluster: &Cluster) {
        if !can_matter(record) {
            return;
        }
        let scene = Scene {
            ledger,
            cluster,
            record: Some(record),
        };
        if let Some(pod) = record.subject.pod {
            self.follow_life(pod, record, scene);
        }
        self.review_concerned(record, scene);
    }

    fn observe_unrecorded(&mut self, about: Subject, ledger: &Ledger, cluster: &Cluster) {
        let scene = Scene {
            ledger,
            cluster,
            record: None,
        };
        match (about.pod, about.node) {
            (Some(pod), _) => self.follow_readiness(pod, scene),
            (None, Some(node)) => self.review_node(node, scene),
            (None, None) => {}
        }
    }

    fn prefetch_pod(&self, round: Round, pod: PodId) {
        if let Some(slot) = self.open.get(pod)
            && let Some(round) = round.enter(slot)
            && let Some(wait) = slot
            && let Some(round) = round.enter(&**wait)
        {
            round.enter(wait.tallies.as_slice());
        }
    }
}

impl Delays {
    /// Longest first.
    pub fn finish(mut self) -> Vec<Delay> {
        self.done
            .sort_by_key(|delay| std::cmp::Reverse(delay.until - delay.from));
        self.done
    }

    fn follow_life(&mut self, pod: PodId, record: &Record, scene: Scene) {
        let is_leaving = self.goal(pod) == Some(Goal::Deletion);
        match record.what {
            What::PodCreated => self.begin(pod, Goal::Start, scene),
            What::PodScheduled => self.enlist(pod, scene),
            What::PodUnschedulable => {
                if let Some(wait) = self.open.slot(pod) {
                    wait.refusal = Some(Box::new(record.clone()));
                }
            }
            What::PodRunning | What::PodStopped if !is_leaving => self.end(pod, scene),
            What::PodDeleted if !is_leaving => {
                self.end(pod, scene);
                self.begin(pod, Goal::Deletion, scene);
            }
            // Who forced it is known only here. The object goes in the same instant.
            What::PodDeleted | What::PodGone => self.end(pod, scene),
            _ => {}
        }
    }

    /// Only a pod's first readiness has a record.
    fn follow_readiness(&mut self, id: PodId, scene: Scene) {
        let Some(pod) = scene.cluster.api.pod(id) else {
            return;
        };
        match self.goal(id) {
            None if pod.is_active() && !pod.status.ready => self.begin(id, Goal::ReadyAgain, scene),
            Some(Goal::ReadyAgain) if pod.status.ready => self.end(id, scene),
            _ => {}
        }
    }

    fn goal(&self, pod: PodId) -> Option<Goal> {
        Some(self.open.get(pod)?.as_ref()?.goal)
    }

    fn begin(&mut self, pod: PodId, goal: Goal, scene: Scene) {
        *self.open.slot(pod) = Some(Box::new(OpenWait {
            pod,
            goal,
            from: scene.now(),
            tallies: Vec::new(),
            refusal: None,
        }));
        self.enlist(pod, scene);
        review(&mut self.open, pod, scene);
    }

    /// Notes whose records concern a pod that has a node.
    fn enlist(&mut self, pod: PodId, scene: Scene) {
        let entry = scene.ledger.pod(pod);
        if let Some(node) = entry.node {
            self.on_node.slot(node).push(pod);
        }
        for own in &entry.uses {
            self.enlist_for(pod, own.volume, scene);
        }
    }

    fn enlist_for(&mut self, pod: PodId, volume: VolumeId, scene: Scene) {
        if self.goal(pod).is_some() && scene.cluster.env.catalog.single_attach[volume] {
            let pods = self.for_volume.slot(volume);
            if !pods.contains(&pod) {
                pods.push(pod);
            }
        }
    }

    fn end(&mut self, pod: PodId, scene: Scene) {
        let Some(mut wait) = self.open.slot(pod).take() else {
            return;
        };
        let entry = scene.ledger.pod(pod);
        if let Some(node) = entry.node {
            self.on_node.slot(node).retain(|other| *other != pod);
        }
        for own in &entry.uses {
            let pods = self.for_volume.slot(own.volume);
            pods.retain(|other| *other != pod);
        }
        if scene.now() - wait.from < DELAY_MIN {
            return;
        }
        for tally in &mut wait.tallies {
            tally.cut_off(scene.now());
        }
        if let Some(message) = message::tell(&wait, scene) {
            self.done.push(Delay {
                pod,
                from: wait.from,
                until: scene.now(),
                message,
            });
        }
    }

    fn review_concerned(&mut self, record: &Record, scene: Scene) {
        let Subject { node, pod, volume } = record.subject;
        let volume = volume.and_then(|volume| volume.id);
        match (node, volume, pod) {
            (Some(node), Some(volume), _) if record.what != What::Step => {
                if let Some(pod) = pod {
                    self.enlist_for(pod, volume, scene);
                }
                match pod.filter(|_| {
                    self.on_node
                        .get(node)
                        .is_some_and(|pods| pods.len() > CROWD)
                }) {
                    Some(pod) => {
                        review(&mut self.open, pod, scene);
                        self.review_volume(volume, scene);
                    }
                    None => self.review_place(node, volume, scene),
                }
            }
            (_, None, Some(pod)) => {
                review(&mut self.open, pod, scene);
                if matches!(
                    record.what,
                    What::PodStopped | What::PodGone | What::ContainerExited
                ) {
                    for own in &scene.ledger.pod(pod).uses {
                        self.review_volume(own.volume, scene);
                    }
                }
            }
            // A write of a Node's list concerns only the volumes that it changes.
            (Some(node), None, None) if record.what == What::NodeStatusUpdate => {
                if let Detail::NodeStatus { added, removed } = &record.detail {
                    for &volume in added.iter().chain(removed) {
                        self.review_place(node, volume, scene);
                    }
                }
            }
            (Some(node), ..) => self.review_node(node, scene),
            // A claim or a volume that is on no node yet holds a pod only through the scheduler or the pod's own records.
            (None, ..) if self.open.len() > MANY && !is_upheaval(record) => {
                if let Some(volume) = volume {
                    self.review_volume(volume, scene);
                }
            }
            (None, ..) => {
                for pod in self.open.ids() {
                    review(&mut self.open, pod, scene);
                }
            }
        }
    }

    fn review_place(&mut self, node: NodeId, volume: VolumeId, scene: Scene) {
        let is_crowded = self
            .for_volume
            .get(volume)
            .is_some_and(|pods| pods.len() > MANY);
        if scene.cluster.env.catalog.single_attach[volume]
            && (!is_crowded || scene.may_keep(Pair { volume, node }))
        {
            self.review_volume(volume, scene);
            return;
        }
        for &pod in self.on_node.get(node).into_iter().flatten() {
            if scene.ledger.pod(pod).use_of(volume).is_some() {
                review(&mut self.open, pod, scene);
            }
        }
    }

    /// A disk outlives its pods on a node, so the node's fate concerns whoever waits for the disk.
    fn review_node(&mut self, node: NodeId, scene: Scene) {
        for &pod in self.on_node.get(node).into_iter().flatten() {
            review(&mut self.open, pod, scene);
        }
        for &volume in scene.ledger.volumes_on(node) {
            self.review_volume(volume, scene);
        }
    }

    fn review_volume(&mut self, volume: VolumeId, scene: Scene) {
        for &pod in self.for_volume.get(volume).into_iter().flatten() {
            review(&mut self.open, pod, scene);
        }
    }
}

/// Most records of a large run are of kinds that change no pod's holders.
fn can_matter(record: &Record) -> bool {
    let is_local = record.subject.volume.is_some_and(|own| own.id.is_none());
    match record.what {
        What::Event
        | What::SubPathBound
        | What::PodDirectoryRemoved
        | What::AttachmentCreated
        | What::AttachmentUpdated
        | What::AttachmentDeleted
        | What::AttachmentGone => false,
        What::VolumeWanted | What::VolumeUnwanted | What::VerifyControllerAttachedVolume => {
            !is_local
        }
        _ => true,
    }
}

/// Whether it may bear on any pod, whatever it is about.
fn is_upheaval(record: &Record) -> bool {
    matches!(
        record.what,
        What::Step | What::ProcessStarted | What::ProcessStopped
    )
}

/// Starts the clock of each new holder of a pod, and stops those of the holders that have let go.
fn review(open: &mut IdVec<PodId, Option<Box<OpenWait>>>, id: PodId, scene: Scene) {
    let Some(wait) = open.slot(id) else {
        return;
    };
    // The record that ends its wait is later in this event.
    let Some(pod) = scene.cluster.api.pod(id) else {
        return;
    };
    let holds = scene.holds(pod, wait.goal);
    for tally in &mut wait.tallies {
        if tally.is_holding() && holds.iter().all(|hold| hold.holder != tally.holder) {
            tally.release(scene);
        }
    }
    for hold in holds {
        let known = wait
            .tallies
            .iter()
            .position(|own| own.holder == hold.holder);
        let position = known.unwrap_or_else(|| {
            wait.tallies.push(Tally::new(hold.holder, scene.now()));
            wait.tallies.len() - 1
        });
        wait.tallies[position].hold(&hold, scene.now());
    }
}
