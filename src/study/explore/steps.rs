//! Steps as a file has them. A search edits these, so that what it runs is what it writes.

use serde_json::Value;

use crate::engine::Span;

/// The trigger of `step`, and the action of `other`.
pub fn with_action(step: &Value, other: &Value) -> Value {
    let part = |step: &Value, is_trigger: bool| {
        let fields = step.as_object().cloned().unwrap_or_default().into_iter();
        fields.filter(move |(key, _)| {
            matches!(key.as_str(), "at" | "when" | "nth" | "after") == is_trigger
        })
    };
    part(step, true).chain(part(other, false)).collect()
}

pub fn with(fields: &Value, key: &str, value: impl Into<Value>) -> Value {
    let mut fields = fields.clone();
    fields[key] = value.into();
    fields
}

pub fn without(fields: &Value, key: &str) -> Value {
    let fields = fields.as_object().into_iter().flatten();
    fields
        .filter(|(own, _)| *own != key)
        .map(|(key, value)| (key, value.clone()))
        .collect()
}

pub fn span(value: &Value) -> Option<Span> {
    value.as_str()?.parse().ok()
}

/// As a person would write it: `2m`, and not `2m0s`.
pub fn spelt(span: Span) -> String {
    let text = span.to_string();
    text.strip_suffix("m0s")
        .map_or(text.clone(), |start| format!("{start}m"))
}
