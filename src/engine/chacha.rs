//! The first word of a ChaCha8 stream.
//!
//! Each draw has a key of its own and takes one word. `rand_chacha` works out 32 at once, which
//! takes twice as long. A test holds this against it.

const CONSTANTS: [u32; 4] = [0x6170_7865, 0x3320_646e, 0x7962_2d32, 0x6b20_6574];
/// How many words [`first_words`] gives.
pub const BATCH: usize = 8;

/// The stream's key is `stem`, and then `count` as a fourth word.
pub(super) fn first_word(stem: [u64; 3], count: u32) -> u64 {
    let [low, high] = halves(stem, count);
    join(low, high)
}

/// The same for each count from `first` on. It takes half as long for each, since the compiler
/// turns the loop into vector instructions.
pub(super) fn first_words(stem: [u64; 3], first: u32) -> [u64; BATCH] {
    let (mut low, mut high) = ([0; BATCH], [0; BATCH]);
    for lane in 0..BATCH {
        [low[lane], high[lane]] = halves(stem, first.wrapping_add(lane as u32));
    }
    std::array::from_fn(|lane| join(low[lane], high[lane]))
}

fn join(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

#[inline(always)]
fn halves(stem: [u64; 3], count: u32) -> [u32; 2] {
    let mut state = [0; 16];
    state[..4].copy_from_slice(&CONSTANTS);
    for (index, part) in stem.into_iter().enumerate() {
        state[4 + 2 * index] = part as u32;
        state[5 + 2 * index] = (part >> 32) as u32;
    }
    state[10] = count;
    // A loop here would keep the one around it from being vectorised.
    double_round(&mut state);
    double_round(&mut state);
    double_round(&mut state);
    double_round(&mut state);
    [
        state[0].wrapping_add(CONSTANTS[0]),
        state[1].wrapping_add(CONSTANTS[1]),
    ]
}

#[inline(always)]
fn double_round(state: &mut [u32; 16]) {
    quarter_round(state, [0, 4, 8, 12]);
    quarter_round(state, [1, 5, 9, 13]);
    quarter_round(state, [2, 6, 10, 14]);
    quarter_round(state, [3, 7, 11, 15]);
    quarter_round(state, [0, 5, 10, 15]);
    quarter_round(state, [1, 6, 11, 12]);
    quarter_round(state, [2, 7, 8, 13]);
    quarter_round(state, [3, 4, 9, 14]);
}

#[inline(always)]
fn quarter_round(state: &mut [u32; 16], [a, b, c, d]: [usize; 4]) {
    mix(state, [a, b, d], 16);
    mix(state, [c, d, b], 12);
    mix(state, [a, b, d], 8);
    mix(state, [c, d, b], 7);
}

#[inline(always)]
fn mix(state: &mut [u32; 16], [sum, addend, mixed]: [usize; 3], bits: u32) {
    state[sum] = state[sum].wrapping_add(state[addend]);
    state[mixed] = (state[mixed] ^ state[sum]).rotate_left(bits);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn it_agrees_with_the_crate(stem: [u64; 3], first in 0..u32::MAX / 2) {
            for (count, word) in (first..).zip(super::first_words(stem, first)) {
                let key = [stem[0], stem[1], stem[2], count.into()];
                let seed = key.map(u64::to_le_bytes).as_flattened().try_into().unwrap();
                prop_assert_eq!(word, ChaCha8Rng::from_seed(seed).next_u64());
                prop_assert_eq!(word, super::first_word(stem, count));
            }
        }
    }
}
