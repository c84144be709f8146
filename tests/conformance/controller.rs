//! The controller lab. Its kubelets and attacher are a script, so only the controllers' side is compared,
//! and each interval starts at the last thing that the controller could have been waiting for.

use std::collections::BTreeSet;

use volsim::internal::model::record::Record;
use volsim::internal::simulation::Finished;

use crate::controller_facts::{self, Fact, Kind, OUT_OF_SERVICE, Operation};
use crate::lab::{Lab, Recording};
use crate::story::Story;

/// Cases that do one thing with each of several volumes. Each volume is then one trial of it.
const REPEATED: &[&str] = &["plain", "handoff-race", "attach-error-race"];

/// On 1.20 a failed detach puts the volume back in `volumesAttached`, and the next pass takes it out. That
/// shows only if the patch of some other case's Node holds up the pass in between, so a listing of less
/// than this many seconds is left out on both sides.
const FLICKER: f64 = 0.25;

pub struct ControllerLab;

impl Lab for ControllerLab {
    fn name(&self) -> &'static str {
        "controller"
    }

    fn release(&self, recording: &Recording) -> String {
        // The speed measurements have no header row.
        let version = recording.rows[0]
            .more
            .get("version")
            .and_then(|version| version.as_str());
        version.unwrap_or("not stated").to_owned()
    }

    fn recorded(&self, recording: &Recording) -> Vec<Story> {
        stories(
            &recording.case,
            &controller_facts::of_recording(&recording.rows),
        )
    }

    fn simulated(&self, case: &str, records: &[Record], finished: &Finished) -> Vec<Story> {
        stories(
            case,
            &controller_facts::of_run(records, &finished.cluster.env.catalog),
        )
    }
}

/// One story for each volume, with the facts about no volume in all of them.
fn stories(case: &str, facts: &[Fact]) -> Vec<Story> {
    let volumes: BTreeSet<_> = facts
        .iter()
        .map(|fact| &fact.volume)
        .filter(|name| !name.is_empty())
        .collect();
    let tell = |&volume: &&String| {
        let own: Vec<_> = facts
            .iter()
            .filter(|fact| fact.volume == *volume || fact.volume.is_empty())
            .collect();
        let mut story = Story::new(if volumes.len() == 1 || REPEATED.contains(&case) {
            ""
        } else {
            volume
        });
        for (index, fact) in own.iter().enumerate() {
            let (before, after) = (Past(&own[..index]), &own[index + 1..]);
            tell_operation(&mut story, fact, before, after);
            tell_objects(&mut story, fact, before, after);
            tell_lifecycle(&mut story, fact, before);
        }
        story
            .outline
            .operations
            .values_mut()
            .for_each(fold_alternation);
        story
    };
    volumes.iter().map(tell).collect()
}

/// Two operations that take turns do so as often as fits into the script's time, which depends on
/// milliseconds. So the turns are folded into two rounds; the length of each is still compared.
fn fold_alternation(operations: &mut Vec<String>) {
    for operation in std::mem::take(operations) {
        operations.push(operation);
        if let [.., a, b, c, d, e, f] = &operations[..]
            && a != b
            && [a, b, a, b] == [c, d, e, f]
            && a.contains("failed")
        {
            operations.truncate(operations.len() - 2);
        }
    }
}

fn tell_operation(story: &mut Story, fact: &Fact, past: Past, after: &[&Fact]) {
    let node = &fact.node;
    match fact.kind {
        Kind::Started(operation) => {
            let name = format!("{} {node}", name(operation));
            let end = after.iter().find(|next| {
                (is_end(next) && next.node == *node) || next.kind == Kind::ControllerKilled
            });
            let (outcome, backoff) = match end.map(|end| &end.kind) {
                Some(Kind::Succeeded) => ("ok", None),
                Some(&Kind::Failed { why, backoff }) => (why, Some(backoff)),
                _ => ("unfinished", None),
            };
            story.operation("the volume", format!("{name} {outcome}"), backoff);
            let (wait, since) = past.cause_of(operation, node);
            story.interval(&format!("{name} starts, after {wait}"), since, fact.at);
        }
        Kind::Succeeded | Kind::Failed { .. } => {
            let Some((operation, started)) = past.operation(Some(node)) else {
                return;
            };
            if matches!(
                fact.kind,
                Kind::Failed {
                    why: "timed out",
                    ..
                }
            ) {
                return story.interval(
                    &format!("{} {node} times out", name(operation)),
                    started,
                    fact.at,
                );
            }
            let since = past
                .answer(operation, node)
                .map(|answered| answered.max(started));
            story.interval(
                &format!(
                    "{} {node} ends, after the attacher's answer",
                    name(operation)
                ),
                since,
                fact.at,
            );
        }
        // A check that falls into the last moment of a detach changes nothing.
        Kind::Lost if past.is_running(node) => {}
        Kind::Lost => {
            story.operation("the volume", format!("found gone from {node}"), None);
            let gone = past.last_on(node, |kind| {
                matches!(kind, Kind::AttachmentGone | Kind::Attached(false))
            });
            story.interval("periodic check, after the attachment went", gone, fact.at);
            story.interval(
                "periodic check, after the one before",
                past.last(|kind| *kind == Kind::Lost),
                fact.at,
            );
        }
        _ => {}
    }
}

/// The writes to VolumeAttachments and to `volumesAttached`, in the API server's order.
fn tell_objects(story: &mut Story, fact: &Fact, past: Past, after: &[&Fact]) {
    let node = &fact.node;
    let (attachment, list) = (
        format!("the VolumeAttachment of {node}"),
        format!("listed by {node}"),
    );
    let is_listing = |other: &&&Fact| matches!(other.kind, Kind::Listed(_)) && other.node == *node;
    let write = match fact.kind {
        Kind::AttachmentCreated => {
            story.end(attachment, "not attached");
            "created for"
        }
        Kind::Attached(is_attached) => {
            return story.end(
                attachment,
                if is_attached {
                    "attached"
                } else {
                    "not attached"
                },
            );
        }
        Kind::AttachmentDeleted => "deleted for",
        Kind::AttachmentGone => return story.end(attachment, "gone"),
        Kind::Listed(is_listed) => {
            story.end(list, is_listed);
            let other = if is_listed {
                after.iter().find(is_listing)
            } else {
                past.0.iter().rfind(is_listing)
            };
            if other.is_some_and(|other| (other.at - fact.at).abs() < FLICKER) {
                return;
            }
            if is_listed {
                let ended = past.0.iter().rfind(|end| is_end(end) && end.node == *node);
                story.interval(
                    "volumesAttached, after the operation",
                    ended.map(|end| end.at),
                    fact.at,
                );
            }
            if is_listed {
                "listed by"
            } else {
                "withdrawn from"
            }
        }
        _ => return,
    };
    story.operation("the API objects", format!("{write} {node}"), None);
}

fn tell_lifecycle(story: &mut Story, fact: &Fact, past: Past) {
    let Fact { node, pod, .. } = fact;
    let is_evicting =
        |kind: &Kind| matches!(kind, Kind::Tainted(taint) if taint.ends_with("NoExecute"));
    let (what, since) = match &fact.kind {
        Kind::Event(reason) => return story.reason(&pod.replace(char::is_numeric, ""), reason),
        Kind::NotReady => (
            "not Ready".to_owned(),
            past.last_on(node, |kind| *kind == Kind::NodeSilent),
        ),
        Kind::Tainted(taint) => {
            let not_ready = past.last_on(node, |kind| *kind == Kind::NotReady);
            (
                format!("tainted {taint}"),
                not_ready.filter(|_| taint != OUT_OF_SERVICE),
            )
        }
        // A second taint evicts a Terminating pod again, to no effect.
        Kind::Evicted
            if past
                .0
                .iter()
                .any(|old| old.kind == Kind::Evicted && old.pod == *pod) =>
        {
            return;
        }
        Kind::Evicted => (format!("{pod} evicted"), past.last_on(node, is_evicting)),
        Kind::Collected => (
            format!("{pod} removed by pod GC"),
            past.last_on(node, |kind| is_evicting(kind) || *kind == Kind::NodeDeleted),
        ),
        _ => return,
    };
    story.interval(&format!("{node}: {what}"), since, fact.at);
    story.operation(node, what, None);
}

/// The facts that came before one.
#[derive(Clone, Copy)]
struct Past<'a>(&'a [&'a Fact]);

impl Past<'_> {
    fn last(self, is_it: impl Fn(&Kind) -> bool) -> Option<f64> {
        self.0
            .iter()
            .rfind(|fact| is_it(&fact.kind))
            .map(|fact| fact.at)
    }

    fn last_on(self, node: &str, is_it: impl Fn(&Kind) -> bool) -> Option<f64> {
        self.0
            .iter()
            .rfind(|fact| fact.node == node && is_it(&fact.kind))
            .map(|fact| fact.at)
    }

    /// The last operation that was started, and when.
    fn operation(self, node: Option<&str>) -> Option<(Operation, f64)> {
        self.0.iter().rev().find_map(|fact| match fact.kind {
            Kind::Started(operation) if node.is_none_or(|node| node == fact.node) => {
                Some((operation, fact.at))
            }
            _ => None,
        })
    }

    /// When the attacher answered. None if the recorder heard of that only after the controller did.
    fn answer(self, operation: Operation, node: &str) -> Option<f64> {
        let request = if operation == Operation::Attach {
            Kind::AttachmentCreated
        } else {
            Kind::AttachmentDeleted
        };
        let asked = self
            .0
            .iter()
            .rposition(|fact| fact.node == node && fact.kind == request)?;
        Past(&self.0[asked..]).last_on(node, |kind| {
            matches!(kind, Kind::Answered | Kind::AttachmentGone)
        })
    }

    fn is_running(self, node: &str) -> bool {
        let last = self.0.iter().rfind(|fact| {
            fact.node == node && (is_end(fact) || matches!(fact.kind, Kind::Started(_)))
        });
        last.is_some_and(|fact| !is_end(fact))
    }

    /// What an operation that starts now waited for, and when that came.
    fn cause_of(self, operation: Operation, node: &str) -> (&'static str, Option<f64>) {
        let is_alike = |(last, _)| (last == Operation::Attach) == (operation == Operation::Attach);
        let end = self.0.iter().rfind(|fact| is_end(fact));
        if let Some(&&Fact {
            at,
            kind: Kind::Failed { backoff, .. },
            ..
        }) = end
            && self.operation(None).is_some_and(is_alike)
        {
            return ("its backoff", Some(at + backoff));
        }
        let on_node = self.last_on(node, |kind| match kind {
            Kind::Tainted(taint) => taint == OUT_OF_SERVICE,
            kind => matches!(
                kind,
                Kind::PodChanged | Kind::NoLongerInUse | Kind::NotReady
            ),
        });
        let anywhere = self.last(|kind| matches!(kind, Kind::Lost | Kind::ControllerStarted));
        (
            "the last change",
            [end.map(|end| end.at), on_node, anywhere]
                .into_iter()
                .flatten()
                .reduce(f64::max),
        )
    }
}

fn is_end(fact: &Fact) -> bool {
    matches!(fact.kind, Kind::Succeeded | Kind::Failed { .. })
}

fn name(operation: Operation) -> &'static str {
    match operation {
        Operation::Attach => "AttachVolume",
        Operation::Detach => "DetachVolume",
        Operation::ForcedDetach => "forced DetachVolume",
    }
}
