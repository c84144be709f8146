//! Each module uses only those below it, and the model names no incident and no release.

use std::fs;
use std::path::{Path, PathBuf};

use volsim::internal::scenario::builtin;

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// The modules, lowest first.
const LAYERS: [&str; 28] = [
    "memo",
    "prefetch",
    "ids",
    "engine",
    "yaml",
    "linux",
    "model::record",
    "model::policy",
    "model::settings",
    "model::env",
    "model::api",
    "model::storage",
    "model::node",
    "model::clients",
    "model::operations",
    "model::kubelet",
    "model::controllers",
    "model::cluster",
    "analysis::ledger",
    "analysis::checks",
    "analysis::explain",
    "scenario",
    "simulation",
    "study",
    "lab",
    "report",
    "diagnose",
    "cli",
];

/// The code of a module without its tests and comments, file by file.
fn code_of(module: &str) -> Vec<(PathBuf, String)> {
    let module = &module.replace("::", "/");
    let (mut paths, mut files) = (
        vec![source().join(module), source().join(format!("{module}.rs"))],
        Vec::new(),
    );
    while let Some(path) = paths.pop() {
        if path.file_stem().is_some_and(|stem| stem == "tests") {
            continue;
        } else if path.is_dir() {
            paths.extend(
                fs::read_dir(&path)
                    .unwrap()
                    .map(|entry| entry.unwrap().path()),
            );
        } else if let Ok(text) = fs::read_to_string(&path) {
            let lines = text
                .split("#[cfg(test)]\nmod tests {")
                .next()
                .unwrap()
                .lines();
            files.push((
                path,
                lines
                    .filter(|line| !line.trim_start().starts_with("//"))
                    .collect::<Vec<_>>()
                    .join("\n"),
            ));
        }
    }
    assert!(!files.is_empty(), "{module} has no source");
    files
}

#[test]
fn each_module_uses_only_those_below_it() {
    for (height, module) in LAYERS.into_iter().enumerate() {
        for (path, code) in code_of(module) {
            for used in code.split("crate::").skip(1) {
                let is_below = LAYERS[..=height]
                    .iter()
                    .any(|layer| used.starts_with(layer));
                let is_sibling =
                    module == "model::controllers" && used.starts_with("model::kubelet");
                let used = used.lines().next().unwrap();
                assert!(
                    is_below && !is_sibling,
                    "{} uses `crate::{used}`",
                    path.display()
                );
            }
        }
    }
}

#[test]
fn the_model_names_no_incident_and_reads_no_release() {
    for module in [
        "model::api",
        "model::storage",
        "model::node",
        "model::clients",
        "model::operations",
        "model::kubelet",
        "model::controllers",
        "analysis::checks",
        "simulation",
    ] {
        for (path, code) in code_of(module) {
            assert!(
                !code.contains("Release::parse") && !code.contains("settings::Release"),
                "{}",
                path.display()
            );
            for scenario in builtin::all() {
                assert!(
                    !code.contains(scenario.name),
                    "{} names {}",
                    path.display(),
                    scenario.name
                );
            }
        }
    }
}

/// The first of these words that a module's code has, whatever its line breaks, with the file.
fn first_use(module: &str, words: &[&str]) -> Option<String> {
    code_of(module).into_iter().find_map(|(path, code)| {
        let code = code
            .replace("\n", " ")
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .replace(" .", ".");
        let is_named = |word: &&&str| {
            let is_part = |next: char| next.is_alphanumeric() || next == '_';
            let stands_alone = |(at, _): (usize, _)| {
                let continues_a_name = word.starts_with(is_part) && code[..at].ends_with(is_part);
                !continues_a_name && !code[at + word.len()..].starts_with(is_part)
            };
            code.match_indices(**word).any(stands_alone)
        };
        Some(format!(
            "{} names `{}`",
            path.display(),
            words.iter().find(is_named)?
        ))
    })
}

#[test]
fn no_kubelet_or_controller_can_name_the_truth() {
    let storage = [
        "model::storage",
        "Backend",
        "Machine",
        ".storage",
        ".faults",
        "World",
    ];
    assert!(first_use("model::clients", &storage).is_some());
    for module in ["model::kubelet", "model::controllers", "model::operations"] {
        assert_eq!(first_use(module, &storage), None);
    }
    // The supervisors, which only move pods about, read the API server directly.
    let api = ["api::Api", "mut Api", "&Api", " Api,", "{Api"];
    assert!(first_use("model::controllers::scheduler", &api).is_some());
    for module in [
        "model::kubelet",
        "model::controllers::attach_detach",
        "model::controllers::sidecars",
        "model::operations",
    ] {
        assert_eq!(first_use(module, &api), None);
    }
}

/// A copy of a reconciler's rule would have to read the settings, the policies or the table that the rule reads.
#[test]
fn checks_and_explanations_hold_no_copy_of_a_rule() {
    let inputs = [
        "settings.controller",
        "settings.force_detach",
        "settings.handshake",
        "settings.verify",
        "settings.backoff",
        "settings.operations",
        "settings.populator",
        "settings.mount",
        "settings.unmount",
        "deletion.gate",
        "ForcePolicy",
        ".ask",
        "wait_reason",
        "Key::whole",
        "is_single_attach",
        "detach_requested_at",
    ];
    for rules in [
        "model::kubelet::volume_manager::decisions",
        "model::controllers::attach_detach::decisions",
    ] {
        assert!(first_use(rules, &inputs).is_some());
    }
    assert_eq!(first_use("analysis", &inputs), None);
}
