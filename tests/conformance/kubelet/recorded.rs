//! A recording's rows as facts.

use std::collections::BTreeSet;

use volsim::internal::model::record::What::{self, *};

use super::Kind::{self, *};
use super::{Fact, failure_note};
use crate::lab::Row;

/// The scenarios' name for the CSI volume, which the lab names after the case.
pub(super) const DISK: &str = "disk";

/// How late a row can be, in seconds.
const LOG_DELAY: f64 = 0.1;

/// What must be remembered to read the next row.
#[derive(Default)]
struct Reader<'a> {
    /// The pods' volumes that this run of the kubelet has set up.
    mounted: BTreeSet<(&'a str, &'a str)>,
    /// Those whose files were written since their last SetUp.
    written: BTreeSet<(&'a str, &'a str)>,
    running: BTreeSet<&'a str>,
    deleted: BTreeSet<&'a str>,
}

pub(super) fn facts(rows: &[Row]) -> Vec<Fact<'_>> {
    let (mut reader, mut facts) = (Reader::default(), Vec::new());
    for row in rows {
        for kind in reader.kinds(row) {
            let note = match (kind, row.what.as_str()) {
                (Saw(Event), reason) => reason.to_owned(),
                (_, "op.failed") => failure_note(&row.message),
                (_, "reconstruct.uncertain") => "uncertain".to_owned(),
                _ => String::new(),
            };
            let volume = match kind {
                Failed(StartContainer) => "",
                _ if row.volume.starts_with("disk-") => DISK,
                _ => &row.volume,
            };
            // Only some releases log the pod for which a volume is attached.
            let is_transfer =
                matches!(kind, Started(what) | Ok(what) | Failed(what) if what == AttachVolume);
            let pod = if is_transfer { "" } else { &row.pod };
            let backoff = row
                .more
                .get("retry_after")
                .and_then(|seconds| seconds.as_f64());
            let fact = Fact {
                at: row.t,
                kind,
                pod,
                volume,
                node: &row.node,
                note,
                backoff,
            };
            facts.insert(place(&facts, &fact), fact);
        }
    }
    facts
}

/// Two rows are written late, and go before the end of the operation that they belong to: the reconciler
/// logs a start after it has begun, and the mock finds out by polling that a call was abandoned.
fn place(facts: &[Fact], late: &Fact) -> usize {
    let is_end = |fact: &Fact| match (late.kind, fact.kind) {
        (Started(started), Ok(ended) | Failed(ended)) => started == ended && late.pod == fact.pod,
        (TimedOut(call), Failed(_)) => call.is_call(),
        _ => false,
    };
    let recent = facts
        .iter()
        .enumerate()
        .rev()
        .take_while(|(_, fact)| late.at - fact.at < LOG_DELAY);
    let mut ends = recent
        .filter(|(_, fact)| !late.volume.is_empty() && fact.volume == late.volume && is_end(fact));
    ends.next().map_or(facts.len(), |(index, _)| index)
}

pub(super) fn mounts_left(rows: &[Row]) -> usize {
    let count = |what| {
        rows.iter()
            .filter(|row| row.source == "mount" && row.what == what)
            .count()
    };
    count("mounted") - count("unmounted")
}

impl<'a> Reader<'a> {
    fn kinds(&mut self, row: &'a Row) -> Vec<Kind> {
        match (row.source.as_str(), row.what.as_str()) {
            // The model has no images, and creates a container as it starts it.
            ("event", "Pulled" | "Created") => vec![],
            ("event", "Failed") => vec![Saw(Event), Failed(StartContainer)],
            ("event", "Started") => vec![Saw(Event), Ok(StartContainer)],
            ("event", "Killing") => vec![Saw(Event), Signalled],
            ("event", _) => vec![Saw(Event)],
            ("csi", _) => vec![call(&row.what)],
            ("api", "pod.terminating") if row.message.contains("terminated:Error") => {
                [Killed].into_iter().chain(self.kind(row)).collect()
            }
            (_, "detach.forced") => vec![ForcedDetach, Started(DetachVolume)],
            _ => self.kind(row).into_iter().collect(),
        }
    }

    fn kind(&mut self, row: &'a Row) -> Option<Kind> {
        let (mount, message) = ((row.pod.as_str(), row.volume.as_str()), &row.message);
        Some(match row.what.as_str() {
            "pod.create" => Saw(PodCreated),
            "pod.delete" | "pod.force-delete" if self.deleted.insert(&row.pod) => Saw(PodDeleted),
            "pod.status" if message.contains(" running") && self.running.insert(&row.pod) => {
                Saw(PodRunning)
            }
            "pod.terminating"
                if !message.contains(" running") && self.running.remove(row.pod.as_str()) =>
            {
                Saw(PodStopped)
            }
            "pod.gone" => Saw(PodGone),
            "orphan.removed" => Saw(PodDirectoryRemoved),
            "subpath.bound" => Saw(SubPathBound),
            "kubelet.start" => {
                self.mounted.clear();
                KubeletStarted
            }
            "reconstruct.uncertain" | "reconstruct.mounted" => Ok(ReconstructVolume),
            "wait-mount.start" => Started(WaitForAttachAndMount),
            "wait-mount.done" => Ok(WaitForAttachAndMount),
            "pod.sync-failed" if message.contains("context canceled") => Cancelled,
            "pod.sync-failed" if message.contains("unmounted volumes") => {
                TimedOut(WaitForAttachAndMount)
            }
            "volumesInUse.add" => InUse(true),
            "volumesInUse.remove" => InUse(false),
            "volumesAttached.add" => Attached(true),
            "volumesAttached.remove" => Attached(false),
            "attach.start" => Started(AttachVolume),
            "attach.ok" => Ok(AttachVolume),
            "verify-attached.ok" => Ok(VerifyControllerAttachedVolume),
            "mount.start" => Started(MountVolume),
            "payload.written" => {
                self.written.insert(mount);
                return None;
            }
            // The model counts the remounts that change nothing, and has no record of them.
            "setup.ok" => match (self.mounted.insert(mount), self.written.remove(&mount)) {
                (true, _) => Ok(MountVolume),
                (false, true) => Remounted,
                (false, false) => return None,
            },
            "unmount.start" => Started(UnmountVolume),
            "teardown.ok" => Ok(UnmountVolume),
            "unmount-device.start" => Started(UnmountDevice),
            "unmount-device.ok" => Ok(UnmountDevice),
            "detach.start" => Started(DetachVolume),
            "detach.ok" => Ok(DetachVolume),
            "op.failed" => Failed(failed_operation(message)),
            _ => return None,
        })
    }
}

fn failed_operation(message: &str) -> What {
    let beginnings = [
        ("AttachVolume.", AttachVolume),
        ("DetachVolume.", DetachVolume),
        ("Volume ", VerifyControllerAttachedVolume),
        ("MountVolume.", MountVolume),
        ("UnmountVolume.", UnmountVolume),
        ("error cleaning subPath", UnmountVolume),
        ("UnmountDevice", UnmountDevice),
    ];
    let found = beginnings
        .into_iter()
        .find(|(beginning, _)| message.starts_with(beginning));
    found
        .unwrap_or_else(|| panic!("which operation fails with `{message}`?"))
        .1
}

fn call(row: &str) -> Kind {
    let (name, outcome) = row.split_once('.').expect("the mock writes METHOD.OUTCOME");
    let what = *What::ALL
        .iter()
        .find(|what| what.name() == name)
        .expect("the model knows every call");
    match outcome {
        "call" => Started(what),
        "ok" => Ok(what),
        "error" => Failed(what),
        _ => TimedOut(what),
    }
}
