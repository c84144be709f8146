//! Benchmarks of the simulator's own code. They time its model of each algorithm, not the Go kubelet.

mod engine;
mod growth;
mod loops;
mod mounts;
mod operations;
mod runs;

use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use volsim::internal::engine::{Span, Time};
use volsim::internal::scenario::{Overrides, Scenario};
use volsim::internal::simulation::{Mode, Simulation};

/// As in the binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The numbers of volumes at which each hot path is measured. 110 is a node's usual limit on pods.
const SIZES: [usize; 4] = [10, 110, 1_000, 10_000];

/// A cluster in which a StatefulSet's pods have all started, each with this one volume.
fn settled(nodes: usize, pods: usize, volume: &str) -> Simulation {
    let rates = [
        "kubelet",
        "controller",
        "attacher",
        "scheduler",
        "workloads",
    ]
    .map(|client| format!("{client}.qps: 1000000"));
    let text = format!(
        "
apiVersion: volsim/v1
kind: Scenario
metadata: {{name: bench}}
spec: {{duration: 8000h, storage: instant, nodes: [{{name: node, count: {nodes}}}], set: {{{}, attacher.workers: 1000, workloads.burst: 100000}}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{name: app}}
spec:
  replicas: {pods}
  podManagementPolicy: Parallel
  template:
    spec:
      automountServiceAccountToken: false
      containers: [{{name: app, image: app, volumeMounts: [{{name: data, mountPath: /data}}]}}]
      {volume}",
        rates.join(", ")
    );
    let resolved = Scenario::parse("bench", &text)
        .and_then(|scenario| scenario.resolve("base", &Overrides::default()));
    let mut simulation = Simulation::new(
        resolved.unwrap_or_else(|error| panic!("{error}")).plan,
        Mode::default(),
    );
    simulation.run_until(Time::START + Span::from_secs(180), &mut ());
    assert_eq!(
        simulation
            .cluster
            .api
            .pods()
            .filter(|pod| pod.status.ready)
            .count(),
        pods
    );
    simulation
}

fn config() -> Criterion {
    Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(500))
}

criterion_group! {
    name = benches;
    config = config();
    targets = engine::hold, loops::reconciler, loops::populator, loops::controller, operations::lookup,
        operations::backoff, mounts::mount_tests, mounts::resolution, mounts::propagation, runs::whole, runs::features,
        growth::tenfold
}
criterion_main!(benches);
