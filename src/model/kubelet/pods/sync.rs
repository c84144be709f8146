//! The sync of a live pod: its status, its volumes, and then its containers.

use super::{Activity, Life, Worker};
use crate::engine::Span;
use crate::ids::RecordId;
use crate::model::kubelet::plugins::is_projection_current;
use crate::model::kubelet::pod_sync_mounter::{SetUp, SetUpEnded};
use crate::model::kubelet::{Context, Services, VolumeManager, Volumes};
use crate::model::record::{Detail, Error, Reason};

/// How often a sync without a volume manager tries for the node's lock on a disk.
const LOCK_POLL: Span = Span::from_millis(100);

impl Worker {
    /// Upstream's `SyncPod`.
    pub(super) fn sync(&mut self, cx: &mut Context, services: &mut Services) {
        self.refresh_status(cx, services);
        if cx.settings.pod.syncs_finished
            && self.status.is_finished()
            && self.life == Life::Syncing
            && let Volumes::Manager(manager) = services.volumes
        {
            manager.mark_remount_required(cx, self.id(), self.cause, |_, _, source| {
                source.objects().next().is_none()
            });
        }
        if self.must_stop() || self.life > Life::Syncing {
            self.terminate(cx, services);
            return;
        }
        if !self.has_synced {
            self.has_synced = true;
            // Upstream's `makePodDataDirs`. If it fails, so does the first mount, which says why.
            let directory = cx.host().pod_dir(self.id());
            let _ = cx.host().mkdir_all(&directory);
        }
        if cx.settings.pod.cgroups {
            cx.runtime_mut().ensure_cgroup(self.id());
        }
        let Volumes::Manager(manager) = services.volumes else {
            self.set_up_volumes(cx, services, 0);
            return;
        };
        let quiet_remounts = self.reprocess(cx, manager);
        self.wait_for_attach_and_mount(cx, services);
        if let Some(remounts) = quiet_remounts {
            self.settle(cx, remounts);
        }
    }

    /// Every sync has the populator read the pod's claims again, and has its projected volumes set up
    /// again. What would change nothing is only counted; if that is everything, it gives the remounts.
    fn reprocess(&mut self, cx: &mut Context, manager: &mut VolumeManager) -> Option<u32> {
        let pod = self.id();
        let volumes = manager.pod(pod);
        let are_claims_quiet = volumes.is_processed
            && volumes.unresolved.is_none()
            && cx.are_claims_unchanged(&self.pod);
        if are_claims_quiet {
            self.count_claim_reads(cx.env, 1);
        } else {
            manager.reprocess_pod(cx, pod);
        }
        let are_files_current = self.dormancy.are_files_current(cx);
        let remounts = manager.mark_remount_required(cx, pod, self.cause, |cx, mount, source| {
            are_files_current || is_projection_current(cx, pod, mount.volume, source)
        });
        if remounts.is_some() && are_claims_quiet && cx.is_api_reachable() {
            self.dormancy.note_files_current(cx);
            remounts
        } else {
            self.dormancy.doubt_files();
            None
        }
    }

    /// Without a volume manager, the sync itself sets up the volumes from this position on.
    pub(super) fn set_up_volumes(
        &mut self,
        cx: &mut Context,
        services: &mut Services,
        from: usize,
    ) {
        let Volumes::PodSync(mounter) = services.volumes else {
            unreachable!("a worker leaves its volumes to the volume manager");
        };
        match mounter.mount_external_volumes(cx, &self.pod, from, self.cause) {
            SetUp::Done => {
                self.switch(Activity::Idle);
                self.sync_containers(cx, services, 0, false);
            }
            SetUp::Running(position) => {
                self.switch(Activity::SettingUp { position });
            }
            SetUp::Locked(position) => {
                self.switch(Activity::SettingUp { position });
                cx.timers.after(&cx.env.clock, LOCK_POLL, self.timer());
            }
            SetUp::Failed(error) => self.fail_set_up(cx, services, error, self.cause),
        }
    }

    pub fn set_up_ended(&mut self, cx: &mut Context, services: &mut Services, ended: SetUpEnded) {
        let Activity::SettingUp { position } = self.activity else {
            unreachable!("nothing interrupts a sync that sets a volume up");
        };
        match ended.result {
            Ok(()) => {
                self.cause = ended.record;
                self.set_up_volumes(cx, services, position + 1);
            }
            Err(error) => self.fail_set_up(cx, services, error, ended.record),
        }
    }

    fn fail_set_up(
        &mut self,
        cx: &mut Context,
        services: &mut Services,
        error: Error,
        record: RecordId,
    ) {
        self.raise(
            cx,
            Reason::FailedMount,
            Detail::Error {
                error: error.clone(),
            },
            record,
        );
        self.fail_sync(cx, services, error, record);
    }
}
