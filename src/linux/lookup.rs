//! Path lookup, after `fs/namei.c`.

use super::tree::{Body, Link};
use super::{Errno, FileId, Linux, MountId, NamespaceId};
use crate::ids::{Name, parent};

/// The kernel's `MAXSYMLINKS`. It also bounds the recursion of a lookup.
const LINKS_MAX: u32 = 40;

/// A file as seen through one mount: the kernel's `struct path`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub mount: MountId,
    pub file: FileId,
}

/// The last component of a path, which calls that change a directory treat apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Last {
    Name(Name),
    Dot,
    DotDot,
    Root,
}

/// One lookup in progress.
#[derive(Clone, Copy)]
pub(super) struct Walk {
    pub root: Place,
    links: u32,
}

impl Walk {
    pub fn new(root: Place) -> Self {
        Self { root, links: 0 }
    }

    /// Counts a symlink found in `directory`, and says where its target starts.
    pub fn enter_link(&mut self, directory: Place, link: &Link) -> Result<Place, Errno> {
        self.links += 1;
        if self.links > LINKS_MAX {
            return Err(Errno::Loop);
        }
        Ok(if link.is_absolute() {
            self.root
        } else {
            directory
        })
    }
}

impl Linux {
    /// Starts at the top of the stack on the namespace's root, as a process does after `setns`.
    pub(super) fn start_walk(&self, ns: NamespaceId) -> Result<Walk, Errno> {
        let namespace = self.namespaces.get(ns).ok_or(Errno::Invalid)?;
        Ok(Walk::new(self.top(self.root_of(namespace.root))))
    }

    /// Follows every symlink and crosses every mount. The filesystem at the end is not touched.
    pub(super) fn resolve(&self, ns: NamespaceId, path: &[Name]) -> Result<Place, Errno> {
        let (mut walk, known, at) = self.start_on_trail(ns, path)?;
        self.walk(at, &path[known..], &mut walk)
    }

    /// Like [`resolve`](Self::resolve), but a symlink at the end is the result.
    pub(super) fn resolve_link(&self, ns: NamespaceId, path: &[Name]) -> Result<Place, Errno> {
        let (mut walk, known, at) = self.start_on_trail(ns, parent(path))?;
        let Some((&last, leading)) = path[known..].split_last() else {
            return Ok(at);
        };
        let directory = self.walk(at, leading, &mut walk)?;
        self.step(directory, last, &walk)
    }

    /// The directory that holds, or would hold, the last component.
    pub(super) fn resolve_parent(
        &self,
        ns: NamespaceId,
        path: &[Name],
    ) -> Result<(Place, Last), Errno> {
        let (mut walk, known, at) = self.start_on_trail(ns, parent(path))?;
        self.walk_to_parent(at, &path[known..], &mut walk)
    }

    pub(super) fn walk_to_parent(
        &self,
        from: Place,
        path: &[Name],
        walk: &mut Walk,
    ) -> Result<(Place, Last), Errno> {
        let Some((&last, leading)) = path.split_last() else {
            return Ok((from, Last::Root));
        };
        let directory = self.walk(from, leading, walk)?;
        self.search(directory)?;
        let last = match last {
            Name::DOT => Last::Dot,
            Name::DOT_DOT => Last::DotDot,
            name => Last::Name(name),
        };
        Ok((directory, last))
    }

    pub(super) fn walk(
        &self,
        mut at: Place,
        path: &[Name],
        walk: &mut Walk,
    ) -> Result<Place, Errno> {
        for &name in path {
            let next = self.step(at, name, walk)?;
            at = match &self.files[next.file].body {
                Body::Symlink(link) => self.walk(walk.enter_link(at, link)?, link.path(), walk)?,
                _ => next,
            };
        }
        Ok(at)
    }

    /// What is visible at `place`: the root of the last mount stacked there, or else itself.
    #[inline]
    pub(super) fn top(&self, place: Place) -> Place {
        if self.files[place.file].mounts.is_empty() {
            return place;
        }
        let stack = std::iter::successors(self.mount_on(place), |&mount| self.overmount(mount));
        stack.last().map_or(place, |mount| self.root_of(mount))
    }

    /// Checks that names can be looked up in `place`.
    #[inline]
    pub(super) fn search(&self, place: Place) -> Result<(), Errno> {
        if !self.files[place.file].is_directory() {
            return Err(Errno::NotDirectory);
        }
        self.touch(place.mount)
    }

    #[inline(always)]
    fn step(&self, at: Place, name: Name, walk: &Walk) -> Result<Place, Errno> {
        self.search(at)?;
        let next = match name {
            Name::DOT => at,
            Name::DOT_DOT => self.step_up(at, walk.root)?,
            _ => Place {
                file: self.files.child(at.file, name).ok_or(Errno::NoEntry)?,
                ..at
            },
        };
        Ok(self.top(next))
    }

    fn step_up(&self, mut at: Place, root: Place) -> Result<Place, Errno> {
        while at != root && at == self.root_of(at.mount) {
            at = self.place_of(at.mount);
        }
        if at == root {
            return Ok(root);
        }
        Ok(Place {
            file: self.files[at.file].parent.ok_or(Errno::NoEntry)?,
            ..at
        })
    }
}
