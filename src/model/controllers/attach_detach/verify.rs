//! The periodic check that attachments still exist: upstream's `VerifyVolumesAreAttached`.
//!
//! It holds no key, so it can race with an attach or a detach, and it never discovers an attachment.
//! For CSI it asks the VolumeAttachment, and not the backend.

use std::collections::BTreeMap;

use super::{AttachDetachController, Context, Event};
use crate::ids::{NodeId, Pair};
use crate::model::api::Response;
use crate::model::clients::About;
use crate::model::env::Call;
use crate::model::record::{Plugin, Record, Source, What};

/// The checks that wait for a read, by their number.
#[derive(Clone, Debug, Default)]
pub struct Checks {
    waiting: BTreeMap<u32, Check>,
    reads: u32,
}

/// One node's live reads, which run one after another.
#[derive(Clone, Debug, Default)]
struct Check {
    /// Last first.
    unread: Vec<Pair>,
    lost: Vec<Pair>,
}

impl AttachDetachController {
    /// A round does not wait for the last one, so rounds that outlast their period pile up.
    pub(super) fn verify_volumes_are_attached(&mut self, cx: &mut Context) {
        for node in cx.env.catalog.nodes.ids() {
            let check = self.begin_check(cx, node);
            // One release checked the node's whole list once for each of its volumes.
            if cx.settings.controller.verify_once_per_volume {
                for _ in 1..check.unread.len() {
                    self.continue_check(cx, check.clone());
                }
            }
            self.continue_check(cx, check);
        }
        if let Some(period) = cx.settings.controller.verify_period {
            cx.timers.after(&cx.env.clock, period, Event::Verify);
        }
    }

    /// A read that fails counts as "not attached".
    pub(super) fn attachment_read(&mut self, cx: &mut Context, number: u32, response: Response) {
        let mut check = self
            .checks
            .waiting
            .remove(&number)
            .expect("a check waits for its read");
        let pair = check.unread.pop().expect("it was being read");
        if !matches!(cx.api().get_attachment(response, pair), Ok(Some(seen)) if seen.attached) {
            check.lost.push(pair);
        }
        self.continue_check(cx, check);
    }

    /// Settles what needs no request to the API server.
    fn begin_check(&self, cx: &mut Context, node: NodeId) -> Check {
        let mut check = Check::default();
        for &volume in self.actual.volumes().on_node(node).iter().rev() {
            let pair = Pair { volume, node };
            if !self.actual.is_attached(pair) || !self.actual.has_spec(volume) {
                continue;
            }
            let is_attached = if cx.env.volumes[volume].plugin() != Plugin::Csi {
                // A request that the cloud throttles says nothing.
                cx.cloud().volumes_are_attached(pair).unwrap_or(true)
            } else if cx.settings.controller.verify_reads_cache
                && let Some(cached) = self.caches.attachments().get(pair)
            {
                cached.attached
            } else {
                check.unread.push(pair);
                continue;
            };
            if !is_attached {
                check.lost.push(pair);
            }
        }
        check
    }

    fn continue_check(&mut self, cx: &mut Context, check: Check) {
        if let Some(&pair) = check.unread.last() {
            let (at, response) = cx
                .api()
                .send(Call::GetVolumeAttachment, About::Volume(pair));
            self.checks.reads += 1;
            self.checks.waiting.insert(self.checks.reads, check);
            cx.timers
                .at(at, Event::AttachmentRead(self.checks.reads, response));
            return;
        }
        for pair in check.lost {
            if self.actual.get(pair).is_some() {
                let record = Record::new(
                    Source::Controller,
                    What::AttachmentLost,
                    cx.env.pair_subject(pair),
                );
                self.mark_volume_as_detached(pair, cx.env.emit(record));
            }
        }
    }
}
