//! `volsim settings`: every setting with its value, meaning and source.

use std::ffi::OsString;
use std::io::Write;

use clap::Args;
use serde_json::{Value, json};

use super::flags::{SettingFlags, SharedFlags};
use super::output::harmless;
use super::{Failure, TextOrJson};
use crate::model::settings::{Definition, Layered, Release, Settings};
use crate::scenario::{Error, Scenario};

const NO_SCENARIO: &str = "{apiVersion: volsim/v1, kind: Scenario}";

#[derive(Debug, Args)]
pub(super) struct Command {
    /// Show the control plane's settings in this scenario
    #[arg(value_name = "SCENARIO")]
    scenario: Vec<OsString>,
    /// One of that scenario's variants
    #[arg(long, value_name = "NAME", requires = "scenario")]
    variant: Option<String>,
    /// Show only what differs between two releases
    #[arg(long, num_args = 2, value_names = ["FROM", "TO"], conflicts_with = "kubernetes", action = clap::ArgAction::Set)]
    diff: Vec<Release>,
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    #[command(flatten)]
    flags: SettingFlags,
}

impl Command {
    pub(super) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let scenario = if self.scenario.is_empty() {
            Scenario::parse("settings", NO_SCENARIO)?
        } else {
            Scenario::load(&self.scenario)?
        };
        let layered = |release: Option<&Release>| -> Result<Layered, Error> {
            let mut flags = SharedFlags {
                variant: self.variant.clone(),
                settings: self.flags.clone(),
                ..SharedFlags::default()
            };
            flags.settings.kubernetes = release
                .map(Release::to_string)
                .or(flags.settings.kubernetes);
            Ok(flags.resolve(&scenario)?.settings().clone())
        };
        let now = layered(self.diff.last())?;
        let before = self
            .diff
            .first()
            .map(|release| layered(Some(release)))
            .transpose()?;
        let rows: Vec<_> = Definition::all()
            .iter()
            .filter_map(|definition| row(definition, &now, before.as_ref()))
            .collect();
        if self.format == TextOrJson::Json {
            let mut document = json!({"formatVersion": 1, "kubernetes": now.release.to_string(), "settings": rows});
            if let Some(before) = &before {
                document["comparedWith"] = before.release.to_string().into();
            }
            return Ok(writeln!(out, "{document:#}")?);
        }
        match before {
            Some(before) => writeln!(
                out,
                "Settings that differ from Kubernetes {} to {}: {}",
                before.release,
                now.release,
                rows.len()
            )?,
            None => writeln!(out, "Settings for Kubernetes {}", now.release)?,
        }
        for row in &rows {
            let text = |key: &str| {
                row[key]
                    .as_str()
                    .map_or_else(|| row[key].to_string(), |text| harmless(text).into_owned())
            };
            let was = row
                .get("was")
                .map(|_| text("was") + " -> ")
                .unwrap_or_default();
            writeln!(
                out,
                "\n{} = {was}{}  ({})",
                text("key"),
                text("value"),
                text("origin")
            )?;
            writeln!(
                out,
                "    {}\n    Source: {}",
                text("meaning"),
                text("source")
            )?;
        }
        Ok(())
    }
}

/// None if the value was the same `before`.
fn row(definition: &Definition, now: &Layered, before: Option<&Layered>) -> Option<Value> {
    let key = definition.key.as_str();
    let (_, shape) = Settings::keys().find(|(other, _)| *other == key)?;
    let (value, assignment) = (now.settings.get(key)?, now.assignment(key));
    let origin = match (assignment, definition.change_in(now.release)) {
        (Some(assignment), _) => assignment.origin.clone(),
        (None, Some(change)) if change.release > now.release => {
            format!("backported from {}", change.release)
        }
        (None, Some(change)) => format!("since {}", change.release),
        (None, None) => definition
            .changes
            .first()
            .map_or("in every release".to_owned(), |next| {
                format!("before {}", next.release)
            }),
    };
    let source = assignment
        .and_then(|assignment| assignment.basis.as_ref())
        .unwrap_or(&definition.source);
    let mut row = json!({"key": key, "value": shape.to_json(&value), "origin": origin, "meaning": definition.means, "source": source});
    if let Some(before) = before {
        row["was"] = shape.to_json(&before.settings.get(key).filter(|was| *was != value)?);
    }
    Some(row)
}
