//! The swimlane drawing.

use super::lanes::{Bar, Kind, Lanes, Topic};
use crate::analysis::checks::Finding;
use crate::engine::Time;
use crate::ids::NodeId;
use crate::model::record::Catalog;
use crate::report::html::Markup;
use crate::report::html::svg::{Scale, Svg, shortened};
use crate::report::snapshot::clock;

pub const WIDTH: f64 = 1124.0;
const LEFT: f64 = 210.0;
const RIGHT: f64 = WIDTH - 26.0;
const TOP: f64 = 46.0;
const LANE: f64 = 24.0;
const TICK_ROOM: f64 = 62.0;
const FINDINGS_MAX: usize = 100;

/// Each kind's classes, height and name in the legend.
const STYLES: [(Kind, &str, f64, &str); 10] = [
    (Kind::Starting, "tint warn", 16.0, "starting"),
    (Kind::Running, "tint good", 16.0, "running"),
    (Kind::Terminating, "tint series-3", 16.0, "terminating"),
    (Kind::Attached, "tint accent", 18.0, "disk attached"),
    (Kind::Mounted, "fill series-2", 6.0, "set up for a pod"),
    (Kind::NotReady, "tint bad", 18.0, "node not Ready"),
    (Kind::Down, "fill muted", 6.0, "down"),
    (Kind::Waiting, "fill warn", 2.0, "backoff or timer"),
    (Kind::Operation, "fill accent", 12.0, "operation"),
    (Kind::Failure, "fill bad", 14.0, "failed operation"),
];

/// An axis on which the gap between two moments is as wide as the square root of its length, so that
/// a hand-off of seconds and a wait of an hour can both be read.
pub struct Axis(Vec<(Time, f64)>);

impl Axis {
    /// `moments` are in order.
    pub fn new(moments: impl Iterator<Item = Time>) -> Self {
        let mut knots = vec![(Time::START, 0.0)];
        for at in moments.filter(|&at| at > Time::START) {
            let (before, position) = knots[knots.len() - 1];
            knots.push((at, position + libm::sqrt((at - before).seconds())));
        }
        let scale = Scale {
            from: (0.0, knots[knots.len() - 1].1),
            to: (LEFT, RIGHT),
        };
        Self(
            knots
                .into_iter()
                .map(|(at, position)| (at, scale.at(position)))
                .collect(),
        )
    }

    pub fn at(&self, at: Time) -> f64 {
        let next = self.0.partition_point(|knot| knot.0 <= at);
        let (before, after) = (self.0[next - 1], self.0[next.min(self.0.len() - 1)]);
        Scale {
            from: (before.0.seconds(), after.0.seconds()),
            to: (before.1, after.1),
        }
        .at(at.seconds())
    }
}

pub fn draw(
    lanes: &Lanes,
    axis: &Axis,
    findings: &[Finding],
    catalog: &Catalog,
    cursor: Time,
) -> Markup {
    let (mut svg, bottom) = (Svg::new(), TOP + LANE * lanes.lanes.len() as f64);
    let middle = |index: usize| TOP + LANE * (index as f64 + 0.5);
    for (index, key) in lanes.lanes.keys().enumerate() {
        label(&mut svg, *key, middle(index), catalog);
    }
    ticks(&mut svg, axis, bottom);
    for (index, lane) in lanes.lanes.values().enumerate() {
        let mut bars: Vec<_> = lane.bars.iter().collect();
        bars.sort_by_key(|bar| bar.kind);
        bars.into_iter()
            .for_each(|bar| draw_bar(&mut svg, bar, axis, middle(index)));
    }
    steps(&mut svg, &lanes.steps, axis, bottom);
    for finding in findings.iter().take(FINDINGS_MAX) {
        let key = lanes.lane_of(finding.subject);
        let Some(index) = lanes.lanes.keys().position(|lane| *lane == key) else {
            continue;
        };
        let (x, y) = (axis.at(finding.at), middle(index));
        svg.titled(
            format_args!("{} at {}", finding.kind, clock(finding.at)),
            |svg| {
                svg.path(
                    "finding",
                    format_args!("M{x:.1} {:.1}l8 8-8 8-8-8z", y - 8.0),
                );
            },
        );
    }
    svg.rect(
        "fill cursor",
        (axis.at(cursor) - 1.0, TOP - 4.0),
        (2.0, bottom - TOP + 8.0),
    );
    svg.finish(
        (WIDTH, bottom + 26.0),
        "The timeline of each node, pod and volume",
    )
}

pub fn legend(lanes: &Lanes, has_findings: bool) -> Markup {
    let is_used = |kind| {
        lanes
            .lanes
            .values()
            .flat_map(|lane| &lane.bars)
            .any(|bar| bar.kind == kind)
    };
    let mut html = Markup::new();
    html.element("div.legend", |legend| {
        let mut entry = |name: &str, draw: &dyn Fn(&mut Svg)| {
            let mut sample = Svg::new();
            draw(&mut sample);
            legend.element("span", |entry| {
                _ = entry.raw(sample.finish((18.0, 14.0), name)).text(name)
            });
        };
        for (_, class, height, name) in STYLES.into_iter().filter(|style| is_used(style.0)) {
            let height = height.min(12.0);
            entry(name, &|svg| {
                _ = svg.rect(class, (0.0, 7.0 - height / 2.0), (14.0, height))
            });
        }
        if has_findings {
            entry("a finding begins", &|svg| {
                _ = svg.path("finding", "M7 0l7 7-7 7-7-7z")
            });
        }
    });
    html
}

fn label(svg: &mut Svg, (node, topic): (Option<NodeId>, Topic), y: f64, catalog: &Catalog) {
    let (indent, kind, name) = match topic {
        Topic::ControlPlane => (0.0, "", "control plane"),
        Topic::Node => (0.0, "node", node.map_or("", |node| catalog.node_name(node))),
        Topic::Pod(pod, None) => (12.0, "pod", catalog.pod_name(pod)),
        Topic::Pod(_, Some(volume)) => (24.0, "vol", catalog.text(volume)),
        Topic::Disk(disk) => (12.0, "pv", catalog.volume_name(disk)),
    };
    let is_head = indent == 0.0;
    if is_head {
        svg.rect("band", (0.0, y - LANE / 2.0), (WIDTH, LANE));
    }
    svg.titled(name, |svg| {
        svg.text("muted small", (8.0 + indent, y), kind);
        svg.text(
            if is_head { "strong" } else { "" },
            (indent + if is_head { 42.0 } else { 34.0 }, y),
            shortened(name, 21),
        );
    });
}

/// Moments are labelled from the last one back, wherever there is room.
fn ticks(svg: &mut Svg, axis: &Axis, bottom: f64) {
    let mut free_until = f64::MAX;
    for &(at, x) in axis.0.iter().rev() {
        if at == Time::START || (x <= free_until && x >= LEFT + TICK_ROOM) {
            svg.line("grid", (x, TOP), (x, bottom + 4.0)).text(
                "muted small middle",
                (x, bottom + 15.0),
                clock(at),
            );
            free_until = x - TICK_ROOM;
        }
    }
}

/// Labels go in two rows, and a step that finds no room has only its tooltip.
fn steps(svg: &mut Svg, steps: &[(Time, String)], axis: &Axis, bottom: f64) {
    let mut free_from = [0.0; 2];
    for (at, text) in steps {
        let (x, short) = (axis.at(*at), shortened(text, 34));
        let width = 6.0 * short.chars().count() as f64 + 12.0;
        let start = x.min(WIDTH - width);
        let row = free_from.iter().position(|&free| free <= start);
        let y = TOP - 12.0 - 16.0 * row.map_or(0.0, |row| 1.0 - row as f64);
        svg.titled(format_args!("{}: {text}", clock(*at)), |svg| {
            svg.line("step", (x, y), (x, bottom))
                .circle("fill muted", (x, y), 2.5);
            if let Some(row) = row {
                let (class, x) = if start < x {
                    ("small end", x - 7.0)
                } else {
                    ("small", x + 7.0)
                };
                svg.text(class, (x, y), short);
                free_from[row] = start + width;
            }
        });
    }
}

fn draw_bar(svg: &mut Svg, bar: &Bar, axis: &Axis, y: f64) {
    let (_, class, height, name) = STYLES[bar.kind as usize];
    let (x, width) = (axis.at(bar.from), axis.at(bar.to) - axis.at(bar.from));
    let to = if bar.to == Time::NEVER {
        "the end".into()
    } else {
        clock(bar.to).to_string()
    };
    let times = if bar.count > 1 {
        format!(", {} times, the last", bar.count)
    } else {
        String::new()
    };
    svg.titled(
        format_args!("{} to {to}{times}: {}", clock(bar.from), bar.text),
        |svg| {
            let drop = if bar.kind == Kind::Waiting { 7.0 } else { 0.0 };
            svg.rect(
                class,
                (x, y + drop - height / 2.0),
                (width.max(2.5), height),
            );
            let is_named = matches!(bar.kind, Kind::Starting | Kind::Running | Kind::Terminating);
            if is_named && width > 84.0 {
                svg.text(&class.replace("tint", "small"), (x + 12.0, y), name);
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Span;

    #[test]
    fn a_gap_is_as_wide_as_the_root_of_its_length() {
        let time = |seconds| Time::START + Span::from_secs(seconds);
        let axis = Axis::new([time(1), time(10)].into_iter());
        let share = |at| (axis.at(at) - LEFT) / (RIGHT - LEFT);
        assert_eq!(
            [time(0), time(1), time(10), Time::NEVER].map(share),
            [0.0, 0.25, 1.0, 1.0]
        );
    }

    #[test]
    fn each_kind_has_its_own_style() {
        assert!(
            STYLES
                .iter()
                .enumerate()
                .all(|(index, style)| style.0 as usize == index)
        );
    }
}
