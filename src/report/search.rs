//! What a search for failures found, as text.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::wrap::{Breaks, wrap};
use crate::analysis::explain::words::counted;
use crate::study::search::{
    Effort, Extent, Failure, FaultKinds, Found, Reach, Report, Side, Status,
};
use crate::yaml::{self, harmless};

const WIDTH: usize = 110;

pub fn write_text(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let budget = match &report.extent {
        Some(extent) => format!(
            "up to {}, seed {}",
            counted(extent.bounds.deviations, "deviation"),
            report.head.seed
        ),
        None => format!("seeds {}", report.head.seed_range()),
    };
    let head = format!(
        "{} on Kubernetes {}: {budget}, faults: {}",
        report.head.scenario,
        report.head.kubernetes,
        fault_names(report)
    );
    writeln!(out, "{}", harmless(&head))?;
    for (position, failure) in report.failures.iter().enumerate() {
        write_failure(report, position, failure, out)?;
    }
    writeln!(out)?;
    if let Some(extent) = &report.extent {
        write_bounds(extent, out)?;
    }
    for side in &report.variants {
        let who = if report.variants.len() > 1 {
            format!("{}: ", harmless(&side.variant))
        } else {
            String::new()
        };
        if let Some(reach) = &side.coverage {
            write_reach(reach, &who, out)?;
        }
        write_side(report, side, &who, out)?;
    }
    if let [_, other] = &report.variants[..] {
        let count = |status| {
            report
                .failures
                .iter()
                .filter(|own| own.status == Some(status))
                .count()
        };
        let [gone, remaining, new] = [Status::Gone, Status::Remains, Status::New].map(count);
        writeln!(
            out,
            "With {}: {gone} gone, {remaining} remaining, {new} new.",
            harmless(&other.variant)
        )?;
    }
    Ok(())
}

fn write_failure(
    report: &Report,
    position: usize,
    failure: &Failure,
    out: &mut dyn Write,
) -> io::Result<()> {
    let kinds: Vec<_> = failure.kinds.iter().map(|kind| kind.name()).collect();
    let label = failure.status.map(|status| format!("[{}] ", status.name()));
    writeln!(
        out,
        "\n{}. {}{}",
        position + 1,
        label.unwrap_or_default(),
        kinds.join(", ")
    )?;
    let mut row = |label: &str, text: &str| writeln!(out, "   {label:9}{}", harmless(text));
    for (position, decision) in failure.decisions.iter().enumerate() {
        row(
            if position == 0 { "because" } else { "and" },
            decision.text(),
        )?;
    }
    row("finding", &failure.finding)?;
    for Found {
        variant,
        seeds,
        first_seed,
    } in &failure.found
    {
        let side = report.variants.iter().find(|side| side.variant == *variant);
        let with = if report.variants.len() > 1 {
            format!(" with {variant}")
        } else {
            String::new()
        };
        let first = match first_seed {
            None => "; it showed only in shrunk steps".to_owned(),
            Some(_) if report.extent.is_some() => String::new(),
            Some(seed) => format!("; first {seed}"),
        };
        let label = if report.extent.is_some() {
            "runs"
        } else {
            "seeds"
        };
        row(
            label,
            &format!(
                "{seeds} of {}{with}{first}",
                side.map_or(0, |side| side.schedules)
            ),
        )?;
    }
    if failure.steps.is_empty() {
        row("steps", "none: it happens without any fault")?;
    }
    for (position, step) in failure.steps.iter().enumerate() {
        row(if position == 0 { "steps" } else { "" }, &step_line(step))?;
    }
    row(
        "repeats",
        &format!(
            "these steps show it on {} of {} seeds",
            failure.repeats.seeds, failure.repeats.of
        ),
    )?;
    if failure.repeats.of < Effort::FULL.expect_seeds {
        row(
            "",
            "the scenario is large, so they were not simplified, and other seeds may not show it; see --thorough",
        )?;
    }
    failure.file.iter().try_for_each(|path| row("file", path))
}

fn write_bounds(extent: &Extent, out: &mut dyn Write) -> io::Result<()> {
    let bounds = &extent.bounds;
    let text = format!(
        "Bounds: {} at most; the latencies of seed {}; lengths of {}; the first {} of a step that repeats; {}.",
        counted(bounds.deviations, "deviation"),
        bounds.seed,
        bounds.lengths.join(", "),
        counted(bounds.rounds, "round"),
        if bounds.pruning {
            "with pruning"
        } else {
            "no pruning"
        },
    );
    paragraph(&text, out)?;
    match bounds.shard {
        _ if extent.complete => {
            writeln!(out, "Complete: every schedule within these bounds was run.")
        }
        Some(part) => writeln!(
            out,
            "NOT complete: this is shard {}/{}; `volsim merge` joins the JSON of all.",
            part.index, part.count
        ),
        None => writeln!(
            out,
            "NOT complete: the search did not finish, so what it did not find may be there."
        ),
    }
}

fn write_reach(reach: &Reach, who: &str, out: &mut dyn Write) -> io::Result<()> {
    let (reached, never) = (reach.reached.len(), &reach.never_reached);
    let mut lines = vec![format!(
        "Reached {reached} of {} decisions and {} of them; the last new one on seed {}.",
        reached + never.len(),
        counted(reach.pairs, "pair"),
        reach.last_news
    )];
    let unused = |counts: &std::collections::BTreeMap<String, u64>| -> Vec<String> {
        counts
            .iter()
            .filter(|(_, count)| **count == 0)
            .map(|(name, _)| name.clone())
            .collect()
    };
    for (label, names) in [
        ("Never reached", never),
        ("Never drawn", &unused(&reach.drawn)),
        ("Never changed an answer", &unused(&reach.overruled)),
    ] {
        if !names.is_empty() {
            lines.push(format!("{label}: {}.", names.join("; ")));
        }
    }
    lines
        .iter()
        .try_for_each(|line| paragraph(&format!("{who}{line}"), out))
}

fn write_side(report: &Report, side: &Side, who: &str, out: &mut dyn Write) -> io::Result<()> {
    let noun = if report.extent.is_some() {
        "schedule"
    } else {
        "seed"
    };
    match side.distinct_failures {
        0 => writeln!(
            out,
            "{who}No failure found in {}.",
            counted(
                side.schedules.saturating_sub(side.seeds_cut_short),
                "complete run"
            )
        )?,
        count => writeln!(
            out,
            "{who}{}; {} of {} failed.",
            counted(count, "distinct failure"),
            side.failing_seeds,
            counted(side.schedules, noun)
        )?,
    }
    if !side.findings_without_faults.is_empty() {
        let kinds: Vec<_> = side
            .findings_without_faults
            .iter()
            .map(|kind| kind.name())
            .collect();
        writeln!(
            out,
            "{who}The scenario is not healthy: without any fault it finds {}.",
            kinds.join(", ")
        )?;
    }
    if let Some(why) = &side.cut_short {
        writeln!(
            out,
            "{who}{} did not finish. {}.",
            counted(side.seeds_cut_short, "run"),
            harmless(why)
        )?;
    }
    if side.unfinished > 0 {
        let text = format!(
            "{who}Behind {} there were more schedules than their share of --max-schedules; raise that, or lower --deviations or --faults.",
            counted(side.unfinished, "first deviation")
        );
        paragraph(&text, out)?;
    }
    Ok(())
}

fn paragraph(text: &str, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "{}",
        wrap(&harmless(text), WIDTH, "  ", Breaks::Words).join("\n")
    )
}

fn fault_names(report: &Report) -> String {
    match &report.head.faults[..] {
        [] => "none".to_owned(),
        names if FaultKinds::all().iter().map(|kind| kind.name()).eq(names) => "all".to_owned(),
        names => names.join(", "),
    }
}

/// As a file has it, but with only the name of what it applies.
fn step_line(step: &Value) -> String {
    let mut step = step.clone();
    if let Some(manifest) = step
        .as_object_mut()
        .and_then(|fields| fields.shift_remove("manifest"))
    {
        let word = |value: &Value| value.as_str().unwrap_or_default().to_lowercase();
        step["object"] = format!(
            "{}/{}",
            word(&manifest["kind"]),
            word(&manifest["metadata"]["name"])
        )
        .into();
    }
    let text = yaml::print(&[json!({"timeline": [step]})]);
    let lines = text.split_once("- ").map_or("", |(_, lines)| lines).lines();
    let joined = lines.map(str::trim).collect::<Vec<_>>().join(", ");
    if joined.starts_with('{') {
        joined
    } else {
        format!("{{{joined}}}")
    }
}
