//! A history without its accidents: UIDs, random names and the number of retries.

use std::collections::{BTreeMap, BTreeSet};

use super::{DriverCall, History, NodeEnd, PodEnd, PodEvent, PodState};
use crate::model::record::Reason;

/// How many seconds a call that succeeds may lie from its twin. Real loops have phases that no
/// scenario sets, the longest being the 10 s of the node status.
pub const SLACK: f64 = 15.0;

/// The events of which it counts whether a pod ever had one.
const WARNINGS: [Reason; 2] = [Reason::FailedMount, Reason::FailedAttachVolume];

/// What real and simulated runs are compared by.
#[derive(Clone, Debug, PartialEq)]
pub struct Observation {
    sections: BTreeMap<Section, Vec<Line>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    /// The calls on one volume, in order.
    Calls(String),
    /// When the containers of the pods of one name started.
    Starts(String),
    // The lines of the rest are sorted.
    Warnings,
    Pods,
    Mounts,
    Attached,
    VolumeAttachments,
    VolumesInUse,
    VolumesAttached,
}

impl Section {
    /// Events hang on races of milliseconds, so they are compared and shown, and decide no verdict.
    pub fn is_of_events(&self) -> bool {
        matches!(self, Self::Starts(_) | Self::Warnings)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub text: String,
    /// A call's start, in seconds.
    pub at: Option<f64>,
    /// Only a success is held to its time.
    has_succeeded: bool,
}

/// The first place at which a section differs.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub section: Section,
    /// The position among [`Observation::rows`].
    pub row: usize,
    pub real: Option<Line>,
    pub simulated: Option<Line>,
}

/// A real line and a simulated one, side by side.
type Row<'a> = (Option<&'a Line>, Option<&'a Line>);

impl Observation {
    pub fn new(history: &History) -> Self {
        let labels = PodLabels::new(history);
        let mut observation = Self {
            sections: BTreeMap::new(),
        };
        for call in &history.calls {
            observation.add_call(call, &labels);
        }
        for event in history.events.iter().flatten() {
            observation.add_event(event, &labels);
        }
        for pod in history.pods.iter().filter(|pod| labels.has(&pod.uid)) {
            let node = pod.node.as_deref().unwrap_or("no node");
            observation.add_fact(
                Section::Pods,
                format!("{} on {node}: {:?}", labels.of(&pod.uid), pod.state),
            );
        }
        for node in &history.nodes {
            observation.add_node(node, &labels);
        }
        observation
    }

    /// Within a run of failures only the first of each kind is kept, since their number hangs on timing.
    fn add_call(&mut self, call: &DriverCall, labels: &PodLabels) {
        let outcome = call.outcome.as_deref().unwrap_or("unfinished");
        let pod = match &call.pod {
            Some(uid) => format!(" for {}", labels.of(uid)),
            None => String::new(),
        };
        let line = Line {
            text: format!("{} {}{pod}: {outcome}", call.node, call.call),
            at: Some(call.at),
            has_succeeded: outcome == DriverCall::OK,
        };
        let lines = self
            .sections
            .entry(Section::Calls(call.volume.clone()))
            .or_default();
        let mut failures = lines
            .iter()
            .rev()
            .take_while(|earlier| !earlier.has_succeeded);
        if !failures.any(|earlier| earlier.text == line.text) {
            lines.push(line);
        }
    }

    fn add_event(&mut self, event: &PodEvent, labels: &PodLabels) {
        let pod = labels.name_of(&event.pod);
        if event.reason == Reason::Started.name() {
            let line = Line {
                text: "a container starts".to_owned(),
                at: Some(event.at),
                has_succeeded: true,
            };
            self.sections
                .entry(Section::Starts(pod.to_owned()))
                .or_default()
                .push(line);
        } else if WARNINGS.iter().any(|reason| reason.name() == event.reason) {
            let text = format!("{pod}: {}", event.reason);
            let mut earlier = self.sections.get(&Section::Warnings).into_iter().flatten();
            if !earlier.any(|line| line.text == text) {
                self.add_fact(Section::Warnings, text);
            }
        }
    }

    fn add_node(&mut self, node: &NodeEnd, labels: &PodLabels) {
        let mounts = node
            .mounts
            .iter()
            .map(|path| mount_label(path, labels))
            .collect();
        for (section, items) in [
            (Section::Mounts, &mounts),
            (Section::Attached, &node.attached),
            (Section::VolumeAttachments, &node.volume_attachments),
            (Section::VolumesInUse, &node.volumes_in_use),
            (Section::VolumesAttached, &node.volumes_attached),
        ] {
            for item in items {
                self.add_fact(section.clone(), format!("{} {item}", node.name));
            }
        }
    }

    fn add_fact(&mut self, section: Section, text: String) {
        let lines = self.sections.entry(section).or_default();
        let place = lines.partition_point(|line| line.text < text);
        lines.insert(
            place,
            Line {
                text,
                at: None,
                has_succeeded: false,
            },
        );
    }

    /// Everything but the times and the events.
    pub fn outcome(&self) -> Vec<(&Section, &str)> {
        let mut outcome = Vec::new();
        for (section, lines) in self
            .sections
            .iter()
            .filter(|(section, _)| !section.is_of_events())
        {
            outcome.extend(lines.iter().map(|line| (section, line.text.as_str())));
        }
        outcome
    }

    /// The sections that either has.
    pub fn sections<'a>(&'a self, simulated: &'a Self) -> BTreeSet<&'a Section> {
        self.sections
            .keys()
            .chain(simulated.sections.keys())
            .collect()
    }

    /// One section of both, with a longest common subsequence of lines side by side.
    pub fn rows<'a>(&'a self, simulated: &'a Self, section: &Section) -> Vec<Row<'a>> {
        let left = self.sections.get(section).map_or(&[][..], Vec::as_slice);
        let right = simulated
            .sections
            .get(section)
            .map_or(&[][..], Vec::as_slice);
        // common[i][j] is the length of that subsequence for left[i..] and right[j..].
        let mut common = vec![vec![0; right.len() + 1]; left.len() + 1];
        for i in (0..left.len()).rev() {
            for j in (0..right.len()).rev() {
                common[i][j] = if left[i].text == right[j].text {
                    common[i + 1][j + 1] + 1
                } else {
                    common[i + 1][j].max(common[i][j + 1])
                };
            }
        }
        let mut rows = Vec::new();
        let mut i = 0;
        let mut j = 0;
        while i < left.len() && j < right.len() {
            if left[i].text == right[j].text || common[i + 1][j + 1] == common[i][j] {
                rows.push((Some(&left[i]), Some(&right[j])));
                i += 1;
                j += 1;
            } else if common[i + 1][j] == common[i][j] {
                rows.push((Some(&left[i]), None));
                i += 1;
            } else {
                rows.push((None, Some(&right[j])));
                j += 1;
            }
        }
        rows.extend(left[i..].iter().map(|line| (Some(line), None)));
        rows.extend(right[j..].iter().map(|line| (None, Some(line))));
        rows
    }

    /// One for each section that differs.
    pub fn differences(&self, simulated: &Self) -> Vec<Difference> {
        let mut differences = Vec::new();
        for section in self.sections(simulated) {
            let rows = self.rows(simulated, section);
            if let Some(row) = rows.iter().position(|&row| fit(row) != Fit::Same) {
                differences.push(Difference {
                    section: section.clone(),
                    row,
                    real: rows[row].0.cloned(),
                    simulated: rows[row].1.cloned(),
                });
            }
        }
        differences
    }

    /// How far the two are from agreeing.
    pub fn distance(&self, simulated: &Self) -> Distance {
        let mut distance = Distance::default();
        for section in self.sections(simulated) {
            for row in self.rows(simulated, section) {
                match fit(row) {
                    Fit::Same => {}
                    _ if section.is_of_events() => distance.events += 1,
                    Fit::OtherTime => distance.times += 1,
                    Fit::Other => distance.texts += 1,
                }
            }
        }
        distance
    }
}

/// Counts of rows that differ, the weightiest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Distance {
    texts: usize,
    times: usize,
    events: usize,
}

impl Distance {
    pub fn agrees(self) -> bool {
        self.texts + self.times == 0
    }

    pub fn agrees_in_events_too(self) -> bool {
        self == Self::default()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fit {
    Same,
    OtherTime,
    Other,
}

fn fit(row: Row) -> Fit {
    let (Some(real), Some(simulated)) = row else {
        return Fit::Other;
    };
    let gap = real
        .at
        .zip(simulated.at)
        .map_or(0.0, |(real, simulated)| (real - simulated).abs());
    if real.text != simulated.text {
        Fit::Other
    } else if real.has_succeeded && gap > SLACK {
        Fit::OtherTime
    } else {
        Fit::Same
    }
}

/// Names for pods' UIDs that are the same on both sides.
struct PodLabels<'a> {
    /// What pods of one name share. An event's line in a log says no more.
    names: BTreeMap<&'a str, String>,
    /// The same with a number for each later bearer, among the pods that left a trace.
    labels: BTreeMap<&'a str, String>,
}

impl<'a> PodLabels<'a> {
    fn new(history: &'a History) -> Self {
        let mut names = BTreeMap::new();
        let mut labels = BTreeMap::new();
        let mut bearers = BTreeMap::<String, u32>::new();
        for pod in &history.pods {
            let mut label = match &pod.generated_by {
                Some(workload) => format!("{workload}-*"),
                None => pod.name.clone(),
            };
            if pod.namespace != "default" {
                label = format!("{}/{label}", pod.namespace);
            }
            names.insert(pod.uid.as_str(), label.clone());
            if !has_left_a_trace(pod, history) {
                continue;
            }
            // Replicas are made at once, so their order says nothing.
            if pod.generated_by.is_none() {
                let count = bearers.entry(label.clone()).or_default();
                *count += 1;
                if *count > 1 {
                    label = format!("{label}#{count}");
                }
            }
            labels.insert(pod.uid.as_str(), label);
        }
        Self { names, labels }
    }

    fn has(&self, uid: &str) -> bool {
        self.labels.contains_key(uid)
    }

    fn of<'b>(&'b self, uid: &'b str) -> &'b str {
        self.labels.get(uid).map_or(uid, String::as_str)
    }

    fn name_of<'b>(&'b self, uid: &'b str) -> &'b str {
        self.names.get(uid).map_or(uid, String::as_str)
    }
}

/// A controller may make a pod and delete it before anything has happened to it.
fn has_left_a_trace(pod: &PodEnd, history: &History) -> bool {
    let mut mounts = history.nodes.iter().flat_map(|node| &node.mounts);
    pod.state != PodState::Gone
        || history
            .calls
            .iter()
            .any(|call| call.pod.as_ref() == Some(&pod.uid))
        || mounts.any(|path| path.contains(&pod.uid))
}

fn mount_label(path: &str, labels: &PodLabels) -> String {
    let parts: Vec<_> = path.split('/').collect();
    match parts[..] {
        // The directory is named by a hash. The calls tell which disk it is.
        ["plugins", .., "globalmount"] => "a staged disk".to_owned(),
        ["pods", uid, "volumes", _, volume] | ["pods", uid, "volumes", _, volume, "mount"] => {
            let token = "kube-api-access";
            let volume = if volume.starts_with(token) {
                token
            } else {
                volume
            };
            format!("{volume} of {}", labels.of(uid))
        }
        ["pods", uid, ref rest @ ..] => format!("{} of {}", rest.join("/"), labels.of(uid)),
        _ => path.to_owned(),
    }
}
