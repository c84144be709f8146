//! A lab's folder: its recordings, the scenario that mirrors each, and the list of those left out.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use volsim::internal::model::record::Record;
use volsim::internal::simulation::Finished;
use volsim::internal::yaml;

use crate::story::Story;

/// How one lab's recordings, and the runs that mirror them, become stories.
pub trait Lab: Sync {
    /// Its folder under `experiments/conformance`.
    fn name(&self) -> &'static str;

    /// The release that a recording says it was made on, such as `1.34.3`.
    fn release(&self, recording: &Recording) -> String;

    fn recorded(&self, recording: &Recording) -> Vec<Story>;

    /// `case` is the name of the recording's file and of the scenario's.
    fn simulated(&self, case: &str, records: &[Record], finished: &Finished) -> Vec<Story>;
}

/// `recordings/CASE.jsonl` or `recordings/RELEASE/CASE.jsonl`.
pub struct Recording {
    /// Its path under `recordings`, without the extension.
    pub name: String,
    pub case: String,
    /// The variant of `scenarios/CASE.yaml` that mirrors it: `base`, or its folder's name without a `v`.
    pub variant: String,
    pub rows: Vec<Row>,
}

/// One line of a recording. A text that it lacks is empty.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Row {
    pub t: f64,
    pub source: String,
    pub what: String,
    pub pod: String,
    pub volume: String,
    pub node: String,
    pub message: String,
    /// The fields that only one lab writes.
    #[serde(flatten)]
    pub more: BTreeMap<String, serde_json::Value>,
}

pub fn folder(lab: &dyn Lab) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("experiments/conformance")
        .join(lab.name())
}

pub fn scenario_path(lab: &dyn Lab, case: &str) -> PathBuf {
    folder(lab).join("scenarios").join(format!("{case}.yaml"))
}

/// All of a lab's recordings, by case and then by release.
pub fn recordings(lab: &dyn Lab) -> Vec<Recording> {
    let root = folder(lab).join("recordings");
    let paths = entries(&root).into_iter().flat_map(|path| {
        if path.is_dir() {
            entries(&path)
        } else {
            vec![path]
        }
    });
    let mut all: Vec<_> = paths
        .filter(|path| {
            path.extension()
                .is_some_and(|extension| extension == "jsonl")
        })
        .map(|path| read(&root, &path))
        .collect();
    assert!(!all.is_empty(), "{} holds no recordings", root.display());
    all.sort_by(|a, b| (&a.case, &b.variant).cmp(&(&b.case, &a.variant)));
    all
}

/// The recordings that `unmirrored.yaml` names, each with its reason.
pub fn unmirrored(lab: &dyn Lab) -> BTreeMap<String, String> {
    let path = folder(lab).join("unmirrored.yaml");
    if !path.exists() {
        return BTreeMap::new();
    }
    let documents = yaml::File::read(&path, yaml::BYTES_MAX).and_then(|file| yaml::parse(&file));
    let documents = documents.unwrap_or_else(|error| panic!("{error}"));
    serde_json::from_value(documents[0].to_json()).unwrap_or_else(|error| {
        panic!("{} must map recordings to reasons: {error}", path.display())
    })
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let listing =
        fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    listing.map(|entry| entry.unwrap().path()).collect()
}

fn read(root: &Path, path: &Path) -> Recording {
    let name = path
        .strip_prefix(root)
        .unwrap()
        .with_extension("")
        .to_string_lossy()
        .replace('\\', "/");
    let (variant, case) = name.split_once('/').unwrap_or(("base", &name));
    let parse = |line| {
        serde_json::from_str(line).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    };
    let text = fs::read_to_string(path).unwrap();
    let rows = text.lines().map(parse).collect();
    Recording {
        case: case.to_owned(),
        variant: variant.trim_start_matches('v').to_owned(),
        rows,
        name,
    }
}
