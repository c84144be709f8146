//! Starting and restarting a pod's containers, one by one.

use super::worker::Starting;
use super::{Activity, Worker};
use crate::engine::{Purpose, Span, Time};
use crate::ids::RecordId;
use crate::model::api::{RestartPolicy, Role, Trouble, VolumeMount, VolumeSource};
use crate::model::env::{Call, Effect};
use crate::model::kubelet::host::SubPath;

use crate::model::kubelet::{Context, Services, Volumes, note_blocked};
use crate::model::node::{ContainerState, HostMount};
use crate::model::record::{
    Code, Detail, Error, Failure, Outcome, Plugin, Reason, Record, Source, What,
};

const START_TIME: Purpose = Purpose::new("container start time");
const SECOND_SYNC: Purpose = Purpose::new("second sync");

/// How long after its exit a container waits to be started again.
#[derive(Clone, Copy, Debug)]
pub(super) struct RestartBackoff {
    delay: Span,
    set_at: Time,
}

impl Worker {
    /// Starts the first container from `from` on that needs it, or else ends the sync. A deletion
    /// that came meanwhile does not stop that: it waits for the next sync.
    pub(super) fn sync_containers(
        &mut self,
        cx: &mut Context,
        services: &mut Services,
        from: usize,
        has_failed: bool,
    ) {
        let mut next_restart: Option<Time> = None;
        for index in from..self.pod.spec.containers.len() {
            let (name, role) = (
                self.pod.spec.containers[index].name,
                self.pod.spec.containers[index].role,
            );
            let sandbox = cx.runtime().sandbox(self.id());
            let held_until = match sandbox.map(|sandbox| &sandbox.containers[index].state) {
                None | Some(ContainerState::Unstarted) => None,
                Some(&ContainerState::Exited { at, code })
                    if restarts(self.pod.spec.restart_policy, role, code) =>
                {
                    self.back_off(cx, index, at)
                }
                Some(ContainerState::Exited { code: 0, .. }) => continue,
                // Nothing starts behind an init container that runs or has failed for good.
                Some(_) if role == Role::Init => break,
                Some(_) => continue,
            };
            let Some(until) = held_until else {
                self.begin_container_start(cx, index, has_failed || next_restart.is_some());
                return;
            };
            self.raise(cx, Reason::BackOff, Detail::Container { name }, self.cause);
            self.trouble = Some(Trouble::CrashLoopBackOff);
            next_restart = Some(next_restart.map_or(until, |sooner| sooner.min(until)));
            if role == Role::Init {
                break;
            }
        }
        let has_failed = has_failed || next_restart.is_some();
        // Trouble shows in the status, and so does its end.
        if has_failed || self.trouble.take().is_some() {
            self.refresh_status(cx, services);
        }
        if next_restart.is_some() && cx.settings.container.timed_restart {
            self.rest(cx, services, next_restart);
        } else {
            self.end_sync(cx, services, has_failed);
        }
    }

    /// When the backoff of a container that exited at `exited` ends, if it has one.
    pub fn restart_at(&self, index: usize, exited: Time) -> Option<Time> {
        Some(exited + self.restart_backoffs[index]?.delay)
    }

    /// Lets a container's start that hung on a mount try again.
    pub fn resume_container_start(&mut self, cx: &mut Context, services: &mut Services) {
        if matches!(&self.activity, Activity::Starting(starting) if starting.blocked_by.is_some()) {
            self.continue_container_start(cx, services);
        }
    }

    /// Takes a start's next step: the kubelet makes its mounts, and later the runtime binds them.
    pub(super) fn continue_container_start(&mut self, cx: &mut Context, services: &mut Services) {
        let Activity::Starting(mut starting) = self.switch(Activity::Idle) else {
            unreachable!("no container was being started");
        };
        self.dormancy.doubt_files();
        let Starting {
            index,
            attempt,
            has_failed,
            ..
        } = *starting;
        let containers = &self.pod.spec.containers;
        let (name, role, end) = (
            containers[index].name,
            containers[index].role,
            containers.len(),
        );
        let step = match &starting.mounts {
            None => self.make_mounts(cx, services, &starting).map(Some),
            Some(mounts) => self.start_container(cx, &starting, mounts).map(|()| None),
        };
        match step {
            Ok(Some(mounts)) => {
                let at = cx.env.now() + starting.runtime_takes;
                starting.mounts = Some(mounts);
                starting.blocked_by = None;
                self.switch(Activity::Starting(starting));
                cx.timers.at(at, self.timer());
            }
            Ok(None) => {
                self.cause = cx.env.emit(attempt.ok().detail(Detail::Container { name }));
                self.raise(cx, Reason::Started, Detail::Container { name }, self.cause);
                let next = if role == Role::Init { end } else { index + 1 };
                self.sync_containers(cx, services, next, has_failed);
            }
            Err((_, error)) if error.is_blocked() => {
                if starting.blocked_by.is_none() {
                    note_blocked(cx, attempt.subject, &error, Some(attempt.started));
                }
                starting.blocked_by = Some(error);
                self.switch(Activity::Starting(starting));
            }
            Err((trouble, error)) => {
                let detail = Detail::ContainerFailed {
                    name,
                    error: error.clone(),
                };
                let record = cx
                    .env
                    .emit(attempt.close(Outcome::Failed).detail(detail.clone()));
                self.raise(cx, Reason::Failed, detail, record);
                self.trouble = Some(trouble);
                self.failure = Some((error, record));
                let next = if role == Role::Main { index + 1 } else { end };
                self.sync_containers(cx, services, next, true);
            }
        }
    }

    /// Upstream's `doBackOff`: when a container that exited at `exited` may restart, if not now. The
    /// first restart is at once.
    fn back_off(&mut self, cx: &Context, index: usize, exited: Time) -> Option<Time> {
        let settings = &cx.settings.container;
        // One that has run for long enough starts afresh.
        self.restart_backoffs[index]
            .take_if(|backoff| exited - backoff.set_at > settings.backoff_cap * 2);
        if let Some(until) = self.restart_at(index, exited)
            && cx.env.now() < until
        {
            return Some(until);
        }
        let delay = match self.restart_backoffs[index] {
            Some(backoff) => (backoff.delay * 2).min(settings.backoff_cap),
            None => settings.backoff_initial,
        };
        self.restart_backoffs[index] = Some(RestartBackoff {
            delay,
            set_at: cx.env.now(),
        });
        None
    }

    fn begin_container_start(&mut self, cx: &mut Context, index: usize, has_failed: bool) {
        let detail = Detail::Container {
            name: self.pod.spec.containers[index].name,
        };
        let record = Record::new(Source::Kubelet, What::StartContainer, self.subject());
        let attempt = cx.env.begin(record.detail(detail).because(self.cause));
        let address = cx.env.pod_address(self.id());
        let takes = cx
            .env
            .choices
            .latency(START_TIME, address, cx.settings.container.start_time);
        let runtime_takes = Span::from_nanos(takes.nanos() / 2);
        let (delay, pull_error) = pull_image(cx, attempt.started);
        if cx.runtime().sandbox(self.id()).is_none()
            && self.happens(cx, SECOND_SYNC, cx.settings.kubelet.second_sync_percent)
        {
            self.has_sandbox_event = true;
        }
        self.switch(Activity::Starting(Box::new(Starting {
            index,
            attempt,
            pull_error,
            mounts: None,
            runtime_takes,
            blocked_by: None,
            has_failed,
        })));
        cx.timers
            .after(&cx.env.clock, delay + takes - runtime_takes, self.timer());
    }

    /// Upstream's `makeMounts`, once the image is there.
    fn make_mounts(
        &self,
        cx: &mut Context,
        services: &Services,
        starting: &Starting,
    ) -> Result<Vec<HostMount>, (Trouble, Error)> {
        if let Some(error) = starting.pull_error.clone() {
            let is_unavailable = *error
                == Failure::ImagePull {
                    code: Code::Unavailable,
                };
            let trouble = if is_unavailable {
                Trouble::RegistryUnavailable
            } else {
                Trouble::ErrImagePull
            };
            return Err((trouble, error));
        }
        let (index, cause) = (starting.index, starting.attempt.started);
        (0..self.pod.spec.containers[index].mounts.len())
            .map(|position| self.make_mount(cx, services.volumes, index, position, cause))
            .collect::<Result<_, _>>()
            .map_err(|error| (Trouble::CreateContainerConfigError, error))
    }

    fn start_container(
        &self,
        cx: &mut Context,
        starting: &Starting,
        mounts: &[HostMount],
    ) -> Result<(), (Trouble, Error)> {
        let (index, cause) = (starting.index, starting.attempt.started);
        let started =
            cx.runtime_mut()
                .start_container(self.id(), &self.pod.spec, index, mounts, cause);
        started.map_err(|error| (Trouble::RunContainerError, error))
    }

    /// The host path behind one of a container's mounts.
    fn make_mount(
        &self,
        cx: &mut Context,
        volumes: &Volumes,
        index: usize,
        position: usize,
        cause: RecordId,
    ) -> Result<HostMount, Error> {
        let container = &self.pod.spec.containers[index];
        let mount: &VolumeMount = &container.mounts[position];
        let volume = volumes.resolved(self.id())[mount.volume]
            .expect("containers start after their volumes have resolved");
        if let Some(manager) = volumes.manager()
            && !manager.is_mounted(&cx.env.catalog.names, self.id(), volume)
        {
            return Err(Failure::VolumeNotMounted {
                volume: volume.outer,
                container: container.name,
            }
            .into());
        }
        let in_spec = &self.pod.spec.volumes[mount.volume].source;
        let facts = volume.id.map(|id| &cx.env.volumes[id]);
        let read_only = mount.read_only
            || in_spec.is_read_only()
            || facts.is_some_and(|facts| facts.read_only)
            || (volume.plugin.is_projection() && cx.settings.api_volumes.read_only);
        let mut source = match (in_spec, facts.and_then(|facts| facts.host_path.as_deref())) {
            (VolumeSource::HostPath { path, .. }, _) => path.clone(),
            (_, Some(path)) if volume.plugin == Plugin::HostPath => path.clone(),
            _ => cx.host().mount_dir(self.id(), volume),
        };
        if !mount.sub_path.is_empty() {
            let sub = SubPath {
                pod: self.id(),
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
        Ok(HostMount {
            source,
            volume,
            read_only,
        })
    }
}

/// How much longer than usual the image takes to pull, and why that fails if it does.
fn pull_image(cx: &mut Context, start: RecordId) -> (Span, Option<Error>) {
    let failure = |code| Some(Failure::ImagePull { code }.into());
    let node = cx.node();
    let hit = cx.env.fault_on(Call::PullImage, Some(node), None);
    if let Some(hit) = hit {
        cx.env.blame(start, hit);
    }
    match hit.map(|hit| hit.effect) {
        None => (Span::ZERO, None),
        Some(Effect::Slow { delay }) => (delay, None),
        Some(Effect::Error { code, .. }) => (Span::ZERO, failure(code)),
        Some(Effect::Timeout { .. } | Effect::Hang { .. }) => {
            (cx.settings.api.timeout, failure(Code::DeadlineExceeded))
        }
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
