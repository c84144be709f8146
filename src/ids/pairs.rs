//! A map from (volume, node), which can be read by either.

use smallvec::SmallVec;

use super::{IdVec, NodeId, VolumeId};
use crate::prefetch::Round;

/// A volume on a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pair {
    pub volume: VolumeId,
    pub node: NodeId,
}

/// Every listing is in order of ids.
#[derive(Clone, Debug)]
pub struct PairMap<T> {
    by_volume: IdVec<VolumeId, SmallVec<[(NodeId, T); 1]>>,
    by_node: IdVec<NodeId, SmallVec<[VolumeId; 4]>>,
    len: usize,
}

impl<T> PairMap<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn contains(&self, pair: Pair) -> bool {
        self.get(pair).is_some()
    }

    pub fn get(&self, pair: Pair) -> Option<&T> {
        let row = self.by_volume.get(pair.volume)?;
        row.binary_search_by_key(&pair.node, |entry| entry.0)
            .ok()
            .map(|index| &row[index].1)
    }

    pub fn get_mut(&mut self, pair: Pair) -> Option<&mut T> {
        let row = self.by_volume.slot(pair.volume);
        row.binary_search_by_key(&pair.node, |entry| entry.0)
            .ok()
            .map(|index| &mut row[index].1)
    }

    pub fn get_or_insert_with(&mut self, pair: Pair, make: impl FnOnce() -> T) -> &mut T {
        let row = self.by_volume.slot(pair.volume);
        let index = row
            .binary_search_by_key(&pair.node, |entry| entry.0)
            .unwrap_or_else(|index| {
                row.insert(index, (pair.node, make()));
                let volumes = self.by_node.slot(pair.node);
                volumes.insert(
                    volumes.partition_point(|&other| other < pair.volume),
                    pair.volume,
                );
                self.len += 1;
                index
            });
        &mut row[index].1
    }

    /// Puts `value` at `pair`, or with None takes the pair out.
    pub fn set(&mut self, pair: Pair, value: Option<T>) -> Option<T> {
        let old = self.remove(pair);
        if let Some(value) = value {
            self.get_or_insert_with(pair, || value);
        }
        old
    }

    pub fn remove(&mut self, pair: Pair) -> Option<T> {
        let row = self.by_volume.slot(pair.volume);
        let index = row.binary_search_by_key(&pair.node, |entry| entry.0).ok()?;
        self.by_node[pair.node].retain(|volume| *volume != pair.volume);
        self.len -= 1;
        Some(row.remove(index).1)
    }

    pub fn of_volume(&self, volume: VolumeId) -> impl Iterator<Item = (NodeId, &T)> {
        self.by_volume
            .get(volume)
            .into_iter()
            .flatten()
            .map(|(node, value)| (*node, value))
    }

    pub fn on_node(&self, node: NodeId) -> &[VolumeId] {
        self.by_node.get(node).map_or(&[], |volumes| volumes)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Pair, &T)> {
        self.by_volume.ids().flat_map(|volume| {
            self.of_volume(volume)
                .map(move |(node, value)| (Pair { volume, node }, value))
        })
    }

    pub fn prefetch(&self, round: Round, volume: VolumeId) {
        if let Some(row) = self.by_volume.get(volume) {
            round.enter(row);
        }
    }

    /// The lowest pair above `cursor`.
    pub fn first_after(&self, cursor: Option<Pair>) -> Option<Pair> {
        let volumes =
            (cursor.map_or(0, |pair| pair.volume.0)..self.by_volume.len() as u32).map(VolumeId);
        let mut pairs = volumes.flat_map(|volume| {
            self.of_volume(volume)
                .map(move |(node, _)| Pair { volume, node })
        });
        pairs.find(|&pair| Some(pair) > cursor)
    }
}

impl<T> Default for PairMap<T> {
    fn default() -> Self {
        Self {
            by_volume: IdVec::default(),
            by_node: IdVec::default(),
            len: 0,
        }
    }
}
