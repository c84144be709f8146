//! The command, on runs of real Kubernetes that `--record` kept.

use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/confirming/recordings")
}

/// The exit code, stdout and stderr.
pub fn confirm(arguments: &[&str]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_volsim"));
    let output = command
        .current_dir(folder())
        .arg("confirm")
        .args(arguments)
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (
        output.status.code().unwrap(),
        text(output.stdout),
        text(output.stderr),
    )
}

#[test]
fn a_wrong_setting_differs_and_the_place_is_marked() {
    // A quiet machine made this recording. On a starved one a mismatch is inconclusive.
    let wrong = [
        "deleted-in-mount-wait-still-starts.yaml",
        "--recording",
        "deleted-in-mount-wait-still-starts.json",
        "--set",
        "storage.stages=false",
    ];
    let (code, out, _) = confirm(&wrong);
    assert_eq!(code, 1);
    let marked = out.lines().find(|line| line.starts_with("  >")).unwrap();
    assert!(marked.contains("NodeStageVolume: ok"), "{out}");

    let (code, out, _) = confirm(&[&wrong[..], &["--format", "json"]].concat());
    let result = &serde_json::from_str::<Value>(&out).unwrap()["results"][0];
    assert_eq!(code, 1);
    assert_eq!(result["scenario"], "deleted-in-mount-wait-still-starts");
    assert_eq!(result["variant"], "base");
    assert_eq!(result["verdict"], "differs");
    assert!(
        result["differences"][0]
            .as_str()
            .unwrap()
            .contains("NodeStageVolume")
    );
}

#[test]
fn what_is_no_recording_of_the_scenario_is_refused() {
    for (arguments, message) in [
        (
            &["healthy-statefulset", "--recording", "healthy-pod.json"][..],
            "is a recording of healthy-pod/base",
        ),
        (
            &["healthy-pod.yaml", "--recording", "healthy-pod.yaml"],
            "this is no recording",
        ),
        (
            &["healthy-pod.yaml", "--recording", "missing.json"],
            "missing.json",
        ),
        (
            &["a", "b", "--recording", "healthy-pod.json"],
            "one scenario",
        ),
    ] {
        let (code, _, err) = confirm(arguments);
        assert!(code == 2 && err.contains(message), "{err}");
    }
}

#[cfg(not(feature = "lab"))]
#[test]
fn a_build_without_the_lab_says_how_to_get_it() {
    let (code, _, err) = confirm(&["healthy-pod.yaml"]);
    assert!(code == 2 && err.contains("--features lab"), "{err}");
}

#[cfg(feature = "lab")]
#[test]
fn what_the_lab_cannot_do_is_unsupported_before_anything_starts() {
    let (code, out, err) = confirm(&["healthy-pod.yaml", "--storage", "fuse"]);
    assert!(code == 0 && out.starts_with("unsupported"), "{out}{err}");
    assert!(out.contains("storage.servedBy"), "{out}");
}

#[cfg(feature = "lab")]
#[test]
fn random_schedules_need_a_scenario_that_the_lab_can_play() {
    let (code, _, err) = confirm(&["--random", "1", "healthy-pod.yaml", "--storage", "fuse"]);
    assert!(code == 2 && err.contains("storage.servedBy"), "{err}");
}
