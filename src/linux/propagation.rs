//! Peer groups and their slaves, after `fs/pnode.c`.
//!
//! The kernel hangs a slave on one member of the master group, and moves it when that member leaves.
//! Nothing visible depends on which member, so here a slave hangs on the group.

use std::collections::BTreeSet;

use super::arena::{Unique, ids};
use super::list::List;
use super::table::{AS_PEER, AS_SLAVE};
use super::{Errno, Linux, MountId, NamespaceId, Propagation};
use crate::ids::Name;

ids! {
    pub(super) struct GroupId: Unique;
}

/// Mounts that send events to each other. All of them have the same master, or none.
#[derive(Clone, Debug, Default)]
pub(super) struct Group {
    peers: List<MountId, AS_PEER>,
    slaves: List<MountId, AS_SLAVE>,
}

/// A peer group, or one slave that is not shared, which an event reaches.
pub(super) struct Audience {
    /// Any one of its mounts.
    pub member: MountId,
    /// The position of the audience that it hears from. The sender's own group has none.
    pub master: Option<usize>,
}

impl Linux {
    /// `mount --make-shared` and its relatives. The path must be the root of a mount.
    pub fn set_propagation(
        &mut self,
        ns: NamespaceId,
        path: &[Name],
        mode: Propagation,
        recursive: bool,
    ) -> Result<(), Errno> {
        let mount = self.resolve_mount(ns, path)?;
        self.set_mount_propagation(mount, mode, recursive);
        Ok(())
    }

    /// Does nothing to a mount that is detached or gone.
    pub fn set_mount_propagation(&mut self, mount: MountId, mode: Propagation, recursive: bool) {
        if self
            .mounts
            .get(mount)
            .is_none_or(|mount| mount.namespace.is_none())
        {
            return;
        }
        let mounts = if recursive {
            self.subtree(mount)
        } else {
            [mount].into_iter().collect()
        };
        for mount in mounts {
            match mode {
                Propagation::Shared => self.make_shared(mount),
                Propagation::Slave => self.make_slave(mount),
                Propagation::Private => self.make_private(mount),
            }
        }
    }

    pub(super) fn make_shared(&mut self, mount: MountId) {
        if self.mounts[mount].group.is_none() {
            let group = self.groups.insert(Group::default());
            self.join(mount, group);
        }
    }

    pub(super) fn make_private(&mut self, mount: MountId) {
        self.make_slave(mount);
        self.set_master(mount, None);
    }

    /// A mount with peers becomes their slave. The last of a group hands its slaves to its own master.
    fn make_slave(&mut self, mount: MountId) {
        let Some(group) = self.mounts[mount].group.take() else {
            return;
        };
        self.groups[group].peers = self.groups[group].peers.without(&mut self.mounts, mount);
        if !self.groups[group].peers.is_empty() {
            return self.set_master(mount, Some(group));
        }
        while let Some(slave) = self.groups[group].slaves.first() {
            self.set_master(slave, self.mounts[mount].master);
        }
        self.groups.remove(group);
    }

    pub(super) fn join(&mut self, mount: MountId, group: GroupId) {
        self.mounts[mount].group = Some(group);
        self.groups[group].peers = self.groups[group].peers.with(&mut self.mounts, mount);
    }

    pub(super) fn set_master(&mut self, mount: MountId, master: Option<GroupId>) {
        if let Some(old) = std::mem::replace(&mut self.mounts[mount].master, master) {
            self.groups[old].slaves = self.groups[old].slaves.without(&mut self.mounts, mount);
        }
        if let Some(new) = master {
            self.groups[new].slaves = self.groups[new].slaves.with(&mut self.mounts, mount);
        }
    }

    /// Everyone who hears of an event in `sender`, masters before their slaves.
    ///
    /// Groups in `told` are left out, with their slaves, and the others are added to it.
    pub(super) fn audiences(&self, sender: MountId, told: &mut BTreeSet<GroupId>) -> Vec<Audience> {
        let Some(group) = self.mounts[sender].group else {
            return Vec::new();
        };
        if self.is_alone(group) || !told.insert(group) {
            return Vec::new();
        }
        let mut audiences = vec![Audience {
            member: sender,
            master: None,
        }];
        let mut position = 0;
        while let Some(audience) = audiences.get(position) {
            if let Some(group) = self.mounts[audience.member].group {
                let slaves = self.groups[group].slaves.iter(&self.mounts);
                let new = slaves
                    .filter(|&slave| self.mounts[slave].group.is_none_or(|own| told.insert(own)));
                audiences.extend(new.map(|member| Audience {
                    member,
                    master: Some(position),
                }));
            }
            position += 1;
        }
        audiences
    }

    /// `mount` and its peers.
    pub(super) fn peers(&self, mount: MountId) -> impl Iterator<Item = MountId> {
        let group = self.mounts[mount].group;
        let peers = group
            .map(|group| self.groups[group].peers)
            .unwrap_or_default();
        peers
            .iter(&self.mounts)
            .chain(group.is_none().then_some(mount))
    }

    /// Whether the group is one mount without slaves, as most are.
    fn is_alone(&self, group: GroupId) -> bool {
        self.groups[group].slaves.is_empty()
            && self.groups[group].peers.iter(&self.mounts).nth(1).is_none()
    }
}
