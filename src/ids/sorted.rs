//! A map by ids, for a node's pods and volumes and for a process's operations.

use std::ops::Index;

use crate::prefetch::Round;

/// The keys lie apart from the values, so that a search among a node's pods reads two lines of the
/// cache. A removal moves the entries after it.
#[derive(Clone, Debug)]
pub struct SortedMap<K, V> {
    keys: Vec<K>,
    values: Vec<V>,
}

impl<K: Copy + Ord, V> SortedMap<K, V> {
    pub fn keys(&self) -> &[K] {
        &self.keys
    }

    pub fn values(&self) -> &[V] {
        &self.values
    }

    pub fn iter(&self) -> impl Iterator<Item = (K, &V)> {
        self.keys.iter().copied().zip(&self.values)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (K, &mut V)> {
        self.keys.iter().copied().zip(&mut self.values)
    }

    pub fn get(&self, key: K) -> Option<&V> {
        Some(&self.values[self.position(key).ok()?])
    }

    pub fn get_mut(&mut self, key: K) -> Option<&mut V> {
        let position = self.position(key).ok()?;
        Some(&mut self.values[position])
    }

    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        let position = self.position(key).unwrap_or_else(|position| {
            self.keys.insert(position, key);
            self.values.insert(position, make());
            position
        });
        &mut self.values[position]
    }

    /// The key must be new.
    pub fn add(&mut self, key: K, value: V) {
        assert!(self.get(key).is_none(), "a key was added twice");
        self.get_or_insert_with(key, || value);
    }

    pub fn remove(&mut self, key: K) -> Option<V> {
        let position = self.position(key).ok()?;
        self.keys.remove(position);
        Some(self.values.remove(position))
    }

    pub fn retain(&mut self, mut keep: impl FnMut(K, &V) -> bool) {
        let (mut seen, mut kept) = (0, 0);
        self.values.retain(|value| {
            let key = self.keys[seen];
            let is_kept = keep(key, value);
            self.keys[kept] = key;
            seen += 1;
            kept += usize::from(is_kept);
            is_kept
        });
        self.keys.truncate(kept);
    }

    /// [`Round::enter`] for the value of this key. The keys must have been prefetched.
    pub fn enter(&self, round: Round, key: K) -> Option<(Round, &V)> {
        let value = self.get(key)?;
        Some((round.enter(value)?, value))
    }

    pub fn prefetch_keys(&self, round: Round) {
        round.enter(self.keys());
    }

    /// Ids grow, so most searches are for the last key or beyond it.
    #[inline]
    fn position(&self, key: K) -> Result<usize, usize> {
        match self.keys.last() {
            Some(&last) if key < last => self.keys.binary_search(&key),
            Some(&last) if key == last => Ok(self.keys.len() - 1),
            Some(_) | None => Err(self.keys.len()),
        }
    }
}

impl<K, V> Default for SortedMap<K, V> {
    fn default() -> Self {
        Self {
            keys: Vec::new(),
            values: Vec::new(),
        }
    }
}

impl<K: Copy + Ord, V> Index<K> for SortedMap<K, V> {
    type Output = V;

    fn index(&self, key: K) -> &V {
        self.get(key).expect("the key is in the map")
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(100))]

        #[test]
        fn it_agrees_with_a_tree(moves in prop::collection::vec((0..10_u8, 1..30_u32), 0..200)) {
            let (mut map, mut tree) = (SortedMap::default(), BTreeMap::new());
            for (number, (action, key)) in (0_u32..).zip(moves) {
                match action {
                    0 => {
                        map.retain(|own, value| (own + value) % key != 0);
                        tree.retain(|own, value| (own + *value) % key != 0);
                    }
                    1..4 => prop_assert_eq!(map.remove(key), tree.remove(&key)),
                    _ => prop_assert_eq!(map.get_or_insert_with(key, || number), tree.entry(key).or_insert(number)),
                }
                prop_assert!(map.iter().eq(tree.iter().map(|(key, value)| (*key, value))));
            }
        }
    }
}
