//! The API server: objects, watches that lag, and requests that are limited, slow or lost.
//!
//! A request is [sent](Api::send) first, which says when and how it will end. At that instant the
//! caller reads or writes through the plain methods here, so a request takes effect when it is
//! answered.

mod attachments;
mod claims;
mod nodes;
mod pods;
mod requests;
mod spec;
mod watch;
mod workloads;

use std::sync::Arc;

pub use attachments::VolumeAttachment;
pub use claims::{Claim, Claims};
pub use nodes::{Node, Readiness};
pub use pods::{Containers, Ending, NewPod, Owner, Phase, Pod, PodHistory, PodStatus, Trouble};
pub use requests::{Request, Response};
use rustc_hash::FxHashMap;
pub use spec::*;
pub use watch::{Change, Delivery, Topic};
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
    pods: IdVec<PodId, Option<Pod>>,
    histories: IdVec<PodId, Option<PodHistory>>,
    /// The pod that has each name now, and how many have had it.
    pod_names: FxHashMap<ObjectKey, (Option<PodId>, u32)>,
    pod_uids: FxHashMap<Name, PodId>,
    pods_on: IdVec<NodeId, Vec<PodId>>,
    nodes: IdVec<NodeId, Option<Node>>,
    heartbeats: IdVec<NodeId, Time>,
    attachments: PairMap<VolumeAttachment>,
    claims: Claims,
    volume_names: FxHashMap<Name, VolumeId>,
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
    /// An API server with the scenario's volumes, and no other object.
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
            settings,
            pods: IdVec::default(),
            histories: IdVec::default(),
            pod_names: FxHashMap::default(),
            pod_uids: FxHashMap::default(),
            pods_on: nodes().map(|_| Vec::new()).collect(),
            nodes: nodes().map(|_| None).collect(),
            heartbeats: nodes().map(|_| Time::START).collect(),
            attachments: PairMap::default(),
            claims: Claims::default(),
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

    /// Creates an object, or replaces any but a pod.
    pub fn apply(&mut self, env: &mut Env, manifest: &Manifest, cause: Option<RecordId>) {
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
                    address: None,
                };
                self.create_pod(env, pod, cause);
            }
            Manifest::Workload { key, spec } => self.apply_workload(env, *key, spec, cause),
            Manifest::Data { kind, key, data } => {
                self.set_data(env, *kind, *key, Some(data.clone()))
            }
            Manifest::Claim { key, spec } => self.create_claim(env, *key, spec, None),
        }
    }

    pub fn data(&self, kind: ObjectKind, key: ObjectKey) -> Option<&Data> {
        self.data.get(&(kind, key))
    }

    /// Grows with every change to a ConfigMap or a Secret, and every deletion of a claim.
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
    fn address(self, env: &Env) -> Address {
        Address(env.catalog.names.hash(self.namespace)).with(env.catalog.names.hash(self.name))
    }
}
