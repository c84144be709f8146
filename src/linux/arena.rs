//! Storage for files, mounts and what belongs to them, which are most of a large cluster's memory. It grows by pages, so
//! that nothing is copied and little lies unused, and its ids take four bytes.

use std::fmt::Debug;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use crate::prefetch::Round;

pub(super) const PAGE: usize = 32;

/// How often a slot was used before, as far as its ids tell.
pub(super) trait Turn: Copy + Eq + Debug {
    const BITS: u32;
    fn from_bits(bits: u32) -> Self;
    fn bits(self) -> u32;
}

/// The id of an item that is gone is given out again. The slot needs no room for its turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Reused;

/// No id is ever given out again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Unique(u16);

impl Turn for Reused {
    const BITS: u32 = 0;

    fn from_bits(_: u32) -> Self {
        Self
    }

    fn bits(self) -> u32 {
        0
    }
}

impl Turn for Unique {
    /// They leave four times `MACHINE_MOUNTS_MAX` slots.
    const BITS: u32 = 10;

    fn from_bits(bits: u32) -> Self {
        Self((bits % (1 << Self::BITS)) as u16)
    }

    fn bits(self) -> u32 {
        self.0.into()
    }
}

/// The number of a slot, from 1, and in the lowest bits its turn.
pub(super) trait Id: Copy + Eq {
    type Turn: Turn;
    fn from_bits(bits: NonZeroU32) -> Self;
    fn bits(self) -> NonZeroU32;

    /// Like the kernel's numbers, it is unique among the living, and a later item may get it.
    fn number(self) -> u32 {
        self.bits().get() >> Self::Turn::BITS
    }

    fn turn(self) -> Self::Turn {
        Turn::from_bits(self.bits().get())
    }
}

/// Declares ids, each with its [`Turn`].
macro_rules! ids {
    ($($(#[$doc:meta])* $visibility:vis struct $name:ident: $turn:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(std::num::NonZeroU32);

        impl $crate::linux::arena::Id for $name {
            type Turn = $turn;

            fn from_bits(bits: std::num::NonZeroU32) -> Self {
                Self(bits)
            }

            fn bits(self) -> std::num::NonZeroU32 {
                self.0
            }
        }

        /// The id of nothing.
        impl Default for $name {
            fn default() -> Self {
                Self(std::num::NonZeroU32::MAX)
            }
        }
    )*};
}
pub(super) use ids;

#[derive(Clone, Debug)]
pub(super) struct Arena<K: Id, V> {
    pages: Vec<Box<Page<K, V>>>,
    /// The next id of each slot that has been vacated.
    free: Vec<K>,
    slots_used: u32,
    len: usize,
}

type Page<K, V> = [Option<(<K as Id>::Turn, V)>; PAGE];

impl<K: Id, V> Arena<K, V> {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn get(&self, id: K) -> Option<&V> {
        let (page, slot) = locate(id);
        let (own, item) = self.pages.get(page)?[slot].as_ref()?;
        (*own == id.turn()).then_some(item)
    }

    #[inline]
    pub fn get_mut(&mut self, id: K) -> Option<&mut V> {
        let (page, slot) = locate(id);
        let (own, item) = self.pages.get_mut(page)?[slot].as_mut()?;
        (*own == id.turn()).then_some(item)
    }

    pub fn contains(&self, id: K) -> bool {
        self.get(id).is_some()
    }

    /// In the order of their slots.
    pub fn ids(&self) -> impl Iterator<Item = K> {
        let slots = self.pages.iter().flat_map(|page| page.iter());
        (1..)
            .zip(slots)
            .filter_map(|(number, slot)| Some(id_of(number, slot.as_ref()?.0)))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        let slots = self.pages.iter_mut().flat_map(|page| page.iter_mut());
        slots.flatten().map(|(_, item)| item)
    }

    pub fn insert(&mut self, item: V) -> K {
        let id = self.free.pop().unwrap_or_else(|| self.add_slot());
        let (page, slot) = locate(id);
        self.pages[page][slot] = Some((id.turn(), item));
        self.len += 1;
        id
    }

    pub fn remove(&mut self, id: K) -> V {
        let (page, slot) = locate(id);
        let taken = self.pages[page][slot].take_if(|(own, _)| *own == id.turn());
        // A slot that has had all its turns stays empty, so that an old id never names a new item.
        let next = K::from_bits(id.bits().saturating_add(K::Turn::BITS.min(1)));
        self.free
            .extend((next.number() == id.number()).then_some(next));
        self.len -= 1;
        taken.expect("an item is removed once").1
    }

    /// The oldest items lie on the way to most others, and the newest are those that change. It asks
    /// for so many of each, within a page.
    pub fn prefetch(&self, round: Round, oldest: usize, newest: usize) {
        const NEXT_SLOTS: usize = 2;
        if let Some(round) = round.enter(self.pages.as_slice())
            && let Some((first, last)) = self.pages.first().zip(self.pages.last())
        {
            let used = (self.slots_used as usize - 1) % PAGE + 1;
            round.enter(&first[..PAGE.min(oldest)]);
            round.enter(&last[used.saturating_sub(newest)..PAGE.min(used + NEXT_SLOTS)]);
        }
    }

    fn add_slot(&mut self) -> K {
        if self.slots_used as usize == self.pages.len() * PAGE {
            self.pages.push(Box::new([const { None }; PAGE]));
        }
        self.slots_used += 1;
        id_of(self.slots_used, Turn::from_bits(0))
    }
}

fn id_of<K: Id>(number: u32, turn: K::Turn) -> K {
    let bits = number
        .checked_mul(1 << K::Turn::BITS)
        .and_then(|bits| NonZeroU32::new(bits | turn.bits()));
    K::from_bits(bits.expect("a run's limits come before the last id"))
}

/// The page, and the slot in it.
#[inline]
fn locate(id: impl Id) -> (usize, usize) {
    let index = id.number() as usize - 1;
    (index / PAGE, index % PAGE)
}

impl<K: Id, V> Default for Arena<K, V> {
    fn default() -> Self {
        Self {
            pages: Vec::new(),
            free: Vec::new(),
            slots_used: 0,
            len: 0,
        }
    }
}

impl<K: Id, V> Index<K> for Arena<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, id: K) -> &V {
        self.get(id).expect("the id is of an item that is there")
    }
}

impl<K: Id, V> IndexMut<K> for Arena<K, V> {
    #[inline]
    fn index_mut(&mut self, id: K) -> &mut V {
        self.get_mut(id)
            .expect("the id is of an item that is there")
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::linux::{FileId, MountId};

    #[test]
    fn a_mount_never_gets_the_id_of_an_earlier_one() {
        let (mut arena, mut ids) = (Arena::<MountId, u32>::default(), BTreeSet::new());
        for turn in 0..3 << Unique::BITS {
            let id = arena.insert(turn);
            assert!(ids.insert(id));
            assert_eq!(arena.remove(id), turn);
            assert_eq!(arena.get(id), None);
        }
        assert_eq!((arena.len(), arena.slots_used), (0, 3));
    }

    #[test]
    fn a_file_takes_the_slot_that_was_last_vacated() {
        let mut arena = Arena::<FileId, usize>::default();
        let ids: Vec<_> = (0..100).map(|item| arena.insert(item)).collect();
        arena.remove(ids[70]);
        arena.remove(ids[3]);
        assert_eq!([100, 101].map(|item| arena.insert(item)), [ids[3], ids[70]]);
        assert_eq!(
            [3, 70, 99].map(|position| arena[ids[position]]),
            [100, 101, 99]
        );
    }
}
