//! A worker's waits for the volume manager. The reconciler goes on whether or not anyone waits.

use super::worker::Wait;
use super::{Activity, Worker};
use crate::engine::{Span, Ticker, Time};
use crate::ids::{Name, Names, PodId};
use crate::model::env::LoopKind;
use crate::model::kubelet::{Belief, Context, Event, Kubelet, VolumeKey};
use crate::model::record::{
    Attempt, Detail, Error, Failure, Outcome, Reason, Record, Source, WaitText, What,
};

impl Kubelet {
    /// WaitForAttachAndMount. A remount that is pending or failing does not hold it.
    pub(super) fn wait_for_mounts(&mut self, cx: &mut Context, pod: PodId) {
        let worker = &self.workers[&pod];
        let is_mounted = self
            .unmounted(&cx.env.catalog.names, worker)
            .next()
            .is_none();
        let has_error =
            worker.populator_error.is_some() && self.settings.mount_wait.ends_on_populator_error;
        let is_delayed = !self.settings.mount_wait.immediate
            && !worker.volumes.is_empty()
            && !cx.machine.is_pod_running(pod);
        if is_mounted && !has_error && !is_delayed {
            return self.sync_containers(cx, pod, 0, false);
        }
        let record = Record::new(
            Source::Kubelet,
            What::WaitForAttachAndMount,
            self.subject(pod),
        )
        .because(worker.cause);
        let attempt = cx.env.begin(record);
        self.begin_wait(cx, pod, Activity::AwaitingMounts, Some(attempt));
    }

    /// Starts polling. A wait that has no attempt has no limit either.
    pub(super) fn begin_wait(
        &mut self,
        cx: &mut Context,
        pod: PodId,
        activity: fn(Box<Wait>) -> Activity,
        attempt: Option<Attempt>,
    ) {
        let settings = &self.settings.mount_wait;
        let period = if attempt.is_some() {
            settings.period
        } else {
            Span::from_millis(100)
        };
        let until = attempt.map_or(Time::NEVER, |_| cx.env.now() + settings.limit);
        let (clock, rank) = (
            &cx.env.clock,
            LoopKind::VolumeWait.rank(self.process(), pod.0),
        );
        let mut ticker = Ticker::new(
            clock,
            &mut self.timers,
            Event::WaitTick(pod),
            rank,
            clock.now() + period,
            period,
        );
        let is_immediate = settings.immediate;
        if !is_immediate {
            ticker.wake(clock, &mut self.timers);
        }
        let worker = self
            .workers
            .get_mut(&pod)
            .expect("a worker outlives its sync");
        worker.switch(activity(Box::new(Wait {
            ticker,
            attempt,
            until,
        })));
        if attempt.is_some() {
            self.timers.at(until, worker.timer());
        }
        if is_immediate {
            self.look(cx, pod);
        }
    }

    /// Wakes whatever waits on this pod's volumes.
    pub(in crate::model::kubelet) fn pod_volumes_changed(&mut self, cx: &mut Context, pod: PodId) {
        self.unsettle(cx.env, pod);
        let Some(worker) = self.workers.get_mut(&pod) else {
            return self.wake_housekeeping(cx);
        };
        worker.files_current = None;
        if let Some(wait) = worker.activity.wait_mut() {
            wait.ticker.wake(&cx.env.clock, &mut self.timers);
        }
        if worker.must_stop() {
            self.mark_pod(cx, pod);
            self.wake_housekeeping(cx);
        }
    }

    pub(in crate::model::kubelet) fn handle_wait_tick(&mut self, cx: &mut Context, pod: PodId) {
        let wait = self
            .workers
            .get_mut(&pod)
            .and_then(|worker| worker.activity.wait_mut());
        if wait.is_some_and(|wait| wait.ticker.take_tick(&cx.env.clock, &mut self.timers)) {
            self.look(cx, pod);
        }
    }

    pub(super) fn time_out_wait(&mut self, cx: &mut Context, pod: PodId) {
        let worker = &self.workers[&pod];
        if matches!(worker.activity, Activity::AwaitingMounts(_)) {
            return self.fail_mount_wait(cx, pod, None);
        }
        let attempt = worker
            .activity
            .attempt()
            .expect("only a wait with an attempt has a limit");
        let error = Error::new(Failure::UnmountWait {
            mounted: self.mounted_names(pod).collect(),
        });
        let record = cx
            .env
            .emit(attempt.close(Outcome::Timeout).detail(Detail::Error {
                error: error.clone(),
            }));
        self.fail_sync(cx, pod, error, record);
    }

    /// A deletion ends a mount wait where the release allows that. Otherwise it waits its turn.
    pub(super) fn interrupt(&mut self, cx: &mut Context, pod: PodId) {
        let worker = &self.workers[&pod];
        let is_killed_outside = !worker.is_known && !self.settings.pod.worker_owns_termination;
        match &worker.activity {
            Activity::AwaitingMounts(wait)
                if worker.must_stop()
                    && (self.settings.mount_wait.cancellable || is_killed_outside) =>
            {
                if let Some(attempt) = wait.attempt {
                    cx.env.emit(attempt.failed(Failure::Cancelled));
                }
                self.rest(cx, pod, None);
            }
            Activity::Stopping(attempt) if !worker.is_known || worker.eviction.is_some() => {
                cx.machine
                    .stop_containers(cx.env, pod, worker.grace(), attempt.started);
            }
            _ => {}
        }
    }

    /// The positions of the volumes that the pod needs and that are not believed mounted.
    pub fn unmounted<'a>(
        &'a self,
        names: &'a Names,
        worker: &'a Worker,
    ) -> impl Iterator<Item = usize> + 'a {
        let key = |volume| VolumeKey::new(names, worker.pod.id, volume);
        self.expected_positions(&worker.pod.spec)
            .filter(move |&position| {
                worker.volumes[position].is_none_or(|volume| {
                    self.actual.belief(key(volume), worker.pod.id) != Some(Belief::Mounted)
                }) || self.is_shadowed(worker, position)
            })
    }

    /// Whether a later entry of the pod's spec is the same volume. The desired state keeps one name
    /// for each, so this one is never seen as mounted.
    pub fn is_shadowed(&self, worker: &Worker, position: usize) -> bool {
        let id = |position: usize| worker.volumes[position]?.id;
        let mut later = self
            .expected_positions(&worker.pod.spec)
            .filter(|&other| other > position);
        !self.settings.mount_wait.sees_every_name
            && id(position).is_some()
            && later.any(|other| id(other) == id(position))
    }

    /// Uncertain mounts do not hold the wait for unmount.
    fn mounted_names(&self, pod: PodId) -> impl Iterator<Item = Name> {
        self.actual
            .of_pod(pod)
            .filter(|(_, mount)| mount.belief == Belief::Mounted)
            .map(|(_, mount)| mount.volume.outer)
    }

    fn look(&mut self, cx: &mut Context, pod: PodId) {
        let ends_on_error = self.settings.mount_wait.ends_on_populator_error;
        let worker = self.worker(pod);
        if matches!(worker.activity, Activity::AwaitingMounts(_))
            && let Some(error) = worker.populator_error.take().filter(|_| ends_on_error)
        {
            return self.fail_mount_wait(cx, pod, Some(error));
        }
        let worker = &self.workers[&pod];
        match worker.activity {
            Activity::AwaitingMounts(_)
                if self
                    .unmounted(&cx.env.catalog.names, worker)
                    .next()
                    .is_none() =>
            {
                self.end_wait(cx, pod);
                self.sync_containers(cx, pod, 0, false);
            }
            Activity::AwaitingUnmounts(_) if self.mounted_names(pod).next().is_none() => {
                self.end_wait(cx, pod);
                self.await_cleanup(cx, pod);
            }
            Activity::AwaitingCleanup(_) if self.volumes_exist(cx, pod) == Ok(false) => {
                self.finish_pod(cx, pod)
            }
            _ => {}
        }
    }

    fn end_wait(&mut self, cx: &mut Context, pod: PodId) {
        let worker = self.worker(pod);
        if let Some(attempt) = worker.switch(Activity::Idle).attempt() {
            cx.env.emit(attempt.ok());
        }
        worker.cause = worker.cause.max(worker.last_mount);
    }

    fn fail_mount_wait(&mut self, cx: &mut Context, pod: PodId, inner: Option<Error>) {
        let worker = &self.workers[&pod];
        let name = |position: usize| worker.pod.spec.volumes[position].name;
        let expected = || self.expected_positions(&worker.pod.spec);
        // Older releases look for each volume's name in the pod, never find it, and list them all.
        let lists_all = !matches!(
            self.settings.messages.mount_wait,
            WaitText::ThreeLists | WaitText::Deadline
        );
        let is_attached = |volume| {
            self.actual
                .get(VolumeKey::new(&cx.env.catalog.names, pod, volume))
                .is_some()
        };
        let is_unattached = |position: &usize| {
            lists_all || worker.volumes[*position].is_some_and(|volume| !is_attached(volume))
        };
        let (outcome, raises_event) = match inner {
            Some(_) => (Outcome::Failed, true),
            None => (Outcome::Timeout, self.settings.events.on_wait_timeout),
        };
        let error = Error::new(Failure::MountWait {
            unmounted: self
                .unmounted(&cx.env.catalog.names, worker)
                .map(name)
                .collect(),
            unattached: expected().filter(is_unattached).map(name).collect(),
            unresolved: expected()
                .filter(|&position| worker.volumes[position].is_none())
                .map(name)
                .collect(),
            inner,
        });
        let attempt = worker
            .activity
            .attempt()
            .expect("a mount wait is an attempt");
        let record = cx.env.emit(attempt.close(outcome).detail(Detail::Error {
            error: error.clone(),
        }));
        if raises_event {
            let event = Record::event(Source::Kubelet, Reason::FailedMount, attempt.subject)
                .because(record);
            cx.env.emit(event.detail(Detail::Error {
                error: error.clone(),
            }));
        }
        self.fail_sync(cx, pod, error, record);
    }
}

impl Activity {
    fn wait_mut(&mut self) -> Option<&mut Wait> {
        match self {
            Self::AwaitingMounts(wait)
            | Self::AwaitingUnmounts(wait)
            | Self::AwaitingCleanup(wait) => Some(wait),
            _ => None,
        }
    }
}
