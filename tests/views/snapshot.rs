use serde_json::{Value, json};

use super::{CROWD, DEAD_NODE, assert_has, refusal, run};

fn output(words: &str, input: &str) -> Value {
    serde_json::from_str(&run(&format!("{words} --format json"), input)).unwrap()
}

fn volume(words: &str, input: &str) -> Value {
    output(words, input)["snapshot"]["volumes"][0].take()
}

#[test]
fn json_keeps_the_whole_run_and_gains_the_snapshot() {
    let mut with = output("- --at 6m", DEAD_NODE);
    let snapshot = with.as_object_mut().unwrap().remove("snapshot").unwrap();
    assert_eq!(with, output("-", DEAD_NODE));
    assert_eq!(
        (&snapshot["at"], &snapshot["nodes"][0]["reachesApi"]),
        (&json!(360.0), &json!(false))
    );
}

#[test]
fn a_held_detach_shows_its_timer_and_no_disagreement() {
    let held = volume("- --at 6m", DEAD_NODE);
    assert_eq!(
        (&held["node"], &held["standing"]),
        (&json!("node-a"), &json!("changing"))
    );
    assert_eq!(
        held["controller"]["forceDetachAt"]
            .as_f64()
            .unwrap()
            .round(),
        600.0
    );
    assert_eq!(
        (&held["api"]["volumesInUse"], &held["truth"]["attachedTo"]),
        (&json!(true), &json!(["node-a"]))
    );
    assert_eq!(held["disagreements"], json!([]));
}

#[test]
fn after_a_force_detach_the_old_kubelet_is_wrong() {
    let parts = [
        "data on node-a (csi) [belief and truth disagree]",
        "not here: attached to node-b",
        "! The kubelet believes it attached, and it is not.",
        "/data in container old/app (broken)",
    ];
    assert_has(&run("- --at 12m", DEAD_NODE), &parts);
}

#[test]
fn a_healthy_cluster_is_settled_on_every_release_and_storage() {
    for release in ["1.2", "1.3", "1.9", "1.18", "1.34"] {
        for storage in ["ebs", "nfs"] {
            let only = volume(
                &format!("- --at 90s --kubernetes {release} --storage {storage}"),
                DEAD_NODE,
            );
            assert_eq!(only["standing"], "settled", "{release}: {only:#}");
        }
    }
}

#[test]
fn the_mount_that_blocks_an_operation_is_marked() {
    let holders = [
        ("subpath-symlinked-root", "host"),
        ("secret-teardown-busy", "container monitor/agent"),
        ("nested-configmap", "container bridge/"),
    ];
    for (incident, holder) in holders {
        let failing = volume(&format!("{incident} --at 15m"), "");
        let (mount, operation) = (&failing["truth"]["mounts"][0], &failing["operations"][0]);
        assert!(
            mount["blocks"] == true && mount["namespace"].as_str().unwrap().starts_with(holder),
            "{failing:#}"
        );
        assert!(
            operation["retryAfter"].as_f64() >= Some(120.0)
                && operation["retryAt"].as_f64() > Some(900.0)
        );
    }
}

#[test]
fn a_large_cluster_shows_its_trouble_first_and_counts_the_rest() {
    let text = run("- --at 10m", CROWD);
    assert!(
        text.lines()
            .find(|line| line.contains('['))
            .unwrap()
            .starts_with("data-db-217 on "),
        "{text}"
    );
    assert_has(
        &text,
        &["[failing]", "Left out: 588 settled volumes, 18 nodes."],
    );
}

#[test]
fn a_moment_that_cannot_be_shown_is_refused_with_a_remedy() {
    assert_has(
        &refusal("ebs-volume-in-use --at 2h"),
        &["past the end", "--duration 2h0m0s"],
    );
    assert_has(
        &refusal("ebs-volume-in-use --at 1m --format log"),
        &["drop --at"],
    );
    assert_has(
        &refusal("ebs-volume-in-use --at 1h --set limits.events=50"),
        &["never reached", "limits.events"],
    );
    assert_has(&refusal("ebs-volume-in-use --at -1s"), &["negative"]);
}
