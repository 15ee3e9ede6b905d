//! Copies a view that an operation cannot read where it lies.

use super::batch::Strides;
use super::strided::{Dim, PLACE, Strided, count, halved, in_memory_order, merged, numbered, span, table, too_wide};
use crate::plan::core::{Dispatch, Planner, Source, View};
use crate::wgsl::{Binding, LinkedSpec, Shader};
use crate::{Error, Result};

/// A shader for each range.
#[derive(Debug)]
pub(crate) struct Copier(pub Vec<Shader>);

impl Copier {
    pub fn new(linked: &LinkedSpec) -> Result<Self> {
        linked.inputs.iter().map(|&layout| linked.platform.copy_view(layout)).collect::<Result<_>>().map(Self)
    }

    /// The same elements in buffers of the plan's own, one whole line after another.
    pub fn copy(&self, planner: &mut Planner, view: &Strided) -> Result<Strided> {
        if view.source.texels.is_some() {
            return Err(Error::Unsupported(
                "this operation cannot follow these axes and strides through a texture; copy it to a buffer first"
                    .into(),
            ));
        }
        let dims = [&view.before[..], &view.after, &view.line].concat();
        let mut copies = Vec::new();
        for (range, (&from, shader)) in view.source.views.iter().zip(&self.0).enumerate() {
            let to = planner.temporary_of(from.layout, count(&dims))?;
            let own = dims.iter().map(|dim| Dim { steps: [dim.steps[range], 0, 0], ..*dim }).collect();
            copy_range(planner, shader, in_memory_order(numbered(own, to.size())), [from, to])?;
            copies.push(to);
        }
        let [before, after, line] = [&view.before, &view.after, &view.line].map(|dims| count(dims));
        let dense = |size: u64, elements: u64| {
            let step = |range: usize| copies.get(range).map_or(0, |copy| elements * copy.size());
            merged([Dim { size, steps: [step(0), step(1), 0] }])
        };
        let (before, after, line) = (dense(before, after * line), dense(after, line), dense(line, 1));
        Ok(Strided { source: Source::of(copies, view.source.len), before, after, line, ..*view })
    }
}

fn copy_range(planner: &mut Planner, shader: &Shader, dims: Vec<Dim>, [from, to]: [View; 2]) -> Result<()> {
    // It also keeps the parts of a broadcast from growing without end.
    if to.room > planner.limits.buffer_bytes {
        return Err(planner.too_small("`max_buffer_size`"));
    }
    let (limits, layout) = (planner.limits, from.layout);
    let room = Strides::flat(from).room(&limits);
    for (origin, dims) in halved(dims, |dims| too_wide(dims, 0, room).or(too_wide(dims, PLACE, room))) {
        let bind = |view: View, column: usize| {
            View { offset: view.offset + origin[column], ..view }.binding_of(span(&dims, column) + view.size(), &limits)
        };
        let ((input, start), (output, first)) = (bind(from, 0), bind(to, PLACE));
        let axes = planner.constant(table(&dims));
        let dispatch = (Dispatch::new(shader, 0u32).shared_out(planner, count(&dims).into(), layout.words()))
            .bind(Binding::Words(0), input)
            .bind(Binding::Output, output)
            .bind(Binding::Table, axes)
            .set("input.start_a", start)
            .set("to", first)
            .set("units", layout.words())
            .set("bytes", layout.alignment())
            .set("axes", dims.len() as u64);
        planner.push(dispatch)?;
    }
    Ok(())
}
