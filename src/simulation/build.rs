//! The cluster at time 0.

use std::sync::Arc;

use super::contexts::Outboxes;
use super::processes::Incarnations;
use super::timeline::{Later, Timeline};
use super::{Event, Mode, Simulation};
use crate::analysis::checks::Checks;
use crate::analysis::ledger::Ledger;
use crate::engine::{Address, Clock, Queue, Time, Turn};
use crate::model::api::{Api, Manifest, PodManifest};
use crate::model::cluster::Cluster;
use crate::model::controllers::Supervisors;
use crate::model::env::Env;
use crate::model::node::{Layout, Machine};
use crate::model::record::{Catalog, Digest, NodeLabel};
use crate::model::storage::Backend;
use crate::scenario::{Action, NodePlan, Plan};

impl Simulation {
    pub fn new(plan: Arc<Plan>, mode: Mode) -> Self {
        let mut simulation = Self {
            cluster: cluster(&plan, mode),
            ledger: Ledger::default(),
            checks: Checks::default(),
            queue: Queue::default(),
            timeline: Timeline::default(),
            digest: Digest::default(),
            events: 0,
            incarnations: Incarnations::new(plan.nodes.len()),
            outboxes: Outboxes::default(),
            touched: Vec::new(),
            spare: Vec::new(),
            warnings: Vec::new(),
            limit: None,
            plan: plan.clone(),
        };
        simulation.start_controller(None);
        simulation.start_attacher(None);
        for (id, node) in plan.nodes.iter() {
            if node.joins_at.is_zero() {
                simulation.start_kubelet(id, None);
            } else {
                let Cluster {
                    env,
                    storage,
                    machines,
                    ..
                } = &mut simulation.cluster;
                machines[id].power_off(env, storage);
                simulation.queue.push(
                    Time::START + node.joins_at,
                    Turn::Ordinary,
                    Event::Later(Later::PowerOn(id), None),
                );
            }
        }
        for manifest in &plan.manifests {
            simulation
                .cluster
                .api
                .apply(&mut simulation.cluster.env, manifest, None);
        }
        simulation.plan_steps();
        simulation
    }
}

fn cluster(plan: &Plan, mode: Mode) -> Cluster {
    let (names, settings) = (plan.names.clone(), plan.settings.clone());
    let label = |node: &NodePlan| NodeLabel {
        name: node.name,
        address: Address(names.hash(node.name)),
        wording: node.settings.wording(),
    };
    let catalog = Catalog {
        nodes: plan.nodes.values().map(label).collect(),
        names,
        wording: settings.wording(),
        ..Catalog::default()
    };
    let mut env = Env::new(Clock::new(mode.poll), mode.seed, catalog);
    for volume in plan.volumes.values() {
        env.add_volume(volume.clone());
    }
    let mut api = Api::new(
        &env,
        settings.clone(),
        plan.nodes.values().map(|node| &*node.settings),
    );
    let plugin_is_pod = has_plugin_pod(plan);
    let machine = |(id, node): (_, &NodePlan)| {
        let layout = Layout {
            root_dir: node.root_dir.clone(),
            symlinks: node.symlinks.clone(),
            binds: node.binds.clone(),
        };
        Machine::new(
            id,
            node.settings.clone(),
            plan.policies.clone(),
            layout,
            plugin_is_pod,
        )
    };
    Cluster {
        supervisors: Supervisors::start(&mut env, &mut api, settings.clone()),
        storage: Backend::new(plan.nodes.values().map(|node| node.attach_slots)),
        machines: plan.nodes.iter().map(machine).collect(),
        kubelets: plan.nodes.ids().map(|_| None).collect(),
        controller: None,
        attacher: None,
        settings,
        env,
        api,
    }
}

fn has_plugin_pod(plan: &Plan) -> bool {
    let applied =
        plan.steps
            .iter()
            .flat_map(|step| &step.choices)
            .filter_map(|choice| match &choice.action {
                Action::Apply(manifest) => Some(manifest),
                _ => None,
            });
    plan.manifests
        .iter()
        .chain(applied)
        .any(|manifest| match manifest {
            Manifest::Pod(PodManifest { spec, .. }) => spec.is_csi_plugin,
            Manifest::Workload { spec, .. } => spec.template.is_csi_plugin,
            _ => false,
        })
}
