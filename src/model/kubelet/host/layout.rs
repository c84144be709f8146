//! Where things are under the kubelet's root directory.

use super::Host;
use crate::ids::{Name, Path, PodId, VolumeId};
use crate::model::record::{Plugin, VolumeRef};

/// An entry of `pods/<uid>/volumes/<plugin>`.
#[derive(Clone, Copy, Debug)]
pub struct PodDirectory {
    pub plugin: Plugin,
    pub name: Name,
    /// Whether it is under `volumeDevices` instead.
    pub is_block: bool,
}

impl PodDirectory {
    /// The volume, as far as the directory's place tells.
    pub fn volume(self) -> VolumeRef {
        VolumeRef {
            is_block: self.is_block,
            ..VolumeRef::named(self.plugin, self.name)
        }
    }
}

impl Host<'_> {
    pub fn pod_dir(&self, pod: PodId) -> Path {
        self.root_dir()
            .join_all(&[Name::PODS, self.env.catalog.pods[pod].uid])
    }

    /// For a raw block volume that is a symlink: the pod map path.
    pub fn volume_dir(&self, pod: PodId, volume: VolumeRef) -> Path {
        self.pod_dir(pod).join_all(&[
            volumes_folder(volume.is_block),
            volume.plugin.directory(),
            volume.name,
        ])
    }

    /// Where the volume's contents are. For CSI that is a child, beside `vol_data.json`.
    pub fn mount_dir(&self, pod: PodId, volume: VolumeRef) -> Path {
        if volume.is_block {
            return self
                .publish_dir(volume.name)
                .join(self.env.catalog.pods[pod].uid);
        }
        let directory = self.volume_dir(pod, volume);
        if volume.plugin == Plugin::Csi {
            directory.join(Name::MOUNT)
        } else {
            directory
        }
    }

    /// The node-wide mount point: CSI's staging path.
    pub fn device_dir(&mut self, volume: VolumeId) -> Path {
        let label = self.env.catalog.volumes[volume];
        if label.is_block {
            return self.block_dir().join_all(&[Name::STAGING, label.name]);
        }
        let plugins = self
            .root_dir()
            .join_all(&[Name::PLUGINS, Name::KUBERNETES_IO]);
        let names = &mut self.env.catalog.names;
        if label.plugin != Plugin::Csi {
            let plugin = label
                .plugin
                .upstream_name()
                .trim_start_matches("kubernetes.io/");
            let handle = names
                .text(label.handle)
                .replace("://", "/")
                .replace("..", "_");
            return plugins.join_all(&Path::parse(&format!("{plugin}/mounts/{handle}"), names));
        }
        if !self.settings.csi.staging_path_by_driver {
            return plugins.join_all(&[Name::CSI, Name::PV, label.name, Name::GLOBALMOUNT]);
        }
        let hash = self.env.catalog.handle_hash(volume);
        plugins.join_all(&[Name::CSI, label.driver, hash, Name::GLOBALMOUNT])
    }

    /// The UIDs that have a directory, oldest first.
    pub fn pod_directories(&self) -> Vec<Name> {
        self.names_in(&self.root_dir().join(Name::PODS))
    }

    pub fn volume_directories(&self, pod: PodId) -> Vec<PodDirectory> {
        self.directories_of(pod, false)
    }

    pub fn device_links(&self, pod: PodId) -> Vec<PodDirectory> {
        self.directories_of(pod, true)
    }

    /// Where the CSI plugin keeps all that belongs to raw block volumes.
    pub fn block_dir(&self) -> Path {
        self.root_dir().join_all(&[
            Name::PLUGINS,
            Name::KUBERNETES_IO,
            Name::CSI,
            Name::VOLUME_DEVICES,
        ])
    }

    /// It holds a raw block volume's device file for each pod.
    pub fn publish_dir(&self, volume: Name) -> Path {
        self.block_dir().join_all(&[Name::PUBLISH, volume])
    }

    fn directories_of(&self, pod: PodId, is_block: bool) -> Vec<PodDirectory> {
        let volumes = self.pod_dir(pod).join(volumes_folder(is_block));
        let plugins = self
            .names_in(&volumes)
            .into_iter()
            .filter_map(Plugin::from_directory);
        let of_plugin = |plugin: Plugin| {
            self.names_in(&volumes.join(plugin.directory()))
                .into_iter()
                .map(move |name| PodDirectory {
                    plugin,
                    name,
                    is_block,
                })
        };
        plugins.flat_map(of_plugin).collect()
    }

    /// The CSI volumes that have a staging directory.
    pub fn staged_volumes(&self) -> Vec<VolumeId> {
        let csi = self
            .root_dir()
            .join_all(&[Name::PLUGINS, Name::KUBERNETES_IO, Name::CSI]);
        let drivers = self
            .names_in(&csi)
            .into_iter()
            .map(|driver| csi.join(driver));
        let directories = drivers.flat_map(|driver| {
            self.names_in(&driver)
                .into_iter()
                .map(move |name| driver.join(name))
        });
        directories
            .filter_map(|directory| self.read_volume_data(&directory).ok())
            .collect()
    }
}

fn volumes_folder(is_block: bool) -> Name {
    if is_block {
        Name::VOLUME_DEVICES
    } else {
        Name::VOLUMES
    }
}
