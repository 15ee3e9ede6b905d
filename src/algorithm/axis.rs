//! Reduces and scans along one axis of an array.

use super::batch::{Batch, LineOutput, Strides};
use super::lined::{Block, Lined};
use super::lines::{CACHE_LINE_VECTORS, LineTask, Lines};
use super::passes::Passes;
use super::{Dispatch, Planner, View};
use crate::Result;
use crate::shader::{Limits, Style};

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

    /// For a scan, `lined` ends with the output.
    pub fn plan_axis(&self, planner: &mut Planner, lined: &Lined, output: View) -> Result<()> {
        if lined.lines() == 0 {
            return Ok(());
        }
        let (tuning, limits) = (self.parts.target.tuning(), planner.limits);
        let (length, inner, all) = (lined.length.capacity, lined.inner.capacity, &lined.ranges);
        // Fewer neighbouring lines than this cannot fill a cache line between them.
        let is_rows = inner < CACHE_LINE_VECTORS;
        let passes = self.passes_for_rows(all, &limits).filter(|_| is_rows).unwrap_or(&self.walked);
        let wanted = match self.task {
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
        for Block { mut inputs, texels, first_line, lines, width, length } in lined.blocks(planner, lines) {
            let prefixes = (self.task != LineTask::Reduce).then(|| inputs.pop()).flatten();
            let output = prefixes
                .map_or_else(|| LineOutput::Totals(output.part(first_line, lines.capacity)), LineOutput::Prefixes);
            let describe = |dispatch: Dispatch| dispatch.set("first_line", first_line);
            let batch = Batch { passes, inputs, texels, output, lines, width, length, block, describe: &describe };
            planner.scoped(|planner| self.plan_batch(planner, &batch))?;
        }
        Ok(())
    }
}
