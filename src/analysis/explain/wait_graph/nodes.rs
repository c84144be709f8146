//! Nodes and processes that do not answer.

use super::{Answer, Need, OPERATOR, View};
use crate::analysis::explain::{Due, words};
use crate::ids::NodeId;
use crate::model::env::Process;
use crate::model::record::Failure;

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

    /// Something that a step took away comes back by the timeline, or else by hand.
    pub(super) fn comeback(&self, waits_for: String, due: Due) -> Answer {
        let timer = self.due(due);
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
}
