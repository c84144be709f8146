//! The hold model: N timers, each set again when it fires, after a uniform 1 ms to 120 s.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput};
use volsim::internal::engine::{Address, Clock, Queue, Span, Time, Turn};
use volsim::internal::ids::{NodeId, PodId};
use volsim::internal::model::kubelet;
use volsim::internal::simulation::Event;

/// The same cheap delays for both queues, so that neither is timed with a generator.
fn delays() -> impl FnMut() -> u64 {
    let mut count = 0;
    move || {
        count += 1;
        1_000_000 + ((u128::from(Address(7).with(count).0) * 119_999_000_000) >> 64) as u64
    }
}

pub fn hold(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("hold");
    group.throughput(Throughput::Elements(1));
    for timers in [1_000, 100_000_u32] {
        let (mut delay, mut order) = (delays(), u64::from(timers));
        let mut heap: BinaryHeap<_> = (0..timers)
            .map(|timer| Reverse((delay(), u64::from(timer), timer)))
            .collect();
        group.bench_function(BenchmarkId::new("bare-heap", timers), |bencher| {
            bencher.iter(|| {
                let Reverse((now, _, timer)) = heap.pop().expect("the heap never empties");
                order += 1;
                heap.push(Reverse((now + delay(), order, black_box(timer))));
            });
        });

        let (mut delay, mut queue, mut clock) = (delays(), Queue::default(), Clock::default());
        for timer in 0..timers {
            let event = Event::Kubelet(NodeId(timer), 0, kubelet::Event::Resync(PodId(timer)));
            queue.push(
                Time::START + Span::from_nanos(delay()),
                Turn::Ordinary,
                event,
            );
        }
        group.bench_function(BenchmarkId::new("engine", timers), |bencher| {
            bencher.iter(|| {
                let event = queue
                    .pop(&mut clock, Time::NEVER)
                    .expect("the queue never empties");
                queue.push(
                    clock.now() + Span::from_nanos(delay()),
                    Turn::Ordinary,
                    black_box(event),
                );
            });
        });
    }
    group.finish();
}
