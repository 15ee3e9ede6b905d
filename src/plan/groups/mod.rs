//! A result for each distinct key: a stable sort makes runs of them, with each group still in input order.

pub(crate) mod runs;

use crate::plan::core::{Planner, Source, View};
use crate::plan::select::Matched;
use crate::plan::sort::radix::check_sort_len;
use crate::plan::sort::sorter::{Sorter, Sorting};
use crate::types::{Layout, check_key_bits};
use crate::wgsl::{LinkedSpec, Shader, SourceKind};
use crate::{Error, Result};
use runs::{RunOutputs, RunReducer};
use std::ops::Range;

#[derive(Debug)]
pub(crate) struct Grouper {
    pub sorter: Sorter,
    runs: RunReducer,
    /// Those of a key that count.
    bits: Range<u32>,
}

/// What reduces the elements of `linked` once they have been sorted into buffers.
pub(crate) fn once_sorted(linked: &LinkedSpec) -> Result<LinkedSpec> {
    if linked.op.reads_texel && linked.source != SourceKind::Buffers {
        return Err(Error::Refused(format!(
            "`{}` reads `texel`, which is lost when elements are sorted by key; reduce by bins with an operator that \
             merges by atomics, such as an integer or exact sum",
            linked.op.name
        )));
    }
    Ok(LinkedSpec { source: SourceKind::Buffers, ..linked.clone() })
}

impl Grouper {
    pub fn new(linked: LinkedSpec, key: Layout, bits: Option<(u32, u32)>) -> Result<Self> {
        let bits = bits.map_or(0..8 * key.size, |(start, end)| start..end);
        check_key_bits(&bits, key.size)?;
        let mask = ((1u128 << bits.end) - (1 << bits.start)) as u64;
        Ok(Self {
            runs: RunReducer::new(once_sorted(&linked)?, key, Some(mask))?,
            sorter: Sorter::new(linked, key)?,
            bits,
        })
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        [self.sorter.shaders(), self.runs.shaders()].concat()
    }

    /// As [`RunReducer::plan`].
    pub fn plan(&self, planner: &mut Planner, keys: View, values: &Source, outputs: RunOutputs) -> Result<Matched> {
        let len = values.len;
        check_sort_len(len.capacity, &planner.limits)?;
        let sorted_keys = planner.temporary_of(keys.layout, len.capacity)?;
        let mut carried = Vec::new();
        for view in self.sorter.radix.mover.buffered(planner, values)? {
            carried.push((view, planner.temporary_of(view.layout, len.capacity)?));
        }
        let sorted = Source::of(carried.iter().map(|&(_, to)| to).collect(), len);
        let sorting =
            Sorting { bits: self.bits.clone(), sorted_keys: Some(sorted_keys), carried, ..Sorting::of(keys, len) };
        self.sorter.plan(planner, &sorting)?;
        self.runs.plan(planner, sorted_keys, &sorted, outputs)
    }
}
