//! Lines along one axis of an array.

use super::batch::{Batch, LineOutput, Strides};
use super::lines::{CACHE_LINE_VECTORS, LineTask, Lines};
use super::passes::Passes;
use super::{Count, Dispatch, Planner, Source, View, split};
use crate::element::Layout;
use crate::shader::{Limits, NONE, Style};
use crate::{Error, Result};

/// An array in row-major order, and the axis to work along.
#[derive(Clone, Debug)]
pub(crate) struct Array {
    pub shape: Vec<u64>,
    pub axis: usize,
    /// Bytes from one row of the last dimension to the next.
    pub row_pitch: Option<u64>,
}

impl Array {
    /// The number of elements and of lines.
    pub fn counts(&self) -> Result<(u64, u64)> {
        let Self { shape, axis, .. } = self;
        if *axis >= shape.len() {
            return Err(Error::Invalid(format!("the shape {shape:?} has no axis {axis}; axes count from 0")));
        }
        // With a 0 in the shape the other sizes must still multiply.
        let bounded =
            shape.iter().try_fold(1u64, |product, &size| product.checked_mul(size.max(1))).is_some_and(|n| n < 1 << 48);
        let lines = || shape[..*axis].iter().chain(&shape[axis + 1..]).product::<u64>();
        if !bounded || lines() >= NONE.into() || shape[*axis] >= NONE.into() {
            return Err(Error::Unsupported(format!(
                "the shape {shape:?} is too large; keep the lines, and the elements of each, below 2³² - 1"
            )));
        }
        Ok((lines() * shape[*axis], lines()))
    }

    fn width(&self) -> u64 {
        self.shape[self.shape.len() - 1]
    }

    /// The rows of the last dimension as the elements of a view, once they are known to lie within `view`.
    pub fn rows_in(&self, view: View) -> Result<View> {
        let (elements, _) = self.counts()?;
        let Some(pitch) = self.row_pitch.filter(|_| elements > 0) else {
            return view.take("input", elements, "as many as its shape has");
        };
        view.take("input", self.width(), "as many as a row has")?;
        let (rows, alignment) = (elements / self.width(), view.layout.alignment());
        let row = (self.width() - 1).saturating_mul(view.stride).saturating_add(view.size());
        if pitch < row || !pitch.is_multiple_of(alignment.into()) {
            return Err(Error::Range(format!(
                "the row pitch is {pitch} bytes; make it a multiple of {alignment} and at least a row's {row}"
            )));
        }
        let room = (rows - 1).saturating_mul(pitch).saturating_add(row);
        if room > view.room {
            return Err(Error::Range(format!(
                "{rows} rows at this pitch take {room} bytes but the input has {}; enlarge it",
                view.room
            )));
        }
        let layout = Layout { size: u32::try_from(row).unwrap_or(NONE), ..view.layout };
        Ok(View { stride: if rows > 1 { pitch } else { row }, len: rows, room, layout, ..view })
    }
}

/// The array as `slabs` slabs, each of `outer` rows of `inner` lines. Kernels number the last two.
struct Extents {
    slabs: u64,
    outer: Count,
    inner: Count,
    length: Count,
}

impl Lines {
    /// `live` holds the number of rows and their length, where a 2D array has those on the GPU.
    pub fn plan_axis(
        &self,
        planner: &mut Planner,
        source: &Source,
        array: &Array,
        live: [Option<Count>; 2],
        output: View,
    ) -> Result<()> {
        let (shape, axis, width) = (&array.shape, array.axis, array.width());
        if array.counts()?.1 == 0 {
            return Ok(());
        }
        let (before, after) = (shape[..axis].iter().product::<u64>(), shape[axis + 1..].iter().product::<u64>());
        let is_last = axis + 1 == shape.len();
        // A pitch splits the lines of one slab into rows, which takes the kernels' outer index.
        let is_split = !is_last && array.row_pitch.is_some() && after > width;
        let (slabs, outer, inner) = if is_split { (before, after / width, width) } else { (1, before, after) };
        let or_live = |dimension: usize, known: u64| live[dimension].unwrap_or(known.into());
        let extents = match is_last {
            true => Extents { slabs, outer: or_live(0, outer), inner: inner.into(), length: or_live(1, shape[axis]) },
            false => Extents { slabs, outer: outer.into(), inner: or_live(1, inner), length: or_live(0, shape[axis]) },
        };
        // Each with the distance between its slabs.
        let strides_of = |view: Option<View>, pitch: Option<u64>| {
            let step = view.map_or(1, |view| view.stride);
            let row = pitch.filter(|_| shape.iter().product::<u64>() > width).unwrap_or(width.saturating_mul(step));
            let along = if is_last { step } else { after / width * row };
            let slab = if is_last { row } else { along * shape[axis] };
            let outer = if is_split { row } else { slab };
            (Strides { view, origin: 0, along, outer, inner: if is_last { 0 } else { step }, across: 0 }, slab)
        };
        let mut all: Vec<_> = source.views.iter().map(|&view| strides_of(Some(view), array.row_pitch)).collect();
        all.extend(source.texels.map(|_| strides_of(None, None)));
        if self.task != LineTask::Reduce {
            all.push(strides_of(Some(output), None));
        }
        self.plan_extents(planner, source, &extents, &all, output)
    }

    fn passes_for_rows(&self, all: &[(Strides, u64)], limits: &Limits) -> Option<&Passes> {
        let every = |holds: &dyn Fn(&Strides) -> bool| all.iter().all(|(strides, _)| holds(strides));
        let is_aligned = every(&Strides::has_vectors);
        let unaligned = self.unaligned_rows.as_ref().filter(|_| every(&Strides::is_dense));
        if self.task == LineTask::Reduce {
            return unaligned.filter(|_| !is_aligned).or(self.rows.as_ref());
        }
        // A team's piece is never shorter than a leaf.
        let holds_leaves = |passes: &&Passes| {
            every(&|strides| u64::from(passes.last.geometry.leaf) * strides.along <= strides.room(limits) / 2)
        };
        self.rows.as_ref().filter(|_| is_aligned).or(unaligned).filter(holds_leaves)
    }

    fn plan_extents(
        &self,
        planner: &mut Planner,
        source: &Source,
        extents: &Extents,
        all: &[(Strides, u64)],
        output: View,
    ) -> Result<()> {
        let (tuning, limits) = (self.parts.target.tuning(), planner.limits);
        let (length, outer, inner) = (extents.length.capacity, extents.outer.capacity, extents.inner.capacity);
        // Fewer neighbouring lines than this cannot fill a cache line between them.
        let is_rows = inner < CACHE_LINE_VECTORS;
        let passes = self.passes_for_rows(all, &limits).filter(|_| is_rows).unwrap_or(&self.walked);
        let wanted = match self.task {
            _ if !is_rows => tuning.column.length.into(),
            LineTask::Scan { .. } if passes.last.geometry.style != Style::Team => tuning.line_scan.length.into(),
            _ => u64::MAX,
        };
        let whole_line = (length + 1 - self.least_tail(passes, length, length)).next_power_of_two();
        let mut block = self.block_for(passes, wanted.min(whole_line).max(passes.blocks.geometry.leaf.into()), length);
        while block > 1
            && all.iter().any(|(strides, _)| (block.min(length.max(1)) - 1) * strides.along > strides.room(&limits) / 2)
        {
            block /= 2;
        }

        // A binding holds whole lines if it can. Otherwise half of it goes across the lines and half along them.
        let room_across = |strides: &Strides| {
            let (room, line) = (strides.room(&limits), length.saturating_sub(1) * strides.along);
            room - if line <= room / 2 { line } else { room / 2 }
        };
        let mut lines = (self.most_blocks(passes, block) / length.div_ceil(block).max(1)).max(1);
        if self.task == LineTask::Reduce {
            lines = lines.min((limits.binding_bytes.saturating_sub(limits.alignment) / output.stride).max(1));
        }
        let columns = all.iter().map(|(s, _)| room_across(s) / s.inner.max(1) + 1).fold(inner.min(lines), u64::min);
        let rows = all.iter().map(|(s, _)| (room_across(s) - (columns - 1) * s.inner) / s.outer.max(1) + 1);
        let rows = if columns < inner { 1 } else { rows.fold(lines / inner, u64::min) };

        for slab in 0..extents.slabs {
            for ((row, rows), (column, columns)) in
                split(outer, rows).flat_map(|r| split(inner, columns).map(move |c| (r, c)))
            {
                let placed = all.iter().map(|&(strides, slab_step)| Strides {
                    origin: slab * slab_step + row * strides.outer + column * strides.inner,
                    across: (rows - 1) * strides.outer + (columns - 1) * strides.inner,
                    ..strides
                });
                let mut inputs: Vec<Strides> = placed.collect();
                let first_line = (slab * outer + row) * inner + column;
                let prefixes = (self.task != LineTask::Reduce).then(|| inputs.pop()).flatten();
                let output = prefixes
                    .map_or_else(|| LineOutput::Totals(output.part(first_line, rows * columns)), LineOutput::Prefixes);
                let width = extents.inner.window(column, columns);
                let lines = planner.product(extents.outer.window(row, rows), width);
                let describe = |dispatch: Dispatch| dispatch.set("first_line", first_line);
                let (texels, length) = (source.texels, extents.length);
                let batch = Batch { passes, inputs, texels, output, lines, width, length, block, describe: &describe };
                planner.scoped(|planner| self.plan_batch(planner, &batch))?;
            }
        }
        Ok(())
    }
}
