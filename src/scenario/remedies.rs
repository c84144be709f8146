//! Changes to a chart's manifests that may mend a failure of the drill. Only a run can say which does.

use std::sync::Arc;

use serde_json::{Value, json};

use super::object::{Id, Kind, Object, of_kind};
use super::pools::{self, Pool};
use super::{Culprit, Scenario, drill, workloads};
use crate::model::api::WorkloadKind;
use crate::yaml::{self, Node, Result};

pub struct Remedy {
    pub text: String,
    /// The storage profile that it needs.
    pub storage: Option<&'static str>,
    /// JSON merge patches.
    patches: Vec<(Id, Value)>,
}

impl Scenario {
    /// The smallest changes come first.
    pub fn remedies(&self, culprit: &Culprit) -> Vec<Remedy> {
        let Some(user) = self.manifests().find(|object| object.id == culprit.id) else {
            return Vec::new();
        };
        let mut all = Vec::new();
        let mut offer = |text: String, patches| {
            all.push(Remedy {
                text,
                storage: None,
                patches,
            })
        };
        let (id, own) = (&user.id, |patch: Value| vec![(user.id.clone(), patch)]);
        let recreate = json!({"type": "Recreate", "rollingUpdate": null});
        match id.kind {
            Kind::Workload(WorkloadKind::Deployment) => offer(
                format!("give {id} `strategy: {{type: Recreate}}`"),
                own(json!({"spec": {"strategy": recreate}})),
            ),
            Kind::Workload(WorkloadKind::DaemonSet) => offer(
                format!("give {id} `maxSurge: 0` and `maxUnavailable: 1`"),
                own(
                    json!({"spec": {"updateStrategy": {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}}}}),
                ),
            ),
            _ => {}
        }
        for budget in of_kind(&self.objects, Kind::Budget)
            .filter(|budget| budget.id.namespace == id.namespace)
        {
            offer(
                format!(
                    "give {} `maxUnavailable: 1`, and no `minAvailable`",
                    budget.id
                ),
                vec![(
                    budget.id.clone(),
                    json!({"spec": {"minAvailable": null, "maxUnavailable": 1}}),
                )],
            );
        }
        let claims: Vec<_> = user
            .claims()
            .into_iter()
            .map(|name| Id::new(Kind::Claim, &id.namespace, name))
            .collect();
        let with_mode = |mode: &str| {
            Vec::from_iter(
                claims
                    .iter()
                    .map(|claim| (claim.clone(), json!({"spec": {"accessModes": [mode]}}))),
            )
        };
        let is_many = matches!(id.kind, Kind::Workload(_))
            && workloads::replicas(user).is_ok_and(|replicas| replicas > 1);
        let alone = json!({"spec": {"replicas": 1, "strategy": recreate}});
        if !claims.is_empty() && id.kind == Kind::Workload(WorkloadKind::Deployment) {
            let text = format!(
                "give {id} one replica, also in any autoscaler, and `strategy: {{type: Recreate}}`"
            );
            if is_many {
                offer(text.clone(), own(alone.clone()));
            }
            offer(
                format!("{text}, and make its claims ReadWriteOnce"),
                [own(alone), with_mode("ReadWriteOnce")].concat(),
            );
        }
        if let Some(labels) = self.labels_of_sharer(user) {
            let term = json!({"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": labels}});
            let affinity = json!({"affinity": {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}});
            offer(
                format!(
                    "keep the pods of {id} with the others that mount their claim, by a required `podAffinity` to {labels} on `kubernetes.io/hostname`"
                ),
                own(of_pods(user, affinity)),
            );
        }
        offer(
            format!(
                "drop the `nodeSelector` and `nodeAffinity` of {id}, or make them fit its volumes"
            ),
            own(of_pods(
                user,
                json!({"nodeSelector": null, "affinity": {"nodeAffinity": null}}),
            )),
        );
        if let Some(containers) = without_sub_paths(user) {
            offer(
                format!("mount the whole volumes in {id}, with no `subPath`"),
                own(of_pods(user, containers)),
            );
        }
        if !claims.is_empty() {
            all.push(Remedy { text: format!("make the claims of {id} ReadWriteMany, in a class of shared filesystems such as NFS"), storage: Some("nfs"), patches: with_mode("ReadWriteMany") });
        }
        all
    }

    /// The pod labels of a workload that mounts one of the same claims. Another one comes before this one.
    fn labels_of_sharer(&self, user: &Object) -> Option<Value> {
        let claims = user.claims();
        let shares = |other: &&Object| {
            other.id.namespace == user.id.namespace
                && other.claims().iter().any(|claim| claims.contains(claim))
        };
        let sharer = self
            .objects
            .values()
            .filter(shares)
            .min_by_key(|other| other.id == user.id)?;
        let labels = sharer
            .pod_labels()
            .ok()
            .filter(|labels| !labels.is_empty())?;
        Some(labels.to_json().into())
    }

    /// The same drill, on the changed manifests.
    pub fn mended(&self, remedy: &Remedy) -> Result<Self> {
        let mut mended = self.clone();
        for (id, patch) in &remedy.patches {
            let Some(object) = self.manifests().find(|object| object.id == *id) else {
                continue;
            };
            let mut manifest = object.node.to_json();
            merge(&mut manifest, patch);
            let node = yaml::from_json("<remedy>", &manifest);
            let swap = |applied: &Node| object.node.contains(applied).then(|| node.clone());
            mended.document = super::hooks::with_manifests(&mended.document, &swap);
            Arc::make_mut(&mut mended.objects)
                .entry(id.clone())
                .and_modify(|object| object.node = node);
        }
        // The nodes were invented to suit the manifests as they were.
        if mended.spec().get("nodes").is_some() {
            let users: Vec<_> = drill::users(&mended.objects)?
                .into_iter()
                .chain(&mended.hooks)
                .collect();
            let nodes: Vec<_> = pools::invent(&users, &mended.objects)?
                .iter()
                .flat_map(Pool::entries)
                .collect();
            let spec = mended
                .spec()
                .with("nodes", yaml::from_json("<drill>", &nodes.into()));
            mended.document = mended.document.map()?.with("spec", spec);
        }
        Ok(mended)
    }
}

/// A patch of the spec of its pods.
fn of_pods(user: &Object, spec: Value) -> Value {
    match user.id.kind {
        Kind::Pod => json!({"spec": spec}),
        _ if user.is_cron_job() => {
            json!({"spec": {"jobTemplate": {"spec": {"template": {"spec": spec}}}}})
        }
        _ => json!({"spec": {"template": {"spec": spec}}}),
    }
}

fn without_sub_paths(user: &Object) -> Option<Value> {
    let mut spec = user
        .pod_spec()
        .ok()??
        .retain(|key| matches!(key, "containers" | "initContainers"))
        .to_json();
    let containers = spec
        .as_object_mut()?
        .values_mut()
        .filter_map(Value::as_array_mut)
        .flatten();
    let mounts = containers
        .filter_map(|container| container.get_mut("volumeMounts")?.as_array_mut())
        .flatten();
    let removed = mounts
        .filter_map(Value::as_object_mut)
        .flat_map(|mount| ["subPath", "subPathExpr"].map(|key| mount.remove(key)))
        .flatten()
        .count();
    (removed > 0).then_some(spec)
}

fn merge(target: &mut Value, patch: &Value) {
    let Some(changes) = patch.as_object() else {
        *target = patch.clone();
        return;
    };
    if !target.is_object() {
        *target = json!({});
    }
    for (key, change) in changes {
        merge(&mut target[key], change);
    }
}
