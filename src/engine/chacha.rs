//! The first word of a ChaCha8 stream.
//!
//! Each draw has a key of its own and takes one word. `rand_chacha` works out 32 at once, which
//! takes twice as long. A test holds this against it.

const CONSTANTS: [u32; 4] = [0x6170_7865, 0x3320_646e, 0x7962_2d32, 0x6b20_6574];
const DOUBLE_ROUNDS: usize = 4;

pub(super) fn first_word(key: [u64; 4]) -> u64 {
    let mut state = [0; 16];
    state[..4].copy_from_slice(&CONSTANTS);
    for (index, part) in key.into_iter().enumerate() {
        state[4 + 2 * index] = part as u32;
        state[5 + 2 * index] = (part >> 32) as u32;
    }
    for _ in 0..DOUBLE_ROUNDS {
        quarter_round(&mut state, [0, 4, 8, 12]);
        quarter_round(&mut state, [1, 5, 9, 13]);
        quarter_round(&mut state, [2, 6, 10, 14]);
        quarter_round(&mut state, [3, 7, 11, 15]);
        quarter_round(&mut state, [0, 5, 10, 15]);
        quarter_round(&mut state, [1, 6, 11, 12]);
        quarter_round(&mut state, [2, 7, 8, 13]);
        quarter_round(&mut state, [3, 4, 9, 14]);
    }
    let [low, high] = [0, 1].map(|index| state[index].wrapping_add(CONSTANTS[index]));
    u64::from(high) << 32 | u64::from(low)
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
        fn it_agrees_with_the_crate(key: [u64; 4]) {
            let seed = key.map(u64::to_le_bytes).as_flattened().try_into().unwrap();
            prop_assert_eq!(super::first_word(key), ChaCha8Rng::from_seed(seed).next_u64());
        }
    }
}
