//! The wait-for graph. Each node is something that has to happen, and its edges lead to what must
//! happen first. It names the links of a wait. How and when the wait ends comes from the forecast.

mod disks;
mod errors;
mod fixes;
mod nodes;
mod operations;
mod placement;
mod pods;
mod verdict;

use std::cell::OnceCell;
use std::collections::BTreeMap;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::forecast::{Due, Forecast, Work, is_waiting};
use super::history::History;
use super::wait::{Link, Timer, TimerKind, Wait};
use crate::analysis::ledger::{Ledger, Streak};
use crate::engine::Time;
use crate::ids::{Name, NodeId, Pair, PodId, WorkloadId};
use crate::model::api::Pod;
use crate::model::cluster::Cluster;
use crate::model::kubelet::VolumeKey;
use crate::model::record::{Catalog, Detail, Record, Subject, What};

const OPERATOR: &str = "an operator";
const CONTROLLER: &str = "the attach/detach controller";

/// What every pod that is not running, or not yet gone, waits for.
pub fn waits(
    cluster: &Cluster,
    ledger: &Ledger,
    history: &History,
    forecast: &Forecast,
) -> Vec<Wait> {
    let past = history
        .records()
        .iter()
        .filter(|record| record.what == What::Step);
    let steps: Vec<_> = past.chain(forecast.steps()).collect();
    let view = View::new(cluster, ledger, &steps, forecast);
    let settled_view = forecast.settled.as_ref().map(|(cluster, ledger)| View {
        present: Some(&view),
        ..View::new(cluster, ledger, &steps, forecast)
    });
    let present = Graph::new(&view);
    let settled = settled_view.as_ref().map(Graph::new);
    let waiting = cluster.api.pods().filter(|pod| is_waiting(pod));
    waiting
        .map(|pod| verdict::wait(pod, &present, settled.as_ref()))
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
    Leaf(Leaf),
}

/// What a chain comes to, the mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Leaf {
    /// Nothing shows to be in the way.
    Moving,
    /// The last link names something that does not go by itself, unless the link has a timer.
    Obstacle,
    /// The last link waits for an earlier one.
    Cycle,
}

/// One path from a pod through the graph.
struct Chain {
    links: Vec<Link>,
    leaf: Leaf,
}

/// All that the answers read.
struct View<'a> {
    cluster: &'a Cluster,
    catalog: &'a Catalog,
    /// The records of the timeline's steps, those that are yet to run included.
    steps: &'a [&'a Record],
    forecast: &'a Forecast,
    streaks: BTreeMap<Work, &'a Streak>,
    now: Time,
    /// In a view of the settled cluster, the view from which the reader looks at it.
    present: Option<&'a View<'a>>,
    /// The nodes that are starting, found once for all Pending pods.
    coming: OnceCell<Vec<NodeId>>,
    /// Likewise those that will get room for a disk, each with how.
    freeing: OnceCell<Vec<(NodeId, Need)>>,
}

impl<'a> View<'a> {
    fn new(
        cluster: &'a Cluster,
        ledger: &'a Ledger,
        steps: &'a [&'a Record],
        forecast: &'a Forecast,
    ) -> Self {
        let now = cluster.env.now();
        let entry = |streak: &'a Streak| {
            let subject = streak.last.subject;
            let volume = subject.volume.map(|volume| volume.name);
            Some((
                Work::new(streak.last.what, subject.node?, volume, subject.pod),
                streak,
            ))
        };
        let alive = ledger.streaks().filter(|streak| streak.is_alive(now));
        Self {
            cluster,
            catalog: &cluster.env.catalog,
            steps,
            forecast,
            streaks: alive.filter_map(entry).collect(),
            now,
            present: None,
            coming: OnceCell::new(),
            freeing: OnceCell::new(),
        }
    }

    fn answer(&self, need: Need) -> Answer {
        if let Some(answer) = self.held_by_fix(need) {
            return answer;
        }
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

    fn is_settled(&self) -> bool {
        self.present.is_some()
    }

    fn present(&self) -> &Self {
        self.present.unwrap_or(self)
    }

    /// For something that may pass. It has not if a settled cluster still has it.
    fn stuck_if_settled(&self) -> Answer {
        if self.is_settled() {
            Answer::stuck()
        } else {
            Answer::moving()
        }
    }

    /// Nothing is due any more in a settled cluster.
    fn due(&self, due: Due) -> Option<Timer> {
        if self.is_settled() {
            None
        } else {
            self.forecast.due(due)
        }
    }

    /// The time and the text of the last step with this `do` that has run.
    fn last_step(&self, word: &str, is_about: impl Fn(Subject) -> bool) -> Option<(Time, &str)> {
        self.steps.iter().rev().find_map(|record| {
            let Detail::Named { name } = record.detail else {
                return None;
            };
            let text = self.catalog.text(name);
            let is_it = record.at <= self.now && text.starts_with(word) && is_about(record.subject);
            is_it.then_some((record.at, text))
        })
    }

    /// The try that succeeds, or else the next. `has_failed` is whether one has failed already.
    fn retry(&self, work: Work, has_failed: bool) -> Option<Timer> {
        let tries = self.forecast.tries(work);
        let (kind, at) = if tries.has_succeeded {
            if self.is_settled() || !(has_failed || tries.has_failed) {
                return None;
            }
            (TimerKind::GoodRetry, tries.last_start)
        } else if has_failed {
            (TimerKind::Retry, tries.first_start)
        } else {
            return None;
        };
        Some(Timer { kind, at: at? })
    }
}

impl Answer {
    fn moving() -> Self {
        Self::leaf(Leaf::Moving)
    }

    fn stuck() -> Self {
        Self::leaf(Leaf::Obstacle)
    }

    fn leaf(leaf: Leaf) -> Self {
        Self {
            links: Vec::new(),
            beyond: Beyond::Leaf(leaf),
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

    /// Whether it names nothing.
    fn is_blank(&self) -> bool {
        self.links.is_empty() && matches!(self.beyond, Beyond::Leaf(_))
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

struct Graph<'a> {
    view: &'a View<'a>,
    graph: DiGraph<Answer, ()>,
    nodes: BTreeMap<Need, NodeIndex>,
    /// For each node, how grave it is and the edge that makes it so.
    gravest: Vec<(Gravity, Option<NodeIndex>)>,
}

/// Of several things that must all happen, the one that takes longest is followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Gravity {
    Moving,
    Until(Time),
    Obstacle,
    Cycle,
}

impl<'a> Graph<'a> {
    fn new(view: &'a View<'a>) -> Self {
        let mut graph = Self {
            view,
            graph: DiGraph::new(),
            nodes: BTreeMap::new(),
            gravest: Vec::new(),
        };
        let pods = view.present().cluster.api.pods();
        for pod in pods.filter(|pod| is_waiting(pod)) {
            graph.grow(Need::of(pod));
        }
        graph.weigh_all();
        graph
    }

    /// Adds a need and all that it leads to.
    fn grow(&mut self, root: Need) {
        let mut pending = vec![(None, root)];
        while let Some((from, need)) = pending.pop() {
            let index = *self.nodes.entry(need).or_insert_with(|| {
                let index = self.graph.add_node(self.view.answer(need));
                if let Beyond::Needs(needs) = &self.graph[index].beyond {
                    pending.extend(needs.iter().map(|&next| (Some(index), next)));
                }
                index
            });
            if let Some(from) = from {
                self.graph.add_edge(from, index, ());
            }
        }
    }

    /// Components come with all that they wait for before them.
    fn weigh_all(&mut self) {
        self.gravest = vec![(Gravity::Cycle, None); self.graph.node_count()];
        for component in kosaraju_scc(&self.graph) {
            // A timer anywhere in a cycle breaks it, and each round carries that one edge further.
            for _ in 0..component.len() {
                let mut has_changed = false;
                for &index in &component {
                    let weight = self.weigh(index);
                    has_changed |= self.gravest[index.index()] != weight;
                    self.gravest[index.index()] = weight;
                }
                if !has_changed {
                    break;
                }
            }
        }
    }

    fn weigh(&self, index: NodeIndex) -> (Gravity, Option<NodeIndex>) {
        let answer = &self.graph[index];
        let gravity = |next: NodeIndex| self.gravest[next.index()].0;
        let next = self
            .graph
            .neighbors(index)
            .max_by_key(|&next| gravity(next));
        let timer = verdict::deciding_timer(&answer.links, Time::NEVER);
        let own = match (timer, &answer.beyond) {
            (Some(timer), _) => Gravity::Until(timer.at),
            (None, Beyond::Leaf(Leaf::Obstacle)) => Gravity::Obstacle,
            (None, _) => next.map_or(Gravity::Moving, gravity),
        };
        (own, next)
    }

    fn chain(&self, pod: &Pod) -> Chain {
        let mut links = Vec::new();
        let mut path = Vec::new();
        let mut next = Some(self.nodes[&Need::of(pod)]);
        let mut leaf = Leaf::Cycle;
        while let Some(index) = next.filter(|index| !path.contains(index)) {
            let answer = &self.graph[index];
            links.extend(answer.links.iter().cloned());
            if let Beyond::Leaf(own) = answer.beyond {
                leaf = own;
            }
            path.push(index);
            next = self.gravest[index.index()].1;
        }
        Chain { links, leaf }
    }
}

impl Need {
    /// What a pod that waits is waiting for.
    fn of(pod: &Pod) -> Self {
        match pod.deletion {
            Some(_) => Self::Gone(pod.id),
            None => Self::Start(pod.id),
        }
    }
}
