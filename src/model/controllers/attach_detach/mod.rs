//! The attach/detach controller. A restart loses both its states, all backoff and every force-detach
//! timer.

mod informers;
mod operation;
mod reconciler;
mod recovery;
mod state;
mod status_updater;
mod verify;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use operation::ControllerOperation;
use smallvec::SmallVec;
pub use state::{Attachment, Demand};

use super::Context;
use crate::engine::{Address, Agenda, Purpose, Ticker, Timers};
use crate::ids::{IdVec, NodeId, Pair, PairMap, PodId, RecordId, VolumeId};
use crate::model::api::{Change, Fate, Pod, VolumeAttachment};
use crate::model::env::{Env, LoopKind, LoopMeter, Process};
use crate::model::operations::{OperationTable, Wake};
use crate::model::settings::Settings;
use crate::model::storage::Reply;

#[derive(Clone, Copy, Debug)]
pub enum ControllerEvent {
    /// Its caches are full.
    Synced,
    Tick,
    /// The answer to the patch that the reconciler is waiting for.
    Patched(Fate),
    /// The answer to an operation's live read of the Node.
    NodeRead(u32, Fate),
    Transfer(u32, Wake),
    Verify,
    /// The answer to a periodic check's read of a VolumeAttachment.
    AttachmentRead(u32, Fate),
}

#[derive(Clone)]
pub struct AttachDetach {
    pub incarnation: u32,
    pub timers: Timers<ControllerEvent>,
    pub settings: Arc<Settings>,
    pub desired: PairMap<Demand>,
    pub actual: PairMap<Attachment>,
    pub table: OperationTable<VolumeId>,
    pub operations: BTreeMap<u32, ControllerOperation>,
    /// The latest operation on each pair.
    running: PairMap<u32>,
    nodes: IdVec<NodeId, state::NodeView>,
    /// The volumes that each pod is entered for.
    pods: BTreeMap<PodId, SmallVec<[VolumeId; 1]>>,
    waiting_for_claims: BTreeMap<PodId, Pod>,
    attachments: PairMap<VolumeAttachment>,
    /// Volumes that are known only from Node status, so that their access modes are not.
    specless: BTreeSet<VolumeId>,
    /// The nodes whose `volumesAttached` is to be written.
    dirty_nodes: BTreeSet<NodeId>,
    checks: BTreeMap<u32, verify::Check>,
    tokens: u32,
    started: Option<RecordId>,
    is_synced: bool,
    ticker: Ticker<ControllerEvent>,
    detaches: Agenda<Pair>,
    attaches: Agenda<VolumeId>,
    pass: reconciler::Pass,
    reconciler_meter: LoopMeter,
    populator_meter: LoopMeter,
}

impl AttachDetach {
    /// `started` is the record of a restart, and None at time 0.
    pub fn start(
        cx: &mut Context,
        settings: Arc<Settings>,
        incarnation: u32,
        started: Option<RecordId>,
    ) -> Self {
        let (now, mut timers, rank) = (
            cx.env.now(),
            Timers::default(),
            LoopKind::AttachDetach.rank(Process::Controller, 0),
        );
        let ticker = if settings.loops.event_driven {
            Ticker::on_demand(&cx.env.clock, ControllerEvent::Tick, rank)
        } else {
            let grid = cx.env.grid(
                Purpose::new("controller reconciler"),
                Address(0),
                settings.controller.reconciler_period,
            );
            Ticker::new(
                &cx.env.clock,
                &mut timers,
                ControllerEvent::Tick,
                rank,
                grid.first,
                grid.period,
            )
        };
        let start_time = Purpose::new("controller start time");
        let synced_at = started.map_or(now, |_| {
            cx.env
                .after(start_time, Address(0), settings.controller.start_time)
        });
        timers.at(synced_at, ControllerEvent::Synced);
        Self {
            incarnation,
            timers,
            desired: PairMap::default(),
            actual: PairMap::default(),
            table: OperationTable::new(&settings),
            operations: BTreeMap::new(),
            running: PairMap::default(),
            nodes: cx
                .env
                .catalog
                .nodes
                .ids()
                .map(|_| state::NodeView::default())
                .collect(),
            pods: BTreeMap::new(),
            waiting_for_claims: BTreeMap::new(),
            attachments: PairMap::default(),
            specless: BTreeSet::new(),
            dirty_nodes: BTreeSet::new(),
            checks: BTreeMap::new(),
            tokens: 0,
            started,
            is_synced: false,
            reconciler_meter: LoopMeter::new(now, ticker.period()),
            populator_meter: LoopMeter::new(now, Some(settings.controller.populator_period)),
            ticker,
            detaches: Agenda::default(),
            attaches: Agenda::default(),
            pass: reconciler::Pass::default(),
            settings,
        }
    }

    /// The process dies. What it asked of the attacher or the cloud goes on.
    pub fn stop(mut self, cx: &mut Context) {
        for attempt in self
            .operations
            .values()
            .map(|operation| operation.attempt)
            .chain(self.pass.attempt())
        {
            cx.env.emit(attempt.interrupted());
        }
        self.settle_costs(cx.env);
        cx.api.disconnect(Process::Controller);
    }

    pub fn handle(&mut self, cx: &mut Context, event: ControllerEvent) {
        match event {
            ControllerEvent::Synced => self.recover(cx),
            ControllerEvent::Tick => {
                if self.ticker.take_tick(&cx.env.clock, &mut self.timers) && self.is_synced {
                    self.begin_pass(cx);
                }
            }
            ControllerEvent::Patched(fate) => self.patched(cx, fate),
            ControllerEvent::NodeRead(id, fate) => self.node_read(cx, id, fate),
            ControllerEvent::Transfer(id, wake) => self.wake_transfer(cx, id, wake),
            ControllerEvent::Verify => self.verify(cx),
            ControllerEvent::AttachmentRead(id, fate) => self.attachment_read(cx, id, fate),
        }
        self.after_input(cx);
    }

    pub fn handle_change(&mut self, cx: &mut Context, change: Change) {
        match change {
            Change::Pod(pod) => self.pod_changed(cx, pod, true),
            Change::PodGone(pod) => self.pod_changed(cx, pod, false),
            Change::Node(id, node) => self.node_changed(id, node),
            Change::Attachment(pair, seen) => self.attachment_changed(cx, pair, seen),
            Change::Claim(key) => self.claim_changed(cx, key),
            Change::Data(..) | Change::Workload(_) => {}
        }
        self.after_input(cx);
    }

    pub fn handle_reply(&mut self, cx: &mut Context, reply: Reply) {
        self.call_returned(cx, reply.caller.token as u32, reply.result);
        self.after_input(cx);
    }

    /// Charges the loops' passes up to now.
    pub fn settle_costs(&mut self, env: &mut Env) {
        let now = env.now();
        self.reconciler_meter.settle(&mut env.costs, now);
        self.populator_meter.settle(&mut env.costs, now);
    }

    fn next_token(&mut self) -> u32 {
        self.tokens += 1;
        self.tokens
    }

    fn after_input(&mut self, cx: &mut Context) {
        self.plan_next_pass(cx);
        let now = cx.env.now();
        self.reconciler_meter.resize(
            &mut cx.env.costs,
            now,
            self.desired.len() + self.actual.len(),
        );
        self.populator_meter
            .resize(&mut cx.env.costs, now, self.desired.len());
    }
}
