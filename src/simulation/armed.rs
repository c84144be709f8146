//! The `when` steps that have not fired. A record is held only against patterns that it could match, each once.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use crate::model::record::{Catalog, Record, What};
use crate::scenario::{Glob, Step, Trigger};

#[derive(Clone, Default)]
pub(super) struct Armed {
    /// By the one pod or volume that their patterns name.
    named: BTreeMap<String, Vec<Watch>>,
    /// The kinds of record that those patterns ask for. None stands for any.
    named_kinds: Vec<Option<What>>,
    others: Vec<Watch>,
}

/// The steps that have one pattern.
#[derive(Clone)]
struct Watch {
    seen: u32,
    /// Each step's `nth` and position, the next to fire last.
    steps: Vec<(u32, u32)>,
}

impl Armed {
    pub fn new(steps: &[Step]) -> Self {
        let mut alike: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut armed = Self::default();
        for (index, step) in (0..).zip(steps) {
            if let Trigger::When { pattern, nth, .. } = &step.trigger {
                let name = [&pattern.pod, &pattern.volume]
                    .into_iter()
                    .flatten()
                    .find_map(Glob::literal);
                if name.is_some() && !armed.named_kinds.contains(&pattern.what) {
                    armed.named_kinds.push(pattern.what);
                }
                alike
                    .entry((name, pattern.to_string()))
                    .or_default()
                    .push((*nth, index));
            }
        }
        for ((name, _), mut steps) in alike {
            steps.sort_unstable_by(|a, b| b.cmp(a));
            let watches = name.map_or(&mut armed.others, |name| {
                armed.named.entry(name.to_owned()).or_default()
            });
            watches.push(Watch { seen: 0, steps });
        }
        armed
    }

    /// The positions of the steps that this record fires, in order.
    pub fn take_fired(
        &mut self,
        steps: &[Step],
        record: &Record,
        catalog: &Catalog,
    ) -> SmallVec<[u32; 2]> {
        let mut fired = SmallVec::new();
        let mut try_all = |watches: &mut Vec<Watch>| {
            watches.retain_mut(|watch| {
                if let Trigger::When { pattern, .. } = &steps[watch.steps[0].1 as usize].trigger
                    && pattern.matches(record, catalog)
                {
                    watch.seen += 1;
                    let is_due = |step: &mut (u32, u32)| step.0 <= watch.seen;
                    while let Some((_, index)) = watch.steps.pop_if(is_due) {
                        fired.push(index);
                    }
                }
                !watch.steps.is_empty()
            })
        };
        try_all(&mut self.others);
        if self
            .named_kinds
            .iter()
            .any(|kind| kind.is_none_or(|what| what == record.what))
        {
            let pod = record.subject.pod.map(|pod| catalog.pod_name(pod));
            let volume = record
                .subject
                .volume
                .map(|volume| catalog.text(volume.name))
                .filter(|&name| Some(name) != pod);
            for name in pod.into_iter().chain(volume) {
                self.named.get_mut(name).map(&mut try_all);
            }
        }
        fired.sort_unstable();
        fired
    }

    /// Each step's position, with the matches that it has seen, in order.
    pub fn waiting(&self) -> Vec<(u32, u32)> {
        let watches = self.named.values().flatten().chain(&self.others);
        let mut waiting: Vec<_> = watches
            .flat_map(|watch| watch.steps.iter().map(|&(_, index)| (index, watch.seen)))
            .collect();
        waiting.sort_unstable();
        waiting
    }

    pub fn keep_before(&mut self, first: u32) {
        for watches in self.named.values_mut().chain([&mut self.others]) {
            watches.retain_mut(|watch| {
                watch.steps.retain(|&(_, index)| index < first);
                !watch.steps.is_empty()
            });
        }
    }
}
