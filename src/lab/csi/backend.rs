//! The controller's side of the driver, and the truth about where each disk is.

use std::collections::BTreeSet;
use std::time::Duration;

use super::calls::Order;
use super::grpc::Status;
use super::{Driver, Notice, lock};
use crate::ids::{Name, NodeId, Pair};
use crate::model::record::{Code, CsiCall, Source, What};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Attach,
    Detach,
}

impl Driver {
    /// The PersistentVolumes whose disks the node really has.
    pub fn attached(&self, node: NodeId) -> Vec<String> {
        let links = lock(&self.0.links);
        let on_node = links.iter().filter(|pair| pair.node == node);
        on_node
            .map(|pair| self.volume_name(pair.volume).to_owned())
            .collect()
    }

    /// Detaches a disk without a call, as an operator would in a cloud console.
    pub fn detach_disk(&self, volume: Name, node: Option<NodeId>) {
        let links = lock(&self.0.links).clone();
        for pair in links {
            let is_named = self.plan().volumes[pair.volume].label.name == volume;
            if is_named && node.is_none_or(|node| node == pair.node) {
                self.apply(Change::Detach, pair)
                    .expect("no detach is refused");
            }
        }
    }

    pub(super) fn has_device(&self, pair: Pair) -> bool {
        !self.plan().volumes[pair.volume].is_attachable() || lock(&self.0.links).contains(&pair)
    }

    /// `ControllerPublishVolume` or `ControllerUnpublishVolume`.
    pub(super) fn call_controller(
        &self,
        change: Change,
        pair: Pair,
        timeout: Duration,
    ) -> Result<(), Status> {
        let call = match change {
            Change::Attach => CsiCall::ControllerPublishVolume,
            Change::Detach => CsiCall::ControllerUnpublishVolume,
        };
        let verdict = self.judge(&lock(&self.0.links), change, pair);
        let takes = if verdict == Ok(true) {
            self.draw_time(call, pair.volume)
        } else {
            self.draw(self.plan().volumes[pair.volume].storage.refusal_time)
        };
        let order = Order {
            call,
            pair,
            pod_uid: None,
            timeout,
        };
        let driver = self.clone();
        self.call(&self.0.controller, order, takes, move || {
            verdict?;
            driver.apply(change, pair)
        })
    }

    fn apply(&self, change: Change, pair: Pair) -> Result<(), Status> {
        let mut links = lock(&self.0.links);
        if !self.judge(&links, change, pair)? {
            return Ok(());
        }
        let what = match change {
            Change::Attach => {
                links.insert(pair);
                What::DiskAttached
            }
            Change::Detach => {
                links.remove(&pair);
                What::DiskDetached
            }
        };
        drop(links);
        self.0.witness.see(Notice {
            what,
            source: Source::Storage,
            outcome: None,
            node: pair.node,
            volume: pair.volume,
            pod_uid: None,
        });
        Ok(())
    }

    /// Whether there is work to do, or why the backend refuses.
    fn judge(&self, links: &BTreeSet<Pair>, change: Change, pair: Pair) -> Result<bool, Status> {
        let is_attached = links.contains(&pair);
        if change == Change::Detach {
            return Ok(is_attached);
        }
        if is_attached {
            return Ok(false);
        }
        let volume = &self.plan().volumes[pair.volume];
        if volume.storage.exclusive
            && !volume.shareable
            && let Some(holder) = links.iter().find(|link| link.volume == pair.volume)
        {
            let message = format!("the volume is attached to {}", self.node_name(holder.node));
            return Err(Status::new(Code::FailedPrecondition, message));
        }
        let used = links.iter().filter(|link| link.node == pair.node).count();
        let slots = self.plan().nodes[pair.node].attach_slots;
        if slots.is_some_and(|slots| used >= slots as usize) {
            return Err(Status::new(
                Code::ResourceExhausted,
                "the node has no free slot",
            ));
        }
        Ok(true)
    }
}
