//! Writes YAML for people to edit: what is short goes on one line, and so does each step.

use serde_json::Value;

const WIDTH: usize = 110;

pub fn print(documents: &[Value]) -> String {
    let mut out = String::new();
    for document in documents {
        if !out.is_empty() {
            out.push_str("---\n");
        }
        block(&mut out, document, 0, "");
    }
    out
}

/// Writes a value whose first line is already indented. `key` is the one that it stands under.
fn block(out: &mut String, value: &Value, indent: usize, key: &str) {
    let margin = |out: &mut String, position| {
        out.extend(std::iter::repeat_n(
            ' ',
            if position == 0 { 0 } else { indent },
        ))
    };
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            for (position, (key, value)) in fields.iter().enumerate() {
                margin(out, position);
                out.push_str(&scalar(key));
                let room = if is_steps(key) || key == "spec" {
                    0
                } else {
                    WIDTH.saturating_sub(indent + key.len() + 2)
                };
                if let Some(line) = one_line(value, room) {
                    out.extend([": ", &line, "\n"]);
                } else {
                    out.extend([":\n", &" ".repeat(indent + 2)]);
                    block(out, value, indent + 2, key);
                }
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for (position, item) in items.iter().enumerate() {
                margin(out, position);
                let is_step = is_steps(key) && item.get("manifest").is_none();
                let room = if is_step {
                    usize::MAX
                } else {
                    WIDTH.saturating_sub(indent + 2)
                };
                out.push_str("- ");
                match one_line(item, room).filter(|_| key != "variants") {
                    Some(line) => out.extend([&line, "\n"]),
                    None => block(out, item, indent + 2, ""),
                }
            }
        }
        _ => out.extend([&one_line(value, usize::MAX).unwrap_or_default(), "\n"]),
    }
}

fn is_steps(key: &str) -> bool {
    matches!(key, "timeline" | "addSteps")
}

/// The value in flow style, if that fits in `room` or is the only way to write it.
fn one_line(value: &Value, room: usize) -> Option<String> {
    let (open, close, parts): (_, _, Box<dyn Iterator<Item = (String, &Value)>>) = match value {
        Value::Object(fields) => (
            '{',
            '}',
            Box::new(
                fields
                    .iter()
                    .map(|(key, value)| (scalar(key) + ": ", value)),
            ),
        ),
        Value::Array(items) => (
            '[',
            ']',
            Box::new(items.iter().map(|item| (String::new(), item))),
        ),
        Value::String(text) => return Some(scalar(text)),
        other => return Some(other.to_string()),
    };
    let mut line = String::from(open);
    for (position, (before, value)) in parts.enumerate() {
        let part = one_line(value, room.checked_sub(line.len())?)?;
        line.extend([if position == 0 { "" } else { ", " }, &before, &part]);
        if line.len() >= room {
            return None;
        }
    }
    line.push(close);
    Some(line)
}

/// Quotes whatever any YAML reader might take for something other than this text.
fn scalar(text: &str) -> String {
    const WORDS: [&str; 9] = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"];
    let is_duration =
        text.starts_with(|c: char| c.is_ascii_digit()) && text.ends_with(['s', 'm', 'h']);
    let is_plain = (text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/') || is_duration)
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_./*=~ ".contains(c))
        && !text.ends_with(' ')
        && !WORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_plain {
        return text.to_owned();
    }
    let escaped = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".to_owned(),
        _ if super::error::is_harmful(c) || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}') => {
            format!("\\u{:04x}", c as u32)
        }
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::yaml::{File, from_json, parse};

    fn values() -> impl Strategy<Value = Value> {
        let text = || {
            prop_oneof![
                any::<String>(),
                "[-a0-9 .:#<~\n\t\\x00\\x7f\\x85]{0,6}",
                Just("no".to_owned()),
                Just("<<".to_owned())
            ]
        };
        let leaf = prop_oneof![
            text().prop_map(Value::from),
            any::<i64>().prop_map(Value::from),
            any::<bool>().prop_map(Value::from),
            Just(Value::Null)
        ];
        leaf.prop_recursive(4, 40, 6, move |inner| {
            let items = prop::collection::vec(inner.clone(), 0..6).prop_map(Value::from);
            prop_oneof![
                items,
                prop::collection::vec((text(), inner), 0..6).prop_map(Value::from_iter)
            ]
        })
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(400))]

        #[test]
        fn what_is_printed_or_built_reads_back_the_same(value in values()) {
            let document = json!({"spec": value});
            let read = parse(&File::new("printed", print(std::slice::from_ref(&document)))).unwrap();
            let built = from_json("built", &document);
            prop_assert_eq!(built.fingerprint(), read[0].fingerprint());
            prop_assert_eq!([read[0].to_json(), built.to_json()], [document.clone(), document]);
        }
    }

    #[test]
    fn each_step_has_a_line() {
        let document = json!({"spec": {"kubernetes": "1.20", "timeline": [{"at": "2m", "do": "drain", "node": "${node}"}]}});
        assert_eq!(
            print(&[document]),
            "spec:\n  kubernetes: \"1.20\"\n  timeline:\n    - {at: 2m, do: drain, node: \"${node}\"}\n"
        );
    }
}
