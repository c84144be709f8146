//! Turns a run's records into the lanes of a timeline, and picks the moments worth a closer look.

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::{Span, Time};
use crate::ids::{Name, NodeId, PodId, RecordId, VolumeId};
use crate::model::record::{Catalog, Detail, Outcome, Record, Sink, Source, Subject, What};
use crate::report::cast::Cast;
use crate::report::html::svg::shortened;

const LANES_MAX: usize = 60;
/// Past this many bars in a lane, those of one kind that lie close together become one.
const BARS_EXACT: usize = 48;
const MERGED_PER_RUN: u64 = 80;
/// Past this many lanes, a pod's own volumes are drawn only if something failed.
const LANES_ROOMY: usize = 14;
const STEPS_MAX: usize = 100;
const CANDIDATES_MAX: usize = 2000;
const TOOLTIP_MAX: usize = 220;

/// What a lane is about, on its node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    ControlPlane,
    Node,
    /// A pod, or with a name one of its own volumes.
    Pod(PodId, Option<Name>),
    Disk(VolumeId),
}

/// In the order in which they are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Starting,
    Running,
    Terminating,
    Attached,
    Mounted,
    NotReady,
    Down,
    Waiting,
    Operation,
    Failure,
}

#[derive(Debug)]
pub struct Bar {
    pub kind: Kind,
    pub from: Time,
    /// `Time::NEVER` if it lasts to the end.
    pub to: Time,
    pub text: String,
    /// How many were merged into it.
    pub count: usize,
}

#[derive(Debug, Default)]
pub struct Lane {
    pub bars: Vec<Bar>,
    /// The bars that have begun, by kind and by what tells several of a kind apart.
    open: BTreeMap<(Kind, u32), (Time, String)>,
}

/// An instant worth a snapshot. A lower rank is kept first.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub at: Time,
    pub rank: u8,
    pub label: String,
}

pub struct Lanes {
    pub cast: Cast,
    pub lanes: BTreeMap<(Option<NodeId>, Topic), Lane>,
    /// The lanes that there was no room for.
    pub refused: BTreeSet<(Option<NodeId>, Topic)>,
    pub steps: Vec<(Time, String)>,
    pub candidates: Vec<Candidate>,
    /// Where each pod of the cast ran.
    homes: BTreeMap<PodId, Option<NodeId>>,
    failing: BTreeSet<(Option<NodeId>, Topic, What)>,
    merge_gap: Span,
}

impl Lanes {
    pub fn new(cast: Cast, homes: BTreeMap<PodId, Option<NodeId>>, duration: Span) -> Self {
        let nodes = cast
            .nodes
            .iter()
            .map(|&node| ((Some(node), Topic::Node), Lane::default()));
        let pods = homes
            .iter()
            .map(|(&pod, &node)| ((node, Topic::Pod(pod, None)), Lane::default()));
        Self {
            lanes: nodes.chain(pods).collect(),
            refused: BTreeSet::new(),
            cast,
            steps: Vec::new(),
            candidates: Vec::new(),
            homes,
            failing: BTreeSet::new(),
            merge_gap: Span::from_nanos(duration.nanos() / MERGED_PER_RUN),
        }
    }

    /// Makes room if it is crowded, and lets what has begun last to the end.
    pub fn finish(&mut self) {
        if self.lanes.len() > LANES_ROOMY {
            let is_quiet = |key: &(_, Topic), lane: &mut Lane| {
                matches!(key.1, Topic::Pod(_, Some(_)))
                    && lane.bars.iter().all(|bar| bar.kind != Kind::Failure)
                    && lane.open.keys().all(|key| key.0 != Kind::Operation)
            };
            self.refused
                .extend(self.lanes.extract_if(.., is_quiet).map(|(key, _)| key));
        }
        for lane in self.lanes.values_mut() {
            for (key, _) in lane.open.clone() {
                lane.end(key, Time::NEVER, self.merge_gap);
            }
        }
    }

    pub fn lane_of(&self, subject: Subject) -> (Option<NodeId>, Topic) {
        match (
            subject.pod,
            subject.volume.map(|volume| (volume.id, volume.name)),
        ) {
            (_, Some((Some(disk), _))) => (subject.node, Topic::Disk(disk)),
            (Some(pod), own) => (
                self.homes.get(&pod).copied().unwrap_or(subject.node),
                Topic::Pod(pod, own.map(|own| own.1)),
            ),
            (None, _) => (
                subject.node,
                subject.node.map_or(Topic::ControlPlane, |_| Topic::Node),
            ),
        }
    }

    fn nominate(
        &mut self,
        record: &Record,
        catalog: &Catalog,
        (node, topic): (Option<NodeId>, Topic),
    ) {
        let volume = record
            .subject
            .volume
            .map_or("", |volume| catalog.text(volume.name));
        let (rank, label) = match (record.what, record.outcome) {
            (What::Step, _) => (1, format!("step: {}", record.message(catalog))),
            (What::DetachVolume, Some(Outcome::Started)) if record.forced => {
                (1, format!("force detach of {volume}"))
            }
            (what, Some(Outcome::Failed))
                if what.is_operation() && self.failing.insert((node, topic, what)) =>
            {
                (2, format!("{} of {volume} first fails", what.name()))
            }
            (what, Some(Outcome::Ok)) if self.failing.remove(&(node, topic, what)) => {
                (3, format!("{} of {volume} succeeds", what.name()))
            }
            (
                What::DiskAttached | What::DiskDetached | What::DetachHeld | What::NodeNotReady,
                _,
            ) => (2, record.message(catalog)),
            (What::PodRunning | What::PodDeleted | What::PodGone | What::NodeReady, _) => {
                (3, record.message(catalog))
            }
            (What::ProcessStarted | What::PoweredOn | What::PoweredOff | What::NodeDeleted, _) => {
                (3, record.message(catalog))
            }
            (What::UnmountDevice, Some(Outcome::Ok)) => (4, format!("{volume} is unstaged")),
            _ => return,
        };
        if self.candidates.len() < CANDIDATES_MAX {
            self.candidates.push(Candidate {
                at: record.at,
                rank,
                label,
            });
        }
    }
}

impl Sink for Lanes {
    fn accept(&mut self, record: &Record, catalog: &Catalog) {
        if !self.cast.admits(record) {
            return;
        }
        let (key, gap) = (self.lane_of(record.subject), self.merge_gap);
        self.nominate(record, catalog, key);
        if record.what == What::Step && self.steps.len() < STEPS_MAX {
            self.steps.push((record.at, record.message(catalog)));
        }
        if record.what == What::PoweredOff {
            let on_node = self
                .lanes
                .iter_mut()
                .filter(|((node, _), _)| *node == record.subject.node);
            on_node.for_each(|(_, lane)| lane.end_all(Kind::Mounted, record.at, gap));
        }
        // A kubelet that scans directories unmounts every leftover that it finds, and each has a new name.
        let is_leftover = record.what == What::UnmountVolume && record.error().is_none();
        if is_leftover && !self.lanes.contains_key(&key) {
            return;
        }
        let is_full = self.lanes.len() >= LANES_MAX;
        let mut fresh = Lane::default();
        self.lanes
            .get_mut(&key)
            .unwrap_or(&mut fresh)
            .accept(record, catalog, gap);
        match fresh.open.is_empty() && fresh.bars.is_empty() {
            true => {}
            false if is_full => _ = self.refused.insert(key),
            false => _ = self.lanes.insert(key, fresh),
        }
    }
}

impl Lane {
    fn accept(&mut self, record: &Record, catalog: &Catalog, gap: Span) {
        let (at, process) = (record.at, record.source as u32);
        let mut switch = |ends: &[Kind], begins: Option<Kind>| {
            ends.iter().for_each(|&kind| self.end((kind, 0), at, gap));
            begins
                .into_iter()
                .for_each(|kind| self.begin((kind, 0), at, || record.message(catalog)));
        };
        match record.what {
            What::PodCreated => switch(&[], Some(Kind::Starting)),
            What::PodRunning => switch(&[Kind::Starting], Some(Kind::Running)),
            What::PodStopped => switch(&[Kind::Running], None),
            What::PodDeleted => switch(&[Kind::Starting, Kind::Running], Some(Kind::Terminating)),
            What::PodGone => switch(&[Kind::Starting, Kind::Running, Kind::Terminating], None),
            What::DiskAttached => switch(&[], Some(Kind::Attached)),
            What::DiskDetached => switch(&[Kind::Attached], None),
            What::NodeNotReady | What::NodeDeleted => switch(&[], Some(Kind::NotReady)),
            What::NodeReady | What::NodeAdded => switch(&[Kind::NotReady], None),
            What::ProcessStopped => {
                self.begin((Kind::Down, process), at, || record.message(catalog))
            }
            What::ProcessStarted => self.end((Kind::Down, process), at, gap),
            What::PoweredOff => self.begin((Kind::Down, u32::MAX), at, || record.message(catalog)),
            What::PoweredOn => [u32::MAX, Source::Node as u32]
                .into_iter()
                .for_each(|id| self.end((Kind::Down, id), at, gap)),
            What::DetachHeld => {
                self.begin((Kind::Waiting, u32::MAX), at, || record.message(catalog))
            }
            What::VolumeWanted if record.source == Source::Controller => {
                self.end((Kind::Waiting, u32::MAX), at, gap)
            }
            what if what.is_operation() => self.operate(record, catalog, gap),
            _ => {}
        }
    }

    fn operate(&mut self, record: &Record, catalog: &Catalog, gap: Span) {
        let (at, name, id) = (record.at, record.what.name(), |id: RecordId| id.0.get());
        if record.outcome == Some(Outcome::Started) {
            if record.what == What::DetachVolume {
                self.end((Kind::Waiting, u32::MAX), at, gap);
            }
            return self.begin((Kind::Operation, id(record.id)), at, || {
                format!("{name}, still running")
            });
        }
        let started = record
            .cause
            .and_then(|cause| self.open.remove(&(Kind::Operation, id(cause))));
        let from = started.map_or(at, |(from, _)| from);
        if let Some(error) = record.error_text(catalog) {
            let text = shortened(&format!("{name} failed: {error}"), TOOLTIP_MAX);
            self.add(
                Bar {
                    kind: Kind::Failure,
                    from,
                    to: at,
                    text,
                    count: 1,
                },
                gap,
            );
            if let Some(delay) = record.retry_after {
                let text = format!("backoff of {delay}");
                self.add(
                    Bar {
                        kind: Kind::Waiting,
                        from: at,
                        to: at + delay,
                        text,
                        count: 1,
                    },
                    gap,
                );
            }
            return;
        }
        let text = format!("{name}{}", if record.forced { ", forced" } else { "" });
        self.add(
            Bar {
                kind: Kind::Operation,
                from,
                to: at,
                text,
                count: 1,
            },
            gap,
        );
        match (record.what, record.subject.pod) {
            (What::MountVolume, Some(pod)) if record.detail != Detail::Remount => {
                self.begin((Kind::Mounted, pod.0), at, || {
                    format!("set up for {}", catalog.pod_name(pod))
                });
            }
            (What::UnmountVolume, Some(pod)) => self.end((Kind::Mounted, pod.0), at, gap),
            _ => {}
        }
    }

    fn begin(&mut self, key: (Kind, u32), at: Time, text: impl FnOnce() -> String) {
        self.open.entry(key).or_insert_with(|| (at, text()));
    }

    fn end(&mut self, key: (Kind, u32), at: Time, gap: Span) {
        if let Some((from, text)) = self.open.remove(&key) {
            self.add(
                Bar {
                    kind: key.0,
                    from,
                    to: at,
                    text,
                    count: 1,
                },
                gap,
            );
        }
    }

    fn end_all(&mut self, kind: Kind, at: Time, gap: Span) {
        let keys: Vec<_> = self
            .open
            .keys()
            .copied()
            .filter(|key| key.0 == kind)
            .collect();
        keys.into_iter().for_each(|key| self.end(key, at, gap));
    }

    fn add(&mut self, bar: Bar, gap: Span) {
        let is_crowded = self.bars.len() >= BARS_EXACT;
        match self.bars.iter_mut().rfind(|last| last.kind == bar.kind) {
            Some(last) if is_crowded && bar.from <= last.to + gap => {
                *last = Bar {
                    from: last.from.min(bar.from),
                    to: last.to.max(bar.to),
                    count: last.count + 1,
                    ..bar
                };
            }
            _ => self.bars.push(bar),
        }
    }
}
