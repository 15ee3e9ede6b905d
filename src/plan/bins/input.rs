//! The elements that go into bins, and the dispatches that read them.

use super::kernels::Keying;
use super::thresholds::Thresholds;
use crate::config::platform::Limits;
use crate::plan::core::{Dispatch, Source, View, power_of_two_floor, split};
use crate::wgsl::{Binding, LinkedSpec, Shader};

/// The loop iterations of a search through the most edges.
const SEARCH_STEPS: u32 = 26;
/// The loop iterations in which an invocation readies and empties its share of workgroup memory.
const LOCAL_STEPS: u64 = 2048;
/// The fewest elements of an invocation.
pub(crate) const SHORTEST_RUN: u64 = 16;

/// The elements, and what gives them their bins.
#[derive(Debug)]
pub(crate) struct BinInput {
    pub source: Source,
    /// The keys or the weights.
    pub side: Option<View>,
    /// Of one channel.
    pub bins: u32,
    pub thresholds: Option<Thresholds>,
}

/// The most elements that one invocation may take.
pub(crate) fn longest_run(linked: &LinkedSpec, keying: Keying) -> u64 {
    let op = &linked.op;
    // An element is lifted, combined, packed and merged.
    let search = if matches!(keying, Keying::Edges { .. }) { SEARCH_STEPS } else { 0 };
    let each = 4 * u64::from(op.steps) + u64::from(op.key_steps) + u64::from(search + linked.merge_steps());
    let steps = 1 + u64::from(keying.channels()) * each;
    let local = LOCAL_STEPS + u64::from(op.steps) * 64;
    power_of_two_floor(linked.platform.loop_budget().saturating_sub(local) / steps)
}

impl BinInput {
    /// A dispatch of `shader` for each window of the input, with `run` elements to an invocation.
    pub fn dispatches(&self, shader: &Shader, run: u64, limits: &Limits) -> Vec<(Dispatch, (u64, u64))> {
        let share = run * u64::from(shader.geometry.workgroup);
        let most = power_of_two_floor(limits.workgroups.into()) * share;
        let window =
            self.side.iter().map(|side| side.window(limits)).fold(self.source.window(limits).min(most), u64::min);
        let dispatch = |(first, count): (u64, u64)| {
            let part = self.source.part(first, count);
            let mut dispatch = Dispatch::new(shader, part.len.div_ceil(share)).read(&part, limits);
            if let Some(side) = self.side.map(|side| side.part(first, count)) {
                let (binding, start) = side.binding(limits);
                let has_vectors = part.views.iter().chain([&side]).all(|view| view.has_vectors());
                dispatch = dispatch
                    .bind(Binding::Words(Binding::SIDE), binding)
                    .bind(Binding::Vectors(Binding::SIDE), binding);
                dispatch = dispatch
                    .set("side_start", start)
                    .set("side_step", side.stride)
                    .set("input.has_vectors", has_vectors);
            }
            let dispatch = dispatch.set("share", share).set("bins", self.bins);
            (
                self.thresholds.iter().fold(dispatch, |dispatch, thresholds| thresholds.describe(dispatch)),
                (first, count),
            )
        };
        split(self.source.len.capacity, window).map(dispatch).collect()
    }
}
