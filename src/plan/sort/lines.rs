//! Sorts each line along an axis, or each segment. `shaders/kernels/line_order.wgsl` has the idea for long ones.

use super::moves::Origins;
use super::sorter::{Sorter, Sorting};
use crate::plan::core::{Count, Dispatch, Planner, Source, View};
use crate::plan::lines::array::{Array, Shaped};
use crate::plan::lines::copier::Copier;
use crate::plan::lines::line_array::LineArray;
use crate::plan::lines::segments::Offsets;
use crate::plan::lines::strided::Strided;
use crate::plan::order_statistics::check_results;
use crate::wgsl::{Binding, LinkedSpec, NONE, Shader};
use crate::{Error, Result};

#[derive(Debug)]
pub(crate) struct LineSorter {
    pub sorter: Sorter,
    number: Shader,
    place: Shader,
    copier: Copier,
}

/// Offsets within one binding, which are known to end where they descend.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segments {
    offsets: Offsets,
    descent: u32,
    /// Of the input.
    len: Count,
}

impl Segments {
    pub fn new(planner: &mut Planner, offsets: Offsets, len: Count) -> Result<Self> {
        if !offsets.view.fits_binding(&planner.limits) {
            return Err(planner.too_small("`max_storage_buffer_binding_size`"));
        }
        if offsets.are_checked {
            return Ok(Self { offsets, descent: NONE, len });
        }
        let descent = planner.scratch(1);
        planner.clear(descent, 1)?;
        planner.find_descent(offsets, descent).map(|()| Self { offsets, descent, len })
    }

    pub fn count(&self) -> Count {
        self.offsets.segments
    }

    pub fn describe(&self, dispatch: Dispatch, planner: &Planner) -> Dispatch {
        (dispatch.at_word(Binding::Table, "offsets.start", self.offsets.view, &planner.limits))
            .set("offsets.step", self.offsets.view.stride / 4)
            .set("offsets.stored", self.offsets.stored)
            .set("offsets.input_length", self.len)
            .set("descent", self.descent)
            .set("lines", self.count())
    }
}

/// An array with no segments has these.
const NO_OFFSETS: [&str; 4] = ["offsets.start", "offsets.step", "offsets.stored", "offsets.input_length"];
const AXIS_FIELDS: [&str; 4] = ["length", "inner", "live_length", "live_inner"];

impl LineSorter {
    /// `linked` has the keys as its input.
    pub fn new(linked: LinkedSpec) -> Result<Self> {
        let (platform, key) = (&linked.platform, linked.inputs[0]);
        Ok(Self {
            number: platform.line_order("number_lines")?,
            place: platform.line_order("place_lines")?,
            copier: Copier::new(&linked)?,
            sorter: Sorter::new(linked, key)?,
        })
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        [self.sorter.shaders(), vec![&self.number, &self.place, &self.copier.0[0]]].concat()
    }

    /// The elements of `shaped` in one slice, in row-major order: where they lie, or in a copy.
    pub fn in_row_major_order(&self, planner: &mut Planner, shaped: &Shaped) -> Result<View> {
        let (array, elements) = (&shaped.array, shaped.array.counts()?.elements);
        if elements == 0 || array.is_dense() {
            return Ok(self.sorter.radix.mover.buffered(planner, &shaped.source)?[0].part(0, elements));
        }
        let array = Array { axes: (0..array.shape.len()).collect(), ..array.clone() };
        let all = Strided::new(&Shaped { source: shaped.source.clone(), array, live: [None; 2] });
        Ok(self.copier.copy(planner, &all)?.source.views[0])
    }

    /// Sorts each line of `shaped`. The keys of `sorting` are its elements in row-major order.
    pub fn plan_axis(&self, planner: &mut Planner, sorting: &Sorting, shaped: &Shaped) -> Result<()> {
        let [axis] = shaped.array.axes[..] else {
            return Err(Error::Invalid("a sort runs along one axis; name one, or merge them in the shape".into()));
        };
        let (shape, live) = (&shaped.array.shape, shaped.live);
        let array = Array { shape: shape.clone(), axes: vec![axis], ..Array::default() };
        let lines =
            LineArray::new(&Shaped { source: Source::of(vec![sorting.keys], sorting.len), array, live }, axis, None);
        let has_gaps = live.iter().any(Option::is_some);
        if lines.lines() == 1 && !has_gaps {
            return self.sorter.plan(planner, sorting);
        }
        if sorting.len.capacity == 0 || self.sorter.plan_short(planner, sorting, &lines, !has_gaps)? {
            return Ok(());
        }
        let count = planner.product(lines.outer, lines.inner);
        let sizes = [shape[axis].into(), lines.inner.capacity.into(), lines.length, lines.inner];
        let describe = |dispatch: Dispatch, _: &Planner| {
            let dispatch = NO_OFFSETS.into_iter().fold(dispatch.set("lines", count), |own, field| own.set(field, 0u32));
            AXIS_FIELDS.into_iter().zip(sizes).fold(dispatch, |own, (field, size)| own.set(field, size))
        };
        self.plan_long(planner, sorting, lines.lines() + u64::from(has_gaps), &describe)
    }

    pub fn plan_segments(&self, planner: &mut Planner, sorting: &Sorting, segments: &Segments) -> Result<()> {
        let describe = |dispatch: Dispatch, planner: &Planner| {
            AXIS_FIELDS.into_iter().fold(segments.describe(dispatch, planner), |own, field| own.set(field, 1u32))
        };
        self.plan_long(planner, sorting, segments.count().capacity + 1, &describe)
    }

    /// The lines' numbers are below `numbers`.
    fn plan_long(
        &self,
        planner: &mut Planner,
        sorting: &Sorting,
        numbers: u64,
        describe: &dyn Fn(Dispatch, &Planner) -> Dispatch,
    ) -> Result<()> {
        sorting.positions.into_iter().try_for_each(|positions| check_results(planner, positions))?;
        let (radix, len) = (&self.sorter.radix, sorting.len);
        let over =
            |shader, planner: &Planner| describe(Dispatch::new(shader, 0u32).shared_out(planner, len, 1), planner);
        let space = &mut radix.workspace(planner, len)?;
        let by_key = space.plane(planner)?;
        let positions = Sorting { sorted_keys: None, positions: Some(by_key), carried: Vec::new(), ..sorting.clone() };
        self.sorter.plan_radix(planner, space, &positions)?;

        // Neighbours find their lines by the same reads, so that is done in input order.
        let (spare, line_numbers) = (space.plane(planner)?, space.plane(planner)?);
        planner.push(over(&self.number, planner).whole(Binding::Output, spare))?;
        radix.mover.gather(planner, spare, Origins::at(Some(by_key), len), line_numbers)?;
        radix.sort_plane(planner, space, line_numbers, 0..numbers.next_power_of_two().ilog2(), Some(by_key), spare)?;

        let (by_line, origins) = (spare, by_key);
        let mut place = over(&self.place, planner).whole(Binding::Words(0), by_line).whole(Binding::Output, origins);
        if let Some(to) = sorting.positions {
            place = place.at_word(Binding::SecondOutput, "positions_start", to, &planner.limits);
            place = place.set("positions_step", to.stride / 4);
        }
        planner.push(place)?;
        radix.mover.gather_all(planner, &sorting.gathered(false), Origins::at(Some(origins), len))
    }
}
