//! From the schedules that failed to one shrunk file for each cause, and what a fix does to each.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::census::{Census, Count, Sample};
use super::report::{Failure, Found, Head, Reach, Repeats, Report, Side, Status};
use super::{Case, Cause, Reproducer, Rig};
use crate::scenario::{Error, Resolved};

/// The shortest cases of one cause that are polished, of which the best is kept.
const FINALISTS: usize = 2;
/// The schedules of a known cause that harm only the variant, and are shrunk to see whether that lasts.
const SUSPECTS: usize = 6;

/// One variant's schedules, run.
pub struct Sweep<'a> {
    pub name: &'a str,

    pub rig: Rig,
    pub census: Census,
    pub coverage: Option<Reach>,
    pub unfinished: u64,
}

/// One bug often raises several kinds of finding at once, and then one file serves for them all.
struct Group {
    /// One for each cause. The first becomes the file.
    cases: Vec<Case>,
    count: Count,
}

/// Each variant's failures come from its own schedules alone. Only their status depends on the other's.
pub fn report(sweeps: &[Sweep<'_>], head: Head) -> Result<Report, Error> {
    let groups: Vec<_> = sweeps.iter().map(Sweep::groups).collect();
    let failures = match (sweeps, &groups[..]) {
        ([base, variant], [before, after]) => hold_against(base, before, variant, after)?,
        _ => {
            let own = |group: &Group| sweeps[0].failure(group, None);
            groups[0]
                .par_iter()
                .map(own)
                .collect::<Vec<_>>()
                .into_iter()
                .collect::<Result<_, _>>()?
        }
    };
    let mut variants = Vec::new();
    for (sweep, groups) in sweeps.iter().zip(&groups) {
        variants.push(sweep.side(head.seed, groups.len())?);
    }
    Ok(Report {
        format_version: 1,
        head,
        extent: None,
        variants,
        failures,
    })
}

/// Holds this build's report against another's. Only this build can run, so a failure is new if the
/// earlier search did not find its cause.
pub fn hold_against_earlier(
    now: &mut Report,
    mut before: Report,
    resolved: &Resolved,
) -> Result<(), Error> {
    let rig = Rig::new(resolved)?;
    for (report, name) in [(&mut before, "before"), (&mut *now, "after")] {
        report.variants[0].variant = name.to_owned();
        for found in report
            .failures
            .iter_mut()
            .flat_map(|failure| &mut failure.found)
        {
            found.variant = name.to_owned();
        }
    }
    let known: Vec<_> = before
        .failures
        .iter()
        .flat_map(|failure| failure.causes.clone())
        .collect();
    let is_new = |failure: &Failure| !failure.causes.iter().all(|cause| known.contains(cause));
    let (mut new, kept): (Vec<_>, Vec<_>) = std::mem::take(&mut now.failures)
        .into_iter()
        .partition(is_new);
    for mut earlier in before.failures {
        let shares_a_cause = |later: &&Failure| {
            later
                .causes
                .iter()
                .any(|cause| earlier.causes.contains(cause))
        };
        let later = kept.iter().chain(&new).find(shares_a_cause);
        let case = |cause: &Cause| Case {
            own: Vec::new(),
            dropped: rig.own_steps.clone(),
            drawn: earlier.steps.clone(),
            seed: earlier.seed,
            cause: cause.clone(),
        };
        let remains = later.is_some()
            || earlier
                .causes
                .iter()
                .any(|cause| case(cause).happens_on(&rig));
        earlier.status = Some(if remains {
            Status::Remains
        } else {
            Status::Gone
        });
        earlier.file = None;
        let found = [&earlier.found[..], later.map_or(&[], |later| &later.found)].concat();
        let shown = later.filter(|later| !is_new(later)).cloned();
        now.failures.push(Failure {
            status: earlier.status,
            found,
            ..shown.unwrap_or(earlier)
        });
    }
    new.iter_mut()
        .for_each(|failure| failure.status = Some(Status::New));
    now.failures.append(&mut new);
    now.variants.insert(0, before.variants.swap_remove(0));
    Ok(())
}

fn hold_against(
    base: &Sweep<'_>,
    before: &[Group],
    variant: &Sweep<'_>,
    after: &[Group],
) -> Result<Vec<Failure>, Error> {
    let (known_before, known_after) = (causes_of(before), causes_of(after));
    let old = before.par_iter().map(|group| {
        let remains = group
            .cases
            .iter()
            .any(|case| known_after.contains(&case.cause) || case.happens_on(&variant.rig));
        let mut failure = base.failure(
            group,
            Some(if remains {
                Status::Remains
            } else {
                Status::Gone
            }),
        )?;
        if remains {
            failure
                .found
                .push(variant.found(variant.census.count(&failure.causes, &known_after)));
        }
        Ok(failure)
    });

    let unknown = after.par_iter().filter_map(|group| {
        let unknown = group
            .cases
            .iter()
            .filter(|case| !known_before.contains(&case.cause));
        let (old, new): (Vec<_>, Vec<_>) = unknown
            .cloned()
            .partition(|case| case.happens_on(&base.rig));
        let (cases, status) = if new.is_empty() {
            (old, Status::Remains)
        } else {
            (new, Status::New)
        };
        let causes: Vec<_> = cases.iter().map(|case| case.cause.clone()).collect();
        let count = variant.census.count(&causes, &known_after);
        (!cases.is_empty()).then(|| variant.failure(&Group { cases, count }, Some(status)))
    });
    let mut failures: Vec<Failure> = old
        .chain(unknown)
        .collect::<Vec<_>>()
        .into_iter()
        .collect::<Result<_, Error>>()?;

    let is_new = |cause: &Cause| {
        failures
            .iter()
            .any(|own| own.status == Some(Status::New) && own.causes.contains(cause))
    };
    let known: Vec<_> = variant
        .census
        .samples()
        .filter(|(cause, _)| !is_new(cause))
        .collect();
    let ways: Vec<_> = known
        .into_par_iter()
        .filter_map(|(cause, samples)| new_way(base, variant, cause, samples))
        .collect();
    let mut told = Vec::new();
    for way in ways
        .into_iter()
        .filter(|way| !is_new(&way.cases[0].cause))
        .collect::<Vec<_>>()
    {
        let decisions = way.cases[0].cause.decisions.clone();
        if !told.contains(&decisions) {
            told.push(decisions);
            failures.push(variant.failure(&way, Some(Status::New))?);
        }
    }
    Ok(failures)
}

/// A change can open a new way to a harm that the base knows under the same name. That shows as steps
/// which harm the variant, and which the base survives however they are timed.
fn new_way(
    base: &Sweep<'_>,
    variant: &Sweep<'_>,
    cause: &Cause,
    samples: &[Sample],
) -> Option<Group> {
    let spares_base = |sample: &&Sample| {
        let trial = variant.case(cause, sample).on(&base.rig).try_on(&base.rig);
        trial.is_some_and(|trial| !trial.kinds().contains(&cause.kind))
    };
    samples
        .iter()
        .filter(spares_base)
        .take(SUSPECTS)
        .find_map(|sample| {
            let case = variant
                .case(cause, sample)
                .without_needless_steps(&variant.rig);
            if case.happens_on(&base.rig) {
                return None;
            }
            let (polished, _) = case.polished(&variant.rig);
            let count = Count {
                seeds: 1,
                first: Some(sample.number),
            };
            (!polished.happens_on(&base.rig)).then(|| Group {
                cases: vec![polished],
                count,
            })
        })
}

fn causes_of(groups: &[Group]) -> BTreeSet<Cause> {
    groups
        .iter()
        .flat_map(|group| &group.cases)
        .map(|case| case.cause.clone())
        .collect()
}

impl Sweep<'_> {
    /// Those with the fewest steps first.
    fn groups(&self) -> Vec<Group> {
        let mut cases = self.best_cases();
        // Harm says more than what is left over, so it names a failure that has both.
        cases.sort_by_key(|case| (case.step_count(), !case.cause.kind.is_safety()));
        let known = cases.iter().map(|case| case.cause.clone()).collect();

        let mut groups: Vec<(Vec<Case>, BTreeSet<Cause>)> = Vec::new();
        for case in cases {
            let covers = |(cases, shown): &&mut (Vec<Case>, BTreeSet<Cause>)| {
                cases[0].cause.decisions == case.cause.decisions && shown.contains(&case.cause)
            };
            match groups.iter_mut().find(covers) {
                Some((cases, _)) => cases.push(case),
                None => {
                    let shown = case.try_on(&self.rig).map(|trial| trial.causes());
                    groups.push((vec![case], shown.unwrap_or_default()));
                }
            }
        }
        let group = |(cases, _): (Vec<Case>, _)| {
            let causes: Vec<_> = cases.iter().map(|case| case.cause.clone()).collect();
            Group {
                count: self.census.count(&causes, &known),
                cases,
            }
        };
        groups.into_iter().map(group).collect()
    }

    /// Shrinks the samples, and keeps the best case of each cause that they come to.
    fn best_cases(&self) -> Vec<Case> {
        let rig = &self.rig;
        let mut samples = Vec::new();
        for (cause, own) in self.census.samples() {
            samples.extend(
                own.iter()
                    .take(rig.effort.samples)
                    .map(|sample| self.case(cause, sample)),
            );
        }
        let shrunk: Vec<_> = samples
            .into_par_iter()
            .map(|case| case.without_needless_steps(rig))
            .collect();
        let mut by_cause: BTreeMap<Cause, Vec<Case>> = BTreeMap::new();
        for case in shrunk {
            by_cause.entry(case.cause.clone()).or_default().push(case);
        }
        let best = |(_, mut cases): (Cause, Vec<Case>)| {
            cases.sort_by_cached_key(|case| {
                (
                    case.is_mixed(rig),
                    case.step_count(),
                    case.clutter(),
                    case.seed,
                )
            });
            if !rig.effort.polishes {
                return cases.into_iter().next();
            }
            let polished = cases
                .into_iter()
                .take(FINALISTS)
                .map(|case| case.polished(rig));
            let (best, _) = polished.min_by_key(|(case, reliability)| {
                (
                    case.is_mixed(rig),
                    case.step_count(),
                    std::cmp::Reverse(*reliability),
                    case.clutter(),
                )
            })?;
            Some(best)
        };
        by_cause.into_par_iter().filter_map(best).collect()
    }

    fn case(&self, cause: &Cause, sample: &Sample) -> Case {
        Case {
            own: self.rig.own_steps.clone(),
            dropped: Vec::new(),
            drawn: sample.steps.clone(),
            seed: sample.seed,
            cause: cause.clone(),
        }
    }

    fn failure(&self, group: &Group, status: Option<Status>) -> Result<Failure, Error> {
        let Reproducer {
            draft,
            seed,
            findings,
            reliability,
        } = Reproducer::of(&self.rig, &group.cases[0])?;
        let causes: Vec<_> = group.cases.iter().map(|case| case.cause.clone()).collect();
        let shown = findings.into_iter().find(|(_, cause)| *cause == causes[0]);
        Ok(Failure {
            name: draft.name.clone(),
            status,
            kinds: causes.iter().map(|cause| cause.kind).collect(),
            decisions: causes[0].decisions.clone(),
            error: causes[0].error.clone(),
            description: causes[0].to_string(),
            finding: shown
                .map(|(finding, _)| finding.message)
                .unwrap_or_default(),
            causes,
            found: vec![self.found(group.count)],
            file: None,
            seed,
            steps: draft.steps.clone(),
            repeats: Repeats {
                seeds: reliability,
                of: self.rig.effort.expect_seeds,
            },
            draft: Some(draft),
        })
    }

    fn found(&self, count: Count) -> Found {
        Found {
            variant: self.name.to_owned(),
            seeds: count.seeds,
            first_seed: count.first,
        }
    }

    fn side(&self, seed: u64, distinct_failures: usize) -> Result<Side, Error> {
        let Self { rig, census, .. } = self;
        let cut_short = census.limit.zip(census.cut_short.first);
        Ok(Side {
            variant: self.name.to_owned(),
            findings_without_faults: rig.run(&rig.plan(&rig.own_steps)?, seed).kinds(),
            schedules: census.schedules,
            failing_seeds: census.failing(),
            seeds_cut_short: census.cut_short.seeds,
            cut_short: cut_short.map(|(limit, first)| format!("On seed {first} {limit}")),
            unfinished: self.unfinished,
            distinct_failures,
            coverage: self.coverage.clone(),
        })
    }
}
