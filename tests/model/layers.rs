//! Each module uses only those below it, and the model names no incident and no release.

use std::fs;
use std::path::{Path, PathBuf};

use volsim::internal::scenario::builtin;

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// The modules, lowest first, as `lib.rs` lists them.
fn layers() -> Vec<String> {
    let text = fs::read_to_string(source().join("lib.rs")).unwrap();
    let list = text
        .split("internal! {")
        .nth(1)
        .unwrap()
        .split('}')
        .next()
        .unwrap();
    list.split_whitespace().map(str::to_owned).collect()
}

/// The code of a module without its tests and comments, file by file.
fn code_of(module: &str) -> Vec<(PathBuf, String)> {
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
    let layers = layers();
    assert!(layers.len() > 15, "{layers:?}");
    for (height, module) in layers.iter().enumerate() {
        for (path, code) in code_of(module) {
            for used in code.split("crate::").skip(1) {
                let used: String = used
                    .chars()
                    .take_while(|&c| c.is_alphanumeric() || c == '_')
                    .collect();
                let is_allowed = layers[..=height].contains(&used)
                    && !(module == "controllers" && used == "kubelet");
                assert!(is_allowed, "{} uses `crate::{used}`", path.display());
            }
        }
    }
}

#[test]
fn the_model_names_no_incident_and_reads_no_release() {
    for module in [
        "api",
        "storage",
        "node",
        "operations",
        "kubelet",
        "controllers",
        "checks",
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
