//! Holds the model against recordings of a real kubelet and a real attach/detach controller.
//!
//! `cargo test --test conformance -- --nocapture` prints every comparison. `CONFORMANCE_ONLY=TEXT` keeps the
//! recordings whose `LAB/NAME` contains the text. `CONFORMANCE_WRITE=1` rewrites the tables in
//! `docs/fidelity.md`.

mod compare;
mod controller;
mod controller_facts;
mod kubelet;
mod lab;
mod story;
mod table;
mod wrong_models;

use volsim::internal::scenario::Overrides;

use compare::{SEEDS, compare};
use lab::Lab;

const LABS: &[&dyn Lab] = &[&kubelet::KubeletLab, &controller::ControllerLab];

#[test]
fn the_model_does_what_the_recordings_show() {
    let only = std::env::var("CONFORMANCE_ONLY").unwrap_or_default();
    let (mut verdicts, mut total) = (Vec::new(), 0);
    for &lab in LABS {
        let (recordings, unmirrored) = (lab::recordings(lab), lab::unmirrored(lab));
        total += recordings.len();
        for (name, reason) in &unmirrored {
            assert!(
                recordings.iter().any(|recording| recording.name == *name),
                "{name} is no recording"
            );
            assert!(
                !reason.trim().is_empty(),
                "{name} is left out without a reason"
            );
        }
        for recording in recordings
            .iter()
            .filter(|recording| !unmirrored.contains_key(&recording.name))
        {
            if format!("{}/{}", lab.name(), recording.name).contains(&only) {
                let verdict = compare(lab, recording, &Overrides::default(), SEEDS);
                print!("{verdict}");
                verdicts.push(verdict);
            }
        }
    }
    assert!(!verdicts.is_empty(), "no recording was compared");
    if only.is_empty() {
        assert!(
            verdicts.len() * 10 >= total * 9,
            "only {} of {total} recordings are mirrored",
            verdicts.len()
        );
        if std::env::var_os("CONFORMANCE_WRITE").is_some() {
            table::rewrite_page(LABS, &verdicts);
        }
    }
    let differing = verdicts
        .iter()
        .filter(|verdict| !verdict.problems.is_empty());
    let names: Vec<_> = differing
        .map(|verdict| format!("{}/{}", verdict.lab, verdict.name))
        .collect();
    assert!(
        names.is_empty(),
        "the model differs from {} recordings: {}",
        names.len(),
        names.join(", ")
    );
}
