//! The commands that read scenarios and settings, through the real binary.

use assert_cmd::Command;
use serde_json::{Value, json};

const CHART: &str = include_str!("../src/scenario/tests/chart.yaml");

/// The exit code, stdout and stderr.
fn volsim(arguments: &str, stdin: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_volsim"));
    let output = command
        .args(arguments.split(' '))
        .write_stdin(stdin)
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (
        output.status.code().unwrap(),
        text(output.stdout),
        text(output.stderr),
    )
}

fn setting(arguments: &str, key: &str) -> Option<Value> {
    let document: Value =
        serde_json::from_str(&volsim(&format!("settings --format json {arguments}"), "").1)
            .unwrap();
    document["settings"]
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["key"] == key)
        .cloned()
}

#[test]
fn settings_say_where_each_value_comes_from() {
    for (arguments, key, value, origin) in [
        (
            "--kubernetes 1.6",
            "backoff.cap",
            json!("2m0s"),
            "before 1.7",
        ),
        (
            "--kubernetes v1.17.5",
            "operations.nodeInKey",
            json!(true),
            "backported from 1.18",
        ),
        (
            "--storage nfs",
            "storage.attachRequired",
            json!(false),
            "storage nfs",
        ),
        (
            "--set backoff.cap=90s --strategy backoff-cap-10s",
            "backoff.cap",
            json!("1m30s"),
            "--set",
        ),
    ] {
        let row = setting(arguments, key).unwrap();
        assert_eq!((&row["value"], &row["origin"]), (&value, &json!(origin)));
    }
}

#[test]
fn a_diff_has_only_what_changed() {
    assert_eq!(
        setting("--diff 1.24 1.34", "forceDetach.policy").unwrap()["was"],
        "always"
    );
    assert_eq!(setting("--diff 1.24 1.34", "backoff.cap"), None);
}

#[test]
fn init_writes_a_scenario_that_reads_back_without_warnings() {
    let (code, drill, warnings) = volsim("init -", CHART);
    assert_eq!(code, 0);
    assert!(
        warnings.contains("warning: <stdin>:68: ConfigMap `shop-config`"),
        "{warnings}"
    );
    assert_eq!(volsim("show -", &drill), (0, drill.clone(), String::new()));
    let (code, stage, warnings) = volsim("show - --variant drain", &drill);
    assert_eq!((code, warnings.as_str()), (0, ""));
    assert!(
        stage.contains("    - {at: 5m, do: drain, node: node-a}\n"),
        "{stage}"
    );
    assert_eq!(volsim("init - --out /dev/stdout", CHART).1, drill);
}

#[test]
fn bad_input_exits_with_2_and_prints_no_result() {
    for (arguments, reason) in [
        ("show no-such-scenario", "volsim list"),
        ("show no/such.yaml", "readable file"),
        ("show - --variant darin", "did you mean `drain`"),
        ("show - --duration -1s", "negative"),
        ("settings --set backoff.cap", "KEY=VALUE"),
        ("settings --kernel rhel", "did you mean `rhel7`"),
        ("init - --out no/such/folder.yaml", "cannot write"),
    ] {
        let (code, stdout, stderr) = volsim(arguments, CHART);
        assert_eq!((code, stdout.as_str()), (2, ""), "{arguments}");
        assert!(stderr.contains(reason), "{stderr}");
    }
}

#[test]
fn listings_and_scripts_are_printed() {
    for (arguments, text) in [
        ("list --profiles", "  rhel7  "),
        ("list --format json", "]"),
        ("schema", "\"addSteps\""),
        ("completions bash", "--kubernetes"),
    ] {
        let (code, stdout, _) = volsim(arguments, "");
        assert!(code == 0 && stdout.contains(text), "{arguments}");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_volsim"))
        .arg("schema")
        .stdout(writer)
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
