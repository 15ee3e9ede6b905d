//! Runs of equal keys: a select finds where they begin, and those places are the offsets of segments.

use crate::Result;
use crate::op::predicates;
use crate::plan::core::{Count, Dispatch, Planner, Source, Spec, View};
use crate::plan::lines::kernels::LineShape;
use crate::plan::lines::segments::Offsets;
use crate::plan::lines::{LineTask, Lines};
use crate::plan::select::kernels::Kept;
use crate::plan::select::{Matched, Selector};
use crate::types::Layout;
use crate::wgsl::{Binding, LinkedSpec, Shader};

#[derive(Debug)]
pub(crate) struct RunReducer {
    pub segments: Lines,
    starts: Selector,
    keys: Selector,
    /// Does the work of both where a tile holds all keys, if the device has the bindings.
    few: Option<Shader>,
}

/// The scratch words of `shaders/kernels/few_runs.wgsl` before its starts.
const HEAD_WORDS: u64 = 2;

/// What is written of the runs, or of the groups. The first two are as long as each other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RunOutputs {
    pub keys: Option<View>,
    pub results: View,
    pub count: View,
}

impl RunReducer {
    /// Keys are equal when their bits are. With a `mask` they are numbers: floats go by value, and integers by those bits.
    pub fn new(linked: LinkedSpec, key: Layout, mask: Option<u64>) -> Result<Self> {
        let is_new = match mask {
            Some(_) if key.scalar.is_float() => predicates::new_float(key.words()),
            _ => predicates::new_key(key.words(), mask.unwrap_or(u64::MAX)),
        };
        let wgsl = predicates::counting(is_new, None);
        let finder = Spec::counting(wgsl, vec![key; 2]).link(&linked.platform)?;
        Ok(Self {
            few: finder.few_runs()?,
            starts: Selector::new(finder.clone(), Kept::Indices)?,
            keys: Selector::new(finder, Kept::Values)?,
            segments: Lines::new(linked, LineShape::Offsets, LineTask::Reduce)?,
        })
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        self.segments.shaders().into_iter().chain([&self.starts.shader, &self.keys.shader]).chain(&self.few).collect()
    }

    /// `keys` is as long as `values`.
    pub fn plan(&self, planner: &mut Planner, keys: View, values: &Source, outputs: RunOutputs) -> Result<Matched> {
        // One start more than fits is the end of the last run that does. There is none if every element fits.
        let most_starts = (outputs.results.len + 1).min(values.len.capacity).max(1);
        let limits = planner.limits;
        let is_few = |shader: &&Shader| {
            (1..=shader.geometry.tile().into()).contains(&values.len.capacity)
                && keys.fits_binding(&limits)
                && outputs.keys.is_none_or(|to| to.fits_binding(&limits) && to.buffer != outputs.count.buffer)
        };
        let find = match self.few.as_ref().filter(is_few) {
            Some(shader) => Self::find_few(planner, shader, (keys, values.len), most_starts, outputs),
            None => self.find(planner, (keys, values.len), most_starts, outputs),
        };
        let (matched, starts, found) = find?;
        let stored = planner.live(found, starts.len)?;
        let segments = stored.window(0, outputs.results.len);
        self.segments.plan_segments(
            planner,
            values,
            Offsets { view: starts, stored, segments, are_checked: true },
            outputs.results,
        )?;
        Ok(matched)
    }

    /// Writes the runs' keys and count. Returns where they start, and the word that says how many of those are stored.
    fn find(
        &self,
        planner: &mut Planner,
        (keys, len): (View, Count),
        most_starts: u64,
        outputs: RunOutputs,
    ) -> Result<(Matched, View, View)> {
        // Each key beside the one before it. The first has none, and stands beside itself.
        let zipped = |first: u64, len: Count| Source {
            views: vec![keys.part(first, len.capacity), keys.part(0, len.capacity)],
            texels: None,
            len,
            index: first,
        };
        let pairs = [zipped(0, len.window(0, 1)), zipped(1, len.window(1, u64::MAX))];
        if let Some(run_keys) = outputs.keys {
            self.keys.plan(planner, &pairs, run_keys, Some(outputs.count))?;
        }
        let (starts, found) = (planner.temporary(most_starts)?, planner.temporary(1)?);
        let matched = self.starts.plan(planner, &pairs, starts, Some(found))?;
        if outputs.keys.is_none() {
            matched.count(planner, outputs.results.len, outputs.count)?;
        }
        Ok((matched, starts, found))
    }

    /// The same in one dispatch.
    fn find_few(
        planner: &mut Planner,
        shader: &Shader,
        (keys, len): (View, Count),
        most_starts: u64,
        outputs: RunOutputs,
    ) -> Result<(Matched, View, View)> {
        let (limits, words) = (planner.limits, planner.temporary(HEAD_WORDS + most_starts)?);
        let (_, start) = keys.binding(&limits);
        let mut find = (Dispatch::new(shader, 1u32).read(&Source::of(vec![keys; 2], len), &limits))
            .whole(Binding::Scratch, words)
            .at_word(Binding::SecondOutput, "count_word", outputs.count, &limits)
            .set("input.start_b", start.wrapping_sub(keys.stride))
            .set("capacity", outputs.results.len)
            .set("kept_start", 0u32)
            .set("kept_step", 0u32);
        if let Some(to) = outputs.keys {
            let (binding, start) = to.binding(&limits);
            find = find.bind(Binding::Output, binding).set("kept_start", start).set("kept_step", to.stride);
        }
        planner.push(find)?;
        Ok((Matched::heading(words), words.part(HEAD_WORDS, most_starts), words.part(1, 1)))
    }
}
