//! The mounts and open files behind a "busy", read from the machine as it is now.

use super::words::{counted, time};
use crate::ids::{Name, NodeId, Path, VolumeId};
use crate::linux::{Errno, MountId, NamespaceId};
use crate::model::cluster::Cluster;
use crate::model::node::{Machine, Maker};
use crate::model::record::{Catalog, Failure};

/// One machine's mounts, and the words for them.
#[derive(Clone, Copy)]
pub(super) struct Mounts<'a> {
    cluster: &'a Cluster,
    machine: &'a Machine,
    catalog: &'a Catalog,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Blocker {
    pub mount: MountId,
    pub how: How,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum How {
    /// It is mounted on the entry that is to be removed or renamed.
    OnEntry,
    /// It has open files.
    Open,
    /// It is mounted below the mount that is to go.
    Below,
    /// It is another mount of the same filesystem.
    Reference,
}

impl<'a> Mounts<'a> {
    pub fn new(cluster: &'a Cluster, node: NodeId) -> Self {
        Self {
            cluster,
            machine: &cluster.machines[node],
            catalog: &cluster.env.catalog,
        }
    }

    /// What would make this call fail again. None if mounts have no part in such an error.
    pub fn blockers(self, error: &Failure, volume: Option<VolumeId>) -> Option<Vec<Blocker>> {
        let (linux, host) = (&self.machine.linux, self.machine.linux.host());
        let all = |how| move |mount| Blocker { mount, how };
        Some(match (error.root(), error.errno()) {
            (
                Failure::Unmount {
                    path,
                    errno: Errno::Busy,
                    ..
                },
                _,
            ) => {
                let Some(mount) = linux.mount_at(host, path) else {
                    return Some(Vec::new());
                };
                let point = linux.mount_view(mount).and_then(|view| view.mount_point);
                let copies = point.into_iter().flat_map(|point| linux.mounts_on(point));
                let open = copies
                    .filter(|&copy| linux.handles_on(copy) > 0)
                    .map(all(How::Open));
                open.chain(linux.children(mount).map(all(How::Below)))
                    .collect()
            }
            (Failure::StillMounted { path }, _) | (_, Some((path, Errno::Busy))) => {
                let own = self.machine.kubelet_namespace();
                let counts = |&mount: &MountId| {
                    self.machine.settings.kernel.busy_in_any_namespace
                        || self
                            .namespace(mount)
                            .is_some_and(|namespace| namespace == own || namespace == host)
                };
                let mounts = linux
                    .entry(own, path)
                    .into_iter()
                    .flat_map(|entry| linux.mounts_on(entry));
                mounts.filter(counts).map(all(How::OnEntry)).collect()
            }
            (Failure::MountReferences { references, .. }, _) => references
                .iter()
                .filter_map(|path| linux.mount_at(host, path))
                .map(all(How::Reference))
                .collect(),
            (Failure::DeviceOpen | Failure::DeviceBusy { .. }, _) => {
                let mounts: Vec<_> = self.of_volume(volume?).map(all(How::Reference)).collect();
                // A mount that was lazily detached holds the device too, and no table lists it.
                (!mounts.is_empty() || !self.machine.holds(&self.cluster.env, volume?))
                    .then_some(mounts)?
            }
            _ => return None,
        })
    }

    /// The mounts of a volume's filesystem in all namespaces, whether or not its device is still there.
    pub fn of_volume(self, volume: VolumeId) -> impl Iterator<Item = MountId> {
        let (linux, filesystem) = (&self.machine.linux, self.cluster.env.filesystem_of(volume));
        linux
            .namespaces()
            .flat_map(|namespace| linux.mounts(namespace))
            .filter(move |&mount| {
                linux
                    .mount_view(mount)
                    .is_some_and(|view| self.machine.volume_of(view.fs) == Some(filesystem))
            })
    }

    /// A sentence on the first blocker, and others on why it is there and why it counts.
    pub fn facts(self, error: &Failure, blockers: &[Blocker]) -> Vec<String> {
        // A copy in the kubelet's own namespace only follows the host's.
        let is_mirror =
            |blocker: &&Blocker| self.whose(blocker.mount) == "the kubelet's own namespace";
        let Some(&Blocker { mount, how }) = blockers
            .iter()
            .find(|own| !is_mirror(own))
            .or(blockers.first())
        else {
            return vec!["Nothing holds that path any more.".to_owned()];
        };
        let role = match how {
            How::OnEntry => "The removal is blocked by".to_owned(),
            How::Open => {
                format!(
                    "The unmount is blocked by {} on",
                    counted(self.machine.linux.handles_on(mount), "open file")
                )
            }
            How::Below => "The unmount is blocked by a mount below it:".to_owned(),
            How::Reference => "The device is still held by".to_owned(),
        };
        let others = match blockers.len() - 1 {
            0 => String::new(),
            more => format!(" {} would block it too.", counted(more, "more mount")),
        };
        let mut facts = vec![format!("{role} {}.{others}", self.describe(mount))];
        facts.extend(
            self.why_unseen(error, mount)
                .filter(|_| how == How::OnEntry),
        );
        facts.extend(self.why_pruned(error));
        if matches!(error.root(), Failure::MountReferences { .. }) {
            facts.push("The kubelet unmounts a device only if the host has no other mount of it (referenceCheck.ignores says which do not count).".to_owned());
        }
        facts.extend(self.why_foreign(Blocker { mount, how }));
        facts
    }

    /// Such as `the mount at /a in the host's namespace, made by a host step at 1m0s`.
    pub fn describe(self, mount: MountId) -> String {
        let holder = self
            .namespace(mount)
            .and_then(|namespace| self.machine.container_in(namespace));
        let made = self.machine.origin(mount).map(|origin| {
            let (pod, text) = (
                |pod| self.catalog.pod_name(pod),
                |name| self.catalog.text(name),
            );
            let how = match origin.maker {
                Maker::Machine => return ", there since boot".to_owned(),
                Maker::Operator => "made by a host step".to_owned(),
                Maker::Kubelet => "made when the kubelet's container started".to_owned(),
                Maker::Device { volume } => {
                    format!("made to stage {}", self.catalog.volume_name(volume))
                }
                Maker::Pod { pod: id, volume } => {
                    format!("made for volume {} of pod {}", text(volume.name), pod(id))
                }
                Maker::SubPath {
                    pod: id, container, ..
                } => {
                    format!(
                        "bound by the kubelet for a subPath of container {} of pod {}",
                        text(container),
                        pod(id)
                    )
                }
                Maker::Container { pod, container } if holder == Some((pod, container)) => {
                    "made when it started".to_owned()
                }
                Maker::Container { pod: id, container } => {
                    format!(
                        "made when container {} of pod {} started",
                        text(container),
                        pod(id)
                    )
                }
            };
            format!(", {how} at {}", time(origin.at))
        });
        format!(
            "the mount at {} in {}{}",
            self.path(mount),
            self.whose(mount),
            made.unwrap_or_default()
        )
    }

    /// The mount point as its namespace's mountinfo lists it.
    pub fn path(self, mount: MountId) -> String {
        self.machine
            .linux
            .mount_path(mount)
            .map_or("a detached place".to_owned(), |path| self.text(&path))
    }

    pub fn whose(self, mount: MountId) -> String {
        let Some(namespace) = self.namespace(mount) else {
            return "no namespace".to_owned();
        };
        if namespace == self.machine.linux.host() {
            "the host's namespace".to_owned()
        } else if namespace == self.machine.kubelet_namespace() {
            "the kubelet's own namespace".to_owned()
        } else if let Some((pod, container)) = self.machine.container_in(namespace) {
            format!(
                "the namespace of container {} of pod {}",
                self.catalog.text(container),
                self.catalog.pod_name(pod)
            )
        } else {
            let number = self
                .machine
                .namespace_number(namespace)
                .map(|number| format!(" {number}"));
            format!("namespace{} of a host step", number.unwrap_or_default())
        }
    }

    pub fn namespace(self, mount: MountId) -> Option<NamespaceId> {
        self.machine.linux.mount_view(mount)?.namespace
    }

    /// Why the kubelet went to remove a mount point of the host's without unmounting it.
    fn why_unseen(self, error: &Failure, mount: MountId) -> Option<String> {
        let (linux, settings) = (&self.machine.linux, &self.machine.settings);
        let (asked, _) = error.errno()?;
        let view = linux
            .mount_view(mount)
            .filter(|view| view.namespace == Some(linux.host()))?;
        let listed = linux.mount_path(mount)?;
        let is_bind_within = linux.mount_view(view.parent?)?.fs == view.fs;
        let is_pruned = error
            .chain()
            .any(|failure| matches!(failure, Failure::Prune { .. }));
        if listed == *asked || settings.mount_test.resolves_symlinks || is_pruned {
            return None;
        }
        let quick = match is_bind_within {
            true => " Its test by device numbers misses a bind mount within one filesystem.",
            false
                if settings.kubelet.containerized == crate::model::settings::Containerized::No =>
            {
                return None;
            }
            false => "",
        };
        let shared = asked
            .iter()
            .rev()
            .zip(listed.iter().rev())
            .take_while(|(one, other)| one == other)
            .count();
        let is_link = |&length: &usize| linux.read_link(linux.host(), &asked[..length]).is_ok();
        let link = (1..asked.len())
            .find(is_link)
            .unwrap_or(asked.len() - shared);
        let target = &listed[..listed.len().saturating_sub(asked.len() - link)];
        Some(format!(
            "The kubelet never unmounts it: it searches the mount table for a path under {}, but that is a symlink, \
             and the table lists the resolved one under {} (mountTest.resolvesSymlinks is false).{quick}",
            self.text(&asked[..link]),
            self.text(target)
        ))
    }

    fn why_pruned(self, error: &Failure) -> Option<String> {
        let name = error.chain().find_map(|failure| match failure {
            Failure::Prune { name, .. } => Some(self.text(name)),
            _ => None,
        })?;
        let why = match self.machine.settings.atomic_writer.prunes_foreign {
            true => {
                "takes every name that is not in the payload for stale (atomicWriter.prunesForeign is true)"
            }
            false => "removes the names that have left the payload",
        };
        Some(format!(
            "The kubelet removes `{}` because its atomic writer {why}.",
            name.trim_start_matches('/')
        ))
    }

    fn why_foreign(self, blocker: Blocker) -> Option<String> {
        let (linux, namespace) = (&self.machine.linux, self.namespace(blocker.mount)?);
        if [linux.host(), self.machine.kubelet_namespace()].contains(&namespace) {
            return None;
        }
        let view = linux.mount_view(blocker.mount)?;
        let parent = linux.mount_number(view.parent?);
        let rows = linux.mount_rows(namespace, &self.catalog.names);
        let is_private = rows
            .iter()
            .any(|row| row.id == parent && row.shared.is_none() && row.master.is_none());
        let own_root = linux
            .mount_view(view.parent?)
            .is_some_and(|parent| Some(parent.fs) != self.image(namespace));
        let is_given = self
            .machine
            .container_in(namespace)
            .is_some_and(|(pod, _)| {
                let containers = self
                    .machine
                    .sandbox(pod)
                    .into_iter()
                    .flat_map(|sandbox| &sandbox.containers);
                containers
                    .flat_map(|container| container.given())
                    .any(|given| given.mount == blocker.mount)
            });
        let copy = match is_private && own_root && !is_given {
            true => "It is a private copy, which an unmount on the host does not reach.",
            false => "The kubelet cannot unmount what another namespace holds.",
        };
        let rule = match blocker.how {
            How::OnEntry => {
                " This kernel refuses to remove a mount point of any namespace (kernel.busyInAnyNamespace)."
            }
            _ => "",
        };
        (blocker.how != How::Open).then(|| format!("{copy}{rule}"))
    }

    /// The filesystem of a container's image.
    fn image(self, namespace: NamespaceId) -> Option<crate::linux::FsId> {
        let linux = &self.machine.linux;
        let root = linux.mount_view(linux.mounts(namespace).next()?)?.fs;
        (linux.fs_info(root)?.fs_type == Name::OVERLAY).then_some(root)
    }

    fn text(self, path: &[Name]) -> String {
        Path::from(path).display(&self.catalog.names).to_string()
    }
}
