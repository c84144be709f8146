//! Files that are damaged, huge or hostile.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::*;

#[test]
fn an_error_shows_its_line_and_the_remedy() {
    let error = try_resolve(&SAMPLE.replace("duration:", "duraton:"))
        .unwrap_err()
        .to_string();
    assert_eq!(
        error,
        "test.yaml:6:3: unknown field `duraton`; did you mean `duration`?\n  |\n6 |   duraton: 20m\n  |   ^^^^^^^"
    );
}

#[test]
fn malformed_files_name_the_cause() {
    let web = pod("");
    for (text, reason) in [
        (String::new(), "nothing to run"),
        ("a:\u{a0}1\nb: 2".to_owned(), "no-break spaces"),
        (web.replace("Pod", "' Pod'"), "did you mean `Pod`"),
        ("just words".to_owned(), "no Kubernetes object"),
        (
            "kind: Pod\nmetadata:\n  name: {{ .Release.Name }}\n".to_owned(),
            "helm template",
        ),
        (
            "kind: Pod\nkind: Pod\n".to_owned(),
            "`---` between documents",
        ),
        (format!("{web}\n\0\n---\n{web}"), "NUL"),
        (file("", &[&web, &web]), "pod/web is also at test.yaml:3"),
        (file("", &[&file("", &[])]), "second Scenario"),
        (file("", &[]).replace("/v1", "/v2"), "volsim/v1"),
        (
            file("nodes: [{name: a, symlinks: {/a: /b/c, /b: /a}}]", &[]),
            "loop",
        ),
        (
            file("nodes: [{name: a-1}, {name: a, count: 2}]", &[]),
            "two nodes named `a-1`",
        ),
        (
            file("nodes: [{name: \"a\\e[2J\"}]", &[]),
            "`a\\u{1b}[2J` is not a valid name",
        ),
        (file("duration: 0s", &[]), "above 0s"),
    ] {
        assert_refused(&text, reason);
    }
}

#[test]
fn what_is_over_a_limit_is_refused() {
    let laughs: String = (1..30)
        .map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1))
        .collect();
    let nested: String = (1..200)
        .map(|level| format!("a{level}: &a{level} [*a{}]\n", level - 1))
        .collect();
    let many = |name| {
        format!(
            "{{kind: Deployment, metadata: {{name: {name}}}, spec: {{replicas: 600000, template: {{spec: {{}}}}}}}}"
        )
    };
    for text in [
        format!("a0: &a0 x\n{laughs}"),
        format!("a0: &a0 x\n{nested}"),
        "[".repeat(100_000),
        "- ".repeat(100_000),
        file("nodes: [{name: a, count: 4000000000}]", &[]),
        file(
            "nodes: [{name: a, count: 40000}, {name: b, count: 40000}]",
            &[],
        ),
        file("", &[&many("a"), &many("b")]),
        file(
            "timeline: [{at: 1s, every: 1ns, repeat: 99999999999, do: clearFaults}]",
            &[],
        ),
        file("duration: 100000h", &[]),
    ] {
        assert_refused(&text, "limit");
    }
}

#[test]
fn no_error_shows_a_secret_value() {
    for text in [
        "{kind: Secret, metadata: {name: a b}, stringData: {key: hunter2}}",
        "{kind: Secret, metadata: {name: a}, stringdat: {key: hunter2}}",
        "{kind: Secert, metadata: {name: a}, data: {key: hunter2}}",
        "kind: Secret\nmetadata: {name: a}\ndata:\n  key: [hunter2]\n",
        "kind: Secret\nmetadata: {name: a}\ndata:\n  key: \"hunter2\n",
        "kind: Secret\nmetadata: {name: a}\ndata:\n  key: *hunter2\n",
        "kind: Secret\nmetadata: {name: a}\ndata:\n  key: !hunter2\n",
        "kind: Secret\nmetadata: {name: a}\ndata:\n  key: !hunter2!x\n",
        "kind: Secret\nmetadata: {name: a}\ndata: {key: hunter2, key: hunter2}\n",
        "kind: Secret\nmetadata: {name: a}\ndata:\n  key=hunter2\n",
        "kind: Secret\nmetadata: {name: a}\ndata: {key:hunter2}\n",
        "kind: Secret\nmetadata: {name: a}\ndata:\n  key: |\n    ---\n    kind: x\n   hunter2: [\n",
        "password: hunter2: x\n",
    ] {
        let error = try_resolve(text).unwrap_err().to_string();
        assert!(!error.contains("hunter2"), "{error}");
    }
}

/// A sample with a few of its bytes or words replaced, mostly by ones that mean something to a reader.
fn mutated() -> impl Strategy<Value = String> {
    let bytes = select(
        &[
            "", " ", "\n", "\t", ":", "-", "{", "}", "[", "]", ",", "\"", "&a ", "*a", "#", "|",
            "!", "é", "---\n", "? ", "\\",
        ][..],
    );
    let words = select(
        &[
            "",
            "null",
            "[]",
            "{}",
            "[x]",
            "{x: y}",
            "0",
            "-1",
            "99999999999999999999",
            "'*'",
            "''",
            "..",
            "/",
            "é",
            "true",
            "1..",
            "${",
        ][..],
    );
    let edit = (
        any::<Index>(),
        prop_oneof![1 => bytes.prop_map(|text| (false, text)), 3 => words.prop_map(|text| (true, text))],
    );
    (
        select(&[SAMPLE, SAMPLE, CHART][..]),
        prop::collection::vec(edit, 1..3),
    )
        .prop_map(|(sample, edits)| {
            let mut text = sample.to_owned();
            for (at, (is_value, new)) in edits {
                let values: Vec<_> = text.match_indices(": ").map(|(at, _)| at + 2).collect();
                let start = if is_value {
                    *at.get(&values)
                } else {
                    text.floor_char_boundary(at.index(text.len()))
                };
                let length = if is_value {
                    text[start..].find([',', '}', '\n']).unwrap_or(0)
                } else {
                    1
                };
                text.replace_range(start..text.ceil_char_boundary(start + length), new);
            }
            text
        })
}

proptest! {
    #![proptest_config(crate::testing::seeded(1500))]

    #[test]
    fn a_mutated_file_is_refused_by_name_or_reads_back_the_same(text in mutated()) {
        match try_resolve(&text) {
            Ok(resolved) => prop_assert!(contents(&resolve(&resolved.to_draft().to_yaml())) == contents(&resolved)),
            Err(error) => prop_assert!(["test.yaml:", "<drill>:"].iter().any(|name| error.to_string().starts_with(name)), "{error}"),
        }
    }

    #[test]
    fn releases_and_ranges_print_as_they_read(text in "v?[01.]{0,3}[0-9.sm+-]{0,6}") {
        if let Ok(release) = text.parse::<crate::model::settings::Release>() {
            prop_assert_eq!(release.to_string().parse(), Ok(release));
        }
        if let Ok(bounds) = text.parse::<bounds::Bounds<u64>>() {
            prop_assert!(bounds.min.or(bounds.max).is_some_and(|end| bounds.contains(end)));
        }
    }
}
