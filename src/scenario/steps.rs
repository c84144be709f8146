//! The timeline: when each step runs, and how often.

use std::collections::BTreeMap;

use super::actions::Actions;
use super::limits::STEP_RUNS_MAX;
use super::variant::actions_of;
use super::{Step, Trigger};
use crate::engine::{Address, Latency, Span};
use crate::ids::stable_hash;
use crate::yaml::{Map, Result};

const CERTAIN: u32 = 1_000_000;

pub fn read(
    entries: &[Map<'_>],
    duration: Span,
    actions: &mut Actions<'_, '_>,
) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    let mut equals: BTreeMap<Address, u64> = BTreeMap::new();
    let mut runs = 0;
    for &entry in entries {
        let (trigger, repeat) = (trigger(entry, actions)?, repeat(entry)?);
        runs += repeat.map_or(1, |(_, times)| times);
        if runs > STEP_RUNS_MAX {
            return Err(entry.node.error(format!(
                "the steps run more than the limit of {STEP_RUNS_MAX} times in all; lower `repeat`"
            )));
        }
        if matches!(trigger, Trigger::At(at) if at.min > duration) {
            actions.builder.warnings.add(
                entry.node,
                format!("this step comes after the end of the run at {duration}, and never runs"),
            );
        }
        let mut choices = Vec::new();
        for action in actions_of(entry)? {
            let expanded = actions.read(action, matches!(trigger, Trigger::When { .. }))?;
            if expanded.len() > 1 && entry.get("oneOf").is_some() {
                return Err(action.node.error(
                    "inside `oneOf`, a glob may match only one ConfigMap, Secret or claim; list them",
                ));
            }
            choices.extend(expanded);
        }
        if choices.is_empty() {
            return Err(entry.node.error("`oneOf` is empty; add an action"));
        }
        let when = match &trigger {
            Trigger::At(at) => at.to_string(),
            Trigger::When {
                pattern,
                nth,
                after,
            } => format!("{pattern} {nth} {after}"),
        };
        let texts = choices
            .iter()
            .map(|choice| actions.builder.names.hash(choice.text));
        let content = texts.fold(Address(stable_hash(when.as_bytes())), Address::with);
        let earlier = equals.entry(content).or_default();
        steps.push(Step {
            address: content.with(*earlier),
            trigger,
            repeat,
            chance: chance(entry)?,
            choices,
        });
        *earlier += 1;
    }
    Ok(steps)
}

fn trigger(step: Map<'_>, actions: &Actions<'_, '_>) -> Result<Trigger> {
    let when = step.map("when")?;
    let beside_or_in = |key| match (step.get(key), when.get(key)) {
        (Some(place), Some(_)) => {
            Err(place.error(format!("`{key}` is also inside `when`; remove one")))
        }
        (beside, inside) => Ok(beside.or(inside)),
    };
    let (nth, after) = (beside_or_in("nth")?, beside_or_in("after")?);
    match (step.get("at"), step.get("when")) {
        (Some(at), None) => match nth.or(after) {
            Some(place) => {
                Err(place.error("`nth` and `after` go with `when`; remove this, or replace `at`"))
            }
            None => at.parsed().map(Trigger::At),
        },
        (None, Some(place)) if when.is_empty() => {
            Err(place.error("`when` is empty; say which record, as in `{what: MountVolume}`"))
        }
        (None, Some(_)) => Ok(Trigger::When {
            pattern: actions.directory.pattern(when)?,
            nth: nth.map_or(Ok(1), |nth| nth.number(1..=u32::MAX))?,
            after: after.map_or(Ok(Latency::default()), |after| after.parsed())?,
        }),
        (Some(at), Some(_)) => Err(at.error("a step has `at` or `when`, not both; remove one")),
        (None, None) => Err(step
            .node
            .error("this step does not say when it runs; add `at` or `when`")),
    }
}

fn repeat(step: Map<'_>) -> Result<Option<(Latency, u32)>> {
    match (
        step.parsed::<Latency>("every")?,
        step.number("repeat", 1..=STEP_RUNS_MAX)?,
    ) {
        (Some(every), _) if every.min.is_zero() => Err(step
            .need("every")?
            .error("`every` cannot be zero; use a period such as 30s")),
        (Some(every), Some(times)) => Ok(Some((every, times))),
        (None, None) => Ok(None),
        (Some(_), None) => Err(step
            .need("every")?
            .error("`every` needs `repeat`; add how many times the step runs in all")),
        (None, Some(_)) => Err(step
            .need("repeat")?
            .error("`repeat` needs `every`; add the gap between the runs")),
    }
}

/// In millionths.
fn chance(step: Map<'_>) -> Result<u32> {
    let Some(place) = step.get("chance") else {
        return Ok(CERTAIN);
    };
    match place.text()?.parse::<f64>() {
        Ok(chance) if (0.0..=1.0).contains(&chance) => {
            Ok((chance * f64::from(CERTAIN)).round() as u32)
        }
        _ => Err(place.error(format!(
            "`{}` is no chance; use a number from 0 to 1, such as 0.3",
            place.text()?
        ))),
    }
}
