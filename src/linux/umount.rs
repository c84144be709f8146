//! Removing mounts, after `do_umount`, `propagate_umount` and `detach_mounts`.

use std::collections::{BTreeMap, BTreeSet};

use super::lookup::Place;
use super::table::Mounts;
use super::{Errno, FileId, Health, Linux, MountId, NamespaceId};
use crate::ids::Name;

impl Linux {
    /// Removes the top mount at `path`, and its counterparts under the peers and slaves of its parent.
    ///
    /// A lazy unmount takes the mounts below too, and leaves open files working. A namespace's first
    /// mount is never unmounted, and only a lazy unmount removes one that covers it.
    pub fn umount(&mut self, ns: NamespaceId, path: &[Name], lazy: bool) -> Result<(), Errno> {
        let mount = self.resolve_mount(ns, path)?;
        if self.mounts[mount].place.is_none() {
            return Err(Errno::Invalid);
        }
        if !lazy && self.health(self.mounts[mount].fs) == Health::Hung {
            return Err(Errno::Blocked);
        }
        if !lazy && mount == self.start_walk(ns)?.root.mount {
            return self.remount_read_only(self.mounts[mount].fs);
        }
        if !lazy && (self.mounts[mount].handles > 0 || !self.mounts[mount].children.is_empty()) {
            return Err(Errno::Busy);
        }
        let mut doomed = self.subtree(mount);
        let leaving = self.free_to_leave(self.counterparts(&doomed), mount);
        if !lazy && leaving.iter().any(|&other| self.mounts[other].handles > 0) {
            return Err(Errno::Busy);
        }
        self.lift(mount);
        self.lower_overmounts(&leaving);
        doomed.extend(leaving);
        self.retire(&doomed);
        Ok(())
    }

    /// The mounts that lost their mount point, or an ancestor's, to a removal in another namespace
    /// since the last call: each one's namespace and owner.
    pub fn take_detached(&mut self) -> Vec<(NamespaceId, u32)> {
        std::mem::take(&mut self.detached)
    }

    /// Clears a file that is being removed of its mounts. Nothing propagates.
    pub(super) fn detach_mounts_on(&mut self, file: FileId) {
        while let Some(mount) = self.files[file].mounts.first() {
            let doomed = self.subtree(mount);
            let mounts = doomed.iter().map(|&mount| &self.mounts[mount]);
            self.detached
                .extend(mounts.filter_map(|mount| Some((mount.namespace?, mount.owner))));
            self.retire(&doomed);
        }
    }

    /// The mount whose root `path` names.
    pub(super) fn resolve_mount(&self, ns: NamespaceId, path: &[Name]) -> Result<MountId, Errno> {
        let place = self.resolve(ns, path)?;
        if place == self.root_of(place.mount) {
            Ok(place.mount)
        } else {
            Err(Errno::Invalid)
        }
    }

    /// The other mounts on the same mount points, under parents that hear from these mounts' parents.
    fn counterparts(&self, doomed: &[MountId]) -> Mounts {
        let mut found = Mounts::new();
        // Each group is asked once about each mount point, or a tree of peers would take quadratic time.
        let mut told = BTreeMap::<FileId, BTreeSet<_>>::new();
        let mut seen = None;
        for Place {
            mount: parent,
            file,
        } in doomed.iter().map(|&mount| self.place_of(mount))
        {
            if self.files[file].mounts.iter(&self.mounts).nth(1).is_none() {
                continue;
            }
            let seen = seen.get_or_insert_with(|| doomed.iter().copied().collect::<BTreeSet<_>>());
            for audience in self.audiences(parent, told.entry(file).or_default()) {
                let others = self
                    .peers(audience.member)
                    .filter_map(|mount| self.mount_on(Place { mount, file }));
                found.extend(others.filter(|&other| seen.insert(other)));
            }
        }
        found
    }

    /// Those candidates that can go with `target` without changing the path of any mount that stays.
    fn free_to_leave(&self, mut candidates: Mounts, target: MountId) -> Mounts {
        let all: BTreeSet<_> = candidates.iter().copied().collect();
        let (mut staying, mut climbed) = (BTreeSet::new(), BTreeSet::new());
        let children = candidates
            .iter()
            .flat_map(|&candidate| self.children(candidate));
        for mut mount in children.filter(|child| *child != target && !all.contains(child)) {
            while let Some(place) = self.mounts[mount].place
                && all.contains(&place.mount)
                && climbed.insert(mount)
            {
                if place != self.root_of(place.mount) {
                    staying.insert(place.mount);
                }
                mount = place.mount;
            }
        }
        candidates.retain(|candidate| !staying.contains(candidate));
        candidates
    }

    /// Slides each mount that stays, but is stacked on one that leaves, down to take its place.
    fn lower_overmounts(&mut self, leaving: &[MountId]) {
        let is_leaving: BTreeSet<_> = leaving.iter().copied().collect();
        for &mount in leaving {
            let Some(survivor) = self
                .overmount(mount)
                .filter(|over| !is_leaving.contains(over))
            else {
                continue;
            };
            let mut lowest = mount;
            while is_leaving.contains(&self.place_of(lowest).mount) {
                lowest = self.place_of(lowest).mount;
            }
            let place = self.place_of(lowest);
            self.lift(lowest);
            self.lift(survivor);
            self.attach(survivor, place);
        }
    }
}
