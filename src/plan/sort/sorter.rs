//! Sorts keys of any type with what they carry: in workgroup memory if a tile holds each line, and else by radix.

use super::moves::Origins;
use super::pass::Payload;
use super::radix::{Passes, RadixSort, Workspace, holds_words};
use crate::plan::core::{Count, KeyOrder, Planner, Source, Spec, View};
use crate::plan::lines::array::Shaped;
use crate::plan::lines::line_array::LineArray;
use crate::plan::order_statistics::keys::widened;
use crate::plan::order_statistics::short::{Best, Second, ShortLines};
use crate::types::Layout;
use crate::wgsl::{LinkedSpec, NONE, Shader};
use crate::{Order, Result, Scalar};
use std::ops::Range;

#[derive(Debug)]
pub(crate) struct Sorter {
    pub radix: RadixSort,
    short: ShortLines,
}

/// What to sort by, and what to write. An output may be its own input.
#[derive(Clone, Debug)]
pub(crate) struct Sorting {
    pub keys: View,
    pub len: Count,
    pub order: Order,
    /// Of the keys' own width.
    pub bits: Range<u32>,
    pub sorted_keys: Option<View>,
    pub positions: Option<View>,
    /// Each range that moves with the keys, and where it goes.
    pub carried: Vec<(View, View)>,
}

impl Sorting {
    /// By all bits, in ascending order, and with no output yet.
    pub fn of(keys: View, len: Count) -> Self {
        let bits = 0..8 * keys.layout.size;
        Self { keys, len, order: Order::Ascending, bits, sorted_keys: None, positions: None, carried: Vec::new() }
    }

    /// All that is fetched by position, if the keys have not been `written` otherwise.
    pub(super) fn gathered(&self, written: bool) -> Vec<(View, View)> {
        self.carried.iter().copied().chain(self.sorted_keys.filter(|_| !written).map(|to| (self.keys, to))).collect()
    }
}

/// Where the passes write an output: straight to `wanted` if that is dense and in another buffer than `other`.
fn landing(planner: &mut Planner, space: &mut Workspace, wanted: View, other: Option<View>) -> Result<View> {
    let is_apart = other.is_none_or(|other| other.buffer != wanted.buffer);
    if wanted.stride == wanted.size() && wanted.fits_binding(&planner.limits) && is_apart {
        Ok(wanted)
    } else {
        space.plane_of(planner, wanted.layout)
    }
}

impl Sorter {
    /// `linked` says how a texture is read. Its operator is not used.
    pub fn new(linked: LinkedSpec, key: Layout) -> Result<Self> {
        let keys = Spec::tallying_of(vec![key]).link(&linked.platform)?;
        Ok(Self { short: ShortLines::taking_best(&keys, false)?, radix: RadixSort::new(linked, key)? })
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        [self.radix.shaders(), self.radix.mover.shaders(), vec![&self.short.shader]].concat()
    }

    /// Whether so many keys are sorted in one tile.
    pub fn is_short(&self, len: u64) -> bool {
        len <= self.short.longest()
    }

    pub fn plan(&self, planner: &mut Planner, sorting: &Sorting) -> Result<()> {
        let whole = LineArray::new(&Shaped::whole(Source::of(vec![sorting.keys], sorting.len)), 0, None);
        if self.plan_short(planner, sorting, &whole, true)? {
            return Ok(());
        }
        let space = &mut self.radix.workspace(planner, sorting.len)?;
        self.plan_radix(planner, space, sorting)
    }

    /// Sorts each line of `array`, which is the keys in row-major order. Returns false, with nothing planned, if they are
    /// too long. It `may_gather` unless the lines leave gaps.
    pub(super) fn plan_short(
        &self,
        planner: &mut Planner,
        sorting: &Sorting,
        array: &LineArray,
        may_gather: bool,
    ) -> Result<bool> {
        let (limits, keys, length) = (planner.limits, sorting.keys, array.length.capacity);
        let (scalar, width) = (keys.layout.scalar, 8 * keys.layout.size);
        let is_writable = |to: &View| !to.layout.is_narrow() && to.fits_binding(&limits);
        let second_buffer = sorting.positions.or(sorting.carried.first().map(|&(_, to)| to)).map(|to| to.buffer);
        let values = sorting.sorted_keys.filter(|to| is_writable(to) && Some(to.buffer) != second_buffer);
        let gathered = sorting.gathered(values.is_some());
        let direct = match (&gathered[..], sorting.positions) {
            ([], None) => Some((Second::Nothing, None)),
            ([], Some(to)) if is_writable(&to) => Some((Second::Positions, Some(to))),
            (&[(from, to)], None)
                if holds_words(from, &limits)
                    && is_writable(&to)
                    && values.is_none_or(|own| own.buffer != to.buffer) =>
            {
                Some((Second::Payloads(from), Some(to)))
            }
            _ => None,
        };
        // An f16 is compared as an f32, whose bits are others.
        let has_bits = scalar != Scalar::F16 || sorting.bits == (0..width);
        let is_served = direct.is_some() || may_gather && (sorting.positions.is_none() || array.lines() == 1);
        if !(self.is_short(length) && array.reach(&limits) >= length && has_bits && is_served) {
            return Ok(false);
        }
        if length == 0 || array.lines() == 0 {
            return Ok(true);
        }
        let (second, positions) = match direct {
            Some(direct) => direct,
            None => (Second::Indices, Some(planner.temporary(sorting.len.capacity)?)),
        };
        let order = KeyOrder::of(widened(scalar).scalar, sorting.order == Order::Descending);
        // Keys stand at the top of 64 bits.
        let mask = (1u128 << (sorting.bits.end + 64 - width)) - (1 << (sorting.bits.start + 64 - width));
        for group in array.line_groups(planner, self.short.most_lines(length, &limits)) {
            let mut dispatch = self.short.over(&group, order, &limits).set("k", length).second(second, &limits);
            if sorting.bits != (0..width) {
                dispatch = dispatch.set("significant", (mask >> 32) as u32).set("significant_low", mask as u32);
            }
            planner.push(dispatch.write_best(Best { values, positions }, array, &group, length, &limits))?;
        }
        if direct.is_none() {
            let indices = positions.zip(sorting.positions);
            let copy = |(from, to)| self.radix.mover.gather(planner, from, Origins::at(None, sorting.len), to);
            indices.map(copy).transpose()?;
            self.radix.mover.gather_all(planner, &gathered, Origins::at(positions, sorting.len))?;
        }
        Ok(true)
    }

    pub(super) fn plan_radix(&self, planner: &mut Planner, space: &mut Workspace, sorting: &Sorting) -> Result<()> {
        let (limits, len, keys, mover) = (planner.limits, sorting.len, sorting.keys, &self.radix.mover);
        let order = KeyOrder::of(keys.layout.scalar, sorting.order == Order::Descending);
        let is_direct = self.radix.takes(keys, &limits);
        let sorted_keys =
            sorting.sorted_keys.filter(|_| is_direct).map(|view| landing(planner, space, view, None)).transpose()?;
        let gathered = sorting.gathered(is_direct);
        let (payload, wanted) = match (&gathered[..], sorting.positions) {
            ([], None) => (Payload::Nothing, None),
            (&[(from, to)], None) if is_direct && holds_words(from, &limits) => (Payload::Words(from), Some(to)),
            (_, positions) => (Payload::Positions, positions),
        };
        let sorted_payload = match (payload, wanted) {
            (Payload::Nothing, _) => None,
            (_, Some(wanted)) => Some(landing(planner, space, wanted, sorted_keys)?),
            (_, None) => Some(space.plane(planner)?),
        };
        let bits = sorting.bits.clone();
        match sorted_payload.filter(|_| !is_direct) {
            Some(positions) => self.radix.sort_numbers(planner, space, (keys, order), bits, positions)?,
            None => {
                let passes = Passes { keys, order, bits, greatest: NONE, payload, sorted_keys, sorted_payload };
                self.radix.run(planner, space, passes)?;
            }
        }
        for (landed, wanted) in [(sorted_keys, sorting.sorted_keys), (sorted_payload, wanted)] {
            if let Some((landed, wanted)) = landed.zip(wanted).filter(|(landed, wanted)| landed != wanted) {
                mover.gather(planner, landed, Origins::at(None, len), wanted)?;
            }
        }
        match payload {
            Payload::Positions => mover.gather_all(planner, &gathered, Origins::at(sorted_payload, len)),
            _ => Ok(()),
        }
    }
}
