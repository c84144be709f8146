//! Storage for files, mounts and what belongs to them, which are most of a large cluster's memory. It grows by pages, so
//! that nothing is copied and little lies unused, and its ids take four bytes.

use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

const PAGE: usize = 32;

/// The `TURN_BITS` of an id that is never given out again. They leave four times `MACHINE_MOUNTS_MAX` slots.
pub(super) const UNIQUE: u32 = 10;

/// The number of a slot, from 1, and in the lowest `TURN_BITS` how often that slot was used before.
pub(super) trait Id: Copy + Eq {
    /// With none, the id of an item that is gone is given out again.
    const TURN_BITS: u32;

    fn from_bits(bits: NonZeroU32) -> Self;
    fn bits(self) -> NonZeroU32;

    /// Like the kernel's numbers, it is unique among the living, and a later item may get it.
    fn number(self) -> u32 {
        self.bits().get() >> Self::TURN_BITS
    }
}

/// Declares ids, each with its `TURN_BITS`.
macro_rules! ids {
    ($($(#[$doc:meta])* $visibility:vis struct $name:ident: $turn_bits:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(std::num::NonZeroU32);

        impl $crate::linux::arena::Id for $name {
            const TURN_BITS: u32 = $turn_bits;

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
pub(super) struct Arena<K, V> {
    pages: Vec<Box<Page<K, V>>>,
    /// The next id of each slot that has been vacated.
    free: Vec<K>,
    slots_used: u32,
    len: usize,
}

type Page<K, V> = [Option<(K, V)>; PAGE];

impl<K: Id, V> Arena<K, V> {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn get(&self, id: K) -> Option<&V> {
        let (page, slot) = locate(id);
        let (own, item) = self.pages.get(page)?[slot].as_ref()?;
        (*own == id).then_some(item)
    }

    #[inline]
    pub fn get_mut(&mut self, id: K) -> Option<&mut V> {
        let (page, slot) = locate(id);
        let (own, item) = self.pages.get_mut(page)?[slot].as_mut()?;
        (*own == id).then_some(item)
    }

    pub fn contains(&self, id: K) -> bool {
        self.get(id).is_some()
    }

    /// In the order of their slots.
    pub fn ids(&self) -> impl Iterator<Item = K> {
        let slots = self.pages.iter().flat_map(|page| page.iter());
        slots.flatten().map(|(id, _)| *id)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        let slots = self.pages.iter_mut().flat_map(|page| page.iter_mut());
        slots.flatten().map(|(_, item)| item)
    }

    pub fn insert(&mut self, item: V) -> K {
        let id = self.free.pop().unwrap_or_else(|| self.add_slot());
        let (page, slot) = locate(id);
        self.pages[page][slot] = Some((id, item));
        self.len += 1;
        id
    }

    pub fn remove(&mut self, id: K) -> V {
        let (page, slot) = locate(id);
        let taken = self.pages[page][slot].take_if(|(own, _)| *own == id);
        // A slot that has had all its turns stays empty, so that an old id never names a new item.
        let next = K::from_bits(id.bits().saturating_add(K::TURN_BITS.min(1)));
        self.free
            .extend((next.number() == id.number()).then_some(next));
        self.len -= 1;
        taken.expect("an item is removed once").1
    }

    fn add_slot(&mut self) -> K {
        if self.slots_used as usize == self.pages.len() * PAGE {
            self.pages.push(Box::new([const { None }; PAGE]));
        }
        self.slots_used += 1;
        let bits = self.slots_used.checked_mul(1 << K::TURN_BITS);
        K::from_bits(
            bits.and_then(NonZeroU32::new)
                .expect("a run's limits come before the last id"),
        )
    }
}

/// The page, and the slot in it.
#[inline]
fn locate(id: impl Id) -> (usize, usize) {
    let index = id.number() as usize - 1;
    (index / PAGE, index % PAGE)
}

impl<K, V> Default for Arena<K, V> {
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
        for turn in 0..3 << MountId::TURN_BITS {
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
