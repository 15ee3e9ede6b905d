//! The workloads that give a result for each bin or key.

use crate::data;
use crate::failure::{Fault, same_bits};
use crate::inputs::{BINS, Inputs, Pattern, Resident};
use crate::work::Checked;
use std::fmt::Debug;
use wgpu_reduce::op::{Sum, Twin};
use wgpu_reduce::{Edges, Element, reference};

const ELEMENTS_A_GROUP: u64 = 16;

impl Inputs {
    pub(crate) fn histogram(&self) -> Result<Checked, Fault> {
        let (gpu, values, edges) = (&self.gpu, self.normal()?, Edges::even(BINS, -4.0, 4.0)?);
        let counts = gpu.allocate(BINS.into())?;
        let plan = gpu.context().histogram::<f32>().compile_lazily()?.bind(&values.device, &edges, &counts)?;
        gpu.run(&plan)?;
        let got: Vec<u64> = gpu.read(&counts)?.into_iter().map(u64::from).collect();
        same_bits(&got, &reference::histogram(&values.host, &edges)?.results)?;
        Ok(Checked::of_plan(plan, self.elements, BINS.into()))
    }

    pub(crate) fn bins<T: Element, O: Twin<T, Output: Debug>>(
        &self,
        op: O,
        values: &Resident<T>,
        keys: Pattern,
    ) -> Result<Checked, Fault> {
        let (gpu, keys) = (&self.gpu, self.patterned(self.bin_keys()?, keys)?);
        let output = gpu.allocate(BINS.into())?;
        let reduce = gpu.context().reduce_bins::<T, u32, _>(&op).compile_lazily()?;
        let plan = reduce.bind(&values.device, &keys.device, BINS, &output)?;
        gpu.run(&plan)?;
        same_bits(&gpu.read(&output)?, &reference::reduce_bins(&op, &values.host, &keys.host, BINS)?.results)?;
        Ok(Checked::of_plan(plan, self.elements, self.elements + u64::from(BINS)))
    }

    pub(crate) fn many_groups(&self) -> Result<Checked, Fault> {
        let (gpu, values, most) = (&self.gpu, self.normal()?, self.elements / ELEMENTS_A_GROUP);
        // An odd factor spreads the keys over all 32 bits, and keeps them distinct.
        let spread = |key: u32| key.wrapping_mul(0x9e37_79b9);
        let keys = self.resident(|len| data::keys(len, most as u32).into_iter().map(spread).collect())?;
        let (sums, group_keys, count) = (gpu.allocate(most)?, gpu.allocate(most)?, gpu.allocate(1)?);
        let reduce = gpu.context().reduce_groups::<f32, u32, _>(Sum).compile_lazily()?.group_keys(&group_keys);
        // The outputs are shorter than the input, which `bind` allows only with a flag.
        let plan = reduce.overflow(gpu.allocate(1)?).bind(&values.device, &keys.device, &sums, &count)?;
        gpu.run(&plan)?;
        let expected = reference::reduce_groups(Sum, &values.host, &keys.host)?;
        let groups = u64::from(gpu.read(&count)?[0]).min(most);
        same_bits(&gpu.read(group_keys.len(groups))?, &expected.keys)?;
        same_bits(&gpu.read(sums.len(groups))?, &expected.results)?;
        Ok(Checked::of_plan(plan, self.elements, self.elements + 2 * groups))
    }
}
