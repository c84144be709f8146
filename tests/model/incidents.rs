//! What holds of the incidents as a set. `volsim check` holds each to its own `expect`.

use std::collections::{BTreeMap, BTreeSet};

use volsim::FindingKind;
use volsim::internal::model::record::Outcome;
use volsim::internal::scenario::{Overrides, Scenario, builtin};
use volsim::internal::simulation::{Mode, run};

#[test]
fn every_kind_of_finding_is_raised_and_every_attempt_closes_once() {
    let mut found = BTreeSet::new();
    for incident in builtin::all().filter(|scenario| scenario.group == "incidents") {
        let scenario = Scenario::load(&[incident.name]).unwrap();
        assert!(
            !scenario.sources().is_empty() && scenario.variants().len() > 2,
            "{}",
            incident.name
        );
        for variant in scenario.variants() {
            let (resolved, mut records) = (
                scenario.resolve(variant, &Overrides::default()).unwrap(),
                Vec::new(),
            );
            let finished = run(
                &resolved.plan,
                Mode {
                    seed: 1,
                    poll: false,
                },
                &mut records,
            );
            found.extend(finished.findings.iter().map(|finding| finding.kind));

            let mut open = BTreeMap::new();
            for record in &records {
                assert!(
                    record.cause < Some(record.id),
                    "{} {variant}: {record:?}",
                    incident.name
                );
                match record.outcome {
                    None => {}
                    Some(Outcome::Started) => _ = open.insert(Some(record.id), record.what),
                    Some(_) => assert_eq!(
                        open.remove(&record.cause),
                        Some(record.what),
                        "{} {variant}",
                        incident.name
                    ),
                }
            }
        }
    }
    assert_eq!(Vec::from_iter(found), FindingKind::ALL);
}
