//! DaemonSets: one pod on each node, replaced once its object is gone.

use std::collections::BTreeSet;

use super::{Sync, Synced, count};
use crate::model::api::Update;

impl Sync<'_, '_> {
    pub(super) fn daemon_set(&mut self) -> Synced {
        let (spec, api) = (self.workload().spec.clone(), &*self.desk.api);
        let taken: BTreeSet<_> = self.pods().filter_map(|pod| pod.node).collect();
        let fitting = api.nodes().filter(|(id, node)| {
            spec.template.allows(*id)
                && spec.template.node.is_none_or(|own| own == *id)
                && spec
                    .template
                    .tolerates(node.taints.iter().map(|(taint, _)| taint))
        });
        let empty: Vec<_> = fitting
            .map(|(id, _)| id)
            .filter(|id| !taken.contains(id))
            .collect();

        // Upstream backs off from a node that fails its pods; the model waits until the node is Ready.
        let is_ready = |node| api.node(node).is_some_and(|node| node.is_ready());
        let failed = self
            .pods()
            .filter(|pod| pod.status.is_finished() && pod.node.is_some_and(is_ready));
        let mut doomed: Vec<_> = failed.map(|pod| pod.id).collect();
        if let Update::Rolling { unavailable, .. } = spec.update {
            let down = empty.len() + self.pods().filter(|pod| !self.is_available(pod)).count();
            let spare = count(unavailable, taken.len() + empty.len(), true)
                .max(1)
                .saturating_sub(down);
            let old = || {
                self.pods()
                    .filter(|pod| pod.is_active() && !self.is_current(pod))
            };
            doomed.extend(
                old()
                    .filter(|pod| !self.is_available(pod))
                    .map(|pod| pod.id),
            );
            doomed.extend(
                old()
                    .filter(|pod| self.is_available(pod))
                    .take(spare)
                    .map(|pod| pod.id),
            );
        }
        empty
            .into_iter()
            .try_for_each(|node| self.create(self.current_template(), None, Some(node)))?;
        doomed.into_iter().try_for_each(|pod| self.delete(pod))
    }
}
