//! What the lab sees happen in the API, the driver and the logs, in the model's words.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::api::{Api, Change, PODS, is_terminating, text};
use super::csi::{Notice, Witness};
use super::log_lines::Line;
use super::manifests::OWNER;
use super::sighting::{News, Sighting};
use super::{Result, lock};
use crate::ids::NodeId;
use crate::model::record::{Outcome, Reason, Source, What};
use crate::scenario::{Plan, Trigger};
use crate::study::confirm::{PodEnd, PodEvent, PodState};

/// How long after a call arrives the log may still have to tell of its operation.
const LOG_LAG: Duration = Duration::from_millis(20);
/// The longest that a call waits for the steps that its start triggers.
const HOLD_MAX: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Observer {
    plan: Arc<Plan>,
    seen: Arc<Mutex<Seen>>,
    news: Sender<News>,
}

#[derive(Default)]
struct Seen {
    /// Every pod that ever existed, in order of creation.
    pods: Vec<SeenPod>,
    /// Each with the position of its pod.
    events: Vec<(Instant, usize, Reason)>,
    running_kubelets: BTreeSet<NodeId>,
    /// For each log, the starts of each attempt less its ends. An end may be logged before its start.
    open: BTreeMap<Option<NodeId>, BTreeMap<Attempt, i32>>,
    /// The pods' own volumes that have been set up, after which a success is a remount.
    mounted: BTreeSet<Attempt>,
}

struct SeenPod {
    end: PodEnd,
    has_run: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Attempt {
    what: What,
    node: Option<NodeId>,
    /// A position among the pods.
    pod: Option<usize>,
    volume: Option<String>,
}

impl Observer {
    pub fn start(plan: Arc<Plan>, api: &Api, news: Sender<News>) -> Result<Self> {
        let observer = Self {
            plan,
            seen: Arc::default(),
            news,
        };
        let watcher = observer.clone();
        api.watch(PODS, move |change, pod| {
            watcher.see_pod(change, &pod);
            ControlFlow::Continue(())
        })?;
        Ok(observer)
    }

    pub fn pods(&self) -> Vec<PodEnd> {
        let seen = lock(&self.seen);
        seen.pods.iter().map(|pod| pod.end.clone()).collect()
    }

    pub fn events(&self, zero: Instant) -> Vec<PodEvent> {
        let seen = lock(&self.seen);
        let event = |&(at, pod, reason): &(Instant, usize, Reason)| PodEvent {
            at: super::seconds_since(zero, at),
            pod: seen.pods[pod].end.uid.clone(),
            reason: reason.name().to_owned(),
        };
        seen.events.iter().map(event).collect()
    }

    pub fn see_kubelet_start(&self, node: NodeId) {
        lock(&self.seen).running_kubelets.insert(node);
    }

    /// A node's kubelet, or with None the attach/detach controller, has died. As in the model, all
    /// that it was in the middle of has failed.
    pub fn see_death(&self, kubelet: Option<NodeId>) {
        let mut seen = lock(&self.seen);
        seen.running_kubelets.retain(|&node| Some(node) != kubelet);
        for (attempt, open) in seen.open.remove(&kubelet).unwrap_or_default() {
            if open > 0 {
                self.report(seen.sighting(&attempt, source(kubelet), Some(Outcome::Failed)));
            }
        }
    }

    /// Reads a line of a node's kubelet, or with None of the attach/detach controller.
    pub fn see_log(&self, kubelet: Option<NodeId>, text: &str) {
        let line = Line::new(text);
        let mut seen = lock(&self.seen);
        if let Some((reason, name)) = line.event()
            && let Some(pod) = seen.newest_pod(&self.plan, kubelet, |key| key == name)
        {
            seen.events.push((Instant::now(), pod, reason));
        }
        let Some((what, outcome)) = line.attempt() else {
            return;
        };
        let mut nodes = self.plan.nodes.ids();
        let is_named =
            |&node: &NodeId| line.names(self.plan.names.text(self.plan.nodes[node].name));
        let pod = if what.is_operation() {
            seen.pods.iter().position(|pod| line.names(&pod.end.uid))
        } else {
            seen.newest_pod(&self.plan, kubelet, |key| line.names(key))
        };
        let volume = line.persistent_volume().or(line.pod_volume());
        let attempt = Attempt {
            what,
            node: kubelet.or_else(|| nodes.find(is_named)),
            pod: pod.filter(|_| kubelet.is_some() && what != What::UnmountDevice),
            volume: volume.filter(|_| what.is_operation()).map(str::to_owned),
        };
        let is_remount = (what, outcome) == (What::MountVolume, Outcome::Ok)
            && line.persistent_volume().is_none()
            && !seen.mounted.insert(attempt.clone());
        if !is_remount {
            self.report(seen.sighting(&attempt, source(kubelet), Some(outcome)));
            let open = seen
                .open
                .entry(kubelet)
                .or_default()
                .entry(attempt)
                .or_default();
            *open += if outcome == Outcome::Started { 1 } else { -1 };
        }
    }

    fn see_pod(&self, change: Change, object: &Value) {
        let end = pod_end(change, object);
        let pods = &mut lock(&self.seen).pods;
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

    /// Whether a step waits for the start of such an attempt.
    fn awaits_start(&self, is_it: impl Fn(What) -> bool) -> bool {
        self.plan.steps.iter().any(|step| match &step.trigger {
            Trigger::When { pattern, .. } => {
                pattern.what.is_some_and(&is_it)
                    && pattern.outcome.is_none_or(|own| own == Outcome::Started)
            }
            Trigger::At(_) => false,
        })
    }

    /// Returns once the steps that are due have run.
    fn wait_for_steps(&self) {
        let (hold, released) = mpsc::channel();
        let _ = self.news.send(News::Waiting(hold));
        let _ = released.recv_timeout(HOLD_MAX);
    }

    fn report(&self, sighting: Sighting) {
        // Nobody listens once the timeline has ended.
        let _ = self.news.send(News::Seen(sighting));
    }
}

/// In the model, a step that waits for a start runs before the attempt does anything. For real that
/// is a race of milliseconds, which the driver lets the step win.
impl Witness for Observer {
    fn admits(&self, node: NodeId) -> bool {
        if !self.awaits_start(What::is_operation) {
            return true;
        }
        thread::sleep(LOG_LAG);
        self.wait_for_steps();
        lock(&self.seen).running_kubelets.contains(&node)
    }

    fn see(&self, notice: Notice) {
        let seen = lock(&self.seen);
        let mut pods = seen.pods.iter();
        let volume = self.plan.volumes[notice.volume].label.name;
        let call = Attempt {
            what: notice.what,
            node: Some(notice.node),
            pod: pods.position(|pod| Some(&pod.end.uid) == notice.pod_uid.as_ref()),
            volume: Some(self.plan.names.text(volume).to_owned()),
        };
        self.report(seen.sighting(&call, notice.source, notice.outcome));
        drop(seen);
        if notice.outcome == Some(Outcome::Started) && self.awaits_start(|what| what == call.what) {
            self.wait_for_steps();
        }
    }
}

impl Seen {
    fn sighting(&self, attempt: &Attempt, source: Source, outcome: Option<Outcome>) -> Sighting {
        Sighting {
            what: attempt.what,
            source: Some(source),
            outcome,
            node: attempt.node,
            pod: attempt.pod.map(|pod| self.pods[pod].end.name.clone()),
            volume: attempt.volume.clone(),
        }
    }

    /// Among the pods of this node, or of all, by their `NAMESPACE/NAME`.
    fn newest_pod(
        &self,
        plan: &Plan,
        node: Option<NodeId>,
        is_it: impl Fn(&str) -> bool,
    ) -> Option<usize> {
        self.pods.iter().rposition(|SeenPod { end, .. }| {
            let own = end.node.as_ref().and_then(|name| node_id(plan, name));
            (node.is_none() || node == own) && is_it(&format!("{}/{}", end.namespace, end.name))
        })
    }
}

fn source(kubelet: Option<NodeId>) -> Source {
    kubelet.map_or(Source::Controller, |_| Source::Kubelet)
}

pub fn node_id(plan: &Plan, name: &str) -> Option<NodeId> {
    let is_it = |&id: &NodeId| plan.names.text(plan.nodes[id].name) == name;
    plan.nodes.ids().find(is_it)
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
    let owner = owner.and_then(|owner| owner.split_once('.'));
    let generator = owner.filter(|(kind, _)| *kind != "StatefulSet");
    PodEnd {
        uid: text(pod, "/metadata/uid").to_owned(),
        namespace: text(pod, "/metadata/namespace").to_owned(),
        name: text(pod, "/metadata/name").to_owned(),
        generated_by: generator.map(|(_, name)| name.to_owned()),
        node: pod["spec"]["nodeName"].as_str().map(str::to_owned),
        state,
    }
}
