//! PersistentVolumeClaims, and the volumes that are provisioned for them.

use rustc_hash::FxHashMap;

use super::{Api, Binding, Change, ClaimSource, ClaimSpec, ObjectKey, Pod, VolumeSource};
use crate::engine::Time;
use crate::ids::{Name, PodId, VolumeId};
use crate::model::env::{Env, Process, Volume};
use crate::model::record::{Plugin, VolumeLabel};

#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub volume: Option<VolumeId>,
    /// It has a deletion timestamp, and its finalizer keeps it while a pod uses it.
    pub deleting: bool,
    /// The pod whose ephemeral volume it is.
    owner: Option<PodId>,
}

/// Claims by name, in the API server or in a watcher's cache.
#[derive(Clone, Debug, Default)]
pub struct Claims(FxHashMap<ObjectKey, Claim>);

impl Claims {
    pub fn set(&mut self, key: ObjectKey, claim: Option<Claim>) {
        match claim {
            Some(claim) => self.0.insert(key, claim),
            None => self.0.remove(&key),
        };
    }

    /// The disk or share behind one of a pod's volumes, if it has one and its claim is bound.
    pub fn volume_of(&self, pod: &Pod, position: usize) -> Option<VolumeId> {
        match pod.spec.volumes[position].source {
            VolumeSource::Inline { volume, .. } => Some(volume),
            VolumeSource::Claim { .. } => {
                let claim = self.0.get(&pod.claim(position)?)?;
                // A cache may still show the claim of an earlier pod of this name: upstream's `VolumeIsForPod`.
                let is_ephemeral = matches!(
                    pod.spec.volumes[position].source,
                    VolumeSource::Claim {
                        claim: ClaimSource::Ephemeral(_),
                        ..
                    }
                );
                if is_ephemeral && claim.owner.is_some_and(|owner| owner != pod.id) {
                    return None;
                }
                claim.volume
            }
            _ => None,
        }
    }

    pub fn volumes_of<'a>(&'a self, pod: &'a Pod) -> impl Iterator<Item = VolumeId> + 'a {
        (0..pod.spec.volumes.len()).filter_map(|position| self.volume_of(pod, position))
    }

    pub fn are_bound(&self, pod: &Pod) -> bool {
        pod.claims
            .iter()
            .all(|&(position, _)| self.volume_of(pod, position as usize).is_some())
    }
}

impl Api {
    pub fn claims(&self) -> &Claims {
        &self.claims
    }

    pub fn claim(&self, key: ObjectKey) -> Option<Claim> {
        self.claims.0.get(&key).copied()
    }

    pub fn find_volume(&self, name: Name) -> Option<VolumeId> {
        self.volume_names.get(&name).copied()
    }

    pub fn volumes_of<'a>(&'a self, pod: &'a Pod) -> impl Iterator<Item = VolumeId> + 'a {
        self.claims.volumes_of(pod)
    }

    /// Makes a claim and binds it at once. A claim that is bound stays as it is.
    pub(super) fn create_claim(
        &mut self,
        env: &mut Env,
        key: ObjectKey,
        spec: &ClaimSpec,
        owner: Option<PodId>,
    ) {
        if self.claim(key).is_some_and(|claim| claim.volume.is_some()) {
            return;
        }
        let volume = match &spec.binding {
            Binding::To(volume) => Some(*volume),
            Binding::Provision(like) => Some(self.provision(env, key, like)),
            Binding::Pending => None,
        };
        self.store_claim(
            env,
            key,
            Some(Claim {
                volume,
                deleting: false,
                owner,
            }),
        );
    }

    pub fn delete_claim(&mut self, env: &mut Env, key: ObjectKey) {
        if let Some(claim) = self.claim(key) {
            self.store_claim(
                env,
                key,
                Some(Claim {
                    deleting: true,
                    ..claim
                }),
            );
            self.data_writes += 1;
            self.collect_claim(env, key);
        }
    }

    /// Lets go of the claims of a pod that is gone.
    pub(super) fn release_claims(&mut self, env: &mut Env, pod: &Pod) {
        for (position, volume) in pod.spec.volumes.iter().enumerate() {
            match (pod.claim(position), &volume.source) {
                (
                    Some(key),
                    VolumeSource::Claim {
                        claim: ClaimSource::Ephemeral(_),
                        ..
                    },
                ) => self.store_claim(env, key, None),
                (Some(key), _) => self.collect_claim(env, key),
                (None, _) => {}
            }
        }
    }

    fn collect_claim(&mut self, env: &mut Env, key: ObjectKey) {
        let uses = |pod: &Pod| pod.claim_keys().any(|own| own == key);
        if self.claim(key).is_some_and(|claim| claim.deleting) && !self.pods().any(uses) {
            self.store_claim(env, key, None);
        }
    }

    fn store_claim(&mut self, env: &mut Env, key: ObjectKey, claim: Option<Claim>) {
        self.claims.set(key, claim);
        // Only a new claim can make room for a pod that the scheduler has refused.
        let is_new = env.now() > Time::START && claim.is_some_and(|claim| !claim.deleting);
        let watchers = [Process::Controller]
            .into_iter()
            .chain(is_new.then_some(Process::Workloads));
        self.publish(env, watchers, key.address(env), None, || {
            Change::Claim(key, claim)
        });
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
