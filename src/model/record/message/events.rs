//! The messages of Kubernetes events.

use super::Message;
use crate::model::record::{Detail, Reason, WaitText};

impl Message<'_> {
    pub(super) fn event(&self, reason: Reason) -> String {
        match (reason, &self.record.detail) {
            (_, Detail::Failed { stage, error }) => self.failed(*stage, error, false),
            (_, Detail::MultiAttach { pods }) => {
                let names: Vec<_> = pods.iter().map(|&pod| self.catalog.pod_name(pod)).collect();
                let why = if names.is_empty() {
                    "exclusively attached to one node and can't be attached to another".to_owned()
                } else {
                    format!("used by pod(s) {}", names.join(", "))
                };
                format!(
                    "{} Volume is already {why}",
                    self.about("Multi-Attach error", false)
                )
            }
            (Reason::FailedMount, _) => self.mount_wait_failed(),
            (Reason::FailedSync, _) if self.wording.sync_error => {
                format!("Error syncing pod, skipping: {}", self.error())
            }
            (Reason::FailedSync, _) => "Error syncing pod".into(),
            (Reason::SuccessfulMountVolume, _) => self.about("MountVolume.SetUp succeeded", false),
            (Reason::SuccessfulAttachVolume | Reason::FailedAttachVolume, _) => {
                self.about("AttachVolume.Attach succeeded", false)
            }
            (Reason::VolumePermissionChangeInProgress, _) => {
                format!(
                    "Setting volume ownership for {} is taking longer than expected",
                    self.volume(false)
                )
            }
            (Reason::Scheduled, _) => {
                format!(
                    "Successfully assigned {}/{} to {}",
                    self.namespace(),
                    self.pod(),
                    self.node()
                )
            }
            (Reason::FailedScheduling, _) => self.unschedulable(),
            (Reason::Started, _) => format!("Started container {}", self.name()),
            (Reason::Failed, _) => format!("Error: {}", self.error()),
            (Reason::BackOff, _) => format!("Back-off restarting failed container {}", self.name()),
            (Reason::Killing, _) => format!("Stopping container {}", self.name()),
            (Reason::NodeNotReady, _) => "Node is not ready".into(),
            (Reason::TaintManagerEviction, _) => {
                format!(
                    "Marking for deletion Pod {}/{}",
                    self.namespace(),
                    self.pod()
                )
            }
        }
    }

    pub(super) fn mount_wait_failed(&self) -> String {
        match self.wording.wait {
            WaitText::OneList | WaitText::TwoLists => {
                format!(
                    "Unable to mount volumes for pod {:?}: {}",
                    self.full_pod(),
                    self.error()
                )
            }
            _ => format!("Unable to attach or mount volumes: {}", self.error()),
        }
    }
}
