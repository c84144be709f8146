//! The periodic check that attachments still exist.
//!
//! It holds no key, so it can race with an attach or a detach, and it never discovers an attachment.
//! For CSI it asks the VolumeAttachment, and not the backend.

use super::{AttachDetach, ControllerEvent};
use crate::ids::Pair;
use crate::model::api::{Fate, Request};
use crate::model::controllers::Context;
use crate::model::env::{Call, Process};
use crate::model::record::{Plugin, Record, Source, What};

/// One node's live reads, which run one after another.
#[derive(Clone, Debug)]
pub(super) struct Check {
    /// Last first.
    unread: Vec<Pair>,
    lost: Vec<Pair>,
}

impl AttachDetach {
    /// A round does not wait for the last one, so rounds that outlast their period pile up.
    pub(super) fn verify(&mut self, cx: &mut Context) {
        let settings = self.settings.clone();
        for node in self.nodes.ids() {
            let mut check = Check {
                unread: Vec::new(),
                lost: Vec::new(),
            };
            let pairs = self
                .actual
                .on_node(node)
                .iter()
                .rev()
                .map(|&volume| Pair { volume, node });
            let is_confirmed = |pair: &Pair| {
                self.actual
                    .get(*pair)
                    .is_some_and(|attachment| !attachment.is_uncertain)
            };
            for pair in
                pairs.filter(|pair| is_confirmed(pair) && !self.specless.contains(&pair.volume))
            {
                let cached = self
                    .attachments
                    .get(pair)
                    .filter(|_| settings.controller.verify_reads_cache);
                match (cx.env.volumes[pair.volume].plugin(), cached) {
                    (Plugin::Csi, None) => check.unread.push(pair),
                    (Plugin::Csi, Some(seen)) => {
                        check.lost.extend((!seen.attached).then_some(pair))
                    }
                    _ => check
                        .lost
                        .extend((cx.storage.describe(cx.env, pair) == Some(false)).then_some(pair)),
                }
            }
            for _ in 1..if settings.controller.verify_once_per_volume {
                check.unread.len()
            } else {
                0
            } {
                self.continue_check(cx, check.clone());
            }
            self.continue_check(cx, check);
        }
        if let Some(period) = settings.controller.verify_period {
            self.timers
                .after(&cx.env.clock, period, ControllerEvent::Verify);
        }
    }

    /// A read that fails counts as "not attached".
    pub(super) fn attachment_read(&mut self, cx: &mut Context, id: u32, fate: Fate) {
        let mut check = self.checks.remove(&id).expect("a check waits for its read");
        let is_attached = |pair: &Pair| {
            fate.problem.is_none()
                && cx
                    .api
                    .attachments()
                    .get(*pair)
                    .is_some_and(|seen| seen.attached)
        };
        check
            .lost
            .extend(check.unread.pop().filter(|pair| !is_attached(pair)));
        self.continue_check(cx, check);
    }

    fn continue_check(&mut self, cx: &mut Context, check: Check) {
        if let Some(&pair) = check.unread.last() {
            let (id, request) = (
                self.next_token(),
                Request::about_pair(cx.env, Process::Controller, Call::GetVolumeAttachment, pair),
            );
            let (at, fate) = cx.api.send(cx.env, request);
            self.timers
                .at(at, ControllerEvent::AttachmentRead(id, fate));
            self.checks.insert(id, check);
            return;
        }
        for pair in check.lost {
            if self.actual.contains(pair) {
                let record = cx.env.emit(Record::new(
                    Source::Controller,
                    What::AttachmentLost,
                    cx.env.pair_subject(pair),
                ));
                self.mark_detached(pair, record);
            }
        }
    }
}
