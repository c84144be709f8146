//! The kubelet. It holds only beliefs: a restart drops this struct, and keeps the machine.
//!
//! [`Kubelet`] only takes each input to the part that owns it: the [`VolumeManager`], the
//! [`PodWorkers`] or the [`NodeStatusSetter`].

mod host;
mod housekeeping;
mod inputs;
mod main_loop;
mod node_status;
mod operations;
mod plugin_manager;
mod plugins;
mod pod_sync_mounter;
mod pod_volumes;
mod pods;
mod prefetch;
mod selinux;
mod shutdown;
mod volume_key;
mod volume_manager;
mod volumes;

pub use inputs::Event;
pub use node_status::NodeStatusSetter;
pub use operations::Running;
pub use pods::{Activity, Life, PodWorkers, Worker, deletion_waits_for_volumes};
pub use prefetch::Reads;
pub use volume_key::VolumeKey;
pub use volume_manager::{Decision, MountState, VolumeManager};
pub use volumes::Volumes;

use std::sync::Arc;

use crate::engine::{Purpose, Span};
use crate::ids::{PodId, RecordId};
use crate::model::api::Node;
use crate::model::clients::NodeContext;
use crate::model::env::{Env, Process};

use crate::model::policy::{Question, Timing};
use crate::model::record::{Detail, Error, Record, Source, Subject, What};
use crate::model::settings::{AttachOwner, Settings};
use main_loop::{Loops, MainLoop};
use plugin_manager::PluginManager;
use shutdown::Shutdown;

const START_TIME: Purpose = Purpose::new("kubelet start time");

/// What a kubelet may touch.
pub type Context<'a> = NodeContext<'a, Event>;

#[derive(Clone)]
pub struct Kubelet {
    process: Process,
    volumes: Volumes,
    workers: PodWorkers,
    node_status: NodeStatusSetter,
    plugins: PluginManager,
    main_loop: MainLoop,
    loops: Loops,
    shutdown: Option<Shutdown>,
    /// The Node that it registers if there is none.
    registration: Node,
    /// The Node as its informer has it.
    node: Option<Node>,
    /// The record of its start. None at time 0, when it has been running for a while.
    started: Option<RecordId>,
    /// The count of others' writes to the machine, as last seen.
    machine_writes: u64,
}

/// The other parts of the kubelet, as the volume manager and its operations see them.
#[derive(Clone, Copy)]
pub struct Neighbours<'a> {
    workers: &'a PodWorkers,
    plugins: &'a PluginManager,
    node: Option<&'a Node>,
}

/// The other parts of the kubelet, as a pod's worker uses them.
pub struct Services<'a> {
    volumes: &'a mut Volumes,
    loops: &'a mut Loops,
}

impl Kubelet {
    /// `started` is the record of a restart, and None at time 0.
    pub fn start(
        cx: &mut Context,
        settings: Arc<Settings>,
        node: Node,
        started: Option<RecordId>,
    ) -> Self {
        let owner = cx.settings.attach.owner;
        let mut kubelet = Self {
            process: cx.process(),
            volumes: match owner {
                AttachOwner::PodSync => Volumes::PodSync(Box::default()),
                AttachOwner::Kubelet | AttachOwner::Controller => {
                    Volumes::Manager(Box::new(VolumeManager::start(cx, settings, started)))
                }
            },
            workers: PodWorkers::new(started),
            node_status: NodeStatusSetter::new(started),
            plugins: match started {
                Some(_) => PluginManager::start(cx),
                None => PluginManager::settled(cx),
            },
            main_loop: MainLoop::default(),
            loops: Loops::start(cx),
            shutdown: None,
            registration: Node {
                managed: owner == AttachOwner::Controller,
                ..node
            },
            node: None,
            started,
            machine_writes: cx.writes().machine,
        };
        if started.is_some() {
            let address = cx.env.node_address(cx.node());
            let at = cx
                .env
                .after(START_TIME, address, cx.settings.kubelet.start_time);
            cx.timers.at(at, Event::Connect);
        } else {
            kubelet.register_node(cx);
            cx.timers.at(cx.env.now(), Event::Connect);
        }
        kubelet.pass_on_changes(cx);
        kubelet.with_manager(|manager, _| manager.measure(cx.env));
        kubelet
    }

    /// The process dies. Mounts, files and containers stay, and calls in flight go on.
    pub fn stop(&mut self, cx: &mut Context) {
        let operations = self
            .volumes
            .executor()
            .running()
            .map(|running| running.attempt);
        let activities = self
            .workers
            .iter()
            .filter_map(|worker| worker.activity().attempt());
        for attempt in operations
            .chain(activities)
            .chain(self.node_status.attempt())
        {
            cx.env.emit(attempt.interrupted());
        }
        self.settle_costs(cx);
    }

    pub fn volumes(&self) -> &Volumes {
        &self.volumes
    }

    pub fn workers(&self) -> &PodWorkers {
        &self.workers
    }

    pub fn node_status(&self) -> &NodeStatusSetter {
        &self.node_status
    }

    /// What the reconciler would decide about a volume now, with the pod that each decision is for.
    pub fn decisions<'a>(
        &'a self,
        env: &'a Env,
        key: VolumeKey,
    ) -> impl Iterator<Item = (Option<PodId>, Decision)> {
        let manager = self.volumes.manager().into_iter();
        manager.flat_map(move |manager| {
            manager.decisions(env.decider(self.process), self.node.as_ref(), key)
        })
    }

    /// Reports Ready=False because of this record, or with None Ready=True, at once.
    pub fn set_not_ready(&mut self, cx: &mut Context, cause: Option<RecordId>) {
        self.node_status.set_not_ready(cx, cause);
    }

    pub fn begin_shutdown(&mut self, cx: &mut Context, grace: Span, cause: RecordId) {
        if self.shutdown.is_none() {
            self.set_not_ready(cx, Some(cause));
            let (workers, services) = &mut self.workers_and_services();
            self.shutdown = Some(Shutdown::begin(cx, workers, services, grace, cause));
            self.after_input(cx);
        }
    }

    /// Gives the record that began a shutdown, once, when the kubelet no longer holds that up.
    pub fn release_shutdown(&mut self) -> Option<RecordId> {
        self.shutdown.as_mut()?.release()
    }

    /// Has the next status round run, and every pod's next sync look again. For a change that no single
    /// pod is told of: a ConfigMap, a claim, the way to the API server, or the machine's files.
    pub fn rouse_all(&mut self, cx: &mut Context) {
        self.node_status.rouse(cx);
        for worker in self.workers.iter_mut() {
            worker.rouse(cx, &self.loops);
        }
    }

    /// Charges the loops' passes and the dormant pods' syncs up to now.
    pub fn settle_costs(&mut self, cx: &mut Context) {
        self.rouse_all(cx);
        if let Some(manager) = self.volumes.manager_mut() {
            manager.settle_costs(cx.env);
        }
    }

    /// Runs `act` on the volume manager, if there is one.
    pub fn with_manager(&mut self, act: impl FnOnce(&mut VolumeManager, Neighbours)) {
        let (volumes, neighbours) = self.volumes_and_neighbours();
        if let Some(manager) = volumes.manager_mut() {
            act(manager, neighbours);
        }
    }

    /// Runs `act` on a pod's worker, if it has one.
    fn with_worker(&mut self, pod: PodId, act: impl FnOnce(&mut Worker, &mut Services)) {
        let (workers, services) = &mut self.workers_and_services();
        if let Some(worker) = workers.get_mut(pod) {
            act(worker, services);
        }
    }

    fn volumes_and_neighbours(&mut self) -> (&mut Volumes, Neighbours<'_>) {
        let neighbours = Neighbours {
            workers: &self.workers,
            plugins: &self.plugins,
            node: self.node.as_ref(),
        };
        (&mut self.volumes, neighbours)
    }

    fn workers_and_services(&mut self) -> (&mut PodWorkers, Services<'_>) {
        (
            &mut self.workers,
            Services {
                volumes: &mut self.volumes,
                loops: &mut self.loops,
            },
        )
    }

    fn register_node(&self, cx: &mut Context) {
        let id = cx.node();
        cx.api()
            .register_node(id, self.registration.clone(), self.started);
        self.plugins.write_csi_node(cx);
    }
}

/// Puts a question outside the reconciler, and has [`Event::Reconsider`] come when its answer may change.
fn is_due<Q: Question<Answer = Timing>>(cx: &mut Context, subject: Subject, question: Q) -> bool {
    let (ruling, follow_up) = cx
        .env
        .decide(cx.process(), |decider| decider.ask(subject, question));
    if let Some(at) = follow_up.alarm {
        cx.timers.at(at, Event::Reconsider);
    }
    ruling.answer == Timing::Now
}

/// Records that a file call waits on a hung mount.
fn note_blocked(
    cx: &mut Context,
    subject: Subject,
    error: &Error,
    cause: Option<RecordId>,
) -> RecordId {
    let path = error
        .errno()
        .map(|(path, _)| path.clone())
        .unwrap_or_default();
    let record = Record::new(Source::Kubelet, What::Blocked, subject);
    cx.env.emit(
        record
            .detail(Detail::Path { path: path.into() })
            .because(cause),
    )
}
