//! The model against every run of real Kubernetes that `confirm --record` kept.

use std::fs;
use std::path::{Path, PathBuf};

use super::command::confirm;

fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// What each recording is of: the file beside it, or else a built-in scenario. Most agree on one of
/// a few seeds. A rare outcome gets many, since any change to the model deals the seeds anew.
fn mismatch(recording: &Path) -> Option<String> {
    let mut scenario = recording.with_extension("yaml");
    if !scenario.exists() {
        scenario = recording.file_stem().unwrap().into();
    }
    let (scenario, recording) = (scenario.to_str().unwrap(), recording.to_str().unwrap());
    let mut report = String::new();
    for seeds in ["4", "100", "3000"] {
        let (_, out, err) = confirm(&[scenario, "--recording", recording, "--seeds", seeds]);
        if out.starts_with("agrees") {
            return None;
        }
        report = out + &err;
    }
    Some(report)
}

/// Those that the manual lists as known differences are left out.
fn agrees_with(folder: &str) {
    let manual = fs::read_to_string(path("docs/fidelity.md")).unwrap();
    let (_, rest) = manual.split_once("### Known differences").unwrap();
    let (known, _) = rest.split_once("\n#").unwrap();
    let mut recordings = Vec::new();
    for entry in fs::read_dir(path(folder)).unwrap() {
        let file = entry.unwrap().path();
        let name = format!("`{}`", file.file_stem().unwrap().display());
        if file.extension().is_some_and(|own| own == "json") && !known.contains(&name) {
            recordings.push(file);
        }
    }
    assert!(!recordings.is_empty());
    let mismatches: String = recordings
        .iter()
        .filter_map(|file| mismatch(file))
        .collect();
    assert!(mismatches.is_empty(), "{mismatches}");
}

#[test]
fn the_model_agrees_with_each_kind_of_step() {
    agrees_with("tests/confirming/recordings");
}

#[test]
fn the_model_agrees_with_the_incidents() {
    agrees_with("experiments/conformance/incidents");
}

#[test]
fn the_model_agrees_with_the_causes_that_explore_finds() {
    agrees_with("experiments/conformance/causes");
}

#[test]
fn the_model_agrees_with_the_schedules_that_it_was_fitted_to() {
    agrees_with("experiments/conformance/schedules/fitted");
}

#[test]
fn the_model_agrees_with_the_fresh_schedules() {
    agrees_with("experiments/conformance/schedules/fresh");
}
