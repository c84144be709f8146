//! The external attacher: it makes the backend match each VolumeAttachment, and retries for ever on
//! a schedule of its own, whether or not the controller still waits.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Context;
use crate::engine::{Address, Purpose, Span, Time, Timers};
use crate::ids::{NodeId, Pair, PairMap, RecordId, VolumeId};
use crate::model::api::{Change, Fate, Request, Topic, VolumeAttachment};
use crate::model::env::{Call, Caller, Process};
use crate::model::record::{Error, Source};
use crate::model::settings::{AttacherSettings, Settings};
use crate::model::storage::{self, Asker, Reply};

/// How often VolumeAttachments are compared with what a driver can list.
const RECONCILE_PERIOD: Span = Span::from_secs(60);

#[derive(Clone, Copy, Debug)]
pub enum AttacherEvent {
    Retry(Pair),
    Written(Pair, Fate),
    Resync,
    Reconcile,
}

#[derive(Clone)]
pub struct Attacher {
    pub incarnation: u32,
    pub timers: Timers<AttacherEvent>,
    settings: Arc<Settings>,
    items: PairMap<Item>,
    queue: VecDeque<Pair>,
    busy_workers: u64,
    is_reconciling: bool,
}

/// One name in the work queue.
#[derive(Clone, Debug, Default)]
struct Item {
    /// What the watch last showed, errors aside: attached, finalizer, deleting.
    seen: Option<[bool; 3]>,
    is_queued: bool,
    /// Whether to call the driver even though the object looks settled.
    is_forced: bool,
    job: Option<Job>,
    failures: u32,
    retry_at: Option<Time>,
}

#[derive(Clone, Debug)]
enum Job {
    AddingFinalizer,
    Calling(storage::Change),
    Writing(storage::Change, Result<(), Error>, Option<RecordId>),
}

impl Attacher {
    pub fn start(cx: &mut Context, settings: Arc<Settings>, incarnation: u32) -> Self {
        cx.api.watch(Process::Attacher, Topic::Attachments);
        let mut timers = Timers::default();
        let phase = cx.env.grid(
            Purpose::new("attacher resync"),
            Address(0),
            settings.attacher.resync_period,
        );
        timers.at(
            if incarnation == 0 {
                phase.first
            } else {
                cx.env.now() + phase.period
            },
            AttacherEvent::Resync,
        );
        let (items, queue) = (PairMap::default(), VecDeque::new());
        let mut attacher = Self {
            incarnation,
            timers,
            settings,
            items,
            queue,
            busy_workers: 0,
            is_reconciling: false,
        };
        for (pair, attachment) in cx
            .api
            .attachments()
            .iter()
            .map(|(pair, seen)| (pair, seen.clone()))
            .collect::<Vec<_>>()
        {
            attacher.handle_change(cx, Change::Attachment(pair, Some(attachment)));
        }
        attacher
    }

    /// When the attacher will next try this attachment, if it is waiting to.
    pub fn retry_at(&self, pair: Pair) -> Option<Time> {
        self.items.get(pair)?.retry_at
    }

    pub fn handle(&mut self, cx: &mut Context, event: AttacherEvent) {
        let now = cx.env.now();
        match event {
            AttacherEvent::Retry(pair) => {
                if self
                    .items
                    .get_mut(pair)
                    .is_some_and(|item| item.retry_at.take_if(|at| *at == now).is_some())
                {
                    self.enqueue(pair);
                }
            }
            AttacherEvent::Written(pair, fate) => self.written(cx, pair, fate),
            AttacherEvent::Resync => {
                let unsettled = cx
                    .api
                    .attachments()
                    .iter()
                    .filter(|(_, seen)| seen.deleting || !seen.attached);
                unsettled.for_each(|(pair, _)| self.enqueue(pair));
                self.timers
                    .at(now + self.limits().resync_period, AttacherEvent::Resync);
            }
            AttacherEvent::Reconcile => {
                cx.env.costs.cloud_calls += 1;
                for (pair, seen) in cx.api.attachments().iter() {
                    if cx.env.volumes[pair.volume].storage.lists_attachments
                        && seen.attached != cx.storage.is_attached(pair)
                    {
                        self.enqueue(pair);
                        self.items.get_or_insert_with(pair, Item::default).is_forced = true;
                    }
                }
                self.timers
                    .at(now + RECONCILE_PERIOD, AttacherEvent::Reconcile);
            }
        }
        self.work(cx);
    }

    /// Any change but one of the error fields queues the object, whatever delay it is in.
    pub fn handle_change(&mut self, cx: &mut Context, change: Change) {
        let Change::Attachment(pair, attachment) = change else {
            return;
        };
        let seen = attachment.map(
            |VolumeAttachment {
                 attached,
                 finalizer,
                 deleting,
                 ..
             }| [attached, finalizer, deleting],
        );
        if std::mem::replace(
            &mut self.items.get_or_insert_with(pair, Item::default).seen,
            seen,
        ) != seen
            || seen.is_none()
        {
            self.enqueue(pair);
            self.work(cx);
        }
        if cx.env.volumes[pair.volume].storage.lists_attachments
            && !std::mem::replace(&mut self.is_reconciling, true)
        {
            self.timers
                .after(&cx.env.clock, RECONCILE_PERIOD, AttacherEvent::Reconcile);
        }
    }

    pub fn handle_reply(&mut self, cx: &mut Context, reply: Reply) {
        let pair = Pair {
            volume: VolumeId((reply.caller.token >> 32) as u32),
            node: NodeId(reply.caller.token as u32),
        };
        if let Some(Job::Calling(change)) = self.item(pair).job {
            self.write(cx, pair, Job::Writing(change, reply.result, reply.record));
        }
    }

    fn limits(&self) -> &AttacherSettings {
        &self.settings.attacher
    }

    fn item(&mut self, pair: Pair) -> &mut Item {
        self.items.get_or_insert_with(pair, Item::default)
    }

    /// A name that a worker has is queued again when the worker is done.
    fn enqueue(&mut self, pair: Pair) {
        let item = self.item(pair);
        if !std::mem::replace(&mut item.is_queued, true) && item.job.is_none() {
            self.queue.push_back(pair);
        }
    }

    fn work(&mut self, cx: &mut Context) {
        while self.busy_workers < self.limits().workers
            && let Some(pair) = self.queue.pop_front()
        {
            let item = self.item(pair);
            item.is_queued = false;
            let is_forced = std::mem::take(&mut item.is_forced);
            match cx.api.attachments().get(pair) {
                None => drop(self.items.remove(pair)),
                Some(seen) if seen.attached && !seen.deleting && !is_forced => {}
                Some(seen) => {
                    self.busy_workers += 1;
                    if seen.finalizer {
                        self.call(cx, pair)
                    } else {
                        self.write(cx, pair, Job::AddingFinalizer)
                    }
                }
            }
        }
    }

    fn call(&mut self, cx: &mut Context, pair: Pair) {
        let Some(seen) = cx.api.attachments().get(pair) else {
            return self.done(cx, pair, true);
        };
        let change = if seen.deleting {
            storage::Change::Detach
        } else {
            storage::Change::Attach
        };
        let token = u64::from(pair.volume.0) << 32 | u64::from(pair.node.0);
        let caller = Caller {
            process: Process::Attacher,
            incarnation: self.incarnation,
            token,
        };
        let asker = Asker {
            caller,
            source: Source::Attacher,
            deadline: self.limits().timeout,
            cause: seen.requested,
        };
        self.item(pair).job = Some(Job::Calling(change));
        cx.storage.call(cx.env, change, pair, asker);
    }

    fn write(&mut self, cx: &mut Context, pair: Pair, job: Job) {
        self.item(pair).job = Some(job);
        let request = Request::about_pair(
            cx.env,
            Process::Attacher,
            Call::UpdateVolumeAttachment,
            pair,
        );
        let (at, fate) = cx.api.send(cx.env, request);
        self.timers.at(at, AttacherEvent::Written(pair, fate));
    }

    fn written(&mut self, cx: &mut Context, pair: Pair, fate: Fate) {
        let Some(Job::Writing(change, result, record)) = self.item(pair).job.take() else {
            if fate.applies {
                cx.api.update_attachment(cx.env, pair, None, |attachment| {
                    attachment.finalizer = true
                });
            }
            return if fate.problem.is_none() {
                self.call(cx, pair)
            } else {
                self.done(cx, pair, false)
            };
        };
        let has_succeeded = result.is_ok() && fate.problem.is_none();
        if fate.applies {
            cx.api
                .update_attachment(cx.env, pair, record, |attachment| match (change, result) {
                    (storage::Change::Attach, Ok(())) => {
                        (attachment.attached, attachment.attach_error) = (true, None)
                    }
                    (storage::Change::Attach, Err(error)) => attachment.attach_error = Some(error),
                    (_, Ok(())) => attachment.finalizer = false,
                    (_, Err(error)) => attachment.detach_error = Some(error),
                });
        }
        self.done(cx, pair, has_succeeded);
    }

    fn done(&mut self, cx: &Context, pair: Pair, has_succeeded: bool) {
        self.busy_workers -= 1;
        let (initial, cap) = (self.limits().retry_initial, self.limits().retry_cap);
        let item = self.items.get_or_insert_with(pair, Item::default);
        let at = cx.env.now() + (initial * (1 << item.failures.min(40))).min(cap);
        (item.job, item.failures) = (None, if has_succeeded { 0 } else { item.failures + 1 });
        if !has_succeeded && item.retry_at.is_none_or(|earlier| at < earlier) {
            item.retry_at = Some(at);
            self.timers.at(at, AttacherEvent::Retry(pair));
        }
        if item.is_queued {
            self.queue.push_back(pair);
        }
    }
}
