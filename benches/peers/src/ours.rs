//! wgpu-reduce, with its defaults.

use crate::race::{Entry, Result, submit};
use crate::work::{BINS, Data, Work};
use wgpu_reduce::Edges;
use wgpu_reduce::op::{Exact, Sum, Wgsl};
use wgpu_reduce::wgpu_30::{Axis, Plan, Slice, blocking::Gpu};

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
            Work::SortPairs => 2 * data.len(),
            Work::Histogram | Work::ExactSumByKey | Work::TreeSumByKey => BINS as usize,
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
    if work == Work::SortPairs {
        return sort_pairs(gpu, data);
    }
    let (context, outputs) = (gpu.context(), Outputs::new(gpu, work, data)?);
    let (words, floats) = (|| gpu.upload(&data.words), || gpu.upload(&data.floats));
    let (keys, normal) = (|| gpu.upload(&data.keys), || gpu.upload(&data.normal));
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
        (Work::Histogram, _) => {
            let edges = Edges::even(BINS, 0.0, BINS.into())?;
            context.histogram::<u32>().compile_lazily()?.bind(keys()?, &edges, &outputs.values)?
        }
        (Work::ExactSumByKey, _) => context.reduce_bins::<f32, u32, _>(Exact(Sum)).compile_lazily()?.bind(
            normal()?,
            keys()?,
            BINS,
            float_output,
        )?,
        (Work::TreeSumByKey, _) => {
            context.reduce_bins::<f32, u32, _>(Sum).compile_lazily()?.bind(normal()?, keys()?, BINS, float_output)?
        }
        _ => context.reduce::<f32, _>(Sum).compile_lazily()?.bind(floats()?, float_output)?,
    };
    Ok(of_plan(gpu, plan, outputs.reader(gpu)))
}

/// Our keys and values lie in buffers of their own, and are zipped only for the check.
fn sort_pairs(gpu: &Gpu, data: &Data) -> Result<Entry> {
    let (keys, values) = (gpu.upload(&data.words)?, gpu.upload(&(0..data.len() as u32).collect::<Vec<u32>>())?);
    let (sorted_keys, sorted_values) = (gpu.allocate(data.len() as u64)?, gpu.allocate(data.len() as u64)?);
    let sort = gpu.context().sort::<u32>().compile_lazily()?;
    let (plan, reader) = (sort.bind_pairs::<u32>(keys, values, &sorted_keys, &sorted_values)?, gpu.clone());
    let read = Box::new(move || {
        let pairs = reader.read(&sorted_keys)?.into_iter().zip(reader.read(&sorted_values)?);
        Ok(pairs.flat_map(<[u32; 2]>::from).collect())
    });
    Ok(of_plan(gpu, plan, read))
}

fn of_plan(gpu: &Gpu, plan: Plan, read: Box<dyn Fn() -> Result<Vec<u32>>>) -> Entry {
    let gpu = gpu.clone();
    let run = Box::new(move || {
        submit(gpu.device(), gpu.queue(), |encoder| {
            plan.record(&mut encoder.begin_compute_pass(&Default::default()));
            Ok(())
        })
    });
    Entry { crate_name: "wgpu-reduce", configuration: "default".into(), run, read }
}
