//! How many draws each entity has had for each purpose.
//!
//! It is a hash table of its own, because the place of an address must be known without a load, for
//! a [prefetch](crate::prefetch).

use super::{Address, Purpose, scale};
use crate::prefetch::prefetch;

const BUCKETS_MIN: usize = 32;
/// They fill two lines of the cache, and are enough for a pod.
const CELLS: usize = 15;

/// A search goes from an address's first bucket on, as far as one that is unused.
#[derive(Clone, Debug)]
pub(super) struct Counts {
    buckets: Vec<Bucket>,
    used: usize,
}

/// An address with many purposes has several.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
struct Bucket {
    address: Address,
    /// They fill from the front.
    cells: [(Option<Purpose>, u32); CELLS],
}

impl Counts {
    /// The draws so far.
    pub fn of(&mut self, purpose: Purpose, address: Address) -> &mut u32 {
        if self.used * 4 >= self.buckets.len() * 3 {
            self.rebuild(BUCKETS_MIN);
        }
        let mut position = self.first_of(address);
        loop {
            let bucket = &mut self.buckets[position];
            if bucket.is_unused() {
                bucket.address = address;
                self.used += 1;
            }
            let fits = |cell: &(Option<Purpose>, u32)| cell.0.is_none_or(|own| own == purpose);
            if bucket.address == address
                && let Some(index) = bucket.cells.iter().position(fits)
            {
                let cell = &mut self.buckets[position].cells[index];
                cell.0 = Some(purpose);
                return &mut cell.1;
            }
            position = self.after(position);
        }
    }

    pub fn reserve(&mut self, addresses: usize) {
        let buckets = addresses * 3 / 2;
        if buckets > self.buckets.len() {
            self.rebuild(buckets);
        }
    }

    /// Its buckets are freed at the next rebuild.
    pub fn forget(&mut self, address: Address) {
        let mut position = self.first_of(address);
        while !self.buckets[position].is_unused() {
            let bucket = &mut self.buckets[position];
            if bucket.address == address {
                bucket.cells.iter_mut().for_each(|cell| cell.1 = 0);
            }
            position = self.after(position);
        }
    }

    pub fn prefetch(&self, address: Address) {
        let first = self.first_of(address);
        prefetch(&self.buckets[first..self.buckets.len().min(first + 2)]);
    }

    /// Leaves at least half of the buckets unused.
    #[cold]
    fn rebuild(&mut self, buckets_min: usize) {
        let mut old = std::mem::take(&mut self.buckets);
        old.retain(|bucket| bucket.cells.iter().any(|cell| cell.1 > 0));
        *self = Self::with_buckets(buckets_min.max(2 * old.len()));
        // A bucket with room must come after the full ones of its address, or it would take their purposes again.
        let full = old.iter().filter(|bucket| bucket.is_full());
        for bucket in full.chain(old.iter().filter(|bucket| !bucket.is_full())) {
            let mut position = self.first_of(bucket.address);
            while !self.buckets[position].is_unused() {
                position = self.after(position);
            }
            self.buckets[position] = *bucket;
        }
        self.used = old.len();
    }

    fn with_buckets(count: usize) -> Self {
        Self {
            buckets: vec![Bucket::default(); count],
            used: 0,
        }
    }

    fn first_of(&self, address: Address) -> usize {
        let spread = address.0.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        scale(spread, self.buckets.len() as u64) as usize
    }

    fn after(&self, position: usize) -> usize {
        if position + 1 < self.buckets.len() {
            position + 1
        } else {
            0
        }
    }
}

impl Bucket {
    fn is_unused(&self) -> bool {
        self.cells[0].0.is_none()
    }

    fn is_full(&self) -> bool {
        self.cells[CELLS - 1].0.is_some()
    }
}

impl Default for Counts {
    fn default() -> Self {
        Self::with_buckets(BUCKETS_MIN)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(30))]

        #[test]
        fn it_agrees_with_a_map(moves in prop::collection::vec((0..50_u8, 1..200_u64, any::<u64>()), 0..4000)) {
            let (mut counts, mut expected) = (Counts::default(), BTreeMap::new());
            for (purpose, among, word) in moves {
                // The low addresses come so often that they fill several buckets.
                let address = Address(word % among % (1 + among * among / 200));
                if purpose == 0 {
                    counts.forget(address);
                    expected.retain(|&(own, _), _| own != address);
                    continue;
                }
                let count = expected.entry((address, purpose)).or_insert(0);
                *count += 1;
                let own = counts.of(Purpose::new(&purpose.to_string()), address);
                *own += 1;
                prop_assert_eq!(own, count);
            }
        }
    }

    #[test]
    fn what_is_forgotten_takes_no_room() {
        let mut counts = Counts::default();
        for address in (0..1000).map(Address) {
            *counts.of(Purpose::new("attach"), address) += 1;
            counts.forget(address);
        }
        assert_eq!(counts.buckets.len(), BUCKETS_MIN);
    }
}
