//! Four public bugs, found again from a healthy StatefulSet. The search is given no hint: the tests
//! only pick, from all that fails, the first seed with the cause that they are about.

use volsim::internal::model::record::FindingKind::{self, *};
use volsim::internal::scenario::{BASE, Overrides, Scenario};
use volsim::internal::simulation::{Mode, run};
use volsim::internal::study::explore::{Generator, Search};
use volsim::internal::study::search::Decision::{self, *};
use volsim::internal::study::search::{Case, Cause, FaultKinds, Reproducer, Rig};

use crate::{HEALTHY, on_release};

const SEEDS_MAX: u64 = 4000;

/// The shrunk file, read back from its text.
fn rediscover(release: &str, kind: FindingKind, decisions: &[Decision]) -> Scenario {
    let resolved = on_release(&Scenario::load(&[HEALTHY]).unwrap(), release);
    let (rig, kinds) = (Rig::new(&resolved).unwrap(), FaultKinds::all());
    let generator = Generator::new(&resolved.plan, &rig, &kinds);
    let case = (1..=SEEDS_MAX).find_map(|seed| {
        let drawn = generator.draw(seed);
        let mut causes = rig
            .run(&rig.plan(&drawn).unwrap(), seed)
            .causes()
            .into_iter();
        let cause =
            causes.find(|cause| cause.kind == kind && cause.decisions.iter().eq(decisions))?;
        Some(Case {
            own: Vec::new(),
            dropped: Vec::new(),
            drawn,
            seed,
            cause,
        })
    });
    let (case, _) = case
        .expect("no seed showed it")
        .without_needless_steps(&rig)
        .polished(&rig);
    assert!(
        case.cause.decisions.iter().eq(decisions),
        "it shrank to {}",
        case.cause
    );
    assert!(case.step_count() <= 5, "{case:?}");
    let text = Reproducer::of(&rig, &case).unwrap().draft.to_yaml();
    println!("seed {} shrank to\n{text}", case.seed);
    let file = Scenario::parse("shrunk", &text).unwrap();
    assert!(findings(&file, &[]).contains(&kind));
    file
}

fn findings(file: &Scenario, set: &[(&str, &str)]) -> Vec<FindingKind> {
    let set = set
        .iter()
        .map(|&(key, value)| (key.to_owned(), value.to_owned()))
        .collect();
    let resolved = file
        .resolve(
            BASE,
            &Overrides {
                set,
                ..Overrides::default()
            },
        )
        .unwrap();
    let finished = run(
        &resolved.plan,
        Mode {
            seed: resolved.seed,
            poll: false,
        },
        &mut (),
    );
    finished
        .findings
        .iter()
        .map(|finding| finding.kind)
        .collect()
}

#[test]
fn a_restart_before_the_unstage_leaks_the_staged_mount() {
    let file = rediscover("1.34", LeakedMount, &[StagedForgotten]);
    assert!(findings(&file, &[]).contains(&DetachedWhileMounted));
}

#[test]
fn a_stage_that_timed_out_is_never_undone() {
    let file = rediscover("1.17", LeakedMount, &[StageTookEffect]);
    assert_eq!(findings(&file, &[("mount.uncertain", "true")]), []);
}

#[test]
fn a_failed_detach_completes_across_a_controller_restart() {
    let file = rediscover("1.25", StuckStarting, &[Recovered, FailedDetachReported]);
    assert_eq!(
        findings(&file, &[("controller.uncertainDetach", "true")]),
        []
    );
}

#[test]
fn the_timer_forces_a_detach_from_a_healthy_node() {
    let file = rediscover("1.24", DetachedWhileMounted, &[ForcedOffReady]);
    assert_eq!(findings(&file, &[("forceDetach.policy", "unhealthy")]), []);
}

#[test]
fn a_file_shows_one_bug_where_a_schedule_with_only_that_was_found() {
    let resolved = on_release(&Scenario::load(&[HEALTHY]).unwrap(), "1.24");
    let search = Search {
        sides: vec![(BASE, &resolved)],
        seeds: 1..=300,
        kinds: FaultKinds::all(),
        is_thorough: false,
    };
    let failures = search.run(&|_| ()).unwrap().failures;
    let is_it = |cause: &Cause| {
        cause.kind == DetachedWhileMounted && cause.decisions.iter().eq(&[ForcedOffReady])
    };
    let failure = failures
        .iter()
        .find(|failure| failure.causes.iter().any(is_it))
        .unwrap();
    let file = Scenario::parse("shrunk", &failure.draft.as_ref().unwrap().to_yaml()).unwrap();
    assert_eq!(findings(&file, &[("forceDetach.policy", "unhealthy")]), []);
}
