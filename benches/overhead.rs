//! What a call costs apart from its data: `bind`, `record`, a warm small host call and a cold first one.

use criterion::{BatchSize, Criterion, SamplingMode};
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::{Result, op::Sum};

/// With its disk cache, Mesa would compile nothing after the first cold call.
const NO_SHADER_CACHE: &str = "MESA_SHADER_CACHE_DISABLE";
const SMALL: [f32; 1000] = [0.5; 1000];

fn small_call(gpu: &Gpu) {
    assert_eq!(gpu.reduce(Sum, &SMALL), Ok(500.0));
}

fn embedded(criterion: &mut Criterion, gpu: &Gpu) -> Result<()> {
    let reduce = gpu.context().reduce::<f32, _>(Sum).compile()?;
    for len in [1000, 1 << 24] {
        let (input, output) = (gpu.upload(&vec![1.0f32; len])?, gpu.allocate(1)?);
        let plan = reduce.bind(&input, &output)?;
        gpu.run(&plan)?;
        assert_eq!(gpu.read(&output)?, [len as f32]);

        criterion.bench_function(&format!("bind/{len}"), |bencher| {
            bencher.iter(|| reduce.bind(&input, &output).expect("it was bound before"));
        });
        // wgpu defers most of a pass's work until the encoder finishes, so that is timed too.
        criterion.bench_function(&format!("record/{len}"), |bencher| {
            let encoder = || gpu.device().create_command_encoder(&Default::default());
            let record = |mut encoder: wgpu_reduce::wgpu::CommandEncoder| {
                plan.record(&mut encoder.begin_compute_pass(&Default::default()));
                encoder.finish()
            };
            bencher.iter_batched(encoder, record, BatchSize::PerIteration);
        });
    }
    Ok(())
}

fn host(criterion: &mut Criterion, gpu: &Gpu) {
    let mut group = criterion.benchmark_group("host-call");
    small_call(gpu);
    group.bench_function("warm", |bencher| bencher.iter(|| small_call(gpu)));
    // A new device too, since a driver may keep a device's pipelines in memory. Opening it is not timed.
    let cold_call = |_| {
        let gpu = Gpu::open().expect("it was opened before");
        let start = Instant::now();
        small_call(&gpu);
        start.elapsed()
    };
    group.sampling_mode(SamplingMode::Flat).sample_size(10).measurement_time(Duration::from_secs(4));
    group.bench_function("cold", |bencher| bencher.iter_custom(|runs| (0..runs).map(cold_call).sum()));
    group.finish();
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    // A process cannot safely change its own environment, so it starts itself again.
    if std::env::var_os(NO_SHADER_CACHE).is_none() {
        let mut again = Command::new(std::env::current_exe()?);
        let status = again.args(std::env::args_os().skip(1)).env(NO_SHADER_CACHE, "true").status()?;
        return Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE });
    }
    let gpu = Gpu::open()?;
    let info = gpu.device().adapter_info();
    eprintln!("adapter: {} [{}, {:?}]", info.name, info.backend, info.device_type);
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    embedded(&mut criterion, &gpu)?;
    host(&mut criterion, &gpu);
    criterion.final_summary();
    Ok(ExitCode::SUCCESS)
}
