//! A run as the lines that its kubelets and its controller would log, written as they happen.

mod calendar;
mod controller;
mod kubelet;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use calendar::Date;

use crate::engine::{Span, Time};
use crate::ids::{Name, NodeId, PodId};
use crate::model::record::{Catalog, Failure, Record, Sink, Source, What};
use crate::model::settings::Settings;
use crate::scenario::Plan;
use crate::yaml::harmless;

/// A sink that prints each record's lines, if upstream would have any.
pub struct Log<'a> {
    plan: &'a Plan,
    out: &'a mut dyn Write,
    result: io::Result<()>,
    /// When each kubelet, and the controller, last started.
    starts: BTreeMap<Option<NodeId>, Time>,
    /// The pods' volumes whose last teardown got past the unmount.
    unmounted: BTreeSet<(PodId, Name)>,
}

/// One call of klog.
struct Entry {
    severity: char,
    file: &'static str,
    text: String,
}

/// A record, with all that its lines depend on.
#[derive(Clone, Copy)]
struct Writer<'a> {
    record: &'a Record,
    catalog: &'a Catalog,
    settings: &'a Settings,
    started: Time,
}

impl<'a> Log<'a> {
    pub fn new(plan: &'a Plan, out: &'a mut dyn Write) -> Self {
        let result = writeln!(
            out,
            "# Simulated by volsim. The run starts at {}.",
            Date::of(Time::START)
        );
        Self {
            plan,
            out,
            result,
            starts: BTreeMap::new(),
            unmounted: BTreeSet::new(),
        }
    }

    /// The first error in writing, if there was one.
    pub fn finish(self) -> io::Result<()> {
        self.result
    }

    fn write(&mut self, record: &Record, catalog: &Catalog) -> io::Result<()> {
        if record.what == What::Step {
            let at = record.at.elapsed().round(Span::from_millis(1));
            return writeln!(
                self.out,
                "# step at {at}: {}",
                harmless(&record.message(catalog))
            );
        }
        // A process that dies says nothing of what it was doing.
        let is_silent = record
            .error()
            .is_some_and(|error| **error == Failure::Interrupted);
        let node = match (record.source, record.subject.node) {
            (Source::Kubelet, Some(node)) if !is_silent => Some(node),
            (Source::Controller, _) if !is_silent => None,
            _ => return Ok(()),
        };
        if record.what == What::ProcessStarted {
            self.starts.insert(node, record.at);
        }
        let settings = node.map_or(&self.plan.settings, |node| &self.plan.nodes[node].settings);
        let writer = Writer {
            record,
            catalog,
            settings,
            started: self.starts.get(&node).copied().unwrap_or_default(),
        };
        let (process, entries) = match node {
            Some(node) => {
                let mut entries =
                    kubelet::teardown(writer, &self.plan.nodes[node], &mut self.unmounted);
                entries.extend(kubelet::entries(writer));
                (format!("{} kubelet", catalog.node_name(node)), entries)
            }
            None => (
                "control-plane kube-controller-manager".into(),
                controller::entries(writer),
            ),
        };
        for Entry {
            severity,
            file,
            text,
        } in entries
        {
            let header = format!(
                "{severity}{} {:>7} {file}:0]",
                Date::of(record.at).in_header(),
                1
            );
            // As in a journal, the later lines of one entry have the process and no header.
            for line in format!("{header} {text}")
                .trim_end_matches('\n')
                .split('\n')
            {
                writeln!(self.out, "{}: {}", harmless(&process), harmless(line))?;
            }
        }
        Ok(())
    }
}

impl Sink for Log<'_> {
    fn accept(&mut self, record: &Record, catalog: &Catalog) {
        if self.result.is_ok() {
            self.result = self.write(record, catalog);
        }
    }
}

impl Entry {
    fn info(file: &'static str, text: String) -> Self {
        Self {
            severity: 'I',
            file,
            text,
        }
    }

    fn error(file: &'static str, text: String) -> Self {
        Self {
            severity: 'E',
            file,
            text,
        }
    }
}

impl Writer<'_> {
    /// The one line of an operation that failed inside the table of pending operations.
    fn backoff(self, delay: Span, pod: Option<PodId>, node: Option<NodeId>) -> Entry {
        let (record, catalog, wording) =
            (self.record, self.catalog, self.record.wording(self.catalog));
        let (volume, uid) = (
            self.unique_name(),
            pod.map_or("", |pod| catalog.text(catalog.pods[pod].uid)),
        );
        let key = match pod {
            _ if wording.structured_key => {
                let node = node.map_or("", |node| catalog.node_name(node));
                format!("{{volumeName:{volume} podName:{uid} nodeName:{node}}}")
            }
            Some(_) => format!("{volume:?} ({uid:?})"),
            None => format!("{volume:?}"),
        };
        let mut until = Date::of(record.at + delay).to_string();
        if self.settings.messages.monotonic_clock {
            let age = (record.at + delay - self.started).nanos();
            until += &format!(" m=+{}.{:09}", age / 1_000_000_000, age % 1_000_000_000);
        }
        let error = if wording.quoted_error {
            format!("{:?}", self.message())
        } else {
            self.message()
        };
        let text = format!(
            "Operation for {key:?} failed. No retries permitted until {until} (durationBeforeRetry {delay}). \
             Error: {error}"
        );
        Entry::error("nestedpendingoperations.go", text)
    }

    fn message(self) -> String {
        self.record.message(self.catalog)
    }

    fn unique_name(self) -> String {
        let subject = self.record.subject;
        subject
            .volume
            .map(|volume| self.catalog.unique_name(volume, subject.pod))
            .unwrap_or_default()
    }
}

/// A message as `klog.InfoS` prints it.
fn structured(message: &str, pairs: &[(&str, &str)]) -> String {
    pairs
        .iter()
        .fold(format!("{message:?}"), |text, (key, value)| {
            format!("{text} {key}={value:?}")
        })
}
