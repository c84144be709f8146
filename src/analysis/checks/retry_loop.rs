//! `RetryLoop`: an operation is still wanted, and has failed throughout.

use super::{Finding, Ledger, has_lasted};
use crate::ids::Pair;
use crate::model::cluster::Cluster;
use crate::model::kubelet::{Belief, VolumeKey};
use crate::model::record::{FindingKind, Record, Source, What};

pub fn check(cluster: &Cluster, ledger: &Ledger, findings: &mut Vec<Finding>) {
    for streak in ledger
        .streaks()
        .filter(|streak| has_lasted(cluster, streak.since) && streak.is_alive(cluster.env.now()))
    {
        let last = &streak.last;
        if is_wanted(cluster, last) == Some(true) {
            let delay = last
                .retry_after
                .map(|delay| format!(", now at a backoff of {delay}"))
                .unwrap_or_default();
            let error = last.error_text(&cluster.env.catalog).unwrap_or_default();
            let message = format!(
                "{} has failed {} times{delay}: {error}",
                last.what.name(),
                streak.failures
            );
            findings.push(Finding::new(
                FindingKind::RetryLoop,
                (streak.since, Some(last.id)),
                last.subject,
                message,
            ));
        }
    }
}

/// Whether the component that ran this operation would run it again.
fn is_wanted(cluster: &Cluster, record: &Record) -> Option<bool> {
    let node = record.subject.node?;
    if record.what == What::NodeStatusUpdate {
        return Some(cluster.controller.as_ref()?.is_status_due(node));
    }
    let volume = record.subject.volume?;
    if record.source == Source::Controller {
        let (controller, pair) = (
            cluster.controller.as_ref()?,
            Pair {
                volume: volume.id?,
                node,
            },
        );
        let believed = controller.actual.get(pair);
        return Some(match record.what {
            What::AttachVolume => {
                controller.desired.contains(pair)
                    && believed.is_none_or(|believed| believed.is_uncertain)
            }
            _ => !controller.desired.contains(pair) && believed.is_some(),
        });
    }
    let kubelet = cluster.kubelet(node)?;
    if !kubelet.has_volume_manager() {
        let is_syncing = kubelet
            .workers
            .get(&record.subject.pod?)
            .is_some_and(|worker| !worker.must_stop());
        return Some(is_syncing || record.what == What::UnmountVolume);
    }
    let key = match record.subject.pod {
        Some(pod) => VolumeKey::new(&cluster.env.catalog.names, pod, volume),
        None => VolumeKey::Shared(volume.id?),
    };
    let (desired, actual) = (kubelet.desired.get(key), kubelet.actual.get(key));
    Some(match (record.what, record.subject.pod) {
        (What::MountVolume, Some(pod)) => {
            let is_mounted = kubelet
                .actual
                .mount(key, pod)
                .is_some_and(|mount| mount.belief == Belief::Mounted && !mount.remount_required);
            kubelet.desired.wanted(key, pod).is_some() && !is_mounted
        }
        (What::UnmountVolume, Some(pod)) => {
            kubelet.desired.wanted(key, pod).is_none() && kubelet.actual.mount(key, pod).is_some()
        }
        (What::UnmountDevice | What::DetachVolume, _) => desired.is_none() && actual.is_some(),
        _ => desired.is_some() && actual.is_none(),
    })
}
