//! The directory trees of all filesystems, without regard to where they are mounted.

use std::hash::BuildHasher;
use std::ops::{Index, IndexMut};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::arena::{Arena, PAGE};
use super::list::{Linked, Links, List};
use super::table::ON_POINT;
use super::{FileId, FileKind, LinkTarget, MountId};
use crate::ids::{Name, Path};
use crate::prefetch::Round;

/// A directory gets into the index when it has more entries than this.
const SCAN_MAX: u32 = 6;

#[derive(Clone, Debug, Default)]
pub(super) struct Tree {
    files: Arena<FileId, File>,
    /// The entries of large directories, by their parent and their name.
    by_entry: HashTable<FileId>,
}

#[derive(Clone, Debug)]
pub(super) struct File {
    /// A removed file keeps its parent and its name, which mountinfo goes on printing.
    pub parent: Option<FileId>,
    pub name: Name,
    pub body: Body,
    /// The mounts, in any namespace, whose mount point this is.
    pub mounts: List<MountId, ON_POINT>,
    /// How many handles, mount roots and removed children keep the file after its own removal.
    pins: u32,
    /// A root and a removed file have none.
    siblings: [Links<FileId>; 1],
}

#[derive(Clone, Debug)]
pub(super) enum Body {
    Directory(Directory),
    File(u64),
    Symlink(Link),
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Directory {
    entries: List<FileId, 0>,
    len: u32,
    /// It stays so when it shrinks.
    is_indexed: bool,
}

/// A symlink's target. Most files of a large cluster that are no directory are the atomic writer's
/// short links, so those take no allocation.
#[derive(Clone, Debug)]
pub(super) enum Link {
    One([Name; 1]),
    Two([Name; 2]),
    Other(Box<LinkTarget>),
}

impl Link {
    pub fn new(target: LinkTarget) -> Self {
        match target.path[..] {
            [name] if !target.absolute => Self::One([name]),
            [first, second] if !target.absolute => Self::Two([first, second]),
            _ => Self::Other(Box::new(target)),
        }
    }

    pub fn is_absolute(&self) -> bool {
        matches!(self, Self::Other(target) if target.absolute)
    }

    pub fn path(&self) -> &[Name] {
        match self {
            Self::One(names) => names,
            Self::Two(names) => names,
            Self::Other(target) => &target.path,
        }
    }
}

impl Body {
    pub fn directory() -> Self {
        Self::Directory(Directory::default())
    }
}

impl File {
    pub fn kind(&self) -> FileKind {
        match self.body {
            Body::Directory(_) => FileKind::Directory,
            Body::File(_) => FileKind::File,
            Body::Symlink(_) => FileKind::Symlink,
        }
    }

    pub fn is_directory(&self) -> bool {
        self.kind() == FileKind::Directory
    }

    pub fn is_linked(&self) -> bool {
        self.parent.is_none() || self.siblings[0] != Links::default()
    }

    pub fn entries(&self) -> List<FileId, 0> {
        self.directory().entries
    }

    /// An empty one for any other file.
    fn directory(&self) -> Directory {
        match self.body {
            Body::Directory(directory) => directory,
            _ => Directory::default(),
        }
    }
}

impl Tree {
    pub fn get(&self, file: FileId) -> Option<&File> {
        self.files.get(file)
    }

    pub fn len(&self) -> usize {
        self.files.len()
    }

    pub fn prefetch(&self, round: Round) {
        /// The directories on the way to `pods`, and a few more.
        const OLDEST: usize = 6;
        self.files.prefetch(round, OLDEST, PAGE);
    }

    #[inline(always)]
    pub fn child(&self, directory: FileId, name: Name) -> Option<FileId> {
        let own = self[directory].directory();
        if own.is_indexed {
            return self.indexed_child(directory, name);
        }
        own.entries
            .iter(self)
            .find(|&child| self[child].name == name)
    }

    fn indexed_child(&self, directory: FileId, name: Name) -> Option<FileId> {
        let is_match =
            |&file: &FileId| self[file].name == name && self[file].parent == Some(directory);
        self.by_entry
            .find(entry_hash(Some(directory), name), is_match)
            .copied()
    }

    pub fn children(&self, directory: FileId) -> impl Iterator<Item = FileId> {
        self[directory].entries().iter(self)
    }

    /// `file`, its parent, and so on up to the filesystem's root.
    pub fn ancestry(&self, file: FileId) -> impl Iterator<Item = FileId> {
        std::iter::successors(Some(file), |&file| self[file].parent)
    }

    pub fn is_within(&self, file: FileId, ancestor: FileId) -> bool {
        self.ancestry(file).any(|file| file == ancestor)
    }

    /// Whether a look at no more than `budget` files shows that nothing is mounted below `file`.
    pub fn is_surely_bare(&self, file: FileId, budget: &mut usize) -> bool {
        self.children(file).all(|child| {
            *budget = budget.saturating_sub(1);
            *budget > 0 && self[child].mounts.is_empty() && self.is_surely_bare(child, budget)
        })
    }

    /// The path from `ancestor` down to `file`, unless `file` lies elsewhere.
    pub fn path_from(&self, ancestor: FileId, file: FileId) -> Option<Path> {
        let mut names = SmallVec::<[Name; 12]>::new();
        for file in self.ancestry(file) {
            if file == ancestor {
                return Some(names.into_iter().rev().collect());
            }
            names.push(self[file].name);
        }
        None
    }

    pub fn add_root(&mut self) -> FileId {
        self.allocate(Body::directory())
    }

    pub fn add(&mut self, directory: FileId, name: Name, body: Body) -> FileId {
        let file = self.allocate(body);
        self.enter(file, directory, name);
        file
    }

    pub fn relocate(&mut self, file: FileId, directory: FileId, name: Name) {
        self.leave(file);
        self.enter(file, directory, name);
    }

    /// Takes `file` out of its directory. It is freed when nothing pins it.
    pub fn unlink(&mut self, file: FileId) {
        let directory = self.leave(file);
        self[file].siblings = Default::default();
        self.pin(directory);
        self.collect(file);
    }

    pub fn pin(&mut self, file: FileId) {
        self[file].pins += 1;
    }

    pub fn unpin(&mut self, file: FileId) {
        self[file].pins -= 1;
        self.collect(file);
    }

    /// Frees a whole filesystem, of which nothing may be pinned.
    pub fn remove_root(&mut self, root: FileId) {
        let mut next = Some(root);
        while let Some(file) = next {
            next = self[file].entries().first();
            if next.is_none() {
                assert_eq!(self[file].pins, 0, "a filesystem died with a file in use");
                next = (file != root).then(|| self.leave(file));
                self.files.remove(file);
            }
        }
    }

    fn allocate(&mut self, body: Body) -> FileId {
        self.files.insert(File {
            parent: None,
            name: Name::EMPTY,
            body,
            mounts: List::default(),
            pins: 0,
            siblings: Default::default(),
        })
    }

    fn collect(&mut self, mut file: FileId) {
        while !self[file].is_linked() && self[file].pins == 0 {
            file = self
                .files
                .remove(file)
                .parent
                .expect("a root is never unlinked");
            self[file].pins -= 1;
        }
    }

    fn enter(&mut self, file: FileId, directory: FileId, name: Name) {
        self[file].parent = Some(directory);
        self[file].name = name;
        let before = self[directory].directory();
        let after = Directory {
            entries: before.entries.with(self, file),
            len: before.len + 1,
            is_indexed: before.is_indexed || before.len == SCAN_MAX,
        };
        self[directory].body = Body::Directory(after);
        if before.is_indexed {
            self.add_to_index(file);
        } else if after.is_indexed {
            for entry in self.children(directory).collect::<Vec<_>>() {
                self.add_to_index(entry);
            }
        }
    }

    fn add_to_index(&mut self, file: FileId) {
        let hash = |&file: &FileId| entry_hash(self.files[file].parent, self.files[file].name);
        self.by_entry.insert_unique(hash(&file), file, hash);
    }

    /// Returns the directory that held `file`.
    fn leave(&mut self, file: FileId) -> FileId {
        let directory = self[file].parent.expect("a root is in no directory");
        let before = self[directory].directory();
        self[directory].body = Body::Directory(Directory {
            entries: before.entries.without(self, file),
            len: before.len - 1,
            ..before
        });
        if before.is_indexed {
            let hash = entry_hash(Some(directory), self[file].name);
            self.by_entry
                .find_entry(hash, |&other| other == file)
                .expect("it is indexed")
                .remove();
        }
        directory
    }
}

fn entry_hash(directory: Option<FileId>, name: Name) -> u64 {
    FxBuildHasher.hash_one((directory, name))
}

impl Index<FileId> for Tree {
    type Output = File;

    fn index(&self, file: FileId) -> &File {
        &self.files[file]
    }
}

impl IndexMut<FileId> for Tree {
    fn index_mut(&mut self, file: FileId) -> &mut File {
        &mut self.files[file]
    }
}

impl Linked<FileId> for File {
    fn links(&self) -> &[Links<FileId>] {
        &self.siblings
    }

    fn links_mut(&mut self) -> &mut [Links<FileId>] {
        &mut self.siblings
    }
}
