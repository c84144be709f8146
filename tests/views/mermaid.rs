use super::{CROWD, DEAD_NODE, assert_has, run};

#[test]
fn a_hand_off_is_told_in_order() {
    let diagram = run("- --format mermaid", DEAD_NODE).replace("<br/>", " ");
    let story = [
        "NodePublishVolume data for old",
        "partition node-a",
        "forces the detach of data from node-a",
        "ControllerPublishVolume data on node-b",
        "new is Running",
        "Finding DetachedWhileMounted",
    ];
    assert_has(&diagram, &story);
    assert!(
        story.map(|part| diagram.find(part)).is_sorted(),
        "{diagram}"
    );
}

#[test]
fn retries_fold_into_one_loop() {
    let diagram = run("subpath-symlinked-root --format mermaid --duration 4h", "");
    assert_eq!(
        diagram.matches("UnmountVolume config").count(),
        1,
        "{diagram}"
    );
    let count = diagram
        .lines()
        .find_map(|line| line.trim().strip_prefix("loop ")?.split(' ').next())
        .unwrap();
    assert!(count.parse::<u32>().unwrap() > 100, "{diagram}");
}

#[test]
fn a_large_run_keeps_to_the_pod_in_trouble() {
    let diagram = run("- --format mermaid", CROWD);
    assert!(diagram.len() < 50_000);
    assert_has(&diagram, &["data-db-217", "Left out: "]);
}
