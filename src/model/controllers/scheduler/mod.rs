//! The scheduler. It ignores where a volume is attached, so among the nodes that fit the seed chooses.

mod filters;
mod neighbours;
mod refusals;
mod volumes;

use std::collections::{BTreeMap, BTreeSet};

use super::{Desk, SupervisorEvent};
use crate::engine::{Span, Time, scale};
use crate::ids::{NodeId, PodId};
use crate::model::api::{Change, ClaimPhase, Pod};
use crate::model::env::{Env, PLACEMENT, Process};
use crate::model::record::{
    Detail, Failure, Misfit, Reason, Record, Refusal, Source, Subject, What,
};
use filters::{Filters, Snapshot};
use refusals::{LastRefusal, Misfits};
use volumes::Provision;

/// Random nodes to try before all are looked at, which keeps the work for one pod apart from the
/// cluster's size.
const PROBES: usize = 8;
const RETRY_DELAY: Span = Span::from_secs(1);
const BINDING_POLL: Span = Span::from_secs(1);

#[derive(Clone, Default)]
pub struct Scheduler {
    queue: BTreeSet<PodId>,
    /// The pods that fit nowhere, each with its latest `PodUnschedulable` record's detail.
    unschedulable: BTreeMap<PodId, Detail>,
    /// Whether one of those may fit once another pod has been placed.
    awaits_neighbours: bool,
    /// The pods that have been given a node, and wait for their volumes to be provisioned.
    assumed: BTreeMap<PodId, Assumed>,
    is_scheduling: bool,
    is_retrying: bool,
    /// The API's layout when all of `unschedulable` were last tried, with no pod assumed.
    retried_at: Option<u64>,
    last_refusal: Option<LastRefusal>,
}

#[derive(Clone, Copy)]
struct Assumed {
    node: NodeId,
    until: Time,
}

impl Scheduler {
    /// Why no node takes the pod, if none does.
    pub fn refusal(&self, pod: PodId) -> Option<&Detail> {
        self.unschedulable.get(&pod)
    }

    /// Whether the pod waits for its volumes to be provisioned.
    pub fn is_binding(&self, pod: PodId) -> bool {
        self.assumed.contains_key(&pod)
    }

    pub(super) fn observe(&mut self, desk: &mut Desk, change: &Change) {
        match change {
            Change::Pod(pod) if pod.node.is_none() => self.enqueue(desk, [pod.id]),
            Change::Pod(pod) if !pod.status.is_finished() && !self.awaits_neighbours => {}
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
        let layout = (self.assumed.is_empty() && !self.is_scheduling).then(|| desk.api.layout());
        if layout.is_some() && layout == self.retried_at {
            return;
        }
        self.retried_at = layout;
        self.awaits_neighbours = false;
        self.enqueue(desk, self.unschedulable.keys().copied().collect::<Vec<_>>());
    }

    pub(super) fn schedule(&mut self, desk: &mut Desk) {
        self.is_scheduling = false;
        while let Some(id) = self.queue.pop_first() {
            let is_due =
                |pod: &&Pod| pod.node.is_none() && pod.deletion.is_none() && !self.is_binding(id);
            let Some(pod) = desk.api.pod(id).filter(is_due).cloned() else {
                self.unschedulable.remove(&id);
                continue;
            };
            let (node, provisions) = match self.choose(desk, &pod) {
                Ok(choice) => choice,
                Err(reasons) => {
                    self.refuse(desk, &pod, reasons);
                    continue;
                }
            };
            if let Err(at) = desk.api.admit_write(desk.env, Process::Scheduler) {
                self.queue.insert(id);
                self.is_scheduling = true;
                return desk.timers.at(at, SupervisorEvent::Schedule);
            }
            self.unschedulable.remove(&id);
            if provisions.is_empty() {
                bind(desk, id, node);
            } else {
                self.assume(desk, id, node, provisions);
            }
        }
    }

    /// Upstream's `checkBindings`. A pod whose wait has failed comes here once more, after its backoff.
    pub(super) fn check_binding(&mut self, desk: &mut Desk, id: PodId) {
        let Some(Assumed { node, until }) = self.assumed.remove(&id) else {
            return self.enqueue(desk, [id]);
        };
        let Some(pod) = desk.api.pod(id).filter(|pod| pod.deletion.is_none()) else {
            return;
        };
        let is_on_course = |key| {
            desk.api
                .claim(key)
                .is_some_and(|claim| match desk.api.volume_of_claim(claim) {
                    Some(volume) => volume.spec.nodes.contains(node),
                    None => claim.phase == ClaimPhase::Pending && claim.selected_node == Some(node),
                })
        };
        let may_go_on = desk.api.node(node).is_some() && pod.claim_keys().all(is_on_course);
        if may_go_on && desk.api.claims().are_bound(pod) {
            return bind(desk, id, node);
        }
        if may_go_on && desk.env.now() < until {
            self.assumed.insert(id, Assumed { node, until });
        } else {
            let error = Failure::BindingVolumes {
                has_timed_out: may_go_on,
            }
            .into();
            let event = Record::event(Source::Scheduler, Reason::FailedScheduling, pod.subject());
            desk.env
                .emit(event.detail(Detail::Error { error }).because(pod.cause));
        }
        desk.timers.after(
            &desk.env.clock,
            BINDING_POLL,
            SupervisorEvent::CheckBinding(id),
        );
    }

    fn enqueue(&mut self, desk: &mut Desk, pods: impl IntoIterator<Item = PodId>) {
        self.queue.extend(pods);
        if !self.is_scheduling {
            self.schedule(desk);
        }
    }

    fn assume(&mut self, desk: &mut Desk, id: PodId, node: NodeId, provisions: Vec<Provision>) {
        for Provision { claim, existing } in provisions {
            match existing {
                Some(name) => desk.api.bind_claim(desk.env, claim, name),
                None => desk
                    .api
                    .update_claim(desk.env, claim, |claim| claim.selected_node = Some(node)),
            }
        }
        let until = desk.env.now() + desk.settings.scheduler.bind_timeout;
        self.assumed.insert(id, Assumed { node, until });
        desk.timers.after(
            &desk.env.clock,
            BINDING_POLL,
            SupervisorEvent::CheckBinding(id),
        );
    }

    fn refuse(&mut self, desk: &mut Desk, pod: &Pod, reasons: Vec<Refusal>) {
        let needs_neighbour = |reason: &Refusal| {
            matches!(
                reason,
                Refusal::Nodes {
                    misfit: Misfit::PodAffinity | Misfit::Spread,
                    ..
                }
            )
        };
        self.awaits_neighbours |= reasons.iter().any(needs_neighbour);
        let asked = reasons.iter().map(|reason| match reason {
            Refusal::Nodes { count, .. } => Some(*count),
            Refusal::Claim { .. } => None,
        });
        let nodes = asked
            .sum::<Option<u32>>()
            .unwrap_or_else(|| desk.api.nodes().count() as u32);
        let detail = Detail::Unschedulable { nodes, reasons };
        if self.unschedulable.insert(pod.id, detail.clone()).as_ref() != Some(&detail) {
            let record = Record::new(Source::Scheduler, What::PodUnschedulable, pod.subject())
                .because(pod.cause);
            let record = desk.env.emit(record.detail(detail.clone()));
            let event = Record::event(Source::Scheduler, Reason::FailedScheduling, pod.subject());
            desk.env.emit(event.detail(detail).because(record));
        }
    }

    /// A node drawn evenly from those that fit. The draws are the pod's own and the same at every try.
    fn choose(
        &mut self,
        desk: &mut Desk,
        pod: &Pod,
    ) -> Result<(NodeId, Vec<Provision>), Vec<Refusal>> {
        volumes::check_claims(desk.api, pod).map_err(|refusal| vec![refusal])?;
        let nodes = desk.env.catalog.nodes.len();
        let address = desk.env.catalog.pods[pod.id].address;
        let draws = desk.env.choices.fixed(PLACEMENT, address);
        let pick =
            |draw: usize, among: usize| scale(draws.with(draw as u64).0, among as u64) as usize;
        let first = pod.tied_to.unwrap_or_else(|| {
            NodeId(
                desk.env
                    .choices
                    .pick(PLACEMENT, address, nodes as u64, pick(0, nodes) as u64)
                    as u32,
            )
        });
        let env: &Env = desk.env;
        let cluster = Snapshot {
            env,
            api: desk.api,
            settings: desk.settings,
            assumed: &self.assumed,
        };
        if let Some(last) = &mut self.last_refusal
            && !env.clock.is_polling()
            && let Some(reasons) = last.reasons_for(cluster, pod)
        {
            return Err(reasons);
        }
        let filters = Filters::new(cluster, pod);
        let others = (1..PROBES).map(|probe| NodeId(pick(probe, nodes) as u32));
        let judge = |node| {
            Some(
                filters
                    .judge(node, desk.api.node(node)?)
                    .map(|provisions| (node, provisions)),
            )
        };
        if let Some(choice) = [first]
            .into_iter()
            .chain(others)
            .find_map(|node| judge(node)?.ok())
        {
            return Ok(choice);
        }
        let mut fitting = Vec::new();
        let mut misfits = Misfits::default();
        for verdict in env.catalog.nodes.ids().map(judge) {
            misfits.push(verdict.as_ref().and_then(|own| own.as_ref().err()).copied());
            fitting.extend(verdict.and_then(Result::ok));
        }
        if fitting.is_empty() {
            let reasons = refusals::reasons(&misfits);
            self.last_refusal = LastRefusal::new(cluster, pod, misfits);
            return Err(reasons);
        }
        Ok(fitting.swap_remove(pick(PROBES, fitting.len())))
    }
}

fn bind(desk: &mut Desk, pod: PodId, node: NodeId) {
    let cause = desk.api.bind_pod(desk.env, pod, node);
    desk.env.emit(
        Record::event(
            Source::Scheduler,
            Reason::Scheduled,
            Subject::node(node).pod(pod),
        )
        .because(cause),
    );
}
