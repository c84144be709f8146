//! `check`.

use super::{APP, old_pod, scenario, volsim};

fn expecting(expect: &str) -> String {
    scenario(
        &format!("duration: 2m, nodes: [{{name: a}}],\n  expect: {expect}"),
        &old_pod(),
    )
}

#[test]
fn without_arguments_it_checks_every_incident() {
    let output = volsim("check --seeds 1 --variant manual-umount", "");
    output.says(
        0,
        &[
            "ok subpath-init-container/",
            "ok subpath-symlinked-root/",
            "passed, on 1 seed each",
        ],
    );
}

#[test]
fn an_unmet_expectation_has_its_place_and_its_command() {
    let output = volsim(
        "check - --seeds 3 --seed 5 --kernel rhel7",
        &expecting("{pods: [{name: old, running: 0s..1s}]}"),
    );
    output.says(
        1,
        &[
            "<stdin>:2: pod old was running at",
            "(on 3 of 3 seeds)",
            "volsim run - --seed 5 --kernel rhel7",
        ],
    );
}

#[test]
fn a_sometimes_must_hold_on_one_seed() {
    volsim("check - --seeds 2", &expecting("{sometimes: [TwoWriters]}"))
        .says(1, &["held on no seed"]);
}

#[test]
fn a_drill_fails_in_the_same_way_on_any_number_of_threads() {
    let [one, three] = [1, 3].map(|jobs| {
        volsim(
            &format!("check - --seeds 9 --format json --jobs {jobs}"),
            APP,
        )
    });
    assert_eq!((one.code, &one.stdout), (1, &three.stdout));
    let results = one.json()["results"].as_array().unwrap().clone();
    let failed: Vec<_> = results
        .iter()
        .filter(|result| result["passed"] == false)
        .collect();
    assert_eq!(
        failed
            .iter()
            .map(|result| &result["variant"])
            .collect::<Vec<_>>(),
        ["rolling-restart", "base"]
    );
    let command = failed[0]["unmet"][0]["command"].as_str().unwrap();
    volsim(command.trim_start_matches("volsim "), APP).says(0, &["StuckStarting"]);
}

#[test]
fn bad_usage_is_refused_before_anything_runs() {
    for arguments in [
        "--seeds 0",
        "--jobs 0",
        "--variant nowhere",
        "nested-configmap missing.yaml",
    ] {
        assert_eq!(
            volsim(&format!("check {arguments}"), "")
                .says(2, &["error"])
                .stdout,
            ""
        );
    }
}
