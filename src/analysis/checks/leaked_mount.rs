//! `LeakedMount`: a mount on the host that no live pod wants, and that nothing is due to remove.

use super::ledger::Moment;
use super::{Finding, Ledger, has_lasted};
use crate::ids::{Name, NodeId, Pair, PodId};
use crate::model::cluster::Cluster;
use crate::model::kubelet::{Kubelet, VolumeKey};
use crate::model::node::{Machine, Maker, Origin};
use crate::model::record::{FindingKind, Subject};

pub fn check(cluster: &Cluster, ledger: &Ledger, findings: &mut Vec<Finding>) {
    for machine in cluster
        .machines
        .values()
        .filter(|machine| machine.is_powered())
    {
        let first = findings.len();
        for mount in machine.linux.mounts(machine.linux.host()) {
            let Some((subject, since)) = machine
                .origin(mount)
                .and_then(|origin| leak(cluster, ledger, machine, origin))
            else {
                continue;
            };
            // Mounts that double come in tens of thousands.
            if has_lasted(cluster, since.0)
                && !findings[first..]
                    .iter()
                    .any(|finding| finding.subject == subject)
            {
                let path = machine.linux.mount_path(mount).unwrap_or_default();
                let path = path.display(&cluster.env.catalog.names);
                let message = format!(
                    "{path} is still mounted; no live pod wants it, and nothing is due to unmount it"
                );
                findings.push(Finding {
                    mount: Some(mount),
                    ..Finding::new(FindingKind::LeakedMount, since, subject, message)
                });
            }
        }
    }
}

fn leak(
    cluster: &Cluster,
    ledger: &Ledger,
    machine: &Machine,
    origin: Origin,
) -> Option<(Subject, Moment)> {
    let (node, made) = (machine.id, (origin.at, origin.record));
    match origin.maker {
        Maker::Machine | Maker::Operator | Maker::Kubelet => None,
        Maker::Device { volume } => {
            let pair = Pair { volume, node };
            let is_tended = cluster.is_wanted(pair)
                || cluster
                    .kubelet(node)
                    .is_some_and(|kubelet| tends_device(kubelet, pair));
            (!is_tended).then(|| {
                (
                    cluster.env.pair_subject(pair),
                    made.max(ledger.last_of_use(pair, &cluster.api)),
                )
            })
        }
        Maker::Pod { pod, volume } | Maker::SubPath { pod, volume, .. } => {
            (!is_tended(cluster, node, pod, Some(volume.name))).then(|| {
                (
                    Subject::node(node).pod(pod).volume(volume),
                    made.max(ledger.last_of_pod(pod)),
                )
            })
        }
        // It spread from a container to the host, and outlives the start that made it.
        Maker::Container { pod, .. } => {
            let mut containers = machine
                .sandbox(pod)
                .into_iter()
                .flat_map(|sandbox| &sandbox.containers);
            let is_own = containers
                .any(|container| container.is_running() && container.started_at == origin.at);
            (!is_own).then(|| (Subject::node(node).pod(pod), made))
        }
    }
}

/// Whether a pod is live, or its kubelet knows of its volume, or of any of its volumes.
pub(super) fn is_tended(cluster: &Cluster, node: NodeId, pod: PodId, volume: Option<Name>) -> bool {
    let is_it = |name| volume.is_none_or(|volume| volume == name);
    cluster.is_live(pod, node)
        || cluster.kubelet(node).is_some_and(|kubelet| {
            let mut tasks = kubelet.operations.values().map(|operation| &operation.task);
            (!kubelet.has_volume_manager() && kubelet.has_pods)
                || kubelet
                    .actual
                    .of_pod(pod)
                    .any(|(_, mount)| is_it(mount.volume.name))
                || kubelet
                    .desired
                    .of_pod(pod)
                    .any(|(_, wanted)| is_it(wanted.volume.name))
                || tasks.any(|task| task.pod == Some(pod) && is_it(task.volume.name))
        })
}

fn tends_device(kubelet: &Kubelet, pair: Pair) -> bool {
    let key = VolumeKey::Shared(pair.volume);
    let is_synced = |worker: &crate::model::kubelet::Worker| {
        worker
            .volumes
            .iter()
            .flatten()
            .any(|volume| volume.id == Some(pair.volume))
    };
    kubelet.desired.get(key).is_some()
        || kubelet
            .actual
            .get(key)
            .is_some_and(|volume| volume.device.is_some())
        || kubelet
            .operations
            .values()
            .any(|operation| operation.task.key == key)
        || (!kubelet.has_volume_manager()
            && kubelet.workers.values().any(|worker| is_synced(worker)))
}
