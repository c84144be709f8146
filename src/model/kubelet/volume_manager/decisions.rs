//! The reconciler's rules, each a pure function from what the kubelet believes to what it does.
//!
//! A rule or a policy has the last word in each. The pass carries out what these say.
//! Checks and explanations ask the same functions.

use super::{
    ActualStateOfWorld, AttachedVolume, DesiredStateOfWorld, MountState, MountedPod, PodToMount,
    VolumeToMount,
};
use std::time::Duration;

use crate::engine::Time;
use crate::ids::RecordId;
use crate::model::api::Node;
use crate::model::env::Decider;
use crate::model::kubelet::VolumeKey;
use crate::model::kubelet::operations::{
    AttachOrDetach, Kind, MountVolume, NodeExpander, Operation, UnmountDevice, UnmountVolume,
    VerifyControllerAttachedVolume,
};
use crate::model::kubelet::pod_volumes::PodSource;
use crate::model::operations::{Key, OperationTable};
use crate::model::policy::{
    MountQuestion, Point, Question, Timing, UnmountQuestion, UnstageDecision, UnstageQuestion,
    VerifyAttachedQuestion,
};
use crate::model::record::{Failure, Finality, Subject, WaitReason, What};
use crate::model::settings::{AttachOwner, Settings};

#[derive(Clone, Debug)]
pub enum Decision {
    Start(Operation),
    /// Drop the volume from the actual state, and so from `volumesInUse`.
    MarkDetached,
    Wait(WaitReason),
    Nothing,
}

/// All that a decision may read.
#[derive(Clone, Copy)]
pub struct Beliefs<'a> {
    pub now: Time,
    pub desired: &'a DesiredStateOfWorld,
    pub actual: &'a ActualStateOfWorld,
    pub pending: &'a OperationTable<VolumeKey>,
    /// The Node as the kubelet's informer has it.
    pub node: Option<&'a Node>,
    pub ready_to_unmount: bool,
    pub decider: Decider<'a>,
}

/// Upstream's `unmountVolumes`, for one mount of one pod.
pub fn unmount_volume(key: VolumeKey, mount: &MountedPod, beliefs: &Beliefs) -> Decision {
    if beliefs
        .wanted_as_it_is(key)
        .is_some_and(|volume| volume.pod(mount.pod).is_some())
    {
        return Decision::Nothing;
    }
    let operation = Operation {
        key,
        volume: mount.volume,
        pod: Some(mount.pod),
        cause: mount.cause,
        kind: Kind::UnmountVolume(UnmountVolume::default()),
    };
    let not_yet = (!beliefs.ready_to_unmount).then_some(WaitReason::NotReadyToUnmount);
    beliefs.start_if_due(operation, not_yet, |waited, upstream| UnmountQuestion {
        waited,
        persistent: mount.volume.id.is_some(),
        belief: mount.state.into(),
        upstream,
    })
}

/// Upstream's `mountOrAttachVolumes`, for one volume of one pod.
pub fn mount_or_attach_volume(
    key: VolumeKey,
    volume: &VolumeToMount,
    wanted: &PodToMount,
    beliefs: &Beliefs,
    settings: &Settings,
) -> Decision {
    let Some(attached) = beliefs.actual.volume(key) else {
        return wait_for_volume_attach(key, volume, wanted, beliefs, settings);
    };
    if has_other_label(volume, attached) {
        return Decision::Wait(WaitReason::OtherLabel);
    }
    let (is_remount, cause) = match attached.mount(wanted.pod) {
        Some(mount) if mount.state == MountState::Mounted => {
            if !mount.remount_required {
                return expand_volume(key, volume, attached, wanted, beliefs);
            }
            (true, mount.cause)
        }
        // An uncertain mount is made again, since only a success says that it is there.
        Some(_) | None => (false, wanted.cause.max(attached.cause)),
    };
    // A volume that was rebuilt from a directory has no spec to mount it by.
    let Some(source) = wanted.source.clone() else {
        return Decision::Nothing;
    };
    let mount = Kind::MountVolume(MountVolume::new(source, is_remount));
    let operation = for_pod(key, wanted, cause, mount);
    if is_remount {
        return beliefs.start_if_free(operation);
    }
    beliefs.start_if_due(operation, None, |waited, upstream| MountQuestion {
        waited,
        persistent: wanted.volume.id.is_some(),
        belief: beliefs.actual.mount_state(key, wanted.pod).into(),
        staged: attached.device.into(),
        other_pods: attached.pods.len() - usize::from(attached.mount(wanted.pod).is_some()),
        upstream,
    })
}

/// Whether the pod wants the volume and has it mounted, with nothing to renew. No rule has anything
/// to do for it then, unless the volume [`concerns_every_pod`].
pub fn is_settled(wanted: Option<&PodToMount>, mount: Option<&MountedPod>) -> bool {
    wanted.is_some()
        && mount.is_some_and(|own| own.state == MountState::Mounted && !own.remount_required)
}

pub fn concerns_every_pod(volume: &VolumeToMount, attached: &AttachedVolume) -> bool {
    has_other_label(volume, attached) || needs_expansion(volume, attached)
}

/// Whether the device is mounted with another SELinux label than is wanted, and so counts as unwanted.
fn has_other_label(volume: &VolumeToMount, attached: &AttachedVolume) -> bool {
    let labels = attached.label.zip(volume.label);
    labels.is_some_and(|(mounted, wanted)| mounted != wanted) && attached.device.may_be_mounted()
}

/// Upstream's `volumeNeedsExpansion`.
fn needs_expansion(volume: &VolumeToMount, attached: &AttachedVolume) -> bool {
    attached.size.is_some_and(|size| size < volume.size) && !attached.has_expansion_error
}

/// For a volume that the pod has mounted.
fn expand_volume(
    key: VolumeKey,
    volume: &VolumeToMount,
    attached: &AttachedVolume,
    wanted: &PodToMount,
    beliefs: &Beliefs,
) -> Decision {
    if !needs_expansion(volume, attached) {
        return Decision::Nothing;
    }
    match &wanted.source {
        Some(
            source @ PodSource {
                claim: Some(claim), ..
            },
        ) if !source.get().is_read_only() => {
            let expand = Kind::ExpandInUseVolume(NodeExpander::in_use(claim.key));
            beliefs.start_if_free(for_pod(key, wanted, wanted.cause, expand))
        }
        Some(_) | None => Decision::Nothing,
    }
}

/// Upstream's `waitForVolumeAttach`: how a wanted volume gets into the actual state. Even a Secret
/// needs a pass for that.
fn wait_for_volume_attach(
    key: VolumeKey,
    volume: &VolumeToMount,
    wanted: &PodToMount,
    beliefs: &Beliefs,
    settings: &Settings,
) -> Decision {
    let mut cause = wanted.cause;
    if volume.attachable && settings.attach.owner == AttachOwner::Kubelet {
        let attach = Kind::AttachVolume(AttachOrDetach::default());
        return beliefs.start_if_free(for_pod(key, wanted, cause, attach));
    }
    let reported_in_use = is_reported_in_use(volume, settings);
    let listing = beliefs
        .node
        .filter(|node| key.shared().is_some_and(|id| node.reports_attached(id)));
    // A miss of this look at the cached Node starts no operation, and so builds no backoff.
    let mut not_yet = None;
    if volume.attachable && settings.verify.precheck {
        match listing {
            None => not_yet = Some(WaitReason::NotAttachedYet),
            Some(_) if !reported_in_use => not_yet = Some(WaitReason::NotReportedInUse),
            Some(node) => cause = cause.max(node.cause.unwrap_or(cause)),
        }
    }
    let verify = VerifyControllerAttachedVolume {
        attachable: volume.attachable,
        reported_in_use,
    };
    let operation = for_pod(
        key,
        wanted,
        cause,
        Kind::VerifyControllerAttachedVolume(verify),
    );
    if !volume.attachable {
        return beliefs.start_if_free(operation);
    }
    beliefs.start_if_due(operation, not_yet, |waited, upstream| {
        VerifyAttachedQuestion {
            waited,
            listed: listing.is_some(),
            reported_in_use,
            upstream,
        }
    })
}

/// The kubelet's half of the handshake: no attach counts until the node status has claimed the volume.
pub fn is_reported_in_use(volume: &VolumeToMount, settings: &Settings) -> bool {
    volume.reported_in_use || !settings.handshake.waits_for_reported
}

/// Upstream's `unmountDetachDevices`, for one volume: once no pod has or wants it, its device is
/// unmounted, and in a later pass it is detached or left to the controller.
pub fn unmount_detach_device(key: VolumeKey, beliefs: &Beliefs, settings: &Settings) -> Decision {
    let Some(attached) = beliefs.actual.volume(key) else {
        return Decision::Nothing;
    };
    if !attached.pods.is_empty() || beliefs.wanted_as_it_is(key).is_some() {
        return Decision::Nothing;
    }
    let mut answer = if !beliefs.ready_to_unmount {
        UnstageDecision::Wait
    } else if attached.device.may_be_mounted() {
        UnstageDecision::Unstage
    } else {
        UnstageDecision::Forget
    };
    let is_free = || {
        beliefs
            .pending
            .wait_reason(beliefs.now, Key::whole(key), What::UnmountDevice)
            .is_none()
    };
    if beliefs.decider.covers(Point::Unstage) && key.shared().is_some() && is_free() {
        let subject = beliefs.decider.place().volume(attached.volume);
        let waited = beliefs.decider.waited(Point::Unstage, subject);
        let ruling = beliefs.decider.ask(
            subject,
            UnstageQuestion {
                waited,
                belief: attached.device.into(),
                upstream: answer,
            },
        );
        answer = ruling.answer;
        if answer == UnstageDecision::Wait
            && let Some(reason) = ruling.hold(What::UnmountDevice)
        {
            return Decision::Wait(reason);
        }
    }
    let kind = if answer == UnstageDecision::Wait {
        return Decision::Wait(WaitReason::NotReadyToUnmount);
    } else if answer == UnstageDecision::Unstage {
        Kind::UnmountDevice(UnmountDevice::default())
    } else if attached.attachable && settings.attach.owner == AttachOwner::Kubelet {
        Kind::DetachVolume(AttachOrDetach::default())
    } else {
        // A mount that is still running may yet put its device or its pod here.
        return match beliefs.pending.running(Key::whole(key)) {
            Some(running) => Decision::Wait(WaitReason::OperationPending {
                operation: What::UnmountDevice,
                running,
            }),
            None => Decision::MarkDetached,
        };
    };
    beliefs.start_if_free(Operation {
        key,
        volume: attached.volume,
        pod: None,
        cause: attached.cause,
        kind,
    })
}

/// What the kubelet believes after a failed MountDevice or SetUp: the rule of upstream's
/// `markDeviceErrorState` and `markVolumeErrorState`.
pub fn state_after_failed_mount(
    before: MountState,
    error: &Failure,
    settings: &Settings,
) -> MountState {
    if !settings.mount.uncertain {
        return before;
    }
    match (before, error.finality()) {
        (MountState::NotMounted, Finality::Uncertain) => MountState::Uncertain,
        // A final error is taken to speak for the earlier calls too, though one may have mounted.
        (MountState::Uncertain, Finality::Final) => MountState::NotMounted,
        _ => before,
    }
}

/// The same for the device, which older releases forgot even if it had been rebuilt from a directory.
pub fn device_state_after_failed_mount(
    before: MountState,
    error: &Failure,
    settings: &Settings,
) -> MountState {
    let is_forgotten = before == MountState::Reconstructed
        && !settings.mount.keeps_reconstructed_device
        && error.finality() == Finality::Final;
    if is_forgotten {
        MountState::NotMounted
    } else {
        state_after_failed_mount(before, error, settings)
    }
}

impl Decision {
    /// Whether it is about taking the volume away.
    pub fn is_teardown(&self) -> bool {
        match self {
            Self::Start(operation) => operation.name().is_teardown(),
            Self::MarkDetached => true,
            Self::Wait(reason) => reason.is_teardown(),
            Self::Nothing => false,
        }
    }

    /// The operation that starts, or that would if the table of pending operations let it.
    pub fn operation(&self) -> Option<What> {
        match self {
            Self::Start(operation) => Some(operation.name()),
            Self::Wait(reason) => reason.operation(),
            Self::MarkDetached | Self::Nothing => None,
        }
    }
}

impl Beliefs<'_> {
    /// The volume's entry in the desired state, unless that asks for another label than it has.
    fn wanted_as_it_is(&self, key: VolumeKey) -> Option<&VolumeToMount> {
        let volume = self.desired.volume(key)?;
        let attached = volume.label.and_then(|_| self.actual.volume(key));
        (!attached.is_some_and(|attached| has_other_label(volume, attached))).then_some(volume)
    }

    /// Starts an operation, unless upstream has a reason not to do so yet. While its key is free, a
    /// fix may say otherwise.
    fn start_if_due<Q: Question<Answer = Timing>>(
        &self,
        operation: Operation,
        not_yet: Option<WaitReason>,
        question: impl FnOnce(Duration, Timing) -> Q,
    ) -> Decision {
        let busy = || {
            self.pending
                .wait_reason(self.now, operation.table_key(), operation.name())
        };
        let mut reason = not_yet;
        if self.decider.is_due(Q::POINT, busy) {
            let subject = Subject {
                pod: operation.pod,
                ..self.decider.place().volume(operation.volume)
            };
            let question = question(
                self.decider.waited(Q::POINT, subject),
                Timing::now_if(not_yet.is_none()),
            );
            let ruling = self.decider.ask(subject, question);
            reason = match ruling.answer {
                Timing::Now => None,
                Timing::Wait => ruling.hold(operation.name()).or(not_yet),
            };
        }
        match reason {
            Some(reason) => Decision::Wait(reason),
            None => self.start_if_free(operation),
        }
    }

    /// Starts an operation, unless another holds its key or a failure delays it.
    pub fn start_if_free(&self, operation: Operation) -> Decision {
        match self
            .pending
            .wait_reason(self.now, operation.table_key(), operation.name())
        {
            Some(reason) => Decision::Wait(reason),
            None => Decision::Start(operation),
        }
    }
}

fn for_pod(key: VolumeKey, wanted: &PodToMount, cause: RecordId, kind: Kind) -> Operation {
    Operation {
        key,
        volume: wanted.volume,
        pod: Some(wanted.pod),
        cause,
        kind,
    }
}

#[cfg(test)]
mod tests;
