//! configMap, secret, downwardAPI and projected volumes: an emptyDir that the atomic writer fills.

use smallvec::SmallVec;

use super::Host;
use crate::ids::{Path, PodId, RecordId};
use crate::model::api::PodSpec;
use crate::model::record::{Error, Plugin, VolumeRef};

/// Each file's path in the volume, with its content.
pub type Payload = SmallVec<[(Path, u64); 3]>;

impl Host<'_> {
    /// Whether a remount would change nothing. It only reads.
    pub fn is_projection_current(
        &mut self,
        pod: PodId,
        volume: VolumeRef,
        payload: &Payload,
    ) -> bool {
        let (namespace, directory) = (self.namespace(), self.volume_dir(pod, volume));
        self.linux_mut().lay_trail(namespace, &directory);
        self.is_empty_dir_ready(pod, volume, self.is_in_memory(volume)) == Ok(true)
            && self.is_written(&directory, payload)
    }

    /// SetUp, which is also the remount. `payload` is the result of fetching the objects.
    pub fn set_up_projection(
        &mut self,
        pod: PodId,
        spec: &PodSpec,
        position: usize,
        volume: VolumeRef,
        payload: Result<Payload, Error>,
        cause: RecordId,
    ) -> Result<(), Error> {
        let settings = self.settings;
        if settings.api_volumes.fetch_first
            && let Err(error) = &payload
        {
            return Err(error.clone());
        }
        self.set_up_empty_dir(pod, volume, self.is_in_memory(volume), cause)?;
        let (directory, payload) = (self.volume_dir(pod, volume), payload?);
        if settings.api_volumes.read_only {
            // The runtime cannot make a mount point inside a read-only volume.
            nested_mount_points(spec, position)
                .try_for_each(|nested| self.mkdir_all(&directory.join_all(&nested)))?;
        }
        let result = self.write_atomically(pod, &directory, &payload);
        if result.as_ref().is_err_and(|error| !error.is_blocked())
            && settings.atomic_writer.tears_down_on_failure
        {
            let _ = self.tear_down_empty_dir(pod, volume);
        }
        result
    }

    fn is_in_memory(&self, volume: VolumeRef) -> bool {
        volume.plugin != Plugin::ConfigMap || self.settings.api_volumes.config_map_tmpfs
    }
}

/// The mount paths that lie directly inside a volume's own, in any container, relative to it.
fn nested_mount_points(spec: &PodSpec, position: usize) -> impl Iterator<Item = Path> + '_ {
    spec.containers.iter().flat_map(move |container| {
        let is_inside =
            |inner: &Path, outer: &Path| inner.len() > outer.len() && inner.starts_with(outer);
        let own = container
            .mounts
            .iter()
            .filter(move |mount| mount.volume == position);
        own.flat_map(move |outer| {
            let nested = container
                .mounts
                .iter()
                .filter(move |inner| is_inside(&inner.path, &outer.path));
            let direct = nested.clone().filter(move |inner| {
                !nested
                    .clone()
                    .any(|between| is_inside(&inner.path, &between.path))
            });
            direct.map(|inner| Path::from(&inner.path[outer.path.len()..]))
        })
    })
}
