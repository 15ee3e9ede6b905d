//! cubek-reduce, on CubeCL's wgpu runtime. It has no scan and no select.

use crate::race::{Entry, Result};
use crate::work::{CUBEK, Data, Work};
use cubecl::config::autotune::AutotuneLevel;
use cubecl::ir::{ElemType, FloatKind, UIntKind};
use cubecl::prelude::{Client, TensorBinding};
use cubecl::server::Handle;
use cubecl::wgpu::{AutoGraphicsApi, WgpuDevice, WgpuSetup, init_setup};
use cubek_reduce::components::instructions::ReduceOperationConfig;
use cubek_reduce::launch::{RoutineStrategy, VectorizationStrategy};
use cubek_reduce::routines::{
    BlueprintStrategy::Inferred, cube::CubeStrategy, plane::PlaneStrategy, unit::UnitStrategy,
};
use cubek_reduce::{ReduceDtypes, ReduceStrategy, reduce, shared_sum};
use std::cell::RefCell;
use std::rc::Rc;

const F32: ElemType = ElemType::Float(FloatKind::F32);

pub fn open() -> (Client, WgpuSetup) {
    let device = WgpuDevice::default();
    let setup = init_setup::<AutoGraphicsApi>(&device, Default::default());
    (cubecl::Device::from(device).client(), setup)
}

pub fn entries(client: &Client, work: Work, data: &Data) -> Vec<Entry> {
    let floats = || client.create_from_slice(bytemuck::cast_slice(&data.floats));
    let whole_sums = |input: Handle, element: ElemType| {
        [4, 16, 64, 256].map(|cubes| whole_sum(client, &input, data.len(), element, cubes)).into()
    };
    match (work, work.matrix(data)) {
        (_, Some((shape, axis))) => {
            let input = floats();
            strategies(work).into_iter().map(|strategy| along_axis(client, &input, shape, axis, strategy)).collect()
        }
        (Work::SumF32, _) => whole_sums(floats(), F32),
        (Work::SumU32, _) => {
            whole_sums(client.create_from_slice(bytemuck::cast_slice(&data.words)), ElemType::UInt(UIntKind::U32))
        }
        _ => Vec::new(),
    }
}

fn strategies(work: Work) -> Vec<(&'static str, ReduceStrategy)> {
    let with = |routine: RoutineStrategy, parallel_output_vectorization: bool| ReduceStrategy {
        routine,
        vectorization: VectorizationStrategy { parallel_output_vectorization },
        // This level allows the kernels with no bounds checks.
        autotune_level: AutotuneLevel::Full,
    };
    let mut strategies = vec![
        ("unit routine", with(RoutineStrategy::Unit(Inferred(UnitStrategy)), false)),
        ("unit routine with vector outputs", with(RoutineStrategy::Unit(Inferred(UnitStrategy)), true)),
        ("plane routine", with(RoutineStrategy::Plane(Inferred(PlaneStrategy { independent: true })), false)),
    ];
    // A whole workgroup for 16 elements would leave most of it idle.
    if work != Work::ShortRows {
        strategies
            .push(("cube routine", with(RoutineStrategy::Cube(Inferred(CubeStrategy { use_planes: true })), false)));
    }
    strategies
}

fn matrix(handle: &Handle, shape: [usize; 2]) -> TensorBinding {
    // SAFETY: every caller's handle holds the product of `shape` in 4-byte elements, in row-major order.
    unsafe { TensorBinding::from_raw_parts(handle.clone(), [shape[1], 1].into(), shape.into()) }
}

fn finish(client: &Client) -> Result<()> {
    Ok(pollster::block_on(client.sync()).map_err(|error| error.to_string())?)
}

fn read(client: &Client, handle: &Handle) -> Result<Vec<u32>> {
    let bytes = client.read_one(handle.clone()).map_err(|error| error.to_string())?;
    Ok(bytes.chunks_exact(4).map(bytemuck::pod_read_unaligned).collect())
}

fn whole_sum(client: &Client, input: &Handle, len: usize, element: ElemType, cubes: u32) -> Entry {
    let (client, input, latest) = (client.clone(), input.clone(), Rc::new(RefCell::new(client.empty(4))));
    let (reader, output) = (client.clone(), latest.clone());
    let run = Box::new(move || {
        // It adds to its output, so each run needs a zero there.
        let output = client.create_from_slice(&[0; 4]);
        shared_sum(&client, matrix(&input, [1, len]), matrix(&output, [1, 1]), cubes, element)
            .map_err(|error| error.to_string())?;
        latest.replace(output);
        finish(&client)
    });
    let configuration = format!("`shared_sum`, {cubes} cubes");
    Entry { crate_name: CUBEK, configuration, run, read: Box::new(move || read(&reader, &output.borrow())) }
}

fn along_axis(
    client: &Client,
    input: &Handle,
    shape: [usize; 2],
    axis: usize,
    (configuration, strategy): (&str, ReduceStrategy),
) -> Entry {
    let mut output_shape = shape;
    output_shape[axis] = 1;
    // Filled with NaN, since a fresh handle may hold an earlier configuration's right answers.
    let output = client.create_from_slice(&vec![0xff; 4 * shape[1 - axis]]);
    let (reader, results, client, input) = (client.clone(), output.clone(), client.clone(), input.clone());
    let run = Box::new(move || {
        let (input, output) = (matrix(&input, shape), matrix(&output, output_shape));
        let types = ReduceDtypes { input: F32, output: F32, accumulation: F32 };
        reduce(&client, input, output, axis, strategy.clone(), ReduceOperationConfig::Sum, types)
            .map_err(|error| error.to_string())?;
        finish(&client)
    });
    Entry {
        crate_name: CUBEK,
        configuration: configuration.into(),
        run,
        read: Box::new(move || read(&reader, &results)),
    }
}
