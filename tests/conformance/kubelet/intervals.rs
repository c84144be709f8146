//! The intervals that are measured in every case of the kubelet lab.
//!
//! None spans the start or the stop of a container, whose time is the runtime's and no timer's.

use volsim::internal::model::record::What::{self, *};

use super::Fact;
use super::Kind::{self, *};
use crate::story::Story;

/// What the two ends of an interval must have in common.
#[derive(Clone, Copy)]
enum Same {
    Pod,
    Node,
    /// The volume, and the node.
    Mount,
}

/// An interval ends at a fact of its second kind, and begins at the latest fact of its first kind that no
/// earlier such end has used.
#[rustfmt::skip]
const INTERVALS: &[(&str, Kind, Kind, Same)] = &[
    ("pod created → volumes mounted", Saw(PodCreated), Ok(WaitForAttachAndMount), Same::Pod),
    ("container started → Running", Ok(StartContainer), Saw(PodRunning), Same::Pod),
    ("pod created → in volumesInUse", Saw(PodCreated), InUse(true), Same::Node),
    ("in volumesInUse → attachment verified", InUse(true), Ok(VerifyControllerAttachedVolume), Same::Mount),
    ("attach starts → attached", Started(AttachVolume), Ok(AttachVolume), Same::Mount),
    ("mount wait starts → gives up", Started(WaitForAttachAndMount), TimedOut(WaitForAttachAndMount), Same::Pod),
    ("mount wait gives up → starts again", TimedOut(WaitForAttachAndMount), Started(WaitForAttachAndMount), Same::Pod),
    ("mounted → update visible", Ok(MountVolume), Remounted, Same::Mount),
    ("update visible → next update visible", Remounted, Remounted, Same::Mount),
    ("container fails to start → fails again", Failed(StartContainer), Failed(StartContainer), Same::Pod),
    ("pod deleted → stop signal", Saw(PodDeleted), Signalled, Same::Pod),
    ("pod deleted in its mount wait → gone", Cancelled, Saw(PodGone), Same::Pod),
    ("stop signal → kill", Signalled, Killed, Same::Pod),
    ("status shows it stopped → pod gone", Saw(PodStopped), Saw(PodGone), Same::Pod),
    ("unmounted → pod gone", Ok(UnmountVolume), Saw(PodGone), Same::Pod),
    ("pod gone → directory removed", Saw(PodGone), Saw(PodDirectoryRemoved), Same::Pod),
    ("unmounted → directory removed", Ok(UnmountVolume), Saw(PodDirectoryRemoved), Same::Pod),
    ("unmounted → unstage starts", Ok(UnmountVolume), Started(UnmountDevice), Same::Mount),
    ("unstaged → out of volumesInUse", Ok(UnmountDevice), InUse(false), Same::Mount),
    ("out of volumesInUse → detach starts", InUse(false), Started(DetachVolume), Same::Mount),
    ("status shows it stopped → forced detach", Saw(PodStopped), ForcedDetach, Same::Node),
    ("detach starts → detached", Started(DetachVolume), Ok(DetachVolume), Same::Mount),
    ("kubelet starts → mounted again", KubeletStarted, Ok(MountVolume), Same::Node),
    ("kubelet starts → unmount starts", KubeletStarted, Started(UnmountVolume), Same::Node),
    ("kubelet starts → out of volumesInUse", KubeletStarted, InUse(false), Same::Node),
];

/// Adds the intervals that end at `fact`.
pub(super) fn add(story: &mut Story, earlier: &[Fact], fact: &Fact) {
    let latest = |same: Same, is_wanted: &dyn Fn(Kind) -> bool| {
        earlier
            .iter()
            .rfind(|other| is_wanted(other.kind) && same.holds(other, fact))
    };
    for &(name, from, to, same) in INTERVALS.iter().filter(|interval| interval.2 == fact.kind) {
        let start =
            latest(same, &|kind| kind == from || kind == to).filter(|start| start.kind == from);
        story.interval(name, start.map(|start| start.at), fact.at);
    }
    if let TimedOut(call) = fact.kind
        && call.is_call()
    {
        let start = latest(Same::Mount, &|kind| kind == Started(call));
        story.interval("CSI call → deadline", start.map(|start| start.at), fact.at);
    }
    // The kubelet does not log the start of a remount, so a retry is timed by the first sign of it.
    if let Some(what) = operation(fact.kind) {
        let last = latest(Same::Mount, &|kind| operation(kind) == Some(what));
        let restart = latest(Same::Node, &|kind| kind == KubeletStarted);
        if let Some(last) = last.filter(|last| restart.is_none_or(|restart| restart.at < last.at))
            && let Some(backoff) = last.backoff
        {
            story.interval(
                &format!("failure → retry, backoff {backoff} s"),
                last.at,
                fact.at,
            );
        }
    }
}

fn operation(kind: Kind) -> Option<What> {
    match kind {
        Started(what) | Ok(what) | Failed(what) => what.is_operation().then_some(what),
        Remounted => Some(MountVolume),
        _ => None,
    }
}

impl Same {
    fn holds(self, a: &Fact, b: &Fact) -> bool {
        match self {
            Self::Pod => a.pod == b.pod,
            Self::Node => a.node == b.node,
            Self::Mount => a.node == b.node && a.volume == b.volume,
        }
    }
}
