//! The status manager: it sends pod statuses, and the final delete once the deletion gate opens.

use super::containers::restarts;
use super::{Life, Worker};
use crate::ids::PodId;
use crate::model::api::{Containers, Ending, Fate, Phase, PodStatus, Request, Role, Trouble};
use crate::model::env::Call;
use crate::model::kubelet::{Context, Event, Kubelet};
use crate::model::node::{CODE_POWER_LOST, ContainerState, Sandbox};
use crate::model::settings::DeletionGate;

impl Kubelet {
    /// Reads the pod's containers, and sends the status if it changed.
    pub(super) fn refresh_status(&mut self, cx: &mut Context, pod: PodId) {
        let status = self.generate_status(&self.workers[&pod], cx.machine.sandbox(pod));
        let worker = self.worker(pod);
        if std::mem::replace(&mut worker.status, status) == status {
            return;
        }
        worker.is_status_sent = false;
        if worker.must_stop() {
            self.mark_pod(cx, pod);
            self.wake_housekeeping(cx);
        }
        self.publish_status(cx, pod);
    }

    /// Sends a status that the API lacks, or else the final delete if the gate is open.
    pub(super) fn publish_status(&mut self, cx: &mut Context, pod: PodId) {
        let worker = &self.workers[&pod];
        if !worker.is_known || worker.is_writing {
            return;
        }
        let (call, event): (_, fn(PodId, Fate) -> Event) = if !worker.is_status_sent {
            (Call::UpdatePodStatus, Event::PodStatusWritten)
        } else if worker.pod.deletion.is_some() && self.is_gate_open(cx, pod) {
            (Call::DeletePod, Event::PodRemoved)
        } else {
            return;
        };
        let request = Request::about_node(cx.env, self.process(), call, self.node);
        let (at, fate) = cx.api.send(
            cx.env,
            Request {
                address: cx.env.catalog.pods[pod].address,
                ..request
            },
        );
        self.timers.at(at, event(pod, fate));
        self.worker(pod).is_writing = true;
    }

    pub(in crate::model::kubelet) fn pod_status_written(
        &mut self,
        cx: &mut Context,
        pod: PodId,
        fate: Fate,
    ) {
        let Some(worker) = self.workers.get_mut(&pod) else {
            return;
        };
        if fate.applies {
            cx.api
                .set_pod_status(cx.env, pod, worker.status, worker.cause);
        }
        (worker.is_writing, worker.is_status_sent) = (false, fate.problem.is_none());
        if worker.is_status_sent {
            self.publish_status(cx, pod);
        } else {
            self.status_batch.wake(&cx.env.clock, &mut self.timers);
        }
    }

    pub(in crate::model::kubelet) fn pod_removed(
        &mut self,
        cx: &mut Context,
        pod: PodId,
        fate: Fate,
    ) {
        let worker = self.workers.get_mut(&pod);
        if fate.applies {
            cx.api.remove_pod(
                cx.env,
                pod,
                worker
                    .as_ref()
                    .and_then(|worker| worker.cause.max(worker.last_mount)),
            );
        }
        if let Some(worker) = worker {
            // After a delete that worked there is nothing more to send.
            worker.is_writing = fate.problem.is_none();
        }
    }

    pub(in crate::model::kubelet) fn status_batch_pass(&mut self, cx: &mut Context) {
        let is_open = |worker: &Worker| {
            worker.is_known && (!worker.is_status_sent || worker.pod.deletion.is_some())
        };
        let pods: Vec<_> = self
            .workers
            .values()
            .filter(|worker| is_open(worker))
            .map(|worker| worker.pod.id)
            .collect();
        if !pods.is_empty() {
            self.status_batch.wake(&cx.env.clock, &mut self.timers);
        }
        for pod in pods {
            self.publish_status(cx, pod);
        }
    }

    fn is_gate_open(&self, cx: &mut Context, pod: PodId) -> bool {
        let worker = &self.workers[&pod];
        let has_stopped = worker.status.containers != Containers::Running
            && !cx.machine.is_pod_running(pod)
            && (worker.life >= Life::Terminated || !self.settings.pod.worker_owns_termination);
        match self.settings.deletion.gate {
            DeletionGate::Worker if self.settings.pod.worker_owns_termination => {
                worker.life == Life::Finished
            }
            _ if !has_stopped => false,
            DeletionGate::Containers => true,
            _ if self.settings.populator.keeps_terminated
                || self.volumes_exist(cx, pod) == Ok(false) =>
            {
                !cx.machine.cgroups.contains(&pod)
            }
            _ => {
                self.note_deletion_held(cx, pod);
                false
            }
        }
    }

    fn generate_status(&self, worker: &Worker, sandbox: Option<&Sandbox>) -> PodStatus {
        let spec = &worker.pod.spec;
        let state = |index: usize| {
            sandbox.map_or(&ContainerState::Unstarted, |sandbox| {
                &sandbox.containers[index].state
            })
        };
        let states = || {
            spec.containers
                .iter()
                .enumerate()
                .map(|(index, container)| (container.role, state(index)))
        };
        let mains = || {
            states()
                .filter(|(role, _)| *role == Role::Main)
                .map(|(_, state)| state)
        };
        let final_code = |role, state: &ContainerState| match *state {
            ContainerState::Exited { code, .. } if !restarts(spec.restart_policy, role, code) => {
                Some(code)
            }
            _ => None,
        };
        let is_running = sandbox.is_some_and(Sandbox::is_running);
        let has_started = mains().any(|state| !matches!(state, ContainerState::Unstarted));
        let has_succeeded =
            mains().all(|state| matches!(state, ContainerState::Exited { code: 0, .. }));
        // A pod that never started keeps its phase until it is finished.
        let is_over = worker.life
            >= if has_started {
                Life::Terminated
            } else {
                Life::Finished
            };
        let phase = if worker.status.is_finished() {
            worker.status.phase
        } else if worker.eviction.is_some() && worker.life >= Life::Terminated
            || states().any(|(role, state)| {
                role == Role::Init && final_code(role, state).is_some_and(|code| code != 0)
            })
        {
            Phase::Failed
        } else if (is_over && self.settings.deletion.gate == DeletionGate::Worker)
            || mains().all(|state| final_code(Role::Main, state).is_some())
        {
            if has_succeeded {
                Phase::Succeeded
            } else {
                Phase::Failed
            }
        } else if has_started {
            Phase::Running
        } else {
            Phase::Pending
        };
        let is_stateless = self.settings.pod.stateless_on_registry_error
            && worker.trouble == Some(Trouble::RegistryUnavailable);
        let restarts = sandbox
            .iter()
            .flat_map(|sandbox| &sandbox.containers)
            .map(|container| container.starts.saturating_sub(1));
        let ending = mains().find_map(|state| match *state {
            ContainerState::Exited { code: 0, .. } => (!is_running).then_some(Ending::Completed),
            ContainerState::Exited {
                code: CODE_POWER_LOST,
                ..
            } => Some(Ending::Unknown),
            ContainerState::Exited { .. } => Some(Ending::Error),
            _ => None,
        });
        PodStatus {
            phase,
            containers: if is_running || is_stateless {
                Containers::Running
            } else {
                Containers::Stopped
            },
            ready: mains().all(|state| matches!(state, ContainerState::Running { .. })),
            restarts: restarts.sum::<u32>().max(worker.status.restarts),
            trouble: worker.trouble,
            ending: ending.filter(|_| phase == Phase::Running && !worker.must_stop()),
        }
    }
}
