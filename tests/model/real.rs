//! What real clusters did on schedules that the model was not built on, and more of each kind.

use std::process::Command;

use volsim::internal::ids::NodeId;
use volsim::internal::model::record::{Failure, Outcome, Source, What};
use volsim::internal::simulation::{self, Mode};

use super::{POD, Run, STATEFUL_SET};

/// A pod whose container takes this long over its stop signal. Its grace period is 30 s.
fn slow_to_stop(takes: &str) -> String {
    let metadata = format!("{{name: web, annotations: {{volsim/stop-time: {takes}}}}}");
    POD.replace("{name: web}", &metadata)
}

fn exit_time(release: &str, timeline: &str, pod: &str) -> f64 {
    let spec = format!("duration: 4m, kubernetes: '{release}', timeline: [{timeline}]");
    let [exit] = Run::of(&spec, pod).times(What::ContainerExited, None)[..] else {
        panic!("the container exits once");
    };
    exit
}

#[test]
fn each_measured_case_meets_its_expectations() {
    let folders = ["tests/model/real", "experiments/conformance/causes"]
        .map(|folder| format!("{}/{folder}", env!("CARGO_MANIFEST_DIR")));
    let entries = folders
        .iter()
        .flat_map(|folder| std::fs::read_dir(folder).unwrap());
    let files: Vec<_> = entries
        .map(|entry| entry.unwrap().path())
        .filter(|file| file.extension().unwrap() == "yaml")
        .collect();
    assert!(!files.is_empty());
    for file in files {
        let output = Command::new(env!("CARGO_BIN_EXE_volsim"))
            .args(["check", "--seeds", "50"])
            .arg(file)
            .output()
            .unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success(), "{text}");
    }
}

#[test]
fn a_stopped_plugin_is_deregistered_and_a_crashed_one_is_not() {
    let last_error = |crash: bool| {
        let timeline = format!(
            "{{at: 1m, do: stop, process: csi-node, node: node-a, crash: {crash}}}, \
             {{at: 70s, do: delete, object: pod/web}}"
        );
        let run = Run::of(&format!("duration: 5m, timeline: [{timeline}]"), POD);
        let failed = run.records.iter().rfind(|record| {
            record.what == What::UnmountVolume && record.outcome == Some(Outcome::Failed)
        });
        failed.unwrap().error().unwrap().root().clone()
    };
    assert!(matches!(last_error(false), Failure::DriverMissing { .. }));
    assert!(matches!(
        last_error(true),
        Failure::DriverUnreachable { .. }
    ));
}

#[test]
fn whether_an_absent_plugin_makes_the_kubelet_forget_a_stage_depends_on_the_release() {
    let unstages = |release: &str, crash: bool| {
        let timeline = format!(
            "{{at: 0s, do: fault, call: NodeStageVolume, result: error, code: DeadlineExceeded, takesEffect: true}}, \
             {{at: 1m, do: restart, process: csi-node, node: node-a, downFor: 4m, crash: {crash}}}, \
             {{at: 4m, do: delete, object: pod/web}}"
        );
        let spec = format!("duration: 10m, kubernetes: '{release}', timeline: [{timeline}]");
        !Run::of(&spec, POD)
            .times(What::NodeUnstageVolume, Outcome::Ok)
            .is_empty()
    };
    assert!(!unstages("1.28.3", false) && unstages("1.28.4", false));
    assert!(!unstages("1.35", true) && unstages("1.36", true));
}

#[test]
fn a_plugin_that_comes_back_registers_again_within_two_passes() {
    for crash in [false, true] {
        let step = format!(
            "{{at: 1m, do: restart, process: csi-node, node: node-a, downFor: 10s, crash: {crash}}}"
        );
        let run = Run::of(&format!("duration: 2m, timeline: [{step}]"), POD);
        let [registered] = run.times(What::DriverRegistered, None)[..] else {
            panic!("it registers once");
        };
        // After a crash, the first pass is spent on the old socket.
        let pass = if crash { 71.0..72.0 } else { 70.0..71.0 };
        assert!(pass.contains(&registered), "{registered}");
    }
}

#[test]
fn a_stop_signal_outlives_the_kubelet_and_its_kill_does_not() {
    let timeline = "{at: 1m, do: delete, object: pod/web}, {at: 65s, do: stop, process: kubelet, node: node-a}";
    let exit = exit_time("1.34", timeline, &slow_to_stop("50s"));
    assert!((110.0..112.0).contains(&exit), "{exit}");
}

#[test]
fn the_next_kubelet_kills_what_the_last_was_stopping_for_a_pod_that_has_gone() {
    let timeline = "{at: 1m, do: delete, object: pod/web}, \
                    {at: 65s, do: restart, process: kubelet, node: node-a, downFor: 1m}, \
                    {at: 70s, do: delete, object: pod/web, force: true}";
    let exit = exit_time("1.34", timeline, &slow_to_stop("1h"));
    assert!((125.0..135.0).contains(&exit), "{exit}");
}

#[test]
fn a_force_delete_cuts_a_running_stop_short_only_before_workers_owned_it() {
    let timeline = "{at: 1m, do: delete, object: pod/web}, {at: 70s, do: delete, object: pod/web, force: true}";
    for (release, expected) in [
        ("1.20", 72.0..74.0),
        ("1.24", 90.0..92.0),
        ("1.34", 90.0..92.0),
    ] {
        let exit = exit_time(release, timeline, &slow_to_stop("1h"));
        assert!(expected.contains(&exit), "{release}: {exit}");
    }
}

#[test]
fn the_kubelet_binds_a_sub_path_before_the_runtime_does() {
    let pod = POD.replace("mountPath: /data", "mountPath: /data, subPath: logs");
    let until = |seconds: f64| {
        let spec = format!("duration: {seconds:.0}s, set: {{container.startTime: 20s}}");
        Run::of(&spec, &pod)
    };
    let began = until(60.0).times(What::StartContainer, Outcome::Started)[0];
    let host_mounts = |run: &Run| {
        assert!(run.times(What::StartContainer, Outcome::Ok).is_empty());
        let linux = &run.finished.cluster.machines[NodeId(0)].linux;
        linux.mount_count(linux.host())
    };
    assert_eq!(
        host_mounts(&until(began + 15.0)),
        host_mounts(&until(began + 5.0)) + 1
    );
}

#[test]
fn a_status_round_tries_five_times_before_it_waits_for_the_next() {
    let writes = |times: u32| {
        let fault =
            format!("{{at: 0s, do: fault, call: UpdateNodeStatus, result: error, times: {times}}}");
        let run = Run::of(&format!("duration: 1m, timeline: [{fault}]"), POD);
        let failed = run.times(What::NodeStatusUpdate, Outcome::Failed);
        let mut written = run.records.iter().filter(|record| {
            (record.what, record.outcome, record.source)
                == (What::NodeStatusUpdate, Some(Outcome::Ok), Source::Kubelet)
        });
        written.next().unwrap().at.seconds() - failed[0]
    };
    assert!(writes(4) < 0.1);
    assert!(writes(5) > 10.0);
}

#[test]
fn a_plugin_cannot_register_while_its_node_is_cut_off() {
    let timeline = "{at: 1m, do: partition, node: node-a, for: 30s}, {at: 65s, do: restart, process: csi-node, node: node-a}";
    let run = Run::of(&format!("duration: 2m, timeline: [{timeline}]"), POD);
    let [registered] = run.times(What::DriverRegistered, None)[..] else {
        panic!("the driver registers once");
    };
    assert!((90.0..93.0).contains(&registered), "{registered}");
}

#[test]
fn a_slow_stage_fails_once_its_device_has_left() {
    let timeline = "{at: 0s, do: fault, call: NodeStageVolume, result: slow, delay: 1m, times: 1}, {at: 30s, do: detachDisk, volume: data}";
    let run = Run::of(&format!("duration: 80s, timeline: [{timeline}]"), POD);
    assert!(run.times(What::NodeStageVolume, Outcome::Ok).is_empty());
    assert!(run.times(What::NodeStageVolume, Outcome::Failed)[0] > 60.0);
}

#[test]
fn the_seed_picks_which_volume_the_controller_attaches_first() {
    let set = STATEFUL_SET.replace(
        "replicas: 2",
        "replicas: 2\n  podManagementPolicy: Parallel",
    );
    let timeline = "{at: 0s, do: restart, process: controller, downFor: 10s}";
    let plan = super::resolve(&format!("duration: 20s, timeline: [{timeline}]"), &set).plan;
    let first = |seed| {
        let mut records = Vec::new();
        simulation::run(&plan, Mode { seed, poll: false }, &mut records);
        let attach = records
            .iter()
            .find(|record| record.what == What::AttachVolume);
        attach.unwrap().subject.volume.unwrap().name
    };
    assert!((2..20).any(|seed| first(seed) != first(1)));
}

#[test]
fn a_node_keeps_its_lease_while_writes_of_its_status_hang() {
    for result in ["result: timeout", "result: slow, delay: 3m"] {
        let fault = format!("{{at: 0s, do: fault, call: UpdateNodeStatus, {result}}}");
        let run = Run::of(&format!("duration: 5m, timeline: [{fault}]"), POD);
        assert_eq!(run.times(What::NodeNotReady, None), [0.0; 0], "{result}");
    }
}
