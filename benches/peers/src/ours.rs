//! wgpu-reduce, with its defaults.

use crate::Result;
use crate::race::{Entry, submit};
use crate::work::{Data, Work};
use wgpu_reduce::op::{Sum, Wgsl};
use wgpu_reduce::wgpu_30::{Axis, Slice, blocking::Gpu};

/// Where an entry's results go.
pub struct Outputs {
    pub values: Slice<u32>,
    /// How many of them were written. Only a select changes it.
    pub count: Slice<u32>,
}

impl Outputs {
    pub fn new(gpu: &Gpu, work: Work, data: &Data) -> Result<Self> {
        let len = match work {
            Work::Scan | Work::Select => data.len(),
            _ => work.matrix(data).map_or(1, |(shape, axis)| shape[1 - axis]),
        };
        Ok(Self { values: gpu.allocate(len as u64)?, count: gpu.upload(&[len as u32])? })
    }

    pub fn reader(&self, gpu: &Gpu) -> Box<dyn Fn() -> Result<Vec<u32>>> {
        let (gpu, values, count) = (gpu.clone(), self.values.clone(), self.count.clone());
        Box::new(move || Ok(gpu.read(values.clone().len(gpu.read(&count)?[0].into()))?))
    }
}

pub fn entry(gpu: &Gpu, work: Work, data: &Data) -> Result<Entry> {
    let (context, outputs) = (gpu.context(), Outputs::new(gpu, work, data)?);
    let (words, floats) = (|| gpu.upload(&data.words), || gpu.upload(&data.floats));
    let float_output = Slice::<f32>::new(outputs.values.buffer());
    let plan = match (work, work.matrix(data)) {
        (_, Some((shape, axis))) => {
            let axis = Axis::new(&shape.map(|extent| extent as u64), axis);
            context.reduce_axis::<f32, _>(Sum).compile_lazily()?.bind(floats()?, &axis, float_output)?
        }
        (Work::SumU32, _) => context.reduce::<u32, _>(Sum).compile_lazily()?.bind(words()?, &outputs.values)?,
        (Work::Scan, _) => context.scan::<u32, _>(Sum).compile_lazily()?.bind(words()?, &outputs.values)?,
        (Work::Select, _) => {
            let keep = Wgsl::new("upper half", "fn keep(x: u32) -> bool { return x >= 0x80000000u; }");
            context.select::<u32>(keep).compile_lazily()?.bind(words()?, &outputs.values, &outputs.count)?
        }
        _ => context.reduce::<f32, _>(Sum).compile_lazily()?.bind(floats()?, float_output)?,
    };
    let (read, gpu) = (outputs.reader(gpu), gpu.clone());
    let run = Box::new(move || {
        submit(gpu.device(), gpu.queue(), |encoder| {
            plan.record(&mut encoder.begin_compute_pass(&Default::default()));
            Ok(())
        })
    });
    Ok(Entry { crate_name: "wgpu-reduce", configuration: "default".into(), run, read })
}
