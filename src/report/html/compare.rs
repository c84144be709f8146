//! A comparison as one page: the verdicts, then for each baseline its plots and tables.

use std::io::{self, Write};

use super::{Markup, Page, compare_plots as plots};
use crate::report::compare::table::{self, Table};
use crate::report::compare::{Group, groups, scope, sensitivity};
use crate::study::compare::{Comparison, Judgement, Pairing, Reading};

const STYLE: &str = "\
.plots { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(340px, 100%), 1fr)); gap: 0 20px; }
.plots h3 { margin-top: 8px; }
td:first-child { font-weight: 600; }
";

pub fn write(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    let mut body = Markup::new();
    body.section("verdict", "Verdict", |section| {
        comparison
            .comparisons
            .iter()
            .for_each(|pairing| verdict(section, pairing));
        comparison
            .warnings
            .iter()
            .for_each(|warning| _ = section.leaf("p.warn", format!("Warning: {warning}")));
    });
    for group in groups(comparison) {
        body.element("section", |section| {
            write_group(section.leaf("h2", group.title()), &group)
        })
        .raw('\n');
    }
    let page = Page {
        kicker: "volsim compare",
        title: &comparison.scenario,
        description: &comparison.description,
        facts: vec![
            ("Variants", comparison.variants.len().to_string()),
            ("Each on", scope(comparison)),
        ],
        command: comparison.command.as_deref().unwrap_or_default(),
        style: STYLE,
        ..Page::default()
    };
    page.write(&body, out)
}

fn verdict(html: &mut Markup, pairing: &Pairing) {
    let (card, badge) = match pairing.verdict.judgement {
        Judgement::Better => ("div.card.good", "better"),
        Judgement::Worse => ("div.card.bad", "worse"),
        Judgement::TradeOff => ("div.card.warn", "trade-off"),
        Judgement::NoDifferenceShown => ("div.card.muted", "no difference shown"),
        Judgement::Inconclusive => ("div.card.warn", "inconclusive"),
    };
    html.element(card, |card| {
        card.element("p", |line| {
            _ = line
                .leaf("span.badge", badge)
                .raw(' ')
                .text(&pairing.verdict.text)
        });
        sensitivity(pairing)
            .iter()
            .for_each(|sentence| _ = card.leaf("p.note", sentence));
    });
}

fn write_group(html: &mut Markup, group: &Group<'_>) {
    html.element("div.legend", |legend| {
        for (position, (own, _)) in group.members().enumerate() {
            legend.element_with("span", &[("title", &own.description)], |entry| {
                entry
                    .raw(format_args!(
                        "<i class=\"swatch {}\"></i>",
                        plots::series(position)
                    ))
                    .text(&own.name);
            });
        }
    });
    html.element("div.plots", |row| {
        for kind in table::kinds(group) {
            let title = format!("Time of a {}", kind.name());
            figure(row, &title, plots::distribution(group, kind, &title));
        }
    });
    html.leaf(
        "p.note",
        "The share of waits that had finished by each time. A dashed line holds waits that never did.",
    );
    if let Some(kind) = table::kinds(group).last() {
        html.element("div.columns", |row| {
            let title = format!("Latency against risk: {}", kind.name());
            figure(row, &title, plots::risk(group, kind, &title));
            let title = format!("Where the time of a {} goes", kind.name());
            figure(row, &title, plots::split(group, kind, &title));
        });
    }
    table::tables(group)
        .iter()
        .for_each(|table| write_table(html, table));
    let replays = table::replays(group);
    if !replays.is_empty() {
        html.leaf("h3", "Replay");
    }
    for replay in replays {
        html.leaf("p.note", replay.shows)
            .leaf("pre.command", replay.command);
    }
}

fn figure(html: &mut Markup, title: &str, drawing: Markup) {
    html.element("figure", |figure| _ = figure.leaf("h3", title).raw(drawing));
}

fn write_table(html: &mut Markup, table: &Table) {
    html.leaf("h3", table.title).table(&table.headings, |body| {
        for row in &table.rows {
            body.element("tr", |line| {
                for cell in row {
                    let tag = match cell.reading {
                        None => "td.number",
                        Some(Reading::Better) => "td.good",
                        Some(Reading::Worse) => "td.bad",
                        Some(Reading::NoDifferenceShown) => "td.muted",
                        Some(Reading::NotComparable) => "td.warn",
                    };
                    line.leaf(tag, &cell.text);
                }
            });
        }
    });
    table
        .notes
        .iter()
        .for_each(|note| _ = html.leaf("p.note", note));
}
