//! What a controller recording and a simulated run both tell, as one kind of list.

use std::collections::BTreeMap;

use volsim::internal::engine::Span;
use volsim::internal::model::record::{
    Catalog, Detail, Failure, Outcome, Reason, Record, Source, What,
};

use crate::lab::Row;

/// A name that does not apply is empty.
#[derive(Clone, Debug)]
pub struct Fact {
    pub at: f64,
    pub kind: Kind,
    pub node: String,
    pub volume: String,
    pub pod: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    // What the script does, which the controller reacts to.
    PodChanged,
    NoLongerInUse,
    /// The attacher wrote a result or an error into a VolumeAttachment.
    Answered,
    Attached(bool),
    NodeSilent,
    NodeDeleted,
    ControllerKilled,
    ControllerStarted,

    // What the controllers do.
    Started(Operation),
    Succeeded,
    Failed {
        why: &'static str,
        backoff: f64,
    },
    /// The periodic check found the attachment gone.
    Lost,
    AttachmentCreated,
    AttachmentDeleted,
    AttachmentGone,
    /// It was added to `volumesAttached`, or removed.
    Listed(bool),
    NotReady,
    Tainted(String),
    Evicted,
    Collected,
    Event(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Attach,
    Detach,
    ForcedDetach,
}

pub const OUT_OF_SERVICE: &str = "out-of-service:NoExecute";
const TAINT_PREFIX: &str = "node.kubernetes.io/";

/// The facts by time, except that those from watches keep the API server's order among themselves.
pub fn of_recording(rows: &[Row]) -> Vec<Fact> {
    // A new Node is tainted until its first status, which is no part of any case.
    let first_pod = rows
        .iter()
        .position(|row| row.what == "pod.create")
        .expect("every case has a pod");
    let mut rows: Vec<_> = rows[first_pod..].iter().collect();
    let version = |row: &Row| row.more.get("rv").and_then(|version| version.as_u64());
    let mut watched: Vec<_> = rows
        .iter()
        .copied()
        .filter(|row| version(row).is_some())
        .collect();
    watched.sort_by_key(|row| version(row));
    let mut watched = watched.into_iter();
    for row in rows.iter_mut().filter(|row| version(row).is_some()) {
        *row = watched.next().unwrap();
    }
    let fact = |row: &Row, kind| {
        // The script's own rows name only the pod.
        let pod = rows
            .iter()
            .find(|other| other.source == "pod" && other.pod == row.pod);
        let Row { node, volume, .. } = pod
            .filter(|_| row.source != "log" || row.volume.is_empty())
            .map_or(row, |pod| pod);
        Fact {
            at: row.t,
            kind,
            node: node.clone(),
            volume: volume.clone(),
            pod: row.pod.clone(),
        }
    };
    rows.iter()
        .flat_map(|row| kinds_of_row(row).into_iter().map(|kind| fact(row, kind)))
        .collect()
}

fn kinds_of_row(row: &Row) -> Vec<Kind> {
    let message = row.message.as_str();
    let kind = match (row.source.as_str(), row.what.as_str()) {
        ("log", _) => return kind_of_log_line(message).into_iter().collect(),
        ("lab", "pod.create" | "pod.delete" | "pod.force-delete" | "pod.end") => Kind::PodChanged,
        ("lab", "node.set") if message == "alive=false" => Kind::NodeSilent,
        ("lab", "controller.kill") => Kind::ControllerKilled,
        ("lab", "controller.start") => Kind::ControllerStarted,
        ("pod", "deleted") => Kind::PodChanged,
        ("pod", "containers") if message == "stopped" => Kind::PodChanged,
        ("node", "volumesInUse.remove") => Kind::NoLongerInUse,
        ("node", "volumesAttached.add") => Kind::Listed(true),
        ("node", "volumesAttached.remove") => Kind::Listed(false),
        ("node", "ready") if message != "True" => Kind::NotReady,
        // The controller can act on this taint before the recorder's watch shows it.
        ("lab", "node.out-of-service") => Kind::Tainted(OUT_OF_SERVICE.to_owned()),
        ("node", "taint.add") if !message.ends_with(OUT_OF_SERVICE) => {
            Kind::Tainted(message.trim_start_matches(TAINT_PREFIX).to_owned())
        }
        ("node", "deleted") => Kind::NodeDeleted,
        ("attachment", "created") => Kind::AttachmentCreated,
        ("attachment", "deleting") => Kind::AttachmentDeleted,
        ("attachment", "deleted") => Kind::AttachmentGone,
        ("attachment", "attached") if message == "true" => {
            return vec![Kind::Answered, Kind::Attached(true)];
        }
        ("attachment", "attached") => Kind::Attached(false),
        ("attachment", "attachError" | "detachError") => Kind::Answered,
        // The model raises events only on pods, and none when a planned eviction is dropped.
        ("event", reason) if !row.pod.is_empty() && !message.contains("Cancelling deletion") => {
            event(reason, message)
        }
        _ => return Vec::new(),
    };
    vec![kind]
}

fn kind_of_log_line(line: &str) -> Option<Kind> {
    let has = |text| line.contains(text);
    Some(
        if let Some((_, rest)) = line.split_once("(durationBeforeRetry ") {
            let backoff: Span = rest.split_once(')')?.0.parse().expect("a Go duration");
            Kind::Failed {
                why: why(has("timeout") || has("timed out"), has("being deleted")),
                backoff: backoff.seconds(),
            }
        } else if has("attacherDetacher.AttachVolume started") {
            Kind::Started(Operation::Attach)
        } else if has("attacherDetacher.DetachVolume started") {
            Kind::Started(if has("force detaching") {
                Operation::ForcedDetach
            } else {
                Operation::Detach
            })
        } else if has("AttachVolume.Attach succeeded") || has("DetachVolume.Detach succeeded") {
            Kind::Succeeded
        } else if has("VerifyVolumesAreAttached determined") {
            Kind::Lost
        } else if has("NoExecuteTaintManager is deleting Pod") || has("\"Deleting pod\"") {
            Kind::Evicted
        } else if has("PodGC is force deleting Pod") {
            Kind::Collected
        } else {
            return None;
        },
    )
}

pub fn of_run(records: &[Record], catalog: &Catalog) -> Vec<Fact> {
    // Every pod of this lab has one attachable volume.
    let wishes = records
        .iter()
        .filter(|record| (record.source, record.what) == (Source::Controller, What::VolumeWanted));
    let volumes: BTreeMap<_, _> = wishes
        .filter_map(|record| record.subject.pod.zip(record.subject.volume))
        .collect();
    let mut facts = Vec::<Fact>::new();
    for record in records {
        let subject = record.subject;
        let node = subject.node.map_or("", |node| catalog.node_name(node));
        let pod = subject.pod.map_or("", |pod| catalog.pod_name(pod));
        let volume = subject
            .volume
            .or_else(|| volumes.get(&subject.pod?).copied());
        let volume = volume.map_or("", |volume| catalog.text(volume.name));
        let fact = |kind, volume: &str| Fact {
            at: record.at.seconds(),
            kind,
            node: node.to_owned(),
            volume: volume.to_owned(),
            pod: pod.to_owned(),
        };
        match (&record.detail, record.outcome) {
            (Detail::NodeStatus { added, removed }, Some(Outcome::Ok)) => {
                let changes = removed
                    .iter()
                    .map(|id| (id, false))
                    .chain(added.iter().map(|id| (id, true)));
                for (&id, is_added) in changes {
                    match record.source {
                        Source::Controller => {
                            facts.push(fact(Kind::Listed(is_added), catalog.volume_name(id)))
                        }
                        _ if is_added => {}
                        _ => facts.push(fact(Kind::NoLongerInUse, catalog.volume_name(id))),
                    }
                }
            }
            (Detail::Attachment { attached, error }, _) => {
                facts.extend((*attached || error.is_some()).then(|| fact(Kind::Answered, volume)));
                facts.push(fact(Kind::Attached(*attached), volume));
            }
            // A taint's record has only its key. A condition's first taint is the NoSchedule one.
            (&Detail::Named { name }, _) if record.what == What::NodeTainted => {
                let key = catalog.text(name).trim_start_matches(TAINT_PREFIX);
                let first = Kind::Tainted(format!("{key}:NoSchedule"));
                let is_first = record.source == Source::NodeLifecycle
                    && !facts
                        .iter()
                        .any(|fact| fact.kind == first && fact.node == node);
                facts.push(fact(
                    if is_first {
                        first
                    } else {
                        Kind::Tainted(format!("{key}:NoExecute"))
                    },
                    "",
                ));
            }
            // This step's record does not say which volumes it took out.
            (&Detail::Named { name }, _) if catalog.text(name).starts_with("resetStatus node/") => {
                let listed = facts
                    .iter()
                    .filter(|fact| fact.kind == Kind::Listed(true) && fact.node == node);
                let removals: Vec<_> = listed
                    .map(|old| fact(Kind::Listed(false), &old.volume))
                    .collect();
                facts.extend(removals);
            }
            _ => facts.extend(kind_of_record(record, catalog).map(|kind| fact(kind, volume))),
        }
    }
    facts
}

fn kind_of_record(record: &Record, catalog: &Catalog) -> Option<Kind> {
    use Source::{Controller, NodeLifecycle, PodGc, Timeline};
    let is_attach = record.what == What::AttachVolume;
    Some(match (record.source, record.what) {
        (Controller, What::AttachVolume | What::DetachVolume) => match record.outcome? {
            Outcome::Started if is_attach => Kind::Started(Operation::Attach),
            Outcome::Started if record.forced => Kind::Started(Operation::ForcedDetach),
            Outcome::Started => Kind::Started(Operation::Detach),
            Outcome::Ok => Kind::Succeeded,
            // An operation that ends with its process has no backoff, and leaves no line in a log.
            Outcome::Failed | Outcome::Timeout => {
                let failure = &**record.error()?;
                let is_timeout = matches!(
                    failure,
                    Failure::AttachTimeout { .. } | Failure::DetachTimeout { .. }
                );
                let why = why(is_timeout, *failure == Failure::AttachmentDeleting);
                Kind::Failed {
                    why,
                    backoff: record.retry_after?.seconds(),
                }
            }
        },
        (_, What::PodCreated | What::PodStopped | What::PodGone) | (Timeline, What::PodDeleted) => {
            Kind::PodChanged
        }
        (Controller | NodeLifecycle, What::Event) => {
            let is_conflict = matches!(record.detail, Detail::MultiAttach { .. });
            let message = if is_conflict {
                record.message(catalog)
            } else {
                String::new()
            };
            event(record.reason.map(Reason::name)?, &message)
        }
        (NodeLifecycle, What::PodDeleted) => Kind::Evicted,
        (PodGc, What::PodDeleted) => Kind::Collected,
        (_, What::AttachmentLost) => Kind::Lost,
        (_, What::AttachmentCreated) => Kind::AttachmentCreated,
        (_, What::AttachmentDeleted) => Kind::AttachmentDeleted,
        (_, What::AttachmentGone) => Kind::AttachmentGone,
        (_, What::NodeNotReady) => Kind::NotReady,
        (_, What::NodeDeleted) => Kind::NodeDeleted,
        (Source::Kubelet, What::ProcessStopped) => Kind::NodeSilent,
        (Controller, What::ProcessStopped) => Kind::ControllerKilled,
        (Controller, What::ProcessStarted) => Kind::ControllerStarted,
        _ => return None,
    })
}

/// A Multi-Attach event keeps its text, which tells its two forms apart.
fn event(reason: &str, message: &str) -> Kind {
    let conflict = message
        .split_once("Volume is already ")
        .map(|(_, how)| how.replace(char::is_numeric, ""));
    Kind::Event(conflict.map_or_else(|| reason.to_owned(), |how| format!("{reason} ({how})")))
}

fn why(is_timeout: bool, is_being_deleted: bool) -> &'static str {
    match (is_timeout, is_being_deleted) {
        (true, _) => "timed out",
        (_, true) => "found its VolumeAttachment deleted",
        _ => "failed",
    }
}
