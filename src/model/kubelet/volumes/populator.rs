//! The populator: it puts the volumes of live pods into the desired state, and takes out those of
//! pods that have stopped.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use super::{Belief, PodSource, VolumeKey, Wanted};
use crate::engine::{Ticker, Time};
use crate::ids::{PodId, VolumeId};
use crate::model::api::{Pod, Request, VolumeSource};
use crate::model::env::{Call, LoopMeter};
use crate::model::kubelet::pods::{Life, Worker};
use crate::model::kubelet::{Context, Event, Kubelet};
use crate::model::record::{
    ClaimProblem, Detail, Error, Failure, Plugin, Record, Source, VolumeRef, What,
};
use crate::model::settings::{PopulatorReleases, PopulatorRetry, PopulatorSkips};

#[derive(Clone)]
pub struct Populator {
    pub ticker: Ticker<Event>,
    pub meter: LoopMeter,
    /// Whether a full pass has run since the kubelet got its pods.
    pub is_ready: bool,
    dirty: BTreeSet<PodId>,
    /// Pods that may have volumes to take out.
    leaving: BTreeSet<PodId>,
    /// When removals resume, after a query of the runtime.
    throttled_until: Time,
}

impl Populator {
    pub fn new(now: Time, ticker: Ticker<Event>) -> Self {
        let meter = LoopMeter::new(now, ticker.period());
        Self {
            ticker,
            meter,
            is_ready: false,
            dirty: BTreeSet::new(),
            leaving: BTreeSet::new(),
            throttled_until: now,
        }
    }
}

impl Kubelet {
    /// Has the populator look at a pod in its next pass.
    pub fn mark_pod(&mut self, cx: &Context, pod: PodId) {
        if self.has_volume_manager() {
            self.populator.dirty.insert(pod);
            self.populator.ticker.wake(&cx.env.clock, &mut self.timers);
        }
    }

    pub fn populator_pass(&mut self, cx: &mut Context) {
        let mut pods = std::mem::take(&mut self.populator.dirty);
        self.populator
            .meter
            .ran(&mut cx.env.costs, true, pods.len());
        if self.populator.ticker.scans_all(&cx.env.clock) {
            pods = self.workers.keys().copied().collect();
            pods.extend(
                self.desired
                    .iter()
                    .flat_map(|(_, volume)| &volume.pods)
                    .map(|wanted| wanted.pod),
            );
        }
        for &pod in &pods {
            self.add_pod_volumes(cx, pod);
        }

        let (now, throttle) = (cx.env.now(), self.settings.populator.throttle);
        let mut leaving = std::mem::take(&mut self.populator.leaving);
        leaving.append(&mut pods);
        if now >= self.populator.throttled_until {
            leaving.retain(|&pod| self.release_pod_volumes(cx, pod) && !throttle.is_zero());
        }
        if !leaving.is_empty() {
            self.populator.ticker.wake_at(
                &cx.env.clock,
                &mut self.timers,
                self.populator.throttled_until,
            );
        }
        self.populator.leaving = leaving;

        let is_complete = || {
            !self
                .workers
                .values()
                .any(|worker| worker.is_known && worker.unresolved.is_some())
        };
        if !self.populator.is_ready
            && self.has_pods
            && (!self.settings.populator.waits_for_claims || is_complete())
        {
            self.populator.is_ready = true;
            self.mark_all_volumes(cx);
        }
    }

    /// The volume that a pod's spec names. A claim takes two live reads.
    pub(in crate::model::kubelet) fn resolve(
        &self,
        cx: &mut Context,
        pod: &Pod,
        position: usize,
    ) -> Result<VolumeRef, Error> {
        let outer = pod.spec.volumes[position].name;
        let local = |plugin| VolumeRef {
            plugin,
            name: outer,
            outer,
            id: None,
            shared: false,
        };
        let id = match pod.spec.volumes[position].source {
            VolumeSource::ConfigMap(_) => return Ok(local(Plugin::ConfigMap)),
            VolumeSource::Secret(_) => return Ok(local(Plugin::Secret)),
            VolumeSource::Projected(_) => return Ok(local(Plugin::Projected)),
            VolumeSource::DownwardApi(_) => return Ok(local(Plugin::DownwardApi)),
            VolumeSource::EmptyDir { .. } => return Ok(local(Plugin::EmptyDir)),
            VolumeSource::HostPath { .. } => return Ok(local(Plugin::HostPath)),
            VolumeSource::Inline { volume, .. } => volume,
            VolumeSource::Claim { .. } => self.read_claim(cx, pod, position)?,
        };
        let volume = &cx.env.volumes[id];
        let name = if volume.inline {
            outer
        } else {
            volume.label.name
        };
        Ok(VolumeRef {
            plugin: volume.plugin(),
            name,
            outer,
            id: Some(id),
            shared: self.is_shared(volume),
        })
    }

    fn read_claim(&self, cx: &mut Context, pod: &Pod, position: usize) -> Result<VolumeId, Error> {
        let key = pod
            .claim(position)
            .expect("the API server names each of a pod's claims");
        let claim = cx.api.claim(key);
        let volume = claim
            .and_then(|claim| claim.volume)
            .map_or(key.name, |id| cx.env.catalog.volumes[id].name);
        let request = Request::about_node(
            cx.env,
            self.process(),
            Call::GetPersistentVolumeClaim,
            self.node,
        );
        let problem = match (
            cx.api.read_now(
                cx.env,
                Request {
                    volume: Some(volume),
                    ..request
                },
            ),
            claim,
        ) {
            (Err(problem), _) => ClaimProblem::Unreadable { problem },
            (_, None) => ClaimProblem::Missing,
            (_, Some(claim))
                if claim.deleting && !self.settings.populator.resolves_deleting_claim =>
            {
                ClaimProblem::Deleting
            }
            (_, Some(claim)) => match claim.volume {
                Some(volume) => {
                    cx.env.costs.api_reads += 1;
                    return Ok(volume);
                }
                None => ClaimProblem::Unbound,
            },
        };
        Err(Failure::Claim {
            namespace: key.namespace,
            name: key.name,
            problem,
        }
        .into())
    }

    fn add_pod_volumes(&mut self, cx: &mut Context, id: PodId) {
        let Some(worker) = self
            .workers
            .get(&id)
            .filter(|worker| !worker.is_processed && !self.skips(worker))
        else {
            return;
        };
        let (pod, cause, mut failure) = (worker.pod.clone(), worker.cause, None);
        let mut resolved = worker.volumes.clone();
        for position in self
            .expected_positions(&pod.spec)
            .collect::<SmallVec<[_; 8]>>()
        {
            let volume = match self.resolve(cx, &pod, position) {
                Ok(volume) => *resolved[position].insert(volume),
                Err(error) => {
                    failure.get_or_insert((position, error));
                    continue;
                }
            };
            let key = VolumeKey::new(&cx.env.catalog.names, id, volume);
            if self.desired.wanted(key, id).is_none() {
                let record = Record::new(
                    Source::Kubelet,
                    What::VolumeWanted,
                    self.subject(id).volume(volume),
                );
                let cause = cx.env.emit(record.because(cause));
                let attachable = volume
                    .id
                    .is_some_and(|id| cx.env.volumes[id].is_attachable());
                let source = Some(PodSource {
                    spec: pod.spec.clone(),
                    position,
                });
                self.desired.add(
                    key,
                    attachable,
                    Wanted {
                        pod: id,
                        volume,
                        source,
                        cause,
                    },
                );
                self.volume_changed(cx, key, Some(id));
            }
        }

        let (subject, retry) = (self.subject(id), self.settings.populator.retry);
        let worker = self.workers.get_mut(&id).expect("it was there above");
        worker.volumes = resolved;
        worker.is_processed = failure.is_none() || retry != PopulatorRetry::EveryPass;
        let is_news = failure.as_ref().map(|(_, error)| error) != worker.unresolved.as_ref();
        worker.unresolved = failure.as_ref().map(|(_, error)| error.clone());
        let Some((position, error)) = failure else {
            return;
        };
        worker.populator_error = Some(error.clone());
        // Upstream logs it at every pass; once for each error says as much.
        if is_news {
            let name = pod.spec.volumes[position].name;
            let volume = VolumeRef {
                plugin: Plugin::Csi,
                name,
                outer: name,
                id: None,
                shared: false,
            };
            let record = Record::new(
                Source::Kubelet,
                What::VolumeUnresolved,
                subject.volume(volume),
            );
            cx.env
                .emit(record.detail(Detail::Error { error }).because(cause));
        }
        if !worker.is_processed {
            self.mark_pod(cx, id);
        }
        self.pod_volumes_changed(cx, id);
    }

    fn skips(&self, worker: &Worker) -> bool {
        let settings = &self.settings.populator;
        !worker.is_known
            || match settings.skips {
                PopulatorSkips::None => false,
                PopulatorSkips::Finished => worker.status.is_finished(),
                PopulatorSkips::Terminated => worker.is_terminated(),
                PopulatorSkips::Terminating
                    if settings.spares_stopping_at_start && !self.populator.is_ready =>
                {
                    worker.life >= Life::Terminated || worker.pod.status.is_finished()
                }
                PopulatorSkips::Terminating => {
                    worker.life > Life::Syncing || worker.is_terminated()
                }
            }
    }

    /// Takes out the volumes of a pod that has stopped. It is true if the pod is on its way out and
    /// some are left.
    fn release_pod_volumes(&mut self, cx: &mut Context, pod: PodId) -> bool {
        let settings = self.settings.clone();
        let worker = self.workers.get(&pod);
        let exists = worker.is_some_and(|worker| worker.is_known);
        let only_memory =
            exists && settings.populator.releases == PopulatorReleases::MemoryOfFinished;
        let is_leaving = worker.is_none_or(|worker| match settings.populator.releases {
            _ if exists && settings.populator.keeps_terminated => false,
            _ if settings.pod.worker_owns_termination => worker.life >= Life::Terminated,
            _ if !exists => true,
            PopulatorReleases::Gone => false,
            PopulatorReleases::MemoryOfFinished => worker.status.is_finished(),
            PopulatorReleases::Terminated => worker.is_terminated(),
        });
        let is_due = |wanted: &Wanted| {
            !only_memory
                || matches!(wanted.volume.plugin, Plugin::Secret | Plugin::ConfigMap)
                || wanted
                    .source
                    .as_ref()
                    .is_some_and(|source| *source.get() == VolumeSource::EmptyDir { memory: true })
        };
        let cause = worker.and_then(|worker| worker.cause);
        let due = self
            .desired
            .of_pod(pod)
            .filter(|(_, wanted)| is_leaving && is_due(wanted));
        let keys: SmallVec<[_; 4]> = due.map(|(key, _)| key).collect();
        if keys.is_empty() {
            return false;
        }
        self.populator.throttled_until = cx.env.now() + settings.populator.throttle;
        if cx.machine.is_pod_running(pod) {
            return true;
        }
        let mut is_any_left = false;
        for key in keys {
            let was_mounted = self
                .actual
                .belief(key, pod)
                .is_some_and(|belief| self.counts_as_mounted(belief));
            if exists && settings.populator.keeps_until_mounted && !was_mounted {
                is_any_left = true;
            } else if let Some(wanted) = self.desired.remove(key, pod) {
                let record = Record::new(
                    Source::Kubelet,
                    What::VolumeUnwanted,
                    self.subject(pod).volume(wanted.volume),
                );
                let record = cx.env.emit(record.because(cause.or(Some(wanted.cause))));
                match self.actual.mount_mut(key, pod) {
                    Some(mount) => mount.cause = record,
                    None => self
                        .actual
                        .get_mut(key)
                        .into_iter()
                        .for_each(|volume| volume.cause = record),
                }
                self.volume_changed(cx, key, Some(pod));
            }
        }
        is_any_left
    }

    pub(in crate::model::kubelet) fn counts_as_mounted(&self, belief: Belief) -> bool {
        belief == Belief::Mounted || self.settings.populator.uncertain_is_mounted
    }
}
