//! emptyDir, which configMap, secret, downwardAPI and projected volumes wrap.

use super::Host;
use crate::engine::Purpose;
use crate::ids::{Name, Path, PodId, RecordId};
use crate::model::node::{Maker, Notice};
use crate::model::record::{Error, Failure, Plugin, VolumeRef};

const SIBLING: Purpose = Purpose::new("name of a directory being deleted");

impl Host<'_> {
    /// Whether a SetUp would find nothing to do.
    pub fn is_empty_dir_ready(
        &mut self,
        pod: PodId,
        volume: VolumeRef,
        memory: bool,
    ) -> Result<bool, Error> {
        let (directory, marker) = (self.volume_dir(pod, volume), self.ready_marker(pod, volume));
        Ok(self.exists(&marker)?
            && if memory {
                self.is_mounted(&directory)?
            } else {
                !self.settings.empty_dir.checks_directory || self.exists(&directory)?
            })
    }

    pub fn set_up_empty_dir(
        &mut self,
        pod: PodId,
        volume: VolumeRef,
        memory: bool,
        cause: RecordId,
    ) -> Result<(), Error> {
        if self.is_empty_dir_ready(pod, volume, memory)? {
            return Ok(());
        }
        let (directory, marker) = (self.volume_dir(pod, volume), self.ready_marker(pod, volume));
        self.mkdir_all(&directory)?;
        if memory && !self.is_mounted_tmpfs(&directory)? {
            self.label_mounts(Maker::Pod { pod, volume }, cause);
            let linux = self.linux_mut();
            linux
                .mount_tmpfs(linux.host(), &directory)
                .map_err(|errno| Failure::Mount {
                    source: Path::from(&[Name::TMPFS][..]),
                    target: directory.clone(),
                    errno,
                })?;
        }
        self.mkdir_all(&marker.parent())?;
        self.write(&marker, 0)
    }

    /// TearDown does not know the medium, and probes for it. So if the unmount works and the removal
    /// fails, the next attempt takes the other branch and reports another error.
    pub fn tear_down_empty_dir(&mut self, pod: PodId, volume: VolumeRef) -> Result<(), Error> {
        let mut directory = self.volume_dir(pod, volume);
        if !self.exists(&directory)? {
            return Ok(());
        }
        if self.is_mounted_tmpfs(&directory)? {
            self.unmount(&directory)?;
        } else if self.settings.empty_dir.renames_first {
            // A rename that fails leaves the sibling behind, one for each attempt.
            let digits =
                self.env
                    .choices
                    .below(SIBLING, self.env.catalog.pods[pod].address, 1_000_000_000);
            let names = &mut self.env.catalog.names;
            let name = names.intern_around(
                wrapper_prefix(volume),
                volume.name,
                format_args!(".deleting~{digits:09}"),
            );
            let sibling = directory.parent().join(name);
            self.mkdir_all(&sibling)?;
            self.rename(&directory, &sibling)?;
            directory = sibling;
        }
        self.notify(Notice::TornDown { pod, volume });
        self.remove_all(pod, &directory, false)
    }

    fn is_mounted_tmpfs(&self, directory: &Path) -> Result<bool, Error> {
        let fs_type = self
            .linux()
            .fs_info(self.stat(directory)?.fs)
            .map(|info| info.fs_type);
        Ok(self.is_likely_mount_point(directory)? && fs_type == Some(Name::TMPFS))
    }

    fn ready_marker(&mut self, pod: PodId, volume: VolumeRef) -> Path {
        let name = self.env.catalog.names.intern_around(
            wrapper_prefix(volume),
            volume.name,
            format_args!(""),
        );
        self.pod_dir(pod)
            .join_all(&[Name::PLUGINS, Name::DIR_EMPTY_DIR, name, Name::READY])
    }
}

fn wrapper_prefix(volume: VolumeRef) -> &'static str {
    if volume.plugin == Plugin::EmptyDir {
        ""
    } else {
        "wrapped_"
    }
}
