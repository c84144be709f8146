//! The one place where a run could go another way.

use std::collections::VecDeque;

use super::{Call, Effect, Process, Steer};
use crate::engine::{Address, DRAWS_AT_ONCE, Latency, Purpose, Random, Span};
use crate::ids::{IdVec, Name, NodeId};
use crate::model::record::Record;

/// Steers a run. Each question comes with the answer that the seed and the scenario give, which is
/// the default; a search answers otherwise where it wants to deviate.
pub trait Chooser: Send + Sync {
    /// A copy for a clone of the simulation.
    fn fork(&self) -> Box<dyn Chooser>;

    /// How long something takes.
    fn latency(&mut self, _: Site, _range: Latency, drawn: Span) -> Span {
        drawn
    }

    /// One of `among` ways, such as who wins a race or where the walk of a Go map begins.
    fn pick(&mut self, _: Site, _among: u64, drawn: u64) -> u64 {
        drawn
    }

    /// What goes wrong with a call, a request or a watch, if anything.
    fn outcome(&mut self, _: CallSite, scripted: Option<Effect>) -> Option<Effect> {
        scripted
    }

    /// Whether a process dies right after this record.
    fn crash_after(&mut self, _: &Record) -> Option<Crash> {
        None
    }
}

/// What a choice is for, and for whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    pub purpose: Purpose,
    pub address: Address,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallSite {
    pub call: Call,
    pub node: Option<NodeId>,
    pub volume: Option<Name>,
    /// For a watch, whose it is.
    pub watcher: Option<Process>,
}

#[derive(Clone, Copy, Debug)]
pub struct Crash {
    /// The controller, the attacher or a kubelet. The other processes never stop.
    pub process: Process,
    pub down_for: Span,
}

/// A run's addressed randomness, with a [`Chooser`] over it if a search supplies one.
pub struct Choices {
    random: Random,
    chooser: Option<Box<dyn Chooser>>,
    /// What steps have said of the next pick of a purpose.
    steers: Vec<(Purpose, Steer)>,
    /// The periods of each node's status loop that have been drawn and are still to come.
    status_periods: IdVec<NodeId, VecDeque<Span>>,
}

impl Choices {
    pub fn new(seed: u64) -> Self {
        Self {
            random: Random::new(seed),
            chooser: None,
            steers: Vec::new(),
            status_periods: IdVec::default(),
        }
    }

    pub fn set_chooser(&mut self, chooser: Option<Box<dyn Chooser>>) {
        self.chooser = chooser;
    }

    /// Decides the next pick of this purpose.
    pub fn steer(&mut self, purpose: Purpose, steer: Steer) {
        self.steers.push((purpose, steer));
    }

    /// Whether a call may go wrong although the scenario has no fault on it.
    pub fn is_steered(&self) -> bool {
        self.chooser.is_some()
    }

    pub fn latency(&mut self, purpose: Purpose, address: Address, range: Latency) -> Span {
        let drawn = self.random.latency(purpose, address, range);
        steer_latency(&mut self.chooser, Site { purpose, address }, range, drawn)
    }

    /// What one call of [`latency`](Self::latency) after another would give, for less.
    pub fn latencies(
        &mut self,
        purpose: Purpose,
        address: Address,
        range: Latency,
    ) -> impl Iterator<Item = Span> {
        let (drawn, chooser) = (
            self.random.latencies(purpose, address, range),
            &mut self.chooser,
        );
        drawn.map(move |drawn| steer_latency(chooser, Site { purpose, address }, range, drawn))
    }

    /// The next period of a node's status loop. That is the most frequent draw, so several are made at once.
    #[inline]
    pub fn status_period(&mut self, node: NodeId, address: Address, range: Latency) -> Span {
        if self.status_periods.slot(node).is_empty() {
            self.draw_status_periods(node, address, range);
        }
        let next = self.status_periods[node].pop_front();
        next.expect("some have been drawn")
    }

    /// Makes these the next periods again, for a loop that took them for rounds that it has called off.
    pub fn return_status_periods(
        &mut self,
        node: NodeId,
        periods: impl DoubleEndedIterator<Item = Span>,
    ) {
        let ahead = self.status_periods.slot(node);
        periods.rev().for_each(|period| ahead.push_front(period));
    }

    fn draw_status_periods(&mut self, node: NodeId, address: Address, range: Latency) {
        const PURPOSE: Purpose = Purpose::new("node status period");
        let mut ahead = std::mem::take(&mut self.status_periods[node]);
        ahead.extend(self.latencies(PURPOSE, address, range).take(DRAWS_AT_ONCE));
        self.status_periods[node] = ahead;
    }

    /// Where in its period a loop's first tick falls.
    pub fn phase(&mut self, purpose: Purpose, address: Address, period: Span) -> Span {
        Span::from_nanos(self.below(purpose, address, period.nanos()))
    }

    /// A number in `0..bound`.
    pub fn below(&mut self, purpose: Purpose, address: Address, bound: u64) -> u64 {
        let drawn = self.random.below(purpose, address, bound);
        self.pick(purpose, address, bound, drawn)
    }

    /// One of `among` ways, where the caller has worked out from [`word`](Self::word) or
    /// [`fixed`](Self::fixed) which the seed takes.
    pub fn pick(&mut self, purpose: Purpose, address: Address, among: u64, drawn: u64) -> u64 {
        let drawn = match self.steers.iter().position(|(own, _)| *own == purpose) {
            Some(position) => self.steers.remove(position).1.apply(among, drawn),
            None => drawn,
        };
        let Some(chooser) = &mut self.chooser else {
            return drawn;
        };
        let picked = chooser.pick(Site { purpose, address }, among, drawn);
        assert!(
            picked < among.max(1),
            "a chooser picked a way that there is not"
        );
        picked
    }

    /// Where the walk of a Go map of `entries` begins, counted in the order of their insertion. Go
    /// starts at a random one of at least eight slots, and an empty slot leads round to the first entry.
    pub fn first_in_go_map(&mut self, purpose: Purpose, address: Address, entries: usize) -> usize {
        const SLOTS_MIN: u64 = 8;
        let entries = entries as u64;
        let slot = self.random.below(purpose, address, entries.max(SLOTS_MIN));
        let first = if slot < entries { slot } else { 0 };
        self.pick(purpose, address, entries, first) as usize
    }

    /// The seed's next 64 bits for this purpose and entity. What is made of them goes through [`pick`](Self::pick).
    pub fn word(&mut self, purpose: Purpose, address: Address) -> u64 {
        self.random.word(purpose, address)
    }

    /// The same, but one value however often it is asked for.
    pub fn fixed(&self, purpose: Purpose, address: Address) -> Address {
        self.random.fixed(purpose, address)
    }

    pub fn crash_after(&mut self, record: &Record) -> Option<Crash> {
        self.chooser.as_mut()?.crash_after(record)
    }

    /// Makes room for the draws of this many entities.
    pub fn reserve(&mut self, entities: usize) {
        self.random.reserve(entities);
    }

    /// Frees the counts of an entity that is gone for good.
    pub fn forget(&mut self, address: Address) {
        self.random.forget(address);
    }

    pub fn prefetch(&self, address: Address) {
        self.random.prefetch(address);
    }

    pub(super) fn outcome(&mut self, site: CallSite, scripted: Option<Effect>) -> Option<Effect> {
        match &mut self.chooser {
            Some(chooser) => chooser.outcome(site, scripted),
            None => scripted,
        }
    }
}

fn steer_latency(
    chooser: &mut Option<Box<dyn Chooser>>,
    site: Site,
    range: Latency,
    drawn: Span,
) -> Span {
    match chooser {
        Some(chooser) => chooser.latency(site, range, drawn),
        None => drawn,
    }
}

impl Clone for Choices {
    fn clone(&self) -> Self {
        Self {
            random: self.random.clone(),
            chooser: self.chooser.as_ref().map(|chooser| chooser.fork()),
            steers: self.steers.clone(),
            status_periods: self.status_periods.clone(),
        }
    }
}
