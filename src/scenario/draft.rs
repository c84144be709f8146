//! A resolved scenario written out again: exactly for a trace, or briefly for people and for searches.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::fields::API_VERSION;
use super::masking::Numbering;
use super::object::Kind;
use super::stack::{Stack, is_cluster_wide};
use super::{Error, Resolved, Scenario};
use crate::model::settings::{Layered, Profile, Settings, Shape, is_of_driver};
use crate::yaml::{self, Node};

/// A scenario without variants, as plain data that code can change and then [build](Self::build).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Draft {
    pub name: String,
    /// The fields of `spec` but for the timeline, such as `description`, `seed` and `expect`.
    pub spec: Map<String, Value>,
    pub steps: Vec<Value>,
    manifests: Arc<[Value]>,
}

impl Draft {
    pub fn build(&self) -> Result<Scenario, Error> {
        Scenario::from_documents(&self.to_documents())
    }

    /// Without the fields that change no run.
    pub fn without_remarks(mut self) -> Self {
        self.spec
            .retain(|key, _| !matches!(key.as_str(), "description" | "sources" | "expect"));
        self
    }

    pub fn to_yaml(&self) -> String {
        yaml::print(&self.to_documents())
    }

    pub fn to_documents(&self) -> Vec<Value> {
        let mut spec = self.spec.clone();
        let expect = spec.shift_remove("expect");
        spec.insert("timeline".into(), self.steps.clone().into());
        spec.extend(expect.map(|expect| ("expect".into(), expect)));
        std::iter::once(document(&self.name, spec.into()))
            .chain(self.manifests.iter().cloned())
            .collect()
    }
}

impl Scenario {
    /// The same scenario with other steps. The manifests are not read again, so a search can afford
    /// it for every seed.
    pub fn with_timeline(&self, steps: Vec<Value>) -> Result<Self, Error> {
        let spec = self
            .spec()
            .with("timeline", yaml::from_json("<timeline>", &steps.into()));
        let document = self.document.map()?.with("spec", spec);
        super::fields::check(&document)?;
        Ok(Self {
            document,
            ..self.clone()
        })
    }
}

pub fn document(name: &str, spec: Value) -> Value {
    json!({"apiVersion": API_VERSION, "kind": "Scenario", "metadata": {"name": name}, "spec": spec})
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// Every setting is spelt out.
    Exact,
    /// Releases and built-in profiles go by their names.
    Brief,
}

impl Resolved {
    /// The documents that give this plan again, whatever becomes of the profiles and the table of releases.
    pub fn to_documents(&self) -> Vec<Value> {
        self.written(Style::Exact).to_documents()
    }

    /// A scenario that gives this plan with no variant and no flag, and needs no other file.
    pub fn to_draft(&self) -> Draft {
        self.written(Style::Brief)
    }

    /// A hash of what the files and the flags say, and not of what a build makes of it.
    pub fn fingerprint(&self) -> String {
        let draft = self.to_draft().without_remarks();
        format!(
            "{:016x}",
            crate::ids::stable_hash(draft.to_yaml().as_bytes())
        )
    }

    /// Whether both come to the same settings, rules, objects and steps.
    pub fn runs_as(&self, other: &Self) -> bool {
        let [own, other] =
            [self, other].map(|side| side.written(Style::Exact).without_remarks().to_documents());
        own == other
    }

    /// In what it differs from another variant, each in a few words.
    pub fn changes_from(&self, other: &Self) -> Vec<String> {
        let [own, theirs] = [self, other].map(|side| side.to_draft().without_remarks());
        let mut changes = Vec::new();
        let keys = own.spec.keys().chain(
            theirs
                .spec
                .keys()
                .filter(|key| !own.spec.contains_key(*key)),
        );
        for key in keys.filter(|key| own.spec.get(*key) != theirs.spec.get(*key)) {
            match (key.as_str(), own.spec.get(key).and_then(Value::as_str)) {
                ("set" | "strategies" | "rules", _) => {}
                (_, Some(value)) => changes.push(format!("{key}: {value}")),
                (_, None) => changes.push(format!("other {key}")),
            }
        }
        let mut laid: Vec<_> = [self, other]
            .iter()
            .flat_map(|side| side.parts.stack.on_top())
            .map(|own| own.key)
            .collect();
        laid.sort_unstable();
        laid.dedup();
        for key in laid {
            let [value, before] =
                [self, other].map(|side| side.settings().settings.get(key).unwrap_or_default());
            changes.extend((value != before).then(|| format!("{key}: {value}")));
        }
        let rules = [self, other].map(|side| BTreeMap::from_iter(side.rules()));
        let new_rules = rules[0]
            .iter()
            .filter(|(name, text)| rules[1].get(*name) != Some(text));
        changes.extend(new_rules.map(|(name, text)| format!("rule {name}: {text}")));
        changes.extend(
            rules[1]
                .keys()
                .filter(|name| !rules[0].contains_key(*name))
                .map(|name| format!("no rule {name}")),
        );
        changes.extend((own.steps != theirs.steps).then(|| "other steps".to_owned()));
        changes.extend((own.manifests != theirs.manifests).then(|| "other objects".to_owned()));
        changes
    }

    fn written(&self, style: Style) -> Draft {
        let (parts, mut spec) = (&self.parts, Map::new());
        let mut put = |key: &str, value: Value| {
            if ![json!(null), json!(""), json!([]), json!({})].contains(&value) {
                spec.insert(key.to_owned(), value);
            }
        };
        let stack = &parts.stack;
        let named = |profile: &Profile| profile.built_in.filter(|_| style == Style::Brief);
        let storage = |profile: &Profile| {
            let settings = Layered::new(stack.cluster.release)
                .with(&profile.set)
                .settings;
            let is_told = |key: &str| {
                is_of_driver(key)
                    && (style == Style::Exact || profile.set.iter().any(|own| own.key == key))
            };
            named(profile).map_or_else(|| json!({"set": values(&settings, is_told)}), Value::from)
        };
        let set = cluster_set(stack, style);
        put("description", self.description.clone().into());
        put("sources", parts.sources.as_ref().map(Node::to_json).into());
        put("duration", self.plan.duration.to_string().into());
        put("seed", self.seed.into());
        put("kubernetes", stack.cluster.release.to_string().into());
        put("kernel", named(&stack.kernel).into());
        put("storage", storage(&stack.storage));
        put(
            "storageClasses",
            stack
                .classes
                .iter()
                .map(|(class, profile)| (class, storage(profile)))
                .collect(),
        );
        put(
            "strategies",
            stack.strategies.iter().filter_map(named).collect(),
        );
        put("set", set.clone().into());
        put(
            "rules",
            stack
                .rules
                .values()
                .map(|rule| (rule.point.name(), rule.text.as_str()))
                .collect(),
        );
        put("nodes", self.nodes(style, &set));
        put("expect", parts.expect.as_ref().map(Node::to_json).into());
        let manifests = parts
            .objects
            .values()
            .filter(|object| object.id.kind != Kind::Node);
        let mut numbering = Numbering::default();
        let mut write = |node: &Node| match style {
            Style::Exact => numbering.only_read(node).to_json(),
            Style::Brief => node.to_json(),
        };
        Draft {
            name: self.name.clone(),
            spec,
            steps: parts.steps.iter().map(&mut write).collect(),
            manifests: manifests.map(|object| write(&object.node)).collect(),
        }
    }

    /// Each entry of `nodes`, with a `set` of what it would not have from the rest of the document.
    fn nodes(&self, style: Style, cluster_set: &Map<String, Value>) -> Value {
        let stack = &self.parts.stack;
        let own_fields = |layered: &Layered| {
            let named = [&stack.kernel]
                .into_iter()
                .chain(&stack.strategies)
                .filter(|profile| profile.built_in.is_some());
            let mut inherited = Layered::new(layered.release)
                .with(named.flat_map(|profile| &profile.set))
                .settings;
            for key in cluster_set.keys() {
                let value = stack.cluster.settings.get(key).unwrap_or_default();
                inherited
                    .set(key, &value)
                    .expect("a setting takes its own spelling");
            }
            let set = values(&layered.settings, |key| {
                !is_cluster_wide(key) && inherited.get(key) != layered.settings.get(key)
            });
            let has_release = style == Style::Brief && layered.release != stack.cluster.release;
            let release =
                has_release.then(|| ("kubernetes".to_owned(), layered.release.to_string().into()));
            release
                .into_iter()
                .chain((!set.is_empty()).then(|| ("set".to_owned(), set.into())))
                .collect()
        };
        // Thousands of nodes share a few sets of settings.
        let mut known: BTreeMap<*const Layered, Map<String, Value>> = BTreeMap::new();
        let entries = self.parts.nodes.iter().filter_map(|group| {
            let mut entry = group.entry.as_map()?.to_json();
            entry.retain(|key, _| !matches!(key.as_str(), "kubernetes" | "kernel" | "set"));
            entry.extend(
                known
                    .entry(Arc::as_ptr(&group.settings))
                    .or_insert_with(|| own_fields(&group.settings))
                    .clone(),
            );
            Some(entry)
        });
        entries.collect()
    }
}

/// A driver's setting is here only if it lies over every storage profile.
fn cluster_set(stack: &Stack, style: Style) -> Map<String, Value> {
    let settings = &stack.cluster.settings;
    let is_on_top = |key: &str| stack.on_top().any(|assignment| assignment.key == key);
    let named = stack
        .strategies
        .iter()
        .filter(|strategy| strategy.built_in.is_some());
    let by_name: BTreeMap<_, _> = named
        .flat_map(|strategy| &strategy.set)
        .map(|own| (own.key, &own.value))
        .collect();
    let is_from_own_kernel =
        |key: &str| stack.kernel.built_in.is_none() && key.starts_with("kernel.");
    values(settings, |key| match style {
        Style::Exact => !is_of_driver(key) || is_on_top(key),
        Style::Brief => {
            (is_on_top(key) || is_from_own_kernel(key))
                && by_name.get(key).copied() != settings.get(key).as_ref()
        }
    })
}

fn values(settings: &Settings, is_wanted: impl Fn(&str) -> bool) -> Map<String, Value> {
    let value =
        |(key, shape): (&str, Shape)| Some((key.to_owned(), shape.to_json(&settings.get(key)?)));
    Settings::keys()
        .filter(|(key, _)| is_wanted(key))
        .filter_map(value)
        .collect()
}
