//! One seed gives one digest, with or without polling; and a draw depends on its address alone.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rayon::prelude::*;
use volsim::internal::engine::Span;
use volsim::internal::model::record::{Outcome, Record, What};
use volsim::internal::scenario::{Overrides, Scenario, builtin};
use volsim::internal::simulation::{Finished, Mode, run, run_seeds};

use super::{POD, Run, STATEFUL_SET, resolve};

/// Polling costs a pass for each node and tick, so long runs of many nodes are cut to this.
const NODE_SECONDS: u64 = 8_000;

#[test]
fn polling_gives_the_same_digest_and_costs_on_every_built_in_scenario() {
    let small = builtin::all().filter(|scenario| scenario.group != "scale");
    small.collect::<Vec<_>>().par_iter().for_each(|builtin| {
        let scenario = Scenario::load(&[builtin.name]).unwrap();
        for variant in scenario.variants() {
            let plan = scenario
                .resolve(variant, &Overrides::default())
                .unwrap()
                .plan;
            let duration = Some(
                plan.duration
                    .min(Span::from_secs(NODE_SECONDS / plan.nodes.len() as u64)),
            );
            let plan = scenario
                .resolve(
                    variant,
                    &Overrides {
                        duration,
                        ..Overrides::default()
                    },
                )
                .unwrap()
                .plan;
            let [fast, polled] =
                [false, true].map(|poll| run(&plan, Mode { seed: 1, poll }, &mut ()));
            assert_eq!(
                fast.digest(),
                polled.digest(),
                "{} --variant {variant}",
                builtin.name
            );
            assert_eq!(
                fast.cluster.env.costs, polled.cluster.env.costs,
                "{} --variant {variant}",
                builtin.name
            );
            assert!(fast.events < polled.events);
        }
    });
}

#[test]
fn a_restarted_kubelet_is_charged_for_what_it_rebuilt_from_its_start() {
    let spec = "duration: 1m, nodes: [{name: node-a}], timeline: [{at: 30s, every: 2s, repeat: 12, do: restart, process: kubelet, node: node-a, downFor: 500ms..1s}]";
    let plan = resolve(spec, POD).plan;
    for seed in 0..5 {
        let [fast, polled] =
            [false, true].map(|poll| run(&plan, Mode { seed, poll }, &mut ()).cluster.env.costs);
        assert_eq!(fast, polled, "seed {seed}");
    }
}

#[test]
fn seeds_that_run_by_turns_end_as_each_does_alone() {
    let spec = "nodes: [{name: node, count: 2}], timeline: [{at: 1m, do: drain, node: 'node-*'}]";
    let plan = resolve(spec, STATEFUL_SET).plan;
    let end = |records: Vec<Record>, own: &Finished| {
        (
            format!("{records:?}"),
            own.cluster.env.costs,
            own.cluster.env.now(),
            own.warnings.clone(),
        )
    };
    let alone = (5..25).map(|seed| {
        let mut records = Vec::new();
        let finished = run(&plan, Mode { seed, poll: false }, &mut records);
        end(records, &finished)
    });
    assert_eq!(run_seeds(&plan, 5..25, end), alone.collect::<Vec<_>>());
}

#[test]
fn another_pod_changes_no_latency_of_this_one() {
    let other = "
apiVersion: v1
kind: Pod
metadata: {name: aardvark}
spec: {nodeName: node-a, containers: [{name: app, image: app}]}
---";
    let attach_time = |manifests: &str| {
        let run = Run::of("", manifests);
        let [began, ended] = [Outcome::Started, Outcome::Ok]
            .map(|outcome| run.times(What::ControllerPublishVolume, outcome)[0]);
        ((ended - began) * 1e6).round()
    };
    assert_eq!(attach_time(POD), attach_time(&format!("{other}{POD}")));
}

fn step() -> impl Strategy<Value = String> {
    let actions = [
        "delete, object: pod/db-0",
        "delete, object: pod/db-1, force: true",
        "rolloutRestart, object: statefulset/db",
        "crashContainer, object: pod/db-0",
        "drain, node: 'node-*'",
        "restart, process: kubelet, node: '${nodeOf:db-0}', downFor: 1s..40s",
        "restart, process: controller",
        "restart, process: attacher",
        "restart, process: csi-node, node: '${nodeOf:db-1}'",
        "reboot, node: '${nodeOf:db-0}'",
        "shutdown, node: '${nodeOf:db-1}'",
        "partition, node: '${nodeOf:db-0}', for: 10s..2m",
        "volumeHealth, volume: data-db-0, health: hung",
        "volumeHealth, volume: data-db-0, health: healthy",
        "apply, manifest: {apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {db.conf: y}}",
        "fault, call: NodeStageVolume, result: timeout, takesEffect: true, times: 1",
        "fault, call: NodeUnpublishVolume, result: error, for: 30s",
        "fault, call: ControllerUnpublishVolume, result: error, for: 1m",
        "fault, call: ControllerPublishVolume, result: slow, delay: 40s, times: 2",
        "fault, call: PatchNodeStatus, result: error, for: 20s",
        "fault, call: GetPersistentVolumeClaim, result: error, for: 20s",
        "fault, call: WatchNodes, result: slow, delay: 20s, for: 1m",
    ];
    (10..150_u32, prop::sample::select(actions.to_vec()))
        .prop_map(|(at, action)| format!("{{at: {at}s, do: {action}}}"))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_timeline_on_any_release_has_one_digest(
        seed: u64,
        minor in 2..=36_u32,
        storage in prop::sample::select(vec!["ebs", "nfs", "iscsi", "instant"]),
        strategy in prop::sample::select(vec!["", "event-driven", "status-on-change", "backoff-reset-on-cause", "backoff-jitter"]),
        steps in prop::collection::vec(step(), 0..7),
        // They never join, and cost no polling. Only a cluster so large is prefetched.
        spares in prop::sample::select(vec!["", ", {name: spare, count: 60, joinsAt: 1h}"]),
    ) {
        let spec = format!(
            "duration: 5m, kubernetes: '1.{minor}', storage: {storage}, strategies: [{strategy}], \
             nodes: [{{name: node, count: 2}}{spares}], timeline: [{}]",
            steps.join(", ")
        );
        let plan = resolve(&spec, STATEFUL_SET).plan;
        let [once, again, polled] = [false, false, true].map(|poll| run(&plan, Mode { seed, poll }, &mut ()));
        prop_assert_eq!(once.digest(), again.digest());
        prop_assert_eq!(once.digest(), polled.digest(), "{}", spec);
        prop_assert_eq!(once.cluster.env.costs, polled.cluster.env.costs, "{}", spec);
        prop_assert_ne!(once.digest(), run(&plan, Mode { seed: seed ^ 1, poll: false }, &mut ()).digest());
    }
}
