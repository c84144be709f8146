//! Results that are worked out once. A search resolves its scenario anew for each schedule, and shrinks
//! some schedules several times.

use std::collections::BTreeMap;
use std::sync::Mutex;

/// With more than this it starts again, so that it never grows without bound.
const ENTRIES_MAX: usize = 256;

pub struct Memo<K, V>(Mutex<BTreeMap<K, V>>);

impl<K: Ord, V: Clone> Memo<K, V> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    /// `make` must depend on the key alone.
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let known = || self.0.lock().expect("nothing panics while it is held");
        if let Some(value) = known().get(&key) {
            return value.clone();
        }
        let (value, mut known) = (make(), known());
        if known.len() >= ENTRIES_MAX {
            known.clear();
        }
        known.insert(key, value.clone());
        value
    }
}
