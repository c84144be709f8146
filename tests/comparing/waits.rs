//! What counts as a wait, and where its time goes.

use volsim::internal::engine::{Span, Time};
use volsim::internal::scenario::{Overrides, Scenario, builtin};
use volsim::internal::simulation::{Mode, run};
use volsim::internal::study::compare::{Contender, Split};
use volsim::internal::study::measure::{Measured, Meter, Wait, WaitKind, measure};

use crate::{HANDOVER, resolved};

fn hand_offs(variant: &str, seed: u64) -> Vec<Wait> {
    measure(&resolved(variant).plan, seed..seed + 1)
        .remove(0)
        .waits_of(WaitKind::HandOff)
        .copied()
        .collect()
}

/// The API server's own histories are the witness, for every variant of every incident and review.
#[test]
fn the_parts_of_each_start_and_deletion_sum_to_what_the_api_saw() {
    let mut checked = 0;
    for name in builtin::all()
        .filter(|own| ["incidents", "reviews"].contains(&own.group))
        .map(|own| own.name)
    {
        let scenario = Scenario::load(&[name]).unwrap();
        for variant in scenario.variants() {
            let (plan, mut meter) = (
                scenario
                    .resolve(variant, &Overrides::default())
                    .unwrap()
                    .plan,
                Meter::default(),
            );
            let finished = run(
                &plan,
                Mode {
                    seed: 1,
                    poll: false,
                },
                &mut meter,
            );
            let (measured, pods) = (Measured::new(meter, &finished), finished.pods());
            let seen = |kind| {
                let waits = measured.waits_of(kind).filter(|wait| wait.finished);
                sorted(
                    waits.map(|wait| (Time::START + Span::from_nanos(wait.began), wait.length())),
                )
            };
            let starts = pods.iter().filter(|pod| {
                pod.deleted
                    .is_none_or(|deleted| pod.running < Some(deleted))
            });
            let starts = starts.filter_map(|pod| Some((pod.created?, pod.running? - pod.created?)));
            let deletions = pods
                .iter()
                .filter_map(|pod| Some((pod.deleted?, pod.gone? - pod.deleted?)));
            assert_eq!(seen(WaitKind::Start), sorted(starts), "{name} {variant}");
            assert_eq!(
                seen(WaitKind::Deletion),
                sorted(deletions.filter(|own| !own.1.is_zero())),
                "{name} {variant}"
            );
            assert_eq!(
                measured.waits_of(WaitKind::Start).count(),
                pods.len(),
                "{name} {variant}"
            );
            checked += pods.len();
        }
    }
    assert!(checked > 200, "{checked}");
}

fn sorted(waits: impl Iterator<Item = (Time, Span)>) -> Vec<(Time, Span)> {
    let mut waits: Vec<_> = waits.collect();
    waits.sort();
    waits
}

#[test]
fn a_hand_off_lasts_from_the_deletion_until_the_next_pod_runs() {
    for seed in 1..=20 {
        let finished = run(&resolved("base").plan, Mode { seed, poll: false }, &mut ());
        let (pods, waits) = (finished.pods(), hand_offs("base", seed));
        assert_eq!(waits.len(), 1);
        assert_eq!(
            waits[0].length(),
            pods[1].running.unwrap() - pods[0].deleted.unwrap()
        );
    }
}

#[test]
fn a_clean_hand_off_is_a_detach_an_attach_and_the_status_round() {
    let splits: Vec<_> = (1..=20)
        .map(|seed| Split::of(&hand_offs("base", seed)[0]))
        .collect();
    for split in &splits {
        assert!(
            (12.0..21.0).contains(&split.work) && split.backoff == 0.0 && split.timers < 3.0,
            "{split:?}"
        );
    }
    assert!(splits.iter().any(|split| split.status_lag > 7.0));
}

#[test]
fn six_failures_are_booked_as_their_six_delays() {
    let split = Split::of(&hand_offs("stage-fails", 1)[0]);
    assert!((31.5..33.0).contains(&split.backoff), "{split:?}");
}

#[test]
fn the_timer_of_a_forced_detach_is_booked_as_a_timer() {
    let mut splits = (1..=20).map(|seed| Split::of(&hand_offs("partition", seed)[0]));
    assert!(splits.any(|split| (360.0..390.0).contains(&split.timers) && split.backoff == 0.0));
}

#[test]
fn a_hand_off_whose_next_pod_is_never_made_is_censored() {
    let waits = hand_offs("dead", 1);
    assert_eq!(
        (waits.len(), waits[0].finished, waits[0].length()),
        (1, false, Span::from_secs(18 * 60))
    );
}

#[test]
fn a_volume_that_nobody_wants_next_is_not_handed_off() {
    assert_eq!(hand_offs("scaled-down", 1), []);
}

#[test]
fn a_pod_that_is_deleted_while_it_waits_is_censored() {
    let measured = measure(&resolved("given-up").plan, 1..2).remove(0);
    let finished: Vec<_> = measured
        .waits_of(WaitKind::Start)
        .map(|wait| wait.finished)
        .collect();
    assert_eq!(finished, [true, false]);
}

#[test]
fn sensitivity_scales_the_profile_of_a_storage_class_and_what_is_laid_over_it() {
    let own = "spec:\n  storageClasses: {disks: {set: {storage.detachTime: 12s}}}\n  set: {storage.attachTime: 20s}\n";
    let text = std::fs::read_to_string(HANDOVER)
        .unwrap()
        .replacen("spec:\n", own, 1);
    let resolved = Scenario::parse("classes", &text)
        .unwrap()
        .resolve("base", &Overrides::default())
        .unwrap();
    let contender = Contender::new("base", resolved.plan.clone())
        .with_sensitivity(&resolved)
        .unwrap();
    for (plan, calls) in contender.scaled.unwrap().iter().zip([16.0, 64.0]) {
        // Some of these calls outlast the attacher's timeout, and are work all the same.
        let work = Split::of(
            measure(plan, 1..2)[0]
                .waits_of(WaitKind::HandOff)
                .next()
                .unwrap(),
        )
        .work;
        assert!((calls..calls + 4.0).contains(&work), "{work}");
    }
}
