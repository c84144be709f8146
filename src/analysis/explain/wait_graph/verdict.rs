//! How a wait ends. The forecast says whether and when; the graph only says what it waits for.

use super::{Chain, Graph, Leaf, Link, OPERATOR, View};
use crate::analysis::explain::{End, Fate, Timer, TimerKind, Wait};
use crate::engine::{Span, Time};
use crate::model::api::Pod;
use crate::model::record::Record;

/// A wait that lasts longer is told with the time of its end, even if no timer ends it.
const SOON: Span = Span::from_secs(120);

/// `settled` is the graph of the cluster once it only repeats itself.
pub(super) fn wait(pod: &Pod, present: &Graph<'_>, settled: Option<&Graph<'_>>) -> Wait {
    let chain = present.chain(pod);
    let view = present.view;
    let (end, links) = match (view.forecast.fates.get(&pod.id), settled) {
        (Some(&Fate::Served(at)), _) => (served(view, pod, &chain, at), chain.links),
        (Some(&Fate::Deleted(at)), _) => (ends_with(TimerKind::Deletion, at), chain.links),
        (Some(&Fate::Failed(at)), _) => (ends_with(TimerKind::Failure, at), chain.links),
        (None, Some(settled)) => endless(chain, settled.chain(pod)),
        (None, None) => {
            let timer = deciding_timer(&chain.links, Time::NEVER);
            (timer.map_or(End::Unknown, End::Timer), chain.links)
        }
    };
    Wait {
        pod: pod.id,
        links,
        end,
    }
}

fn ends_with(kind: TimerKind, at: Time) -> End {
    End::Timer(Timer { kind, at })
}

fn served(view: &View<'_>, pod: &Pod, chain: &Chain, end: Time) -> End {
    // What holds the pod up next may not be in its way yet.
    let later = || {
        let volumes = view.cluster.api.volumes_of(pod);
        let timer = view.forecast.first_for(pod.id, volumes);
        timer.filter(|timer| timer.at <= end)
    };
    // A fault's end moves nothing by itself. It stands in for a retry that has no record.
    let fault_end = || {
        let mut timers = chain.links.iter().filter_map(|link| link.timer);
        timers.find(|timer| timer.kind == TimerKind::FaultEnd && timer.at <= end)
    };
    let mut timer = deciding_timer(&chain.links, end);
    if chain.leaf != Leaf::Moving {
        timer = timer.or_else(|| last_step(view, pod, end));
    }
    if let Some(timer) = timer.or_else(later).or_else(fault_end) {
        End::Timer(timer)
    } else if end - view.now > SOON {
        ends_with(TimerKind::Completion, end)
    } else {
        End::InProgress
    }
}

/// The earliest timer that moves a chain on by `end`. A timer that cuts the chain short comes before
/// those beyond it, which were evidently not enough.
pub(super) fn deciding_timer(links: &[Link], end: Time) -> Option<Timer> {
    let mut timers = Vec::new();
    for timer in links.iter().filter_map(|link| link.timer) {
        if timer.at > end || matches!(timer.kind, TimerKind::Retry | TimerKind::FaultEnd) {
            continue;
        }
        timers.push(timer);
        if timer.kind.cuts_short() {
            break;
        }
    }
    timers.into_iter().min_by_key(|timer| timer.at)
}

/// Only a step removes an obstacle that has no timer. Of several, one about this pod is likelier.
fn last_step(view: &View<'_>, pod: &Pod, end: Time) -> Option<Timer> {
    let is_about_it = |step: &&Record| {
        let subject = step.subject;
        match (subject.pod, subject.volume.and_then(|volume| volume.id)) {
            (Some(other), _) => other == pod.id,
            (None, Some(id)) => view.cluster.api.volumes_of(pod).any(|own| own == id),
            (None, None) => subject.node.is_none() || subject.node == pod.node,
        }
    };
    let steps = view.forecast.steps();
    let steps = &steps[..steps.partition_point(|step| step.at <= end)];
    let step = steps.iter().rfind(is_about_it).or(steps.last())?;
    Some(Timer {
        kind: TimerKind::Step,
        at: step.at,
    })
}

/// What stands in the way now may yet go. What is there once the cluster has settled stays.
fn endless(present: Chain, settled: Chain) -> (End, Vec<Link>) {
    // A loop of retries has moments at which nothing shows to be wrong.
    let is_hidden = settled.leaf == Leaf::Moving
        && present.leaf != Leaf::Moving
        && deciding_timer(&present.links, Time::NEVER).is_none();
    let Chain { mut links, leaf } = if is_hidden { present } else { settled };
    match leaf {
        Leaf::Cycle => return (End::Deadlock, links),
        Leaf::Obstacle => {}
        Leaf::Moving => links.push(Link {
            waits_for: "a change from outside, since the cluster only repeats itself".to_owned(),
            owner: OPERATOR.to_owned(),
            timer: None,
        }),
    }
    let timers = links.iter().filter_map(|link| link.timer);
    let retry = timers
        .filter(|timer| timer.kind == TimerKind::Retry)
        .map(|timer| timer.at)
        .min();
    (End::Operator { retry }, links)
}
