//! One pass of each loop, as upstream's full scan and as a visit to what changed.

use std::cell::LazyCell;
use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion};
use volsim::internal::engine::Span;
use volsim::internal::ids::{NodeId, VolumeId};
use volsim::internal::model::env::Env;
use volsim::internal::model::kubelet::{Context, Kubelet};
use volsim::internal::simulation::Simulation;

use super::{SIZES, settled};

const NODE: NodeId = NodeId(0);
const LOCAL: &str = "volumes: [{name: data, downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}}]";
const DISK: &str =
    "\n  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]";
const SCANS: [(&str, bool); 2] = [("full-scan", true), ("changes-only", false)];

/// A changed volume needs a remount, so the pass starts an operation for it. The operations then run
/// to their ends, untimed.
pub fn reconciler(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("reconciler-pass");
    for size in SIZES {
        let mut simulation = LazyCell::new(|| settled(1, size, LOCAL));
        for (scan, is_full) in SCANS {
            group.bench_function(BenchmarkId::new(format!("{scan}/idle"), size), |bencher| {
                simulation.with_kubelet(NODE, None, |kubelet, cx| {
                    cx.env.clock.set_polling(is_full);
                    bencher.iter(|| kubelet.reconciler_pass(cx));
                    cx.env.clock.set_polling(false);
                });
            });
            for (case, changed) in [("one-change", 1), ("all-changed", size)] {
                group.bench_function(
                    BenchmarkId::new(format!("{scan}/{case}"), size),
                    |bencher| {
                        bencher.iter_custom(|passes| {
                            (0..passes)
                                .map(|_| changed_pass(&mut simulation, changed, is_full))
                                .sum()
                        });
                    },
                );
            }
        }
    }
    group.finish();
}

/// One pod has had a sync, and so has its volumes resolved again.
pub fn populator(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("populator-pass");
    for size in SIZES {
        let mut simulation = LazyCell::new(|| settled(1, size, LOCAL));
        for (scan, is_full) in SCANS {
            group.bench_function(BenchmarkId::new(scan, size), |bencher| {
                simulation.with_kubelet(NODE, None, |kubelet, cx| {
                    let pod = *kubelet.workers.keys().next().expect("there are pods");
                    bencher.iter(|| {
                        kubelet
                            .workers
                            .entry(pod)
                            .and_modify(|worker| worker.is_processed = false);
                        kubelet.mark_pod(cx, pod);
                        cx.env.clock.set_polling(is_full);
                        kubelet.populator_pass(cx);
                        cx.env.clock.set_polling(false);
                    });
                });
            });
        }
    }
    group.finish();
}

/// One volume has been touched by an event that calls for nothing. There are six disks to a node.
pub fn controller(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("controller-pass");
    for size in SIZES.into_iter().chain([30_000]) {
        let mut simulation = LazyCell::new(|| settled(size.div_ceil(6), size, DISK));
        for (scan, is_full) in SCANS {
            group.bench_function(BenchmarkId::new(scan, size), |bencher| {
                simulation.with_controller(None, |controller, cx| {
                    cx.env.clock.set_polling(is_full);
                    bencher.iter(|| {
                        controller.touch(VolumeId(0));
                        controller.begin_pass(cx);
                    });
                    cx.env.clock.set_polling(false);
                });
            });
        }
    }
    group.finish();
}

fn changed_pass(simulation: &mut Simulation, changed: usize, is_full: bool) -> Duration {
    let mut took = Duration::ZERO;
    simulation.with_kubelet(NODE, None, |kubelet, cx| {
        require_remounts(kubelet, cx, changed);
        cx.env.clock.set_polling(is_full);
        took = timed(|| kubelet.reconciler_pass(cx));
        cx.env.clock.set_polling(false);
        assert_eq!(kubelet.operations.len(), changed);
    });
    let Env { clock, .. } = simulation.cluster.env;
    simulation.run_until(clock.now() + Span::from_millis(25), &mut ());
    took
}

fn require_remounts(kubelet: &mut Kubelet, cx: &Context, count: usize) {
    let mounts: Vec<_> = kubelet
        .actual
        .iter()
        .take(count)
        .map(|(key, volume)| (key, volume.pods[0].pod))
        .collect();
    for (key, pod) in mounts {
        kubelet
            .actual
            .mount_mut(key, pod)
            .expect("it was listed")
            .remount_required = true;
        kubelet.mark_volume(cx, key);
    }
}

#[expect(
    clippy::disallowed_methods,
    reason = "a benchmark reads the wall clock"
)]
fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}
