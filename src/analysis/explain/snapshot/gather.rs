//! Collects all that anyone holds about each volume on each node. It makes no text, since a large
//! cluster has far more places than are shown.

use std::collections::{BTreeMap, BTreeSet};

use super::Standing;
use super::disagreement::{self, Disagreement};
use crate::analysis::ledger::{Ledger, Streak};
use crate::engine::{Span, Time};
use crate::ids::{Name, NodeId, Pair, Path, PodId, VolumeId};
use crate::linux::{Errno, MountId};
use crate::model::api::Pod;
use crate::model::cluster::Cluster;
use crate::model::kubelet::{Kubelet, MountState, VolumeKey, VolumeManager};
use crate::model::node::{Given, Machine, Maker};
use crate::model::record::{Error, Failure, Plugin, Source, Subject, VolumeRef, What};

/// A loop starts a retry within this time of its being due, if it still wants the operation.
const PICK_UP: Span = Span::from_secs(1);

/// One volume on one node.
pub(super) struct Place<'a> {
    pub node: NodeId,
    pub volume: VolumeRef,
    /// The pod, for a volume that is only that pod's.
    pub owner: Option<PodId>,
    /// The unfinished pods of the API that name it.
    pub pods: Vec<&'a Pod>,
    pub desired: Vec<PodId>,
    /// Whether the kubelet's actual state has it.
    pub is_known: bool,
    pub device: MountState,
    pub believed: Vec<(PodId, VolumeRef, MountState)>,
    pub work: Vec<Work<'a>>,
    /// In every namespace.
    pub mounts: BTreeSet<MountId>,
    /// What running containers were given, whether or not they still have it.
    pub given: Vec<(PodId, Given)>,
    /// The mounts that make a failing operation fail.
    pub blockers: BTreeSet<MountId>,
    pub disagreements: Vec<Disagreement>,
    pub standing: Standing,
}

/// An operation that runs, or waits to be tried again.
pub(super) struct Work<'a> {
    pub source: Source,
    pub what: What,
    pub pod: Option<PodId>,
    pub since: Option<Time>,
    pub streak: Option<&'a Streak>,
    pub blocked_by: Option<&'a Error>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Persistent(VolumeId),
    Own(PodId, Name),
}

struct Gatherer<'a> {
    cluster: &'a Cluster,
    places: BTreeMap<(NodeId, Key), Place<'a>>,
}

/// Those on these nodes, which are in order.
pub(super) fn places<'a>(
    cluster: &'a Cluster,
    ledger: &'a Ledger,
    nodes: &[NodeId],
) -> Vec<Place<'a>> {
    let mut gatherer = Gatherer {
        cluster,
        places: BTreeMap::new(),
    };
    for &node in nodes {
        gatherer.add_control_plane(node);
        cluster
            .kubelet(node)
            .into_iter()
            .for_each(|kubelet| gatherer.add_kubelet(node, kubelet));
        gatherer.add_machine(&cluster.machines[node]);
    }
    gatherer.add_controller_work(nodes);
    gatherer.add_failures(ledger, nodes);
    let mut places: Vec<_> = gatherer.places.into_values().collect();
    for place in &mut places {
        place.add_mounts(cluster);
        place.disagreements = disagreement::find(cluster, place);
        place.standing = place.judge(cluster);
    }
    places
}

impl<'a> Gatherer<'a> {
    fn add_control_plane(&mut self, node: NodeId) {
        let Cluster {
            api,
            storage,
            controller,
            ..
        } = self.cluster;
        let mut volumes = [
            storage.links().on_node(node),
            api.attachments().on_node(node),
        ]
        .concat();
        if let Some(object) = api.node(node) {
            volumes.extend(object.volumes_in_use.iter().chain(&object.volumes_attached));
        }
        if let Some(controller) = controller {
            volumes.extend(controller.desired().volumes().on_node(node));
            volumes.extend(controller.actual().volumes().on_node(node));
        }
        volumes
            .into_iter()
            .for_each(|volume| _ = self.of_pair(Pair { volume, node }));
        for pod in api.pods_on(node).filter(|pod| !pod.status.is_finished()) {
            for volume in api.volumes_of(pod).collect::<BTreeSet<_>>() {
                self.of_pair(Pair { volume, node }).pods.push(pod);
            }
        }
    }

    fn add_controller_work(&mut self, nodes: &[NodeId]) {
        for operation in self
            .cluster
            .controller
            .iter()
            .flat_map(|controller| controller.operations())
        {
            if nodes.binary_search(&operation.pair.node).is_ok() {
                self.of_pair(operation.pair).work.insert(
                    0,
                    Work::running(
                        Source::Controller,
                        operation.attempt.what,
                        operation.attempt.since,
                    ),
                );
            }
        }
    }

    fn add_beliefs(&mut self, node: NodeId, manager: &VolumeManager) {
        for wanted in manager
            .desired()
            .volumes()
            .flat_map(|(_, volume)| &*volume.pods)
        {
            self.of_pod(node, wanted.pod, wanted.volume)
                .desired
                .push(wanted.pod);
        }
        for (key, actual) in manager.actual().volumes() {
            let pod = match key {
                VolumeKey::Pod { pod, .. } => Some(pod),
                VolumeKey::Shared(_) => None,
            };
            if let Some(place) = self.of_subject(Subject {
                pod,
                ..Subject::node(node).volume(actual.volume)
            }) {
                place.is_known = true;
                if !place.device.may_be_mounted() {
                    place.device = actual.device;
                }
                place.believed.extend(
                    actual
                        .pods
                        .iter()
                        .map(|mount| (mount.pod, mount.volume, mount.state)),
                );
            }
        }
    }

    fn add_kubelet(&mut self, node: NodeId, kubelet: &'a Kubelet) {
        if let Some(manager) = kubelet.volumes().manager() {
            self.add_beliefs(node, manager);
        }
        for operation in kubelet.volumes().executor().running() {
            let attempt = &operation.attempt;
            let work = Work {
                pod: attempt.subject.pod,
                blocked_by: operation.blocked_by.as_ref(),
                ..Work::running(Source::Kubelet, attempt.what, attempt.since)
            };
            if let Some(place) = self.of_subject(attempt.subject) {
                place.work.push(work);
            }
        }
    }

    fn add_machine(&mut self, machine: &'a Machine) {
        let (node, linux) = (machine.id, &machine.linux);
        for mount in linux
            .namespaces()
            .flat_map(|namespace| linux.mounts(namespace))
        {
            let of_filesystem = || machine.volume_of(linux.mount_view(mount)?.fs);
            let place = match machine.origin(mount).map(|origin| origin.maker) {
                Some(Maker::Device { volume }) => self.of_pair(Pair { volume, node }),
                Some(Maker::Pod { pod, volume } | Maker::SubPath { pod, volume, .. }) => {
                    self.of_pod(node, pod, volume)
                }
                // Several volumes can be one filesystem, so what a container was given is placed below.
                _ if is_given(machine, mount) => continue,
                _ => match of_filesystem() {
                    Some(volume) => self.of_pair(Pair { volume, node }),
                    None => continue,
                },
            };
            place.mounts.insert(mount);
        }
        for (pod, sandbox) in machine.sandboxes() {
            for given in sandbox
                .containers
                .iter()
                .flat_map(|container| container.given())
            {
                let place = self.of_pod(node, pod, given.volume);
                place.given.push((pod, *given));
                place
                    .mounts
                    .extend(Some(given.mount).filter(|&mount| is_attached(machine, mount)));
            }
        }
    }

    /// The ledger knows what failed, and the tables whether that backoff has outlived a restart.
    fn add_failures(&mut self, ledger: &'a Ledger, nodes: &[NodeId]) {
        let (cluster, now) = (self.cluster, self.cluster.env.now());
        let mut waits = BTreeSet::new();
        for (node, kubelet) in nodes
            .iter()
            .filter_map(|&node| Some((node, cluster.kubelet(node)?)))
        {
            let backoffs = kubelet
                .volumes()
                .manager()
                .into_iter()
                .flat_map(|manager| manager.pending().entries())
                .filter_map(|entry| entry.backoff.as_ref());
            waits.extend(backoffs.map(|backoff| (Some(node), backoff.retry_at)));
        }
        let entries = cluster
            .controller
            .iter()
            .flat_map(|controller| controller.pending().entries());
        waits.extend(entries.filter_map(|entry| Some((None, entry.backoff.as_ref()?.retry_at))));

        for streak in ledger.streaks() {
            let (last, subject) = (&streak.last, streak.last.subject);
            let kubelet = subject.node.filter(|_| last.source == Source::Kubelet);
            let is_waiting = match last.retry_after {
                Some(delay) => {
                    let due = last.at + delay + Span::INSTANT;
                    now <= due + PICK_UP && waits.contains(&(kubelet, due))
                }
                None => {
                    streak.is_alive(now)
                        && kubelet.is_some_and(|node| cluster.kubelet(node).is_some())
                }
            };
            let key = subject.node.zip(
                subject
                    .volume
                    .and_then(|volume| Key::new(subject.pod, volume)),
            );
            let Some(place) = key.and_then(|key| self.places.get_mut(&key)) else {
                continue;
            };
            let is_its = |work: &&mut Work| {
                (work.source, work.what) == (last.source, last.what)
                    && (work.pod == subject.pod || work.pod.is_none())
            };
            match place.work.iter_mut().find(is_its) {
                Some(work) => work.streak = Some(streak),
                None if is_waiting => place.work.push(Work {
                    pod: subject.pod,
                    since: None,
                    streak: Some(streak),
                    ..Work::running(last.source, last.what, now)
                }),
                None => {}
            }
        }
    }

    fn of_pair(&mut self, pair: Pair) -> &mut Place<'a> {
        let volume = self.cluster.env.catalog.volume_ref(pair.volume);
        self.entry(pair.node, Key::Persistent(pair.volume), volume)
    }

    fn of_pod(&mut self, node: NodeId, pod: PodId, volume: VolumeRef) -> &mut Place<'a> {
        self.entry(
            node,
            volume
                .id
                .map_or(Key::Own(pod, volume.name), Key::Persistent),
            volume,
        )
    }

    fn of_subject(&mut self, subject: Subject) -> Option<&mut Place<'a>> {
        let (node, volume) = subject.node.zip(subject.volume)?;
        Some(self.entry(node, Key::new(subject.pod, volume)?, volume))
    }

    fn entry(&mut self, node: NodeId, key: Key, volume: VolumeRef) -> &mut Place<'a> {
        let owner = if let Key::Own(pod, _) = key {
            Some(pod)
        } else {
            None
        };
        self.places.entry((node, key)).or_insert_with(|| Place {
            node,
            volume,
            owner,
            pods: owner
                .and_then(|pod| self.cluster.api.pod(pod))
                .into_iter()
                .collect(),
            desired: Vec::new(),
            is_known: false,
            device: MountState::NotMounted,
            believed: Vec::new(),
            work: Vec::new(),
            mounts: BTreeSet::new(),
            given: Vec::new(),
            blockers: BTreeSet::new(),
            disagreements: Vec::new(),
            standing: Standing::Settled,
        })
    }
}

impl Key {
    fn new(pod: Option<PodId>, volume: VolumeRef) -> Option<Self> {
        volume
            .id
            .map(Self::Persistent)
            .or(pod.map(|pod| Self::Own(pod, volume.name)))
    }
}

impl Work<'_> {
    fn running(source: Source, what: What, since: Time) -> Self {
        Self {
            source,
            what,
            pod: None,
            since: Some(since),
            streak: None,
            blocked_by: None,
        }
    }

    fn is_failing(&self) -> bool {
        self.streak.is_some() || self.blocked_by.is_some()
    }
}

impl Place<'_> {
    /// The volume and node, if the volume takes part in attach and detach.
    pub fn attachable(&self, cluster: &Cluster) -> Option<Pair> {
        let volume = self
            .volume
            .id
            .filter(|&id| cluster.env.volumes[id].is_attachable())?;
        Some(Pair {
            volume,
            node: self.node,
        })
    }

    /// The mounts in the host's namespace, with their makers.
    pub fn host_mounts<'m>(
        &'m self,
        machine: &'m Machine,
    ) -> impl Iterator<Item = (MountId, Maker)> + 'm {
        let is_on_host = |&mount: &MountId| {
            machine
                .linux
                .mount_view(mount)
                .is_some_and(|view| view.namespace == Some(machine.linux.host()))
        };
        self.mounts
            .iter()
            .copied()
            .filter(is_on_host)
            .filter_map(|mount| Some((mount, machine.origin(mount)?.maker)))
    }

    /// Adds the mounts that no maker's label leads to: copies on the volume's directory, and blockers.
    fn add_mounts(&mut self, cluster: &Cluster) {
        let machine = &cluster.machines[self.node];
        let linux = &machine.linux;
        if let Some(pod) = self.owner
            && let Ok(entry) = linux.entry(
                linux.host(),
                &mount_dir(cluster, self.node, pod, self.volume),
            )
        {
            self.mounts.extend(
                linux
                    .mounts_on(entry)
                    .filter(|&mount| is_attached(machine, mount)),
            );
        }
        for error in self
            .work
            .iter()
            .filter_map(|work| work.streak?.last.error())
        {
            self.blockers.extend(blockers(machine, error, &self.mounts));
        }
        self.mounts.extend(&self.blockers);
    }

    fn judge(&self, cluster: &Cluster) -> Standing {
        let is_under_way = self.work.iter().any(|work| !work.is_failing());
        let is_mounted_as_desired = self.desired.len() == self.believed.len()
            && self.believed.iter().all(|(pod, _, belief)| {
                *belief == MountState::Mounted && self.desired.contains(pod)
            });
        let is_attached_as_desired = self.attachable(cluster).is_none_or(|pair| {
            cluster.storage.is_attached(pair) != self.pods.is_empty()
                && cluster.controller.as_ref().is_none_or(|own| {
                    own.desired().volume_exists(pair) == own.actual().get(pair).is_some()
                })
        });
        if self
            .disagreements
            .iter()
            .any(|found| found.is_harm() || !is_under_way)
        {
            Standing::Disagrees
        } else if self.work.iter().any(Work::is_failing) {
            Standing::Failing
        } else if is_under_way
            || !is_mounted_as_desired
            || !is_attached_as_desired
            || self.pods.is_empty()
            || self.pods.iter().any(|pod| pod.deletion.is_some())
        {
            Standing::Changing
        } else {
            Standing::Settled
        }
    }
}

/// Where the kubelet puts a volume's contents for a pod.
pub(super) fn mount_dir(cluster: &Cluster, node: NodeId, pod: PodId, volume: VolumeRef) -> Path {
    let (root, uid) = (
        &cluster.machines[node].root_dir,
        cluster.env.catalog.pods[pod].uid,
    );
    let directory = root.join_all(&[
        Name::PODS,
        uid,
        Name::VOLUMES,
        volume.plugin.directory(),
        volume.name,
    ]);
    if volume.plugin == Plugin::Csi {
        directory.join(Name::MOUNT)
    } else {
        directory
    }
}

/// Whether a mount is still in a namespace.
pub(super) fn is_attached(machine: &Machine, mount: MountId) -> bool {
    machine
        .linux
        .mount_view(mount)
        .is_some_and(|view| view.namespace.is_some())
}

fn is_given(machine: &Machine, mount: MountId) -> bool {
    let Some(Maker::Container { pod, .. }) = machine.origin(mount).map(|origin| origin.maker)
    else {
        return false;
    };
    let containers = machine
        .sandbox(pod)
        .into_iter()
        .flat_map(|sandbox| &sandbox.containers);
    containers
        .flat_map(|container| container.given())
        .any(|given| given.mount == mount)
}

/// The mounts that would make the call behind this error fail again now.
fn blockers(machine: &Machine, error: &Failure, own: &BTreeSet<MountId>) -> Vec<MountId> {
    let (linux, host) = (&machine.linux, machine.linux.host());
    let namespace = |mount| linux.mount_view(mount).and_then(|view| view.namespace);
    match (error.root(), error.errno()) {
        (Failure::Unmount { path, .. }, Some((_, Errno::Busy))) => {
            let Some(mount) = linux.mount_at(host, path) else {
                return Vec::new();
            };
            linux
                .children(mount)
                .chain(Some(mount).filter(|&mount| linux.handles_on(mount) > 0))
                .collect()
        }
        (_, Some((path, Errno::Busy))) => {
            let is_felt = |&mount: &MountId| {
                namespace(mount).is_some_and(|namespace| {
                    machine.settings.kernel.busy_in_any_namespace
                        || namespace == machine.kubelet_namespace()
                })
            };
            linux
                .entry(host, path)
                .into_iter()
                .flat_map(|entry| linux.mounts_on(entry))
                .filter(is_felt)
                .collect()
        }
        (Failure::StillMounted { path }, _) => linux.mount_at(host, path).into_iter().collect(),
        (Failure::MountReferences { references, .. }, _) => references
            .iter()
            .filter_map(|path| linux.mount_at(host, path))
            .collect(),
        (Failure::DeviceOpen | Failure::DeviceBusy { .. }, _) => own
            .iter()
            .copied()
            .filter(|&mount| namespace(mount) != Some(host))
            .collect(),
        _ => Vec::new(),
    }
}

impl Place<'_> {
    /// Whether it is the subject's volume, or else one of its pod's.
    pub fn concerns(&self, subject: Subject) -> bool {
        match (subject.volume, subject.pod) {
            (Some(volume), _) if volume.id.is_some() => self.volume.id == volume.id,
            (Some(volume), pod) => self.volume.name == volume.name && self.owner == pod,
            (None, Some(pod)) => {
                self.owner == Some(pod)
                    || self.pods.iter().any(|own| own.id == pod)
                    || self.desired.contains(&pod)
                    || self.believed.iter().any(|own| own.0 == pod)
            }
            (None, None) => true,
        }
    }
}
