use super::{CROWD, DEAD_NODE, assert_has, attempt, run};

/// The age and the count of the one row that contains `part`.
fn row(table: &str, part: &str) -> (String, u32) {
    let rows: Vec<_> = table.lines().filter(|line| line.contains(part)).collect();
    assert_eq!(rows.len(), 1, "{table}");
    let cells: Vec<_> = rows[0].split_whitespace().collect();
    (cells[0].to_owned(), cells[4].parse().unwrap())
}

#[test]
fn identical_events_merge_into_the_count_of_the_report() {
    let table = run("ebs-volume-in-use --format events", "");
    let heading: Vec<_> = table.lines().next().unwrap().split_whitespace().collect();
    assert_eq!(
        heading,
        [
            "LAST", "SEEN", "TYPE", "REASON", "OBJECT", "COUNT", "MESSAGE"
        ]
    );
    assert!((48..=58).contains(&row(&table, "FailedMount").1), "{table}");
}

#[test]
fn the_spam_filter_holds_the_count_back() {
    let count = |is_on: bool| {
        let table = run(
            &format!("ebs-volume-in-use --format events --at 24m --set events.spamFilter={is_on}"),
            "",
        );
        row(&table, "FailedSync").1
    };
    assert!(count(true) < count(false));
}

#[test]
fn a_kubelet_that_is_cut_off_sends_no_events() {
    assert_has(
        &run("- --format log", DEAD_NODE),
        &["Unable to attach or mount volumes"],
    );
    let table = run("- --format events --at 5m", DEAD_NODE);
    assert_eq!(row(&table, "Multi-Attach error"), ("59s".into(), 1));
    assert!(!table.contains("FailedMount"), "{table}");
}

#[test]
fn events_expire_after_an_hour_and_that_is_said() {
    let output = attempt("- --format events --duration 65m", CROWD)
        .success()
        .get_output()
        .clone();
    let [table, warnings] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(
        table.contains("pod/db-217") && !table.contains("Started"),
        "{table}"
    );
    assert_has(&warnings, &["events expired,", "--at"]);
}
