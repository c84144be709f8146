//! What the lab sees happen, in the model's words: for `when`, and for the pods' end.

use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::Value;

use super::Result;
use super::api::{Api, Change, PODS, text};
use super::csi::Notice;
use super::manifests::OWNER;
use crate::ids::NodeId;
use crate::model::record::{Outcome, Source, What};
use crate::scenario::{Glob, Pattern, Plan};
use crate::study::confirm::{PodEnd, PodState};

/// The lab's counterpart of a record.
pub struct Sighting {
    pub what: What,
    source: Option<Source>,
    outcome: Option<Outcome>,
    pub node: Option<NodeId>,
    pod: Option<String>,
    volume: Option<String>,
}

impl Sighting {
    /// Whether the lab sees every record that this pattern matches, with all that it asks about.
    pub fn covers(pattern: &Pattern) -> bool {
        let is_seen = match pattern.what {
            Some(What::PodRunning | What::PodDeleted | What::PodGone) => pattern.source.is_none(),
            Some(What::DiskAttached | What::DiskDetached) => true,
            Some(what) => what.csi_call().is_some_and(|call| call.what() == what),
            None => false,
        };
        is_seen
            && pattern.reason.is_none()
            && pattern.forced.is_none()
            && pattern.retry_after.is_none()
            && pattern.message.is_empty()
    }

    pub fn matches(&self, pattern: &Pattern, plan: &Plan) -> bool {
        let named = |glob: &Option<Glob>, name: Option<&str>| {
            glob.as_ref()
                .is_none_or(|glob| name.is_some_and(|name| glob.matches(name)))
        };
        let node = self.node.map(|node| plan.names.text(plan.nodes[node].name));
        pattern.what == Some(self.what)
            && (pattern.source.is_none() || pattern.source == self.source)
            && (pattern.outcome.is_none() || pattern.outcome == self.outcome)
            && named(&pattern.node, node)
            && named(&pattern.pod, self.pod.as_deref())
            && named(&pattern.volume, self.volume.as_deref())
    }
}

#[derive(Clone)]
pub struct Observer {
    plan: Arc<Plan>,
    /// Every pod that ever existed, in order of creation.
    pods: Arc<Mutex<Vec<SeenPod>>>,
    sightings: Sender<Sighting>,
}

struct SeenPod {
    end: PodEnd,
    has_run: bool,
}

impl Observer {
    pub fn start(plan: Arc<Plan>, api: &Api, sightings: Sender<Sighting>) -> Result<Self> {
        let observer = Self {
            plan,
            pods: Arc::default(),
            sightings,
        };
        let watcher = observer.clone();
        api.watch(PODS, move |change, pod| watcher.see_pod(change, &pod))?;
        Ok(observer)
    }

    pub fn pods(&self) -> Vec<PodEnd> {
        self.lock().iter().map(|pod| pod.end.clone()).collect()
    }

    pub fn see_driver(&self, notice: Notice) {
        let pod = notice.pod_uid.and_then(|uid| {
            let pods = self.lock();
            Some(pods.iter().find(|pod| pod.end.uid == uid)?.end.name.clone())
        });
        let volume = self.plan.volumes[notice.volume].label.name;
        self.report(Sighting {
            what: notice.what,
            source: Some(notice.source),
            outcome: notice.outcome,
            node: Some(notice.node),
            pod,
            volume: Some(self.plan.names.text(volume).to_owned()),
        });
    }

    fn see_pod(&self, change: Change, object: &Value) {
        let end = pod_end(change, object);
        let mut pods = self.lock();
        let position = pods.iter().position(|pod| pod.end.uid == end.uid);
        let position = position.unwrap_or_else(|| {
            pods.push(SeenPod {
                end: end.clone(),
                has_run: false,
            });
            pods.len() - 1
        });
        let pod = &mut pods[position];
        let is_deleted = |state| matches!(state, PodState::Terminating | PodState::Gone);
        let is_running = text(object, "/status/phase") == "Running";
        let news = [
            (What::PodRunning, is_running && !pod.has_run),
            (
                What::PodDeleted,
                is_deleted(end.state) && !is_deleted(pod.end.state),
            ),
            (What::PodGone, end.state == PodState::Gone),
        ];
        for (what, has_happened) in news {
            if has_happened {
                self.report(Sighting {
                    what,
                    source: None,
                    outcome: None,
                    node: end.node.as_ref().and_then(|name| node_id(&self.plan, name)),
                    pod: Some(end.name.clone()),
                    volume: None,
                });
            }
        }
        pod.has_run |= is_running;
        pod.end = end;
    }

    fn report(&self, sighting: Sighting) {
        // Nobody listens once the timeline has ended.
        let _ = self.sightings.send(sighting);
    }

    fn lock(&self) -> MutexGuard<'_, Vec<SeenPod>> {
        self.pods.lock().expect("a panic ends the lab")
    }
}

pub fn node_id(plan: &Plan, name: &str) -> Option<NodeId> {
    let is_it = |&id: &NodeId| plan.names.text(plan.nodes[id].name) == name;
    plan.nodes.ids().find(is_it)
}

pub fn is_terminating(pod: &Value) -> bool {
    !pod["metadata"]["deletionTimestamp"].is_null()
}

fn pod_end(change: Change, pod: &Value) -> PodEnd {
    let state = if change == Change::Deleted {
        PodState::Gone
    } else if is_terminating(pod) {
        PodState::Terminating
    } else if text(pod, "/status/phase") == "Pending" {
        PodState::Pending
    } else {
        PodState::Started
    };
    let owner = pod["metadata"]["labels"][OWNER].as_str();
    let deployment = owner.and_then(|owner| owner.strip_prefix("Deployment."));
    PodEnd {
        uid: text(pod, "/metadata/uid").to_owned(),
        namespace: text(pod, "/metadata/namespace").to_owned(),
        name: text(pod, "/metadata/name").to_owned(),
        generated_by: deployment.map(str::to_owned),
        node: pod["spec"]["nodeName"].as_str().map(str::to_owned),
        state,
    }
}
