//! The cluster at time 0.

use std::sync::Arc;

use super::contexts::Outboxes;
use super::processes::Incarnations;
use super::timeline::{Later, Timeline};
use super::{Event, Mode, Simulation};
use crate::analysis::checks::Checks;
use crate::analysis::ledger::Ledger;
use crate::engine::{Address, Clock, Queue, Time, Turn};
use crate::model::api::{Api, Manifest};
use crate::model::cluster::Cluster;
use crate::model::controllers::Supervisors;
use crate::model::env::{Deciders, Env};
use crate::model::node::{Layout, Machine};
use crate::model::record::{Catalog, Digest, NodeLabel};
use crate::model::storage::Backend;
use crate::scenario::{NodePlan, Plan};

impl Simulation {
    pub fn new(plan: Arc<Plan>, mode: Mode) -> Self {
        let mut simulation = Self {
            cluster: cluster(&plan, mode),
            ledger: Ledger::default(),
            checks: Checks::default(),
            queue: Queue::default(),
            timeline: Timeline::default(),
            digest: Some(Digest::default()),
            events: 0,
            data_writes: 0,
            last_record_at: Time::START,
            incarnations: Incarnations::new(plan.nodes.len()),
            outboxes: Outboxes::default(),
            touched: Vec::new(),
            spare: Vec::new(),
            warnings: Vec::new(),
            limit: None,
            plan: plan.clone(),
            node_settings: plan
                .nodes
                .values()
                .map(|node| node.settings.clone())
                .collect(),
        };
        simulation.start_controller(None);
        simulation.start_sidecars(None);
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
                simulation.timeline.disturb(Time::START + node.joins_at);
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
                .apply(&mut simulation.cluster.env, manifest, None)
                .expect("no object is there twice");
        }
        simulation.data_writes = simulation.cluster.api.data_writes();
        simulation.plan_steps();
        simulation
    }
}

/// About how many things will have draws of their own. A table that grows to that size touches three times the memory.
fn entities(plan: &Plan) -> usize {
    /// A claim, its PersistentVolume, and its disk by itself and on a node.
    const PER_CLAIM: usize = 4;
    let of_pods = |manifest: &Manifest| match manifest {
        Manifest::Workload { spec, .. } => {
            let volumes = spec.template.volumes.iter();
            let claims = volumes.filter(|volume| volume.source.is_from_set_template());
            spec.replicas as usize * (1 + PER_CLAIM * claims.count())
        }
        _ => 1,
    };
    2 * plan.nodes.len() + plan.manifests.iter().map(of_pods).sum::<usize>()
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
    env.choices.reserve(entities(plan));
    env.deciders = Deciders::new(&plan.fix, &mut env.catalog.names);
    for volume in plan.volumes.values() {
        env.add_volume(volume.clone());
    }
    let mut api = Api::new(
        &env,
        settings.clone(),
        plan.nodes.values().map(|node| &*node.settings),
    );
    let plugin_is_pod = plan
        .all_manifests()
        .filter_map(Manifest::pod_spec)
        .any(|spec| spec.is_csi_plugin);
    let machine = |(id, node): (_, &NodePlan)| {
        let layout = Layout {
            root_dir: node.root_dir.clone(),
            symlinks: node.symlinks.clone(),
            binds: node.binds.clone(),
            attach_limit: node.attach_limit,
        };
        Machine::new(id, node.settings.clone(), layout, plugin_is_pod)
    };
    Cluster {
        supervisors: Supervisors::start(
            &mut env,
            &mut api,
            settings.clone(),
            plan.nodes.values().map(|node| node.zone).collect(),
        ),
        storage: Backend::new(plan.nodes.values().map(|node| node.attach_slots)),
        machines: plan.nodes.iter().map(machine).collect(),
        kubelets: plan.nodes.ids().map(|_| None).collect(),
        controller: None,
        sidecars: None,
        settings,
        env,
        api,
    }
}
