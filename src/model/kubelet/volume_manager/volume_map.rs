//! A map by [`VolumeKey`], in the order of the keys. Most volumes are one pod's alone, and those of a
//! pod lie together.

use crate::ids::{PodId, SortedMap, VolumeId};
use crate::model::kubelet::VolumeKey;
use crate::prefetch::Round;

#[derive(Clone, Debug)]
pub struct VolumeMap<V> {
    shared: SortedMap<VolumeId, V>,
    /// No list is empty.
    private: SortedMap<PodId, Vec<(VolumeKey, V)>>,
    len: usize,
}

impl<V> VolumeMap<V> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn get(&self, key: VolumeKey) -> Option<&V> {
        match key {
            VolumeKey::Shared(id) => self.shared.get(id),
            VolumeKey::Pod { pod, .. } => {
                let mut own = self.private.get(pod)?.iter();
                own.find_map(|(other, volume)| (*other == key).then_some(volume))
            }
        }
    }

    pub fn get_mut(&mut self, key: VolumeKey) -> Option<&mut V> {
        match key {
            VolumeKey::Shared(id) => self.shared.get_mut(id),
            VolumeKey::Pod { pod, .. } => {
                let mut own = self.private.get_mut(pod)?.iter_mut();
                own.find_map(|(other, volume)| (*other == key).then_some(volume))
            }
        }
    }

    pub fn get_or_insert_with(&mut self, key: VolumeKey, make: impl FnOnce() -> V) -> &mut V {
        let make = || {
            self.len += 1;
            make()
        };
        match key {
            VolumeKey::Shared(id) => self.shared.get_or_insert_with(id, make),
            VolumeKey::Pod { pod, .. } => {
                let own = self
                    .private
                    .get_or_insert_with(pod, || Vec::with_capacity(2));
                let position = own.partition_point(|(other, _)| *other < key);
                if own.get(position).is_none_or(|(other, _)| *other != key) {
                    own.insert(position, (key, make()));
                }
                &mut own[position].1
            }
        }
    }

    pub fn remove(&mut self, key: VolumeKey) -> Option<V> {
        let volume = match key {
            VolumeKey::Shared(id) => self.shared.remove(id)?,
            VolumeKey::Pod { pod, .. } => {
                let own = self.private.get_mut(pod)?;
                let (_, volume) = own.remove(own.iter().position(|(other, _)| *other == key)?);
                if own.is_empty() {
                    self.private.remove(pod);
                }
                volume
            }
        };
        self.len -= 1;
        Some(volume)
    }

    pub fn iter(&self) -> impl Iterator<Item = (VolumeKey, &V)> {
        self.shared_and(self.private.values().iter().flatten())
    }

    /// The volumes that this pod can have.
    pub fn open_to(&self, pod: PodId) -> impl Iterator<Item = (VolumeKey, &V)> {
        self.shared_and(self.private.get(pod).into_iter().flatten())
    }

    pub fn shared(&self) -> impl Iterator<Item = (VolumeId, &V)> {
        self.shared.iter()
    }

    pub fn shared_mut(&mut self) -> impl Iterator<Item = (VolumeId, &mut V)> {
        self.shared.iter_mut()
    }

    pub fn prefetch_tables(&self, round: Round) {
        self.shared.prefetch_keys(round);
        round.enter(self.shared.values());
        self.private.prefetch_keys(round);
    }

    pub fn prefetch_pod(&self, round: Round, pod: PodId) {
        if let Some((round, own)) = self.private.enter(round, pod) {
            round.enter(own.as_slice());
        }
    }

    fn shared_and<'a>(
        &'a self,
        private: impl Iterator<Item = &'a (VolumeKey, V)>,
    ) -> impl Iterator<Item = (VolumeKey, &'a V)> {
        let shared = self
            .shared()
            .map(|(id, volume)| (VolumeKey::Shared(id), volume));
        shared.chain(private.map(|(key, volume)| (*key, volume)))
    }
}

impl<V> Default for VolumeMap<V> {
    fn default() -> Self {
        Self {
            shared: SortedMap::default(),
            private: SortedMap::default(),
            len: 0,
        }
    }
}
