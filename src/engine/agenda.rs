//! The items that a sleeping loop has to look at.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::ops::Bound;

use smallvec::SmallVec;

use super::Time;

/// More keys than this are put in order at once, so that repeats do not pile up.
const UNORDERED_MAX: usize = 32;

/// Keys that are due now or later. Adding too many costs time; adding too few changes the result,
/// which a run with `--poll` shows.
#[derive(Clone, Debug)]
pub struct Agenda<K> {
    /// In any order, and perhaps more than once.
    due: SmallVec<[K; 2]>,
    /// The other due keys.
    ordered: BTreeSet<K>,
    later: BinaryHeap<Reverse<(Time, K)>>,
}

impl<K: Copy + Ord> Agenda<K> {
    pub fn add(&mut self, key: K) {
        self.due.push(key);
        if self.due.len() > UNORDERED_MAX {
            self.ordered.extend(self.due.drain(..));
        }
    }

    pub fn add_at(&mut self, at: Time, key: K) {
        self.later.push(Reverse((at, key)));
    }

    /// Takes the lowest due key above `cursor`. A key that is added ahead of the cursor is thus seen
    /// in the same pass, as it would be by a full scan.
    pub fn take_after(&mut self, now: Time, cursor: Option<K>) -> Option<K> {
        self.ripen(now);
        self.ordered.extend(self.due.drain(..));
        let from = cursor.map_or(Bound::Unbounded, Bound::Excluded);
        let key = *self.ordered.range((from, Bound::Unbounded)).next()?;
        self.ordered.take(&key)
    }

    /// Takes every due key, in order.
    pub fn take_all(&mut self, now: Time) -> SmallVec<[K; 2]> {
        self.ripen(now);
        let mut keys = std::mem::take(&mut self.due);
        if !self.ordered.is_empty() {
            keys.extend(std::mem::take(&mut self.ordered));
        }
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// Some of the keys that are due.
    pub fn some_due(&self) -> &[K] {
        &self.due
    }

    /// When the next key is due, if there is one.
    pub fn next_due(&self) -> Option<Time> {
        if self.due.is_empty() && self.ordered.is_empty() {
            self.later.peek().map(|&Reverse((at, _))| at)
        } else {
            Some(Time::START)
        }
    }

    fn ripen(&mut self, now: Time) {
        while let Some(&Reverse((at, key))) = self.later.peek()
            && at <= now
        {
            self.later.pop();
            self.add(key);
        }
    }
}

impl<K: Ord> Default for Agenda<K> {
    fn default() -> Self {
        Self {
            due: SmallVec::new(),
            ordered: BTreeSet::new(),
            later: BinaryHeap::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_that_is_added_often_is_kept_once() {
        let mut agenda = Agenda::default();
        for key in (0..100).rev().cycle().take(10_000) {
            agenda.add(key);
        }
        assert!(agenda.due.len() + agenda.ordered.len() <= 100 + UNORDERED_MAX);
        assert_eq!(agenda.take_after(Time::START, Some(98)), Some(99));
        assert_eq!(agenda.take_all(Time::START)[..], Vec::from_iter(0..99));
        assert_eq!(agenda.next_due(), None);
    }
}
