//! Upstream's `nestedpendingoperations`: one operation at a time for each key, with backoff.
//!
//! Upstream keeps a list and scans it. The order of that list decides which of several matching
//! entries is found, so it is kept here too, with an index beside it.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Backoff;
use crate::engine::{Address, Span, Time};
use crate::ids::{NodeId, PodId};
use crate::model::env::Env;
use crate::model::record::{Attempt, Error, WaitReason, What};
use crate::model::settings::Settings;
use crate::prefetch::Round;

/// A part that is None is a wildcard in both directions, so matching is not transitive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key<V> {
    pub volume: V,
    pub pod: Option<PodId>,
    pub node: Option<NodeId>,
}

#[derive(Clone, Debug)]
pub struct Entry<V> {
    pub key: Key<V>,
    /// The name that backoff goes by, which may be that of an earlier operation.
    pub name: What,
    pub running: Option<What>,
    pub backoff: Option<Backoff>,
}

#[derive(Clone, Debug)]
pub struct OperationTable<V> {
    entries: Vec<Entry<V>>,
    /// The positions of each volume's entries, in order.
    positions: FxHashMap<V, SmallVec<[u32; 2]>>,
    settings: Arc<Settings>,
}

impl<V: Copy + Eq> Key<V> {
    /// The key that excludes every other operation on the volume.
    pub fn whole(volume: V) -> Self {
        Self {
            volume,
            pod: None,
            node: None,
        }
    }

    pub fn matches(&self, other: &Self) -> bool {
        fn part<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
            one.is_none() || other.is_none() || one == other
        }
        self.volume == other.volume && part(self.pod, other.pod) && part(self.node, other.node)
    }
}

impl<V: Copy + Eq + Hash> OperationTable<V> {
    pub fn new(settings: Arc<Settings>) -> Self {
        Self {
            entries: Vec::new(),
            positions: FxHashMap::default(),
            settings,
        }
    }

    /// Why an operation may not start now, if it may not: upstream's `IsOperationSafeToRetry`.
    pub fn wait_reason(&self, now: Time, key: Key<V>, operation: What) -> Option<WaitReason> {
        let entry = self.lookup(key)?;
        if let Some(running) = entry.running {
            return Some(WaitReason::OperationPending { operation, running });
        }
        let backoff = entry.backoff.as_ref()?;
        let applies = entry.name == operation || !self.settings.backoff.reset_on_new_operation;
        (applies && now < backoff.retry_at).then_some(WaitReason::Backoff {
            operation,
            failed: backoff.operation,
            until: backoff.retry_at,
        })
    }

    /// The operation that runs on this key, if one does: upstream's `IsOperationPending`.
    pub fn running(&self, key: Key<V>) -> Option<What> {
        self.lookup(key)?.running
    }

    /// The operation that runs on the whole volume, if the volume has no other entry.
    pub fn sole_holder(&self, volume: V) -> Option<What> {
        let &[position] = &self.positions.get(&volume)?[..] else {
            return None;
        };
        let entry = &self.entries[position as usize];
        entry.running.filter(|_| entry.key == Key::whole(volume))
    }

    /// Starts an operation that has no reason to wait.
    pub fn start(&mut self, now: Time, key: Key<V>, name: What) {
        debug_assert_eq!(self.wait_reason(now, key, name), None);
        let Some(position) = self.position(key, self.of_volume(key.volume)) else {
            self.positions
                .entry(key.volume)
                .or_default()
                .push(self.entries.len() as u32);
            self.entries.push(Entry {
                key,
                name,
                running: Some(name),
                backoff: None,
            });
            return;
        };
        let entry = &mut self.entries[position];
        assert!(entry.running.is_none(), "two operations run on one key");
        // Once the delay is over, another operation inherits both the delay and the old name.
        if entry
            .backoff
            .take_if(|backoff| now < backoff.retry_at)
            .is_some()
        {
            entry.name = name;
        }
        entry.key = key;
        entry.running = Some(name);
    }

    /// Deletes the entry. The last of the list moves into its place, and its volume is returned,
    /// since that volume's lookups may now find another entry.
    pub fn succeed(&mut self, key: Key<V>) -> Option<V> {
        let position = self.exact(key)?;
        self.entries.swap_remove(position);
        let own = self.positions.get_mut(&key.volume)?;
        own.retain(|other| *other as usize != position);
        if own.is_empty() {
            self.positions.remove(&key.volume);
        }
        let moved = self.entries.get(position)?.key.volume;
        let others = self.positions.get_mut(&moved)?;
        *others.last_mut()? = position as u32;
        others.sort_unstable();
        (others.len() > 1).then_some(moved)
    }

    /// Makes the entry idle, and returns its new delay. `address` places the draw of its jitter.
    pub fn fail(
        &mut self,
        env: &mut Env,
        key: Key<V>,
        attempt: &Attempt,
        address: Address,
        error: Error,
    ) -> Option<Span> {
        let position = self.exact(key)?;
        let entry = &mut self.entries[position];
        let backoff = Backoff::after(
            entry.backoff.as_ref(),
            env,
            &self.settings.backoff,
            attempt,
            address,
            error,
        );
        entry.running = None;
        Some(entry.backoff.insert(backoff).delay)
    }

    /// Clears a volume's delays because what it waits for has changed, if the settings ask for that.
    /// It is true if there was one.
    pub fn expedite(&mut self, volume: V) -> bool {
        if !self.settings.backoff.reset_on_new_cause {
            return false;
        }
        let mut cleared = false;
        for &position in self.positions.get(&volume).into_iter().flatten() {
            let entry = &mut self.entries[position as usize];
            if entry.running.is_none() {
                cleared |= entry.backoff.take().is_some();
            }
        }
        cleared
    }

    pub fn lookup(&self, key: Key<V>) -> Option<&Entry<V>> {
        self.position(key, self.of_volume(key.volume))
            .map(|position| &self.entries[position])
    }

    /// The same as [`lookup`](Self::lookup), by upstream's scan of the whole list.
    pub fn lookup_by_scan(&self, key: Key<V>) -> Option<&Entry<V>> {
        self.position(key, 0..self.entries.len())
            .map(|position| &self.entries[position])
    }

    pub fn entries(&self) -> &[Entry<V>] {
        &self.entries
    }

    pub fn prefetch(&self, round: Round) {
        round.enter(self.entries());
    }

    fn of_volume(&self, volume: V) -> impl Iterator<Item = usize> {
        self.positions
            .get(&volume)
            .into_iter()
            .flatten()
            .map(|&position| position as usize)
    }

    fn position(&self, key: Key<V>, candidates: impl Iterator<Item = usize>) -> Option<usize> {
        let mut found = None;
        for position in candidates.filter(|&position| self.entries[position].key.matches(&key)) {
            let entry = &self.entries[position];
            if entry.running.is_some() || !self.settings.operations.running_first {
                return Some(position);
            }
            if found.is_none() || entry.key == key {
                found = Some(position);
            }
        }
        found
    }

    /// The first entry with exactly this key. Without `operations.runningFirst` two entries can come
    /// to share a key, and then this finds the wrong one, as upstream did (kubernetes#109047).
    fn exact(&self, key: Key<V>) -> Option<usize> {
        self.of_volume(key.volume)
            .find(|&position| self.entries[position].key == key)
    }
}

#[cfg(test)]
mod tests;
