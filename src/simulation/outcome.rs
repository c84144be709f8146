//! What a run comes to.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::{Simulation, Stall, StallKind};
use crate::analysis::checks::Finding;
use crate::analysis::ledger::{Ledger, Observer};
use crate::engine::Time;
use crate::model::cluster::Cluster;
use crate::model::record::Digest;
use crate::scenario::{Expect, PodFacts};

const KUBELET_PODS_MAX: usize = 110;

/// A run that has ended.
pub struct Finished {
    /// As it was at the end.
    pub cluster: Cluster,
    pub ledger: Ledger,
    pub findings: Vec<Finding>,
    /// Each is among the warnings too.
    pub stalls: Vec<Stall>,
    digest: Option<Digest>,
    /// What the engine dispatched.
    pub events: u64,
    /// Steps that did nothing, faults that hit nothing, pods that fit nowhere, and the like.
    pub warnings: Vec<String>,
    /// What cut the run short. Such a run must never be reported as healthy.
    pub limit: Option<Limit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Events,
    Pods,
    Mounts,
}

impl Simulation {
    /// Runs what is left of the plan, and judges the end.
    pub fn finish(mut self, observer: &mut impl Observer) -> Finished {
        self.run_until(Time::NEVER, observer);
        self.conclude()
    }

    /// Ends the run where it is, and judges that.
    pub fn conclude(mut self) -> Finished {
        for node in self.cluster.kubelets.ids() {
            self.with_kubelet(node, |kubelet, cx| kubelet.settle_costs(cx));
        }
        self.with_controller(|controller, cx| controller.settle_costs(cx.env));
        let stalls = self.stalls();
        self.warn_of_loose_ends(&stalls);
        let findings = self.findings();
        let Self {
            cluster,
            ledger,
            digest,
            events,
            warnings,
            limit,
            ..
        } = self;
        Finished {
            cluster,
            ledger,
            findings,
            stalls,
            digest,
            events,
            warnings,
            limit,
        }
    }

    fn warn_of_loose_ends(&mut self, stalls: &[Stall]) {
        let (cluster, catalog) = (&self.cluster, &self.cluster.env.catalog);
        let step = |position: usize| {
            format!(
                "step {} ({})",
                position + 1,
                catalog.text(self.plan.steps[position].choices[0].text)
            )
        };
        let unfired = self
            .timeline
            .armed
            .waiting()
            .into_iter()
            .map(|(index, seen)| match seen {
                0 => format!(
                    "{} never fired: no record matched its `when`",
                    step(index as usize)
                ),
                _ => format!(
                    "{} never fired: its `when` matched {seen} records, fewer than its `nth`",
                    step(index as usize)
                ),
            });
        let mut hits = BTreeMap::new();
        cluster
            .env
            .faults
            .iter()
            .for_each(|fault| *hits.entry(fault.position).or_default() += fault.hits);
        let unhit = hits
            .into_iter()
            .filter(|(_, hits): &(_, u64)| *hits == 0)
            .map(|(position, _)| format!("{} hit no call", step(position)));
        let stalled = stalls.iter().map(|stall| stall.message.clone());
        for warning in unfired
            .chain(unhit)
            .chain(stalled)
            .chain(self.unfinished_business())
            .take(100)
            .collect::<Vec<_>>()
        {
            self.warn(warning);
        }
    }
}

impl Simulation {
    /// What is amiss at the end with objects and disks, and is no finding.
    fn unfinished_business(&self) -> Vec<String> {
        let Cluster {
            env, api, storage, ..
        } = &self.cluster;
        let catalog = &env.catalog;
        let mut lines = Vec::new();
        for key in api
            .claims()
            .keys_where(|claim| claim.size.request > claim.size.capacity)
        {
            lines.push(format!(
                "claim {} has not grown to the size that it asks for",
                catalog.text(key.name)
            ));
        }
        for volume in storage
            .created()
            .filter(|&volume| api.object_of(env, volume).is_none())
        {
            lines.push(format!(
                "the disk that was provisioned as {} exists, and has no PersistentVolume",
                catalog.text(catalog.volumes[volume].name)
            ));
        }
        for name in api.volumes_to_delete() {
            lines.push(format!(
                "PersistentVolume {} is Released, and its disk has not been deleted",
                catalog.text(name)
            ));
        }
        let is_crowded = |(node, _): (_, _)| {
            api.pods_on(node)
                .filter(|pod| !pod.status.is_finished())
                .count()
                > KUBELET_PODS_MAX
        };
        if self.cluster.settings.scheduler.max_pods == 0 && api.nodes().any(is_crowded) {
            lines.push(format!("a node has more than the {KUBELET_PODS_MAX} pods that a kubelet takes by default; `scheduler.maxPods` sets a limit"));
        }
        lines
    }
}

impl Finished {
    pub fn digest(&self) -> Digest {
        self.digest
            .expect("a run that is asked for its digest keeps one")
    }

    /// The warnings, without those of a Pending pod that the scenario asks for.
    pub fn warnings_beyond(&self, expect: &Expect) -> Vec<String> {
        let catalog = &self.cluster.env.catalog;
        let is_asked_for = |stall: &&Stall| {
            let label = &catalog.pods[stall.pod];
            stall.kind == StallKind::NeverScheduled
                && expect.asks_for_pending(catalog.text(label.namespace), catalog.text(label.name))
        };
        let asked: BTreeSet<_> = self
            .stalls
            .iter()
            .filter(is_asked_for)
            .map(|stall| &stall.message)
            .collect();
        self.warnings
            .iter()
            .filter(|warning| !asked.contains(warning))
            .cloned()
            .collect()
    }

    /// One row for each pod UID, in order of creation.
    pub fn pods(&self) -> Vec<PodFacts<'_>> {
        let (api, catalog) = (&self.cluster.api, &self.cluster.env.catalog);
        let row = |(id, label): (_, &crate::model::record::PodLabel)| {
            let history = api.history(id)?;
            Some(PodFacts {
                name: catalog.text(label.name),
                namespace: catalog.text(label.namespace),
                node: history.node.map(|node| catalog.node_name(node)),
                status: api.pod(id).map_or("Gone", |pod| pod.status_word()),
                created: Some(history.created),
                running: history.running,
                deleted: history.deleted,
                gone: history.gone,
                restarts: history.restarts.into(),
            })
        };
        catalog.pods.iter().filter_map(row).collect()
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = match self {
            Self::Events => "events",
            Self::Pods => "pods",
            Self::Mounts => "mounts",
        };
        write!(
            f,
            "the run was cut short by its limit on {key}; shorten it, or raise the setting `limits.{key}`"
        )
    }
}
