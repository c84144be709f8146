//! Judging runs, on records and pods made by hand.

use super::*;
use crate::engine::{Span, Time};
use crate::model::record::{Catalog, FindingKind, Record, Sink, Source, Subject, What};
use crate::scenario::expect::Expect;

fn at(seconds: u64) -> Time {
    Time::START + Span::from_secs(seconds)
}

/// A run that attaches at 10s and mounts at 5s, 20s and 30s. `web` came, went and came again.
fn verdict(expect: &Expect, findings: &[FindingKind]) -> Verdict {
    let mut tally = expect.tally();
    for (seconds, what) in [
        (5, What::MountVolume),
        (10, What::AttachVolume),
        (20, What::MountVolume),
        (30, What::MountVolume),
    ] {
        tally.accept(
            &Record {
                at: at(seconds),
                ..Record::new(Source::Kubelet, what, Subject::default())
            },
            &Catalog::default(),
        );
    }
    let web = PodFacts {
        name: "web",
        namespace: "default",
        node: Some("node-a"),
        ..PodFacts::default()
    };
    let pods = [
        PodFacts {
            status: "Gone",
            gone: Some(at(60)),
            ..web
        },
        PodFacts {
            status: "Running",
            running: Some(at(70)),
            restarts: 2,
            ..web
        },
    ];
    tally.judge(&pods, findings.iter().copied())
}

fn expect(fields: &str) -> Expect {
    resolve(&file(&format!("expect: {{{fields}}}"), &[&pod("")])).expect
}

#[test]
fn expectations_that_hold_say_nothing() {
    for fields in [
        "pods: [{name: web, node: node-*}, {name: w*, count: 1, status: Gone}, {name: web, count: 0, status: Pending}]",
        "pods: [{name: web, nth: 2, running: 1m..2m, gone: never, restarts: 1..}]",
        "records: [{what: MountVolume, count: 3, first: 5s, last: 25s..}, {what: DetachVolume, count: 0}]",
        "records: [{what: MountVolume, from: 6s, until: 20s, count: 1}]",
        "records: [{what: MountVolume, after: {what: AttachVolume}, within: 15s, count: 2}]",
    ] {
        assert_eq!(verdict(&expect(fields), &[]).unmet, [""; 0], "{fields}");
    }
}

#[test]
fn each_miss_says_what_was_expected_and_what_happened() {
    for (fields, message) in [
        (
            "findings: [RetryLoop]",
            "expected RetryLoop, which was not found",
        ),
        (
            "pods: [{name: web, status: Running}]",
            "pod web is Gone, expected Running",
        ),
        (
            "pods: [{name: web, nth: 3}]",
            "expected at least 3 pods named web, but there were 2",
        ),
        (
            "pods: [{name: web, nth: 1, gone: never}]",
            "pod web was gone at 1m0s, expected never",
        ),
        (
            "pods: [{name: web, nth: 1, running: ..5s}]",
            "pod web was never running, expected at 5s or less",
        ),
        (
            "records: [{what: DetachVolume}]",
            "expected 1 or more records like {what: DetachVolume}, but there were 0",
        ),
        (
            "records: [{what: MountVolume, last: ..20s}]",
            "the last record like {what: MountVolume} came at 30s, expected 20s or less",
        ),
        (
            "records: [{what: MountVolume, after: {what: AttachVolume}, within: 1s..2s}]",
            "the first record like {what: MountVolume} came after a delay of 10s, expected 1s..2s",
        ),
        (
            "records: [{what: MountVolume, after: {what: DetachVolume}, count: 0}]",
            "no record matched {what: DetachVolume}, which `after` asks for",
        ),
    ] {
        assert_eq!(
            verdict(&expect(fields), &[]).unmet,
            [format!("test.yaml:1: {message}")]
        );
    }
    assert_eq!(
        verdict(&expect(""), &[FindingKind::TwoWriters]).unmet,
        ["test.yaml:1: found TwoWriters, which is not expected"]
    );
}

#[test]
fn sometimes_needs_one_seed() {
    let expect = expect("sometimes: [RetryLoop], records: [{what: DetachVolume, sometimes: true}]");
    let (clean, looping) = (
        verdict(&expect, &[]),
        verdict(&expect, &[FindingKind::RetryLoop]),
    );
    assert!(clean.unmet.is_empty() && looping.unmet.is_empty());
    assert_eq!(expect.never_met([&clean, &clean]).len(), 2);
    let left = expect.never_met([&clean, &looping, &clean]);
    assert!(
        matches!(&left[..], [only] if only.contains("held on no seed") && only.contains("DetachVolume")),
        "{left:?}"
    );
}

#[test]
fn an_expectation_about_nothing_is_refused() {
    assert_refused(
        &file("expect: {records: [{pod: wbe, count: 0}]}", &[&pod("")]),
        "did you mean `web`",
    );
}
