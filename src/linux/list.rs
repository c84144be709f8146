//! Lists threaded through an arena's items, which keep insertion order and remove in constant time.

use std::ops::{Index, IndexMut};

/// An item's neighbours in one ring.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Links<K> {
    previous: K,
    next: K,
}

/// An item that can be in several lists at once, one for each of its slots.
pub(super) trait Linked<K> {
    fn links(&self) -> &[Links<K>];
    fn links_mut(&mut self) -> &mut [Links<K>];
}

/// The head of a list that runs through slot `SLOT` of its items.
///
/// A head often lives in the same arena as its items, so changes take it and return it by value.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub(super) struct List<K, const SLOT: usize> {
    first: Option<K>,
}

impl<K: Copy + Eq, const SLOT: usize> List<K, SLOT> {
    pub fn first(self) -> Option<K> {
        self.first
    }

    pub fn is_empty(self) -> bool {
        self.first.is_none()
    }

    pub fn iter<V: Linked<K>>(self, arena: &impl Index<K, Output = V>) -> impl Iterator<Item = K> {
        std::iter::successors(self.first, move |&key| {
            Some(arena[key].links()[SLOT].next).filter(|&next| Some(next) != self.first)
        })
    }

    /// The list with `key` at its end.
    pub fn with<V: Linked<K>>(self, arena: &mut impl IndexMut<K, Output = V>, key: K) -> Self {
        let next = self.first.unwrap_or(key);
        let previous = self
            .first
            .map_or(key, |first| arena[first].links()[SLOT].previous);
        arena[key].links_mut()[SLOT] = Links { previous, next };
        arena[previous].links_mut()[SLOT].next = key;
        arena[next].links_mut()[SLOT].previous = key;
        Self { first: Some(next) }
    }

    /// The list without `key`, which must be in it.
    pub fn without<V: Linked<K>>(self, arena: &mut impl IndexMut<K, Output = V>, key: K) -> Self {
        let Links { previous, next } = arena[key].links()[SLOT];
        arena[previous].links_mut()[SLOT].next = next;
        arena[next].links_mut()[SLOT].previous = previous;
        if self.first == Some(key) {
            Self {
                first: (next != key).then_some(next),
            }
        } else {
            self
        }
    }
}
