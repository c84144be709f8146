//! The command, through the real binary.

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use serde_json::{Value, json};

use crate::MIXED;

/// A small search that finds the restart before the unstage.
const SMALL: &str = "explore healthy-statefulset --seeds 30 --faults restarts,drains";

const WITH_VARIANTS: &str = "
apiVersion: volsim/v1
kind: Scenario
metadata: {name: fixes}
spec:
  kubernetes: '1.24'
  nodes: [{name: node-a}]
  variants:
    - {name: fixed, set: {forceDetach.policy: unhealthy}}
    - {name: same, set: {backoff.cap: 1m}}
    - name: broken
      timeline: [{at: 0s, do: fault, call: NodeStageVolume, result: error}]
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce]}
";

/// The exit code, stdout and stderr.
pub fn volsim(folder: &Path, arguments: &str, stdin: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_volsim"));
    let output = command
        .current_dir(folder)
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

pub fn piped(arguments: &str, stdin: &str) -> (i32, String, String) {
    volsim(Path::new("."), arguments, stdin)
}

pub fn failures(stdout: &str) -> Vec<Value> {
    serde_json::from_str::<Value>(stdout).unwrap()["failures"]
        .as_array()
        .unwrap()
        .clone()
}

#[test]
fn without_faults_it_finds_nothing() {
    for (scenario, stdin) in [("healthy-statefulset", ""), ("-", MIXED)] {
        let (code, stdout, _) = piped(
            &format!("explore {scenario} --faults none --seeds 20"),
            stdin,
        );
        assert_eq!(code, 0, "{stdout}");
        assert!(
            stdout.ends_with("No failure found in 20 complete runs.\n"),
            "{stdout}"
        );
    }
}

#[test]
fn files_reproduce_pass_their_check_and_replace_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let explore = |more| {
        volsim(
            folder.path(),
            &format!("{SMALL} --out found --format json {more}"),
            "",
        )
    };
    let (code, first, _) = explore("--jobs 1");
    assert_eq!(code, 1);
    let file = "found/detached-while-mounted-after-staged-volume-forgotten.yaml";
    assert!(
        failures(&first)
            .iter()
            .any(|failure| failure["file"] == file),
        "{first}"
    );
    for failure in failures(&first) {
        let file = failure["file"].as_str().unwrap();
        let (_, run, warnings) = volsim(folder.path(), &format!("run {file} --format json"), "");
        let findings = serde_json::from_str::<Value>(&run).unwrap()["findings"].take();
        assert!(
            findings
                .as_array()
                .unwrap()
                .iter()
                .any(|finding| finding["kind"] == failure["kinds"][0])
        );
        assert_eq!(warnings, "");
        assert_eq!(volsim(folder.path(), &format!("check {file}"), "").0, 0);
    }

    fs::write(folder.path().join(file), "edited").unwrap();
    let second = explore("--jobs 3").1;
    assert_eq!(
        fs::read_to_string(folder.path().join(file)).unwrap(),
        "edited"
    );
    assert_eq!(
        second,
        first.replace(file, &file.replace(".yaml", "-2.yaml"))
    );
}

#[test]
fn against_tells_what_a_variant_does_to_each_failure() {
    for (variants, status) in [
        ("--against fixed", "gone"),
        ("--against same", "remains"),
        ("--variant fixed --against base", "new"),
    ] {
        let arguments =
            format!("explore - --seeds 40 --faults errors,deletes --format json {variants}");
        let (code, stdout, _) = piped(&arguments, WITH_VARIANTS);
        let is_forced =
            |failure: &Value| failure["decisions"] == json!(["forced-detach-from-ready-node"]);
        let forced = failures(&stdout)
            .into_iter()
            .find(is_forced)
            .expect("the timer forces a detach");
        assert_eq!((code, &forced["status"]), (1, &json!(status)));
    }
}

#[test]
fn a_scenario_that_fails_by_itself_is_called_unhealthy() {
    let (code, stdout, _) = piped(
        "explore - --variant broken --faults none --seeds 2",
        WITH_VARIANTS,
    );
    assert_eq!(code, 1);
    assert!(
        stdout.contains("not healthy: without any fault it finds StuckStarting, RetryLoop."),
        "{stdout}"
    );
}

#[test]
fn a_run_that_is_cut_short_is_not_called_healthy() {
    let (code, stdout, _) = piped(
        "explore healthy-statefulset --seeds 3 --set limits.events=50",
        "",
    );
    assert_eq!(code, 1);
    assert!(
        stdout.contains("3 runs did not finish") && stdout.contains("`limits.events`"),
        "{stdout}"
    );
}

#[test]
fn bad_arguments_name_their_remedy() {
    for (arguments, remedy) in [
        ("--faults restart", "restarts"),
        ("--faults none,drains", "one or the other"),
        ("--seeds 0", "--seeds"),
        ("--seed 18446744073709551615 --seeds 2", "lower --seed"),
        ("--against base", "name another"),
        ("--against fix", "variant"),
        ("--against backoff.cup=1s", "backoff.cap"),
        ("--before Cargo.toml", "volsim explore --save"),
        ("--out Cargo.toml", "writable folder"),
    ] {
        let (code, stdout, stderr) = piped(&format!("explore healthy-statefulset {arguments}"), "");
        assert_eq!((code, stdout.as_str()), (2, ""), "{arguments}");
        assert!(stderr.contains(remedy), "{arguments}: {stderr}");
    }
}

#[test]
fn a_saved_search_is_held_against_the_same_search_only() {
    let folder = tempfile::tempdir().unwrap();
    let explore = |more: &str| volsim(folder.path(), &format!("{SMALL} {more}"), "");
    let alone = failures(&explore("--save old.json --format json").1).len();
    let (_, stdout, _) = explore("--before old.json");
    assert!(
        stdout.contains(&format!("With after: 0 gone, {alone} remaining, 0 new.")),
        "{stdout}"
    );
    for (flags, why) in [
        ("--seed 2", "seeds 1 to 30, not 2 to 31"),
        ("--set backoff.cap=1m", "other flags"),
    ] {
        let (code, _, stderr) = explore(&format!("--before old.json {flags}"));
        assert!(code == 2 && stderr.contains(why), "{stderr}");
    }
}

#[test]
fn the_bases_failures_do_not_depend_on_what_it_is_held_against() {
    let of_base = |more: &str| {
        let all = failures(&piped(&format!("{SMALL} --format json{more}"), "").1).into_iter();
        all.filter(|own| own["found"][0]["variant"] == "base")
            .map(|own| (own["name"].clone(), own["found"][0].clone()))
            .collect::<Vec<_>>()
    };
    assert!(!of_base("").is_empty());
    assert_eq!(of_base(""), of_base(" --against strategy=hardened"));
}

#[test]
fn it_says_what_it_never_reached() {
    let report: Value = serde_json::from_str(
        &piped(
            "explore healthy-statefulset --seeds 50 --faults deletes --format json",
            "",
        )
        .1,
    )
    .unwrap();
    let has = |list: &str, name: &str| {
        report["variants"][0]["coverage"][list]
            .as_array()
            .unwrap()
            .contains(&json!(name))
    };
    assert!(
        has("reached", "UnmountDevice ok") && has("neverReached", "DetachVolume forced (Timeout)")
    );
}

#[test]
fn a_large_scenario_gets_less_polish_and_says_so() {
    // Its steps do nothing, and give it the records of a large cluster.
    let large = "
apiVersion: volsim/v1
kind: Scenario
metadata: {name: large}
spec:
  nodes: [{name: node, count: 3}]
  timeline: [{at: 0s, every: 1ms, repeat: 100000, do: uncordon, node: node-0}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
";
    let folder = tempfile::tempdir().unwrap();
    let search = "explore - --seeds 30 --faults restarts,drains";
    let (code, brief, _) = volsim(folder.path(), &format!("{search} --out found"), large);
    assert_eq!(code, 1);
    assert!(
        brief.contains(" of 4 seeds\n") && brief.contains("--thorough"),
        "{brief}"
    );
    for file in fs::read_dir(folder.path().join("found")).unwrap() {
        let check = format!(
            "check found/{} --seeds 4",
            file.unwrap().file_name().display()
        );
        let (code, stdout, _) = volsim(folder.path(), &check, "");
        assert_eq!(code, 0, "{stdout}");
    }

    let (_, thorough, _) = piped(&format!("{search} --thorough"), large);
    assert!(
        thorough.contains(" of 100 seeds\n") && !thorough.contains("--thorough"),
        "{thorough}"
    );
    let (_, saving, _) = volsim(folder.path(), &format!("{search} --save old.json"), large);
    assert_eq!(saving, thorough);
    let causes = |text: &str| {
        Vec::from_iter(
            text.lines()
                .filter(|line| line.contains("because"))
                .map(str::to_owned),
        )
    };
    assert_eq!(causes(&brief), causes(&thorough));
}
