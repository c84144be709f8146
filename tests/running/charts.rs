//! `check` on manifests, as a chart's pipeline runs it.

use super::{APP, scenario, volsim};

fn case(name: &str) -> String {
    std::fs::read_to_string(format!(
        "{}/tests/running/drill/{name}.yaml",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

fn hook(event: &str) -> String {
    case("fa-post-delete-hook").replace("hook: post-delete", &format!("hook: {event}"))
}

#[test]
fn sound_manifests_pass() {
    for name in [
        "fa-ebs-rwx-static",
        "fa-local-path",
        "fa-post-delete-hook",
        "fa-self-affinity",
    ] {
        volsim("check - --seeds 6", &case(name)).says(0, &["passed"]);
    }
    let service = format!(
        "{}---\n{{apiVersion: v1, kind: Service, metadata: {{name: s}}}}",
        case("fa-self-affinity")
    );
    assert_eq!(
        volsim("check - --seeds 2 --strict", &service)
            .says(0, &[])
            .stderr,
        ""
    );
}

#[test]
fn a_hazard_is_told_once_with_its_manifest_and_a_change_that_works() {
    for (text, kind, remedy) in [
        (
            APP.to_owned(),
            "StuckStarting",
            "strategy: {type: Recreate}",
        ),
        (case("miss-hpa"), "StuckStarting", "one replica"),
        (
            case("miss-never-scheduled"),
            "NeverScheduled",
            "nodeSelector",
        ),
        (
            case("miss-pdb-blocks-drain"),
            "DrainBlocked",
            "maxUnavailable: 1",
        ),
        (case("miss-rwx-on-ebs"), "NeverScheduled", "ReadWriteOnce"),
        (
            case("sibling-hides-stuck-container"),
            "StuckStarting",
            "no `subPath`",
        ),
        (hook("pre-upgrade"), "StuckStarting", "podAffinity"),
    ] {
        let output = volsim("check - --seeds 8", &text);
        output.says(1, &["<stdin>:", remedy]);
        assert_eq!(
            output.stdout.matches(&format!("found {kind}")).count(),
            1,
            "{}",
            output.stdout
        );
    }
    volsim("check - --seeds 2", &hook("pre-install"))
        .says(1, &["FAIL scenario/pre-install", "job/task"]);
}

#[test]
fn what_could_be_sound_fails_only_a_strict_check() {
    for (text, why) in [
        (case("miss-claim-typo"), "did you mean `data`"),
        (case("miss-operator-cr"), "Database `db` asks for storage"),
        (case("miss-subpath-key"), "did you mean `app.conf`"),
        (case("miss-subpath-stale"), "never sees an update"),
        (
            case("miss-hpa").replace("minReplicas: 2", "minReplicas: 1"),
            "may give deployment/app more pods",
        ),
    ] {
        volsim("check - --seeds 2", &text).says(0, &[why]);
        volsim("check - --seeds 2 --strict", &text).says(1, &[why]);
    }
}

#[test]
fn an_annotation_accepts_one_kind() {
    let accepting = |text: &str, kind: &str| {
        text.replacen(
            "metadata: {name: ",
            &format!("metadata: {{annotations: {{volsim/accept: {kind}}}, name: "),
            1,
        )
    };
    volsim("check - --seeds 8", &accepting(APP, "StuckStarting")).says(0, &["which is accepted"]);
    volsim("check - --seeds 8", &accepting(APP, "DrainBlocked")).says(1, &[]);
    volsim("check -", &accepting(APP, "StuckStartin")).says(2, &["did you mean `StuckStarting`"]);
    volsim(
        "check - --seeds 2 --strict",
        &accepting(&case("miss-subpath-stale"), "Doubt"),
    )
    .says(0, &[]);
    let resource = case("miss-operator-cr");
    let (app, database) = resource.split_once("---").unwrap();
    for (kind, code) in [("Doubt", 0), ("StuckStarting", 1)] {
        let text = format!("{app}---{}", accepting(database, kind));
        volsim("check - --seeds 2 --strict", &text).says(code, &[]);
    }
}

#[test]
fn an_annotation_accepts_nothing_of_another_workload() {
    let workload = |kind: &str, name: &str, annotation: &str, source: &str| {
        format!(
            "---\napiVersion: apps/v1\nkind: {kind}\nmetadata: {{name: {name}, annotations: {{{annotation}}}}}\n\
             spec: {{template: {{spec: {{volumes: [{{name: v, {source}}}], \
             containers: [{{name: a, image: a, volumeMounts: [{{name: v, mountPath: /v}}]}}]}}}}}}\n"
        )
    };
    let (stuck, claim) = (
        "volsim/accept: StuckStarting",
        "persistentVolumeClaim: {claimName: data}",
    );
    for (own, other, code) in [(stuck, "", 0), ("", stuck, 1)] {
        let namesakes = workload("Deployment", "app", own, claim)
            + &workload("StatefulSet", "app", other, "emptyDir: {}");
        volsim("check - --seeds 8", &namesakes).says(code, &["deployment/app"]);
    }
    let (doubt, unknown) = ("volsim/accept: Doubt", "flocker: {datasetName: x}");
    for (second, code) in [(doubt, 0), ("", 1)] {
        let alike = workload("Deployment", "a", doubt, unknown)
            + &workload("Deployment", "b", second, unknown);
        volsim("check - --seeds 1 --strict", &alike).says(code, &[]);
    }
}

#[test]
fn many_accepted_failures_hide_no_other() {
    let nowhere = |name: &str, replicas: u32, accepted: &str| {
        format!(
            "---\napiVersion: apps/v1\nkind: Deployment\n\
             metadata: {{name: {name}, annotations: {{volsim/accept: {accepted}}}}}\n\
             spec: {{replicas: {replicas}, template: {{spec: {{containers: [{{name: a, image: a, ports: [{{hostPort: 80}}]}}]}}}}}}\n"
        )
    };
    let text = |accepted| nowhere("many", 250, "NeverScheduled") + &nowhere("other", 250, accepted);
    volsim("check - --seeds 1", &text("NeverScheduled")).says(0, &[]);
    volsim("check - --seeds 1", &text("StuckStarting")).says(1, &["deployment/other"]);
}

#[test]
fn pipelines_get_sarif_and_junit() {
    let sarif = volsim("check - --seeds 8 --format sarif", APP).json();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    assert_eq!(
        (results.len(), &results[0]["ruleId"]),
        (1, &"StuckStarting".into())
    );
    assert_eq!(
        results[0]["locations"][0]["physicalLocation"]["region"]["startLine"],
        1
    );
    volsim("check - --seeds 8 --format junit", APP)
        .says(1, &[r#"failures="1" skipped="1""#, "&lt;stdin&gt;:1"]);
}

#[test]
fn a_pending_pod_that_is_expected_gets_no_warning() {
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a}]}}";
    let expecting = |pods: &str| {
        scenario(
            &format!("nodes: [{{name: a, unschedulable: true}}], expect: {{pods: [{pods}]}}"),
            pod,
        )
    };
    volsim("check - --seeds 1", &expecting("")).says(0, &["cannot be scheduled"]);
    assert_eq!(
        volsim(
            "check - --seeds 1",
            &expecting("{name: p, status: Pending}")
        )
        .stderr,
        ""
    );
}
