//! How a restarted kubelet learns of the mounts that it left behind.
//!
//! Every mode lists the pods' volume directories. A device mount without one, or a subPath without
//! one, is not found, and leaks.

use super::{Belief, Step, Task, VolumeKey, Wanted};
use crate::ids::{PodId, RecordId};
use crate::model::api::{Fate, Request};
use crate::model::env::{Call, Effect};
use crate::model::kubelet::plugins::PodDirectory;
use crate::model::kubelet::{Context, Event, Kubelet};
use crate::model::operations::Key;
use crate::model::record::{
    Detail, Error, Failure, Plugin, Record, Source, Subject, VolumeRef, What,
};
use crate::model::settings::{ReconstructionMode, ReconstructionTest};

#[derive(Clone, Debug, Default)]
pub struct Reconstruction {
    /// Whether the actual state can be trusted to list what is in use.
    pub is_done: bool,
    /// The scan hangs on a mount, and the reconciler with it.
    pub is_blocked: bool,
    /// Whether a periodic run is due.
    pub is_due: bool,
    node_read: NodeRead,
    /// Directories that could not be rebuilt, each owed one attempt at an unmount.
    failed: Vec<Found>,
    /// Wanted volumes that were found on disk, and become uncertain once they count as attached.
    skipped: Vec<Found>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum NodeRead {
    #[default]
    Unneeded,
    Needed,
    Sent,
}

#[derive(Clone, Copy, Debug)]
struct Found {
    key: VolumeKey,
    pod: PodId,
    volume: VolumeRef,
    record: RecordId,
}

impl Kubelet {
    /// The `uncertain` mode runs before anything else, and needs no API server.
    pub(in crate::model::kubelet) fn begin_reconstruction(&mut self, cx: &mut Context) {
        match self.settings.reconstruction.mode {
            ReconstructionMode::None => self.reconstruction.is_done = true,
            ReconstructionMode::Periodic => self.reconstruction.is_due = true,
            ReconstructionMode::Once => {}
            ReconstructionMode::Uncertain => {
                for (pod, directory) in directories(cx) {
                    match self.rebuild(cx, pod, directory, Belief::Reconstructed) {
                        Ok(found) => self.believe(cx, found, Belief::Reconstructed),
                        Err(found) => self.reconstruction.failed.push(found),
                    }
                }
                self.scan_staging(cx);
                if self.actual.entry_count() > 0 {
                    self.reconstruction.node_read = NodeRead::Needed;
                }
            }
        }
    }

    /// Until the desired state is complete, a rebuilt volume that is missing from it means nothing.
    pub(super) fn may_unmount(&self) -> bool {
        self.settings.reconstruction.mode != ReconstructionMode::Uncertain
            || (self.populator.is_ready && self.reconstruction.node_read == NodeRead::Unneeded)
    }

    /// The end of a reconciler pass.
    pub(super) fn continue_reconstruction(&mut self, cx: &mut Context) {
        let state = &mut self.reconstruction;
        match self.settings.reconstruction.mode {
            ReconstructionMode::Periodic if state.is_due && self.has_pods => {
                self.reconstruct_periodically(cx)
            }
            ReconstructionMode::Once if !state.is_done && self.populator.is_ready => {
                self.reconstruct_once(cx)
            }
            ReconstructionMode::Uncertain if state.node_read == NodeRead::Needed => {
                state.node_read = NodeRead::Sent;
                let request = Request::about_node(cx.env, self.process(), Call::GetNode, self.node);
                let (at, fate) = cx.api.send(cx.env, request);
                self.timers.at(at, Event::NodeRead(fate));
            }
            ReconstructionMode::Uncertain if state.node_read == NodeRead::Unneeded => {
                state.is_done = true;
                if self.populator.is_ready {
                    self.clean_up_failed(cx);
                }
                self.in_use_may_have_changed(cx);
            }
            _ => {}
        }
    }

    /// A rebuilt volume counts as attachable only if the Node says that it is attached.
    pub(in crate::model::kubelet) fn handle_node_read(&mut self, cx: &mut Context, fate: Fate) {
        self.reconstruction.node_read = NodeRead::Needed;
        if let Some(node) = cx.api.node(self.node).filter(|_| fate.problem.is_none()) {
            for &volume in &node.volumes_attached {
                self.actual
                    .get_mut(VolumeKey::Shared(volume))
                    .into_iter()
                    .for_each(|actual| actual.attachable = true);
            }
            (self.reconstruction.node_read, self.reconstruction.is_done) =
                (NodeRead::Unneeded, true);
        }
        self.mark_all_volumes(cx);
    }

    pub(super) fn mark_skipped_uncertain(&mut self, key: VolumeKey) {
        let Some(actual) = self.actual.get_mut(key) else {
            return;
        };
        let found: Vec<_> = self
            .reconstruction
            .skipped
            .extract_if(.., |found| found.key == key)
            .collect();
        if !found.is_empty() && actual.volume.shared {
            actual.device.get_or_insert(Belief::Reconstructed);
        }
        for Found {
            pod,
            volume,
            record,
            ..
        } in found
        {
            if self.actual.belief(key, pod).is_none() {
                self.actual
                    .set_mount(key, (pod, volume), Some(Belief::Reconstructed), record);
            }
        }
    }

    /// A directory that neither state knows enters both; the populator then drops it.
    fn reconstruct_periodically(&mut self, cx: &mut Context) {
        let Some(directories) = self.testable_directories(cx) else {
            return;
        };
        let takes_attachable =
            !self.reconstruction.is_done && self.settings.reconstruction.first_run_attachable_only;
        for (pod, directory) in directories {
            let volume = self
                .identify(cx, pod, directory)
                .unwrap_or(directory.volume());
            let key = VolumeKey::new(&cx.env.catalog.names, pod, volume);
            let attachable = volume
                .id
                .is_some_and(|id| cx.env.volumes[id].is_attachable());
            let is_wanted = self.desired.wanted(key, pod).is_some();
            let is_busy = self.table.is_pending(Key {
                pod: Some(pod),
                ..Key::whole(key)
            });
            let is_taken = if takes_attachable {
                attachable
            } else {
                !is_wanted && !is_busy
            };
            if is_taken
                && self.actual.mount(key, pod).is_none()
                && let Ok(found) = self.rebuild(cx, pod, directory, Belief::Mounted)
            {
                if !is_wanted {
                    self.desired.add(
                        key,
                        attachable,
                        Wanted {
                            pod,
                            volume,
                            source: None,
                            cause: found.record,
                        },
                    );
                }
                self.believe(cx, found, Belief::Mounted);
                self.mark_pod(cx, pod);
            }
        }
        (self.reconstruction.is_due, self.reconstruction.is_done) = (false, true);
        self.timers.after(
            &cx.env.clock,
            self.settings.reconstruction.period,
            Event::ReconstructionDue,
        );
    }

    /// An unwanted volume is believed mounted on the evidence of its directory, even after a reboot.
    fn reconstruct_once(&mut self, cx: &mut Context) {
        let Some(directories) = self.testable_directories(cx) else {
            return;
        };
        let mut unwanted: Vec<Found> = Vec::new();
        for (pod, directory) in directories {
            let is_this = |volume: VolumeRef| volume.name == directory.name;
            if self
                .actual
                .of_pod(pod)
                .any(|(_, mount)| is_this(mount.volume))
            {
                continue;
            }
            let is_wanted = self
                .desired
                .of_pod(pod)
                .any(|(_, wanted)| is_this(wanted.volume));
            let belief = if is_wanted {
                Belief::Reconstructed
            } else {
                Belief::Mounted
            };
            match self.rebuild(cx, pod, directory, belief) {
                Ok(found) if is_wanted => {
                    self.desired.mark_reported(found.key);
                    if self.settings.reconstruction.skipped_uncertain {
                        self.reconstruction.skipped.push(found);
                        self.mark_skipped_uncertain(found.key);
                    }
                    self.volume_changed(cx, found.key, Some(pod));
                }
                Ok(found) => {
                    unwanted.retain(|other| {
                        other.key != found.key || self.settings.reconstruction.records_all_pods
                    });
                    unwanted.push(found);
                }
                Err(found) => self.reconstruction.failed.push(found),
            }
        }
        for found in unwanted {
            self.believe(cx, found, Belief::Mounted);
            // The volume now counts as attached, for the pods that were skipped too.
            self.mark_skipped_uncertain(found.key);
        }
        self.scan_staging(cx);
        self.clean_up_failed(cx);
        self.reconstruction.is_done = true;
        self.in_use_may_have_changed(cx);
    }

    /// The volume directories, unless the test of one would hang.
    fn testable_directories(&mut self, cx: &mut Context) -> Option<Vec<(PodId, PodDirectory)>> {
        let directories = directories(cx);
        let mut errors = directories
            .iter()
            .filter_map(|&(pod, directory)| self.identify(cx, pod, directory).err());
        let Some(error) = errors.find(|error| error.is_blocked()) else {
            return Some(directories);
        };
        self.note_blocked(cx, Subject::node(self.node), &error, self.started);
        self.reconstruction.is_blocked = true;
        None
    }

    /// Upstream's `ConstructVolumeSpec`, with the mount test that follows it.
    pub(in crate::model::kubelet) fn identify(
        &self,
        cx: &mut Context,
        pod: PodId,
        directory: PodDirectory,
    ) -> Result<VolumeRef, Error> {
        let mut volume = directory.volume();
        let (parent, path) = (
            cx.host().volume_dir(pod, volume),
            cx.host().mount_dir(pod, volume),
        );
        let linux = &cx.machine.linux;
        let mounted = linux
            .mount_at(linux.host(), &path)
            .and_then(|mount| cx.machine.volume_of(linux.mount_view(mount)?.fs));
        let named = cx
            .api
            .find_volume(volume.name)
            .filter(|&id| cx.env.volumes[id].plugin() == volume.plugin);
        volume.id = match volume.plugin {
            Plugin::Csi => Some(cx.host().read_volume_data(&parent)?),
            // An in-tree plugin learns its disk from the mount table.
            plugin if plugin.is_in_tree_disk() => {
                Some(mounted.ok_or_else(|| Failure::NotMounted { path: path.clone() })?)
            }
            Plugin::Nfs | Plugin::Local => named.or(mounted),
            _ => None,
        };
        let Some(facts) = volume.id.map(|id| &cx.env.volumes[id]) else {
            return Ok(volume);
        };
        volume.shared = self.is_shared(facts);
        let is_tested = match self.settings.reconstruction.mount_test {
            ReconstructionTest::AllCsi => facts.is_attachable() || volume.plugin == Plugin::Csi,
            ReconstructionTest::Attachable => facts.is_attachable(),
            ReconstructionTest::None => false,
        };
        if is_tested && !cx.host().is_mounted(&path)? {
            return Err(Failure::NotMounted { path }.into());
        }
        Ok(volume)
    }

    fn rebuild(
        &mut self,
        cx: &mut Context,
        pod: PodId,
        directory: PodDirectory,
        belief: Belief,
    ) -> Result<Found, Found> {
        let mut result = self.identify(cx, pod, directory);
        let fault = cx.env.faults.hit(
            cx.env.now(),
            Call::ReconstructVolume,
            Some(self.node),
            Some(directory.name),
        );
        if fault.is_some_and(|(effect, _)| !matches!(effect, Effect::Slow { .. })) {
            result = Err(Failure::Injected.into());
        }
        let volume = result.clone().unwrap_or_else(|_| {
            let parent = cx.host().volume_dir(pod, directory.volume());
            VolumeRef {
                id: cx.host().read_volume_data(&parent).ok(),
                ..directory.volume()
            }
        });
        let record = Record::new(
            Source::Kubelet,
            What::ReconstructVolume,
            self.subject(pod).volume(volume),
        );
        let attempt = cx.env.begin(record.because(self.started));
        let key = VolumeKey::new(&cx.env.catalog.names, pod, volume);
        let mut close = |record| Found {
            key,
            pod,
            volume,
            record: cx.env.emit(record),
        };
        match result {
            Ok(_) => Ok(close(attempt.ok().detail(Detail::Believed {
                uncertain: belief != Belief::Mounted,
            }))),
            Err(error) => Err(close(attempt.failed(error))),
        }
    }

    fn believe(&mut self, cx: &mut Context, found: Found, belief: Belief) {
        let Found {
            key,
            pod,
            volume,
            record,
        } = found;
        self.believe_device(cx, key, volume, belief, record);
        self.actual
            .set_mount(key, (pod, volume), Some(belief), record);
        self.volume_changed(cx, key, Some(pod));
    }

    fn believe_device(
        &mut self,
        cx: &Context,
        key: VolumeKey,
        volume: VolumeRef,
        belief: Belief,
        record: RecordId,
    ) {
        let asks_node = self.settings.reconstruction.mode == ReconstructionMode::Uncertain
            && self.is_controller_managed();
        let attachable = !asks_node
            && volume
                .id
                .is_some_and(|id| cx.env.volumes[id].is_attachable());
        self.actual.attach(key, volume, attachable, record);
        if volume.shared {
            self.actual.set_device(key, Some(belief), record);
        }
    }

    fn scan_staging(&mut self, cx: &mut Context) {
        if !self.settings.reconstruction.scans_staging {
            return;
        }
        for id in cx.host().staged_volumes() {
            let (key, volume) = (VolumeKey::Shared(id), cx.env.catalog.volume_ref(id));
            if self.actual.get(key).is_none() {
                let record = Record::new(
                    Source::Kubelet,
                    What::ReconstructVolume,
                    Subject::node(self.node).volume(volume),
                );
                let attempt = cx.env.begin(record.because(self.started));
                let record = cx
                    .env
                    .emit(attempt.ok().detail(Detail::Believed { uncertain: true }));
                self.believe_device(cx, key, volume, Belief::Reconstructed, record);
                self.volume_changed(cx, key, None);
            }
        }
    }

    /// One attempt each, which nothing repeats since no state lists them. The device is left alone.
    fn clean_up_failed(&mut self, cx: &mut Context) {
        for Found {
            key,
            pod,
            volume,
            record,
        } in std::mem::take(&mut self.reconstruction.failed)
        {
            let is_wanted = self
                .desired
                .of_pod(pod)
                .any(|(_, wanted)| wanted.volume.name == volume.name);
            if !is_wanted && self.can_build_unmounter(cx, pod, volume, record) {
                self.try_start(
                    cx,
                    Task::new(key, Step::CleanUp, volume, record).for_pod(pod),
                );
            }
        }
    }
}

fn directories(cx: &mut Context) -> Vec<(PodId, PodDirectory)> {
    let mut directories = Vec::new();
    for uid in cx.host().pod_directories() {
        let pod = cx.api.pod_of_directory(cx.env, uid);
        directories.extend(
            cx.host()
                .volume_directories(pod)
                .into_iter()
                .map(|directory| (pod, directory)),
        );
    }
    directories
}
