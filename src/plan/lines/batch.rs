//! A batch of lines: where their elements and results lie, and how a dispatch is pointed at them.

use super::passes::Passes;
use crate::config::platform::Limits;
use crate::plan::core::{Count, Dispatch, Range, STARTS, STEPS, Texels, View};
use crate::wgsl::Binding;

/// How the elements of a batch lie in one input or output. All distances are in bytes, or in texels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Strides {
    /// Absent for a texture.
    pub view: Option<View>,
    /// From the view's first element to the batch's.
    pub origin: u64,
    /// A step along a line, which it takes every `period` positions.
    pub along: u64,
    pub period: u64,
    pub outer: u64,
    pub inner: u64,
    /// From the first line's start to the last line's, and on over a period.
    pub across: u64,
}

impl Strides {
    pub fn flat(view: View) -> Self {
        Self { view: Some(view), origin: 0, along: view.stride, period: 1, outer: 0, inner: 0, across: 0 }
    }

    /// The bytes of a binding that are left for distances between elements.
    pub fn room(&self, limits: &Limits) -> u64 {
        self.view.map_or(u64::MAX / 4, |view| limits.binding_bytes.saturating_sub(limits.alignment + 4 + view.size()))
    }

    /// How many positions of every line one binding holds.
    pub fn reach(&self, limits: &Limits) -> u64 {
        let steps = self.room(limits).saturating_sub(self.across).checked_div(self.along);
        steps.map_or(u64::MAX, |steps| steps.saturating_mul(self.period).saturating_add(1))
    }

    /// The binding for positions `range` of every line, and the wrapping address of position 0 in it.
    fn bind(&self, range: &std::ops::Range<u64>, limits: &Limits) -> (Option<Range>, u64) {
        let Some(view) = self.view else { return (None, self.origin) };
        let distance = |position: u64| position / self.period * self.along;
        let first = View { offset: view.offset + self.origin + distance(range.start), ..view };
        let span = || distance(range.end - 1) - distance(range.start) + self.across + view.size();
        let (binding, start) = first.binding_of(if range.is_empty() { 0 } else { span() }, limits);
        (Some(binding), start.wrapping_sub(distance(range.start)))
    }

    /// Whether neighbouring lines fill vectors together.
    pub fn has_vectors_across(&self) -> bool {
        let is_aligned = |view: View| ((view.offset + self.origin) | self.outer | self.along).is_multiple_of(16);
        self.view.is_some_and(|view| self.inner == view.size() && is_aligned(view))
    }

    /// Whether a line's elements lie closer than neighbouring lines do.
    pub fn runs_along(&self) -> bool {
        (1..self.inner).contains(&self.along)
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
pub(crate) enum LineOutput {
    /// One result a line.
    Totals(View),
    /// One result an element.
    Prefixes(Strides),
}

/// What the strides of a folded batch do not say.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Folding {
    pub has_vectors: bool,
    /// The work items that fill level 0 of a transposed line.
    pub turns: Option<u64>,
}

/// Lines whose pyramids fit the scratch buffer together.
pub(crate) struct Batch<'a> {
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
    pub folding: Option<Folding>,
    /// Sets the parameters that differ between axes, folded views and segments.
    pub describe: &'a dyn Fn(Dispatch) -> Dispatch,
}

/// Points `dispatch` at positions `bound` of every line.
pub(crate) fn read_lines(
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
        let dispatch =
            self.folding.iter().fold(dispatch, |dispatch, own| dispatch.set("input.has_vectors", own.has_vectors));
        match self.output {
            LineOutput::Totals(view) => dispatch.write(view, limits),
            LineOutput::Prefixes(strides) => {
                let (binding, start) = strides.bind(bound, limits);
                let unit = strides.view.map_or(4, |view| u64::from(view.layout.alignment()));
                binding
                    .into_iter()
                    .fold(dispatch, |dispatch, binding| dispatch.bind(Binding::Output, binding))
                    .set("output.start", start / unit)
                    .set("output.step", strides.along / unit)
                    .set("axis.output_outer_step", strides.outer / unit)
                    .set("axis.output_inner_step", strides.inner / unit)
            }
        }
    }
}
