//! The controller's rules, each a pure function from what it believes to what it does.
//!
//! The pass carries out what these say. Checks and explanations ask the same functions.

use super::informers::Caches;
use super::{ActualStateOfWorld, DesiredStateOfWorld};
use crate::engine::{Span, Time};
use crate::ids::{IdVec, Name, Pair, VolumeId};
use crate::model::env::Volume;
use crate::model::operations::{Key, OperationTable, Rules};
use crate::model::policy::{DetachDecision, DetachQuestion};
use crate::model::record::{Force, WaitReason, What};
use crate::model::settings::{ForceDetachSettings, ForcePolicy, Settings};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Attach,
    /// Without `force`, the operation first reads the Node to see that the volume is not in use.
    Detach {
        force: Option<Force>,
    },
    Wait(WaitReason),
    Nothing,
}

/// All that a decision may read.
#[derive(Clone, Copy)]
pub struct Beliefs<'a> {
    pub now: Time,
    pub desired: &'a DesiredStateOfWorld,
    pub actual: &'a ActualStateOfWorld,
    pub pending: &'a OperationTable<VolumeId>,
    pub caches: &'a Caches,
    pub volumes: &'a IdVec<VolumeId, Volume>,
}

/// The first loop of upstream's `reconcile`, for one volume on one node.
pub fn detach_volume(pair: Pair, beliefs: &Beliefs, rules: &Rules) -> Decision {
    let Some(attached) = beliefs.actual.get(pair) else {
        return Decision::Nothing;
    };
    if beliefs.desired.volume_exists(pair) {
        return Decision::Nothing;
    }
    // Later releases look at the pending operations first. Earlier ones find out only after they
    // have withdrawn the volume from the Node's status.
    let settings = &rules.settings.controller;
    match detach_wait_reason(pair, beliefs, &rules.settings) {
        Some(reason @ WaitReason::OperationPending { .. }) if settings.skips_running => {
            return Decision::Wait(reason);
        }
        Some(reason @ WaitReason::Backoff { .. }) if settings.backoff_before_patch => {
            return Decision::Wait(reason);
        }
        _ => {}
    }

    let requested_at = attached.detach_requested_at.unwrap_or(beliefs.now);
    let node = beliefs.caches.node(pair.node);
    let mut question = DetachQuestion {
        waited: (beliefs.now - requested_at).into(),
        in_use: attached.mounted_by_node,
        node_ready: node.is_some_and(|node| node.is_ready()),
        node_exists: node.is_some(),
        out_of_service: node.is_some_and(|node| node.has_taint(Name::TAINT_OUT_OF_SERVICE)),
        wanted_elsewhere: beliefs
            .desired
            .volumes()
            .of_volume(pair.volume)
            .next()
            .is_some(),
        upstream: DetachDecision::Wait,
    };
    let force = reason_to_force(&question, &rules.settings.force_detach);
    question.upstream = match force {
        Some(_) => DetachDecision::Force,
        None => unforced_detach(&question, &rules.settings.force_detach),
    };
    match rules.policies.decide_detach(&question) {
        DetachDecision::Detach => Decision::Detach { force: None },
        DetachDecision::Force => Decision::Detach {
            force: Some(force.unwrap_or(Force::Policy)),
        },
        DetachDecision::Wait => Decision::Wait(WaitReason::InUse { until: None }),
        DetachDecision::WaitUntil(waited) => Decision::Wait(WaitReason::InUse {
            until: Some(requested_at + Span::from(waited)),
        }),
    }
}

/// When a volume is force-detached: at once from a node with the out-of-service taint, or when
/// `forceDetach.after` (upstream's `maxWaitForUnmountDuration`) has passed since the controller
/// first wanted the detach, and `forceDetach.policy` lets that timer count.
///
/// The timer runs while the node is healthy too. Once it is out, even the detach of a volume that
/// the node has let go counts as forced, and skips the live read of the Node.
fn reason_to_force(question: &DetachQuestion, settings: &ForceDetachSettings) -> Option<Force> {
    if question.out_of_service && settings.out_of_service_taint {
        return Some(Force::OutOfService);
    }
    let has_expired =
        settings.policy != ForcePolicy::Never && Span::from(question.waited) > settings.after;
    if has_expired && (!question.in_use || does_timer_count(question, settings)) {
        return Some(Force::Timeout);
    }
    None
}

/// Whether the timer may take a volume from a node that uses it.
fn does_timer_count(question: &DetachQuestion, settings: &ForceDetachSettings) -> bool {
    match settings.policy {
        ForcePolicy::Always => true,
        ForcePolicy::Unhealthy => !question.node_ready,
        ForcePolicy::Never => false,
    }
}

/// What becomes of a volume that there is no reason to force.
fn unforced_detach(question: &DetachQuestion, settings: &ForceDetachSettings) -> DetachDecision {
    if !question.in_use {
        DetachDecision::Detach
    } else if does_timer_count(question, settings) {
        DetachDecision::WaitUntil(settings.after.into())
    } else {
        DetachDecision::Wait
    }
}

/// Upstream's `attachDesiredVolumes`, for one volume on one node.
pub fn attach_desired_volume(pair: Pair, beliefs: &Beliefs, settings: &Settings) -> Decision {
    if !beliefs.desired.volume_exists(pair) {
        return Decision::Nothing;
    }
    let key = operation_key(pair, What::AttachVolume, beliefs, settings);
    let wait_reason = beliefs
        .pending
        .wait_reason(beliefs.now, key, What::AttachVolume);
    if let Some(reason @ WaitReason::OperationPending { .. }) = wait_reason
        && settings.controller.skips_running
    {
        return Decision::Wait(reason);
    }
    if beliefs.actual.is_attached(pair) {
        return Decision::Nothing;
    }
    // No operation starts and no backoff builds, so the attach follows the other node's detach at once.
    if settings.controller.multi_attach_check
        && beliefs.volumes[pair.volume].is_single_attach()
        && let Some(node) = beliefs.actual.nodes_for_attached_volume(pair.volume).next()
    {
        return Decision::Wait(WaitReason::MultiAttach { node });
    }
    wait_reason.map_or(Decision::Attach, Decision::Wait)
}

/// Why the table of pending operations would refuse a detach now, if it would.
pub fn detach_wait_reason(
    pair: Pair,
    beliefs: &Beliefs,
    settings: &Settings,
) -> Option<WaitReason> {
    let key = operation_key(pair, What::DetachVolume, beliefs, settings);
    beliefs
        .pending
        .wait_reason(beliefs.now, key, What::DetachVolume)
}

/// Operations on a volume that only one node may have exclude each other across nodes.
pub fn operation_key(
    pair: Pair,
    operation: What,
    beliefs: &Beliefs,
    settings: &Settings,
) -> Key<VolumeId> {
    // Without a spec `IsMultiAttachAllowed` says yes. An attach has its pod's.
    let has_spec = operation == What::AttachVolume || beliefs.actual.has_spec(pair.volume);
    let is_single_attach = has_spec && beliefs.volumes[pair.volume].is_single_attach();
    let has_node = settings.operations.node_in_key && !is_single_attach;
    Key {
        node: has_node.then_some(pair.node),
        ..Key::whole(pair.volume)
    }
}

impl Decision {
    /// Whether it is about taking the volume away.
    pub fn is_teardown(self) -> bool {
        match self {
            Self::Detach { .. } => true,
            Self::Wait(reason) => reason.is_teardown(),
            Self::Attach | Self::Nothing => false,
        }
    }

    /// The operation that starts, or that would if the table of pending operations let it.
    pub fn operation(self) -> Option<What> {
        match self {
            Self::Attach => Some(What::AttachVolume),
            Self::Detach { .. } => Some(What::DetachVolume),
            Self::Wait(reason) => reason.operation(),
            Self::Nothing => None,
        }
    }
}

#[cfg(test)]
mod tests;
