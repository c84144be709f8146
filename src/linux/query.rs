//! Questions about the mount table. None of them blocks, unless it must look up a path.

use smallvec::SmallVec;

use super::lookup::{Last, Place};
use super::{Errno, FileId, FsId, HandleId, Linux, MountId, MountView, NamespaceId};
use crate::ids::{Name, Path};

impl Linux {
    /// The top mount whose root `path` names. That mount's own filesystem is not touched.
    pub fn mount_at(&self, ns: NamespaceId, path: &[Name]) -> Option<MountId> {
        self.resolve_mount(ns, path).ok()
    }

    pub fn mount_view(&self, mount: MountId) -> Option<MountView> {
        let mount = self.mounts.get(mount)?;
        Some(MountView {
            namespace: mount.namespace,
            parent: mount.place.map(|place| place.mount),
            fs: mount.fs,
            root: mount.root,
            mount_point: mount.place.map(|place| place.file),
            read_only: mount.read_only,
            owner: mount.owner,
        })
    }

    /// The mount point as mountinfo shows it, or `None` for a mount that mountinfo leaves out: one
    /// that is detached, or whose mount point was renamed out of the bind mount that holds it.
    pub fn mount_path(&self, mount: MountId) -> Option<Path> {
        self.path_of(self.mounts.get(mount)?.namespace?, self.root_of(mount))
    }

    /// A namespace's mounts, oldest first.
    pub fn mounts(&self, ns: NamespaceId) -> impl Iterator<Item = MountId> {
        self.namespaces
            .get(ns)
            .map(|namespace| namespace.mounts)
            .unwrap_or_default()
            .iter(&self.mounts)
    }

    pub fn mount_count(&self, ns: NamespaceId) -> usize {
        self.namespaces
            .get(ns)
            .map_or(0, |namespace| namespace.mount_count)
    }

    /// How many mounts the machine holds, detached ones included.
    pub fn total_mount_count(&self) -> usize {
        self.mounts.len()
    }

    /// How many files the machine holds, removed ones that are still in use included.
    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    /// A filesystem's mounts in all namespaces, oldest first.
    pub fn mounts_of(&self, fs: FsId) -> impl Iterator<Item = MountId> {
        let mounts = self
            .filesystems
            .get(fs)
            .map(|filesystem| filesystem.mounts)
            .unwrap_or_default();
        mounts
            .iter(&self.mounts)
            .filter(|&mount| self.mounts[mount].namespace.is_some())
    }

    /// Whether a filesystem is mounted anywhere, or has a file open.
    pub fn is_fs_in_use(&self, fs: FsId) -> bool {
        self.filesystems
            .get(fs)
            .is_some_and(|filesystem| !filesystem.mounts.is_empty())
    }

    /// The mounts, in any namespace, whose mount point is `file`.
    pub fn mounts_on(&self, file: FileId) -> impl Iterator<Item = MountId> {
        self.files
            .get(file)
            .map(|file| file.mounts)
            .unwrap_or_default()
            .iter(&self.mounts)
    }

    /// The directory entry that `rmdir` would act on: the last component is neither followed nor crossed.
    pub fn entry(&self, ns: NamespaceId, path: &[Name]) -> Result<FileId, Errno> {
        match self.resolve_parent(ns, path)? {
            (directory, Last::Name(name)) => {
                self.files.child(directory.file, name).ok_or(Errno::NoEntry)
            }
            _ => Ok(self.resolve(ns, path)?.file),
        }
    }

    pub fn handles_on(&self, mount: MountId) -> usize {
        self.mounts
            .get(mount)
            .map_or(0, |mount| mount.handles as usize)
    }

    /// The mount through which a handle was opened, while it is open.
    pub fn handle_mount(&self, handle: HandleId) -> Option<MountId> {
        Some(self.handles.get(handle)?.mount)
    }

    pub fn children(&self, mount: MountId) -> impl Iterator<Item = MountId> {
        self.mounts
            .get(mount)
            .map(|mount| mount.children)
            .unwrap_or_default()
            .iter(&self.mounts)
    }

    /// Whether a file has not been removed.
    pub fn is_linked(&self, file: FileId) -> bool {
        self.files.get(file).is_some_and(|file| file.is_linked())
    }

    /// Whether `file` is `ancestor` or lies below it in one filesystem. A removed file lies where it last did.
    pub fn is_within(&self, file: FileId, ancestor: FileId) -> bool {
        self.files.get(file).is_some() && self.files.is_within(file, ancestor)
    }

    /// The living namespaces, the host's first.
    pub fn namespaces(&self) -> impl Iterator<Item = NamespaceId> {
        self.namespaces.ids()
    }

    pub fn has_namespace(&self, ns: NamespaceId) -> bool {
        self.namespaces.contains(ns)
    }

    /// The kernel's `d_path`.
    pub(super) fn path_of(&self, ns: NamespaceId, mut place: Place) -> Option<Path> {
        let root = self.start_walk(ns).ok()?.root;
        let mut names = SmallVec::<[Name; 16]>::new();
        while place != root {
            if place == self.root_of(place.mount) {
                place = self.mounts[place.mount].place?;
            } else {
                names.push(self.files[place.file].name);
                place.file = self.files[place.file].parent?;
            }
        }
        Some(names.into_iter().rev().collect())
    }
}
