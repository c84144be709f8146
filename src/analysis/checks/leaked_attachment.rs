//! `LeakedAttachment`: a disk is attached where no live pod wants it, and nothing is due to detach it.

use super::{Finding, Ledger};
use crate::ids::Pair;
use crate::model::cluster::Cluster;
use crate::model::env::Process;
use crate::model::kubelet::VolumeKey;
use crate::model::record::FindingKind;
use crate::model::settings::AttachOwner;
use crate::model::storage::Change;

pub fn check(cluster: &Cluster, ledger: &Ledger, findings: &mut Vec<Finding>) {
    for (pair, _) in cluster.storage.links().iter() {
        if cluster.machines[pair.node].is_powered()
            && !is_tended(cluster, pair)
            && !cluster.is_wanted(pair)
        {
            let catalog = &cluster.env.catalog;
            let (volume, node) = (
                catalog.volume_name(pair.volume),
                catalog.node_name(pair.node),
            );
            let message = format!(
                "{volume} is still attached to {node}; no live pod wants it there, and nothing is due to detach it"
            );
            let since = ledger
                .last_of_attachment(pair)
                .max(ledger.last_of_use(pair, &cluster.api));
            findings.push(Finding::new(
                FindingKind::LeakedAttachment,
                since,
                cluster.env.pair_subject(pair),
                message,
            ));
        }
    }
}

fn is_tended(cluster: &Cluster, pair: Pair) -> bool {
    let (kubelet, key) = (cluster.kubelet(pair.node), VolumeKey::Shared(pair.volume));
    // A hold without a timer ends when a kubelet that can be heard lets go of the volume.
    let can_be_released = kubelet.is_some()
        && cluster.api.is_reachable(Process::Kubelet(pair.node))
        && cluster.api.node(pair.node).is_some();
    let by_controller = cluster.controller.as_ref().is_some_and(|controller| {
        controller.desired.contains(pair)
            || controller
                .actual
                .get(pair)
                .is_some_and(|believed| believed.held != Some(None) || can_be_released)
    });
    let by_kubelet = kubelet
        .filter(|kubelet| kubelet.settings.attach.owner != AttachOwner::Controller)
        .is_some_and(|kubelet| {
            let mut volumes = kubelet
                .workers
                .values()
                .filter(|_| !kubelet.has_volume_manager())
                .flat_map(|worker| worker.volumes.iter().flatten());
            kubelet.actual.get(key).is_some()
                || kubelet
                    .operations
                    .values()
                    .any(|operation| operation.task.key == key)
                || volumes.any(|volume| volume.id == Some(pair.volume))
        });
    by_controller
        || by_kubelet
        || (cluster.attacher.is_some()
            && cluster
                .api
                .attachments()
                .get(pair)
                .is_some_and(|attachment| attachment.deleting))
        || cluster
            .storage
            .calls
            .pending_work()
            .any(|(_, work)| *work == (Change::Detach, pair))
}
