//! What the records say is going on with one pod, or with one volume on one node.

use crate::engine::{Span, Time};
use crate::ids::{Name, RecordId};
use crate::model::record::{Outcome, Record, Source, What};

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
    /// The node's attempts, and the calls to attach or detach.
    mounts_in_flight: u32,
    calls_in_flight: u32,
    is_setup_failing: bool,
    is_unmount_failing: bool,
    is_detach_failing: bool,
    /// The disk really is attached.
    pub has_disk: bool,
    /// The controller's attach has succeeded.
    is_announced: bool,
    /// The kubelet wants the volume, and has not yet seen it attached in the Node's status.
    is_awaited: bool,
    /// The controller waits for the volume to leave `volumesInUse`.
    is_detach_held: bool,
    is_unmounted: bool,
    /// The start of the last call, and of the last whose caller stopped waiting.
    last_call: Option<(RecordId, Time)>,
    abandoned_call: Option<(RecordId, Time)>,
}

impl Place {
    pub fn observe(&mut self, record: &Record) {
        use What::*;
        let is_remote = matches!(
            record.what,
            ControllerPublishVolume
                | ControllerUnpublishVolume
                | CloudAttach
                | CloudDetach
                | FenceNode
        );
        count(
            if is_remote {
                &mut self.calls_in_flight
            } else {
                &mut self.mounts_in_flight
            },
            record,
        );
        match (record.what, record.outcome) {
            (what, Some(Outcome::Failed | Outcome::Timeout)) => {
                self.is_setup_failing |= is_setup(what);
                self.is_unmount_failing |= matches!(what, UnmountVolume | UnmountDevice);
                self.is_detach_failing |=
                    matches!(what, DetachVolume | ControllerUnpublishVolume | CloudDetach);
            }
            (AttachVolume, Some(Outcome::Ok)) => {
                (self.is_setup_failing, self.is_detach_failing) = (false, false);
                self.is_announced = record.source == Source::Controller;
            }
            (VerifyControllerAttachedVolume | MountVolume, Some(Outcome::Ok)) => {
                (self.is_setup_failing, self.is_awaited, self.is_unmounted) = (false, false, false)
            }
            (UnmountVolume, Some(Outcome::Ok)) => self.is_unmount_failing = false,
            (UnmountDevice, Some(Outcome::Ok)) | (VolumeForgotten, _) => {
                (self.is_unmount_failing, self.is_unmounted) = (false, true)
            }
            (DetachVolume, Some(Outcome::Started)) => {
                (self.is_detach_held, self.is_announced) = (false, false)
            }
            (DetachVolume, Some(Outcome::Ok)) => self.is_detach_failing = false,
            (DetachHeld, _) => self.is_detach_held = true,
            (VolumeWanted, _) if record.source == Source::Kubelet => self.is_awaited = true,
            (VolumeWanted, _) => self.is_detach_held = false,
            (VolumeUnwanted, _) => self.is_setup_failing = false,
            (DiskAttached | DiskDetached, _) => self.has_disk = record.what == DiskAttached,
            _ => {}
        }
    }

    /// If the record tells that a call did its work after its caller had given up, how long it took.
    pub fn observe_late_work(&mut self, record: &Record) -> Option<Span> {
        let is_cause = |&(started, _): &(RecordId, Time)| record.cause == Some(started);
        match record.outcome.filter(|_| record.what.is_call()) {
            Some(Outcome::Started) => self.last_call = Some((record.id, record.at)),
            Some(Outcome::Timeout) => self.abandoned_call = self.last_call.filter(is_cause),
            _ => {}
        }
        let (_, since) = self
            .abandoned_call
            .filter(is_cause)
            .filter(|_| record.what == What::CallTookEffect)?;
        Some(record.at - since)
    }

    /// For a pod that waits to get the volume here.
    pub fn setup(&self) -> Activity {
        let is_failing = self.is_setup_failing || self.is_detach_failing;
        let otherwise = if self.is_announced && self.is_awaited {
            Activity::StatusLag
        } else {
            Activity::Idle
        };
        of_attempts(self.mounts_in_flight + self.calls_in_flight, is_failing).max(otherwise)
    }

    /// For a pod that waits for the volume to be unmounted here.
    pub fn unmount(&self) -> Activity {
        of_attempts(self.mounts_in_flight, self.is_unmount_failing)
    }

    /// For whoever waits for the disk to leave this node.
    pub fn teardown(&self, is_node_lost: bool) -> Activity {
        let unmount = if is_node_lost {
            Activity::Idle
        } else {
            self.unmount()
        };
        unmount.max(of_attempts(self.calls_in_flight, self.is_detach_failing))
    }

    /// For a pod on another node, which waits for that.
    pub fn release(&self, is_node_lost: bool) -> Activity {
        match self.teardown(is_node_lost) {
            Activity::Idle if self.is_detach_held && self.is_unmounted && !is_node_lost => {
                Activity::StatusLag
            }
            Activity::Idle => Activity::Held,
            other => other,
        }
    }

    pub fn is_attaching(&self) -> bool {
        self.calls_in_flight > 0
    }
}

fn of_attempts(in_flight: u32, is_failing: bool) -> Activity {
    match (in_flight, is_failing) {
        (1.., _) => Activity::Busy,
        (0, true) => Activity::Backoff,
        (0, false) => Activity::Idle,
    }
}

fn is_setup(what: What) -> bool {
    use What::*;
    matches!(
        what,
        AttachVolume
            | ControllerPublishVolume
            | CloudAttach
            | VerifyControllerAttachedVolume
            | MountVolume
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
            (What::PodRunning | What::PodDeleted | What::ContainerExited, _) => {
                self.is_unreported = false
            }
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
        let otherwise = if self.is_unreported {
            Activity::StatusLag
        } else {
            Activity::Idle
        };
        of_attempts(self.in_flight, self.failing.is_some()).max(otherwise)
    }
}

fn count(in_flight: &mut u32, record: &Record) {
    match record.outcome.filter(|_| is_work(record.what)) {
        Some(Outcome::Started) => *in_flight += 1,
        Some(_) => *in_flight = in_flight.saturating_sub(1),
        None => {}
    }
}
