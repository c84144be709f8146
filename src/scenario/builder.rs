//! Turns objects into the manifests of a plan.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::masking::Numbering;
use super::nodes::Nodes;
use super::object::{self, Id, Kind, Object, Objects};
use super::owners;
use super::stack::Stack;
use super::volumes::Volumes;
use crate::ids::{Name, Names, NodeId};
use crate::model::api::{Manifest, ObjectKey, PodManifest};
use crate::model::record::ObjectKind;
use crate::yaml::{Result, Warnings};

/// It is given objects in a fixed order, so that names and values get the same numbers however a
/// file is arranged.
pub struct Builder<'a> {
    pub names: Names,
    pub warnings: &'a mut Warnings,
    pub stack: &'a Stack,
    /// What exists at time 0.
    pub objects: &'a Objects,
    pub nodes: &'a Nodes,
    pub volumes: Volumes<'a>,
    /// The PersistentVolume of each claim that has one.
    pub bindings: BTreeMap<Id, &'a str>,
    /// The token Secrets that pods were given.
    pub token_secrets: BTreeSet<Id>,
    /// The nodes that a set of constraints allows, by the constraints' fingerprints.
    pub placements: BTreeMap<Vec<u64>, Arc<[NodeId]>>,
    pub values: Numbering,
    pub uids: BTreeMap<Name, Id>,
}

impl Builder<'_> {
    /// None for an object that only describes the cluster, or that another one stands for.
    pub fn manifest(&mut self, object: &Object) -> Result<Option<Manifest>> {
        Ok(Some(match object.id.kind {
            Kind::ConfigMap => self.data(ObjectKind::ConfigMap, object)?,
            Kind::Secret => self.data(ObjectKind::Secret, object)?,
            Kind::Claim => Manifest::Claim {
                key: self.key(&object.id),
                spec: self.claim(Some(&object.id), object.fields())?,
            },
            Kind::Workload(_) if owners::is_folded(object, self.objects)? => return Ok(None),
            Kind::Workload(kind) => Manifest::Workload {
                key: self.key(&object.id),
                spec: self.workload(kind, object)?,
            },
            Kind::Pod => Manifest::Pod(self.pod(object)?),
            Kind::CsiDriver => {
                let irrelevant = "podInfoOnMount volumeLifecycleModes storageCapacity fsGroupPolicy tokenRequests \
                    seLinuxMount nodeAllocatableUpdatePeriodSeconds serviceAccountTokenInSecrets";
                object.spec()?.vet(
                    "attachRequired requiresRepublish",
                    irrelevant,
                    self.warnings,
                )?;
                return Ok(None);
            }
            Kind::Node | Kind::StorageClass | Kind::Volume | Kind::ServiceAccount => {
                return Ok(None);
            }
        }))
    }

    pub fn key(&mut self, id: &Id) -> ObjectKey {
        ObjectKey {
            namespace: self.names.intern(&id.namespace),
            name: self.names.intern(&id.name),
        }
    }

    fn data(&mut self, kind: ObjectKind, object: &Object) -> Result<Manifest> {
        let field = if kind == ObjectKind::Secret {
            "stringData"
        } else {
            "data"
        };
        let entries = object.fields().map(field)?.sorted().into_iter();
        let data = entries
            .map(|(key, _, value)| Ok((self.names.intern(key), self.values.number(value.text()?))));
        Ok(Manifest::Data {
            kind,
            data: data.collect::<Result<_>>()?,
            key: self.key(&object.id),
        })
    }

    /// The Secret that a service account had before tokens were projected.
    pub fn token_secret(&mut self, id: &Id) -> Manifest {
        let data = ["ca.crt", "namespace", "token"]
            .map(|key| (self.names.intern(key), 0))
            .into();
        Manifest::Data {
            kind: ObjectKind::Secret,
            key: self.key(id),
            data,
        }
    }

    fn pod(&mut self, object: &Object) -> Result<PodManifest> {
        let owner = owners::of_pod(object, self.objects, self.warnings)?;
        let mut uid = None;
        if let Some(place) = object.metadata()?.filled("uid") {
            let name = *uid.insert(self.names.intern(object::name(place)?));
            if let Some(other) = self
                .uids
                .insert(name, object.id.clone())
                .filter(|other| *other != object.id)
            {
                return Err(place.error(format!("{other} has this UID too; change or remove one")));
            }
        }
        Ok(PodManifest {
            key: self.key(&object.id),
            uid,
            spec: Arc::new(self.pod_spec(object, owners::maker(object)?)?),
            owner: owner.map(|(kind, name)| (kind, self.names.intern(name))),
        })
    }
}
