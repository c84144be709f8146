//! Who keeps a path busy, judged from mount tables alone.

use std::collections::BTreeSet;
use std::fmt;

use petgraph::graph::NodeIndex;

use super::{MountGraph, MountRow, printable};

/// A file by its device and its path in that filesystem, which are the same in every namespace.
type Identity<'a> = ((u32, u32), Vec<&'a str>);

/// The mounts that hold a path. It prints as a report, with a remedy for each kind of hold.
#[derive(Clone, Debug)]
pub struct Holders<'a> {
    path: &'a str,
    /// Each namespace that has any, by its label.
    namespaces: Vec<(&'a str, Vec<(Hold, &'a MountRow)>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Hold {
    /// It is mounted inside the mount at the path, in the path's own namespace.
    Inside,
    /// It is mounted on the path's directory entry, in the path's own namespace.
    OwnMountPoint,
    ForeignMountPoint,
    /// It shows all or part of what is mounted on the entry, somewhere else.
    Copy,
}

impl MountGraph {
    /// Finds what holds `path`, an absolute path without symlinks in the first namespace.
    pub fn holders<'a>(&'a self, path: &'a str) -> Holders<'a> {
        let names = components(path);
        let own: Vec<_> = self
            .tables()
            .next()
            .into_iter()
            .flat_map(|(_, nodes)| nodes)
            .collect();
        // Mount ids are unique on a machine, so another file that has these is of the same namespace.
        let key = |node| {
            (
                self.row(node).id,
                self.row(node).device,
                &self.row(node).mount_point,
            )
        };
        let own_keys: BTreeSet<_> = own.iter().copied().map(key).collect();
        let directory = &names[..names.len().saturating_sub(1)];
        let entry = self
            .visible_mount(&own, directory)
            .and_then(|mount| identity(self.row(mount), &names));
        let mut on_entry = Vec::new();
        for node in self.tables().flat_map(|(_, nodes)| nodes) {
            let is_at = |node, path: &[&str]| components(&self.row(node).mount_point) == path;
            if let Some(path) = entry
                .as_ref()
                .and_then(|entry| path_through(self.row(node), entry))
            {
                on_entry.extend(self.children(node).filter(|&child| is_at(child, &path)));
            }
            // A table that was cut short leaves only the text to go by, and every table has its own `/`.
            let is_unplaced = entry.is_none() || self.parent(node).is_none();
            if is_unplaced
                && is_at(node, &names)
                && (!names.is_empty() || own_keys.contains(&key(node)))
            {
                on_entry.push(node);
            }
        }
        let on_entry = self.with_stacks(on_entry);
        let mounted: BTreeSet<_> = on_entry
            .iter()
            .map(|&node| root_identity(self.row(node)))
            .collect();
        let hold = |node| {
            let is_own = own_keys.contains(&key(node));
            if on_entry.contains(&node) {
                Some(if is_own {
                    Hold::OwnMountPoint
                } else {
                    Hold::ForeignMountPoint
                })
            } else if is_own
                && self
                    .parent(node)
                    .is_some_and(|parent| on_entry.contains(&parent))
            {
                Some(Hold::Inside)
            } else {
                is_within_any(root_identity(self.row(node)), &mounted).then_some(Hold::Copy)
            }
        };
        let mut namespaces = Vec::new();
        for (label, nodes) in self.tables() {
            let holds: Vec<_> = nodes
                .filter_map(|node| Some((hold(node)?, self.row(node))))
                .collect();
            namespaces.extend((!holds.is_empty()).then_some((label, holds)));
        }
        Holders { path, namespaces }
    }

    /// These mounts and all that are stacked on them, which must go first.
    fn with_stacks(&self, mut pending: Vec<NodeIndex>) -> BTreeSet<NodeIndex> {
        let mut found = BTreeSet::new();
        while let Some(node) = pending.pop() {
            if found.insert(node) {
                let point = &self.row(node).mount_point;
                pending.extend(
                    self.children(node)
                        .filter(|&child| self.row(child).mount_point == *point),
                );
            }
        }
        found
    }

    /// The mount in which a lookup of `path` ends. It crosses the shallowest mount point first, so a
    /// mount that a later one hides is passed over.
    fn visible_mount(&self, nodes: &[NodeIndex], path: &[&str]) -> Option<NodeIndex> {
        let depth_on_path = |node| {
            let point = components(&self.row(node).mount_point);
            path.starts_with(&point).then_some((point.len(), node))
        };
        let roots = nodes
            .iter()
            .copied()
            .filter(|&node| self.parent(node).is_none());
        let root = roots.filter_map(depth_on_path).max();
        let descent = std::iter::successors(root, |&(_, node)| {
            self.children(node).filter_map(depth_on_path).min()
        });
        descent.last().map(|(_, node)| node)
    }
}

fn components(path: &str) -> Vec<&str> {
    path.split('/')
        .filter(|name| !matches!(*name, "" | "."))
        .collect()
}

/// The file that `path` names, if it lies in `mount`.
fn identity<'a>(mount: &'a MountRow, path: &[&'a str]) -> Option<Identity<'a>> {
    let below = path.strip_prefix(&components(&mount.mount_point)[..])?;
    Some((mount.device, [&components(&mount.root), below].concat()))
}

/// The path by which `mount` shows `file`, if it does.
fn path_through<'a>(mount: &'a MountRow, (device, file): &Identity<'a>) -> Option<Vec<&'a str>> {
    let below = file
        .strip_prefix(&components(&mount.root)[..])
        .filter(|_| *device == mount.device)?;
    Some([&components(&mount.mount_point), below].concat())
}

fn root_identity(mount: &MountRow) -> Identity<'_> {
    (mount.device, components(&mount.root))
}

fn is_within_any<'a>(mut file: Identity<'a>, ancestors: &BTreeSet<Identity<'a>>) -> bool {
    // The nearest smaller entry says how much of the path can still match, which spares trying every prefix.
    while let Some((device, path)) = ancestors.range(..=&file).next_back()
        && *device == file.0
    {
        if file.1.starts_with(path) {
            return true;
        }
        let common = path.iter().zip(&file.1).take_while(|(a, b)| a == b).count();
        file.1.truncate(common);
    }
    false
}

impl Hold {
    fn label(self) -> &'static str {
        match self {
            Self::Inside => "mounted inside",
            Self::OwnMountPoint => "mount point",
            Self::ForeignMountPoint => "mount point elsewhere",
            Self::Copy => "copy",
        }
    }

    fn remedy(self) -> &'static str {
        match self {
            Self::Inside => "umount fails with EBUSY. Unmount these first, or use `umount -R`.",
            Self::OwnMountPoint => {
                "rmdir, unlink and rename fail with EBUSY on every kernel. Unmount these."
            }
            Self::ForeignMountPoint => {
                "rmdir, unlink and rename fail with EBUSY before Linux 3.18, and on RHEL 7 unless\n  \
                 fs.may_detach_mounts=1. Run `nsenter -t PID -m umount MOUNT_POINT`, or stop that process."
            }
            Self::Copy => {
                "the filesystem and its device stay in use after the path is unmounted. Run\n  \
                 `nsenter -t PID -m umount MOUNT_POINT`, or stop that process."
            }
        }
    }
}

impl fmt::Display for Holders<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = printable(self.path);
        if self.namespaces.is_empty() {
            writeln!(f, "No mount in these files holds {path}.")?;
            writeln!(
                f,
                "Check that the path has no symlinks, and that every namespace has a file (`lsns -t mnt`)."
            )?;
            return writeln!(
                f,
                "Open files are not in mountinfo: look for them with `fuser -vm`."
            );
        }
        writeln!(f, "{path} is held by:")?;
        let mut kinds = BTreeSet::new();
        for (label, holds) in &self.namespaces {
            writeln!(f, "{}", printable(label))?;
            for &(hold, row) in holds {
                let (point, source) = (printable(&row.mount_point), printable(&row.source));
                writeln!(
                    f,
                    "  {}: {point} (mount {}, {source})",
                    hold.label(),
                    row.id
                )?;
                kinds.insert(hold);
            }
        }
        writeln!(f)?;
        kinds
            .into_iter()
            .try_for_each(|hold| writeln!(f, "{}: {}", hold.label(), hold.remedy()))
    }
}

#[cfg(test)]
mod tests {
    use super::super::parse_mountinfo;
    use super::*;

    const ROOT: &str = "1 0 8:1 / / rw - ext4 sda1 rw\n";
    const VOLUME: &str = "2 1 8:16 / /var/lib/vol rw - ext4 sdb rw\n";
    const AGENT: &str = "10 9 0:30 / / rw - overlay overlay rw
        11 10 8:1 /var /host rw - ext4 sda1 rw
        12 11 8:16 / /host/lib/vol rw - ext4 sdb rw";
    const APP: &str = "20 19 0:31 / / rw - overlay overlay rw
        21 20 8:16 /db /data rw - ext4 sdb rw
        22 20 0:40 / /var/lib/vol rw - tmpfs unrelated rw";

    /// Each hold as the position of its file, its kind and its mount id.
    fn holds(tables: &[&str], path: &str) -> Vec<(usize, Hold, u64)> {
        let parse = |(index, text): (usize, &&str)| {
            (index.to_string(), parse_mountinfo(text.as_bytes()).unwrap())
        };
        let graph = MountGraph::new(tables.iter().enumerate().map(parse));
        let mut found = Vec::new();
        for (label, holds) in graph.holders(path).namespaces {
            found.extend(
                holds
                    .iter()
                    .map(|&(hold, row)| (label.parse().unwrap(), hold, row.id)),
            );
        }
        found
    }

    #[test]
    fn an_entry_is_found_under_another_path_and_a_namesake_is_not() {
        let expected = [
            (0, Hold::OwnMountPoint, 2),
            (1, Hold::ForeignMountPoint, 12),
            (2, Hold::Copy, 21),
        ];
        assert_eq!(
            holds(&[&format!("{ROOT}{VOLUME}"), AGENT, APP], "/var/lib/vol/"),
            expected
        );
    }

    #[test]
    fn a_leak_is_found_after_the_host_has_unmounted() {
        assert_eq!(
            holds(&[ROOT, AGENT], "/var/lib/vol"),
            [(1, Hold::ForeignMountPoint, 12)]
        );
        assert_eq!(holds(&[ROOT, AGENT], "/var/lib/volume"), []);
    }

    #[test]
    fn a_whole_stack_holds_the_path_and_so_does_a_mount_inside_its_top() {
        let above = "3 2 0:7 / /var/lib/vol rw - tmpfs t rw\n4 3 0:8 / /var/lib/vol rw - tmpfs t rw
            5 4 0:9 / /var/lib/vol/sub rw - tmpfs t rw";
        let own = Hold::OwnMountPoint;
        let expected = [(0, own, 2), (0, own, 3), (0, own, 4), (0, Hold::Inside, 5)];
        assert_eq!(
            holds(&[&format!("{ROOT}{VOLUME}{above}")], "/var/lib/vol"),
            expected
        );
    }

    #[test]
    fn a_hidden_mount_does_not_hold_the_path_that_now_has_its_name() {
        let host = format!("{ROOT}{VOLUME}3 1 0:7 / /var rw - tmpfs t rw");
        assert_eq!(holds(&[&host], "/var/lib/vol"), []);
    }

    #[test]
    fn a_second_process_of_the_first_namespace_is_not_foreign() {
        let host = format!("{ROOT}{VOLUME}");
        assert_eq!(
            holds(&[&host, &host], "/var/lib/vol")[1],
            (1, Hold::OwnMountPoint, 2)
        );
    }

    #[test]
    fn a_table_without_parents_is_matched_by_text() {
        assert_eq!(
            holds(&[VOLUME], "/var/lib/vol"),
            [(0, Hold::OwnMountPoint, 2)]
        );
    }
}
