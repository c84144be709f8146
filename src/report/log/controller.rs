//! The lines of the attach/detach controller.

use super::{Entry, Writer, structured};
use crate::model::record::{Detail, Force, Outcome, What};

pub fn entries(writer: Writer) -> Vec<Entry> {
    let record = writer.record;
    let entry = match (record.what, record.outcome, record.retry_after) {
        (What::AttachVolume | What::DetachVolume, Some(Outcome::Started), _) => started(writer),
        (What::AttachVolume | What::DetachVolume, Some(Outcome::Ok), _) => {
            Entry::info("operation_generator.go", writer.message())
        }
        (What::AttachVolume | What::DetachVolume, _, Some(delay)) => {
            let id = record.subject.volume.and_then(|volume| volume.id);
            let is_per_node = writer.settings.operations.node_in_key
                && id.is_some_and(|id| !writer.catalog.single_attach[id]);
            writer.backoff(delay, None, record.subject.node.filter(|_| is_per_node))
        }
        (What::DetachHeld, ..) => held(writer),
        _ if matches!(record.detail, Detail::MultiAttach { .. }) => conflict(writer),
        _ => return Vec::new(),
    };
    vec![entry]
}

fn started(writer: Writer) -> Entry {
    let record = writer.record;
    if !writer.settings.messages.structured_controller {
        let severity = if record.forced { 'W' } else { 'I' };
        return Entry {
            severity,
            file: "reconciler.go",
            text: writer.message(),
        };
    }
    let why = match record.detail {
        Detail::Forced {
            force: Force::Timeout,
        } => {
            ": this volume is not safe to detach, but maxWaitForUnmountDuration expired, force detaching"
        }
        Detail::Forced {
            force: Force::OutOfService,
        } => ": node has out-of-service taint, force detaching",
        _ => "",
    };
    let (message, volume) = (
        format!("attacherDetacher.{} started{why}", record.what.name()),
        writer.unique_name(),
    );
    let pairs = match record.what {
        What::AttachVolume => [("volumeName", &*volume), ("nodeName", node(writer))],
        _ => [("node", node(writer)), ("volumeName", &*volume)],
    };
    Entry::info("reconciler.go", structured(&message, &pairs))
}

/// Upstream repeats it at every pass.
fn held(writer: Writer) -> Entry {
    const HELD: &str = "Cannot detach volume because it is still mounted";
    let (volume, node) = (writer.unique_name(), node(writer));
    let text = if writer.settings.messages.structured_controller {
        structured(HELD, &[("node", node), ("volumeName", &volume)])
    } else {
        format!(
            "{HELD} for volume {:?} (UniqueName: {volume:?}) on node {node:?}",
            name(writer)
        )
    };
    Entry::info("reconciler.go", text)
}

fn conflict(writer: Writer) -> Entry {
    let names_pods =
        matches!(&writer.record.detail, Detail::MultiAttach { pods } if !pods.is_empty());
    if writer.settings.messages.structured_controller {
        let why = if names_pods {
            "used by pods"
        } else {
            "exclusively attached and can't be attached to another node"
        };
        return Entry::info(
            "reconciler.go",
            structured(&format!("Multi-Attach error: volume is already {why}"), &[]),
        );
    }
    let details = format!(
        " (UniqueName: {:?}) from node {:?} Volume is",
        writer.unique_name(),
        node(writer)
    );
    Entry {
        severity: 'W',
        file: "reconciler.go",
        text: writer.message().replacen(" Volume is", &details, 1),
    }
}

fn node<'a>(writer: Writer<'a>) -> &'a str {
    writer
        .record
        .subject
        .node
        .map_or("", |node| writer.catalog.node_name(node))
}

fn name<'a>(writer: Writer<'a>) -> &'a str {
    writer
        .record
        .subject
        .volume
        .map_or("", |volume| writer.catalog.text(volume.name))
}
