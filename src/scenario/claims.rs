//! Which PersistentVolume each claim gets.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::builder::Builder;
use super::object::{Id, Kind, Object, Objects, of_kind};
use super::selectors::Selector;
use super::volumes;
use crate::model::api::{Binding, ClaimSpec};
use crate::model::env::Access;
use crate::yaml::{Map, Node, Result, closest};

/// A claim, and the fields that ask for it: its own, or a StatefulSet's template.
pub type Request<'a> = (Id, Map<'a>);

/// The name of the PersistentVolume that each claim is bound to, for those that have one.
pub fn bind<'a>(objects: &'a Objects, requests: &[Request<'a>]) -> Result<BTreeMap<Id, &'a str>> {
    let mut bound = BTreeMap::new();
    let mut holders: BTreeMap<&str, &Id> = BTreeMap::new();
    for (id, claim) in requests {
        let Some(place) = claim.map("spec")?.filled("volumeName") else {
            continue;
        };
        let name = place.text()?;
        if let Some(holder) = holders.insert(name, id).filter(|holder| *holder != id) {
            return Err(place.error(format!(
                "{holder} is bound to `{name}` too; give each claim a PersistentVolume of its own"
            )));
        }
        bound.insert(id.clone(), name);
    }
    // The volumes that are still to be had, by class.
    let mut free: BTreeMap<&str, BTreeMap<&str, &Object>> = BTreeMap::new();
    for volume in of_kind(objects, Kind::Volume)
        .filter(|volume| !holders.contains_key(volume.id.name.as_str()))
    {
        let reference = volume.spec()?.map("claimRef")?;
        if let Some(name) = reference.text("name")? {
            let claim = Id::new(
                Kind::Claim,
                reference.text("namespace")?.unwrap_or("default"),
                name,
            );
            bound.entry(claim).or_insert(volume.id.name.as_str());
        } else {
            free.entry(volumes::class(volume.fields())?.unwrap_or_default())
                .or_default()
                .insert(&volume.id.name, volume);
        }
    }
    let default = default_class(objects);
    // A volume of the claim's own name is surely meant for it, so those pair up first.
    for same_name in [true, false] {
        for (id, claim) in requests {
            let Some(pool) = free.get_mut(volumes::class(*claim)?.or(default).unwrap_or_default())
            else {
                continue;
            };
            if bound.contains_key(id) {
                continue;
            }
            let name = id.name.as_str();
            let candidates = if same_name {
                pool.range(name..=name)
            } else {
                pool.range::<&str, _>(..)
            };
            if let Some(name) = first_that_suits(*claim, candidates.map(|entry| *entry.1))? {
                pool.remove(name);
                bound.insert(id.clone(), name);
            }
        }
    }
    Ok(bound)
}

fn first_that_suits<'a>(
    claim: Map<'_>,
    candidates: impl Iterator<Item = &'a Object>,
) -> Result<Option<&'a str>> {
    fn modes(spec: Map<'_>) -> Result<BTreeSet<&str>> {
        spec.list("accessModes")?.iter().map(Node::text).collect()
    }
    let spec = claim.map("spec")?;
    let (wanted, selector) = (modes(spec)?, Selector::of_labels(spec.map("selector")?)?);
    for volume in candidates {
        let offered = modes(volume.spec()?)?;
        if (offered.is_empty() || wanted.is_subset(&offered))
            && selector.matches_labels(volume.metadata()?.map("labels")?)
        {
            return Ok(Some(&volume.id.name));
        }
    }
    Ok(None)
}

fn default_class(objects: &Objects) -> Option<&str> {
    let is_default = |class: &&Object| {
        let annotations = class
            .fields()
            .find(&["metadata", "annotations"])
            .and_then(Node::as_map);
        annotations
            .into_iter()
            .flat_map(Map::entries)
            .any(|(key, _, value)| {
                key.ends_with("/is-default-class") && value.as_text() == Some("true")
            })
    };
    of_kind(objects, Kind::StorageClass)
        .find(is_default)
        .map(|class| class.id.name.as_str())
}

impl Builder<'_> {
    /// The spec of the claim `id`, or with None of a template that claims are made from.
    pub fn claim(&mut self, id: Option<&Id>, claim: Map<'_>) -> Result<Arc<ClaimSpec>> {
        let spec = claim.need("spec")?.map()?.vet(
            "accessModes storageClassName volumeName selector volumeMode dataSource dataSourceRef",
            "resources volumeAttributesClassName",
            self.warnings,
        )?;
        if let Some(place) = spec.get("dataSource").or(spec.get("dataSourceRef")) {
            self.warnings.add(
                place,
                "clones and snapshots (`dataSource`) are not modelled; the volume is provisioned at once",
            );
        }
        // The API server wants a mode. Of those that it takes, this is the one that is usually meant.
        let access = match volumes::access(spec, self.warnings)? {
            Access::Unstated => Access::Once,
            access => access,
        };
        if access == Access::OncePod {
            self.warnings.add(
                claim.node,
                "the scheduler's check of ReadWriteOncePod is not modelled; a second pod is placed and waits \
                 for the volume, where a real one stays Pending",
            );
        }
        let binding = match id.and_then(|id| self.bindings.get(id)) {
            Some(name) => self.volumes.persistent(name).map_or_else(
                || {
                    self.warnings.add(
                        claim.node,
                        format!(
                            "there is no PersistentVolume `{name}`, so this claim stays Pending"
                        ),
                    );
                    Binding::Pending
                },
                Binding::To,
            ),
            None => {
                let class = volumes::class(claim)?
                    .or(default_class(self.objects))
                    .filter(|class| !class.is_empty());
                self.warn_of_provisioning(id, class, claim.node);
                let volume =
                    self.volumes
                        .provisioned(class, access, claim.node, &mut self.names)?;
                if volume.shareable && volume.storage.exclusive && volume.is_attachable() {
                    self.warnings.add(
                        claim.node,
                        "this claim is for many nodes, and its storage profile is a disk for one; it is modelled as \
                         a disk that many can attach. For a share, choose `nfs` with `--storage` or `storageClasses`",
                    );
                }
                Binding::Provision(volume)
            }
        };
        Ok(Arc::new(ClaimSpec { access, binding }))
    }

    fn warn_of_provisioning(&mut self, id: Option<&Id>, class: Option<&str>, place: &Node) {
        if let Some(id) = id.filter(|id| self.volumes.persistent(&id.name).is_some()) {
            self.warnings.add(place, format!("{id} gets a new volume, since the PersistentVolume of its name is taken or differs in class or access modes; set `volumeName` to bind them"));
        }
        let mapped = &self.stack.classes;
        let Some(class) = class.filter(|class| !mapped.contains_key(*class)) else {
            return;
        };
        if let Some(guess) = closest(class, mapped.keys().map(String::as_str)) {
            self.warnings.add(
                place,
                format!(
                    "StorageClass `{class}` is not in `storageClasses`; did you mean `{guess}`?"
                ),
            );
        } else if self.stack.storage_is_default {
            self.warnings.add(place, format!("volumes of StorageClass `{class}` behave as the `ebs` profile; choose another with `--storage` or `storageClasses`"));
        }
    }
}
