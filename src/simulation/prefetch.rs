//! What the next few events of a large cluster will read: first of their nodes, and then of their pods.
//! See [`crate::prefetch`].

use super::{Event, Simulation};
use crate::analysis::ledger::Observer;
use crate::ids::{NodeId, PodId};
use crate::model::cluster::Cluster;
use crate::model::env::Process;
use crate::model::kubelet::Reads;
use crate::prefetch::Round;

/// The data of fewer nodes stays in the cache.
const NODES_MIN: usize = 50;
/// As many as there are pointers on the longest way from a node, and from a pod.
const NODE_ROUNDS: usize = 5;
const POD_ROUNDS: usize = 3;

impl Simulation {
    /// Gives each of the next events its next round, so that it has had all when its turn comes.
    #[inline]
    pub(super) fn prefetch(&self, observer: &dyn Observer) {
        if self.cluster.machines.len() < NODES_MIN {
            return;
        }

        let on_node = |others: usize| {
            let event = *self.queue.upcoming(others)?;
            Some((node_of(event)?, event))
        };
        for round in 0..NODE_ROUNDS {
            if let Some((node, event)) = on_node(NODE_ROUNDS + POD_ROUNDS - round) {
                self.prefetch_node(Round::new(round), node, event);
            }
        }
        for round in 0..POD_ROUNDS {
            if let Some((node, event)) = on_node(POD_ROUNDS - round)
                && let Some(pod) = self.likely_pod(node, event)
            {
                self.prefetch_pod(Round::new(round), node, pod);
                observer.prefetch_pod(Round::new(round), pod);
            }
        }
    }

    fn prefetch_node(&self, round: Round, node: NodeId, event: Event) {
        let cluster = &self.cluster;
        let reads = match event {
            Event::Kubelet(_, _, own) => own.reads(),
            _ => Reads::Files,
        };
        round.enter(&self.node_settings[node]);
        round.enter(&cluster.env.catalog.nodes[node]);
        self.incarnations.prefetch(round, node);
        cluster.api.prefetch_node(round, node);
        if let Some(round) = round.enter(&cluster.kubelets[node])
            && let Some(kubelet) = cluster.kubelet(node)
        {
            kubelet.prefetch(round, reads);
        }
        let machine = &cluster.machines[node];
        if let Some(round) = round.enter(machine) {
            if reads >= Reads::Pods {
                machine.prefetch_sandboxes(round);
            }
            if reads >= Reads::Files {
                machine.linux.prefetch(round);
            }
        }
    }

    fn prefetch_pod(&self, round: Round, node: NodeId, pod: PodId) {
        let Cluster {
            env, api, machines, ..
        } = &self.cluster;
        if let Some(round) = round.enter(&env.catalog.pods[pod])
            && round.ends_here()
        {
            env.choices.prefetch(env.pod_address(pod));
        }
        api.prefetch_pod(round, pod);
        round.enter(self.ledger.pod(pod));
        if round.ends_here()
            && let Some(sandbox) = machines[node].sandbox(pod)
        {
            round.enter(sandbox);
        }
        if let Some(kubelet) = self.cluster.kubelet(node) {
            kubelet.prefetch_pod(round, pod);
        }
    }

    fn likely_pod(&self, node: NodeId, event: Event) -> Option<PodId> {
        match event {
            Event::Kubelet(_, _, own) => self.cluster.kubelet(node)?.likely_pod(own),
            Event::Delivery(_) => self.cluster.api.next_pod_for(node),
            _ => None,
        }
    }
}

fn node_of(event: Event) -> Option<NodeId> {
    match event {
        Event::Kubelet(node, ..) | Event::Machine(node, ..) => Some(node),
        Event::Delivery(delivery) => match delivery.to {
            Process::Kubelet(node) => Some(node),
            _ => None,
        },
        _ => None,
    }
}
