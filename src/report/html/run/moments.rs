//! Belief beside truth, and the mount graph, at each of a few moments that the reader can choose from.

use std::collections::BTreeMap;

use super::lanes::Candidate;
use super::mounts;
use crate::analysis::explain::snapshot::{Snapshot, Standing, VolumeView};
use crate::analysis::ledger::Ledger;
use crate::engine::Time;
use crate::model::cluster::Cluster;
use crate::report::html::Markup;
use crate::report::snapshot::{self as words, Line};

const VOLUMES_MAX: usize = 6;
const GRAPHS_MAX: usize = 2;

/// Keeps the best candidate of each instant, and at most `count` instants, spread over the run.
pub fn choose(candidates: Vec<Candidate>, count: usize) -> Vec<Candidate> {
    let mut by_time: BTreeMap<Time, Candidate> = BTreeMap::new();
    for candidate in candidates {
        if by_time
            .get(&candidate.at)
            .is_none_or(|old| candidate.rank < old.rank)
        {
            by_time.insert(candidate.at, candidate);
        }
    }
    let mut all: Vec<_> = by_time.into_values().collect();
    all.sort_by_key(|candidate| candidate.rank);
    let mut chosen: Vec<Candidate> = Vec::new();
    for peers in all.chunk_by(|one, other| one.rank == other.rank) {
        let room = count.saturating_sub(chosen.len()).min(peers.len());
        chosen.extend((0..room).map(|index| peers[index * peers.len() / room].clone()));
    }
    chosen.sort_by_key(|candidate| candidate.at);
    chosen
}

pub fn take(cluster: &Cluster, ledger: &Ledger) -> (Snapshot, Markup) {
    let snapshot = Snapshot::take(cluster, ledger, VOLUMES_MAX);
    let mut html = Markup::new();
    html.element("p.machines", |line| {
        for Line {
            label,
            text,
            is_trouble,
        } in words::machines(&snapshot)
        {
            line.element("span", |node| {
                node.leaf("strong", label)
                    .text(' ')
                    .leaf(if is_trouble { "span.bad" } else { "span.muted" }, text);
            });
        }
    });
    snapshot
        .volumes
        .iter()
        .for_each(|view| card(&mut html, view));
    if snapshot.volumes.is_empty() {
        html.leaf("p.note", "No volume is wanted, attached or mounted.");
    }
    if let Some(note) = words::left_out(snapshot.left_out) {
        html.leaf("p.note", note);
    }
    let mut nodes = Vec::new();
    for view in snapshot
        .volumes
        .iter()
        .filter(|view| view.truth.mount_count > 0)
    {
        if nodes.len() < GRAPHS_MAX && !nodes.contains(&view.node_id) {
            nodes.push(view.node_id);
            html.leaf("h3", format_args!("Mounts on {}", view.node));
            html.element("figure.graph", |figure| {
                _ = figure.raw(mounts::draw(cluster, view.node_id, &snapshot))
            });
        }
    }
    if !nodes.is_empty() {
        html.leaf(
            "p.note",
            "A solid line joins mounts that events propagate between; a dashed one leads to a private copy. \
             Amber mounts belong to unsettled volumes.",
        );
    }
    (snapshot, html)
}

/// A settled volume is folded away.
fn card(html: &mut Markup, view: &VolumeView) {
    let (tag, badge) = match view.standing {
        Standing::Disagrees | Standing::Failing => ("details.card.volume.bad", "span.badge"),
        Standing::Changing => ("details.card.volume.warn", "span.badge"),
        Standing::Settled => ("details.card.volume", "span.badge.good"),
    };
    let open: &[(_, &dyn std::fmt::Display)] = if view.standing == Standing::Settled {
        &[]
    } else {
        &[("open", &"")]
    };
    html.element_with(tag, open, |card| {
        card.element("summary", |summary| {
            summary
                .leaf("strong", words::title(view))
                .text(' ')
                .leaf(badge, words::standing(view.standing));
        });
        card.element("div.columns", |columns| {
            side(columns, "Belief", &words::beliefs(view));
            side(columns, "Truth", &words::truths(view));
        });
        view.disagreements
            .iter()
            .for_each(|text| _ = card.leaf("p.disagreement", text));
        words::errors(view)
            .iter()
            .for_each(|error| _ = card.leaf("pre.error", error));
    });
}

fn side(html: &mut Markup, heading: &str, lines: &[Line]) {
    html.element("div", |side| {
        side.leaf("h4", heading).element("dl.side", |list| {
            for (index, line) in lines.iter().enumerate() {
                if index == 0 || lines[index - 1].label != line.label {
                    list.leaf("dt", &line.label);
                }
                list.leaf(
                    if line.is_trouble { "dd.trouble" } else { "dd" },
                    &line.text,
                );
            }
        });
    });
}
