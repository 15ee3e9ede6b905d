//! A batch of lines: where their elements and results lie, and how a dispatch is pointed at them.

use super::passes::Passes;
use super::source::{STARTS, STEPS};
use super::{Count, Dispatch, Range, Texels, View};
use crate::shader::{Binding, Limits};

/// How the elements of a batch lie in one input or output. All distances are in bytes, or in texels.
#[derive(Clone, Copy, Debug)]
pub(super) struct Strides {
    /// Absent for a texture.
    pub view: Option<View>,
    /// From the view's first element to the batch's.
    pub origin: u64,
    pub along: u64,
    pub outer: u64,
    pub inner: u64,
    /// From the first line's start to the last line's.
    pub across: u64,
}

impl Strides {
    pub fn flat(view: View) -> Self {
        Self { view: Some(view), origin: 0, along: view.stride, outer: 0, inner: 0, across: 0 }
    }

    /// The bytes of a binding that are left for distances between elements.
    pub fn room(&self, limits: &Limits) -> u64 {
        self.view.map_or(u64::MAX / 4, |view| limits.binding_bytes.saturating_sub(limits.alignment + 4 + view.size()))
    }

    /// How many positions of every line one binding holds.
    pub fn reach(&self, limits: &Limits) -> u64 {
        self.room(limits).saturating_sub(self.across) / self.along.max(1) + 1
    }

    /// The binding for positions `range` of every line, and the wrapping address of position 0 in it.
    fn bind(&self, range: &std::ops::Range<u64>, limits: &Limits) -> (Option<Range>, u64) {
        let Some(view) = self.view else { return (None, self.origin) };
        let first = View { offset: view.offset + self.origin + range.start * self.along, ..view };
        let bytes =
            (range.end - range.start).checked_sub(1).map_or(0, |steps| steps * self.along + self.across + view.size());
        let (binding, start) = first.binding_of(bytes, limits);
        (Some(binding), start.wrapping_sub(range.start * self.along))
    }

    /// Whether neighbouring lines fill vectors together.
    pub fn has_vectors_across(&self) -> bool {
        let is_aligned = |view: View| ((view.offset + self.origin) | self.outer | self.along).is_multiple_of(16);
        self.view.is_some_and(|view| self.inner == view.size() && is_aligned(view))
    }

    pub fn is_dense(&self) -> bool {
        self.view.is_some_and(|view| self.along == view.size())
    }

    pub fn has_vectors(&self) -> bool {
        let is_aligned = |view: View| ((view.offset + self.origin) | self.outer | self.inner).is_multiple_of(16);
        self.is_dense() && self.view.is_some_and(is_aligned)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum LineOutput {
    /// One result a line.
    Totals(View),
    /// One result an element.
    Prefixes(Strides),
}

/// Lines whose pyramids fit the scratch buffer together.
pub(super) struct Batch<'a> {
    pub passes: &'a Passes,
    pub inputs: Vec<Strides>,
    pub texels: Option<Texels>,
    pub output: LineOutput,
    pub lines: Count,
    /// The lines that lie side by side.
    pub width: Count,
    /// Of each line along an axis, or of the whole input of segments.
    pub length: Count,
    pub block: u64,
    /// Sets what only the shape knows.
    pub describe: &'a dyn Fn(Dispatch) -> Dispatch,
}

/// Points `dispatch` at positions `bound` of every line.
pub(super) fn read_lines(
    mut dispatch: Dispatch,
    inputs: &[Strides],
    texels: Option<Texels>,
    bound: &std::ops::Range<u64>,
    limits: &Limits,
) -> Dispatch {
    for (range, strides) in inputs.iter().enumerate() {
        let (binding, start) = strides.bind(bound, limits);
        if let Some(binding) = binding {
            dispatch = dispatch.bind(Binding::Words(range), binding).bind(Binding::Vectors(range), binding);
        }
        dispatch = dispatch
            .set(STARTS[range], start)
            .set(STEPS[range], strides.along)
            .set(["axis.outer_step_a", "axis.outer_step_b"][range], strides.outer)
            .set(["axis.inner_step_a", "axis.inner_step_b"][range], strides.inner);
    }
    if let Some(texels) = texels {
        dispatch = dispatch.within(texels);
    }
    let has_vectors = if dispatch.shader.geometry.is_shifted { Strides::is_dense } else { Strides::has_vectors };
    dispatch.set("input.has_vectors", inputs.iter().all(has_vectors))
}

impl Batch<'_> {
    /// As [`read_lines`], and at their results.
    pub fn read(&self, dispatch: Dispatch, bound: &std::ops::Range<u64>, limits: &Limits) -> Dispatch {
        let dispatch = read_lines(dispatch, &self.inputs, self.texels, bound, limits);
        match self.output {
            LineOutput::Totals(view) => dispatch.write(view, limits),
            LineOutput::Prefixes(strides) => {
                let (binding, start) = strides.bind(bound, limits);
                binding
                    .into_iter()
                    .fold(dispatch, |dispatch, binding| dispatch.bind(Binding::Output, binding))
                    .set("output.start", start / 4)
                    .set("output.step", strides.along / 4)
                    .set("axis.output_outer_step", strides.outer / 4)
                    .set("axis.output_inner_step", strides.inner / 4)
            }
        }
    }
}
