//! How many runs a search spends on each failure that it has found.

/// A run with this many records takes about a quarter of a second, and the full effort is hundreds of runs.
const LARGE: u32 = 100_000;

/// The same schedules run, whatever it is. With less, one bug is more often listed as two failures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effort {
    /// The schedules that are shrunk for each cause. One alone may turn out to have failed for another.
    pub samples: usize,
    /// Whether steps are rewritten, once the needless ones are gone.
    pub polishes: bool,
    /// The seeds of which the slowest to settle sets the file's duration.
    pub duration_seeds: u64,
    /// The seeds, counted from the file's own, on which its `expect` is tried.
    pub expect_seeds: u64,
}

impl Effort {
    pub const FULL: Self = Self {
        samples: 3,
        polishes: true,
        duration_seeds: 8,
        expect_seeds: 100,
    };
    const BRIEF: Self = Self {
        samples: 1,
        polishes: false,
        duration_seeds: 1,
        expect_seeds: 4,
    };

    /// For a scenario whose own run has this many records.
    pub fn for_size(records: u32) -> Self {
        if records > LARGE {
            Self::BRIEF
        } else {
            Self::FULL
        }
    }
}
