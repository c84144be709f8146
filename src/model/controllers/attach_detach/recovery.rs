//! How a controller that has just started fills its states.

use super::{AttachDetach, ControllerEvent};
use crate::engine::{Address, Purpose};
use crate::ids::Pair;
use crate::model::api::Topic;
use crate::model::controllers::Context;
use crate::model::env::Process;
use crate::model::record::{Detail, Record, Source, What};
use crate::model::settings::Recovery;

impl AttachDetach {
    /// An attachment that neither Node status nor a VolumeAttachment shows is never found.
    pub(super) fn recover(&mut self, cx: &mut Context) {
        Topic::ALL
            .into_iter()
            .for_each(|topic| cx.api.watch(Process::Controller, topic));
        self.is_synced = true;
        self.attachments = cx.api.attachments().clone();
        let recovery = self.settings.controller.recovery;
        for (id, node) in cx
            .api
            .nodes()
            .map(|(id, node)| (id, node.clone()))
            .collect::<Vec<_>>()
        {
            for &volume in node
                .volumes_attached
                .iter()
                .filter(|_| recovery >= Recovery::NodeStatus)
            {
                self.take_over(cx, Pair { volume, node: id }, false);
                self.specless.insert(volume);
            }
            self.node_changed(id, Some(node));
        }
        for pod in cx
            .api
            .pods()
            .filter(|pod| pod.node.is_some())
            .cloned()
            .collect::<Vec<_>>()
        {
            self.pod_changed(cx, pod, true);
        }
        for (pair, _) in self
            .desired
            .iter()
            .filter(|(pair, _)| self.actual.contains(*pair))
        {
            self.specless.remove(&pair.volume);
        }
        let is_managed = |pair: &Pair| self.cached_node(pair.node).is_none_or(|node| node.managed);
        let unknown = self
            .attachments
            .iter()
            .map(|(pair, _)| pair)
            .filter(|pair| !self.actual.contains(*pair) && is_managed(pair));
        for pair in unknown
            .filter(|_| recovery == Recovery::Attachments)
            .collect::<Vec<_>>()
        {
            self.take_over(cx, pair, true);
            self.specless.remove(&pair.volume);
        }
        if let Some(period) = self.settings.controller.verify_period {
            let phase = cx
                .env
                .grid(Purpose::new("attachment check"), Address(0), period)
                .first;
            self.timers.at(
                if self.started.is_some() {
                    cx.env.now() + period
                } else {
                    phase
                },
                ControllerEvent::Verify,
            );
        }
    }

    fn take_over(&mut self, cx: &mut Context, pair: Pair, uncertain: bool) {
        let record = Record::new(
            Source::Controller,
            What::AttachmentRecovered,
            cx.env.pair_subject(pair),
        );
        let record = cx.env.emit(
            record
                .detail(Detail::Believed { uncertain })
                .because(self.started),
        );
        self.mark_attached(pair, uncertain, record);
    }
}
