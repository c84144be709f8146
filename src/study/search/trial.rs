//! Runs a timeline until its faults have ended and the cluster has had time to settle.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::cause::Cause;
use super::effort::Effort;
use super::history::History;
use super::steps::spread;
use super::survey::{Survey, Target};
use crate::analysis::checks::Finding;
use crate::analysis::ledger::Observer;
use crate::engine::{Span, Time};
use crate::memo::Memo;
use crate::model::policy::Fix;
use crate::model::record::FindingKind;
use crate::model::settings::Settings;
use crate::scenario::{BASE, Draft, Error, Overrides, Plan, Resolved, Scenario, Step, Trigger};
use crate::simulation::{Limit, Simulation};

const MINUTE: Span = Span::from_secs(60);
/// No run is longer, whatever its timers are set to.
const LENGTH_MAX: Span = Span::from_secs(30 * 24 * 3600);
const GIVE_UP_MAX: Span = Span::from_secs(2 * 3600);
/// A pod's periodic sync, the controller's check of its attachments, and pod GC all come round within this.
const QUIET: Span = Span::from_secs(100);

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
    /// How long the cluster takes to give up on a node: to evict its pods, and then to force a detach.
    pub give_up: Span,
    /// Whole minutes that outlast that.
    pub long: Span,
    /// Whole minutes that outlast a call's deadline.
    pub late: Span,
    /// No file holds a policy, so each plan gets the scenario's from here.
    pub fix: Fix,
    pub effort: Effort,
    scenario: Scenario,
    /// How long the cluster gets after the last fault has ended.
    settling: Span,
    /// By timeline and seed. The causes that one schedule showed are all shrunk from it, by the same steps.
    tried: Memo<(String, u64), Arc<Tried>>,
}

/// A second thread that wants it waits for the first.
type Tried = OnceLock<Option<Arc<Trial>>>;

/// What came of one timeline on one seed.
pub struct Trial {
    /// With the cause of each.
    pub findings: Vec<(Finding, Cause)>,
    /// The shortest duration at which the findings are these, and everything has had time to settle.
    pub duration: Span,
    /// If it is set, only the findings that count at any moment are listed.
    pub limit: Option<Limit>,
}

/// Says how far a trial runs.
#[derive(Clone)]
pub struct Course {
    settling: Span,
    /// Whether it ends as soon as the cluster is at rest.
    ends_at_rest: bool,
    /// When it next looks at the cluster.
    until: Time,
    /// What was wrong when the cluster first should have settled, and when that was.
    first_look: Option<(BTreeSet<FindingKind>, Span)>,
}

impl Rig {
    pub fn new(resolved: &Resolved) -> Result<Self, Error> {
        // Reading numbers the values of Secrets afresh, so the steps must come from the same reading.
        let (plan, scenario) = (&resolved.plan, resolved.to_draft().build()?);
        let mut draft = scenario
            .resolve(BASE, &Overrides::default())?
            .to_draft()
            .without_remarks();
        let steps = std::mem::take(&mut draft.steps)
            .into_iter()
            .zip(&plan.steps);
        let own_steps = steps
            .filter_map(|(fields, step)| within(plan.duration, fields, step))
            .collect();
        let survey = Survey::of(resolved, &draft);
        let first = survey
            .targets
            .iter()
            .min_by_key(|target| target.volumes.is_empty());
        let (plain_moves, plain_node) = (
            first.map_or(Vec::new(), Target::plain_moves),
            first.map(Target::node),
        );

        let settings = &plan.settings;
        let nodes = plan
            .nodes
            .values()
            .map(|node| settling_time(&node.settings));
        let lifecycle = &settings.node_lifecycle;
        let give_up =
            (lifecycle.grace_period + lifecycle.eviction_timeout + settings.force_detach.after)
                .min(GIVE_UP_MAX);
        let late = whole_minutes(settings.csi.timeout) + MINUTE;
        Ok(Self {
            scenario,
            draft,
            own_steps,
            survey,
            plain_moves,
            plain_node,
            give_up,
            long: whole_minutes(give_up).max(late) + MINUTE,
            late,
            fix: plan.fix.clone(),
            effort: Effort::FULL,
            tried: Memo::new(),
            settling: nodes.fold(settling_time(settings), Span::max),
        })
    }

    /// The plan of a timeline, with no end to speak of.
    pub fn plan(&self, steps: &[Value]) -> Result<Arc<Plan>, Error> {
        let overrides = Overrides {
            duration: Some(LENGTH_MAX),
            ..Overrides::default()
        };
        let plan = self
            .scenario
            .with_timeline(spread(steps))?
            .resolve(BASE, &overrides)?
            .plan;
        Ok(self.with_fix(plan))
    }

    pub fn with_fix(&self, mut plan: Arc<Plan>) -> Arc<Plan> {
        Arc::make_mut(&mut plan).fix = self.fix.clone();
        plan
    }

    /// What [`run`](Self::run) gives, or None for steps that make no sense.
    pub fn try_steps(&self, steps: &[Value], seed: u64) -> Option<Arc<Trial>> {
        let timeline = serde_json::to_string(steps).expect("plain data always serializes");
        let tried = self.tried.get((timeline, seed), Arc::default);
        tried
            .get_or_init(|| Some(Arc::new(self.run(&self.plan(steps).ok()?, seed))))
            .clone()
    }

    /// It ends as soon as the cluster is at rest.
    pub fn run(&self, plan: &Arc<Plan>, seed: u64) -> Trial {
        self.course(true).finish(plan, seed)
    }

    /// The same, but a cluster at rest gets all of its time too. That says how long a file must run.
    pub fn run_in_full(&self, plan: &Arc<Plan>, seed: u64) -> Trial {
        self.course(false).finish(plan, seed)
    }

    pub fn course(&self, ends_at_rest: bool) -> Course {
        Course {
            settling: self.settling,
            ends_at_rest,
            until: Time::START,
            first_look: None,
        }
    }
}

impl Course {
    fn finish(mut self, plan: &Arc<Plan>, seed: u64) -> Trial {
        let mut simulation = Simulation::without_digest(plan.clone(), seed);
        let mut history = History::default();
        while self.run_event(&mut simulation, &mut history) {}
        self.trial(&simulation, &history)
    }

    /// It is false if the trial is over.
    pub fn run_event(&mut self, simulation: &mut Simulation, observer: &mut impl Observer) -> bool {
        while !simulation.run_event(self.until, observer) {
            match self.next_look(simulation) {
                Some(until) => self.until = until,
                None => return false,
            }
        }
        true
    }

    /// A step has been added, so the cluster gets its time anew.
    pub fn begin_again(&mut self, now: Time) {
        self.until = now;
        self.first_look = None;
    }

    pub fn trial(&self, simulation: &Simulation, history: &History) -> Trial {
        let mut trial = Trial::of(simulation, history);
        if let Some((kinds, duration)) = &self.first_look
            && *kinds == trial.kinds()
        {
            trial.duration = *duration;
        }
        trial
    }

    /// A `when` step may fire late, and then the wait begins again.
    fn next_look(&mut self, simulation: &Simulation) -> Option<Time> {
        let (now, calm) = (simulation.cluster.env.now(), simulation.disturbed_until());
        let wait = self.settling * if self.first_look.is_some() { 2 } else { 1 };
        let end = Time::START + whole_minutes(calm.elapsed() + wait).min(LENGTH_MAX);
        if simulation.limit().is_some() {
            return None;
        }
        if now < end && !self.ends_at_rest {
            return Some(end);
        }
        if now < end {
            let quiet = calm.max(simulation.last_record_at()) + QUIET;
            if now >= quiet && simulation.is_at_rest() {
                return None;
            }
            return Some(end.min(if now < quiet { quiet } else { now + QUIET }));
        }
        if self.first_look.is_some() {
            return None;
        }
        // Waits can follow one another, so what still looks stuck gets as long again.
        let kinds: BTreeSet<_> = simulation
            .findings()
            .iter()
            .map(|finding| finding.kind)
            .collect();
        if kinds.iter().all(|kind| kind.is_safety()) {
            return None;
        }
        self.first_look = Some((kinds, now.elapsed()));
        self.next_look(simulation)
    }
}

impl Trial {
    /// A plain run, to the plan's own end.
    pub(super) fn as_planned(plan: &Arc<Plan>, seed: u64) -> Self {
        let mut history = History::default();
        let mut simulation = Simulation::without_digest(plan.clone(), seed);
        simulation.run_until(Time::NEVER, &mut history);
        Self::of(&simulation, &history)
    }

    fn of(simulation: &Simulation, history: &History) -> Self {
        let limit = simulation.limit();
        let counted = simulation
            .findings()
            .into_iter()
            .filter(|found| limit.is_none() || found.kind.is_safety());
        let with_cause = |found| {
            let cause = Cause::of(&found, history, &simulation.ledger);
            (found, cause)
        };
        Self {
            findings: counted.map(with_cause).collect(),
            duration: simulation.cluster.env.now().elapsed(),
            limit,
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

/// A call that is under way, the longest backoff, the force-detach timer, and then the checks' patience.
fn settling_time(settings: &Settings) -> Span {
    let backoff = settings
        .backoff
        .cap
        .max(settings.attacher.retry_cap)
        .max(settings.container.backoff_cap);
    settings.csi.timeout + backoff + settings.force_detach.after + settings.findings.patience
}

/// Rounded up.
fn whole_minutes(span: Span) -> Span {
    MINUTE * span.nanos().div_ceil(MINUTE.nanos())
}
