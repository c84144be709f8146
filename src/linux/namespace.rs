//! The birth and end of mount namespaces.

use super::list::List;
use super::mount::Kinship;
use super::table::{IN_NAMESPACE, Mounts};
use super::{FsInfo, Health, Linux, MountId, NamespaceId};

#[derive(Clone, Debug, Default)]
pub(super) struct Namespace {
    pub root: MountId,
    pub mounts: List<MountId, IN_NAMESPACE>,
    pub mount_count: usize,
}

impl Linux {
    /// A namespace that holds only a new, private root filesystem, which dies with its last mount.
    pub fn new_namespace(&mut self, root: FsInfo) -> NamespaceId {
        let fs = self.add_filesystem(root, false);
        let ns = self.namespaces.insert(Namespace::default());
        self.namespaces[ns].root = self.add_mount(ns, fs, self.filesystems[fs].root);
        ns
    }

    /// A copy of a namespace, in which each mount has the peers and the master of its original.
    ///
    /// The copy of a namespace that has ended has ended too.
    pub fn unshare(&mut self, ns: NamespaceId) -> NamespaceId {
        let Some(original) = self.namespaces.get(ns) else {
            return ns;
        };
        let (originals, shape) = self.survey(self.root_of(original.root), true);
        let copy = self.namespaces.insert(Namespace::default());
        self.namespaces[copy].root = self.copy_tree(copy, &originals, &shape, Kinship::Peer)[0];
        copy
    }

    /// Ends a namespace other than the host's. Its mounts go, and no unmount is propagated.
    pub fn exit(&mut self, ns: NamespaceId) {
        if ns != self.host && self.has_namespace(ns) {
            self.retire(&self.mounts(ns).collect::<Mounts>());
            self.namespaces.remove(ns);
        }
    }

    /// Leaves only the host's root mount, and the files of filesystems that outlive their mounts.
    pub fn reboot(&mut self) {
        for place in self
            .handles
            .drain()
            .map(|(_, place)| place)
            .collect::<Vec<_>>()
        {
            self.release(place);
        }
        for ns in self.namespaces().collect::<Vec<_>>() {
            self.exit(ns);
        }
        self.retire(&self.subtree(self.namespaces[self.host].root)[1..]);
        for filesystem in self.filesystems.values_mut() {
            filesystem.health = Health::Healthy;
            filesystem.read_only = false;
        }
        self.detached.clear();
    }
}
