//! What is known of one pod.

use smallvec::SmallVec;

use super::place::end_wait;
use super::{Moment, Work, is_deed};
use crate::ids::{Name, NodeId, VolumeId};
use crate::model::record::{Belief, Detail, Error, Outcome, Record, Source, WaitReason, What};

#[derive(Clone, Default)]
pub struct PodEntry {
    pub node: Option<NodeId>,
    /// The last thing that happened to it or to one of its volumes.
    pub last: Moment,
    /// Its disks and shares.
    pub uses: SmallVec<[Use; 1]>,
    /// Its containers, its worker's waits, and the volumes that are its alone.
    pub work: Work,
    /// The volume whose claim the kubelet cannot resolve, and why.
    pub unresolved: Option<(Name, Error)>,
    /// The running kubelet has learnt of it.
    pub is_seen: bool,
    /// Its containers were started and have not been stopped, or so it was when the machine went off.
    pub has_containers: bool,
    /// Its containers have started or stopped, and only the kubelet's report is awaited.
    pub is_unreported: bool,
    /// The kubelet keeps its object until its volumes are gone.
    pub is_deletion_held: bool,
}

/// A pod's part in a disk or a share, as its kubelet sees it.
#[derive(Clone, Copy)]
pub struct Use {
    pub volume: VolumeId,
    /// Whether all pods of the node share one entry for it, and so one operation at a time.
    pub is_shared: bool,
    pub mounted: Belief,
    pub wait: Option<WaitReason>,
}

impl PodEntry {
    pub(super) fn observe(&mut self, record: &Record) {
        if is_deed(record) {
            self.last = (record.at, Some(record.id));
        }
        let volume = record.subject.volume;
        match volume.and_then(|volume| volume.id) {
            Some(id) => self.observe_use(record, id),
            None => self.work.observe(record),
        }
        let name = volume.map(|volume| volume.outer);
        match (record.what, record.outcome) {
            (What::PodSeen, _) => self.is_seen = true,
            (What::VolumeUnresolved, _) => self.unresolved = name.zip(record.error().cloned()),
            (What::VolumeWanted, _) if record.source == Source::Kubelet => {
                self.unresolved.take_if(|(own, _)| Some(*own) == name);
            }
            (What::StartContainer, Some(Outcome::Started)) => self.unresolved = None,
            (What::StartContainer | What::StopContainers, Some(Outcome::Ok)) => {
                self.has_containers = record.what == What::StartContainer;
                self.is_unreported = true;
            }
            (What::PodRunning | What::ContainerExited, _) => self.is_unreported = false,
            (What::PodDeleted, _) => {
                self.is_unreported = false;
                self.work.forget_failures();
            }
            (What::DeletionHeld | What::WaitForUnmount, _) => self.is_deletion_held = true,
            _ => {}
        }
    }

    pub fn use_of(&self, volume: VolumeId) -> Option<&Use> {
        self.uses.iter().find(|own| own.volume == volume)
    }

    pub(super) fn forget_kubelet(&mut self) {
        self.work.forget(Source::Kubelet);
        self.unresolved = None;
        self.is_seen = false;
        self.is_deletion_held = false;
        for own in &mut self.uses {
            own.mounted = Belief::No;
            own.wait = None;
        }
    }

    fn observe_use(&mut self, record: &Record, volume: VolumeId) {
        let known = self.uses.iter().position(|own| own.volume == volume);
        let position = known.unwrap_or_else(|| {
            self.uses.push(Use {
                volume,
                is_shared: true,
                mounted: Belief::No,
                wait: None,
            });
            self.uses.len() - 1
        });
        if record.source != Source::Kubelet {
            return;
        }
        let own = &mut self.uses[position];
        own.is_shared = record.subject.volume.is_some_and(|volume| volume.shared);
        match record.detail {
            // The only belief that is about a pod.
            Detail::Belief { to, .. } => own.mounted = to,
            Detail::Waiting { reason } => own.wait = Some(reason),
            _ => end_wait(&mut own.wait, record),
        }
    }
}
