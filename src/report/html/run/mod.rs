//! `run --report`: what is wrong and why, a timeline, and belief beside truth at each of its events.

mod events;
mod findings;
mod focus;
mod lanes;
mod mounts;
mod texts;

use std::io::{self, Write};

use events::{Events, Stop};
use focus::Focus;
use lanes::Lanes;
use serde_json::json;
use texts::Texts;

use super::page::{Page, script_data};
use crate::engine::Time;
use crate::model::record::{Subject, What};
use crate::scenario::{BASE, Glob};
use crate::simulation::{Mode, Simulation};
use crate::study::drill::Stage;
use crate::study::run::Run;

/// What the reader has asked of the page.
pub struct Request<'a> {
    /// Those of the drill that the run belongs to, if it does.
    pub stages: &'a [Stage],
    pub at: Option<Time>,
    /// The pods that must be on it, however many the run has.
    pub pods: &'a [Glob],
    pub command: &'a str,
}

/// Runs the scenario again, and stops at each event that is listed.
pub fn write(run: &Run, request: &Request<'_>, out: &mut dyn Write) -> io::Result<()> {
    let resolved = &run.resolved;
    let focus = Focus::new(run, request.pods);
    let story = findings::Story::new(run);
    let (mut lanes, mut events, mut texts) = (Lanes::new(run), Events::new(run), Texts::default());
    let mut simulation = Simulation::new(
        resolved.plan.clone(),
        Mode {
            seed: resolved.seed,
            poll: false,
        },
    );
    let mut records = Vec::new();
    for stop in stops(run, &story, request.at) {
        while simulation.run_event(stop.at, &mut records) || !records.is_empty() {
            records.retain(|record| focus.admits(record));
            for record in &records {
                let length = simulation
                    .drawn_length()
                    .filter(|_| record.what == What::Step);
                lanes.accept(record, length, &simulation.cluster.env.catalog);
                events.accept(record, length, &simulation, &mut texts);
            }
            records.clear();
        }
        events.add_stop(&stop, &simulation, &mut texts);
    }

    let lanes = lanes.finish(run, &focus, &mut texts);
    // Harm is seen where it is done, and a stall where it has come to rest.
    let finding = run.finished.findings.first().map(|first| {
        if first.kind.is_safety() {
            "finding-0"
        } else {
            "end"
        }
    });
    let shown = [
        Some("asked"),
        finding,
        Some("divergence"),
        Some("longest"),
        Some("end"),
    ];
    let shown = shown.into_iter().flatten().find(|&id| events.has(id));
    let data = json!({
        "end": run.finished.cluster.env.now().seconds(),
        "shown": shown,
        "lanes": lanes,
        "events": events.list,
        "views": events.views,
        "texts": texts.into_list(),
    });
    let stage = |stage: &Stage| json!({"name": stage.name, "hasFailed": stage.seeds_failed > 0, "result": format!("{} {}", stage.mark(), stage.result()), "does": stage.description});
    let page = Page {
        title: &resolved.name,
        description: if resolved.is_described {
            &resolved.description
        } else {
            ""
        },
        facts: facts(run),
        command: request.command,
        body: json!({
            "story": story.to_json(run),
            "stages": request.stages.iter().map(stage).collect::<Vec<_>>(),
            "variant": resolved.variant,
            "seed": resolved.seed,
            "divergence": events.divergence,
            "notes": focus.note().into_iter().chain(events.note).collect::<Vec<_>>(),
            "graphs": events.graphs,
            "data": script_data(&data),
        }),
    };
    page.write("run.html", out)
}

/// The moments that have no record of their own, in order.
fn stops(run: &Run, story: &findings::Story<'_>, at: Option<Time>) -> Vec<Stop> {
    let plain = |id: &str, at, text: &str| Stop {
        id: id.to_owned(),
        at,
        subject: Subject::default(),
        text: text.to_owned(),
        is_finding: false,
    };
    let ending = if run.finished.limit.is_some() {
        "The run is cut short"
    } else {
        "The end of the run"
    };
    let mut stops = story.stops(run);
    stops.extend(at.map(|at| plain("asked", at, "The moment given with --at")));
    stops.push(plain("end", run.finished.cluster.env.now(), ending));
    stops.sort_by_key(|stop| stop.at);
    stops
}

fn facts(run: &Run) -> Vec<(String, String)> {
    let resolved = &run.resolved;
    let variant = (resolved.variant != BASE).then(|| ("variant", resolved.variant.clone()));
    let usual = [
        ("Kubernetes", resolved.settings().release.to_string()),
        ("nodes", resolved.plan.nodes.len().to_string()),
        ("duration", resolved.plan.duration.to_string()),
        ("seed", resolved.seed.to_string()),
        ("digest", run.finished.digest().to_string()),
    ];
    let flags = resolved
        .flags()
        .changes()
        .into_iter()
        .filter(|(flag, _)| !matches!(*flag, "--kubernetes" | "--rule"));
    let plain = variant
        .into_iter()
        .chain(usual)
        .chain(flags)
        .map(|(label, value)| (label.to_owned(), value));
    plain
        .chain(
            resolved
                .rules()
                .map(|(name, text)| (format!("rule {name}"), text.to_owned())),
        )
        .collect()
}
