//! What is wrong with an input: where, why, and what to do about it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::{File, Node};

/// The bytes of a long line that a snippet shows on each side of the mistake.
const CONTEXT_BYTES: usize = 100;
/// A message quotes the input, which may be of any length.
const MESSAGE_BYTES_MAX: usize = 2000;
const WARNINGS_SHOWN_MAX: usize = 50;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Bad input. It prints as `file:line:column: problem; remedy`, then the line in question.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    /// An error that has no place in a file, such as one in a flag.
    pub fn new(message: impl fmt::Display) -> Self {
        Self(one_line(&message.to_string()))
    }

    pub(super) fn at(file: &File, span: Range<usize>, message: impl fmt::Display) -> Self {
        let (number, line) = file.line_at(span.start);
        let column = file.text[line.start..span.start].chars().count() + 1;
        let heading = one_line(&format!("{}:{number}:{column}: {message}", file.name));
        Self(match snippet(file, number, line, span) {
            Some(snippet) => format!("{heading}\n{snippet}"),
            None => heading,
        })
    }
}

/// The same as `Display`, so that a `main` or a test that fails shows the snippet.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

fn snippet(file: &File, number: usize, line: Range<usize>, span: Range<usize>) -> Option<String> {
    let hidden: &[_] = match file.hidden.get() {
        Some(hidden) => hidden,
        None if may_hold_secrets(&file.text, line.start) => return None,
        None => &[],
    };
    let start = file
        .text
        .ceil_char_boundary(span.start.saturating_sub(CONTEXT_BYTES).max(line.start));
    let end = file
        .text
        .floor_char_boundary((span.start + CONTEXT_BYTES).min(line.end));
    let hidden: Vec<_> = hidden
        .iter()
        .filter(|range| range.start < end && start < range.end)
        .collect();
    let mut shown = String::new();
    for (at, c) in file.text[start..end].char_indices() {
        let is_hidden = hidden.iter().any(|range| range.contains(&(start + at)));
        // Each stand-in is as long as what it replaces, so that the span still fits.
        match c {
            _ if is_hidden => shown.push_str(&"*".repeat(c.len_utf8())),
            _ if c != '\t' && is_harmful(c) => shown.push_str(&"?".repeat(c.len_utf8())),
            _ => shown.push(c),
        }
    }
    let mark = AnnotationKind::Primary.span(span.start.min(end) - start..span.end.min(end) - start);
    let group = Group::with_level(Level::ERROR)
        .element(Snippet::source(&shown).line_start(number).annotation(mark));
    (!shown.trim().is_empty()).then(|| Renderer::plain().render(&[group]))
}

/// In a file that does not parse, only the text of the document can tell.
fn may_hold_secrets(text: &str, offset: usize) -> bool {
    let document = document_at(text, offset)
        .to_ascii_lowercase()
        .replace("metadata", "");
    let has_any = |words: &[&str]| words.iter().any(|word| document.contains(word));
    has_any(&["secret", "configmap", "data:", "data\""]) || !has_any(&["kind", "set"])
}

pub(super) fn is_in_secret(text: &str, offset: usize) -> bool {
    let document = document_at(text, offset).replace(['"', '\'', ' '], "");
    document.contains("kind:Secret")
}

fn document_at(text: &str, offset: usize) -> &str {
    let start = text[..offset].rfind("\n---").unwrap_or(0);
    let end = text[offset..]
        .find("\n---")
        .map_or(text.len(), |length| offset + length);
    &text[start..end]
}

fn one_line(text: &str) -> String {
    if text.len() <= MESSAGE_BYTES_MAX {
        return harmless(text).into_owned();
    }
    let head = &text[..text.floor_char_boundary(MESSAGE_BYTES_MAX / 8)];
    let tail = &text[text.ceil_char_boundary(text.len() - MESSAGE_BYTES_MAX / 8)..];
    format!("{} ... {}", harmless(head), harmless(tail))
}

pub(super) fn is_harmful(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with everything escaped that could steer a terminal or break a line.
pub fn harmless(text: &str) -> Cow<'_, str> {
    if !text.contains(is_harmful) {
        return text.into();
    }
    text.chars()
        .map(|c| {
            if is_harmful(c) {
                c.escape_default().to_string()
            } else {
                c.into()
            }
        })
        .collect()
}

/// The candidate that `word` is most likely a slip for.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |text: &str| text.to_lowercase().replace(['_', '-'], "");
    let word = plain(word);
    let slips_max = (word.len() / 4).clamp(1, 3);
    let distances = candidates.into_iter().filter_map(|candidate| {
        let other = plain(candidate);
        let is_near = other.len().abs_diff(word.len()) <= slips_max;
        is_near.then(|| (strsim::osa_distance(&word, &other), candidate))
    });
    distances
        .filter(|&(distance, _)| distance <= slips_max)
        .min_by_key(|pair| pair.0)
        .map(|pair| pair.1)
}

/// Says that `word` is no `noun`, and what would be one.
pub fn unknown<'a>(
    noun: &str,
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> String {
    const LISTED_MAX: usize = 30;
    let candidates: Vec<_> = candidates.into_iter().collect();
    let lower = word.to_lowercase();
    let has_word = |candidate: &&str| lower.len() >= 4 && candidate.to_lowercase().contains(&lower);
    let guess = closest(word, candidates.iter().copied())
        .or_else(|| candidates.iter().copied().find(has_word));
    let remedy = match (guess, candidates.len()) {
        (Some(guess), _) => format!("did you mean `{guess}`?"),
        (None, 0) => "there are none".to_owned(),
        (None, ..=LISTED_MAX) => format!("use one of {}", candidates.join(", ")),
        (None, count) => format!("there are {count}, such as {}", candidates[..8].join(", ")),
    };
    format!("unknown {noun} `{word}`; {remedy}")
}

/// What was read but may not mean what its author thinks. Equal messages are told once.
#[derive(Clone, Debug, Default)]
pub struct Warnings {
    /// Each message with its places, and how often it came.
    entries: Vec<(Vec<Node>, String, usize)>,
    positions: BTreeMap<String, usize>,
    /// The positions of those that can change no verdict.
    remarks: Vec<usize>,
}

impl Warnings {
    pub fn add(&mut self, place: &Node, message: impl Into<String>) {
        self.push(Some(place), message.into());
    }

    pub fn add_general(&mut self, message: impl Into<String>) {
        self.push(None, message.into());
    }

    /// A warning that leaves no doubt about what a run shows.
    pub fn add_remark(&mut self, message: String) {
        self.add_general(message.clone());
        self.remarks.push(self.positions[&message]);
    }

    /// All but the remarks, each with its places.
    pub fn doubts(&self) -> impl Iterator<Item = (&[Node], String)> {
        let doubts = self
            .entries
            .iter()
            .enumerate()
            .filter(|(position, _)| !self.remarks.contains(position));
        doubts.map(|(_, (places, message, _))| (&places[..], one_line(message)))
    }

    fn push(&mut self, place: Option<&Node>, message: String) {
        let position = *self
            .positions
            .entry(message.clone())
            .or_insert(self.entries.len());
        if position == self.entries.len() {
            self.entries.push((Vec::new(), message, 0));
        }
        self.entries[position].0.extend(place.cloned());
        self.entries[position].2 += 1;
    }

    pub fn lines(&self) -> Vec<String> {
        let line = |(places, message, count): &(Vec<Node>, String, usize)| {
            let place = places
                .first()
                .map(|node| node.place() + ": ")
                .unwrap_or_default();
            let others = if *count > 1 {
                format!(" ({count} times)")
            } else {
                String::new()
            };
            one_line(&format!("{place}{message}{others}"))
        };
        let left_out = self
            .entries
            .len()
            .checked_sub(WARNINGS_SHOWN_MAX)
            .filter(|&count| count > 0);
        let lines = self.entries.iter().take(WARNINGS_SHOWN_MAX).map(line);
        lines
            .chain(left_out.map(|count| format!("{count} more warnings are not shown")))
            .collect()
    }
}
