//! Every row of `wgpu-reduce bench`, on 2²⁴ resident elements.
//!
//! `cargo bench --bench throughput -- 'ceiling/read|sum/f32$'` runs the f32 sum beside its ceiling.

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use std::cell::LazyCell;
use std::time::Duration;
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce_workloads::{Inputs, Task};

const ELEMENTS: u64 = 1 << 24;

fn or_stop<T>(result: Result<T, impl std::fmt::Display>) -> T {
    result.unwrap_or_else(|error| panic!("{error}"))
}

fn throughput(criterion: &mut Criterion) {
    let gpu = or_stop(Gpu::open());
    let info = gpu.device().adapter_info();
    eprintln!("adapter: {} [{}, {:?}]", info.name, info.backend, info.device_type);
    let inputs = or_stop(Inputs::new(&gpu, ELEMENTS));
    let mut group = criterion.benchmark_group("resident");
    group.throughput(Throughput::Elements(ELEMENTS)).sampling_mode(SamplingMode::Flat).sample_size(10);
    group.warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(2));
    for task in Task::all() {
        // Lazy, so that the rows that a filter leaves out are never set up.
        let workload = LazyCell::new(|| or_stop(inputs.prepare(task)));
        group.bench_function(task.to_string(), |bencher| {
            let workload = &*workload;
            bencher.iter_custom(|runs| (0..runs).map(|_| or_stop(workload.run())).sum());
        });
    }
    group.finish();
}

criterion_group!(benches, throughput);
criterion_main!(benches);
