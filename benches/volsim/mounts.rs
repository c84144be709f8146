//! The mount model, on a node with this many mounted volumes.

use std::cell::LazyCell;
use std::hint::black_box;

use criterion::{BenchmarkId, Criterion};
use volsim::internal::ids::{Names, NodeId, Path, PodId};
use volsim::internal::linux::{BusyRule, FsInfo, Linux, Propagation};
use volsim::internal::model::clients::Host;
use volsim::internal::simulation::Simulation;

use super::{SIZES, settled};

const IN_MEMORY: &str = "volumes: [{name: data, emptyDir: {medium: Memory}}]";

fn on_host(simulation: &mut Simulation, act: impl FnOnce(Host)) {
    simulation.with_kubelet(NodeId(0), |_, cx| act(cx.host()));
}

/// The last pod's volume, which is a mount point.
fn volume_dir(host: &Host, pods: usize) -> Path {
    let pod = PodId(pods as u32 - 1);
    host.volume_dir(pod, host.volume_directories(pod)[0].volume())
}

/// The thorough test is timed on a plain directory, where it cannot stop at the quick one.
pub fn mount_tests(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("mount-test");
    for size in SIZES {
        let mut simulation = LazyCell::new(|| settled(1, size, IN_MEMORY));
        group.bench_function(BenchmarkId::new("quick", size), |bencher| {
            on_host(&mut simulation, |host| {
                let path = volume_dir(&host, size);
                bencher.iter(|| assert_eq!(host.is_likely_mount_point(black_box(&path)), Ok(true)));
            });
        });
        group.bench_function(BenchmarkId::new("thorough", size), |bencher| {
            on_host(&mut simulation, |host| {
                let path = volume_dir(&host, size).parent();
                bencher.iter(|| assert_eq!(host.is_mount_point(black_box(&path)), Ok(false)));
            });
        });
    }
    group.finish();
}

pub fn resolution(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("path-resolution");
    for size in SIZES {
        let mut simulation = LazyCell::new(|| settled(1, size, IN_MEMORY));
        group.bench_function(BenchmarkId::from_parameter(size), |bencher| {
            on_host(&mut simulation, |host| {
                let (path, linux) = (volume_dir(&host, size), host.linux());
                bencher.iter(|| {
                    linux
                        .stat(linux.host(), black_box(&path))
                        .expect("it exists")
                });
            });
        });
    }
    group.finish();
}

/// One mount and its unmount, each repeated in this many slave namespaces.
pub fn propagation(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("propagation");
    for size in SIZES {
        let mut linux = Linux::new(BusyRule::OwnNamespace, FsInfo::TMPFS);
        let (host, path) = (
            linux.host(),
            Path::parse("/var/lib/kubelet/volume", &mut Names::new()),
        );
        linux.mkdir_all(host, &path).expect("the root is empty");
        linux
            .set_propagation(host, &[], Propagation::Shared, false)
            .expect("the root is a mount");
        for _ in 0..size {
            let slave = linux.unshare(host);
            linux
                .set_propagation(slave, &[], Propagation::Slave, false)
                .expect("the root is a mount");
        }
        group.bench_function(BenchmarkId::from_parameter(size), |bencher| {
            bencher.iter(|| {
                linux
                    .mount_tmpfs(host, &path)
                    .expect("the directory exists");
                assert_eq!(linux.total_mount_count(), 2 * (size + 1));
                linux.umount(host, &path, false).expect("nothing holds it");
            });
        });
    }
    group.finish();
}
