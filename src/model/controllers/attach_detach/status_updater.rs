//! The writes of `volumesAttached`. One that fails is tried again at the next pass, without backoff.

use super::{AttachDetach, ControllerEvent};
use crate::ids::{NodeId, VolumeId};
use crate::model::api::{Fate, Request};
use crate::model::controllers::Context;
use crate::model::env::{Call, Process};
use crate::model::record::{Attempt, Detail, Record, Source, Subject, What};

#[derive(Clone, Debug)]
pub(super) struct Patch {
    node: NodeId,
    volumes: Vec<VolumeId>,
    /// None for a patch that changes nothing. It is not recorded, and no watcher hears of it.
    pub attempt: Option<(Attempt, Detail)>,
}

impl AttachDetach {
    /// Whether the node's `volumesAttached` is still to be written.
    pub fn is_status_due(&self, node: NodeId) -> bool {
        self.dirty_nodes.contains(&node)
            || self
                .pass
                .patch
                .as_ref()
                .is_some_and(|patch| patch.node == node)
    }

    /// Sends the pass's next patch. It is false if there is none left. A missing Node is dropped.
    pub(super) fn patch_next(&mut self, cx: &mut Context) -> bool {
        while let Some(node) = self.pass.flush.pop_front() {
            self.dirty_nodes.remove(&node);
            let view = &self.nodes[node];
            let Some((live, cached)) = cx.api.node(node).zip(view.cached.as_ref()) else {
                continue;
            };
            // The patch is the difference from the cached Node. If that lags, a change back is an empty
            // patch, and the list stays wrong until its next change.
            let change = Detail::node_status(&live.volumes_attached, &view.reported)
                .filter(|_| cached.volumes_attached != view.reported);
            let attempt = change.map(|detail| {
                let record = Record::new(
                    Source::Controller,
                    What::NodeStatusUpdate,
                    Subject::node(node),
                );
                (
                    cx.env
                        .begin(record.detail(detail.clone()).because(view.cause)),
                    detail,
                )
            });
            let request =
                Request::about_node(cx.env, Process::Controller, Call::PatchNodeStatus, node);
            let (at, fate) = cx.api.send(cx.env, request);
            self.timers.at(at, ControllerEvent::Patched(fate));
            self.pass.patch = Some(Patch {
                node,
                volumes: view.reported.clone(),
                attempt,
            });
            return true;
        }
        false
    }

    pub(super) fn patched(&mut self, cx: &mut Context, fate: Fate) {
        let Patch {
            node,
            volumes,
            attempt,
        } = self.pass.patch.take().expect("a patch was sent");
        if let Some((attempt, detail)) = attempt {
            let record = cx.env.emit(fate.result().map_or_else(
                |error| attempt.failed(error),
                |()| attempt.ok().detail(detail),
            ));
            if fate.applies {
                cx.api.update_node(cx.env, node, Some(record), |node| {
                    node.volumes_attached = volumes
                });
            }
        }
        if fate.problem.is_some() {
            self.dirty_nodes.insert(node);
            self.pass.has_patch_failed = true;
        }
        if !self.patch_next(cx) {
            self.resume_pass(cx);
        }
    }
}
