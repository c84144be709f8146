//! Pods.

use std::sync::Arc;

use smallvec::SmallVec;

use super::claims::claim_names;
use super::{
    Api, Change, Containers, ObjectKey, PodSpec, PodStatus, VolumeSource, Workload, WorkloadKind,
};
use crate::engine::{Address, Span, Time};
use crate::ids::{IdVec, Name, NodeId, PodId, RecordId, WorkloadId};
use crate::model::env::{Env, Process};
use crate::model::record::{PodLabel, Record, Source, Subject, What};
use crate::prefetch::Round;

#[derive(Clone, Debug)]
pub struct Pod {
    pub id: PodId,
    pub key: ObjectKey,
    pub spec: Arc<PodSpec>,
    pub node: Option<NodeId>,
    /// The only node that a DaemonSet lets it go to.
    pub tied_to: Option<NodeId>,
    pub owner: Option<Owner>,
    /// The claim behind each volume that has one, by the volume's position.
    pub claims: SmallVec<[(u32, Name); 2]>,
    pub deletion: Option<Deletion>,
    pub has_finalizer: bool,
    /// The condition `DisruptionTarget`, as the control plane sets it.
    pub is_disrupted: bool,
    pub status: PodStatus,
    /// The record of its last change that matters to its volumes.
    pub cause: Option<RecordId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner {
    pub workload: WorkloadId,
    /// The workload's revision when the pod was made.
    pub revision: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Deletion {
    pub at: Time,
    pub grace: Span,
    /// Whether the object would be gone without its finalizer.
    pub is_complete: bool,
}

/// A pod's times, which outlive it.
#[derive(Clone, Copy, Debug)]
pub struct PodHistory {
    pub maker: Option<WorkloadId>,
    pub node: Option<NodeId>,
    pub created: Time,
    pub scheduled: Option<Time>,
    pub running: Option<Time>,
    /// When it last became ready.
    pub ready: Option<Time>,
    /// When its phase became terminal.
    pub finished: Option<Time>,
    /// When it last stopped being ready.
    pub unready: Option<Time>,
    pub deleted: Option<Time>,
    pub gone: Option<Time>,
    pub restarts: u32,
}

pub struct NewPod {
    pub key: ObjectKey,
    pub uid: Option<Name>,
    pub spec: Arc<PodSpec>,
    pub owner: Option<Owner>,
    pub node: Option<NodeId>,
    pub tied_to: Option<NodeId>,
    /// For a pod with a generated name. Any other is addressed by its name.
    pub address: Option<Address>,
}

impl Pod {
    /// Upstream's `IsPodTerminated`, judged by `status`.
    pub fn is_terminated(&self, status: &PodStatus) -> bool {
        status.is_finished()
            || (self.deletion.is_some() && status.containers != Containers::Running)
    }

    /// Whether it is neither being deleted nor finished.
    pub fn is_active(&self) -> bool {
        self.deletion.is_none() && !self.status.is_finished()
    }

    /// Whether its deletion is complete but for a finalizer.
    pub fn awaits_finalizer(&self) -> bool {
        self.deletion.is_some_and(|deletion| deletion.is_complete)
    }

    pub fn claim(&self, volume: usize) -> Option<ObjectKey> {
        let (_, name) = self
            .claims
            .iter()
            .find(|(position, _)| *position as usize == volume)?;
        Some(ObjectKey {
            name: *name,
            ..self.key
        })
    }

    pub fn claim_positions(&self) -> impl Iterator<Item = usize> {
        self.claims.iter().map(|&(position, _)| position as usize)
    }

    pub fn claim_keys(&self) -> impl Iterator<Item = ObjectKey> {
        self.claims
            .iter()
            .map(|&(_, name)| ObjectKey { name, ..self.key })
    }

    pub fn subject(&self) -> Subject {
        Subject {
            node: self.node,
            pod: Some(self.id),
            volume: None,
        }
    }
}

impl Api {
    pub fn pod(&self, pod: PodId) -> Option<&Pod> {
        self.pods[pod].as_ref()
    }

    pub fn prefetch_pod(&self, round: Round, pod: PodId) {
        round.enter(&self.pods[pod]);
    }

    /// The pods that exist, oldest first.
    pub fn pods(&self) -> impl Iterator<Item = &Pod> {
        self.pods.values().flatten()
    }

    pub fn pods_on(&self, node: NodeId) -> impl Iterator<Item = &Pod> {
        self.pods_on[node].iter().filter_map(|&pod| self.pod(pod))
    }

    /// The pods that have a node and a required anti-affinity.
    pub fn repelling_pods(&self) -> impl Iterator<Item = &Pod> {
        self.repelling.iter().filter_map(|&pod| self.pod(pod))
    }

    /// Whether it has the Ready condition, and is neither being deleted nor finished.
    pub fn is_ready(&self, pod: &Pod) -> bool {
        let node = pod.node.and_then(|node| self.node(node));
        pod.is_active() && pod.status.ready && node.is_some_and(|node| !node.are_pods_unready)
    }

    pub fn find_pod(&self, key: ObjectKey) -> Option<&Pod> {
        self.pod(self.pod_names.get(&key)?.0?)
    }

    /// The pod that has, or had, this UID.
    pub fn find_uid(&self, uid: Name) -> Option<PodId> {
        self.pod_uids.get(&uid).copied()
    }

    /// None for a UID that only a directory ever had.
    pub fn history(&self, pod: PodId) -> Option<&PodHistory> {
        self.histories[pod].as_ref()
    }

    /// The pod that a directory under `pods` is named after. A UID that no pod ever had gets an id
    /// too, since a kubelet treats its directory like any other orphan's.
    pub fn pod_of_directory(&mut self, env: &mut Env, uid: Name) -> PodId {
        *self.pod_uids.entry(uid).or_insert_with(|| {
            self.pods.push(None);
            self.histories.push(None);
            let address = Address(env.catalog.names.hash(uid));
            env.catalog.pods.push(PodLabel {
                name: uid,
                namespace: Name::EMPTY,
                uid,
                address,
            })
        })
    }

    /// The caller makes sure that no pod has the name.
    pub fn create_pod(&mut self, env: &mut Env, new: NewPod, cause: Option<RecordId>) -> PodId {
        let NewPod {
            key,
            uid,
            spec,
            owner,
            node,
            tied_to,
            address,
        } = new;
        let (holder, earlier) = self.pod_names.entry(key).or_default();
        assert!(holder.is_none(), "two pods were given one name");
        let address = address.unwrap_or_else(|| key.address(env).with(u64::from(*earlier)));
        let uid = uid
            .filter(|uid| !self.pod_uids.contains_key(uid))
            .unwrap_or_else(|| generate_uid(env, address));
        let id = env.catalog.pods.push(PodLabel {
            name: key.name,
            namespace: key.namespace,
            uid,
            address,
        });
        (*holder, *earlier) = (Some(id), *earlier + 1);
        self.pod_uids.insert(uid, id);

        if let Some(workload) = owner.and_then(|owner| self.workloads[owner.workload].as_mut()) {
            workload.pods.insert(id);
            (workload.active, workload.pods_made) = (workload.active + 1, workload.pods_made + 1);
        }
        let claims = claim_names(env, key.name, &spec);
        let status = PodStatus::default();
        let mut pod = Pod {
            id,
            key,
            has_finalizer: spec.has_finalizer,
            spec,
            node,
            tied_to,
            owner,
            claims,
            deletion: None,
            is_disrupted: false,
            status,
            cause,
        };
        self.note_user(&pod);
        self.make_missing_claims(env, &pod, true);
        pod.cause = Some(
            env.emit(Record::new(Source::Api, What::PodCreated, pod.subject()).because(cause)),
        );
        let (created, scheduled) = (env.now(), node.map(|_| env.now()));
        self.histories.push(Some(PodHistory {
            maker: pod.owner.map(|owner| owner.workload),
            node,
            created,
            scheduled,
            running: None,
            ready: None,
            finished: None,
            unready: None,
            deleted: None,
            gone: None,
            restarts: 0,
        }));
        if let Some(node) = node {
            self.place(env, &pod, node);
        }
        self.pods.push(Some(pod));
        self.pod_changed(env, id, true);
        id
    }

    pub fn bind_pod(&mut self, env: &mut Env, id: PodId, node: NodeId) -> Option<RecordId> {
        let pod = self.pods[id].as_mut()?;
        pod.node = Some(node);
        let record =
            Record::new(Source::Scheduler, What::PodScheduled, pod.subject()).because(pod.cause);
        pod.cause = Some(env.emit(record));
        let pod = pod.clone();
        let history = history_of(&mut self.histories, id);
        history.node = Some(node);
        history.scheduled = Some(env.now());
        self.place(env, &pod, node);
        self.pod_changed(env, id, true);
        pod.cause
    }

    fn place(&mut self, env: &Env, pod: &Pod, node: NodeId) {
        let neighbours = &mut self.pods_on[node];
        neighbours.insert(neighbours.partition_point(|&other| other < pod.id), pod.id);
        if !pod.spec.placement.anti_affinity.is_empty() {
            self.repelling.insert(pod.id);
        }
        self.pin_local_volumes(env, pod, node);
    }

    pub fn set_pod_status(
        &mut self,
        env: &mut Env,
        id: PodId,
        status: PodStatus,
        cause: Option<RecordId>,
    ) {
        // A finished pod stays finished.
        let is_news = |pod: &&mut Pod| {
            pod.status != status && (status.is_finished() || !pod.status.is_finished())
        };
        let Some(pod) = self.pods[id].as_mut().filter(is_news) else {
            return;
        };
        let was_terminated = pod.is_terminated(&pod.status);
        if status.is_finished() {
            retire(&mut self.workloads, pod);
        }
        let was_ready = std::mem::replace(&mut pod.status, status).ready;
        let history = history_of(&mut self.histories, id);
        history.restarts = status.restarts;
        if was_ready && !status.ready {
            history.unready = Some(env.now());
        }
        if status.ready && !was_ready {
            history.ready = Some(env.now());
        }
        if status.is_finished() {
            history.finished.get_or_insert(env.now());
        }
        if status.ready && history.running.is_none() {
            history.running = Some(env.now());
            env.emit(Record::new(Source::Api, What::PodRunning, pod.subject()).because(cause));
        }
        if pod.is_terminated(&status) && !was_terminated {
            pod.cause = Some(
                env.emit(Record::new(Source::Api, What::PodStopped, pod.subject()).because(cause)),
            );
        }
        self.pod_changed(env, id, false);
    }

    /// Deletes a pod for the cluster's sake, and not for its owner's.
    pub fn disrupt_pod(
        &mut self,
        env: &mut Env,
        id: PodId,
        forced: bool,
        by: Source,
        cause: Option<RecordId>,
    ) {
        if let Some(pod) = &mut self.pods[id] {
            pod.is_disrupted |= !pod.status.is_finished();
            self.delete_pod(env, id, forced, by, cause);
        }
    }

    /// Gives a pod a finalizer or takes it away. Without one, a pod that waited only for that goes.
    pub fn set_finalizer(
        &mut self,
        env: &mut Env,
        id: PodId,
        has_finalizer: bool,
        cause: Option<RecordId>,
    ) {
        if let Some(pod) = &mut self.pods[id] {
            pod.has_finalizer = has_finalizer;
            if pod.awaits_finalizer() {
                self.remove_pod(env, id, cause);
            }
        }
    }

    /// Starts a graceful deletion. A forced one, or one of a pod that runs nowhere, ends at once.
    pub fn delete_pod(
        &mut self,
        env: &mut Env,
        id: PodId,
        forced: bool,
        by: Source,
        cause: Option<RecordId>,
    ) {
        let Some(pod) = self.pods[id].as_mut() else {
            return;
        };
        let is_immediate =
            forced || pod.node.is_none() || pod.status.is_finished() || pod.spec.grace.is_zero();
        if pod.awaits_finalizer() || (pod.deletion.is_some() && !forced) {
            return;
        }
        let record = Record {
            forced,
            ..Record::new(by, What::PodDeleted, pod.subject()).because(cause)
        };
        pod.cause = Some(env.emit(record));
        let grace = if is_immediate {
            Span::ZERO
        } else {
            pod.spec.grace
        };
        retire(&mut self.workloads, pod);
        pod.deletion = Some(Deletion {
            at: env.now(),
            grace,
            is_complete: false,
        });
        history_of(&mut self.histories, id)
            .deleted
            .get_or_insert(env.now());
        let cause = pod.cause;
        if is_immediate {
            self.remove_pod(env, id, cause);
        } else {
            self.pod_changed(env, id, true);
        }
    }

    /// Takes the object away, unless a finalizer keeps it.
    pub fn remove_pod(&mut self, env: &mut Env, id: PodId, cause: Option<RecordId>) {
        if let Some(Pod {
            has_finalizer: true,
            deletion: Some(deletion),
            ..
        }) = &mut self.pods[id]
        {
            if !std::mem::replace(&mut deletion.is_complete, true) {
                self.pod_changed(env, id, true);
            }
            return;
        }
        let Some(mut pod) = self.pods[id].take() else {
            return;
        };
        pod.cause =
            Some(env.emit(Record::new(Source::Api, What::PodGone, pod.subject()).because(cause)));
        history_of(&mut self.histories, id).gone = Some(env.now());
        self.pod_names.entry(pod.key).or_default().0 = None;
        if let Some(node) = pod.node {
            self.pods_on[node].retain(|&other| other != id);
        }
        if let Some(workload) = pod
            .owner
            .and_then(|owner| self.workloads[owner.workload].as_mut())
        {
            workload.pods.remove(&id);
            if workload.spec.kind == WorkloadKind::Job {
                workload.departed.push(pod.clone());
            }
        }
        self.repelling.remove(&id);
        self.release_claims(env, &pod);
        let watchers = [Process::Controller, Process::Workloads]
            .into_iter()
            .chain(pod.node.map(Process::Kubelet));
        self.publish(
            env,
            watchers,
            env.catalog.pods[id].address,
            pod.node,
            || Change::PodGone(pod.clone()),
        );
    }

    /// A kubelet has no use for the echo of a status.
    fn pod_changed(&mut self, env: &mut Env, id: PodId, tell_kubelet: bool) {
        let Some(pod) = self.pods[id].clone() else {
            return;
        };
        let kubelet = if tell_kubelet {
            pod.node.map(Process::Kubelet)
        } else {
            None
        };
        // The controller looks only at pods that may have an attachable volume.
        let has_disk = |source: &VolumeSource| {
            matches!(
                source,
                VolumeSource::Claim { .. } | VolumeSource::Inline { .. }
            )
        };
        let controller = pod
            .spec
            .volumes
            .iter()
            .any(|volume| has_disk(&volume.source))
            .then_some(Process::Controller);
        let watchers = controller
            .into_iter()
            .chain([Process::Workloads])
            .chain(kubelet);
        self.publish(
            env,
            watchers,
            env.catalog.pods[id].address,
            pod.node,
            || Change::Pod(pod.clone()),
        );
    }
}

/// Takes a pod that is about to be deleted or to finish out of its owner's count.
fn retire(workloads: &mut IdVec<WorkloadId, Option<Workload>>, pod: &Pod) {
    if pod.is_active()
        && let Some(owner) = pod.owner
        && let Some(workload) = &mut workloads[owner.workload]
    {
        workload.active -= 1;
    }
}

fn history_of(histories: &mut IdVec<PodId, Option<PodHistory>>, pod: PodId) -> &mut PodHistory {
    histories[pod]
        .as_mut()
        .expect("a pod that the API server made has a history")
}

fn generate_uid(env: &mut Env, address: Address) -> Name {
    let (high, low) = (address.with(1).0, address.with(2).0);
    env.catalog.names.intern_fmt(format_args!(
        "{:08x}-{:04x}-4{:03x}-8{:03x}-{:012x}",
        high >> 32,
        high >> 16 & 0xffff,
        high & 0xfff,
        low >> 52,
        low & 0xffff_ffff_ffff
    ))
}
