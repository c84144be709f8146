//! What a run would do if it went on. The simulation fills it in from a clone, so it is seen and
//! not guessed.

use std::collections::BTreeMap;

use super::wait::{Timer, TimerKind};
use crate::analysis::ledger::Ledger;
use crate::engine::Time;
use crate::ids::{Name, NodeId, Pair, PodId, VolumeId};
use crate::model::api::Pod;
use crate::model::cluster::Cluster;
use crate::model::record::{Detail, Outcome, Record, Source, What};

#[derive(Default)]
pub struct Forecast {
    /// The waits that end.
    pub fates: BTreeMap<PodId, Fate>,
    /// The cluster once it only repeats itself, if a wait lasts until then. Such a wait never ends.
    /// Without this, nothing is known of the end of a wait that has no fate.
    pub settled: Option<(Cluster, Ledger)>,
    /// The first time of each.
    due: BTreeMap<Due, Timer>,
    tries: BTreeMap<Work, Tries>,
    /// The first timer that does something for each pod, and for each volume.
    of_pods: BTreeMap<PodId, Timer>,
    of_volumes: BTreeMap<VolumeId, Timer>,
    steps: Vec<Record>,
}

/// How a wait ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// The pod gets what it waits for: it is ready or has succeeded, or its deletion is complete.
    Served(Time),
    /// It is deleted while it still waits to be ready.
    Deleted(Time),
    /// It fails for good while it still waits to be ready.
    Failed(Time),
}

/// Something that a link of a wait can be waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Due {
    PowerOn(NodeId),
    Heal(NodeId),
    KubeletStart(NodeId),
    PluginStart(NodeId),
    ControllerStart,
    AttacherStart,
    /// A machine that the cloud reports as stopping has stopped.
    Stopped(NodeId),
    OutOfService(NodeId),
    ForceDetach(Pair),
    /// A kubelet's status begins to list the volume in use.
    Listed(Pair),
    Unlisted(Pair),
    /// The control plane or a step deletes the pod gracefully.
    Deletion(PodId),
    /// Its object goes without a word from its kubelet.
    Removal(PodId),
    /// The last of its containers exits.
    Exit(PodId),
    ContainerExit(PodId, Name),
    MountWaitTimeout(PodId),
}

/// What is tried again and again until it succeeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Work {
    what: What,
    node: NodeId,
    volume: Option<Name>,
    pod: Option<PodId>,
}

/// The attempts up to the first that succeeds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tries {
    pub first_start: Option<Time>,
    pub last_start: Option<Time>,
    pub has_failed: bool,
    pub has_succeeded: bool,
}

/// Whether a pod is yet to be ready, or yet to go.
pub fn is_waiting(pod: &Pod) -> bool {
    pod.deletion.is_some() || !(pod.status.ready || pod.status.is_finished())
}

impl Forecast {
    /// `cluster` is as the event that made the record left it.
    pub fn observe(&mut self, record: &Record, cluster: &Cluster) {
        if record.what == What::Step {
            self.steps.push(record.clone());
        }
        self.observe_attempt(record);
        self.observe_pod(record, cluster);
        self.observe_node(record, cluster);
    }

    /// Notes that something which was away comes back.
    pub fn recovers(&mut self, due: Due, at: Time) {
        self.note(due, TimerKind::Recovery, at);
    }

    pub(super) fn due(&self, due: Due) -> Option<Timer> {
        self.due.get(&due).copied()
    }

    pub(super) fn tries(&self, work: Work) -> Tries {
        self.tries.get(&work).copied().unwrap_or_default()
    }

    /// The first timer that does something for a pod or for one of its volumes.
    pub(super) fn first_for(
        &self,
        pod: PodId,
        volumes: impl Iterator<Item = VolumeId>,
    ) -> Option<Timer> {
        volumes
            .filter_map(|volume| self.of_volumes.get(&volume))
            .chain(self.of_pods.get(&pod))
            .copied()
            .min_by_key(|timer| timer.at)
    }

    /// The records of the steps that are yet to run, in order.
    pub(super) fn steps(&self) -> &[Record] {
        &self.steps
    }

    fn observe_attempt(&mut self, record: &Record) {
        let subject = record.subject;
        let (Some(outcome), Some(node)) = (record.outcome, subject.node) else {
            return;
        };
        let what = record.what;
        if !(what.is_operation() || what.is_call() || what == What::StartContainer) {
            return;
        }
        let volume = subject.volume.map(|volume| volume.name);
        let work = Work::new(what, node, volume, subject.pod);
        let tries = self.tries.entry(work).or_default();
        if tries.has_succeeded {
            return;
        }
        match outcome {
            Outcome::Started => {
                tries.first_start.get_or_insert(record.at);
                tries.last_start = Some(record.at);
            }
            Outcome::Failed | Outcome::Timeout => tries.has_failed = true,
            Outcome::Ok => tries.has_succeeded = true,
        }
        if tries.has_succeeded
            && tries.has_failed
            && let Some(at) = tries.last_start
        {
            let kind = TimerKind::GoodRetry;
            self.credit(record, Timer { kind, at });
        }
    }

    fn observe_pod(&mut self, record: &Record, cluster: &Cluster) {
        let (Some(pod), Some(node)) = (record.subject.pod, record.subject.node) else {
            return;
        };
        let at = record.at;
        match (record.what, &record.detail) {
            (What::PodDeleted, _) => {
                let kind = match (record.source, record.forced) {
                    (Source::Timeline, _) => TimerKind::Step,
                    (_, true) => TimerKind::ForceDelete,
                    (Source::NodeLifecycle, false) => TimerKind::Eviction,
                    // A workload's controller acts on what it sees, and has no timer.
                    (_, false) => return,
                };
                self.note(Due::Deletion(pod), kind, at);
                if record.forced {
                    self.note(Due::Removal(pod), kind, at);
                }
            }
            (What::ContainerExited, &Detail::Exited { name, .. }) => {
                let kind = TimerKind::ContainerExit;
                self.note(Due::ContainerExit(pod, name), kind, at);
                if !cluster.machines[node].is_pod_running(pod) {
                    self.note(Due::Exit(pod), kind, at);
                    self.credit(record, Timer { kind, at });
                }
            }
            (What::WaitForAttachAndMount, _) if record.outcome == Some(Outcome::Timeout) => {
                self.note(Due::MountWaitTimeout(pod), TimerKind::Timeout, at);
            }
            _ => {}
        }
    }

    fn observe_node(&mut self, record: &Record, cluster: &Cluster) {
        let at = record.at;
        match (record.what, record.source, record.subject.node) {
            (What::ProcessStarted, Source::Controller, _) => {
                self.recovers(Due::ControllerStart, at)
            }
            (What::ProcessStarted, Source::Attacher, _) => self.recovers(Due::AttacherStart, at),
            (What::ProcessStarted, Source::Kubelet, Some(node)) => {
                self.recovers(Due::KubeletStart(node), at)
            }
            (What::ProcessStarted, Source::Node, Some(node))
            | (What::DriverRegistered, _, Some(node)) => self.recovers(Due::PluginStart(node), at),
            (What::PoweredOn, _, Some(node)) => self.recovers(Due::PowerOn(node), at),
            (What::NodeTainted, _, Some(node)) => {
                let listed = cluster.api.node(node);
                if listed.is_some_and(|listed| listed.has_taint(Name::TAINT_OUT_OF_SERVICE)) {
                    self.note(Due::OutOfService(node), TimerKind::OutOfService, at);
                }
            }
            (What::NodeStatusUpdate, Source::Kubelet, Some(node)) => {
                self.observe_status(record, node)
            }
            (What::DetachVolume, _, Some(node)) => self.observe_detach(record, node),
            _ => {}
        }
    }

    fn observe_status(&mut self, record: &Record, node: NodeId) {
        let (Some(Outcome::Ok), Detail::NodeStatus { added, removed }) =
            (record.outcome, &record.detail)
        else {
            return;
        };
        let kind = TimerKind::StatusReport;
        for &volume in added {
            self.note(Due::Listed(Pair { volume, node }), kind, record.at);
        }
        for &volume in removed {
            self.note(Due::Unlisted(Pair { volume, node }), kind, record.at);
        }
    }

    fn observe_detach(&mut self, record: &Record, node: NodeId) {
        let Some(volume) = record.subject.volume.and_then(|volume| volume.id) else {
            return;
        };
        let pair = Pair { volume, node };
        // A late detach is marked as forced even if it was the node's report that set it off.
        let was_released = self.due.contains_key(&Due::Unlisted(pair));
        if record.forced && record.outcome == Some(Outcome::Started) && !was_released {
            let timer = self.due(Due::OutOfService(node)).unwrap_or(Timer {
                kind: TimerKind::ForceDetach,
                at: record.at,
            });
            self.note(Due::ForceDetach(pair), timer.kind, timer.at);
            self.credit(record, timer);
        }
    }

    fn note(&mut self, due: Due, kind: TimerKind, at: Time) {
        keep_earliest(&mut self.due, due, Timer { kind, at });
    }

    /// Notes that a timer did something for what the record is about.
    fn credit(&mut self, record: &Record, timer: Timer) {
        if let Some(pod) = record.subject.pod {
            keep_earliest(&mut self.of_pods, pod, timer);
        } else if let Some(volume) = record.subject.volume.and_then(|volume| volume.id) {
            keep_earliest(&mut self.of_volumes, volume, timer);
        }
    }
}

impl Work {
    pub fn new(what: What, node: NodeId, volume: Option<Name>, pod: Option<PodId>) -> Self {
        let pod = match what {
            What::MountVolume | What::UnmountVolume | What::StartContainer => pod,
            _ => None,
        };
        Self {
            what,
            node,
            volume,
            pod,
        }
    }
}

fn keep_earliest<K: Ord>(timers: &mut BTreeMap<K, Timer>, key: K, timer: Timer) {
    let earliest = timers.entry(key).or_insert(timer);
    if timer.at < earliest.at {
        *earliest = timer;
    }
}
