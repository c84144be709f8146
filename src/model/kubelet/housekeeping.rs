//! Housekeeping: what is left of pods that are over. It never unmounts and has no backoff, so its
//! errors repeat at every round.

use super::{Activity, Context, Kubelet, Life};
use crate::engine::Span;
use crate::ids::{Name, PodId};
use crate::model::record::{Detail, Error, OrphanProblem, Record, Source, Subject, What};
use crate::model::settings::OrphanVolumes;

/// What `HandlePodCleanups` gives the containers of a pod that it has never seen, whatever their own grace.
const ORPHAN_GRACE: Span = Span::from_secs(1);

impl Kubelet {
    pub(super) fn wake_housekeeping(&mut self, cx: &Context) {
        self.housekeeping.wake(&cx.env.clock, &mut self.timers);
    }

    pub(super) fn housekeeping_tick(&mut self, cx: &mut Context) {
        if self.has_pods
            && self.main_loop.blocked.is_none()
            && let Err(error) = self.housekeeping_pass(cx)
        {
            self.note_blocked(cx, Subject::node(self.node), &error, None);
            self.rouse_all(cx.env);
            self.main_loop.blocked = Some((cx.env.now(), error, cx.env.last_record()));
        }
    }

    /// Goes on with a pass that hung on a mount, if that mount answers now.
    pub(super) fn resume_housekeeping(&mut self, cx: &mut Context) {
        if self.main_loop.blocked.is_some() && self.housekeeping_pass(cx).is_ok() {
            self.main_loop.blocked = None;
            self.housekeeping.restart(&cx.env.clock, &mut self.timers);
            self.unblock_main_loop(cx);
        }
        self.wake_housekeeping(cx);
    }

    /// An error is a call that hangs.
    fn housekeeping_pass(&mut self, cx: &mut Context) -> Result<(), Error> {
        self.forget_finished_workers(cx);
        self.stop_unknown_containers(cx);
        let mut is_any_left = false;
        for uid in cx.host().pod_directories() {
            let pod = cx.api.pod_of_directory(cx.env, uid);
            if !self.is_known(pod) && !cx.machine.is_pod_running(pod) {
                is_any_left |= self.sweep(cx, pod)?;
            }
        }
        let is_over = |pod: &PodId| {
            !cx.machine.is_pod_running(*pod)
                && self.workers.get(pod).is_none_or(|worker| {
                    match self.settings.pod.worker_owns_termination {
                        true => worker.life >= Life::Terminated,
                        false => !worker.is_known || worker.is_terminated(),
                    }
                })
        };
        for pod in cx
            .machine
            .cgroups
            .iter()
            .copied()
            .filter(is_over)
            .collect::<Vec<_>>()
        {
            if !self.settings.populator.keeps_terminated && self.volumes_exist(cx, pod)? {
                is_any_left |= self.complain(cx, pod, OrphanProblem::Cgroup);
            } else {
                cx.machine.cgroups.remove(&pod);
            }
        }
        if is_any_left {
            self.wake_housekeeping(cx);
        }
        Ok(())
    }

    fn is_known(&self, pod: PodId) -> bool {
        self.workers.get(&pod).is_some_and(|worker| worker.is_known)
    }

    fn forget_finished_workers(&mut self, cx: &mut Context) {
        let (desired, owns_termination) =
            (&self.desired, self.settings.pod.worker_owns_termination);
        self.workers.retain(|&pod, worker| {
            worker.is_known
                || !matches!(worker.activity, Activity::Idle)
                || (owns_termination && worker.life != Life::Finished)
                || cx.machine.is_pod_running(pod)
                || desired.of_pod(pod).next().is_some()
        });
    }

    /// The containers of pods that went while the kubelet was down.
    fn stop_unknown_containers(&mut self, cx: &mut Context) {
        let unknown = cx
            .machine
            .sandboxes()
            .filter(|(pod, _)| !self.workers.contains_key(pod));
        for (pod, grace) in unknown
            .map(|(pod, sandbox)| (pod, sandbox.is_undisturbed().then_some(sandbox.spec.grace)))
            .collect::<Vec<_>>()
        {
            let Some((grace, cause)) = grace.zip(self.started) else {
                cx.machine.remove_sandbox(pod);
                continue;
            };
            if self.settings.events.on_orphan_killed {
                self.announce_killing(cx, pod, cause);
            }
            let grace = if self.settings.pod.worker_owns_termination {
                ORPHAN_GRACE
            } else {
                grace
            };
            cx.machine.stop_containers(cx.env, pod, grace, cause);
        }
    }

    /// Removes an orphan's directory. It is true if the directory stays.
    fn sweep(&mut self, cx: &mut Context, pod: PodId) -> Result<bool, Error> {
        if !self.has_volume_manager() {
            if self.tear_down_orphan(cx, pod) {
                return Ok(true);
            }
        } else if self.volumes_exist(cx, pod)? {
            return Ok(self.complain(cx, pod, OrphanProblem::Mounted));
        }
        let (settings, directory) = (self.settings.clone(), cx.host().pod_dir(pod));
        let sub_paths = cx.host().sub_paths_dir(pod);
        let cleared = match settings.orphans.volume_dirs {
            OrphanVolumes::Block if !cx.host().volume_directories(pod).is_empty() => {
                return Ok(self.complain(cx, pod, OrphanProblem::VolumePaths));
            }
            OrphanVolumes::Block
                if settings.orphans.checks_sub_paths && cx.host().exists(&sub_paths)? =>
            {
                return Ok(self.complain(cx, pod, OrphanProblem::SubPaths));
            }
            OrphanVolumes::Remove => self.remove_volume_directories(cx, pod),
            _ => Ok(()),
        };
        match cleared.and_then(|()| {
            cx.host()
                .remove_all(pod, &directory, settings.orphans.stops_at_mounts)
        }) {
            Err(error) if error.is_blocked() => Err(error),
            Err(error) => Ok(self.complain(cx, pod, OrphanProblem::Failed { error })),
            Ok(()) => {
                cx.env.emit(Record::new(
                    Source::Kubelet,
                    What::PodDirectoryRemoved,
                    self.subject(pod),
                ));
                cx.env.random.forget(cx.env.catalog.pods[pod].address);
                Ok(false)
            }
        }
    }

    /// Removes directories only, on purpose: a file that is left, such as `vol_data.json`, stops it.
    fn remove_volume_directories(&self, cx: &mut Context, pod: PodId) -> Result<(), Error> {
        let mut errors = Vec::new();
        for path in self.volume_paths(cx, pod) {
            errors.extend(cx.host().rmdir(&path).err());
        }
        let mut host = cx.host();
        let below = |host: &super::Host, paths: Vec<crate::ids::Path>| {
            paths
                .iter()
                .flat_map(|path| host.names_in(path).into_iter().map(|name| path.join(name)))
                .collect::<Vec<_>>()
        };
        if self.settings.orphans.checks_sub_paths {
            for path in (0..3).fold(vec![host.sub_paths_dir(pod)], |paths, _| {
                below(&host, paths)
            }) {
                errors.extend(host.remove(&path).err());
            }
        }
        let mut levels = vec![vec![host.pod_dir(pod).join(Name::VOLUMES)]];
        for depth in 0..3 {
            levels.push(below(&host, levels[depth].clone()));
        }
        for path in levels.iter().rev().flatten() {
            errors.extend(host.rmdir(path).err());
        }
        errors.into_iter().next().map_or(Ok(()), Err)
    }

    fn complain(&self, cx: &mut Context, pod: PodId, problem: OrphanProblem) -> bool {
        cx.env.emit(
            Record::new(Source::Kubelet, What::OrphanedPod, self.subject(pod))
                .detail(Detail::Orphan { problem }),
        );
        true
    }
}
