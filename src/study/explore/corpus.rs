//! The schedules that are worth changing, and where to change each.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::coverage::Tracker;
use super::dice::Dice;
use crate::model::env::CallSite;
use crate::model::record::Catalog;
use crate::study::search::steps::gist;
use crate::study::search::{Decision, HANDSHAKE, Moment, Trial};

/// Of this many features that are drawn, the rarest is taken.
const CANDIDATES: usize = 12;
/// The schedules that are kept for each turn. One alone may be a dead end.
const WAYS: usize = 6;

#[derive(Clone)]
pub struct Schedule {
    pub steps: Vec<Value>,
    pub seed: u64,
}

/// A schedule, and what its run did.
pub struct Entry {
    pub schedule: Schedule,
    pub moments: Vec<Moment>,
    /// Each with the position of the moment before it.
    pub calls: Vec<(usize, CallSite)>,
    pub catalog: Catalog,
}

#[derive(Default)]
pub struct Corpus {
    decisions: Features,
    calls: Features,
    /// By a decision in which belief left the truth, and the one before it.
    near_misses: BTreeMap<(Decision, Option<Decision>), Vec<Spot>>,
}

/// A run, and a position among its moments or its calls.
#[derive(Clone)]
pub struct Spot {
    pub entry: Arc<Entry>,
    pub position: usize,
}

/// For each feature, how many runs reached it, and the shortest schedule that did.
#[derive(Default)]
struct Features {
    /// In the order in which they were first reached.
    all: Vec<(u64, Spot)>,
    positions: FxHashMap<u64, usize>,
}

impl Corpus {
    pub fn add(&mut self, schedule: Schedule, run: Tracker, trial: &Trial) {
        let entry = Arc::new(Entry {
            schedule,
            moments: run.moments,
            calls: run.calls,
            catalog: run.catalog,
        });
        self.decisions.add(&entry, &run.features);
        self.calls.add(&entry, &run.call_features);
        if !trial.findings.is_empty() {
            return;
        }
        let gists = |entry: &Entry| entry.schedule.steps.iter().map(gist).collect::<Vec<_>>();
        let own = LazyCell::new(|| gists(&entry));
        for (before, decision, at) in run.history.turns() {
            let ways = self.near_misses.entry((decision, before)).or_default();
            let rank = ways.partition_point(|way| way.length() <= entry.schedule.steps.len());
            if rank < WAYS
                && ways.iter().all(|way| {
                    way.length() != entry.schedule.steps.len() || gists(&way.entry) != *own
                })
            {
                let position = entry.moments.partition_point(|moment| moment.at < at);
                ways.insert(
                    rank,
                    Spot {
                        entry: entry.clone(),
                        position,
                    },
                );
                ways.truncate(WAYS);
            }
        }
    }

    /// The moment at which a run reached a rare decision, or a rare pair of them.
    pub fn rare_moment(&self, dice: &mut Dice) -> Option<&Spot> {
        self.decisions.rarest(CANDIDATES, dice)
    }

    /// A call, of all the kinds of situation in which one is made.
    pub fn call(&self, dice: &mut Dice) -> Option<&Spot> {
        self.calls.rarest(1, dice)
    }

    /// The moment at which belief left the truth, in a run that came to no harm. A broken handshake is
    /// the nearest to harm, since then only time keeps a disk from leaving under its mount.
    pub fn near_miss(&self, dice: &mut Dice) -> Option<&Spot> {
        let mut decisions: Vec<_> = self.near_misses.keys().map(|turn| turn.0).collect();
        decisions.dedup();
        if dice.chance(75) && decisions.iter().any(|own| HANDSHAKE.contains(own)) {
            decisions.retain(|own| HANDSHAKE.contains(own));
        }
        let decision = *decisions.get(dice.index(decisions.len()))?;
        let turns: Vec<_> = self
            .near_misses
            .iter()
            .filter(|(turn, _)| turn.0 == decision)
            .collect();
        let (_, ways) = dice.pick(&turns);
        ways.get(dice.index(ways.len()))
    }
}

impl Spot {
    fn length(&self) -> usize {
        self.entry.schedule.steps.len()
    }
}

impl Features {
    fn add(&mut self, entry: &Arc<Entry>, features: &[(u64, usize)]) {
        for &(key, position) in features {
            let spot = || Spot {
                entry: entry.clone(),
                position,
            };
            let index = *self.positions.entry(key).or_insert(self.all.len());
            match self.all.get_mut(index) {
                None => self.all.push((0, spot())),
                Some((_, known)) if entry.schedule.steps.len() < known.length() => *known = spot(),
                Some(_) => {}
            }
            self.all[index].0 += 1;
        }
    }

    fn rarest(&self, candidates: usize, dice: &mut Dice) -> Option<&Spot> {
        let drawn = (0..candidates).filter_map(|_| self.all.get(dice.index(self.all.len())));
        drawn.min_by_key(|(runs, _)| *runs).map(|(_, spot)| spot)
    }
}
