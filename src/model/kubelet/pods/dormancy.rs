//! Pods whose periodic syncs are known to find nothing.
//!
//! Such a sync only draws the time of the next and adds to two counters. So the pod gets no timer,
//! and when something happens that it might notice, it makes up for the syncs that it slept through.
//! `--poll` runs every sync in full.

use super::worker::RESYNC;
use super::{Activity, Worker};
use crate::engine::Rank;
use crate::model::clients::Writes;
use crate::model::env::{Component, Env, LoopKind};
use crate::model::kubelet::{Context, Event, Loops};

/// While the counts of [`Writes`] stand, and the pod's own containers and volumes do not change, a
/// sync finds what the last one found.
#[derive(Clone, Debug, Default)]
pub(super) struct Dormancy {
    settled: Option<Settled>,
    /// When its projected volumes were last found to need nothing.
    files_current: Option<Writes>,
    /// Whether it has no timer for its periodic syncs, so that `next_sync` may lie in the past.
    is_dormant: bool,
}

/// A sync found nothing to do.
#[derive(Clone, Copy, Debug)]
struct Settled {
    writes: Writes,
    remounts: u32,
}

impl Dormancy {
    pub fn are_files_current(&self, cx: &Context) -> bool {
        self.files_current == Some(cx.writes())
            && cx.is_api_reachable()
            && !cx.env.clock.is_polling()
    }

    pub fn note_files_current(&mut self, cx: &Context) {
        self.files_current = Some(cx.writes());
    }

    /// A mount or a container's start may have changed the pod's files.
    pub fn doubt_files(&mut self) {
        self.files_current = None;
    }
}

impl Worker {
    /// Notes a sync whose volumes needed nothing, if the rest of it found nothing either.
    pub(super) fn settle(&mut self, cx: &Context, remounts: u32) {
        let is_idle = matches!(self.activity, Activity::Idle);
        if is_idle && self.failure.is_none() && self.trouble.is_none() && self.is_status_sent {
            self.dormancy.settled = Some(Settled {
                writes: cx.writes(),
                remounts,
            });
        }
    }

    /// Forgets that its syncs find nothing, because its object, containers or volumes changed.
    pub(super) fn unsettle(&mut self, cx: &mut Context, loops: &Loops) {
        self.rouse(cx, loops);
        self.dormancy.settled = None;
    }

    /// Whether the timer of a periodic sync is still the current one.
    pub fn is_resync_due(&self, cx: &Context) -> bool {
        self.next_sync == cx.env.now() && !self.dormancy.is_dormant
    }

    /// Lets a pod whose periodic sync is due sleep, if nothing has changed since it settled.
    pub fn fall_dormant(&mut self, cx: &Context) -> bool {
        let periods = &cx.settings.kubelet;
        // A sync that comes sooner than the next reading of container states would have to wait for it.
        let never_queues = periods.resync_period.min >= periods.relist_period;
        self.dormancy.is_dormant = never_queues
            && !cx.env.clock.is_polling()
            && self
                .dormancy
                .settled
                .is_some_and(|settled| settled.writes == cx.writes())
            && cx.is_api_reachable()
            && (self.pod.claims.is_empty() || cx.are_claims_readable());
        self.dormancy.is_dormant
    }

    /// Makes up for the syncs that it slept through, and has the next look again.
    pub fn rouse(&mut self, cx: &mut Context, loops: &Loops) {
        if !self.dormancy.is_dormant {
            return;
        }
        self.dormancy.is_dormant = false;
        let remounts = self.dormancy.settled.map_or(0, |settled| settled.remounts);
        let (address, rank) = (cx.env.pod_address(self.id()), self.resync_rank(cx));
        let Env { clock, choices, .. } = cx.env;
        let mut syncs = 0;
        if clock.is_past(self.next_sync, rank) {
            for wait in choices.latencies(RESYNC, address, cx.settings.kubelet.resync_period) {
                syncs += 1;
                self.last_sync = Some(self.next_sync);
                self.next_sync = loops.sync_tick.after(self.next_sync + wait);
                if !clock.is_past(self.next_sync, rank) {
                    break;
                }
            }
        }
        cx.env.costs.quiet_remounts += syncs * u64::from(remounts);
        self.count_claim_reads(cx.env, syncs);
        self.plan_resync(cx);
    }

    /// Each sync has the populator read each claim and its PersistentVolume.
    pub(super) fn count_claim_reads(&self, env: &mut Env, syncs: u64) {
        env.costs.of(Component::Kubelets).api_reads += 2 * syncs * self.pod.claims.len() as u64;
    }

    /// A rank, and not the order of scheduling, places it among the events of its instant.
    pub(super) fn plan_resync(&self, cx: &mut Context) {
        cx.timers.tick(
            self.next_sync,
            self.resync_rank(cx),
            Event::Resync(self.id()),
        );
    }

    fn resync_rank(&self, cx: &Context) -> Rank {
        LoopKind::Resync.rank(cx.process(), self.id().0)
    }
}
