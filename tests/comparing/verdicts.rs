//! What a report makes of runs, most of them made up to tempt it.

use volsim::internal::model::record::FindingKind;
use volsim::internal::study::compare::{
    Comparison, Contender, Judgement, Options, Reading, Study, compare,
};
use volsim::internal::study::measure::{Measured, Wait, WaitKind};

use crate::resolved;

const SEEDS: u64 = 100;

/// A run whose pods waited this many seconds to start. A negative wait never finished.
fn starts(seconds: &[i64]) -> Measured {
    let wait = |seconds: &i64| Wait {
        kind: WaitKind::Start,
        finished: *seconds >= 0,
        began: 0,
        parts: [seconds.unsigned_abs() * 1_000_000_000, 0, 0, 0],
    };
    Measured {
        waits: seconds.iter().map(wait).collect(),
        ..Measured::default()
    }
}

fn report(baseline: impl Fn(u64) -> Measured, variant: impl Fn(u64) -> Measured) -> Comparison {
    let plan = resolved("base").plan;
    let contenders = ["a", "b"].map(|name| Contender::new(name, plan.clone()));
    let runs = vec![
        (0..SEEDS).map(baseline).collect(),
        (0..SEEDS).map(variant).collect(),
    ];
    Study::new(&contenders, 0..SEEDS, Options::default()).report(&runs)
}

fn reading(comparison: &Comparison) -> Reading {
    comparison.comparisons[0].time[&WaitKind::Start]
        .difference
        .reading
}

#[test]
fn a_variant_differs_from_itself_by_exactly_zero() {
    for variant in ["base", "partition", "dead"] {
        let twins = ["a", "b"].map(|name| Contender::new(name, resolved(variant).plan));
        let pairing = compare(&twins, 1..31, Options::default())
            .comparisons
            .remove(0);
        let means: Vec<_> = pairing
            .time
            .values()
            .map(|time| &time.difference)
            .chain(pairing.cost.values())
            .collect();
        assert!(means.len() >= 7);
        assert!(means.iter().all(|own| [
            own.interval.estimate,
            own.interval.low,
            own.interval.high
        ] == [0.0; 3]));
        assert!(
            pairing
                .findings
                .values()
                .chain([&pairing.unsettled])
                .all(|own| own.interval.estimate == 0.0)
        );
        assert_eq!(pairing.verdict.text, "b against a: no difference shown.");
        assert_eq!(pairing.worst_seed, None);
    }
}

#[test]
fn a_faster_variant_is_better_by_its_paired_difference() {
    let comparison = report(
        |seed| starts(&[100 + 10 * seed as i64]),
        |seed| starts(&[80 + 10 * seed as i64]),
    );
    let text = "b is better than a: mean pod start is 20.0s faster (95%: 20.0s to 20.0s). It breaks nothing new.";
    assert_eq!(comparison.comparisons[0].verdict.text, text);
}

#[test]
fn many_pods_on_a_seed_do_not_narrow_the_interval() {
    let with = |pods| {
        let comparison = report(
            |_| starts(&vec![50; pods]),
            |seed| starts(&vec![seed as i64; pods]),
        );
        comparison.comparisons[0].time[&WaitKind::Start]
            .difference
            .interval
    };
    assert_eq!(with(1), with(50));
}

#[test]
fn being_cut_off_early_is_no_gain() {
    assert_eq!(
        reading(&report(|_| starts(&[100]), |_| starts(&[-1]))),
        Reading::NoDifferenceShown
    );
    assert_eq!(
        reading(&report(|_| starts(&[-500]), |_| starts(&[-1]))),
        Reading::NoDifferenceShown
    );
}

#[test]
fn a_variant_whose_slow_pods_never_finish_is_not_called_faster() {
    let comparison = report(
        |_| starts(&[100]),
        |seed| starts(&[if seed == 7 { -900 } else { 10 }]),
    );
    assert_eq!(reading(&comparison), Reading::NotComparable);
    assert_eq!(
        comparison.comparisons[0].verdict.judgement,
        Judgement::Inconclusive
    );
}

#[test]
fn a_variant_whose_slow_pods_are_never_made_is_not_called_faster() {
    assert_eq!(
        reading(&report(|_| starts(&[10, 400]), |_| starts(&[10]))),
        Reading::NotComparable
    );
    assert_eq!(
        reading(&report(|_| starts(&[10]), |_| starts(&[10, 400]))),
        Reading::NotComparable
    );
}

#[test]
fn a_percentile_among_censored_waits_is_only_a_bound() {
    let comparison = report(
        |seed| starts(&[if seed < 97 { 10 } else { -600 }]),
        |_| starts(&[10]),
    );
    let timing = &comparison.variants[0].time[&WaitKind::Start];
    let values: Vec<_> = timing
        .percentiles()
        .map(|(_, own)| (own.seconds, own.more_than))
        .collect();
    assert_eq!(
        values,
        [
            (Some(10.0), None),
            (Some(10.0), None),
            (None, Some(600.0)),
            (None, Some(600.0))
        ]
    );
    assert!(volsim::internal::report::compare::text(&comparison).contains("> 10m0s"));
}

#[test]
fn one_seed_with_a_new_finding_spoils_a_gain() {
    let findings = |seed| u32::from(seed == 42) << FindingKind::TwoWriters as u32;
    let comparison = report(
        |_| starts(&[100]),
        |seed| Measured {
            findings: findings(seed),
            ..starts(&[10])
        },
    );
    let pairing = &comparison.comparisons[0];
    assert_eq!(
        (pairing.verdict.judgement, pairing.worst_seed),
        (Judgement::TradeOff, Some(42))
    );
    assert!(
        pairing
            .verdict
            .text
            .ends_with("but TwoWriters occurs on 1 of 100 seeds instead of 0.")
    );
}

#[test]
fn a_verdict_does_not_survive_if_it_turns_with_the_latencies() {
    let plan = resolved("base").plan;
    let scaled = Some([plan.clone(), plan.clone()]);
    let contenders = ["a", "b"].map(|name| Contender {
        scaled: scaled.clone(),
        ..Contender::new(name, plan.clone())
    });
    let runs = [20, 10, 10, 5, 40, 50]
        .map(|seconds| vec![starts(&[seconds]); 10])
        .into();
    let comparison = Study::new(&contenders, 0..10, Options::default()).report(&runs);
    let checks = comparison.comparisons[0]
        .sensitivity
        .iter()
        .map(|own| (own.latency_percent, own.survives));
    assert_eq!(checks.collect::<Vec<_>>(), [(50, true), (200, false)]);
}

#[test]
fn a_few_missing_waits_hide_no_gain() {
    let comparison = report(
        |_| starts(&[10; 200]),
        |seed| starts(&[5; 200][seed as usize % 2..]),
    );
    assert_eq!(reading(&comparison), Reading::Better);
}

#[test]
fn a_loss_is_no_verdict_while_a_gain_cannot_be_compared() {
    let run = |start: i64, hand_offs: &[i64]| {
        let hand_offs = starts(hand_offs).waits.into_iter().map(|wait| Wait {
            kind: WaitKind::HandOff,
            ..wait
        });
        Measured {
            waits: starts(&[start])
                .waits
                .into_iter()
                .chain(hand_offs)
                .collect(),
            ..Measured::default()
        }
    };
    let comparison = report(|_| run(10, &[30, 30]), |_| run(11, &[20]));
    assert_eq!(
        comparison.comparisons[0].verdict.judgement,
        Judgement::Inconclusive
    );
}
