//! Reduces and scans along the axes of an array.

use super::array::Shaped;
use super::batch::{Batch, LineOutput, Strides};
use super::line_array::{LineArray, LineGroup};
use super::passes::Passes;
use super::strided::{Dim, Strided, in_memory_order, merged, numbered, only, span};
use super::{CACHE_LINE_VECTORS, LineTask, Lines, SMALL_INPUT};
use crate::config::platform::Limits;
use crate::plan::core::{Dispatch, Planner, View};
use crate::wgsl::Style;
use crate::{Error, Result};

impl Lines {
    fn passes_for_rows(&self, all: &[(Strides, u64)], limits: &Limits) -> Option<&Passes> {
        let every = |holds: &dyn Fn(&Strides) -> bool| all.iter().all(|(strides, _)| holds(strides));
        let is_aligned = every(&Strides::has_vectors);
        let unaligned = self.unaligned_rows.as_ref().filter(|_| every(&Strides::is_dense));
        if self.task == LineTask::Reduce {
            return unaligned.filter(|_| !is_aligned).or(self.rows.as_ref());
        }
        // A team's piece is never shorter than a leaf.
        let holds_leaves = |passes: &&Passes| {
            every(&|strides| u64::from(passes.last.geometry.leaf) * strides.along <= strides.room(limits) / 2)
        };
        self.rows.as_ref().filter(|_| is_aligned).or(unaligned).filter(holds_leaves)
    }

    pub fn plan_axis(&self, planner: &mut Planner, shaped: &Shaped, output: View) -> Result<()> {
        let (prefixes, op) = ((self.task != LineTask::Reduce).then_some(output), &self.linked.op);
        if let Some(axis) = shaped.array.plain_axis() {
            return self.plan_line_array(planner, &LineArray::new(shaped, axis, prefixes), output);
        }
        if prefixes.is_some() && shaped.array.axes.len() != 1 {
            return Err(Error::Invalid("a scan runs along one axis; name one, or merge them in the shape".into()));
        }
        if output.len == 0 {
            return Ok(());
        }
        let mut view = Strided::new(shaped);
        if op.is_order_free() && !op.reads_index {
            view.line = in_memory_order(view.line);
        }
        loop {
            if let Some(axes) = self.direct_axes(&view, &planner.limits) {
                return self.plan_line_array(planner, &LineArray::of_view(&view, axes, prefixes), output);
            }
            if self.plan_folded(planner, &view, output)? {
                return Ok(());
            }
            // A copy always has direct axes.
            view = self.copier.copy(planner, &view)?;
        }
    }

    /// The outer axis, the line and the inner axis, if the kernels for rows and columns can follow `view`.
    fn direct_axes(&self, view: &Strided, limits: &Limits) -> Option<[Dim; 3]> {
        let (mut line, mut kept) = (only(&view.line)?, view.kept());
        if self.task != LineTask::Reduce {
            let mut all = numbered([&view.before[..], &[line], &view.after].concat(), 1);
            line = all.remove(view.before.len());
            kept = merged(all);
        }
        match kept[..] {
            // A scan stores vectors only where its rows are a whole number of those apart.
            [] => Some([Dim { size: 1, steps: [0, 0, line.size] }, line, Dim::SINGLE]),
            [inner] if inner.spacing() < line.spacing() => Some([Dim::SINGLE, line, inner]),
            [outer] => Some([outer, line, Dim::SINGLE]),
            [outer, inner] if inner.spacing() <= outer.spacing() => Some([outer, line, inner]),
            // Those kernels take the inner axis first, in reading and in binding.
            [outer, inner] => {
                let reads_well = self.folded.is_none() || line.spacing() < outer.spacing();
                let fits = (0..2).all(|range| span(&[line, inner], range) < limits.binding_bytes / 2);
                (reads_well && fits).then_some([outer, line, inner])
            }
            _ => None,
        }
    }

    /// For a scan, `array` ends with the output.
    fn plan_line_array(&self, planner: &mut Planner, array: &LineArray, output: View) -> Result<()> {
        if array.lines() == 0 {
            return Ok(());
        }
        let (tuning, limits) = (self.linked.platform.tuning(), planner.limits);
        let (length, inner, all) = (array.length.capacity, array.inner.capacity, &array.ranges);
        // Fewer neighbouring lines than this cannot fill a cache line between them.
        let is_rows = inner < CACHE_LINE_VECTORS || all.iter().any(|(strides, _)| strides.runs_along());
        let passes = self.passes_for_rows(all, &limits).filter(|_| is_rows).unwrap_or(&self.walked);
        let wanted = match self.task {
            _ if array.lines() * length <= SMALL_INPUT => u64::MAX,
            _ if !is_rows => tuning.column.length.into(),
            LineTask::Scan { .. } if passes.last.geometry.style != Style::Team => tuning.line_scan.length.into(),
            _ => u64::MAX,
        };
        let whole_line = (length + 1 - self.least_tail(passes, length, length)).next_power_of_two();
        let mut block = self.block_for(passes, wanted.min(whole_line).max(passes.blocks.geometry.leaf.into()), length);
        while block > 1
            && all.iter().any(|(strides, _)| (block.min(length.max(1)) - 1) * strides.along > strides.room(&limits) / 2)
        {
            block /= 2;
        }

        let mut lines = (self.most_blocks(passes, block) / length.div_ceil(block).max(1)).max(1);
        if self.task == LineTask::Reduce {
            lines = lines.min((limits.binding_bytes.saturating_sub(limits.alignment) / output.stride).max(1));
        }
        for LineGroup { mut inputs, texels, first_line, lines, width, length } in array.line_groups(planner, lines) {
            let prefixes = (self.task != LineTask::Reduce).then(|| inputs.pop()).flatten();
            let output = prefixes
                .map_or_else(|| LineOutput::Totals(output.part(first_line, lines.capacity)), LineOutput::Prefixes);
            let describe = |dispatch: Dispatch| dispatch.set("first_line", first_line);
            let batch = Batch {
                passes,
                inputs,
                texels,
                output,
                lines,
                width,
                length,
                block,
                folding: None,
                describe: &describe,
            };
            planner.scoped(|planner| self.plan_batch(planner, &batch))?;
        }
        Ok(())
    }
}
