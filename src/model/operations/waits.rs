//! Records a reconciler's waits, each time that a reason changes.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use crate::ids::RecordId;
use crate::model::env::Env;
use crate::model::record::{Detail, Record, Source, Subject, WaitReason, What};

/// What the last pass left each volume waiting for.
#[derive(Clone, Debug)]
pub struct Waits<K> {
    source: Source,
    by_volume: BTreeMap<K, Current>,
}

/// All of one volume's waits that need a record.
pub type Current = SmallVec<[Wait; 1]>;

#[derive(Clone, Copy, Debug)]
pub struct Wait {
    pub subject: Subject,
    pub reason: WaitReason,
    /// The record that made the work necessary.
    pub cause: RecordId,
}

impl<K: Ord> Waits<K> {
    pub fn new(source: Source) -> Self {
        Self {
            source,
            by_volume: BTreeMap::new(),
        }
    }

    /// Replaces a volume's waits, and records those that are new.
    pub fn update(&mut self, env: &mut Env, volume: K, current: Current) {
        let before = self.by_volume.remove(&volume).unwrap_or_default();
        for wait in &current {
            let is_it = |old: &Wait| old.subject == wait.subject && old.reason == wait.reason;
            if !before.iter().any(is_it) {
                let record = Record::new(self.source, What::Waiting, wait.subject);
                env.emit(
                    record
                        .detail(Detail::Waiting {
                            reason: wait.reason,
                        })
                        .because(wait.cause),
                );
            }
        }
        if !current.is_empty() {
            self.by_volume.insert(volume, current);
        }
    }
}
