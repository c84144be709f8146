//! A kubelet's operations, and its way from a mounted volume to one that it no longer reports.

use super::{Answer, Need, View, Work};
use crate::analysis::checks::Streak;
use crate::analysis::explain::{Due, Timer, words};
use crate::engine::Time;
use crate::ids::{Name, NodeId, Pair, PodId};
use crate::model::env::Call;
use crate::model::kubelet::{Kubelet, Operation, VolumeKey};
use crate::model::record::{Failure, What};
use crate::model::settings::AttachOwner;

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
        // The tries are those of the pod whose turn it is.
        let tried_for = streak.map_or(pod, |streak| streak.last.subject.pod);
        let work = Work::new(what, node, Some(name), tried_for);
        let (state, retry) = self.progress(work, running.map(|own| own.attempt.since));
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
            _ if is_behind_another && !self.is_settled() => {
                self.held_lock(site).unwrap_or_else(Answer::moving)
            }
            (.., Some(error)) => self.obstacle(site, error),
            _ if running.is_some() => self
                .bad_call(site, &Failure::Deadline)
                .unwrap_or_else(Answer::moving),
            _ => self.idle_reconciler(kubelet),
        };
        let of_pod = pod
            .filter(|_| what == What::UnmountVolume)
            .map(|pod| format!(" of {}", self.pod_name(pod)));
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
                    self.status_report(node, "that no longer lists it in use", Due::Unlisted(pair))
                }
                Some(_) => self.slow_watch(Call::WatchNodes, node),
            })
    }

    pub(super) fn status_report(&self, node: NodeId, which: &str, due: Due) -> Answer {
        let blocked = || {
            self.cluster
                .kubelet(node)
                .map(|own| self.idle_reconciler(own))
        };
        self.fault(&[Call::UpdateNodeStatus, Call::GetNode], node, None)
            .or_else(blocked)
            .unwrap_or_else(Answer::moving)
            .behind(
                format!("a node status {which}"),
                self.kubelet_name(node),
                self.due(due),
            )
    }

    /// How an operation has fared, as a clause, and its retry. `since` is the start of an attempt
    /// that runs.
    pub(super) fn progress(&self, work: Work, since: Option<Time>) -> (String, Option<Timer>) {
        let present = self.present();
        let streak = present.streaks.get(&work);
        let clause = if let Some(streak) = streak {
            let failures = words::counted(streak.failures, "time");
            let again = if streak.is_retrying {
                " and is being tried again"
            } else {
                ""
            };
            format!(", which has failed {failures}{again}")
        } else if self.streaks.contains_key(&work) {
            ", which will keep failing".to_owned()
        } else if let Some(since) = since {
            let begins = if since > present.now {
                "which begins"
            } else {
                "begun"
            };
            format!(", {begins} at {}", words::time(since))
        } else {
            String::new()
        };
        (clause, self.retry(work, streak.is_some()))
    }

    /// The failures of an operation that is still being retried.
    pub(super) fn streak(
        &self,
        node: NodeId,
        what: What,
        name: Name,
        pod: Option<PodId>,
    ) -> Option<&Streak> {
        self.streaks
            .get(&Work::new(what, node, Some(name), pod))
            .copied()
    }

    /// Nothing runs and nothing has failed.
    fn idle_reconciler(&self, kubelet: &Kubelet) -> Answer {
        if kubelet.reconstruction.is_blocked {
            let waits_for = "a hung mount to answer, on which reconstruction blocks";
            return Answer::stuck().behind(waits_for, super::OPERATOR, None);
        }
        Answer::moving()
    }
}
