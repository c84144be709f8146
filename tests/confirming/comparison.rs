//! What counts as a difference, shown by changing a simulated run and passing it off as real.

use volsim::internal::scenario::{BASE, Overrides, Resolved, Scenario};
use volsim::internal::study::confirm::{
    Comparison, Confirmation, DriverCall, History, PodState, Recording, SLACK, Section, Verdict,
    simulate,
};

const SCENARIO: &str = "
apiVersion: volsim/v1
kind: Scenario
metadata: {name: web}
spec:
  duration: 60s
  nodes: [{name: a}]
  timeline:
    - {at: 0s, do: fault, call: NodeStageVolume, result: error, code: Internal, times: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: web, volumeMounts: [{name: data, mountPath: /data}]}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}
";

fn model() -> Resolved {
    let scenario = Scenario::parse("web", SCENARIO).unwrap();
    scenario.resolve(BASE, &Overrides::default()).unwrap()
}

/// The run is of a seed that the comparison does not try, so its UIDs and pod names are its own.
fn compare(change: impl FnOnce(&mut History)) -> Comparison {
    let model = model();
    let mut history = simulate(&model.plan, 1000).unwrap();
    change(&mut history);
    let recording = Recording {
        format_version: Recording::FORMAT_VERSION,
        scenario: model.name.clone(),
        variant: BASE.to_owned(),
        kubernetes: "1.34.3".to_owned(),
        duration: 60.0,
        starved: None,
        warnings: Vec::new(),
        history,
    };
    Comparison::new(recording, &model, 10).unwrap()
}

fn differing(change: impl FnOnce(&mut History)) -> Vec<Section> {
    let run = compare(change);
    assert_eq!(run.agrees(), run.differences.is_empty());
    run.differences
        .into_iter()
        .map(|difference| difference.section)
        .collect()
}

fn is_failure(call: &DriverCall) -> bool {
    call.outcome.as_deref() != Some(DriverCall::OK)
}

#[test]
fn uids_random_names_and_the_number_of_retries_do_not_count() {
    let run = compare(|history| {
        let first = history.calls.iter().position(is_failure).unwrap();
        history.calls.remove(first);
    });
    assert_eq!((run.seeds_agreeing, run.distinct_outcomes), (10, 1));
}

#[test]
fn every_change_to_the_calls_counts() {
    let changes: [fn(&mut History); 6] = [
        |history| history.calls.retain(|call| !is_failure(call)),
        |history| history.calls[1].outcome = Some("Aborted".to_owned()),
        |history| history.calls.push(history.calls.last().unwrap().clone()),
        |history| history.calls.last_mut().unwrap().outcome = None,
        |history| history.calls.last_mut().unwrap().at += 2.0 * SLACK,
        |history| history.calls.swap(0, 1),
    ];
    for change in changes {
        assert!(matches!(differing(change)[..], [Section::Calls(_)]));
    }
}

#[test]
fn every_part_of_the_end_state_counts() {
    assert_eq!(
        differing(|history| history.pods[0].state = PodState::Pending),
        [Section::Pods]
    );
    assert_eq!(
        differing(|history| drop(history.nodes[0].mounts.pop())),
        [Section::Mounts]
    );
    assert_eq!(
        differing(|history| history.nodes[0].attached.clear()),
        [Section::Attached]
    );
    assert_eq!(
        differing(|history| history.nodes[0].volume_attachments.clear()),
        [Section::VolumeAttachments]
    );
    assert_eq!(
        differing(|history| history.nodes[0].volumes_in_use.clear()),
        [Section::VolumesInUse]
    );
    assert_eq!(
        differing(|history| history.nodes[0].volumes_attached.clear()),
        [Section::VolumesAttached]
    );
}

#[test]
fn events_are_compared_and_decide_no_verdict() {
    assert_eq!(compare(|_| {}).seeds_agreeing_in_events, Some(10));
    for (reason, section) in [
        ("Started", Section::Starts("web-*".to_owned())),
        ("FailedMount", Section::Warnings),
    ] {
        let run = compare(|history| {
            history
                .events
                .as_mut()
                .unwrap()
                .retain(|event| event.reason != reason)
        });
        assert_eq!(
            (run.seeds_agreeing, run.seeds_agreeing_in_events),
            (10, Some(0))
        );
        assert_eq!(run.event_differences[0].section, section);
    }
    assert_eq!(
        compare(|history| history.events = None).event_differences,
        []
    );
}

#[test]
fn a_pod_that_came_and_went_counts_only_if_the_driver_saw_it() {
    let add_pod = |history: &mut History| {
        let mut pod = history.pods[0].clone();
        (pod.uid, pod.state) = ("other".to_owned(), PodState::Gone);
        history.pods.push(pod);
    };
    assert_eq!(differing(add_pod), []);
    let seen = differing(|history| {
        add_pod(history);
        history.calls.last_mut().unwrap().pod = Some("other".to_owned());
    });
    assert_eq!(seen, [Section::Pods]);
}

#[test]
fn a_mismatch_counts_only_if_it_recurs_on_a_quiet_machine() {
    let same = compare(|_| {});
    let other = compare(|history| history.calls.clear());
    let mut starved = other.clone();
    starved.recording.starved = Some("a step came 5s late".to_owned());

    assert!(!Confirmation::needs_run(std::slice::from_ref(&same)));
    assert!(Confirmation::needs_run(std::slice::from_ref(&other)));
    for (runs, verdict) in [
        (vec![&same], Verdict::Agrees),
        (vec![&starved, &same], Verdict::Agrees),
        (vec![&other, &other], Verdict::Differs),
        (vec![&other, &same], Verdict::Inconclusive),
        (vec![&other, &starved], Verdict::Inconclusive),
        (vec![&starved, &starved], Verdict::Inconclusive),
    ] {
        let runs: Vec<_> = runs.into_iter().cloned().collect();
        assert!(!Confirmation::needs_run(&runs));
        let confirmation = Confirmation::judge(&model(), runs);
        assert_eq!(confirmation.verdict, verdict);
        assert_eq!(
            confirmation.reasons.is_empty(),
            verdict != Verdict::Inconclusive
        );
    }
}
