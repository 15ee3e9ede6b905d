//! Bins for any operator: a stable sort by bin, and then the segments.

use super::input::{BinInput, SHORTEST_RUN, longest_run};
use super::kernels::Keying;
use crate::Result;
use crate::plan::core::{Count, Dispatch, KeyOrder, Planner, Source, View};
use crate::plan::groups::once_sorted;
use crate::plan::lines::kernels::LineShape;
use crate::plan::lines::segments::Offsets;
use crate::plan::lines::{LineTask, Lines};
use crate::plan::sort::kernels::DIGIT_BITS;
use crate::plan::sort::moves::Origins;
use crate::plan::sort::pass::Payload;
use crate::plan::sort::radix::{Passes, check_sort_len, holds_words};
use crate::plan::sort::sorter::{Sorter, Sorting};
use crate::types::Layout;
use crate::wgsl::{Binding, LinkedSpec, Shader};

#[derive(Debug)]
pub(crate) struct SortedBins {
    keying: Keying,
    write_bins: Shader,
    sorter: Sorter,
    bin_offsets: Shader,
    count_dropped: Shader,
    segments: Lines,
}

impl SortedBins {
    /// `linked` gives the elements their bins, and `reduced` has the operator of the segments.
    pub fn new(linked: &LinkedSpec, reduced: &LinkedSpec, keying: Keying) -> Result<Self> {
        let mut sorted = once_sorted(reduced)?;
        sorted.inputs = keying.side().filter(|_| keying.is_weighted()).map_or(sorted.inputs, |weight| vec![weight]);
        Ok(Self {
            keying,
            write_bins: linked.write_bins(keying)?,
            sorter: Sorter::new(linked.clone(), Layout::WORD)?,
            bin_offsets: linked.platform.mover("bin_offsets")?,
            count_dropped: linked.platform.mover("count_dropped")?,
            segments: Lines::new(sorted, LineShape::Offsets, LineTask::Reduce)?,
        })
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        let own = vec![&self.write_bins, &self.bin_offsets, &self.count_dropped];
        [own, self.sorter.shaders(), self.segments.shaders()].concat()
    }

    /// Each element's bin, and for several channels each channel's.
    fn bins_of(&self, planner: &mut Planner, keyed: &BinInput, len: Count) -> Result<View> {
        let (limits, channels) = (planner.limits, u64::from(self.keying.channels()));
        if let Some(keys) = keyed.side.filter(|&side| !self.keying.is_weighted() && holds_words(side, &limits)) {
            // A negative key is too large.
            return Ok(View { layout: Layout::WORD, ..keys });
        }
        let run = SHORTEST_RUN.min(longest_run(&self.sorter.radix.mover.linked, self.keying));
        let keys = planner.temporary(len.capacity)?;
        for (dispatch, (first, count)) in keyed.dispatches(&self.write_bins, run, &limits) {
            planner.push(dispatch.write(keys.part(first * channels, count * channels), &limits))?;
        }
        Ok(keys)
    }

    /// Where each of `bins` begins among `len` sorted keys, and where the last ends.
    fn offsets_among(&self, planner: &mut Planner, keys: View, len: Count, bins: u64) -> Result<View> {
        let offsets = planner.temporary(bins + 1)?;
        let search =
            Dispatch::new(&self.bin_offsets, 0u32).shared_out(planner, offsets.len.into(), 1).set("bound", len);
        planner.push(search.whole(Binding::Words(0), keys).whole(Binding::Output, offsets))?;
        Ok(offsets)
    }

    /// Sorts by bin. Returns the bins' offsets, and a length that covers them.
    fn sort(
        &self,
        planner: &mut Planner,
        (keys, len): (View, Count),
        bins: u64,
        moved: &[(View, View)],
    ) -> Result<(View, Count)> {
        let (radix, limits, channels) = (&self.sorter.radix, planner.limits, self.keying.channels());
        if channels == 1 && self.sorter.is_short(len.capacity) {
            let sorted = planner.temporary(len.capacity)?;
            self.sorter.plan(
                planner,
                &Sorting { sorted_keys: Some(sorted), carried: moved.to_vec(), ..Sorting::of(keys, len) },
            )?;
            return Ok((self.offsets_among(planner, sorted, len, bins)?, len));
        }
        let space = &mut radix.workspace(planner, len)?;
        let (payload, sorted_payload) = match *moved {
            [(from, to)] if channels == 1 && holds_words(from, &limits) => (Payload::Words(from), to),
            _ => (Payload::Positions, space.plane(planner)?),
        };
        // Only the bits in use are sorted. After a single pass its table holds the offsets.
        let bits = 0..bins.next_power_of_two().ilog2();
        let sorted_keys = (bits.end > DIGIT_BITS).then(|| space.plane(planner)).transpose()?;
        let (order, greatest) = (KeyOrder::PLAIN, bins as u32 - 1);
        radix.run(
            planner,
            space,
            Passes { keys, order, bits, greatest, payload, sorted_keys, sorted_payload: Some(sorted_payload) },
        )?;
        let offsets = match sorted_keys {
            None => space.digit_offsets(bins),
            Some(keys) => self.offsets_among(planner, keys, space.len, bins)?,
        };
        if matches!(payload, Payload::Positions) {
            // Positions past the kept ones are stale, and move elements that no segment holds.
            let divisor = (if channels > 1 { channels } else { 0 }).into();
            radix.mover.gather_all(
                planner,
                moved,
                Origins { divisor, ..Origins::at(Some(sorted_payload), space.len) },
            )?;
        }
        Ok((offsets, space.len))
    }

    /// `dropped` is the buffer that counts what is left out, and whether that goes on from an earlier plan.
    pub fn plan(
        &self,
        planner: &mut Planner,
        keyed: &BinInput,
        output: View,
        dropped: Option<(View, bool)>,
    ) -> Result<()> {
        let (limits, bins, channels) = (planner.limits, output.len, u64::from(self.keying.channels()));
        check_sort_len(keyed.source.len.capacity * channels, &limits)?;
        let len =
            if channels > 1 { planner.settled_product(keyed.source.len, channels.into()) } else { keyed.source.len };
        let keys = self.bins_of(planner, keyed, len)?;
        let values = match keyed.side.filter(|_| self.keying.is_weighted()) {
            Some(weights) => vec![weights],
            None => self.sorter.radix.mover.buffered(planner, &keyed.source)?,
        };
        let moved = values.into_iter().map(|from| Ok((from, planner.temporary_of(from.layout, len.capacity)?)));
        let moved = moved.collect::<Result<Vec<_>>>()?;
        let (offsets, kept) = self.sort(planner, (keys, len), bins, &moved)?;
        if let Some((dropped, continues)) = dropped {
            let count = Dispatch::new(&self.count_dropped, 1u32).at_word(
                Binding::Table,
                "positions",
                offsets.part(bins, 1),
                &limits,
            );
            planner.push(count.set("count", len).set("continues", continues).whole(Binding::Output, dropped))?;
        }
        let offsets = Offsets { view: offsets, stored: offsets.len.into(), segments: bins.into(), are_checked: true };
        let sorted = Source::of(moved.into_iter().map(|(_, to)| to).collect(), kept);
        self.segments.plan_segments(planner, &sorted, offsets, output)
    }
}
