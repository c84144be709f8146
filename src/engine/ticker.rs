//! Periodic loops that sleep while they have nothing to do.

use super::{Clock, Span, Time, Timers};

/// A loop's fixed place among the ticks of one instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rank(pub(super) u64);

impl Rank {
    /// Ranks by kind of loop, then by the process that runs it, then by the item that it serves.
    pub fn new(kind: u8, process: u32, item: u32) -> Self {
        assert!(
            kind < 1 << 7 && process < 1 << 24,
            "a rank's part is out of range"
        );
        Self(u64::from(kind) << 56 | u64::from(process) << 32 | u64::from(item))
    }
}

/// The grid of instants at which a polling loop would run.
///
/// A sleeping loop gets only the ticks that it is [woken](Ticker::wake) for, each at the instant
/// that polling would have reached. That is the same run as long as an idle pass does nothing.
#[derive(Clone, Debug)]
pub struct Ticker<E> {
    event: E,
    rank: Rank,
    period: Span,
    first: Time,
    /// Whether the loop being modelled polls at all.
    periodic: bool,
    /// The tick that the last `wake` asked for, so that a burst of changes schedules one event.
    woken: Time,
    /// Ticks before this have been taken.
    next: Time,
}

impl<E: Copy> Ticker<E> {
    /// A loop that ticks at `first` and every `period` after.
    pub fn new(
        clock: &Clock,
        timers: &mut Timers<E>,
        event: E,
        rank: Rank,
        first: Time,
        period: Span,
    ) -> Self {
        assert!(!period.is_zero(), "settings refuse a period of zero");
        let ticker = Self {
            event,
            rank,
            period,
            first,
            periodic: true,
            woken: Time::NEVER,
            next: first,
        };
        ticker.poll(clock, timers);
        ticker
    }

    /// An event-driven loop: it runs within a millisecond of being woken, and never otherwise.
    pub fn on_demand(clock: &Clock, event: E, rank: Rank) -> Self {
        let (first, period) = (clock.now(), Span::from_millis(1));
        Self {
            event,
            rank,
            period,
            first,
            periodic: false,
            woken: Time::NEVER,
            next: first,
        }
    }

    /// Whether each pass must look at everything, and not only at what was marked.
    pub fn scans_all(&self, clock: &Clock) -> bool {
        self.periodic && clock.is_polling()
    }

    /// The period, unless the loop is event-driven.
    pub fn period(&self) -> Option<Span> {
        self.periodic.then_some(self.period)
    }

    /// Asks for the next tick.
    pub fn wake(&mut self, clock: &Clock, timers: &mut Timers<E>) {
        if self.scans_all(clock) || (self.woken != Time::NEVER && self.woken > clock.now()) {
            return;
        }
        self.woken = self.tick_from(clock, clock.now());
        timers.tick(self.woken, self.rank, self.event);
    }

    /// Asks for the first tick at or after `at`.
    pub fn wake_at(&self, clock: &Clock, timers: &mut Timers<E>, at: Time) {
        if !self.scans_all(clock) {
            timers.tick(self.tick_from(clock, at), self.rank, self.event);
        }
    }

    /// Accepts a tick event. It is false for a repeat, or for a tick of a grid that has since moved.
    #[must_use]
    pub fn take_tick(&mut self, clock: &Clock, timers: &mut Timers<E>) -> bool {
        let now = clock.now();
        if now < self.next
            || !(now - self.first)
                .nanos()
                .is_multiple_of(self.period.nanos())
        {
            return false;
        }
        self.next = now + self.period;
        self.poll(clock, timers);
        true
    }

    /// Starts a new grid one period from now, after a pass that took time. Earlier wakes are lost.
    pub fn restart(&mut self, clock: &Clock, timers: &mut Timers<E>) {
        self.first = clock.now() + self.period;
        (self.next, self.woken) = (self.first, Time::NEVER);
        self.poll(clock, timers);
    }

    /// The first tick still to come that is at or after `at`.
    pub fn tick_from(&self, clock: &Clock, at: Time) -> Time {
        let soonest = if clock.has_passed(self.rank) {
            clock.now() + Span::INSTANT
        } else {
            clock.now()
        };
        let periods = (at.max(soonest).max(self.next) - self.first)
            .nanos()
            .div_ceil(self.period.nanos());
        self.first + self.period * periods
    }

    /// Whether a polling loop would have ticked after `since`.
    pub fn has_ticked_since(&self, clock: &Clock, since: Time) -> bool {
        let upcoming = self.tick_from(clock, clock.now());
        upcoming > self.first && upcoming > since + self.period
    }

    fn poll(&self, clock: &Clock, timers: &mut Timers<E>) {
        if self.scans_all(clock) {
            timers.tick(self.tick_from(clock, self.next), self.rank, self.event);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::engine::{Queue, Turn};

    #[derive(Clone, Copy)]
    enum Event {
        Change,
        Tick,
    }

    /// The instants at which a loop finds work, when changes arrive at the given milliseconds.
    fn busy_passes(polling: bool, changes: &[(u64, bool)]) -> Vec<Time> {
        let (mut queue, mut clock, mut timers) =
            (Queue::default(), Clock::new(polling), Timers::default());
        let at = |millis| Time::START + Span::from_millis(millis);
        let mut ticker = Ticker::new(
            &clock,
            &mut timers,
            Event::Tick,
            Rank::new(1, 0, 0),
            at(3),
            Span::from_millis(10),
        );
        for &(millis, from_later_loop) in changes {
            let turn = if from_later_loop {
                Turn::Tick(Rank::new(2, 0, 0))
            } else {
                Turn::Ordinary
            };
            queue.push(at(millis), turn, Event::Change);
        }
        let (mut dirty, mut passes) = (false, Vec::new());
        loop {
            queue.absorb(&mut timers, |event| event);
            match queue.pop(&mut clock, at(200)) {
                None => return passes,
                Some(Event::Change) => {
                    dirty = true;
                    ticker.wake(&clock, &mut timers);
                }
                Some(Event::Tick) => {
                    if ticker.take_tick(&clock, &mut timers) && std::mem::take(&mut dirty) {
                        passes.push(clock.now());
                    }
                }
            }
        }
    }

    #[test]
    fn a_change_just_after_a_tick_waits_for_the_next() {
        let millis = |changes| busy_passes(false, changes)[0].nanos() / 1_000_000;
        assert_eq!(millis(&[(13, false)]), 13);
        assert_eq!(millis(&[(13, true)]), 23);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn sleeping_finds_work_when_polling_does(changes in prop::collection::vec((0..100_u64, any::<bool>()), 1..30)) {
            prop_assert_eq!(busy_passes(false, &changes), busy_passes(true, &changes));
        }
    }
}
