//! What a run comes to.

use std::collections::BTreeMap;
use std::fmt;

use super::Simulation;
use crate::analysis::checks::Finding;
use crate::analysis::ledger::{Ledger, Observer};
use crate::engine::Time;
use crate::model::cluster::Cluster;
use crate::model::record::Digest;
use crate::scenario::PodFacts;

/// A run that has ended.
pub struct Finished {
    /// As it was at the end.
    pub cluster: Cluster,
    pub ledger: Ledger,
    pub findings: Vec<Finding>,
    pub digest: Digest,
    /// What the engine dispatched.
    pub events: u64,
    /// Steps that did nothing, faults that hit nothing, and pods that fit nowhere.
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
        self.warn_of_loose_ends();
        let findings = self.checks.findings(&self.cluster, &self.ledger);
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
            digest,
            events,
            warnings,
            limit,
        }
    }

    fn warn_of_loose_ends(&mut self) {
        let (cluster, catalog) = (&self.cluster, &self.cluster.env.catalog);
        let step = |position: usize| {
            format!(
                "step {} ({})",
                position + 1,
                catalog.text(self.plan.steps[position].choices[0].text)
            )
        };
        let unfired = self.timeline.armed.iter().map(|&(index, seen)| match seen {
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
        let unplaced = cluster.api.pods().filter_map(|pod| {
            let why = cluster
                .supervisors
                .scheduler
                .refusal(pod.id)
                .filter(|_| pod.node.is_none())?;
            let record = crate::model::record::Record::new(
                crate::model::record::Source::Scheduler,
                crate::model::record::What::PodUnschedulable,
                pod.subject(),
            );
            Some(format!(
                "pod {} cannot be scheduled: {}",
                catalog.pod_name(pod.id),
                record.detail(why.clone()).message(catalog)
            ))
        });
        for warning in unfired
            .chain(unhit)
            .chain(unplaced)
            .take(100)
            .collect::<Vec<_>>()
        {
            self.warn(warning);
        }
    }
}

impl Finished {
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
