//! Mechanisms that no incident or recording pins down.

use volsim::internal::engine::Span;
use volsim::internal::ids::NodeId;
use volsim::internal::model::record::{Outcome, What};
use volsim::internal::scenario::{Overrides, Scenario};
use volsim::internal::simulation::{self, Mode};

use super::{POD, Run, STATEFUL_SET};

const DELETE: &str = "{at: 2m, do: delete, object: pod/web}";

#[test]
fn a_healthy_life_is_clean_on_every_release_and_storage() {
    let timeline = "timeline: [{at: 2m, do: rolloutRestart, object: statefulset/db}, {at: 8m, do: drain, node: '${nodeOf:db-0}'}, \
                    {at: 14m, do: delete, object: statefulset/db}]";
    for minor in 2..=36 {
        // Before the multi-attach check, only the disk itself keeps a second node out.
        for storage in ["ebs", "nfs", "iscsi", "instant"]
            .into_iter()
            .take(if minor < 7 { 2 } else { 4 })
        {
            let mode = if storage == "nfs" {
                "ReadWriteMany"
            } else {
                "ReadWriteOnce"
            };
            let run = Run::of(
                &format!("duration: 30m, kubernetes: '1.{minor}', storage: {storage}, {timeline}"),
                &STATEFUL_SET.replace("ReadWriteOnce", mode),
            );
            let cluster = &run.finished.cluster;
            assert!(
                run.findings().is_empty(),
                "1.{minor} {storage}: {:?}",
                run.finished.findings
            );
            assert!(
                run.finished
                    .pods()
                    .iter()
                    .all(|pod| pod.status == "Gone" && pod.running.is_some()),
                "1.{minor} {storage}"
            );
            assert!(cluster.storage.links().is_empty(), "1.{minor} {storage}");
            assert!(
                cluster
                    .machines
                    .values()
                    .all(|machine| machine.linux.total_mount_count() == 1),
                "1.{minor} {storage}"
            );
        }
    }
}

#[test]
fn a_run_cut_off_in_mid_teardown_has_no_finding() {
    for millis in (120_000..135_000).step_by(700) {
        assert!(
            Run::of(&format!("duration: {millis}ms, timeline: [{DELETE}]"), POD)
                .findings()
                .is_empty()
        );
    }
}

#[test]
fn a_timeout_frees_the_drivers_lock_and_a_hang_keeps_it_until_the_driver_restarts() {
    let staged = |result: &str, more: &str| {
        let fault =
            format!("{{at: 0s, do: fault, call: NodeStageVolume, result: {result}, times: 1}}");
        Run::of(&format!("timeline: [{fault}, {more}]"), POD)
            .times(What::NodeStageVolume, Outcome::Ok)
    };
    assert!(staged("timeout", "")[0] < 135.0);
    assert!(staged("hang", "").is_empty());
    assert!(
        (600.0..725.0).contains(&staged("hang", "{at: 10m, do: restart, process: csi-node}")[0])
    );
}

#[test]
fn a_slow_attach_outlasts_the_attachers_deadline_and_still_takes_effect() {
    let run = Run::of(
        "timeline: [{at: 0s, do: fault, call: ControllerPublishVolume, result: slow, delay: 40s, times: 1}]",
        POD,
    );
    assert_eq!(
        run.times(What::ControllerPublishVolume, Outcome::Timeout)[0].round(),
        15.0
    );
    assert_eq!(run.times(What::DiskAttached, None)[0].round(), 40.0);
    assert_eq!(run.statuses(), ["Running"]);
}

#[test]
fn a_controller_without_recovery_leaks_what_was_released_while_it_was_down() {
    let findings = |release| {
        let steps =
            format!("[{{at: 1m, do: restart, process: controller, downFor: 3m}}, {DELETE}]");
        Run::of(&format!("kubernetes: '{release}', timeline: {steps}"), POD).findings()
    };
    assert_eq!(findings("1.6"), ["LeakedAttachment"]);
    assert!(findings("1.7").is_empty());
}

#[test]
fn without_reconstruction_the_orphan_sweep_empties_a_mounted_disk() {
    let steps = "[{at: 1m, do: restart, process: kubelet, downFor: 1m}, {at: 90s, do: delete, object: pod/web, force: true}]";
    let deletes = |release| {
        Run::of(&format!("kubernetes: '{release}', timeline: {steps}"), POD)
            .findings()
            .contains(&"DataDeleted")
    };
    assert!(deletes("1.3") && !deletes("1.4"));
}

#[test]
fn a_restart_of_the_controller_starts_the_force_detach_timer_over() {
    let steps =
        "{at: 1m, do: powerOff, node: node-a}, {at: 2m, do: delete, object: pod/web, force: true}";
    let forced = |more: &str| {
        let run = Run::of(
            &format!("nodes: [{{name: node-a}}, {{name: node-b}}], timeline: [{steps}, {more}]"),
            POD,
        );
        run.times(What::DetachVolume, Outcome::Started)[0]
    };
    assert_eq!(forced("").round(), 480.0);
    assert!((661.0..663.0).contains(&forced("{at: 5m, do: restart, process: controller}")));
}

#[test]
fn a_partitioned_kubelet_learns_of_a_deletion_only_when_it_is_healed() {
    let run = Run::of(
        &format!("timeline: [{{at: 1m, do: partition, node: node-a, for: 3m}}, {DELETE}]"),
        POD,
    );
    // Its watch takes up to half a minute to resume.
    assert!((240.0..271.0).contains(&run.times(What::ContainerExited, None)[0]));
    assert_eq!(run.statuses(), ["Gone"]);
}

#[test]
fn nothing_is_evicted_while_every_node_is_down() {
    let evictions = |nodes| {
        let spec = format!("nodes: [{nodes}], timeline: [{{at: 1m, do: powerOff, node: node-a}}]");
        Run::of(&spec, POD).times(What::PodDeleted, None).len()
    };
    assert_eq!(
        (
            evictions("{name: node-a}"),
            evictions("{name: node-a}, {name: node-b}")
        ),
        (0, 1)
    );
}

#[test]
fn a_node_on_its_own_release_keeps_that_releases_ways() {
    let failures = |own: &str| {
        let spec = format!("kubernetes: '1.34', nodes: [{{name: node-a, {own}}}]");
        Run::of(&spec, POD)
            .times(What::VerifyControllerAttachedVolume, Outcome::Failed)
            .len()
    };
    assert_eq!(failures(""), 0);
    assert!(failures("kubernetes: '1.23'") >= 3);
}

#[test]
fn two_volumes_of_one_share_block_each_others_unstage() {
    let volume = |name| {
        format!(
            "\n{}---\napiVersion: v1\nkind: PersistentVolume\nmetadata: {{name: {name}}}\nspec: {{accessModes: [ReadWriteMany], \
             claimRef: {{name: {name}}}, csi: {{driver: smb, volumeHandle: {name}, volumeAttributes: {{source: //filer/share}}}}}}\n",
            POD.replace("web", &format!("web-{name}"))
                .replace("claimName: data", &format!("claimName: {name}"))
                .replace(
                    "metadata: {name: data}",
                    &format!("metadata: {{name: {name}}}")
                )
                .replace("ReadWriteOnce", "ReadWriteMany")
        )
    };
    let run = Run::of(
        "storage: nfs, timeline: [{at: 2m, do: delete, object: pod/web-a}]",
        &format!("{}---{}", volume("a"), volume("b")),
    );
    assert_eq!(run.findings(), ["RetryLoop"]);
    assert!(
        run.finished.findings[0]
            .message
            .contains("still mounted by other references")
    );
}

#[test]
fn a_stateful_set_starts_in_order_and_updates_from_the_top() {
    let run = Run::of(
        "timeline: [{at: 2m, do: rolloutRestart, object: statefulset/db}]",
        STATEFUL_SET,
    );
    let pods = run.finished.pods();
    assert_eq!(
        pods.iter().map(|pod| pod.name).collect::<Vec<_>>(),
        ["db-0", "db-1", "db-1", "db-0"]
    );
    assert!(
        pods[0].running < pods[1].created
            && pods[1].gone < pods[2].created
            && pods[2].running < pods[0].deleted
    );
}

#[test]
fn a_rolling_update_keeps_within_its_surge_and_its_unavailable_pods() {
    let deployment = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec: {replicas: 8, template: {spec: {containers: [{name: app, image: app}]}}}";
    let run = Run::of(
        "timeline: [{at: 2m, do: rolloutRestart, object: deployment/web}]",
        deployment,
    );
    let pods = run.finished.pods();
    assert_eq!(run.statuses(), [["Gone"; 8], ["Running"; 8]].concat());
    for now in pods
        .iter()
        .flat_map(|pod| [pod.created, pod.deleted])
        .flatten()
        .filter(|at| at.seconds() >= 120.0)
    {
        let active = || {
            pods.iter()
                .filter(|pod| pod.created <= Some(now) && pod.deleted.is_none_or(|at| at > now))
        };
        assert!(
            active().count() <= 10 && active().filter(|pod| pod.running <= Some(now)).count() >= 6
        );
    }
}

#[test]
fn a_finished_jobs_disk_is_detached_while_its_pod_stays() {
    let job = POD.replace(
        "spec:\n  nodeName",
        "spec:\n  restartPolicy: Never\n  nodeName",
    );
    let run = Run::of(
        "",
        &job.replace(
            "{name: web}",
            "{name: web, annotations: {volsim/run-time: 1m}}",
        ),
    );
    assert_eq!(run.statuses(), ["Completed"]);
    assert_eq!(run.times(What::DiskDetached, None).len(), 1);
}

#[test]
fn mounts_that_double_end_at_the_kernels_cap() {
    let scenario = Scenario::load(&["bidirectional-mounts-double"]).unwrap();
    let longer = Overrides {
        duration: Some(Span::from_secs(70 * 60)),
        ..Overrides::default()
    };
    let (plan, mut records) = (scenario.resolve("base", &longer).unwrap().plan, Vec::new());
    let cluster = simulation::run(
        &plan,
        Mode {
            seed: 1,
            poll: false,
        },
        &mut records,
    )
    .cluster;
    let linux = &cluster.machines[NodeId(0)].linux;
    assert_eq!(linux.mount_paths(linux.host()).len(), 2 + 65_535);
    assert!(records.iter().any(|record| {
        record
            .message(&cluster.env.catalog)
            .contains("no space left on device")
    }));
}

#[test]
fn a_limit_cuts_a_run_short_and_says_so() {
    let run = Run::of("set: {limits.events: 100}", POD);
    assert_eq!(run.finished.events, 100);
    assert!(
        run.finished
            .limit
            .unwrap()
            .to_string()
            .contains("limits.events")
    );
}

#[test]
fn steps_that_did_nothing_are_warned_of() {
    let steps = "[{when: {what: UnmountDevice}, do: restart, process: controller}, {at: 1m, do: start, process: kubelet}, \
                 {at: 1m, do: fault, call: NodeUnstageVolume, result: error}]";
    let warnings = Run::of(&format!("timeline: {steps}"), POD)
        .finished
        .warnings
        .join("\n");
    assert!(
        ["never fired", "was running", "hit no call"]
            .iter()
            .all(|text| warnings.contains(text)),
        "{warnings}"
    );
}

#[test]
fn a_node_patch_that_keeps_failing_is_a_retry_loop() {
    let fault = |end| {
        format!(
            "timeline: [{{at: 1m, do: fault, call: PatchNodeStatus, result: error{end}}}, {DELETE}]"
        )
    };
    let lasting = Run::of(&fault(""), POD);
    assert_eq!(
        (lasting.findings(), lasting.times(What::DiskDetached, None)),
        (vec!["RetryLoop"], vec![])
    );
    assert_eq!(Run::of(&fault(", for: 18m"), POD).findings(), [""; 0]);
}

#[test]
fn a_pod_whose_container_cannot_start_again_is_not_running() {
    let fault = "{at: 1m, do: fault, call: NodePublishVolume, result: error}";
    let crash =
        "{at: 2m, do: restart, process: kubelet}, {at: 3m, do: crashContainer, object: pod/web}";
    assert_eq!(
        Run::of(&format!("timeline: [{fault}, {crash}]"), POD).statuses(),
        ["Error"]
    );
    assert_eq!(
        Run::of(&format!("timeline: [{fault}, {{at: 2m, do: reboot}}]"), POD).statuses(),
        ["Unknown"]
    );
    assert_eq!(
        Run::of(&format!("timeline: [{crash}]"), POD).statuses(),
        ["Running"]
    );
}

#[test]
fn a_disk_is_not_shared_by_saying_read_write_many() {
    let (pod, claim) = POD.split_once("---").unwrap();
    let (second, claim) = (
        pod.replace("web", "other").replace("node-a", "node-b"),
        claim.replace("Once", "Many"),
    );
    let run = |source: &str| {
        let volume = format!(
            "{{apiVersion: v1, kind: PersistentVolume, metadata: {{name: data}}, spec: {{accessModes: [ReadWriteMany], {source}}}}}"
        );
        Run::of("", &format!("{pod}---{second}---{claim}---\n{volume}"))
    };
    for disk in [
        "awsElasticBlockStore: {volumeID: vol-1}",
        "csi: {driver: ebs.csi.aws.com, volumeHandle: vol-1}",
    ] {
        assert_eq!(
            run(disk).findings(),
            ["RetryLoop", "StuckStarting"],
            "{disk}"
        );
    }
    assert_eq!(
        run("csi: {driver: cephfs.csi.ceph.com, volumeHandle: share}").statuses(),
        ["Running"; 2]
    );
}

#[test]
fn a_claim_under_two_names_stalls_its_pod_until_the_fix() {
    let pod = POD
        .replace(
            "mountPath: /data}",
            "mountPath: /data}, {name: logs, mountPath: /logs}",
        )
        .replace(
            "{claimName: data}}",
            "{claimName: data}}, {name: logs, persistentVolumeClaim: {claimName: data}}",
        );
    let old = Run::of("kubernetes: '1.34'", &pod);
    assert_eq!(old.findings(), ["StuckStarting"]);
    let catalog = &old.finished.cluster.env.catalog;
    assert!(old.records.iter().any(|record| {
        record
            .message(catalog)
            .contains("unmounted volumes=[data],")
    }));
    assert_eq!(Run::of("kubernetes: '1.35'", &pod).statuses(), ["Running"]);
}

#[test]
fn a_graceful_shutdown_reports_its_pods_as_failed_before_the_system_stops() {
    for minor in [23, 30, 34] {
        let spec = format!("kubernetes: '1.{minor}', timeline: [{{at: 2m, do: shutdown}}]");
        assert_eq!(
            Run::of(&spec, POD).times(What::PodStopped, None).len(),
            1,
            "1.{minor}"
        );
    }
}

#[test]
fn a_slow_stage_mounts_after_a_detach_only_if_that_leaves_the_device() {
    let steps = "[{at: 0s, do: fault, call: NodeStageVolume, result: slow, delay: 5m, times: 1}, \
                 {at: 150s, do: delete, object: pod/web}]";
    for (storage, findings) in [("ebs", &[][..]), ("iscsi", &["LeakedMount"])] {
        let spec = format!(
            "kubernetes: '1.17', set: {{csi.provisioning: true}}, storage: {storage}, timeline: {steps}"
        );
        assert_eq!(Run::of(&spec, POD).findings(), findings, "{storage}");
    }
}

#[test]
fn an_eviction_keeps_its_time_when_a_sick_node_dies() {
    let evicted = |then: &str, tolerations: &str| {
        let spec = format!(
            "nodes: [{{name: node-a}}, {{name: b}}], timeline: [{{at: 1m, do: notReady, node: node-a}}{then}]"
        );
        let pod = POD.replace(
            "  nodeName:",
            &format!("  tolerations: [{tolerations}]\n  nodeName:"),
        );
        Run::of(&spec, &pod).times(What::PodDeleted, None)[0]
    };
    let death = ", {at: 4m, do: powerOff, node: node-a}";
    assert_eq!(evicted(death, ""), evicted("", ""));
    // With no eviction planned, the five minutes begin when the node is found to be unreachable.
    assert!(
        evicted(
            death,
            "{key: node.kubernetes.io/not-ready, operator: Exists}"
        ) > 240.0 + 300.0
    );
}

#[test]
fn attaching_in_the_pod_sync_works_on_any_release() {
    for minor in [10, 22, 30] {
        let spec = format!(
            "kubernetes: '1.{minor}', set: {{attach.owner: pod-sync, csi.provisioning: false}}, timeline: [{DELETE}]"
        );
        let run = Run::of(&spec, POD);
        assert_eq!(
            (run.statuses(), run.findings()),
            (vec!["Gone"], vec![]),
            "1.{minor}"
        );
    }
}

#[test]
fn a_shutdown_is_not_ended_by_an_earlier_ones_deadline() {
    let steps = "[{at: 1m, do: shutdown, grace: 5m}, {at: 3m, do: powerOn}, {at: 4m, do: apply, manifest: {apiVersion: v1, \
                 kind: Pod, metadata: {name: slow, annotations: {volsim/stop-time: 25s}}, spec: {containers: [{name: a}]}}}, \
                 {at: 5m50s, do: shutdown, grace: 5m}]";
    assert!(
        Run::of(&format!("timeline: {steps}"), POD).times(What::PoweredOff, None)[1] > 350.0 + 25.0
    );
}
