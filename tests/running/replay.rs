//! Traces, and `replay`.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
use volsim::internal::report::replay::Replay;

use super::{APP, volsim};

const FROZEN_SCENARIO: &str = include_str!("frozen/format-1.yaml");
const FROZEN_TRACE: &str = include_str!("frozen/format-1.jsonl");

/// The trace, and the run's JSON.
fn traced(arguments: &str, stdin: &str) -> (String, Value) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let output = volsim(
        &format!(
            "run {arguments} --format json --trace {}",
            file.path().display()
        ),
        stdin,
    );
    (std::fs::read_to_string(file.path()).unwrap(), output.json())
}

#[test]
fn a_trace_alone_replays_its_variant_flags_and_seed() {
    let incident = "ebs-volume-in-use --seed 4 --set backoff.cap=7s --duration 12m";
    for (arguments, stdin) in [
        (incident, ""),
        ("nested-configmap --kernel modern", ""),
        ("-", APP),
        ("- --variant drain", APP),
    ] {
        let (trace, run) = traced(arguments, stdin);
        volsim("replay -", &trace).says(0, &["identical", run["digest"].as_str().unwrap()]);
    }
}

#[test]
fn records_count_from_one_and_follow_their_causes() {
    let (trace, run) = traced("-", FROZEN_SCENARIO);
    let records: Vec<Value> = trace
        .lines()
        .skip(1)
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(run["metrics"]["records"], records.len());
    let header: Value = serde_json::from_str(trace.lines().next().unwrap()).unwrap();
    assert_eq!(header["records"], records.len());
    for (id, record) in (1..).zip(&records) {
        assert!(
            record["id"] == id && record["cause"].as_u64().is_none_or(|cause| cause < id),
            "{record}"
        );
    }
    let detach = records
        .iter()
        .find(|record| record["what"] == "DetachVolume")
        .unwrap();
    assert_eq!(
        (&detach["forced"], &detach["volume"]),
        (&false.into(), &"data".into())
    );
}

#[test]
fn an_edit_shows_as_the_first_record_that_differs() {
    let (trace, _) = traced("-", FROZEN_SCENARIO);
    let edited = trace.replacen("\"what\":\"PodRunning\"", "\"what\":\"PodGone\"", 1);
    volsim("replay -", &edited).says(
        1,
        &[
            "differs in what",
            "model version is the same",
            "were edited",
        ],
    );
    let older = edited.replacen("\"modelVersion\":", "\"modelVersion\":99", 1);
    volsim("replay -", &older).says(1, &["model version changed from 99"]);
    let mut lines: Vec<_> = trace.lines().collect();
    lines.remove(3);
    volsim("replay -", &lines.join("\n")).says(1, &["record 3 differs"]);
    volsim("replay -", &format!("{trace}{}\n", lines[1])).says(1, &["(it has ended)"]);
    volsim(
        "replay -",
        &format!("\u{feff}{}\r\n", trace.replace('\n', "\r\n")),
    )
    .says(0, &["identical"]);
}

#[test]
fn what_is_no_whole_trace_is_refused() {
    let (trace, _) = traced("-", FROZEN_SCENARIO);
    let whole_lines = trace.lines().take(9).collect::<Vec<_>>().join("\n");
    for (input, message) in [
        (&trace[..trace.len() - 20], "truncated"),
        (&trace[..100], "<stdin>:1: the trace is truncated"),
        (&whole_lines, "ends after record 8 of"),
        (
            &trace.replacen("\"formatVersion\":1", "\"formatVersion\":2", 1),
            "upgrade volsim",
        ),
        (FROZEN_SCENARIO, "this is no trace"),
        ("", "empty"),
    ] {
        volsim("replay -", input).says(2, &[message]);
    }
}

#[test]
fn secret_values_reach_no_output() {
    let (trace, run) = traced("-", FROZEN_SCENARIO);
    let all = [
        trace,
        run.to_string(),
        volsim("run - --verbose", FROZEN_SCENARIO).stdout,
    ]
    .concat();
    assert!(all.contains("password"));
    for value in ["hunter2", "aHVudGVyMg", "swordfish"] {
        assert!(
            FROZEN_SCENARIO.contains(value) && !all.contains(value),
            "{value}"
        );
    }
}

/// The model may change, so the replay need not be identical.
#[test]
fn files_of_format_1_are_still_read_whole() {
    let replay = Replay::new(FROZEN_TRACE.as_bytes()).unwrap();
    assert_eq!(
        replay.header.records as usize,
        FROZEN_TRACE.lines().count() - 1
    );
    assert_eq!(
        (replay.scenario.as_str(), replay.header.seed),
        ("format-1", 3)
    );
    volsim("check - --seeds 1", FROZEN_SCENARIO).says(0, &["2 variants passed"]);
}

/// That run meets nothing that has been corrected since.
#[test]
fn a_trace_from_before_the_waiting_records_replays_identically() {
    let replay = Replay::new(FROZEN_TRACE.as_bytes()).unwrap();
    assert_eq!(replay.header.model_version, 1);
    assert_eq!(replay.difference, None);
    assert!(replay.is_identical());
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_mutated_trace_never_panics_and_a_cut_one_is_refused(
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(b"09-{}[]\",:\n a\xff".to_vec())), 1..4),
        end in 0..FROZEN_TRACE.len() - 2,
    ) {
        let mut bytes = FROZEN_TRACE.as_bytes().to_vec();
        edits.iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
        if let Err(error) = Replay::new(&bytes[..]) {
            prop_assert!(error.line >= 1 && !error.message.is_empty());
        }
        prop_assert!(Replay::new(&FROZEN_TRACE.as_bytes()[..end]).is_err());
    }
}

#[test]
fn the_manual_lists_every_kind_of_record() {
    use volsim::internal::model::record::{FindingKind, Source, What};
    let names = What::ALL
        .iter()
        .map(|what| what.name())
        .chain(Source::ALL.iter().map(|source| source.name()));
    for name in names.chain(FindingKind::ALL.iter().map(|kind| kind.name())) {
        assert!(
            include_str!("../../docs/output.md").contains(&format!("`{name}`")),
            "docs/output.md lacks {name}"
        );
    }
}

#[test]
fn a_trace_has_no_environment_and_still_replays_a_change_of_it() {
    let deployment = |password: &str| {
        format!(
            "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: web}}, spec: {{template: {{spec: {{containers: \
             [{{name: app, image: app, env: [{{name: KEY, value: {password}}}], args: [--key=hunter]}}]}}}}}}}}"
        )
    };
    let timeline = format!(
        "timeline: [{{at: 1m, do: apply, manifest: {}}}]",
        deployment("hunter3")
    );
    let (trace, run) = traced("-", &super::scenario(&timeline, &deployment("hunter2")));
    assert!(!trace.contains("hunter"));
    assert_eq!(run["pods"][0]["status"], "Gone");
    volsim("replay -", &trace).says(0, &["identical"]);
}
