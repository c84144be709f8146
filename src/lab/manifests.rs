//! A plan's objects as the API server takes them.
//!
//! They are written from the plan and not copied from the user's files, so no command, image or
//! secret value of the user's reaches the lab.

use serde_json::{Map, Value, json};

use super::image;
use crate::ids::{Name, Path};
use crate::model::api::{
    Binding, ClaimSource, ClaimSpec, ContainerSpec, Data, MountPropagation, ObjectKey, PodSpec,
    PodVolume, Projection, RestartPolicy, Role, Share, Taint, TaintEffect, Toleration, Update,
    VolumeSource, WorkloadKind, WorkloadSpec,
};
use crate::model::env::{Access, Volume};
use crate::model::record::ObjectKind;
use crate::scenario::Plan;

/// The label that names a pod's workload, as [`Manifests::owner`] spells it.
pub const OWNER: &str = "volsim-owner";

const HOSTNAME: &str = "kubernetes.io/hostname";
const SIZE: &str = "1Gi";

#[derive(Clone, Copy)]
pub struct Manifests<'a>(pub &'a Plan);

/// A kind of object that lives in a namespace.
#[derive(Clone, Copy)]
pub enum Resource {
    Pod,
    Claim,
    Data(ObjectKind),
    Workload(WorkloadKind),
}

impl<'a> Manifests<'a> {
    pub fn collection(self, resource: Resource, namespace: Name) -> String {
        let (group, plural) = match resource {
            Resource::Pod => ("api", "pods"),
            Resource::Claim => ("api", "persistentvolumeclaims"),
            Resource::Data(ObjectKind::ConfigMap) => ("api", "configmaps"),
            Resource::Data(ObjectKind::Secret) => ("api", "secrets"),
            Resource::Workload(WorkloadKind::Deployment) => ("apis/apps", "deployments"),
            Resource::Workload(WorkloadKind::StatefulSet) => ("apis/apps", "statefulsets"),
            Resource::Workload(WorkloadKind::ReplicaSet) => ("apis/apps", "replicasets"),
            Resource::Workload(WorkloadKind::DaemonSet) => ("apis/apps", "daemonsets"),
            Resource::Workload(WorkloadKind::Job) => ("apis/batch", "jobs"),
        };
        format!("/{group}/v1/namespaces/{}/{plural}", self.text(namespace))
    }

    pub fn path(self, resource: Resource, key: ObjectKey) -> String {
        let collection = self.collection(resource, key.namespace);
        format!("{collection}/{}", self.text(key.name))
    }

    pub fn owner(self, kind: WorkloadKind, name: Name) -> String {
        format!("{kind:?}.{}", self.text(name))
    }

    pub fn driver(self, volume: &Volume) -> Value {
        json!({
            "metadata": self.named(volume.label.driver),
            "spec": {"attachRequired": volume.storage.attach_required},
        })
    }

    pub fn persistent_volume(self, volume: &Volume) -> Value {
        let csi = json!({
            "driver": self.text(volume.label.driver),
            "volumeHandle": self.text(volume.label.name),
            "readOnly": volume.read_only,
        });
        json!({
            "metadata": self.named(volume.label.name),
            "spec": {"accessModes": modes(volume.access), "capacity": {"storage": SIZE}, "csi": csi},
        })
    }

    pub fn claim(self, name: Name, claim: &ClaimSpec) -> Value {
        let volume = match claim.binding {
            Binding::To(volume) => Some(&self.0.volumes[volume]),
            Binding::Provision(_) | Binding::Pending => None,
        };
        json!({
            "metadata": self.named(name),
            "spec": {
                "accessModes": modes(volume.map_or(claim.access, |volume| volume.access)),
                "resources": {"requests": {"storage": SIZE}},
                "storageClassName": "",
                "volumeName": volume.map(|volume| self.text(volume.label.name)),
            },
        })
    }

    pub fn data(self, kind: ObjectKind, name: Name, data: &Data) -> Value {
        let entry = |&(key, value): &(Name, u64)| (self.text(key).into(), value.to_string().into());
        let field = match kind {
            ObjectKind::ConfigMap => "data",
            ObjectKind::Secret => "stringData",
        };
        json!({"metadata": self.named(name), field: data.iter().map(entry).collect::<Map<_, _>>()})
    }

    pub fn pod(self, name: Name, spec: &PodSpec) -> Value {
        json!({"metadata": self.named(name), "spec": self.pod_spec(spec, None)})
    }

    pub fn workload(self, name: Name, workload: &WorkloadSpec) -> Value {
        let labels = json!({OWNER: self.owner(workload.kind, name)});
        let revision = workload.template.revision.to_string();
        let mut spec = match workload.kind {
            WorkloadKind::Deployment => {
                json!({"replicas": workload.replicas, "strategy": strategy(workload.update)})
            }
            WorkloadKind::ReplicaSet => json!({"replicas": workload.replicas}),
            WorkloadKind::StatefulSet => self.stateful_set(name, workload),
            WorkloadKind::DaemonSet => json!({"updateStrategy": strategy(workload.update)}),
            WorkloadKind::Job => json!({
                "parallelism": workload.replicas,
                "completions": workload.completions,
                "manualSelector": true,
            }),
        };
        spec["selector"] = json!({"matchLabels": labels});
        spec["template"] = json!({
            "metadata": {"labels": labels, "annotations": {"volsim/revision": revision}},
            "spec": self.pod_spec(&workload.template, Some(&labels)),
        });
        json!({"metadata": self.named(name), "spec": spec})
    }

    fn stateful_set(self, name: Name, set: &WorkloadSpec) -> Value {
        let template = |volume: &PodVolume| match &volume.source {
            VolumeSource::Claim {
                claim: ClaimSource::Template(claim),
                ..
            } => Some(self.claim(volume.name, claim)),
            _ => None,
        };
        let templates: Value = set.template.volumes.iter().filter_map(template).collect();
        json!({
            "replicas": set.replicas,
            "serviceName": self.text(name),
            "volumeClaimTemplates": templates,
            "podManagementPolicy": if set.ordered { "OrderedReady" } else { "Parallel" },
            "updateStrategy": match set.update {
                Update::OnDelete => strategy(set.update),
                Update::Rolling { .. } | Update::Recreate => json!({"type": "RollingUpdate"}),
            },
        })
    }

    pub fn taint(self, taint: &Taint) -> Value {
        json!({
            "key": self.text(taint.key),
            "value": self.text(taint.value),
            "effect": effect(taint.effect),
        })
    }

    /// `siblings` are the labels of its workload's pods.
    fn pod_spec(self, pod: &PodSpec, siblings: Option<&Value>) -> Value {
        let containers = |is_main: bool| -> Value {
            let all = pod.containers.iter();
            all.filter(|container| (container.role == Role::Main) == is_main)
                .map(|container| self.container(container, pod))
                .collect()
        };
        let security = pod.fs_group.map(|group| {
            let policy = group.on_root_mismatch.then_some("OnRootMismatch");
            json!({"fsGroup": group.group, "fsGroupChangePolicy": policy})
        });
        let tolerations = pod.tolerations.iter().map(|one| self.toleration(one));
        let volumes = pod.volumes.iter().filter_map(|one| self.volume(one));
        json!({
            "nodeName": pod.node.map(|node| self.text(self.0.nodes[node].name)),
            "affinity": self.affinity(pod, siblings),
            "tolerations": tolerations.collect::<Value>(),
            "hostNetwork": true,
            "enableServiceLinks": false,
            "restartPolicy": match pod.restart_policy {
                RestartPolicy::Always => "Always",
                RestartPolicy::OnFailure => "OnFailure",
                RestartPolicy::Never => "Never",
            },
            "terminationGracePeriodSeconds": pod.grace.seconds() as u64,
            "securityContext": security,
            "initContainers": containers(false),
            "containers": containers(true),
            "volumes": volumes.collect::<Value>(),
        })
    }

    fn affinity(self, pod: &PodSpec, siblings: Option<&Value>) -> Value {
        const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
        let nodes = pod.allowed_nodes.as_ref().map(|allowed| {
            let names = allowed.iter().map(|&id| self.text(self.0.nodes[id].name));
            let term = match names.collect::<Vec<_>>().as_slice() {
                [] => json!({"key": HOSTNAME, "operator": "DoesNotExist"}),
                names => json!({"key": HOSTNAME, "operator": "In", "values": names}),
            };
            json!({REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": [term]}]}})
        });
        let mut affinity = json!({"nodeAffinity": nodes, "podAntiAffinity": null});
        if pod.one_per_node
            && let Some(labels) = siblings
        {
            let term = json!({"labelSelector": {"matchLabels": labels}, "topologyKey": HOSTNAME});
            affinity["podAntiAffinity"] = json!({REQUIRED: [term]});
        }
        affinity
    }

    fn toleration(self, toleration: &Toleration) -> Value {
        json!({
            "key": toleration.key.map(|key| self.text(key)),
            "operator": if toleration.value.is_some() { "Equal" } else { "Exists" },
            "value": toleration.value.map(|value| self.text(value)),
            "effect": toleration.effect.map(effect),
            "tolerationSeconds": toleration.lasts.map(|lasts| lasts.seconds() as u64),
        })
    }

    fn container(self, container: &ContainerSpec, pod: &PodSpec) -> Value {
        let mounts = container.mounts.iter().map(|mount| {
            let propagation = mount.propagation.map(|propagation| match propagation {
                MountPropagation::None => "None",
                MountPropagation::HostToContainer => "HostToContainer",
                MountPropagation::Bidirectional => "Bidirectional",
            });
            json!({
                "name": self.text(pod.volumes[mount.volume].name),
                "mountPath": mount.path.display(&self.0.names).to_string(),
                "subPath": self.relative(&mount.sub_path),
                "readOnly": mount.read_only,
                "mountPropagation": propagation,
            })
        });
        json!({
            "name": self.text(container.name),
            "image": image::NAME,
            "imagePullPolicy": "Never",
            "command": image::command(container),
            "volumeMounts": mounts.collect::<Value>(),
        })
    }

    /// None for a claim template, whose volume the StatefulSet controller adds.
    fn volume(self, volume: &PodVolume) -> Option<Value> {
        let (field, source) = match &volume.source {
            VolumeSource::ConfigMap(one) | VolumeSource::DownwardApi(one) => {
                self.projection(one, "name")
            }
            VolumeSource::Secret(one) => self.projection(one, "secretName"),
            VolumeSource::Projected(all) => {
                let sources = all.iter().map(|one| {
                    let (field, source) = self.projection(one, "name");
                    json!({field: source})
                });
                ("projected", json!({"sources": sources.collect::<Value>()}))
            }
            VolumeSource::EmptyDir { memory } => {
                ("emptyDir", json!({"medium": memory.then_some("Memory")}))
            }
            VolumeSource::Claim { claim, read_only } => match claim {
                ClaimSource::Named(name) => (
                    "persistentVolumeClaim",
                    json!({"claimName": self.text(*name), "readOnly": read_only}),
                ),
                ClaimSource::Template(_) => return None,
                ClaimSource::Ephemeral(_) => unreachable!("an ephemeral volume is unsupported"),
            },
            VolumeSource::HostPath { .. } | VolumeSource::Inline { .. } => {
                unreachable!("hostPath and inline volumes are unsupported")
            }
        };
        Some(json!({"name": self.text(volume.name), field: source}))
    }

    /// The downward API writes the files that need no object, a token among them.
    fn projection(self, projection: &Projection, name_field: &str) -> (&'static str, Value) {
        match projection {
            Projection::Object {
                kind,
                name,
                items,
                optional,
            } => {
                let items: Value = items
                    .iter()
                    .map(|(key, path)| json!({"key": self.text(*key), "path": self.relative(path)}))
                    .collect();
                let field = match kind {
                    ObjectKind::ConfigMap => "configMap",
                    ObjectKind::Secret => "secret",
                };
                let name = self.text(*name);
                let source = json!({name_field: name, "items": items, "optional": optional});
                (field, source)
            }
            Projection::Files(paths) => {
                let content = json!({"fieldPath": "metadata.name"});
                let file = |path| json!({"path": self.relative(path), "fieldRef": content});
                let items: Value = paths.iter().map(file).collect();
                ("downwardAPI", json!({"items": items}))
            }
        }
    }

    fn named(self, name: Name) -> Value {
        json!({"name": self.text(name)})
    }

    fn relative(self, path: &Path) -> String {
        let parts: Vec<_> = path.iter().map(|&part| self.text(part)).collect();
        parts.join("/")
    }

    fn text(self, name: Name) -> &'a str {
        self.0.names.text(name)
    }
}

pub fn effect(effect: TaintEffect) -> &'static str {
    match effect {
        TaintEffect::NoSchedule => "NoSchedule",
        TaintEffect::PreferNoSchedule => "PreferNoSchedule",
        TaintEffect::NoExecute => "NoExecute",
    }
}

fn modes(access: Access) -> [&'static str; 1] {
    match access {
        Access::OncePod => ["ReadWriteOncePod"],
        Access::Once => ["ReadWriteOnce"],
        Access::Many | Access::Unstated => ["ReadWriteMany"],
    }
}

fn strategy(update: Update) -> Value {
    match update {
        Update::Rolling { surge, unavailable } => json!({
            "type": "RollingUpdate",
            "rollingUpdate": {"maxSurge": share(surge), "maxUnavailable": share(unavailable)},
        }),
        Update::Recreate => json!({"type": "Recreate", "rollingUpdate": null}),
        Update::OnDelete => json!({"type": "OnDelete", "rollingUpdate": null}),
    }
}

fn share(share: Share) -> Value {
    match share {
        Share::Count(count) => count.into(),
        Share::Percent(percent) => format!("{percent}%").into(),
    }
}
