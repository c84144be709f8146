//! The node status loop: the heartbeat, and the kubelet's half of the in-use handshake.
//!
//! No change of a volume starts a round early, so a first mount waits up to a period for its claim
//! to be published, and a detach waits up to a period for it to be withdrawn.

mod dormancy;

use super::{Context, Event, VolumeKey, VolumeManager};
use crate::engine::Time;
use crate::ids::{RecordId, VolumeId};
use crate::model::api::{Node, Readiness, Response, VolumeList};
use crate::model::clients::NodePatch;
use crate::model::env::LoopKind;
use crate::model::policy::{
    InUseChangedQuestion, NodeSource, Point, ReadNodeQuestion, Timing, WriteInUseQuestion,
};
use crate::model::record::{Attempt, Subject};

#[derive(Clone, Debug)]
pub struct NodeStatusSetter {
    /// The record of the kubelet's start.
    started: Option<RecordId>,
    /// None until the kubelet has reached the API server.
    next_round: Option<Time>,
    last_write: Time,
    /// `volumesInUse`, as the last round or write left it.
    listed: VolumeList,
    /// The record of the Node's last change, in the answer to its last write. It stands for a resource version.
    written_version: Option<RecordId>,
    /// Why it reports Ready=False, if it does.
    not_ready: Option<RecordId>,
    /// The write that is in flight.
    patch: Option<NodePatch>,
    /// The writes of this round that have failed.
    failures: u64,
    /// Whether nothing has changed since a round found the Node's list right. It only spares work.
    is_current: bool,
    /// Whether it skips rounds before `next_round`.
    is_dormant: bool,
}

impl NodeStatusSetter {
    pub fn new(started: Option<RecordId>) -> Self {
        Self {
            started,
            next_round: None,
            last_write: Time::START,
            listed: VolumeList::new(),
            written_version: None,
            not_ready: None,
            patch: None,
            failures: 0,
            is_current: false,
            is_dormant: false,
        }
    }

    pub(super) fn attempt(&self) -> Option<Attempt> {
        self.patch.as_ref()?.attempt()
    }

    /// A kubelet that has been running is somewhere in its period. One that just started reports now.
    pub(super) fn begin(&mut self, cx: &mut Context) {
        let address = cx.env.node_address(cx.node());
        let grid = cx.env.grid(
            LoopKind::NodeStatus.phase(),
            address,
            cx.settings.node_status.period.min,
        );
        self.plan_round(
            cx,
            if self.started.is_some() {
                cx.env.now()
            } else {
                grid.first
            },
        );
    }

    /// Reports Ready=False because of this record, or with None Ready=True, at once.
    pub(super) fn set_not_ready(&mut self, cx: &mut Context, cause: Option<RecordId>) {
        self.not_ready = cause;
        self.hurry(cx);
    }

    pub(super) fn in_use_may_have_changed(&mut self, cx: &mut Context, volumes: &VolumeManager) {
        self.doubt(cx);
        let on_change = cx.settings.node_status.on_change;
        if !on_change && !cx.env.deciders.covers(Point::InUseChanged) {
            return;
        }
        let Some(in_use) = volumes.volumes_in_use() else {
            return;
        };
        let mut wanted = volumes.desired().attachable_volumes();
        if in_use != self.listed || wanted.any(|(_, volume)| !volume.reported_in_use) {
            let question = InUseChangedQuestion {
                added: missing(&in_use, &self.listed),
                removed: missing(&self.listed, &in_use),
                upstream: Timing::now_if(on_change),
            };
            if cx.ask(Subject::node(cx.node()), question) == Timing::Now {
                self.hurry(cx);
            }
        }
    }

    /// The volumes that no pod wants, and that `volumesInUse` still lists.
    pub(super) fn unwanted_listed(&self, volumes: &VolumeManager) -> usize {
        let is_unwanted = |&&volume: &&VolumeId| {
            volumes
                .desired()
                .volume(VolumeKey::Shared(volume))
                .is_none()
        };
        self.listed.iter().filter(is_unwanted).count()
    }

    /// The volumes in use, or the Node in the kubelet's informer, may have changed.
    pub(super) fn doubt(&mut self, cx: &mut Context) {
        self.is_current = false;
        self.rouse(cx);
    }

    /// Upstream's `syncNodeStatus`. `cached` is the Node in the kubelet's informer.
    pub(super) fn round(
        &mut self,
        cx: &mut Context,
        volumes: Option<&mut VolumeManager>,
        cached: Option<&Node>,
    ) {
        if self.next_round != Some(cx.env.now()) || self.patch.is_some() {
            return;
        }
        self.rouse(cx);
        renew_lease(cx, cx.env.now());
        self.failures = 0;
        self.try_round(cx, volumes, cached);
    }

    pub(super) fn written(
        &mut self,
        cx: &mut Context,
        volumes: Option<&mut VolumeManager>,
        response: Response,
    ) {
        let patch = self.patch.take().expect("a write was sent");
        let ready_cause = self.not_ready.or(self.started);
        let result = cx
            .api()
            .patch_volumes_in_use(response, patch, self.readiness(), ready_cause);
        let result = result.map(|node| {
            self.listed.clone_from(&node.volumes_in_use);
            self.written_version = node.cause;
        });
        if result.is_err() {
            self.failures += 1;
            return self.try_round(cx, volumes, None);
        }
        self.plan_next_round(cx, None);
        self.last_write = cx.env.now();
        if let Some(volumes) = volumes {
            volumes.mark_volumes_as_reported_in_use(&self.listed);
            self.in_use_may_have_changed(cx, volumes);
        }
    }

    /// Tries while there are tries left, and ends the round unless a write is then in flight.
    fn try_round(
        &mut self,
        cx: &mut Context,
        volumes: Option<&mut VolumeManager>,
        cached: Option<&Node>,
    ) {
        if self.failures < cx.settings.node_status.tries {
            self.try_update_node_status(cx, volumes, cached);
        }
        if self.patch.is_none() {
            self.plan_next_round(cx, cached);
        }
    }

    /// Upstream's `tryUpdateNodeStatus`: writes the status if it differs from the Node's, or a report is due.
    fn try_update_node_status(
        &mut self,
        cx: &mut Context,
        volumes: Option<&mut VolumeManager>,
        cached: Option<&Node>,
    ) {
        let id = cx.node();
        let settings = &cx.settings.node_status;
        let is_old = cx.env.now() >= self.last_write + settings.report_period;
        let may_skip = self.may_skip(cx);
        let question = ReadNodeQuestion {
            behind: cached.is_none_or(|node| node.cause < self.written_version),
            upstream: if settings.reads_cache {
                NodeSource::Cache
            } else {
                NodeSource::Server
            },
        };
        let node = if self.failures == 0 && cx.ask(Subject::node(id), question) == NodeSource::Cache
        {
            cached
        } else {
            cx.api().get_node_now(id).unwrap_or(None)
        };
        let Some(node) = node else {
            return;
        };
        let is_report_due = is_old || node.ready != self.readiness();
        if may_skip && !is_report_due {
            return;
        }
        // While the kubelet cannot say what is in use, it leaves the list as it is.
        let in_use = volumes.as_deref().and_then(VolumeManager::volumes_in_use);
        let listed = node.volumes_in_use.clone();
        let changed =
            in_use.filter(|in_use| *in_use != listed && writes_in_use(cx, &listed, in_use));
        if changed.is_some() || is_report_due {
            let cause = changed
                .as_ref()
                .and_then(|in_use| self.cause_of_change(&listed, in_use, volumes.as_deref()));
            let (at, response, patch) = cx.api().send_volumes_in_use(id, changed, cause);
            plan_renewal(cx, at);
            cx.timers.at(at, Event::NodeStatusWritten(response));
            self.patch = Some(patch);
            self.is_current = false;
        } else if let Some(volumes) = volumes {
            self.listed = listed;
            volumes.mark_volumes_as_reported_in_use(&self.listed);
            self.is_current = volumes.reconstruction().is_done();
        }
    }

    /// The wish for a volume that the write adds, or else the last volume that the kubelet let go of.
    fn cause_of_change(
        &self,
        listed: &[VolumeId],
        in_use: &[VolumeId],
        volumes: Option<&VolumeManager>,
    ) -> Option<RecordId> {
        let volumes = volumes?;
        let added = in_use
            .iter()
            .find(|volume| listed.binary_search(volume).is_err());
        let wanted =
            added.and_then(|&volume| volumes.desired().pods(VolumeKey::Shared(volume)).first());
        wanted
            .map(|wanted| wanted.cause)
            .or(volumes.last_detached().max(self.started))
    }

    fn may_skip(&self, cx: &Context) -> bool {
        self.is_current && !cx.env.clock.is_polling() && !cx.env.deciders.is_active()
    }

    fn readiness(&self) -> Readiness {
        if self.not_ready.is_some() {
            Readiness::False
        } else {
            Readiness::True
        }
    }

    fn hurry(&mut self, cx: &mut Context) {
        self.rouse(cx);
        let now = cx.env.now();
        if self.patch.is_none() && self.next_round.is_some_and(|at| at > now) {
            self.plan_round(cx, now);
        }
    }

    fn plan_round(&mut self, cx: &mut Context, at: Time) {
        self.next_round = Some(at);
        cx.timers.at(at, Event::NodeStatusRound);
    }
}

fn writes_in_use(cx: &mut Context, listed: &[VolumeId], in_use: &[VolumeId]) -> bool {
    let subject = Subject::node(cx.node());
    let waited = cx
        .env
        .decider(cx.process())
        .waited(Point::WriteInUse, subject);
    let question = WriteInUseQuestion {
        waited,
        added: missing(in_use, listed),
        removed: missing(listed, in_use),
        upstream: Timing::Now,
    };
    cx.ask(subject, question) == Timing::Now
}

/// How many of `these` are not among `those`, which are in order.
fn missing(these: &[VolumeId], those: &[VolumeId]) -> usize {
    these
        .iter()
        .filter(|volume| those.binary_search(volume).is_err())
        .count()
}

/// Where every round writes, that write is the heartbeat. Otherwise a lease is. Upstream renews it
/// in a loop of its own. Here each round does, and so does a timer while a write takes `until` then.
pub(super) fn renew_lease(cx: &mut Context, until: Time) {
    if !cx.settings.node_status.report_period.is_zero() {
        let id = cx.node();
        cx.api().renew_lease(id);
        plan_renewal(cx, until);
    }
}

fn plan_renewal(cx: &mut Context, until: Time) {
    let next = cx.env.now() + cx.settings.node_status.period.min;
    if next <= until {
        cx.timers.at(next, Event::RenewLease { until });
    }
}
