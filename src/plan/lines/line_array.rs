//! An input as lines along one axis, and the groups of those lines that fit a binding.

use super::array::Shaped;
use super::batch::Strides;
use super::strided::{Dim, PLACE, Strided};
use crate::config::platform::Limits;
use crate::plan::core::{Count, Planner, Texels, View, split};

/// Whole lines leave at least this share of a binding for the distances between them.
const LEAST_SHARE_ACROSS: u64 = 32;

/// The most bytes that a line may span of so much room.
pub(crate) fn room_along(room: u64) -> u64 {
    room - room / LEAST_SHARE_ACROSS
}

/// An array as `slabs` slabs, each of `outer` rows of `inner` lines. Kernels number the last two.
#[derive(Debug)]
pub(crate) struct LineArray {
    slabs: u64,
    pub outer: Count,
    pub inner: Count,
    pub length: Count,
    /// How many lines begin before the next element of the first.
    pub side_by_side: u64,
    /// Each with the distance between its slabs.
    pub ranges: Vec<(Strides, u64)>,
    texels: Option<Texels>,
}

/// Some rows of lines of one slab.
#[derive(Debug)]
pub(crate) struct LineGroup {
    pub inputs: Vec<Strides>,
    pub texels: Option<Texels>,
    pub first_line: u64,
    pub lines: Count,
    /// The lines of a row.
    pub width: Count,
    pub length: Count,
}

impl LineArray {
    /// A row-major array along `axis`. `prefixes` is a scan's output, which has the same shape and no pitch.
    pub fn new(Shaped { source, array, live }: &Shaped, axis: usize, prefixes: Option<View>) -> Self {
        let (shape, width) = (&array.shape, array.width());
        let (before, after) = (shape[..axis].iter().product::<u64>(), shape[axis + 1..].iter().product::<u64>());
        let is_last = axis + 1 == shape.len();
        // A pitch splits the lines of one slab into rows, which takes the kernels' outer index.
        let is_split = !is_last && array.row_pitch.is_some() && after > width;
        let (slabs, outer, inner) = if is_split { (before, after / width, width) } else { (1, before, after) };
        let or_live = |dimension: usize, known: u64| live[dimension].unwrap_or(known.into());
        let (outer, inner, length) = match is_last {
            true => (or_live(0, outer), inner.into(), or_live(1, shape[axis])),
            false => (outer.into(), or_live(1, inner), or_live(0, shape[axis])),
        };
        let strides_of = |view: Option<View>, pitch: Option<u64>| {
            let step = view.map_or(1, |view| view.stride);
            let row = pitch.filter(|_| shape.iter().product::<u64>() > width).unwrap_or(width.saturating_mul(step));
            let along = if is_last { step } else { after / width.max(1) * row };
            let slab = if is_last { row } else { along * shape[axis] };
            let outer = if is_split { row } else { slab };
            (
                Strides { view, origin: 0, along, period: 1, outer, inner: if is_last { 0 } else { step }, across: 0 },
                slab,
            )
        };
        let mut ranges: Vec<_> = source.views.iter().map(|&view| strides_of(Some(view), array.row_pitch)).collect();
        ranges.extend(source.texels.map(|_| strides_of(None, None)));
        ranges.extend(prefixes.map(|output| strides_of(Some(output), None)));
        Self { slabs, outer, inner, length, side_by_side: after, ranges, texels: source.texels }
    }

    /// A view that has no more than these axes. For a scan, their places are those in `prefixes`.
    pub fn of_view(view: &Strided, [outer, line, inner]: [Dim; 3], prefixes: Option<View>) -> Self {
        let strides_of = |view: Option<View>, column: usize, unit: u64| {
            let [outer, along, inner] = [outer, line, inner].map(|dim| dim.steps[column] * unit);
            (Strides { view, origin: 0, along, period: 1, outer, inner, across: 0 }, 0)
        };
        let mut ranges: Vec<_> = view.ranges().enumerate().map(|(range, view)| strides_of(view, range, 1)).collect();
        ranges.extend(prefixes.map(|output| strides_of(Some(output), PLACE, output.stride)));
        // A matrix has its lines along one of the two.
        let lines = |dim: Dim, is_live: bool| view.live_lines.filter(|_| is_live).unwrap_or(dim.size.into());
        Self {
            slabs: 1,
            outer: lines(outer, inner.size == 1),
            inner: lines(inner, inner.size > 1),
            length: view.live_length.unwrap_or(line.size.into()),
            side_by_side: inner.size,
            ranges,
            texels: view.source.texels,
        }
    }

    pub fn lines(&self) -> u64 {
        self.slabs * self.outer.capacity * self.inner.capacity
    }

    /// How many elements of each line a binding holds, whatever the block.
    pub fn reach(&self, limits: &Limits) -> u64 {
        let reach = |(strides, _): &(Strides, u64)| match self.whole_line(strides, limits) {
            Some(_) => u64::MAX,
            None => strides.room(limits) / 2 / strides.along.max(1) + 1,
        };
        self.ranges.iter().map(reach).fold(u64::MAX, u64::min)
    }

    /// The bytes that a line spans, if a binding holds those and still has room across the lines.
    fn whole_line(&self, strides: &Strides, limits: &Limits) -> Option<u64> {
        let (room, line) = (strides.room(limits), self.length.capacity.saturating_sub(1) * strides.along);
        (line <= room_along(room)).then_some(line)
    }

    /// All the lines of an array that has no pitch, and that one binding holds.
    pub fn as_one_group(&self, planner: &mut Planner) -> LineGroup {
        let across = |own: &Strides| (self.outer.capacity - 1) * own.outer + (self.inner.capacity - 1) * own.inner;
        let inputs = self.ranges.iter().map(|(own, _)| Strides { across: across(own), ..*own }).collect();
        let (lines, texels) = (planner.product(self.outer, self.inner), self.texels);
        LineGroup { inputs, texels, first_line: 0, lines, width: self.inner, length: self.length }
    }

    /// Groups of at most `most` lines. No later one has more than the first.
    pub fn line_groups(&self, planner: &mut Planner, most: u64) -> Vec<LineGroup> {
        let (outer, inner) = (self.outer.capacity, self.inner.capacity);
        let (all, limits) = (&self.ranges, planner.limits);
        // A binding holds whole lines if it can. Otherwise half of it goes across the lines and half along them.
        let room_across = |strides: &Strides| {
            strides.room(&limits) - self.whole_line(strides, &limits).unwrap_or(strides.room(&limits) / 2)
        };
        let columns = all.iter().map(|(s, _)| room_across(s) / s.inner.max(1) + 1).fold(inner.min(most), u64::min);
        let rows = all.iter().map(|(s, _)| (room_across(s) - (columns - 1) * s.inner) / s.outer.max(1) + 1);
        let rows = if columns < inner { 1 } else { rows.fold(most / inner, u64::min) };

        let mut blocks = Vec::new();
        for slab in 0..self.slabs {
            for ((row, rows), (column, columns)) in
                split(outer, rows).flat_map(|r| split(inner, columns).map(move |c| (r, c)))
            {
                let placed = all.iter().map(|&(strides, slab_step)| Strides {
                    origin: slab * slab_step + row * strides.outer + column * strides.inner,
                    across: (rows - 1) * strides.outer + (columns - 1) * strides.inner,
                    // A step that is never taken must not cost a lone row its vector loads.
                    outer: if rows > 1 { strides.outer } else { 0 },
                    ..strides
                });
                let (first_line, width) = ((slab * outer + row) * inner + column, self.inner.window(column, columns));
                let lines = planner.product(self.outer.window(row, rows), width);
                let (inputs, texels) = (placed.collect(), self.texels);
                blocks.push(LineGroup { inputs, texels, first_line, lines, width, length: self.length });
            }
        }
        blocks
    }
}
