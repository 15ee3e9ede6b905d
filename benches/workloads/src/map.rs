//! The workloads that map, expand and search.

use crate::data;
use crate::failure::{Fault, same_bits};
use crate::inputs::Inputs;
use crate::work::Checked;
use wgpu_reduce::op::Wgsl;
use wgpu_reduce::reference;

impl Inputs {
    pub(crate) fn map(&self) -> Result<Checked, Fault> {
        let (gpu, values, output) = (&self.gpu, self.normal()?, self.gpu.allocate(self.elements)?);
        let double = Wgsl::new("double", "fn map(x: f32) -> f32 { return 2.0 * x; }");
        let plan = gpu.context().map::<f32, f32>(double).compile_lazily()?.bind(&values.device, &output)?;
        gpu.run(&plan)?;
        same_bits(&gpu.read(&output)?, &reference::map(|x, _| 2.0 * x, &values.host))?;
        Ok(Checked::of_plan(plan, self.elements, self.elements))
    }

    /// The offsets of keys that each come about 16 times.
    pub(crate) fn key_offsets(&self) -> Result<Checked, Fault> {
        let (gpu, count) = (&self.gpu, self.elements.div_ceil(16) as u32);
        let keys = self.resident(|len| reference::sort(&data::keys(len, count), Default::default()))?;
        let offsets = gpu.allocate(u64::from(count) + 1)?;
        let plan = gpu.context().bounds::<u32>().compile_lazily()?.bind_offsets(&keys.device, count, &offsets)?;
        gpu.run(&plan)?;
        same_bits(&gpu.read(&offsets)?, &reference::key_offsets(&keys.host, count))?;
        Ok(Checked::of_plan(plan, self.elements, u64::from(count) + 1))
    }

    /// The elements are the outputs. One item has `largest` of them, and the others 0 to 8 each.
    pub(crate) fn expand(&self, largest: u64) -> Result<Checked, Fault> {
        let offsets = data::tiny_segments((self.elements - largest) as u32);
        let mut counts: Vec<u32> = offsets.windows(2).map(|ends| ends[1] - ends[0]).collect();
        counts.insert(counts.len() / 2, largest as u32);
        let (gpu, items) = (&self.gpu, data::words(counts.len()));
        let ranges = Wgsl::new("ranges", "fn map(first: u32, at: WrPosition) -> u32 { return first + at.index.x; }");
        let (expand, output) =
            (gpu.context().expand::<u32, u32>(ranges).compile_lazily()?, gpu.allocate(self.elements)?);
        let plan =
            expand.bind(gpu.upload(&items)?, gpu.upload(&counts)?, &output, gpu.allocate(1)?, gpu.allocate(1)?)?;
        gpu.run(&plan)?;
        same_bits(
            &gpu.read(&output)?,
            &reference::expand(|first, at| first.wrapping_add(at.index as u32), &items, &counts)?,
        )?;
        Ok(Checked::of_plan(plan, self.elements, 2 * counts.len() as u64))
    }
}
