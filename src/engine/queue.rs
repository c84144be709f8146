//! The event queue, the clock that it drives, and the outbox through which components reach it.

use super::calendar::Calendar;
use super::shortlist::Shortlist;
use super::{Rank, Span, Time};

/// Decides the order of events that share an instant: steps, then ordinary events, then ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    /// A timeline step, by its position in the file.
    Step(u32),
    /// In the order of scheduling.
    Ordinary,
    /// A loop's tick, by the loop's fixed rank, so that it does not matter when it was scheduled.
    Tick(Rank),
}

const FIRST_ORDINARY: u64 = 1 << 32;
const FIRST_TICK: u64 = 1 << 63;

/// The present instant, and how far its events have got.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    now: Time,
    /// The greatest order dispatched at `now`.
    reached: u64,
    polling: bool,
}

impl Clock {
    /// With `polling`, every loop runs at every tick: the reference for the fast mode.
    pub fn new(polling: bool) -> Self {
        Self {
            polling,
            ..Self::default()
        }
    }

    pub fn now(&self) -> Time {
        self.now
    }

    /// For benchmarks, which time one full scan of a cluster that was built without polling.
    pub fn set_polling(&mut self, polling: bool) {
        self.polling = polling;
    }

    pub fn is_polling(&self) -> bool {
        self.polling
    }

    /// Whether a tick of this rank at `at` would have come by now.
    pub fn is_past(&self, at: Time, rank: Rank) -> bool {
        at < self.now || (at == self.now && self.has_passed(rank))
    }

    /// Whether a polling loop of this rank would already have had its tick at the present instant.
    pub(super) fn has_passed(&self, rank: Rank) -> bool {
        self.reached >= FIRST_TICK | rank.0
    }
}

/// The events that a component has asked for and that are not yet in the queue.
#[derive(Clone, Debug)]
pub struct Timers<E> {
    pending: Vec<(Time, Turn, E)>,
}

impl<E> Timers<E> {
    pub fn at(&mut self, at: Time, event: E) {
        self.pending.push((at, Turn::Ordinary, event));
    }

    pub fn after(&mut self, clock: &Clock, delay: Span, event: E) {
        self.at(clock.now + delay, event);
    }

    /// An event whose place among those of its instant does not depend on when it was asked for.
    pub fn tick(&mut self, at: Time, rank: Rank, event: E) {
        self.pending.push((at, Turn::Tick(rank), event));
    }
}

impl<E> Default for Timers<E> {
    fn default() -> Self {
        Self {
            pending: Vec::new(),
        }
    }
}

/// Events in order of time, then of [`Turn`].
#[derive(Clone, Debug)]
pub struct Queue<E> {
    /// It holds all events until they are too many, and from then on the next few.
    shortlist: Shortlist<E>,
    calendar: Option<Box<Calendar<E>>>,
    scheduled: u64,
}

impl<E: Copy> Queue<E> {
    #[inline]
    pub fn push(&mut self, at: Time, turn: Turn, event: E) {
        let order = match turn {
            Turn::Step(position) => u64::from(position),
            Turn::Ordinary => {
                self.scheduled += 1;
                FIRST_ORDINARY + self.scheduled
            }
            Turn::Tick(rank) => FIRST_TICK | rank.0,
        };
        match &mut self.calendar {
            Some(calendar) if !self.shortlist.reaches(at, order) => calendar.push(at, order, event),
            _ => self.shortlist.push(at, order, event),
        }
        if self.shortlist.is_full() {
            self.move_to_calendar();
        }
    }

    #[cold]
    fn move_to_calendar(&mut self) {
        let calendar = self.calendar.get_or_insert_default();
        while let Some((at, order, event)) = self.shortlist.pop(Time::NEVER) {
            calendar.push(at, order, event);
        }
    }

    /// The event that comes after so many others, if it is among the next few.
    #[inline]
    pub fn upcoming(&self, others: usize) -> Option<&E> {
        self.shortlist.get(others)
    }

    /// The events that wait, in no useful order.
    pub fn iter(&self) -> impl Iterator<Item = (Time, &E)> {
        let few = self.shortlist.iter().map(|(at, _, event)| (*at, event));
        few.chain(self.calendar.iter().flat_map(|calendar| calendar.iter()))
    }

    /// Moves a component's requests in, each wrapped so that it finds its way back.
    #[inline]
    pub fn absorb<T>(&mut self, timers: &mut Timers<T>, wrap: impl Fn(T) -> E) {
        if timers.pending.is_empty() {
            return;
        }
        for (at, turn, event) in timers.pending.drain(..) {
            self.push(at, turn, wrap(event));
        }
    }

    /// Takes the next event that is due by `until`, and moves the clock to it. With none left, the
    /// clock moves to `until`.
    #[inline]
    pub fn pop(&mut self, clock: &mut Clock, until: Time) -> Option<E> {
        if let Some(calendar) = &mut self.calendar {
            while self.shortlist.is_short()
                && let Some(entry) = calendar.pop()
            {
                self.shortlist.push_last(entry);
            }
        }
        let Some((at, order, event)) = self.shortlist.pop(until) else {
            (clock.now, clock.reached) = (until.max(clock.now), u64::MAX);
            return None;
        };
        assert!(at >= clock.now, "an event was scheduled in the past");
        clock.reached = if at == clock.now {
            clock.reached.max(order)
        } else {
            order
        };
        clock.now = at;
        Some(event)
    }
}

impl<E> Default for Queue<E> {
    fn default() -> Self {
        Self {
            shortlist: Shortlist::default(),
            calendar: None,
            scheduled: 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    #[test]
    fn one_instant_runs_steps_then_ordinary_events_then_ticks() {
        let (mut queue, mut clock) = (Queue::default(), Clock::default());
        let at = Time::START + Span::from_secs(1);
        queue.push(at, Turn::Tick(Rank::new(2, 0, 0)), "late tick");
        queue.push(at, Turn::Tick(Rank::new(1, 9, 0)), "early tick");
        queue.push(at, Turn::Ordinary, "first");
        queue.push(at, Turn::Ordinary, "second");
        queue.push(at, Turn::Step(4), "step 4");
        queue.push(at, Turn::Step(3), "step 3");
        queue.push(at + Span::INSTANT, Turn::Step(0), "too late");
        let order: Vec<_> = std::iter::from_fn(|| queue.pop(&mut clock, at)).collect();
        assert_eq!(
            order,
            [
                "step 3",
                "step 4",
                "first",
                "second",
                "early tick",
                "late tick"
            ]
        );
        assert_eq!(clock.now(), at);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(100))]

        #[test]
        fn the_order_is_the_same_for_few_events_and_many(moves in prop::collection::vec((0..3_u8, 0..600_u64), 0..400)) {
            let (mut queue, mut clock, mut expected) = (Queue::default(), Clock::default(), BTreeSet::new());
            for (number, (action, seconds)) in (0_u32..).zip(moves) {
                let at = clock.now() + Span::from_secs(seconds);
                if action > 0 {
                    queue.push(at, Turn::Ordinary, number);
                    expected.insert((at, number));
                    continue;
                }
                let first = expected.first().copied().filter(|first| first.0 <= at);
                prop_assert_eq!(queue.pop(&mut clock, at), first.map(|first| first.1));
                expected.retain(|own| Some(*own) != first);
            }
            prop_assert_eq!(queue.iter().map(|(at, number)| (at, *number)).collect::<BTreeSet<_>>(), expected);
        }
    }
}
