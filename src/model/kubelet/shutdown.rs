//! Graceful node shutdown: ordinary pods stop first, then critical ones, and then the system.
//!
//! At best a group waits for its pods' own mounts. Nothing waits for an unstage, or for the status
//! round that would withdraw a volume from `volumesInUse`.

use super::{Belief, Context, Event, Kubelet, Life};
use crate::engine::Span;
use crate::ids::{PodId, RecordId};
use crate::model::settings::GroupEnd;

#[derive(Clone, Debug)]
pub struct Shutdown {
    grace: Span,
    cause: RecordId,
    /// Whether it is the critical pods' turn, and whose turn it is. None once all have had theirs.
    group: Option<(bool, Vec<PodId>)>,
    is_released: bool,
}

impl Kubelet {
    pub fn begin_shutdown(&mut self, cx: &mut Context, grace: Span, cause: RecordId) {
        if self.shutdown.is_none() {
            self.shutdown = Some(Shutdown {
                grace,
                cause,
                group: None,
                is_released: false,
            });
            self.set_not_ready(cx, Some(cause));
            self.begin_group(cx, false);
            self.continue_shutdown(cx);
        }
    }

    /// Gives the record that began a shutdown, once, when the kubelet no longer holds that up.
    pub fn release_shutdown(&mut self) -> Option<RecordId> {
        let shutdown = self
            .shutdown
            .as_mut()
            .filter(|shutdown| shutdown.group.is_none())?;
        (!std::mem::replace(&mut shutdown.is_released, true)).then_some(shutdown.cause)
    }

    pub(super) fn continue_shutdown(&mut self, cx: &mut Context) {
        let is_done = |pod: &PodId| {
            let has_stopped = self
                .workers
                .get(pod)
                .is_none_or(|worker| worker.life >= Life::Terminated);
            match self.settings.shutdown.group_ends {
                GroupEnd::Time => false,
                GroupEnd::Containers => has_stopped,
                GroupEnd::Unmounts => {
                    has_stopped
                        && self
                            .actual
                            .of_pod(*pod)
                            .all(|(_, mount)| mount.belief != Belief::Mounted)
                }
            }
        };
        if let Some((critical, pods)) = self
            .shutdown
            .as_ref()
            .and_then(|shutdown| shutdown.group.as_ref())
            && pods.iter().all(is_done)
        {
            self.end_shutdown_group(cx, *critical);
        }
    }

    pub(super) fn end_shutdown_group(&mut self, cx: &mut Context, critical: bool) {
        let ended = self
            .shutdown
            .as_mut()
            .and_then(|shutdown| shutdown.group.take_if(|group| group.0 == critical));
        if ended.is_some() && !critical {
            self.begin_group(cx, true);
            self.continue_shutdown(cx);
        }
    }

    fn begin_group(&mut self, cx: &mut Context, critical: bool) {
        let Some(shutdown) = &mut self.shutdown else {
            return;
        };
        let reserved = shutdown
            .grace
            .percent(self.settings.shutdown.critical_percent);
        let share = if critical {
            reserved
        } else {
            shutdown.grace - reserved
        };
        let members = self.workers.values_mut().filter(|worker| {
            worker.life < Life::Terminated && worker.pod.spec.critical == critical
        });
        let mut pods = Vec::new();
        for worker in members {
            (worker.eviction, worker.cause) = (Some(share), Some(shutdown.cause));
            pods.push(worker.pod.id);
        }
        shutdown.group = Some((critical, pods.clone()));
        self.timers
            .after(&cx.env.clock, share, Event::ShutdownGroupOver { critical });
        for pod in pods {
            self.request_sync(cx, pod);
        }
    }
}
