//! The workloads that sort, or pick elements by their rank.

use super::check::same_bits;
use super::job::Job;
use super::{Fault, Inputs, Pattern};
use crate::{Order, reference};

impl Inputs {
    pub(super) fn sort(&self, keys: Pattern) -> Result<Job, Fault> {
        let (gpu, keys) = (&self.gpu, self.patterned(self.words()?, keys)?);
        let output = gpu.allocate(self.elements)?;
        let plan = gpu.context().sort::<u32>().compile_lazily()?.bind(&keys.device, &output)?;
        gpu.run(&plan)?;
        let mut expected = keys.host.to_vec();
        expected.sort_unstable();
        same_bits(&gpu.read(&output)?, &expected)?;
        Ok(Job::of_plan(plan, self.elements, self.elements))
    }

    pub(super) fn sort_pairs(&self) -> Result<Job, Fault> {
        // With each key's position as its value, the check also shows that equal keys keep their order.
        let (gpu, keys, values) = (&self.gpu, self.words()?, self.resident(|len| (0..len as u32).collect())?);
        let (sorted_keys, sorted_values) = (gpu.allocate(self.elements)?, gpu.allocate(self.elements)?);
        let sort = gpu.context().sort::<u32>().compile_lazily()?;
        let plan = sort.bind_pairs::<u32>(&keys.device, &values.device, &sorted_keys, &sorted_values)?;
        gpu.run(&plan)?;
        let positions = reference::argsort(&keys.host, Order::Ascending);
        same_bits(&gpu.read(&sorted_values)?, &positions)?;
        same_bits(&gpu.read(&sorted_keys)?, &positions.iter().map(|&i| keys.host[i as usize]).collect::<Vec<u32>>())?;
        Ok(Job::of_plan(plan, self.elements, 3 * self.elements))
    }
}
