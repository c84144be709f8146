//! The items that a sleeping loop has to look at.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::ops::Bound;

use super::Time;

/// Keys that are due now or later. Adding too many costs time; adding too few changes the result,
/// which a run with `--poll` shows.
#[derive(Clone, Debug)]
pub struct Agenda<K> {
    due: BTreeSet<K>,
    later: BinaryHeap<Reverse<(Time, K)>>,
}

impl<K: Copy + Ord> Agenda<K> {
    pub fn add(&mut self, key: K) {
        self.due.insert(key);
    }

    pub fn add_at(&mut self, at: Time, key: K) {
        self.later.push(Reverse((at, key)));
    }

    /// Takes the lowest due key above `cursor`. A key that is added ahead of the cursor is thus seen
    /// in the same pass, as it would be by a full scan.
    pub fn take_after(&mut self, now: Time, cursor: Option<K>) -> Option<K> {
        self.ripen(now);
        let from = cursor.map_or(Bound::Unbounded, Bound::Excluded);
        let key = *self.due.range((from, Bound::Unbounded)).next()?;
        self.due.take(&key)
    }

    /// Takes every due key, in order.
    pub fn take_all(&mut self, now: Time) -> impl Iterator<Item = K> {
        self.ripen(now);
        std::iter::from_fn(|| self.due.pop_first())
    }

    /// When the next key is due, if there is one.
    pub fn next_due(&self) -> Option<Time> {
        if self.due.is_empty() {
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
            self.due.insert(key);
        }
    }
}

impl<K: Ord> Default for Agenda<K> {
    fn default() -> Self {
        Self {
            due: BTreeSet::new(),
            later: BinaryHeap::new(),
        }
    }
}
