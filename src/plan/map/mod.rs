//! A user's function of each element.

pub(crate) mod kernels;

use crate::Result;
use crate::plan::core::{Dispatch, Planner, Source, View, power_of_two_floor, split};
use crate::types::Layout;
use crate::wgsl::{LinkedSpec, Shader};

#[derive(Debug)]
pub(crate) struct Mapper {
    /// It has the function beside its operator, which is not used.
    pub linked: LinkedSpec,
    pub result: Layout,
    shader: Shader,
}

/// The outputs of one workgroup of `shader`, where each takes `steps` loop iterations.
pub(crate) fn share_of(planner: &Planner, shader: &Shader, steps: u64) -> u64 {
    let wanted = u64::from(planner.platform.tuning().map_run);
    power_of_two_floor(planner.platform.loop_budget() / steps).min(wanted) * u64::from(shader.geometry.workgroup)
}

impl Mapper {
    pub fn new(linked: LinkedSpec, result: Layout, of_indices: bool) -> Result<Self> {
        Ok(Self { shader: linked.map(result, of_indices)?, linked, result })
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        vec![&self.shader]
    }

    /// A map of indices has a `source` with no ranges.
    pub fn plan(&self, planner: &mut Planner, source: &Source, output: View) -> Result<()> {
        let (limits, share) = (planner.limits, share_of(planner, &self.shader, self.linked.mapping_steps(self.result)));
        let window = source
            .window(&limits)
            .min(output.window(&limits))
            .min(power_of_two_floor(limits.workgroups.into()) * share);
        for (first, count) in split(source.len.capacity, window) {
            let part = source.part(first, count);
            let dispatch = Dispatch::new(&self.shader, part.len.div_ceil(share))
                .set("input.start_a", 0u32)
                .set("input.step_a", 0u32);
            planner
                .push(dispatch.read(&part, &limits).set("share", share).write(output.part(first, count), &limits))?;
        }
        Ok(())
    }
}
