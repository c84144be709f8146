//! What the next few events of a large cluster will read: first of their nodes, and then of their pods.
//! See [`crate::prefetch`].

use super::{Event, Simulation};
use crate::analysis::ledger::Observer;
use crate::engine::UPCOMING;
use crate::ids::{NodeId, PodId};
use crate::model::cluster::Cluster;
use crate::model::controllers::SupervisorEvent;
use crate::model::env::Process;
use crate::model::kubelet::Reads;
use crate::prefetch::Round;

/// The data of fewer nodes stays in the cache.
const NODES_MIN: usize = 50;
/// As many as there are pointers on the longest way from a node, and from a pod.
const NODE_ROUNDS: usize = 5;
const POD_ROUNDS: usize = 3;
const _: () = assert!(
    NODE_ROUNDS + POD_ROUNDS + 1 < UPCOMING,
    "the queue must show the event of the first round"
);

impl Simulation {
    /// Gives each of the next events its next round, so that it has had all when its turn comes.
    #[inline]
    pub(super) fn prefetch(&self, observer: &dyn Observer) {
        if self.cluster.machines.len() < NODES_MIN {
            return;
        }
        for round in 0..NODE_ROUNDS {
            if let Some(&event) = self.queue.upcoming(NODE_ROUNDS + POD_ROUNDS - round) {
                self.prefetch_process(Round::new(round), event);
            }
        }
        for round in 0..POD_ROUNDS {
            if let Some(&event) = self.queue.upcoming(POD_ROUNDS - round)
                && let Some((node, reads)) = on_node(event)
                && let Some(pod) = self.likely_pod(node, event)
            {
                self.prefetch_pod(Round::new(round), node, pod, reads, observer);
            }
        }
    }

    fn prefetch_process(&self, round: Round, event: Event) {
        if let Some((node, reads)) = on_node(event) {
            self.prefetch_node(round, node, reads);
        } else if let Event::Supervisor(SupervisorEvent::Monitor(node)) = event {
            self.cluster.api.prefetch_lease(round, node);
        } else if let (Event::Controller(_, event), Some(controller)) =
            (event, &self.cluster.controller)
        {
            controller.prefetch(round, &self.cluster.env, event);
        }
    }

    fn prefetch_node(&self, round: Round, node: NodeId, reads: Reads) {
        let cluster = &self.cluster;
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
            if reads >= Reads::Pod {
                machine.prefetch_sandboxes(round);
            }
            if reads >= Reads::Files {
                machine.linux.prefetch(round);
            }
        }
    }

    fn prefetch_pod(
        &self,
        round: Round,
        node: NodeId,
        pod: PodId,
        reads: Reads,
        observer: &dyn Observer,
    ) {
        if let Some(kubelet) = self.cluster.kubelet(node) {
            kubelet.prefetch_pod(round, pod, reads);
        }
        if reads < Reads::Pod {
            return;
        }
        let Cluster {
            env, api, machines, ..
        } = &self.cluster;
        if round
            .enter(&env.catalog.pods[pod])
            .is_some_and(Round::ends_here)
        {
            env.choices.prefetch(env.pod_address(pod));
        }
        api.prefetch_pod(round, pod);
        machines[node].prefetch_sandbox(round, pod);
        round.enter(self.ledger.pod(pod));
        observer.prefetch_pod(round, pod);
    }

    fn likely_pod(&self, node: NodeId, event: Event) -> Option<PodId> {
        match event {
            Event::Kubelet(_, _, own) => self.cluster.kubelet(node)?.likely_pod(own),
            Event::Delivery(_) => self.cluster.api.next_pod_for(node),
            _ => None,
        }
    }
}

fn on_node(event: Event) -> Option<(NodeId, Reads)> {
    match event {
        Event::Kubelet(node, _, own) => Some((node, own.reads())),
        Event::Machine(node, ..) => Some((node, Reads::Files)),
        Event::Delivery(delivery) => match delivery.to {
            Process::Kubelet(node) => Some((node, Reads::Pod)),
            _ => None,
        },
        _ => None,
    }
}
