//! Filesystems: their lifetime and their health.

use super::list::List;
use super::table::OF_FS;
use super::{Errno, FileId, FsId, FsInfo, Health, Linux, MountId};

#[derive(Clone, Debug)]
pub(super) struct Filesystem {
    pub info: FsInfo,
    pub root: FileId,
    pub health: Health,
    /// Its mounts, including detached ones that an open file keeps.
    pub mounts: List<MountId, OF_FS>,
    /// Whether all its mounts refuse changes, whatever their own flags say.
    pub read_only: bool,
    outlives_mounts: bool,
}

impl Linux {
    /// An empty filesystem that keeps its files while it is unmounted, and across a reboot.
    pub fn new_filesystem(&mut self, info: FsInfo) -> FsId {
        self.add_filesystem(info, true)
    }

    /// Lets a filesystem die with its last mount, or now if it has none.
    pub fn release_filesystem(&mut self, fs: FsId) {
        if let Some(filesystem) = self.filesystems.get_mut(fs) {
            filesystem.outlives_mounts = false;
            self.collect_filesystem(fs);
        }
    }

    pub fn fs_info(&self, fs: FsId) -> Option<FsInfo> {
        Some(self.filesystems.get(fs)?.info)
    }

    pub fn set_health(&mut self, fs: FsId, health: Health) {
        if let Some(filesystem) = self.filesystems.get_mut(fs) {
            filesystem.health = health;
            self.has_had_illness |= health != Health::Healthy;
        }
    }

    /// A filesystem that is gone counts as healthy, since nothing can wait on it.
    pub fn health(&self, fs: FsId) -> Health {
        self.filesystems
            .get(fs)
            .map_or(Health::Healthy, |filesystem| filesystem.health)
    }

    pub(super) fn add_filesystem(&mut self, info: FsInfo, outlives_mounts: bool) -> FsId {
        let root = self.files.add_root();
        let (health, mounts) = (Health::Healthy, List::default());
        self.filesystems.insert(Filesystem {
            info,
            root,
            health,
            mounts,
            read_only: false,
            outlives_mounts,
        })
    }

    pub(super) fn collect_filesystem(&mut self, fs: FsId) {
        let filesystem = &self.filesystems[fs];
        if !filesystem.outlives_mounts && filesystem.mounts.is_empty() {
            self.files.remove_root(filesystem.root);
            self.filesystems.remove(fs);
        }
    }

    /// What the kernel does when a process unmounts its own root. A removed file in use prevents it.
    pub(super) fn remount_read_only(&mut self, fs: FsId) -> Result<(), Errno> {
        let roots = self.filesystems[fs]
            .mounts
            .iter(&self.mounts)
            .map(|mount| self.root_of(mount));
        let open = self
            .handles
            .values()
            .copied()
            .filter(|place| self.mounts[place.mount].fs == fs);
        if roots.chain(open).any(|place| !self.is_linked(place.file)) {
            return Err(Errno::Busy);
        }
        self.filesystems[fs].read_only = true;
        Ok(())
    }

    /// Asks the filesystem behind `mount` for anything at all.
    #[inline]
    pub(super) fn touch(&self, mount: MountId) -> Result<(), Errno> {
        if !self.has_had_illness {
            return Ok(());
        }
        match self.filesystems[self.mounts[mount].fs].health {
            Health::Healthy => Ok(()),
            Health::Hung => Err(Errno::Blocked),
            Health::Broken(errno) => Err(errno),
        }
    }
}
