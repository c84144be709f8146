//! Who mounts a pod's volumes.

use super::operations::OperationExecutor;
use super::pod_sync_mounter::PodSyncMounter;
use super::pod_volumes::Resolved;
use super::volume_manager::VolumeManager;
use super::{Context, VolumeKey};
use crate::ids::{PodId, RecordId, VolumeId};
use crate::model::api::Pod;
use crate::model::record::Error;

#[derive(Clone)]
pub enum Volumes {
    Manager(Box<VolumeManager>),
    /// Each pod's own sync does, as in 1.2.
    PodSync(Box<PodSyncMounter>),
}

impl Volumes {
    pub fn manager(&self) -> Option<&VolumeManager> {
        match self {
            Self::Manager(manager) => Some(manager),
            Self::PodSync(_) => None,
        }
    }

    pub fn manager_mut(&mut self) -> Option<&mut VolumeManager> {
        match self {
            Self::Manager(manager) => Some(manager),
            Self::PodSync(_) => None,
        }
    }

    pub fn executor(&self) -> &OperationExecutor {
        match self {
            Self::Manager(manager) => manager.executor(),
            Self::PodSync(mounter) => mounter.executor(),
        }
    }

    /// What the volumes of a pod that has a worker have resolved to.
    pub fn resolved(&self, pod: PodId) -> &Resolved {
        match self {
            Self::Manager(manager) => &manager.pod(pod).resolved,
            Self::PodSync(mounter) => mounter.resolved(pod),
        }
    }

    /// Whether the kubelet takes a disk for attached, or is at work on it.
    pub fn knows_of(&self, volume: VolumeId) -> bool {
        let key = VolumeKey::Shared(volume);
        let is_listed = match self {
            Self::Manager(manager) => manager.actual().volume(key).is_some(),
            Self::PodSync(mounter) => mounter
                .volumes()
                .any(|resolved| resolved.id == Some(volume)),
        };
        is_listed || self.executor().is_running_on(key)
    }

    /// The record of a pod's latest mount or unmount.
    pub(super) fn last_progress(&self, pod: PodId) -> Option<RecordId> {
        self.manager()?.pod(pod).last_progress
    }

    /// Without a volume manager nothing is torn down until the pod is gone, so nothing waits for it.
    pub(super) fn pod_volumes_exist(&self, cx: &mut Context, pod: PodId) -> Result<bool, Error> {
        match self {
            Self::Manager(manager) => manager.pod_volumes_exist(cx, pod),
            Self::PodSync(_) => Ok(false),
        }
    }

    pub(super) fn add_pod(&mut self, pod: &Pod) {
        match self {
            Self::Manager(manager) => manager.add_pod(pod),
            Self::PodSync(mounter) => mounter.add_pod(pod),
        }
    }

    pub(super) fn forget_pod(&mut self, pod: PodId) {
        match self {
            Self::Manager(manager) => manager.forget_pod(pod),
            Self::PodSync(mounter) => mounter.forget_pod(pod),
        }
    }

    /// The pod's object, its worker or its containers have changed.
    pub(super) fn pod_changed(&mut self, cx: &mut Context, pod: PodId) {
        if let Self::Manager(manager) = self {
            manager.pod_changed(cx, pod);
        }
    }
}
