//! Counts a sum and a scan of real data.

use crate::error::Result;
use safetensors::{Dtype, SafeTensors};
use std::path::Path;
use wgpu_reduce::{Plan, Slice, op::Sum, reference};
use wgpu_reduce_model::{Counts, Lanes, Model, Order, Row, Rows};

pub fn count(file: &Path, name: &str, lanes: Lanes) -> Result<Rows> {
    let values = read(file, name).map_err(|error| format!("{}: {error}", file.display()))?;
    let (model, elements) = (Model::new(lanes, Order::Forward), values.len() as u64);
    let gpu = wgpu_reduce_model::gpu(&model);
    let row = |name: &str, plan: Plan, output: &Slice<f32>, expected: &[f32]| -> Result<Row> {
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        plan.record(&mut encoder.begin_compute_pass(&Default::default()));
        let (_, steps) = model.count(|| gpu.queue().submit([encoder.finish()]))?;
        let got = gpu.read(output)?;
        if let Some(i) = got.iter().zip(expected).position(|(got, expected)| got.to_bits() != expected.to_bits()) {
            return Err(
                format!("output {i} of {name} is {:e}, and the CPU reference's {:e}", got[i], expected[i]).into()
            );
        }
        eprintln!("{name} has the CPU reference's bits at every output, and ends in {}", got[got.len() - 1]);
        Ok(Row::new(name, Counts::of(&steps), elements))
    };
    let (input, total, sums) = (gpu.upload(&values)?, gpu.allocate(1)?, gpu.allocate(elements)?);
    let reduce = gpu.context().reduce::<f32, _>(Sum).compile_lazily()?.bind(&input, &total)?;
    let scan = gpu.context().scan::<f32, _>(Sum).compile_lazily()?.bind(&input, &sums)?;
    let rows = vec![
        row("sum/f32", reduce, &total, &[reference::reduce(Sum, &values)])?,
        row("scan/f32", scan, &sums, &reference::scan(Sum, &values))?,
    ];
    Ok(Rows { elements, lanes: lanes as u32, rows })
}

fn read(file: &Path, name: &str) -> Result<Vec<f32>> {
    let bytes = std::fs::read(file)?;
    let mut usable = SafeTensors::deserialize(&bytes)?.tensors();
    usable.retain(|(_, tensor)| tensor.dtype() == Dtype::F32 && !tensor.data().is_empty());
    if let Some((_, tensor)) = usable.iter().find(|(known, _)| known == name) {
        return Ok(bytemuck::pod_collect_to_vec(tensor.data()));
    }
    let mut names: Vec<&str> = usable.iter().map(|(name, _)| name.as_str()).collect();
    names.sort_unstable();
    Err(format!("no tensor of f32 values is called `{name}`; choose from [{}]", names.join(", ")).into())
}
