//! The reconciler's pass: detaches, attaches, and then the Nodes' status.
//!
//! Unlike the kubelet's, this pass waits: each patch of a Node holds it up.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::AttachDetach;
use super::status_updater::Patch;
use crate::engine::{Purpose, Span, Time};
use crate::ids::{Name, NodeId, Pair, RecordId, VolumeId};
use crate::model::controllers::Context;
use crate::model::operations::{Admission, Key};
use crate::model::policy::{DetachDecision, DetachQuestion};
use crate::model::record::{Attempt, Detail, Force, Hold, Reason, Record, Source, What};
use crate::model::settings::ForcePolicy;

const CONTEST: Purpose = Purpose::new("node that gets a contested volume");
const MAP_PLACE: Purpose = Purpose::new("place of a node in the desired state");

/// Where a pass is while it waits.
#[derive(Clone, Debug, Default)]
pub(super) struct Pass {
    pub patch: Option<Patch>,
    /// The nodes that are still to be patched before it goes on.
    pub flush: VecDeque<NodeId>,
    pub has_patch_failed: bool,
    /// The detach that those patches are for. None at the end of the pass.
    detach: Option<(Pair, Option<Force>)>,
    /// Detaches that are refused after their patch, as running or in backoff, and so flush the Nodes at
    /// every pass.
    lingering: Vec<Pair>,
    /// The tick that was last asked for on behalf of a timer.
    planned: Option<Time>,
}

impl Pass {
    pub fn attempt(&self) -> Option<Attempt> {
        Some(self.patch.as_ref()?.attempt.as_ref()?.0)
    }
}

impl AttachDetach {
    pub fn begin_pass(&mut self, cx: &mut Context) {
        if self.pass.patch.is_none() {
            self.pass.planned = None;
            self.pass
                .lingering
                .drain(..)
                .for_each(|pair| self.detaches.mark(pair));
            self.run_pass(cx, None);
        }
    }

    /// Goes on after the patches that it waited for.
    pub(super) fn resume_pass(&mut self, cx: &mut Context) {
        if let Some((pair, force)) = self.pass.detach.take() {
            self.finish_detach(cx, pair, force);
            self.run_pass(cx, Some(pair));
        }
        if self.pass.patch.is_none() {
            self.ticker.restart(&cx.env.clock, &mut self.timers);
            self.pass.planned = None;
        }
    }

    pub(super) fn plan_next_pass(&mut self, cx: &Context) {
        let dirty = (!self.dirty_nodes.is_empty()).then_some(Time::START);
        match [self.detaches.next_due(), self.attaches.next_due(), dirty]
            .into_iter()
            .flatten()
            .min()
        {
            _ if self.pass.patch.is_some() => {}
            Some(due) if due <= cx.env.now() => self.ticker.wake(&cx.env.clock, &mut self.timers),
            Some(due) if self.pass.planned.replace(due) != Some(due) => {
                self.ticker.wake_at(&cx.env.clock, &mut self.timers, due)
            }
            _ => {}
        }
    }

    pub fn key(&self, is_single: bool, pair: Pair) -> Key<VolumeId> {
        let has_node = self.settings.operations.node_in_key && !is_single;
        Key {
            node: has_node.then_some(pair.node),
            ..Key::whole(pair.volume)
        }
    }

    fn run_pass(&mut self, cx: &mut Context, mut cursor: Option<Pair>) {
        let (now, scans_all, mut visited) = (cx.env.now(), self.ticker.scans_all(&cx.env.clock), 0);
        let is_start = cursor.is_none();
        while let Some(pair) = if scans_all {
            self.actual.first_after(cursor)
        } else {
            self.detaches.take_after(now, cursor)
        } {
            (cursor, visited) = (Some(pair), visited + 1);
            let Some(force) = self.consider_detach(cx, pair) else {
                continue;
            };
            self.pass.has_patch_failed = false;
            if self.settings.handshake.withdraws_before_detach && self.withdraw(cx, pair) {
                self.pass.detach = Some((pair, force));
                return self
                    .reconciler_meter
                    .ran(&mut cx.env.costs, is_start, visited);
            }
            self.finish_detach(cx, pair, force);
        }
        let mut volumes = Vec::new();
        self.attaches.take_all(now, &mut volumes);
        if scans_all {
            self.detaches = Default::default();
            volumes = self.desired.iter().map(|(pair, _)| pair.volume).collect();
            volumes.dedup();
        }
        for &volume in &volumes {
            self.consider_attaches(cx, volume);
        }
        self.reconciler_meter
            .ran(&mut cx.env.costs, is_start, visited + volumes.len());
        self.pass.flush = self.dirty_nodes.iter().copied().collect();
        self.patch_next(cx);
    }

    /// Decides whether to detach a pair now, and if so whether by force.
    fn consider_detach(&mut self, cx: &mut Context, pair: Pair) -> Option<Option<Force>> {
        if self.desired.contains(pair) || !self.actual.contains(pair) {
            return None;
        }
        let (now, settings) = (cx.env.now(), self.settings.clone());
        match self
            .table
            .admission(now, self.detach_key(cx, pair), What::DetachVolume)
        {
            Admission::Running if settings.controller.skips_running => return None,
            Admission::Backoff(until) if settings.controller.backoff_before_patch => {
                self.detach_at(cx, until, pair);
                return None;
            }
            _ => {}
        }
        let attachment = self.actual.get_mut(pair)?;
        let (since, in_use, cause) = (
            *attachment.detach_wanted.get_or_insert(now),
            attachment.mounted_by_node,
            attachment.cause,
        );
        if settings.controller.withdraws_early {
            self.set_reported(pair, false, cause);
        }
        let (question, reason) = self.ask(pair, now - since, in_use);
        let until = match cx.env.policies.decide_detach(&question) {
            DetachDecision::Detach => return Some(None),
            DetachDecision::Force => return Some(Some(reason.unwrap_or(Force::Policy))),
            DetachDecision::Wait => None,
            DetachDecision::WaitUntil(waited) => Some(since + Span::from(waited)),
        };
        if let Some(until) = until {
            self.detach_at(cx, until.max(now) + Span::INSTANT, pair);
        }
        let attachment = self.actual.get_mut(pair)?;
        if attachment.held.replace(until) != Some(until) {
            let record = Record::new(
                Source::Controller,
                What::DetachHeld,
                cx.env.pair_subject(pair),
            )
            .because(cause);
            attachment.cause = cx.env.emit(record.detail(Detail::Held {
                hold: Hold::InUse,
                until,
            }));
        }
        None
    }

    /// The question with upstream's answer, and why upstream would waive the live check. The timer
    /// runs while the node is healthy too, and once it is out even an ordinary detach counts as forced.
    fn ask(&self, pair: Pair, waited: Span, in_use: bool) -> (DetachQuestion, Option<Force>) {
        let (settings, node) = (&self.settings.force_detach, self.cached_node(pair.node));
        let node_ready = node.is_some_and(|node| node.is_ready());
        let out_of_service = node.is_some_and(|node| node.has_taint(Name::TAINT_OUT_OF_SERVICE));
        let timer_forces = settings.policy == ForcePolicy::Always
            || (settings.policy == ForcePolicy::Unhealthy && !node_ready);
        let is_expired = settings.policy != ForcePolicy::Never && waited > settings.after;
        let (upstream, reason) = match (in_use, is_expired) {
            _ if out_of_service && settings.out_of_service_taint => {
                (DetachDecision::Force, Some(Force::OutOfService))
            }
            (true, _) if !timer_forces => (DetachDecision::Wait, None),
            (_, true) => (DetachDecision::Force, Some(Force::Timeout)),
            (true, false) => (DetachDecision::WaitUntil(settings.after.into()), None),
            (false, false) => (DetachDecision::Detach, None),
        };
        let (node_exists, wanted_elsewhere) = (
            node.is_some(),
            self.desired.of_volume(pair.volume).next().is_some(),
        );
        (
            DetachQuestion {
                waited: waited.into(),
                in_use,
                node_ready,
                node_exists,
                out_of_service,
                wanted_elsewhere,
                upstream,
            },
            reason,
        )
    }

    /// Takes the volume out of the node's report, and is true if the pass must wait for a patch.
    fn withdraw(&mut self, cx: &mut Context, pair: Pair) -> bool {
        if let Some(cause) = self.actual.get(pair).map(|attachment| attachment.cause) {
            self.set_reported(pair, false, cause);
        }
        let flushes_all = self.settings.controller.flushes_all_nodes;
        let nodes = if flushes_all {
            self.dirty_nodes.range(..)
        } else {
            self.dirty_nodes.range(pair.node..=pair.node)
        };
        self.pass.flush = nodes.copied().collect();
        self.patch_next(cx)
    }

    /// The pass does not look at the desired state again after its wait.
    fn finish_detach(&mut self, cx: &mut Context, pair: Pair, force: Option<Force>) {
        let Some(cause) = self.actual.get(pair).map(|attachment| attachment.cause) else {
            return;
        };
        let (settings, key) = (self.settings.clone(), self.detach_key(cx, pair));
        if self.pass.has_patch_failed {
            if settings.controller.restores_after_failed_patch {
                self.set_reported(pair, true, cause);
            }
            return self.detaches.mark(pair);
        }
        match self.table.admission(cx.env.now(), key, What::DetachVolume) {
            Admission::Free => {
                self.pass
                    .lingering
                    .extend((!settings.controller.skips_running).then_some(pair));
                return self.start_detach(cx, key, pair, force);
            }
            Admission::Backoff(until) => self.detach_at(cx, until, pair),
            Admission::Running => {}
        }
        if settings.controller.backoff_before_patch {
            self.set_reported(pair, true, cause);
        }
        self.pass.lingering.push(pair);
    }

    fn consider_attaches(&mut self, cx: &mut Context, volume: VolumeId) {
        let (now, settings, is_single) = (
            cx.env.now(),
            self.settings.clone(),
            cx.env.volumes[volume].is_single_attach(),
        );
        let mut free = SmallVec::<[Pair; 2]>::new();
        for pair in self
            .desired
            .of_volume(volume)
            .map(|(node, _)| Pair { volume, node })
            .collect::<SmallVec<[_; 2]>>()
        {
            let admission =
                self.table
                    .admission(now, self.key(is_single, pair), What::AttachVolume);
            if admission == Admission::Running && settings.controller.skips_running {
                continue;
            }
            if let Some(attachment) = self
                .actual
                .get_mut(pair)
                .filter(|attachment| !attachment.is_uncertain)
            {
                (attachment.detach_wanted, attachment.held) = (None, None);
                continue;
            }
            // No operation starts and no backoff builds, so the attach follows the detach at once.
            let holder = self
                .actual
                .of_volume(volume)
                .find(|(_, attachment)| !attachment.is_uncertain);
            match (
                holder.filter(|_| is_single && settings.controller.multi_attach_check),
                admission,
            ) {
                (Some((_, holder)), _) => self.report_conflict(cx, pair, holder.cause),
                (None, Admission::Free) => free.push(pair),
                (None, Admission::Backoff(until)) if !self.ticker.scans_all(&cx.env.clock) => {
                    self.attaches.mark_at(until, volume)
                }
                (None, _) => {}
            }
        }
        // Upstream walks a Go map of nodes: a ring in an order that lasts, from a random start. So any node
        // may be first, but of two neighbours on the ring one nearly always is.
        if free.len() > 1 {
            let start = cx
                .env
                .random
                .word(CONTEST, cx.env.catalog.volumes[volume].address);
            free.sort_by_key(|pair| {
                let node = cx.env.node_address(pair.node).with(self.incarnation.into());
                cx.env.random.fixed(MAP_PLACE, node).0.wrapping_sub(start)
            });
        }
        for pair in free {
            let key = self.key(is_single, pair);
            if self.table.admission(now, key, What::AttachVolume) == Admission::Free {
                self.start_attach(cx, key, pair);
            }
        }
    }

    fn report_conflict(&mut self, cx: &mut Context, pair: Pair, cause: RecordId) {
        let Some(demand) = self
            .desired
            .get_mut(pair)
            .filter(|demand| !demand.is_conflict_reported)
        else {
            return;
        };
        demand.is_conflict_reported = true;
        let waiting = demand.pods.clone();
        let holds = |node| {
            self.actual
                .get(Pair { node, ..pair })
                .is_some_and(|attachment| !attachment.is_uncertain)
        };
        let holders = self
            .desired
            .of_volume(pair.volume)
            .filter(|(node, _)| self.settings.messages.names_holders && holds(*node));
        let pods: Vec<_> = holders
            .flat_map(|(_, demand)| demand.pods.iter().copied())
            .collect();
        for pod in waiting {
            let event = Record::event(
                Source::Controller,
                Reason::FailedAttachVolume,
                cx.env.pair_subject(pair).pod(pod),
            );
            cx.env.emit(
                event
                    .detail(Detail::MultiAttach { pods: pods.clone() })
                    .because(cause),
            );
        }
    }

    fn detach_key(&self, cx: &Context, pair: Pair) -> Key<VolumeId> {
        self.key(
            cx.env.volumes[pair.volume].is_single_attach() && !self.specless.contains(&pair.volume),
            pair,
        )
    }

    fn detach_at(&mut self, cx: &Context, at: Time, pair: Pair) {
        if !self.ticker.scans_all(&cx.env.clock) {
            self.detaches.mark_at(at, pair);
        }
    }
}
