//! Nodes for manifests that come without any, with the names and labels that they ask for.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::nodes::{self, DEFAULT_NAMES, HOSTNAME};
use super::object::{Kind, Object, Objects, of_kind};
use super::selectors::{NAME_FIELD, Operator, Selector};
use crate::yaml::Result;

/// Pods that need a further pool stay Pending, with a warning.
const POOLS_MAX: usize = 30;

type Labels<'a> = BTreeMap<&'a str, &'a str>;

/// Nodes with the same labels.
pub struct Pool<'a> {
    pub names: Vec<String>,
    labels: Labels<'a>,
}

impl Pool<'_> {
    /// Its entries for a Scenario's `nodes`.
    pub fn entries(&self) -> impl Iterator<Item = Value> {
        self.names.iter().map(|name| match self.labels.is_empty() {
            true => json!({"name": name}),
            false => json!({"name": name, "labels": self.labels}),
        })
    }
}

/// One pool of at least three nodes, and three more for each set of labels that contradicts the others.
pub fn invent<'a>(users: &[&'a Object], objects: &'a Objects) -> Result<Vec<Pool<'a>>> {
    let (mut names, mut of_pods, mut of_volumes) = (
        nodes::names_used(users)?,
        vec![Labels::new()],
        vec![Labels::new()],
    );
    for user in users {
        let selectors = user.pod_spec()?.map_or(Ok(Vec::new()), Selector::of_pod)?;
        merge(&mut of_pods, labels_of(&selectors, &mut names));
    }
    for volume in of_kind(objects, Kind::Volume) {
        let required = volume.fields().find(&["spec", "nodeAffinity", "required"]);
        merge(
            &mut of_volumes,
            labels_of(
                required.map(Selector::of_terms).transpose()?.as_slice(),
                &mut names,
            ),
        );
    }
    // A pod must meet its volumes' wishes too, so each pod's labels go with each volume's.
    let mut sets: Vec<Labels> = Vec::new();
    for (own, other) in of_pods
        .iter()
        .flat_map(|own| of_volumes.iter().map(move |other| (own, other)))
    {
        let set = other
            .iter()
            .chain(own)
            .map(|(&key, &value)| (key, value))
            .collect();
        if sets.len() < POOLS_MAX && !sets.contains(&set) {
            sets.push(set);
        }
    }
    for name in DEFAULT_NAMES {
        if names.len() < DEFAULT_NAMES.len() {
            names.insert(name);
        }
    }
    let pool = |(position, labels)| Pool {
        names: match position {
            0 => names.iter().map(|&name| name.to_owned()).collect(),
            _ => DEFAULT_NAMES
                .map(|name| format!("pool-{}-{name}", position + 1))
                .into(),
        },
        labels,
    };
    Ok(sets.into_iter().enumerate().map(pool).collect())
}

/// Adds the labels to the first set that they do not contradict.
fn merge<'a>(sets: &mut Vec<Labels<'a>>, wanted: Labels<'a>) {
    let suits = |set: &Labels| {
        wanted
            .iter()
            .all(|(key, value)| set.get(key).is_none_or(|own| own == value))
    };
    match sets.iter().position(suits) {
        Some(position) => sets[position].extend(wanted),
        None if sets.len() < POOLS_MAX => sets.push(wanted),
        None => {}
    }
}

/// The labels that would satisfy these. Nodes that they name go to `names`.
fn labels_of<'a>(selectors: &[Selector<'a>], names: &mut BTreeSet<&'a str>) -> Labels<'a> {
    let mut labels = Labels::new();
    for requirement in selectors.iter().flat_map(Selector::first_term) {
        let value = requirement.values.first().copied();
        match (requirement.key, requirement.operator) {
            (HOSTNAME | NAME_FIELD, Operator::In) => names.extend(value),
            (HOSTNAME | NAME_FIELD, _) => {}
            // The nodes run Linux, whatever else a pod would take.
            (key, _) if key.ends_with("kubernetes.io/os") => {}
            (key, Operator::In | Operator::Exists) => {
                _ = labels.entry(key).or_insert(value.unwrap_or_default())
            }
            _ => {}
        }
    }
    labels
}
