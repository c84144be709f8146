//! What is known of one disk or share on one node.

use super::{Moment, Work, is_deed};
use crate::engine::Time;
use crate::ids::PodId;
use crate::model::record::{Belief, Detail, Fact, Outcome, Record, Source, WaitReason, What};

#[derive(Clone, Default)]
pub struct Place {
    pub work: Work,
    pub kubelet: KubeletView,
    pub controller: ControllerView,
    /// The disk really is attached.
    pub has_disk: bool,
    /// Its device really is mounted, or was when the machine went off.
    pub has_device_mount: bool,
    /// The last thing that the kubelet did about it, and that anyone else did.
    pub last_by_kubelet: Moment,
    pub last_by_others: Moment,
    /// The last pod for which anything was done.
    pub last_pod: Option<PodId>,
}

/// What the running kubelet believes, and why it last said that it waits.
#[derive(Clone, Copy)]
pub struct KubeletView {
    pub attached: Belief,
    pub device: Belief,
    pub wait: Option<WaitReason>,
}

/// The same for the controller.
#[derive(Clone, Copy)]
pub struct ControllerView {
    pub attached: Belief,
    /// When it last came to believe that for certain.
    pub attached_at: Time,
    pub is_in_use: bool,
    pub wait: Option<WaitReason>,
    /// When a pod last stopped wanting the volume here, and which.
    pub released: Option<(Time, PodId)>,
}

impl Place {
    pub(super) fn observe(&mut self, record: &Record) {
        self.work.observe(record);
        let is_kubelets = record.source == Source::Kubelet;
        if is_deed(record) {
            let moment = (record.at, Some(record.id));
            if is_kubelets {
                self.last_by_kubelet = moment;
            } else {
                self.last_by_others = moment;
            }
            self.last_pod = record.subject.pod.or(self.last_pod);
        }
        if is_kubelets {
            self.kubelet.observe(record);
        } else if record.source == Source::Controller {
            self.controller.observe(record);
        }
        match (record.what, record.outcome, &record.detail) {
            (What::DiskAttached, ..) => self.has_disk = true,
            (What::DiskDetached, ..) => self.has_disk = false,
            (What::DeviceMounted, ..) => self.has_device_mount = true,
            (What::UnmountDevice, Some(Outcome::Ok), _) => self.has_device_mount = false,
            (What::CallTookEffect, _, Detail::Call { call }) => match call {
                What::NodeStageVolume => self.has_device_mount = true,
                What::NodeUnstageVolume => self.has_device_mount = false,
                _ => {}
            },
            _ => {}
        }
    }

    pub(super) fn boot(&mut self) {
        self.has_device_mount = false;
    }

    pub(super) fn forget_kubelet(&mut self) {
        self.kubelet = KubeletView::default();
        self.work.forget(Source::Kubelet);
    }

    pub(super) fn forget_controller(&mut self) {
        self.controller = ControllerView::default();
        self.work.forget(Source::Controller);
    }
}

impl KubeletView {
    fn observe(&mut self, record: &Record) {
        match record.detail {
            Detail::Belief { fact, to, .. } => match fact {
                Fact::Attached => {
                    self.attached = to;
                    self.wait = None;
                    if to == Belief::No {
                        self.device = Belief::No;
                    }
                }
                Fact::DeviceMounted => self.device = to,
                Fact::InUse | Fact::Mounted => {}
            },
            Detail::Waiting { reason } => self.wait = Some(reason),
            _ => end_wait(&mut self.wait, record),
        }
    }
}

impl ControllerView {
    fn observe(&mut self, record: &Record) {
        match (record.what, &record.detail) {
            (_, &Detail::Belief { fact, to, .. }) => match fact {
                Fact::Attached => {
                    self.attached = to;
                    match to {
                        Belief::Yes => self.attached_at = record.at,
                        Belief::No => self.is_in_use = false,
                        Belief::Uncertain => {}
                    }
                }
                Fact::InUse => self.is_in_use = to == Belief::Yes,
                Fact::DeviceMounted | Fact::Mounted => {}
            },
            (_, &Detail::Waiting { reason }) => self.wait = Some(reason),
            (_, &Detail::Held { until, .. }) => self.wait = Some(WaitReason::InUse { until }),
            (What::VolumeWanted, _) => _ = self.wait.take_if(|reason| reason.is_teardown()),
            (What::VolumeUnwanted, _) => {
                self.released = record.subject.pod.map(|pod| (record.at, pod));
            }
            _ => end_wait(&mut self.wait, record),
        }
    }
}

/// A wait has no record of its end but the start of an operation.
pub(super) fn end_wait(wait: &mut Option<WaitReason>, record: &Record) {
    if record.outcome == Some(Outcome::Started) && record.what.is_operation() {
        *wait = None;
    }
}

impl Default for KubeletView {
    fn default() -> Self {
        Self {
            attached: Belief::No,
            device: Belief::No,
            wait: None,
        }
    }
}

impl Default for ControllerView {
    fn default() -> Self {
        Self {
            attached: Belief::No,
            attached_at: Time::START,
            is_in_use: false,
            wait: None,
            released: None,
        }
    }
}
