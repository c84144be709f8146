//! What `check` found, for people, for programs, and in the two formats that pipelines show.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::json::FORMAT_VERSION;
use super::page::{Ink, Page};
use crate::analysis::explain::words::{counted, one_line};
use crate::scenario::{DOUBT, Doubt, Place};
use crate::study::check::{Checked, Unmet};
use crate::yaml::harmless;

/// One variant's result.
pub struct Case {
    pub checked: Checked,
    /// For each unmet expectation, the command that shows it.
    pub commands: Vec<String>,
}

pub struct Report {
    pub cases: Vec<Case>,
    pub doubts: Vec<Doubt>,
    pub is_strict: bool,
    pub seeds: u64,
}

impl Case {
    fn name(&self) -> String {
        format!("{}/{}", self.checked.scenario, self.checked.variant)
    }

    fn unmet(&self) -> impl Iterator<Item = (&Unmet, &String)> {
        self.checked.unmet.iter().zip(&self.commands)
    }

    /// Without what an earlier stage has shown.
    fn news(&self) -> impl Iterator<Item = (&Unmet, &String)> {
        self.unmet().filter(|(unmet, _)| unmet.told_under.is_none())
    }

    fn has_new_failure(&self) -> bool {
        self.news().any(|(unmet, _)| !unmet.is_accepted())
    }

    fn headline(&self, unmet: &Unmet) -> String {
        let culprit = unmet
            .hazard
            .as_ref()
            .and_then(|hazard| hazard.culprit.as_ref());
        let whose = culprit
            .map(|culprit| format!("{}: {}: ", culprit.place, culprit.name()))
            .unwrap_or_default();
        let accepted = if unmet.is_accepted() {
            ", which is accepted"
        } else {
            ""
        };
        format!(
            "{whose}{} (on {} of {}){accepted}",
            unmet.message,
            unmet.seeds,
            counted(self.checked.seeds, "seed")
        )
    }

    fn lines(&self, unmet: &Unmet, command: &str) -> Vec<String> {
        [self.headline(unmet)]
            .into_iter()
            .chain(details(unmet))
            .chain([command.to_owned()])
            .collect()
    }

    pub fn write_text(&self, page: &mut Page<'_>) -> io::Result<()> {
        let earlier = self
            .unmet()
            .find(|(unmet, _)| !unmet.is_accepted())
            .and_then(|(unmet, _)| unmet.told_under.as_ref());
        match earlier {
            _ if self.has_new_failure() => page.item(Ink::Red, "FAIL  ", &self.name())?,
            Some(stage) => page.item(
                Ink::Plain,
                "same  ",
                &format!("{}, as under {stage}", self.name()),
            )?,
            None => page.item(Ink::Green, "ok    ", &self.name())?,
        }
        for (unmet, command) in self.news() {
            page.line(Ink::Plain, &format!("      {}", self.headline(unmet)))?;
            if !unmet.is_accepted() {
                details(unmet).try_for_each(|line| page.item(Ink::Plain, "        ", &line))?;
                page.line(Ink::Plain, &format!("        {command}"))?;
            }
        }
        Ok(())
    }

    fn to_json(&self) -> Value {
        let checked = &self.checked;
        let unmet = self.unmet().map(|(unmet, command)| {
            let (hazard, place) = (unmet.hazard.as_ref(), unmet.place.as_ref());
            json!({
                "message": unmet.message,
                "seed": unmet.first_seed,
                "seeds": unmet.seeds,
                "findings": unmet.findings,
                "command": command,
                "file": place.map(|place| &place.file),
                "line": place.map(|place| place.line),
                "kind": hazard.map(|hazard| hazard.kind),
                "object": hazard.and_then(|hazard| Some(hazard.culprit.as_ref()?.name())),
                "remedy": unmet.remedy,
                "accepted": unmet.is_accepted(),
                "toldUnder": unmet.told_under,
            })
        });
        json!({
            "scenario": checked.scenario, "variant": checked.variant, "passed": checked.has_passed(),
            "firstSeed": checked.first_seed, "seeds": checked.seeds, "seedsFailed": checked.seeds_failed,
            "unmet": unmet.collect::<Value>(), "warnings": checked.warnings,
        })
    }
}

fn details(unmet: &Unmet) -> impl Iterator<Item = String> {
    let remedy = unmet
        .remedy
        .iter()
        .map(|remedy| format!("The drill no longer finds this if you {remedy}."));
    unmet
        .findings
        .iter()
        .map(|finding| one_line(finding))
        .chain(remedy)
}

fn placed(doubt: &Doubt) -> String {
    doubt.place.as_ref().map_or_else(
        || doubt.message.clone(),
        |place| format!("{place}: {}", doubt.message),
    )
}

impl Report {
    fn failing_doubts(&self) -> impl Iterator<Item = &Doubt> {
        self.doubts
            .iter()
            .filter(|doubt| self.is_strict && !doubt.is_accepted)
    }

    pub fn has_passed(&self) -> bool {
        self.failing_doubts().next().is_none()
            && self.cases.iter().all(|case| case.checked.has_passed())
    }

    /// What follows the cases.
    pub fn write_summary(&self, page: &mut Page<'_>) -> io::Result<()> {
        for doubt in self.failing_doubts() {
            page.line(Ink::Red, &format!("FAIL  {}", placed(doubt)))?;
        }
        let (variants, seeds) = (
            counted(self.cases.len(), "variant"),
            counted(self.seeds, "seed"),
        );
        let summary = match self
            .cases
            .iter()
            .filter(|case| !case.checked.has_passed())
            .count()
        {
            0 => format!("{variants} passed, on {seeds} each"),
            failed => format!("{failed} of {variants} failed, on {seeds} each"),
        };
        let open = self
            .doubts
            .iter()
            .filter(|doubt| !doubt.is_accepted)
            .count();
        let doubts = match open {
            0 => String::new(),
            _ if self.is_strict => format!("; --strict fails on {}", counted(open, "warning")),
            _ => format!(
                "; {} could change that, and would fail --strict",
                counted(open, "warning")
            ),
        };
        page.line(Ink::Plain, "")?;
        page.line(Ink::Plain, &(summary + &doubts))
    }

    pub fn to_json(&self) -> Value {
        let doubts = self.doubts.iter().map(|doubt| {
            json!({
                "message": doubt.message,
                "accepted": doubt.is_accepted,
                "file": doubt.place.as_ref().map(|place| &place.file),
                "line": doubt.place.as_ref().map(|place| place.line),
            })
        });
        json!({
            "formatVersion": FORMAT_VERSION, "passed": self.has_passed(),
            "results": self.cases.iter().map(Case::to_json).collect::<Value>(), "doubts": doubts.collect::<Value>(),
        })
    }

    /// SARIF 2.1.0.
    pub fn to_sarif(&self) -> Value {
        let mut results = Vec::new();
        for case in &self.cases {
            for (unmet, command) in case.news() {
                let rule = unmet
                    .hazard
                    .as_ref()
                    .map_or("UnmetExpectation", |hazard| hazard.kind);
                let text = format!("{}: {}", case.name(), case.lines(unmet, command).join("\n"));
                results.push(sarif_result(
                    rule,
                    "error",
                    &text,
                    unmet.place.as_ref(),
                    unmet.is_accepted(),
                ));
            }
        }
        let level = if self.is_strict { "error" } else { "warning" };
        results.extend(self.doubts.iter().map(|doubt| {
            sarif_result(
                DOUBT,
                level,
                &doubt.message,
                doubt.place.as_ref(),
                doubt.is_accepted,
            )
        }));
        let rules: std::collections::BTreeSet<_> = results
            .iter()
            .filter_map(|result| result["ruleId"].as_str())
            .collect();
        let rules: Value = rules.into_iter().map(|id| json!({"id": id})).collect();
        json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
            "runs": [{"tool": {"driver": {"name": "volsim", "version": env!("CARGO_PKG_VERSION"), "rules": rules}}, "results": results}],
        })
    }

    /// A test case for each variant, and one for each warning that fails a strict check.
    pub fn write_junit(&self, out: &mut dyn Write) -> io::Result<()> {
        let failure = |title: &str, text: &str| {
            format!(
                "<failure message=\"{}\">{}</failure>",
                xml(title),
                xml(text)
            )
        };
        let mut tests = Vec::new();
        for case in &self.cases {
            let failing: Vec<_> = case
                .news()
                .filter(|(unmet, _)| !unmet.is_accepted())
                .flat_map(|(unmet, command)| case.lines(unmet, command))
                .collect();
            let body = match failing.first() {
                Some(title) => failure(title, &failing.join("\n")),
                None if case.checked.has_passed() => String::new(),
                None => "<skipped message=\"it fails as an earlier stage does\"/>".to_owned(),
            };
            tests.push((
                case.checked.scenario.as_str(),
                case.checked.variant.clone(),
                body,
            ));
        }
        tests.extend(self.failing_doubts().map(|doubt| {
            (
                "strict",
                placed(doubt),
                failure(&doubt.message, &placed(doubt)),
            )
        }));
        let count = |start| {
            tests
                .iter()
                .filter(|(.., body)| body.starts_with(start))
                .count()
        };
        writeln!(
            out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>"
        )?;
        writeln!(
            out,
            "  <testsuite name=\"volsim\" tests=\"{}\" failures=\"{}\" skipped=\"{}\">",
            tests.len(),
            count("<failure"),
            count("<skipped")
        )?;
        for (class, name, body) in &tests {
            writeln!(
                out,
                "    <testcase classname=\"{}\" name=\"{}\">{body}</testcase>",
                xml(class),
                xml(name)
            )?;
        }
        writeln!(out, "  </testsuite>\n</testsuites>")
    }
}

fn sarif_result(
    rule: &str,
    level: &str,
    text: &str,
    place: Option<&Place>,
    is_accepted: bool,
) -> Value {
    let location = |place: &Place| json!({"physicalLocation": {"artifactLocation": {"uri": uri(&place.file)}, "region": {"startLine": place.line}}});
    // Brackets would make a link of users' text.
    let text = text.replace('[', "\\[").replace(']', "\\]");
    let mut result = json!({"ruleId": rule, "level": level, "message": {"text": text}, "locations": place.map(location).into_iter().collect::<Value>()});
    if is_accepted {
        result["suppressions"] = json!([{"kind": "inSource"}]);
    }
    result
}

fn uri(path: &str) -> String {
    let spelt = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    path.trim_start_matches("./").bytes().map(spelt).collect()
}

fn xml(text: &str) -> String {
    let lines: Vec<_> = text.lines().map(harmless).collect();
    lines
        .join("\n")
        .replace(['\u{fffe}', '\u{ffff}'], "?")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
