//! A result for each distinct key: a stable sort makes runs of them, with each group still in input order.

pub(crate) mod runs;

use crate::plan::core::{Planner, Source, View};
use crate::plan::select::Matched;
use crate::plan::sort::{Sorter, Sorting};
use crate::types::Layout;
use crate::wgsl::{LinkedSpec, Shader, SourceKind};
use crate::{Error, Order, Result};
use runs::RunReducer;

#[derive(Debug)]
pub(crate) struct Grouper {
    pub sorter: Sorter,
    runs: RunReducer,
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
    pub fn new(linked: LinkedSpec, key: Layout) -> Result<Self> {
        Ok(Self { runs: RunReducer::new(once_sorted(&linked)?, key, true)?, sorter: Sorter::new(linked)? })
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        [self.sorter.shaders(), self.runs.shaders()].concat()
    }

    /// As [`RunReducer::plan`].
    pub fn plan(
        &self,
        planner: &mut Planner,
        keys: View,
        values: &Source,
        group_keys: Option<View>,
        results: View,
    ) -> Result<Matched> {
        let (len, bits) = (values.len, 0..8 * keys.layout.size);
        Sorter::check_len(len.capacity, &planner.limits)?;
        let sorted_keys = planner.temporary_of(keys.layout, len.capacity)?;
        let mut carried = Vec::new();
        for view in self.sorter.mover.buffered(planner, values)? {
            carried.push((view, planner.temporary_of(view.layout, len.capacity)?));
        }
        let sorted = Source::of(carried.iter().map(|&(_, to)| to).collect(), len);
        let order = Order::Ascending;
        self.sorter.plan(
            planner,
            &Sorting { keys, len, order, bits, sorted_keys: Some(sorted_keys), positions: None, carried },
        )?;
        self.runs.plan(planner, sorted_keys, &sorted, group_keys, results)
    }
}
