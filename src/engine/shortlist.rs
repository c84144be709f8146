//! A priority queue for the few events of a small cluster, which are not worth a calendar.

use super::Time;

const ENTRIES_MAX: usize = 48;

/// Each entry's time, its order among equal times, and its event. The first to come is last.
#[derive(Clone, Debug)]
pub(super) struct Shortlist<E>(Vec<(Time, u64, E)>);

impl<E: Copy> Shortlist<E> {
    pub fn iter(&self) -> impl Iterator<Item = &(Time, u64, E)> {
        self.0.iter()
    }

    pub fn is_full(&self) -> bool {
        self.0.len() >= ENTRIES_MAX
    }

    #[inline]
    pub fn push(&mut self, at: Time, order: u64, event: E) {
        let later = self.0.iter().rposition(|own| (own.0, own.1) > (at, order));
        self.0
            .insert(later.map_or(0, |position| position + 1), (at, order, event));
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
