//! A snapshot in words: belief on the left and truth on the right. The HTML page shows the same lines.

use std::io::{self, Write};

use super::wrap::{Breaks, wrap};
use crate::analysis::explain::snapshot::{
    ControllerView, KubeletView, LeftOut, MountSeen, NodeView, OperationView, PodState, Snapshot,
    Standing, VolumeView,
};
use crate::analysis::explain::words::counted;
use crate::engine::{Span, Time};
use crate::yaml::harmless;

/// How many volumes and nodes each format describes.
pub const TEXT_ROWS: usize = 12;
pub const JSON_ROWS: usize = 1000;

const BELIEF_WIDTH: usize = 60;
const TRUTH_WIDTH: usize = 52;
const LABEL_WIDTH: usize = 12;
const NAMES_MAX: usize = 4;

/// One line of a column: who says it, and what.
pub struct Line {
    pub label: String,
    pub text: String,
    pub is_trouble: bool,
}

pub fn write(snapshot: &Snapshot, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "Belief beside truth at {}\n", clock(snapshot.at.0))?;
    for line in machines(snapshot) {
        writeln!(out, "  {}: {}", harmless(&line.label), harmless(&line.text))?;
    }
    for view in &snapshot.volumes {
        writeln!(
            out,
            "\n{} [{}]",
            harmless(&title(view)),
            standing(view.standing)
        )?;
        let left = column("BELIEF", &beliefs(view), BELIEF_WIDTH);
        let right = column("TRUTH", &truths(view), TRUTH_WIDTH);
        for index in 0..left.len().max(right.len()) {
            let [left, right] =
                [&left, &right].map(|lines| lines.get(index).map_or("", String::as_str));
            writeln!(
                out,
                "{}",
                format!("  {left:BELIEF_WIDTH$} | {right}").trim_end()
            )?;
        }
        for error in errors(view) {
            writeln!(out, "  error: {}", harmless(&error))?;
        }
        for disagreement in &view.disagreements {
            writeln!(out, "  ! {}", harmless(disagreement))?;
        }
    }
    if snapshot.volumes.is_empty() {
        writeln!(out, "\nNo volume is wanted, attached or mounted.")?;
    }
    if let Some(note) = left_out(snapshot.left_out) {
        writeln!(out, "\n{note} --verbose shows all.")?;
    }
    Ok(())
}

/// An instant to a tenth of a second.
pub fn clock(at: Time) -> Span {
    at.elapsed()
        .round(Span::from_millis(if at.seconds() < 1.0 { 1 } else { 100 }))
}

pub fn title(view: &VolumeView) -> String {
    let pod = view
        .pod
        .as_ref()
        .map(|pod| format!(" of pod {pod}"))
        .unwrap_or_default();
    format!(
        "{}{pod} on {} ({})",
        view.volume,
        view.node,
        view.plugin.trim_start_matches("kubernetes.io/")
    )
}

pub fn standing(standing: Standing) -> &'static str {
    match standing {
        Standing::Disagrees => "belief and truth disagree",
        Standing::Failing => "failing",
        Standing::Changing => "unsettled",
        Standing::Settled => "settled",
    }
}

pub fn left_out(
    LeftOut {
        nodes,
        unsettled_volumes,
        settled_volumes,
    }: LeftOut,
) -> Option<String> {
    let counts = [
        (unsettled_volumes, "unsettled volume"),
        (settled_volumes, "settled volume"),
        (nodes, "node"),
    ];
    let parts: Vec<_> = counts
        .into_iter()
        .filter(|(n, _)| *n > 0)
        .map(|(n, noun)| counted(n, noun))
        .collect();
    (!parts.is_empty()).then(|| format!("Left out: {}.", parts.join(", ")))
}

/// The nodes, and the processes of the control plane that are down.
pub fn machines(snapshot: &Snapshot) -> Vec<Line> {
    let node = |node: &NodeView| {
        let mut text = match node.condition {
            "Absent" => "no Node object".to_owned(),
            "Unknown" => "NotReady (Unknown)".to_owned(),
            condition => condition.to_owned(),
        };
        let mut taints: Vec<_> = node
            .taints
            .iter()
            .map(|key| key.trim_start_matches("node.kubernetes.io/"))
            .collect();
        taints.dedup();
        if !taints.is_empty() {
            text += &format!(", tainted {}", taints.join(", "));
        }
        text += match (node.powered, node.kubelet_running, node.reaches_api) {
            (false, ..) => "; the machine is powered off",
            (_, false, _) => "; its kubelet is down",
            (.., false) => "; it runs, cut off from the API server",
            _ => "",
        };
        Line::new(&node.name, text).trouble(!node.is_well())
    };
    let processes = [
        ("controller", snapshot.controller_running),
        ("attacher", snapshot.attacher_running),
    ];
    let down = processes
        .into_iter()
        .filter(|(_, runs)| !runs)
        .map(|(name, _)| Line::new(name, "down").trouble(true));
    snapshot.nodes.iter().map(node).chain(down).collect()
}

pub fn beliefs(view: &VolumeView) -> Vec<Line> {
    let mut lines = Vec::new();
    let operations = |source| {
        let own = view
            .operations
            .iter()
            .filter(move |operation| operation.source == source);
        own.take(NAMES_MAX)
            .map(move |op| Line::new(source, operation(op)).trouble(op.failures > 0 || op.hangs))
    };
    if let Some(controller) = &view.controller {
        lines.push(Line::new("controller", desired(&controller.desired)));
        lines.push(Line::new("controller", controller_actual(controller)));
    }
    lines.extend(operations("controller"));
    let pods = states(&view.api.pods, |pod| {
        format!("{} is {}", pod.pod, pod.state)
    });
    lines.push(Line::new(
        "API",
        if pods.is_empty() {
            "no pod here names it".into()
        } else {
            pods
        },
    ));
    let has_lists = view.kubelet.is_some()
        || view.controller.is_some()
        || view.api.volumes_in_use == Some(true);
    if let (true, Some(used), Some(attached)) = (
        has_lists,
        view.api.volumes_in_use,
        view.api.volumes_attached,
    ) {
        let [used, attached] =
            [used, attached].map(|is_listed| if is_listed { "yes" } else { "no" });
        lines.push(Line::new(
            "API",
            format!("volumesInUse: {used}, volumesAttached: {attached}"),
        ));
    }
    if let Some(object) = &view.api.volume_attachment {
        let deleting = if object.deleting { ", deleting" } else { "" };
        let text = format!("VolumeAttachment: attached={}{deleting}", object.attached);
        lines.push(Line::new("API", text).trouble(object.error.is_some()));
    }
    match &view.kubelet {
        Some(kubelet) => {
            lines.push(Line::new("kubelet", desired(&kubelet.desired)));
            lines.push(Line::new("kubelet", kubelet_actual(kubelet)));
        }
        None => lines.push(Line::new("kubelet", "holds no state of the world")),
    }
    lines.extend(operations("kubelet"));
    lines
}

pub fn truths(view: &VolumeView) -> Vec<Line> {
    let mut lines = Vec::new();
    if let Some(nodes) = &view.truth.attached_to {
        let text = match (nodes.is_empty(), nodes.contains(&view.node)) {
            (true, _) => "not attached anywhere".into(),
            (_, true) => format!("attached to {}", some_of(nodes)),
            (_, false) => format!("not here: attached to {}", some_of(nodes)),
        };
        lines.push(Line::new("disk", text));
    }
    lines.extend(view.truth.mounts.iter().map(mount));
    match view.truth.mount_count - view.truth.mounts.len() {
        0 if view.truth.mounts.is_empty() => lines.push(Line::new("mounts", "none on this node")),
        0 => {}
        more => lines.push(Line::new("mounts", format!("{more} more"))),
    }
    lines
}

/// The last error of each failing operation, on one line each.
pub fn errors(view: &VolumeView) -> Vec<String> {
    let of_attachment = view
        .api
        .volume_attachment
        .iter()
        .filter_map(|object| object.error.as_ref());
    let all = view
        .operations
        .iter()
        .filter_map(|operation| operation.error.as_ref())
        .chain(of_attachment);
    let mut errors: Vec<_> = all
        .take(NAMES_MAX)
        .map(|error| error.replace('\n', "; "))
        .collect();
    errors.dedup();
    errors
}

impl Line {
    fn new(label: &str, text: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            text: text.into(),
            is_trouble: false,
        }
    }

    fn trouble(self, is_trouble: bool) -> Self {
        Self { is_trouble, ..self }
    }
}

fn desired(pods: &[String]) -> String {
    if pods.is_empty() {
        "desired: no".into()
    } else {
        format!("desired: for {}", some_of(pods))
    }
}

fn controller_actual(view: &ControllerView) -> String {
    let mut text = format!("actual: {}", view.actual.unwrap_or("not attached"));
    if view.mounted_by_node {
        text += ", in use by the node";
    }
    match view.force_detach_at {
        Some(at) => text += &format!("; the detach is held, until {} at the latest", clock(at.0)),
        None if view.detach_held => text += "; the detach is held, and no timer is running",
        None => {}
    }
    text
}

fn kubelet_actual(view: &KubeletView) -> String {
    let attached = view
        .attached
        .map(|is_so| if is_so { "attached" } else { "not attached" }.to_owned());
    let device = view.device.map(|state| format!("device {state}"));
    let mounts = Some(states(&view.mounts, |mount| {
        format!("{} for {}", mount.state, mount.pod)
    }));
    let parts: Vec<_> = [attached, device, mounts]
        .into_iter()
        .flatten()
        .filter(|part| !part.is_empty())
        .collect();
    format!(
        "actual: {}",
        if parts.is_empty() {
            "not mounted".into()
        } else {
            parts.join(", ")
        }
    )
}

fn operation(view: &OperationView) -> String {
    let mut parts = Vec::new();
    if let Some(since) = view.running_since {
        parts.push(format!(
            "{} since {}",
            if view.hangs { "hangs" } else { "runs" },
            clock(since.0)
        ));
    }
    if view.failures > 0 {
        parts.push(format!(
            "has failed {}",
            counted(view.failures as usize, "time")
        ));
    }
    if let Some((at, delay)) = view.retry_at.zip(view.retry_after) {
        let delay = Span::from_millis((delay * 1000.0).round() as u64);
        parts.push(format!("backoff {delay}, next try at {}", clock(at.0)));
    }
    format!("{} {}", view.what, parts.join("; "))
}

fn mount(mount: &MountSeen) -> Line {
    let (label, place) = match &*mount.namespace {
        "host" => ("host", String::new()),
        other => ("elsewhere", format!(" in {other}")),
    };
    let marks = [
        (mount.broken, " (broken)"),
        (mount.hung, " (hung)"),
        (mount.open_files > 0, " (has open files)"),
        (mount.blocks, " (BLOCKS the operation)"),
    ];
    let marks: String = marks
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, mark)| mark)
        .collect();
    Line::new(label, format!("{}{place}{marks}", mount.short_path))
        .trouble(mount.broken || mount.hung || mount.blocks)
}

fn states(states: &[PodState], describe: impl Fn(&PodState) -> String) -> String {
    some_of(&states.iter().map(describe).collect::<Vec<_>>())
}

fn some_of(names: &[String]) -> String {
    match names.split_at_checked(NAMES_MAX) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}

/// The lines under a heading, wrapped, with each label given once.
fn column(heading: &str, lines: &[Line], width: usize) -> Vec<String> {
    let mut rows = vec![heading.to_owned()];
    for (index, line) in lines.iter().enumerate() {
        let is_repeat = index > 0 && lines[index - 1].label == line.label;
        let text = harmless(&line.text);
        let parts = wrap(&text, width - LABEL_WIDTH, "  ", Breaks::WordsAndPaths);
        for (part, text) in parts.into_iter().enumerate() {
            let label = if is_repeat || part > 0 {
                ""
            } else {
                &line.label
            };
            rows.push(format!("{label:LABEL_WIDTH$}{text}"));
        }
    }
    rows
}
