//! The CSI node plugin, and the mount commands of in-tree plugins.
//!
//! It is a plain driver: a target that is a mount point counts as done, whatever is behind it, and
//! a publish binds the staging path without looking at it.

use super::{Machine, Maker, Notice};
use crate::engine::{Purpose, Span};
use crate::ids::{Name, Pair, Path, PodId, RecordId, VolumeId};
use crate::linux::Errno;
use crate::model::env::{Caller, Env};
use crate::model::policy::{BusyUnmountDecision, BusyUnmountQuestion};
use crate::model::record::{
    Code, CsiCall, Error, Failure, Plugin, Record, Source, Subject, Syscall, VolumeRef,
};
use crate::model::storage::{Backend, CallEvent, Order, refuse};

/// The calls of CSI's Node service.
#[allow(clippy::enum_variant_names, reason = "they are CSI's names")]
#[derive(Clone, Debug)]
pub enum NodeCall {
    StageVolume,
    /// Without a staging path, the volume itself is mounted.
    PublishVolume {
        pod: PodId,
        staging: Option<Box<Path>>,
        read_only: bool,
    },
    UnpublishVolume {
        pod: PodId,
    },
    UnstageVolume,
}

#[derive(Clone, Debug)]
pub struct NodeWork {
    pub call: NodeCall,
    pub id: VolumeId,
    pub volume: VolumeRef,
    pub target: Path,
    /// Whether the disk was attached when the call began.
    pub had_device: bool,
}

impl Machine {
    /// Starts a call. Its reply comes through `calls.replies`.
    pub fn call(
        &mut self,
        env: &mut Env,
        work: NodeWork,
        caller: Caller,
        deadline: Span,
        cause: RecordId,
    ) {
        let storage = &env.volumes[work.id].storage;
        let (call, latency, pod) = match work.call {
            NodeCall::StageVolume => (CsiCall::NodeStageVolume, storage.stage_time, None),
            NodeCall::PublishVolume { pod, .. } => {
                (CsiCall::NodePublishVolume, storage.publish_time, Some(pod))
            }
            NodeCall::UnpublishVolume { pod } => (
                CsiCall::NodeUnpublishVolume,
                storage.unpublish_time,
                Some(pod),
            ),
            NodeCall::UnstageVolume => (CsiCall::NodeUnstageVolume, storage.unstage_time, None),
        };
        let what = call.what();
        let takes = env.choices.latency(
            Purpose::new(what.name()),
            env.catalog.volumes[work.id].address,
            latency,
        );
        let subject = Subject {
            pod,
            ..Subject::node(self.id).volume(work.volume)
        };
        let record = Record::new(Source::Kubelet, what, subject).because(cause);
        let (is_rpc, pair) = (
            work.volume.plugin == Plugin::Csi,
            Pair {
                volume: work.id,
                node: self.id,
            },
        );
        let order = Order {
            record,
            is_rpc,
            is_recorded: is_rpc,
            fault: Some(call.fault()),
            pair,
            caller,
            deadline,
        };
        self.calls.start(env, order, takes, Ok(work));
    }

    /// Unmounts once in the host's namespace, as `umount` does.
    pub fn unmount(&mut self, path: &[Name]) -> Result<(), Error> {
        let host = self.linux.host();
        let mount = self.linux.mount_at(host, path);
        let mut result = self.linux.umount(host, path, false);
        if let (Err(Errno::Busy), Some(view)) =
            (result, mount.and_then(|mount| self.linux.mount_view(mount)))
        {
            let question = BusyUnmountQuestion {
                persistent: self.volume_of(view.fs).is_some(),
                open_files: mount.map_or(0, |mount| self.linux.handles_on(mount)),
                upstream: if self.settings.unmount.lazy {
                    BusyUnmountDecision::Lazy
                } else {
                    BusyUnmountDecision::Fail
                },
            };
            if self.policies.decide_busy_unmount(&question) == BusyUnmountDecision::Lazy {
                result = self.linux.umount(host, path, true);
            }
        }
        result.map_err(|errno| {
            let resolved = mount
                .and_then(|mount| self.linux.mount_path(mount))
                .unwrap_or_else(|| path.into());
            Failure::Unmount {
                path: path.into(),
                resolved,
                errno,
            }
            .into()
        })
    }

    pub(super) fn handle_call(&mut self, env: &mut Env, storage: &mut Backend, event: CallEvent) {
        let Some((id, work, started)) = self.calls.handle(env, event) else {
            return;
        };
        let pair = Pair {
            volume: work.id,
            node: self.id,
        };
        match self.work(env, storage, &work, started) {
            Err(error) if error.is_blocked() => {
                let now = env.now();
                let server = self.server(env, work.id);
                env.faults.blame.spoil_by(started, &server, now);
                self.calls.park(now, id);
            }
            // A driver reports what the system told it as a final error.
            Err(error) => self.calls.finish(
                env,
                id,
                Err(refuse(env, pair, Failure::clone(&error), Code::Internal)),
            ),
            Ok(()) => self.calls.finish(env, id, Ok(())),
        }
    }

    fn work(
        &mut self,
        env: &Env,
        storage: &mut Backend,
        work: &NodeWork,
        started: RecordId,
    ) -> Result<(), Error> {
        let (host, target) = (self.linux.host(), &work.target);
        let settings = &env.volumes[work.id].storage;
        let mut mounted = self
            .linux
            .mount_at(host, target)
            .and_then(|mount| self.linux.mount_view(mount));
        if settings.remakes_broken_mounts
            && matches!(work.call, NodeCall::StageVolume)
            && mounted.take_if(|view| self.is_dead(view.fs)).is_some()
        {
            let _ = self.linux.umount(host, target, true);
        }
        match &work.call {
            NodeCall::StageVolume | NodeCall::PublishVolume { .. } if mounted.is_some() => self
                .linux
                .stat(host, target)
                .map(drop)
                .map_err(|errno| Failure::syscall(Syscall::Stat, target, errno)),
            NodeCall::StageVolume => {
                self.label(env, Maker::Device { volume: work.id }, Some(started));
                self.mount_volume(env, storage, work, None, false)
            }
            NodeCall::PublishVolume {
                pod,
                staging,
                read_only,
            } => {
                // The kubelet believes the volume staged, so only a publish can notice that it is not.
                if settings.remakes_broken_mounts
                    && let Some(staging) = staging.as_deref()
                {
                    let stage = NodeWork {
                        call: NodeCall::StageVolume,
                        target: staging.clone(),
                        ..work.clone()
                    };
                    self.work(env, storage, &stage, started)?;
                }
                self.label(
                    env,
                    Maker::Pod {
                        pod: *pod,
                        volume: work.volume,
                    },
                    Some(started),
                );
                let source = staging
                    .as_deref()
                    .or(env.volumes[work.id].host_path.as_deref());
                self.mount_volume(env, storage, work, source, *read_only)
            }
            NodeCall::UnpublishVolume { pod } => {
                if mounted.is_some() {
                    self.unmount(target)?;
                    self.notices.push(Notice::TornDown {
                        pod: *pod,
                        volume: work.volume,
                    });
                }
                let is_staged = settings.stages && env.volumes[work.id].is_device_mountable();
                if !is_staged && !self.holds(env, work.id) {
                    storage.set_client(
                        Pair {
                            volume: work.id,
                            node: self.id,
                        },
                        false,
                    );
                }
                Ok(())
            }
            NodeCall::UnstageVolume => {
                if mounted.is_some() {
                    self.unmount(target)?;
                }
                if settings.releases_device && self.holds(env, work.id) {
                    return Err(Failure::DeviceBusy { volume: work.id }.into());
                }
                self.end_fuse(env, Some(work.id), Some(started));
                storage.set_client(
                    Pair {
                        volume: work.id,
                        node: self.id,
                    },
                    false,
                );
                Ok(())
            }
        }
    }

    /// Binds `source` on the target, or without one mounts the volume's own filesystem there.
    fn mount_volume(
        &mut self,
        env: &Env,
        storage: &mut Backend,
        work: &NodeWork,
        source: Option<&Path>,
        read_only: bool,
    ) -> Result<(), Error> {
        let (host, target, volume) = (self.linux.host(), &work.target, &env.volumes[work.id]);
        let pair = Pair {
            volume: work.id,
            node: self.id,
        };
        if source.is_none() {
            // A slow call keeps the device that it began with, unless a detach takes devices away.
            let keeps_device = work.had_device && !volume.storage.detach_cuts_access;
            if volume.is_attachable() && !keeps_device && !storage.is_attached(pair) {
                return Err(Failure::NoDevice { volume: work.id }.into());
            }
            let is_picky = volume.storage.refuses_second_client && volume.is_single_node();
            if is_picky && let Some(node) = storage.other_client(pair) {
                return Err(Failure::ClientConnected {
                    volume: work.id,
                    node,
                }
                .into());
            }
        }
        self.linux
            .mkdir_all(host, target)
            .map_err(|errno| Failure::syscall(Syscall::Mkdir, target, errno))?;
        let mount = match source {
            Some(source) => {
                // A local volume's directory is the administrator's to make, and the model assumes it made.
                if volume.host_path.is_some() {
                    let _ = self.linux.mkdir_all(host, source);
                }
                self.notices.push(Notice::Mounted { volume: work.id });
                self.linux.bind(host, source, target, false)
            }
            None => self
                .connect(env, work.id)
                .and_then(|fs| self.linux.mount(host, fs, target)),
        };
        let mount = mount.map_err(|errno| {
            let source = source
                .cloned()
                .unwrap_or_else(|| Path::from(&[volume.label.name][..]));
            Failure::Mount {
                source,
                target: target.clone(),
                errno,
            }
        })?;
        self.linux
            .set_read_only(mount, read_only || volume.read_only);
        if source.is_none() {
            storage.set_client(pair, true);
        }
        Ok(())
    }
}
