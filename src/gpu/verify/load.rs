//! Checks of the protocols between workgroups, with the device fully loaded so that workgroups race.

use super::super::{Plan, Slice, wgpu};
use super::check::{Setup::*, *};
use super::trial::{Stop, Trial, sub_slice};
use crate::op::{Sum, Twin};
use crate::reference::{self, Scanner};
use crate::verify::data::Random;
use crate::verify::probes::{Chain, Hash};
use crate::{Element, Grid, Order, ScanAlgorithm};
use bytemuck::Pod;
use std::fmt::Debug;

pub(super) fn checks() -> Vec<Check> {
    let full = &[Hardware, SmallHardware];
    vec![
        exact("load/last-block", HARDWARE, full).varies_by_device().run(|t| Box::pin(reduce(t, Hash, Grid::LastBlock))),
        exact("load/atomic", HARDWARE, full).varies_by_device().run(|t| Box::pin(reduce(t, Sum, Grid::Atomic))),
        exact("load/look-back", HARDWARE, full).varies_by_device().run(|t| Box::pin(look_back(t))),
        exact("load/sort", HARDWARE, &[Hardware, NoSubgroups, Stalled]).varies_by_device().run(|t| Box::pin(sort(t))),
        fixed_tree("load/scan-f32", HARDWARE, &[Hardware, SmallHardware, Stalled])
            .varies_by_device()
            .run(|t| Box::pin(float_scan(t))),
    ]
}

/// A plan, its output, and what that should hold.
type Contender<R> = (Plan, Slice<R>, Vec<R>);

/// Where the inputs of the scans that race begin.
const LOADED_STARTS: [usize; 2] = [0, 1000];

/// Enough tiles to fill a GPU, and to keep every core of a software adapter busy.
pub(super) fn load(trial: &mut Trial) -> Vec<u32> {
    let len = if trial.gpu.context().platform().is_software { 1 << 16 } else { 1 << 21 };
    trial.random.many(len, Random::word)
}

async fn reduce<O: Twin<u32, Output = u32>>(trial: &mut Trial, op: O, grid: Grid) -> Result<(), Stop> {
    let values = load(trial);
    let (input, reduce) = (trial.gpu.upload(&values)?, trial.gpu.context().reduce(&op).grid(grid).compile_lazily()?);
    let mut contenders = Vec::new();
    for start in (0..8).map(|place| place * 1000) {
        let output = trial.gpu.allocate(1)?;
        let plan = reduce.bind(sub_slice(&input, (start, values.len() - start)), &output)?;
        contenders.push((plan, output, vec![reference::reduce(&op, &values[start..])]));
    }
    race(trial, &contenders).await
}

async fn look_back(trial: &mut Trial) -> Result<(), Stop> {
    let values = load(trial);
    loaded_scan(trial, Chain, &values, |values| Scanner::sequential(Chain).feed(values)).await
}

async fn sort(trial: &mut Trial) -> Result<(), Stop> {
    let mut keys = load(trial);
    keys.truncate(trial.gpu.context().platform().limits.binding_bytes as usize / 8);
    let (input, sort) = (trial.gpu.upload(&keys)?, trial.gpu.context().sort::<u32>().compile_lazily()?);
    let mut contenders = Vec::new();
    for start in LOADED_STARTS {
        let output = trial.gpu.allocate((keys.len() - start) as u64)?;
        let plan = sort.bind_positions(sub_slice(&input, (start, keys.len() - start)), &output)?;
        contenders.push((plan, output, reference::argsort(&keys[start..], Order::Ascending)));
    }
    race(trial, &contenders).await
}

/// However the tiles race, the single-pass scan must give the bits of reduce-then-scan on the same device.
async fn float_scan(trial: &mut Trial) -> Result<(), Stop> {
    let len = load(trial).len();
    let values = trial.random.many(len, Random::float);
    let in_three_passes = trial.gpu.context().scan(Sum).algorithm(ScanAlgorithm::ReduceThenScan).compile_lazily()?;
    let (input, output) = (trial.gpu.upload(&values)?, trial.gpu.allocate(len as u64)?);
    let mut expected = Vec::new();
    for start in LOADED_STARTS {
        trial.gpu.run(&in_three_passes.bind(sub_slice(&input, (start, len - start)), &output)?).await?;
        expected.push(trial.gpu.read(sub_slice(&output, (0, len - start))).await?);
    }
    loaded_scan(trial, Sum, &values, |_| expected.remove(0)).await
}

async fn loaded_scan<T: Element, O: Twin<T, Output: PartialEq + Debug>>(
    trial: &mut Trial,
    op: O,
    values: &[T],
    mut expected: impl FnMut(&[T]) -> Vec<O::Output>,
) -> Result<(), Stop> {
    let scan = trial.gpu.context().scan(op).algorithm(ScanAlgorithm::LookBack).compile_lazily()?;
    let input = trial.gpu.upload(values)?;
    let mut contenders = Vec::new();
    for start in LOADED_STARTS {
        let output = trial.gpu.allocate((values.len() - start) as u64)?;
        let plan = scan.bind(sub_slice(&input, (start, values.len() - start)), &output)?;
        contenders.push((plan, output, expected(&values[start..])));
    }
    race(trial, &contenders).await
}

/// Runs the plans back to back in one pass, again and again over the same scratch memory.
pub(super) async fn race<R: Element + Pod + PartialEq + Debug>(
    trial: &mut Trial,
    contenders: &[Contender<R>],
) -> Result<(), Stop> {
    for round in 0..if trial.is_quick { 4 } else { 24 } {
        trial.gpu.submit_recorded(|encoder| {
            contenders.iter().for_each(|(_, output, _)| encoder.clear_buffer(output.buffer(), 0, None));
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
            contenders.iter().for_each(|(plan, ..)| plan.record(&mut pass));
        })?;
        for (place, (_, output, expected)) in contenders.iter().enumerate() {
            let got = trial.gpu.read(output).await?;
            trial.same(&format!("plan {place} of round {round}"), &got, expected)?;
        }
    }
    Ok(())
}
