//! The kubelet's own files for CSI volumes, and the check before a device is unmounted.

use super::Host;
use crate::ids::{Name, Path, VolumeId};
use crate::linux::Errno;
use crate::model::record::{Error, Failure, Plugin, Syscall};
use crate::model::settings::ReferencesIgnored;

impl Host<'_> {
    /// Makes a directory, and in it the `vol_data.json` that says which volume it is for.
    pub fn write_volume_data(&mut self, directory: &Path, volume: VolumeId) -> Result<(), Error> {
        self.mkdir_all(directory)?;
        self.write(&directory.join(Name::VOL_DATA), u64::from(volume.0) + 1)
    }

    pub fn read_volume_data(&self, directory: &Path) -> Result<VolumeId, Error> {
        let path = directory.join(Name::VOL_DATA);
        let content = self.linux().stat(self.namespace(), &path).and_then(|stat| {
            let volume = stat.content.checked_sub(1).map(|id| VolumeId(id as u32));
            volume
                .filter(|&id| {
                    self.env
                        .volumes
                        .get(id)
                        .is_some_and(|volume| volume.plugin() == Plugin::Csi)
                })
                .ok_or(Errno::Invalid)
        });
        content.map_err(|errno| Failure::syscall(Syscall::Open, &path, errno))
    }

    /// Upstream's `removeMountDir`: removes a CSI mount point, its `vol_data.json` and their parent,
    /// unless something is still mounted there.
    pub fn remove_mount_dir(&mut self, mount_point: &Path) -> Result<(), Error> {
        if self.is_mounted(mount_point)? {
            return Ok(());
        }
        self.remove(mount_point)?;
        self.remove(&mount_point.parent().join(Name::VOL_DATA))?;
        self.remove(&mount_point.parent())
    }

    /// Whether the volume's device mount is the only mount of it on the host.
    pub fn is_device_unused(&mut self, volume: VolumeId) -> bool {
        let (device_dir, linux) = (self.device_dir(volume), self.linux());
        let on_host = |mount: &_| {
            linux
                .mount_view(*mount)
                .is_some_and(|view| view.namespace == Some(linux.host()))
        };
        let view = linux
            .mount_at(linux.host(), &device_dir)
            .and_then(|mount| linux.mount_view(mount));
        view.is_some_and(|view| linux.mounts_of(view.fs).filter(on_host).count() == 1)
    }

    /// Fails if the host's table has another mount of the same directory of the same device.
    pub fn check_references(&self, device_dir: &Path) -> Result<(), Error> {
        let (linux, settings) = (self.linux(), &self.settings.reference_check);
        if !settings.enabled {
            return Ok(());
        }
        let own = linux.mount_at(linux.host(), device_dir);
        let Some((own, view)) = own.and_then(|own| Some((own, linux.mount_view(own)?))) else {
            return Ok(());
        };
        let excused: &[Name] = match settings.ignores {
            ReferencesIgnored::Nothing => &[],
            ReferencesIgnored::WholePath => device_dir,
            ReferencesIgnored::PluginTail => &device_dir[self.root_dir().len()..],
        };
        let is_reference = |other| {
            other != own
                && linux.mount_view(other).is_some_and(|other| {
                    other.namespace == view.namespace && other.root == view.root
                })
        };
        let paths = linux
            .mounts_of(view.fs)
            .filter(|&other| is_reference(other))
            .filter_map(|other| linux.mount_path(other));
        let is_excused = |path: &Path| {
            !excused.is_empty() && path.windows(excused.len()).any(|part| part == excused)
        };
        let references: Vec<_> = paths.filter(|path| !is_excused(path)).collect();
        if references.is_empty() {
            Ok(())
        } else {
            Err(Failure::MountReferences {
                path: device_dir.clone(),
                references,
            }
            .into())
        }
    }
}
