//! Fixes written as rules.

use serde_json::Value;
use volsim::internal::scenario::{Overrides, Scenario};
use volsim::internal::simulation::{Mode, run};
use volsim::{FindingKind, Options};

/// Between them these reach every decision.
const SCENARIOS: [&str; 8] = [
    "restart-before-unstage",
    "failed-detach-completes",
    "force-detach-healthy-node",
    "stage-outlasts-its-pod",
    "backoff-outlasts-attach",
    "shutdown-waits-for-unstage",
    "slots-taken-by-others",
    "kubelet-down-two-writers",
];
const IMPATIENT: &str =
    r#"inUse && !nodeReady && wantedElsewhere && waited > duration("90s") ? "force" : upstream"#;

fn volsim(arguments: &[&str], stdin: &str) -> (i32, String, String) {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_volsim"));
    let output = command.args(arguments).write_stdin(stdin).output().unwrap();
    let [out, errors] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, errors)
}

fn decisions() -> Vec<Value> {
    let listed: Value =
        serde_json::from_str(&volsim(&["rules", "--format", "json"], "").1).unwrap();
    listed["rules"].as_array().unwrap().clone()
}

fn digest(scenario: &str, rules: &[(String, String)], poll: bool) -> String {
    let overrides = Overrides {
        rules: rules.to_vec(),
        duration: Some("12m".parse().unwrap()),
        ..Overrides::default()
    };
    let plan = Scenario::load(&[scenario])
        .unwrap()
        .resolve("base", &overrides)
        .unwrap()
        .plan;
    run(&plan, Mode { seed: 1, poll }, &mut ())
        .digest()
        .to_string()
}

#[test]
fn rules_that_keep_upstreams_answers_change_nothing() {
    let keep = |decision: &Value| {
        (
            decision["name"].as_str().unwrap().to_owned(),
            "upstream".to_owned(),
        )
    };
    let all: Vec<_> = decisions().iter().map(keep).collect();
    for scenario in SCENARIOS {
        assert_eq!(
            digest(scenario, &all, false),
            digest(scenario, &[], false),
            "{scenario}"
        );
    }
}

#[test]
fn every_decision_can_be_overruled_and_polling_agrees() {
    let plain = SCENARIOS.map(|scenario| digest(scenario, &[], false));
    for decision in decisions() {
        let name = decision["name"].as_str().unwrap();
        let has_clock = decision["variables"]
            .as_array()
            .unwrap()
            .iter()
            .any(|own| own["name"] == "waited");
        let when = if has_clock {
            r#"waited < duration("7s")"#
        } else {
            r#"now < duration("9m")"#
        };
        let words = decision["answers"].as_array().cloned().unwrap_or_default();
        let mut answers: Vec<_> = words.iter().map(Value::to_string).collect();
        answers.extend(words.is_empty().then(|| r#"duration("7s")"#.to_owned()));
        let mut has_changed = false;
        for answer in answers {
            let rule = [(name.to_owned(), format!("{when} ? {answer} : upstream"))];
            let mut changed = SCENARIOS
                .iter()
                .zip(&plain)
                .filter(|&(scenario, plain)| digest(scenario, &rule, false) != *plain);
            if let Some((scenario, _)) = changed.next() {
                assert_eq!(
                    digest(scenario, &rule, false),
                    digest(scenario, &rule, true),
                    "{scenario}: {rule:?}"
                );
                has_changed = true;
            }
        }
        assert!(has_changed, "no answer of `{name}` changes any run");
    }
}

#[test]
fn a_rule_that_reads_a_clock_acts_on_time_and_is_named() {
    let options = Options::new()
        .variant("force-delete")
        .rule("detach", IMPATIENT);
    let model = volsim::Scenario::load("dead-node-statefulset")
        .unwrap()
        .model(&options)
        .unwrap();
    let mut times = Vec::new();
    model.run_with(1, |record| {
        if matches!(
            (record.what(), record.outcome()),
            ("DetachHeld", _) | ("DetachVolume", Some("started"))
        ) {
            times.push(record.at().as_secs_f64());
        }
    });
    assert!(
        (89.9..90.3).contains(&(times[times.len() - 1] - times[0])),
        "{times:?}"
    );
    assert!(model.explain(1).contains("the rule `detach`"));
}

#[test]
fn a_rule_travels_in_a_trace_and_in_what_a_search_writes() {
    let rule = format!("detach={IMPATIENT}");
    let (_, trace, _) = volsim(
        &[
            "run",
            "kubelet-down-two-writers",
            "--rule",
            &rule,
            "--trace",
            "-",
            "--format",
            "log",
        ],
        "",
    );
    let trace: String = trace
        .lines()
        .filter(|line| line.starts_with('{'))
        .map(|line| format!("{line}\n"))
        .collect();
    assert!(trace.contains("Overruled"));
    assert!(volsim(&["replay", "-"], &trace).1.starts_with("identical"));

    let reckless = Options::new().rule("detach", r#""force""#);
    let model = volsim::Scenario::load("healthy-statefulset")
        .unwrap()
        .model(&reckless)
        .unwrap();
    let failure = volsim::Search::new(&model)
        .faults("force-deletes,slow-calls")
        .explore(1..=100)
        .unwrap()
        .failures()
        .remove(0);
    let again = volsim::Scenario::parse(&failure.scenario)
        .unwrap()
        .model(&Options::new())
        .unwrap()
        .run(failure.seed);
    assert!(
        again
            .findings
            .iter()
            .any(|finding| finding.kind == failure.kinds[0])
    );
    assert!(
        failure.kinds.contains(&FindingKind::DetachedWhileMounted)
            && failure.scenario.contains("rules:")
    );
}

#[test]
fn a_wrong_rule_is_refused_with_its_line_and_the_variables_on_offer() {
    let file = "apiVersion: volsim/v1\nkind: Scenario\nspec:\n  rules:\n    detach: 'inuse ? \"wait\" : upstream'\n";
    let (code, _, errors) = volsim(&["run", "-"], file);
    assert!(
        code == 2 && errors.contains("<stdin>:5") && errors.contains("wantedElsewhere"),
        "{errors}"
    );
}
