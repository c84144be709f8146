//! Addressed randomness.
//!
//! A draw depends on the seed, its purpose, the entity that it is for, and how many such draws came
//! before; never on what else was drawn. So two strategies on one seed meet the same latencies, and
//! removing one step of a scenario leaves the others as they were.

use std::num::NonZeroU32;

use super::counts::Counts;
use super::{Latency, Span, chacha};
use crate::ids::stable_hash;

/// What a draw is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Purpose(NonZeroU32);

impl Purpose {
    pub const fn new(name: &str) -> Self {
        Self(
            NonZeroU32::new(stable_hash(name.as_bytes()) as u32)
                .expect("no purpose has a name whose hash is zero"),
        )
    }
}

/// An entity's identity, made from its names and so the same in every variant of a scenario.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub u64);

impl Address {
    /// The address of a part of this entity, or of its pairing with another.
    pub fn with(self, part: u64) -> Self {
        let mixed = (self.0.rotate_left(23) ^ part).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(mixed ^ (mixed >> 31))
    }
}

/// A run's seed, and the count of draws at each address. It outlives every restartable component.
#[derive(Clone, Debug)]
pub struct Random {
    seed: u64,
    counts: Counts,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            counts: Counts::default(),
        }
    }

    /// The next 64 bits for this purpose and entity.
    pub fn word(&mut self, purpose: Purpose, address: Address) -> u64 {
        let stem = self.stem(purpose, address);
        let count = self.counts.of(purpose, address);
        *count += 1;
        chacha::first_word(stem, *count)
    }

    /// The one draw of a purpose that has no second, the same however often it is asked for.
    pub fn fixed(&self, purpose: Purpose, address: Address) -> Address {
        Address(chacha::first_word(self.stem(purpose, address), 0))
    }

    fn stem(&self, purpose: Purpose, address: Address) -> [u64; 3] {
        [self.seed, purpose.0.get().into(), address.0]
    }

    /// A number in `0..bound`.
    pub fn below(&mut self, purpose: Purpose, address: Address, bound: u64) -> u64 {
        scale(self.word(purpose, address), bound)
    }

    pub fn latency(&mut self, purpose: Purpose, address: Address, latency: Latency) -> Span {
        if latency.min == latency.max {
            return latency.min;
        }
        latency.at(self.word(purpose, address))
    }

    /// What one call of [`latency`](Self::latency) after another would give, at half the cost if
    /// many are taken.
    pub fn latencies(
        &mut self,
        purpose: Purpose,
        address: Address,
        latency: Latency,
    ) -> impl Iterator<Item = Span> {
        let stem = self.stem(purpose, address);
        let count = self.counts.of(purpose, address);
        let (mut words, mut taken) = ([0; chacha::BATCH], 0);
        std::iter::repeat_with(move || {
            if latency.min == latency.max {
                return latency.min;
            }
            *count += 1;
            if taken % chacha::BATCH == 0 {
                words = chacha::first_words(stem, *count);
            }
            taken += 1;
            latency.at(words[(taken - 1) % chacha::BATCH])
        })
    }

    /// Makes room for the counts of this many entities.
    pub fn reserve(&mut self, entities: usize) {
        self.counts.reserve(entities);
    }

    pub fn prefetch(&self, address: Address) {
        self.counts.prefetch(address);
    }

    /// Frees the counts of an entity that is gone for good.
    pub fn forget(&mut self, address: Address) {
        self.counts.forget(address);
    }
}

/// Maps a random word onto `0..bound`.
pub fn scale(word: u64, bound: u64) -> u64 {
    ((u128::from(word) * u128::from(bound)) >> 64) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    const ATTACH: Purpose = Purpose::new("attach");

    #[test]
    fn draws_are_pinned() {
        let mut random = Random::new(1);
        let words = [(); 2].map(|()| random.word(ATTACH, Address(7).with(1)));
        assert_eq!(words, [5487273381498507402, 5116450897770204640]);
    }

    #[test]
    fn other_draws_do_not_move_an_entitys_own() {
        let (mut alone, mut crowded) = (Random::new(5), Random::new(5));
        for _ in 0..3 {
            crowded.word(ATTACH, Address(2));
            crowded.word(Purpose::new("detach"), Address(1));
            assert_eq!(
                alone.word(ATTACH, Address(1)),
                crowded.word(ATTACH, Address(1))
            );
        }
    }

    #[test]
    fn a_series_of_latencies_is_the_same_as_one_at_a_time() {
        let (mut singly, mut in_series) = (Random::new(3), Random::new(3));
        let range = Latency::between(Span::from_secs(1), Span::from_secs(2));
        for (latency, count) in [(range, 19), (Latency::fixed(range.min), 2), (range, 3)] {
            let expected = (0..count).map(|_| singly.latency(ATTACH, Address(4), latency));
            let series = in_series.latencies(ATTACH, Address(4), latency).take(count);
            assert_eq!(Vec::from_iter(series), Vec::from_iter(expected));
        }
    }

    #[test]
    fn a_latency_covers_its_range_and_no_more() {
        let mut random = Random::new(1);
        let latency = Latency::between(Span::from_nanos(3), Span::from_nanos(5));
        let seen: std::collections::BTreeSet<_> = (0..100)
            .map(|_| random.latency(ATTACH, Address(0), latency).nanos())
            .collect();
        assert_eq!(Vec::from_iter(seen), [3, 4, 5]);
    }
}
