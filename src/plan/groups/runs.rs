//! Runs of equal keys: a select finds where they begin, and those places are the offsets of segments.

use crate::Result;
use crate::op::predicates;
use crate::plan::core::{Count, Planner, Source, Spec, View};
use crate::plan::lines::kernels::LineShape;
use crate::plan::lines::segments::Offsets;
use crate::plan::lines::{LineTask, Lines};
use crate::plan::select::kernels::Kept;
use crate::plan::select::{Matched, Selector};
use crate::types::Layout;
use crate::wgsl::{LinkedSpec, Shader};

#[derive(Debug)]
pub(crate) struct RunReducer {
    pub segments: Lines,
    starts: Selector,
    keys: Selector,
}

impl RunReducer {
    /// Keys are equal when their bits are, unless they are floats that go `by_value`.
    pub fn new(linked: LinkedSpec, key: Layout, by_value: bool) -> Result<Self> {
        let is_new = if by_value && key.scalar.is_float() { predicates::new_float } else { predicates::new_key };
        let wgsl = predicates::counting(is_new(key.words()), None);
        let finder = Spec::counting(wgsl, vec![key; 2]).link(&linked.platform)?;
        Ok(Self {
            starts: Selector::new(finder.clone(), Kept::Indices)?,
            keys: Selector::new(finder, Kept::Values)?,
            segments: Lines::new(linked, LineShape::Offsets, LineTask::Reduce)?,
        })
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        self.segments.shaders().into_iter().chain([&self.starts.shader, &self.keys.shader]).collect()
    }

    /// `keys` is as long as `values`, and the two outputs are as long as each other.
    pub fn plan(
        &self,
        planner: &mut Planner,
        keys: View,
        values: &Source,
        run_keys: Option<View>,
        results: View,
    ) -> Result<Matched> {
        // Each key beside the one before it. The first has none, and stands beside itself.
        let zipped = |first: u64, len: Count| Source {
            views: vec![keys.part(first, len.capacity), keys.part(0, len.capacity)],
            texels: None,
            len,
            index: first,
        };
        let pairs = [zipped(0, values.len.window(0, 1)), zipped(1, values.len.window(1, u64::MAX))];
        if let Some(run_keys) = run_keys {
            self.keys.plan(planner, &pairs, run_keys, None)?;
        }
        // One start more than fits is the end of the last run that does. There is none if every element fits.
        let most_starts = (results.len + 1).min(values.len.capacity).max(1);
        let (starts, found) = (planner.temporary(most_starts)?, planner.temporary(1)?);
        let matched = self.starts.plan(planner, &pairs, starts, Some(found))?;
        let stored = planner.live(found, starts.len)?;
        let offsets = Offsets { view: starts, stored, segments: stored.window(0, results.len), are_checked: true };
        self.segments.plan_segments(planner, values, offsets, results)?;
        Ok(matched)
    }
}
