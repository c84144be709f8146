//! A kubelet's operations, and its way from a mounted volume to one that it no longer reports.

use super::{Answer, Need, View, timer};
use crate::analysis::checks::Streak;
use crate::analysis::explain::{Timer, TimerKind, words};
use crate::engine::{Span, Time};
use crate::ids::{Name, NodeId, Pair, PodId};
use crate::model::env::Call;
use crate::model::kubelet::{Kubelet, Operation, VolumeKey};
use crate::model::operations::{Admission, Key};
use crate::model::record::{Failure, What};
use crate::model::settings::AttachOwner;

/// A first attempt that has run for this long may have met a fault.
const OVERDUE: Span = Span::from_secs(10);

impl View<'_> {
    pub(super) fn operation(
        &self,
        node: NodeId,
        what: What,
        (key, name): (VolumeKey, Name),
        pod: Option<PodId>,
    ) -> Answer {
        let Some(kubelet) = self.cluster.kubelet(node) else {
            return Answer::moving();
        };
        // Whatever runs on the key goes first, except that unmounts for different pods run side by side.
        let is_in_the_way = |own: &&Operation| {
            own.task.key == key
                && (own.task.pod == pod || [own.attempt.what, what] != [What::UnmountVolume; 2])
        };
        let running = kubelet.operations.values().find(is_in_the_way);
        let is_behind_another = running.is_some_and(|running| {
            running.attempt.what != what
                && matches!(
                    running.attempt.what,
                    What::MountVolume | What::UnmountVolume | What::UnmountDevice
                )
        });
        let (what, pod) = running.map_or((what, pod), |running| {
            (running.attempt.what, running.task.pod)
        });
        let table_key = Key {
            pod: pod.filter(|_| what == What::UnmountVolume || key.shared().is_none()),
            ..Key::whole(key)
        };

        // Pods that share a volume share its mount's key, and so its failures.
        let sharers = kubelet
            .desired
            .get(key)
            .filter(|_| what == What::MountVolume);
        let mut pods = std::iter::once(pod).chain(
            sharers
                .into_iter()
                .flat_map(|own| &own.pods)
                .map(|own| Some(own.pod)),
        );
        let streak = pods.find_map(|pod| self.streak(node, what, name, pod));
        let error = running
            .and_then(|own| own.last_try.as_ref())
            .or(streak.and_then(|streak| streak.last.error()));
        let retry = match pod.and_then(|pod| kubelet.workers.get(&pod)) {
            _ if running.is_some() => None,
            _ if kubelet.has_volume_manager() => {
                self.retry(kubelet.table.admission(self.now, table_key, what))
            }
            worker => timer(
                TimerKind::Retry,
                worker
                    .map(|own| own.next_sync)
                    .filter(|&at| at > self.now && what != What::UnmountVolume),
            ),
        };
        let volume = running
            .map(|own| own.task.volume)
            .or(streak.and_then(|streak| streak.last.subject.volume));
        let site = super::errors::Site {
            node,
            what,
            pod,
            name,
            volume: volume.and_then(|own| own.id).or(key.shared()),
        };
        let answer = match (
            running.and_then(|own| own.blocked_by.as_ref()),
            self.hung_volume(site),
            error,
        ) {
            (Some(error), ..) => self.hang(error),
            (_, Some(hung), _) if running.is_some() || error.is_some() => hung,
            // However it ends, it lets go of the key.
            _ if is_behind_another => self.held_lock(site).unwrap_or_else(Answer::moving),
            (.., Some(error)) => self.obstacle(site, error),
            _ if running.is_some_and(|own| self.now - own.attempt.since > OVERDUE) => self
                .bad_call(site, &Failure::Deadline)
                .unwrap_or_else(Answer::moving),
            _ if running.is_some() || retry.is_some() => Answer::moving(),
            _ => self.idle_reconciler(kubelet, pod, key),
        };
        let of_pod = pod
            .filter(|_| what == What::UnmountVolume)
            .map(|pod| format!(" of {}", self.pod_name(pod)));
        let state = match streak {
            Some(streak) => {
                let now = if running.is_some() {
                    " and is being tried again"
                } else {
                    ""
                };
                format!(
                    ", which has failed {}{now}",
                    words::counted(streak.failures, "time")
                )
            }
            None => running
                .map(|own| format!(", begun at {}", words::time(own.attempt.since)))
                .unwrap_or_default(),
        };
        let waits_for = format!(
            "{} for {}{}{state}",
            what.name(),
            self.catalog.text(name),
            of_pod.unwrap_or_default()
        );
        answer.behind(waits_for, self.kubelet_name(node), retry)
    }

    pub(super) fn release(&self, pair: Pair) -> Answer {
        let Pair { volume, node } = pair;
        let Some(kubelet) = self
            .cluster
            .kubelet(node)
            .filter(|_| self.outage(node).is_none())
        else {
            return self.outage(node).unwrap_or_else(Answer::moving);
        };
        let (key, name) = (VolumeKey::Shared(volume), self.catalog.volumes[volume].name);
        let need = |what, pod| Need::Operation {
            node,
            what,
            key,
            name,
            pod,
        };
        let users = kubelet
            .desired
            .get(key)
            .into_iter()
            .flat_map(|own| &own.pods)
            .map(|own| Need::Leave(own.pod));
        let running = kubelet.operations.values().find(|own| own.task.key == key);
        let actual = kubelet.actual.get(key);
        let mounts = actual
            .into_iter()
            .flat_map(|own| &own.pods)
            .map(|own| need(What::UnmountVolume, Some(own.pod)));
        let rest = match actual {
            Some(actual) if actual.device.is_some() => Some(need(What::UnmountDevice, None)),
            Some(_) if kubelet.settings.attach.owner == AttachOwner::Kubelet => {
                Some(need(What::DetachVolume, None))
            }
            _ => running.map(|own| need(own.attempt.what, own.task.pod)),
        };
        Answer::needs(users)
            .or_else(|| Answer::needs(mounts))
            .or_else(|| Answer::needs(rest))
            .unwrap_or_else(|| match self.cluster.api.node(node) {
                None => Answer::stuck().behind(
                    "a Node object to report on, and it was deleted",
                    super::OPERATOR,
                    None,
                ),
                Some(listed) if listed.uses(volume) => {
                    self.status_report(kubelet, "that no longer lists it in use")
                }
                Some(_) => self.expected(self.last_of(pair)),
            })
    }

    pub(super) fn status_report(&self, kubelet: &Kubelet, which: &str) -> Answer {
        let (waits_for, owner) = (
            format!("a node status {which}"),
            self.kubelet_name(kubelet.node),
        );
        let next = Some(kubelet.node_status.next_round).filter(|&at| at > self.now);
        match self.fault(&[Call::UpdateNodeStatus], kubelet.node, None) {
            Some(fault) => fault.behind(waits_for, owner, timer(TimerKind::Retry, next)),
            None if next.is_none() || !kubelet.reconstruction.is_done => {
                Answer::moving().behind(waits_for, owner, None)
            }
            None => Answer::stuck().behind(waits_for, owner, timer(TimerKind::StatusReport, next)),
        }
    }

    pub(super) fn retry(&self, admission: Admission) -> Option<Timer> {
        let Admission::Backoff(at) = admission else {
            return None;
        };
        timer(TimerKind::Retry, Some(at))
    }

    /// The failures of an operation that is still being retried.
    pub(super) fn streak(
        &self,
        node: NodeId,
        what: What,
        name: Name,
        pod: Option<PodId>,
    ) -> Option<&Streak> {
        let mut all = self
            .streaks
            .range((node, what, name, None)..=(node, what, name, Some(PodId(u32::MAX))));
        let is_per_pod = matches!(what, What::MountVolume | What::UnmountVolume);
        let (_, streak) =
            all.find(|(key, streak)| (!is_per_pod || key.3 == pod) && streak.is_alive(self.now))?;
        Some(streak)
    }

    pub(super) fn last_of(&self, pair: Pair) -> Time {
        self.ledger
            .last_of_mount(pair)
            .0
            .max(self.ledger.last_of_attachment(pair).0)
    }

    /// Nothing runs and nothing has failed.
    fn idle_reconciler(&self, kubelet: &Kubelet, pod: Option<PodId>, key: VolumeKey) -> Answer {
        if kubelet.reconstruction.is_blocked {
            return Answer::stuck().behind(
                "a hung mount to answer, on which reconstruction blocks",
                super::OPERATOR,
                None,
            );
        }
        let of_pair = key.shared().map(|volume| {
            self.last_of(Pair {
                volume,
                node: kubelet.node,
            })
        });
        self.expected(
            of_pair
                .max(pod.map(|pod| self.ledger.last_of_pod(pod).0))
                .unwrap_or_default(),
        )
    }
}
