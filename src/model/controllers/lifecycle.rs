//! The node lifecycle controller, with taint eviction.
//!
//! An eviction is a graceful delete, which only the node's kubelet can finish.

use super::{Desk, SupervisorEvent};
use crate::engine::{Address, Grid, Purpose, Time};
use crate::ids::{IdVec, Name, NodeId, PodId};
use crate::model::api::{Api, Change, Node, Pod, Readiness, Taint, TaintEffect};
use crate::model::env::Env;
use crate::model::record::{Reason, Record, Source};
use crate::model::settings::Settings;

/// With this share of the nodes down, and more than two, a zone counts as disrupted.
const DISRUPTED_PERCENT: usize = 55;
/// A disrupted zone of at most this many nodes evicts nothing. A larger one is ten times slower.
const SMALL_ZONE: usize = 50;

#[derive(Clone)]
pub struct NodeLifecycle {
    monitor: Grid,
    nodes: IdVec<NodeId, Watch>,
    /// When the next node may get a NoExecute taint.
    next_eviction: Time,
}

#[derive(Clone, Copy, Debug, Default)]
struct Watch {
    is_monitored: bool,
    not_ready_since: Option<Time>,
    /// Whether this controller put the out-of-service taint there.
    is_out_of_service: bool,
    /// The first NoExecute taint of this outage, which the other may since have replaced.
    first_taint: Option<(Taint, Time)>,
    next_review: Option<Time>,
}

impl NodeLifecycle {
    pub(super) fn new(env: &mut Env, settings: &Settings) -> Self {
        let monitor = env.grid(
            Purpose::new("node monitor"),
            Address(0),
            settings.node_lifecycle.monitor_period,
        );
        Self {
            monitor,
            nodes: env.catalog.nodes.ids().map(|_| Watch::default()).collect(),
            next_eviction: Time::START,
        }
    }

    /// When something is next due for this node or its pods.
    pub fn next_review(&self, node: NodeId) -> Option<Time> {
        self.nodes[node].next_review
    }

    /// Whether so many nodes are down that none gets the taint that evicts.
    pub fn holds_evictions_back(&self, api: &Api) -> bool {
        slowdown(api).is_none()
    }

    /// When the node will be marked as lost unless its kubelet reports.
    pub fn deadline(&self, api: &Api, settings: &Settings, node: NodeId) -> Time {
        self.monitor
            .after(api.last_heartbeat(node) + settings.node_lifecycle.grace_period)
    }

    /// When the taints that its node has will evict this pod.
    pub fn eviction_at(&self, api: &Api, settings: &Settings, pod: &Pod) -> Option<Time> {
        let (id, settings) = (pod.node?, &settings.node_lifecycle);
        let bound = api
            .history(pod.id)
            .and_then(|history| history.scheduled)
            .unwrap_or_default();
        let end = |(taint, added): (Taint, Time)| {
            let tolerance = pod.spec.tolerance(&taint)?;
            let is_timed = is_condition(&taint) && !settings.evicts_by_taint;
            Some(
                bound.max(added)
                    + if is_timed {
                        settings.eviction_timeout
                    } else {
                        tolerance
                    },
            )
        };
        let evicting = api
            .node(id)?
            .taints
            .iter()
            .filter(|(taint, _)| taint.effect == TaintEffect::NoExecute);
        let ends = evicting.filter_map(|&own| {
            // The taint manager keeps an eviction that it has planned when one taint replaces the other.
            let is_replacement = is_condition(&own.0) && bound < own.1;
            let first = if is_replacement {
                self.nodes[id].first_taint
            } else {
                None
            };
            end(own).map(|at| first.and_then(end).unwrap_or(at))
        });
        ends.min()
    }

    pub(super) fn observe(&mut self, desk: &mut Desk, change: &Change) {
        match change {
            Change::Node(node, _) => {
                self.plan_monitor(desk, *node);
                self.review(desk, *node);
            }
            Change::Pod(Pod {
                node: Some(node),
                deletion: None,
                ..
            }) if desk
                .api
                .node(*node)
                .is_some_and(|node| !node.taints.is_empty()) =>
            {
                self.review(desk, *node);
            }
            _ => {}
        }
    }

    pub(super) fn monitor(&mut self, desk: &mut Desk, node: NodeId) {
        self.nodes[node].is_monitored = false;
        if self.deadline(desk.api, desk.settings, node) <= desk.env.now() {
            let tells_pods = desk.settings.events.on_lost_node
                && desk.api.node(node).is_some_and(Node::is_ready);
            desk.api.set_ready(
                desk.env,
                node,
                Readiness::Unknown,
                Source::NodeLifecycle,
                None,
            );
            let cause = desk.api.node(node).and_then(|node| node.cause);
            for pod in desk
                .api
                .pods_on(node)
                .filter(|pod| tells_pods && pod.status.ready)
            {
                desk.env.emit(
                    Record::event(Source::NodeLifecycle, Reason::NodeNotReady, pod.subject())
                        .because(cause),
                );
            }
        }
        self.plan_monitor(desk, node);
    }

    /// Brings the node's taints in line with its condition, and evicts the pods whose time has come.
    pub(super) fn review(&mut self, desk: &mut Desk, node: NodeId) {
        let now = desk.env.now();
        self.nodes[node].next_review.take_if(|at| *at <= now);
        let taint_due = if desk.settings.node_lifecycle.enabled {
            self.taint(desk, node)
        } else {
            None
        };
        let due = taint_due.into_iter().chain(evict(self, desk, node)).min();
        if let Some(at) = due.filter(|&at| Some(at) != self.nodes[node].next_review) {
            desk.timers.at(at, SupervisorEvent::ReviewNode(node));
        }
        self.nodes[node].next_review = due;
    }

    fn plan_monitor(&mut self, desk: &mut Desk, node: NodeId) {
        let is_heard = desk
            .api
            .node(node)
            .is_some_and(|node| node.ready != Readiness::Unknown);
        if desk.settings.node_lifecycle.enabled
            && is_heard
            && !std::mem::replace(&mut self.nodes[node].is_monitored, true)
        {
            let deadline = self
                .deadline(desk.api, desk.settings, node)
                .max(desk.env.now());
            desk.timers.at(deadline, SupervisorEvent::Monitor(node));
        }
    }

    /// Gives the time at which there will be more to do.
    fn taint(&mut self, desk: &mut Desk, id: NodeId) -> Option<Time> {
        let (now, settings, by) = (
            desk.env.now(),
            &desk.settings.node_lifecycle,
            Source::NodeLifecycle,
        );
        let Node { ready, cause, .. } = *desk.api.node(id)?;
        let conditions = [
            (Readiness::False, Name::TAINT_NOT_READY),
            (Readiness::Unknown, Name::TAINT_UNREACHABLE),
        ];
        let evicting = desk
            .api
            .node(id)?
            .taints
            .iter()
            .copied()
            .find(|(taint, _)| is_condition(taint));
        self.nodes[id].first_taint = evicting.map(|own| self.nodes[id].first_taint.unwrap_or(own));
        for (_, key) in conditions
            .into_iter()
            .filter(|(condition, _)| *condition != ready)
        {
            if self.nodes[id].not_ready_since.is_some() {
                desk.api.untaint(desk.env, id, (key, None), by);
            }
        }
        let Some((_, key)) = conditions
            .into_iter()
            .find(|(condition, _)| *condition == ready)
        else {
            if std::mem::take(&mut self.nodes[id].is_out_of_service) {
                desk.api
                    .untaint(desk.env, id, (Name::TAINT_OUT_OF_SERVICE, None), by);
            }
            (self.nodes[id].not_ready_since, self.nodes[id].first_taint) = (None, None);
            return None;
        };
        let taint = |key, effect| Taint {
            key,
            value: Name::EMPTY,
            effect,
        };
        let since = *self.nodes[id].not_ready_since.get_or_insert(now);
        desk.api
            .taint(desk.env, id, taint(key, TaintEffect::NoSchedule), by, cause);

        let mut due = None;
        // Only the monitor queues a node for this taint, so a kubelet's own report waits for its next look.
        let queued = if ready == Readiness::False {
            self.monitor.after(since)
        } else {
            since + settings.taint_delay
        };
        let eviction_at = self.next_eviction.max(queued);
        match evicting.map(|_| 0).or_else(|| slowdown(desk.api)) {
            None => due = Some(self.monitor.after(now)),
            Some(1..) if now < eviction_at => due = Some(eviction_at),
            Some(slowdown) => {
                self.next_eviction = self
                    .next_eviction
                    .max(now + settings.eviction_interval * slowdown);
                desk.api
                    .taint(desk.env, id, taint(key, TaintEffect::NoExecute), by, cause);
            }
        }
        if self.nodes[id].is_out_of_service {
            return due;
        }
        match settings.out_of_service_after.map(|after| since + after) {
            Some(at) if now < at => due = Some(at.min(due.unwrap_or(Time::NEVER))),
            Some(_) => {
                self.nodes[id].is_out_of_service = true;
                desk.api.taint(
                    desk.env,
                    id,
                    taint(Name::TAINT_OUT_OF_SERVICE, TaintEffect::NoExecute),
                    by,
                    cause,
                );
            }
            None => {}
        }
        due
    }
}

/// Before 1.5 the node controller finished what a dead kubelet could not.
pub(super) fn force_delete(desk: &mut Desk, pod: PodId) {
    let Some(&Pod {
        node: Some(node),
        cause,
        ..
    }) = desk.api.pod(pod)
    else {
        return;
    };
    if desk.api.node(node).is_none_or(|node| !node.is_ready()) {
        desk.api
            .delete_pod(desk.env, pod, true, Source::NodeLifecycle, cause);
    }
}

/// How many intervals pass between two evictions, or None while there are none. With every node
/// down the controller takes itself for the one that is cut off.
fn slowdown(api: &Api) -> Option<u64> {
    let (all, down) = api.nodes().fold((0, 0), |(all, down), (_, node)| {
        (all + 1, down + usize::from(!node.is_ready()))
    });
    let is_disrupted = down > 2 && down * 100 >= all * DISRUPTED_PERCENT;
    if down == all || (is_disrupted && all <= SMALL_ZONE) {
        None
    } else {
        Some(if is_disrupted { 10 } else { 1 })
    }
}

fn is_condition(taint: &Taint) -> bool {
    taint.effect == TaintEffect::NoExecute
        && [Name::TAINT_NOT_READY, Name::TAINT_UNREACHABLE].contains(&taint.key)
}

/// Evicts the pods that no longer tolerate the node's taints, and gives the time of the next.
fn evict(lifecycle: &NodeLifecycle, desk: &mut Desk, id: NodeId) -> Option<Time> {
    let (node, settings) = (desk.api.node(id)?, &desk.settings.node_lifecycle);
    let due = |pod: &Pod| {
        Some((
            lifecycle.eviction_at(desk.api, desk.settings, pod)?,
            pod.id,
            pod.spec.grace,
        ))
    };
    let pods: Vec<_> = desk
        .api
        .pods_on(id)
        .filter(|pod| pod.deletion.is_none())
        .filter_map(due)
        .collect();
    let (now, cause) = (desk.env.now(), node.cause);
    for &(_, pod, grace) in pods.iter().filter(|(at, ..)| *at <= now) {
        if settings.evicts_by_taint
            && let Some(subject) = desk.api.pod(pod).map(Pod::subject)
        {
            desk.env.emit(
                Record::event(Source::NodeLifecycle, Reason::TaintManagerEviction, subject)
                    .because(cause),
            );
        }
        desk.api
            .delete_pod(desk.env, pod, false, Source::NodeLifecycle, cause);
        if settings.force_deletes {
            desk.timers
                .at(now + grace, SupervisorEvent::ForceDelete(pod));
        }
    }
    pods.into_iter()
        .map(|(at, ..)| at)
        .filter(|&at| at > now)
        .min()
}
