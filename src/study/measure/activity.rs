//! What the records say is going on with one pod, or with one volume on one node.

use crate::ids::Name;
use crate::record::{Outcome, Record, Source, What};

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
        || matches!(
            what,
            What::MountVolume
                | What::UnmountVolume
                | What::UnmountDevice
                | What::StartContainer
                | What::StopContainers
        )
}

/// A volume on a node.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    in_flight: u32,
    is_setup_failing: bool,
    is_teardown_failing: bool,
    /// The disk really is attached.
    pub has_disk: bool,
    /// The controller's attach has succeeded.
    is_announced: bool,
    /// The kubelet wants the volume, and has not yet seen it attached in the Node's status.
    is_awaited: bool,
    /// The controller waits for the volume to leave `volumesInUse`.
    is_detach_held: bool,
    is_unmounted: bool,
}

impl Place {
    pub fn observe(&mut self, record: &Record) {
        use What::*;
        count(&mut self.in_flight, record);
        match (record.what, record.outcome) {
            (
                UnmountVolume | UnmountDevice | DetachVolume | ControllerUnpublishVolume | CloudDetach,
                Some(Outcome::Failed | Outcome::Timeout),
            ) => self.is_teardown_failing = true,
            (_, Some(Outcome::Failed | Outcome::Timeout)) if is_setup(record.what) => {
                self.is_setup_failing = true
            }
            (AttachVolume, Some(Outcome::Ok)) => {
                (self.is_setup_failing, self.is_announced) = (false, record.source == Source::Controller)
            }
            (VerifyControllerAttachedVolume | MountVolume, Some(Outcome::Ok)) => {
                (self.is_setup_failing, self.is_awaited, self.is_unmounted) = (false, false, false)
            }
            (UnmountVolume | DetachVolume, Some(Outcome::Ok)) => self.is_teardown_failing = false,
            (UnmountDevice, Some(Outcome::Ok)) | (VolumeForgotten, _) => {
                (self.is_teardown_failing, self.is_unmounted) = (false, true)
            }
            (DetachVolume, Some(Outcome::Started)) => {
                (self.is_detach_held, self.is_announced, self.is_teardown_failing) = (false, false, false)
            }
            (DetachHeld, _) => self.is_detach_held = true,
            (VolumeWanted, _) if record.source == Source::Kubelet => self.is_awaited = true,
            (VolumeWanted, _) => self.is_detach_held = false,
            (VolumeUnwanted, _) => self.is_setup_failing = false,
            (DiskAttached | DiskDetached, _) => self.has_disk = record.what == DiskAttached,
            _ => {}
        }
    }

    /// For a pod that waits to get the volume here.
    pub fn setup(&self) -> Activity {
        match self {
            Self { in_flight: 1.., .. } => Activity::Busy,
            Self { is_setup_failing: true, .. } => Activity::Backoff,
            Self { is_announced: true, is_awaited: true, .. } => Activity::StatusLag,
            _ => Activity::Idle,
        }
    }

    /// For a pod that waits for the volume to be unmounted here.
    pub fn teardown(&self) -> Activity {
        match self {
            Self { in_flight: 1.., .. } => Activity::Busy,
            Self { is_teardown_failing: true, .. } => Activity::Backoff,
            _ => Activity::Idle,
        }
    }

    /// For a pod on another node, which waits for the disk to leave this one.
    pub fn release(&self, is_node_lost: bool) -> Activity {
        match self.teardown() {
            Activity::Idle if self.is_detach_held && self.is_unmounted && !is_node_lost => {
                Activity::StatusLag
            }
            Activity::Idle => Activity::Held,
            other => other,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.in_flight > 0
    }
}

fn is_setup(what: What) -> bool {
    use What::*;
    matches!(
        what,
        AttachVolume | ControllerPublishVolume | CloudAttach | VerifyControllerAttachedVolume | MountVolume
    )
}

/// A pod's containers, and the volumes that are its alone.
#[derive(Clone, Copy, Debug, Default)]
pub struct Local {
    in_flight: u32,
    failing: Option<(What, Option<Name>)>,
    /// Its containers have started or stopped, and only the kubelet's report is awaited.
    is_unreported: bool,
}

impl Local {
    pub fn observe(&mut self, record: &Record) {
        count(&mut self.in_flight, record);
        let key = Some((record.what, record.subject.volume.map(|volume| volume.name)));
        match (record.what, record.outcome) {
            (What::PodRunning | What::PodDeleted | What::ContainerExited, _) => self.is_unreported = false,
            (what, Some(Outcome::Failed)) if is_work(what) && !what.is_call() => self.failing = key,
            (what, Some(Outcome::Ok)) => {
                self.failing.take_if(|failing| Some(*failing) == key);
                self.is_unreported |= matches!(what, What::StartContainer | What::StopContainers);
            }
            _ => {}
        }
        if record.what == What::PodDeleted {
            self.failing = None;
        }
    }

    pub fn activity(&self) -> Activity {
        match self {
            Self { in_flight: 1.., .. } => Activity::Busy,
            Self { failing: Some(_), .. } => Activity::Backoff,
            Self { is_unreported: true, .. } => Activity::StatusLag,
            _ => Activity::Idle,
        }
    }
}

fn count(in_flight: &mut u32, record: &Record) {
    match record.outcome.filter(|_| is_work(record.what)) {
        Some(Outcome::Started) => *in_flight += 1,
        Some(_) => *in_flight = in_flight.saturating_sub(1),
        None => {}
    }
}
