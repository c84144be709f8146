//! Attaches and detaches: the controller, the attacher and the backend.

use super::errors::Site;
use super::{Answer, CONTROLLER, Need, OPERATOR, View, soonest, timer};
use crate::analysis::explain::{Due, Timer, TimerKind, words};
use crate::engine::{Span, Time};
use crate::ids::Pair;
use crate::model::controllers::{AttachDetach, Attachment};
use crate::model::env::Call;
use crate::model::kubelet::VolumeKey;
use crate::model::node::Maker;
use crate::model::record::{Plugin, What};
use crate::model::settings::{AttachOwner, ForcePolicy};

impl View<'_> {
    /// The volume comes to count as attached for the node's kubelet.
    pub(super) fn attach(&self, pair: Pair) -> Answer {
        let Pair { volume, node } = pair;
        let Some(kubelet) = self.cluster.kubelet(node) else {
            return Answer::moving();
        };
        let (key, name) = (VolumeKey::Shared(volume), self.catalog.volumes[volume].name);
        let own = |what| {
            Answer::need(Need::Operation {
                node,
                what,
                key,
                name,
                pod: None,
            })
        };
        if kubelet.settings.attach.owner != AttachOwner::Controller {
            return own(What::AttachVolume);
        }
        let (disk, place) = self.names(pair);
        let waits_for = format!("{disk} to be attached to {place}");
        let Some(listed) = self.cluster.api.node(node) else {
            let removal = self
                .cluster
                .api
                .pods_on(node)
                .next()
                .and_then(|pod| self.removal(pod, node));
            return Answer::stuck().behind(
                format!("{waits_for}, whose Node was deleted"),
                OPERATOR,
                removal,
            );
        };
        if listed.reports_attached(volume) {
            let is_reported = kubelet
                .desired
                .get(key)
                .is_none_or(|own| own.reported_in_use);
            return match is_reported || !kubelet.settings.handshake.waits_for_reported {
                true => own(What::VerifyControllerAttachedVolume),
                false => self.status_report(kubelet, &format!("that lists {disk} in use")),
            };
        }
        let controller = match self.controller() {
            Ok(controller) => controller,
            Err(answer) => return answer.behind(waits_for, CONTROLLER, None),
        };
        if let Some(running) = controller.operation(pair) {
            return self.transfer(controller, pair, running.attempt.what);
        }
        let is_single = self.cluster.env.volumes[volume].is_single_attach()
            && controller.settings.controller.multi_attach_check;
        let mut believed = controller.actual.of_volume(volume);
        let holder = believed.find(|&(other, own)| {
            let is_busy = controller
                .operation(Pair {
                    volume,
                    node: other,
                })
                .is_some();
            other != node && is_single && (!own.is_uncertain || is_busy)
        });
        match holder {
            _ if controller
                .actual
                .get(pair)
                .is_some_and(|own| !own.is_uncertain) =>
            {
                let answer = self.fault(&[Call::PatchNodeStatus], node, None);
                let waits_for = format!("{disk} to be listed in the volumesAttached of {place}");
                answer
                    .unwrap_or_else(|| self.expected(self.last_of(pair)))
                    .behind(waits_for, CONTROLLER, None)
            }
            Some((other, _)) => {
                let waits_for = format!("{waits_for}; only one node may have it (Multi-Attach)");
                Answer::need(Need::Detach(Pair {
                    volume,
                    node: other,
                }))
                .behind(waits_for, CONTROLLER, None)
            }
            None => self.transfer(controller, pair, What::AttachVolume),
        }
    }

    pub(super) fn detach(&self, pair: Pair) -> Answer {
        let (api, (disk, place)) = (&self.cluster.api, self.names(pair));
        let waits_for = format!("{disk} to be detached from {place}");
        if self.cluster.machines[pair.node].settings.attach.owner != AttachOwner::Controller {
            return self.detach_by_kubelet(pair).behind(
                waits_for,
                self.kubelet_name(pair.node),
                None,
            );
        }
        let controller = match self.controller() {
            Ok(controller) => controller,
            Err(answer) => return answer.behind(waits_for, CONTROLLER, None),
        };
        let users = controller
            .desired
            .get(pair)
            .into_iter()
            .flat_map(|demand| &demand.pods);
        if let Some(answer) = Answer::needs(users.map(|&pod| Need::Leave(pod))) {
            return answer.behind(waits_for, CONTROLLER, None);
        }
        match (controller.operation(pair), controller.actual.get(pair)) {
            (Some(running), _) => self.transfer(controller, pair, running.attempt.what),
            (_, Some(believed))
                if believed.mounted_by_node && !self.is_forced(controller, pair, believed) =>
            {
                let waits_for = format!("{waits_for}, which still lists it in use");
                Answer::need(Need::Release(pair)).behind(
                    waits_for,
                    CONTROLLER,
                    self.force(controller, pair, believed),
                )
            }
            (_, Some(_)) => self.transfer(controller, pair, What::DetachVolume),
            _ if api.attachments().get(pair).is_some_and(|own| own.deleting) => {
                self.attacher(pair, What::DetachVolume)
            }
            _ if self.is_detaching(pair) => {
                Answer::moving().behind(waits_for, "the storage backend", None)
            }
            _ => Answer::stuck().behind(
                format!("{waits_for}; the controller does not know that it is there"),
                OPERATOR,
                None,
            ),
        }
    }

    fn detach_by_kubelet(&self, pair: Pair) -> Answer {
        let api = &self.cluster.api;
        if let Some(outage) = self.outage(pair.node) {
            return outage;
        }
        let users = api
            .pods_on(pair.node)
            .filter(|pod| api.volumes_of(pod).any(|volume| volume == pair.volume));
        let key = VolumeKey::Shared(pair.volume);
        let knows_it = self.cluster.kubelet(pair.node).is_some_and(|kubelet| {
            kubelet.actual.get(key).is_some()
                || kubelet.operations.values().any(|own| own.task.key == key)
        });
        Answer::needs(users.map(|pod| Need::Leave(pod.id))).unwrap_or_else(|| match knows_it {
            true => Answer::need(Need::Release(pair)),
            false if self.is_detaching(pair) => Answer::moving(),
            false => self.forgotten(pair),
        })
    }

    /// A kubelet finds a disk to detach only through a pod's mount of it.
    fn forgotten(&self, pair: Pair) -> Answer {
        let (Pair { volume, node }, machine) = (pair, &self.cluster.machines[pair.node]);
        let user = |mount| match machine.origin(mount)?.maker {
            Maker::Pod { pod, volume: own } if own.id == Some(volume) => Some((pod, own.name)),
            _ => None,
        };
        match machine.linux.mounts(machine.linux.host()).find_map(user) {
            Some((pod, _)) if machine.is_pod_running(pod) => Answer::need(Need::Leave(pod)),
            Some((pod, name)) => {
                let key = VolumeKey::Shared(volume);
                Answer::need(Need::Operation {
                    node,
                    what: What::UnmountVolume,
                    key,
                    name,
                    pod: Some(pod),
                })
            }
            None if self
                .cluster
                .kubelet(node)
                .is_some_and(|own| own.has_volume_manager() && !own.reconstruction.is_done) =>
            {
                Answer::moving()
            }
            None => Answer::stuck().behind(
                "a detach by hand, since that kubelet no longer knows of the disk",
                OPERATOR,
                None,
            ),
        }
    }

    /// The controller's own attach or detach, which runs, backs off or is about to start.
    fn transfer(&self, controller: &AttachDetach, pair: Pair, what: What) -> Answer {
        let (volume, running) = (
            &self.cluster.env.volumes[pair.volume],
            controller.operation(pair),
        );
        let key = controller.key(volume.is_single_attach(), pair);
        let entry = controller.table.lookup(key);
        let retry = self.retry(controller.table.admission(self.now, key, what));
        let streak = self.streak(pair.node, what, volume.label.name, None);
        let is_asked = self
            .cluster
            .api
            .attachments()
            .get(pair)
            .is_some_and(|own| match what {
                What::AttachVolume => own.deleting || !own.attached,
                _ => own.deleting,
            });
        let answer = match streak.and_then(|streak| streak.last.error()) {
            _ if is_asked && volume.plugin() == Plugin::Csi => self.attacher(pair, what),
            Some(error)
                if self.cluster.storage.is_attached(pair) != (what == What::AttachVolume) =>
            {
                self.obstacle(self.site(pair, what), error)
            }
            _ if entry.is_some() => self.stopping(pair, what).unwrap_or_else(Answer::moving),
            _ => self.expected(self.last_of_volume(pair)),
        };
        let (disk, place) = self.names(pair);
        let state = match streak {
            Some(streak) => format!(
                ", which has failed {}",
                words::counted(streak.failures, "time")
            ),
            None => running
                .map(|own| format!(", begun at {}", words::time(own.attempt.since)))
                .unwrap_or_default(),
        };
        answer.behind(
            format!("{} for {disk} on {place}{state}", what.name()),
            CONTROLLER,
            retry,
        )
    }

    /// The external attacher brings the backend in line with a VolumeAttachment.
    fn attacher(&self, pair: Pair, what: What) -> Answer {
        let Some(attacher) = &self.cluster.attacher else {
            return self.comeback(
                "the stopped external attacher to start".to_owned(),
                Due::AttacherStart,
            );
        };
        let seen = self.cluster.api.attachments().get(pair);
        let what = if seen.is_some_and(|own| own.deleting) {
            What::DetachVolume
        } else {
            what
        };
        let (call, error) = match what {
            What::DetachVolume => (
                Call::ControllerUnpublishVolume,
                seen.and_then(|own| own.detach_error.as_ref()),
            ),
            _ => (
                Call::ControllerPublishVolume,
                seen.and_then(|own| own.attach_error.as_ref()),
            ),
        };
        let answer = match error {
            Some(error) => self.obstacle(self.site(pair, what), error),
            None => self.stopping(pair, what).unwrap_or_else(Answer::moving),
        };
        answer.behind(
            call.name(),
            "the external attacher",
            timer(TimerKind::Retry, attacher.retry_at(pair)),
        )
    }

    /// A cloud may hold a detach until the instance has stopped.
    pub(super) fn stopping(&self, pair: Pair, what: What) -> Option<Answer> {
        let is_held = what == What::AttachVolume
            || self.cluster.env.volumes[pair.volume]
                .storage
                .holds_while_stopping;
        (is_held && self.cluster.storage.is_stopping(pair.node)).then(|| {
            let stopped = timer(
                TimerKind::Recovery,
                self.schedule.get(Due::Stopped(pair.node)),
            );
            let answer = if stopped.is_some() {
                Answer::stuck()
            } else {
                Answer::moving()
            };
            answer.behind(
                format!("{} to finish stopping", self.catalog.node_name(pair.node)),
                "the cloud",
                stopped,
            )
        })
    }

    /// When the controller will stop waiting for the node. Its timer runs while the node is healthy too.
    fn force(&self, controller: &AttachDetach, pair: Pair, believed: &Attachment) -> Option<Timer> {
        let settings = &self.cluster.settings.force_detach;
        let once_lost = || {
            let counts = settings.policy == ForcePolicy::Unhealthy
                && self.cluster.env.policies.detach.is_none();
            let lost = self.lost_at(pair.node).filter(|_| counts)?;
            Some(lost.max(believed.detach_wanted? + settings.after))
        };
        let due = believed
            .held
            .flatten()
            .or_else(once_lost)
            .map(|due| self.after_shared_backoff(controller, pair, due));
        soonest([
            timer(TimerKind::ForceDetach, due),
            self.out_of_service(pair.node),
        ])
    }

    /// Where a detach inherits the backoff of an attach that keeps failing elsewhere, it starts at the end of
    /// the first delay that outlasts `due`. The time that each refusal takes is drawn, so this is an estimate.
    fn after_shared_backoff(&self, controller: &AttachDetach, pair: Pair, due: Time) -> Time {
        let (settings, volume) = (&controller.settings, &self.cluster.env.volumes[pair.volume]);
        let entry = controller
            .table
            .lookup(controller.key(volume.is_single_attach(), pair));
        let Some(entry) = entry.filter(|_| !settings.backoff.reset_on_new_operation) else {
            return due;
        };
        let (mut at, mut delay) = entry
            .backoff
            .as_ref()
            .map_or((self.now, Span::ZERO), |own| {
                (own.retry_at.max(self.now), own.delay)
            });
        let is_failing = controller.desired.of_volume(pair.volume).next().is_some()
            && !settings.controller.multi_attach_check;
        let (refusal, tick) = (
            volume.storage.refusal_time,
            settings.controller.reconciler_period,
        );
        let each_try = (refusal.min + refusal.max + tick).percent(50);
        while is_failing && at < due && delay < settings.backoff.cap {
            delay = (delay * 2)
                .max(settings.backoff.initial)
                .min(settings.backoff.cap);
            at += each_try + delay;
        }
        let period = each_try + delay;
        if is_failing && at < due {
            at + period * (due - at).nanos().div_ceil(period.nanos())
        } else {
            at.max(due)
        }
    }

    /// Whether the controller has stopped waiting for the node, or has not yet looked.
    fn is_forced(&self, controller: &AttachDetach, pair: Pair, believed: &Attachment) -> bool {
        let (settings, node) = (
            &controller.settings.force_detach,
            controller.cached_node(pair.node),
        );
        let is_out =
            node.is_some_and(|node| node.has_taint(crate::ids::Name::TAINT_OUT_OF_SERVICE));
        let is_timed = settings.policy == ForcePolicy::Always
            || (settings.policy == ForcePolicy::Unhealthy
                && node.is_none_or(|node| !node.is_ready()));
        let has_expired = believed
            .detach_wanted
            .is_some_and(|since| self.now - since > settings.after);
        believed
            .held
            .is_none_or(|until| until.is_some_and(|until| until < self.now))
            || (is_out && settings.out_of_service_taint)
            || (is_timed && has_expired)
    }

    fn controller(&self) -> Result<&AttachDetach, Answer> {
        match &self.cluster.controller {
            None => Err(self.comeback(
                "the stopped controller to start".to_owned(),
                Due::ControllerStart,
            )),
            Some(controller) if !controller.is_synced() => Err(Answer::moving()),
            Some(controller) => Ok(controller),
        }
    }

    fn is_detaching(&self, pair: Pair) -> bool {
        !self.cluster.storage.is_attached(pair)
            || self
                .cluster
                .storage
                .calls
                .pending_work()
                .any(|(own, _)| own == pair)
    }

    /// An attach may follow a detach from any other node.
    fn last_of_volume(&self, pair: Pair) -> Time {
        let all = self
            .catalog
            .nodes
            .ids()
            .map(|node| self.last_of(Pair { node, ..pair }));
        let own = self.last_of(pair);
        if self.now - own > super::SILENCE_MAX {
            all.max().unwrap_or(own)
        } else {
            own
        }
    }

    fn site(&self, pair: Pair, what: What) -> Site {
        Site {
            node: pair.node,
            what,
            pod: None,
            name: self.catalog.volumes[pair.volume].name,
            volume: Some(pair.volume),
        }
    }

    fn names(&self, pair: Pair) -> (&str, &str) {
        (
            self.catalog.volume_name(pair.volume),
            self.catalog.node_name(pair.node),
        )
    }
}
