//! The lab's counterpart of a record, for `when` to match.

use std::sync::mpsc::Sender;

use super::log_lines::Line;
use crate::ids::NodeId;
use crate::model::record::{Outcome, Source, What};
use crate::model::settings::Release;
use crate::scenario::{Glob, Pattern, Plan};

/// Older kubelets do not log in so many words when they start and stop a pod's containers.
const LOGS_CONTAINERS: Release = Release::minor(22);

/// What the timeline is told.
pub enum News {
    Seen(Sighting),
    /// A call waits for the steps that are due, until this is dropped.
    Waiting(Sender<()>),
}

pub struct Sighting {
    pub what: What,
    pub source: Option<Source>,
    pub outcome: Option<Outcome>,
    pub node: Option<NodeId>,
    pub pod: Option<String>,
    pub volume: Option<String>,
}

impl Sighting {
    /// Whether the lab sees every record that this pattern matches, with all that it asks about.
    pub fn covers(pattern: &Pattern, release: Release) -> bool {
        let is_seen = match pattern.what {
            Some(What::PodRunning | What::PodDeleted | What::PodGone) => pattern.source.is_none(),
            Some(What::DiskAttached | What::DiskDetached) => true,
            Some(What::StartContainer | What::StopContainers) => release >= LOGS_CONTAINERS,
            Some(what) => {
                Line::tells_of(what) || what.csi_call().is_some_and(|call| call.what() == what)
            }
            None => false,
        };
        is_seen
            && pattern.reason.is_none()
            && pattern.forced.is_none()
            && pattern.retry_after.is_none()
            && pattern.message.is_empty()
    }

    pub fn matches(&self, pattern: &Pattern, plan: &Plan) -> bool {
        let named = |glob: &Option<Glob>, name: Option<&str>| {
            glob.as_ref()
                .is_none_or(|glob| name.is_some_and(|name| glob.matches(name)))
        };
        let node = self.node.map(|node| plan.names.text(plan.nodes[node].name));
        pattern.what == Some(self.what)
            && (pattern.source.is_none() || pattern.source == self.source)
            && (pattern.outcome.is_none() || pattern.outcome == self.outcome)
            && named(&pattern.node, node)
            && named(&pattern.pod, self.pod.as_deref())
            && named(&pattern.volume, self.volume.as_deref())
    }
}
