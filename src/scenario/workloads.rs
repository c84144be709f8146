//! Deployments, ReplicaSets, StatefulSets, DaemonSets and Jobs.

use std::sync::Arc;

use super::Glob;
use super::builder::Builder;
use super::claims::Request;
use super::limits::PODS_MAX;
use super::object::{self, Id, Kind, Object};
use crate::model::api::{Share, Update, WorkloadKind, WorkloadSpec};
use crate::yaml::{Map, Node, Result};

impl Builder<'_> {
    pub fn workload(&mut self, kind: WorkloadKind, object: &Object) -> Result<WorkloadSpec> {
        let read = match kind {
            WorkloadKind::Deployment => "template replicas strategy paused",
            WorkloadKind::ReplicaSet => "template replicas",
            WorkloadKind::StatefulSet => {
                "template replicas updateStrategy podManagementPolicy volumeClaimTemplates ordinals \
                 persistentVolumeClaimRetentionPolicy"
            }
            WorkloadKind::DaemonSet => "template updateStrategy",
            WorkloadKind::Job => "template parallelism completions suspend",
        };
        let irrelevant = "selector minReadySeconds revisionHistoryLimit progressDeadlineSeconds serviceName \
            rollbackTo templateGeneration backoffLimit backoffLimitPerIndex maxFailedIndexes activeDeadlineSeconds \
            ttlSecondsAfterFinished completionMode manualSelector podFailurePolicy podReplacementPolicy \
            successPolicy managedBy";
        let spec = object
            .workload_spec()?
            .vet(read, irrelevant, self.warnings)?;
        spec.need("template")?
            .map()?
            .vet("metadata spec", "", self.warnings)?;
        self.warn_of_gaps(object, spec)?;
        let replicas = replicas(object)?;
        let policies = [("OrderedReady", true), ("Parallel", false)];
        Ok(WorkloadSpec {
            kind,
            replicas,
            template: Arc::new(self.pod_spec(object, Some(kind))?),
            update: update(
                kind,
                object.fields().text("apiVersion")?.unwrap_or_default(),
                spec,
            )?,
            ordered: kind == WorkloadKind::StatefulSet
                && spec
                    .choice("podManagementPolicy", &policies)?
                    .unwrap_or(true),
            completions: spec.number("completions", 0..=PODS_MAX)?.unwrap_or(
                if kind == WorkloadKind::Job {
                    replicas
                } else {
                    0
                },
            ),
        })
    }

    fn warn_of_gaps(&mut self, object: &Object, spec: Map<'_>) -> Result<()> {
        if object.is_cron_job() {
            self.warnings.add(
                &object.node,
                "a CronJob's schedule is not modelled; it runs as one Job of its name, once",
            );
        }
        let gaps: [(&[&str], _, _); 5] = [
            (
                &["paused"],
                "false",
                "the Deployment rolls out all the same",
            ),
            (&["ordinals", "start"], "0", "pods are numbered from 0"),
            (
                &["updateStrategy", "rollingUpdate", "partition"],
                "0",
                "all pods are updated",
            ),
            (
                &["persistentVolumeClaimRetentionPolicy", "whenDeleted"],
                "Retain",
                "claims are kept",
            ),
            (
                &["persistentVolumeClaimRetentionPolicy", "whenScaled"],
                "Retain",
                "claims are kept",
            ),
        ];
        for (keys, usual, instead) in gaps {
            if let Some(place) = spec
                .find(keys)
                .filter(|value| value.as_text() != Some(usual))
            {
                self.warnings.add(
                    place,
                    format!("`{}` is not modelled; {instead}", keys.join(".")),
                );
            }
        }
        Ok(())
    }
}

/// The pods that it wants at once. A DaemonSet has no such number.
pub fn replicas(workload: &Object) -> Result<u32> {
    let spec = workload.workload_spec()?;
    let field = match workload.id.kind {
        Kind::Workload(WorkloadKind::DaemonSet) => return Ok(0),
        Kind::Workload(WorkloadKind::Job)
            if spec.is_on("suspend")? || workload.spec()?.is_on("suspend")? =>
        {
            return Ok(0);
        }
        Kind::Workload(WorkloadKind::Job) => "parallelism",
        _ => "replicas",
    };
    Ok(spec.number(field, 0..=PODS_MAX)?.unwrap_or(1))
}

/// The `scale` steps of a timeline: the kind, namespace and name that each acts on, and its replicas.
#[derive(Default)]
pub struct Scales(pub Vec<(Option<Kind>, String, Glob, u32)>);

impl Scales {
    /// The most pods that a workload ever wants at once.
    pub fn most(&self, workload: &Object) -> Result<u32> {
        let id = &workload.id;
        let own = self.0.iter().filter(|(kind, namespace, name, _)| {
            *kind == Some(id.kind) && *namespace == id.namespace && name.matches(&id.name)
        });
        Ok(own.map(|scale| scale.3).fold(replicas(workload)?, u32::max))
    }
}

/// A StatefulSet's claim templates, each with its name.
pub fn claim_templates(object: &Object) -> Result<Vec<(&str, Map<'_>)>> {
    if object.id.kind != Kind::Workload(WorkloadKind::StatefulSet) {
        return Ok(Vec::new());
    }
    let templates = object.spec()?.maps("volumeClaimTemplates")?.into_iter();
    templates
        .map(|template| {
            Ok((
                object::name(template.need("metadata")?.map()?.need("name")?)?,
                template,
            ))
        })
        .collect()
}

/// The claims that a StatefulSet makes for its first `count` pods.
pub fn template_claims(object: &Object, count: u32) -> Result<Vec<Request<'_>>> {
    let Id {
        namespace,
        name: set,
        ..
    } = &object.id;
    let claims = claim_templates(object)?
        .into_iter()
        .flat_map(|(name, template)| {
            (0..count).map(move |ordinal| {
                (
                    Id::new(Kind::Claim, namespace, &format!("{name}-{set}-{ordinal}")),
                    template,
                )
            })
        });
    Ok(claims.collect())
}

/// The defaults are those of the manifest's own API version.
fn update(kind: WorkloadKind, version: &str, spec: Map<'_>) -> Result<Update> {
    use Share::{Count, Percent};
    let (field, other, rolls, surge, unavailable) = match (kind, version) {
        (WorkloadKind::Deployment, "extensions/v1beta1") => {
            ("strategy", "Recreate", true, Count(1), Count(1))
        }
        (WorkloadKind::Deployment, _) => ("strategy", "Recreate", true, Percent(25), Percent(25)),
        (WorkloadKind::StatefulSet | WorkloadKind::DaemonSet, _) => (
            "updateStrategy",
            "OnDelete",
            !version.ends_with("/v1beta1"),
            Count(0),
            Count(1),
        ),
        (WorkloadKind::ReplicaSet | WorkloadKind::Job, _) => return Ok(Update::OnDelete),
    };
    let strategy = spec.map(field)?.only(["type", "rollingUpdate"])?;
    if !strategy
        .choice("type", &[("RollingUpdate", true), (other, false)])?
        .unwrap_or(rolls)
    {
        return Ok(if kind == WorkloadKind::Deployment {
            Update::Recreate
        } else {
            Update::OnDelete
        });
    }
    let rolling =
        strategy
            .map("rollingUpdate")?
            .only(["maxSurge", "maxUnavailable", "partition"])?;
    let surge = rolling.get("maxSurge").map_or(Ok(surge), share)?;
    let unavailable = rolling
        .get("maxUnavailable")
        .map_or(Ok(unavailable), share)?;
    if [surge, unavailable]
        .iter()
        .all(|share| matches!(share, Count(0) | Percent(0)))
    {
        return Err(rolling.node.error(
            "`maxSurge` and `maxUnavailable` are both 0, so no pod could be replaced; raise one",
        ));
    }
    Ok(Update::Rolling { surge, unavailable })
}

fn share(node: &Node) -> Result<Share> {
    match node.text()?.strip_suffix('%') {
        Some(percent) => node.with_text(percent).number(0..=1000).map(Share::Percent),
        None => node.number(0..=PODS_MAX).map(Share::Count),
    }
}
