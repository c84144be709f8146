//! A dump's owner references, followed so that no pod is made twice.

use super::object::{Id, Kind, Object, Objects};
use super::selectors::Selector;
use crate::model::api::WorkloadKind;
use crate::yaml::{Map, Result, Warnings};

/// The kind and name of the object's controller, as its reference spells them.
fn controller(object: &Object) -> Result<Option<(&str, &str, Map<'_>)>> {
    let references = object.metadata()?.maps("ownerReferences")?;
    let mut chosen = references.first();
    for reference in &references {
        if reference.is_on("controller")? {
            chosen = Some(reference);
        }
    }
    chosen
        .map(|&fields| {
            Ok((
                fields.need("kind")?.text()?,
                fields.need("name")?.text()?,
                fields,
            ))
        })
        .transpose()
}

fn find<'a>(
    objects: &'a Objects,
    kind: WorkloadKind,
    namespace: &str,
    name: &str,
) -> Option<&'a Object> {
    objects.get(&Id::new(Kind::Workload(kind), namespace, name))
}

/// The Deployment that a ReplicaSet belongs to, if the files have it.
fn deployment_of<'a>(set: &Object, objects: &'a Objects) -> Result<Option<&'a Object>> {
    Ok(match controller(set)? {
        Some(("Deployment", name, _)) => {
            find(objects, WorkloadKind::Deployment, &set.id.namespace, name)
        }
        _ => None,
    })
}

/// Whether another workload stands for this one: a Deployment for its ReplicaSets, and a running Job
/// for its CronJob.
pub fn is_folded(workload: &Object, objects: &Objects) -> Result<bool> {
    if !workload.is_cron_job() {
        return Ok(deployment_of(workload, objects)?.is_some());
    }
    let Id {
        kind,
        namespace,
        name,
    } = &workload.id;
    let later = objects.range(workload.id.clone()..).map(|entry| entry.1);
    for job in later.take_while(|job| {
        job.id.kind == *kind && job.id.namespace == *namespace && job.id.name.starts_with(name)
    }) {
        if matches!(controller(job)?, Some(("CronJob", owner, _)) if owner == name) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether it is a pod, or a workload that makes pods of its own.
pub fn is_user(object: &Object, objects: &Objects) -> Result<bool> {
    Ok(object.id.kind == Kind::Pod || (object.pod()?.is_some() && !is_folded(object, objects)?))
}

/// The workload among `objects` that a pod belongs to.
pub fn of_pod<'a>(
    pod: &Object,
    objects: &'a Objects,
    warnings: &mut Warnings,
) -> Result<Option<(WorkloadKind, &'a str)>> {
    let Some((word, name, reference)) = controller(pod)? else {
        return Ok(None);
    };
    let namespace = &pod.id.namespace;
    let mut owner = None;
    if let Some(Kind::Workload(kind)) = Kind::from_word(word) {
        owner = find(objects, kind, namespace, name);
        if kind == WorkloadKind::ReplicaSet {
            owner = match owner {
                Some(set) => deployment_of(set, objects)?.or(owner),
                None => deployment_by_name(pod, name, objects)?,
            };
        }
    }
    match owner.map(|owner| &owner.id) {
        Some(Id {
            kind: Kind::Workload(kind),
            name,
            ..
        }) => Ok(Some((*kind, name))),
        _ => {
            if word != "Node" {
                warnings.add(
                    reference.node,
                    format!(
                        "a pod's {word} is not in the files, so nothing replaces the pod once it is deleted"
                    ),
                );
            }
            Ok(None)
        }
    }
}

/// `kubectl get deploy,pods` leaves the ReplicaSets out, but they are named `DEPLOYMENT-HASH`.
fn deployment_by_name<'a>(
    pod: &Object,
    set: &str,
    objects: &'a Objects,
) -> Result<Option<&'a Object>> {
    let found = set
        .rsplit_once('-')
        .and_then(|(name, _)| find(objects, WorkloadKind::Deployment, &pod.id.namespace, name));
    let Some(deployment) = found else {
        return Ok(None);
    };
    let selects = Selector::of_labels(deployment.spec()?.map("selector")?)?
        .matches_labels(pod.metadata()?.map("labels")?);
    Ok(selects.then_some(deployment))
}

/// The kind of workload that made a pod, whether or not the files have it.
pub fn maker(pod: &Object) -> Result<Option<WorkloadKind>> {
    Ok(
        match controller(pod)?.and_then(|(word, ..)| Kind::from_word(word)) {
            Some(Kind::Workload(kind)) => Some(kind),
            _ => None,
        },
    )
}
