//! The accumulators of bins, in a buffer.

use crate::Result;
use crate::config::platform::Limits;
use crate::plan::core::{Dispatch, Planner, View, split};
use crate::wgsl::{Binding, LinkedSpec, Shader};

#[derive(Debug)]
pub(crate) struct Cells {
    reset: Shader,
    /// For an operator that does not merge by atomics.
    append: Option<Shader>,
    finish: Shader,
}

impl Cells {
    pub fn new(linked: &LinkedSpec, merges: bool) -> Result<Self> {
        let kernel = |name: &str| linked.over_bins(name, merges);
        let append = (!merges).then(|| kernel("append_bins")).transpose()?;
        Ok(Self { reset: kernel("reset_bins")?, append, finish: kernel("finish_bins")? })
    }

    pub fn shaders(&self) -> impl Iterator<Item = &Shader> {
        [&self.reset, &self.finish].into_iter().chain(&self.append)
    }

    pub fn reset(&self, planner: &mut Planner, buffer: View, bins: u64) -> Result<()> {
        over_bins(&self.reset, bins, u64::MAX, planner.limits)
            .try_for_each(|(dispatch, _)| planner.push(dispatch.whole(Binding::Output, buffer)))
    }

    /// Joins each accumulator of `chunk` to the end of its bin's.
    pub fn append(&self, planner: &mut Planner, chunk: View, buffer: View) -> Result<()> {
        let limits = planner.limits;
        let mut dispatches = self.append.iter().flat_map(|append| over_bins(append, chunk.len, u64::MAX, limits));
        dispatches.try_for_each(|(dispatch, _)| {
            planner.push(dispatch.whole(Binding::Table, chunk).whole(Binding::Output, buffer))
        })
    }

    pub fn finish(&self, planner: &mut Planner, buffer: View, first_bin: u64, output: View) -> Result<()> {
        let limits = planner.limits;
        over_bins(&self.finish, output.len, output.window(&limits), limits).try_for_each(
            |(dispatch, (first, count))| {
                let dispatch = dispatch.whole(Binding::Table, buffer).set("first_bin", first_bin);
                planner.push(dispatch.write(output.part(first, count), &limits))
            },
        )
    }
}

/// Dispatches of an invocation a bin, each with its bins, of which it has at most `most`.
fn over_bins(shader: &Shader, bins: u64, most: u64, limits: Limits) -> impl Iterator<Item = (Dispatch, (u64, u64))> {
    let workgroup = u64::from(shader.geometry.workgroup);
    split(bins, most.min(workgroup * u64::from(limits.workgroups))).map(move |(first, count)| {
        (Dispatch::new(shader, count.div_ceil(workgroup)).set("first_cell", first).set("count", count), (first, count))
    })
}
