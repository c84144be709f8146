//! When the status loop has its next round, and how it skips those that are known to find nothing.
//!
//! Such a round only renews the lease and draws the time of the next. So the loop draws all their
//! times at once, leaves those with the lease, and sets a timer for the round in which a report is
//! due. If anything changes before that, it calls the rest off. `--poll` runs every round.

use super::NodeStatusSetter;
use crate::engine::{Span, Time};
use crate::model::api::Node;
use crate::model::env::LoopKind;
use crate::model::kubelet::{Context, Event};

/// A report is due after about 30 rounds, unless the settings put it off.
const SKIPPED_MAX: usize = 32;

impl NodeStatusSetter {
    /// `cached` is the Node in the kubelet's informer, or None after a write.
    pub(super) fn plan_next_round(&mut self, cx: &mut Context, cached: Option<&Node>) {
        let mut at = cx.env.now() + draw_period(cx);
        let report_due = self.last_write + cx.settings.node_status.report_period;
        if at < report_due && self.may_fall_dormant(cx, cached) {
            let mut skipped = Vec::with_capacity(SKIPPED_MAX + 1);
            while at < report_due && skipped.len() < SKIPPED_MAX {
                skipped.push(at);
                at += draw_period(cx);
            }
            cx.plan_heartbeats(skipped);
            self.is_dormant = true;
        }
        self.plan_periodic_round(cx, at);
    }

    /// Has the next round run, when it would have if none had been skipped.
    pub fn rouse(&mut self, cx: &mut Context) {
        if !std::mem::take(&mut self.is_dormant) {
            return;
        }
        let mut rounds = cx.cancel_heartbeats();
        let Some(&next) = rounds.first() else {
            return;
        };
        rounds.extend(self.next_round);
        let periods = rounds.array_windows().map(|&[one, after]| after - one);
        cx.env.choices.return_status_periods(cx.node(), periods);
        self.plan_periodic_round(cx, next);
    }

    /// A round that reads the Node from the API server could find a change that nothing has told of.
    fn may_fall_dormant(&self, cx: &Context, cached: Option<&Node>) -> bool {
        self.may_skip(cx)
            && cx.settings.node_status.reads_cache
            && is_jittered(cx)
            && cx.is_api_reachable()
            && self.not_ready.is_none()
            && cached.is_some_and(Node::is_ready)
    }

    /// A rank places a jittered round among the events of its instant, so that it does not matter when
    /// its timer was set. Rounds with a fixed period meet those of other nodes, in the order of scheduling.
    fn plan_periodic_round(&mut self, cx: &mut Context, at: Time) {
        if is_jittered(cx) {
            self.next_round = Some(at);
            let rank = LoopKind::NodeStatus.rank(cx.process(), 0);
            cx.timers.tick(at, rank, Event::NodeStatusRound);
        } else {
            self.plan_round(cx, at);
        }
    }
}

fn is_jittered(cx: &Context) -> bool {
    let period = cx.settings.node_status.period;
    period.min < period.max
}

fn draw_period(cx: &mut Context) -> Span {
    let (node, period) = (cx.node(), cx.settings.node_status.period);
    let address = cx.env.node_address(node);
    cx.env.choices.status_period(node, address, period)
}
