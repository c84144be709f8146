//! The mount table in the form of `/proc/PID/mountinfo`.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use super::arena::Id;
use super::{Linux, MountId, NamespaceId};
use crate::ids::{Names, Path};

/// What the kernel appends to the root of a mount whose source was removed.
pub(super) const DELETED: &str = "//deleted";

/// One line of mountinfo, with its escapes undone. It prints as that line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MountRow {
    pub id: u64,
    pub parent: u64,
    /// The major and minor number, which identify the filesystem.
    pub device: (u32, u32),
    /// The mounted file's path within its filesystem.
    pub root: String,
    pub is_root_deleted: bool,
    pub mount_point: String,
    pub read_only: bool,
    /// The mount's peer group.
    pub shared: Option<u64>,
    /// The peer group whose slave it is.
    pub master: Option<u64>,
    pub fs_type: String,
    pub source: String,
}

impl Linux {
    /// What a process in `ns` reads from `/proc/self/mountinfo`.
    pub fn mountinfo(&self, ns: NamespaceId, names: &Names) -> String {
        self.mount_rows(ns, names)
            .iter()
            .map(|row| format!("{row}\n"))
            .collect()
    }

    /// The lines of [`mountinfo`](Self::mountinfo), oldest mount first.
    pub fn mount_rows(&self, ns: NamespaceId, names: &Names) -> Vec<MountRow> {
        let paths = self.mount_paths(ns);
        self.mounts(ns)
            .filter_map(|mount| Some(self.mount_row(mount, paths.get(&mount)?, names)))
            .collect()
    }

    /// The number that mountinfo knows a mount by.
    pub fn mount_number(&self, mount: MountId) -> u64 {
        mount.number().into()
    }

    /// The path of each mount that the table lists. It works downwards, since climbing from each mount of a tall stack would take quadratic time.
    pub fn mount_paths(&self, ns: NamespaceId) -> BTreeMap<MountId, Path> {
        let mut paths = BTreeMap::new();
        let Ok(walk) = self.start_walk(ns) else {
            return paths;
        };
        paths.insert(walk.root.mount, Path::default());
        for &mount in &self.subtree(walk.root.mount)[1..] {
            let place = self.place_of(mount);
            if let Some(above) = paths.get(&place.mount)
                && let Some(below) = self
                    .files
                    .path_from(self.mounts[place.mount].root, place.file)
            {
                paths.insert(mount, above.join_all(&below));
            }
        }
        paths
    }

    fn mount_row(&self, id: MountId, path: &Path, names: &Names) -> MountRow {
        let mount = &self.mounts[id];
        let filesystem = &self.filesystems[mount.fs];
        let root = self
            .files
            .path_from(filesystem.root, mount.root)
            .expect("a file lies in its filesystem");
        MountRow {
            id: id.number().into(),
            parent: mount.place.map_or(id, |place| place.mount).number().into(),
            device: (0, mount.fs.number()),
            root: root.display(names).to_string(),
            is_root_deleted: !self.files[mount.root].is_linked(),
            mount_point: path.display(names).to_string(),
            read_only: mount.read_only,
            shared: mount.group.map(|group| group.number().into()),
            master: mount.master.map(|group| group.number().into()),
            fs_type: names.text(filesystem.info.fs_type).to_owned(),
            source: names.text(filesystem.info.source).to_owned(),
        }
    }
}

impl fmt::Display for MountRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            id,
            parent,
            device: (major, minor),
            ..
        } = self;
        let deleted = if self.is_root_deleted { DELETED } else { "" };
        let access = if self.read_only { "ro" } else { "rw" };
        write!(
            f,
            "{id} {parent} {major}:{minor} {}{deleted}",
            escaped(&self.root)
        )?;
        write!(f, " {} {access}", escaped(&self.mount_point))?;
        for (tag, group) in [("shared", self.shared), ("master", self.master)] {
            if let Some(group) = group {
                write!(f, " {tag}:{group}")?;
            }
        }
        write!(
            f,
            " - {} {} rw",
            escaped(&self.fs_type),
            escaped(&self.source)
        )
    }
}

/// The kernel escapes the four characters that would break a line into the wrong fields.
fn escaped(text: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        text.chars().try_for_each(|character| match character {
            ' ' | '\t' | '\n' | '\\' => write!(f, "\\{:03o}", character as u32),
            _ => f.write_char(character),
        })
    })
}
