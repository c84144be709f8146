//! What a design costs its cluster.

use crate::engine::{Span, Time};

/// Counts of work. Loop passes and entries are those of the design being modelled, computed from
/// sizes and ticks; they are the same whether or not the simulator itself polls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Costs {
    pub api_reads: u64,
    pub api_writes: u64,
    pub cloud_calls: u64,
    pub loop_passes: u64,
    pub entries_scanned: u64,
    /// Remounts that changed nothing. They are counted, and not recorded.
    pub quiet_remounts: u64,
}

/// Charges one loop's passes without running them.
#[derive(Clone, Copy, Debug)]
pub struct LoopMeter {
    /// None for an event-driven loop, which pays for the passes that it runs.
    period: Option<Span>,
    since: Time,
    size: usize,
}

impl LoopMeter {
    pub fn new(now: Time, period: Option<Span>) -> Self {
        Self {
            period,
            since: now,
            size: 0,
        }
    }

    /// Notes the number of entries that a full scan visits from now on.
    #[inline]
    pub fn resize(&mut self, costs: &mut Costs, now: Time, size: usize) {
        if size != self.size {
            self.settle(costs, now);
            self.size = size;
        }
    }

    /// Charges every tick up to now.
    pub fn settle(&mut self, costs: &mut Costs, now: Time) {
        if let Some(period) = self.period {
            let passes = now.nanos() / period.nanos() - self.since.nanos() / period.nanos();
            costs.loop_passes = costs.loop_passes.saturating_add(passes);
            costs.entries_scanned = costs
                .entries_scanned
                .saturating_add(passes.saturating_mul(self.size as u64));
        }
        self.since = now;
    }

    /// Notes that a pass, or the rest of one that had to wait, visited this many entries.
    pub fn ran(&self, costs: &mut Costs, is_new_pass: bool, visited: usize) {
        if self.period.is_none() {
            costs.loop_passes += u64::from(is_new_pass);
            costs.entries_scanned += visited as u64;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_polling_loop_pays_for_each_entry_at_each_tick() {
        let (mut costs, at) = (Costs::default(), |seconds| {
            Time::START + Span::from_secs(seconds)
        });
        let mut meter = LoopMeter::new(at(0), Some(Span::from_millis(100)));
        meter.resize(&mut costs, at(1), 3);
        meter.ran(&mut costs, true, 1);
        meter.settle(&mut costs, at(3));
        assert_eq!((costs.loop_passes, costs.entries_scanned), (30, 60));
    }
}
