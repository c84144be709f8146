//! The attach/detach controller. A restart loses both its states, all backoff and every force-detach
//! timer.
//!
//! The rules are in [`decisions`], and the pass that follows them in [`reconciler`].

mod actual_state;
mod decisions;
mod desired_state;
mod informers;
mod operations;
mod populator;
mod prefetch;
mod reconciler;
mod recovery;
mod results;
mod status_updater;
mod verify;
mod worklist;

pub use actual_state::{ActualStateOfWorld, AttachState, DetachHold};
pub use decisions::Decision;
pub use desired_state::DesiredStateOfWorld;
pub use operations::Operation;

use std::sync::Arc;

use crate::engine::{Address, Purpose};
use crate::ids::{NodeId, Pair, RecordId, VolumeId};
use crate::model::api::{Change, Response};
use crate::model::clients::{self, NodePatch};
use crate::model::env::{Decider, Env, Process};
use crate::model::operations::{OperationTable, Waits, Wake};
use crate::model::record::{Error, Source};
use crate::model::settings::Settings;
use decisions::Beliefs;
use informers::Caches;
use operations::{Input, OperationExecutor, OperationId};
use reconciler::Withdrawal;
use status_updater::NodeStatusUpdater;
use worklist::Worklist;

const START_TIME: Purpose = Purpose::new("controller start time");

/// What the controller may touch.
pub type Context<'a> = clients::Context<'a, Event>;

#[derive(Clone, Copy, Debug)]
pub enum Event {
    /// Its caches are full.
    Synced,
    Tick,
    /// The answer to the patch that the reconciler is waiting for.
    Patched(Response),
    /// The answer to an operation's live read of the Node.
    NodeRead(OperationId, Response),
    Transfer(OperationId, Wake),
    Verify,
    /// The populator enters the pods that their own events passed over.
    ListPods,
    /// It drops the volumes whose driver no longer attaches.
    DropUnattachable,
    /// The answer to a periodic check's read of a VolumeAttachment.
    AttachmentRead(u32, Response),
}

#[derive(Clone)]
pub struct AttachDetachController {
    settings: Arc<Settings>,
    caches: Caches,
    desired: DesiredStateOfWorld,
    actual: ActualStateOfWorld,
    pending: OperationTable<VolumeId>,
    executor: OperationExecutor,
    status_updater: NodeStatusUpdater,
    /// Where the pass is, if it waits in its first loop.
    withdrawal: Option<Withdrawal>,
    checks: verify::Checks,
    worklist: Worklist,
    waits: Waits<VolumeId>,
    /// The record of a restart, and None at time 0.
    started: Option<RecordId>,
    is_synced: bool,
}

impl AttachDetachController {
    pub fn start(cx: &mut Context, settings: Arc<Settings>, started: Option<RecordId>) -> Self {
        let worklist = Worklist::new(cx);
        let synced_at = match started {
            Some(_) => cx
                .env
                .after(START_TIME, Address(0), cx.settings.controller.start_time),
            None => cx.env.now(),
        };
        cx.timers.at(synced_at, Event::Synced);
        Self {
            caches: Caches::default(),
            desired: DesiredStateOfWorld::default(),
            actual: ActualStateOfWorld::default(),
            pending: OperationTable::new(settings.clone()),
            executor: OperationExecutor::default(),
            status_updater: NodeStatusUpdater::default(),
            withdrawal: None,
            checks: verify::Checks::default(),
            worklist,
            waits: Waits::new(Source::Controller),
            started,
            is_synced: false,
            settings,
        }
    }

    /// The process dies. What it asked of the attacher or the cloud goes on.
    pub fn stop(&mut self, cx: &mut Context) {
        let operations = self.executor.running().map(|operation| operation.attempt);
        for attempt in
            operations.chain(self.status_updater.in_flight().and_then(NodePatch::attempt))
        {
            cx.env.emit(attempt.interrupted());
        }
        self.settle_costs(cx.env);
    }

    pub fn handle(&mut self, cx: &mut Context, event: Event) {
        match event {
            Event::Synced => self.recover(cx),
            Event::Tick => {
                if self.worklist.take_tick(cx)
                    && self.is_synced
                    && !self.status_updater.is_patching()
                {
                    self.run_pass(cx);
                }
            }
            Event::Patched(response) => self.patched(cx, response),
            Event::NodeRead(id, response) => {
                self.advance_operation(cx, id, Input::NodeRead(response))
            }
            Event::Transfer(id, wake) => self.advance_operation(cx, id, Input::Transfer(wake)),
            Event::ListPods => self.find_and_add_active_pods(cx),
            Event::DropUnattachable => self.drop_unattachable(cx),
            Event::Verify => self.verify_volumes_are_attached(cx),
            Event::AttachmentRead(number, response) => self.attachment_read(cx, number, response),
        }
        self.after_input(cx);
    }

    pub fn handle_change(&mut self, cx: &mut Context, change: Change) {
        match change {
            Change::Pod(pod) => self.pod_changed(cx, pod),
            Change::PodGone(pod) => self.pod_deleted(cx, &pod),
            Change::Node(id, node) => self.node_changed(cx, id, node),
            Change::Attachment(pair, seen) => self.attachment_changed(cx, pair, seen),
            Change::Claim(key, claim) => self.claim_changed(cx, key, claim.map(|claim| *claim)),
            Change::Driver => self.driver_changed(cx),
            _ => {}
        }
        self.after_input(cx);
    }

    pub fn handle_reply(&mut self, cx: &mut Context, token: u64, result: Result<(), Error>) {
        self.advance_operation(cx, OperationId(token as u32), Input::Reply(result));
        self.after_input(cx);
    }

    /// Has the next pass look at everything about a volume.
    pub fn revisit(&mut self, volume: VolumeId) {
        self.worklist.revisit(volume, &self.actual);
    }

    pub fn run_pass(&mut self, cx: &mut Context) {
        self.worklist.begin_pass(cx.env);
        self.reconcile(cx);
    }

    /// Charges the loops' passes up to now.
    pub fn settle_costs(&mut self, env: &mut Env) {
        self.worklist.settle_costs(env);
    }

    pub fn is_synced(&self) -> bool {
        self.is_synced
    }

    pub fn desired(&self) -> &DesiredStateOfWorld {
        &self.desired
    }

    pub fn actual(&self) -> &ActualStateOfWorld {
        &self.actual
    }

    pub fn pending(&self) -> &OperationTable<VolumeId> {
        &self.pending
    }

    pub fn operations(&self) -> impl Iterator<Item = &Operation> {
        self.executor.running()
    }

    /// The operation that is running on this very pair.
    pub fn operation(&self, pair: Pair) -> Option<&Operation> {
        self.executor.on_pair(pair)
    }

    /// Whether the node's `volumesAttached` is still to be written.
    pub fn is_status_due(&self, node: NodeId) -> bool {
        let in_flight = self.status_updater.in_flight();
        self.actual.stale_reports().contains(&node)
            || in_flight.is_some_and(|patch| patch.node == node)
    }

    /// What would come of a pass now, for one volume on one node.
    pub fn decide(&self, env: &Env, pair: Pair) -> Decision {
        let beliefs = self.beliefs(env.decider(Process::Controller));
        match decisions::detach_volume(pair, &beliefs, &self.settings) {
            Decision::Nothing => decisions::attach_desired_volume(pair, &beliefs, &self.settings),
            detach @ Decision::Detach { .. } => {
                let refusal = decisions::detach_wait_reason(pair, &beliefs, &self.settings);
                refusal.map_or(detach, Decision::Wait)
            }
            other => other,
        }
    }

    fn beliefs<'a>(&'a self, decider: Decider<'a>) -> Beliefs<'a> {
        let env = decider.env();
        Beliefs {
            decider,
            executor: &self.executor,
            now: env.now(),
            desired: &self.desired,
            actual: &self.actual,
            pending: &self.pending,
            caches: &self.caches,
            volumes: &env.volumes,
        }
    }

    fn patched(&mut self, cx: &mut Context, response: Response) {
        self.status_updater
            .patched(cx, &mut self.actual, &self.caches, response);
        if !self.status_updater.is_patching() {
            self.resume_pass(cx);
        }
        if !self.status_updater.is_patching() {
            self.worklist.end_slow_pass(cx);
        }
    }

    fn advance_operation(&mut self, cx: &mut Context, id: OperationId, input: Input) {
        if let Some(finished) = self.executor.advance(cx, &self.caches, id, input) {
            self.operation_complete(cx, finished);
        }
    }

    fn after_input(&mut self, cx: &mut Context) {
        self.actual.record_beliefs(cx.env);
        self.worklist
            .note_changes(cx.env, &mut self.desired, &mut self.actual);
        if !self.status_updater.is_patching() {
            self.worklist.plan_next_pass(cx, &self.actual);
        }
    }
}
