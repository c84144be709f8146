//! Takes each of the kubelet's inputs to the part that owns it: timers, watched changes, replies
//! to calls, and what the machine shows.

use super::main_loop::Work;
use super::operations::{Input, OperationId, Wakeup};
use super::shutdown::{Shutdown, Turn};
use super::{Context, Kubelet, PodWorkers, Services, Volumes};
use crate::engine::{Span, Time};
use crate::ids::{PodId, RecordId};
use crate::model::api::{Change, Response, Topic};
use crate::model::node::Notice;
use crate::model::policy::Point;
use crate::model::record::{Error, Plugin};

const CONNECT_RETRY: Span = Span::from_secs(1);

#[derive(Clone, Copy, Debug)]
pub enum Event {
    /// It lists its pods and starts its watches.
    Connect,
    /// The plugin manager finds the CSI driver's socket.
    PluginManagerPass,
    /// The node plugin is asked again how many volumes it can take.
    RefreshCsiNode,
    PopulatorTick,
    ReconcilerTick,
    HousekeepingTick,
    StatusBatchTick,
    ReconstructionDue,
    /// The answer to reconstruction's read of the Node.
    NodeRead(Response),
    NodeStatusRound,
    /// While a write of the status is slow.
    RenewLease {
        until: Time,
    },

    NodeStatusWritten(Response),
    Operation(OperationId, Wakeup),
    /// A pod's periodic sync, or the retry of a failed one, is due.
    Resync(PodId),
    /// A reading of container states shows a change in this pod.
    Relist(PodId),
    /// The timer of a worker's activity, if the worker is still at this epoch.
    Worker(PodId, u32),
    /// A waiting worker looks at its volumes.
    WaitTick(PodId),
    PodStatusWritten(PodId, Response),
    PodRemoved(PodId, Response),
    /// A priority group's time in a graceful shutdown is up.
    ShutdownGroupOver(Turn),
    /// A fix may now answer otherwise about a pod's removal or a shutdown.
    Reconsider,
}

impl Kubelet {
    pub fn handle(&mut self, cx: &mut Context, event: Event) {
        match event {
            Event::Connect => self.connect(cx),
            Event::PluginManagerPass => self.plugin_manager_pass(cx),
            Event::Reconsider => cx.env.deciders.note_news(cx.process()),
            Event::RefreshCsiNode => self.plugins.refresh(cx),
            Event::PopulatorTick => {
                self.with_manager(|manager, others| manager.populator_tick(cx, others))
            }
            Event::ReconcilerTick => {
                self.with_manager(|manager, others| manager.reconciler_tick(cx, others))
            }
            Event::HousekeepingTick => self.housekeeping_tick(cx),
            Event::StatusBatchTick => self.status_batch_tick(cx),
            Event::ReconstructionDue => {
                self.with_manager(|manager, _| manager.reconstruction_due(cx))
            }
            Event::NodeRead(response) => self.with_manager(|manager, _| {
                manager.update_reconstructed_from_node_status(cx, response)
            }),
            Event::RenewLease { until } => super::node_status::renew_lease(cx, until),
            Event::NodeStatusRound => {
                self.node_status
                    .round(cx, self.volumes.manager_mut(), self.node.as_ref())
            }
            Event::NodeStatusWritten(response) => {
                self.node_status
                    .written(cx, self.volumes.manager_mut(), response)
            }
            Event::Operation(id, wakeup) => self.advance_operation(cx, id, Input::Wakeup(wakeup)),
            Event::Resync(pod) => self.resync(cx, pod),
            Event::Relist(pod) => self.dispatch(cx, Work::Relist(pod)),
            Event::Worker(pod, epoch) => self.with_worker(pod, |worker, services| {
                worker.handle_timer(cx, services, epoch)
            }),
            Event::WaitTick(pod) => self.with_worker(pod, |worker, services| {
                worker.handle_wait_tick(cx, services)
            }),
            Event::PodStatusWritten(pod, response) => self.with_worker(pod, |worker, services| {
                worker.status_written(cx, services, response)
            }),
            // A worker that has been dropped meanwhile had no pod left to delete.
            Event::PodRemoved(pod, response) => self.with_worker(pod, |worker, services| {
                worker.removed(cx, services, response)
            }),
            Event::ShutdownGroupOver(group) => self.with_shutdown(|shutdown, workers, services| {
                shutdown.end_group(cx, workers, services, group)
            }),
        }
        self.after_input(cx);
    }

    pub fn handle_change(&mut self, cx: &mut Context, change: Change) {
        match change {
            Change::Pod(pod) => self.dispatch(cx, Work::Pod(Box::new(pod))),
            Change::PodGone(pod) => self.dispatch(cx, Work::PodGone(Box::new(pod))),
            Change::Node(_, node) => {
                self.node = node;
                self.node_status.doubt(cx);
                self.with_manager(|manager, _| manager.node_changed());
            }
            Change::Attachment(pair, seen) => {
                for (id, result) in self.volumes.executor().ended_by(pair, seen.as_ref()) {
                    self.advance_operation(cx, id, Input::Reply(result));
                }
            }
            Change::Data(kind, key) => self.with_manager(|manager, _| {
                manager.expedite(|wanted| {
                    let mut objects = wanted
                        .source
                        .iter()
                        .flat_map(|source| source.get().objects());
                    objects.any(|object| object == (kind, key.name))
                });
            }),
            Change::Driver => {
                self.plugins.plan_refresh(cx);
                self.with_manager(|manager, _| manager.drivers_changed(cx));
            }
            Change::Claim(..)
            | Change::Volume(_)
            | Change::Class
            | Change::CsiNode
            | Change::Workload(_) => {}
        }
        self.after_input(cx);
    }

    pub fn handle_reply(&mut self, cx: &mut Context, token: u64, result: Result<(), Error>) {
        self.advance_operation(cx, OperationId(token as u32), Input::Reply(result));
        self.after_input(cx);
    }

    pub fn handle_notice(&mut self, cx: &mut Context, notice: Notice) {
        match notice {
            Notice::ContainerStarted { pod, .. } => self.container_changed(cx, pod, None),
            Notice::ContainerExited { pod, record } => {
                self.loops.wake_housekeeping(cx);
                self.volumes.pod_changed(cx, pod);
                self.container_changed(cx, pod, Some(record));
            }
            Notice::TornDown { pod, .. } => self.pod_volumes_changed(cx, pod),
            Notice::Mounted { .. } => self.loops.wake_housekeeping(cx),
            Notice::Disturbed { .. } => self.retry_blocked(cx),
            Notice::PluginChanged => self.plugins.wake(cx),
            Notice::DataRemoved { .. } | Notice::Relabelled { .. } => {}
        }
        self.after_input(cx);
    }

    pub(super) fn after_input(&mut self, cx: &mut Context) {
        let machine_writes = cx.writes().machine;
        if machine_writes != self.machine_writes {
            self.machine_writes = machine_writes;
            self.rouse_all(cx);
        }
        self.continue_shutdown(cx);
        self.pass_on_changes(cx);
        while cx.env.deciders.take_news(cx.process()) {
            self.reconsider(cx);
        }
        self.with_manager(|manager, _| manager.measure(cx.env));
    }

    /// Puts again the questions that a rule or a policy has a say in, and that wait.
    fn reconsider(&mut self, cx: &mut Context) {
        self.with_manager(|manager, _| manager.reconsider(cx));
        let (workers, services) = &mut self.workers_and_services();
        for worker in workers.iter_mut() {
            worker.reconsider_removal(cx, services);
        }
        self.continue_shutdown(cx);
        self.pass_on_changes(cx);
    }

    fn continue_shutdown(&mut self, cx: &mut Context) {
        if self.shutdown.is_none() {
            return;
        }
        let listed = self
            .volumes
            .manager()
            .map_or(0, |manager| self.node_status.unwanted_listed(manager));
        self.with_shutdown(|shutdown, workers, services| {
            shutdown.go_on(cx, workers, services, listed)
        });
    }

    /// Tells the workers and the node status what has changed in the volume manager's states.
    pub(super) fn pass_on_changes(&mut self, cx: &mut Context) {
        let Volumes::Manager(manager) = &mut self.volumes else {
            return;
        };
        let Some(changes) = manager.take_changes(cx) else {
            return;
        };
        if changes.in_use {
            self.node_status.in_use_may_have_changed(cx, manager);
        }
        for pod in changes.pods {
            self.pod_volumes_changed(cx, pod);
        }
    }

    fn connect(&mut self, cx: &mut Context) {
        if !cx.is_api_reachable() {
            cx.timers
                .after(&cx.env.clock, CONNECT_RETRY, Event::Connect);
            return;
        }
        if self.started.is_some() {
            self.register_node(cx);
        }
        // Watches that this kubelet would ignore are left closed.
        let id = cx.node();
        let expedites = cx.settings.backoff.reset_on_new_cause;
        let is_asked_of = [Point::VerifyAttached, Point::ReadNode]
            .into_iter()
            .any(|point| cx.env.deciders.covers(point));
        if cx.settings.verify.precheck
            || cx.settings.node_status.reads_cache
            || expedites
            || is_asked_of
        {
            self.node = cx.api().watch_node(id);
        }
        if cx.settings.csi.wait_for_attach_watches || !self.registration.managed {
            cx.api().watch(Topic::Attachments);
        }
        if expedites {
            cx.api().watch(Topic::Others);
        }
        cx.api().watch(Topic::Drivers);
        self.plugins.plan_refresh(cx);
        self.workers.mark_synced();
        for pod in cx.api().watch_pods_on(id) {
            self.dispatch(cx, Work::Pod(Box::new(pod)));
        }
        self.with_manager(|manager, _| manager.sources_ready(cx));
        self.loops.wake_housekeeping(cx);
        self.node_status.begin(cx);
    }

    fn plugin_manager_pass(&mut self, cx: &mut Context) {
        if self.plugins.reconcile(cx) {
            self.with_manager(|manager, _| {
                manager.expedite(|wanted| wanted.volume.plugin == Plugin::Csi)
            });
        }
    }

    fn advance_operation(&mut self, cx: &mut Context, id: OperationId, input: Input) {
        let Some(running) = self.volumes.executor().get(id) else {
            return;
        };
        // A late step may bring back the directory of a pod that is gone.
        if running
            .operation
            .pod
            .is_some_and(|pod| !self.workers.is_known(pod))
        {
            self.loops.wake_housekeeping(cx);
        }
        match self.volumes_and_neighbours() {
            (Volumes::Manager(manager), neighbours) => {
                manager.advance_operation(cx, neighbours, id, input)
            }
            (Volumes::PodSync(mounter), neighbours) => {
                if let Some(ended) = mounter.advance_operation(cx, neighbours, id, input) {
                    self.with_worker(ended.pod, |worker, services| {
                        worker.set_up_ended(cx, services, ended)
                    });
                }
            }
        }
    }

    fn container_changed(&mut self, cx: &mut Context, pod: PodId, exit: Option<RecordId>) {
        self.with_worker(pod, |worker, services| {
            worker.container_changed(cx, services, exit)
        });
    }

    fn pod_volumes_changed(&mut self, cx: &mut Context, pod: PodId) {
        let (workers, services) = &mut self.workers_and_services();
        match workers.get_mut(pod) {
            Some(worker) => worker.volumes_changed(cx, services),
            None => services.loops.wake_housekeeping(cx),
        }
    }

    /// Mounts or their health changed behind the kubelet's back, so whatever hangs tries again.
    fn retry_blocked(&mut self, cx: &mut Context) {
        self.with_manager(|manager, _| manager.resume_reconstruction(cx));
        for id in self.volumes.executor().blocked() {
            self.advance_operation(cx, id, Input::Wakeup(Wakeup::Timer));
        }
        let (workers, services) = &mut self.workers_and_services();
        for worker in workers.iter_mut() {
            worker.resume_container_start(cx, services);
            worker.volumes_changed(cx, services);
        }
        self.resume_housekeeping(cx);
    }

    fn with_shutdown(&mut self, act: impl FnOnce(&mut Shutdown, &mut PodWorkers, &mut Services)) {
        if let Some(shutdown) = &mut self.shutdown {
            let mut services = Services {
                volumes: &mut self.volumes,
                loops: &mut self.loops,
            };
            act(shutdown, &mut self.workers, &mut services);
        }
    }
}
