//! Lends a process its [`Context`] for one input, and queues the timers that it asks for.

use super::timeline::Later;
use super::{Event, Simulation};
use crate::engine::{Purpose, Timers, Turn};
use crate::ids::NodeId;
use crate::model::clients::{Context, World};
use crate::model::cluster::Cluster;
use crate::model::controllers::{AttachDetachController, Sidecars, attach_detach, sidecars};
use crate::model::env::Process;
use crate::model::kubelet::{self, Kubelet};

const HALT_TIME: Purpose = Purpose::new("halt time");

/// They are empty between inputs, and kept only for their memory.
#[derive(Clone, Default)]
pub(super) struct Outboxes {
    kubelet: Timers<kubelet::Event>,
    controller: Timers<attach_detach::Event>,
    sidecars: Timers<sidecars::Event>,
}

impl Simulation {
    /// Runs `act` on the node's kubelet, if it is up.
    pub fn with_kubelet(
        &mut self,
        node: NodeId,
        act: impl FnOnce(&mut Kubelet, &mut kubelet::Context),
    ) {
        let mut shutdown = None;
        self.in_kubelet(node, |slot, cx| {
            if let Some(kubelet) = slot {
                act(kubelet, cx);
                shutdown = kubelet.release_shutdown();
            }
        });
        if let Some(cause) = shutdown {
            let env = &mut self.cluster.env;
            let halt_time = self.node_settings[node].shutdown.halt_time;
            let at = env.after(HALT_TIME, env.node_address(node), halt_time);
            self.queue.push(
                at,
                Turn::Ordinary,
                Event::Later(Later::Halt(node), Some(cause)),
            );
        }
    }

    pub fn with_controller(
        &mut self,
        act: impl FnOnce(&mut AttachDetachController, &mut attach_detach::Context),
    ) {
        self.in_controller(|slot, cx| {
            if let Some(controller) = slot {
                act(controller, cx);
            }
        });
    }

    pub(super) fn with_sidecars(
        &mut self,
        act: impl FnOnce(&mut Sidecars, &mut sidecars::Context),
    ) {
        self.in_sidecars(|slot, cx| {
            if let Some(sidecars) = slot {
                act(sidecars, cx);
            }
        });
    }

    /// Runs `act` on the place of the node's kubelet, which is empty while that is down.
    pub(super) fn in_kubelet(
        &mut self,
        node: NodeId,
        act: impl FnOnce(&mut Option<Box<Kubelet>>, &mut kubelet::Context),
    ) {
        let Cluster {
            env,
            api,
            storage,
            machines,
            kubelets,
            ..
        } = &mut self.cluster;
        let process = Process::Kubelet(node);
        let own = self.incarnations.of(process);
        let world = World {
            api,
            storage,
            machine: &mut machines[node],
        };
        let timers = &mut self.outboxes.kubelet;
        let settings = &self.node_settings[node];
        act(
            &mut kubelets[node],
            &mut Context::new(env, settings, timers, process, own, world),
        );
        self.queue
            .absorb(timers, |event| Event::Kubelet(node, own, event));
        self.touched.push(node);
    }

    pub(super) fn in_controller(
        &mut self,
        act: impl FnOnce(&mut Option<AttachDetachController>, &mut attach_detach::Context),
    ) {
        let Cluster {
            env,
            api,
            storage,
            settings,
            controller,
            ..
        } = &mut self.cluster;
        let own = self.incarnations.of(Process::Controller);
        let world = World {
            api,
            storage,
            machine: (),
        };
        let timers = &mut self.outboxes.controller;
        act(
            controller,
            &mut Context::new(env, settings, timers, Process::Controller, own, world),
        );
        self.queue
            .absorb(timers, |event| Event::Controller(own, event));
    }

    pub(super) fn in_sidecars(
        &mut self,
        act: impl FnOnce(&mut Option<Sidecars>, &mut sidecars::Context),
    ) {
        let Cluster {
            env,
            api,
            storage,
            settings,
            sidecars,
            ..
        } = &mut self.cluster;
        let own = self.incarnations.of(Process::Attacher);
        let world = World {
            api,
            storage,
            machine: (),
        };
        let timers = &mut self.outboxes.sidecars;
        act(
            sidecars,
            &mut Context::new(env, settings, timers, Process::Attacher, own, world),
        );
        self.queue
            .absorb(timers, |event| Event::Sidecars(own, event));
    }
}
