//! Runs a trace's scenario again, and compares the two record by record.

use std::io::{self, BufRead, Read};

use serde_json::Value;

use super::migration::{FIRST_WITH_COMMENTARY, WithoutCommentary, as_first_model};
use super::trace::{self, FORMAT_VERSION, Header};
use crate::model::record::{Catalog, Record, Sink};
use crate::scenario::{BASE, Overrides, Scenario};
use crate::simulation::{self, Limit, Mode};

/// The header holds a whole scenario, and is the longest line.
const LINE_MAX: u64 = crate::yaml::BYTES_MAX as u64;

#[derive(Debug)]
pub struct Replay {
    /// Without its scenario.
    pub header: Header,
    pub scenario: String,
    /// This run's.
    pub digest: String,
    pub difference: Option<Difference>,
    pub limit: Option<Limit>,
}

/// The first record that differs. One side is None if it has ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub record: u64,
    pub recorded: Option<Value>,
    pub replayed: Option<Value>,
}

/// Why a file is no whole trace.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}: {message}")]
pub struct TraceError {
    pub line: u64,
    pub message: String,
}

impl Replay {
    pub fn new(input: impl BufRead) -> Result<Self, TraceError> {
        let mut lines = Lines {
            input,
            number: 0,
            text: Vec::new(),
        };
        let mut header = lines.header()?;
        if !header.policies.is_empty() {
            return Err(lines.error(format!("the run had a policy in Rust ({}), which no trace holds; write the trace again with that program, and compare the digests", header.policies.join(", "))));
        }
        let unusable = |error| lines.error(format!("the header's scenario cannot be run: {error}"));
        let scenario =
            Scenario::from_documents(&std::mem::take(&mut header.scenario)).map_err(unusable)?;
        let mut resolved = scenario
            .resolve(BASE, &Overrides::default())
            .map_err(unusable)?;
        if header.model_version < FIRST_WITH_COMMENTARY {
            resolved = scenario
                .resolve(BASE, &as_first_model(&resolved.plan.settings))
                .map_err(unusable)?;
        }
        let mut comparison = Comparison {
            lines,
            last_id: 0,
            compared: 0,
            outcome: Ok(None),
        };
        let mode = Mode {
            seed: header.seed,
            poll: false,
        };
        let mut migrated = WithoutCommentary::new(&mut comparison);
        let (finished, digest) = if header.model_version < FIRST_WITH_COMMENTARY {
            (
                simulation::run(&resolved.plan, mode, &mut migrated),
                migrated.digest(),
            )
        } else {
            let finished = simulation::run(&resolved.plan, mode, &mut comparison);
            let digest = finished.digest();
            (finished, digest)
        };
        let difference = comparison.finish(header.records)?;
        let (digest, limit) = (digest.to_string(), finished.limit);
        Ok(Self {
            header,
            scenario: resolved.name,
            digest,
            difference,
            limit,
        })
    }

    pub fn is_identical(&self) -> bool {
        self.difference.is_none() && self.digest == self.header.digest
    }
}

impl Difference {
    /// The fields whose values differ.
    pub fn fields(&self) -> Vec<&str> {
        let (Some(Value::Object(one)), Some(Value::Object(other))) =
            (&self.recorded, &self.replayed)
        else {
            return Vec::new();
        };
        // An editor may respell a number, or drop a null.
        let differs =
            |key: &&str| match [one, other].map(|side| side.get(*key).unwrap_or(&Value::Null)) {
                [Value::Number(a), Value::Number(b)] => a
                    .as_f64()
                    .zip(b.as_f64())
                    .is_none_or(|(a, b)| (a - b).abs() > 5e-10),
                [a, b] => a != b,
            };
        let only_recorded = one.keys().filter(|key| !other.contains_key(*key));
        other
            .keys()
            .chain(only_recorded)
            .map(String::as_str)
            .filter(differs)
            .collect()
    }
}

struct Comparison<R> {
    lines: Lines<R>,
    /// The id of the last record that was read.
    last_id: u64,
    compared: u64,
    outcome: Result<Option<Difference>, TraceError>,
}

impl<R: BufRead> Sink for Comparison<R> {
    fn accept(&mut self, record: &Record, catalog: &Catalog) {
        if self.outcome == Ok(None) {
            self.outcome = self.compare(&trace::line(record, catalog));
        }
    }
}

impl<R: BufRead> Comparison<R> {
    fn compare(&mut self, replayed: &str) -> Result<Option<Difference>, TraceError> {
        self.compared += 1;
        let has_line = self.lines.advance()?;
        if has_line && self.lines.line() == replayed.as_bytes() {
            self.last_id = self.compared;
            return Ok(None);
        }
        let recorded = has_line.then(|| self.record()).transpose()?;
        let difference = Difference {
            record: self.compared,
            recorded,
            replayed: serde_json::from_str(replayed).ok(),
        };
        Ok((!has_line || !difference.fields().is_empty()).then_some(difference))
    }

    /// Reads what is left, since only a whole trace can be said to differ.
    fn finish(mut self, promised: u64) -> Result<Option<Difference>, TraceError> {
        let mut difference = std::mem::replace(&mut self.outcome, Ok(None))?;
        while self.lines.advance()? {
            let recorded = Some(self.record()?);
            difference.get_or_insert(Difference {
                record: self.compared + 1,
                recorded,
                replayed: None,
            });
        }
        let has_ended_early = difference
            .as_ref()
            .is_some_and(|difference| difference.recorded.is_none());
        if self.last_id < promised && (has_ended_early || self.lines.number <= promised) {
            return Err(self.lines.error(format!(
                "the trace is truncated: it ends after record {} of {promised}; copy or write it again",
                self.last_id
            )));
        }
        Ok(difference)
    }

    fn record(&mut self) -> Result<Value, TraceError> {
        let record = self.lines.parse()?;
        let id = record.get("id").and_then(Value::as_u64);
        self.last_id = id.ok_or_else(|| {
            self.lines
                .error("this is no record, since it has no `id`; remove the line")
        })?;
        Ok(record)
    }
}

struct Lines<R> {
    input: R,
    number: u64,
    text: Vec<u8>,
}

impl<R: BufRead> Lines<R> {
    fn header(&mut self) -> Result<Header, TraceError> {
        const REMEDY: &str = "give a file that `volsim run --trace` wrote";
        if !self.advance()? {
            return Err(self.error(format!("the file is empty; {REMEDY}")));
        }
        if matches!(
            self.line(),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, b'{', ..] | [b'{', 0, ..]
        ) {
            return Err(self.error("the file is in UTF-16; save it as UTF-8"));
        }
        let is_like_one = self.line().starts_with(b"{") && self.line().len() > 1;
        let value = is_like_one
            .then(|| self.parse())
            .transpose()?
            .unwrap_or_default();
        match value.get("formatVersion").and_then(Value::as_u64) {
            Some(FORMAT_VERSION) => serde_json::from_value(value)
                .map_err(|error| self.error(format!("this is no trace's header ({error}); {REMEDY}"))),
            Some(version) if version > FORMAT_VERSION => Err(self.error(format!(
                "the trace has formatVersion {version}, which is newer than the {FORMAT_VERSION} that this volsim \
                 reads; upgrade volsim"
            ))),
            _ => Err(self.error(format!("this is no trace: its first line has no valid `formatVersion`; {REMEDY}"))),
        }
    }

    /// Reads the next line that is not blank. It is false at the end.
    fn advance(&mut self) -> Result<bool, TraceError> {
        loop {
            self.text.clear();
            let length = self
                .input
                .by_ref()
                .take(LINE_MAX + 1)
                .read_until(b'\n', &mut self.text);
            let unreadable =
                |error: io::Error| self.error(format!("{error}; give the path of a readable file"));
            match length.map_err(unreadable)? as u64 {
                0 => return Ok(false),
                length if length > LINE_MAX => {
                    return Err(self.error(format!(
                        "a line is over {} MiB; this is no trace",
                        LINE_MAX >> 20
                    )));
                }
                _ => self.number += 1,
            }
            if !self.line().is_empty() {
                return Ok(true);
            }
        }
    }

    fn line(&self) -> &[u8] {
        self.text
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(&self.text)
            .trim_ascii()
    }

    fn parse(&self) -> Result<Value, TraceError> {
        serde_json::from_slice(self.line()).map_err(|error| match error.is_eof() {
            true => self
                .error("the trace is truncated in the middle of this line; copy or write it again"),
            false => self.error(format!(
                "this line is not valid JSON at column {}; undo the edit, or write the trace again",
                error.column()
            )),
        })
    }

    fn error(&self, message: impl Into<String>) -> TraceError {
        TraceError {
            line: self.number.max(1),
            message: message.into(),
        }
    }
}
