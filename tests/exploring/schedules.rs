//! Drawn schedules as a test of the simulator itself.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value, json};
use volsim::internal::engine::Span;
use volsim::internal::scenario::{Plan, Resolved, Scenario};
use volsim::internal::simulation::{Mode, run};
use volsim::internal::study::explore::Generator;
use volsim::internal::study::search::{FaultKind, FaultKinds, Rig};

use crate::{HEALTHY, MIXED, on_release};

const RELEASES: [&str; 6] = ["1.2", "1.6", "1.12", "1.17", "1.25", "1.36"];

fn schedules(resolved: &Resolved, kinds: &FaultKinds, seeds: u64) -> (Rig, Vec<(u64, Vec<Value>)>) {
    let rig = Rig::new(resolved).unwrap();
    let generator = Generator::new(&resolved.plan, &rig, kinds);
    let drawn = (1..=seeds)
        .map(|seed| (seed, generator.draw(seed)))
        .collect();
    (rig, drawn)
}

#[test]
fn polling_gives_the_same_records_under_faults() {
    let scenario = Scenario::load(&[HEALTHY]).unwrap();
    for release in RELEASES {
        let (rig, drawn) = schedules(&on_release(&scenario, release), &FaultKinds::all(), 8);
        for (seed, steps) in drawn {
            let plan = Plan::clone(&rig.plan(&steps).unwrap());
            let plan = Arc::new(Plan {
                duration: Span::from_secs(900),
                ..plan
            });
            let [fast, poll] =
                [false, true].map(|poll| run(&plan, Mode { seed, poll }, &mut ()).digest());
            assert!(fast == poll, "{release}, seed {seed}");
        }
    }
}

#[test]
fn every_kind_of_workload_and_volume_takes_every_schedule() {
    let scenario = Scenario::parse("mixed", MIXED).unwrap();
    let mut actions = BTreeSet::new();
    for release in RELEASES {
        let (rig, drawn) = schedules(&on_release(&scenario, release), &FaultKinds::all(), 40);
        for (seed, steps) in drawn {
            assert_eq!(
                rig.run(&rig.plan(&steps).unwrap(), seed).limit,
                None,
                "{release}, seed {seed}"
            );
            actions.extend(
                steps
                    .iter()
                    .map(|step| step["do"].as_str().unwrap().to_owned()),
            );
        }
    }
    let all = "apply crashContainer delete drain fault host partition reboot restart rolloutRestart scale shutdown taint volumeHealth";
    assert_eq!(Vec::from_iter(actions).join(" "), all);
}

#[test]
fn a_kind_of_fault_draws_only_its_own_steps() {
    let resolved = on_release(&Scenario::load(&[HEALTHY]).unwrap(), "1.36");
    // This scenario has no class, no ConfigMap and no share.
    let idle = [
        FaultKind::Provisioning,
        FaultKind::Expansions,
        FaultKind::ConfigChanges,
        FaultKind::HungServers,
    ];
    for kind in FaultKind::ALL {
        let steps = schedules(&resolved, &kind.name().parse().unwrap(), 30)
            .1
            .into_iter()
            .flat_map(|own| own.1);
        let drawn: BTreeSet<_> = steps.filter_map(|step| FaultKind::of(&step)).collect();
        assert_eq!(
            Vec::from_iter(drawn),
            Vec::from_iter((!idle.contains(&kind)).then_some(kind))
        );
    }
}

#[test]
fn a_volume_of_a_class_gets_faults_on_its_making_and_its_growth_and_survives_them() {
    let resolved = Scenario::load(&["offline-expansion"])
        .unwrap()
        .resolve("online", &Default::default())
        .unwrap();
    let (rig, drawn) = schedules(&resolved, &"provisioning,expansions".parse().unwrap(), 40);
    let mut calls = BTreeSet::new();
    for (seed, steps) in drawn {
        calls.extend(
            steps
                .iter()
                .filter_map(|step| Some(step["call"].as_str()?.to_owned())),
        );
        assert_eq!(
            rig.run(&rig.plan(&steps).unwrap(), seed).kinds(),
            BTreeSet::new(),
            "{steps:?}"
        );
    }
    assert_eq!(
        Vec::from_iter(calls),
        ["ControllerExpandVolume", "CreateVolume", "NodeExpandVolume"]
    );
}

#[test]
fn a_long_fault_that_begins_late_is_waited_out() {
    let rig = Rig::new(&on_release(&Scenario::load(&[HEALTHY]).unwrap(), "1.36")).unwrap();
    let steps = [
        json!({"at": "1h", "do": "delete", "object": "pod/db-0"}),
        json!({"when": {"what": "PodGone"}, "do": "fault", "call": "NodePublishVolume", "result": "error", "for": "2h"}),
    ];
    let trial = rig.run_in_full(&rig.plan(&steps).unwrap(), 1);
    assert_eq!(trial.kinds(), BTreeSet::new());
    assert_eq!(trial.duration.to_string(), "3h19m0s");
}
