//! The kubelet. It holds only beliefs: a restart drops this struct and keeps the [`Machine`].

mod housekeeping;
mod main_loop;
mod node_status;
mod plugins;
mod pods;
mod shutdown;
mod volumes;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use plugins::Host;
pub use pods::{Activity, Life, Worker};
pub use volumes::{
    ActualMount, ActualState, ActualVolume, Belief, DesiredState, DesiredVolume, Operation,
    OperationId, Step, VolumeKey, Wanted,
};

use crate::engine::{Grid, Purpose, Span, Ticker, Timers};
use crate::ids::{NodeId, PodId, RecordId};
use crate::model::api::{Api, Change, Fate, Node, PodSpec, Topic};
use crate::model::env::{Env, LoopKind, Process, Volume};
use crate::model::node::{Machine, Notice};
use crate::model::operations::OperationTable;
use crate::model::record::{Record, Source, Subject, What};
use crate::model::settings::{AttachOwner, Settings};
use crate::model::storage::{Backend, Reply};

const START_TIME: Purpose = Purpose::new("kubelet start time");
const REGISTRATION: Purpose = Purpose::new("driver registration time");
const CONNECT_RETRY: Span = Span::from_secs(1);

/// What a kubelet may touch.
pub struct Context<'a> {
    pub env: &'a mut Env,
    pub api: &'a mut Api,
    pub storage: &'a mut Backend,
    pub machine: &'a mut Machine,
}

impl Context<'_> {
    pub fn host(&mut self) -> Host<'_> {
        Host {
            env: self.env,
            machine: self.machine,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Event {
    /// It lists its pods and starts its watches.
    Connect,
    /// The plugin manager finds the CSI driver's socket.
    RegisterDriver,
    PopulatorTick,
    ReconcilerTick,
    HousekeepingTick,
    StatusBatchTick,
    ReconstructionDue,
    /// The answer to reconstruction's read of the Node.
    NodeRead(Fate),
    NodeStatusRound,
    NodeStatusWritten(Fate),
    Operation(OperationId, volumes::Input),
    /// A pod's periodic sync, or the retry of a failed one, is due.
    Resync(PodId),
    /// A reading of container states shows a change in this pod.
    Relist(PodId),
    /// The timer of a worker's activity, if the worker is still at this epoch.
    Worker(PodId, u32),
    /// A waiting worker looks at its volumes.
    WaitTick(PodId),
    PodStatusWritten(PodId, Fate),
    PodRemoved(PodId, Fate),
    /// A priority group's time in a graceful shutdown is up.
    ShutdownGroupOver {
        critical: bool,
    },
}

/// How a kubelet comes to life.
pub struct Start {
    pub incarnation: u32,
    /// The record of its start. None at time 0, when it has been running for a while.
    pub record: Option<RecordId>,
    /// The Node that it registers if there is none.
    pub node: Node,
}

#[derive(Clone)]
pub struct Kubelet {
    pub node: NodeId,
    pub incarnation: u32,
    pub timers: Timers<Event>,
    pub settings: Arc<Settings>,
    pub desired: DesiredState,
    pub actual: ActualState,
    pub table: OperationTable<VolumeKey>,
    pub operations: BTreeMap<OperationId, Operation>,
    pub workers: BTreeMap<PodId, Box<Worker>>,
    pub is_driver_registered: bool,
    /// Whether it has listed its pods.
    pub has_pods: bool,
    pub reconstruction: volumes::Reconstruction,
    pub node_status: node_status::NodeStatus,
    pub main_loop: main_loop::MainLoop,
    started: Option<RecordId>,
    registration: Node,
    cached_node: Option<Node>,
    operations_started: u32,
    /// The machine's count, as last seen.
    foreign_writes: u64,
    populator: volumes::Populator,
    reconciler: volumes::Reconciler,
    housekeeping: Ticker<Event>,
    status_batch: Ticker<Event>,
    relist: Grid,
    sync_tick: Grid,
    shutdown: Option<shutdown::Shutdown>,
}

impl Kubelet {
    pub fn start(cx: &mut Context, start: Start) -> Self {
        let (node, settings, now) = (cx.machine.id, cx.machine.settings.clone(), cx.env.now());
        let (address, periods, mut timers) = (
            cx.env.node_address(node),
            &settings.kubelet,
            Timers::default(),
        );
        let mut ticker = |purpose, kind: LoopKind, event, period, is_on_demand| {
            let rank = kind.rank(Process::Kubelet(node), 0);
            if is_on_demand {
                return Ticker::on_demand(&cx.env.clock, event, rank);
            }
            let first = cx.env.grid(Purpose::new(purpose), address, period).first;
            Ticker::new(&cx.env.clock, &mut timers, event, rank, first, period)
        };
        let is_driven = settings.loops.event_driven;
        let populator = ticker(
            "populator",
            LoopKind::Populator,
            Event::PopulatorTick,
            periods.populator_period,
            is_driven,
        );
        let reconciler = ticker(
            "reconciler",
            LoopKind::Reconciler,
            Event::ReconcilerTick,
            periods.reconciler_period,
            is_driven,
        );
        let housekeeping = ticker(
            "housekeeping",
            LoopKind::Housekeeping,
            Event::HousekeepingTick,
            periods.housekeeping_period,
            false,
        );
        let status_batch = ticker(
            "status batch",
            LoopKind::StatusBatch,
            Event::StatusBatchTick,
            periods.status_period,
            false,
        );
        let mut kubelet = Self {
            node,
            incarnation: start.incarnation,
            timers,
            desired: DesiredState::default(),
            actual: ActualState::default(),
            table: OperationTable::new(&settings),
            operations: BTreeMap::new(),
            workers: BTreeMap::new(),
            is_driver_registered: start.record.is_none() && cx.machine.is_plugin_running(),
            has_pods: false,
            reconstruction: volumes::Reconstruction::default(),
            node_status: node_status::NodeStatus::default(),
            main_loop: main_loop::MainLoop::default(),
            started: start.record,
            registration: Node {
                managed: settings.attach.owner == AttachOwner::Controller,
                ..start.node
            },
            cached_node: None,
            operations_started: 0,
            foreign_writes: cx.machine.foreign_writes,
            populator: volumes::Populator::new(now, populator),
            reconciler: volumes::Reconciler::new(now, reconciler),
            housekeeping,
            status_batch,
            relist: cx
                .env
                .grid(Purpose::new("relist"), address, periods.relist_period),
            sync_tick: cx
                .env
                .grid(Purpose::new("sync tick"), address, periods.sync_tick),
            shutdown: None,
            settings,
        };
        cx.machine.enter_kubelet(cx.env);
        if kubelet.has_volume_manager() {
            kubelet.begin_reconstruction(cx);
            kubelet.mark_all_volumes(cx);
        }
        if start.record.is_none() {
            kubelet.register_node(cx);
            kubelet.timers.at(now, Event::Connect);
        } else {
            let at = cx
                .env
                .after(START_TIME, address, kubelet.settings.kubelet.start_time);
            kubelet.timers.at(at, Event::Connect);
            kubelet.look_for_driver(cx);
        }
        kubelet
    }

    /// The process dies. Mounts, files and containers stay, and calls in flight go on.
    pub fn stop(mut self, cx: &mut Context) {
        let operations = self.operations.values().map(|operation| operation.attempt);
        let activities = self
            .workers
            .values()
            .filter_map(|worker| worker.activity.attempt());
        for attempt in operations
            .chain(activities)
            .chain(self.node_status.attempt())
        {
            cx.env.emit(attempt.interrupted());
        }
        self.settle_costs(cx.env);
        cx.api.disconnect(self.process());
        cx.machine.leave_kubelet();
    }

    pub fn handle(&mut self, cx: &mut Context, event: Event) {
        let (is_managed, clock, timers) =
            (self.has_volume_manager(), &cx.env.clock, &mut self.timers);
        match event {
            Event::PopulatorTick
                if self.populator.ticker.take_tick(clock, timers) && is_managed =>
            {
                self.populator_pass(cx);
            }
            Event::ReconcilerTick
                if self.reconciler.ticker.take_tick(clock, timers) && is_managed =>
            {
                self.reconciler_pass(cx);
            }
            Event::HousekeepingTick if self.housekeeping.take_tick(clock, timers) => {
                self.housekeeping_tick(cx)
            }
            Event::StatusBatchTick if self.status_batch.take_tick(clock, timers) => {
                self.status_batch_pass(cx)
            }
            Event::PopulatorTick
            | Event::ReconcilerTick
            | Event::HousekeepingTick
            | Event::StatusBatchTick => {}
            Event::Connect => self.connect(cx),
            Event::RegisterDriver => self.register_driver(cx),
            Event::ReconstructionDue => {
                self.reconstruction.is_due = true;
                self.reconciler.ticker.wake(clock, timers);
            }
            Event::NodeRead(fate) => self.handle_node_read(cx, fate),
            Event::NodeStatusRound => self.node_status_round(cx),
            Event::NodeStatusWritten(fate) => self.node_status_written(cx, fate),
            Event::Operation(id, input) => self.handle_operation(cx, id, input),
            Event::Resync(pod) => self.handle_resync(cx, pod),
            Event::Relist(pod) => self.dispatch(cx, main_loop::Work::Relist(pod)),
            Event::Worker(pod, epoch) => self.handle_worker_timer(cx, pod, epoch),
            Event::WaitTick(pod) => self.handle_wait_tick(cx, pod),
            Event::PodStatusWritten(pod, fate) => self.pod_status_written(cx, pod, fate),
            Event::PodRemoved(pod, fate) => self.pod_removed(cx, pod, fate),
            Event::ShutdownGroupOver { critical } => self.end_shutdown_group(cx, critical),
        }
        self.after_input(cx);
    }

    pub fn handle_change(&mut self, cx: &mut Context, change: Change) {
        match change {
            Change::Pod(pod) => self.dispatch(cx, main_loop::Work::Pod(Box::new(pod))),
            Change::PodGone(pod) => self.dispatch(cx, main_loop::Work::PodGone(Box::new(pod))),
            Change::Node(_, node) => {
                self.cached_node = node;
                for volume in self.desired.attachable().collect::<Vec<_>>() {
                    if self.actual.get(VolumeKey::Shared(volume)).is_none() {
                        self.table.expedite(VolumeKey::Shared(volume));
                        self.mark_volume(cx, VolumeKey::Shared(volume));
                    }
                }
            }
            Change::Attachment(pair, seen) => self.observe_attachment(cx, pair, seen.as_ref()),
            Change::Data(kind, key) => self.expedite(cx, |wanted| {
                wanted
                    .source
                    .iter()
                    .flat_map(|source| source.get().objects())
                    .any(|object| object == (kind, key.name))
            }),
            Change::Claim(_) | Change::Workload(_) => {}
        }
        self.after_input(cx);
    }

    pub fn handle_reply(&mut self, cx: &mut Context, reply: Reply) {
        self.handle_operation_reply(cx, OperationId(reply.caller.token as u32), reply.result);
        self.after_input(cx);
    }

    pub fn handle_notice(&mut self, cx: &mut Context, notice: Notice) {
        match notice {
            Notice::ContainerStarted { pod, .. } => self.container_changed(cx, pod, None),
            Notice::ContainerExited { pod, record } => {
                self.container_changed(cx, pod, Some(record))
            }
            Notice::TornDown { pod, .. } => self.pod_volumes_changed(cx, pod),
            Notice::Mounted { .. } => self.wake_housekeeping(cx),
            Notice::Disturbed { .. } => self.retry_blocked(cx),
            Notice::PluginChanged => {
                self.is_driver_registered = false;
                self.look_for_driver(cx);
            }
            Notice::DataRemoved { .. } => {}
        }
        self.after_input(cx);
    }

    /// Charges the loops' passes and the dormant pods' syncs up to now.
    pub fn settle_costs(&mut self, env: &mut Env) {
        self.rouse_all(env);
        if self.has_volume_manager() {
            let now = env.now();
            self.populator.meter.settle(&mut env.costs, now);
            self.reconciler.meter.settle(&mut env.costs, now);
        }
    }

    pub fn has_volume_manager(&self) -> bool {
        self.settings.attach.owner != AttachOwner::PodSync
    }

    /// The positions of the volumes that a pod needs before it can start.
    pub fn expected_positions<'a>(
        &self,
        spec: &'a PodSpec,
    ) -> impl Iterator<Item = usize> + use<'a> {
        let skips_unused = self.settings.populator.skips_unused;
        (0..spec.volumes.len())
            .filter(move |&position| spec.volumes[position].used || !skips_unused)
    }

    fn is_controller_managed(&self) -> bool {
        self.registration.managed
    }

    fn is_shared(&self, volume: &Volume) -> bool {
        volume.is_attachable()
            || (volume.is_device_mountable() && self.settings.operations.shares_device_mounts)
    }

    fn process(&self) -> Process {
        Process::Kubelet(self.node)
    }

    fn subject(&self, pod: PodId) -> Subject {
        Subject::node(self.node).pod(pod)
    }

    fn after_input(&mut self, cx: &mut Context) {
        if std::mem::replace(&mut self.foreign_writes, cx.machine.foreign_writes)
            != cx.machine.foreign_writes
        {
            self.rouse_all(cx.env);
        }
        if self.shutdown.is_some() {
            self.continue_shutdown(cx);
        }
        if self.has_volume_manager() {
            let (now, wanted, costs) =
                (cx.env.now(), self.desired.mount_count(), &mut cx.env.costs);
            self.populator
                .meter
                .resize(costs, now, self.workers.len() + wanted);
            self.reconciler
                .meter
                .resize(costs, now, wanted + self.actual.entry_count());
        }
    }

    fn register_node(&mut self, cx: &mut Context) {
        cx.api
            .add_node(cx.env, self.node, self.registration.clone(), self.started);
    }

    fn connect(&mut self, cx: &mut Context) {
        if !cx.api.is_reachable(self.process()) {
            return self
                .timers
                .after(&cx.env.clock, CONNECT_RETRY, Event::Connect);
        }
        if self.started.is_some() {
            self.register_node(cx);
        }
        // Watches that this kubelet would ignore are left closed.
        let settings = &self.settings;
        let expedites = settings.backoff.reset_on_new_cause;
        let watches_attachments =
            settings.csi.wait_for_attach_watches || !self.is_controller_managed();
        for (topic, is_open) in Topic::ALL.into_iter().zip([
            true,
            settings.verify.precheck || expedites,
            watches_attachments,
            expedites,
        ]) {
            if is_open {
                cx.api.watch(self.process(), topic);
            }
        }
        (self.cached_node, self.has_pods) = (cx.api.node(self.node).cloned(), true);
        for pod in cx.api.pods_on(self.node).cloned().collect::<Vec<_>>() {
            self.dispatch(cx, main_loop::Work::Pod(Box::new(pod)));
        }
        self.populator.ticker.wake(&cx.env.clock, &mut self.timers);
        self.mark_all_volumes(cx);
        self.wake_housekeeping(cx);
        self.begin_node_status(cx);
    }

    fn look_for_driver(&mut self, cx: &mut Context) {
        if cx.machine.is_plugin_running() {
            let at = cx.env.after(
                REGISTRATION,
                cx.env.node_address(self.node),
                self.settings.csi.registration_time,
            );
            self.timers.at(at, Event::RegisterDriver);
        }
    }

    fn register_driver(&mut self, cx: &mut Context) {
        if cx.machine.is_plugin_running()
            && !std::mem::replace(&mut self.is_driver_registered, true)
        {
            cx.env.emit(Record::new(
                Source::Kubelet,
                What::DriverRegistered,
                Subject::node(self.node),
            ));
            self.expedite(cx, |wanted| {
                wanted.volume.plugin == crate::model::record::Plugin::Csi
            });
        }
    }

    /// Ends the backoff of the wanted volumes whose cause of failure may have gone.
    fn expedite(&mut self, cx: &Context, applies: impl Fn(&Wanted) -> bool) {
        let keys = self
            .desired
            .iter()
            .filter(|(_, volume)| volume.pods.iter().any(&applies));
        for key in keys.map(|(key, _)| key).collect::<Vec<_>>() {
            if self.table.expedite(key) {
                self.mark_volume(cx, key);
            }
        }
    }

    /// Mounts or their health changed behind the kubelet's back.
    fn retry_blocked(&mut self, cx: &mut Context) {
        if std::mem::take(&mut self.reconstruction.is_blocked) {
            self.mark_all_volumes(cx);
        }
        self.resume_operations(cx);
        for pod in self.workers.keys().copied().collect::<Vec<_>>() {
            self.resume_container_start(cx, pod);
            self.pod_volumes_changed(cx, pod);
        }
        self.resume_housekeeping(cx);
    }
}
