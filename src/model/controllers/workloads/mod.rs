//! The workload controllers, as far as they decide which pods exist.

mod daemon_set;
mod deployment;
mod job;
mod stateful_set;

use std::sync::Arc;

use super::{Desk, SupervisorEvent};
use crate::engine::{Span, Time};
use crate::ids::{IdVec, Name, NodeId, PodId, RecordId, WorkloadId};
use crate::model::api::{
    Api, Change, NewPod, ObjectKey, Owner, Pod, PodSpec, Share, Workload, WorkloadKind,
};
use crate::model::env::Process;
use crate::model::record::Source;

/// A sync that is not steady visits all of a workload's pods, so it takes in many changes at a time.
const SYNC_TIME_PER_POD: Span = Span::from_nanos(100_000);
/// The letters of upstream's generated names.
const ALPHABET: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";

#[derive(Clone, Default)]
pub struct Workloads {
    states: IdVec<WorkloadId, State>,
    daemon_sets: Vec<WorkloadId>,
}

#[derive(Clone, Default)]
struct State {
    is_due: bool,
    /// Whether the last sync found no rollout and no scaling under way, so that until the workload
    /// changes there are only lost pods to replace.
    is_steady: bool,
    /// The record of the latest change that may call for a pod.
    cause: Option<RecordId>,
    replica_sets: Vec<deployment::ReplicaSet>,
    /// A StatefulSet's pod names, by ordinal.
    names: Vec<Name>,
    /// The names of a StatefulSet's pods that have finished or gone since its last sync.
    lost: Vec<Name>,
    /// A Job's pods that have succeeded.
    successes: usize,
}

/// One sync of one workload. A write that the rate limit refuses ends it, with the time to go on.
struct Sync<'a, 'b> {
    desk: &'a mut Desk<'b>,
    id: WorkloadId,
    state: &'a mut State,
}

type Synced = Result<(), Time>;

impl Workloads {
    pub(super) fn observe(&mut self, desk: &mut Desk, change: &Change) {
        match change {
            Change::Workload(id) => {
                let Some(workload) = desk.api.workload(*id) else {
                    return;
                };
                if workload.spec.kind == WorkloadKind::DaemonSet && !self.daemon_sets.contains(id) {
                    self.daemon_sets.push(*id);
                }
                self.states.slot(*id).is_steady = false;
                self.plan(desk, *id, workload.cause);
            }
            Change::Pod(pod) | Change::PodGone(pod) => {
                if let Some(owner) = pod.owner {
                    let state = self.states.slot(owner.workload);
                    if !state.names.is_empty() && !pod.is_active() {
                        state.lost.push(pod.key.name);
                    }
                    let cause = if pod.is_active() { None } else { pod.cause };
                    self.plan(desk, owner.workload, cause);
                }
            }
            Change::Node(node, _) => {
                let owners = desk
                    .api
                    .pods_on(*node)
                    .filter_map(|pod| Some(pod.owner?.workload));
                for id in owners
                    .chain(self.daemon_sets.iter().copied())
                    .collect::<Vec<_>>()
                {
                    self.plan(desk, id, None);
                }
            }
            _ => {}
        }
    }

    pub(super) fn sync(&mut self, desk: &mut Desk, id: WorkloadId) {
        let state = self.states.slot(id);
        state.is_due = false;
        let Some(kind) = desk.api.workload(id).map(|workload| workload.spec.kind) else {
            return;
        };
        let mut sync = Sync { desk, id, state };
        let synced = match kind {
            WorkloadKind::Deployment | WorkloadKind::ReplicaSet => sync.deployment(),
            WorkloadKind::StatefulSet => sync.stateful_set(),
            WorkloadKind::DaemonSet => sync.daemon_set(),
            WorkloadKind::Job => sync.job(),
        };
        if let Err(at) = synced {
            let at = at + sync.state.sync_time(sync.workload());
            sync.state.is_due = true;
            desk.timers.at(at, SupervisorEvent::SyncWorkload(id));
        }
    }

    fn plan(&mut self, desk: &mut Desk, id: WorkloadId, cause: Option<RecordId>) {
        let state = self.states.slot(id);
        state.cause = state.cause.max(cause);
        if !state.is_due
            && let Some(workload) = desk.api.workload(id)
        {
            state.is_due = true;
            desk.timers.after(
                &desk.env.clock,
                state.sync_time(workload),
                SupervisorEvent::SyncWorkload(id),
            );
        }
    }
}

impl State {
    fn sync_time(&self, workload: &Workload) -> Span {
        SYNC_TIME_PER_POD
            * if self.is_steady {
                1
            } else {
                workload.pods.len() as u64
            }
    }
}

impl Sync<'_, '_> {
    fn workload(&self) -> &Workload {
        self.desk
            .api
            .workload(self.id)
            .expect("a workload is not deleted during its sync")
    }

    fn pods(&self) -> impl Iterator<Item = &Pod> {
        self.workload()
            .pods
            .iter()
            .filter_map(|&pod| self.desk.api.pod(pod))
    }

    fn is_current(&self, pod: &Pod) -> bool {
        pod.owner
            .is_none_or(|owner| owner.revision == self.workload().revision)
    }

    fn is_available(&self, pod: &Pod) -> bool {
        is_available(self.desk.api, pod)
    }

    /// Makes a pod with this name, or else with a generated one.
    fn create(
        &mut self,
        (revision, spec): (u32, Arc<PodSpec>),
        name: Option<Name>,
        node: Option<NodeId>,
    ) -> Synced {
        self.desk
            .api
            .admit_write(self.desk.env, Process::Workloads)?;
        let Workload {
            key,
            address,
            pods_made,
            ..
        } = *self.workload();
        let address = name.is_none().then(|| address.with(u64::from(pods_made)));
        let name = name.unwrap_or_else(|| self.generate_name(key, address.unwrap_or_default().0));
        let (owner, node) = (
            Some(Owner {
                workload: self.id,
                revision,
            }),
            node.or(spec.node),
        );
        let pod = NewPod {
            key: ObjectKey { name, ..key },
            uid: None,
            spec,
            owner,
            node,
            address,
        };
        self.desk
            .api
            .create_pod(self.desk.env, pod, self.state.cause);
        Ok(())
    }

    fn current_template(&self) -> (u32, Arc<PodSpec>) {
        (
            self.workload().revision,
            self.workload().spec.template.clone(),
        )
    }

    fn delete(&mut self, pod: PodId) -> Synced {
        self.desk
            .api
            .admit_write(self.desk.env, Process::Workloads)?;
        let cause = self.workload().cause.or(self.state.cause);
        self.desk
            .api
            .delete_pod(self.desk.env, pod, false, Source::Workloads, cause);
        Ok(())
    }

    fn generate_name(&mut self, workload: ObjectKey, mut bits: u64) -> Name {
        loop {
            let letter = |place| char::from(ALPHABET[(bits / 27_u64.pow(place) % 27) as usize]);
            let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(letter);
            let name = self.desk.env.catalog.names.intern_around(
                "",
                workload.name,
                format_args!("-{a}{b}{c}{d}{e}"),
            );
            if self
                .desk
                .api
                .find_pod(ObjectKey { name, ..workload })
                .is_none()
            {
                return name;
            }
            bits = bits.wrapping_add(1);
        }
    }
}

/// A node that is not Ready makes its pods unready.
fn is_available(api: &Api, pod: &Pod) -> bool {
    pod.is_active()
        && pod.status.ready
        && pod
            .node
            .and_then(|node| api.node(node))
            .is_some_and(|node| node.is_ready())
}

fn count(share: Share, of: usize, rounds_up: bool) -> usize {
    match share {
        Share::Count(count) => count as usize,
        Share::Percent(percent) if rounds_up => (of * percent as usize).div_ceil(100),
        Share::Percent(percent) => of * percent as usize / 100,
    }
}
