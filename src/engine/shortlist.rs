//! A priority queue for a few events: all those of a small cluster, or the next of a large one.

use super::Time;

const ENTRIES_MAX: usize = 48;
/// Beside a calendar it is kept this long, so that the next events can be seen.
pub const ENTRIES_MIN: usize = 10;

/// Each entry's time, its order among equal times, and its event. The first to come is last.
#[derive(Clone, Debug)]
pub(super) struct Shortlist<E>(Vec<(Time, u64, E)>);

impl<E: Copy> Shortlist<E> {
    pub fn iter(&self) -> impl Iterator<Item = &(Time, u64, E)> {
        self.0.iter()
    }

    pub fn is_short(&self) -> bool {
        self.0.len() < ENTRIES_MIN
    }

    /// The event that comes after so many others.
    pub fn get(&self, others: usize) -> Option<&E> {
        self.0.iter().nth_back(others).map(|(.., event)| event)
    }

    /// Whether it has an entry that comes later than this.
    pub fn reaches(&self, at: Time, order: u64) -> bool {
        self.0
            .first()
            .is_some_and(|own| (own.0, own.1) > (at, order))
    }

    /// Adds an entry that comes after all others.
    pub fn push_last(&mut self, entry: (Time, u64, E)) {
        self.0.insert(0, entry);
    }

    pub fn is_full(&self) -> bool {
        self.0.len() >= ENTRIES_MAX
    }

    #[inline]
    pub fn push(&mut self, at: Time, order: u64, event: E) {
        // Most events are due soon, and pass so few others that a call of `memmove` would cost more.
        let mut position = self.0.len();
        self.0.push((at, order, event));
        let entries = self.0.as_mut_slice();
        while position > 0 && (entries[position - 1].0, entries[position - 1].1) <= (at, order) {
            entries[position] = entries[position - 1];
            position -= 1;
        }
        entries[position] = (at, order, event);
    }

    /// Takes the first entry, if it is due by `until`.
    #[inline]
    pub fn pop(&mut self, until: Time) -> Option<(Time, u64, E)> {
        self.0.pop_if(|(at, ..)| *at <= until)
    }
}

impl<E> Default for Shortlist<E> {
    fn default() -> Self {
        Self(Vec::new())
    }
}
