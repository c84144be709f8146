//! What holds a pod at this moment. The reconcilers' reasons and attempts come from the ledger, and
//! what is down from the cluster.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::Goal;
use super::holder::{Chore, Hold, Holder, Keeper, Outage, Task};
use crate::analysis::ledger::{Attempts, Ledger, Place, Use, Work};
use crate::engine::Time;
use crate::ids::{NodeId, Pair, PodId, VolumeId};
use crate::model::api::{ObjectKey, Pod, Role};
use crate::model::cluster::Cluster;
use crate::model::env::Process;
use crate::model::node::{CODE_POWER_LOST, ContainerState};
use crate::model::policy::Point;
use crate::model::record::{
    ApiProblem, Belief, Call, ClaimProblem, Damage, Detail, Fact, Failure, Plugin, Record, Side,
    Subject, WaitReason, What,
};

type Holds<'a> = SmallVec<[Hold<'a>; 3]>;

/// A moment of a run, and the record that it has just made.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub ledger: &'a Ledger,
    pub cluster: &'a Cluster,
    pub record: Option<&'a Record>,
}

impl<'a> Scene<'a> {
    pub fn now(self) -> Time {
        self.cluster.env.now()
    }

    /// At least one.
    pub fn holds(self, pod: &Pod, goal: Goal) -> Holds<'a> {
        let mut holds = Holds::new();
        let Some(node) = pod.node else {
            holds.push(Holder::Scheduler.into());
            return holds;
        };
        let outage = self.outage(node);
        holds.extend(outage.map(|outage| Holder::Outage(node, outage).into()));
        if let Some(fix) = self.fix(pod, node, goal) {
            holds.push(fix.into());
        } else if goal != Goal::Deletion {
            self.add_set_up(pod, node, &mut holds);
        } else if outage.is_none() {
            self.add_tear_down(pod, node, &mut holds);
        }
        if holds.is_empty() {
            let wait = self.ledger.pod(pod.id).work.find(MOUNT_WAIT, self.now());
            holds.push(Hold {
                error: wait.and_then(|wait| Some(&wait.failed.as_ref()?.error)),
                ..self.last_resort(pod, node, goal).into()
            });
        }
        holds
    }

    pub fn outage(self, node: NodeId) -> Option<Outage> {
        if !self.cluster.machines[node].is_powered() {
            Some(Outage::PoweredOff)
        } else if self.cluster.kubelet(node).is_none() {
            Some(Outage::KubeletDown)
        } else if !self.cluster.api.is_reachable(Process::Kubelet(node)) {
            Some(Outage::Partitioned)
        } else {
            None
        }
    }

    /// Whether this node may keep a disk from the others, or has just ceased to.
    pub fn may_keep(self, pair: Pair) -> bool {
        let place = self.ledger.place(pair);
        let is_moving = |what: What| matches!(what, What::AttachVolume | What::DetachVolume);
        let has_ceased = |record: &Record| {
            is_moving(record.what)
                || record.what == What::DiskDetached
                || matches!(
                    record.detail,
                    Detail::Belief {
                        fact: Fact::Attached,
                        ..
                    }
                )
        };
        place.has_disk
            || place.controller.attached != Belief::No
            || place.work.iter().any(|own| is_moving(own.what))
            || self.record.is_some_and(has_ceased)
    }

    /// A rule or a policy that holds back what the pod needs, here or on a node that has one of its disks.
    fn fix(self, pod: &Pod, node: NodeId, goal: Goal) -> Option<Holder> {
        let env = &self.cluster.env;
        if !env.deciders.is_active() {
            return None;
        }
        let find = |node, points: &[Point], volume: Option<VolumeId>| {
            let is_its = |subject: Subject| match (volume, subject.volume) {
                (None, _) => subject.pod == Some(pod.id),
                (Some(volume), own) => own.is_none_or(|own| own.id == Some(volume)),
            };
            let mut holds = env.deciders.holds(node);
            holds
                .find(|(_, advice)| points.contains(&advice.point) && is_its(advice.subject))
                .map(|(by, _)| Holder::Fix(by, node))
        };
        if goal == Goal::Deletion {
            return find(node, &[Point::Unmount, Point::RemovePod], None);
        }
        let mut lacking = self
            .ledger
            .pod(pod.id)
            .uses
            .iter()
            .filter(|own| own.mounted != Belief::Yes);
        find(node, &[Point::VerifyAttached, Point::Mount], None).or_else(|| {
            lacking.find_map(|own| {
                let mut places = self.ledger.places_of(own.volume);
                places.find_map(|(place, known)| {
                    if place == node {
                        find(
                            node,
                            &[Point::Attach, Point::WriteAttached, Point::WriteInUse],
                            Some(own.volume),
                        )
                    } else if known.has_disk && env.catalog.single_attach[own.volume] {
                        find(
                            place,
                            &[
                                Point::Unmount,
                                Point::Unstage,
                                Point::WriteInUse,
                                Point::Detach,
                            ],
                            Some(own.volume),
                        )
                    } else {
                        None
                    }
                })
            })
        })
    }

    fn add_set_up(self, pod: &Pod, node: NodeId, holds: &mut Holds<'a>) {
        let entry = self.ledger.pod(pod.id);
        if let Some((name, error)) = &entry.unresolved {
            holds.push(self.partition_behind(error, node).unwrap_or(Hold {
                error: Some(error),
                ..Holder::Claim(*name).into()
            }));
        }
        for own in entry.uses.iter().filter(|own| own.mounted != Belief::Yes) {
            let pair = Pair {
                volume: own.volume,
                node,
            };
            let place = self.ledger.place(pair);
            let attach = self.attach(pod, pair, place);
            if attach.is_none() || place.kubelet.attached == Belief::Yes {
                holds.extend(self.mount(pod, own, pair, place));
            }
            holds.extend(attach);
        }
        // A refresh of a volume that is mounted holds nothing up, so mounts count only until the
        // worker has got past them.
        let is_past_mounts = entry.work.find(What::StartContainer, self.now()).is_some()
            || (entry.has_containers && entry.work.find(MOUNT_WAIT, self.now()).is_none());
        for attempts in entry.work.active(self.now()) {
            let is_mount = attempts.what == What::MountVolume && !is_past_mounts;
            if is_mount || attempts.what == What::StartContainer {
                holds.push(self.attempt(pod, node, &entry.work, attempts));
            }
        }
    }

    /// What keeps a disk from being attached to the pod's node.
    fn attach(self, pod: &Pod, pair: Pair, place: &'a Place) -> Option<Hold<'a>> {
        let catalog = &self.cluster.env.catalog;
        if !catalog.attachable[pair.volume] {
            return None;
        }
        if place.work.is_running(What::DetachVolume) {
            return self.operation(pod, pair, What::DetachVolume);
        }
        let is_controller_down = self.ledger.is_controller_down();
        if is_controller_down && !self.is_listed(pair) && place.kubelet.attached == Belief::No {
            return Some(Holder::ControllerDown.into());
        }
        if place.controller.attached == Belief::Yes {
            return None;
        }
        let there = |node| Pair { node, ..pair };
        if let Some(WaitReason::MultiAttach { node }) = place.controller.wait
            && self.ledger.place(there(node)).controller.attached != Belief::No
        {
            return Some(self.release(pod, there(node)));
        }
        if let Some(attempts) = place.work.find(What::AttachVolume, self.now()) {
            // Until the other node lets go, no retry can work, however soon it comes.
            let elsewhere =
                place
                    .work
                    .iter()
                    .find_map(|own| match *own.failed.as_ref()?.error.root() {
                        Failure::AttachedElsewhere { node, .. } => Some(there(node)),
                        _ => None,
                    });
            return Some(match elsewhere {
                Some(other) if self.ledger.place(other).has_disk => self.release(pod, other),
                _ => self.attempt(pod, pair.node, &place.work, attempts),
            });
        }
        // An operation on the volume for another node, or a detach from this one that backs off.
        let blocker = place.controller.wait.and_then(blocker);
        let mut places = self.ledger.places_of(pair.volume);
        places.find_map(|(node, other)| {
            if node != pair.node && !catalog.single_attach[pair.volume] {
                return None;
            }
            let is_contested = other.work.is_running(What::AttachVolume);
            let what = blocker.or(is_contested.then_some(What::AttachVolume))?;
            self.operation(pod, there(node), what)
        })
    }

    /// What keeps a disk on another node.
    fn release(self, pod: &Pod, pair: Pair) -> Hold<'a> {
        if let Some(detach) = self.operation(pod, pair, What::DetachVolume) {
            return detach;
        }
        if let Some(outage) = self.outage(pair.node) {
            return Holder::OtherNode(pair, Keeper::Outage(outage)).into();
        }
        let machine = &self.cluster.machines[pair.node];
        let uses_it = |&id: &PodId| {
            let is_live = |other: &Pod| !other.is_terminated(&other.status);
            // A force delete takes the object, and leaves the containers their time.
            self.ledger.pod(id).use_of(pair.volume).is_some()
                && (self.cluster.api.pod(id).is_some_and(is_live) || machine.is_pod_running(id))
        };
        let placed = self.ledger.node(pair.node).pods.iter().copied();
        if let Some(user) = placed
            .chain(machine.sandboxes().map(|(id, _)| id))
            .find(uses_it)
        {
            return Holder::OtherNode(pair, Keeper::Pod(user)).into();
        }
        let place = self.ledger.place(pair);
        if self.ledger.is_controller_down() {
            return Holder::ControllerDown.into();
        }
        let unmount = [What::UnmountVolume, What::UnmountDevice]
            .into_iter()
            .find_map(|what| self.operation(pod, pair, what));
        let keeper = if place.controller.is_in_use {
            Keeper::InUse
        } else {
            Keeper::Attached
        };
        unmount.unwrap_or(Holder::OtherNode(pair, keeper).into())
    }

    /// What keeps the kubelet from mounting a disk or a share for the pod.
    fn mount(self, pod: &Pod, own: &Use, pair: Pair, place: &'a Place) -> Option<Hold<'a>> {
        if let Some(hold) = self.blocked_by_other(pod, own, pair) {
            return Some(hold);
        }
        let mounts = || {
            let active = place.work.active(self.now());
            active.filter(|attempts| attempts.what == What::MountVolume)
        };
        let mount = mounts()
            .find(|attempts| attempts.is_running() && own.is_shared)
            .or_else(|| mounts().find(|attempts| attempts.pod == Some(pod.id)))
            .or_else(|| mounts().find(|_| own.is_shared));
        if let Some(attempts) = mount {
            return Some(self.attempt(pod, pair.node, &place.work, attempts));
        }
        // A kubelet that is cut off can do neither half of the handshake.
        if self.outage(pair.node).is_some() {
            return None;
        }
        let verify = place.work.find(VERIFY, self.now());
        let error = verify.and_then(|verify| Some(&*verify.failed.as_ref()?.error));
        let awaits_handshake = matches!(
            place.kubelet.wait,
            Some(WaitReason::NotAttachedYet | WaitReason::NotReportedInUse)
        );
        if awaits_handshake
            || matches!(
                error,
                Some(Failure::NotAttached | Failure::NotReportedInUse)
            )
        {
            let node = self.cluster.api.node(pair.node);
            if !self.is_listed(pair) {
                return Some(Holder::NotListedAttached(pair).into());
            }
            if !node.is_some_and(|node| node.uses(pair.volume)) {
                return Some(Holder::NotListedInUse(pair).into());
            }
        }
        match verify {
            Some(verify) => Some(self.attempt(pod, pair.node, &place.work, verify)),
            None => awaits_handshake.then(|| Holder::NotSeenAttached(pair).into()),
        }
    }

    fn add_tear_down(self, pod: &Pod, node: NodeId, holds: &mut Holds<'a>) {
        let entry = self.ledger.pod(pod.id);
        if entry.work.is_running(What::StopContainers) {
            holds.push(Holder::GracePeriod(node).into());
            return;
        }
        if entry.work.is_running(MOUNT_WAIT) {
            holds.push(Holder::MountWait.into());
            return;
        }
        let is_in_the_way = |attempts: &&Attempts| match attempts.what {
            What::StartContainer => attempts.is_running(),
            // A kubelet may go on mounting a volume so that it can unmount it.
            What::MountVolume => {
                let is_retried = pod
                    .deletion
                    .is_some_and(|deletion| attempts.since > deletion.at);
                (attempts.is_running() || is_retried) && entry.is_deletion_held
            }
            What::UnmountVolume => entry.is_deletion_held,
            _ => false,
        };
        for attempts in entry.work.active(self.now()).filter(is_in_the_way) {
            holds.push(self.attempt(pod, node, &entry.work, attempts));
        }
        for own in &entry.uses {
            let pair = Pair {
                volume: own.volume,
                node,
            };
            let work = &self.ledger.place(pair).work;
            let mut active = work.active(self.now()).filter(is_in_the_way);
            if let Some(attempts) = active.find(|attempts| attempts.pod == Some(pod.id)) {
                holds.push(self.attempt(pod, node, work, attempts));
            } else if entry.is_deletion_held && own.mounted != Belief::No {
                holds.extend(self.blocked_by_other(pod, own, pair));
            }
        }
    }

    /// The kubelet has said that another kind of operation on the volume is in the way.
    fn blocked_by_other(self, pod: &Pod, own: &Use, pair: Pair) -> Option<Hold<'a>> {
        match own.wait? {
            WaitReason::NotReadyToUnmount => {
                Some(Holder::Kubelet(pair.node, Chore::Rebuild).into())
            }
            reason => self.operation(pod, pair, blocker(reason)?),
        }
    }

    fn operation(self, pod: &Pod, pair: Pair, what: What) -> Option<Hold<'a>> {
        let work = &self.ledger.place(pair).work;
        Some(self.attempt(pod, pair.node, work, work.find(what, self.now())?))
    }

    /// The attempts themselves, unless something that is down or missing dooms them.
    fn attempt(self, pod: &Pod, node: NodeId, work: &'a Work, attempts: &'a Attempts) -> Hold<'a> {
        let task = Task {
            what: attempts.what,
            source: attempts.source,
            node,
            volume: attempts.volume,
            id: attempts.id,
        };
        if attempts.is_blocked {
            return Holder::HungMount(task).into();
        }
        if self.is_changing_ownership(pod, node, work, attempts) {
            return Holder::Ownership(task).into();
        }
        let is_csi = |id| self.cluster.env.catalog.volumes[id].plugin == Plugin::Csi;
        if self.cluster.sidecars.is_none()
            && matches!(task.what, What::AttachVolume | What::DetachVolume)
            && task.id.is_some_and(is_csi)
        {
            return Holder::AttacherDown.into();
        }
        if let Some(failed) = &attempts.failed
            && let Some(hold) = self.doom(pod, node, &failed.error)
        {
            return hold;
        }
        let is_its_call = |call: &&Attempts| {
            let is_fence = call.what == What::FenceNode && task.what == What::DetachVolume;
            let is_made_by_it = call.what.is_call() && call.operation() == task.what;
            // The attacher goes on with its calls between the controller's attempts.
            let is_current =
                call.what.side() == Some(Side::Controller) || call.started > attempts.started;
            (is_fence || is_made_by_it) && is_current && call.is_for(attempts.pod)
        };
        Hold {
            attempts: Some(attempts),
            call: work
                .iter()
                .filter(is_its_call)
                .max_by_key(|own| own.started),
            ..Holder::Attempt(task).into()
        }
    }

    /// What an error complains of, if that is still so.
    fn doom(self, pod: &Pod, node: NodeId, error: &Failure) -> Option<Hold<'a>> {
        match *error.root() {
            Failure::DriverMissing { .. }
            | Failure::DriverUnreachable { .. }
            | Failure::ConnectionLost => {
                let is_down = !self.cluster.machines[node].is_plugin_running();
                is_down.then(|| Holder::PluginDown(node).into())
            }
            Failure::ObjectMissing { kind, name } => {
                let key = ObjectKey { name, ..pod.key };
                let is_missing = self.cluster.api.data(kind, key).is_none();
                is_missing.then(|| Holder::Missing(kind, key).into())
            }
            _ => self.partition_behind(error, node),
        }
    }

    fn partition_behind(self, error: &Failure, node: NodeId) -> Option<Hold<'a>> {
        let (Failure::Api { problem }
        | Failure::Claim {
            problem: ClaimProblem::Unreadable { problem },
            ..
        }) = *error.root()
        else {
            return None;
        };
        let is_cut_off = self.outage(node) == Some(Outage::Partitioned);
        (problem == ApiProblem::Unreachable && is_cut_off)
            .then(|| Holder::Outage(node, Outage::Partitioned).into())
    }

    /// The walk is what is left of a mount after its SetUp. An in-tree SetUp has no record, and takes
    /// long only if a fault has hit it or its server hangs.
    fn is_changing_ownership(self, pod: &Pod, node: NodeId, work: &Work, mount: &Attempts) -> bool {
        if mount.what != What::MountVolume || !mount.is_running() {
            return false;
        }
        let owner = mount.pod.and_then(|id| self.cluster.api.pod(id));
        if owner.unwrap_or(pod).spec.fs_group.is_none() {
            return false;
        }
        match mount.done {
            Some(What::NodePublishVolume) => true,
            Some(What::DeviceMounted) => {
                let fault = Damage::Call(Call::NodePublishVolume, Some(node), mount.volume);
                let blame = &self.cluster.env.faults.blame;
                !work.is_running(What::NodePublishVolume)
                    && blame.culprit(&fault, mount.since..=self.now()).is_none()
                    && !self.was_server_broken(node, mount.id, self.now()..=self.now())
            }
            _ => false,
        }
    }

    pub fn was_server_broken(
        self,
        node: NodeId,
        volume: Option<VolumeId>,
        during: RangeInclusive<Time>,
    ) -> bool {
        let Cluster { env, machines, .. } = self.cluster;
        let server = volume.map(|volume| machines[node].server(env, volume));
        server.is_some_and(|server| env.faults.blame.culprit(&server, during).is_some())
    }

    /// No volume and no outage holds the pod.
    fn last_resort(self, pod: &Pod, node: NodeId, goal: Goal) -> Holder {
        let entry = self.ledger.pod(pod.id);
        let chore = if self.ledger.node(node).is_blocked {
            Chore::Unblock
        } else if !entry.is_seen {
            Chore::Notice
        } else if goal == Goal::Deletion && entry.is_deletion_held {
            Chore::CleanUp
        } else if goal == Goal::Deletion {
            Chore::Delete
        } else if entry.work.is_running(MOUNT_WAIT) {
            Chore::Mount
        } else if let Some(holder) = self.own_doing(pod, node) {
            return holder;
        } else if entry.is_unreported {
            Chore::Report
        } else {
            Chore::Sync
        };
        Holder::Kubelet(node, chore)
    }

    fn own_doing(self, pod: &Pod, node: NodeId) -> Option<Holder> {
        let sandbox = self.cluster.machines[node].sandbox(pod.id)?;
        let mut containers = sandbox.containers.iter().zip(&pod.spec.containers);
        containers.find_map(|(container, spec)| match (&container.state, spec.role) {
            (ContainerState::Running { .. }, Role::Init) => Some(Holder::InitContainer),
            (ContainerState::Exited { code: 0, .. }, Role::Init) => None,
            (&ContainerState::Exited { code, .. }, _) => {
                (code != CODE_POWER_LOST).then_some(Holder::CrashBackoff)
            }
            _ => None,
        })
    }

    fn is_listed(self, pair: Pair) -> bool {
        let node = self.cluster.api.node(pair.node);
        node.is_some_and(|node| node.reports_attached(pair.volume))
    }
}

const MOUNT_WAIT: What = What::WaitForAttachAndMount;
const VERIFY: What = What::VerifyControllerAttachedVolume;

/// The operation that holds another's key, or whose backoff delays it.
fn blocker(reason: WaitReason) -> Option<What> {
    match reason {
        WaitReason::OperationPending { running, .. } => Some(running),
        WaitReason::Backoff { failed, .. } => Some(failed),
        _ => None,
    }
}
