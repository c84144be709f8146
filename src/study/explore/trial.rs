//! Runs a timeline until its faults have ended and the cluster has had time to settle.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;

use super::cause::Cause;
use super::history::History;
use super::survey::{Survey, Target};
use crate::analysis::checks::Finding;
use crate::analysis::ledger::Both;
use crate::engine::{Span, Time};
use crate::ids::Name;
use crate::model::env::Effect;
use crate::model::record::{Catalog, Detail, FindingKind, Record, Sink, What};
use crate::model::settings::Settings;
use crate::scenario::{
    Action, BASE, Draft, Error, Overrides, Plan, Resolved, Scenario, Step, Trigger,
};
use crate::simulation::{self, Finished, Limit, Mode, Simulation};

const MINUTE: Span = Span::from_secs(60);
/// No run is longer, whatever its timers are set to.
const LENGTH_MAX: Span = Span::from_secs(30 * 24 * 3600);

/// A scenario on which timelines are tried.
pub struct Rig {
    /// Without steps or expectations.
    pub draft: Draft,
    /// The steps that the scenario runs by itself.
    pub own_steps: Vec<Value>,
    pub survey: Survey,
    /// The plainest ways to end the first pod that has a disk or a share, for shrinking to try.
    pub plain_moves: Vec<Value>,
    /// How a step names that pod's node.
    pub plain_node: Option<String>,
    scenario: Scenario,
    /// How long the cluster gets after the last fault has ended.
    settling: Span,
}

/// What came of one timeline on one seed.
pub struct Trial {
    /// With the cause of each.
    pub findings: Vec<(Finding, Cause)>,
    /// The shortest duration at which the findings are these, and everything has had time to settle.
    pub duration: Span,
    /// If it is set, only the findings that count at any moment are listed.
    pub limit: Option<Limit>,
}

/// Watches for the end of the last step's effect.
struct Calm {
    /// How long each step's effect lasts, by the text of its record.
    lengths: BTreeMap<Name, Span>,
    since: Span,
}

impl Rig {
    pub fn new(resolved: &Resolved) -> Result<Self, Error> {
        // Reading numbers the values of Secrets afresh, so the steps must come from the same reading.
        let (plan, scenario) = (&resolved.plan, resolved.to_draft().build()?);
        let mut draft = scenario.resolve(BASE, &Overrides::default())?.to_draft();
        for key in ["description", "sources", "expect"] {
            draft.spec.shift_remove(key);
        }
        let steps = std::mem::take(&mut draft.steps)
            .into_iter()
            .zip(&plan.steps);
        let own_steps = steps
            .filter_map(|(fields, step)| within(plan.duration, fields, step))
            .collect();
        let survey = Survey::of(resolved);
        let first = survey
            .targets
            .iter()
            .min_by_key(|target| target.volumes.is_empty());
        let (plain_moves, plain_node) = (
            first.map_or(Vec::new(), Target::plain_moves),
            first.map(Target::node),
        );
        let nodes = plan
            .nodes
            .values()
            .map(|node| settling_time(&node.settings));
        let settling = nodes.fold(settling_time(&plan.settings), Span::max);
        Ok(Self {
            scenario,
            draft,
            own_steps,
            survey,
            plain_moves,
            plain_node,
            settling,
        })
    }

    /// The plan of a timeline, with no end to speak of.
    pub fn plan(&self, steps: &[Value]) -> Result<Arc<Plan>, Error> {
        let overrides = Overrides {
            duration: Some(LENGTH_MAX),
            ..Overrides::default()
        };
        Ok(self
            .scenario
            .with_timeline(steps)?
            .resolve(BASE, &overrides)?
            .plan)
    }

    pub fn run(&self, plan: &Arc<Plan>, seed: u64) -> Trial {
        let mut simulation = Simulation::new(plan.clone(), Mode { seed, poll: false });
        let mut sink = Both(Calm::new(plan), History::default());
        let mut duration = self.run_to_calm(&mut simulation, &mut sink, self.settling);
        let early = kinds(
            &simulation
                .checks
                .findings(&simulation.cluster, &simulation.ledger),
        );
        // Waits can follow one another, so what still looks stuck gets as long again.
        let confirmed = match early.iter().all(|kind| kind.is_safety()) {
            true => duration,
            false => self.run_to_calm(&mut simulation, &mut sink, self.settling * 2),
        };
        let finished = simulation.conclude();
        if kinds(&finished.findings) != early {
            duration = confirmed;
        }
        Trial::of(&finished, &sink.1, duration)
    }

    /// A `when` step may fire late, and then the wait begins again.
    fn run_to_calm(
        &self,
        simulation: &mut Simulation,
        sink: &mut Both<Calm, History>,
        wait: Span,
    ) -> Span {
        let mut reached = Span::ZERO;
        loop {
            let minutes = (sink.0.since + wait).nanos().div_ceil(MINUTE.nanos());
            let end = (MINUTE * minutes).min(LENGTH_MAX);
            if end <= reached {
                return reached;
            }
            simulation.run_until(Time::START + end, sink);
            reached = end;
        }
    }
}

impl Trial {
    /// A plain run, to the plan's own end.
    pub(super) fn as_planned(plan: &Arc<Plan>, seed: u64) -> Self {
        let mut history = History::default();
        Self::of(
            &simulation::run(plan, Mode { seed, poll: false }, &mut history),
            &history,
            plan.duration,
        )
    }

    fn of(finished: &Finished, history: &History, duration: Span) -> Self {
        let counted = finished
            .findings
            .iter()
            .filter(|found| finished.limit.is_none() || found.kind.is_safety());
        let findings =
            counted.map(|found| (found.clone(), Cause::of(found, history, &finished.ledger)));
        Self {
            findings: findings.collect(),
            duration,
            limit: finished.limit,
        }
    }

    pub fn kinds(&self) -> BTreeSet<FindingKind> {
        self.findings
            .iter()
            .map(|(finding, _)| finding.kind)
            .collect()
    }

    pub fn causes(&self) -> BTreeSet<Cause> {
        self.findings
            .iter()
            .map(|(_, cause)| cause.clone())
            .collect()
    }

    pub fn shows(&self, cause: &Cause) -> bool {
        self.findings.iter().any(|(_, own)| own == cause)
    }
}

/// A trial is longer than its scenario, and must not add the runs of a step that lie beyond the end.
fn within(duration: Span, mut fields: Value, step: &Step) -> Option<Value> {
    let first = if let Trigger::At(at) = step.trigger {
        at.min
    } else {
        Span::ZERO
    };
    if let Some((gap, runs)) = step.repeat {
        fields["repeat"] = u64::from(runs)
            .min(1 + (duration - first).nanos() / gap.min.nanos())
            .into();
    }
    (first <= duration).then_some(fields)
}

fn kinds(findings: &[Finding]) -> BTreeSet<FindingKind> {
    findings.iter().map(|finding| finding.kind).collect()
}

/// A call that is under way, the longest backoff, the force-detach timer, and then the checks' patience.
fn settling_time(settings: &Settings) -> Span {
    let backoff = settings
        .backoff
        .cap
        .max(settings.attacher.retry_cap)
        .max(settings.container.backoff_cap);
    settings.csi.timeout + backoff + settings.force_detach.after + settings.findings.patience
}

impl Calm {
    fn new(plan: &Plan) -> Self {
        let mut lengths = BTreeMap::new();
        let mut since = plan
            .nodes
            .values()
            .map(|node| node.joins_at)
            .max()
            .unwrap_or_default();
        for step in &plan.steps {
            if let Trigger::At(at) = step.trigger {
                since = since.max(at.max);
            }
            // The step may be waiting to run, or to run again, long after the last record.
            let delay = if let Trigger::When { after, .. } = step.trigger {
                after.max
            } else {
                Span::ZERO
            };
            since = since.max(delay);
            let gap = step.repeat.map_or(Span::ZERO, |(gap, _)| gap.max);
            for choice in &step.choices {
                let length: &mut Span = lengths.entry(choice.text).or_default();
                *length = effect_length(&choice.action).max(gap).max(*length);
            }
        }
        Self { lengths, since }
    }
}

impl Sink for Calm {
    fn accept(&mut self, record: &Record, _: &Catalog) {
        if let (What::Step, Detail::Named { name }) = (record.what, &record.detail) {
            let length = self.lengths.get(name).copied().unwrap_or_default();
            self.since = self.since.max(record.at.elapsed() + length);
        }
    }
}

fn effect_length(action: &Action) -> Span {
    match action {
        Action::Restart { down_for, .. } | Action::Reboot { down_for, .. } => down_for.max,
        Action::Partition {
            lasts: Some(lasts), ..
        } => lasts.max,
        Action::Shutdown { grace, linger, .. } => *grace + linger.max,
        Action::Fault(fault) => {
            let delay = if let Effect::Slow { delay } = fault.effect {
                delay
            } else {
                Span::ZERO
            };
            fault.lasts.map_or(Span::ZERO, |lasts| lasts.max) + delay
        }
        _ => Span::ZERO,
    }
}
