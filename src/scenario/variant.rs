//! A scenario's spec as one variant sees it.

use super::object::{Object, Objects};
use crate::yaml::{Map, Node, Result, Warnings};

#[derive(Clone, Copy)]
pub struct Variant<'a> {
    pub base: Map<'a>,
    /// None for the base itself.
    pub own: Option<Map<'a>>,
}

impl<'a> Variant<'a> {
    /// The fields that say `key`: the variant's, or else the base's.
    pub fn holder(self, key: &str) -> Map<'a> {
        self.own
            .filter(|own| own.get(key).is_some())
            .unwrap_or(self.base)
    }

    pub fn get(self, key: &str) -> Option<&'a Node> {
        self.holder(key).get(key)
    }

    pub fn steps(self) -> Result<Vec<Map<'a>>> {
        let mut steps = self.holder("timeline").maps("timeline")?;
        steps.extend(self.holder("addSteps").maps("addSteps")?);
        Ok(steps)
    }

    /// The objects that the variant adds or replaces.
    pub fn manifests(self, warnings: &mut Warnings) -> Result<Objects> {
        let mut objects = Objects::new();
        for node in self.holder("manifests").list("manifests")? {
            match Object::read(node, warnings)? {
                Some(object) => object.add_to(&mut objects)?,
                None => warnings.add(node, "volsim does not simulate this kind, and skips it"),
            }
        }
        Ok(objects)
    }
}

/// A step's own action, or those that it draws from.
pub fn actions_of(step: Map<'_>) -> Result<Vec<Map<'_>>> {
    if step.get("oneOf").is_some() {
        step.maps("oneOf")
    } else {
        Ok(vec![step])
    }
}
