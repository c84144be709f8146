//! The one image that stands in for every container, and for the sandbox.

use std::fs;

use serde_json::json;

use super::shell::{script, write};
use super::{Context, Result};
use crate::engine::Latency;
use crate::model::api::ContainerSpec;

pub const NAME: &str = "lab.invalid/stand-in:1";
pub const ARCHIVE: &str = "/run/lab/image.tar";

/// No manifest is likely to mount a volume over this.
const PROGRAMS: &str = "/.volsim";

const IDLE: &str = "while :; do sleep 3600 & wait; done";

/// Writes [`ARCHIVE`], as `docker save` would.
pub fn build() -> Result<()> {
    fs::create_dir_all(format!("image/root{PROGRAMS}")).context("the image")?;
    let digest = script(&format!(
        "cd image
         cp \"$(command -v busybox)\" root{PROGRAMS}/busybox
         ln -s busybox root{PROGRAMS}/sh
         ln -s busybox root{PROGRAMS}/sleep
         tar -C root -cf layer.tar .
         sha256sum layer.tar"
    ))?;
    script(&format!("chroot image/root {PROGRAMS}/sleep 0.01"))
        .context("busybox cannot run alone in an image; install the package busybox-static")?;
    let digest = digest.split(' ').next().unwrap_or_default();
    let architecture = match std::env::consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        other => other,
    };
    let config = json!({
        "architecture": architecture,
        "os": "linux",
        "config": {
            "Cmd": shell(&format!("trap 'exit 0' TERM; {IDLE}")),
            "Env": [format!("PATH={PROGRAMS}")],
        },
        "rootfs": {"type": "layers", "diff_ids": [format!("sha256:{digest}")]},
    });
    let manifest = json!([{"Config": "config.json", "RepoTags": [NAME], "Layers": ["layer.tar"]}]);
    write("image/config.json", config.to_string())?;
    write("image/manifest.json", manifest.to_string())?;
    script(&format!(
        "tar -C image -cf {ARCHIVE} layer.tar config.json manifest.json"
    ))?;
    Ok(())
}

/// The command that runs, exits and stops as the model's container does.
pub fn command(container: &ContainerSpec) -> [String; 3] {
    let sleep = |latency: Latency| format!("sleep {:.3}", latency.middle().seconds());
    let stop = container.stop_time.map_or(":".to_owned(), sleep);
    let run = match container.run_time {
        Some(time) => format!("{} & wait; exit {}", sleep(time), container.exit_code),
        None => IDLE.to_owned(),
    };
    shell(&format!("trap '{stop}; exit 0' TERM; {run}"))
}

fn shell(script: &str) -> [String; 3] {
    [format!("{PROGRAMS}/sh"), "-c".to_owned(), script.to_owned()]
}
