//! What each kind of step does to a real cluster.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use serde_json::{Value, json};

use super::api::{PODS, items, text};
use super::cluster::{Cluster, Program, is_ready};
use super::csi::Fault;
use super::machine::KUBELET_ROOT;
use super::manifests::{self, Manifests, OWNER, Resource};
use super::observer::{is_terminating, node_id};
use super::timeline::length;
use super::{Error, Result};
use crate::engine::Latency;
use crate::ids::{Name, NodeId};
use crate::linux::Op;
use crate::model::api::{Manifest, ObjectKey, PodManifest, PodSpec, WorkloadKind};
use crate::scenario::{
    Action, FaultPlan, Glob, NodeTarget, ObjectTarget, Plan, PodTarget, ProcessTarget,
};

/// How a path in a pod's directory starts.
pub const POD_DIRECTORY: &str = "${podDir:";

/// The kubelet and the controllers write to a Node too, so an update may conflict.
const NODE_UPDATE_TRIES: u32 = 5;

/// Why a step did not do its work.
pub enum Missed {
    /// It found nothing to do, as it may in the model.
    Because(String),
    /// The lab failed, and the run is void.
    Failed(Error),
}

impl From<Error> for Missed {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// What a step leaves to be done later.
pub enum Later {
    Start(Program),
    /// The CSI plugin of the boot with this number.
    StartPlugin(NodeId, u32),
    PowerOn(NodeId),
    Heal(NodeId),
}

pub struct Actor<'a> {
    pub cluster: &'a mut Cluster,
    /// For the timeline to take.
    pub deferred: Vec<(Latency, Later)>,
    plan: &'a Plan,
    manifests: Manifests<'a>,
    /// The spec that each bare pod was last made from.
    created: BTreeMap<ObjectKey, Arc<PodSpec>>,
    /// Pods that were applied while another had their name.
    replacements: BTreeMap<ObjectKey, PodManifest>,
    /// How often each machine has been powered on by a step.
    boots: BTreeMap<NodeId, u32>,
    restarts: u32,
}

impl<'a> Actor<'a> {
    pub fn new(cluster: &'a mut Cluster, plan: &'a Plan) -> Self {
        Self {
            cluster,
            deferred: Vec::new(),
            plan,
            manifests: Manifests(plan),
            created: BTreeMap::new(),
            replacements: BTreeMap::new(),
            boots: BTreeMap::new(),
            restarts: 0,
        }
    }

    /// `trigger` is the node of the sighting that a `when` matched.
    pub fn act(&mut self, action: &Action, trigger: Option<NodeId>) -> Result<(), Missed> {
        match action {
            Action::Apply(manifest) => Ok(self.apply(manifest)?),
            Action::Delete { object, force } => self.delete(object, *force),
            Action::Scale { workload, replicas } => {
                self.patch_workload(workload[0], json!({"replicas": replicas}))
            }
            Action::RolloutRestart { workload } => {
                self.restarts += 1;
                let annotations = json!({"volsim/restart": self.restarts.to_string()});
                let spec = json!({"template": {"metadata": {"annotations": annotations}}});
                self.patch_workload(workload[0], spec)
            }
            Action::Start(process) => {
                let started = self.cluster.start(self.program_of(process, trigger)?)?;
                require(started, "the process was running, or its machine was off")
            }
            Action::Stop(process) | Action::Restart { process, .. } => {
                let program = self.program_of(process, trigger)?;
                require(self.cluster.stop(program)?, "the process was not running")?;
                if let Action::Restart { down_for, .. } = action {
                    self.deferred.push((*down_for, Later::Start(program)));
                }
                Ok(())
            }
            Action::CrashContainer { pod, container } => self.crash(pod, *container),
            Action::Fault(fault) => self.add_fault(fault, trigger),
            Action::ClearFaults { call } => {
                self.cluster.driver.clear_faults(*call);
                Ok(())
            }
            Action::DetachDisk { volume, node } => {
                let node = node.as_ref().map(|node| self.node_of(node, trigger));
                self.cluster.driver.detach_disk(*volume, node.transpose()?);
                Ok(())
            }
            Action::Cordon { node, .. }
            | Action::Drain { node }
            | Action::Taint { node, .. }
            | Action::Untaint { node, .. }
            | Action::PowerOff { node }
            | Action::PowerOn { node }
            | Action::Reboot { node, .. }
            | Action::Partition { node, .. }
            | Action::Heal { node }
            | Action::Host { node, .. } => self.act_on_node(action, self.node_of(node, trigger)?),
            Action::Shutdown { .. }
            | Action::VolumeHealth { .. }
            | Action::ResetStatus { .. }
            | Action::SetReady { .. } => unreachable!("{action:?} is unsupported"),
        }
    }

    pub fn finish(&mut self, later: Later) -> Result<()> {
        match later {
            Later::Start(program) => _ = self.cluster.start(program)?,
            Later::StartPlugin(node, boot) => {
                if self.boots.get(&node) == Some(&boot) {
                    self.cluster.start(Program::CsiNode(node))?;
                }
            }
            Later::PowerOn(node) => _ = self.power_on(node)?,
            Later::Heal(node) => self.cluster.machines[node].set_reachable(true)?,
        }
        Ok(())
    }

    pub fn apply(&mut self, manifest: &Manifest) -> Result<()> {
        let (api, manifests) = (&self.cluster.api, self.manifests);
        match manifest {
            Manifest::Pod(pod) => self.apply_pod(pod)?,
            Manifest::Data { kind, key, data } => {
                let collection = manifests.collection(Resource::Data(*kind), key.namespace);
                api.apply(&collection, &manifests.data(*kind, key.name, data))?;
            }
            Manifest::Workload { key, spec } => {
                // A patch keeps the mark of a `rolloutRestart`, as `kubectl apply` does.
                let resource = Resource::Workload(spec.kind);
                let object = manifests.workload(key.name, spec);
                let patched = api.patch(&manifests.path(resource, *key), &object)?;
                if patched.is_none() {
                    api.create(&manifests.collection(resource, key.namespace), &object)?;
                }
            }
            // They were made and bound before time 0.
            Manifest::Claim { .. } => {}
        }
        Ok(())
    }

    /// Makes the pods whose names have come free.
    pub fn replace_pods(&mut self) -> Result<()> {
        for (key, pod) in std::mem::take(&mut self.replacements) {
            let path = self.manifests.path(Resource::Pod, key);
            match self.cluster.api.get(&path)? {
                Some(_) => _ = self.replacements.insert(key, pod),
                None => self.create_pod(&pod)?,
            }
        }
        Ok(())
    }

    fn apply_pod(&mut self, pod: &PodManifest) -> Result<()> {
        let path = self.manifests.path(Resource::Pod, pod.key);
        let Some(old) = self.cluster.api.get(&path)? else {
            return self.create_pod(pod);
        };
        let has_ended = matches!(text(&old, "/status/phase"), "Succeeded" | "Failed");
        if has_ended || is_terminating(&old) || self.created.get(&pod.key) != Some(&pod.spec) {
            self.replacements.insert(pod.key, pod.clone());
            self.cluster.api.delete(&path)?;
        }
        Ok(())
    }

    fn create_pod(&mut self, pod: &PodManifest) -> Result<()> {
        let pods = self.manifests.collection(Resource::Pod, pod.key.namespace);
        let object = self.manifests.pod(pod.key.name, &pod.spec);
        self.cluster.api.create(&pods, &object)?;
        self.created.insert(pod.key, pod.spec.clone());
        Ok(())
    }

    fn delete(&self, object: &ObjectTarget, force: bool) -> Result<(), Missed> {
        let path = match object {
            ObjectTarget::Pod(target) => {
                let query = if force { "?gracePeriodSeconds=0" } else { "" };
                pod_path(&self.pod_of(target)?) + query
            }
            ObjectTarget::Workload(among) => {
                let (kind, key) = among[0];
                self.manifests.path(Resource::Workload(kind), key)
            }
            ObjectTarget::Data(kind, key) => self.manifests.path(Resource::Data(*kind), *key),
            ObjectTarget::Claim(_) | ObjectTarget::Node(_) | ObjectTarget::Attachment { .. } => {
                unreachable!("deleting {object:?} is unsupported")
            }
        };
        require(self.cluster.api.delete(&path)?, "the object did not exist")
    }

    fn patch_workload(
        &self,
        workload: (WorkloadKind, ObjectKey),
        spec: Value,
    ) -> Result<(), Missed> {
        let (kind, key) = workload;
        let path = self.manifests.path(Resource::Workload(kind), key);
        let patched = self.cluster.api.patch(&path, &json!({"spec": spec}))?;
        require(patched.is_some(), "the workload did not exist")
    }

    fn act_on_node(&mut self, action: &Action, node: NodeId) -> Result<(), Missed> {
        match action {
            Action::Cordon { cordoned, .. } => self.cordon(node, *cordoned)?,
            Action::Drain { .. } => self.drain(node)?,
            Action::Taint { taint, .. } => {
                let effect = Some(manifests::effect(taint.effect));
                self.set_taint(node, taint.key, effect, Some(self.manifests.taint(taint)))?;
            }
            Action::Untaint { key, effect, .. } => {
                self.set_taint(node, *key, effect.map(manifests::effect), None)?;
            }
            Action::Partition { lasts, .. } => {
                self.cluster.machines[node].set_reachable(false)?;
                if let Some(lasts) = lasts {
                    self.deferred.push((*lasts, Later::Heal(node)));
                }
            }
            Action::Heal { .. } => self.cluster.machines[node].set_reachable(true)?,
            Action::PowerOn { .. } => require(self.power_on(node)?, "the machine was on")?,
            Action::PowerOff { .. } => self.power_off(node)?,
            Action::Reboot { down_for, .. } => {
                self.power_off(node)?;
                self.deferred.push((*down_for, Later::PowerOn(node)));
            }
            Action::Host { ops, .. } => self.run_ops(node, ops)?,
            other => unreachable!("{other:?} is not about a node"),
        }
        Ok(())
    }

    fn cordon(&self, node: NodeId, cordoned: bool) -> Result<()> {
        let patch = json!({"spec": {"unschedulable": cordoned}});
        let path = self.cluster.node_path(node);
        self.cluster.api.patch(&path, &patch).map(drop)
    }

    fn drain(&self, node: NodeId) -> Result<()> {
        self.cordon(node, true)?;
        for pod in self.cluster.api.list(PODS)? {
            if text(&pod, "/spec/nodeName") == self.cluster.node_name(node) {
                self.cluster.api.delete(&pod_path(&pod))?;
            }
        }
        Ok(())
    }

    /// Removes the taints of this key and effect, and adds the new one.
    fn set_taint(
        &self,
        node: NodeId,
        key: Name,
        effect: Option<&str>,
        new: Option<Value>,
    ) -> Result<()> {
        let (api, path) = (&self.cluster.api, self.cluster.node_path(node));
        let is_replaced = |taint: &Value| {
            taint["key"] == self.plan.names.text(key)
                && effect.is_none_or(|effect| taint["effect"] == effect)
        };
        let update = || {
            let object = api.get(&path)?.unwrap_or_default();
            let mut taints = items(&object, "/spec/taints").to_vec();
            taints.retain(|taint| !is_replaced(taint));
            taints.extend(new.clone());
            let metadata = json!({"resourceVersion": text(&object, "/metadata/resourceVersion")});
            let patch = json!({"metadata": metadata, "spec": {"taints": taints}});
            api.patch(&path, &patch).map(drop)
        };
        (1..NODE_UPDATE_TRIES).fold(update(), |result, _| result.or_else(|_| update()))
    }

    fn power_off(&mut self, node: NodeId) -> Result<(), Missed> {
        require(self.cluster.machines[node].is_on(), "the machine was off")?;
        Ok(self.cluster.power_off(node)?)
    }

    /// False if the machine is on.
    fn power_on(&mut self, node: NodeId) -> Result<bool> {
        if self.cluster.machines[node].is_on() {
            return Ok(false);
        }
        self.cluster.machines[node].power_on()?;
        let boot = self.boots.entry(node).or_default();
        *boot += 1;
        let delay = self.plan.nodes[node].settings.csi.plugin_start_time;
        self.deferred.push((delay, Later::StartPlugin(node, *boot)));
        self.cluster.start(Program::Kubelet(node))
    }

    fn crash(&self, target: &PodTarget, name: Option<Name>) -> Result<(), Missed> {
        let pod = self.pod_of(target)?;
        let containers = [
            items(&pod, "/status/initContainerStatuses"),
            items(&pod, "/status/containerStatuses"),
        ];
        // Statuses are in order of their names, and "the first" is by the spec.
        let specs = [
            items(&pod, "/spec/initContainers"),
            items(&pod, "/spec/containers"),
        ];
        let running = specs.into_iter().flatten().find_map(|spec| {
            let mut statuses = containers.into_iter().flatten();
            let status = statuses.find(|status| status["name"] == spec["name"])?;
            let is_named = name.is_none_or(|name| spec["name"] == self.plan.names.text(name));
            (is_named && status["state"]["running"].is_object()).then_some(status)
        });
        let node = node_id(self.plan, text(&pod, "/spec/nodeName"));
        let (Some(status), Some(node)) = (running, node) else {
            return Err(missed("the container was not running"));
        };
        let id = text(status, "/containerID").trim_start_matches("containerd://");
        self.cluster.machines[node]
            .kill_container(id)
            .map_err(|error| missed(format!("the container was not running: {error}")))
    }

    fn add_fault(&self, fault: &FaultPlan, trigger: Option<NodeId>) -> Result<(), Missed> {
        let node = fault.node.as_ref().map(|node| self.node_of(node, trigger));
        self.cluster.driver.add_fault(Fault {
            call: fault.call,
            node: node.transpose()?,
            volume: fault.volume,
            effect: fault.effect,
            times: fault.times,
            until: fault.lasts.map(|lasts| Instant::now() + length(lasts)),
        });
        Ok(())
    }

    /// Each is an `open`, which has a path, or a `close`. One that fails does not stop the next.
    fn run_ops(&mut self, node: NodeId, ops: &[Op]) -> Result<(), Missed> {
        let mut failures = Vec::new();
        for op in ops {
            let handle = op.handle.unwrap_or_default();
            let result = match &op.path {
                Some(path) => self
                    .expand(node, path)
                    .and_then(|path| self.cluster.machines[node].open(handle, &path)),
                None => self.cluster.machines[node].close(handle),
            };
            if let Err(why) = result {
                failures.push(format!("`{op}` failed: {why}"));
            }
        }
        require(failures.is_empty(), &failures.join("; "))
    }

    /// Puts the directory of the node's newest pod of that name in place of `${podDir:NAME}`.
    fn expand(&self, node: NodeId, path: &str) -> Result<String> {
        let inside = path.trim_start_matches(POD_DIRECTORY);
        let (name, rest) = inside.split_once('}').unwrap_or((inside, ""));
        let (namespace, glob) = name.split_once('/').unwrap_or(("*", name));
        let node = self.cluster.node_name(node);
        let pods = self.cluster.observer.pods();
        let pod = pods.iter().rfind(|pod| {
            pod.node.as_deref() == Some(node)
                && Glob(namespace.to_owned()).matches(&pod.namespace)
                && Glob(glob.to_owned()).matches(&pod.name)
        });
        let pod = pod.ok_or_else(|| Error::new(format!("no pod {name} has been on {node}")))?;
        Ok(format!("{KUBELET_ROOT}/pods/{}{rest}", pod.uid))
    }

    fn program_of(
        &self,
        target: &ProcessTarget,
        trigger: Option<NodeId>,
    ) -> Result<Program, Missed> {
        Ok(match target {
            ProcessTarget::Controller => Program::Controller,
            ProcessTarget::Attacher => Program::Attacher,
            ProcessTarget::Kubelet(node) => Program::Kubelet(self.node_of(node, trigger)?),
            ProcessTarget::CsiNode(node) => Program::CsiNode(self.node_of(node, trigger)?),
        })
    }

    fn node_of(&self, target: &NodeTarget, trigger: Option<NodeId>) -> Result<NodeId, Missed> {
        match target {
            NodeTarget::Among(nodes) => {
                let only = nodes.first().copied();
                only.ok_or_else(|| missed("no node matches"))
            }
            NodeTarget::OfTrigger => {
                trigger.ok_or_else(|| missed("the record that triggered it names no node"))
            }
            NodeTarget::OfPod(target) => {
                let node = node_id(self.plan, text(&self.pod_of(target)?, "/spec/nodeName"));
                node.ok_or_else(|| missed("the pod has no node yet"))
            }
        }
    }

    /// As in the model, pods that are not being deleted come first; of a workload's, ready ones.
    fn pod_of(&self, target: &PodTarget) -> Result<Value, Missed> {
        let owners = target.owners.iter();
        let owners: Vec<_> = owners
            .map(|&(kind, key)| self.manifests.owner(kind, key.name))
            .collect();
        let matches = |pod: &Value| {
            if owners.is_empty() {
                return target.name.matches(text(pod, "/metadata/name"));
            }
            let label = &pod["metadata"]["labels"][OWNER];
            owners.iter().any(|owner| label == owner)
        };
        let is_preferred =
            |pod: &Value| !is_terminating(pod) && (owners.is_empty() || is_ready(pod));
        let collection = self.manifests.collection(Resource::Pod, target.namespace);
        let pods = self.cluster.api.list(&collection)?.into_iter();
        pods.filter(matches)
            .max_by_key(is_preferred)
            .ok_or_else(|| missed(format!("there was no pod {}", target.name.0)))
    }
}

fn pod_path(pod: &Value) -> String {
    let namespace = text(pod, "/metadata/namespace");
    let name = text(pod, "/metadata/name");
    format!("/api/v1/namespaces/{namespace}/pods/{name}")
}

fn missed(why: impl Into<String>) -> Missed {
    Missed::Because(why.into())
}

fn require(holds: bool, otherwise: &str) -> Result<(), Missed> {
    if holds {
        Ok(())
    } else {
        Err(missed(otherwise))
    }
}
