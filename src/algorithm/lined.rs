//! An input as lines along one axis, and the blocks of those that fit a binding.

use super::batch::Strides;
use super::{Count, Planner, Source, Texels, View, split};
use crate::element::Layout;
use crate::shader::{Limits, NONE};
use crate::{Error, Result};

/// Whole lines leave at least this share of a binding for the distances between them.
const LEAST_SHARE_ACROSS: u64 = 32;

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

/// An array as `slabs` slabs, each of `outer` rows of `inner` lines. Kernels number the last two.
#[derive(Debug)]
pub(crate) struct Lined {
    slabs: u64,
    outer: Count,
    pub(super) inner: Count,
    pub length: Count,
    /// How many lines begin before the next element of the first.
    pub(super) side_by_side: u64,
    /// Each with the distance between its slabs.
    pub(super) ranges: Vec<(Strides, u64)>,
    texels: Option<Texels>,
}

/// Some rows of lines of one slab.
#[derive(Debug)]
pub(super) struct Block {
    pub inputs: Vec<Strides>,
    pub texels: Option<Texels>,
    pub first_line: u64,
    pub lines: Count,
    /// The lines of a row.
    pub width: Count,
    pub length: Count,
}

impl Lined {
    /// `live` holds the number of rows and their length, where a 2D array has those on the GPU. `prefixes` is a scan's
    /// output, which has the same shape and no pitch.
    pub fn new(source: &Source, array: &Array, live: [Option<Count>; 2], prefixes: Option<View>) -> Self {
        let (shape, axis, width) = (&array.shape, array.axis, array.width());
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
            (Strides { view, origin: 0, along, outer, inner: if is_last { 0 } else { step }, across: 0 }, slab)
        };
        let mut ranges: Vec<_> = source.views.iter().map(|&view| strides_of(Some(view), array.row_pitch)).collect();
        ranges.extend(source.texels.map(|_| strides_of(None, None)));
        ranges.extend(prefixes.map(|output| strides_of(Some(output), None)));
        Self { slabs, outer, inner, length, side_by_side: after, ranges, texels: source.texels }
    }

    /// All of `source` as one line.
    pub fn whole(source: &Source) -> Self {
        let array = Array { shape: vec![source.len.capacity], axis: 0, row_pitch: None };
        Self::new(source, &array, [None, Some(source.len)], None)
    }

    pub fn lines(&self) -> u64 {
        self.slabs * self.outer.capacity * self.inner.capacity
    }

    /// How many elements of each line a binding holds, whatever the block.
    pub(super) fn reach(&self, limits: &Limits) -> u64 {
        let reach = |(strides, _): &(Strides, u64)| match self.whole_line(strides, limits) {
            Some(_) => u64::MAX,
            None => strides.room(limits) / 2 / strides.along.max(1) + 1,
        };
        self.ranges.iter().map(reach).fold(u64::MAX, u64::min)
    }

    /// The bytes that a line spans, if a binding holds those and still has room across the lines.
    fn whole_line(&self, strides: &Strides, limits: &Limits) -> Option<u64> {
        let (room, line) = (strides.room(limits), self.length.capacity.saturating_sub(1) * strides.along);
        (line <= room - room / LEAST_SHARE_ACROSS).then_some(line)
    }

    /// Blocks of at most `most` lines. No later one has more than the first.
    pub(super) fn blocks(&self, planner: &mut Planner, most: u64) -> Vec<Block> {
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
                blocks.push(Block { inputs, texels, first_line, lines, width, length: self.length });
            }
        }
        blocks
    }
}
