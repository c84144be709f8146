//! The waits that ended: who is named, and for how long.

use serde_json::Value;

use super::{run, web};

fn report(arguments: &[&str], stdin: &str) -> Value {
    serde_json::from_str(&run(&[arguments, &["--format", "json"]].concat(), stdin)).unwrap()
}

fn messages(arguments: &[&str], stdin: &str) -> Vec<String> {
    let report = report(arguments, stdin);
    let delays = report["delays"].as_array().unwrap().iter();
    delays
        .map(|delay| delay["message"].as_str().unwrap().to_owned())
        .collect()
}

fn of_incident(name: &str, variant: &str) -> Vec<String> {
    messages(&[name, "--variant", variant], "")
}

fn of_web(steps: &[&str]) -> Vec<String> {
    messages(&["-"], &web(steps, ""))
}

#[test]
fn a_dead_nodes_disk_is_told_near_the_top_with_the_times_of_its_pods() {
    let arguments = ["dead-node-statefulset", "--variant", "force-delete"];
    let text = run(&arguments, "");
    let top: Vec<_> = text.lines().take(4).collect();
    assert_eq!(top[2], "Delays");
    assert!(top[3].contains("db-0 waited 6m16s"), "{text}");

    let report = report(&arguments, "");
    let (delays, pods) = (&report["delays"], &report["pods"]);
    assert_eq!(delays[0]["from"], pods[1]["created"]);
    assert_eq!(delays[0]["until"], pods[1]["running"]);
    assert_eq!(delays[1]["from"], pods[0]["deleted"]);
    assert_eq!(delays[1]["until"], pods[0]["gone"]);
}

#[test]
fn a_healthy_pod_and_one_that_still_waits_have_no_delay() {
    assert_eq!(of_web(&[]), [""; 0]);
    assert_eq!(
        of_web(&["{at: 0s, do: fault, call: NodeStageVolume, result: error}"]),
        [""; 0]
    );
}

#[test]
fn a_container_that_keeps_crashing_is_no_delay() {
    let crashes = "{at: 1m, every: 5s, repeat: 200, do: crashContainer, object: pod/web}";
    assert_eq!(of_web(&[crashes]), [""; 0]);
}

#[test]
fn the_text_says_how_many_more_there_are() {
    let text = run(&["verification-starves-attach"], "");
    assert_eq!(text.matches(" of it for ").count(), 3, "{text}");
    assert!(text.contains("more delays; --verbose shows all"), "{text}");
}

#[test]
fn the_force_detach_timer_frees_a_dead_nodes_disk() {
    assert_eq!(
        of_incident("dead-node-statefulset", "force-delete"),
        [
            "db-0 waited 6m16s to start on node-b, 6m0s of it for the disk data-db-0 on the \
             dead node node-a; the force-detach timer ended that at 16m0s.",
            "db-0 waited 2m20s to terminate on node-a, all of it for node-a, which was \
             powered off; a force delete removed the pod at 10m0s."
        ]
    );
}

#[test]
fn the_out_of_service_taint_lets_pod_gc_remove_a_pod() {
    assert_eq!(
        of_incident("dead-node-statefulset", "out-of-service"),
        [
            "db-0 waited 2m27s to terminate on node-a, all of it for node-a, which was \
             powered off; the out-of-service taint let pod GC remove the pod at 10m7s."
        ]
    );
}

#[test]
fn a_node_without_a_kubelet_is_not_called_dead() {
    assert_eq!(
        of_incident("kubelet-down-two-writers", "base"),
        [
            "db-0 waited 6m5s to start on node-b, 6m0s of it for the disk data-db-0 on \
             node-a, whose kubelet was down; the force-detach timer ended that at 10m0s."
        ]
    );
}

#[test]
fn the_ownership_walk_is_named() {
    assert_eq!(
        of_incident("fsgroup-walk", "base"),
        [
            "db-0 waited 8m30s to start on node-a, 8m20s of it for the fsGroup ownership walk \
             over the files of data-db-0; it finished at 8m30s.",
            "db-0 waited 8m28s to start on node-a, 8m20s of it for the fsGroup ownership walk \
             over the files of data-db-0; it finished at 23m29s."
        ]
    );
}

#[test]
fn a_pod_that_lost_its_readiness_waits_again() {
    assert_eq!(
        of_incident("subpath-stale-after-update", "pod-replaced"),
        [
            "web waited 4m59s to be ready again on node-a, all of it for StartContainer and \
             its backoff, after it failed 5 times (error mounting \
             \".../volume-subpaths/config/app/0\" to rootfs at \"/etc/app.conf\": no such \
             file or directory); the pod was deleted at 10m0s."
        ]
    );
}

#[test]
fn the_scheduler_gives_its_reason() {
    assert_eq!(
        of_incident("attach-slot-reused", "base"),
        [
            "late-0 waited 1m38s to start on node-a, 1m0s of it for a node (0/1 nodes are \
             available: 1 node(s) exceed max volume count); it was scheduled at 3m1s."
        ]
    );
}

#[test]
fn a_failing_call_is_named_with_its_error_and_the_end_of_its_fault() {
    assert_eq!(
        of_web(&["{at: 0s, do: fault, call: NodeStageVolume, result: error, for: 90s}"]),
        [
            "web waited 2m19s to start on a, 2m8s of it for NodeStageVolume of data and its \
             backoff, after it failed 8 times (rpc error: code = Internal desc = fault \
             injected by the scenario); the fault ended at 1m30s, and a retry worked at \
             2m19s."
        ]
    );
}

#[test]
fn a_slow_call_is_named() {
    assert_eq!(
        of_web(&[
            "{at: 0s, do: fault, call: NodePublishVolume, result: slow, delay: 80s, times: 1}"
        ]),
        [
            "web waited 1m31s to start on a, 1m20s of it for a slow NodePublishVolume of \
             data; it finished at 1m30s."
        ]
    );
}

#[test]
fn a_call_that_outlasts_its_timeout_is_still_called_slow() {
    assert_eq!(
        of_web(&[
            "{at: 0s, do: fault, call: ControllerPublishVolume, result: slow, delay: 100s, times: 1}"
        ]),
        [
            "web waited 2m30s to start on a, 2m28s of it for a slow ControllerPublishVolume \
             of data, which timed out, and the backoff of its retries, which the driver \
             refused as already in progress (Aborted); a retry worked at 2m29s."
        ]
    );
}

#[test]
fn a_stopped_attacher_is_named() {
    assert_eq!(
        of_web(&["{at: 0s, do: restart, process: attacher, downFor: 100s}"]),
        [
            "web waited 1m52s to start on a, 1m39s of it for the external attacher, which was \
             down; it was back at 1m40s."
        ]
    );
}

#[test]
fn a_stopped_controller_is_named() {
    assert_eq!(
        of_web(&["{at: 0s, do: restart, process: controller, downFor: 100s}"]),
        [
            "web waited 1m48s to start on a, 1m39s of it for the attach/detach controller, \
             which was down; it was back at 1m40s."
        ]
    );
}

#[test]
fn a_stopped_kubelet_is_named() {
    assert_eq!(
        of_web(&["{at: 0s, do: restart, process: kubelet, node: a, downFor: 100s}"]),
        [
            "web waited 1m52s to start on a, 1m40s of it for the kubelet on a, which was \
             down; the kubelet started again at 1m40s."
        ]
    );
}

#[test]
fn a_stopped_plugin_is_named() {
    assert_eq!(
        of_web(&["{at: 0s, do: restart, process: csi-node, node: a, downFor: 100s}"]),
        [
            "web waited 2m19s to start on a, 1m30s of it for the CSI node plugin on a, which \
             was down; it was back at 1m40s."
        ]
    );
}

#[test]
fn a_partition_ends_when_it_heals() {
    assert_eq!(
        of_web(&["{at: 1s, do: partition, node: a, for: 100s}"]),
        [
            "web waited 1m52s to start on a, 1m40s of it for a, which was partitioned from \
             the API server; the partition healed at 1m41s."
        ]
    );
}

#[test]
fn a_missing_secret_is_named() {
    assert_eq!(
        of_web(&[
            "{at: 0s, do: delete, object: secret/key}",
            "{at: 100s, do: apply, manifest: {apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {a: b}}}"
        ]),
        [
            "web waited 2m15s to start on a, 1m39s of it for the Secret key, which was \
             missing; it was created at 1m40s."
        ]
    );
}

#[test]
fn a_claim_that_cannot_be_read_is_named() {
    assert_eq!(
        of_web(&["{at: 0s, do: fault, call: GetPersistentVolumeClaim, result: error, for: 100s}"]),
        [
            "web waited 1m53s to start on a, 1m44s of it for the claim data, which the \
             kubelet could not read; the kubelet could use it at 1m44s."
        ]
    );
}

#[test]
fn the_controllers_half_of_the_handshake_is_named() {
    assert_eq!(
        of_web(&["{at: 0s, do: fault, call: PatchNodeStatus, result: error, for: 100s}"]),
        [
            "web waited 1m41s to start on a, 1m34s of it for the controller to list data in \
             the node's status (volumesAttached), with a fault on PatchNodeStatus; it was \
             listed at 1m40s."
        ]
    );
}

#[test]
fn the_kubelets_half_of_the_handshake_is_named() {
    assert_eq!(
        of_web(&["{at: 0s, do: fault, call: UpdateNodeStatus, result: error, for: 100s}"]),
        [
            "web waited 1m43s to start on a, 1m36s of it for the kubelet to list data in the \
             node's status (volumesInUse), with a fault on UpdateNodeStatus; it was listed at \
             1m42s."
        ]
    );
}

#[test]
fn a_failing_unmount_holds_a_deletion() {
    assert_eq!(
        of_web(&[
            "{at: 1m, do: fault, call: NodeUnpublishVolume, result: error, times: 8}",
            "{at: 2m, do: delete, object: pod/web}"
        ]),
        [
            "web waited 2m8s to terminate on a, all of it for NodeUnpublishVolume of data and \
             its backoff, after it failed 8 times (rpc error: code = Internal desc = fault \
             injected by the scenario); the fault ran out, and a retry worked at 4m9s."
        ]
    );
}

const REPLACE: &str = "{at: 2m, do: apply, manifest: {apiVersion: v1, kind: Pod, metadata: {name: new}, spec: {nodeName: b, \
    containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}], \
    volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}}";
const DELETE: &str = "{at: 2m, do: delete, object: pod/web}";

fn assert_told(arguments: &[&str], scenario: &str, words: &[&str]) {
    let messages = messages(&[&["-"], arguments].concat(), scenario);
    let has_all = |message: &String| words.iter().all(|word| message.contains(word));
    assert!(messages.iter().any(has_all), "{messages:#?}");
}

/// Its container ignores the stop signal, and has three minutes of grace.
fn stubborn_web(steps: &[&str]) -> String {
    web(steps, "").replace(
        "metadata: {name: web}\nspec:",
        "metadata: {name: web, annotations: {volsim/stop-time: 10h}}\nspec:\n  terminationGracePeriodSeconds: 180",
    )
}

#[test]
fn a_forced_detach_is_named_whatever_kept_the_disk() {
    let stop = "{at: 1m, do: stop, process: csi-node, node: a}";
    let fault = "{at: 1m, do: fault, call: NodeUnstageVolume, node: a, result: error}";
    for (step, holder) in [(stop, "node plugin"), (fault, "NodeUnstageVolume")] {
        let scenario = web(&[step, DELETE, REPLACE], "");
        assert_told(
            &["--kubernetes", "1.24"],
            &scenario,
            &[holder, "the force-detach timer"],
        );
    }
}

#[test]
fn the_containers_of_a_force_deleted_pod_keep_its_disk() {
    let force = "{at: 130s, do: delete, object: pod/web, force: true}";
    assert_told(
        &[],
        &stubborn_web(&[DELETE, REPLACE, force]),
        &["new waited", "where pod web had it"],
    );
}

#[test]
fn a_grace_period_that_began_anew_says_so() {
    let restart = "{at: 4m, every: 1m, repeat: 2, do: restart, process: kubelet, node: a}";
    assert_told(
        &[],
        &stubborn_web(&[DELETE, restart]),
        &["which 2 restarts of the kubelet began anew"],
    );
}

#[test]
fn a_deletion_that_waits_for_a_mount_names_what_dooms_that() {
    let steps = [
        "{at: 0s, do: fault, call: NodePublishVolume, result: timeout, takesEffect: true, times: 1}",
        "{at: 30s, do: restart, process: csi-node, node: a, crash: true, downFor: 5m}",
        DELETE,
    ];
    assert_told(
        &[],
        &web(&steps, ""),
        &["to terminate", "node plugin on a, which was down"],
    );
}

#[test]
fn each_of_a_crowd_that_wants_one_disk_is_told_who_had_it() {
    let scenario = "
apiVersion: volsim/v1
kind: Scenario
metadata: {name: crowd}
spec:
  duration: 6m
  nodes: [{name: node, count: 300}]
  timeline: [{at: 5m, do: delete, object: deployment/web}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 300
  template:
    spec:
      containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce]}
";
    let report = report(&["-"], scenario);
    let (ran, waited): (Vec<_>, Vec<_>) = report["pods"]
        .as_array()
        .unwrap()
        .iter()
        .partition(|pod| !pod["running"].is_null());
    let holder = format!("for the disk data on {},", ran[0]["node"].as_str().unwrap());
    let delays = report["delays"].as_array().unwrap().iter();
    let told = delays.filter(|delay| delay["message"].as_str().unwrap().contains(&holder));
    assert!(waited.len() > 250);
    assert_eq!(told.count(), waited.len());
}
