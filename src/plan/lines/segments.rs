//! Segments that offsets mark out.

use super::batch::{Batch, LineOutput, Strides};
use super::sheaves::{Counters, Schedule};
use super::{LineTask, Lines};
use crate::plan::core::{Count, Dispatch, Planner, Source, Utility, View, power_of_two_floor, split};
use crate::wgsl::{Binding, NONE};
use crate::{Error, Result};

/// Segment `i` runs from offset `i` to offset `i + 1`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Offsets {
    pub view: View,
    /// How many of `view` are there. Later ones stand for the input's end.
    pub stored: Count,
    pub segments: Count,
    /// Whether they are known to ascend. Otherwise they end where they first descend.
    pub are_checked: bool,
}

impl Planner<'_> {
    /// Gives the cleared scratch word `word` the complement of the number of the last offset before any descends.
    pub fn find_descent(&mut self, Offsets { view, stored, .. }: Offsets, word: u32) -> Result<()> {
        for (first, pairs) in split(view.len.saturating_sub(1), (view.window(&self.limits) / 2).max(1)) {
            let search = self.over_words(Utility::FindDescent, stored.window(first + 1, pairs))?;
            let search = search.at_word(Binding::Words(0), "input_word", view.part(first, pairs + 1), &self.limits);
            self.push(search.set("input_step", view.stride / 4).set("first", first).set("scratch_word", word))?;
        }
        Ok(())
    }
}

/// The most elements that segments may cover, so that no node's position overflows a `u32`.
const LONGEST_INPUT: u64 = 1 << 31;

/// Where segments are shorter than this on average, the searches through their offsets outweigh the few long ones'
/// tails, so blocks are four times as long.
const TINY_SEGMENT: u64 = 8;

impl Lines {
    pub fn plan_segments(&self, planner: &mut Planner, source: &Source, offsets: Offsets, output: View) -> Result<()> {
        self.plan_row_segments(planner, source, offsets, 1, output)
    }

    /// The offsets count rows of `width` elements.
    pub fn plan_row_segments(
        &self,
        planner: &mut Planner,
        source: &Source,
        offsets: Offsets,
        width: u64,
        output: View,
    ) -> Result<()> {
        let (tuning, limits, passes) = (self.linked.platform.tuning(), planner.limits, &self.walked);
        let rows = match width {
            1 => source.len,
            _ => planner.settled_product(source.len.window(width - 1, u64::MAX).div_ceil(width), 1u32.into()),
        };
        if rows.capacity.max(offsets.segments.capacity * width) > LONGEST_INPUT {
            return Err(Error::Unsupported(
                "segments, and the elements they cover, are limited to 2³¹; split the input".into(),
            ));
        }
        let mut inputs: Vec<Strides> = source.views.iter().copied().map(Strides::flat).collect();
        inputs.extend(source.texels.map(|_| Strides { view: None, along: 1, ..Strides::flat(output) }));
        for strides in &mut inputs {
            let step = strides.along;
            *strides = Strides {
                along: width * step,
                inner: if width > 1 { step } else { 0 },
                across: (width - 1) * step,
                ..*strides
            };
        }
        let is_reduce = self.task == LineTask::Reduce;
        let wanted = if is_reduce { tuning.segment } else { tuning.line_scan };
        let is_tiny = rows.capacity < TINY_SEGMENT * offsets.segments.capacity;
        let wanted = if is_tiny { 4 * wanted.length } else { wanted.length };
        let mut block = self.block_for(passes, wanted.into(), source.len.capacity);
        // A binding holds a block and the margins on both sides of it.
        let prefixes = (!is_reduce).then_some(Strides::flat(output));
        while block > 1
            && inputs
                .iter()
                .chain(&prefixes)
                .any(|s| (3 * block).min(rows.capacity) * s.along + s.across > s.room(&limits))
        {
            block /= 2;
        }
        let (segments, ranges) = (offsets.segments.capacity, [&inputs[..], prefixes.as_slice()].concat());
        let staged = (self.sheaves.as_ref())
            .and_then(|sheaves| Some((sheaves, sheaves.schedule(planner, &ranges, rows.capacity, segments)?)));
        let most = staged.map_or(self.most_items(passes, block) / width, |(sheaves, _)| sheaves.most_segments(planner));
        let most = most.min((offsets.view.window(&limits) / 2).max(1));
        let most = power_of_two_floor(if is_reduce { most.min(output.window(&limits) / width) } else { most });
        let staged =
            staged.map(|(sheaves, own)| (sheaves, Schedule { is_alone: own.is_alone && segments <= most, ..own }));

        // A word for the descent, and one for each batch's count of long segments.
        let has_descent = !offsets.are_checked && !staged.is_some_and(|(_, schedule)| schedule.is_alone);
        let lists = staged.is_some_and(|(_, schedule)| schedule.has_long || has_descent);
        let counted = if lists { segments.div_ceil(most) } else { 0 };
        let cleared = u64::from(has_descent) + counted;
        let counters = planner.scratch(cleared);
        planner.clear(counters, cleared)?;
        let descent = if has_descent { counters + counted as u32 } else { NONE };
        let finds_descent = has_descent && is_reduce && staged.is_some();
        if has_descent && !finds_descent {
            planner.find_descent(offsets, descent)?;
        }
        for ((first, count), listed) in split(segments, most).zip(counters..) {
            let (binding, start) = offsets.view.part(first, (count + 1).min(offsets.view.len - first)).binding(&limits);
            let describe = |dispatch: Dispatch| {
                dispatch
                    .bind(Binding::Table, binding)
                    .set("offsets.start", start / 4)
                    .set("offsets.step", offsets.view.stride / 4)
                    .set("offsets.stored", offsets.stored.window(first, count + 1))
                    .set("descent", descent)
                    .set("first_line", first * width)
            };
            let (segments, totals) =
                (offsets.segments.window(first, count), || output.part(first * width, count * width));
            let batch = Batch {
                passes,
                inputs: inputs.clone(),
                texels: source.texels,
                output: prefixes.map_or_else(|| LineOutput::Totals(totals()), LineOutput::Prefixes),
                lines: if width == 1 { segments } else { planner.product(segments, width.into()) },
                width: width.into(),
                length: rows,
                block,
                folding: None,
                describe: &describe,
            };
            planner.scoped(|planner| match staged {
                Some((sheaves, schedule)) => {
                    sheaves.plan_batch(planner, &batch, schedule, Counters { listed, finds_descent })
                }
                None => self.plan_batch(planner, &batch),
            })?;
        }
        Ok(())
    }
}
