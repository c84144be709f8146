//! Matching records and names.

use std::fmt;

use super::{Glob, Pattern};
use crate::model::record::{Catalog, Record};

impl Pattern {
    pub fn matches(&self, record: &Record, catalog: &Catalog) -> bool {
        let subject = &record.subject;
        let named = |glob: &Option<Glob>, name: Option<&str>| {
            glob.as_ref()
                .is_none_or(|glob| name.is_some_and(|name| glob.matches(name)))
        };
        self.what
            .map_or(!record.what.is_commentary(), |what| what == record.what)
            && self.source.is_none_or(|source| source == record.source)
            && self
                .outcome
                .is_none_or(|outcome| Some(outcome) == record.outcome)
            && self
                .reason
                .is_none_or(|reason| Some(reason) == record.reason)
            && self.forced.is_none_or(|forced| forced == record.forced)
            && self
                .retry_after
                .is_none_or(|delay| Some(delay) == record.retry_after)
            && named(&self.node, subject.node.map(|node| catalog.node_name(node)))
            && named(&self.pod, subject.pod.map(|pod| catalog.pod_name(pod)))
            && named(
                &self.volume,
                subject.volume.map(|volume| catalog.text(volume.name)),
            )
            && (self.message.is_empty() || {
                let message = record.message(catalog);
                self.message.iter().all(|text| message.contains(text))
            })
    }
}

/// As a file spells it.
impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |glob: &Option<Glob>| glob.as_ref().map(|glob| glob.0.clone());
        let parts = [
            ("what", self.what.map(|what| what.name().to_owned())),
            ("source", self.source.map(|source| source.name().to_owned())),
            (
                "outcome",
                self.outcome.map(|outcome| outcome.name().to_owned()),
            ),
            ("reason", self.reason.map(|reason| reason.name().to_owned())),
            ("forced", self.forced.map(|forced| forced.to_string())),
            (
                "retryAfter",
                self.retry_after.map(|delay| delay.to_string()),
            ),
            ("node", name(&self.node)),
            ("pod", name(&self.pod)),
            ("volume", name(&self.volume)),
            (
                "message",
                (!self.message.is_empty()).then(|| serde_json::json!(self.message).to_string()),
            ),
        ];
        let given: Vec<_> = parts
            .into_iter()
            .filter_map(|(key, value)| Some(format!("{key}: {}", value?)))
            .collect();
        write!(f, "{{{}}}", given.join(", "))
    }
}

impl Glob {
    pub fn matches(&self, name: &str) -> bool {
        let Some((prefix, rest)) = self.0.split_once('*') else {
            return self.0 == name;
        };
        let (middle, suffix) = rest.rsplit_once('*').unwrap_or(("", rest));
        let inside = name
            .strip_prefix(prefix)
            .and_then(|name| name.strip_suffix(suffix));
        inside
            .and_then(|inside| {
                middle
                    .split('*')
                    .try_fold(inside, |rest, part| Some(rest.split_once(part)?.1))
            })
            .is_some()
    }

    /// The one name that it matches, if it has no `*`.
    pub fn literal(&self) -> Option<&str> {
        (!self.0.contains('*')).then_some(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_text() {
        let matches = |glob: &str, name| Glob(glob.into()).matches(name);
        assert!(matches("web-*", "web-0") && matches("*", "") && matches("a*b*c", "a-b-b-c"));
        assert!(!matches("web", "web-0") && !matches("a*a", "a") && !matches("a*b*c", "a-c"));
    }
}
