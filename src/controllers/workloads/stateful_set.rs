//! StatefulSets. A pod is made again only once no object has its name.

use super::{Sync, Synced};
use crate::api::{ObjectKey, Pod, Update};

impl Sync<'_, '_> {
    pub(super) fn stateful_set(&mut self) -> Synced {
        let (key, spec) = (self.workload().key, self.workload().spec.clone());
        let replicas = spec.replicas as usize;
        for ordinal in self.state.names.len()..replicas {
            self.state.names.push(self.desk.env.catalog.names.intern_around(
                "",
                key.name,
                format_args!("-{ordinal}"),
            ));
        }
        for ordinal in 0..replicas {
            let is_available = match self.replica(ordinal) {
                None => self
                    .create(self.current_template(), Some(self.state.names[ordinal]), None)
                    .map(|()| false)?,
                Some(pod) if pod.status.is_finished() && pod.deletion.is_none() => {
                    self.delete(pod.id).map(|()| false)?
                }
                Some(pod) => self.is_available(pod),
            };
            if spec.ordered && !is_available {
                return Ok(());
            }
        }
        for ordinal in (replicas..self.state.names.len()).rev() {
            let Some(pod) = self.replica(ordinal) else { continue };
            if pod.deletion.is_none() {
                self.delete(pod.id)?;
            }
            if spec.ordered {
                return Ok(());
            }
        }
        // An update replaces one pod at a time, highest first.
        for ordinal in (0..replicas).rev().filter(|_| spec.update != Update::OnDelete) {
            match self.replica(ordinal) {
                Some(pod) if !self.is_current(pod) && pod.deletion.is_none() => return self.delete(pod.id),
                Some(pod) if self.is_available(pod) => {}
                _ => break,
            }
        }
        Ok(())
    }

    fn replica(&self, ordinal: usize) -> Option<&Pod> {
        self.desk.api.find_pod(ObjectKey { name: self.state.names[ordinal], ..self.workload().key })
    }
}
