//! The steps that write or delete API objects.

use super::Simulation;
use super::actions::{BY, require};
use super::processes::CORDON;
use super::targets::{Missed, Occurrence};
use crate::ids::{Name, NodeId, Pair};
use crate::model::api::{Manifest, Node, Pod, PodSpec, Taint, VolumeList};
use crate::model::cluster::Cluster;
use crate::model::record::{Damage, Subject};
use crate::model::settings::AttachOwner;
use crate::scenario::{NodeTarget, ObjectTarget, PodTarget};

impl Simulation {
    pub(super) fn apply(&mut self, manifest: &Manifest, at: Occurrence) -> Missed<()> {
        let step = self.note(Subject::default(), at);
        if let Manifest::Data { kind, key, .. } = manifest {
            self.damage(Damage::Object(*kind, key.name), step);
        }
        let Cluster { env, api, .. } = &mut self.cluster;
        let Manifest::Pod(new) = manifest else {
            return api
                .apply(env, manifest, Some(step))
                .map_err(|why| format!("the API server refused: {why}"));
        };
        match api.find_pod(new.key) {
            None => api.apply(env, manifest, Some(step))?,
            Some(old)
                if is_same_pod(&old.spec, &new.spec)
                    && new
                        .uid
                        .is_none_or(|uid| uid == env.catalog.pods[old.id].uid)
                    && (old.is_active() || old.has_finalizer != new.spec.has_finalizer) =>
            {
                api.set_finalizer(env, old.id, new.spec.has_finalizer, Some(step));
            }
            Some(&Pod { id, .. }) => {
                self.timeline
                    .replacements
                    .retain(|(waiting, _)| waiting.key != new.key);
                self.timeline.replacements.push((new.clone(), step));
                api.delete_pod(env, id, false, BY, Some(step));
            }
        }
        Ok(())
    }

    pub(super) fn apply_node(
        &mut self,
        node: NodeId,
        taints: &[Taint],
        cordoned: bool,
        at: Occurrence,
    ) {
        let step = Some(self.note(Subject::node(node), at));
        if self.cluster.api.node(node).is_none() {
            self.power_on(node, step);
        }
        let plan = &self.plan.nodes[node];
        let Cluster { env, api, .. } = &mut self.cluster;
        let managed = plan.settings.attach.owner == AttachOwner::Controller;
        api.add_node(
            env,
            node,
            Node {
                managed,
                attach_limit: plan.attach_limit,
                ..Node::default()
            },
            step,
        );
        // As with `kubectl apply`, what the first manifest had and this one lacks is taken away.
        let wanted: Vec<_> = taints
            .iter()
            .copied()
            .chain(cordoned.then_some(CORDON))
            .collect();
        for taint in plan
            .taints
            .iter()
            .chain([&CORDON])
            .filter(|taint| !wanted.contains(taint))
        {
            api.untaint(env, node, (taint.key, Some(taint.effect)), BY);
        }
        for taint in wanted {
            api.taint(env, node, taint, BY, step);
        }
    }

    pub(super) fn delete(
        &mut self,
        object: &ObjectTarget,
        force: bool,
        at: Occurrence,
    ) -> Missed<()> {
        let missing = "the object did not exist";
        match object {
            ObjectTarget::Pod(target) => {
                let pod = self.pod_of(target, at)?;
                let step = self.note(self.pod_subject(pod), at);
                self.cluster
                    .api
                    .delete_pod(&mut self.cluster.env, pod, force, BY, Some(step));
            }
            ObjectTarget::Workload(among) => {
                let (id, step) = (
                    self.workload_of(among, at)?,
                    self.note(Subject::default(), at),
                );
                self.cluster
                    .api
                    .delete_workload(&mut self.cluster.env, id, Some(step));
            }
            ObjectTarget::Data(kind, key) => {
                require(self.cluster.api.data(*kind, *key).is_some(), missing)?;
                let step = self.note(Subject::default(), at);
                self.damage(Damage::Object(*kind, key.name), step);
                self.cluster
                    .api
                    .set_data(&mut self.cluster.env, *kind, *key, None);
            }
            ObjectTarget::Claim(key) => {
                require(self.cluster.api.claim(*key).is_some(), missing)?;
                let step = self.note(Subject::default(), at);
                self.damage(Damage::Claim(key.name), step);
                let Cluster { env, api, .. } = &mut self.cluster;
                api.delete_claim(env, *key, Some(step));
                if force {
                    api.remove_claim(env, *key);
                }
            }
            ObjectTarget::Volume(name) => {
                require(self.cluster.api.persistent_volume(*name).is_some(), missing)?;
                let step = Some(self.note(Subject::default(), at));
                let Cluster { env, api, .. } = &mut self.cluster;
                api.update_volume(env, *name, |volume| {
                    volume.deleting = true;
                    volume.cause = step;
                });
                if force {
                    api.remove_volume(env, *name, step);
                }
            }
            ObjectTarget::Class(name) => {
                require(self.cluster.api.class(*name).is_some(), missing)?;
                self.note(Subject::default(), at);
                self.cluster
                    .api
                    .set_class(&mut self.cluster.env, *name, None);
            }
            ObjectTarget::Driver(name) => {
                require(
                    self.cluster.api.drivers().any(|(own, _)| own == *name),
                    missing,
                )?;
                let step = self.note(Subject::default(), at);
                self.cluster
                    .api
                    .set_driver(&mut self.cluster.env, *name, None, Some(step));
            }
            ObjectTarget::Budget(key) => {
                require(self.cluster.api.budget(*key).is_some(), missing)?;
                self.note(Subject::default(), at);
                self.cluster.api.set_budget(*key, None);
            }
            ObjectTarget::Node(target) => {
                let node = self.node_of(target, at)?;
                require(self.cluster.api.node(node).is_some(), missing)?;
                let step = self.note(Subject::node(node), at);
                self.cluster
                    .api
                    .delete_node(&mut self.cluster.env, node, Some(step));
            }
            ObjectTarget::Attachment { volume, node } => {
                let pair = Pair {
                    volume: self.volume_of(*volume)?,
                    node: self.node_of(node, at)?,
                };
                require(self.cluster.api.attachments().contains(pair), missing)?;
                let step = self.note(self.cluster.env.pair_subject(pair), at);
                self.damage(Damage::Attachment(pair), step);
                self.cluster.api.update_attachment(
                    &mut self.cluster.env,
                    pair,
                    Some(step),
                    |attachment| {
                        (attachment.deleting, attachment.finalizer) =
                            (true, attachment.finalizer && !force);
                    },
                );
            }
        }
        Ok(())
    }

    /// Only the API object changes. The disk stays where it is.
    pub(super) fn reset_status(
        &mut self,
        node: &NodeTarget,
        volume: Option<Name>,
        at: Occurrence,
    ) -> Missed<()> {
        let node = self.node_of(node, at)?;
        let Some(volume) = volume else {
            require(
                self.cluster.api.node(node).is_some(),
                "the Node did not exist",
            )?;
            let step = self.note(Subject::node(node), at);
            let Cluster { env, api, .. } = &mut self.cluster;
            let mut cleared = VolumeList::new();
            api.update_node(env, node, Some(step), |node| {
                cleared = std::mem::take(&mut node.volumes_attached)
            });
            for volume in cleared {
                self.damage(Damage::Listing(Pair { volume, node }), step);
            }
            return Ok(());
        };
        let pair = Pair {
            volume: self.volume_of(volume)?,
            node,
        };
        require(
            self.cluster.api.attachments().contains(pair),
            "the object did not exist",
        )?;
        let step = self.note(self.cluster.env.pair_subject(pair), at);
        self.damage(Damage::Attachment(pair), step);
        let Cluster { env, api, .. } = &mut self.cluster;
        api.update_attachment(env, pair, Some(step), |attachment| {
            attachment.attached = false
        });
        Ok(())
    }

    pub(super) fn remove_finalizers(&mut self, target: &PodTarget, at: Occurrence) -> Missed<()> {
        let pod = self.pod_of(target, at)?;
        let step = self.note(self.pod_subject(pod), at);
        self.cluster
            .api
            .set_finalizer(&mut self.cluster.env, pod, false, Some(step));
        Ok(())
    }
}

/// Whether two manifests of a pod differ at most in what can be changed on a pod that exists.
fn is_same_pod(old: &PodSpec, new: &PodSpec) -> bool {
    *old == PodSpec {
        labels: old.labels,
        has_finalizer: old.has_finalizer,
        ..new.clone()
    }
}
