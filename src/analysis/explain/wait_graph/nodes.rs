//! Nodes that do not answer, and the control plane's clocks for them.

use super::{Answer, Need, OPERATOR, View, soonest, timer};
use crate::analysis::explain::{Due, Timer, TimerKind, words};
use crate::engine::Time;
use crate::ids::{Name, NodeId, PodId};
use crate::model::api::{Pod, TaintEffect};
use crate::model::env::Process;
use crate::model::record::Failure;

const CONDITIONS: [Name; 2] = [Name::TAINT_NOT_READY, Name::TAINT_UNREACHABLE];

impl View<'_> {
    pub(super) fn kubelet_name(&self, node: NodeId) -> String {
        format!("the kubelet on {}", self.catalog.node_name(node))
    }

    /// What keeps a node's kubelet from acting and being heard, if anything does.
    pub(super) fn outage(&self, node: NodeId) -> Option<Answer> {
        let name = self.catalog.node_name(node);
        if !self.cluster.machines[node].is_powered() {
            Some(self.comeback(format!("{name} to be powered on"), Due::PowerOn(node)))
        } else if self.cluster.kubelet(node).is_none() {
            Some(self.comeback(
                format!("the stopped kubelet on {name} to start"),
                Due::KubeletStart(node),
            ))
        } else if !self.cluster.api.is_reachable(Process::Kubelet(node)) {
            Some(self.comeback(format!("the partition of {name} to heal"), Due::Heal(node)))
        } else {
            None
        }
    }

    /// Something that a step took away comes back at that step's end, or else by hand.
    pub(super) fn comeback(&self, waits_for: String, due: Due) -> Answer {
        let timer = timer(TimerKind::Recovery, self.schedule.get(due));
        Answer::stuck().behind(
            waits_for,
            if timer.is_some() {
                "the timeline"
            } else {
                OPERATOR
            },
            timer,
        )
    }

    pub(super) fn hang(&self, error: &Failure) -> Answer {
        let path = error
            .errno()
            .map(|(path, _)| path.display(&self.catalog.names).to_string());
        let waits_for = words::shorten_paths(&format!(
            "the hung mount at {} to answer",
            path.unwrap_or_default()
        ));
        Answer::stuck().behind(waits_for, OPERATOR, None)
    }

    pub(super) fn plugin(&self, node: NodeId) -> Answer {
        let waits_for = format!(
            "the CSI node plugin on {} to start",
            self.catalog.node_name(node)
        );
        let pod = self
            .cluster
            .api
            .pods_on(node)
            .find(|pod| pod.spec.is_csi_plugin && pod.is_active());
        match pod {
            _ if self.cluster.machines[node].is_plugin_running() => Answer::moving(),
            Some(pod) => {
                Answer::need(Need::Start(pod.id)).behind(waits_for, self.pod_name(pod.id), None)
            }
            None => self.comeback(waits_for, Due::PluginStart(node)),
        }
    }

    /// When a node whose kubelet is silent will be marked as lost.
    pub(super) fn lost_at(&self, node: NodeId) -> Option<Time> {
        let (api, settings) = (&self.cluster.api, &self.cluster.settings);
        let is_due = settings.node_lifecycle.enabled
            && api.node(node)?.is_ready()
            && self.outage(node).is_some();
        is_due.then(|| {
            self.cluster
                .supervisors
                .lifecycle
                .deadline(api, settings, node)
        })
    }

    pub(super) fn out_of_service(&self, id: NodeId) -> Option<Timer> {
        let (settings, node) = (&self.cluster.settings, self.cluster.api.node(id)?);
        let after = settings.node_lifecycle.out_of_service_after?;
        let is_condition = |taint: &crate::model::api::Taint| CONDITIONS.contains(&taint.key);
        let since = node
            .taints
            .iter()
            .filter(|(taint, _)| is_condition(taint))
            .map(|(_, added)| *added)
            .min();
        let is_ahead = settings.force_detach.out_of_service_taint
            && !node.has_taint(Name::TAINT_OUT_OF_SERVICE);
        timer(
            TimerKind::OutOfService,
            since
                .or(self.lost_at(id))
                .filter(|_| is_ahead)
                .map(|since| since + after),
        )
    }

    /// What removes a pod's object without its kubelet.
    pub(super) fn removal(&self, pod: &Pod, id: NodeId) -> Option<Timer> {
        let (settings, node) = (&self.cluster.settings, self.cluster.api.node(id));
        let is_out_of_service = node.is_some_and(|node| {
            pod.deletion.is_some()
                && settings.force_detach.out_of_service_taint
                && node.has_taint(Name::TAINT_OUT_OF_SERVICE)
        });
        let is_collected = node.is_none_or(|node| is_out_of_service && !node.is_ready());
        let collected = self
            .cluster
            .supervisors
            .pod_gc
            .due(self.now, settings, id, node.is_none());
        let forced = self.schedule.get(Due::ForceDelete(pod.id)).filter(|&at| {
            node.is_none_or(|node| !node.is_ready())
                || self.lost_at(id).is_some_and(|lost| lost <= at)
        });
        soonest([
            timer(TimerKind::ForceDelete, collected.filter(|_| is_collected)),
            timer(TimerKind::ForceDelete, forced),
            timer(
                TimerKind::NodeLost,
                self.lost_at(id).filter(|_| is_out_of_service),
            ),
            self.out_of_service(id),
        ])
    }

    /// The next step towards the eviction of a pod that has not been deleted.
    pub(super) fn eviction(&self, pod: &Pod, id: NodeId) -> Option<Timer> {
        let (api, settings) = (&self.cluster.api, &self.cluster.settings.node_lifecycle);
        let Some(node) = api.node(id) else {
            return self.removal(pod, id);
        };
        let is_evicting = node
            .taints
            .iter()
            .any(|(taint, _)| taint.effect == TaintEffect::NoExecute);
        let lifecycle = &self.cluster.supervisors.lifecycle;
        let is_untainted = settings.enabled && !node.is_ready() && !is_evicting;
        let review = (is_untainted && !lifecycle.holds_evictions_back(api))
            .then(|| lifecycle.next_review(id).unwrap_or(self.now));
        soonest([
            timer(
                TimerKind::Eviction,
                lifecycle.eviction_at(api, &self.cluster.settings, pod),
            ),
            timer(TimerKind::NodeLost, self.lost_at(id)),
            timer(TimerKind::Taint, review),
            self.out_of_service(id),
        ])
    }

    /// When the last of a pod's running containers exits, if each is due to.
    pub(super) fn exit(&self, pod: PodId, node: NodeId) -> Option<Timer> {
        let containers = self.cluster.machines[node]
            .sandbox(pod)?
            .containers
            .iter()
            .enumerate();
        let running = containers.filter(|(_, container)| container.is_running());
        let exits = running.map(|(index, _)| {
            self.schedule
                .get(Due::Exit(pod, index))
                .unwrap_or(Time::NEVER)
        });
        timer(TimerKind::ContainerExit, exits.max())
    }
}
