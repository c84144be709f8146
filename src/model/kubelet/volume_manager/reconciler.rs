//! The reconciler's pass. It only starts operations, and never waits for one.

use super::VolumeManager;
use super::decisions::{self, Beliefs, Decision};
use crate::engine::Purpose;
use crate::ids::{PodId, RecordId};
use crate::model::api::Node;
use crate::model::env::Race;
use crate::model::kubelet::plugins::find_plugin;
use crate::model::kubelet::{Context, VolumeKey};
use crate::model::record::{Detail, Outcome, Record, Source, Stage, Subject, VolumeRef, What};

use crate::model::settings::Settings;

const FIRST_POD: Purpose = Race::FirstPod.purpose();

impl VolumeManager {
    /// Upstream's `reconcile`, over these volumes.
    pub(super) fn reconcile(&mut self, cx: &mut Context, node: Option<&Node>, keys: &[VolumeKey]) {
        // Unmount first, so that a volume leaves its old pod before it reaches the new one.
        for &key in keys {
            self.unmount_volumes(cx, node, key);
        }
        for &key in keys {
            self.mount_or_attach_volumes(cx, node, key);
        }
        for &key in keys {
            self.unmount_detach_devices(cx, node, key);
        }
        self.continue_reconstruction(cx);
    }

    fn unmount_volumes(&mut self, cx: &mut Context, node: Option<&Node>, key: VolumeKey) {
        for position in self.visits(cx.env, key).mounts {
            let mount = self.actual.mounts(key)[position];
            let decision = self.decide(cx, node, key, |beliefs| {
                decisions::unmount_volume(key, &mount, beliefs)
            });
            if decision.operation().is_some()
                && !new_unmounter(cx, mount.pod, mount.volume, mount.cause)
            {
                // The operation never reaches the table, so it has no backoff and fails at every pass.
                self.changes.note_flag(key);
                continue;
            }
            self.carry_out(cx, key, decision);
        }
    }

    fn mount_or_attach_volumes(&mut self, cx: &mut Context, node: Option<&Node>, key: VolumeKey) {
        let mut pods = self.visits(cx.env, key).wanted;
        let first = self.first_pod(cx, node, key, &pods);
        let before_first = pods.partition_point(|&index| index < first);
        pods.rotate_left(before_first);
        for (turn, index) in pods.into_iter().enumerate() {
            if turn > 0 && self.are_mounts_queued(cx.env, key) {
                break;
            }
            let settings = cx.settings;
            let decision = self.decide(cx, node, key, |beliefs| {
                decide_mount(key, index, beliefs, settings)
            });
            self.carry_out(cx, key, decision);
        }
    }

    /// Upstream walks a Go map of the volume's pods, and the first that starts an operation may shut
    /// the others out. The seed is asked only if two would start one, so an idle pass draws nothing.
    fn first_pod(
        &self,
        cx: &mut Context,
        node: Option<&Node>,
        key: VolumeKey,
        visited: &[usize],
    ) -> usize {
        if visited.len() < 2 {
            return 0;
        }
        let beliefs = self.beliefs(cx.env.decider(cx.process()), node);
        let starts = |&&index: &&usize| {
            matches!(
                decide_mount(key, index, &beliefs, cx.settings),
                Decision::Start(_)
            )
        };
        if visited.iter().filter(starts).nth(1).is_none() {
            return 0;
        }
        let (address, pods) = (key.address(&cx.env.catalog), self.desired.pods(key).len());
        cx.env.choices.first_in_go_map(FIRST_POD, address, pods)
    }

    fn unmount_detach_devices(&mut self, cx: &mut Context, node: Option<&Node>, key: VolumeKey) {
        let settings = cx.settings;
        let decision = self.decide(cx, node, key, |beliefs| {
            decisions::unmount_detach_device(key, beliefs, settings)
        });
        self.carry_out(cx, key, decision);
    }

    pub(super) fn carry_out(&mut self, cx: &mut Context, key: VolumeKey, decision: Decision) {
        match decision {
            Decision::Start(operation) => {
                self.pending
                    .start(cx.env.now(), operation.table_key(), operation.name());
                self.executor.start(cx, operation);
            }
            Decision::MarkDetached => self.mark_detached(cx, key),
            Decision::Wait(_) | Decision::Nothing => {}
        }
    }

    fn mark_detached(&mut self, cx: &mut Context, key: VolumeKey) {
        let attached = self.actual.volume(key).expect("the decision was about it");
        assert!(
            attached.pods.is_empty(),
            "a volume that a pod has is let go"
        );
        let mut cause = attached.cause;
        if key.shared().is_some() {
            let subject = Subject::node(cx.node()).volume(attached.volume);
            let record = Record::new(Source::Kubelet, What::VolumeForgotten, subject);
            cause = cx.env.emit(record.because(cause));
            self.last_detached = Some(cause);
        }
        self.actual.mark_volume_as_detached(key, cause);
    }
}

/// `pod` is a position among those that want the volume.
pub(super) fn decide_mount(
    key: VolumeKey,
    pod: usize,
    beliefs: &Beliefs,
    settings: &Settings,
) -> Decision {
    let volume = beliefs.desired.volume(key).expect("a pod wants it");
    decisions::mount_or_attach_volume(key, volume, &volume.pods[pod], beliefs, settings)
}

/// Upstream builds the plugin's unmounter before it asks whether the operation may start. It is
/// false if that failed.
pub(super) fn new_unmounter(
    cx: &mut Context,
    pod: PodId,
    volume: VolumeRef,
    cause: RecordId,
) -> bool {
    let Err(error) = find_plugin(volume).new_unmounter(cx, pod, volume) else {
        return true;
    };
    let subject = Subject::node(cx.node()).pod(pod).volume(volume);
    let record = Record::new(Source::Kubelet, What::UnmountVolume, subject);
    let attempt = cx.env.begin(record.because(cause));
    let detail = Detail::Failed {
        stage: Stage::NewUnmounter,
        error,
    };
    cx.env.emit(attempt.close(Outcome::Failed).detail(detail));
    false
}
