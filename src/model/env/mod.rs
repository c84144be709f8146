//! What every component has at hand: the clock, the seed, names, the recorder, and the scenario's
//! faults and policies. None of it is a component's belief, and all of it outlives a restart.

mod costs;
mod faults;
mod limiter;
mod process;
mod volume;

use std::num::NonZeroU32;

pub use costs::{Costs, LoopMeter};
pub use faults::{Call, Effect, Fault, Faults};
pub use limiter::Limiter;
pub use process::{Caller, LoopKind, Process};
pub use volume::{Access, Volume};

use crate::engine::{Address, Clock, Grid, Latency, Purpose, Random, Span, Time};
use crate::ids::{IdVec, NodeId, Pair, RecordId, VolumeId};
use crate::model::policy::Policies;
use crate::model::record::{Attempt, Catalog, Outcome, Record, Subject};

#[derive(Clone)]
pub struct Env {
    pub clock: Clock,
    pub random: Random,
    pub catalog: Catalog,
    pub volumes: IdVec<VolumeId, Volume>,
    pub faults: Faults,
    pub policies: Policies,
    pub costs: Costs,
    /// Records that the simulation has not yet taken.
    pub records: Vec<Record>,
    emitted: u32,
}

impl Env {
    pub fn new(clock: Clock, seed: u64, catalog: Catalog, policies: Policies) -> Self {
        Self {
            clock,
            random: Random::new(seed),
            catalog,
            volumes: IdVec::default(),
            faults: Faults::default(),
            policies,
            costs: Costs::default(),
            records: Vec::new(),
            emitted: 0,
        }
    }

    pub fn now(&self) -> Time {
        self.clock.now()
    }

    pub fn emit(&mut self, record: Record) -> RecordId {
        let id = RecordId(NonZeroU32::MIN.saturating_add(self.emitted));
        self.emitted = id.0.get();
        self.records.push(Record {
            id,
            at: self.now(),
            ..record
        });
        id
    }

    /// Emits the record that starts an attempt.
    pub fn begin(&mut self, record: Record) -> Attempt {
        let Record {
            source,
            what,
            subject,
            forced,
            ..
        } = record;
        let started = self.emit(record.outcome(Outcome::Started));
        Attempt {
            started,
            since: self.now(),
            source,
            what,
            subject,
            forced,
        }
    }

    /// The newest record.
    pub fn last_record(&self) -> Option<RecordId> {
        NonZeroU32::new(self.emitted).map(RecordId)
    }

    /// The instant at which something that starts now and takes `latency` ends.
    pub fn after(&mut self, purpose: Purpose, address: Address, latency: Latency) -> Time {
        self.now() + self.random.latency(purpose, address, latency)
    }

    /// The ticks of a loop that starts now, with a phase drawn from the seed.
    pub fn grid(&mut self, purpose: Purpose, address: Address, period: Span) -> Grid {
        Grid {
            first: self.now() + self.random.phase(purpose, address, period),
            period,
        }
    }

    pub fn add_volume(&mut self, volume: Volume) -> VolumeId {
        self.catalog.volumes.push(volume.label);
        self.catalog.attachable.push(volume.is_attachable());
        self.catalog.single_attach.push(volume.is_single_attach());
        self.volumes.push(volume)
    }

    pub fn node_address(&self, node: NodeId) -> Address {
        self.catalog.nodes[node].address
    }

    pub fn pair_address(&self, pair: Pair) -> Address {
        self.catalog.volumes[pair.volume]
            .address
            .with(self.node_address(pair.node).0)
    }

    pub fn pair_subject(&self, pair: Pair) -> Subject {
        Subject::node(pair.node).volume(self.catalog.volume_ref(pair.volume))
    }

    /// The volume that stands for all that are the same filesystem as this one.
    pub fn filesystem_of(&self, volume: VolumeId) -> VolumeId {
        self.volumes[volume].same_as.unwrap_or(volume)
    }
}
