//! The part of `volsim confirm` that starts real clusters.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::Path;

use rayon::prelude::*;

use super::Command;
use crate::cli::{Failure, check, output};
use crate::lab::{self, Programs};
use crate::model::settings::Release;
use crate::scenario::{BASE, Overrides, Resolved, Scenario};
use crate::study::confirm::{Comparison, Confirmation, Recording};

/// One scenario of the command line.
struct Case {
    scenario: Scenario,
    /// Without what changes the model alone.
    real: Resolved,
    /// Or why the lab cannot play it.
    programs: Result<Programs, Vec<String>>,
}

impl From<lab::Error> for Failure {
    fn from(error: lab::Error) -> Self {
        Self::Input(error.to_string())
    }
}

impl Command {
    pub(super) fn confirm_for_real(&self, out: &mut impl Write) -> Result<(), Failure> {
        if self.scenarios.is_empty() {
            return Ok(lab::install(self.release_to_install()?)?);
        }
        let cases = self.cases()?;
        // A control plane and a few nodes keep two cores busy while they start.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let jobs = self.jobs.unwrap_or((cores / 2).clamp(1, 64) as u16);
        let results: Vec<_> = check::pool(Some(jobs))?.install(|| {
            cases
                .par_iter()
                .with_max_len(1)
                .map(|case| self.confirm(case))
                .collect()
        });

        let (confirmations, failures): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        let concluded = self.conclude(out, &confirmations);
        match failures.into_iter().flatten().next() {
            Some(failure) => Err(failure),
            None => concluded,
        }
    }

    fn release_to_install(&self) -> Result<Release, Failure> {
        let Some(release) = &self.flags.settings.kubernetes else {
            return Err(Failure::Input(
                "say what to install: a scenario, or a release such as `--kubernetes 1.34.3`"
                    .to_owned(),
            ));
        };
        release.parse().map_err(Failure::Input)
    }

    /// All that can be refused is refused before a cluster starts.
    fn cases(&self) -> Result<Vec<Case>, Failure> {
        let variant = self.flags.variant.as_deref().unwrap_or(BASE);
        let both_sides = Overrides {
            set: Vec::new(),
            strategies: Vec::new(),
            ..self.flags.overrides()
        };
        let mut cases = Vec::new();
        let mut stems = BTreeSet::new();
        for argument in &self.scenarios {
            let scenario = Scenario::load(&[argument])?;
            let model = self.flags.resolve(&scenario)?;
            let mut real = scenario.resolve(variant, &both_sides)?;
            real.seed = model.seed;
            if !stems.insert(file_stem(&real, 1)) && (self.record.is_some() || self.logs.is_some())
            {
                let name = &real.name;
                return Err(Failure::Input(format!(
                    "two scenarios are named {name}, and would share their files; rename one"
                )));
            }
            let reasons = lab::unsupported(&real);
            let programs = if reasons.is_empty() {
                let release = real.settings().release;
                if self.install {
                    lab::install(release)?;
                }
                Ok(Programs::find(release, self.bin.as_deref())?)
            } else {
                Err(reasons)
            };
            cases.push(Case {
                scenario,
                real,
                programs,
            });
        }
        for folder in self.record.iter().chain(&self.logs) {
            make_folder(folder)?;
        }
        Ok(cases)
    }

    /// If the lab breaks down, the other scenarios still get their verdicts.
    fn confirm(&self, case: &Case) -> (Confirmation, Option<Failure>) {
        let programs = match &case.programs {
            Ok(programs) => programs,
            Err(reasons) => return (Confirmation::unsupported(&case.real, reasons.clone()), None),
        };
        let mut runs = Vec::new();
        while Confirmation::needs_run(&runs) {
            match self.run(case, programs, runs.len() + 1) {
                Ok(run) => runs.push(run),
                Err(failure) => {
                    return (
                        Confirmation::failed(&case.real, failure.to_string(), runs),
                        Some(failure),
                    );
                }
            }
        }
        (Confirmation::judge(&case.real, runs), None)
    }

    fn run(&self, case: &Case, programs: &Programs, number: usize) -> Result<Comparison, Failure> {
        let name = output::harmless_lines(&case.real.name);
        let again = if number > 1 {
            "no seed agrees; once more "
        } else {
            ""
        };
        eprintln!(
            "{name}: {again}on a real cluster, for {} after its start",
            case.real.plan.duration
        );

        let stem = file_stem(&case.real, number);
        let logs = self.logs.as_ref().map(|folder| folder.join(&stem));
        if let Some(logs) = &logs {
            make_folder(logs)?;
        }
        let recording = lab::record(&case.real, programs, logs.as_deref())?;
        if let Some(folder) = &self.record {
            keep(&recording, &folder.join(format!("{stem}.json")), case)?;
        }
        // The scenario may name only a minor release, and `--bin` may hold another patch.
        let model = self.model(&case.scenario, &recording, &recording.kubernetes)?;
        self.compare(recording, &model)
    }
}

fn keep(recording: &Recording, path: &Path, case: &Case) -> Result<(), Failure> {
    output::write_whole(path, case.scenario.files(), |file| {
        serde_json::to_writer_pretty(&mut *file, recording)?;
        writeln!(file)
    })
}

fn make_folder(path: &Path) -> Result<(), Failure> {
    fs::create_dir_all(path)
        .map_err(|error| Failure::Input(format!("cannot make {}: {error}", path.display())))
}

/// `NAME`, then `.VARIANT` unless it is the base, then `.2` for a second run.
fn file_stem(resolved: &Resolved, run: usize) -> String {
    let safe = |name: &str| {
        name.replace(
            |letter: char| !letter.is_alphanumeric() && letter != '-',
            "_",
        )
    };
    let mut stem = safe(&resolved.name);
    if resolved.variant != BASE {
        stem = format!("{stem}.{}", safe(&resolved.variant));
    }
    if run > 1 {
        stem = format!("{stem}.{run}");
    }
    stem
}
