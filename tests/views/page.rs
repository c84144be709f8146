use std::fs;

use super::{CROWD, DEAD_NODE, assert_has, browser, refusal, run};

pub fn report(words: &str, input: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.html");
    run(&format!("{words} --report {}", path.display()), input);
    fs::read_to_string(path).unwrap()
}

/// The markup of the one moment that is not hidden.
fn shown(page: &str) -> &str {
    let moments = page.split("<div class=\"moment\" ").skip(1);
    let shown: Vec<_> = moments
        .filter(|moment| !moment.split('>').next().unwrap().contains("hidden"))
        .collect();
    assert_eq!(shown.len(), 1);
    shown[0]
}

#[test]
fn without_scripts_the_page_shows_the_moment_asked_for_or_the_harm() {
    assert_has(
        shown(&report("- --at 7m", DEAD_NODE)),
        &["At 7m0s", "the detach is held"],
    );
    assert_has(
        shown(&report("-", DEAD_NODE)),
        &["DetachedWhileMounted", "(broken)"],
    );
}

#[test]
fn the_graph_marks_the_mount_that_blocks() {
    let page = report("secret-teardown-busy", "");
    assert_has(
        shown(&page),
        &[
            ">container monitor/agent</text>",
            ">blocks the operation</text>",
        ],
    );
    assert!(
        !shown(&report("secret-teardown-busy --variant modern-kernel", ""))
            .contains("blocks the operation")
    );
}

#[test]
fn long_and_large_runs_make_small_pages() {
    let (long, large) = (
        report("subpath-symlinked-root --duration 12h", ""),
        report("-", CROWD),
    );
    assert!(
        long.len() < 300_000 && large.len() < 1_500_000,
        "{} and {} bytes",
        long.len(),
        large.len()
    );
    assert_has(&large, &["data-db-217", "Left out: "]);
}

#[test]
fn a_run_that_was_cut_short_has_no_verdict() {
    let page = report("ebs-volume-in-use --set limits.events=50", "");
    assert!(page.contains("Cut short") && !page.contains("No findings"));
}

#[test]
fn a_report_that_cannot_be_written_is_an_error() {
    assert_has(
        &refusal("nested-configmap --report /no/such/folder/run.html"),
        &["cannot write"],
    );
}

#[test]
fn the_slider_and_the_timeline_choose_the_moment() {
    let probe = r#"
        const seen = () => document.querySelector(".moment:not([hidden]) .when").textContent;
        const input = document.querySelector("input"), picture = document.querySelector(".timeline svg");
        input.value = input.max;
        input.dispatchEvent(new Event("input"));
        document.body.dataset.slid = seen();
        const step = picture.querySelector(".step").getBoundingClientRect();
        picture.dispatchEvent(new MouseEvent("click", {clientX: step.x, clientY: step.y}));
        document.body.dataset.clicked = seen();"#;
    let Some(visit) = browser::visit(&report("-", DEAD_NODE), probe) else {
        return;
    };
    visit.assert_quiet();
    let parts = [
        r#"data-slid="At 20m0s: the end of the run""#,
        r#"data-clicked="At 2m0s: step: partition node-a""#,
    ];
    assert_has(&visit.dom, &parts);
}

#[test]
fn the_browser_notices_errors_and_requests() {
    // The address is the test's own, and the browser is set to fail before it connects.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/x.png", listener.local_addr().unwrap());
    let Some(visit) = browser::visit(&format!("<!DOCTYPE html><img src='{url}'>"), "missing()")
    else {
        return;
    };
    assert!(
        visit.console.concat().contains("missing is not defined"),
        "{:?}",
        visit.console
    );
    assert!(visit.requests.contains(&url), "{:?}", visit.requests);
}
