//! Each answer to "when will it end" is a promise. These tests run on, and hold it to what happens.

use std::collections::BTreeSet;

use volsim::internal::analysis::explain::{self, End, Timer, TimerKind, Wait};
use volsim::internal::engine::{Span, Time};
use volsim::internal::model::record::{Outcome, Record, Source, What};
use volsim::internal::scenario::{Overrides, Scenario};
use volsim::internal::simulation::{Mode, Simulation};

use super::{APP, old_pod, pod, scenario, volsim};

/// What happens to `old` on node `a` by 2m. Most go on with `MOVE`.
const TROUBLES: &[&str] = &[
    "{at: 2m, do: delete, object: pod/old}, MOVE",
    "MOVE",
    "{at: 110s, do: powerOff, node: a}, {at: 2m, do: delete, object: pod/old}, MOVE",
    "{at: 110s, do: powerOff, node: a}, FORCE, MOVE",
    "{at: 110s, do: powerOff, node: a}, MOVE",
    "{at: 110s, do: partition, node: a, for: 3m}, {at: 2m, do: delete, object: pod/old}, MOVE",
    "{at: 110s, do: reboot, node: a, downFor: 4m}, FORCE, MOVE",
    "{at: 110s, do: stop, process: kubelet, node: a}, {at: 2m, do: delete, object: node/a}, MOVE",
    "{at: 110s, do: stop, process: csi-node, node: a}, {at: 2m, do: delete, object: pod/old}, MOVE",
    "{at: 110s, do: restart, process: attacher, downFor: 3m}, FORCE, MOVE",
    "{at: 110s, do: stop, process: controller}, FORCE, MOVE",
    "{at: 1m, do: fault, call: NodeUnpublishVolume, result: error}, FORCE, MOVE",
    "{at: 1m, do: fault, call: NodeUnstageVolume, result: hang, times: 1}, {at: 2m, do: delete, object: pod/old}, MOVE",
    "{at: 1m, do: fault, call: NodeStageVolume, result: error, for: 5m}, FORCE, MOVE",
    "{at: 1m, do: fault, call: ControllerPublishVolume, result: error}, FORCE, MOVE",
    "{at: 1m, do: fault, call: ControllerUnpublishVolume, result: timeout, times: 3}, FORCE, MOVE",
    "{at: 1m, do: fault, call: NodePublishVolume, result: timeout, takesEffect: true}, FORCE, MOVE",
    "{at: 110s, do: powerOff, node: a}, \
     {at: 115s, do: taint, node: a, taint: 'node.kubernetes.io/out-of-service:NoExecute'}",
    "{at: 1m, do: fault, call: NodeUnstageVolume, result: timeout}, {at: 100s, do: delete, object: pod/old}, \
     {at: 110s, do: apply, manifest: SAME}",
    "{at: 1m, do: notReady, node: a}, {at: 2m, do: powerOff, node: a}, MOVE",
    "{at: 1m, do: volumeHealth, volume: data, health: hung}, {at: 2m, do: delete, object: pod/old}",
    "{at: 1m, do: host, node: a, ops: [{op: open, handle: 1, path: '${podDir:old}/volumes'}]}, \
     {at: 2m, do: delete, object: pod/old}, {at: 2m, do: fault, call: DeletePod, result: error}",
];

const SETUPS: &[&str] = &[
    "kubernetes: '1.34'",
    "kubernetes: '1.20'",
    "kubernetes: '1.4'",
    "kubernetes: '1.2'",
    "kubernetes: '1.10', set: {attach.owner: kubelet}",
    "strategies: [auto-out-of-service, force-detach-never]",
];

#[test]
fn every_promise_is_kept() {
    let (mut kinds, mut broken) = (BTreeSet::new(), Vec::new());
    let moved = format!("{{at: 2m, do: apply, manifest: {}}}", pod("new", "b"));
    for setup in SETUPS {
        let spec = |steps: &str| {
            format!(
                "{setup}, duration: 40m, nodes: [{{name: a}}, {{name: b}}], timeline: [{steps}]"
            )
        };
        let force = "{at: 2m, do: delete, object: pod/old, force: true}";
        let troubles = TROUBLES.iter().map(|steps| {
            (
                *steps,
                steps
                    .replace("FORCE", force)
                    .replace("MOVE", &moved)
                    .replace("SAME", &pod("new", "a")),
                old_pod(),
            )
        });
        let rollout = "{at: 2m, do: rolloutRestart, object: deployment/web}";
        for (name, steps, manifests) in
            troubles.chain([(rollout, rollout.to_owned(), APP.to_owned())])
        {
            let scenario =
                Scenario::parse("test.yaml", &scenario(&spec(&steps), &manifests)).unwrap();
            for seed in [1, 2] {
                let failure = first_broken_promise(&scenario, "base", (seed, 121), &mut kinds);
                broken.extend(
                    failure.map(|failure| format!("{setup}; {name}; seed {seed}: {failure}")),
                );
            }
        }
    }
    for name in [
        "subpath-symlinked-root",
        "secret-teardown-busy",
        "ebs-volume-in-use",
        "bidirectional-mounts-double",
    ] {
        broken.extend(first_broken_promise(
            &Scenario::load(&[name]).unwrap(),
            "base",
            (1, 301),
            &mut kinds,
        ));
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
    let expected = "containerExit deadlock eviction forceDelete forceDetach inProgress nodeLost operator outOfService \
                    recovery restart retry statusReport";
    assert!(
        expected.split(' ').all(|kind| kinds.contains(kind)),
        "only {kinds:?} were promised"
    );
}

#[test]
fn a_dead_node_gives_its_force_detach_time_before_it_is_even_marked() {
    let steps = format!(
        "{{at: 5m, do: powerOff, node: a}}, {{at: 5m10s, do: delete, object: pod/old, force: true}}, \
         {{at: 5m10s, do: apply, manifest: {}}}",
        pod("new", "b")
    );
    let input = scenario(
        &format!("nodes: [{{name: a}}, {{name: b}}], timeline: [{steps}]"),
        &old_pod(),
    );
    for duration in ["5m15s", "9m"] {
        let texts = [
            "force detach at 11m10s",
            "a to be powered on",
            "the attach/detach controller",
        ];
        volsim(&format!("run - --duration {duration}"), &input).says(0, &texts);
    }
    volsim("run - --set forceDetach.policy=never", &input)
        .says(0, &["no timer is running; this needs an operator"]);
}

/// Asks often at first and then ever more rarely, from `from` seconds on, when every step has begun.
fn first_broken_promise(
    scenario: &Scenario,
    variant: &str,
    (seed, from): (u64, u64),
    kinds: &mut BTreeSet<&'static str>,
) -> Option<String> {
    let plan = scenario
        .resolve(variant, &Overrides::default())
        .unwrap()
        .plan;
    let (mut simulation, mut records, mut promises) = (
        Simulation::new(plan, Mode { seed, poll: false }),
        Vec::new(),
        Vec::new(),
    );
    for nth in 0..32 {
        let now = Time::START + Span::from_secs(from + nth * nth);
        simulation.run_until(now, &mut records);
        let waits = explain::waits(
            &simulation.cluster,
            &simulation.checks.ledger,
            &simulation.schedule(),
        );
        promises.extend(waits.into_iter().map(|wait| (now, wait)));
    }
    simulation.finish(&mut records);
    promises.iter().find_map(|(now, wait)| {
        let (kind, is_kept) = judge(
            wait,
            *now,
            &records[records.partition_point(|record: &Record| record.at <= *now)..],
        );
        kinds.insert(kind);
        let links: Vec<_> = wait
            .links
            .iter()
            .map(|link| link.waits_for.as_str())
            .collect();
        (!is_kept || links.is_empty())
            .then(|| format!("at {}, `{}` for {links:?}", now.elapsed(), wait.end))
    })
}

fn judge(wait: &Wait, now: Time, later: &[Record]) -> (&'static str, bool) {
    let is_end = |record: &Record| {
        record.subject.pod == Some(wait.pod)
            && matches!(record.what, What::PodRunning | What::PodGone)
    };
    let ends = later.iter().any(is_end);
    match wait.end {
        End::Operator { retry } => (
            "operator",
            !ends
                && retry.is_none_or(|at| {
                    comes(
                        Timer {
                            kind: TimerKind::Retry,
                            at,
                        },
                        later,
                    )
                }),
        ),
        End::Deadlock => ("deadlock", !ends),
        End::Unknown => ("unknown", false),
        End::Timer(timer) => (timer.kind.name(), timer.at >= now && comes(timer, later)),
        End::InProgress => {
            let is_progress = |record: &&Record| {
                !matches!(
                    record.what,
                    What::DeletionHeld | What::OrphanedPod | What::Event
                )
            };
            (
                "inProgress",
                later
                    .iter()
                    .find(is_progress)
                    .is_some_and(|record| record.at - now <= Span::from_secs(150)),
            )
        }
    }
}

/// Whether the timer's record comes at its time, or as much later as a loop needs to notice.
fn comes(timer: Timer, later: &[Record]) -> bool {
    let (early, slack) = match timer.kind {
        TimerKind::Restart => (Span::ZERO, Span::from_secs(20)),
        // A healed partition has no record of its own.
        TimerKind::Recovery => (Span::ZERO, Span::from_secs(12)),
        // In old releases it ends a row of backoffs, each after a refusal whose length is drawn.
        TimerKind::ForceDetach => (Span::from_secs(2), Span::from_secs(2)),
        _ => (Span::from_millis(1), Span::from_secs(1)),
    };
    let due = later
        .iter()
        .filter(|record| record.at + early >= timer.at && record.at <= timer.at + slack);
    due.into_iter().any(|record| match timer.kind {
        TimerKind::Retry => record.outcome == Some(Outcome::Started),
        TimerKind::Restart => record.what == What::StartContainer,
        TimerKind::ForceDetach => record.what == What::DetachVolume && record.forced,
        TimerKind::NodeLost => record.what == What::NodeNotReady,
        TimerKind::Taint | TimerKind::OutOfService => record.what == What::NodeTainted,
        TimerKind::Eviction => {
            (record.what, record.source) == (What::PodDeleted, Source::NodeLifecycle)
        }
        TimerKind::ForceDelete => record.what == What::PodDeleted && record.forced,
        TimerKind::ContainerExit => record.what == What::ContainerExited,
        TimerKind::StatusReport => record.what == What::NodeStatusUpdate,
        TimerKind::Timeout => record.outcome == Some(Outcome::Timeout),
        TimerKind::Recovery => {
            matches!(
                record.what,
                What::ProcessStarted
                    | What::NodeReady
                    | What::DriverRegistered
                    | What::StopContainers
            )
        }
    })
}

#[test]
fn a_fault_without_end_is_named_for_every_pod_that_it_holds() {
    let manifests = format!("{}\n---\n{}", pod("second", "a"), old_pod());
    for steps in [
        "{at: 0s, do: fault, call: NodeStageVolume, result: error}, \
         {at: 0s, do: fault, call: NodePublishVolume, result: error, times: 2}",
        "{at: 0s, do: fault, call: NodeStageVolume, result: timeout, takesEffect: true}",
    ] {
        let value = volsim(
            "run - --format json",
            &scenario(&format!("timeline: [{steps}]"), &manifests),
        )
        .json();
        for wait in [&value["waits"][0], &value["waits"][1]] {
            assert!(
                wait["ends"] == "operator" && wait["chain"].to_string().contains("NodeStageVolume"),
                "{wait}"
            );
        }
    }
}
