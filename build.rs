//! Lists the profiles and scenarios that are compiled in, so that an installed binary needs no files.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    embed(
        "profiles.rs",
        "models",
        &["kernels", "storage", "strategies"],
    )?;
    embed(
        "scenarios.rs",
        "experiments",
        &["incidents", "reviews", "scale", "explore"],
    )
}

/// Writes a slice of (folder, file stem, text), in that order.
fn embed(output: &str, parent: &str, folders: &[&str]) -> io::Result<()> {
    println!("cargo::rerun-if-changed={parent}");
    let mut rows = String::new();
    for folder in folders {
        for stem in yaml_stems(&Path::new(parent).join(folder))? {
            let path = format!("/{parent}/{folder}/{stem}.yaml");
            let text = format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))");
            rows += &format!("({folder:?}, {stem:?}, {text}),\n");
        }
    }
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out_dir.join(output), format!("&[\n{rows}]\n"))
}

fn yaml_stems(folder: &Path) -> io::Result<Vec<String>> {
    let mut stems = Vec::new();
    if folder.is_dir() {
        for entry in fs::read_dir(folder)? {
            let name = entry?.file_name();
            stems.extend(
                name.to_str()
                    .and_then(|name| name.strip_suffix(".yaml"))
                    .map(str::to_owned),
            );
        }
    }
    stems.sort();
    Ok(stems)
}
