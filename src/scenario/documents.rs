//! Sorts the documents of all files into the Scenario, the objects that matter, and the rest.

use std::collections::BTreeMap;

use super::blame::{DOUBT, accepted_words};
use super::foreign::{self, Autoscaler};
use super::input::Input;
use super::masking::Numbering;
use super::object::{ACCEPT, HELM_HOOK, Kind, Object, Objects};
use super::selectors::{Operator, Selector};
use super::stubs::{self, Needs};
use super::{drill, fields, hooks};
use crate::model::api::WorkloadKind;
use crate::yaml::{self, File, Map, Node, Result, Warnings, closest};

#[derive(Default)]
pub struct Documents {
    pub scenario: Option<Node>,
    pub objects: Objects,
    pub warnings: Warnings,
    numbering: Numbering,
    skipped: BTreeMap<String, usize>,
    autoscalers: Vec<Autoscaler>,
    /// Those that the drill applies in its steps.
    pub hooks: Vec<Object>,
}

impl Documents {
    pub fn read(inputs: &[Input]) -> Result<Self> {
        let mut documents = Self::default();
        for input in inputs {
            for document in yaml::parse(&input.file)? {
                documents.add(&document, input.found)?;
            }
        }
        if documents.scenario.is_some() && !documents.autoscalers.is_empty() {
            documents.skip("autoscaler");
        }
        if !documents.skipped.is_empty() {
            let counts: Vec<_> = documents
                .skipped
                .iter()
                .map(|(kind, count)| format!("{count} {kind}"))
                .collect();
            documents.warnings.add_remark(format!(
                "skipped what volsim does not simulate: {}",
                counts.join(", ")
            ));
        }
        Ok(documents)
    }

    /// Adds the standard drill as the Scenario, with stubs for what its pods need.
    pub fn add_drill(&mut self, name: &str) -> Result<Node> {
        stubs::unbind_claims(&mut self.objects, &mut self.warnings)?;
        for autoscaler in &self.autoscalers {
            autoscaler.apply(&mut self.objects, &mut self.warnings)?;
        }
        let needs = Needs::of(&drill::users(&self.objects)?)?;
        needs.warn_of_sub_paths(&self.objects, &mut self.warnings);
        let stubs = needs.stubs(&self.objects, &mut self.warnings);
        for stub in yaml::parse(&File::new("<drill>", yaml::print(&stubs)))? {
            self.add(&stub, false)?;
        }
        self.hooks = hooks::take(&mut self.objects)?;
        let scenario =
            drill::scenario(name, &self.objects, &self.hooks, &needs, &mut self.warnings)?;
        let parsed = yaml::parse(&File::new("<drill>", yaml::print(&[scenario])))?;
        // The drill names a hook by its position. Its manifest is put in here, so that errors point to the user's file.
        let hook = |named: &Node| {
            Some(
                self.hooks[named.as_text()?.parse::<usize>().ok()?]
                    .node
                    .clone(),
            )
        };
        self.add_scenario(&hooks::with_manifests(&parsed[0], &hook))?;
        Ok(self.scenario.take().expect("the drill is a Scenario"))
    }

    fn add(&mut self, document: &Node, found: bool) -> Result<()> {
        let has = |key| {
            document
                .as_map()
                .is_some_and(|fields| fields.get(key).is_some())
        };
        if let Some(items) = document.as_list() {
            return items.iter().try_for_each(|item| self.add(item, found));
        }
        if document.is_null() || document.as_map().is_some_and(Map::is_empty) {
            return Ok(());
        }
        if !["kind", "metadata", "spec"].into_iter().any(has) {
            if found {
                self.skip("without a kind");
                return Ok(());
            }
            return Err(document.error(match has("formatVersion") {
                true => "this is volsim's output and no scenario; give a trace to `volsim replay`",
                false => "this is no Kubernetes object and no Scenario; give it `apiVersion`, `kind` and `metadata`",
            }));
        }
        let fields = document.map()?;
        let kind = fields.need("kind")?.text()?;
        let is_ours = fields
            .text("apiVersion")?
            .is_some_and(|version| version.starts_with("volsim"));
        if is_ours || closest(kind, ["Scenario"]).is_some() {
            self.add_scenario(document)
        } else if let Some(item_kind) = kind
            .strip_suffix("List")
            .filter(|start| start.is_empty() || has("items"))
        {
            self.add_list(fields, item_kind)
        } else {
            self.add_object(fields, kind)
        }
    }

    fn add_scenario(&mut self, document: &Node) -> Result<()> {
        if let Some(first) = &self.scenario {
            let first = first.place();
            return Err(document.error(format!(
                "this is a second Scenario, after the one at {first}; give one at a time"
            )));
        }
        document.map()?.need("apiVersion")?;
        fields::check(document)?;
        self.scenario = Some(self.numbering.mask_all(document, &mut self.warnings)?);
        Ok(())
    }

    /// The items of a `PodList`, as the API server sends it, do not say that they are Pods.
    fn add_list(&mut self, list: Map<'_>, item_kind: &str) -> Result<()> {
        super::field_table::check("List", list, &mut self.warnings)?;
        for item in list.list("items")? {
            let mut item = item.clone();
            if item.map()?.get("kind").is_none() && !item_kind.is_empty() {
                item = item.map()?.with("kind", item.with_text(item_kind));
                if let Some(version) = list.get("apiVersion") {
                    item = item.map()?.with("apiVersion", version.clone());
                }
            }
            self.add(&item, false)?;
        }
        Ok(())
    }

    fn add_object(&mut self, fields: Map<'_>, kind: &str) -> Result<()> {
        let Some(mut object) = Object::read(fields.node, &mut self.warnings)? else {
            if kind == "Kustomization" {
                let advice = "a Kustomization's patches and generators are not applied; \
                              use `kubectl kustomize FOLDER | volsim run -`";
                self.warnings.add(fields.node, advice);
            }
            self.autoscalers.extend(Autoscaler::read(fields, kind)?);
            let is_accepted = fields
                .find(&["metadata", "annotations", ACCEPT])
                .is_some_and(|place| accepted_words(place).any(|word| word == DOUBT));
            if let Some(place) = foreign::claim_in(fields).filter(|_| !is_accepted) {
                let name = fields
                    .find(&["metadata", "name"])
                    .and_then(Node::as_text)
                    .unwrap_or_default();
                self.warnings.add(place, format!("{kind} `{name}` asks for storage, and is skipped; give the workloads and claims that its operator makes"));
            }
            return Ok(());
        };
        let has_ended = match object.id.kind {
            Kind::Pod => matches!(
                fields.map("status")?.text("phase")?,
                Some("Succeeded" | "Failed")
            ),
            Kind::Workload(WorkloadKind::Job) => has_condition(fields, &["Complete", "Failed"])?,
            _ => false,
        };
        if has_ended {
            self.skip(&format!("finished {kind}"));
            return Ok(());
        }
        if object.pod_spec()?.map_or(Ok(false), is_for_windows)? {
            self.skip(&format!("Windows {kind}"));
            return Ok(());
        }
        // `helm template` prints these, but only `helm test` makes them.
        let hook = fields
            .find(&["metadata", "annotations", HELM_HOOK])
            .and_then(Node::as_text);
        if hook.is_some_and(|hooks| hooks.split(',').all(|hook| hook.trim().starts_with("test"))) {
            self.skip(&format!("Helm test {kind}"));
            return Ok(());
        }
        if let Some(place) = fields.find(&["metadata", "deletionTimestamp"]) {
            self.warnings.add(
                place,
                format!("a {kind} that was being deleted starts as a live one; a `delete` step deletes it"),
            );
        }
        if object.id.kind == Kind::Claim
            && has_condition(fields, &["Resizing", "FileSystemResizePending"])?
        {
            self.warnings.add(
                fields.node,
                "a claim that was being expanded starts at the size that it asks for; an `apply` step expands one",
            );
        }
        if matches!(object.id.kind, Kind::ConfigMap | Kind::Secret) {
            object.node = self.numbering.mask(object.fields())?;
        }
        object.add_to(&mut self.objects)
    }

    fn skip(&mut self, kind: &str) {
        *self.skipped.entry(kind.to_owned()).or_default() += 1;
    }
}

/// Clusters and charts often carry Windows twins of their DaemonSets, with paths that Linux lacks.
fn is_for_windows(spec: Map<'_>) -> Result<bool> {
    let selectors = Selector::of_pod(spec)?;
    let mut requirements = selectors.iter().flat_map(Selector::first_term);
    Ok(spec.map("os")?.text("name")? == Some("windows")
        || requirements.any(|own| {
            own.key.ends_with("kubernetes.io/os")
                && own.operator == Operator::In
                && own.values == ["windows"]
        }))
}

fn has_condition(object: Map<'_>, types: &[&str]) -> Result<bool> {
    for condition in object.map("status")?.maps("conditions")? {
        if condition.text("status")? == Some("True")
            && condition
                .text("type")?
                .is_some_and(|word| types.contains(&word))
        {
            return Ok(true);
        }
    }
    Ok(false)
}
