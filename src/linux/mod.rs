//! One machine's files, mounts and mount namespaces, as Linux keeps them.
//!
//! The model knows no Kubernetes and no time. Each call gives the result that the kernel gives, with
//! the same choice among errors; `tests/kernel.rs` holds it against the running kernel.
//!
//! A call that names a namespace that has ended fails with [`Errno::Invalid`].

mod arena;
mod errno;
mod files;
mod filesystem;
mod graph;
mod holders;
mod input;
mod list;
mod lookup;
mod mount;
mod mountinfo;
mod namespace;
mod op;
mod parse;
mod program;
mod propagation;
mod query;
mod session;
mod table;
#[cfg(test)]
mod tests;
mod trail;
mod tree;
mod types;
mod umount;

use arena::Arena;
use slotmap::SlotMap;

use crate::prefetch::Round;

pub use errno::Errno;
pub use graph::{MountGraph, printable};
pub use input::{InputError, path_text};
pub use mount::MACHINE_MOUNTS_MAX;
pub use mountinfo::MountRow;
pub use op::{Op, OpKind};
pub use parse::parse_mountinfo;
pub use program::Program;
pub use session::{OpError, Session};
pub use types::{
    BusyRule, FileId, FileKind, FsId, FsInfo, HandleId, Health, LinkTarget, MountId, MountView,
    NamespaceId, Propagation, Stat,
};

/// The kernel of one machine.
#[derive(Clone, Debug)]
pub struct Linux {
    rule: BusyRule,
    owner: u32,
    host: NamespaceId,
    files: tree::Tree,
    filesystems: Arena<FsId, filesystem::Filesystem>,
    mounts: Arena<MountId, table::Mount>,
    /// Every attached mount, by its parent and its mount point.
    mounts_by_place: hashbrown::HashTable<MountId>,
    groups: Arena<propagation::GroupId, propagation::Group>,
    namespaces: Arena<NamespaceId, namespace::Namespace>,
    handles: SlotMap<HandleId, lookup::Place>,
    detached: Vec<(NamespaceId, u32)>,
    /// Until a filesystem has been unhealthy, a lookup need not ask each one that it passes.
    has_had_illness: bool,
    trail: trail::Trail,
}

impl Linux {
    /// A machine with one namespace, whose root is an empty private filesystem.
    pub fn new(rule: BusyRule, root: FsInfo) -> Self {
        let mut linux = Self {
            rule,
            owner: 0,
            host: NamespaceId::default(),
            files: tree::Tree::default(),
            filesystems: Arena::default(),
            mounts: Arena::default(),
            mounts_by_place: hashbrown::HashTable::new(),
            groups: Arena::default(),
            namespaces: Arena::default(),
            handles: SlotMap::with_key(),
            detached: Vec::new(),
            has_had_illness: false,
            trail: trail::Trail::default(),
        };
        linux.host = linux.new_namespace(root);
        linux
    }

    /// The first namespace, which never ends.
    pub fn host(&self) -> NamespaceId {
        self.host
    }

    /// Takes effect at once, like the sysctl `fs.may_detach_mounts`.
    pub fn set_busy_rule(&mut self, rule: BusyRule) {
        self.rule = rule;
    }

    /// Sets the label of the mounts made from now on. A copy made by propagation or by
    /// [`unshare`](Self::unshare) carries the label of the mount that it copies.
    pub fn set_owner(&mut self, owner: u32) {
        self.owner = owner;
    }

    /// Asks for the host's own root, and for about as much as the newest pod has made.
    pub fn prefetch(&self, round: Round) {
        self.files.prefetch(round);
        self.mounts.prefetch(round, 1, 3);
        self.namespaces.prefetch(round, 1, 1);
        self.filesystems.prefetch(round, 1, 2);
    }
}
