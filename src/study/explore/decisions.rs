//! The points at which a component's belief about a volume may have left the truth.
//!
//! A record's `cause` says what prompted it, which is mostly a pod's deletion. A failure also comes
//! of what a component forgot or assumed, and that prompts nothing. So this follows each volume on
//! each node, and notes such a decision from when it is made until a later record makes it good.

use std::collections::{BTreeMap, BTreeSet};

use crate::checks::Finding;
use crate::engine::Time;
use crate::ids::{Name, NodeId, PodId};
use crate::record::{
    Catalog, Detail, Failure, FindingKind, Force, Outcome, Record, Sink, Source, Stage, What,
};

macro_rules! decisions {
    ($($decision:ident $name:literal $text:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Decision { $(#[doc = $text] $decision,)* }

        impl Decision {
            pub const ALL: &[Self] = &[$(Self::$decision,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$decision => $name,)* }
            }

            /// A clause that says what happened.
            pub fn text(self) -> &'static str {
                match self { $(Self::$decision => $text,)* }
            }
        }
    };
}

decisions! {
    PowerLost "power-loss" "the node lost its mounts and kept their directories",
    PodRemoved "pod-removed-while-running" "the pod left the API while its containers ran",
    PluginStopped "plugin-restart" "the node plugin stopped while it served the volume",
    StagedForgotten "staged-volume-forgotten" "a restarted kubelet found no trace of a staged volume",
    MountForgotten "mount-in-flight-forgotten" "a restarted kubelet knew nothing of a mount that was under way",
    Reconstructed "reconstruction" "a restarted kubelet knew the volume only from its directory",
    NotReconstructed "failed-reconstruction" "a restarted kubelet could not rebuild the volume from its directory",
    Unresolved "unresolved-claim" "the kubelet left out a volume whose claim it could not read",
    StageSkipped "skipped-stage" "the kubelet skipped staging, since it believed the volume staged",
    StageTookEffect "unseen-stage" "a stage took effect after its caller had given up",
    PublishTookEffect "unseen-publish" "a publish took effect after its caller had given up",
    FinalErrorTookEffect "final-error-that-mounted" "a call mounted the volume and answered with a final error",
    UnpublishTookEffect "unseen-unpublish" "an unpublish took effect although its caller saw it fail",
    UnstageTookEffect "unseen-unstage" "an unstage took effect although its caller saw it fail",
    AttachTookEffect "unseen-attach" "an attach took effect although its caller saw it fail",
    DetachTookEffect "unseen-detach" "a detach took effect although its caller saw it fail",
    AttachForgotten "attach-in-flight-forgotten" "a restarted process knew nothing of an attach that was under way",
    DetachForgotten "detach-in-flight-forgotten" "a restarted process knew nothing of a detach that was under way",
    Recovered "recovered-attachment" "a restarted controller took the attachment on trust from the Node's status",
    FailedDetachReported "failed-detach-reported-attached" "the controller reported the volume as attached again after a failed detach",
    AttachmentLost "lost-attachment" "the controller's periodic check took the attachment for gone",
    ForcedOffReady "forced-detach-from-ready-node" "the controller's timer forced a detach from a Ready node",
    ForcedOffUnready "forced-detach-from-unready-node" "the controller's timer forced a detach from a node that was not Ready",
    ForcedAtOnce "forced-detach-without-timer" "a taint or a policy forced a detach",
}

use Decision::*;

/// What a completed stage or unstage makes good.
const ON_DEVICE: &[Decision] = &[
    PowerLost,
    PluginStopped,
    StagedForgotten,
    MountForgotten,
    NotReconstructed,
    StageSkipped,
    StageTookEffect,
    UnstageTookEffect,
];
/// What a completed attach or detach makes good.
const ON_ATTACHMENT: &[Decision] =
    &[AttachTookEffect, DetachTookEffect, AttachForgotten, DetachForgotten, Recovered, FailedDetachReported];
const FORCED: &[Decision] = &[ForcedOffReady, ForcedOffUnready, ForcedAtOnce];

/// Each of these leaves a mount that nobody knows of, whatever else has happened.
const FORGETTING: &[Decision] = &[StagedForgotten, MountForgotten, FinalErrorTookEffect];
/// These are common and mostly harmless, so they count only where there is nothing else.
const CIRCUMSTANCES: &[Decision] = &[PowerLost, PodRemoved, PluginStopped, Reconstructed];

#[derive(Default)]
pub struct Decisions {
    places: BTreeMap<(NodeId, Name), Place>,
    unready: BTreeSet<NodeId>,
    running: BTreeSet<PodId>,
}

/// One volume on one node.
#[derive(Default)]
struct Place {
    /// Each with the time at which it was made, and at which it was made good.
    decisions: Vec<(Decision, Time, Time)>,
    /// Every pod that has had it here.
    pods: BTreeSet<PodId>,
    /// The pods that have it mounted, as far as the kubelet was told.
    published: BTreeSet<PodId>,
    is_staged: bool,
    /// Whether the disk has left from under the staged mount, which no further stage mends.
    is_stale: bool,
    /// A stage or publish that has just taken effect, whose answer is yet to be seen.
    unanswered: Option<(Decision, Time)>,
    has_detach_failed: bool,
}

impl Decisions {
    /// The decisions that stood at the finding's place when it was found; failing that, those about
    /// the same volume on other nodes.
    pub fn behind(&self, finding: &Finding) -> BTreeSet<Decision> {
        let subject = finding.subject;
        let at = if finding.kind.is_safety() { finding.at } else { Time::NEVER };
        let is_own = |&(node, volume): &(NodeId, Name), place: &Place| {
            Some(node) == subject.node
                && match subject.volume {
                    Some(own) => own.name == volume,
                    None => subject.pod.is_some_and(|pod| place.pods.contains(&pod)),
                }
        };
        let own: Vec<_> = self.places.iter().filter(|(key, place)| is_own(key, place)).collect();
        let here = telling(finding.kind, own.iter().flat_map(|(_, place)| place.standing(at)).collect());
        if !here.is_empty() {
            return here;
        }
        let elsewhere = self.places.iter().filter(|(key, _)| own.iter().any(|(own, _)| own.1 == key.1));
        telling(finding.kind, elsewhere.flat_map(|(_, place)| place.standing(at)).collect())
    }

    fn observe_node(&mut self, node: NodeId, record: &Record, catalog: &Catalog) {
        let (now, pod) = (record.at, record.subject.pod);
        let places = self.places.range_mut((node, Name::EMPTY)..).take_while(|(key, _)| key.0 == node);
        match (record.what, record.outcome, &record.detail) {
            (What::NodeNotReady | What::NodeDeleted, ..) => _ = self.unready.insert(node),
            (What::NodeReady, ..) => _ = self.unready.remove(&node),
            (What::StartContainer, Some(Outcome::Ok), _) => self.running.extend(pod),
            (What::StopContainers, Some(Outcome::Ok), _) => _ = pod.map(|pod| self.running.remove(&pod)),
            (What::PodGone, ..) if pod.is_some_and(|pod| self.running.contains(&pod)) => places
                .filter(|(_, place)| pod.is_some_and(|pod| place.published.contains(&pod)))
                .for_each(|(_, place)| place.decide(PodRemoved, now)),
            (What::PoweredOff, ..) => places.for_each(|(_, place)| {
                place.published.iter().for_each(|pod| _ = self.running.remove(pod));
                place.lose_power(now);
            }),
            (What::ProcessStopped, ..) => {
                for (_, place) in places.filter(|(_, place)| place.is_staged) {
                    place.decide(
                        if record.source == Source::Kubelet { StagedForgotten } else { PluginStopped },
                        now,
                    );
                }
            }
            (What::NodeStatusUpdate, Some(Outcome::Started), Detail::NodeStatus { added, .. })
                if record.source == Source::Controller =>
            {
                let is_added = |name| added.iter().any(|&volume| catalog.volumes[volume].name == name);
                places
                    .filter(|(key, place)| place.has_detach_failed && is_added(key.1))
                    .for_each(|(_, place)| place.decide(FailedDetachReported, now));
            }
            _ => {}
        }
    }
}

/// Leaves out the decisions that another makes beside the point, so that one bug is one cause however
/// the cluster came to it.
fn telling(kind: FindingKind, mut decisions: BTreeSet<Decision>) -> BTreeSet<Decision> {
    use FindingKind::{DetachedWhileMounted, MountLostUnderContainer, TwoWriters};
    let first_of = |among: &[Decision]| among.iter().copied().find(|own| decisions.contains(own));
    let (forced, forgetting) = (first_of(FORCED), first_of(FORGETTING));
    let sufficient = match kind {
        DetachedWhileMounted | MountLostUnderContainer | TwoWriters => forced.or(forgetting),
        _ => forgetting.or(forced),
    };
    if let Some(decision) = sufficient {
        return [decision].into();
    }
    if decisions.iter().any(|own| !CIRCUMSTANCES.contains(own)) {
        decisions.retain(|own| !CIRCUMSTANCES.contains(own));
    }
    decisions
}

impl Sink for Decisions {
    fn accept(&mut self, record: &Record, catalog: &Catalog) {
        let Some(node) = record.subject.node else { return };
        match record.subject.volume {
            None => self.observe_node(node, record, catalog),
            Some(volume) if record.what == What::VolumeUnresolved => {
                // The kubelet cannot name the volume behind a claim that it could not read. Only one
                // that has restarted can have that volume mounted without wanting it.
                let is_its = |place: &Place| record.subject.pod.is_some_and(|pod| place.pods.contains(&pod));
                self.places
                    .iter_mut()
                    .filter(|(key, place)| key.0 == node && key.1 != volume.name && is_its(place))
                    .filter(|(_, place)| {
                        place.standing(Time::NEVER).any(|own| own == Reconstructed || own == StagedForgotten)
                    })
                    .for_each(|(_, place)| place.decide(Unresolved, record.at));
            }
            Some(volume) if volume.id.is_some() || self.places.contains_key(&(node, volume.name)) => {
                let is_ready = !self.unready.contains(&node);
                self.places.entry((node, volume.name)).or_default().observe(record, is_ready);
            }
            Some(_) => {}
        }
    }
}

impl Place {
    fn observe(&mut self, record: &Record, is_node_ready: bool) {
        let (now, pod) = (record.at, record.subject.pod);
        self.pods.extend(pod);
        let was_interrupted = record.error().is_some_and(|error| **error == Failure::Interrupted);
        match (record.what, record.outcome, &record.detail) {
            (What::DeviceMounted, ..) => {
                self.is_staged = true;
                self.make_good(if self.is_stale { &[] } else { ON_DEVICE }, now);
            }
            (What::UnmountDevice, Some(Outcome::Ok), _) => {
                (self.is_staged, self.is_stale) = (false, false);
                self.make_good(ON_DEVICE, now);
                self.make_good(FORCED, now);
                self.make_good(&[Reconstructed, Unresolved, FinalErrorTookEffect], now);
            }
            (What::MountVolume, Some(Outcome::Ok), _) => {
                self.published.extend(pod);
                self.make_good(&[Reconstructed, Unresolved, UnpublishTookEffect], now);
                if self.published.len() == self.pods.len() {
                    self.make_good(&[PublishTookEffect, FinalErrorTookEffect], now);
                }
            }
            (What::UnmountVolume, Some(Outcome::Ok), _) => {
                pod.map(|pod| self.published.remove(&pod));
                self.make_good(&[PodRemoved, PublishTookEffect, UnpublishTookEffect], now);
            }
            (What::MountVolume, Some(Outcome::Failed), _)
                if record.error().is_some_and(|error| is_final(error)) =>
            {
                if let Some((decision, _)) = self.unanswered.take().filter(|&(_, at)| at == now) {
                    self.make_good(&[decision], now);
                    self.decide(FinalErrorTookEffect, now);
                }
            }
            (What::MountVolume, ..) if was_interrupted && !self.is_staged => self.decide(MountForgotten, now),
            (What::ReconstructVolume, Some(outcome @ (Outcome::Ok | Outcome::Failed)), _) => {
                self.make_good(&[StagedForgotten, MountForgotten], now);
                self.decide(if outcome == Outcome::Ok { Reconstructed } else { NotReconstructed }, now);
            }
            (What::MountDeviceSkipped, ..) if !self.is_staged => self.decide(StageSkipped, now),
            (What::DiskDetached, ..) => self.is_stale = self.is_staged,
            (What::CallTookEffect, _, Detail::Call { call }) => {
                let Some(decision) = took_effect(*call) else { return };
                self.decide(decision, now);
                self.is_staged =
                    (self.is_staged || decision == StageTookEffect) && decision != UnstageTookEffect;
                self.unanswered =
                    matches!(decision, StageTookEffect | PublishTookEffect).then_some((decision, now));
            }
            (What::AttachVolume | What::DetachVolume, Some(Outcome::Ok), _) => {
                self.has_detach_failed = false;
                self.make_good(ON_ATTACHMENT, now);
                if record.what == What::AttachVolume {
                    self.make_good(&[AttachmentLost], now);
                }
            }
            (What::AttachVolume, ..) if was_interrupted => self.decide(AttachForgotten, now),
            (What::DetachVolume, ..) if was_interrupted => self.decide(DetachForgotten, now),
            (What::DetachVolume, _, Detail::Failed { stage: Stage::Detach, .. }) => {
                self.has_detach_failed = true
            }
            (What::DetachVolume, _, Detail::Forced { force })
                if self.is_staged || !self.published.is_empty() =>
            {
                let decision = match force {
                    Force::Timeout if is_node_ready => ForcedOffReady,
                    Force::Timeout => ForcedOffUnready,
                    Force::OutOfService | Force::Policy => ForcedAtOnce,
                };
                self.decide(decision, now);
            }
            (What::AttachmentRecovered, _, Detail::Believed { uncertain: false }) => {
                self.decide(Recovered, now)
            }
            (What::AttachmentLost, ..) => self.decide(AttachmentLost, now),
            _ => {}
        }
    }

    /// Whatever was wrong with the node's mounts has gone with them.
    fn lose_power(&mut self, now: Time) {
        self.make_good(&ON_DEVICE[1..], now);
        self.make_good(FORCED, now);
        self.make_good(&[PodRemoved, Reconstructed, PublishTookEffect, UnpublishTookEffect], now);
        self.make_good(FORGETTING, now);
        self.is_stale = false;
        if std::mem::take(&mut self.is_staged) || !self.published.is_empty() {
            self.decide(PowerLost, now);
        }
        self.published.clear();
    }

    fn decide(&mut self, decision: Decision, now: Time) {
        if !self.standing(Time::NEVER).any(|own| own == decision) {
            self.decisions.push((decision, now, Time::NEVER));
        }
    }

    fn make_good(&mut self, decisions: &[Decision], now: Time) {
        for (_, _, until) in self.decisions.iter_mut().filter(|(own, ..)| decisions.contains(own)) {
            *until = now.min(*until);
        }
    }

    fn standing(&self, at: Time) -> impl Iterator<Item = Decision> {
        self.decisions
            .iter()
            .filter(move |(_, from, until)| (*from..=*until).contains(&at))
            .map(|entry| entry.0)
    }
}

/// Whether the driver said that it had done nothing.
fn is_final(error: &Failure) -> bool {
    *error.root() == Failure::Injected && !error.code().is_some_and(|code| code.is_uncertain())
}

fn took_effect(call: What) -> Option<Decision> {
    Some(match call {
        What::NodeStageVolume => StageTookEffect,
        What::NodePublishVolume => PublishTookEffect,
        What::NodeUnpublishVolume => UnpublishTookEffect,
        What::NodeUnstageVolume => UnstageTookEffect,
        What::ControllerPublishVolume | What::CloudAttach => AttachTookEffect,
        What::ControllerUnpublishVolume | What::CloudDetach => DetachTookEffect,
        _ => return None,
    })
}
