//! The CSI node plugin's process, and the socket by which the kubelet knows of it.

use super::{ContainerState, Machine, Notice};
use crate::engine::Time;
use crate::linux::NamespaceId;
use crate::model::api::{MountPropagation, VolumeMount, VolumeSource};
use crate::model::env::Env;
use crate::model::record::Damage;

#[derive(Clone, Debug)]
pub(super) struct NodePlugin {
    is_running: bool,
    socket: Option<Socket>,
    starts: u32,
}

/// A registration socket's file. Each start of the plugin makes a new one at the same path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Socket(u32);

/// How a process ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProcessEnd {
    /// A node plugin removes its socket.
    Stop,
    /// Its socket stays, and so does its registration.
    Crash,
}

impl NodePlugin {
    pub fn new(is_running: bool) -> Self {
        Self {
            is_running,
            socket: is_running.then_some(Socket(0)),
            starts: 0,
        }
    }

    /// The socket's file outlives that, but no later kubelet can register it.
    pub fn lose_power(&mut self) {
        self.is_running = false;
    }
}

impl Machine {
    pub fn is_plugin_running(&self) -> bool {
        self.plugin.is_running
    }

    /// The mount namespace in which the node plugin works. A plugin that is a pod with host paths has
    /// that of its container with a Bidirectional mount, or else with the most mounts.
    pub(super) fn plugin_namespace(&self) -> NamespaceId {
        if !self.plugin_is_pod {
            return self.linux.host();
        }
        let plugins = self
            .sandboxes
            .values()
            .iter()
            .filter(|sandbox| sandbox.spec.is_csi_plugin);
        let mut best = None;
        for sandbox in plugins {
            for (container, spec) in sandbox.containers.iter().zip(&sandbox.spec.containers) {
                let is_host_path = |mount: &&VolumeMount| {
                    matches!(
                        sandbox.spec.volumes[mount.volume].source,
                        VolumeSource::HostPath { .. }
                    )
                };
                let mounts = || spec.mounts.iter().filter(is_host_path);
                let is_bidirectional = mounts()
                    .any(|mount| mount.propagation == Some(MountPropagation::Bidirectional));
                let rank = (is_bidirectional, mounts().count());
                if let ContainerState::Running { namespace, .. } = container.state
                    && rank.1 > 0
                    && best.is_none_or(|(other, _)| rank >= other)
                {
                    best = Some((rank, namespace));
                }
            }
        }
        best.map_or(self.linux.host(), |(_, namespace)| namespace)
    }

    pub fn plugin_socket(&self) -> Option<Socket> {
        self.plugin.socket
    }

    pub fn start_plugin(&mut self, env: &mut Env) {
        if self.plugin.is_running {
            return;
        }
        self.plugin.is_running = true;
        self.plugin.starts += 1;
        self.plugin.socket = Some(Socket(self.plugin.starts));
        let now = env.now();
        env.faults.blame.mend(&Damage::Plugin(self.id), now);
        self.notices.push(Notice::PluginChanged);
    }

    /// The plugin takes its calls, its locks and its FUSE processes with it.
    pub fn end_plugin(&mut self, env: &mut Env, how: ProcessEnd) {
        if !self.plugin.is_running {
            return;
        }
        self.plugin.is_running = false;
        // Whoever ends it has just recorded that.
        let cause = env.last_record();
        if let Some(cause) = cause {
            let from_now = env.now()..=Time::NEVER;
            env.faults
                .blame
                .damage(Damage::Plugin(self.id), cause, from_now);
        }
        self.calls.abort(env, false);
        self.end_fuse(env, None, cause);
        if how == ProcessEnd::Stop {
            self.plugin.socket = None;
            self.notices.push(Notice::PluginChanged);
        }
    }
}
