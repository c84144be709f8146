//! `OrphanedDirectory`: the directory of a pod that is gone, which the orphan sweep cannot remove.

use super::leaked_mount::is_tended;
use super::{Finding, Ledger};
use crate::ids::Name;
use crate::model::cluster::Cluster;
use crate::model::record::{FindingKind, Subject};

pub fn check(cluster: &Cluster, ledger: &Ledger, findings: &mut Vec<Finding>) {
    for machine in cluster
        .machines
        .values()
        .filter(|machine| machine.is_powered())
    {
        let pods = machine.root_dir.join(Name::PODS);
        for uid in machine
            .linux
            .list(machine.linux.host(), &pods)
            .unwrap_or_default()
        {
            let Some(pod) = cluster
                .api
                .find_uid(uid)
                .filter(|&pod| cluster.api.pod(pod).is_none())
            else {
                continue;
            };
            if !is_tended(cluster, machine.id, pod, None) {
                let path = pods.join(uid);
                let path = path.display(&cluster.env.catalog.names);
                let message = format!(
                    "{path} is left of a pod that is gone, and nothing is due to remove it"
                );
                let subject = Subject::node(machine.id).pod(pod);
                findings.push(Finding::new(
                    FindingKind::OrphanedDirectory,
                    ledger.pod(pod).last,
                    subject,
                    message,
                ));
            }
        }
    }
}
