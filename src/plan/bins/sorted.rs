//! Bins for any operator: a stable sort by bin, and then the segments.

use super::input::{BinInput, SHORTEST_RUN, longest_run};
use super::kernels::Keying;
use crate::Result;
use crate::plan::core::{Dispatch, KeyOrder, Planner, Source, View};
use crate::plan::groups::once_sorted;
use crate::plan::lines::kernels::LineShape;
use crate::plan::lines::segments::Offsets;
use crate::plan::lines::{LineTask, Lines};
use crate::plan::sort::kernels::DIGIT_BITS;
use crate::plan::sort::moves::Origins;
use crate::plan::sort::{Payload, Sorter, WordSort, holds_words};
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
            sorter: Sorter::new(linked.clone())?,
            bin_offsets: linked.platform.mover("bin_offsets")?,
            count_dropped: linked.platform.mover("count_dropped")?,
            segments: Lines::new(sorted, LineShape::Offsets, LineTask::Reduce)?,
        })
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        let own = vec![&self.write_bins, &self.bin_offsets, &self.count_dropped];
        [own, self.sorter.shaders(), self.segments.shaders()].concat()
    }

    /// `dropped` is the buffer that counts what is left out, and whether that goes on from an earlier plan.
    pub fn plan(&self, planner: &mut Planner, keyed: &BinInput, output: View, dropped: (View, bool)) -> Result<()> {
        let (sorter, limits, bins) = (&self.sorter, planner.limits, output.len);
        let channels = u64::from(self.keying.channels());
        Sorter::check_len(keyed.source.len.capacity * channels, &limits)?;
        let len =
            if channels > 1 { planner.settled_product(keyed.source.len, channels.into()) } else { keyed.source.len };
        let space = &mut sorter.workspace(planner, len)?;
        let keys = match keyed.side.filter(|&side| !self.keying.is_weighted() && holds_words(side, &limits)) {
            Some(keys) => keys,
            None => {
                let (keys, run) =
                    (space.plane(planner)?, SHORTEST_RUN.min(longest_run(&sorter.mover.linked, self.keying)));
                for (dispatch, (first, count)) in keyed.dispatches(&self.write_bins, run, &limits) {
                    planner.push(dispatch.write(keys.part(first * channels, count * channels), &limits))?;
                }
                keys
            }
        };
        let values = match keyed.side.filter(|_| self.keying.is_weighted()) {
            Some(weights) => vec![weights],
            None => sorter.mover.buffered(planner, &keyed.source)?,
        };
        let sorted =
            values.iter().map(|view| planner.temporary_of(view.layout, len.capacity)).collect::<Result<Vec<_>>>()?;
        let (payload, sorted_payload) = match values[..] {
            [only] if channels == 1 && holds_words(only, &limits) => (Payload::Words(only), sorted[0]),
            _ => (Payload::Positions, space.plane(planner)?),
        };
        // Only the bits in use are sorted. After a single pass its table holds the offsets.
        let bits = 0..bins.next_power_of_two().ilog2();
        let sorted_keys = (bits.end > DIGIT_BITS).then(|| space.plane(planner)).transpose()?;
        let (order, greatest) = (KeyOrder::PLAIN, bins as u32 - 1);
        let sort = WordSort { keys, order, bits, greatest, payload, sorted_keys, sorted_payload: Some(sorted_payload) };
        let kept = sorter.sort_word(planner, space, sort)?;

        let count = Dispatch::new(&self.count_dropped, 1u32).at_word(Binding::Table, "positions", kept, &limits);
        planner.push(count.set("count", len).set("continues", dropped.1).whole(Binding::Output, dropped.0))?;
        let offsets = match sorted_keys {
            None => space.digit_offsets(bins),
            Some(keys) => {
                let offsets = planner.temporary(bins + 1)?;
                let search = Dispatch::new(&self.bin_offsets, 0u32).shared_out(planner, offsets.len.into(), 1);
                planner.push(
                    search.set("bound", space.len).whole(Binding::Words(0), keys).whole(Binding::Output, offsets),
                )?;
                offsets
            }
        };
        if matches!(payload, Payload::Positions) {
            // Positions past the kept ones are stale, and move elements that no segment holds.
            let origins = Origins {
                divisor: (if channels > 1 { channels } else { 0 }).into(),
                ..Origins::at(Some(sorted_payload), space.len)
            };
            values.iter().zip(&sorted).try_for_each(|(&from, &to)| sorter.mover.gather(planner, from, origins, to))?;
        }
        let offsets = Offsets { view: offsets, stored: offsets.len.into(), segments: bins.into(), are_checked: true };
        self.segments.plan_segments(planner, &Source::of(sorted, space.len), offsets, output)
    }
}
