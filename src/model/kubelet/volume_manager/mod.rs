//! The volume manager: both states of the world, and the two loops that fill and reconcile them.
//!
//! The rules are in [`decisions`], and the pass that follows them in [`reconciler`].

mod actual_state;
mod changes;
mod decisions;
mod desired_state;
mod loops;
mod pod_list;
mod pod_queries;
mod populator;
mod prefetch;
mod reconciler;
mod reconstruction;
mod results;
mod visits;
mod volume_map;

use std::sync::Arc;

pub use actual_state::{ActualStateOfWorld, AttachedVolume, MountState, MountedPod};
pub use changes::Changes;
pub use decisions::{Decision, device_state_after_failed_mount, state_after_failed_mount};
pub use desired_state::{DesiredStateOfWorld, PodToMount, VolumeToMount};
pub use populator::PodVolumes;

use super::operations::{Input, OperationExecutor, OperationId};
use super::{Context, Event, Neighbours, VolumeKey};

use crate::ids::{PodId, RecordId, VolumeId};
use crate::model::api::{Node, VolumeList};
use crate::model::env::{Decider, LoopKind, SleepingLoop};
use crate::model::operations::{OperationTable, Waits};
use crate::model::record::Source;
use crate::model::settings::Settings;
use decisions::Beliefs;
use populator::Populator;
use reconstruction::Reconstruction;
use visits::Visits;

#[derive(Clone)]
pub struct VolumeManager {
    settings: Arc<Settings>,
    desired: DesiredStateOfWorld,
    actual: ActualStateOfWorld,
    pending: OperationTable<VolumeKey>,
    executor: OperationExecutor,
    waits: Waits<VolumeKey>,
    populator: Populator,
    reconstruction: Reconstruction,
    /// Whether the kubelet has listed its pods.
    has_pods: bool,
    /// The record of the last volume that it let go of.
    last_detached: Option<RecordId>,
    /// What the two states do not note themselves, such as the end of an operation.
    changes: Changes,
    populator_loop: SleepingLoop<PodId, Event>,
    reconciler_loop: SleepingLoop<VolumeKey, Event>,
}

impl VolumeManager {
    /// `started` is the record of a restart, and None at time 0.
    pub fn start(cx: &mut Context, settings: Arc<Settings>, started: Option<RecordId>) -> Self {
        let periods = &cx.settings.kubelet;
        let mut manager = Self {
            settings: settings.clone(),
            desired: DesiredStateOfWorld::default(),
            actual: ActualStateOfWorld::default(),
            pending: OperationTable::new(settings),
            executor: OperationExecutor::default(),
            waits: Waits::new(Source::Kubelet),
            populator: Populator::default(),
            reconstruction: Reconstruction::default(),
            has_pods: false,
            last_detached: None,
            changes: Changes::default(),
            populator_loop: loops::start(
                cx,
                LoopKind::Populator,
                Event::PopulatorTick,
                periods.populator_period,
            ),
            reconciler_loop: loops::start(
                cx,
                LoopKind::Reconciler,
                Event::ReconcilerTick,
                periods.reconciler_period,
            ),
        };
        manager.begin_reconstruction(cx, started);
        manager.revisit_all(cx);
        manager
    }

    pub fn desired(&self) -> &DesiredStateOfWorld {
        &self.desired
    }

    pub fn actual(&self) -> &ActualStateOfWorld {
        &self.actual
    }

    pub fn pending(&self) -> &OperationTable<VolumeKey> {
        &self.pending
    }

    pub fn executor(&self) -> &OperationExecutor {
        &self.executor
    }

    pub fn reconstruction(&self) -> &Reconstruction {
        &self.reconstruction
    }

    /// What a pass would decide about a volume now: for each mount, for each pod that wants it, and
    /// for its device. `node` is the kubelet's cached Node.
    pub fn decisions<'a>(
        &'a self,
        decider: Decider<'a>,
        node: Option<&'a Node>,
        key: VolumeKey,
    ) -> impl Iterator<Item = (Option<PodId>, Decision)> + 'a {
        self.decisions_of(self.all_visits(key), decider, node, key)
    }

    fn decisions_of<'a>(
        &'a self,
        visits: Visits,
        decider: Decider<'a>,
        node: Option<&'a Node>,
        key: VolumeKey,
    ) -> impl Iterator<Item = (Option<PodId>, Decision)> + 'a {
        let beliefs = self.beliefs(decider, node);
        let unmounts = visits.mounts.into_iter().map(move |position| {
            let mount = &self.actual.mounts(key)[position];
            (
                Some(mount.pod),
                decisions::unmount_volume(key, mount, &beliefs),
            )
        });
        let mounts = visits.wanted.into_iter().map(move |position| {
            let decision = reconciler::decide_mount(key, position, &beliefs, &self.settings);
            (Some(self.desired.pods(key)[position].pod), decision)
        });
        let device = (
            None,
            decisions::unmount_detach_device(key, &beliefs, &self.settings),
        );
        let all = unmounts.chain(mounts).chain([device]);
        all.filter(|(_, decision)| !matches!(decision, Decision::Nothing))
    }

    /// Whether a wanted volume waits for the node status to list it in use.
    pub fn awaits_report(&self, key: VolumeKey) -> bool {
        self.desired
            .volume(key)
            .is_some_and(|volume| !decisions::is_reported_in_use(volume, &self.settings))
    }

    pub fn advance_operation(
        &mut self,
        cx: &mut Context,
        neighbours: Neighbours,
        id: OperationId,
        input: Input,
    ) {
        if let Some(finished) = self
            .executor
            .advance(cx, neighbours, &mut self.actual, id, input)
        {
            self.operation_complete(cx, finished);
        }
    }

    /// Upstream's `GetVolumesInUse`: the attachable volumes of both states, in order. None while the
    /// actual state cannot be trusted.
    pub fn volumes_in_use(&self) -> Option<VolumeList> {
        let handshake = &self.settings.handshake;
        if handshake.waits_for_reconstruction && !self.reconstruction.is_done() {
            return None;
        }
        let mut in_use: VolumeList = self
            .desired
            .attachable_volumes()
            .map(|(id, _)| id)
            .collect();
        for (id, attached) in self.actual.attachable_volumes() {
            if handshake.in_use_includes_attached || attached.device.may_be_mounted() {
                in_use.push(id);
            }
        }
        in_use.sort_unstable();
        in_use.dedup();
        Some(in_use)
    }

    /// Upstream's `MarkVolumesAsReportedInUse`.
    pub fn mark_volumes_as_reported_in_use(&mut self, listed: &[VolumeId]) {
        for key in self.desired.mark_volumes_reported_in_use(listed) {
            self.pending.expedite(key);
        }
    }

    /// The volumes that no pod wants, and that are or may be staged.
    pub fn unwanted_staged(&self) -> usize {
        let staged = self
            .actual
            .volumes()
            .filter(|(_, volume)| volume.device.may_be_mounted());
        staged
            .filter(|&(key, _)| self.desired.volume(key).is_none())
            .count()
    }

    pub fn last_detached(&self) -> Option<RecordId> {
        self.last_detached
    }

    /// The kubelet's cached Node has changed, which matters to the volumes that wait to be attached.
    pub fn node_changed(&mut self) {
        for (id, _) in self.desired.attachable_volumes() {
            let key = VolumeKey::Shared(id);
            if self.actual.volume(key).is_none() {
                self.pending.expedite(key);
                self.changes.note_flag(key);
            }
        }
    }

    pub fn drivers_changed(&mut self, cx: &Context) {
        let wanted: Vec<_> = self
            .desired
            .attachable_volumes()
            .map(|(id, _)| id)
            .collect();
        for id in wanted {
            if !cx.env.volumes[id].is_attachable() {
                self.desired
                    .mark_volume_as_unattachable(VolumeKey::Shared(id));
            }
        }
    }

    /// Ends the backoff of the wanted volumes whose cause of failure may have gone, if the settings
    /// ask for that.
    pub fn expedite(&mut self, applies: impl Fn(&PodToMount) -> bool) {
        for (key, volume) in self.desired.volumes() {
            if volume.pods.iter().any(&applies) && self.pending.expedite(key) {
                self.changes.note_flag(key);
            }
        }
    }

    fn beliefs<'a>(&'a self, decider: Decider<'a>, node: Option<&'a Node>) -> Beliefs<'a> {
        Beliefs {
            now: decider.env().now(),
            decider,
            desired: &self.desired,
            actual: &self.actual,
            pending: &self.pending,
            node,
            ready_to_unmount: self.ready_to_unmount(),
        }
    }
}
