//! A run's records as facts.

use std::collections::BTreeSet;

use volsim::internal::model::record::{Catalog, Detail, Outcome, Reason, Record, Source, What};
use volsim::internal::model::settings::ReconstructionMode;
use volsim::internal::simulation::Finished;

use super::{Fact, Kind, failure_note};

/// The facts up to the scenario's `cordon` step, which marks where the lab stopped recording.
pub(super) fn facts<'a>(records: &[Record], finished: &'a Finished) -> Vec<Fact<'a>> {
    let catalog = &finished.cluster.env.catalog;
    // The lab has no row for a wanted volume that an older kubelet finds on disk and leaves alone.
    let is_unseen = |record: &Record| {
        record.detail == Detail::Believed { uncertain: true }
            && finished.cluster.settings.reconstruction.mode != ReconstructionMode::Uncertain
    };
    let mut deleted = BTreeSet::new();
    let is_end = |record: &Record| {
        record.what == What::Step && record.message(catalog).starts_with("cordon")
    };
    let mut facts = Vec::new();
    for record in records.iter().take_while(|record| !is_end(record)) {
        if is_unseen(record)
            || (record.what == What::PodDeleted && !deleted.insert(record.subject.pod))
        {
            continue;
        }
        let is_transfer = record.what == What::AttachVolume;
        let fact = |kind, volume: Option<&'a str>| Fact {
            at: record.at.seconds(),
            kind,
            pod: record
                .subject
                .pod
                .filter(|_| !is_transfer)
                .map_or("", |pod| catalog.pod_name(pod)),
            volume: volume
                .or(record
                    .subject
                    .volume
                    .map(|volume| catalog.text(volume.name)))
                .unwrap_or(""),
            node: record
                .subject
                .node
                .map_or("", |node| catalog.node_name(node)),
            note: note(record, catalog),
            backoff: record.retry_after.map(|delay| delay.seconds()),
        };
        if let (Detail::NodeStatus { added, removed }, Some(Outcome::Ok)) =
            (&record.detail, record.outcome)
        {
            let list = if record.source == Source::Kubelet {
                Kind::InUse
            } else {
                Kind::Attached
            };
            for (volumes, is_listed) in [(added, true), (removed, false)] {
                facts.extend(
                    volumes
                        .iter()
                        .map(|&id| fact(list(is_listed), Some(catalog.volume_name(id)))),
                );
            }
        } else if let Some(kind) = kind(record) {
            if kind == Kind::Started(What::DetachVolume) && record.forced {
                facts.push(fact(Kind::ForcedDetach, None));
            }
            if record.reason == Some(Reason::Killing) {
                facts.push(fact(Kind::Signalled, None));
            }
            let fact = fact(kind, None);
            // A pod whose container cannot start is stopped by its deletion, which has no second record.
            let has_failed = |other: &Fact| {
                other.kind == Kind::Failed(What::StartContainer) && other.pod == fact.pod
            };
            if record.what == What::PodDeleted && facts.iter().any(has_failed) {
                facts.push(Fact {
                    kind: Kind::Saw(What::PodStopped),
                    note: String::new(),
                    ..fact
                });
            }
            facts.push(fact);
        }
    }
    facts
}

pub(super) fn mounts_left(finished: &Finished) -> usize {
    let machines = finished.cluster.machines.values();
    let names = &finished.cluster.env.catalog.names;
    let rows = machines.flat_map(|machine| machine.linux.mount_rows(machine.linux.host(), names));
    rows.filter(|row| row.mount_point.starts_with("/var/lib/kubelet"))
        .count()
}

fn kind(record: &Record) -> Option<Kind> {
    let is_remount = record.detail == Detail::Remount;
    Some(match (record.what, record.outcome) {
        // The lab's attacher is a stand-in that makes no calls.
        (What::ControllerPublishVolume | What::ControllerUnpublishVolume, _) => return None,
        (What::WaitForAttachAndMount, Some(Outcome::Failed)) => Kind::Cancelled,
        (What::ProcessStarted, _) => Kind::KubeletStarted,
        (What::ContainerExited, _) if matches!(record.detail, Detail::Exited { code: 137, .. }) => {
            Kind::Killed
        }
        (_, Some(Outcome::Ok)) if is_remount => Kind::Remounted,
        (what, Some(Outcome::Started)) => Kind::Started(what),
        (what, Some(Outcome::Ok)) => Kind::Ok(what),
        (what, Some(Outcome::Failed)) => Kind::Failed(what),
        (what, Some(Outcome::Timeout)) => Kind::TimedOut(what),
        (what, None) => Kind::Saw(what),
    })
}

fn note(record: &Record, catalog: &Catalog) -> String {
    match (record.reason, &record.detail) {
        (Some(reason), _) => reason.name().to_owned(),
        (_, Detail::Believed { uncertain: true }) => "uncertain".to_owned(),
        _ if record.what.is_operation() && record.error().is_some() => {
            failure_note(&record.message(catalog))
        }
        _ => String::new(),
    }
}
