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
                simulation.with_kubelet(NODE, |kubelet, cx| {
                    cx.env.clock.set_polling(is_full);
                    bencher.iter(|| reconciler_pass(kubelet, cx));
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
                simulation.with_kubelet(NODE, |kubelet, cx| {
                    let pod = kubelet
                        .workers()
                        .iter()
                        .next()
                        .expect("there are pods")
                        .pod()
                        .id;
                    kubelet.with_manager(|manager, neighbours| {
                        bencher.iter(|| {
                            manager.reprocess_pod(cx, pod);
                            cx.env.clock.set_polling(is_full);
                            manager.populator_pass(cx, neighbours);
                            cx.env.clock.set_polling(false);
                        })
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
                simulation.with_controller(|controller, cx| {
                    cx.env.clock.set_polling(is_full);
                    bencher.iter(|| {
                        controller.revisit(VolumeId(0));
                        controller.run_pass(cx);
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
    simulation.with_kubelet(NODE, |kubelet, cx| {
        require_remounts(kubelet, cx, changed);
        cx.env.clock.set_polling(is_full);
        took = timed(|| reconciler_pass(kubelet, cx));
        cx.env.clock.set_polling(false);
        assert_eq!(kubelet.volumes().executor().running().count(), changed);
    });
    let Env { clock, .. } = simulation.cluster.env;
    simulation.run_until(clock.now() + Span::from_millis(25), &mut ());
    took
}

fn reconciler_pass(kubelet: &mut Kubelet, cx: &mut Context) {
    kubelet.with_manager(|manager, neighbours| manager.reconciler_pass(cx, neighbours));
}

fn require_remounts(kubelet: &mut Kubelet, cx: &mut Context, count: usize) {
    let workers = kubelet.workers().iter().take(count);
    let pods: Vec<_> = workers
        .map(|worker| (worker.pod().id, worker.cause()))
        .collect();
    kubelet.with_manager(|manager, _| {
        for (pod, cause) in pods {
            manager.mark_remount_required(cx, pod, cause, |_, _, _| false);
        }
        manager.take_changes(cx);
    });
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
