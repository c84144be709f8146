//! Whether an error's cause is still there, and so whether a retry can help.

use super::{Answer, Need, OPERATOR, View};
use crate::analysis::explain::mounts::{Blocker, How, Mounts};
use crate::analysis::explain::words;
use crate::engine::Time;
use crate::ids::{Name, NodeId, Pair, PodId, VolumeId};
use crate::linux::Health;
use crate::model::api::ObjectKey;
use crate::model::env::{Call, Effect, Fault};
use crate::model::node::Maker;
use crate::model::record::{Failure, Plugin, What};

/// The operation that failed.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub node: NodeId,
    pub what: What,
    pub pod: Option<PodId>,
    pub name: Name,
    pub volume: Option<VolumeId>,
}

impl View<'_> {
    /// An error that is not understood leaves only the retry to tell of.
    pub(super) fn obstacle(&self, site: Site, error: &Failure) -> Answer {
        let mounts = Mounts::new(self.cluster, site.node);
        if let Some(blockers) = mounts.blockers(error, site.volume) {
            return blockers
                .first()
                .map_or_else(Answer::moving, |&blocker| self.blocker(site, blocker));
        }
        let answer = match *error.root() {
            Failure::AttachedElsewhere { volume, .. } => {
                let holder = self
                    .cluster
                    .storage
                    .links()
                    .of_volume(volume)
                    .find(|(node, _)| *node != site.node);
                holder.map(|(node, _)| Answer::need(Need::Detach(Pair { volume, node })))
            }
            Failure::ClientConnected { volume, .. } => {
                let client = self.cluster.storage.other_client(Pair {
                    volume,
                    node: site.node,
                });
                client.map(|node| {
                    let waits_for =
                        format!("{} to disconnect from it", self.catalog.node_name(node));
                    Answer::need(Need::Release(Pair { volume, node })).behind(
                        waits_for,
                        self.kubelet_name(node),
                        None,
                    )
                })
            }
            Failure::OncePod => self.other_user(site),
            Failure::NoSlot { node } => self.next_free_slot(node).map(|need| {
                let waits_for = format!("a free slot on {}", self.catalog.node_name(node));
                Answer::need(need).behind(waits_for, super::CONTROLLER, None)
            }),
            Failure::DriverMissing { .. } | Failure::ConnectionLost => Some(self.plugin(site.node)),
            Failure::ObjectMissing { kind, name } => site.pod.and_then(|pod| {
                let key = ObjectKey {
                    namespace: self.catalog.pods[pod].namespace,
                    name,
                };
                let waits_for =
                    format!("{} {} to be created", kind.name(), self.catalog.text(name));
                self.cluster
                    .api
                    .data(kind, key)
                    .is_none()
                    .then(|| Answer::stuck().behind(waits_for, OPERATOR, None))
            }),
            Failure::Injected
            | Failure::Deadline
            | Failure::Pending { .. }
            | Failure::Api { .. } => self.bad_call(site, error),
            Failure::InstanceStopping { .. } => {
                site.pair().and_then(|pair| self.stopping(pair, site.what))
            }
            _ => None,
        };
        answer.unwrap_or_else(Answer::moving)
    }

    /// A volume whose server does not answer holds every call of the node's plugin.
    pub(super) fn hung_volume(&self, site: Site) -> Option<Answer> {
        let machine = &self.cluster.machines[site.node];
        let (filesystem, pair) = (
            machine.filesystem(&self.cluster.env, site.volume?)?,
            site.pair()?,
        );
        let is_held = machine.linux.health(filesystem) == Health::Hung
            && machine.calls.pending_work().any(|(own, _)| own == pair);
        let waits_for = format!(
            "the hung server of {} to answer",
            self.catalog.text(site.name)
        );
        is_held.then(|| Answer::stuck().behind(waits_for, OPERATOR, None))
    }

    /// The scenario's fault on one of these calls, if one is on.
    pub(super) fn fault(
        &self,
        calls: &[Call],
        node: NodeId,
        volume: Option<Name>,
    ) -> Option<Answer> {
        let covers = |fault: &&Fault| {
            calls.contains(&fault.call)
                && self.now < fault.until
                && fault.times != Some(0)
                && fault.node.is_none_or(|own| own == node)
                && fault.volume.is_none_or(|own| Some(own) == volume)
        };
        let fault = self
            .cluster
            .env
            .faults
            .iter()
            .filter(covers)
            .max_by_key(|fault| fault.hits > 0)?;
        // Work that the caller never hears of helps only if someone looks at it: an in-tree plugin
        // at its mount point, or the backend after a detach.
        let is_csi = volume
            .and_then(|name| self.cluster.api.find_volume(name))
            .is_some_and(|id| self.cluster.env.volumes[id].plugin() == Plugin::Csi);
        let needs_answer = is_csi
            && !self.cluster.machines[node].settings.csi.skips_mounted
            && matches!(
                fault.call,
                Call::ControllerPublishVolume
                    | Call::NodeStageVolume
                    | Call::NodePublishVolume
                    | Call::NodeUnpublishVolume
                    | Call::NodeUnstageVolume
            );
        let does_nothing = match fault.effect {
            Effect::Error { takes_effect, .. }
            | Effect::Timeout { takes_effect }
            | Effect::Hang { takes_effect } => needs_answer || !takes_effect,
            Effect::Slow { .. } => false,
        };
        let (answer, ends) = match (fault.times, fault.until) {
            (Some(times), _) => (
                Answer::moving(),
                format!("which has {} left", words::counted(times, "hit")),
            ),
            (None, Time::NEVER) if does_nothing => (Answer::stuck(), "which has no end".to_owned()),
            (None, Time::NEVER) => (
                Answer::moving(),
                "which has no end, but lets the work be done".to_owned(),
            ),
            (None, until) => (
                Answer::moving(),
                format!("which ends at {}", words::time(until)),
            ),
        };
        let waits_for = format!("a way past the fault on {}, {ends}", fault.call.name());
        Some(answer.behind(waits_for, format!("step {}", fault.position + 1), None))
    }

    pub(super) fn bad_call(&self, site: Site, error: &Failure) -> Option<Answer> {
        let (calls, requests): (&[Call], &[Call]) = match site.what {
            What::AttachVolume => (
                &[Call::ControllerPublishVolume],
                &[Call::CreateVolumeAttachment],
            ),
            What::DetachVolume => (
                &[Call::ControllerUnpublishVolume],
                &[Call::DeleteVolumeAttachment, Call::GetNode],
            ),
            What::MountVolume => (
                &[Call::NodeStageVolume, Call::NodePublishVolume],
                &[Call::GetVolumeAttachment],
            ),
            What::UnmountVolume => (&[Call::NodeUnpublishVolume], &[]),
            What::UnmountDevice => (&[Call::NodeUnstageVolume], &[]),
            _ => (&[], &[Call::GetNode]),
        };
        let calls = if matches!(error.root(), Failure::Api { .. }) {
            requests
        } else {
            calls
        };
        let pair = site.pair()?;
        let stopping = || {
            (!site.is_on_node())
                .then(|| self.stopping(pair, site.what))
                .flatten()
        };
        self.held_lock(site)
            .or_else(|| self.fault(calls, site.node, Some(site.name)))
            .or_else(stopping)
    }

    pub(super) fn held_lock(&self, site: Site) -> Option<Answer> {
        let pair = site.pair()?;
        let is_hung = match site.is_on_node() {
            true => self.cluster.machines[site.node].calls.is_hung(pair),
            false => self.cluster.storage.calls.is_hung(pair),
        };
        let waits_for =
            "the driver to restart, since a call that hangs holds its lock on the volume";
        (is_hung && self.cluster.env.volumes[pair.volume].plugin() == Plugin::Csi)
            .then(|| Answer::stuck().behind(waits_for, OPERATOR, None))
    }

    fn blocker(&self, site: Site, Blocker { mount, how }: Blocker) -> Answer {
        let (machine, mounts) = (
            &self.cluster.machines[site.node],
            Mounts::new(self.cluster, site.node),
        );
        let (path, whose) = (mounts.path(mount), mounts.whose(mount));
        let waits_for = words::shorten_paths(&match how {
            How::Open => format!("the open files on {path} to be closed, in {whose}"),
            _ => format!("the mount at {path} to go from {whose}"),
        });
        let holder = mounts
            .namespace(mount)
            .and_then(|namespace| machine.container_in(namespace));
        match (holder, machine.origin(mount).map(|origin| origin.maker)) {
            (Some((pod, _)), _) => {
                let exit = self.exit(pod, site.node);
                let is_leaving = exit.is_none()
                    && self
                        .cluster
                        .api
                        .pod(pod)
                        .is_none_or(|pod| pod.deletion.is_some());
                let owner = if exit.is_some() || is_leaving {
                    self.kubelet_name(site.node)
                } else {
                    OPERATOR.to_owned()
                };
                (if is_leaving {
                    Answer::moving()
                } else {
                    Answer::stuck()
                })
                .behind(waits_for, owner, exit)
            }
            // Another pod's own teardown may yet remove it.
            (_, Some(Maker::Pod { pod, .. } | Maker::SubPath { pod, .. }))
                if how != How::Open && Some(pod) != site.pod =>
            {
                Answer::moving().behind(waits_for, self.kubelet_name(site.node), None)
            }
            _ => Answer::stuck().behind(waits_for, OPERATOR, None),
        }
    }

    fn other_user(&self, site: Site) -> Option<Answer> {
        let believed = self
            .cluster
            .kubelet(site.node)?
            .actual
            .get(crate::model::kubelet::VolumeKey::Shared(site.volume?))?;
        Answer::needs(
            believed
                .pods
                .iter()
                .filter(|own| Some(own.pod) != site.pod)
                .map(|own| Need::Leave(own.pod)),
        )
    }
}

impl Site {
    fn is_on_node(self) -> bool {
        !matches!(self.what, What::AttachVolume | What::DetachVolume)
    }

    fn pair(self) -> Option<Pair> {
        Some(Pair {
            volume: self.volume?,
            node: self.node,
        })
    }
}
