//! Whole runs at two sizes. Ten times the size should take at most fifteen times as long.

use criterion::{BenchmarkId, Criterion, SamplingMode};
use volsim::{Options, Scenario};

/// In each, `SCALE` follows the numbers that grow.
const SCENARIOS: [(&str, &str); 6] = [
    ("shared-volume", include_str!("growth/shared-volume.yaml")),
    ("pending-pods", include_str!("growth/pending-pods.yaml")),
    (
        "repeated-faults",
        include_str!("growth/repeated-faults.yaml"),
    ),
    ("late-binding", include_str!("growth/late-binding.yaml")),
    ("outage", include_str!("growth/outage.yaml")),
    ("contested-disk", include_str!("growth/contested-disk.yaml")),
];

pub fn tenfold(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("growth");
    group.sampling_mode(SamplingMode::Flat);
    for (name, text) in SCENARIOS {
        for (size, zeros) in [("1x", ""), ("10x", "0")] {
            let model = Scenario::parse(&text.replace("SCALE", zeros))
                .and_then(|scenario| scenario.model(&Options::new()))
                .unwrap_or_else(|error| panic!("{error}"));
            group.bench_function(BenchmarkId::new(name, size), |bencher| {
                bencher.iter(|| model.explain(1))
            });
        }
    }
    group.finish();
}
