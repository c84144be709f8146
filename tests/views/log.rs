use super::{DEAD_NODE, assert_has, run};

/// The text of each line after its klog header.
fn messages(log: &str) -> Vec<&str> {
    log.lines()
        .filter_map(|line| Some(line.split_once(".go:0] ")?.1))
        .collect()
}

#[track_caller]
fn assert_ends_with(lines: &[&str], starts: &[&str]) {
    for (line, start) in lines[lines.len() - starts.len()..].iter().zip(starts) {
        assert!(
            line.starts_with(start),
            "{line:?} does not start with {start:?}"
        );
    }
}

#[test]
fn each_failed_remount_has_the_five_lines_of_the_report() {
    let log = run("nested-configmap --format log", "");
    let lines = messages(&log);
    let ends: Vec<_> = (0..lines.len())
        .filter(|&index| lines[index].starts_with("Operation for"))
        .collect();
    assert!(ends.len() > 10);
    for end in ends {
        let five = [
            "MountVolume operation started for volume \"kubernetes.io/configmap/",
            "pod default/bridge volume common-config: error pruning old user-visible path component: remove /",
            "pod default/bridge volume common-config: error removing old visible symlinks: remove /",
            "Error writing payload to dir: remove /",
            r#"Operation for "\"kubernetes.io/configmap/"#,
        ];
        assert_ends_with(&lines[..=end], &five);
    }
    assert_has(
        &log,
        &[
            "\"). Volume is already mounted to pod",
            "UTC (durationBeforeRetry 2m0s). Error: MountVolume.SetUp",
        ],
    );
}

#[test]
fn a_containerized_kubelet_asks_findmnt() {
    let log = run("secret-teardown-busy --format log", "");
    let lines = messages(&log);
    let end = lines
        .iter()
        .rposition(|line| line.contains("with: rename"))
        .unwrap();
    let six = [
        "Tearing down volume ",
        "Determining mount medium of /var/lib/origin/",
        "findmnt command: nsenter [",
        "IsLikelyNotMountPoint findmnt output for path /",
        "IsLikelyNotMountPoint: /",
        "Operation for ",
    ];
    assert_ends_with(&lines[..=end], &six);
    assert_has(
        &log,
        &[
            "/certs: /sys:\n",
            "# step at 5m0s: delete pod/fluentd\n",
            "Reducing cpu to minimum\n",
        ],
    );
    assert_has(
        &run(
            "secret-teardown-busy --format log --set kubelet.findmntAnswer=",
            "",
        ),
        &["/certs: /:\n"],
    );
}

#[test]
fn the_failure_wrapper_follows_the_release() {
    let old = run("subpath-symlinked-root --format log", "");
    assert_has(
        &old,
        &[
            " m=+",
            r#"Error: "error cleaning subPath mounts for volume \"config\""#,
        ],
    );
    let modern = run(
        "- --format log --kubernetes 1.34",
        &failing("NodeStageVolume"),
    );
    assert_has(
        &modern,
        &[
            "Operation for \"{volumeName:kubernetes.io/csi/",
            " podName: nodeName:}\" failed.",
            "Error: MountVolume.MountDevice failed",
        ],
    );
}

#[test]
fn the_controller_has_lines_of_its_own() {
    let log = run("- --format log", DEAD_NODE);
    let forced = log
        .lines()
        .find(|line| line.contains("force detaching"))
        .unwrap();
    assert!(
        forced.starts_with("control-plane kube-controller-manager: I0101 00:10:00."),
        "{forced}"
    );
    let failed = run("- --format log", &failing("ControllerPublishVolume"));
    assert_has(
        &failed,
        &["(durationBeforeRetry 500ms). Error: AttachVolume.Attach failed for volume \"data\""],
    );
}

#[test]
fn a_kubelet_without_a_volume_manager_tears_down_orphans() {
    let log = run("ebs-volume-in-use --format log", "");
    assert_has(
        &log,
        &[
            "Unable to mount volumes for pod \"mysql-2_default(",
            "Error syncing pod ",
        ],
    );
    assert!(!log.contains("Operation for") && !log.contains("Orphaned volume"));
    let freed = DEAD_NODE.replace("do: partition", "do: cordon");
    assert_has(
        &run("- --format log --kubernetes 1.2", &freed),
        &["/data\" found, tearing down volume\n"],
    );
}

fn failing(call: &str) -> String {
    DEAD_NODE.replace(
        "{at: 2m, do: partition, node: node-a}",
        &format!("{{at: 0s, do: fault, call: {call}, result: error}}"),
    )
}
