//! From what went wrong in a run to the manifest that it comes from, and what that manifest accepts.

use super::object::{ACCEPT, Id, Kind, Object};
use super::{Resolved, Scenario};
use crate::model::api::WorkloadKind;
use crate::yaml::{Node, Result, unknown};

/// What `volsim/accept` calls the warnings that fail a strict check.
pub const DOUBT: &str = "Doubt";
/// A generated name keeps this much of its owner's, at least.
const NAME_KEPT: usize = 52;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: String,
    pub line: usize,
}

/// A pod or a workload of the user's files.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Culprit {
    pub(super) id: Id,
    pub place: Place,
    accepted: Vec<String>,
}

/// Something that had to be stubbed, guessed or left unmodelled.
pub struct Doubt {
    pub place: Option<Place>,
    pub message: String,
    pub is_accepted: bool,
}

impl Place {
    fn of(node: &Node) -> Self {
        Self {
            file: node.file().name.to_string(),
            line: node.line(),
        }
    }

    /// The place that a message starts with.
    pub fn leading(message: &str) -> Option<Self> {
        let (file, line) = message.split_once(": ")?.0.rsplit_once(':')?;
        Some(Self {
            file: file.to_owned(),
            line: line.parse().ok()?,
        })
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl Culprit {
    fn new(object: &Object) -> Self {
        Self {
            id: object.id.clone(),
            place: Place::of(&object.node),
            accepted: accepted(object).map(|(_, word)| word.to_owned()).collect(),
        }
    }

    pub fn name(&self) -> String {
        self.id.to_string()
    }

    pub fn accepts(&self, kind: &str) -> bool {
        self.accepted.iter().any(|own| own == kind)
    }
}

/// The words of the annotation, on the object or on its pods.
fn accepted(object: &Object) -> impl Iterator<Item = (&Node, &str)> {
    let of_pods = object
        .pod()
        .ok()
        .flatten()
        .and_then(|pod| pod.find(&["metadata", "annotations", ACCEPT]));
    object
        .annotation(ACCEPT)
        .into_iter()
        .chain(of_pods)
        .flat_map(|place| accepted_words(place).map(move |word| (place, word)))
}

pub(super) fn accepted_words(annotation: &Node) -> impl Iterator<Item = &str> {
    annotation
        .as_text()
        .unwrap_or_default()
        .split(',')
        .map(str::trim)
}

impl Scenario {
    pub(super) fn manifests(&self) -> impl Iterator<Item = &Object> {
        self.objects.values().chain(&self.hooks)
    }

    /// Refuses a `volsim/accept` that names none of these kinds.
    pub fn check_accepted(&self, kinds: &[&str]) -> Result<()> {
        match self
            .manifests()
            .flat_map(accepted)
            .find(|(_, word)| !kinds.contains(word))
        {
            Some((place, word)) => {
                Err(place.error(unknown("kind of failure", word, kinds.iter().copied())))
            }
            None => Ok(()),
        }
    }

    /// The workload that a pod is named after, or else the pod's own manifest. `owner` is the workload
    /// that made it, if that is known, and decides among several that it could be named after.
    pub fn culprit_of_pod(
        &self,
        namespace: &str,
        pod: &str,
        owner: Option<(WorkloadKind, &str)>,
    ) -> Option<Culprit> {
        let own = self
            .manifests()
            .find(|object| object.id == Id::new(Kind::Pod, namespace, pod));
        let is_owned = |object: &Object| {
            object
                .fields()
                .find(&["metadata", "ownerReferences"])
                .is_some()
        };
        let is_namesake = |object: &&Object| {
            let name = &object.id.name;
            let start = name
                .get(..NAME_KEPT)
                .map_or_else(|| format!("{name}-"), str::to_owned);
            matches!(object.id.kind, Kind::Workload(_))
                && object.id.namespace == namespace
                && pod.starts_with(&start)
        };
        let owner = owner.map(|(kind, name)| Id::new(Kind::Workload(kind), namespace, name));
        let maker = self.manifests().filter(is_namesake).max_by_key(|object| {
            (
                !is_owned(object),
                Some(&object.id) == owner.as_ref(),
                object.id.name.len(),
            )
        });
        own.filter(|own| !is_owned(own))
            .or(maker)
            .or(own)
            .map(Culprit::new)
    }
}

impl Resolved {
    pub fn doubts(&self) -> Vec<Doubt> {
        let accepting: Vec<_> = self
            .parts
            .objects
            .values()
            .filter(|object| accepted(object).any(|(_, word)| word == DOUBT))
            .collect();
        let is_accepted = |place: &Node| accepting.iter().any(|object| object.node.contains(place));
        let doubt = |(places, message): (&[Node], String)| {
            let open = places.iter().find(|place| !is_accepted(place));
            Doubt {
                place: open.or(places.first()).map(Place::of),
                message,
                is_accepted: open.is_none() && !places.is_empty(),
            }
        };
        self.parts.warnings.doubts().map(doubt).collect()
    }
}
