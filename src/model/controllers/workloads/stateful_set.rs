//! StatefulSets. A pod is made again only once no object has its name.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Sync, Synced};
use crate::engine::Time;
use crate::ids::{Name, PodId};
use crate::model::api::{ClaimOwner, ObjectKey, Phase, Pod, Update};

#[derive(Clone, Default)]
pub(super) struct Progress {
    /// Its pods' names, by ordinal.
    names: FxHashMap<u32, Name>,
    /// The names of the pods that have finished or gone since its last sync.
    pub lost: Vec<Name>,
    /// `status.currentRevision`: the last that every replica had.
    current_revision: Option<u32>,
    /// Whether it has left a pod unmade because one of its claims is being deleted.
    pub awaits_claim: bool,
}

impl Sync<'_, '_> {
    pub(super) fn stateful_set(&mut self) -> Synced {
        let (spec, revision) = (self.workload().spec.clone(), self.workload().revision);
        let first = spec.stateful_set.first_ordinal;
        let (ordinals, ordered) = (first..first + spec.replicas, spec.stateful_set.ordered);
        self.state
            .stateful_set
            .current_revision
            .get_or_insert(revision);
        while self.state.is_steady
            && let Some(&name) = self.state.stateful_set.lost.last()
        {
            // The news may be of a pod that an earlier scaling down removed.
            if let Some(ordinal) = self.ordinal_of(name).filter(|own| ordinals.contains(own)) {
                self.tend(ordinal)?;
            }
            self.state.stateful_set.lost.pop();
        }
        if self.state.is_steady {
            return Ok(());
        }
        self.state.stateful_set.lost.clear();
        for ordinal in ordinals.clone() {
            if !self.tend(ordinal)? && ordered {
                return Ok(());
            }
        }
        if !self.remove_condemned(&ordinals)? && ordered {
            return Ok(());
        }
        let is_updated = |ordinal| {
            self.replica(ordinal)
                .is_some_and(|pod| self.is_current(pod))
        };
        if self.workload().pods.len() == ordinals.len() && ordinals.clone().all(is_updated) {
            self.state.stateful_set.current_revision = Some(revision);
            self.state.is_steady = !ordered;
        }
        let Update::Rolling { unavailable, .. } = spec.update else {
            return Ok(());
        };
        let updated = first.saturating_add(spec.stateful_set.partition)..ordinals.end;
        match unavailable.rounded_down(ordinals.len()) {
            0 | 1 => self.update_one(updated),
            most => self.update_several(ordinals, updated, most),
        }
    }

    /// Upstream's `processReplica`. It says whether the pod is available.
    fn tend(&mut self, ordinal: u32) -> Result<bool, Time> {
        let spec = self.workload().spec.stateful_set;
        let Some(pod) = self.replica(ordinal).cloned() else {
            self.create_replica(ordinal)?;
            return Ok(false);
        };
        if self.is_spent(&pod) {
            self.delete(pod.id)?;
            return Ok(false);
        }
        if pod.is_active()
            && pod.status.phase == Phase::Pending
            && self.desk.settings.workloads.remakes_claims
        {
            self.desk.api.make_missing_claims(self.desk.env, &pod, true);
        }
        if pod.deletion.is_none() || !spec.ordered {
            self.hand_claims_to_set(pod.id);
        }
        Ok(self.is_available(&pod))
    }

    fn create_replica(&mut self, ordinal: u32) -> Synced {
        let (set, spec) = (self.workload().key, self.workload().spec.stateful_set);
        let names = &mut self.desk.env.catalog.names;
        let known = self.state.stateful_set.names.entry(ordinal);
        let name =
            *known.or_insert_with(|| names.intern_around("", set.name, format_args!("-{ordinal}")));
        let held_back = self
            .state
            .stateful_set
            .current_revision
            .filter(|_| ordinal - spec.first_ordinal < spec.partition);
        let revision = held_back.unwrap_or(self.workload().revision);
        let (key, template) = (
            ObjectKey { name, ..set },
            self.workload().template_of(revision),
        );
        if self.desk.settings.workloads.waits_for_deleting_claim
            && self
                .desk
                .api
                .has_deleting_claim(self.desk.env, key, &template)
        {
            self.state.stateful_set.awaits_claim = true;
            return Ok(());
        }
        self.create((revision, template), Some(name), None)?;
        let pod = self
            .desk
            .api
            .find_pod(key)
            .expect("it has just been made")
            .id;
        self.hand_claims_to_set(pod);
        Ok(())
    }

    /// Deletes the pods beyond `replicas`, highest first. It says whether there are none.
    fn remove_condemned(&mut self, ordinals: &Range<u32>) -> Result<bool, Time> {
        let spec = self.workload().spec.stateful_set;
        let numbered = self
            .pods()
            .filter_map(|pod| Some((self.ordinal_of(pod.key.name)?, pod)));
        let condemned: BTreeMap<_, _> = numbered
            .filter(|(ordinal, _)| !ordinals.contains(ordinal))
            .map(|(ordinal, pod)| (ordinal, pod.clone()))
            .collect();
        let lowest_unavailable = condemned
            .values()
            .find(|pod| !self.is_available(pod))
            .map(|pod| pod.id);
        if spec.deletes_claims_when_scaled {
            for pod in condemned.values() {
                self.hand_claims_to(pod.id, Some(ClaimOwner::Pod(pod.id)));
            }
        }
        for pod in condemned
            .values()
            .rev()
            .take(if spec.ordered { 1 } else { usize::MAX })
        {
            let must_wait =
                spec.ordered && !self.is_available(pod) && lowest_unavailable != Some(pod.id);
            if pod.deletion.is_none() && !must_wait {
                self.delete(pod.id)?;
            }
        }
        Ok(condemned.is_empty())
    }

    /// Replaces one pod at a time, highest first.
    fn update_one(&mut self, updated: Range<u32>) -> Synced {
        for ordinal in updated.rev() {
            match self.replica(ordinal) {
                Some(pod) if !self.is_current(pod) && pod.deletion.is_none() => {
                    return self.delete(pod.id);
                }
                Some(pod) if self.is_available(pod) => {}
                _ => break,
            }
        }
        Ok(())
    }

    fn update_several(
        &mut self,
        all: Range<u32>,
        updated: Range<u32>,
        max_unavailable: usize,
    ) -> Synced {
        let down = all
            .filter(|&ordinal| {
                !self
                    .replica(ordinal)
                    .is_some_and(|pod| self.is_available(pod))
            })
            .count();
        let old = updated
            .rev()
            .filter_map(|ordinal| self.replica(ordinal))
            .filter(|pod| !self.is_current(pod) && pod.deletion.is_none());
        let doomed: Vec<_> = old
            .take(max_unavailable.saturating_sub(down))
            .map(|pod| pod.id)
            .collect();
        doomed.into_iter().try_for_each(|pod| self.delete(pod))
    }

    fn hand_claims_to_set(&mut self, pod: PodId) {
        let is_owner = self
            .workload()
            .spec
            .stateful_set
            .deletes_claims_when_deleted;
        self.hand_claims_to(pod, is_owner.then_some(ClaimOwner::Workload(self.id)));
    }

    /// Upstream's `UpdatePodClaimForRetentionPolicy`.
    fn hand_claims_to(&mut self, pod: PodId, owner: Option<ClaimOwner>) {
        let api = &*self.desk.api;
        let Some(pod) = api.pod(pod) else {
            return;
        };
        let own = pod
            .claim_positions()
            .filter(|&position| pod.spec.volumes[position].source.is_from_set_template());
        let keys = own
            .filter_map(|position| pod.claim(position))
            .filter(|&key| api.claim(key).is_some_and(|claim| claim.owner != owner));
        for key in keys.collect::<Vec<_>>() {
            self.desk
                .api
                .update_claim(self.desk.env, key, |claim| claim.owner = owner);
        }
    }

    fn ordinal_of(&self, pod: Name) -> Option<u32> {
        self.desk
            .env
            .catalog
            .text(pod)
            .rsplit('-')
            .next()?
            .parse()
            .ok()
    }

    fn replica(&self, ordinal: u32) -> Option<&Pod> {
        let (set, catalog) = (self.workload().key, &self.desk.env.catalog);
        // A dump has pods that this controller never made.
        let spelt = || {
            catalog
                .names
                .find(&format!("{}-{ordinal}", catalog.text(set.name)))
        };
        let name = self
            .state
            .stateful_set
            .names
            .get(&ordinal)
            .copied()
            .or_else(spelt)?;
        self.desk.api.find_pod(ObjectKey { name, ..set })
    }
}
