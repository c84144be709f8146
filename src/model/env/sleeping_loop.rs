//! A loop that upstream runs at every tick over all its items, and the simulator only when an item is due.

use smallvec::SmallVec;

use super::{Env, LoopMeter, Process};
use crate::engine::{Agenda, Ticker, Time, Timers};

/// Keeps sleeping, polling and metering out of the loop's rules, which only get a list of items.
#[derive(Clone, Debug)]
pub struct SleepingLoop<K, E> {
    ticker: Ticker<E>,
    agenda: Agenda<K>,
    meter: LoopMeter,
}

impl<K: Copy + Ord, E: Copy> SleepingLoop<K, E> {
    pub fn new(process: Process, now: Time, ticker: Ticker<E>) -> Self {
        Self {
            meter: LoopMeter::new(process, now, ticker.period()),
            ticker,
            agenda: Agenda::default(),
        }
    }

    /// Asks for the next pass.
    pub fn wake(&mut self, env: &Env, timers: &mut Timers<E>) {
        self.ticker.wake(&env.clock, timers);
    }

    /// Asks for the first pass at or after `at`.
    pub fn wake_at(&self, env: &Env, timers: &mut Timers<E>, at: Time) {
        self.ticker.wake_at(&env.clock, timers, at);
    }

    /// Has the next pass look at an item.
    pub fn revisit(&mut self, env: &Env, timers: &mut Timers<E>, item: K) {
        self.agenda.add(item);
        self.wake(env, timers);
    }

    /// Has the next pass look at an item, whenever that pass may be.
    pub fn linger(&mut self, item: K) {
        self.agenda.add(item);
    }

    pub fn wake_if_lingering(&mut self, env: &Env, timers: &mut Timers<E>) {
        if self.agenda.next_due() == Some(Time::START) {
            self.wake(env, timers);
        }
    }

    pub fn revisit_at(&mut self, env: &Env, timers: &mut Timers<E>, at: Time, item: K) {
        if !self.ticker.scans_all(&env.clock) {
            self.agenda.add_at(at, item);
            self.wake_at(env, timers, at);
        }
    }

    /// Accepts a tick event. It is false if no pass is to run.
    #[must_use]
    pub fn take_tick(&mut self, env: &Env, timers: &mut Timers<E>) -> bool {
        self.ticker.take_tick(&env.clock, timers)
    }

    /// The items that a pass must look at, in order: those that are due and, under `--poll`, `all`.
    pub fn begin_pass<I: Iterator<Item = K>>(
        &mut self,
        env: &mut Env,
        all: impl FnOnce() -> I,
    ) -> SmallVec<[K; 2]> {
        let mut items = self.agenda.take_all(env.now());
        self.meter.ran(&mut env.costs, true, items.len());
        if self.ticker.scans_all(&env.clock) {
            items.extend(all());
            items.sort_unstable();
            items.dedup();
        }
        items
    }

    /// Some of the items that the next pass will look at.
    pub fn some_due(&self) -> &[K] {
        self.agenda.some_due()
    }

    /// Notes the number of entries that upstream's pass visits from now on.
    pub fn resize(&mut self, env: &mut Env, entries: usize) {
        self.meter.resize(&mut env.costs, env.clock.now(), entries);
    }

    /// Charges the passes up to now.
    pub fn settle_costs(&mut self, env: &mut Env) {
        self.meter.settle(&mut env.costs, env.clock.now());
    }
}
