//! What the unit tests share.

use proptest::test_runner::{Config, RngSeed};

use crate::engine::{Span, Time};
use crate::ids::RecordId;
use crate::model::operations::Rules;
use crate::model::settings::Layered;

/// A property test that tries the same `cases` inputs on every run.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// A release's rules with these settings on top, and no policy.
pub fn rules(release: &str, set: &[(&str, &str)]) -> Rules {
    let mut settings = Layered::new(release.parse().unwrap()).settings;
    for (key, value) in set {
        settings.set(key, value).unwrap();
    }
    Rules {
        settings: settings.into(),
        policies: Default::default(),
    }
}

pub fn at(seconds: u64) -> Time {
    Time::START + Span::from_secs(seconds)
}

/// A cause, where a test needs any.
pub const CAUSE: RecordId = RecordId(std::num::NonZeroU32::MIN);
