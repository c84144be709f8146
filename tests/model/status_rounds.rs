//! An idle kubelet skips its status rounds, and nothing but the count of events shows it. `--poll` skips none.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use volsim::internal::model::record::{Outcome, Record, What};
use volsim::internal::simulation::{Mode, run};

use super::{POD, STATEFUL_SET, resolve};

const ACTIONS: [&str; 11] = [
    "delete, object: 'pod/db-*'",
    "drain, node: 'node-*'",
    "partition, node: 'node-*', for: 20s..90s",
    "restart, process: kubelet, node: 'node-*', downFor: 1s..70s",
    "reboot, node: 'node-*'",
    "shutdown, node: 'node-*'",
    "notReady, node: node-0",
    "ready, node: node-0",
    "delete, object: node/node-1",
    "fault, call: UpdateNodeStatus, result: error, for: 1m",
    "fault, call: WatchNodes, result: slow, delay: 40s, for: 2m",
];

const SETTINGS: [&str; 6] = [
    "",
    "nodeStatus.onChange: true",
    "nodeStatus.reportPeriod: 25s",
    "nodeStatus.reportPeriod: 1h",
    "nodeStatus.readsCache: false",
    // Some rounds come too late for the node lifecycle controller.
    "nodeStatus.period: 5s..70s",
];

#[test]
fn an_idle_node_has_fewer_events_than_rounds() {
    let plan = resolve("duration: 1h, nodes: [{name: node}]", "").plan;
    let events = run(&plan, Mode::default(), &mut ()).events;
    let rounds = 3600 / 10;
    assert!(events < rounds, "{events}");
}

#[test]
fn a_round_that_a_change_started_and_that_failed_waits_for_the_period() {
    let spec = "duration: 9s, set: {nodeStatus.onChange: true}, nodes: [{name: node-a}], \
                timeline: [{at: 0s, do: fault, call: UpdateNodeStatus, result: error}]";
    let plan = resolve(spec, POD).plan;
    for poll in [false, true] {
        let mut records: Vec<Record> = Vec::new();
        run(&plan, Mode { seed: 1, poll }, &mut records);
        let is_failed_write = |record: &&Record| {
            (record.what, record.outcome) == (What::NodeStatusUpdate, Some(Outcome::Failed))
        };
        let failed = records.iter().filter(is_failed_write).count() as u64;
        assert_eq!(failed, plan.settings.node_status.tries, "poll: {poll}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn skipped_rounds_change_no_record_and_no_cost(
        seed: u64,
        set in prop::sample::select(&SETTINGS[..]),
        steps in prop::collection::vec((30..600_u32, prop::sample::select(&ACTIONS[..])), 1..6),
    ) {
        let steps: Vec<_> = steps.iter().map(|(at, action)| format!("{{at: {at}s, do: {action}}}")).collect();
        let spec = format!("duration: 12m, set: {{{set}}}, nodes: [{{name: node, count: 2}}], timeline: [{}]", steps.join(", "));
        let plan = resolve(&spec, STATEFUL_SET).plan;
        let [fast, polled] = [false, true].map(|poll| run(&plan, Mode { seed, poll }, &mut ()));
        prop_assert_eq!(fast.digest(), polled.digest(), "{}", spec);
        prop_assert_eq!(fast.cluster.env.costs, polled.cluster.env.costs, "{}", spec);
    }
}
