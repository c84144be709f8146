//! The pods of one volume, in the order in which they came. Most volumes have one, and a share may have thousands.

use std::ops::Deref;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ids::PodId;

/// A longer list gets an index, and keeps track of the pods that a pass can leave out.
pub const SCAN_MAX: usize = 8;

pub type Positions = SmallVec<[usize; 2]>;

pub trait OfPod {
    fn pod(&self) -> PodId;
}

#[derive(Clone, Debug)]
pub struct PodList<T> {
    entries: SmallVec<[T; 1]>,
    crowd: Option<Box<Crowd>>,
}

#[derive(Clone, Debug, Default)]
struct Crowd {
    positions: FxHashMap<PodId, u32>,
    /// By position.
    is_settled: Vec<bool>,
    /// The pods that have come, gone or changed since it was last asked. None if it never was.
    changed: Option<Vec<PodId>>,
}

impl<T: OfPod> PodList<T> {
    pub fn of_pod(&self, pod: PodId) -> Option<&T> {
        Some(&self.entries[self.position(pod)?])
    }

    pub(super) fn of_pod_mut(&mut self, pod: PodId) -> Option<&mut T> {
        let position = self.position(pod)?;
        self.note_change(pod);
        Some(&mut self.entries[position])
    }

    pub(super) fn push(&mut self, entry: T) {
        self.note_change(entry.pod());
        self.entries.push(entry);
        if self.crowd.is_some() || self.entries.len() > SCAN_MAX {
            let crowd = self.crowd.get_or_insert_default();
            for position in crowd.is_settled.len()..self.entries.len() {
                crowd
                    .positions
                    .insert(self.entries[position].pod(), position as u32);
                crowd.is_settled.push(false);
            }
        }
    }

    pub(super) fn remove(&mut self, pod: PodId) -> Option<T> {
        let position = self.position(pod)?;
        self.note_change(pod);
        if let Some(crowd) = &mut self.crowd {
            crowd.is_settled.remove(position);
            crowd.positions.remove(&pod);
            #[expect(clippy::disallowed_methods, reason = "the order changes nothing")]
            let others = crowd.positions.values_mut();
            others.for_each(|other| *other -= u32::from(*other as usize > position));
        }
        Some(self.entries.remove(position))
    }

    /// None if any pod may have changed.
    pub(super) fn take_changed(&mut self) -> Option<Vec<PodId>> {
        self.crowd.as_mut()?.changed.replace(Vec::new())
    }

    pub(super) fn set_settled(&mut self, pod: PodId, is_settled: bool) {
        if let (Some(position), Some(crowd)) = (self.position(pod), &mut self.crowd) {
            crowd.is_settled[position] = is_settled;
        }
    }

    /// In order. A short list gives them all.
    pub(super) fn unsettled(&self) -> Positions {
        let all = 0..self.entries.len();
        match &self.crowd {
            None => all.collect(),
            Some(crowd) => all.filter(|&own| !crowd.is_settled[own]).collect(),
        }
    }

    #[inline]
    fn position(&self, pod: PodId) -> Option<usize> {
        match &self.crowd {
            None => self.entries.iter().position(|entry| entry.pod() == pod),
            Some(crowd) => crowd.positions.get(&pod).map(|&position| position as usize),
        }
    }

    fn note_change(&mut self, pod: PodId) {
        if let Some(changed) = self.crowd.as_mut().and_then(|own| own.changed.as_mut()) {
            changed.push(pod);
        }
    }
}

impl<T> Default for PodList<T> {
    fn default() -> Self {
        Self {
            entries: SmallVec::new(),
            crowd: None,
        }
    }
}

impl<T> Deref for PodList<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.entries
    }
}
