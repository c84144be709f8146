//! The drawings of a comparison.

use super::Markup;
use super::svg::{Point, Scale, Svg, shortened, time_ticks};
use crate::report::compare::Group;
use crate::report::compare::table::{kinds, length, percent};
use crate::study::compare::{Percentile, Split, Timing, seconds};
use crate::study::measure::WaitKind;

/// The room for the labels of the axes.
const LEFT: f64 = 42.0;
const BELOW: f64 = 40.0;

/// The class that colours the variant at this position of its group.
pub fn series(position: usize) -> String {
    format!("series-{}", position % 8)
}

/// The share of waits that had finished by each time.
pub fn distribution(group: &Group<'_>, kind: WaitKind, title: &str) -> Markup {
    let (mut svg, size) = (
        Svg::new(),
        (
            if kinds(group).count() < 3 {
                550.0
            } else {
                360.0
            },
            220.0,
        ),
    );
    let end = longest(group, kind, |timing| timing.worst.as_ref());
    let (x, y) = axes(&mut svg, size, end, 1.0);
    for (position, (own, _)) in group
        .members()
        .enumerate()
        .filter(|(_, (own, _))| own.time[&kind].waits > 0)
    {
        let (timing, class) = (&own.time[&kind], format!("stroke {}", series(position)));
        let at = |time: f64, percent: usize| (x.at(time), y.at(percent as f64 / 100.0));
        let steps = timing
            .curve
            .iter()
            .enumerate()
            .flat_map(|(below, &time)| [at(time, below), at(time, below + 1)]);
        svg.titled(&own.name, |svg| {
            svg.polyline(&class, steps);
            if timing.censored > 0 {
                let (last, reached) = (
                    timing.curve.last().copied().unwrap_or_default(),
                    timing.curve.len(),
                );
                svg.line(
                    &format!("{class} dashed"),
                    at(last, reached),
                    at(end, reached),
                );
            }
        });
    }
    svg.finish(size, title)
}

/// Each variant's p50 and p95, against the share of seeds on which it was unsafe.
pub fn risk(group: &Group<'_>, kind: WaitKind, title: &str) -> Markup {
    let (mut svg, size) = (Svg::new(), (550.0, 280.0));
    let highest = group
        .members()
        .map(|(own, _)| own.r#unsafe.share.high)
        .fold(0.0, f64::max);
    let top = [0.02, 0.04, 0.1, 0.2, 0.4, 0.6]
        .into_iter()
        .find(|&top| highest <= top)
        .unwrap_or(1.0);
    let (x, y) = axes(
        &mut svg,
        size,
        longest(group, kind, |timing| timing.p95.as_ref()) * 1.05,
        top,
    );
    svg.text(
        "muted small",
        (0.0, 8.0),
        "unsafe seeds, with the 95% interval",
    );
    svg.text(
        "muted small end",
        (size.0, size.1 - 8.0),
        "a dot at p50, and a line to p95; a ring or dashes mark a lower bound",
    );
    let mut labels = Vec::new();
    for (position, (own, _)) in group.members().enumerate() {
        let Timing {
            p50: Some(p50),
            p95: Some(p95),
            ..
        } = &own.time[&kind]
        else {
            continue;
        };
        let (tone, share) = (series(position), own.r#unsafe.share);
        let point = (x.at(p50.at_least()), y.at(share.estimate));
        let (name, risk) = (&own.name, percent(share.estimate));
        svg.titled(
            format!(
                "{name}: p50 {}, p95 {}, {risk}% unsafe",
                length(p50),
                length(p95)
            ),
            |svg| {
                let (stroke, end) = (format!("stroke {tone}"), x.at(p95.at_least()));
                svg.line(
                    &stroke,
                    (point.0, y.at(share.low)),
                    (point.0, y.at(share.high)),
                );
                match p95.seconds {
                    Some(_) => svg.polyline(&stroke, [point, (end, point.1), (end, point.1 - 5.0)]),
                    None => svg.line(&format!("{stroke} dashed"), point, (x.to.1, point.1)),
                };
                svg.circle(
                    &if p50.seconds.is_some() {
                        format!("fill {tone}")
                    } else {
                        stroke
                    },
                    point,
                    5.0,
                );
            },
        );
        let is_right = point.0 > size.0 * 0.6;
        let label = shortened(name, 28);
        let width = 8.0 + 6.5 * label.chars().count() as f64;
        let left = if is_right { point.0 - width } else { point.0 };
        let is_free = |at: &f64| {
            let is_clear = |&(from, to, line): &(f64, f64, f64)| {
                to < left || from > left + width || (line - at).abs() > 12.0
            };
            (y.to.1 - 8.0..y.to.0).contains(at) && labels.iter().all(is_clear)
        };
        let mut lines = (0..16).flat_map(|line| {
            [-1.0, 1.0].map(|side| point.1 + side * (10.0 + 13.0 * f64::from(line)))
        });
        let at = lines.find(is_free).unwrap_or(point.1);
        labels.push((left, left + width, at));
        let (anchor, offset) = if is_right { ("end", -8.0) } else { ("", 8.0) };
        svg.text(
            &format!("small strong {tone} {anchor}"),
            (point.0 + offset, at),
            label,
        );
    }
    svg.finish(size, title)
}

/// The waits at p50 and p99, each as a bar of its four parts.
pub fn split(group: &Group<'_>, kind: WaitKind, title: &str) -> Markup {
    const TONES: [&str; 4] = ["good", "bad", "muted", "warn"];
    let (mut svg, width) = (Svg::new(), 550.0);
    let x = Scale {
        from: (0.0, longest(group, kind, |timing| timing.p99.as_ref())),
        to: (30.0, width - 70.0),
    };
    for ((name, tone), left) in Split::NAMES
        .into_iter()
        .zip(TONES)
        .zip([0.0, 70.0, 155.0, 235.0])
    {
        svg.rect(&format!("fill {tone}"), (left, 3.0), (10.0, 10.0))
            .text("muted small", (left + 15.0, 8.0), name);
    }
    let mut top = 22.0;
    for (own, _) in group.members().filter(|(own, _)| own.time[&kind].waits > 0) {
        svg.text("small strong", (0.0, top + 10.0), shortened(&own.name, 70));
        top += 20.0;
        for (name, percentile) in own.time[&kind].percentiles().step_by(2) {
            let mut sum = 0.0;
            for ((part, label), tone) in percentile
                .split
                .parts()
                .into_iter()
                .zip(Split::NAMES)
                .zip(TONES)
            {
                let (from, to) = (x.at(sum), x.at(sum + part));
                svg.titled(format!("{label}: {}", seconds(part)), |svg| {
                    svg.rect(&format!("fill {tone}"), (from, top), (to - from, 11.0));
                });
                sum += part;
            }
            svg.text("muted small", (0.0, top + 5.5), name);
            svg.text("small", (x.at(sum) + 6.0, top + 5.5), length(percentile));
            top += 14.0;
        }
    }
    svg.finish((width, top + 4.0), title)
}

fn longest(
    group: &Group<'_>,
    kind: WaitKind,
    pick: impl Fn(&Timing) -> Option<&Percentile>,
) -> f64 {
    let lengths = group.members().flat_map(|(own, _)| {
        // A percentile that is only a lower bound may lie below one that is known.
        let timing = &own.time[&kind];
        [pick(timing), timing.p50.as_ref()]
            .into_iter()
            .flatten()
            .map(Percentile::at_least)
    });
    lengths.fold(0.001, f64::max)
}

/// Draws time from zero to `end` along the bottom, and shares up to `top` on the left.
fn axes(svg: &mut Svg, (width, height): Point, end: f64, top: f64) -> (Scale, Scale) {
    let x = Scale {
        from: (0.0, end),
        to: (LEFT, width - 18.0),
    };
    let y = Scale {
        from: (0.0, top),
        to: (height - BELOW, 26.0),
    };
    for share in [0.0, top / 2.0, top] {
        svg.line("grid", (x.to.0, y.at(share)), (x.to.1, y.at(share)));
        svg.text(
            "muted small end",
            (LEFT - 8.0, y.at(share)),
            format_args!("{:.0}%", share * 100.0),
        );
    }
    for tick in time_ticks(end, 6) {
        let label = crate::engine::Span::from_millis((tick * 1e3).round() as u64)
            .to_string()
            .replace("m0s", "m");
        svg.line("grid", (x.at(tick), y.to.0), (x.at(tick), y.to.1));
        svg.text("muted small middle", (x.at(tick), y.to.0 + 14.0), label);
    }
    (x, y)
}
