//! The scans, and the select.

use crate::failure::{Fault, same_bits};
use crate::inputs::{Inputs, Resident};
use crate::work::Checked;
use std::fmt::Debug;
use wgpu_reduce::op::{Twin, Wgsl};
use wgpu_reduce::{Element, reference};

impl Inputs {
    pub(crate) fn scan<T: Element, O: Twin<T, Output: Debug>>(
        &self,
        op: O,
        values: &Resident<T>,
    ) -> Result<Checked, Fault> {
        let (gpu, output) = (&self.gpu, self.gpu.allocate(self.elements)?);
        let plan = gpu.context().scan::<T, _>(&op).compile_lazily()?.bind(&values.device, &output)?;
        gpu.run(&plan)?;
        same_bits(&gpu.read(&output)?, &reference::scan(op, &values.host))?;
        Ok(Checked::of_plan(plan, self.elements, self.elements * size_of::<O::Output>() as u64 / 4))
    }

    pub(crate) fn select(&self) -> Result<Checked, Fault> {
        let (gpu, values) = (&self.gpu, self.words()?);
        let (output, count) = (gpu.allocate(self.elements)?, gpu.allocate(1)?);
        let keep = Wgsl::new("upper half", "fn keep(x: u32) -> bool { return x >= 0x80000000u; }");
        let plan = gpu.context().select::<u32>(keep).compile_lazily()?.bind(&values.device, &output, &count)?;
        gpu.run(&plan)?;
        let expected: Vec<u32> = values.host.iter().copied().filter(|&value| value >= 1 << 31).collect();
        let kept = u64::from(gpu.read(&count)?[0]).min(self.elements);
        same_bits(&gpu.read(output.len(kept))?, &expected)?;
        Ok(Checked::of_plan(plan, self.elements, kept))
    }
}
