//! The ids and plain data that callers see.

use serde::{Deserialize, Serialize};

use super::Errno;
use super::arena::{Reused, Unique, ids};
use crate::ids::{Name, Path};

ids! {
    /// A mount namespace.
    pub struct NamespaceId: Unique;
    /// One mount. Its copies in other places have other ids.
    pub struct MountId: Unique;
    /// A filesystem, however many times it is mounted.
    pub struct FsId: Unique;
    /// A directory entry and its inode. It keeps its id when it is renamed. Like an inode number, the
    /// id goes to another file once this one is removed and nothing holds it.
    pub struct FileId: Reused;
}

slotmap::new_key_type! {
    /// An open file.
    pub struct HandleId;
}

/// Which mount points refuse `unlink`, `rmdir` and `rename` with `EBUSY`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BusyRule {
    /// Those of every namespace: Linux before 3.18, and RHEL 7 with `fs.may_detach_mounts=0`.
    AnyNamespace,
    /// Those of the caller's namespace. Removing another's mount point detaches its mounts.
    OwnNamespace,
}

/// How a mount exchanges mounts and unmounts with its copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Propagation {
    /// It sends and receives.
    Shared,
    /// It only receives.
    Slave,
    /// It does neither.
    Private,
}

/// Whether a filesystem answers. Every mount of it shares the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Health {
    Healthy,
    /// Calls that touch it give [`Errno::Blocked`], and so does an unmount that is not lazy.
    Hung,
    /// Calls that touch it give this error, but it can be unmounted.
    Broken(Errno),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FileKind {
    Directory,
    File,
    Symlink,
}

/// What `stat` and `statx` say of a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stat {
    pub kind: FileKind,
    pub file: FileId,
    pub fs: FsId,
    pub mount: MountId,
    pub is_mount_root: bool,
    /// What was last written to a regular file, and otherwise 0.
    pub content: u64,
}

/// Where a symlink points.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkTarget {
    /// Whether `path` starts at the root, and not at the link's directory.
    pub absolute: bool,
    pub path: Path,
}

/// How a filesystem appears in the mount table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FsInfo {
    pub fs_type: Name,
    pub source: Name,
    /// The caller's own label, such as the disk that holds the filesystem.
    pub tag: Option<u32>,
}

impl FsInfo {
    pub const TMPFS: Self = Self {
        fs_type: Name::TMPFS,
        source: Name::TMPFS,
        tag: None,
    };
}

/// One mount's place and contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MountView {
    /// `None` once the mount is detached, and lives on only for its open files.
    pub namespace: Option<NamespaceId>,
    pub parent: Option<MountId>,
    pub fs: FsId,
    pub root: FileId,
    pub mount_point: Option<FileId>,
    pub read_only: bool,
    pub owner: u32,
}
