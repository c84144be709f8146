//! What must hold after any calls at all, stale ids included.

use proptest::prelude::*;

use super::super::{
    BusyRule, Errno, FsInfo, HandleId, Health, LinkTarget, Linux, NamespaceId, Propagation,
};
use super::{letters, machine};
use crate::ids::Path;
use crate::testing::seeded;

const PATHS: [&str; 10] = [
    "/a", "/b", "/a/a", "/a/b", "/b/a", "/a/a/a", "/a/f", "/f", "/b/..", "/",
];

/// A kind of call, a namespace, two paths and a flag.
type Call = (u8, usize, usize, usize, bool);

fn calls() -> impl Strategy<Value = Vec<Call>> {
    proptest::collection::vec(
        (
            0..24_u8,
            0..4_usize,
            0..PATHS.len(),
            0..PATHS.len(),
            any::<bool>(),
        ),
        0..60,
    )
}

/// A machine, and every id that it has given out.
struct Driver {
    linux: Linux,
    paths: Vec<Path>,
    namespaces: Vec<NamespaceId>,
    handles: Vec<HandleId>,
}

impl Driver {
    fn new(is_old: bool) -> Self {
        let (mut linux, host, p) = machine(if is_old {
            BusyRule::AnyNamespace
        } else {
            BusyRule::OwnNamespace
        });
        linux
            .set_propagation(host, &[], Propagation::Shared, false)
            .unwrap();
        for directory in ["/a/a", "/b"] {
            linux.mkdir_all(host, &p(directory)).unwrap();
        }
        Self {
            linux,
            paths: PATHS.map(p).into(),
            namespaces: vec![host],
            handles: Vec::new(),
        }
    }

    fn call(&mut self, (kind, ns, first, second, flag): Call) -> Result<(), Errno> {
        let linux = &mut self.linux;
        let (path, other) = (&self.paths[first], &self.paths[second]);
        let ns = self.namespaces[ns % self.namespaces.len()];
        match kind {
            0..=2 => linux.mkdir(ns, path)?,
            3 => linux.write(ns, path, 1)?,
            4 => linux.symlink(
                ns,
                path,
                LinkTarget {
                    absolute: flag,
                    path: other.clone(),
                },
            )?,
            5 | 6 => linux.remove(ns, path)?,
            7 => linux.rename(ns, path, other)?,
            8 | 9 => linux.mount_tmpfs(ns, path).map(drop)?,
            // Binds square the number of mounts, and the checks would soon be slow.
            10..=12 if linux.total_mount_count() > 20 => {}
            10 | 11 => linux.bind(ns, other, path, flag).map(drop)?,
            12 => linux
                .bind_across(linux.host(), other, ns, path, flag)
                .map(drop)?,
            13 | 14 => {
                let mode = [
                    Propagation::Shared,
                    Propagation::Slave,
                    Propagation::Private,
                ][second % 3];
                linux.set_propagation(ns, path, mode, flag)?;
            }
            15..=17 => linux.umount(ns, path, flag)?,
            18 => self.handles.push(linux.open(ns, path)?),
            19 => linux.close(self.handles.get(first).copied().unwrap_or_default())?,
            20 => self.namespaces.push(linux.unshare(ns)),
            21 if flag => self.namespaces.push(linux.new_namespace(FsInfo::TMPFS)),
            21 => linux.exit(ns),
            22 if second == 0 => linux.set_health(linux.stat(ns, path)?.fs, Health::Hung),
            _ => linux.create(ns, path)?,
        }
        Ok(())
    }

    fn snapshot(&self) -> (String, usize) {
        (
            self.linux.graph(&letters()).to_tree(),
            self.linux.file_count(),
        )
    }
}

fn check_tables(linux: &Linux) {
    for ns in linux.namespaces() {
        assert_eq!(linux.mounts(ns).count(), linux.mount_count(ns));
        assert_eq!(
            linux.subtree(linux.namespaces[ns].root).len(),
            linux.mount_count(ns)
        );
        let with_paths = linux.mounts(ns).filter_map(|mount| linux.mount_path(mount));
        assert_eq!(with_paths.count(), linux.mount_rows(ns, &letters()).len());
    }
    for id in linux.mounts.ids() {
        let mount = &linux.mounts[id];
        assert!(mount.namespace.is_some() || mount.handles > 0);
        assert_eq!(
            linux
                .handles
                .values()
                .filter(|place| place.mount == id)
                .count(),
            linux.handles_on(id)
        );
        assert!(linux.peers(id).any(|peer| peer == id));
        assert!(
            linux
                .peers(id)
                .all(|peer| linux.mounts[peer].master == mount.master)
        );
        assert!(
            linux
                .peers(id)
                .all(|peer| linux.mounts[peer].fs == mount.fs)
        );
        assert!(
            mount
                .master
                .is_none_or(|master| linux.groups.contains(master))
        );
        if let Some(place) = mount.place {
            assert_eq!(linux.mount_on(place), Some(id));
            assert_eq!(linux.mounts[place.mount].namespace, mount.namespace);
            assert!(linux.is_linked(place.file));
        }
    }
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn the_tables_agree_and_a_failed_call_changes_nothing(is_old: bool, calls in calls()) {
        let mut driver = Driver::new(is_old);
        for call in calls {
            let before = driver.snapshot();
            if driver.call(call).is_err() {
                prop_assert_eq!(driver.snapshot(), before);
            }
            check_tables(&driver.linux);
        }
        prop_assert!(!is_old || driver.linux.take_detached().is_empty());
    }

    #[test]
    fn the_trail_changes_no_result(is_old: bool, calls in calls()) {
        let (mut driver, mut without) = (Driver::new(is_old), Driver::new(is_old));
        // Such a machine takes no short cut.
        without.linux.has_had_illness = true;
        for call in calls {
            prop_assert_eq!(driver.call(call), without.call(call));
            prop_assert_eq!(driver.snapshot(), without.snapshot());
        }
    }

    #[test]
    fn a_reboot_frees_all_but_the_roots_own_files(is_old: bool, calls in calls()) {
        let mut driver = Driver::new(is_old);
        let failures = calls.into_iter().filter(|&call| driver.call(call).is_err()).count();
        let linux = &mut driver.linux;
        linux.reboot();
        let mut reachable = vec![linux.stat(linux.host(), &[]).unwrap().file];
        let mut visited = 0;
        while let Some(&file) = reachable.get(visited) {
            reachable.extend(linux.files.children(file));
            visited += 1;
        }
        prop_assert_eq!(linux.file_count(), reachable.len(), "after {} failed calls", failures);
        prop_assert_eq!((linux.mounts.len(), linux.filesystems.len(), linux.namespaces.len()), (1, 1, 1));
        prop_assert!(linux.groups.len() <= 1 && linux.mounts_by_place.is_empty());
    }
}
