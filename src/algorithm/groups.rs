//! A result for each distinct key: a stable sort makes runs of them, with each group still in input order.

use super::runs::Runs;
use super::select::Matched;
use super::sort::{Sorter, Sorting};
use super::{Planner, Source, View};
use crate::element::Layout;
use crate::shader::{Parts, Shader, SourceKind};
use crate::{Error, Order, Result};

#[derive(Debug)]
pub(crate) struct Grouper {
    pub sorter: Sorter,
    runs: Runs,
}

/// What reduces the elements of `parts` once they have been sorted into buffers.
pub(super) fn once_sorted(parts: &Parts) -> Result<Parts> {
    if parts.op.reads_texel && parts.source != SourceKind::Buffers {
        return Err(Error::Refused(format!(
            "`{}` reads `texel`, which is lost when elements are sorted by key; reduce by bins with an operator that \
             merges by atomics, such as an integer or exact sum",
            parts.op.name
        )));
    }
    Ok(Parts { source: SourceKind::Buffers, ..parts.clone() })
}

impl Grouper {
    pub fn new(parts: Parts, key: Layout) -> Result<Self> {
        Ok(Self { runs: Runs::new(once_sorted(&parts)?, key, true)?, sorter: Sorter::new(parts)? })
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        [self.sorter.shaders(), self.runs.shaders()].concat()
    }

    /// As [`Runs::plan`].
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
