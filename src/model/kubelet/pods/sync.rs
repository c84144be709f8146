//! The sync of a live pod: its status, its volumes, and then its containers.

use smallvec::SmallVec;

use super::dormancy::{Settled, Writes};
use super::{Activity, Life};
use crate::ids::PodId;
use crate::model::api::{Pod, VolumeSource};
use crate::model::env::Call;
use crate::model::kubelet::{Belief, Context, Kubelet};
use crate::model::record::{Plugin, VolumeRef};

impl Kubelet {
    pub(super) fn sync(&mut self, cx: &mut Context, pod: PodId) {
        self.refresh_status(cx, pod);
        let worker = self.worker(pod);
        if worker.must_stop() || worker.life > Life::Syncing {
            return self.terminate(cx, pod);
        }
        if !std::mem::replace(&mut worker.has_synced, true) {
            // Upstream's `makePodDataDirs`. If it fails, so does the first mount, which says why.
            let directory = cx.host().pod_dir(pod);
            let _ = cx.host().mkdir_all(&directory);
        }
        if self.settings.pod.cgroups {
            cx.machine.cgroups.insert(pod);
        }
        if !self.has_volume_manager() {
            return self.set_up_volumes(cx, pod, 0);
        }
        let quiet_remounts = self.reprocess(cx, pod);
        self.wait_for_mounts(cx, pod);
        let worker = self.worker(pod);
        let was_idle = matches!(worker.activity, Activity::Idle)
            && worker.failure.is_none()
            && worker.trouble.is_none();
        if let Some(remounts) = quiet_remounts.filter(|_| was_idle && worker.is_status_sent) {
            worker.settled = Some(Settled {
                writes: Writes::now(cx),
                remounts,
            });
        }
    }

    /// Every sync has the populator read the pod's claims again, and has its projected volumes set up
    /// again. What would change nothing is only counted; if that is everything, it gives the remounts.
    fn reprocess(&mut self, cx: &mut Context, id: PodId) -> Option<u32> {
        let worker = &self.workers[&id];
        let (pod, cause) = (worker.pod.clone(), worker.cause);
        let is_reachable = cx.api.is_reachable(self.process());
        let is_unchanged = is_reachable
            && worker.files_current == Some(Writes::now(cx))
            && !cx.env.clock.is_polling();
        let mut is_quiet =
            worker.is_processed && worker.unresolved.is_none() && self.are_claims_sound(cx, &pod);
        if is_quiet {
            cx.env.costs.api_reads += 2 * pod.claims.len() as u64;
        } else {
            self.worker(id).is_processed = false;
            self.mark_pod(cx, id);
        }

        let mounted = self
            .actual
            .of_pod(id)
            .filter(|(_, mount)| mount.belief == Belief::Mounted);
        let mut remounts = 0;
        for (key, mount) in mounted
            .map(|(key, mount)| (key, *mount))
            .collect::<SmallVec<[_; 4]>>()
        {
            let Some(source) = self
                .desired
                .wanted(key, id)
                .and_then(|wanted| wanted.source.clone())
            else {
                continue;
            };
            let is_needed = match mount.volume {
                _ if mount.remount_required => true,
                VolumeRef {
                    plugin: Plugin::Csi,
                    id: Some(id),
                    ..
                } => cx.env.volumes[id].storage.republishes,
                volume if volume.plugin.is_projection() => {
                    let is_current =
                        is_unchanged || self.is_projection_current(cx, id, volume, source.get());
                    remounts += u32::from(is_current);
                    !is_current
                }
                _ => false,
            };
            is_quiet &= !is_needed;
            if let Some(mount) = self
                .actual
                .mount_mut(key, id)
                .filter(|mount| is_needed && !mount.remount_required)
            {
                (mount.remount_required, mount.cause) = (true, cause.unwrap_or(mount.cause));
                self.mark_volume(cx, key);
            }
        }
        cx.env.costs.quiet_remounts += u64::from(remounts);
        is_quiet &= is_reachable;
        self.worker(id).files_current = is_quiet.then(|| Writes::now(cx));
        is_quiet.then_some(remounts)
    }

    pub(super) fn is_projection_current(
        &self,
        cx: &mut Context,
        pod: PodId,
        volume: VolumeRef,
        source: &VolumeSource,
    ) -> bool {
        // A watch cache goes on serving what it had when the API server went away.
        (self.settings.api_volumes.cached && !cx.api.is_reachable(self.process()))
            || self
                .fetch_payload(cx, pod, source)
                .is_ok_and(|payload| cx.host().is_projection_current(pod, volume, &payload))
    }

    fn are_claims_sound(&self, cx: &Context, pod: &Pod) -> bool {
        let is_sound = |&(position, _): &(u32, _)| {
            pod.claim(position as usize)
                .and_then(|key| cx.api.claim(key))
                .is_some_and(|claim| !claim.deleting)
        };
        pod.claims.is_empty()
            || (cx.api.is_reachable(self.process())
                && !cx
                    .env
                    .faults
                    .threaten(cx.env.now(), Call::GetPersistentVolumeClaim)
                && pod.claims.iter().all(is_sound))
    }
}
