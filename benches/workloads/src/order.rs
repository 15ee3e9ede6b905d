//! The workloads that sort, or pick elements by their rank.

use crate::failure::{Fault, same_bits};
use crate::inputs::{Inputs, Pattern};
use crate::work::Checked;
use wgpu_reduce::quantile::Linear;
use wgpu_reduce::{Axis, Error, Extreme, Order, reference};

impl Inputs {
    pub(crate) fn sort(&self, keys: Pattern) -> Result<Checked, Fault> {
        let (gpu, keys) = (&self.gpu, self.patterned(self.words()?, keys)?);
        let output = gpu.allocate(self.elements)?;
        let plan = gpu.context().sort::<u32>().compile_lazily()?.bind(&keys.device, &output)?;
        gpu.run(&plan)?;
        let mut expected = keys.host.to_vec();
        expected.sort_unstable();
        same_bits(&gpu.read(&output)?, &expected)?;
        Ok(Checked::of_plan(plan, self.elements, self.elements))
    }

    pub(crate) fn sort_pairs(&self) -> Result<Checked, Fault> {
        // With each key's position as its value, the check also shows that equal keys keep their order.
        let (gpu, keys, values) = (&self.gpu, self.words()?, self.resident(|len| (0..len as u32).collect())?);
        let (sorted_keys, sorted_values) = (gpu.allocate(self.elements)?, gpu.allocate(self.elements)?);
        let sort = gpu.context().sort::<u32>().compile_lazily()?;
        let plan = sort.bind_pairs::<u32>(&keys.device, &values.device, &sorted_keys, &sorted_values)?;
        gpu.run(&plan)?;
        let positions = reference::argsort(&keys.host, Order::Ascending);
        same_bits(&gpu.read(&sorted_values)?, &positions)?;
        same_bits(&gpu.read(&sorted_keys)?, &positions.iter().map(|&i| keys.host[i as usize]).collect::<Vec<u32>>())?;
        Ok(Checked::of_plan(plan, self.elements, 3 * self.elements))
    }

    pub(crate) fn sort_rows(&self, width: u64) -> Result<Checked, Fault> {
        self.require_elements(width)?;
        let (gpu, keys, shape) = (&self.gpu, self.words()?, [self.elements / width, width]);
        let (elements, sort) = (shape[0] * width, gpu.context().sort::<u32>().compile_lazily()?);
        let output = gpu.allocate(elements)?;
        let plan = sort.along(&Axis::new(&shape, 1)).bind(&keys.device, &output)?;
        gpu.run(&plan)?;
        same_bits(
            &gpu.read(&output)?,
            &reference::sort_axis(&keys.host[..elements as usize], &shape, 1, Order::Ascending)?,
        )?;
        Ok(Checked::of_plan(plan, elements, elements))
    }

    pub(crate) fn sort_segments(&self, offsets: &[u32]) -> Result<Checked, Fault> {
        let (gpu, keys) = (&self.gpu, self.words()?);
        let (output, sort) = (gpu.allocate(self.elements)?, gpu.context().sort::<u32>().compile_lazily()?);
        let plan = sort.segments(gpu.upload(offsets)?).bind(&keys.device, &output)?;
        gpu.run(&plan)?;
        same_bits(&gpu.read(&output)?, &reference::sort_segments(&keys.host, offsets, Order::Ascending)?)?;
        Ok(Checked::of_plan(plan, self.elements, self.elements + offsets.len() as u64))
    }

    pub(crate) fn median_of_rows(&self, width: u64) -> Result<Checked, Fault> {
        self.require_elements(width)?;
        let (gpu, values, shape) = (&self.gpu, self.normal()?, [self.elements / width, width]);
        let (elements, output) = (shape[0] * width, gpu.allocate(shape[0])?);
        let medians = gpu.context().quantiles::<f32, _>(Linear).compile_lazily()?;
        let plan = medians.bind_axis(&values.device, &Axis::new(&shape, 1), &[0.5], &output)?;
        gpu.run(&plan)?;
        let expected = reference::quantiles_axis(Linear, &values.host[..elements as usize], &shape, &[1], &[0.5])?;
        same_bits(&gpu.read(&output)?, &expected)?;
        Ok(Checked::of_plan(plan, elements, shape[0]))
    }

    pub(crate) fn median(&self, values: Pattern) -> Result<Checked, Fault> {
        let (gpu, values) = (&self.gpu, self.patterned(self.normal()?, values)?);
        let output = gpu.allocate(1)?;
        let plan = gpu.context().quantiles::<f32, _>(Linear).compile_lazily()?.bind(&values.device, &[0.5], &output)?;
        gpu.run(&plan)?;
        same_bits(&gpu.read(&output)?, &reference::quantiles(Linear, &values.host, &[0.5])?)?;
        Ok(Checked::of_plan(plan, self.elements, 1))
    }

    pub(crate) fn top(&self, values: Pattern, k: u32) -> Result<Checked, Fault> {
        self.top_of_rows(values, [1, self.elements], k)
    }

    pub(crate) fn top_of_rows(&self, values: Pattern, [rows, width]: [u64; 2], k: u32) -> Result<Checked, Fault> {
        self.require_elements(width.max(k.into()))?;
        let (gpu, values) = (&self.gpu, self.patterned(self.normal()?, values)?);
        let (shape, elements, results) = ([rows, width], rows * width, rows * u64::from(k));
        let (best, positions) = (gpu.allocate(results)?, gpu.allocate(results)?);
        let top = gpu.context().top::<f32>(Extreme::Greatest).compile_lazily()?;
        let plan = top.bind_axis(&values.device, &Axis::new(&shape, 1), k, &best, &positions)?;
        gpu.run(&plan)?;
        let expected = reference::top_axis(Extreme::Greatest, &values.host[..elements as usize], &shape, 1, k)?;
        same_bits(&gpu.read(best)?, &expected.values)?;
        same_bits(&gpu.read(positions)?, &expected.positions)?;
        Ok(Checked::of_plan(plan, elements, 2 * results))
    }

    /// Skips the row if the input is too short, since the time of a smaller problem would mislead under its name.
    fn require_elements(&self, least: u64) -> wgpu_reduce::Result<()> {
        if self.elements >= least {
            return Ok(());
        }
        Err(Error::Unsupported(format!("{} elements are too few for this row; give it {least} or more", self.elements)))
    }
}
