//! `explore` and `verify`, for a model that may have policies.

use std::fmt;
use std::ops::RangeInclusive;

use super::{Error, Model};
use crate::model::record::FindingKind;
use crate::scenario::{self, Resolved};
pub use crate::study::search::Status as FailureStatus;
use crate::study::search::{FaultKinds, Report};
use crate::study::{explore, verify};

/// A search of one model, on all cores.
#[derive(Clone, Debug)]
#[must_use]
pub struct Search {
    model: Model,
    against: Option<(String, Model)>,
    faults: String,
}

/// What a search came to. It prints as the commands do.
#[derive(Clone, Debug)]
pub struct SearchReport(Report);

/// One cause of harm, with the shortest steps that were found for it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// Words for its cause, fit for a file's name.
    pub name: String,
    /// What the other model does to it, if there is one.
    pub status: Option<FailureStatus>,
    /// The findings that it raises.
    pub kinds: Vec<FindingKind>,
    /// A sentence for people. Its wording may change.
    pub description: String,
    /// The text of a scenario that shows it. That holds the rules; policies must be added again.
    pub scenario: String,
    /// The seed on which it does.
    pub seed: u64,
}

impl Search {
    /// With every kind of fault that `--faults all` has.
    pub fn new(model: &Model) -> Self {
        Self {
            model: model.clone(),
            against: None,
            faults: "all".to_owned(),
        }
    }

    /// As `--against`: searches this model too, to see which failures go, remain and are new.
    pub fn against(self, name: &str, model: &Model) -> Self {
        Self {
            against: Some((name.to_owned(), model.clone())),
            ..self
        }
    }

    /// As `--faults`, such as `restarts,deletes`.
    pub fn faults(self, kinds: &str) -> Self {
        Self {
            faults: kinds.to_owned(),
            ..self
        }
    }

    /// As `volsim explore --thorough`, with one schedule for each seed.
    pub fn explore(&self, seeds: RangeInclusive<u64>) -> Result<SearchReport, Error> {
        if seeds.is_empty() || seeds == (0..=u64::MAX) {
            return Err(refusal(format!(
                "{seeds:?} cannot be searched; give seeds such as 1..=2000"
            )));
        }
        let search = explore::Search {
            sides: self.sides()?,
            seeds,
            kinds: self.kinds()?,
            is_thorough: true,
        };
        search.run(&|_| ()).map(SearchReport).map_err(Error)
    }

    /// As `volsim verify`, with the latencies of this seed.
    pub fn verify(&self, deviations: u32, seed: u64) -> Result<SearchReport, Error> {
        if deviations > verify::DEVIATIONS_MAX {
            return Err(refusal(format!(
                "{deviations} deviations are too many; give {} at most",
                verify::DEVIATIONS_MAX
            )));
        }
        let verification = verify::Verification {
            sides: self.sides()?,
            seed,
            deviations,
            kinds: self.kinds()?,
            pruning: true,
            max_schedules: verify::SCHEDULES_MAX,
            shard: None,
        };
        verification.run(&|_| ()).map(SearchReport).map_err(Error)
    }

    fn sides(&self) -> Result<Vec<(&str, &Resolved)>, Error> {
        let own = &self.model.0;
        let mut sides = vec![(own.variant.as_str(), own)];
        if let Some((name, other)) = &self.against {
            if *name == own.variant {
                return Err(refusal(format!(
                    "both models are called `{name}`; give the second another name"
                )));
            }
            sides.push((name, &other.0));
        }
        Ok(sides)
    }

    fn kinds(&self) -> Result<FaultKinds, Error> {
        self.faults.parse().map_err(refusal)
    }
}

impl SearchReport {
    /// Those of the first model, and then those that only the other's search found.
    pub fn failures(&self) -> Vec<Failure> {
        let plain = |failure: &crate::study::search::Failure| Failure {
            name: failure.name.clone(),
            status: failure.status,
            kinds: failure.kinds.clone(),
            description: failure.description.clone(),
            scenario: failure
                .draft
                .as_ref()
                .map(|draft| draft.to_yaml())
                .unwrap_or_default(),
            seed: failure.seed,
        };
        self.0.failures.iter().map(plain).collect()
    }

    /// How many ran, of both models.
    pub fn schedules(&self) -> u64 {
        self.0.variants.iter().map(|side| side.schedules).sum()
    }

    /// Whether every run came to its end, and no limit left a schedule out.
    pub fn has_finished(&self) -> bool {
        self.0.variants.iter().all(|side| side.has_finished())
    }

    /// As `--format json`.
    pub fn to_json(&self) -> String {
        self.0.to_json()
    }
}

impl fmt::Display for SearchReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut bytes = Vec::new();
        crate::report::search::write_text(&self.0, &mut bytes).map_err(|_| fmt::Error)?;
        f.write_str(&String::from_utf8_lossy(&bytes))
    }
}

fn refusal(message: String) -> Error {
    Error(scenario::Error::new(message))
}
