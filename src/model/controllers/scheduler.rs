//! The scheduler. It ignores where a volume is attached, so among the nodes that fit the seed chooses.

use std::collections::{BTreeMap, BTreeSet};

use super::{Desk, SupervisorEvent};
use crate::engine::{Purpose, Span, scale};
use crate::ids::{NodeId, PodId, VolumeId};
use crate::model::api::{Api, Change, Pod};
use crate::model::env::{Env, Process};
use crate::model::record::{Detail, Reason, Record, Source, What};

const PLACEMENT: Purpose = Purpose::new("placement");
/// Random nodes to try before all are looked at, which keeps the work for one pod apart from the
/// cluster's size.
const PROBES: usize = 8;
const RETRY_DELAY: Span = Span::from_secs(1);

#[derive(Clone, Default)]
pub struct Scheduler {
    queue: BTreeSet<PodId>,
    /// The pods that fit nowhere, each with its latest `PodUnschedulable` record's detail.
    unschedulable: BTreeMap<PodId, Detail>,
    is_scheduling: bool,
    is_retrying: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Misfit {
    Missing,
    Tainted,
    Unselected,
    Full,
}

impl Scheduler {
    /// Why no node takes the pod, if none does.
    pub fn refusal(&self, pod: PodId) -> Option<&Detail> {
        self.unschedulable.get(&pod)
    }

    pub(super) fn observe(&mut self, desk: &mut Desk, change: &Change) {
        match change {
            Change::Pod(pod) if pod.node.is_none() => {
                self.queue.insert(pod.id);
                if !self.is_scheduling {
                    self.schedule(desk);
                }
            }
            Change::Pod(pod) if !pod.status.is_finished() => {}
            _ => {
                if !self.unschedulable.is_empty() && !self.is_retrying {
                    self.is_retrying = true;
                    desk.timers.after(
                        &desk.env.clock,
                        RETRY_DELAY,
                        SupervisorEvent::RetryUnschedulable,
                    );
                }
            }
        }
    }

    pub(super) fn retry(&mut self, desk: &mut Desk) {
        self.is_retrying = false;
        self.queue.extend(self.unschedulable.keys());
        if !self.is_scheduling {
            self.schedule(desk);
        }
    }

    pub(super) fn schedule(&mut self, desk: &mut Desk) {
        self.is_scheduling = false;
        while let Some(id) = self.queue.pop_first() {
            let Some(pod) = desk.api.pod(id).filter(|pod| pod.node.is_none()).cloned() else {
                self.unschedulable.remove(&id);
                continue;
            };
            let node = match choose(desk, &pod) {
                Ok(node) => node,
                Err(detail) => {
                    self.refuse(desk.env, &pod, detail);
                    continue;
                }
            };
            if let Err(at) = desk.api.admit_write(desk.env, Process::Scheduler) {
                self.queue.insert(id);
                self.is_scheduling = true;
                return desk.timers.at(at, SupervisorEvent::Schedule);
            }
            self.unschedulable.remove(&id);
            let cause = desk.api.bind_pod(desk.env, id, node);
            let subject = crate::model::record::Subject::node(node).pod(id);
            desk.env
                .emit(Record::event(Source::Scheduler, Reason::Scheduled, subject).because(cause));
        }
    }

    fn refuse(&mut self, env: &mut Env, pod: &Pod, detail: Detail) {
        if self.unschedulable.insert(pod.id, detail.clone()).as_ref() != Some(&detail) {
            let record = Record::new(Source::Scheduler, What::PodUnschedulable, pod.subject())
                .because(pod.cause);
            let record = env.emit(record.detail(detail.clone()));
            env.emit(
                Record::event(Source::Scheduler, Reason::FailedScheduling, pod.subject())
                    .detail(detail)
                    .because(record),
            );
        }
    }
}

/// A node drawn evenly from those that fit. The draws are the pod's own and the same at every try.
fn choose(desk: &mut Desk, pod: &Pod) -> Result<NodeId, Detail> {
    let nodes = desk.env.catalog.nodes.len();
    let is_bound = |&(position, _): &(u32, _)| {
        pod.claim(position as usize)
            .and_then(|key| desk.api.claim(key))
            .is_some_and(|claim| claim.volume.is_some() && !claim.deleting)
    };
    if !pod.claims.iter().all(is_bound) {
        return Err(Detail::Unschedulable {
            nodes: desk.api.nodes().count() as u32,
            tainted: 0,
            unselected: 0,
            full: 0,
            unbound: true,
        });
    }
    let address = desk.env.catalog.pods[pod.id].address;
    let draws = desk.env.choices.fixed(PLACEMENT, address);
    let pick = |draw: usize, among: usize| scale(draws.with(draw as u64).0, among as u64) as usize;
    let first = desk
        .env
        .choices
        .pick(PLACEMENT, address, nodes as u64, pick(0, nodes) as u64);
    let judge = |node| {
        judge(
            desk.env,
            desk.api,
            desk.settings.scheduler.counts_attachments,
            pod,
            node,
        )
    };
    let others = (1..PROBES).map(|probe| pick(probe, nodes) as u32);
    let mut probes = [first as u32].into_iter().chain(others).map(NodeId);
    if nodes > 0
        && let Some(node) = probes.find(|&node| judge(node).is_ok())
    {
        return Ok(node);
    }
    let verdicts: Vec<_> = desk
        .env
        .catalog
        .nodes
        .ids()
        .map(|node| judge(node).map(|()| node))
        .collect();
    let fitting: Vec<_> = verdicts.iter().filter_map(|verdict| verdict.ok()).collect();
    let count = |misfit| {
        verdicts
            .iter()
            .filter(|verdict| **verdict == Err(misfit))
            .count() as u32
    };
    fitting
        .get(pick(PROBES, fitting.len()))
        .copied()
        .ok_or_else(|| Detail::Unschedulable {
            nodes: nodes as u32 - count(Misfit::Missing),
            tainted: count(Misfit::Tainted),
            unselected: count(Misfit::Unselected),
            full: count(Misfit::Full),
            unbound: false,
        })
}

fn judge(
    env: &Env,
    api: &Api,
    counts_attachments: bool,
    pod: &Pod,
    id: NodeId,
) -> Result<(), Misfit> {
    let node = api.node(id).ok_or(Misfit::Missing)?;
    let neighbours = || api.pods_on(id).filter(|other| !other.status.is_finished());
    let owner = |pod: &Pod| pod.owner.map(|owner| owner.workload);
    if !pod
        .spec
        .tolerates(node.taints.iter().map(|(taint, _)| taint))
    {
        return Err(Misfit::Tainted);
    }
    if !pod.spec.allows(id)
        || (pod.spec.one_per_node
            && pod.owner.is_some()
            && neighbours().any(|other| owner(other) == owner(pod)))
    {
        return Err(Misfit::Unselected);
    }
    let own = || {
        api.volumes_of(pod)
            .filter(|&volume| env.volumes[volume].is_attachable())
    };
    let Some(limit) = node.attach_limit else {
        return Ok(());
    };
    if own().next().is_none() {
        return Ok(());
    }
    let mut held: BTreeSet<VolumeId> = neighbours()
        .flat_map(|other| api.volumes_of(other))
        .collect();
    if counts_attachments {
        held.extend(api.attachments().on_node(id));
    }
    let new: Vec<_> = own().filter(|&volume| held.insert(volume)).collect();
    let driver = |volume: VolumeId| {
        (
            env.volumes[volume].plugin(),
            env.volumes[volume].label.driver,
        )
    };
    let is_over = |&volume: &VolumeId| {
        held.iter()
            .filter(|&&other| driver(other) == driver(volume))
            .count()
            > limit as usize
    };
    if new.iter().any(is_over) {
        Err(Misfit::Full)
    } else {
        Ok(())
    }
}
