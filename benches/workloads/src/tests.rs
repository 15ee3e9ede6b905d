//! Tests that wrong or failed work is never timed, and of the arithmetic behind the figures.

use crate::ceiling::{checked, walking};
use crate::failure::Fault;
use crate::measure::takes_part;
use crate::report::{clocks_agree, quantile};
use crate::timer::Timer;
use crate::work::{Checked, Work};
use crate::*;
use std::collections::HashSet;
use std::sync::LazyLock;
use std::time::Duration;
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::op::{Operator, Position, Sum, Twin, Wgsl};
use wgpu_reduce::{Error, Tolerance, wgpu};

/// Several whole tiles, and a part of one that ends within a vector.
const ELEMENTS: u64 = 5003;
const SUM: Task = Task::Named("sum/u32", Pattern::Random);
const SORT: Task = Task::Named("sort/pairs", Pattern::Random);

fn gpu() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open().unwrap_or_else(|error| panic!("{error}")));
    &GPU
}

/// A ceiling whose kernel has lost the first line that holds `spoiled`, if any.
fn ceiling_on(gpu: &Gpu, kind: Ceiling, spoiled: Option<&str>) -> Result<Checked, Fault> {
    let source = walking(8, 8).source(kind);
    let line = spoiled.map(|spoiled| source.lines().find(|line| line.contains(spoiled)).unwrap());
    let source = line.map_or(source.clone(), |line| source.replacen(line, "", 1));
    checked(&Inputs::new(gpu, ELEMENTS)?, kind, walking(8, 8), &source, &Timer::new(gpu)?)
}

#[test]
fn a_rejected_shader_gives_an_error_and_no_figure() {
    let fault = ceiling_on(gpu(), Ceiling::Read, Some("var sum")).err();
    assert!(matches!(fault, Some(Fault::NotRun(Error::Device(_)))), "{fault:?}");
}

#[test]
fn a_rejected_pass_gives_an_error_and_no_time() {
    let without_a_pipeline = Work::Gpu(Box::new(|pass| pass.dispatch_workgroups(1, 1, 1)));
    let outcome = Timer::new(gpu()).unwrap().time(&without_a_pipeline, 1);
    assert!(matches!(outcome, Err(Error::Device(_))), "{outcome:?}");
}

#[test]
fn a_ceiling_kernel_that_skips_work_is_caught() {
    for (kind, spoiled) in [(Ceiling::Read, "sum ^= ("), (Ceiling::Copy, "loaded[1]")] {
        let fault = ceiling_on(gpu(), kind, Some(spoiled)).err();
        assert!(matches!(fault, Some(Fault::Wrong(_))), "{kind:?}: {fault:?}");
    }
}

/// A sum on the GPU that is something else on the CPU.
struct Mismatched;

impl Operator<u32> for Mismatched {
    type Output = u32;

    fn wgsl(&self) -> Wgsl {
        Operator::<u32>::wgsl(&Sum)
    }
}

impl Twin<u32> for Mismatched {
    type Acc = u32;

    fn identity(&self) -> u32 {
        0
    }

    fn lift(&self, value: u32, _: Position) -> u32 {
        value
    }

    fn combine(&self, left: u32, right: u32) -> u32 {
        left ^ right
    }

    fn finish(&self, acc: u32, _: Position) -> u32 {
        acc
    }
}

#[test]
fn a_wrong_result_gives_an_error_that_names_the_row() {
    let inputs = Inputs::new(gpu(), ELEMENTS).unwrap();
    let fault = inputs.reduce(Mismatched, inputs.words().unwrap(), Tolerance::Bits).err().unwrap();
    let message = fault.of(SUM).to_string();
    assert!(message.starts_with("`sum/u32` gave a wrong result"), "{message}");
}

fn with_bindings_of(bytes: u64) -> Gpu {
    let required_limits = wgpu::Limits { max_storage_buffer_binding_size: bytes, ..Default::default() };
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(Gpu::adapters().unwrap()[0].request_device(&descriptor)).unwrap();
    Gpu::from_device(&device, &queue)
}

#[test]
fn ceilings_cover_an_input_of_several_bindings() {
    let gpu = with_bindings_of(8192);
    for (kind, bytes) in [(Ceiling::Read, 4 * ELEMENTS), (Ceiling::Copy, 8 * ELEMENTS)] {
        assert_eq!(ceiling_on(&gpu, kind, None).unwrap().bytes, bytes);
    }
}

#[test]
fn a_sort_beyond_its_limit_is_skipped_and_the_run_goes_on() {
    let inputs = Inputs::new(&with_bindings_of(64 << 10), 20_000).unwrap();
    let report = measure(inputs, &[SUM, SORT], 1, |_| {}).unwrap();
    assert_eq!(report.rows.last().unwrap().task, SUM);
    assert!(
        matches!(&report.skipped[..], [Skipped { task: SORT, reason }] if reason.contains("sort")),
        "{:?}",
        report.skipped
    );
}

#[test]
fn each_pattern_is_what_its_name_says() {
    let inputs = Inputs::new(gpu(), ELEMENTS).unwrap();
    let values = |pattern| inputs.patterned(inputs.normal().unwrap(), pattern).unwrap().host;
    let distinct = |pattern, shift: u32| -> usize {
        values(pattern).iter().map(|value| value.to_bits() >> shift).collect::<HashSet<u32>>().len()
    };
    assert_eq!(
        [distinct(Pattern::Equal, 0), distinct(Pattern::LastBits, 0), distinct(Pattern::LastBits, 8)],
        [1, 256, 1]
    );
    assert!(values(Pattern::Sorted).is_sorted() && !values(Pattern::Random).is_sorted());
    assert_eq!(distinct(Pattern::Sorted, 0), distinct(Pattern::Random, 0));
}

#[test]
fn a_device_that_is_lost_while_timing_gives_no_report() {
    let gpu = Gpu::open().unwrap();
    let outcome = measure(Inputs::new(&gpu, ELEMENTS).unwrap(), &[], 1, |progress| {
        if matches!(progress, Progress::Timing) {
            gpu.device().destroy();
        }
    });
    assert!(matches!(outcome, Err(Failure::NotRun { error: Error::DeviceLost(_), .. })), "{outcome:?}");
}

#[test]
fn timestamps_are_read_where_the_device_has_them() {
    let work = ceiling_on(gpu(), Ceiling::Read, None).unwrap().work;
    let sample = Timer::with_timestamps(gpu(), true).unwrap().time(&work, 2).unwrap();
    assert_eq!(sample.timestamps.is_some(), gpu().device().features().contains(wgpu::Features::TIMESTAMP_QUERY));
    assert_eq!(Timer::with_timestamps(gpu(), false).unwrap().time(&work, 2).unwrap().timestamps, None);
}

#[test]
fn timestamps_that_the_wall_clock_belies_are_not_trusted() {
    assert!(clocks_agree(4.8, 5.0) && clocks_agree(0.2, 0.5));
    assert!(!clocks_agree(0.1, 5.0) && !clocks_agree(6.0, 5.0) && !clocks_agree(50.0, 100.0));
}

#[test]
fn quantiles_interpolate() {
    assert_eq!([0.0, 0.25, 0.5, 1.0].map(|fraction| quantile(&[8.0, 1.0, 4.0, 2.0], fraction)), [1.0, 1.75, 3.0, 8.0]);
}

#[test]
fn slow_work_is_sampled_less_often_but_throughout() {
    let rounds = |ms: u64, all: u32| -> Vec<u32> {
        (0..all).filter(|&round| takes_part(Duration::from_millis(ms), round, all)).collect()
    };
    assert_eq!(rounds(0, 4), [0, 1, 2, 3]);
    assert_eq!(rounds(200, 10), [0, 2, 4, 6, 8]);
    assert_eq!(rounds(5000, 15), [0, 8]);
    assert_eq!(rounds(5000, 1), [0]);
}

#[test]
fn the_data_has_the_shape_that_its_name_says() {
    let normal = data::normal(100_001);
    let moment = |power: i32| normal.iter().map(|&x| f64::from(x).powi(power)).sum::<f64>() / 100_001.0;
    assert!(moment(1).abs() < 0.02 && (moment(2) - 1.0).abs() < 0.02 && (moment(4) - 3.0).abs() < 0.1);
    for len in [16, 100_003] {
        let lengths = |offsets: Vec<u32>| -> Vec<u32> { offsets.windows(2).map(|ends| ends[1] - ends[0]).collect() };
        let (tiny, skewed) = (lengths(data::tiny_segments(len)), lengths(data::skewed_segments(len)));
        assert_eq!([tiny.iter().sum::<u32>(), skewed.iter().sum()], [len; 2]);
        assert!(tiny.iter().all(|&length| length <= 8) && skewed.contains(&(len / 2)));
        assert!(skewed.iter().all(|&length| (1..=4096).contains(&length) || length == len / 2));
    }
}
