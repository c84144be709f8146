//! Whether the machine had the time to run the cluster. A starved kubelet behaves differently.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Duration;
use std::{fs, thread};

use rustix::process::{getpriority_pgrp, getpriority_process, setpgid, setpriority_pgrp};

/// How often [`Load::sample`] is to be called.
pub const PERIOD: Duration = Duration::from_secs(1);

/// The processors are starved if they are this busy over so many periods.
const BUSY_PERCENT: u64 = 95;
const WINDOW: usize = 5;

const NICEST: i32 = 19;

const LATENESS_MAX: Duration = Duration::from_secs(1);

/// A cluster starts only when the processors have been this idle for a period.
const ROOM_PERCENT: u64 = 30;
/// Or after so many, since the load may be somebody else's.
const WAITS_MAX: usize = 60;
/// How long a cluster that starts takes to show in the load.
const HEAD_START: Duration = Duration::from_secs(3);

/// A cluster that has started needs about a tenth of a core.
const CLUSTERS_PER_CORE: usize = 6;
const KIB_PER_CLUSTER: usize = 1 << 20;

/// How many clusters this machine can hold at once.
pub fn room_for_clusters() -> usize {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let memory = fs::read_to_string("/proc/meminfo").unwrap_or_default();
    let mut words = memory
        .split_whitespace()
        .skip_while(|&word| word != "MemAvailable:");
    let available = words.nth(1).and_then(|kib| kib.parse().ok()).unwrap_or(0);
    (available / KIB_PER_CLUSTER).clamp(1, cores * CLUSTERS_PER_CORE)
}

/// Lets clusters start one by one, each when the machine has room for it.
#[derive(Default)]
pub struct Gate {
    has_let_in: Mutex<bool>,
}

impl Gate {
    pub fn pass(&self) {
        let mut has_let_in = super::lock(&self.has_let_in);
        if !std::mem::replace(&mut *has_let_in, true) {
            return;
        }
        thread::sleep(HEAD_START);
        for _ in 0..WAITS_MAX {
            let before = Ticks::parse(&read_stat());
            thread::sleep(PERIOD);
            let idle = before
                .zip(Ticks::parse(&read_stat()))
                .and_then(|(before, after)| after.idle_percent_since(before));
            if idle.is_none_or(|idle| idle >= ROOM_PERCENT) {
                return;
            }
        }
    }
}

/// While this lives, the lab's processes get only the time that others leave. So a cluster that
/// starts does not starve those that run.
pub struct Yielding(Option<i32>);

impl Yielding {
    pub fn begin() -> Self {
        let lower = || {
            setpgid(None, None)?;
            let own = getpriority_pgrp(None)?;
            // This fails if the priority could not be raised again.
            setpriority_pgrp(None, own - 1)?;
            setpriority_pgrp(None, NICEST).map(|()| own)
        };
        Self(lower().ok())
    }
}

impl Drop for Yielding {
    fn drop(&mut self) {
        if let Some(own) = self.0 {
            setpriority_pgrp(None, own).expect("it was raised before");
        }
    }
}

#[derive(Default)]
pub struct Load {
    samples: VecDeque<Ticks>,
    is_nice: bool,
    /// The first sign of starvation.
    pub starved: Option<String>,
}

/// Processor time since the machine started.
#[derive(Clone, Copy)]
struct Ticks {
    idle: u64,
    /// Of processes that yield to others.
    nice: u64,
    all: u64,
}

impl Ticks {
    fn parse(stat: &str) -> Option<Self> {
        // user, nice, system, idle, iowait, irq, softirq and steal.
        let words = stat.split_whitespace().skip(1).take(8);
        let times: Vec<u64> = words.map_while(|word| word.parse().ok()).collect();
        Some(Self {
            idle: *times.get(3)?,
            nice: times[1],
            all: times.iter().sum(),
        })
    }

    fn idle_percent_since(self, before: Self) -> Option<u64> {
        (100 * self.idle.saturating_sub(before.idle))
            .checked_div(self.all.saturating_sub(before.all))
    }
}

fn read_stat() -> String {
    fs::read_to_string("/proc/stat").unwrap_or_default()
}

impl Load {
    pub fn sample(&mut self, now: Duration) {
        self.is_nice = getpriority_process(None).is_ok_and(|priority| priority > 0);
        self.add(now, &read_stat());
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
        let Some(mut ticks) = Ticks::parse(stat) else {
            return;
        };
        // This cluster could have had that time too, unless it is nice itself.
        if !self.is_nice {
            ticks.idle += ticks.nice;
        }
        self.samples.push_back(ticks);
        if self.samples.len() > WINDOW
            && let Some(first) = self.samples.pop_front()
            && let Some(idle_percent) = ticks.idle_percent_since(first)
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
