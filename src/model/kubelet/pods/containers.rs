//! Starting and restarting a pod's containers, one by one.

use super::Activity;
use super::worker::Starting;
use crate::engine::{Purpose, Time};
use crate::ids::{Path, PodId, RecordId};
use crate::model::api::{RestartPolicy, Role, Trouble, VolumeSource};
use crate::model::env::{Call, Effect};
use crate::model::kubelet::plugins::SubPath;
use crate::model::kubelet::{Context, Kubelet};
use crate::model::node::{ContainerState, HostMount};
use crate::model::record::{
    Code, Detail, Error, Failure, Outcome, Plugin, Reason, Record, Source, What,
};

const START_TIME: Purpose = Purpose::new("container start time");
const SECOND_SYNC: Purpose = Purpose::new("second sync");

impl Kubelet {
    /// Starts the first container from `from` on that needs it, or else ends the sync.
    pub(super) fn sync_containers(
        &mut self,
        cx: &mut Context,
        pod: PodId,
        from: usize,
        mut has_failed: bool,
    ) {
        let worker = self.worker(pod);
        if worker.must_stop() {
            worker.is_pending = true;
            return self.rest(cx, pod, None);
        }
        let (spec, mut next_restart) = (worker.pod.spec.clone(), None);
        for (index, container) in spec.containers.iter().enumerate().skip(from) {
            let state = cx
                .machine
                .sandbox(pod)
                .map(|sandbox| &sandbox.containers[index].state);
            let exited = match (state, container.role) {
                (Some(ContainerState::Running { .. }), Role::Init) => break,
                (Some(ContainerState::Running { .. }), _)
                | (Some(ContainerState::Exited { code: 0, .. }), Role::Init) => continue,
                (Some(&ContainerState::Exited { at, code }), role)
                    if restarts(spec.restart_policy, role, code) =>
                {
                    Some(at)
                }
                (Some(ContainerState::Exited { .. }), Role::Init) => break,
                (Some(ContainerState::Exited { .. }), _) => continue,
                (None | Some(ContainerState::Unstarted), _) => None,
            };
            let Some(until) = exited.and_then(|at| self.back_off(cx, pod, index, at)) else {
                return self.begin_container_start(cx, pod, index, has_failed);
            };
            let event = Record::event(Source::Kubelet, Reason::BackOff, self.subject(pod))
                .because(self.workers[&pod].cause);
            cx.env.emit(event.detail(Detail::Container {
                name: container.name,
            }));
            self.worker(pod).trouble = Some(Trouble::CrashLoopBackOff);
            (has_failed, next_restart) =
                (true, Some(until.min(next_restart.unwrap_or(Time::NEVER))));
            if container.role == Role::Init {
                break;
            }
        }
        let worker = self.worker(pod);
        let had_trouble = worker.trouble.take_if(|_| !has_failed).is_some();
        if has_failed || had_trouble {
            self.refresh_status(cx, pod);
        }
        match next_restart.filter(|_| self.settings.container.timed_restart) {
            Some(due) => self.rest(cx, pod, Some(due)),
            None => self.end_sync(cx, pod, has_failed),
        }
    }

    pub(super) fn finish_container_start(&mut self, cx: &mut Context, pod: PodId) {
        let Activity::Starting(mut starting) = self.worker(pod).switch(Activity::Idle) else {
            return;
        };
        let (spec, index, attempt) = (
            self.worker(pod).pod.spec.clone(),
            starting.index,
            starting.attempt,
        );
        let name = spec.containers[index].name;
        self.worker(pod).files_current = None;
        let result = match starting.pull_error.take() {
            Some(error)
                if *error
                    == (Failure::ImagePull {
                        code: Code::Unavailable,
                    }) =>
            {
                Err((Trouble::RegistryUnavailable, error))
            }
            Some(error) => Err((Trouble::ErrImagePull, error)),
            None => match self.make_mounts(cx, pod, index, attempt.started) {
                Err(error) => Err((Trouble::CreateContainerConfigError, error)),
                Ok(mounts) => {
                    let started = cx.machine.start_container(
                        cx.env,
                        (pod, &spec),
                        index,
                        &mounts,
                        attempt.started,
                    );
                    started.map_err(|error| (Trouble::RunContainerError, error))
                }
            },
        };
        match result {
            Ok(()) => {
                let record = cx.env.emit(attempt.ok().detail(Detail::Container { name }));
                cx.env.emit(
                    Record::event(Source::Kubelet, Reason::Started, attempt.subject)
                        .detail(Detail::Container { name })
                        .because(record),
                );
                self.worker(pod).cause = Some(record);
                let next = if spec.containers[index].role == Role::Init {
                    spec.containers.len()
                } else {
                    index + 1
                };
                self.sync_containers(cx, pod, next, starting.has_failed);
            }
            Err((_, error)) if error.is_blocked() => {
                if starting.blocked_by.replace(error.clone()).is_none() {
                    self.note_blocked(cx, attempt.subject, &error, Some(attempt.started));
                }
                self.worker(pod).switch(Activity::Starting(starting));
            }
            Err((trouble, error)) => {
                let detail = Detail::ContainerFailed {
                    name,
                    error: error.clone(),
                };
                let record = cx
                    .env
                    .emit(attempt.close(Outcome::Failed).detail(detail.clone()));
                cx.env.emit(
                    Record::event(Source::Kubelet, Reason::Failed, attempt.subject)
                        .detail(detail)
                        .because(record),
                );
                let worker = self.worker(pod);
                (worker.trouble, worker.failure) = (Some(trouble), Some((error, record)));
                let next = if spec.containers[index].role == Role::Main {
                    index + 1
                } else {
                    spec.containers.len()
                };
                self.sync_containers(cx, pod, next, true);
            }
        }
    }

    pub(in crate::model::kubelet) fn resume_container_start(
        &mut self,
        cx: &mut Context,
        pod: PodId,
    ) {
        if matches!(&self.worker(pod).activity, Activity::Starting(starting) if starting.blocked_by.is_some())
        {
            self.finish_container_start(cx, pod);
        }
    }

    /// When a container that exited at `exited` may restart, if not now. The first restart is at once.
    fn back_off(&mut self, cx: &Context, pod: PodId, index: usize, exited: Time) -> Option<Time> {
        let (initial, cap) = (
            self.settings.container.backoff_initial,
            self.settings.container.backoff_cap,
        );
        let slot = &mut self.worker(pod).restart_waits[index];
        let wait = slot
            .filter(|&(_, set)| exited - set <= cap * 2)
            .map(|(wait, _)| wait);
        if let Some(until) = wait
            .map(|wait| exited + wait)
            .filter(|&until| cx.env.now() < until)
        {
            return Some(until);
        }
        *slot = Some((
            wait.map_or(initial, |wait| (wait * 2).min(cap)),
            cx.env.now(),
        ));
        None
    }

    fn begin_container_start(
        &mut self,
        cx: &mut Context,
        pod: PodId,
        index: usize,
        has_failed: bool,
    ) {
        let worker = &self.workers[&pod];
        let detail = Detail::Container {
            name: worker.pod.spec.containers[index].name,
        };
        let record =
            Record::new(Source::Kubelet, What::StartContainer, self.subject(pod)).detail(detail);
        let attempt = cx.env.begin(record.because(worker.cause));
        let mut at = cx.env.after(
            START_TIME,
            cx.env.catalog.pods[pod].address,
            self.settings.container.start_time,
        );
        let code = match cx
            .env
            .faults
            .hit(cx.env.now(), Call::PullImage, Some(self.node), None)
        {
            None => None,
            Some((Effect::Error { code, .. }, _)) => Some(code),
            Some((Effect::Slow { delay }, _)) => {
                at += delay;
                None
            }
            Some((Effect::Timeout { .. } | Effect::Hang { .. }, _)) => {
                at += self.settings.api.timeout;
                Some(Code::DeadlineExceeded)
            }
        };
        let pull_error = code.map(|code| Failure::ImagePull { code }.into());
        let has_sandbox_event = cx.machine.sandbox(pod).is_none()
            && Self::happens(
                cx,
                SECOND_SYNC,
                pod,
                self.settings.kubelet.second_sync_percent,
            );
        let worker = self.worker(pod);
        worker.has_sandbox_event |= has_sandbox_event;
        worker.switch(Activity::Starting(Box::new(Starting {
            index,
            attempt,
            pull_error,
            blocked_by: None,
            has_failed,
        })));
        let timer = worker.timer();
        self.timers.at(at, timer);
    }

    /// Upstream's `makeMounts`: the host path behind each of a container's mounts.
    fn make_mounts(
        &self,
        cx: &mut Context,
        pod: PodId,
        index: usize,
        cause: RecordId,
    ) -> Result<Vec<HostMount>, Error> {
        let worker = &self.workers[&pod];
        let (spec, container) = (&worker.pod.spec, &worker.pod.spec.containers[index]);
        let make = |(position, mount): (usize, &crate::model::api::VolumeMount)| {
            let volume = worker.volumes[mount.volume]
                .expect("containers start after their volumes have resolved");
            let in_spec = &spec.volumes[mount.volume].source;
            let host_path = volume
                .id
                .and_then(|id| cx.env.volumes[id].host_path.as_deref())
                .filter(|_| volume.plugin == Plugin::HostPath);
            let mut source: Path = match (in_spec, host_path) {
                (VolumeSource::HostPath { path, .. }, _) | (_, Some(path)) => path.clone(),
                _ => cx.host().mount_dir(pod, volume),
            };
            if !mount.sub_path.is_empty() {
                let sub = SubPath {
                    pod,
                    volume,
                    container: container.name,
                    index: position,
                    path: &mount.sub_path,
                };
                source = cx
                    .host()
                    .prepare_sub_path(&sub, &source, cause)
                    .map_err(|inner| Failure::SubPathPrepare {
                        volume: volume.outer,
                        container: container.name,
                        inner,
                    })?;
            }
            let read_only = mount.read_only
                || in_spec.is_read_only()
                || volume.id.is_some_and(|id| cx.env.volumes[id].read_only)
                || (volume.plugin.is_projection() && self.settings.api_volumes.read_only);
            Ok(HostMount {
                source,
                volume,
                read_only,
            })
        };
        container.mounts.iter().enumerate().map(make).collect()
    }
}

/// Whether a container that exited with this code is started again.
pub(super) fn restarts(policy: RestartPolicy, role: Role, code: u8) -> bool {
    match (role, policy) {
        (Role::Sidecar, _) => true,
        (_, RestartPolicy::Never) => false,
        (Role::Main, RestartPolicy::Always) => true,
        _ => code != 0,
    }
}
