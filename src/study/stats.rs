//! 95% intervals. Every sample here is one seed, since the pods of one run are not independent.

use serde::Serialize;

/// The normal distribution's 97.5th percentile.
const Z: f64 = 1.959_963_984_540_054;

/// An estimate with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Interval {
    pub estimate: f64,
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub fn spans_zero(self) -> bool {
        self.low <= 0.0 && self.high >= 0.0
    }
}

/// Student's interval for a mean. One sample says nothing of the spread, so its interval is endless.
pub fn mean(samples: &[f64]) -> Option<Interval> {
    let count = samples.len() as f64;
    let estimate = samples.iter().fold(0.0, |sum, sample| sum + sample) / count;
    let margin = match samples.len() {
        0 => return None,
        1 => f64::INFINITY,
        length => {
            let squares: f64 = samples.iter().map(|sample| (sample - estimate) * (sample - estimate)).sum();
            student(length - 1) * (squares / (count - 1.0) / count).sqrt()
        }
    };
    Some(Interval { estimate, low: estimate - margin, high: estimate + margin })
}

/// The 97.5th percentile of Student's distribution.
fn student(freedom: usize) -> f64 {
    const FIRST: [f64; 9] = [12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646, 2.3060, 2.2622];
    // The Cornish-Fisher expansion's terms at 97.5%, which give four digits from there on.
    const TERMS: [f64; 4] = [1.589_534, 2.555_850, 2.822_499, 2.372_271];
    let expanded = || Z + TERMS.iter().fold(0.0, |sum, term| (sum + term) / freedom as f64);
    FIRST.get(freedom - 1).copied().unwrap_or_else(expanded)
}

/// Wilson's interval for the share `count / total`.
pub fn share(count: u64, total: u64) -> Interval {
    let (estimate, n) = (count as f64 / total as f64, total as f64);
    let centre = estimate + Z * Z / (2.0 * n);
    let margin = Z * (estimate * (1.0 - estimate) / n + Z * Z / (4.0 * n * n)).sqrt();
    let bound = |sign: f64| (centre + sign * margin) / (1.0 + Z * Z / n);
    Interval {
        estimate,
        low: if count == 0 { 0.0 } else { bound(-1.0) },
        high: if count == total { 1.0 } else { bound(1.0) },
    }
}

/// Tango's score interval for a difference of two shares of the same seeds. `gained` seeds have the
/// property only in the variant, and `lost` only in the baseline.
pub fn share_difference(gained: u64, lost: u64, total: u64) -> Interval {
    let (b, c, n) = (gained as f64, lost as f64, total as f64);
    let estimate = (b - c) / n;
    let is_plausible = |delta: f64| {
        let linear = (2.0 * n - b + c) * delta - b - c;
        let root = (linear * linear + 8.0 * n * c * delta * (1.0 - delta)).max(0.0).sqrt();
        let likeliest_lost = (root - linear) / (4.0 * n);
        let variance = n * (2.0 * likeliest_lost + delta * (1.0 - delta));
        (b - c - n * delta) * (b - c - n * delta) <= Z * Z * variance
    };
    let bound = |mut outside: f64| {
        let mut inside = estimate;
        for _ in 0..50 {
            let middle = f64::midpoint(inside, outside);
            *if is_plausible(middle) { &mut inside } else { &mut outside } = middle;
        }
        inside
    };
    Interval { estimate, low: bound(-1.0), high: bound(1.0) }
}

/// The position of a percentile among `count` ordered samples, by nearest rank.
pub fn rank(percent: usize, count: usize) -> usize {
    (percent * count).div_ceil(100).max(1) - 1
}

/// The fewest seeds of which, 19 times in 20, at least one lies beyond this percentile.
pub fn seeds_needed(percent: usize) -> u64 {
    (libm::log(0.05) / libm::log(percent as f64 / 100.0)).ceil() as u64
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// In how many of 1,000 trials the interval holds `truth`. A trial draws uniformly from (0, 1).
    fn coverage(truth: f64, trial: impl Fn(&mut dyn FnMut() -> f64) -> Interval) -> usize {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut uniform = || ((random.next_u64() >> 11) as f64 + 0.5) / (1_u64 << 53) as f64;
        let intervals = (0..1000).map(|_| trial(&mut uniform));
        let hits = intervals.filter(|interval| (interval.low..=interval.high).contains(&truth)).count();
        println!("{hits} of 1000 intervals hold {truth}");
        hits
    }

    #[test]
    fn the_interval_of_a_mean_holds_a_known_difference_19_times_in_20() {
        let even = |seeds| {
            coverage(3.0, |draw| {
                mean(&(0..seeds).map(|_| 3.0 + draw() - draw()).collect::<Vec<_>>()).unwrap()
            })
        };
        let skewed = coverage(20.0, |draw| {
            mean(&(0..300).map(|_| -20.0 * libm::log(draw())).collect::<Vec<_>>()).unwrap()
        });
        for hits in [even(10), even(300), skewed] {
            assert!((930..=970).contains(&hits), "{hits}");
        }
    }

    #[test]
    fn the_intervals_of_shares_hold_known_ones_19_times_in_20() {
        let single = coverage(0.1, |draw| share((0..300).filter(|_| draw() < 0.1).count() as u64, 300));
        let paired = coverage(0.06, |draw| {
            let seeds: Vec<_> = (0..300).map(|_| draw()).collect();
            let count =
                |range: std::ops::Range<f64>| seeds.iter().filter(|x| range.contains(x)).count() as u64;
            share_difference(count(0.0..0.08), count(0.08..0.1), 300)
        });
        for hits in [single, paired] {
            assert!((930..=970).contains(&hits), "{hits}");
        }
    }

    #[test]
    fn known_values_come_out() {
        let near = |value: f64, expected: f64| assert!((value - expected).abs() < 2e-4, "{value}");
        near(student(10), 2.2281);
        near(student(100), 1.9840);
        near(share(81, 263).low, 0.2553);
        near(share(81, 263).high, 0.3662);
        // With no seed that differs, the score equation solves to z² / (n + z²).
        near(share_difference(0, 0, 100).high, Z * Z / (100.0 + Z * Z));
        assert_eq!(share_difference(20, 0, 20).high, 1.0);
        assert_eq!([50, 95, 99].map(seeds_needed), [5, 59, 299]);
        assert_eq!([50, 95, 99, 100].map(|percent| rank(percent, 20)), [9, 18, 19, 19]);
    }

    #[test]
    fn one_seed_shows_no_difference() {
        assert!(mean(&[100.0]).unwrap().spans_zero());
        assert!(share_difference(1, 0, 1).spans_zero());
    }
}
