//! From the volumes in a pod's spec to the disks and directories that they stand for.

use std::sync::Arc;

use smallvec::SmallVec;

use super::Context;
use crate::ids::{Path, PodId, VolumeId};
use crate::model::api::{Pod, PodSpec, VolumeSource};
use crate::model::env::Volume;
use crate::model::record::{ClaimProblem, Error, Failure, Plugin, VolumeRef};
use crate::model::settings::Settings;

/// What each volume of a pod's spec has resolved to, by position.
pub type Resolved = SmallVec<[Option<VolumeRef>; 3]>;

/// A volume's place in its pod's spec.
#[derive(Clone, Debug)]
pub struct PodSource {
    pub spec: Arc<PodSpec>,
    pub position: usize,
}

impl PodSource {
    pub fn get(&self) -> &VolumeSource {
        &self.spec.volumes[self.position].source
    }
}

/// Upstream's `getExpectedVolumes`: the positions of the volumes that a pod needs before it can start.
pub fn expected_volumes<'a>(
    spec: &'a PodSpec,
    settings: &Settings,
) -> impl Iterator<Item = usize> + use<'a> {
    let skips_unused = settings.populator.skips_unused;
    (0..spec.volumes.len()).filter(move |&position| spec.volumes[position].used || !skips_unused)
}

/// Whether all pods of a node know the volume by one unique name.
pub fn is_shared(volume: &Volume, settings: &Settings) -> bool {
    volume.is_attachable()
        || (volume.is_device_mountable() && settings.operations.shares_device_mounts)
}

/// Upstream's `createVolumeSpec`.
pub fn create_volume_spec(
    cx: &mut Context,
    pod: &Pod,
    position: usize,
) -> Result<VolumeRef, Error> {
    let outer = pod.spec.volumes[position].name;
    let local = |plugin| VolumeRef {
        plugin,
        name: outer,
        outer,
        id: None,
        shared: false,
    };
    let id = match pod.spec.volumes[position].source {
        VolumeSource::ConfigMap(_) => return Ok(local(Plugin::ConfigMap)),
        VolumeSource::Secret(_) => return Ok(local(Plugin::Secret)),
        VolumeSource::Projected(_) => return Ok(local(Plugin::Projected)),
        VolumeSource::DownwardApi(_) => return Ok(local(Plugin::DownwardApi)),
        VolumeSource::EmptyDir { .. } => return Ok(local(Plugin::EmptyDir)),
        VolumeSource::HostPath { .. } => return Ok(local(Plugin::HostPath)),
        VolumeSource::Inline { volume, .. } => volume,
        VolumeSource::Claim { .. } => read_claim(cx, pod, position)?,
    };
    let volume = &cx.env.volumes[id];
    Ok(VolumeRef {
        plugin: volume.plugin(),
        name: if volume.inline {
            outer
        } else {
            volume.label.name
        },
        outer,
        id: Some(id),
        shared: is_shared(volume, cx.settings),
    })
}

/// Upstream's `getPVCExtractPV` and `getPVSpec`. The kubelet has no cache of either kind.
fn read_claim(cx: &mut Context, pod: &Pod, position: usize) -> Result<VolumeId, Error> {
    let key = pod
        .claim(position)
        .expect("the API server names each of a pod's claims");
    let failure = |problem| {
        Error::from(Failure::Claim {
            namespace: key.namespace,
            name: key.name,
            problem,
        })
    };
    let node = cx.node();
    let claim = match cx.api().get_claim(node, key) {
        Ok(Some(claim)) => claim,
        Ok(None) => return Err(failure(ClaimProblem::Missing)),
        Err(problem) => return Err(failure(ClaimProblem::Unreadable { problem })),
    };
    if claim.deleting && !cx.settings.populator.resolves_deleting_claim {
        return Err(failure(ClaimProblem::Deleting));
    }
    let volume = claim.volume.ok_or_else(|| failure(ClaimProblem::Unbound))?;
    cx.api().get_persistent_volume();
    Ok(volume)
}

/// Upstream's `getPodVolumePathListFromDisk`. For CSI these paths may not exist.
pub fn volume_paths_on_disk(cx: &mut Context, pod: PodId) -> Vec<Path> {
    let host = cx.host();
    let path = |volume: VolumeRef| match volume.plugin {
        Plugin::Csi if !host.settings.deletion.checks_csi_mount => host.volume_dir(pod, volume),
        _ => host.mount_dir(pod, volume),
    };
    let directories = host.volume_directories(pod).into_iter();
    directories
        .map(|directory| path(directory.volume()))
        .collect()
}
