//! Whether the machine had the time to run the cluster. A starved kubelet behaves differently.

use std::collections::VecDeque;
use std::fs;
use std::time::Duration;

/// How often [`Load::sample`] is to be called.
pub const PERIOD: Duration = Duration::from_secs(1);

/// The processors are starved if they are this busy over so many periods.
const BUSY_PERCENT: u64 = 95;
const WINDOW: usize = 5;

const LATENESS_MAX: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Load {
    samples: VecDeque<Ticks>,
    /// The first sign of starvation.
    pub starved: Option<String>,
}

/// Processor time since the machine started.
#[derive(Clone, Copy)]
struct Ticks {
    idle: u64,
    all: u64,
}

impl Load {
    pub fn sample(&mut self, now: Duration) {
        let stat = fs::read_to_string("/proc/stat").unwrap_or_default();
        self.add(now, &stat);
    }

    pub fn note_lateness(&mut self, due: Duration, now: Duration) {
        let lateness = now.saturating_sub(due);
        if lateness > LATENESS_MAX {
            self.starved.get_or_insert_with(|| {
                format!("what was due at {due:.1?} ran {lateness:.1?} late")
            });
        }
    }

    fn add(&mut self, now: Duration, stat: &str) {
        // user, nice, system, idle, iowait, irq, softirq and steal.
        let words = stat.split_whitespace().skip(1).take(8);
        let times: Vec<u64> = words.map_while(|word| word.parse().ok()).collect();
        let Some(&idle) = times.get(3) else {
            return;
        };
        let all = times.iter().sum();
        self.samples.push_back(Ticks { idle, all });
        if self.samples.len() > WINDOW
            && let Some(first) = self.samples.pop_front()
            && let Some(idle_percent) =
                (100 * idle.saturating_sub(first.idle)).checked_div(all.saturating_sub(first.all))
            && idle_percent <= 100 - BUSY_PERCENT
        {
            let busy = 100 - idle_percent;
            self.starved.get_or_insert_with(|| {
                format!("the processors were {busy}% busy for the {WINDOW}s before {now:.0?}")
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(busy_percents: &[u64]) -> Option<String> {
        let mut load = Load::default();
        let mut busy = 0;
        for (second, percent) in (1..).zip(busy_percents) {
            busy += percent;
            let stat = format!("cpu {busy} 0 0 {} 0 0 0 0 0 0\n", 100 * second - busy);
            load.add(Duration::from_secs(second), &stat);
        }
        load.starved
    }

    #[test]
    fn a_burst_is_no_starvation_and_a_full_window_is() {
        assert_eq!(verdict(&[10, 100, 100, 100, 10, 100, 100, 10]), None);
        assert_eq!(
            verdict(&[10, 10, 100, 100, 100, 100, 100, 10]).as_deref(),
            Some("the processors were 100% busy for the 5s before 7s")
        );
    }
}
