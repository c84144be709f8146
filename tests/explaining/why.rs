use serde_json::Value;

use super::{case, findings, run, web};

const DELETE: &str = "{at: 2m, do: delete, object: pod/web}";

/// Steps that harm nobody here.
const IDLE: [&str; 3] = [
    "{at: 0s, do: fault, call: PullImage, result: error, times: 1}",
    "{at: 0s, do: fault, call: WatchNodes, result: slow, delay: 1ms, times: 1}",
    "{at: 90s, do: cordon, node: a}",
];

const PLUGIN: &str = "---
apiVersion: v1
kind: Pod
metadata: {name: plugin, annotations: {volsim/csi-node-plugin: 'true'}}
spec: {nodeName: a, containers: [{name: driver, image: driver}]}
";

fn explanation(findings: &[Value], kind: &str) -> Value {
    let finding = findings.iter().find(|finding| finding["kind"] == kind);
    finding.unwrap_or_else(|| panic!("no {kind} in {findings:#?}"))["explanation"].clone()
}

fn causes(explanation: &Value) -> impl Iterator<Item = &str> {
    let causes = explanation["causes"].as_array().unwrap();
    causes.iter().map(|cause| cause["text"].as_str().unwrap())
}

/// The steps among the causes. What else comes from the timeline begins with a capital.
fn steps(explanation: &Value) -> Vec<&str> {
    causes(explanation)
        .filter(|text| text.starts_with(char::is_lowercase))
        .collect()
}

#[test]
fn why_names_the_steps_without_which_a_finding_goes_and_no_other() {
    let fault =
        |call: &str, result: &str| format!("{{at: 0s, do: fault, call: {call}, result: {result}}}");
    let cases: &[(&str, &[&str], &str, &[&str])] = &[
        (
            "StuckTerminating",
            &["{at: 1m, do: delete, object: pod/plugin}", DELETE],
            PLUGIN,
            &["delete pod/plugin", "delete pod/web"],
        ),
        (
            "StuckTerminating",
            &["{at: 1m, do: stop, process: csi-node, node: a}", DELETE],
            "",
            &["stop csi-node", "delete pod/web"],
        ),
        (
            "StuckTerminating",
            &["{at: 1m, do: stop, process: kubelet, node: a}"],
            "",
            &["stop kubelet"],
        ),
        (
            "StuckTerminating",
            &["{at: 1m, do: partition, node: a}"],
            "",
            &["partition"],
        ),
        (
            "StuckTerminating",
            &[&fault("DeletePod", "error"), DELETE],
            "",
            &["fault DeletePod", "delete pod/web"],
        ),
        (
            "StuckStarting",
            &["{at: 0s, do: delete, object: secret/key}"],
            "",
            &["delete secret/key"],
        ),
        (
            "StuckStarting",
            &["{at: 0s, do: stop, process: attacher}"],
            "",
            &["stop attacher"],
        ),
        (
            "StuckStarting",
            &["{at: 0s, do: stop, process: controller}"],
            "",
            &["stop controller"],
        ),
        (
            "StuckStarting",
            &["{at: 0s, do: volumeHealth, volume: data, health: hung}"],
            "",
            &["volumeHealth hung"],
        ),
        (
            "StuckStarting",
            &["{at: 0s, do: volumeHealth, volume: data, health: broken}"],
            "",
            &["volumeHealth broken"],
        ),
        (
            "StuckStarting",
            &[&fault("NodeStageVolume", "hang, times: 1")],
            "",
            &["fault NodeStageVolume"],
        ),
        (
            "StuckStarting",
            &[&fault("CreateVolumeAttachment", "error")],
            "",
            &["fault CreateVolumeAttachment"],
        ),
        (
            "RetryLoop",
            &[&fault("ControllerUnpublishVolume", "error"), DELETE],
            "",
            &["fault ControllerUnpublishVolume", "delete pod/web"],
        ),
        (
            "DetachedWhileMounted",
            &["{at: 1m, do: detachDisk, volume: data}"],
            "",
            &["detachDisk"],
        ),
        (
            "DetachedWhileMounted",
            &[
                &fault("NodeUnstageVolume", "error"),
                DELETE,
                "{at: 3m, do: taint, node: a, taint: 'node.kubernetes.io/out-of-service=x:NoSchedule'}",
            ],
            "",
            &["fault NodeUnstageVolume", "delete pod/web", "taint"],
        ),
    ];
    for &(kind, needed, more, expected) in cases {
        let found = |steps: &[&str]| findings(&["-"], &web(&[&IDLE, steps].concat(), more));
        let why = explanation(&found(needed), kind);
        let named = steps(&why);
        let is_right = named.len() == expected.len()
            && named
                .iter()
                .zip(expected)
                .all(|(named, start)| named.starts_with(start));
        assert!(is_right, "{needed:?}: {why:#}");
        assert!(
            !why.to_string().contains("kube-api-access"),
            "{needed:?}: {why:#}"
        );
        for position in 0..needed.len() {
            let others = [&needed[..position], &needed[position + 1..]].concat();
            assert!(
                found(&others).iter().all(|finding| finding["kind"] != kind),
                "{others:?}"
            );
        }
    }
}

#[test]
fn why_names_a_hung_server_behind_an_in_tree_mount() {
    let why = explanation(&findings(&[&case("hung-server")], ""), "StuckStarting");
    assert_eq!(steps(&why), ["volumeHealth hung volume pv"]);
}

#[test]
fn why_names_the_reset_of_a_status() {
    let why = explanation(&findings(&[&case("reset-status")], ""), "StuckStarting");
    assert_eq!(steps(&why), ["resetStatus node/node-a"]);
}

#[test]
fn why_names_the_final_error_that_made_the_kubelet_forget_a_mount() {
    let findings = findings(&[&case("final-error")], "");
    for kind in ["LeakedMount", "DetachedWhileMounted"] {
        let why = explanation(&findings, kind);
        let expected = [
            "fault NodeStageVolume timeout",
            "fault NodeStageVolume error for 5m0s",
            "scale statefulset/db to 0",
        ];
        assert_eq!(steps(&why), expected);
        assert!(
            why["facts"]
                .to_string()
                .contains("At 2m10s MountVolume failed with a final error"),
            "{why:#}"
        );
        assert!(
            causes(&why).all(|text| !text.contains("kube-api-access")),
            "{why:#}"
        );
    }
}

#[test]
fn a_short_why_keeps_every_step() {
    let text = run(&[&case("final-error")], "");
    let (_, why) = text.split_once("Why: DetachedWhileMounted").unwrap();
    let (why, _) = why.split_once("=>").unwrap();
    assert!(why.contains("left out"), "{why}");
    assert_eq!(why.matches(" timeline ").count(), 3, "{why}");
}

#[test]
fn two_writers_of_a_share_are_not_put_down_to_a_detach() {
    let why = explanation(&findings(&[&case("nfs-two-writers")], ""), "TwoWriters");
    assert_eq!(
        why["facts"],
        serde_json::json!(["This storage needs no attach, so nothing keeps it to one node."])
    );
}

#[test]
fn a_claim_that_a_pod_lists_twice_gives_one_fact() {
    let findings = findings(&[&case("one-claim-twice")], "");
    let count = |finding: &Value| finding["explanation"]["facts"].as_array().unwrap().len();
    assert_eq!(findings.iter().map(count).max(), Some(1));
}

#[test]
fn why_names_the_step_at_the_root_of_an_incident() {
    for (incident, kind, step) in [
        (
            "restart-during-api-outage",
            "MountLostUnderContainer",
            "fault GetPersistentVolumeClaim",
        ),
        (
            "failed-detach-completes",
            "StuckStarting",
            "fault ControllerUnpublishVolume",
        ),
        ("mount-races-detach", "DetachedWhileMounted", "fault Watch"),
        (
            "subpath-stale-after-update",
            "StuckStarting",
            "apply configmap",
        ),
        (
            "private-copy-holds-device",
            "RetryLoop",
            "apply pod/exporter",
        ),
        ("reboot-skips-staging", "WrongBackingStore", "powerOff"),
    ] {
        let why = explanation(&findings(&[incident], ""), kind);
        assert!(
            steps(&why).iter().any(|own| own.starts_with(step)),
            "{incident}: {why:#}"
        );
    }
}

#[test]
fn a_deleted_pod_that_is_still_starting_waits_for_that() {
    let pull = "{at: 0s, do: fault, call: PullImage, result: slow, delay: 1h}";
    let scenario = web(&[pull, DELETE], "");
    let why = explanation(&findings(&["-"], &scenario), "StuckTerminating");
    assert!(steps(&why).contains(&"fault PullImage slow"), "{why:#}");
    assert!(run(&["-"], &scenario).contains("a container's start to end"));
}

#[test]
fn why_a_pod_stays_names_the_final_error_that_hid_its_mount() {
    let faults = [
        "{at: 0s, do: fault, call: NodePublishVolume, result: timeout, takesEffect: true, times: 1}",
        "{at: 30s, do: stop, process: csi-node, node: a, crash: true}",
        DELETE,
    ];
    let why = explanation(&findings(&["-"], &web(&faults, "")), "StuckTerminating");
    for step in [
        "fault NodePublishVolume timeout",
        "stop csi-node on a, as a crash",
    ] {
        assert!(steps(&why).contains(&step), "{why:#}");
    }
}
