//! Jobs. Finished pods stay, and a failed one is replaced without a delay.

use super::{Sync, Synced};
use crate::model::api::Phase;

/// Upstream's default `backoffLimit`.
const FAILURES_MAX: usize = 6;

impl Sync<'_, '_> {
    pub(super) fn job(&mut self) -> Synced {
        let in_phase = |phase| {
            self.pods()
                .filter(|pod| pod.status.phase == phase && pod.deletion.is_none())
                .count()
        };
        let (successes, failures) = (
            in_phase(Phase::Succeeded).max(self.state.successes),
            in_phase(Phase::Failed),
        );
        self.state.successes = successes;
        let spec = &self.workload().spec;
        let wanted = (spec.completions as usize)
            .saturating_sub(successes)
            .min(spec.replicas as usize);
        let active = self.pods().filter(|pod| pod.is_active()).count();
        if failures > FAILURES_MAX {
            return Ok(());
        }
        (active..wanted).try_for_each(|_| self.create(self.current_template(), None, None))
    }
}
