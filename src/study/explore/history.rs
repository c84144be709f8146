//! Which decisions lie behind a finding.
//!
//! A record's `cause` says what prompted it, which is mostly a pod's deletion. A failure also comes
//! of what a component forgot or assumed, and that prompts nothing. So this follows each volume on
//! each node, and notes such a decision from when it is made until a later record makes it good.

use std::collections::{BTreeMap, BTreeSet};

use super::decision::Decision::{self, *};
use super::decision::{FORCED, FORGETTING, telling};
use crate::analysis::checks::Finding;
use crate::engine::Time;
use crate::ids::{Name, NodeId, PodId};
use crate::model::record::{
    Catalog, Detail, Failure, Force, Outcome, Record, Sink, Source, Stage, What,
};

/// What a completed stage or unstage makes good.
const ON_DEVICE: &[Decision] = &[
    PowerLost,
    PluginStopped,
    StagedForgotten,
    MountForgotten,
    FinalErrorBelieved,
    NotReconstructed,
    StageSkipped,
    StageTookEffect,
    UnstageTookEffect,
];
/// What a completed attach or detach makes good.
const ON_ATTACHMENT: &[Decision] = &[
    AttachTookEffect,
    DetachTookEffect,
    AttachForgotten,
    DetachForgotten,
    Recovered,
    FailedDetachReported,
    Withdrawn,
];
#[derive(Default)]
pub struct History {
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
    /// Whether a stage has been tried, and may yet take effect.
    is_staging: bool,
    /// Whether the disk has left from under the staged mount, which no further stage mends.
    is_stale: bool,
    /// A stage or publish that has just taken effect, whose answer is yet to be seen.
    unanswered: Option<(Decision, Time)>,
    has_detach_failed: bool,
    /// Whether the Node's `volumesInUse` lists it.
    is_in_use: bool,
}

impl History {
    /// The decisions that stood at the finding's place when it was found; failing that, those about
    /// the same volume on other nodes.
    pub fn behind(&self, finding: &Finding) -> BTreeSet<Decision> {
        let subject = finding.subject;
        let at = if finding.kind.is_safety() {
            finding.at
        } else {
            Time::NEVER
        };
        let is_own = |&(node, volume): &(NodeId, Name), place: &Place| {
            Some(node) == subject.node
                && match subject.volume {
                    Some(own) => own.name == volume,
                    None => subject.pod.is_some_and(|pod| place.pods.contains(&pod)),
                }
        };
        let own: Vec<_> = self
            .places
            .iter()
            .filter(|(key, place)| is_own(key, place))
            .collect();
        let elsewhere: Vec<_> = self
            .places
            .iter()
            .filter(|(key, _)| own.iter().any(|(own, _)| own.1 == key.1))
            .collect();
        // A later pod may have made good what left a lasting finding behind.
        let looks = [(&own, at), (&own, finding.at), (&elsewhere, at)].into_iter();
        looks
            .map(|(places, at)| {
                telling(
                    finding.kind,
                    places.iter().flat_map(|(_, place)| place.standing(at)),
                )
            })
            .find(|decisions| !decisions.is_empty())
            .unwrap_or_default()
    }

    fn observe_node(&mut self, node: NodeId, record: &Record, catalog: &Catalog) {
        let (now, pod) = (record.at, record.subject.pod);
        let places = self
            .places
            .range_mut((node, Name::EMPTY)..)
            .take_while(|(key, _)| key.0 == node);
        match (record.what, record.outcome, &record.detail) {
            (What::NodeNotReady | What::NodeDeleted, ..) => _ = self.unready.insert(node),
            (What::NodeReady, ..) => _ = self.unready.remove(&node),
            (What::StartContainer, Some(Outcome::Ok), _) => self.running.extend(pod),
            (What::StopContainers, Some(Outcome::Ok), _) => {
                _ = pod.map(|pod| self.running.remove(&pod))
            }
            (What::PodGone, ..) if pod.is_some_and(|pod| self.running.contains(&pod)) => places
                .filter(|(_, place)| pod.is_some_and(|pod| place.published.contains(&pod)))
                .for_each(|(_, place)| place.decide(PodRemoved, now)),
            (What::PoweredOff, ..) => places.for_each(|(_, place)| {
                place
                    .published
                    .iter()
                    .for_each(|pod| _ = self.running.remove(pod));
                place.lose_power(now);
            }),
            (What::ProcessStopped, ..) => places.for_each(|(_, place)| match record.source {
                Source::Kubelet if place.is_staging || place.has(StageTookEffect) => {
                    place.decide(MountForgotten, now)
                }
                Source::Kubelet if place.is_staged => place.decide(StagedForgotten, now),
                Source::Node if place.is_staged => place.decide(PluginStopped, now),
                _ => {}
            }),
            (What::NodeStatusUpdate, Some(Outcome::Ok), Detail::NodeStatus { added, removed }) => {
                let changes = added
                    .iter()
                    .map(|id| (id, true))
                    .chain(removed.iter().map(|id| (id, false)));
                for (&volume, is_listed) in changes {
                    let place = self
                        .places
                        .entry((node, catalog.volumes[volume].name))
                        .or_default();
                    place.observe_status(record.source, is_listed, now);
                }
            }
            _ => {}
        }
    }
}

impl Sink for History {
    fn accept(&mut self, record: &Record, catalog: &Catalog) {
        let Some(node) = record.subject.node else {
            return;
        };
        match record.subject.volume {
            None => self.observe_node(node, record, catalog),
            Some(volume) if record.what == What::VolumeUnresolved => {
                // The kubelet cannot name the volume behind a claim that it could not read. Only one
                // that has restarted can have that volume mounted without wanting it.
                let is_its = |place: &Place| {
                    record
                        .subject
                        .pod
                        .is_some_and(|pod| place.pods.contains(&pod))
                };
                self.places
                    .iter_mut()
                    .filter(|(key, place)| key.0 == node && key.1 != volume.name && is_its(place))
                    .filter(|(_, place)| place.has(Reconstructed) || place.has(StagedForgotten))
                    .for_each(|(_, place)| place.decide(Unresolved, record.at));
            }
            // A pod's own volumes are many, and of no interest until a kubelet restarts.
            Some(volume)
                if volume.id.is_some()
                    || record.what == What::ReconstructVolume
                    || self.places.contains_key(&(node, volume.name)) =>
            {
                let is_ready = !self.unready.contains(&node);
                self.places
                    .entry((node, volume.name))
                    .or_default()
                    .observe(record, is_ready);
            }
            Some(_) => {}
        }
    }
}

impl Place {
    fn observe(&mut self, record: &Record, is_node_ready: bool) {
        let (now, pod) = (record.at, record.subject.pod);
        self.pods.extend(pod);
        let was_interrupted = record
            .error()
            .is_some_and(|error| **error == Failure::Interrupted);
        match (record.what, record.outcome, &record.detail) {
            (What::DeviceMounted, ..) => {
                (self.is_staged, self.is_staging) = (true, false);
                self.make_good(if self.is_stale { &[] } else { ON_DEVICE }, now);
            }
            (What::UnmountDevice, Some(Outcome::Ok), _) => {
                (self.is_staged, self.is_staging, self.is_stale) = (false, false, false);
                self.make_good(ON_DEVICE, now);
                self.make_good(FORCED, now);
                self.make_good(&[Reconstructed, Unresolved, FinalErrorTookEffect], now);
            }
            (What::MountVolume, Some(Outcome::Ok), _) => {
                self.published.extend(pod);
                self.make_good(&[Reconstructed, Unresolved, UnpublishTookEffect], now);
                if self.published.len() == self.pods.len() {
                    self.make_good(
                        &[PublishTookEffect, FinalErrorTookEffect, FinalErrorBelieved],
                        now,
                    );
                }
            }
            (What::UnmountVolume, Some(Outcome::Ok), _) => {
                pod.map(|pod| self.published.remove(&pod));
                self.make_good(&[PodRemoved, PublishTookEffect, UnpublishTookEffect], now);
                self.make_good(
                    if self.is_staged {
                        &[]
                    } else {
                        &[Reconstructed]
                    },
                    now,
                );
            }
            (What::MountVolume, Some(Outcome::Started), _) => self.is_staging = !self.is_staged,
            (What::MountVolume, _, Detail::Failed { stage, error }) if is_final(error) => {
                let is_mounted = match stage {
                    Stage::MountDevice => self.is_staged,
                    _ => self.has(PublishTookEffect) || self.has(Reconstructed),
                };
                match self.unanswered.take().filter(|&(_, at)| at == now) {
                    Some((decision, _)) => {
                        self.make_good(&[decision], now);
                        self.decide(FinalErrorTookEffect, now);
                    }
                    None if is_mounted => self.decide(FinalErrorBelieved, now),
                    None => {}
                }
            }
            (What::ReconstructVolume, Some(outcome @ (Outcome::Ok | Outcome::Failed)), _) => {
                self.make_good(
                    if self.is_stale {
                        &[]
                    } else {
                        &[StagedForgotten, MountForgotten]
                    },
                    now,
                );
                self.decide(
                    if outcome == Outcome::Ok {
                        Reconstructed
                    } else {
                        NotReconstructed
                    },
                    now,
                );
            }
            (What::MountDeviceSkipped, ..) if !self.is_staged => self.decide(StageSkipped, now),
            (What::DiskDetached, ..) => self.is_stale = self.is_staged,
            (What::CallTookEffect, _, Detail::Call { call }) => {
                let Some(decision) = took_effect(*call) else {
                    return;
                };
                self.decide(decision, now);
                self.is_staged = (self.is_staged || decision == StageTookEffect)
                    && decision != UnstageTookEffect;
                self.unanswered = matches!(decision, StageTookEffect | PublishTookEffect)
                    .then_some((decision, now));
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
            (
                What::DetachVolume,
                _,
                Detail::Failed {
                    stage: Stage::Detach,
                    ..
                },
            ) => self.has_detach_failed = true,
            // Once the timer is out, even the detach of a volume that the node has let go is called forced.
            (What::DetachVolume, _, Detail::Forced { force }) if self.is_in_use => {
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

    /// The kubelet writes `volumesInUse`, and the controller `volumesAttached`.
    fn observe_status(&mut self, writer: Source, is_listed: bool, now: Time) {
        match (writer, is_listed) {
            (Source::Kubelet, _) => self.is_in_use = is_listed,
            (_, false) => self.decide(Withdrawn, now),
            (_, true) => {
                self.make_good(&[Withdrawn], now);
                if self.has_detach_failed {
                    self.decide(FailedDetachReported, now);
                }
            }
        }
    }

    /// Whatever was wrong with the node's mounts has gone with them.
    fn lose_power(&mut self, now: Time) {
        self.make_good(&ON_DEVICE[1..], now);
        self.make_good(FORCED, now);
        self.make_good(
            &[
                PodRemoved,
                Reconstructed,
                PublishTookEffect,
                UnpublishTookEffect,
            ],
            now,
        );
        self.make_good(FORGETTING, now);
        (self.is_staging, self.is_stale) = (false, false);
        if std::mem::take(&mut self.is_staged) || !self.published.is_empty() {
            self.decide(PowerLost, now);
        }
        self.published.clear();
    }

    fn decide(&mut self, decision: Decision, now: Time) {
        if !self.has(decision) {
            self.decisions.push((decision, now, Time::NEVER));
        }
    }

    fn make_good(&mut self, decisions: &[Decision], now: Time) {
        for (_, _, until) in self
            .decisions
            .iter_mut()
            .filter(|(own, ..)| decisions.contains(own))
        {
            *until = now.min(*until);
        }
    }

    fn has(&self, decision: Decision) -> bool {
        self.standing(Time::NEVER).any(|own| own == decision)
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
    error
        .code()
        .map_or(*error == Failure::Injected, |code| !code.is_uncertain())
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
