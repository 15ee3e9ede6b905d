//! Segments that offsets mark out.

use super::batch::{Batch, LineOutput, Strides};
use super::lines::{LineTask, Lines};
use super::{Count, Dispatch, Planner, Source, View, split};
use crate::shader::Binding;
use crate::{Error, Result};

/// Segment `i` runs from offset `i` to offset `i + 1`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Offsets {
    pub view: View,
    /// How many of `view` are there. Later ones stand for the input's end.
    pub stored: Count,
    pub segments: Count,
}

/// The most elements that segments may cover, so that no node's position overflows a `u32`.
const LONGEST_INPUT: u64 = 1 << 31;

/// Where segments are shorter than this on average, the searches through their offsets outweigh the few long ones'
/// tails, so blocks are four times as long.
const TINY_SEGMENT: u64 = 8;

/// Checks offsets that the host can see.
pub(crate) fn validate(offsets: &[u32], len: u64) -> Result<()> {
    let Some(&last) = offsets.last() else {
        return Err(Error::Invalid("there are no offsets; give one more than there are segments".into()));
    };
    if let Some(i) = offsets.windows(2).position(|pair| pair[0] > pair[1]) {
        let (high, low) = (offsets[i], offsets[i + 1]);
        return Err(Error::Invalid(format!("offset {i} is {high} and the next is {low}; offsets must not descend")));
    }
    if u64::from(last) > len {
        return Err(Error::Invalid(format!("the last offset is {last} but the input has {len} elements; lower it")));
    }
    Ok(())
}

impl Lines {
    pub fn plan_segments(&self, planner: &mut Planner, source: &Source, offsets: Offsets, output: View) -> Result<()> {
        let (tuning, limits, passes) = (self.parts.target.tuning(), planner.limits, &self.walked);
        if source.len.capacity.max(offsets.segments.capacity) > LONGEST_INPUT {
            return Err(Error::Unsupported(
                "segments, and the elements they cover, are limited to 2³¹; split the input".into(),
            ));
        }
        let mut inputs: Vec<Strides> = source.views.iter().copied().map(Strides::flat).collect();
        inputs.extend(source.texels.map(|_| Strides { view: None, along: 1, ..Strides::flat(output) }));
        let is_reduce = self.task == LineTask::Reduce;
        let wanted = if is_reduce { tuning.segment } else { tuning.line_scan };
        let is_tiny = source.len.capacity < TINY_SEGMENT * offsets.segments.capacity;
        let wanted = if is_tiny { 4 * wanted.length } else { wanted.length };
        let mut block = self.block_for(passes, wanted.into(), source.len.capacity);
        // A binding holds a block and the margins on both sides of it.
        let prefixes = (!is_reduce).then_some(Strides::flat(output));
        while block > 1
            && inputs.iter().chain(&prefixes).any(|s| (3 * block).min(source.len.capacity) * s.along > s.room(&limits))
        {
            block /= 2;
        }
        let most = (offsets.view.window(&limits) / 2).max(1).min(self.most_items(passes, block));
        let most = if is_reduce { most.min(output.window(&limits)) } else { most };
        for (first, count) in split(offsets.segments.capacity, super::power_of_two_floor(most)) {
            let (binding, start) = offsets.view.part(first, (count + 1).min(offsets.view.len - first)).binding(&limits);
            let describe = |dispatch: Dispatch| {
                dispatch
                    .bind(Binding::Table, binding)
                    .set("offsets.start", start / 4)
                    .set("offsets.step", offsets.view.stride / 4)
                    .set("offsets.stored", offsets.stored.window(first, count + 1))
                    .set("first_line", first)
            };
            let batch = Batch {
                passes,
                inputs: inputs.clone(),
                texels: source.texels,
                output: prefixes.map_or_else(|| LineOutput::Totals(output.part(first, count)), LineOutput::Prefixes),
                lines: offsets.segments.window(first, count),
                width: 1u32.into(),
                length: source.len,
                block,
                describe: &describe,
            };
            planner.scoped(|planner| self.plan_batch(planner, &batch))?;
        }
        Ok(())
    }
}
