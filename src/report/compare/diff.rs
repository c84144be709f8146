//! Where two variants part, for a terminal.

use super::table::parts;
use super::text::{aligned, wrapped};
use crate::study::compare::seconds;
use crate::study::diff::{Diff, Milestone, Side};
use crate::study::measure::WaitKind;
use crate::yaml::harmless;

/// The JSON has all of them, and whole.
const DIFFERENCES_MAX: usize = 40;
const MESSAGE_MAX: usize = 150;

pub fn diff_text(diff: &Diff) -> String {
    let [a, b] = diff.variants.each_ref().map(|side| side.name.as_str());
    let (seed, tolerance) = (diff.seed, seconds(diff.tolerance));
    let summary = match diff.differences.first() {
        _ if diff.identical => {
            format!("On seed {seed}, {a} and {b} are identical in every record.")
        }
        None => format!(
            "On seed {seed}, the same things happen to pods, disks and nodes under {a} and {b}, within {tolerance} \
             of each other. Lower --tolerance to see smaller shifts."
        ),
        Some(first) => {
            let at = first
                .at
                .iter()
                .flatten()
                .copied()
                .fold(f64::INFINITY, f64::min);
            format!("On seed {seed}, {a} and {b} first part at {}.", moment(at))
        }
    };
    let mut out = wrapped(&summary, "");
    if !diff.differences.is_empty() {
        let shared = diff
            .last_shared
            .iter()
            .map(|milestone| row(milestone, "the same"));
        let rows = diff
            .differences
            .iter()
            .take(DIFFERENCES_MAX)
            .map(|own| row(own, &shift(own)));
        let headings = vec![a.to_owned(), b.to_owned()];
        out += &format!(
            "\n{}",
            aligned(std::iter::once(headings).chain(shared).chain(rows))
        );
        if let Some(more @ 1..) = diff.differences.len().checked_sub(DIFFERENCES_MAX) {
            out += &format!("  and {more} more, which --format json lists\n");
        }
    }
    for side in diff.variants.iter().filter(|side| side.causes.len() > 1) {
        let lines = side
            .causes
            .iter()
            .map(|line| vec![moment(line.at), brief(&line.message)]);
        out += &format!(
            "\nWhat led to the first difference under {}\n{}",
            harmless(&side.name),
            aligned(lines)
        );
    }
    let waits = WaitKind::ALL.into_iter().flat_map(|kind| {
        diff.variants.iter().filter_map(move |side| {
            let wait = side.longest.get(&kind)?;
            let length = format!(
                "{}{}",
                if wait.finished { "" } else { "> " },
                seconds(wait.seconds)
            );
            Some(vec![
                kind.name().to_owned(),
                side.name.clone(),
                length,
                parts(wait.split),
            ])
        })
    });
    out += &format!(
        "\nLongest waits, and their seconds of work + backoff + timers + status lag\n{}",
        aligned(waits)
    );
    out + &format!(
        "\nFindings\n{}",
        aligned(diff.variants.iter().flat_map(findings))
    )
}

fn findings(side: &Side) -> Vec<Vec<String>> {
    let found = side.findings.iter().take(DIFFERENCES_MAX);
    let mut texts: Vec<_> = found
        .map(|own| {
            format!(
                "{} at {}: {}",
                own.kind,
                moment(own.at),
                brief(&own.message)
            )
        })
        .collect();
    match side.findings.len().saturating_sub(DIFFERENCES_MAX) {
        0 => {}
        more => texts.push(format!("and {more} more")),
    }
    if side.cut_short {
        texts.push("the run was cut short, so there may be more".to_owned());
    } else if texts.is_empty() {
        texts.push("none".to_owned());
    }
    texts
        .into_iter()
        .map(|text| vec![side.name.clone(), text])
        .collect()
}

fn row(milestone: &Milestone, shift: &str) -> Vec<String> {
    let when = |side: usize| match (milestone.at[side], milestone.times[side]) {
        (None, _) => "never".to_owned(),
        (Some(at), 1) => moment(at),
        (Some(at), times) => format!("{} x{times}", moment(at)),
    };
    vec![
        when(0),
        when(1),
        shift.to_owned(),
        brief(&milestone.message),
    ]
}

fn shift(milestone: &Milestone) -> String {
    match milestone.at {
        [Some(a), Some(b)] if a != b => {
            format!(
                "{}{}",
                if b < a { '-' } else { '+' },
                seconds((b - a).abs())
            )
        }
        _ => String::new(),
    }
}

fn moment(at: f64) -> String {
    let tenths = (at * 10.0).round() as u64;
    format!("{}m{:02}.{}s", tenths / 600, tenths % 600 / 10, tenths % 10)
}

/// Upstream's message without the unique name, which is the longest part and tells the least.
fn brief(message: &str) -> String {
    let without = message
        .split_once(" (UniqueName: ")
        .and_then(|(head, rest)| Some((head, rest.split_once(')')?.1)));
    let message = without.map_or(message.to_owned(), |(head, tail)| format!("{head}{tail}"));
    match message.char_indices().nth(MESSAGE_MAX) {
        Some((end, _)) => format!("{}...", &message[..end]),
        None => message,
    }
}
