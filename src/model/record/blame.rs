//! Who is at fault, noted where the truth is known.
//!
//! A record's `cause` is what its component reacted to, and a component cannot know why its call
//! failed. Only explanations read these notes: they enter neither the digest nor a trace.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::{Call, ObjectKind};
use crate::engine::Time;
use crate::ids::{Name, NodeId, Pair, RecordId};

#[derive(Clone, Debug, Default)]
pub struct Blame {
    /// The `Started` record of an attempt, and a record that spoilt it.
    attempts: BTreeSet<(RecordId, RecordId)>,
    /// Oldest first.
    spells: BTreeMap<Damage, Vec<Spell>>,
}

/// Something that is broken, for whoever meets it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Damage {
    /// The kubelet cannot reach the API server.
    Partition(NodeId),
    /// The machine was told to shut down.
    Shutdown(NodeId),
    /// The CSI node plugin is down.
    Plugin(NodeId),
    /// The server behind a filesystem hangs or fails for one node.
    Server(Pair),
    /// The volume was struck from the Node's `volumesAttached`.
    Listing(Pair),
    /// The VolumeAttachment was reset or deleted behind the controller's back.
    Attachment(Pair),
    /// It was deleted or rewritten.
    Object(ObjectKind, Name),
    /// It was deleted.
    Claim(Name),
    /// A `host` step worked on this path.
    Path(NodeId, Vec<Name>),
    /// A fault hit this call, about this node and volume.
    Call(Call, Option<NodeId>, Option<Name>),
}

#[derive(Clone, Copy, Debug)]
struct Spell {
    culprit: RecordId,
    from: Time,
    until: Time,
}

impl Blame {
    pub fn spoil(&mut self, attempt: RecordId, culprit: RecordId) {
        self.attempts.insert((attempt, culprit));
    }

    /// Blames whoever did the damage that an attempt meets now.
    pub fn spoil_by(&mut self, attempt: RecordId, damage: &Damage, now: Time) {
        if let Some(culprit) = self.culprit(damage, now..=now) {
            self.spoil(attempt, culprit);
        }
    }

    /// What spoilt the attempt that this record started.
    pub fn spoilers(&self, attempt: RecordId) -> impl Iterator<Item = RecordId> {
        let first = (attempt, RecordId(std::num::NonZeroU32::MIN));
        let own = self.attempts.range(first..);
        own.map_while(move |&(own, culprit)| (own == attempt).then_some(culprit))
    }

    /// Notes damage that lasts for this time, or until it is mended. The same culprit again prolongs it.
    pub fn damage(&mut self, damage: Damage, culprit: RecordId, lasts: RangeInclusive<Time>) {
        let (from, until) = lasts.into_inner();
        let spells = self.spells.entry(damage).or_default();
        match spells.last_mut() {
            Some(last) if last.culprit == culprit => last.until = until,
            _ => spells.push(Spell {
                culprit,
                from,
                until,
            }),
        }
    }

    pub fn mend(&mut self, damage: &Damage, now: Time) {
        for spell in self.spells.get_mut(damage).into_iter().flatten() {
            spell.until = spell.until.min(now);
        }
    }

    /// The latest culprit of damage that was there at some moment of this time.
    pub fn culprit(&self, damage: &Damage, during: RangeInclusive<Time>) -> Option<RecordId> {
        let overlaps =
            |spell: &&Spell| spell.from <= *during.end() && *during.start() <= spell.until;
        let spell = self.spells.get(damage)?.iter().rfind(overlaps)?;
        Some(spell.culprit)
    }

    /// All that was ever damaged.
    pub fn damages(&self) -> impl Iterator<Item = &Damage> {
        self.spells.keys()
    }
}
