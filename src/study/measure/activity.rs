//! Which part of a wait's time is running, by what the ledger says of a pod or of a volume on a node.

use crate::analysis::ledger::{Attempts, NodeEntry, Place, PodEntry, side_of_calls};
use crate::engine::Time;
use crate::model::record::{Belief, Side, WaitReason, What};

/// Why a wait goes on. If several reasons hold at once, the greatest counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    /// Nothing is known to be under way: a loop's next tick, an eviction or a step is awaited.
    #[default]
    Idle,
    /// Something has happened that the API does not show yet.
    StatusLag,
    /// Another node keeps the volume, and is doing nothing to let it go.
    Held,
    /// The last attempt failed.
    Backoff,
    /// An attempt is in flight.
    Busy,
}

/// The positions in a wait's parts.
pub const WORK: usize = 0;
pub const BACKOFF: usize = 1;
pub const TIMERS: usize = 2;
pub const STATUS_LAG: usize = 3;

/// Whether these attempts move data or containers. An attach or a detach only waits for its calls.
pub fn is_work(what: What) -> bool {
    what.is_call()
        || side_of_calls(what) == Some(Side::Node)
        || matches!(what, What::StartContainer | What::StopContainers)
}

/// For a pod's containers, and the volumes that are its alone.
pub fn of_pod(pod: &PodEntry, now: Time) -> Activity {
    let own = pod.work.active(now).filter(|own| is_work(own.what));
    let activity = of_attempts(own);
    if pod.is_unreported {
        activity.max(Activity::StatusLag)
    } else {
        activity
    }
}

/// For a pod that waits to get the volume here.
pub fn setup(place: &Place, now: Time) -> Activity {
    let is_attached = place.controller.attached == Belief::Yes;
    // A look at the Node that came before the attach was bound to fail. What follows is the handshake.
    let is_early = |own: &Attempts| {
        let failed = own.failed.as_ref();
        own.what == What::VerifyControllerAttachedVolume
            && is_attached
            && failed.is_some_and(|failed| failed.at <= place.controller.attached_at)
    };
    let counts = |own: &&Attempts| {
        (own.is_running() && is_work(own.what))
            || (!is_early(own) && (!own.is_teardown() || moves_disk(own)))
    };
    let activity = of_attempts(place.work.active(now).filter(counts));
    let awaits_status = matches!(
        place.kubelet.wait,
        Some(WaitReason::NotAttachedYet | WaitReason::NotReportedInUse)
    );
    let verify = place.work.find(What::VerifyControllerAttachedVolume, now);
    let is_announced = is_attached && !place.work.is_running(What::DetachVolume);
    if is_announced && (awaits_status || verify.is_some()) {
        activity.max(Activity::StatusLag)
    } else {
        activity
    }
}

/// For a pod that waits for the volume to be unmounted here.
pub fn unmount(place: &Place, now: Time) -> Activity {
    let counts = |own: &&Attempts| !moves_disk(own) && (own.is_running() || own.is_teardown());
    of_attempts(place.work.active(now).filter(counts))
}

/// For whoever waits for the disk to leave this node.
pub fn teardown(place: &Place, node: &NodeEntry, now: Time) -> Activity {
    let counts = |own: &&Attempts| {
        moves_disk(own) && (own.is_teardown() || (own.is_running() && own.what.is_call()))
    };
    let detach = of_attempts(place.work.active(now).filter(counts));
    if node.is_lost() {
        detach
    } else {
        detach.max(unmount(place, now))
    }
}

/// For a pod on another node, which waits for that.
pub fn release(place: &Place, node: &NodeEntry, now: Time) -> Activity {
    let is_held = matches!(place.controller.wait, Some(WaitReason::InUse { .. }));
    let has_let_go = place.kubelet.device == Belief::No && !node.is_kubelet_down;
    match teardown(place, node, now) {
        Activity::Idle if is_held && has_let_go && !node.is_lost() => Activity::StatusLag,
        Activity::Idle => Activity::Held,
        other => other,
    }
}

/// Whether a call to attach or detach is in flight.
pub fn is_disk_moving(place: &Place) -> bool {
    let mut running = place.work.iter().filter(|own| own.is_running());
    running.any(|own| own.what.side() == Some(Side::Controller))
}

fn moves_disk(attempts: &Attempts) -> bool {
    let what = attempts.what;
    what.side().or(side_of_calls(what)) == Some(Side::Controller)
}

fn of_attempts<'a>(attempts: impl Iterator<Item = &'a Attempts>) -> Activity {
    let activity = |own: &Attempts| {
        // A node's call fails with its operation, which then speaks for it.
        let has_failed = own.failed.is_some() && own.what.side() != Some(Side::Node);
        if own.is_running() && is_work(own.what) {
            Activity::Busy
        } else if has_failed {
            Activity::Backoff
        } else {
            Activity::Idle
        }
    };
    attempts.map(activity).max().unwrap_or_default()
}
