//! The API server: objects, watches that lag, and requests that are limited, slow or lost.
//!
//! A request is [sent](Api::send) first, which says when and how it will end. At that instant the
//! caller reads or writes through the plain methods here, so a request takes effect when it is
//! answered.

mod attachments;
mod claims;
mod eviction;
mod expansion;
mod layout;
mod leases;
mod manifest;
mod nodes;
mod placement;
mod pod_spec;
mod pod_status;
mod pods;
mod requests;
mod storage_spec;
mod volumes;
mod watch;
mod workload_spec;
mod workloads;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use attachments::VolumeAttachment;
pub use claims::{Claim, ClaimOwner, ClaimPhase, Claims};
pub use eviction::{Budget, BudgetLimit, EvictionProblem};
pub use expansion::{ClaimSize, Resize};
pub use manifest::*;
pub use nodes::{CsiNode, Node, Readiness, VolumeList};
pub use placement::*;
pub use pod_spec::*;
pub use pod_status::{Containers, Ending, Phase, PodStatus, Trouble};
pub use pods::{NewPod, Owner, Pod, PodHistory};
pub use requests::{Request, Response};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
pub use storage_spec::*;
pub use volumes::PersistentVolume;
pub use watch::{Change, Delivery, Topic};
pub use workload_spec::*;
pub use workloads::Workload;

use crate::engine::{Address, Time, Timers};
use crate::ids::{IdVec, Name, NodeId, PairMap, PodId, RecordId, VolumeId, WorkloadId};
use crate::model::env::{Env, Limiter, Process};
use crate::model::record::ObjectKind;
use crate::model::settings::Settings;

#[derive(Clone)]
pub struct Api {
    pub timers: Timers<Delivery>,
    settings: Arc<Settings>,
    clients: Vec<Client>,
    /// Each driver's external attacher has a rate limit of its own.
    attacher_limiters: BTreeMap<Name, Limiter>,
    pods: IdVec<PodId, Option<Pod>>,
    histories: IdVec<PodId, Option<PodHistory>>,
    /// The pod that has each name now, and how many have had it.
    pod_names: FxHashMap<ObjectKey, (Option<PodId>, u32)>,
    pod_uids: FxHashMap<Name, PodId>,
    pods_on: IdVec<NodeId, Vec<PodId>>,
    /// The pods that have a node and a required anti-affinity.
    repelling: BTreeSet<PodId>,
    /// Counts the changes after which a pod might fit another set of nodes.
    layout: layout::Layout,
    nodes: IdVec<NodeId, Option<Node>>,
    csi_nodes: IdVec<NodeId, Option<CsiNode>>,
    leases: IdVec<NodeId, leases::Lease>,
    attachments: PairMap<VolumeAttachment>,
    claims: Claims,
    claim_users: FxHashMap<ObjectKey, SmallVec<[PodId; 2]>>,
    volumes: FxHashMap<Name, PersistentVolume>,
    /// The Available ones, by the claim that each is kept for, and then by size.
    available: BTreeSet<(Option<ObjectKey>, u64, Name)>,

    /// PersistentVolumes whose disk or share goes by the name of another.
    twins: Vec<(VolumeId, Name)>,
    volume_names: FxHashMap<Name, VolumeId>,
    classes: BTreeMap<Name, Arc<ClassSpec>>,
    drivers: BTreeMap<Name, DriverSpec>,
    /// What steps have made of drivers, which outranks their storage profiles.
    changed_drivers: BTreeMap<Name, DriverSpec>,
    budgets: BTreeMap<ObjectKey, Budget>,
    data: FxHashMap<(ObjectKind, ObjectKey), Data>,
    data_writes: u64,
    workloads: IdVec<WorkloadId, Option<Workload>>,
    workload_names: FxHashMap<(WorkloadKind, ObjectKey), WorkloadId>,
}

#[derive(Clone)]
struct Client {
    limiter: Limiter,
    /// Whether the way to the API server is cut.
    cut: bool,
    streams: [watch::Stream; Topic::COUNT],
}

impl Api {
    /// An API server with no object.
    pub fn new<'a>(
        env: &Env,
        settings: Arc<Settings>,
        kubelets: impl Iterator<Item = &'a Settings>,
    ) -> Self {
        let control_plane = [
            (settings.controller.qps, settings.controller.burst),
            (settings.attacher.qps, settings.attacher.burst),
            (settings.scheduler.qps, settings.scheduler.burst),
            (settings.workloads.qps, settings.workloads.burst),
        ];
        let limits = control_plane
            .into_iter()
            .chain(kubelets.map(|own| (own.kubelet.qps, own.kubelet.burst)));
        let client = |(qps, burst)| Client {
            limiter: Limiter::new(qps, burst),
            cut: false,
            streams: Default::default(),
        };
        let nodes = || env.catalog.nodes.ids();
        Self {
            timers: Timers::default(),
            clients: limits.map(client).collect(),
            attacher_limiters: BTreeMap::new(),
            settings,
            pods: IdVec::default(),
            histories: IdVec::default(),
            pod_names: FxHashMap::default(),
            pod_uids: FxHashMap::default(),
            pods_on: nodes().map(|_| Vec::new()).collect(),
            nodes: nodes().map(|_| None).collect(),
            repelling: BTreeSet::new(),
            layout: layout::Layout::default(),
            csi_nodes: nodes().map(|_| None).collect(),
            leases: nodes().map(|_| leases::Lease::default()).collect(),
            attachments: PairMap::default(),
            claims: Claims::default(),
            claim_users: FxHashMap::default(),
            volumes: FxHashMap::default(),
            available: BTreeSet::new(),

            twins: Vec::new(),
            classes: BTreeMap::new(),
            drivers: BTreeMap::new(),
            changed_drivers: BTreeMap::new(),
            budgets: BTreeMap::new(),
            // A PersistentVolume wins a name over an inline volume.
            volume_names: [true, false]
                .into_iter()
                .flat_map(|inline| {
                    env.volumes
                        .iter()
                        .filter(move |(_, volume)| volume.inline == inline)
                })
                .map(|(id, volume)| (volume.label.name, id))
                .collect(),
            data: FxHashMap::default(),
            data_writes: 0,
            workloads: IdVec::default(),
            workload_names: FxHashMap::default(),
        }
    }

    /// Creates an object, or replaces any but a pod. An error says why the API server refuses.
    pub fn apply(
        &mut self,
        env: &mut Env,
        manifest: &Manifest,
        cause: Option<RecordId>,
    ) -> Result<(), &'static str> {
        match manifest {
            Manifest::Pod(PodManifest {
                key,
                uid,
                spec,
                owner,
            }) => {
                let workload = owner
                    .and_then(|(kind, name)| self.find_workload(kind, ObjectKey { name, ..*key }));
                let owner = workload.and_then(|id| {
                    Some(Owner {
                        workload: id,
                        revision: self.workload(id)?.revision,
                    })
                });
                let pod = NewPod {
                    key: *key,
                    uid: *uid,
                    spec: spec.clone(),
                    owner,
                    node: spec.node,
                    tied_to: None,
                    address: None,
                };
                self.create_pod(env, pod, cause);
            }
            Manifest::Workload { key, spec } => self.apply_workload(env, *key, spec, cause)?,
            Manifest::Data { kind, key, data } => {
                self.set_data(env, *kind, *key, Some(data.clone()))
            }
            Manifest::Claim { key, spec } if self.claim(*key).is_some() => {
                self.change_claim(env, *key, spec, cause)?
            }
            Manifest::Claim { key, spec } => self.create_claim(env, *key, spec, None, cause),
            Manifest::Volume { name, spec } => self.apply_volume(env, *name, spec, cause),
            Manifest::Class { name, spec } => self.set_class(env, *name, Some(spec.clone())),
            Manifest::Driver { name, spec } => self.set_driver(env, *name, Some(*spec), cause),
            Manifest::Budget { key, spec } => self.set_budget(*key, Some(spec.clone())),
        }
        Ok(())
    }

    pub fn data(&self, kind: ObjectKind, key: ObjectKey) -> Option<&Data> {
        self.data.get(&(kind, key))
    }

    /// Grows with every change that a running pod's next sync could notice: to a ConfigMap, a Secret or a
    /// CSIDriver, or a claim that is deleted, lost or resized.
    pub fn data_writes(&self) -> u64 {
        self.data_writes
    }

    /// Writes a ConfigMap or a Secret, or with None deletes it.
    pub fn set_data(
        &mut self,
        env: &mut Env,
        kind: ObjectKind,
        key: ObjectKey,
        data: Option<Data>,
    ) {
        match data {
            Some(data) => self.data.insert((kind, key), data),
            None => self.data.remove(&(kind, key)),
        };
        self.data_writes += 1;
        if env.now() > Time::START {
            let kubelets = self.nodes.ids().map(Process::Kubelet);
            self.publish(env, kubelets, key.address(env), None, || {
                Change::Data(kind, key)
            });
        }
    }
}

impl ObjectKey {
    pub fn address(self, env: &Env) -> Address {
        Address(env.catalog.names.hash(self.namespace)).with(env.catalog.names.hash(self.name))
    }
}
