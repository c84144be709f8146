//! Starting and stopping processes and machines.

use super::timeline::Later;
use super::{Event, Simulation};
use crate::engine::{Span, Time, Turn};
use crate::ids::{Name, NodeId, Pair, RecordId};
use crate::model::api::{Node, Taint, TaintEffect};
use crate::model::cluster::Cluster;
use crate::model::controllers::{AttachDetachController, Sidecars};
use crate::model::env::{Crash, Process};
use crate::model::kubelet::Kubelet;
use crate::model::node::ProcessEnd;

use crate::model::record::{Detail, Record, Source, Subject, What};
use crate::model::settings::AttachOwner;
use crate::prefetch::Round;

pub(super) const CORDON: Taint = Taint {
    key: Name::TAINT_UNSCHEDULABLE,
    value: Name::EMPTY,
    effect: TaintEffect::NoSchedule,
};

/// How often a node's removal looks whether its disks have left.
const DETACH_POLL: Span = Span::from_secs(1);

/// A process that a step can stop and start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Program {
    Controller,
    Attacher,
    Kubelet(NodeId),
    CsiNode(NodeId),
}

/// A shutdown that has been ordered and has not yet stopped the system.
#[derive(Clone, Copy, Debug)]
pub(super) struct Removal {
    /// The record of the step that ordered it.
    pub step: RecordId,
    pub grace: Span,
    pub linger: Span,
    /// Until when it waits for detaches before it begins.
    pub waits_until: Time,
}

/// Tells each start of a process from the others, so that what was meant for one never reaches the next.
#[derive(Clone, Debug)]
pub(super) struct Incarnations {
    /// By [`Process::index`].
    latest: Vec<u32>,
    restarts: u32,
}

impl Incarnations {
    pub fn new(nodes: usize) -> Self {
        let processes = Process::Kubelet(NodeId(0)).index() + nodes;
        Self {
            latest: vec![0; processes],
            restarts: 0,
        }
    }

    pub fn of(&self, process: Process) -> u32 {
        self.latest[process.index()]
    }

    pub fn is_current(&self, process: Process, incarnation: u32) -> bool {
        self.of(process) == incarnation
    }

    pub fn prefetch(&self, round: Round, node: NodeId) {
        round.enter(&self.latest[Process::Kubelet(node).index()]);
    }

    fn advance(&mut self, process: Process, started: Option<RecordId>) {
        if started.is_some() {
            self.restarts += 1;
            self.latest[process.index()] = self.restarts;
        }
    }
}

impl Simulation {
    pub(super) fn is_running(&self, program: Program) -> bool {
        match program {
            Program::Controller => self.cluster.controller.is_some(),
            Program::Attacher => self.cluster.sidecars.is_some(),
            Program::Kubelet(node) => self.cluster.kubelets[node].is_some(),
            Program::CsiNode(node) => self.cluster.machines[node].is_plugin_running(),
        }
    }

    /// It is false if the process runs already, or its machine is off.
    pub(super) fn start(&mut self, program: Program, cause: Option<RecordId>) -> bool {
        if self.is_running(program)
            || program
                .node()
                .is_some_and(|node| !self.cluster.machines[node].is_powered())
        {
            return false;
        }
        let record = Some(self.announce(program, What::ProcessStarted, cause));
        match program {
            Program::Controller => self.start_controller(record),
            Program::Attacher => self.start_sidecars(record),
            Program::Kubelet(node) => self.start_kubelet(node, record),
            Program::CsiNode(node) => {
                self.cluster.machines[node].start_plugin(&mut self.cluster.env);
                self.touched.push(node);
            }
        }
        true
    }

    /// It is false if the process does not run. Only a node plugin has anything to tidy up.
    pub(super) fn stop(
        &mut self,
        program: Program,
        how: ProcessEnd,
        cause: Option<RecordId>,
    ) -> bool {
        if !self.is_running(program) {
            return false;
        }
        self.announce(program, What::ProcessStopped, cause);
        match program {
            Program::Controller => {
                self.with_controller(|controller, cx| controller.stop(cx));
                self.cluster.controller = None;
                self.cluster.env.deciders.reset(Process::Controller);
                self.cluster.api.disconnect(Process::Controller);
            }
            // The driver's controller plugin shares the attacher's pod.
            Program::Attacher => {
                self.cluster.sidecars = None;
                self.cluster.api.disconnect(Process::Attacher);
                self.cluster.storage.calls.free_hung_locks();
            }
            Program::Kubelet(node) => {
                self.with_kubelet(node, |kubelet, cx| kubelet.stop(cx));
                self.cluster.kubelets[node] = None;
                self.cluster.env.deciders.reset(Process::Kubelet(node));
                self.cluster.api.disconnect(Process::Kubelet(node));
                self.cluster.machines[node].leave_kubelet();
            }
            Program::CsiNode(node) => {
                self.cluster.machines[node].end_plugin(&mut self.cluster.env, how);
                self.touched.push(node);
            }
        }
        true
    }

    /// `started` is the record of a restart, and None at time 0. So it is for the other processes.
    pub(super) fn start_controller(&mut self, started: Option<RecordId>) {
        let mut owners = self
            .plan
            .nodes
            .values()
            .map(|node| node.settings.attach.owner);
        if started.is_none() && !owners.any(|owner| owner == AttachOwner::Controller) {
            return;
        }
        self.incarnations.advance(Process::Controller, started);
        self.cluster.env.deciders.reset(Process::Controller);
        let settings = self.plan.settings.clone();
        self.in_controller(|slot, cx| {
            *slot = Some(AttachDetachController::start(cx, settings, started))
        });
    }

    pub(super) fn start_sidecars(&mut self, started: Option<RecordId>) {
        self.incarnations.advance(Process::Attacher, started);
        self.in_sidecars(|slot, cx| *slot = Some(Sidecars::start(cx, started)));
    }

    pub(super) fn start_kubelet(&mut self, id: NodeId, started: Option<RecordId>) {
        self.incarnations.advance(Process::Kubelet(id), started);
        let plan = &self.plan.nodes[id];
        let now = self.cluster.env.now();
        let taints = plan
            .taints
            .iter()
            .copied()
            .chain(plan.cordoned.then_some(CORDON));
        let node = Node {
            taints: taints.map(|taint| (taint, now)).collect(),
            attach_limit: plan.attach_limit,
            ..Node::default()
        };
        let settings = plan.settings.clone();
        self.cluster.env.deciders.reset(Process::Kubelet(id));
        self.cluster.machines[id].enter_kubelet(&self.cluster.env);
        self.in_kubelet(id, |slot, cx| {
            *slot = Some(Box::new(Kubelet::start(cx, settings, node, started)))
        });
    }

    /// Stops a process before anything else happens at this instant, and starts it again later.
    pub(super) fn plan_crash(&mut self, crash: Crash, after: RecordId) {
        let program = match crash.process {
            Process::Controller => Program::Controller,
            Process::Attacher => Program::Attacher,
            Process::Kubelet(node) => Program::Kubelet(node),
            Process::Scheduler | Process::Workloads => {
                panic!("a chooser crashed a process that never stops")
            }
        };
        let now = self.cluster.env.now();
        self.queue.push(
            now,
            Turn::Step(0),
            Event::Later(Later::Stop(program), Some(after)),
        );
        self.queue.push(
            now + crash.down_for,
            Turn::Ordinary,
            Event::Later(Later::Start(program), Some(after)),
        );
    }

    pub(super) fn rouse_all_pods(&mut self) {
        for node in self.cluster.kubelets.ids() {
            self.with_kubelet(node, |kubelet, cx| kubelet.rouse_all(cx));
        }
    }

    /// It is false if the machine is on.
    pub(super) fn power_on(&mut self, node: NodeId, cause: Option<RecordId>) -> bool {
        let Cluster {
            env,
            storage,
            machines,
            ..
        } = &mut self.cluster;
        if machines[node].is_powered() {
            return false;
        }
        let record = env
            .emit(Record::new(Source::Node, What::PoweredOn, Subject::node(node)).because(cause));
        storage.set_stopping(env.now(), node, false);
        machines[node].power_on(env);
        self.start(Program::Kubelet(node), Some(record))
    }

    /// It is false if the machine is off.
    pub(super) fn power_off(&mut self, node: NodeId, cause: Option<RecordId>) -> bool {
        if !self.cluster.machines[node].is_powered() {
            return false;
        }
        let record = self
            .cluster
            .env
            .emit(Record::new(Source::Node, What::PoweredOff, Subject::node(node)).because(cause));
        self.stop(Program::Kubelet(node), ProcessEnd::Crash, Some(record));
        let Cluster {
            env,
            storage,
            machines,
            ..
        } = &mut self.cluster;
        // What the machine had asked for dies with this boot, and not with the next.
        (machines[node].timers, machines[node].calls.timers) = Default::default();
        machines[node].power_off(env, storage);
        self.touched.push(node);
        let linger = self
            .timeline
            .removals
            .remove(&node)
            .map_or(Span::ZERO, |removal| removal.linger);
        self.queue.push(
            env.now() + linger,
            Turn::Ordinary,
            Event::Later(Later::Vanish(node), cause),
        );
        true
    }

    /// Begins an ordered shutdown, once it has no more detaches to wait for.
    pub(super) fn shut_down(&mut self, node: NodeId, cause: RecordId) {
        let Some(&Removal {
            grace, waits_until, ..
        }) = self.timeline.removals.get(&node)
        else {
            return;
        };
        let (cluster, now) = (&self.cluster, self.cluster.env.now());
        let is_leaving = |&volume: &_| !cluster.is_wanted(Pair { volume, node });
        if now < waits_until && cluster.storage.links().on_node(node).iter().any(is_leaving) {
            return self.queue.push(
                now + DETACH_POLL,
                Turn::Ordinary,
                Event::Later(Later::ShutDown(node), Some(cause)),
            );
        }
        self.cluster.storage.set_stopping(now, node, true);
        let is_graceful = self.plan.nodes[node].settings.shutdown.graceful && !grace.is_zero();
        if !is_graceful || self.cluster.kubelets[node].is_none() {
            return self.halt(node, cause);
        }
        self.with_kubelet(node, |kubelet, cx| kubelet.begin_shutdown(cx, grace, cause));
        // A kubelet that dies meanwhile does not keep the machine up.
        self.queue.push(
            now + grace
                + self.cluster.machines[node].settings.shutdown.halt_time.max
                + Span::INSTANT,
            Turn::Ordinary,
            Event::Later(Later::Halt(node), Some(cause)),
        );
    }

    /// The operating system stops at the end of a shutdown.
    pub(super) fn halt(&mut self, node: NodeId, cause: RecordId) {
        if self
            .timeline
            .removals
            .get(&node)
            .is_some_and(|removal| removal.step == cause)
        {
            self.power_off(node, Some(cause));
        }
    }

    fn announce(&mut self, program: Program, what: What, cause: Option<RecordId>) -> RecordId {
        let (source, name) = match program {
            Program::Controller => (Source::Controller, "attach/detach controller"),
            Program::Attacher => (Source::Attacher, "external attacher"),
            Program::Kubelet(_) => (Source::Kubelet, "kubelet"),
            Program::CsiNode(_) => (Source::Node, "CSI node plugin"),
        };
        let env = &mut self.cluster.env;
        let name = env.catalog.names.intern(name);
        env.emit(
            Record::new(source, what, program.subject())
                .detail(Detail::Named { name })
                .because(cause),
        )
    }
}

impl Program {
    pub(super) fn subject(self) -> Subject {
        Subject {
            node: self.node(),
            ..Subject::default()
        }
    }

    pub fn node(self) -> Option<NodeId> {
        match self {
            Self::Kubelet(node) | Self::CsiNode(node) => Some(node),
            Self::Controller | Self::Attacher => None,
        }
    }
}
