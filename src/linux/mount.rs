//! Making mounts, and repeating them on peers and slaves, after `attach_recursive_mnt`.

use std::collections::{BTreeMap, BTreeSet};

use smallvec::SmallVec;

use super::lookup::Place;
use super::propagation::Audience;
use super::table::{Mount, Mounts};
use super::{Errno, FileId, FsId, FsInfo, Linux, MountId, NamespaceId};
use crate::ids::Name;

/// The default of the sysctl `fs.mount-max`. A mount that would exceed it fails with `ENOSPC`.
pub const NAMESPACE_MOUNTS_MAX: usize = 100_000;

/// The model's own bound on all namespaces together, which keeps a machine's memory finite.
pub const MACHINE_MOUNTS_MAX: usize = 1_000_000;

/// A tree of mounts to copy, parents first, apart from which mounts they are.
pub(super) struct Shape {
    root: FileId,
    /// For each mount after the first, the position of its parent and its mount point.
    branches: SmallVec<[(usize, FileId); 2]>,
}

/// How a copy stands to its original.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kinship {
    /// It has the same peers and the same master.
    Peer,
    Slave,
    /// It is a slave, and starts a peer group of its own.
    SharedSlave,
}

/// Where a new mount goes, and where it is repeated.
struct Destinations {
    ns: NamespaceId,
    place: Place,
    /// Each audience of the parent, with those of its mounts that show the mount point.
    echoes: Vec<(Audience, Mounts)>,
}

impl Linux {
    /// Mounts the root of a filesystem. Its health is not asked, and does not change.
    pub fn mount(&mut self, ns: NamespaceId, fs: FsId, path: &[Name]) -> Result<MountId, Errno> {
        let root = self.filesystems.get(fs).ok_or(Errno::NoEntry)?.root;
        let place = self.resolve_mount_point(ns, path)?;
        if self.mounts[place.mount].fs == fs && place == self.root_of(place.mount) {
            return Err(Errno::Busy);
        }
        let shape = Shape {
            root,
            branches: SmallVec::new(),
        };
        let destinations = self.destinations(ns, place, &shape)?;
        let mount = self.add_mount(ns, fs, root);
        Ok(self.graft(Mounts::from_slice(&[mount]), &shape, destinations))
    }

    /// Mounts a new tmpfs, which dies with its last mount.
    pub fn mount_tmpfs(&mut self, ns: NamespaceId, path: &[Name]) -> Result<MountId, Errno> {
        let fs = self.add_filesystem(FsInfo::TMPFS, false);
        let result = self.mount(ns, fs, path);
        self.collect_filesystem(fs);
        result
    }

    pub fn bind(
        &mut self,
        ns: NamespaceId,
        source: &[Name],
        path: &[Name],
        recursive: bool,
    ) -> Result<MountId, Errno> {
        self.bind_across(ns, source, ns, path, recursive)
    }

    /// Binds what `source` names in one namespace at `path` in another.
    ///
    /// A container runtime gets the same result by copying the host's namespace, binding, and
    /// dropping the copies again.
    pub fn bind_across(
        &mut self,
        source_ns: NamespaceId,
        source: &[Name],
        ns: NamespaceId,
        path: &[Name],
        recursive: bool,
    ) -> Result<MountId, Errno> {
        let place = self.resolve(ns, path)?;
        let source = self.resolve(source_ns, source)?;
        self.check_linked(place.file)?;
        let (originals, shape) = self.survey(source, recursive);
        let destinations = self.destinations(ns, place, &shape)?;
        let tree = self.copy_tree(ns, &originals, &shape, Kinship::Peer);
        for &mount in &tree {
            self.mounts[mount].owner = self.owner;
        }
        Ok(self.graft(tree, &shape, destinations))
    }

    /// Changes this mount alone, as `mount -o remount,bind,ro` does. Later copies inherit the flag.
    pub fn set_read_only(&mut self, mount: MountId, read_only: bool) {
        if let Some(mount) = self.mounts.get_mut(mount) {
            mount.read_only = read_only;
        }
    }

    /// The mounts that a bind of `source` copies, and how they hang together.
    pub(super) fn survey(&self, source: Place, recursive: bool) -> (Mounts, Shape) {
        let mut originals = Mounts::from_slice(&[source.mount]);
        let mut shape = Shape {
            root: source.file,
            branches: SmallVec::new(),
        };
        // A volume has a few files, while the host's root has a child mount for each volume of the node.
        let recursive = recursive
            && !(self.files[source.file].mounts.is_empty()
                && self.files.is_surely_bare(source.file, &mut 16));
        let mut position = 0;
        while recursive && let Some(&parent) = originals.get(position) {
            for child in self.children(parent) {
                let point = self.place_of(child).file;
                if position > 0 || self.files.is_within(point, source.file) {
                    originals.push(child);
                    shape.branches.push((position, point));
                }
            }
            position += 1;
        }
        (originals, shape)
    }

    /// Copies mounts into `ns`. The first copy is left for the caller to attach.
    pub(super) fn copy_tree(
        &mut self,
        ns: NamespaceId,
        originals: &[MountId],
        shape: &Shape,
        kinship: Kinship,
    ) -> Mounts {
        let mut copies = Mounts::with_capacity(originals.len());
        copies.push(self.copy_mount(ns, originals[0], shape.root, kinship));
        for (&original, &(parent, file)) in originals[1..].iter().zip(&shape.branches) {
            let copy = self.copy_mount(ns, original, self.mounts[original].root, kinship);
            self.attach(
                copy,
                Place {
                    mount: copies[parent],
                    file,
                },
            );
            copies.push(copy);
        }
        copies
    }

    fn copy_mount(
        &mut self,
        ns: NamespaceId,
        original: MountId,
        root: FileId,
        kinship: Kinship,
    ) -> MountId {
        let Mount {
            fs,
            group,
            master,
            owner,
            read_only,
            ..
        } = self.mounts[original];
        let copy = self.add_mount(ns, fs, root);
        self.mounts[copy].owner = owner;
        self.mounts[copy].read_only = read_only;
        self.set_master(
            copy,
            if kinship == Kinship::Peer {
                master
            } else {
                group
            },
        );
        match (kinship, group) {
            (Kinship::Peer, Some(group)) => self.join(copy, group),
            (Kinship::SharedSlave, _) => self.make_shared(copy),
            _ => {}
        }
        copy
    }

    fn resolve_mount_point(&self, ns: NamespaceId, path: &[Name]) -> Result<Place, Errno> {
        let place = self.resolve(ns, path)?;
        self.check_linked(place.file)?;
        Ok(place)
    }

    fn check_linked(&self, file: FileId) -> Result<(), Errno> {
        if self.files[file].is_linked() {
            Ok(())
        } else {
            Err(Errno::NoEntry)
        }
    }

    /// Makes every remaining check, so that a mount happens everywhere or nowhere.
    fn destinations(
        &self,
        ns: NamespaceId,
        place: Place,
        shape: &Shape,
    ) -> Result<Destinations, Errno> {
        if self.files[place.file].is_directory() != self.files[shape.root].is_directory() {
            return Err(Errno::NotDirectory);
        }
        self.check_linked(shape.root)?;
        let shows_point = |&peer: &MountId| {
            peer != place.mount && self.files.is_within(place.file, self.mounts[peer].root)
        };
        let with_parents = |audience: Audience| {
            let parents = self.peers(audience.member).filter(shows_point).collect();
            (audience, parents)
        };
        let echoes = self
            .audiences(place.mount, &mut BTreeSet::new())
            .into_iter()
            .map(with_parents)
            .collect();
        let destinations = Destinations { ns, place, echoes };
        self.check_room(&destinations, shape.branches.len() + 1)?;
        Ok(destinations)
    }

    fn check_room(&self, destinations: &Destinations, tree_size: usize) -> Result<(), Errno> {
        let (mut own, mut others) = (tree_size, BTreeMap::new());
        for &parent in destinations.echoes.iter().flat_map(|(_, parents)| parents) {
            match self.namespace_of(parent) {
                ns if ns == destinations.ns => own += tree_size,
                ns => *others.entry(ns).or_insert(0) += tree_size,
            }
        }
        let fits = |ns, added| self.mount_count(ns) + added <= NAMESPACE_MOUNTS_MAX;
        let has_room = fits(destinations.ns, own)
            && others.iter().all(|(&ns, &added)| fits(ns, added))
            && self.mounts.len() + own + others.values().sum::<usize>() <= MACHINE_MOUNTS_MAX;
        if has_room {
            Ok(())
        } else {
            Err(Errno::NoSpace)
        }
    }

    /// Attaches a new tree and its echoes, and returns its first mount.
    fn graft(&mut self, tree: Mounts, shape: &Shape, destinations: Destinations) -> MountId {
        let Destinations { place, echoes, .. } = destinations;
        self.attach(tree[0], place);
        if self.mounts[place.mount].group.is_some() {
            tree.iter().for_each(|&mount| self.make_shared(mount));
        }
        // An audience that does not show the mount point gets no copy, and passes its master's on.
        let mut trees = SmallVec::<[Mounts; 1]>::from_buf([tree]);
        let mut tree_of_audience = Vec::with_capacity(echoes.len());
        for (audience, parents) in echoes {
            let (mut source, mut kinship) = match audience.master {
                None => (0, Kinship::Peer),
                Some(master) if self.mounts[audience.member].group.is_some() => {
                    (tree_of_audience[master], Kinship::SharedSlave)
                }
                Some(master) => (tree_of_audience[master], Kinship::Slave),
            };
            for parent in parents {
                let copies =
                    self.copy_tree(self.namespace_of(parent), &trees[source], shape, kinship);
                self.tuck(
                    copies[0],
                    Place {
                        mount: parent,
                        file: place.file,
                    },
                );
                if kinship == Kinship::SharedSlave {
                    (source, kinship) = (trees.len(), Kinship::Peer);
                    trees.push(copies);
                }
            }
            tree_of_audience.push(source);
        }
        trees[0][0]
    }

    /// Attaches a propagated mount beneath whatever is already mounted at `place`.
    fn tuck(&mut self, mount: MountId, place: Place) {
        if let Some(resident) = self.mount_on(place) {
            self.lift(resident);
            self.attach(resident, self.top(self.root_of(mount)));
        }
        self.attach(mount, place);
    }

    fn namespace_of(&self, mount: MountId) -> NamespaceId {
        self.mounts[mount]
            .namespace
            .expect("a detached mount is private")
    }
}
