//! The node status loop: the heartbeat, and the kubelet's half of the in-use handshake.
//!
//! No change of a volume starts a round early, so a first mount waits up to a period for its claim
//! to be published, and a detach waits up to a period for it to be withdrawn.

use super::{Context, Event, Kubelet};
use crate::engine::{Purpose, Time};
use crate::ids::{RecordId, VolumeId};
use crate::model::api::{Fate, Readiness, Request};
use crate::model::env::Call;
use crate::model::record::{ApiProblem, Attempt, Detail, Failure, Record, Source, Subject, What};

const PHASE: Purpose = Purpose::new("node status phase");
const PERIOD: Purpose = Purpose::new("node status period");

#[derive(Clone, Debug, Default)]
pub struct NodeStatus {
    pub next_round: Time,
    /// The record of the last volume that the kubelet let go of.
    pub cause: Option<RecordId>,
    /// Why it reports Ready=False, if it does.
    not_ready: Option<RecordId>,
    last_write: Time,
    /// Whether neither state has changed since a round found the Node's list right.
    is_current: bool,
    write: Option<Write>,
}

#[derive(Clone, Debug)]
struct Write {
    in_use: Vec<VolumeId>,
    /// None for a write that changes nothing, which is not recorded.
    attempt: Option<(Attempt, Detail)>,
}

impl NodeStatus {
    pub(super) fn attempt(&self) -> Option<Attempt> {
        Some(self.write.as_ref()?.attempt.as_ref()?.0)
    }
}

impl Kubelet {
    /// Reports Ready=False because of this record, or with None Ready=True, at once.
    pub fn set_not_ready(&mut self, cx: &mut Context, cause: Option<RecordId>) {
        self.node_status.not_ready = cause;
        self.hurry_node_status(cx);
    }

    /// A kubelet that has been running is somewhere in its period. One that just started reports now.
    pub(super) fn begin_node_status(&mut self, cx: &mut Context) {
        let grid = cx.env.grid(
            PHASE,
            cx.env.node_address(self.node),
            self.settings.node_status.period.min,
        );
        self.plan_round(if self.started.is_some() {
            cx.env.now()
        } else {
            grid.first
        });
    }

    pub(super) fn in_use_may_have_changed(&mut self, cx: &mut Context) {
        self.node_status.is_current = false;
        let is_stale =
            |listed: &[VolumeId]| self.volumes_in_use().is_some_and(|in_use| in_use != listed);
        let has_unreported = || {
            self.desired
                .iter()
                .any(|(_, volume)| volume.attachable && !volume.reported_in_use)
        };
        if self.settings.node_status.on_change
            && cx.api.node(self.node).is_some_and(|node| {
                is_stale(&node.volumes_in_use)
                    || (self.volumes_in_use().is_some() && has_unreported())
            })
        {
            self.hurry_node_status(cx);
        }
    }

    pub(super) fn node_status_round(&mut self, cx: &mut Context) {
        let now = cx.env.now();
        if now != self.node_status.next_round || self.node_status.write.is_some() {
            return;
        }
        let (is_reachable, report_period) = (
            cx.api.is_reachable(self.process()),
            self.settings.node_status.report_period,
        );
        // Where every round writes, that write is the heartbeat. Otherwise a lease is.
        if is_reachable && !report_period.is_zero() {
            cx.api.heartbeat(now, self.node);
        }
        let Some(node) = cx.api.node(self.node) else {
            return self.plan_next_round(cx);
        };
        let is_report_due =
            node.ready != self.readiness() || now >= self.node_status.last_write + report_period;
        if self.node_status.is_current && !is_report_due && !cx.env.clock.is_polling() {
            return self.plan_next_round(cx);
        }
        let in_use = self
            .volumes_in_use()
            .unwrap_or_else(|| node.volumes_in_use.clone());
        let change = Detail::node_status(&node.volumes_in_use, &in_use);
        if change.is_none() && !is_report_due {
            self.node_status.is_current = is_reachable && self.reconstruction.is_done;
            if is_reachable {
                self.mark_reported(cx, &in_use);
            }
            return self.plan_next_round(cx);
        }
        let attempt = change.map(|detail| {
            let added = in_use.iter().find(|&&volume| !node.uses(volume));
            let wanted =
                added.and_then(|&volume| self.desired.get(super::VolumeKey::Shared(volume)));
            let cause = wanted
                .map(|volume| volume.pods[0].cause)
                .or(self.node_status.cause.max(self.started));
            let record = Record::new(
                Source::Kubelet,
                What::NodeStatusUpdate,
                Subject::node(self.node),
            );
            (
                cx.env.begin(record.detail(detail.clone()).because(cause)),
                detail,
            )
        });
        let request =
            Request::about_node(cx.env, self.process(), Call::UpdateNodeStatus, self.node);
        let (at, fate) = cx.api.send(cx.env, request);
        self.timers.at(at, Event::NodeStatusWritten(fate));
        (self.node_status.write, self.node_status.is_current) =
            (Some(Write { in_use, attempt }), false);
    }

    pub(super) fn node_status_written(&mut self, cx: &mut Context, fate: Fate) {
        let Write { in_use, attempt } = self.node_status.write.take().expect("a write was sent");
        let problem = fate.problem.or(cx
            .api
            .node(self.node)
            .is_none()
            .then_some(ApiProblem::NodeMissing));
        let record = attempt.map(|(attempt, detail)| match problem {
            None => cx.env.emit(attempt.ok().detail(detail)),
            Some(problem) => cx.env.emit(attempt.failed(Failure::Api { problem })),
        });
        if fate.applies {
            cx.api.heartbeat(cx.env.now(), self.node);
            cx.api.update_node(cx.env, self.node, record, |node| {
                node.volumes_in_use.clone_from(&in_use)
            });
            let cause = self.node_status.not_ready.or(self.started);
            cx.api
                .set_ready(cx.env, self.node, self.readiness(), Source::Kubelet, cause);
        }
        self.plan_next_round(cx);
        if problem.is_none() {
            self.node_status.last_write = cx.env.now();
            self.mark_reported(cx, &in_use);
            self.in_use_may_have_changed(cx);
        }
    }

    /// The attachable volumes of both states, or None while the actual state cannot be trusted.
    fn volumes_in_use(&self) -> Option<Vec<VolumeId>> {
        let handshake = &self.settings.handshake;
        if handshake.waits_for_reconstruction && !self.reconstruction.is_done {
            return None;
        }
        let actual = self.actual.shared().filter(|(_, volume)| {
            volume.attachable && (handshake.in_use_includes_attached || volume.device.is_some())
        });
        let mut in_use: Vec<_> = self
            .desired
            .attachable()
            .chain(actual.map(|(id, _)| id))
            .collect();
        in_use.sort_unstable();
        in_use.dedup();
        Some(in_use)
    }

    fn mark_reported(&mut self, cx: &mut Context, in_use: &[VolumeId]) {
        let mut changed = Vec::new();
        self.desired.set_reported(in_use, |key| changed.push(key));
        for key in changed {
            self.table.expedite(key);
            self.mark_volume(cx, key);
        }
    }

    fn readiness(&self) -> Readiness {
        if self.node_status.not_ready.is_some() {
            Readiness::False
        } else {
            Readiness::True
        }
    }

    fn hurry_node_status(&mut self, cx: &Context) {
        if self.has_pods
            && self.node_status.write.is_none()
            && self.node_status.next_round > cx.env.now()
        {
            self.plan_round(cx.env.now());
        }
    }

    fn plan_next_round(&mut self, cx: &mut Context) {
        let (address, period) = (
            cx.env.node_address(self.node),
            self.settings.node_status.period,
        );
        let wait =
            cx.env
                .random
                .counted_latency(PERIOD, address, &mut cx.machine.status_draws, period);
        self.plan_round(cx.env.now() + wait);
    }

    fn plan_round(&mut self, at: Time) {
        self.node_status.next_round = at;
        self.timers.at(at, Event::NodeStatusRound);
    }
}
