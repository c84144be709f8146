//! What there is to aim at, learnt from a run without faults.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::engine::{Span, Time};
use crate::ids::VolumeId;
use crate::model::api::{Pod, Workload, WorkloadKind};
use crate::model::cluster::Cluster;
use crate::model::record::Plugin;
use crate::scenario::{Draft, Resolved};
use crate::simulation::{Mode, Simulation};

/// How often the run is looked at. A pod that lives for less may be missed.
const GLANCE: Span = Span::from_secs(5);
const GLANCES_MAX: u64 = 200;

pub struct Survey {
    pub targets: Vec<Target>,
    pub nodes: Vec<String>,
    pub has_controller: bool,
    pub configs: Vec<Config>,
    /// How many the run had.
    pub records: u32,
}

/// A ConfigMap or a Secret.
pub struct Config {
    /// As a step's `object` names it.
    pub object: String,
    pub manifest: Value,
    /// The manifest with other values.
    pub changed: Value,
}

/// A pod, or all the pods of a workload that generates their names.
pub struct Target {
    /// The name, or a glob.
    pub name: String,
    pub namespace: String,
    pub owner: Option<Owner>,
    /// What makes a bare pod again.
    pub manifest: Option<Value>,
    pub volumes: Vec<TargetVolume>,
}

pub struct Owner {
    pub kind: WorkloadKind,
    /// As a step's `object` names it.
    pub object: String,
    pub replicas: u32,
}

/// A disk or a share.
pub struct TargetVolume {
    /// None if it is generated with the pod's name.
    pub name: Option<String>,
    pub is_csi: bool,
    pub attaches: bool,
    pub stages: bool,
    /// Whether a provisioner makes it during the run.
    pub is_provisioned: bool,
    /// A manifest of its claim at twice the size, if its class lets it grow.
    pub grown_claim: Option<Value>,
}

impl Survey {
    /// The manifests that it gives are `draft`'s.
    pub fn of(resolved: &Resolved, draft: &Draft) -> Self {
        let (plan, documents) = (&resolved.plan, draft.to_documents());
        let bare: BTreeMap<_, _> = documents.iter().filter_map(bare_pod).collect();
        let mut simulation = Simulation::new(
            plan.clone(),
            Mode {
                seed: resolved.seed,
                poll: false,
            },
        );
        let mut targets = BTreeMap::new();
        let gap = GLANCE.max(Span::from_nanos(plan.duration.nanos() / GLANCES_MAX));
        for glance in 0..=plan.duration.nanos().div_ceil(gap.nanos()) {
            simulation.run_until(Time::START + gap * glance, &mut ());
            let cluster = &simulation.cluster;
            for pod in telling_pods(cluster) {
                let target = Target::of(cluster, pod, &bare);
                targets.insert((target.namespace.clone(), target.name.clone()), target);
            }
        }
        Self {
            targets: targets.into_values().collect(),
            nodes: plan
                .nodes
                .values()
                .map(|node| plan.names.text(node.name).to_owned())
                .collect(),
            has_controller: simulation.cluster.controller.is_some(),
            records: simulation.cluster.env.record_count(),
            configs: documents.iter().filter_map(Config::of).collect(),
        }
    }

    pub fn volumes(&self) -> impl Iterator<Item = &TargetVolume> {
        self.targets.iter().flat_map(|target| &target.volumes)
    }
}

impl Config {
    fn of(manifest: &Value) -> Option<Self> {
        let (kind, field) = match manifest["kind"].as_str()? {
            "ConfigMap" => ("configmap", "data"),
            "Secret" => ("secret", "stringData"),
            _ => return None,
        };
        let (namespace, name) = key_of(manifest)?;
        let mut changed = manifest.clone();
        changed[field]
            .as_object_mut()?
            .values_mut()
            .for_each(|value| *value = "changed".into());
        Some(Self {
            object: format!("{kind}/{}", qualified(namespace, name)),
            manifest: manifest.clone(),
            changed,
        })
    }
}

impl Target {
    fn of(cluster: &Cluster, pod: &Pod, bare: &BTreeMap<(&str, &str), &Value>) -> Self {
        let catalog = &cluster.env.catalog;
        let (namespace, own_name) = (catalog.text(pod.key.namespace), catalog.text(pod.key.name));
        let workload = pod
            .owner
            .and_then(|owner| cluster.api.workload(owner.workload));
        let name = match namer(cluster, pod) {
            Some(workload) => format!("{}-*", catalog.text(workload.key.name)),
            None => own_name.to_owned(),
        };
        let owner = workload.map(|workload| Owner {
            kind: workload.spec.kind,
            object: format!(
                "{}/{}",
                kind_word(workload.spec.kind),
                qualified(namespace, catalog.text(workload.key.name))
            ),
            replicas: workload.spec.replicas,
        });
        let volumes = cluster.api.volumes_of(pod).map(|id| {
            let (volume, text) = (&cluster.env.volumes[id], catalog.volume_name(id));
            TargetVolume {
                name: (name == own_name || !text.starts_with(own_name)).then(|| text.to_owned()),
                is_csi: volume.plugin() == Plugin::Csi,
                attaches: volume.is_attachable(),
                stages: volume.is_device_mountable() && volume.storage.stages,
                is_provisioned: cluster.storage.has_created(id),
                grown_claim: grown_claim(cluster, id),
            }
        });
        let volumes = volumes.collect();
        let manifest = bare
            .get(&(namespace, own_name))
            .filter(|_| owner.is_none())
            .copied()
            .map(without_uid);
        Self {
            name,
            namespace: namespace.to_owned(),
            owner,
            manifest,
            volumes,
        }
    }

    /// As a step's `object` names it.
    pub fn object(&self) -> String {
        format!("pod/{}", qualified(&self.namespace, &self.name))
    }

    /// The same with no draw in it: of the pods that a glob matches, the oldest and the newest.
    pub fn objects(&self) -> Vec<String> {
        if !self.name.contains('*') {
            return vec![self.object()];
        }
        let glob = qualified(&self.namespace, &self.name);
        ["oldest", "newest"]
            .map(|which| format!("pod/${{{which}:{glob}}}"))
            .into()
    }

    pub fn can_scale(&self) -> bool {
        use WorkloadKind::{Deployment, ReplicaSet, StatefulSet};
        self.owner
            .as_ref()
            .is_some_and(|owner| matches!(owner.kind, Deployment | ReplicaSet | StatefulSet))
    }

    /// Actions that end it. After a deletion its successor may come back to its node, and after the others not.
    pub fn plain_moves(&self) -> Vec<Value> {
        let owner = self.owner.as_ref().filter(|_| self.can_scale());
        let scale =
            owner.map(|owner| json!({"do": "scale", "object": owner.object, "replicas": 0}));
        let others = [json!({"do": "drain", "node": self.node()})];
        [json!({"do": "delete", "object": self.object()})]
            .into_iter()
            .chain(scale)
            .chain(others)
            .collect()
    }

    /// As a step's `node` names the place where it is.
    pub fn node(&self) -> String {
        format!("${{nodeOf:{}}}", qualified(&self.namespace, &self.name))
    }
}

/// Oldest first. Of the pods that share a [`Target`], the newest stands for all.
fn telling_pods(cluster: &Cluster) -> impl Iterator<Item = &Pod> {
    cluster.api.pods().filter(|pod| {
        namer(cluster, pod).is_none_or(|workload| workload.pods.last() == Some(&pod.id))
    })
}

/// The workload that generated the pod's name.
fn namer<'a>(cluster: &'a Cluster, pod: &Pod) -> Option<&'a Workload> {
    let workload = cluster.api.workload(pod.owner?.workload);
    workload.filter(|workload| workload.spec.kind != WorkloadKind::StatefulSet)
}

fn bare_pod(document: &Value) -> Option<((&str, &str), &Value)> {
    (document["kind"] == "Pod").then_some((key_of(document)?, document))
}

fn key_of(document: &Value) -> Option<(&str, &str)> {
    let metadata = &document["metadata"];
    Some((
        metadata["namespace"].as_str().unwrap_or("default"),
        metadata["name"].as_str()?,
    ))
}

/// A pod that is made again is another pod.
fn without_uid(manifest: &Value) -> Value {
    let mut manifest = manifest.clone();
    if let Some(metadata) = manifest["metadata"].as_object_mut() {
        metadata.shift_remove("uid");
    }
    manifest
}

fn qualified(namespace: &str, name: &str) -> String {
    if namespace == "default" {
        name.to_owned()
    } else {
        format!("{namespace}/{name}")
    }
}

fn kind_word(kind: WorkloadKind) -> &'static str {
    match kind {
        WorkloadKind::Deployment => "deployment",
        WorkloadKind::ReplicaSet => "replicaset",
        WorkloadKind::StatefulSet => "statefulset",
        WorkloadKind::DaemonSet => "daemonset",
        WorkloadKind::Job => "job",
    }
}

fn grown_claim(cluster: &Cluster, volume: VolumeId) -> Option<Value> {
    let (api, catalog) = (&cluster.api, &cluster.env.catalog);
    let key = api.object_of(&cluster.env, volume)?.1.spec.claim_ref?;
    let claim = api.claim(key)?;
    let mode = if claim.spec.shape.is_block {
        "Block"
    } else {
        "Filesystem"
    };
    let size = claim.size.capacity.max(1 << 30).saturating_mul(2);
    api.class(claim.spec.class)?.allows_expansion.then(|| {
        json!({
            "apiVersion": "v1",
            "kind": "PersistentVolumeClaim",
            "metadata": {"name": catalog.text(key.name), "namespace": catalog.text(key.namespace)},
            "spec": {
                "volumeMode": mode,
                "storageClassName": catalog.text(claim.spec.class),
                "resources": {"requests": {"storage": size.to_string()}},
            },
        })
    })
}
