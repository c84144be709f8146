//! Makes a failing timeline as short and as plain as it can be while it fails for the same cause.

use std::sync::Arc;

use rayon::prelude::*;
use serde_json::{Value, json};

use super::cause::Cause;
use super::effort::Effort;
use super::steps::{LENGTHS, span, spelt, with, with_action, without};
use super::trial::{Rig, Trial};
use crate::engine::Span;

/// The further seeds on which a timeline is tried, to tell a reliable one from a lucky one.
const PANEL: u64 = 8;
/// Actions that mend nothing, so that leaving one out cannot leave a fault on for ever.
const NEVER_MEND: [&str; 5] = [
    "scale",
    "rolloutRestart",
    "crashContainer",
    "drain",
    "delete",
];
/// The lengths that read best, in seconds.
const PLAIN_LENGTHS: [u64; 7] = [1, 10, 30, 60, 180, 300, 600];
const MINUTE: Span = Span::from_secs(60);

/// A timeline and a seed that show a cause.
#[derive(Clone, Debug)]
pub struct Case {
    /// What is left of the scenario's own steps.
    pub own: Vec<Value>,
    /// The rest of those.
    pub dropped: Vec<Value>,
    pub drawn: Vec<Value>,
    pub seed: u64,
    pub cause: Cause,
}

impl Case {
    pub fn steps(&self) -> Vec<Value> {
        [&self.own[..], &self.drawn].concat()
    }

    pub fn step_count(&self) -> usize {
        self.own.len() + self.drawn.len()
    }

    /// Drops steps until each one is needed. The cause loses the decisions that go with them.
    pub fn without_needless_steps(mut self, rig: &Rig) -> Self {
        while let Some(shorter) = self.first_shorter_that_fails(rig) {
            self = shorter;
        }
        self
    }

    /// Rewrites steps while that makes them plainer and no less reliable, or more reliable. It also
    /// gives the number of further seeds that show the cause.
    pub fn polished(mut self, rig: &Rig) -> (Self, u64) {
        let rank =
            |case: &Self, reliability| (case.step_count(), PANEL - reliability, case.clutter());
        let (mut reliability, was_mixed) = (self.reliability(rig, 0), self.is_mixed(rig));
        // The search goes on from its last success, and ends after a whole round without one.
        let mut start = 0;
        loop {
            let mut others: Vec<_> = self
                .shorter()
                .chain(self.rewritten(rig))
                .enumerate()
                .collect();
            let turn = start.min(others.len());
            others.rotate_left(turn);
            let better = others.into_iter().find_map(|(position, case)| {
                let needed =
                    (0..=PANEL).find(|&own| rank(&case, own) < rank(&self, reliability))?;
                let causes = case.try_on(rig)?.causes();
                if !causes.contains(&case.cause)
                    || (!was_mixed && case.cause.is_mixed_among(&causes))
                {
                    return None;
                }
                Some((position, case.reliability(rig, needed), case))
                    .filter(|found| found.1 >= needed)
            });
            match better {
                Some(better) => (start, reliability, self) = better,
                None => return (self, reliability),
            }
        }
    }

    /// A rewritten step need not make sense, and then it shows nothing.
    pub fn try_on(&self, rig: &Rig) -> Option<Arc<Trial>> {
        rig.try_steps(&self.steps(), self.seed)
    }

    /// The same faults in another variant, which may have other steps of its own.
    pub fn on(&self, rig: &Rig) -> Self {
        let own = rig
            .own_steps
            .iter()
            .filter(|step| !self.dropped.contains(step));
        Self {
            own: own.cloned().collect(),
            ..self.clone()
        }
    }

    /// Whether these steps do their harm in another variant too. A change of timing alone must not
    /// seem to end a failure or to make one, so other seeds and other lengths are tried.
    pub fn happens_on(&self, rig: &Rig) -> bool {
        let case = self.on(rig);
        let Ok(plan) = rig.plan(&case.steps()) else {
            return false;
        };
        let shows = |case: Self| {
            case.try_on(rig)
                .is_some_and(|trial| trial.shows(&self.cause))
        };
        rig.run(&plan, case.seed).kinds().contains(&self.cause.kind)
            || (1..Effort::FULL.expect_seeds).any(|gap| {
                rig.run(&plan, case.seed.wrapping_add(gap))
                    .shows(&self.cause)
            })
            || [2, 4, 8]
                .into_iter()
                .any(|times| shows(case.stretched(times)))
            || case.rewritten(rig).into_iter().any(shows)
    }

    fn stretched(&self, times: u64) -> Self {
        let mut case = self.clone();
        for step in case
            .drawn
            .iter_mut()
            .filter(|step| step.get("then").is_none())
        {
            for key in LENGTHS {
                if let Some(length) = span(&step[key]) {
                    step[key] = spelt(length * times).into();
                }
            }
        }
        case
    }

    /// Whether it shows another bug too.
    pub fn is_mixed(&self, rig: &Rig) -> bool {
        self.try_on(rig)
            .is_some_and(|trial| self.cause.is_mixed_among(&trial.causes()))
    }

    /// How much there is to read. Every rewrite that is taken lowers it or raises reliability, so
    /// that polishing ends.
    pub fn clutter(&self) -> u64 {
        let field = |(key, value): (&String, &Value)| match (key.as_str(), span(value)) {
            ("when", _) => 2000 + value.as_object().map_or(0, |when| 500 * when.len() as u64),
            (_, Some(span)) => {
                let unrounded = [MINUTE, Span::from_secs(10), Span::from_secs(1)]
                    .into_iter()
                    .take_while(|&unit| span.round(unit) != span);
                500 + 20 * unrounded.count() as u64 + span.nanos() / Span::from_secs(10).nanos()
            }
            ("nth" | "times" | "replicas", _) => 500 + value.as_u64().unwrap_or_default(),
            _ => {
                500 + 10
                    * u64::from(matches!(
                        value.as_str(),
                        Some("timeout" | "drain" | "rolloutRestart")
                    ))
            }
        };
        self.own.len() as u64
            + self
                .drawn
                .iter()
                .filter_map(Value::as_object)
                .flatten()
                .map(field)
                .sum::<u64>()
    }

    /// Idle threads try the next few meanwhile.
    fn first_shorter_that_fails(&self, rig: &Rig) -> Option<Self> {
        let cases: Vec<_> = self.shorter().collect();
        let mut turns = cases.chunks(rayon::current_num_threads());
        turns.find_map(|cases| {
            cases
                .par_iter()
                .find_map_first(|case| case.if_it_fails(rig))
        })
    }

    fn if_it_fails(&self, rig: &Rig) -> Option<Self> {
        let causes = self.try_on(rig)?.causes().into_iter();
        let cause = causes
            .filter(|own| own.is_within(&self.cause))
            .max_by_key(|own| own.decisions.len())?;
        Some(Self {
            cause,
            ..self.clone()
        })
    }

    /// The count stops early once it cannot reach `needed`.
    fn reliability(&self, rig: &Rig, needed: u64) -> u64 {
        let Ok(plan) = rig.plan(&self.steps()) else {
            return 0;
        };
        let misses = (1..=PANEL).filter(|&gap| {
            !rig.run(&plan, self.seed.wrapping_add(gap))
                .shows(&self.cause)
        });
        PANEL - misses.take((PANEL - needed + 1) as usize).count() as u64
    }

    /// The timelines that lack some of this one's steps, those that lack most first.
    fn shorter(&self) -> impl Iterator<Item = Self> + use<> {
        let mut cases = Vec::new();
        if !self.own.is_empty() {
            cases.push(Self {
                own: Vec::new(),
                dropped: [&self.dropped[..], &self.own].concat(),
                ..self.clone()
            });
        }
        let count = self.drawn.len();
        let widths = std::iter::successors(Some(count), |width| Some(width / 2))
            .take_while(|&width| width > 0);
        for (width, start) in
            widths.flat_map(|width| (0..count).step_by(width).map(move |at| (width, at)))
        {
            let mut case = self.clone();
            case.drawn.drain(start..count.min(start + width));
            // The steps that go may have made some of the records that a later one counts.
            let recounted = (start..case.drawn.len())
                .filter(|_| width == 1)
                .filter_map(|from| case.counting_less(from));
            let recounted: Vec<_> = recounted.collect();
            cases.push(case);
            cases.extend(recounted);
        }
        for (position, step) in self.own.iter().enumerate() {
            if NEVER_MEND.iter().any(|action| step["do"] == *action) {
                let mut case = self.clone();
                case.dropped.push(case.own.remove(position));
                cases.push(case);
            }
        }
        cases.into_iter()
    }

    /// The same timeline, in which the steps from this one on follow the match before theirs.
    fn counting_less(&self, from: usize) -> Option<Self> {
        self.drawn[from].get("nth")?;
        let mut case = self.clone();
        for step in &mut case.drawn[from..] {
            *step = match step["nth"].as_u64() {
                Some(nth @ 3..) => with(step, "nth", nth - 1),
                _ => without(step, "nth"),
            };
        }
        Some(case)
    }

    /// The timelines that differ from this one in one step, or in when they begin.
    fn rewritten(&self, rig: &Rig) -> Vec<Self> {
        let mut cases = Vec::from_iter(self.earlier());
        for (position, step) in self.drawn.iter().enumerate() {
            for step in rewrites(step, rig) {
                let mut case = self.clone();
                case.drawn[position] = step;
                cases.push(case);
            }
        }
        cases
    }

    /// The same timeline, moved so that it begins at the first minute.
    fn earlier(&self) -> Option<Self> {
        let times = self.drawn.iter().filter_map(|step| span(&step["at"]));
        let gain = times.filter(|at| *at >= MINUTE).min()? - MINUTE;
        let moved = |step: &Value| match span(&step["at"]).filter(|at| *at >= MINUTE) {
            Some(at) => with(step, "at", spelt(at - gain)),
            None => step.clone(),
        };
        Some(Self {
            drawn: self.drawn.iter().map(moved).collect(),
            ..self.clone()
        })
    }
}

/// Other ways to write a step. None takes away what ends a fault.
fn rewrites(step: &Value, rig: &Rig) -> Vec<Value> {
    let mut steps = Vec::new();
    // The steps that end it rely on its lengths, and must find the node that it found.
    if step.get("then").is_some() {
        return ["after", "nth"]
            .into_iter()
            .filter(|key| step.get(key).is_some())
            .map(|key| without(step, key))
            .collect();
    }
    let optional = [
        "after",
        "nth",
        "times",
        "code",
        "takesEffect",
        "force",
        "downFor",
        "watcher",
    ];
    steps.extend(
        optional
            .into_iter()
            .filter(|&key| step.get(key).is_some() && (key != "times" || step.get("for").is_some()))
            .map(|key| without(step, key)),
    );
    if let Some(when) = step.get("when") {
        steps.extend(["0s", "1m", "2m"].map(|at| at_a_time(step, at, rig)));
        let filters = ["volume", "pod"]
            .into_iter()
            .filter(|key| when.get(key).is_some());
        steps.extend(filters.map(|key| with(step, "when", without(when, key))));
    }
    for key in ["at", "after", "for", "downFor", "delay"] {
        let Some(own) = span(&step[key]) else {
            continue;
        };
        let plain = PLAIN_LENGTHS
            .map(Span::from_secs)
            .into_iter()
            .chain((key == "at").then_some(Span::ZERO));
        let rounded = [MINUTE, Span::from_secs(10), Span::from_secs(1)]
            .into_iter()
            .flat_map(|unit| {
                let below = unit * (own.nanos() / unit.nanos());
                [below, below + unit]
            });
        let mut others: Vec<_> = plain
            .chain(rounded)
            .filter(|&other| other != own && (key == "at" || !other.is_zero()))
            .collect();
        others.sort();
        others.dedup();
        steps.extend(
            others
                .into_iter()
                .map(|other| with(step, key, spelt(other))),
        );
    }
    if step["result"] == "timeout" {
        steps.push(with(step, "result", "error"));
    }
    if matches!(
        step["do"].as_str(),
        Some("delete" | "drain" | "rolloutRestart" | "scale")
    ) {
        steps.extend(
            rig.plain_moves
                .iter()
                .map(|action| with_action(step, action)),
        );
    }
    if step.get("node").is_some() {
        steps.extend(
            rig.plain_node
                .iter()
                .map(|node| with(step, "node", node.as_str())),
        );
    }
    steps
}

fn at_a_time(step: &Value, at: &str, rig: &Rig) -> Value {
    let timed = with_action(&json!({"at": at}), step);
    match &rig.plain_node {
        Some(node) if step["node"] == "${node}" => with(&timed, "node", node.as_str()),
        _ => timed,
    }
}
