//! The kubelet lab. Its recordings and the model's records both become [`Fact`]s, and one function
//! tells the stories of either.

mod intervals;
mod recorded;
mod simulated;

use std::collections::{BTreeMap, BTreeSet};

use volsim::internal::model::record::{Record, What};
use volsim::internal::simulation::Finished;

use crate::lab::{Lab, Recording};
use crate::story::Story;

pub struct KubeletLab;

/// The cases that do one thing many times, with a new pod each time.
const REPEATED: &[&str] = &["basic", "csi-basic", "csi-handoff"];

/// The words by which failures are told apart: where an operation failed, and why.
const PHRASES: &[&str] = &[
    "MountVolume.MountDevice failed",
    "MountVolume.SetUp failed",
    "mounter.SetupAt failed",
    "error cleaning subPath mounts",
    "UnmountVolume.TearDown failed",
    "attacher.UnmountDevice failed",
    "code = Internal",
    "code = DeadlineExceeded",
    "context deadline exceeded",
    "not found",
    "not registered",
    "target is busy",
    "has not been added to the list of VolumesInUse",
    "not attached according to node status",
    "from the kubelet is not supported",
];

/// One thing that both the lab and the model can see. A name that does not apply is empty.
struct Fact<'a> {
    at: f64,
    kind: Kind,
    pod: &'a str,
    volume: &'a str,
    node: &'a str,
    /// An event's reason, or what there is to say about an outcome.
    note: String,
    backoff: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Started(What),
    Ok(What),
    Failed(What),
    TimedOut(What),
    /// A change of state that the model has a record for.
    Saw(What),
    /// A second SetUp that wrote new files.
    Remounted,
    /// A deletion ended a mount wait.
    Cancelled,
    /// A container got its stop signal.
    Signalled,
    /// A container outlasted its grace period.
    Killed,
    ForcedDetach,
    InUse(bool),
    Attached(bool),
    KubeletStarted,
}

impl Lab for KubeletLab {
    fn name(&self) -> &'static str {
        "kubelet"
    }

    fn release(&self, recording: &Recording) -> String {
        recording.rows[0].more["version"]
            .as_str()
            .expect("the first row names the release")
            .to_owned()
    }

    fn recorded(&self, recording: &Recording) -> Vec<Story> {
        tell(
            &recording.case,
            &recorded::facts(&recording.rows),
            recorded::mounts_left(&recording.rows),
        )
    }

    fn simulated(&self, case: &str, records: &[Record], finished: &Finished) -> Vec<Story> {
        let facts = simulated::facts(records, finished);
        tell(case, &facts, simulated::mounts_left(finished))
    }
}

/// A case has one story, and one more for each pod. That of a numbered pod, such as `app-3`, also holds its
/// operations.
fn tell(case: &str, facts: &[Fact], mounts_left: usize) -> Vec<Story> {
    let mut stories = BTreeMap::from([("", Story::default())]);
    let mut newest_pods = BTreeMap::new();
    for (index, fact) in facts.iter().enumerate() {
        if fact.kind == Kind::Saw(What::PodCreated) {
            newest_pods.insert(fact.node, fact.pod);
        }
        // What is done to a whole volume belongs to the newest pod of its node.
        let owner = if fact.pod.is_empty() {
            newest_pods.get(fact.node).copied()
        } else {
            Some(fact.pod)
        };
        let numbered = owner.filter(|pod| pod.ends_with(|last: char| last.is_ascii_digit()));
        let story = stories.entry(numbered.unwrap_or("")).or_insert_with(|| {
            Story::new(if REPEATED.contains(&case) {
                "each pod"
            } else {
                numbered.unwrap_or("")
            })
        });
        add(story, fact, numbered.is_some());
        // Where in the relist period a container starts is up to the runtime, and the same for any pod.
        let is_pooled = fact.kind == Kind::Saw(What::PodRunning);
        // Otherwise pods are timed apart, or a quick one and a stuck one would span one wide range.
        let name = owner.filter(|_| !is_pooled).unwrap_or("");
        let timed = stories.entry(name).or_insert_with(|| Story::new(name));
        intervals::add(timed, &facts[..index], fact);
    }
    let whole = stories.entry("").or_default();
    whole.end("mounts under the kubelet's root", mounts_left);
    whole.end("volumesInUse", listing(facts, Kind::InUse));
    whole.end("volumesAttached", listing(facts, Kind::Attached));
    stories.into_values().collect()
}

/// In a numbered pod's story its name and node are left out, so that repetitions read alike.
fn add(story: &mut Story, fact: &Fact, is_numbered: bool) {
    let (pod, node) = if is_numbered {
        ("the pod", "its node")
    } else {
        (fact.pod, fact.node)
    };
    let (what, outcome) = match fact.kind {
        Kind::Saw(What::Event) => return story.reason(pod, &fact.note),
        Kind::Saw(
            what @ (What::PodCreated | What::PodRunning | What::PodDeleted | What::PodGone),
        ) => {
            return story.end(format!("{pod} has passed {}", what.name()), true);
        }
        Kind::Saw(What::SubPathBound) => (What::SubPathBound, ""),
        // A volume that needs no attach is verified too, but the kubelet does not log the result.
        Kind::Ok(What::VerifyControllerAttachedVolume) if fact.volume != recorded::DISK => return,
        Kind::Ok(what) if !fact.volume.is_empty() => (what, "ok"),
        Kind::Failed(what) if !fact.volume.is_empty() => (what, "failed"),
        Kind::TimedOut(what) if !fact.volume.is_empty() => (what, "timed out"),
        Kind::Remounted => (What::MountVolume, "again"),
        Kind::ForcedDetach => (What::DetachVolume, "forced"),
        _ => return,
    };
    let is_for_pod = matches!(
        what,
        What::MountVolume
            | What::UnmountVolume
            | What::NodePublishVolume
            | What::NodeUnpublishVolume
    );
    let words = [
        what.name(),
        if is_for_pod { pod } else { "" },
        outcome,
        &fact.note,
    ];
    let text = words
        .into_iter()
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ");
    // An older kubelet's failed checks run beside the controller's attach, in no order that means anything.
    let is_check = fact.kind == Kind::Failed(What::VerifyControllerAttachedVolume);
    let track = format!(
        "{} on {node}{}",
        fact.volume,
        if is_check { ", while it waits" } else { "" }
    );
    story.operation(&track, text, fact.backoff);
}

/// The nodes that list the volume at the end.
fn listing(facts: &[Fact], list: fn(bool) -> Kind) -> String {
    let mut nodes = BTreeSet::new();
    for fact in facts {
        if fact.kind == list(true) {
            nodes.insert(fact.node);
        } else if fact.kind == list(false) {
            nodes.remove(fact.node);
        }
    }
    format!("{nodes:?}")
}

fn failure_note(message: &str) -> String {
    let found: Vec<_> = PHRASES
        .iter()
        .copied()
        .filter(|phrase| message.contains(phrase))
        .collect();
    format!("({})", found.join("; "))
}
