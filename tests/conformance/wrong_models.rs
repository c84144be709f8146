//! The comparison can fail: each kind of mistake in a model is caught by a recording that agrees without it.

use volsim::internal::scenario::Overrides;

use crate::compare::compare;
use crate::kubelet::KubeletLab;
use crate::lab::{self, Recording};

const SEEDS: u64 = 40;

#[test]
fn a_wrong_backoff_cap_changes_the_operations() {
    assert_caught(
        "busy-mount",
        &setting("backoff.cap", "2m"),
        "operations of certs",
    );
}

#[test]
fn a_timer_that_is_two_seconds_off_leaves_the_range() {
    assert_caught(
        "missing-configmap",
        &setting("mountWait.limit", "2m5s"),
        "mount wait starts → gives up",
    );
}

#[test]
fn an_event_too_many_changes_the_reasons() {
    assert_caught(
        "csi-handoff-stuck",
        &setting("events.onWaitTimeout", "true"),
        "events of new",
    );
}

#[test]
fn a_mount_that_is_forgotten_changes_the_end_state() {
    assert_caught(
        "csi-stage-deadline",
        &setting("mount.uncertain", "false"),
        "at the end, mounts",
    );
}

#[test]
fn a_release_that_forces_the_detach_is_caught() {
    let overrides = Overrides {
        kubernetes: Some("1.24".to_owned()),
        ..Overrides::default()
    };
    assert_caught(
        "csi-handoff-stuck",
        &overrides,
        "status shows it stopped → forced detach",
    );
}

#[test]
fn a_recording_without_a_scenario_is_caught() {
    let stray = Recording {
        case: "stray".to_owned(),
        ..recording("basic")
    };
    let problems = compare(&KubeletLab, &stray, &Overrides::default(), SEEDS).problems;
    assert!(
        problems
            .iter()
            .any(|problem| problem.starts_with("neither mirrored")),
        "{problems:#?}"
    );
}

fn assert_caught(name: &str, overrides: &Overrides, complaint: &str) {
    let recording = recording(name);
    assert_eq!(
        compare(&KubeletLab, &recording, &Overrides::default(), SEEDS).problems,
        [""; 0]
    );
    let problems = compare(&KubeletLab, &recording, overrides, SEEDS).problems;
    assert!(
        problems.iter().any(|problem| problem.contains(complaint)),
        "{problems:#?}"
    );
}

fn recording(name: &str) -> Recording {
    lab::recordings(&KubeletLab)
        .into_iter()
        .find(|recording| recording.name == name)
        .unwrap()
}

fn setting(key: &str, value: &str) -> Overrides {
    Overrides {
        set: vec![(key.to_owned(), value.to_owned())],
        ..Overrides::default()
    }
}
