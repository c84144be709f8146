//! PersistentVolumeClaims, and the volumes that are provisioned for them.

use super::{Api, Binding, Change, ClaimSource, ClaimSpec, ObjectKey, Pod, VolumeSource};
use crate::engine::Time;
use crate::ids::{Name, VolumeId};
use crate::model::env::{Env, Process, Volume};
use crate::model::record::{Plugin, VolumeLabel};

#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub volume: Option<VolumeId>,
    /// It has a deletion timestamp, and its finalizer keeps it while a pod uses it.
    pub deleting: bool,
}

impl Api {
    pub fn claim(&self, key: ObjectKey) -> Option<Claim> {
        self.claims.get(&key).copied()
    }

    pub fn find_volume(&self, name: Name) -> Option<VolumeId> {
        self.volume_names.get(&name).copied()
    }

    /// The disk or share behind one of a pod's volumes, if it has one and its claim is bound.
    pub fn volume_of(&self, pod: &Pod, position: usize) -> Option<VolumeId> {
        match pod.spec.volumes[position].source {
            VolumeSource::Inline { volume, .. } => Some(volume),
            VolumeSource::Claim { .. } => self.claim(pod.claim(position)?)?.volume,
            _ => None,
        }
    }

    pub fn volumes_of<'a>(&'a self, pod: &'a Pod) -> impl Iterator<Item = VolumeId> + 'a {
        (0..pod.spec.volumes.len()).filter_map(|position| self.volume_of(pod, position))
    }

    /// Makes a claim and binds it at once. A claim that is bound stays as it is.
    pub(super) fn create_claim(&mut self, env: &mut Env, key: ObjectKey, spec: &ClaimSpec) {
        if self.claim(key).is_some_and(|claim| claim.volume.is_some()) {
            return;
        }
        let volume = match &spec.binding {
            Binding::To(volume) => Some(*volume),
            Binding::Provision(like) => Some(self.provision(env, key, like)),
            Binding::Pending => None,
        };
        self.claims.insert(
            key,
            Claim {
                volume,
                deleting: false,
            },
        );
        if env.now() > Time::START {
            self.publish(
                env,
                [Process::Controller, Process::Workloads],
                key.address(env),
                None,
                || Change::Claim(key),
            );
        }
    }

    pub fn delete_claim(&mut self, key: ObjectKey) {
        if let Some(claim) = self.claims.get_mut(&key) {
            claim.deleting = true;
            self.data_writes += 1;
            self.collect_claim(key);
        }
    }

    /// Lets go of the claims of a pod that is gone.
    pub(super) fn release_claims(&mut self, pod: &Pod) {
        for (position, volume) in pod.spec.volumes.iter().enumerate() {
            match (pod.claim(position), &volume.source) {
                (
                    Some(key),
                    VolumeSource::Claim {
                        claim: ClaimSource::Ephemeral(_),
                        ..
                    },
                ) => {
                    self.claims.remove(&key);
                }
                (Some(key), _) => self.collect_claim(key),
                (None, _) => {}
            }
        }
    }

    fn collect_claim(&mut self, key: ObjectKey) {
        let uses = |pod: &Pod| {
            pod.key.namespace == key.namespace && pod.claims.iter().any(|claim| claim.1 == key.name)
        };
        if self.claim(key).is_some_and(|claim| claim.deleting) && !self.pods().any(uses) {
            self.claims.remove(&key);
        }
    }

    /// The volume has the claim's name, or a number after it if another volume has that.
    fn provision(&mut self, env: &mut Env, claim: ObjectKey, like: &Volume) -> VolumeId {
        let (mut name, mut number) = (claim.name, 1);
        while self
            .volume_names
            .get(&name)
            .is_some_and(|&other| !env.volumes[other].inline)
        {
            number += 1;
            name = env
                .catalog
                .names
                .intern_around("", claim.name, format_args!("-{number}"));
        }
        let address = claim.address(env).with(env.catalog.names.hash(name));
        let zone = if like.plugin() == Plugin::AwsEbs {
            "aws://us-east-1a/"
        } else {
            ""
        };
        let handle = env
            .catalog
            .names
            .intern_fmt(format_args!("{zone}vol-0{:016x}", address.0));
        let volume = env.add_volume(Volume {
            label: VolumeLabel {
                name,
                handle,
                address,
                ..like.label
            },
            ..like.clone()
        });
        self.volume_names.insert(name, volume);
        volume
    }
}
