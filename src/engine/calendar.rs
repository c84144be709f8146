//! A priority queue for times that mostly lie within minutes of each other.
//!
//! Time is cut into days of 67 ms. The coming days are unsorted lists, so an insert costs the same
//! however many entries there are, and only the day that is being taken is kept in order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Time;
use crate::prefetch::prefetch;

const DAY_BITS: u32 = 26;
/// A little over four and a half minutes, which is more than the longest backoff.
const DAYS: usize = 4096;
const NONE: u32 = u32::MAX;
/// A day's entries are dealt in turn to this many lists, so that a walk waits for several cache misses at once.
const LANES: usize = 4;
/// The slot of the entry that comes after this many others is asked for.
const PREFETCH_AHEAD: usize = 4;

/// An entry's time, its order among equal times, and its slot.
type Key = Reverse<(Time, u64, u32)>;

#[derive(Clone, Debug)]
pub(super) struct Calendar<E> {
    slots: Vec<Slot<E>>,
    /// The first of a list of unused slots.
    free: u32,
    today: u64,
    /// The entries that today began with. The first to come is last.
    due: Vec<Key>,
    /// Those that were added since, for today or an earlier day.
    late: BinaryHeap<Key>,
    /// The first slots of each coming day's lists, newest first, by the day's remainder.
    heads: Box<[[u32; LANES]]>,
    /// A bit for each list that has an entry, and one for each word of those that has a bit.
    occupied: [u64; DAYS / 64],
    occupied_words: u64,
    /// The entries that were beyond the coming days when they were added.
    distant: BinaryHeap<Key>,
}

#[derive(Clone, Copy, Debug)]
struct Slot<E> {
    at: Time,
    order: u64,
    next: u32,
    event: E,
}

impl<E: Copy> Calendar<E> {
    /// Every entry, in no useful order.
    pub fn iter(&self) -> impl Iterator<Item = (Time, &E)> {
        let slot = |index: u32| (index != NONE).then(|| &self.slots[index as usize]);
        let blocks = self
            .heads
            .chunks(64)
            .zip(&self.occupied)
            .filter(|(_, bits)| **bits != 0);
        let listed = blocks
            .flat_map(|(heads, _)| heads)
            .flatten()
            .flat_map(move |&head| std::iter::successors(slot(head), move |own| slot(own.next)));
        let sorted = self
            .due
            .iter()
            .chain(&self.late)
            .chain(&self.distant)
            .filter_map(move |&Reverse((.., index))| slot(index));
        listed.chain(sorted).map(|own| (own.at, &own.event))
    }

    #[inline]
    pub fn push(&mut self, at: Time, order: u64, event: E) {
        let (day, list) = (day_of(at), day_of(at) as usize % DAYS);
        let [first, second, third, next] = self.heads[list];
        let slot = Slot {
            at,
            order,
            next,
            event,
        };
        let index = match self.slots.get_mut(self.free as usize) {
            Some(unused) => std::mem::replace(&mut self.free, std::mem::replace(unused, slot).next),
            None => {
                self.slots.push(slot);
                self.slots.len() as u32 - 1
            }
        };
        if day <= self.today {
            self.late.push(Reverse((at, order, index)));
        } else if day - self.today < DAYS as u64 {
            self.heads[list] = [index, first, second, third];
            self.occupied[list / 64] |= 1 << (list % 64);
            self.occupied_words |= 1 << (list / 64);
        } else {
            self.distant.push(Reverse((at, order, index)));
        }
    }

    /// Takes the first entry.
    #[inline]
    pub fn pop(&mut self) -> Option<(Time, u64, E)> {
        if self.due.is_empty() && self.late.is_empty() {
            self.turn_page();
        }
        let first = if self.late.peek() > self.due.last() {
            self.late.pop()
        } else {
            self.due.pop()
        };
        let Reverse((at, order, index)) = first?;
        if let Some(&Reverse((.., next))) = self.due.iter().nth_back(PREFETCH_AHEAD) {
            prefetch(&self.slots[next as usize]);
        }
        let slot = &mut self.slots[index as usize];
        slot.next = std::mem::replace(&mut self.free, index);
        Some((at, order, slot.event))
    }

    /// Moves to the next day that has entries, if there is one.
    fn turn_page(&mut self) {
        let distant = self.distant.peek().map(|&Reverse((at, ..))| day_of(at));
        let Some(day) = self.next_listed_day().into_iter().chain(distant).min() else {
            return;
        };
        self.today = day;
        let list = self.today as usize % DAYS;
        let mut heads = std::mem::replace(&mut self.heads[list], [NONE; LANES]);
        self.occupied[list / 64] &= !(1 << (list % 64));
        self.occupied_words &= !(u64::from(self.occupied[list / 64] == 0) << (list / 64));

        while let [index, second, third, fourth] = heads
            && let Some(slot) = self.slots.get(index as usize)
        {
            self.due.push(Reverse((slot.at, slot.order, index)));
            heads = [second, third, fourth, slot.next];
        }

        while self
            .distant
            .peek()
            .is_some_and(|&Reverse((at, ..))| day_of(at) == self.today)
        {
            self.due.extend(self.distant.pop());
        }
        self.due.sort_unstable();
    }

    #[inline]
    fn next_listed_day(&self) -> Option<u64> {
        let from = (self.today as usize + 1) % DAYS;
        let rest_of_word = self.occupied[from / 64] >> (from % 64);
        let ahead = if rest_of_word != 0 {
            rest_of_word.trailing_zeros() as usize
        } else if self.occupied_words == 0 {
            return None;
        } else {
            let later_words = self.occupied_words.rotate_right(from as u32 / 64 + 1);
            let word = (from / 64 + 1 + later_words.trailing_zeros() as usize) % (DAYS / 64);
            (word * 64 + self.occupied[word].trailing_zeros() as usize + DAYS - from) % DAYS
        };
        Some(self.today + 1 + ahead as u64)
    }
}

fn day_of(at: Time) -> u64 {
    at.nanos() >> DAY_BITS
}

impl<E> Default for Calendar<E> {
    fn default() -> Self {
        Self {
            slots: Vec::new(),
            free: NONE,
            today: 0,
            due: Vec::new(),
            late: BinaryHeap::new(),
            heads: vec![[NONE; LANES]; DAYS].into(),
            occupied: [0; DAYS / 64],
            occupied_words: 0,
            distant: BinaryHeap::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::engine::Span;

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]

        #[test]
        fn it_agrees_with_a_heap(moves in prop::collection::vec((0..3_u8, 0..42_u32, any::<u64>()), 0..400)) {
            let (mut calendar, mut heap, mut now) = (Calendar::default(), BinaryHeap::new(), Time::START);
            for (order, (action, bits, random)) in (0..).zip(moves) {
                let at = now + Span::from_nanos(random % (1 << bits));
                if action > 0 {
                    calendar.push(at, order, order);
                    heap.push(Reverse((at, order, order)));
                    continue;
                }
                let expected = heap.pop().map(|first| first.0);
                prop_assert_eq!(calendar.pop(), expected);
                now = expected.map_or(at, |entry| entry.0);
            }
            let rest: Vec<_> = std::iter::from_fn(|| calendar.pop()).collect();
            prop_assert_eq!(rest, std::iter::from_fn(|| Some(heap.pop()?.0)).collect::<Vec<_>>());
        }
    }
}
