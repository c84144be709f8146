//! The controller side of a CSI driver, or for an in-tree plugin the cloud's own API.

use super::CallOptions;
use crate::ids::{Pair, VolumeId};
use crate::model::env::{Caller, Env, Process};
use crate::model::record::Source;
use crate::model::storage::{Asker, Backend, Change};

pub struct CloudClient<'a> {
    env: &'a mut Env,
    storage: &'a mut Backend,
    caller: Caller,
}

impl<'a> CloudClient<'a> {
    pub(super) fn new(env: &'a mut Env, storage: &'a mut Backend, caller: Caller) -> Self {
        Self {
            env,
            storage,
            caller,
        }
    }

    pub fn controller_publish_volume(self, pair: Pair, options: CallOptions) {
        self.call(Change::Attach, pair, options);
    }

    pub fn controller_unpublish_volume(self, pair: Pair, options: CallOptions) {
        self.call(Change::Detach, pair, options);
    }

    /// Cuts the node off from the volume, and leaves it attached.
    pub fn fence_node(self, pair: Pair, options: CallOptions) {
        self.call(Change::Fence, pair, options);
    }

    /// An in-tree plugin's `VolumesAreAttached`. None if the cloud throttled the request.
    pub fn volumes_are_attached(self, pair: Pair) -> Option<bool> {
        self.storage.describe(self.env, pair)
    }

    /// Whether the volume's driver has the capability `LIST_VOLUMES_PUBLISHED_NODES`.
    pub fn lists_published_nodes(&self, volume: VolumeId) -> bool {
        self.env.volumes[volume].storage.lists_attachments
    }

    /// `ListVolumes`: where the volumes of such drivers are attached, in order.
    pub fn list_published_nodes(self) -> Vec<Pair> {
        self.env.costs.cloud_calls += 1;
        let attached = self.storage.links().iter().map(|(pair, _)| pair);
        attached
            .filter(|pair| self.lists_published_nodes(pair.volume))
            .collect()
    }

    fn call(self, change: Change, pair: Pair, options: CallOptions) {
        let source = match self.caller.process {
            Process::Kubelet(_) => Source::Kubelet,
            Process::Controller => Source::Controller,
            Process::Attacher => Source::Attacher,
            Process::Scheduler | Process::Workloads => unreachable!("a supervisor calls no driver"),
        };
        let asker = Asker {
            caller: Caller {
                token: options.token,
                ..self.caller
            },
            source,
            deadline: options.timeout,
            cause: options.cause,
        };
        self.storage.call(self.env, change, pair, asker);
    }
}
