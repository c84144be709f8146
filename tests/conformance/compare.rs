//! Holds one recording against many runs of the scenario that mirrors it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use rayon::prelude::*;
use volsim::internal::scenario::{Overrides, Resolved, Scenario};
use volsim::internal::simulation::{Mode, run};

use crate::lab::{self, Lab, Recording};
use crate::story::{Outline, Story};

/// How far, in seconds, a recorded interval may lie outside the model's range. It is the same for every case.
pub const TOLERANCE: f64 = 1.0;

pub const SEEDS: u64 = 200;

/// How a recording compares.
pub struct Verdict {
    pub lab: &'static str,
    pub name: String,
    pub case: String,
    pub release: String,
    /// How many recorded operations were compared.
    pub operations: usize,
    /// Of the simulated stories, the share that tell the same as the rarest recorded one.
    pub share: f64,
    pub intervals: Vec<Interval>,
    pub problems: Vec<String>,
}

/// One kind of interval in one part of a case.
pub struct Interval {
    /// Its story's part and a colon, or nothing.
    pub prefix: String,
    pub name: String,
    pub count: usize,
    pub real: Range,
    pub model: Range,
}

#[derive(Clone, Copy)]
pub struct Range {
    pub min: f64,
    pub max: f64,
}

/// What the model does in one part of a case, over all seeds.
#[derive(Default)]
struct Spread {
    outlines: BTreeMap<Outline, usize>,
    intervals: BTreeMap<String, (usize, Range)>,
    seeds: BTreeSet<u64>,
}

/// `overrides` is empty except where a test shows that a wrong model is caught.
pub fn compare(lab: &dyn Lab, recording: &Recording, overrides: &Overrides, seeds: u64) -> Verdict {
    let mut verdict = Verdict {
        lab: lab.name(),
        name: recording.name.clone(),
        case: recording.case.clone(),
        release: lab.release(recording),
        operations: 0,
        share: 1.0,
        intervals: Vec::new(),
        problems: Vec::new(),
    };
    let scenario = Scenario::load(&[lab::scenario_path(lab, &recording.case)]);
    match scenario.and_then(|scenario| scenario.resolve(&recording.variant, overrides)) {
        Ok(resolved) => {
            let release = &resolved.to_documents()[0]["spec"]["kubernetes"];
            if overrides.kubernetes.is_none() && *release != verdict.release {
                verdict.problems.push(format!(
                    "it is of {}, but its scenario of {release}",
                    verdict.release
                ));
            }
            let model = verdict.simulate(lab, &resolved, seeds);
            verdict.hold(&lab.recorded(recording), &model, seeds);
        }
        Err(error) => verdict
            .problems
            .push(format!("neither mirrored nor in unmirrored.yaml: {error}")),
    }
    verdict
}

impl Verdict {
    /// Runs every seed, and on the way holds the scenario to its own `expect` and to poll mode.
    fn simulate(
        &mut self,
        lab: &dyn Lab,
        resolved: &Resolved,
        seeds: u64,
    ) -> BTreeMap<String, Spread> {
        let one = |seed| {
            let mut sink = (Vec::new(), resolved.expect.tally());
            let finished = run(&resolved.plan, Mode { seed, poll: false }, &mut sink);
            let (records, tally) = sink;
            let mut problems = tally
                .judge(&finished.pods(), finished.findings.iter().map(|f| f.kind))
                .unmet;
            problems.extend(finished.limit.map(|limit| limit.to_string()));
            if seed == 1
                && run(&resolved.plan, Mode { seed, poll: true }, &mut ()).digest()
                    != finished.digest()
            {
                problems.push("poll mode gives another digest".to_owned());
            }
            (
                seed,
                lab.simulated(&self.case, &records, &finished),
                problems,
            )
        };
        let runs: Vec<_> = (1..=seeds).into_par_iter().map(one).collect();
        if let Some((seed, _, problems)) = runs.iter().find(|(.., problems)| !problems.is_empty()) {
            self.problems.extend(
                problems
                    .iter()
                    .map(|problem| format!("seed {seed}: {problem}")),
            );
        }
        let mut parts = BTreeMap::<_, Spread>::new();
        for (seed, stories, _) in runs {
            stories.into_iter().for_each(|story| {
                parts
                    .entry(story.part.clone())
                    .or_default()
                    .add(seed, story)
            });
        }
        parts
    }

    fn hold(&mut self, recorded: &[Story], model: &BTreeMap<String, Spread>, seeds: u64) {
        let mut real = BTreeMap::<_, Spread>::new();
        for story in recorded {
            self.operations += story
                .outline
                .operations
                .values()
                .map(Vec::len)
                .sum::<usize>();
            real.entry(&story.part).or_default().add(0, story.clone());
        }
        if self.operations == 0 {
            self.problems
                .push("no operation was read from it".to_owned());
        }
        for (part, spread) in model {
            if spread.seeds.len() as u64 == seeds && !real.contains_key(part) {
                self.problems.push(format!(
                    "every seed has a part `{part}`, and the recording has none"
                ));
            }
        }
        for (part, real) in real {
            let Some(model) = model.get(part) else {
                self.problems.push(format!("no seed has a part `{part}`"));
                continue;
            };
            let prefix = if part.is_empty() {
                String::new()
            } else {
                format!("{part}: ")
            };
            real.outlines
                .keys()
                .for_each(|outline| self.hold_outline(&prefix, outline, model));
            for (name, &(count, real)) in &real.intervals {
                let found = model.intervals.get(name).map(|&(_, range)| range);
                self.hold_interval(&prefix, name, (count, real), found);
            }
        }
    }

    fn hold_outline(&mut self, prefix: &str, real: &Outline, model: &Spread) {
        let matches = model.outlines.get(real).copied().unwrap_or(0);
        self.share = self
            .share
            .min(matches as f64 / model.outlines.values().sum::<usize>() as f64);
        if matches == 0 {
            let nearest = model
                .outlines
                .keys()
                .min_by_key(|outline| real.distance(outline))
                .unwrap();
            self.problems.extend(
                real.differences(nearest)
                    .into_iter()
                    .map(|text| format!("{prefix}{text}")),
            );
        }
    }

    fn hold_interval(
        &mut self,
        prefix: &str,
        name: &str,
        (count, real): (usize, Range),
        model: Option<Range>,
    ) {
        let Some(model) = model else {
            return self.problems.push(format!(
                "{prefix}{name}: real {real} s, and on no seed of the model"
            ));
        };
        let interval = Interval {
            prefix: prefix.to_owned(),
            name: name.to_owned(),
            count,
            real,
            model,
        };
        if interval.excess() > TOLERANCE {
            self.problems
                .push(format!("{prefix}{name}: real {real} s, model {model} s"));
        }
        self.intervals.push(interval);
    }
}

impl Spread {
    fn add(&mut self, seed: u64, story: Story) {
        self.seeds.insert(seed);
        *self.outlines.entry(story.outline).or_default() += 1;
        for (name, seconds) in story.intervals {
            let only = Range {
                min: seconds,
                max: seconds,
            };
            let (count, range) = self.intervals.entry(name).or_insert((0, only));
            (*count, *range) = (*count + 1, range.join(only));
        }
    }
}

impl Interval {
    /// How far the recording lies outside the model's range.
    pub fn excess(&self) -> f64 {
        (self.model.min - self.real.min)
            .max(self.real.max - self.model.max)
            .max(0.0)
    }
}

impl Range {
    pub fn width(self) -> f64 {
        self.max - self.min
    }

    pub fn join(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (min, max) = (format!("{:.1}", self.min), format!("{:.1}", self.max));
        if min == max {
            write!(f, "{min}")
        } else {
            write!(f, "{min} to {max}")
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            lab,
            case,
            release,
            operations,
            share,
            ..
        } = self;
        writeln!(
            f,
            "{lab} {case} {release}: {operations} operations, as in {:.0}% of runs",
            share * 100.0
        )?;
        for interval @ Interval {
            prefix,
            name,
            count,
            real,
            model,
        } in &self.intervals
        {
            let (width, excess) = (model.width(), interval.excess());
            writeln!(
                f,
                "    {prefix}{name}: real {real} (n={count}), model {model}, width {width:.1}, outside by {excess:.2}"
            )?;
        }
        self.problems
            .iter()
            .try_for_each(|problem| writeln!(f, "  DIFFERS: {problem}"))
    }
}
