//! What Why, the delays and the timeline say of a run.

mod delays;
mod timeline;
mod why;

use assert_cmd::Command;
use serde_json::Value;

/// The output of `volsim run`.
fn run(arguments: &[&str], stdin: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_volsim"));
    let done = command
        .arg("run")
        .args(arguments)
        .write_stdin(stdin)
        .assert()
        .success();
    String::from_utf8(done.get_output().stdout.clone()).unwrap()
}

fn findings(arguments: &[&str], stdin: &str) -> Vec<Value> {
    let output = run(&[arguments, &["--format", "json"]].concat(), stdin);
    let report: Value = serde_json::from_str(&output).unwrap();
    report["findings"].as_array().unwrap().clone()
}

fn case(name: &str) -> String {
    format!(
        "{}/tests/explaining/cases/{name}.yaml",
        env!("CARGO_MANIFEST_DIR")
    )
}

/// A scenario with these steps, in which the pod `web` on node `a` has the claim `data` and the Secret `key`.
fn web(steps: &[&str], more: &str) -> String {
    format!(
        "{{apiVersion: volsim/v1, kind: Scenario, metadata: {{name: test}},
  spec: {{duration: 30m, nodes: [{{name: a}}, {{name: b}}], timeline: [{}]}}}}
---
apiVersion: v1
kind: Pod
metadata: {{name: web}}
spec:
  nodeName: a
  containers:
    - {{name: app, image: app, volumeMounts: [{{name: data, mountPath: /data}}, {{name: key, mountPath: /key}}]}}
  volumes: [{{name: data, persistentVolumeClaim: {{claimName: data}}}}, {{name: key, secret: {{secretName: key}}}}]
---
{{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: data}}, spec: {{accessModes: [ReadWriteOnce]}}}}
---
{{apiVersion: v1, kind: Secret, metadata: {{name: key}}, stringData: {{a: b}}}}
{more}",
        steps.join(", ")
    )
}
