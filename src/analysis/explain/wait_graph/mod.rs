//! The wait-for graph. Each node is something that has to happen, and its edges lead to what must
//! happen first. A cycle is a deadlock.

mod disks;
mod errors;
mod nodes;
mod operations;
mod pods;

use std::collections::BTreeMap;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::schedule::Schedule;
use super::wait::{End, Link, Timer, TimerKind, Wait};
use crate::analysis::checks::{Ledger, Streak};
use crate::engine::{Span, Time};
use crate::ids::{Name, NodeId, Pair, PodId, WorkloadId};
use crate::model::cluster::Cluster;
use crate::model::kubelet::VolumeKey;
use crate::model::record::{Catalog, What};

/// No loop or watch takes this long to notice its work. After it, "in progress" would be a guess.
const SILENCE_MAX: Span = Span::from_secs(150);

/// What every pod that is not running, or not yet gone, waits for.
pub fn waits(cluster: &Cluster, ledger: &Ledger, schedule: &Schedule) -> Vec<Wait> {
    let key = |streak: &Streak| {
        let subject = streak.last.subject;
        Some((
            subject.node?,
            streak.last.what,
            subject.volume?.name,
            subject.pod,
        ))
    };
    let streaks = ledger
        .streaks()
        .filter_map(|streak| Some((key(streak)?, streak)))
        .collect();
    let view = View {
        cluster,
        catalog: &cluster.env.catalog,
        ledger,
        schedule,
        streaks,
        now: cluster.env.now(),
    };
    let mut graph = Graph::default();
    let waiting = cluster.api.pods().filter_map(|pod| match pod.deletion {
        Some(_) => Some((pod.id, Need::Gone(pod.id))),
        None => (!pod.status.ready && !pod.status.is_finished())
            .then_some((pod.id, Need::Start(pod.id))),
    });
    let roots: Vec<_> = waiting
        .map(|(pod, need)| (pod, graph.grow(&view, need)))
        .collect();
    graph.resolve();
    roots
        .into_iter()
        .map(|(pod, root)| graph.wait(pod, root))
        .collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Start(PodId),
    /// A deleted pod's object goes.
    Gone(PodId),
    /// A pod stops using its volumes.
    Leave(PodId),
    Rollout(WorkloadId),
    /// A kubelet's operation succeeds.
    Operation {
        node: NodeId,
        what: What,
        key: VolumeKey,
        name: Name,
        pod: Option<PodId>,
    },
    Attach(Pair),
    Detach(Pair),
    /// A kubelet stops using a volume, and says so.
    Release(Pair),
}

/// What a need comes down to: some links in a row, and what lies beyond the last.
#[derive(Debug)]
struct Answer {
    links: Vec<Link>,
    beyond: Beyond,
}

#[derive(Debug)]
enum Beyond {
    /// All of these. Never empty.
    Needs(Vec<Need>),
    End(End),
}

/// All that the answers read.
struct View<'a> {
    cluster: &'a Cluster,
    catalog: &'a Catalog,
    ledger: &'a Ledger,
    schedule: &'a Schedule,
    streaks: BTreeMap<(NodeId, What, Name, Option<PodId>), &'a Streak>,
    now: Time,
}

impl View<'_> {
    fn answer(&self, need: Need) -> Answer {
        match need {
            Need::Start(pod) => self.start(pod),
            Need::Gone(pod) => self.gone(pod),
            Need::Leave(pod) => self.leave(pod),
            Need::Rollout(workload) => self.rollout(workload),
            Need::Operation {
                node,
                what,
                key,
                name,
                pod,
            } => self.operation(node, what, (key, name), pod),
            Need::Attach(pair) => self.attach(pair),
            Need::Detach(pair) => self.detach(pair),
            Need::Release(pair) => self.release(pair),
        }
    }

    /// A component has nothing in its way, and should act in a moment. It last did at `since`.
    fn expected(&self, since: Time) -> Answer {
        Answer::ending(if self.now - since > SILENCE_MAX {
            End::Unknown
        } else {
            End::InProgress
        })
    }
}

impl Answer {
    fn moving() -> Self {
        Self::ending(End::InProgress)
    }

    /// Only a timer on one of its links ends it.
    fn stuck() -> Self {
        Self::ending(End::Operator { retry: None })
    }

    fn ending(end: End) -> Self {
        Self {
            links: Vec::new(),
            beyond: Beyond::End(end),
        }
    }

    fn needs(needs: impl IntoIterator<Item = Need>) -> Option<Self> {
        let needs: Vec<_> = needs.into_iter().collect();
        (!needs.is_empty()).then(|| Self {
            links: Vec::new(),
            beyond: Beyond::Needs(needs),
        })
    }

    fn need(need: Need) -> Self {
        Self {
            links: Vec::new(),
            beyond: Beyond::Needs(vec![need]),
        }
    }

    /// Puts a link in front.
    fn behind(
        mut self,
        waits_for: impl Into<String>,
        owner: impl Into<String>,
        timer: Option<Timer>,
    ) -> Self {
        self.links.insert(
            0,
            Link {
                waits_for: waits_for.into(),
                owner: owner.into(),
                timer,
            },
        );
        self
    }
}

#[derive(Default)]
struct Graph {
    graph: DiGraph<Answer, ()>,
    nodes: BTreeMap<Need, NodeIndex>,
    /// For each node, how it ends and the edge that decides that.
    ends: Vec<(End, Option<NodeIndex>)>,
}

impl Graph {
    /// Adds a need and all that it leads to.
    fn grow(&mut self, view: &View<'_>, root: Need) -> NodeIndex {
        let mut pending = vec![(None, root)];
        while let Some((from, need)) = pending.pop() {
            let index = *self.nodes.entry(need).or_insert_with(|| {
                let index = self.graph.add_node(view.answer(need));
                if let Beyond::Needs(needs) = &self.graph[index].beyond {
                    pending.extend(needs.iter().map(|&next| (Some(index), next)));
                }
                index
            });
            if let Some(from) = from {
                self.graph.add_edge(from, index, ());
            }
        }
        self.nodes[&root]
    }

    /// Components come with all that they wait for before them.
    fn resolve(&mut self) {
        self.ends = vec![(End::Deadlock, None); self.graph.node_count()];
        for component in kosaraju_scc(&self.graph) {
            // A timer anywhere in a cycle breaks it, and each round carries that one edge further.
            for _ in 0..component.len() {
                let before: Vec<_> = component
                    .iter()
                    .map(|index| self.ends[index.index()])
                    .collect();
                component
                    .iter()
                    .for_each(|&index| self.ends[index.index()] = self.end(index));
                if component
                    .iter()
                    .map(|index| self.ends[index.index()])
                    .eq(before)
                {
                    break;
                }
            }
        }
    }

    fn end(&self, index: NodeIndex) -> (End, Option<NodeIndex>) {
        let answer = &self.graph[index];
        let next = self
            .graph
            .neighbors(index)
            .max_by_key(|next| gravity(self.ends[next.index()].0));
        let beyond = match (&answer.beyond, next) {
            (Beyond::End(end), _) => *end,
            (_, next) => next.map_or(End::Unknown, |next| self.ends[next.index()].0),
        };
        (
            answer
                .links
                .iter()
                .rev()
                .filter_map(|link| link.timer)
                .fold(beyond, with_timer),
            next,
        )
    }

    fn wait(&self, pod: PodId, root: NodeIndex) -> Wait {
        let (mut path, mut next) = (Vec::new(), Some(root));
        while let Some(index) = next.filter(|index| !path.contains(index)) {
            path.push(index);
            next = self.ends[index.index()].1;
        }
        let links = path
            .iter()
            .flat_map(|&index| self.graph[index].links.iter().cloned())
            .collect();
        Wait {
            pod,
            links,
            end: self.ends[root.index()].0,
        }
    }
}

/// Of several things that must all happen, the gravest decides.
fn gravity(end: End) -> (u8, Time) {
    match end {
        End::InProgress => (0, Time::START),
        End::Timer(timer) => (1, timer.at),
        End::Unknown => (2, Time::START),
        End::Operator { .. } => (3, Time::START),
        End::Deadlock => (4, Time::START),
    }
}

/// A retry helps only once what lies beyond it has happened. Any other timer does not ask.
fn with_timer(beyond: End, timer: Timer) -> End {
    match (timer.kind, beyond) {
        (TimerKind::Retry, End::InProgress | End::Unknown) => End::Timer(timer),
        (TimerKind::Retry, End::Operator { .. }) => End::Operator {
            retry: Some(timer.at),
        },
        (TimerKind::Retry, _) | (_, End::InProgress) => beyond,
        (_, End::Timer(sooner)) if sooner.at <= timer.at => beyond,
        _ => End::Timer(timer),
    }
}

fn timer(kind: TimerKind, at: Option<Time>) -> Option<Timer> {
    at.filter(|&at| at != Time::NEVER)
        .map(|at| Timer { kind, at })
}

fn soonest(timers: impl IntoIterator<Item = Option<Timer>>) -> Option<Timer> {
    timers.into_iter().flatten().min_by_key(|timer| timer.at)
}

const OPERATOR: &str = "an operator";
const CONTROLLER: &str = "the attach/detach controller";
