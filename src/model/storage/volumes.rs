//! The calls that make, grow and remove a volume.

use super::calls::CallId;
use super::{Asker, Backend, Order, REFUSAL, Target, Work, refuse};
use crate::engine::Purpose;
use crate::ids::VolumeId;
use crate::model::env::Env;
use crate::model::record::{Code, CsiCall, Error, Failure, Plugin, Record, Subject};
use crate::model::settings::Expansion;

const GIB: u64 = 1 << 30;

/// Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VolumeChange {
    Create { size: u64 },
    Expand { size: u64 },
    Delete,
}

impl Backend {
    /// Starts a call. Its reply comes through `calls.replies`.
    pub fn call_on_volume(
        &mut self,
        env: &mut Env,
        change: VolumeChange,
        volume: VolumeId,
        by: Asker,
    ) {
        let verdict = if self.admit(env, by.caller.process, volume) {
            self.judge_volume(env, change, volume)
        } else {
            Err(refuse(
                env,
                volume,
                Failure::Throttled,
                Code::ResourceExhausted,
            ))
        };
        let storage = &env.volumes[volume].storage;
        let (call, latency, has_work) = match change {
            VolumeChange::Create { .. } => (
                CsiCall::CreateVolume,
                storage.create_time,
                !self.created.contains(&volume),
            ),
            VolumeChange::Expand { size } => (
                CsiCall::ControllerExpandVolume,
                storage.expand_time,
                self.grown.get(&volume) < Some(&size),
            ),
            VolumeChange::Delete => (CsiCall::DeleteVolume, storage.delete_time, true),
        };
        let (purpose, latency) = if has_work && verdict.is_ok() {
            (Purpose::new(call.what().name()), latency)
        } else {
            (REFUSAL, storage.refusal_time)
        };
        let takes = env
            .choices
            .latency(purpose, env.catalog.volumes[volume].address, latency);
        let subject = Subject::default().volume(env.catalog.volume_ref(volume));
        let order = Order {
            record: Record::new(by.source, call.what(), subject).because(by.cause),
            is_rpc: env.volumes[volume].plugin() == Plugin::Csi,
            is_recorded: true,
            fault: Some(call.fault()),
            target: Target { volume, node: None },
            caller: by.caller,
            deadline: by.deadline,
        };
        self.calls.start(
            env,
            order,
            takes,
            verdict.map(|()| Work::Volume(change, volume)),
        );
    }

    /// The volumes that CreateVolume has made, and DeleteVolume has not removed.
    pub fn created(&self) -> impl Iterator<Item = VolumeId> {
        self.created.iter().copied()
    }

    pub fn has_created(&self, volume: VolumeId) -> bool {
        self.created.contains(&volume)
    }

    pub(super) fn change_volume(
        &mut self,
        env: &mut Env,
        id: CallId,
        change: VolumeChange,
        volume: VolumeId,
    ) {
        match change {
            VolumeChange::Create { .. } => _ = self.created.insert(volume),
            VolumeChange::Expand { size } => _ = self.grown.insert(volume, size),
            VolumeChange::Delete => _ = self.created.remove(&volume),
        }
        self.calls.finish(env, id, Ok(()));
    }

    fn judge_volume(&self, env: &Env, change: VolumeChange, volume: VolumeId) -> Result<(), Error> {
        let storage = &env.volumes[volume].storage;
        let limit = storage.size_limit_gib.saturating_mul(GIB);
        let holder = self.links.of_volume(volume).next().map(|(node, _)| node);
        let (failure, code) = match (change, holder) {
            (VolumeChange::Create { size } | VolumeChange::Expand { size }, _)
                if limit > 0 && size > limit =>
            {
                (Failure::TooLarge { volume }, Code::OutOfRange)
            }
            (VolumeChange::Create { .. }, _) if env.volumes[volume].is_refused_as_shared() => {
                (Failure::NotShareable, Code::InvalidArgument)
            }
            (VolumeChange::Expand { .. }, Some(node))
                if storage.expansion == Expansion::Offline =>
            {
                (
                    Failure::AttachedElsewhere { volume, node },
                    Code::FailedPrecondition,
                )
            }
            (VolumeChange::Delete, Some(node)) => (
                Failure::AttachedElsewhere { volume, node },
                Code::FailedPrecondition,
            ),
            _ => return Ok(()),
        };
        Err(refuse(env, volume, failure, code))
    }
}
