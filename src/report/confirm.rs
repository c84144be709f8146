//! Real beside simulated, as text and as JSON.

use std::io;

use serde_json::{Value, json};

use super::json::FORMAT_VERSION;
use super::page::{Ink, Page};
use crate::analysis::explain::words::counted;
use crate::study::confirm::{Comparison, Confirmation, Difference, Line, SLACK, Section, Verdict};

/// As wide as the longest verdict, and a gap.
const MARGIN: usize = 14;

pub fn text(page: &mut Page, confirmation: &Confirmation) -> io::Result<()> {
    let ink = match confirmation.verdict {
        Verdict::Agrees => Ink::Green,
        Verdict::Differs => Ink::Red,
        Verdict::Unsupported | Verdict::Inconclusive => Ink::Bold,
    };
    let verdict = format!("{:MARGIN$}", confirmation.verdict.name());
    page.item(
        ink,
        &verdict,
        &format!("{}/{}", confirmation.scenario, confirmation.variant),
    )?;
    let margin = " ".repeat(MARGIN);
    let tallies = confirmation.runs.iter().map(tally);
    for line in tallies.chain(confirmation.reasons.iter().cloned()) {
        page.item(Ink::Plain, &margin, &line)?;
    }
    if let Some(file) = &confirmation.file {
        page.item(
            Ink::Plain,
            &margin,
            &format!("written to {}", file.display()),
        )?;
    }
    if let Some(run) = confirmation.deciding_run() {
        for warning in &run.recording.warnings {
            page.item(Ink::Plain, &margin, &format!("in the real run, {warning}"))?;
        }
        table(page, run)?;
    }
    page.line(Ink::Plain, "")
}

/// Such as `3 scenarios: agrees 2, differs 1`.
pub fn summary(confirmations: &[Confirmation]) -> String {
    let mut parts = Vec::new();
    for verdict in Verdict::ALL {
        let count = confirmations
            .iter()
            .filter(|one| one.verdict == verdict)
            .count();
        if count > 0 {
            parts.push(format!("{} {count}", verdict.name()));
        }
    }
    format!(
        "{}: {}",
        counted(confirmations.len(), "scenario"),
        parts.join(", ")
    )
}

pub fn json(confirmations: &[Confirmation]) -> Value {
    let run = |run: &Comparison| {
        json!({
            "kubernetes": run.recording.kubernetes, "starved": run.recording.starved,
            "warnings": run.recording.warnings, "seeds": run.seeds, "seedsAgreeing": run.seeds_agreeing,
            "seedsAgreeingInEvents": run.seeds_agreeing_in_events,
            "eventDifferences": run.event_differences.iter().map(sentence).collect::<Value>(),
            "distinctOutcomes": run.distinct_outcomes, "nearestSeed": run.seed,
        })
    };
    let result = |one: &Confirmation| {
        let differences = one
            .deciding_run()
            .into_iter()
            .flat_map(|run| &run.differences);
        json!({
            "scenario": one.scenario, "variant": one.variant, "verdict": one.verdict.name(),
            "differences": differences.map(sentence).collect::<Value>(),
            "file": one.file.as_ref().map(|file| file.display().to_string()),
            "reasons": one.reasons, "runs": one.runs.iter().map(run).collect::<Value>(),
        })
    };
    json!({"formatVersion": FORMAT_VERSION, "results": confirmations.iter().map(result).collect::<Value>()})
}

fn tally(run: &Comparison) -> String {
    let events = match run.seeds_agreeing_in_events {
        Some(count) if run.agrees() => format!(", {count} with its events too"),
        _ => String::new(),
    };
    format!(
        "{} of {} give what Kubernetes {} did{events}; the model allows {}",
        run.seeds_agreeing,
        counted(run.seeds, "seed"),
        run.recording.kubernetes,
        counted(run.distinct_outcomes, "outcome"),
    )
}

fn table(page: &mut Page, run: &Comparison) -> io::Result<()> {
    let sections = run.real.sections(&run.simulated);
    let rows = |section| run.real.rows(&run.simulated, section);
    let all = sections.iter().flat_map(|section| rows(section));
    let width = all
        .map(|(real, _)| cell(real).chars().count())
        .max()
        .unwrap_or(0)
        .max(4);
    let nearest = if run.agrees() { "" } else { ", the nearest" };
    page.heading(&format!(
        "    {:width$}   simulated (seed {}{nearest})",
        "real", run.seed
    ))?;
    for &section in &sections {
        page.line(Ink::Bold, &format!("  {}", title(section)))?;
        let mut differences = run.differences.iter().chain(&run.event_differences);
        let marked = differences
            .find(|one| one.section == *section)
            .map(|one| one.row);
        let (ink, mark) = if section.is_of_events() {
            (Ink::Bold, '~')
        } else {
            (Ink::Red, '>')
        };
        for (index, (real, simulated)) in rows(section).into_iter().enumerate() {
            let line = format!("{:width$}   {}", cell(real), cell(simulated));
            if marked == Some(index) {
                page.line(ink, &format!("  {mark} {line}"))?;
            } else {
                page.line(Ink::Plain, &format!("    {line}"))?;
            }
        }
    }
    if let Some(first) = run.differences.first() {
        page.line(Ink::Plain, "")?;
        page.item(Ink::Red, "  > ", &sentence(first))?;
    } else if let Some(first) = run.event_differences.first() {
        page.line(Ink::Plain, "")?;
        page.item(
            Ink::Bold,
            "  ~ ",
            &format!("{}. Events decide no verdict", sentence(first)),
        )?;
    }
    Ok(())
}

fn cell(line: Option<&Line>) -> String {
    match line {
        None => "-".to_owned(),
        Some(Line { text, at: None, .. }) => text.clone(),
        Some(Line {
            text, at: Some(at), ..
        }) => format!("{at:5.1}s {text}"),
    }
}

fn title(section: &Section) -> String {
    let state = match section {
        Section::Calls(volume) => return format!("calls on {volume}"),
        Section::Starts(pod) => return format!("containers of {pod}"),
        Section::Warnings => return "warning events".to_owned(),
        Section::Pods => "pods",
        Section::Mounts => "mounts",
        Section::Attached => "attached disks",
        Section::VolumeAttachments => "VolumeAttachments",
        Section::VolumesInUse => "volumesInUse",
        Section::VolumesAttached => "volumesAttached",
    };
    format!("{state} at the end")
}

fn sentence(difference: &Difference) -> String {
    let quote = |line: &Option<Line>| match line {
        None => "nothing".to_owned(),
        Some(line) => format!("`{}`", cell(Some(line)).trim_start()),
    };
    let Difference {
        section,
        real,
        simulated,
        ..
    } = difference;
    let sentence = format!(
        "{}: real has {}, simulated has {}",
        title(section),
        quote(real),
        quote(simulated)
    );
    if let (Some(real), Some(simulated)) = (real, simulated)
        && real.text == simulated.text
    {
        return format!("{sentence}, more than {SLACK}s apart");
    }
    sentence
}
