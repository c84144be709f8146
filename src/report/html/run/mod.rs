//! `run --report`: what is wrong and why, a timeline, and belief beside truth at chosen moments.

mod findings;
mod lanes;
mod moments;
mod mounts;
mod timeline;

use std::io::{self, Write};

use lanes::{Candidate, Lanes};
use timeline::Axis;

use super::{Markup, Page};
use crate::analysis::explain::words::counted;
use crate::engine::Time;
use crate::report::cast::Cast;
use crate::report::snapshot::clock;
use crate::scenario::BASE;
use crate::simulation::{self, Mode, Simulation};
use crate::study::drill::Stage;
use crate::study::run::Run;

const PODS_MAX: usize = 10;
const NODES_MAX: usize = 6;
const MOMENTS_MAX: usize = 36;
const MOMENTS_MIN: usize = 4;
/// A snapshot visits every pod, so a large cluster gets fewer moments.
const POD_VISITS_MAX: usize = 200_000;

/// One moment, as it is drawn.
struct Panel {
    moment: Candidate,
    html: Markup,
    has_volumes: bool,
}

/// Runs the scenario twice more: to follow the pods that turned out to matter, and to stop at each moment.
/// `stages` are those of the drill that the run belongs to, if it does.
pub fn write(
    run: &Run,
    stages: &[Stage],
    at: Option<Time>,
    command: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (resolved, finished) = (&run.resolved, &run.finished);
    let mode = Mode {
        seed: resolved.seed,
        poll: false,
    };
    let mut lanes = follow(run, mode);
    let mut simulation = Simulation::new(resolved.plan.clone(), mode);
    let stop = |moment: Candidate| {
        simulation.run_until(moment.at, &mut ());
        let (snapshot, html) = moments::take(&simulation.cluster, &simulation.ledger);
        Panel {
            moment,
            html,
            has_volumes: !snapshot.volumes.is_empty(),
        }
    };
    let panels: Vec<_> = choose_moments(run, at, std::mem::take(&mut lanes.candidates))
        .into_iter()
        .map(stop)
        .collect();

    let harm = finished
        .findings
        .iter()
        .find(|finding| finding.kind.is_safety())
        .map(|finding| finding.at);
    let asked = panels
        .iter()
        .position(|panel| Some(panel.moment.at) == at.or(harm));
    let shown = asked
        .or(panels.iter().rposition(|panel| panel.has_volumes))
        .unwrap_or(panels.len() - 1);
    let axis = Axis::new(panels.iter().map(|panel| panel.moment.at));

    let mut body = Markup::new();
    add_stages(&mut body, run, stages);
    findings::add(&mut body, run);
    body.section("timeline", "Timeline", |section| {
        add_timeline(section, run, &lanes, &axis, panels[shown].moment.at)
    });
    body.section("moment", "Belief beside truth", |section| {
        add_panels(section, &panels, &axis, shown)
    });
    let page = Page {
        kicker: "volsim run",
        title: &resolved.name,
        description: &resolved.description,
        facts: facts(run),
        command,
        style: include_str!("run.css"),
        script: include_str!("run.js"),
    };
    page.write(&body, out)
}

fn add_stages(html: &mut Markup, run: &Run, stages: &[Stage]) {
    if stages.is_empty() {
        return;
    }
    html.section("stages", "The standard drill", |section| {
        section.table(&["Stage", "Result", "Does"], |rows| {
            for stage in stages {
                rows.element("tr", |row| {
                    let result = if stage.seeds_failed > 0 {
                        "td.bad"
                    } else {
                        "td.good"
                    };
                    row.leaf("td", &stage.name)
                        .leaf(result, format_args!("{} {}", stage.mark(), stage.result()))
                        .leaf("td", &stage.description);
                });
            }
        });
        let (stage, seed) = (&run.resolved.variant, run.resolved.seed);
        section.leaf(
            "p.note",
            format_args!("The rest of this page shows {stage} on seed {seed}."),
        );
    });
}

fn follow(run: &Run, mode: Mode) -> Lanes {
    let (cast, cluster) = (
        Cast::choose(&run.finished, PODS_MAX, NODES_MAX),
        &run.finished.cluster,
    );
    let homes = cast
        .pods
        .iter()
        .filter_map(|&pod| Some((pod, cluster.api.history(pod)?.node)))
        .collect();
    let mut lanes = Lanes::new(cast, homes, cluster.env.now().elapsed());
    simulation::run(&run.resolved.plan, mode, &mut lanes);
    lanes.finish();
    lanes
}

/// The end and `at` are always among them.
fn choose_moments(run: &Run, at: Option<Time>, mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    let (finished, end) = (&run.finished, run.finished.cluster.env.now());
    let ending = if finished.limit.is_some() {
        "the run is cut short"
    } else {
        "the end of the run"
    };
    let harms = finished
        .findings
        .iter()
        .filter(|finding| finding.kind.is_safety())
        .take(2);
    let fixed = harms
        .map(|finding| (finding.at, finding.kind.name()))
        .chain([(end, ending)]);
    let fixed = fixed.chain(at.map(|at| (at, "the moment given with --at")));
    candidates.extend(fixed.map(|(at, label)| Candidate {
        at,
        rank: 0,
        label: label.into(),
    }));
    let quarter = |percent| Time::START + end.elapsed().percent(percent);
    candidates.extend([25, 50, 75].map(|percent| Candidate {
        at: quarter(percent),
        rank: 5,
        label: format!("{percent}% of the run"),
    }));
    let count = POD_VISITS_MAX / run.catalog().pods.len().max(1);
    moments::choose(candidates, count.clamp(MOMENTS_MIN, MOMENTS_MAX))
}

fn add_timeline(html: &mut Markup, run: &Run, lanes: &Lanes, axis: &Axis, cursor: Time) {
    let findings = &run.finished.findings;
    html.element("figure.timeline", |figure| {
        figure.raw(timeline::draw(lanes, axis, findings, run.catalog(), cursor));
        figure.raw(timeline::legend(lanes, !findings.is_empty()));
        let refused = Some(lanes.refused.len()).filter(|&count| count > 0);
        let refused = refused
            .map(|count| format!("There was no room for {}.", counted(count, "more volume")));
        let notes: Vec<_> = lanes.cast.note().into_iter().chain(refused).collect();
        let scale =
            "Quiet stretches are compressed: a gap's width is the square root of its length.";
        figure.leaf(
            "figcaption",
            format_args!(
                "{scale} The solid line marks the moment below. {}",
                notes.join(" ")
            ),
        );
    });
}

/// Without scripts the chooser stays hidden, and one moment shows.
fn add_panels(html: &mut Markup, panels: &[Panel], axis: &Axis, shown: usize) {
    html.raw(format_args!(
        "<div class=\"chooser\" hidden><input type=\"range\" aria-label=\"Moment\" max=\"{}\"><output></output></div>",
        panels.len() - 1
    ));
    html.element("div.moments", |list| {
        for (index, Panel { moment, html, .. }) in panels.iter().enumerate() {
            let hidden = if index == shown { "" } else { " hidden" };
            list.raw(format_args!(
                "\n<div class=\"moment\" data-x=\"{:.1}\"{hidden}>",
                axis.at(moment.at)
            ));
            list.leaf(
                "p.when",
                format_args!("At {}: {}", clock(moment.at), moment.label),
            )
            .raw(html)
            .raw("</div>");
        }
    });
}

fn facts(run: &Run) -> Vec<(&'static str, String)> {
    let resolved = &run.resolved;
    let variant = (resolved.variant != BASE).then(|| ("variant", resolved.variant.clone()));
    let others = [
        ("Kubernetes", resolved.settings().release.to_string()),
        ("nodes", resolved.plan.nodes.len().to_string()),
        ("duration", resolved.plan.duration.to_string()),
        ("seed", resolved.seed.to_string()),
        ("digest", run.finished.digest.to_string()),
    ];
    variant.into_iter().chain(others).collect()
}
