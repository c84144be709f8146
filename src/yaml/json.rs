//! Builds a tree from data that the program has made, without printing and parsing it.

use std::fmt::Write;
use std::sync::Arc;

use serde_json::Value as Json;

use super::node::Value;
use super::{File, Node};

/// `name` is what errors call it.
pub fn from_json(name: &str, json: &Json) -> Node {
    let mut text = String::new();
    write_lines(json, &mut text);
    build(json, &File::new(name, text), &mut 0)
}

/// A line for each value, which gives it a place of its own. A number or a flag is told from text by
/// standing unquoted there. Every other line is empty, so that no error can quote a text.
fn write_lines(json: &Json, text: &mut String) {
    if let Json::Bool(_) | Json::Number(_) = json {
        write!(text, "{json}").expect("a String takes any text");
    }
    text.push('\n');
    match json {
        Json::Array(items) => items.iter().for_each(|item| write_lines(item, text)),
        Json::Object(fields) => fields.values().for_each(|value| write_lines(value, text)),
        _ => {}
    }
}

/// `next` is where the next line starts.
fn build(json: &Json, file: &Arc<File>, next: &mut u32) -> Node {
    let start = *next;
    let line = file.text[start as usize..].bytes();
    let end = start + line.take_while(|&byte| byte != b'\n').count() as u32;
    *next = end + 1;
    let value = match json {
        Json::Null => Value::Null,
        Json::Bool(_) | Json::Number(_) => Value::Plain,
        Json::String(text) => Value::Text(text.as_str().into()),
        Json::Array(items) => {
            Value::List(items.iter().map(|item| build(item, file, next)).collect())
        }
        Json::Object(fields) => {
            let entry = |(key, value): (&String, _)| {
                let value = build(value, file, next);
                (value.with_text(key), value)
            };
            Value::Map(fields.iter().map(entry).collect())
        }
    };
    Node {
        file: file.clone(),
        start,
        end,
        value,
    }
}
