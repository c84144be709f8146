//! Deployments, ReplicaSets, StatefulSets, DaemonSets and Jobs.

use std::collections::BTreeSet;

use super::{Api, Change, ObjectKey, WorkloadKind, WorkloadSpec};
use crate::engine::Address;
use crate::ids::{PodId, RecordId, WorkloadId};
use crate::model::env::{Env, Process};
use crate::model::record::Source;

#[derive(Clone, Debug)]
pub struct Workload {
    pub key: ObjectKey,
    pub spec: WorkloadSpec,
    /// Grows whenever the template changes.
    pub revision: u32,
    pub pods: BTreeSet<PodId>,
    /// How many of those are neither being deleted nor finished.
    pub active: usize,
    /// How many pods it has ever had.
    pub pods_made: u32,
    pub address: Address,
    /// The record of its last change.
    pub cause: Option<RecordId>,
}

impl Api {
    pub fn workload(&self, id: WorkloadId) -> Option<&Workload> {
        self.workloads[id].as_ref()
    }

    pub fn workloads(&self) -> impl Iterator<Item = (WorkloadId, &Workload)> {
        self.workloads
            .iter()
            .filter_map(|(id, workload)| Some((id, workload.as_ref()?)))
    }

    pub fn find_workload(&self, kind: WorkloadKind, key: ObjectKey) -> Option<WorkloadId> {
        self.workload_names
            .get(&(kind, key))
            .copied()
            .filter(|&id| self.workloads[id].is_some())
    }

    pub fn update_workload(
        &mut self,
        env: &mut Env,
        id: WorkloadId,
        cause: Option<RecordId>,
        change: impl FnOnce(&mut Workload),
    ) {
        if let Some(workload) = &mut self.workloads[id] {
            change(workload);
            workload.cause = cause;
            let address = workload.address;
            self.publish(env, [Process::Workloads], address, None, || {
                Change::Workload(id)
            });
        }
    }

    /// Deletes the object, and its pods gracefully, as the garbage collector does.
    pub fn delete_workload(&mut self, env: &mut Env, id: WorkloadId, cause: Option<RecordId>) {
        for pod in self.workloads[id]
            .take()
            .into_iter()
            .flat_map(|workload| workload.pods)
        {
            self.delete_pod(env, pod, false, Source::Workloads, cause);
        }
    }

    pub(super) fn apply_workload(
        &mut self,
        env: &mut Env,
        key: ObjectKey,
        spec: &WorkloadSpec,
        cause: Option<RecordId>,
    ) {
        let id = self.find_workload(spec.kind, key).unwrap_or_else(|| {
            // A workload that is made again must not give its pods the addresses of the old ones.
            let earlier = self
                .workload_names
                .get(&(spec.kind, key))
                .map_or(0, |id| u64::from(id.0) + 1);
            let address = key.address(env).with(spec.kind as u64).with(earlier);
            let (spec, pods) = (spec.clone(), BTreeSet::new());
            self.workloads.push(Some(Workload {
                key,
                spec,
                revision: 0,
                pods,
                active: 0,
                pods_made: 0,
                address,
                cause,
            }))
        });
        self.workload_names.insert((spec.kind, key), id);
        self.update_workload(env, id, cause, |workload| {
            workload.revision += u32::from(workload.spec.template != spec.template);
            workload.spec = spec.clone();
        });
    }
}
