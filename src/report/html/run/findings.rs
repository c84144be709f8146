//! What is wrong, why, and what each pod waits for.

use crate::analysis::checks::Finding;
use crate::analysis::explain::words::{self, counted};
use crate::analysis::explain::{End, Explanation, Wait};
use crate::report::html::Markup;
use crate::study::run::Run;

const GROUPS_MAX: usize = 8;
const GROUP_FINDINGS_MAX: usize = 6;
const WAITS_MAX: usize = 8;
const DELAYS_MAX: usize = 8;
const WARNINGS_MAX: usize = 8;

pub fn add(html: &mut Markup, run: &Run) {
    let findings = &run.finished.findings;
    let title = match run.finished.limit {
        Some(_) => "Cut short: no verdict".to_owned(),
        None if findings.is_empty() => "No findings".to_owned(),
        None => counted(findings.len(), "finding"),
    };
    html.section("findings", &title, |section| {
        for warning in run.warnings().iter().rev().take(WARNINGS_MAX).rev() {
            section.leaf("p.warn", format_args!("Warning: {warning}"));
        }
        if findings.is_empty() && run.finished.limit.is_none() {
            section.leaf(
                "p.note",
                "On this seed nothing was harmed, and nothing is stuck or leaked at the end.",
            );
        }
        let groups = groups(run);
        groups
            .iter()
            .for_each(|(findings, explanation)| card(section, run, findings, explanation));
        more(
            section,
            findings.len() - groups.iter().map(|group| group.0.len()).sum::<usize>(),
            "finding",
        );
    });
    add_delays(html, run);
    if !run.waits.is_empty() {
        html.section("waits", "Waiting at the end", |section| {
            let mut waits: Vec<_> = run.waits.iter().collect();
            waits.sort_by_key(|wait| !needs_operator(wait));
            section.table(&["Pod", "Waits for", "Ends"], |rows| {
                waits
                    .iter()
                    .take(WAITS_MAX)
                    .for_each(|wait| wait_row(rows, run, wait));
            });
            more(
                section,
                waits.len().saturating_sub(WAITS_MAX),
                "waiting pod",
            );
        });
    }
}

fn add_delays(html: &mut Markup, run: &Run) {
    if run.delays.is_empty() {
        return;
    }
    html.section("delays", &counted(run.delays.len(), "delay"), |section| {
        section.table(&["From", "Until", "What held the pod"], |rows| {
            for delay in run.delays.iter().take(DELAYS_MAX) {
                rows.element("tr", |row| {
                    row.leaf("td", words::time(delay.from))
                        .leaf("td", words::time(delay.until))
                        .leaf("td", &delay.message);
                });
            }
        });
        more(
            section,
            run.delays.len().saturating_sub(DELAYS_MAX),
            "delay",
        );
    });
}

/// Findings with one explanation go together. Harm comes first.
fn groups(run: &Run) -> Vec<(Vec<&Finding>, &Explanation)> {
    let mut groups: Vec<(Vec<&Finding>, &Explanation)> = Vec::new();
    for (finding, own) in run.finished.findings.iter().zip(&run.explanations) {
        let is_same = |other: &Explanation| {
            other == own || (!own.facts.is_empty() && other.facts == own.facts)
        };
        match groups.iter_mut().find(|(_, other)| is_same(other)) {
            Some((findings, _)) => findings.push(finding),
            None => groups.push((vec![finding], own)),
        }
    }
    groups.sort_by_key(|(findings, _)| !findings.iter().any(|finding| finding.kind.is_safety()));
    groups.truncate(GROUPS_MAX);
    groups
        .iter_mut()
        .for_each(|(findings, _)| findings.truncate(GROUP_FINDINGS_MAX));
    groups
}

fn card(html: &mut Markup, run: &Run, findings: &[&Finding], explanation: &Explanation) {
    html.element("div.card.finding-card.bad", |card| {
        for finding in findings {
            let when = if finding.kind.is_safety() {
                "at"
            } else {
                "since"
            };
            let about = words::about(finding.subject, run.catalog());
            card.element_with("p", &[("title", &finding.message)], |line| {
                line.leaf("span.badge", finding.kind)
                    .text(' ')
                    .leaf("strong", about);
                line.leaf(
                    "span.muted",
                    format_args!(" {when} {}: ", words::time(finding.at)),
                );
                line.text(words::shorten_paths(&words::one_line(&finding.message)));
            });
        }
        explanation
            .facts
            .iter()
            .for_each(|fact| _ = card.leaf("p.fact", fact));
        if !explanation.causes.is_empty() {
            card.element("details", |details| {
                let cut = if explanation.is_cut {
                    ", the latest of more"
                } else {
                    ""
                };
                details.leaf(
                    "summary",
                    format_args!("{}{cut}", counted(explanation.causes.len(), "cause")),
                );
                details.element("ol.causes", |list| {
                    for cause in &explanation.causes {
                        list.element("li", |item| {
                            item.leaf("span.muted", words::time(cause.at));
                            item.leaf(
                                if cause.is_minor() {
                                    "span.muted"
                                } else {
                                    "span"
                                },
                                &cause.text,
                            );
                        });
                    }
                });
            });
        }
    });
}

fn wait_row(html: &mut Markup, run: &Run, wait: &Wait) {
    let status = run
        .finished
        .cluster
        .api
        .pod(wait.pod)
        .map_or("Gone", |pod| pod.status_word());
    html.element("tr", |row| {
        row.element("td", |cell| {
            _ = cell
                .leaf("strong", run.catalog().pod_name(wait.pod))
                .leaf("div", status)
        });
        row.element("td", |cell| {
            for (position, link) in wait.links.iter().enumerate() {
                let timer = link
                    .timer
                    .map(|timer| format!("; {timer}"))
                    .unwrap_or_default();
                cell.element("div", |line| {
                    line.text(if position == 0 { "" } else { "which needs " })
                        .text(&link.waits_for);
                    line.leaf("span.muted", format_args!(" ({}{timer})", link.owner));
                });
            }
        });
        row.leaf(if needs_operator(wait) { "td.bad" } else { "td" }, wait.end);
    });
}

fn needs_operator(wait: &Wait) -> bool {
    matches!(wait.end, End::Operator { .. } | End::Deadlock)
}

fn more(html: &mut Markup, count: usize, noun: &str) {
    if count > 0 {
        html.leaf(
            "p.note",
            format_args!(
                "Left out: {}. `--format json` lists all.",
                counted(count, noun)
            ),
        );
    }
}
