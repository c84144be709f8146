//! The one form to which a recording and a simulated run are both reduced.

use std::collections::{BTreeMap, BTreeSet};

/// What happened in one part of a case.
///
/// A recorded story must have the same [`Outline`] as some simulated story of the same `part`, and each
/// of its intervals must lie in the range that those stories span. The repetitions of a case are several
/// stories with one `part`, so each counts on its own.
#[derive(Clone, Debug, Default)]
pub struct Story {
    /// Empty if the case has one part.
    pub part: String,
    pub outline: Outline,
    /// Seconds between two named instants. A name may come more than once.
    pub intervals: Vec<(String, f64)>,
}

/// All of a story that must match exactly.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Outline {
    /// For each volume, its operations in order, with their outcomes and backoff delays.
    pub operations: BTreeMap<String, Vec<String>>,
    /// For each pod, the reasons of its events.
    pub reasons: BTreeMap<String, BTreeSet<String>>,
    pub end: BTreeMap<String, String>,
}

impl Story {
    pub fn new(part: impl Into<String>) -> Self {
        Self {
            part: part.into(),
            ..Self::default()
        }
    }

    /// Appends an operation, such as `AttachVolume node-a failed`, with the backoff that it set.
    pub fn operation(&mut self, volume: &str, operation: impl Into<String>, backoff: Option<f64>) {
        let mut text = operation.into();
        text.extend(backoff.map(|seconds| format!(" +{seconds}s")));
        self.outline
            .operations
            .entry(volume.to_owned())
            .or_default()
            .push(text);
    }

    pub fn reason(&mut self, pod: &str, reason: impl Into<String>) {
        self.outline
            .reasons
            .entry(pod.to_owned())
            .or_default()
            .insert(reason.into());
    }

    /// Sets one fact of the end state. A later call replaces it.
    pub fn end(&mut self, fact: impl Into<String>, value: impl ToString) {
        self.outline.end.insert(fact.into(), value.to_string());
    }

    /// Notes the time between two instants, if both came.
    pub fn interval(
        &mut self,
        name: &str,
        from: impl Into<Option<f64>>,
        to: impl Into<Option<f64>>,
    ) {
        if let (Some(from), Some(to)) = (from.into(), to.into()) {
            self.intervals.push((name.to_owned(), to - from));
        }
    }
}

impl Outline {
    /// One paragraph for each thing that differs between this recorded outline and a simulated one.
    pub fn differences(&self, model: &Self) -> Vec<String> {
        let (real, model) = (self.lines(), model.lines());
        let keys: BTreeSet<_> = real.keys().chain(model.keys()).collect();
        let show = |line: Option<&String>| line.map_or("(none)", String::as_str).to_owned();
        keys.into_iter()
            .filter(|key| real.get(*key) != model.get(*key))
            .map(|key| {
                format!(
                    "{key}\n      real:  {}\n      model: {}",
                    show(real.get(key)),
                    show(model.get(key))
                )
            })
            .collect()
    }

    /// How far apart two outlines are, to choose the one to show beside a recording that has no match.
    pub fn distance(&self, other: &Self) -> (usize, usize) {
        let (ours, theirs) = (self.lines(), other.lines());
        let apart = |(key, line): (&String, &String)| {
            strsim::levenshtein(line, theirs.get(key).map_or("", String::as_str))
        };
        (self.differences(other).len(), ours.iter().map(apart).sum())
    }

    fn lines(&self) -> BTreeMap<String, String> {
        let operations = self
            .operations
            .iter()
            .map(|(key, all)| (format!("operations of {key}"), all.join(", ")));
        let reasons = self.reasons.iter().map(|(key, all)| {
            (
                format!("events of {key}"),
                all.iter()
                    .map(String::as_str)
                    .collect::<Vec<_>>()
                    .join(", "),
            )
        });
        let end = self
            .end
            .iter()
            .map(|(key, value)| (format!("at the end, {key}"), value.clone()));
        operations.chain(reasons).chain(end).collect()
    }
}
