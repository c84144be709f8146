//! The node lifecycle controller, with taint eviction.
//!
//! An eviction is a graceful delete, which only the node's kubelet can finish.

use std::collections::BTreeMap;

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
    zones: IdVec<NodeId, Name>,
    /// When the next node of each zone may get a NoExecute taint.
    next_eviction: BTreeMap<Name, Time>,
    /// The last of each zone. All the nodes that wait for their taint ask at the same instant.
    censuses: BTreeMap<Name, Census>,
}

/// How many nodes a zone has, and how many of them are down, while the API has this layout.
#[derive(Clone, Copy)]
struct Census {
    layout: u64,
    all: usize,
    down: usize,
}

#[derive(Clone, Debug, Default)]
struct Watch {
    is_monitored: bool,
    not_ready_since: Option<Time>,
    /// Whether this controller put the out-of-service taint there.
    is_out_of_service: bool,
    /// When each pod is to be evicted. A plan can be dropped, but is never moved.
    plans: BTreeMap<PodId, Time>,
    next_review: Option<Time>,
}

impl NodeLifecycle {
    pub(super) fn new(env: &mut Env, settings: &Settings, zones: IdVec<NodeId, Name>) -> Self {
        let monitor = env.grid(
            Purpose::new("node monitor"),
            Address(0),
            settings.node_lifecycle.monitor_period,
        );
        Self {
            monitor,
            nodes: env.catalog.nodes.ids().map(|_| Watch::default()).collect(),
            zones,
            next_eviction: BTreeMap::new(),
            censuses: BTreeMap::new(),
        }
    }

    /// When the node will be marked as lost unless its kubelet reports.
    fn deadline(&self, desk: &Desk, node: NodeId) -> Time {
        let heard = desk.api.last_heartbeat(&desk.env.clock, node);
        self.monitor
            .after(heard + desk.settings.node_lifecycle.grace_period)
    }

    pub(super) fn observe(&mut self, desk: &mut Desk, change: &Change) {
        match change {
            Change::Node(node, _) => {
                self.plan_monitor(desk, *node, self.deadline(desk, *node));
                self.review(desk, *node);
                if is_everything_down(desk.api) {
                    let evicting = desk.api.nodes().filter(|(_, node)| {
                        node.taints.iter().any(|(taint, _)| is_condition(taint))
                    });
                    for other in evicting.map(|(id, _)| id).collect::<Vec<_>>() {
                        self.review(desk, other);
                    }
                }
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
        let deadline = self.deadline(desk, node);
        if deadline <= desk.env.now() {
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
        self.plan_monitor(desk, node, deadline);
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
        let due = taint_due
            .into_iter()
            .chain(evict(&mut self.nodes[node].plans, desk, node))
            .min();
        if let Some(at) = due.filter(|&at| Some(at) != self.nodes[node].next_review) {
            desk.timers.at(at, SupervisorEvent::ReviewNode(node));
        }
        self.nodes[node].next_review = due;
    }

    fn plan_monitor(&mut self, desk: &mut Desk, node: NodeId, deadline: Time) {
        let is_heard = desk
            .api
            .node(node)
            .is_some_and(|node| node.ready != Readiness::Unknown);
        if desk.settings.node_lifecycle.enabled
            && is_heard
            && !std::mem::replace(&mut self.nodes[node].is_monitored, true)
        {
            desk.timers
                .at(deadline.max(desk.env.now()), SupervisorEvent::Monitor(node));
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
        let was_evicting = desk
            .api
            .node(id)?
            .taints
            .iter()
            .any(|(taint, _)| is_condition(taint));
        // These taints are the controller's, whoever put them there.
        for (_, key) in conditions
            .into_iter()
            .filter(|(condition, _)| *condition != ready)
        {
            desk.api.untaint(desk.env, id, (key, None), by);
        }
        let Some((_, key)) = conditions
            .into_iter()
            .find(|(condition, _)| *condition == ready)
        else {
            if std::mem::take(&mut self.nodes[id].is_out_of_service) {
                desk.api
                    .untaint(desk.env, id, (Name::TAINT_OUT_OF_SERVICE, None), by);
            }
            self.nodes[id].not_ready_since = None;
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
        let slowdown = if was_evicting {
            Some(0)
        } else {
            self.slowdown(desk.api, id)
        };
        let next_eviction = self.next_eviction.entry(self.zones[id]).or_default();
        let eviction_at = queued.max(*next_eviction);
        match slowdown.filter(|_| !is_everything_down(desk.api)) {
            None => {
                desk.api
                    .untaint(desk.env, id, (key, Some(TaintEffect::NoExecute)), by);
                due = Some(self.monitor.after(now));
            }
            Some(1..) if now < eviction_at => due = Some(eviction_at),
            Some(slowdown) => {
                *next_eviction = (now + settings.eviction_interval * slowdown).max(*next_eviction);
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

    /// How many intervals pass between two evictions in this node's zone, or None while there are none.
    /// A zone that is wholly down is emptied at the normal rate.
    fn slowdown(&mut self, api: &Api, id: NodeId) -> Option<u64> {
        let Census { all, down, .. } = self.census(api, self.zones[id]);
        if down == all || down <= 2 || down * 100 < all * DISRUPTED_PERCENT {
            Some(1)
        } else {
            (all > SMALL_ZONE).then_some(10)
        }
    }

    fn census(&mut self, api: &Api, zone: Name) -> Census {
        let layout = api.layout();
        if let Some(&last) = self
            .censuses
            .get(&zone)
            .filter(|last| last.layout == layout)
        {
            return last;
        }
        let nodes = || api.nodes().filter(|(id, _)| self.zones[*id] == zone);
        let down = nodes().filter(|(_, node)| !node.is_ready()).count();
        let census = Census {
            layout,
            all: nodes().count(),
            down,
        };
        self.censuses.insert(zone, census);
        census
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

/// Then the controller takes itself for the one that is cut off, and calls its evictions off.
fn is_everything_down(api: &Api) -> bool {
    api.nodes().all(|(_, node)| !node.is_ready())
}

fn is_condition(taint: &Taint) -> bool {
    taint.effect == TaintEffect::NoExecute
        && [Name::TAINT_NOT_READY, Name::TAINT_UNREACHABLE].contains(&taint.key)
}

/// When the node's taints would have this pod evicted, if ever.
fn eviction_time(desk: &Desk, node: &Node, pod: &Pod) -> Option<Time> {
    let settings = &desk.settings.node_lifecycle;
    let bound = desk
        .api
        .history(pod.id)
        .and_then(|history| history.scheduled)
        .unwrap_or_default();
    let evicting = node
        .taints
        .iter()
        .filter(|(taint, _)| taint.effect == TaintEffect::NoExecute);
    let ends = evicting.filter_map(|(taint, added)| {
        let tolerance = pod.spec.tolerance(taint)?;
        let is_timed = is_condition(taint) && !settings.evicts_by_taint;
        Some(
            bound.max(*added)
                + if is_timed {
                    settings.eviction_timeout
                } else {
                    tolerance
                },
        )
    });
    ends.min()
}

/// Upstream's `processPodOnNode` for each pod. It gives the time of the next eviction.
fn evict(plans: &mut BTreeMap<PodId, Time>, desk: &mut Desk, id: NodeId) -> Option<Time> {
    let earlier = std::mem::take(plans);
    let (node, settings) = (desk.api.node(id)?, &desk.settings.node_lifecycle);
    let (now, cause) = (desk.env.now(), node.cause);
    let mut due = Vec::new();
    for pod in desk.api.pods_on(id).filter(|pod| pod.deletion.is_none()) {
        let Some(fresh) = eviction_time(desk, node, pod) else {
            continue;
        };
        let evicting = node
            .taints
            .iter()
            .map(|(taint, _)| taint)
            .filter(|taint| taint.effect == TaintEffect::NoExecute);
        let at = earlier
            .get(&pod.id)
            .copied()
            .filter(|_| pod.spec.tolerates(evicting))
            .unwrap_or(fresh);
        if at <= now {
            due.push((pod.id, pod.subject(), pod.spec.grace));
        } else {
            plans.insert(pod.id, at);
        }
    }
    for (pod, subject, grace) in due {
        if settings.evicts_by_taint {
            desk.env.emit(
                Record::event(Source::NodeLifecycle, Reason::TaintManagerEviction, subject)
                    .because(cause),
            );
        }
        desk.api
            .disrupt_pod(desk.env, pod, false, Source::NodeLifecycle, cause);
        if settings.force_deletes {
            desk.timers
                .at(now + grace, SupervisorEvent::ForceDelete(pod));
        }
    }
    plans.values().copied().min()
}
