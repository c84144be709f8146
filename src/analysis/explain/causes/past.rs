//! Questions about a run, as it stood at one moment.

use std::ops::RangeInclusive;

use crate::analysis::checks::Finding;
use crate::analysis::explain::History;
use crate::engine::Time;
use crate::ids::{NodeId, Pair, PodId, RecordId};
use crate::model::cluster::Cluster;
use crate::model::record::{Damage, Outcome, Record, Source, What};

#[derive(Clone, Copy)]
pub struct Past<'a> {
    pub cluster: &'a Cluster,
    pub history: &'a History,
    pub now: Time,
}

impl<'a> Past<'a> {
    /// Harm is done at a moment, and the other findings last to the end.
    pub fn of(cluster: &'a Cluster, history: &'a History, finding: &Finding) -> Self {
        let now = if finding.kind.is_safety() {
            finding.at
        } else {
            cluster.env.now()
        };
        Self {
            cluster,
            history,
            now,
        }
    }

    pub fn at(self, now: Time) -> Self {
        Self { now, ..self }
    }

    /// The records about a node, or about none, newest first.
    pub fn on(self, node: impl Into<Option<NodeId>>) -> impl Iterator<Item = &'a Record> {
        let records = self.history.on_node(node.into()).rev();
        records.skip_while(move |record| record.at > self.now)
    }

    /// The records about a persistent volume on a node, newest first.
    pub fn of_pair(self, pair: Pair) -> impl Iterator<Item = &'a Record> {
        self.on(pair.node)
            .filter(move |record| pair_of(record) == Some(pair))
    }

    pub fn last(self, node: NodeId, what: What) -> Option<RecordId> {
        Some(self.on(node).find(|record| record.what == what)?.id)
    }

    pub fn last_of_pod(self, node: NodeId, pod: PodId, what: What) -> Option<RecordId> {
        Some(
            self.on(node)
                .find(|record| record.what == what && record.subject.pod == Some(pod))?
                .id,
        )
    }

    pub fn last_of_pair(self, pair: Pair, what: What) -> Option<RecordId> {
        Some(self.of_pair(pair).find(|record| record.what == what)?.id)
    }

    /// Who did this damage, if it is there now.
    pub fn culprit(self, damage: &Damage) -> Option<RecordId> {
        self.culprit_since(damage, self.now)
    }

    pub fn culprit_since(self, damage: &Damage, since: Time) -> Option<RecordId> {
        self.cluster
            .env
            .faults
            .blame
            .culprit(damage, since..=self.now)
    }

    /// Who did any damage of this sort at some moment of this time.
    pub fn culprits(
        self,
        during: RangeInclusive<Time>,
        is_of_sort: impl Fn(&Damage) -> bool,
    ) -> Vec<RecordId> {
        let blame = &self.cluster.env.faults.blame;
        let damages = blame.damages().filter(|damage| is_of_sort(damage));
        damages
            .filter_map(|damage| blame.culprit(damage, during.clone()))
            .collect()
    }

    /// The latest stop of a process, whether or not it has started again.
    pub fn last_stop(self, process: Source, node: Option<NodeId>) -> Option<&'a Record> {
        self.on(node)
            .find(|record| record.source == process && record.what == What::ProcessStopped)
    }

    /// The stop of a process that is down.
    pub fn outage(self, process: Source, node: Option<NodeId>) -> Option<RecordId> {
        let last = self.on(node).find(|record| {
            record.source == process
                && matches!(record.what, What::ProcessStarted | What::ProcessStopped)
        })?;
        (last.what == What::ProcessStopped).then_some(last.id)
    }

    /// What keeps a node's kubelet from being heard.
    pub fn silence(self, node: NodeId) -> Vec<RecordId> {
        let deletion = self
            .on(node)
            .find(|record| matches!(record.what, What::NodeAdded | What::NodeDeleted))
            .filter(|record| record.what == What::NodeDeleted);
        let all = [
            self.outage(Source::Kubelet, Some(node)),
            self.culprit(&Damage::Partition(node)),
            deletion.map(|record| record.id),
        ];
        all.into_iter().flatten().collect()
    }
}

pub fn pair_of(record: &Record) -> Option<Pair> {
    Some(Pair {
        volume: record.subject.volume?.id?,
        node: record.subject.node?,
    })
}

pub fn has_failed(record: &Record) -> bool {
    matches!(record.outcome, Some(Outcome::Failed | Outcome::Timeout))
}

/// Of some attempts' records, newest first: the last failure, or else the start of an attempt that
/// has not ended. None after a success.
pub fn trouble<'a>(mut attempts: impl Iterator<Item = &'a Record>) -> Option<&'a Record> {
    let last = attempts.next()?;
    match last.outcome? {
        Outcome::Ok => None,
        Outcome::Failed | Outcome::Timeout => Some(last),
        Outcome::Started => {
            let before = attempts
                .next()
                .filter(|before| has_failed(before) && before.what == last.what);
            Some(before.unwrap_or(last))
        }
    }
}
