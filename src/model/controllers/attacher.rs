//! The external attacher: it makes the backend match each VolumeAttachment, and retries for ever on
//! a schedule of its own, whether or not the controller still waits.

use std::collections::VecDeque;

use crate::engine::{Address, Purpose, Span, Time};
use crate::ids::{NodeId, Pair, PairMap, RecordId, VolumeId};
use crate::model::api::{Change, Response, VolumeAttachment};
use crate::model::clients::{self, About, CallOptions};
use crate::model::env::Call;
use crate::model::record::Error;

/// How often VolumeAttachments are compared with what a driver can list.
const RECONCILE_PERIOD: Span = Span::from_secs(60);

/// What the attacher may touch.
pub type Context<'a> = clients::Context<'a, Event>;

#[derive(Clone, Copy, Debug)]
pub enum Event {
    Retry(Pair),
    Written(Pair, Response),
    Resync,
    Reconcile,
}

#[derive(Clone, Default)]
pub struct Attacher {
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
    Calling(Goal),
    /// It writes the call's result. The record is the one that closed the call.
    Writing(Goal, Result<(), Error>, Option<RecordId>),
}

#[derive(Clone, Copy, Debug)]
enum Goal {
    Attach,
    Detach,
}

impl Attacher {
    /// `started` is the record of a restart, and None at time 0.
    pub fn start(cx: &mut Context, started: Option<RecordId>) -> Self {
        let resync = cx.env.grid(
            Purpose::new("attacher resync"),
            Address(0),
            cx.settings.attacher.resync_period,
        );
        let first = if started.is_some() {
            cx.env.now() + resync.period
        } else {
            resync.first
        };
        cx.timers.at(first, Event::Resync);
        let mut attacher = Self::default();
        for (pair, attachment) in cx.api().watch_attachments().iter() {
            attacher.handle_change(cx, Change::Attachment(pair, Some(attachment.clone())));
        }
        attacher
    }

    /// When the attacher will next try this attachment, if it is waiting to.
    pub fn retry_at(&self, pair: Pair) -> Option<Time> {
        self.items.get(pair)?.retry_at
    }

    pub fn handle(&mut self, cx: &mut Context, event: Event) {
        match event {
            Event::Retry(pair) => {
                if self.retry_at(pair) == Some(cx.env.now()) {
                    self.item(pair).retry_at = None;
                    self.enqueue(pair);
                }
            }
            Event::Written(pair, response) => self.written(cx, pair, response),
            Event::Resync => self.resync(cx),
            Event::Reconcile => self.reconcile_with_driver(cx),
        }
        self.work(cx);
    }

    /// Upstream's `shouldEnqueueVAChange`: any change but one of the error fields queues the object,
    /// whatever delay it is in.
    pub fn handle_change(&mut self, cx: &mut Context, change: Change) {
        let Change::Attachment(pair, attachment) = change else {
            return;
        };
        let seen = attachment.map(|seen| [seen.attached, seen.finalizer, seen.deleting]);
        let before = std::mem::replace(&mut self.item(pair).seen, seen);
        if seen != before || seen.is_none() {
            self.enqueue(pair);
            self.work(cx);
        }
        if !self.is_reconciling && cx.cloud().lists_published_nodes(pair.volume) {
            self.is_reconciling = true;
            cx.timers
                .after(&cx.env.clock, RECONCILE_PERIOD, Event::Reconcile);
        }
    }

    pub fn handle_reply(
        &mut self,
        cx: &mut Context,
        token: u64,
        result: Result<(), Error>,
        record: Option<RecordId>,
    ) {
        let pair = Pair {
            volume: VolumeId((token >> 32) as u32),
            node: NodeId(token as u32),
        };
        if let Some(Job::Calling(goal)) = self.item(pair).job {
            self.write(cx, pair, Job::Writing(goal, result, record));
        }
    }

    fn resync(&mut self, cx: &mut Context) {
        for (pair, seen) in self.attachments(cx) {
            if seen.deleting || !seen.attached {
                self.enqueue(pair);
            }
        }
        cx.timers.after(
            &cx.env.clock,
            cx.settings.attacher.resync_period,
            Event::Resync,
        );
    }

    /// Upstream's `ReconcileVA`, for drivers that can list where their volumes are.
    fn reconcile_with_driver(&mut self, cx: &mut Context) {
        let published = cx.cloud().list_published_nodes();
        for (pair, seen) in self.attachments(cx) {
            let is_published = published.binary_search(&pair).is_ok();
            if cx.cloud().lists_published_nodes(pair.volume) && seen.attached != is_published {
                self.enqueue(pair);
                self.item(pair).is_forced = true;
            }
        }
        cx.timers
            .after(&cx.env.clock, RECONCILE_PERIOD, Event::Reconcile);
    }

    fn attachments(&self, cx: &mut Context) -> Vec<(Pair, VolumeAttachment)> {
        cx.api()
            .list_attachments_now()
            .iter()
            .map(|(pair, seen)| (pair, seen.clone()))
            .collect()
    }

    fn attachment(&self, cx: &mut Context, pair: Pair) -> Option<VolumeAttachment> {
        cx.api().list_attachments_now().get(pair).cloned()
    }

    fn item(&mut self, pair: Pair) -> &mut Item {
        self.items.get_or_insert_with(pair, Item::default)
    }

    /// A name that a worker has is queued again when the worker is done.
    fn enqueue(&mut self, pair: Pair) {
        let item = self.item(pair);
        let is_taken = item.is_queued || item.job.is_some();
        item.is_queued = true;
        if !is_taken {
            self.queue.push_back(pair);
        }
    }

    fn work(&mut self, cx: &mut Context) {
        while self.busy_workers < cx.settings.attacher.workers
            && let Some(pair) = self.queue.pop_front()
        {
            self.sync_attachment(cx, pair);
        }
    }

    /// Upstream's `syncVA`.
    fn sync_attachment(&mut self, cx: &mut Context, pair: Pair) {
        let item = self.item(pair);
        item.is_queued = false;
        let is_forced = std::mem::take(&mut item.is_forced);
        let Some(seen) = self.attachment(cx, pair) else {
            self.items.remove(pair);
            return;
        };
        if seen.attached && !seen.deleting && !is_forced {
            return;
        }
        self.busy_workers += 1;
        if seen.finalizer {
            self.call(cx, pair, &seen);
        } else {
            self.write(cx, pair, Job::AddingFinalizer);
        }
    }

    fn call(&mut self, cx: &mut Context, pair: Pair, seen: &VolumeAttachment) {
        let token = u64::from(pair.volume.0) << 32 | u64::from(pair.node.0);
        let options = CallOptions {
            token,
            timeout: cx.settings.attacher.timeout,
            cause: seen.requested,
        };
        if seen.deleting {
            self.item(pair).job = Some(Job::Calling(Goal::Detach));
            cx.cloud().controller_unpublish_volume(pair, options);
        } else {
            self.item(pair).job = Some(Job::Calling(Goal::Attach));
            cx.cloud().controller_publish_volume(pair, options);
        }
    }

    fn write(&mut self, cx: &mut Context, pair: Pair, job: Job) {
        self.item(pair).job = Some(job);
        let (at, response) = cx
            .api()
            .send(Call::UpdateVolumeAttachment, About::Volume(pair));
        cx.timers.at(at, Event::Written(pair, response));
    }

    fn written(&mut self, cx: &mut Context, pair: Pair, response: Response) {
        match self.item(pair).job.take() {
            Some(Job::AddingFinalizer) => {
                let patched = cx
                    .api()
                    .patch_attachment(response, pair, None, |stored| stored.finalizer = true);
                match patched.map(Option::<&_>::cloned) {
                    Ok(Some(seen)) => self.call(cx, pair, &seen),
                    Ok(None) => self.done(cx, pair, true),
                    Err(_) => self.done(cx, pair, false),
                }
            }
            Some(Job::Writing(goal, result, record)) => {
                let has_succeeded = result.is_ok();
                let patched = cx.api().patch_attachment(response, pair, record, |stored| {
                    save_result(stored, goal, result)
                });
                let is_saved = patched.is_ok();
                self.done(cx, pair, has_succeeded && is_saved);
            }
            Some(Job::Calling(_)) | None => unreachable!("no write was sent"),
        }
    }

    fn done(&mut self, cx: &mut Context, pair: Pair, has_succeeded: bool) {
        self.busy_workers -= 1;
        let settings = &cx.settings.attacher;
        let item = self.items.get_or_insert_with(pair, Item::default);
        item.job = None;
        if has_succeeded {
            item.failures = 0;
        } else {
            let at = cx.env.now() + settings.retry_delay(item.failures);
            item.failures += 1;
            // The queue keeps the earlier of two times for one name.
            if item.retry_at.is_none_or(|earlier| at < earlier) {
                item.retry_at = Some(at);
                cx.timers.at(at, Event::Retry(pair));
            }
        }
        if item.is_queued {
            self.queue.push_back(pair);
        }
    }
}

fn save_result(attachment: &mut VolumeAttachment, goal: Goal, result: Result<(), Error>) {
    match (goal, result) {
        (Goal::Attach, Ok(())) => {
            attachment.attached = true;
            attachment.attach_error = None;
        }
        (Goal::Attach, Err(error)) => attachment.attach_error = Some(error),
        (Goal::Detach, Ok(())) => attachment.finalizer = false,
        (Goal::Detach, Err(error)) => attachment.detach_error = Some(error),
    }
}
