//! The arena of mounts, and the only code that links a mount to its parent, filesystem and namespace.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::list::{Linked, Links, List};
use super::lookup::Place;
use super::propagation::GroupId;
use super::{FileId, FsId, Linux, MountId, NamespaceId};

// Each of these is a slot for one of the lists that a mount is in.
pub(super) const IN_PARENT: usize = 0;
pub(super) const IN_NAMESPACE: usize = 1;
pub(super) const OF_FS: usize = 2;
pub(super) const ON_POINT: usize = 3;
pub(super) const AS_PEER: usize = 4;
pub(super) const AS_SLAVE: usize = 5;

/// Most operations concern one mount, or a few.
pub(super) type Mounts = SmallVec<[MountId; 4]>;

#[derive(Clone, Debug)]
pub(super) struct Mount {
    pub fs: FsId,
    pub root: FileId,
    pub namespace: Option<NamespaceId>,
    /// The parent and the mount point. No two mounts have the same: a stack is a chain of parents.
    pub place: Option<Place>,
    pub children: List<MountId, IN_PARENT>,
    /// The child that covers the whole mount. It makes climbing a tall stack cheap.
    overmount: Option<MountId>,
    /// The peer group, if the mount is shared.
    pub group: Option<GroupId>,
    /// The peer group that it receives from, if it is a slave.
    pub master: Option<GroupId>,
    pub handles: u32,
    pub owner: u32,
    pub read_only: bool,
    links: [Links<MountId>; 6],
}

impl Linux {
    /// A private mount of `root` that is not yet attached to a parent.
    pub(super) fn add_mount(&mut self, ns: NamespaceId, fs: FsId, root: FileId) -> MountId {
        let mount = self.mounts.insert(Mount {
            fs,
            root,
            namespace: Some(ns),
            place: None,
            children: List::default(),
            overmount: None,
            group: None,
            master: None,
            handles: 0,
            owner: self.owner,
            read_only: false,
            links: Default::default(),
        });
        self.files.pin(root);
        self.filesystems[fs].mounts = self.filesystems[fs].mounts.with(&mut self.mounts, mount);
        let namespace = &mut self.namespaces[ns];
        namespace.mounts = namespace.mounts.with(&mut self.mounts, mount);
        namespace.mount_count += 1;
        mount
    }

    pub(super) fn attach(&mut self, mount: MountId, place: Place) {
        debug_assert_eq!(self.mount_on(place), None, "two mounts in one place");
        self.trail.cut(|at| at == place);
        self.mounts[mount].place = Some(place);
        if place == self.root_of(place.mount) {
            self.mounts[place.mount].overmount = Some(mount);
        }
        self.mounts[place.mount].children = self.mounts[place.mount]
            .children
            .with(&mut self.mounts, mount);
        self.files[place.file].mounts = self.files[place.file].mounts.with(&mut self.mounts, mount);
        let rehash = |&mount: &MountId| place_hash(self.mounts[mount].place);
        self.mounts_by_place
            .insert_unique(place_hash(Some(place)), mount, rehash);
    }

    /// Takes `mount`, with what is mounted in it, off its parent.
    pub(super) fn lift(&mut self, mount: MountId) {
        match self.mounts[mount].overmount {
            None => self.trail.cut(|at| at.mount == mount),
            Some(_) => self.trail.clear(),
        }
        let Some(place) = self.mounts[mount].place.take() else {
            return;
        };
        self.mounts[place.mount]
            .overmount
            .take_if(|over| *over == mount);
        let siblings = self.mounts[place.mount].children;
        self.mounts[place.mount].children = siblings.without(&mut self.mounts, mount);
        self.files[place.file].mounts = self.files[place.file]
            .mounts
            .without(&mut self.mounts, mount);
        let indexed = self
            .mounts_by_place
            .find_entry(place_hash(Some(place)), |&other| other == mount);
        indexed.expect("an attached mount is indexed").remove();
    }

    /// Takes mounts out of their namespaces, without propagation. The set must hold all their children.
    pub(super) fn retire(&mut self, mounts: &[MountId]) {
        for &mount in mounts {
            self.lift(mount);
        }
        for &mount in mounts {
            assert!(
                self.mounts[mount].children.is_empty(),
                "a mount outlived its parent"
            );
            self.make_private(mount);
            let ns = self.mounts[mount]
                .namespace
                .take()
                .expect("a mount is retired once");
            let namespace = &mut self.namespaces[ns];
            namespace.mounts = namespace.mounts.without(&mut self.mounts, mount);
            namespace.mount_count -= 1;
            self.collect_mount(mount);
        }
    }

    /// Frees `mount` if neither a namespace nor an open file holds it.
    pub(super) fn collect_mount(&mut self, mount: MountId) {
        let Mount {
            namespace: None,
            handles: 0,
            fs,
            root,
            ..
        } = self.mounts[mount]
        else {
            return;
        };
        self.filesystems[fs].mounts = self.filesystems[fs].mounts.without(&mut self.mounts, mount);
        self.mounts.remove(mount);
        self.files.unpin(root);
        self.collect_filesystem(fs);
    }

    /// The lowest mount of the stack at `place`.
    pub(super) fn mount_on(&self, place: Place) -> Option<MountId> {
        let is_match = |&mount: &MountId| self.mounts[mount].place == Some(place);
        self.mounts_by_place
            .find(place_hash(Some(place)), is_match)
            .copied()
    }

    /// The mount that covers the whole of `mount`.
    pub(super) fn overmount(&self, mount: MountId) -> Option<MountId> {
        self.mounts[mount].overmount
    }

    pub(super) fn root_of(&self, mount: MountId) -> Place {
        Place {
            mount,
            file: self.mounts[mount].root,
        }
    }

    /// Where a mount that is known to have a parent is attached.
    pub(super) fn place_of(&self, mount: MountId) -> Place {
        self.mounts[mount]
            .place
            .expect("only a namespace's root has no parent")
    }

    /// `mount` and all mounts below it, parents first.
    pub(super) fn subtree(&self, mount: MountId) -> Mounts {
        let mut found = Mounts::from_slice(&[mount]);
        let mut visited = 0;
        while let Some(&parent) = found.get(visited) {
            found.extend(self.children(parent));
            visited += 1;
        }
        found
    }
}

fn place_hash(place: Option<Place>) -> u64 {
    FxBuildHasher.hash_one(place)
}

impl Linked<MountId> for Mount {
    fn links(&self) -> &[Links<MountId>] {
        &self.links
    }

    fn links_mut(&mut self) -> &mut [Links<MountId>] {
        &mut self.links
    }
}
