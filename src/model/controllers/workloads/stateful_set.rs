//! StatefulSets. A pod is made again only once no object has its name.

use super::{Sync, Synced};
use crate::engine::Time;
use crate::ids::Name;
use crate::model::api::{ObjectKey, Pod, Update};

impl Sync<'_, '_> {
    pub(super) fn stateful_set(&mut self) -> Synced {
        let (key, spec) = (self.workload().key, self.workload().spec.clone());
        let replicas = spec.replicas as usize;
        while self.state.is_steady
            && let Some(&name) = self.state.lost.last()
        {
            // The news may be of a pod that an earlier scaling down removed.
            let ordinal = self
                .desk
                .env
                .catalog
                .text(name)
                .rsplit('-')
                .next()
                .and_then(|digits| digits.parse().ok());
            if ordinal.is_some_and(|ordinal: usize| ordinal < replicas) {
                self.tend(name)?;
            }
            self.state.lost.pop();
        }
        if self.state.is_steady {
            return Ok(());
        }
        self.state.lost.clear();
        for ordinal in self.state.names.len()..replicas {
            self.state
                .names
                .push(self.desk.env.catalog.names.intern_around(
                    "",
                    key.name,
                    format_args!("-{ordinal}"),
                ));
        }
        for ordinal in 0..replicas {
            let is_available = self.tend(self.state.names[ordinal])?;
            if spec.ordered && !is_available {
                return Ok(());
            }
        }
        for ordinal in (replicas..self.state.names.len()).rev() {
            let Some(pod) = self.replica(ordinal) else {
                continue;
            };
            if pod.deletion.is_none() {
                self.delete(pod.id)?;
            }
            if spec.ordered {
                return Ok(());
            }
        }
        let is_wanted = |ordinal| {
            self.replica(ordinal)
                .is_some_and(|pod| self.is_current(pod))
        };
        self.state.is_steady =
            !spec.ordered && self.workload().pods.len() == replicas && (0..replicas).all(is_wanted);
        if spec.update == Update::OnDelete {
            return Ok(());
        }
        // An update replaces one pod at a time, highest first.
        for ordinal in (0..replicas).rev() {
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

    /// Makes the pod of this name if there is none, deletes it if it has finished, and says whether
    /// it is available.
    fn tend(&mut self, name: Name) -> Result<bool, Time> {
        match self.desk.api.find_pod(ObjectKey {
            name,
            ..self.workload().key
        }) {
            None => self
                .create(self.current_template(), Some(name), None)
                .map(|()| false),
            Some(pod) if pod.status.is_finished() && pod.deletion.is_none() => {
                self.delete(pod.id).map(|()| false)
            }
            Some(pod) => Ok(self.is_available(pod)),
        }
    }

    fn replica(&self, ordinal: usize) -> Option<&Pod> {
        self.desk.api.find_pod(ObjectKey {
            name: self.state.names[ordinal],
            ..self.workload().key
        })
    }
}
