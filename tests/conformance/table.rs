//! The generated part of `docs/fidelity.md`.

use std::collections::BTreeMap;
use std::path::Path;

use crate::compare::{Interval, Verdict};
use crate::lab::{self, Lab};

const BEGIN: &str = "<!-- Generated from here. -->\n";
const END: &str = "<!-- Generated up to here. -->\n";

pub fn rewrite_page(labs: &[&dyn Lab], verdicts: &[Verdict]) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/fidelity.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let (head, rest) = page
        .split_once(BEGIN)
        .expect("the page marks where the tables begin");
    let (_, tail) = rest
        .split_once(END)
        .expect("the page marks where the tables end");
    let (releases, timers, left_out) = (releases(labs, verdicts), timers(verdicts), left_out(labs));
    let tables = format!(
        "\n{releases}\n### Real against simulated\n\n{timers}\n### Not mirrored\n\n{left_out}\n"
    );
    std::fs::write(path, [head, BEGIN, &tables, END, tail].concat()).unwrap();
}

fn releases(labs: &[&dyn Lab], verdicts: &[Verdict]) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    for &lab in labs {
        for recording in lab::recordings(lab) {
            *counts
                .entry((lab.name(), lab.release(&recording)))
                .or_default() += 1;
        }
    }
    let row = |lab: &str, release: &str, recordings: usize, own: Vec<&Verdict>| {
        let agreeing = own
            .iter()
            .filter(|verdict| verdict.problems.is_empty())
            .count();
        let operations: usize = own.iter().map(|verdict| verdict.operations).sum();
        let intervals: usize = own
            .iter()
            .flat_map(|verdict| &verdict.intervals)
            .map(|i| i.count)
            .sum();
        format!(
            "| {lab} | {release} | {recordings} | {} | {agreeing} | {operations} | {intervals} |\n",
            own.len()
        )
    };
    let rows = counts.iter().map(|((lab, release), &recordings)| {
        let own = verdicts
            .iter()
            .filter(|verdict| verdict.lab == *lab && verdict.release == *release);
        row(lab, release, recordings, own.collect())
    });
    let total = row(
        "both",
        "all",
        counts.values().sum(),
        verdicts.iter().collect(),
    );
    let head = header(&[
        "lab",
        "release",
        "recordings",
        "mirrored",
        "agree",
        "operations",
        "intervals",
    ]);
    head + &rows.collect::<String>() + &total
}

/// One row for each kind of interval, over all the recordings that have it.
fn timers(verdicts: &[Verdict]) -> String {
    let mut kinds = BTreeMap::<_, Vec<&Interval>>::new();
    for verdict in verdicts {
        for interval in &verdict.intervals {
            // Shorter numbers come first, so that backoff delays stand in their order.
            let words = interval
                .name
                .replace(|c: char| c.is_ascii_digit() || c == '.', "");
            let digits = interval
                .name
                .split(|c: char| !c.is_ascii_digit())
                .find(|part| !part.is_empty());
            kinds
                .entry((verdict.lab, words, digits.map(str::len), &interval.name))
                .or_default()
                .push(interval);
        }
    }
    let rows = kinds.into_iter().map(|((lab, .., name), all)| {
        let count: usize = all.iter().map(|interval| interval.count).sum();
        let real = all
            .iter()
            .fold(all[0].real, |range, interval| range.join(interval.real));
        let model = all
            .iter()
            .fold(all[0].model, |range, interval| range.join(interval.model));
        let width = all
            .iter()
            .map(|interval| interval.model.width())
            .fold(0.0, f64::max);
        let excess = all
            .iter()
            .map(|interval| interval.excess())
            .fold(0.0, f64::max);
        format!("| {lab} | {name} | {count} | {real} | {model} | {width:.1} | {excess:.2} |\n")
    });
    header(&[
        "lab",
        "interval",
        "times recorded",
        "real",
        "simulated",
        "widest",
        "outside",
    ]) + &rows.collect::<String>()
}

fn left_out(labs: &[&dyn Lab]) -> String {
    let rows = labs.iter().flat_map(|&lab| {
        let row = move |(name, reason): (_, String)| {
            format!("| {} | `{name}` | {} |\n", lab.name(), reason.trim())
        };
        lab::unmirrored(lab).into_iter().map(row)
    });
    header(&["lab", "recording", "why"]) + &rows.collect::<String>()
}

fn header(columns: &[&str]) -> String {
    format!(
        "| {} |\n|{}\n",
        columns.join(" | "),
        " --- |".repeat(columns.len())
    )
}
