//! However the seeds are divided, the report is the same.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
use volsim::internal::report::{compare as report, html};
use volsim::internal::study::shard::{Shard, merge};

use crate::{HANDOVER, assert_refused, stdout, volsim};

const FORMATS: [&str; 5] = ["text", "json", "csv", "markdown", "html"];
const STUDY: &str = "compare @ --seeds 11 --seed 5 --sensitivity";

static SHARDS: LazyLock<[String; 2]> = LazyLock::new(|| [0, 1].map(|index| shard(index, "")));

fn shard(index: u32, more: &str) -> String {
    stdout(&mut volsim(&format!(
        "compare @ --variant partition --seeds 4 --shard {index}/2{more}"
    )))
}

#[test]
fn every_format_is_the_same_for_any_jobs_and_for_merged_shards() {
    // With more shards than seeds, some are empty.
    let shards = [3, 13].map(|count| {
        let flag = if count == 3 { "/3" } else { "13" };
        let shard = |index: u32| {
            stdout(
                volsim(&format!("{STUDY} --shard {flag}"))
                    .env("JOB_COMPLETION_INDEX", index.to_string()),
            )
        };
        (0..count).rev().map(shard).collect::<String>()
    });
    for format in FORMATS {
        let whole = stdout(&mut volsim(&format!("{STUDY} --format {format} --jobs 1")));
        assert!(whole.contains("surviv"), "{format}");
        assert_eq!(
            stdout(&mut volsim(&format!("{STUDY} --format {format} --jobs 5"))),
            whole
        );
        for shards in &shards {
            assert_eq!(
                stdout(volsim(&format!("merge - --format {format}")).write_stdin(shards.clone())),
                whole
            );
        }
    }
}

#[test]
fn shards_go_to_files_and_come_from_logs() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second, page] =
        ["0.json", "1.log", "page.html"].map(|name| folder.path().join(name));
    volsim("compare @ --variant partition --seeds 4 --shard 0/2 --out")
        .arg(&first)
        .assert()
        .success()
        .stdout("");
    std::fs::write(&second, format!("warning: from stderr\n{}", SHARDS[1])).unwrap();
    let text = stdout(
        volsim("merge")
            .args([&first, &second])
            .arg("--report")
            .arg(&page),
    );
    assert!(text.starts_with("handover: 4 seeds"));
    assert!(
        std::fs::read_to_string(page)
            .unwrap()
            .contains("Latency against risk")
    );
}

#[test]
fn shards_of_an_earlier_model_still_merge() {
    let aged = SHARDS.each_ref().map(|line| {
        Shard {
            model_version: "1".to_owned(),
            ..Shard::from_line(line.trim_end()).unwrap()
        }
        .to_line()
    });
    let merged = |shards: &[String; 2]| stdout(volsim("merge -").write_stdin(shards.concat()));
    assert_eq!(merged(&aged), merged(&SHARDS));
}

#[test]
fn merge_refuses_what_is_not_one_whole_study() {
    let [first, second] = &*SHARDS;
    let aged = Shard {
        model_version: "old".to_owned(),
        ..Shard::from_line(second.trim_end()).unwrap()
    };
    let edited = std::fs::read_to_string(HANDOVER)
        .unwrap()
        .replace("for: 5m..12m", "for: 5m..13m");
    let edited =
        stdout(volsim("compare - --variant partition --seeds 4 --shard 1/2").write_stdin(edited));
    for (other, reason) in [
        (String::new(), "missing 1 of 2 shards: 1/2"),
        (
            format!("{second}{second}"),
            "-:3: shard 1/2 is repeated from -:2",
        ),
        (second[..second.len() / 2].to_owned(), "cut off or damaged"),
        (
            second.replacen("\"findings\":", "\"findings\":1", 1),
            "cut off or damaged",
        ),
        (shard(1, " --seed 9"), "of the seeds 9 to 12, not 1 to 4"),
        (shard(1, " --set backoff.cap=1s"), "other flags"),
        (
            shard(1, " --baseline partition"),
            "other variants or baselines",
        ),
        (shard(1, " --sensitivity"), "--sensitivity"),
        (edited, "another version of the files"),
        (
            stdout(&mut volsim("compare node-removal --seeds 4 --shard 1/2")),
            "of the scenario node-removal",
        ),
        (aged.to_line(), "model version old"),
        ("{}".to_owned(), "this is no shard"),
    ] {
        assert_refused(
            volsim("merge -").write_stdin(format!("{first}{other}")),
            reason,
        );
    }
}

fn numbers(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(numbers).collect(),
        Value::Number(_) => vec![value],
        _ => Vec::new(),
    }
}

proptest! {
    #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_shard_with_any_byte_changed_is_refused(at: prop::sample::Index, flip in 1..=255_u8) {
        let mut bytes = SHARDS[0].trim_end().as_bytes().to_vec();
        *at.get_mut(&mut bytes) ^= flip;
        prop_assert!(Shard::from_line(&String::from_utf8_lossy(&bytes)).is_err());
    }

    /// The checksum is made anew, so that the numbers reach the statistics and the plots.
    #[test]
    fn a_shard_with_other_numbers_is_refused_or_reported(
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(vec![0, 1, 7, u32::MAX.into(), u64::MAX])), 1..6),
    ) {
        let [mut first, second] = SHARDS.each_ref().map(|line| Shard::from_line(line.trim_end()).unwrap());
        let mut value = serde_json::to_value(&first).unwrap();
        for (at, number) in edits {
            **at.get_mut(&mut numbers(&mut value)) = number.into();
        }
        first = serde_json::from_value(value).unwrap_or(first);

        let merged = Shard::from_line(first.to_line().trim_end())
            .and_then(|first| merge(vec![("a".into(), first), ("b".into(), second)]));
        if let Ok(comparison) = merged {
            for render in [report::text, report::json, report::csv, report::markdown] {
                prop_assert!(render(&comparison).contains("partition"));
            }
            html::compare::write(&comparison, &mut Vec::new()).unwrap();
        }
    }
}
