//! What axes and segments share: a batch of lines is cut into blocks, a pyramid is built on those, and each
//! line's total or scan is read off it. `shaders/grid/pyramid.wgsl` has the idea.

pub(crate) mod array;
mod axis;
pub(crate) mod batch;
pub(crate) mod copier;
mod folded;
pub(crate) mod kernels;
pub(crate) mod line_array;
mod passes;
mod ring;
pub(crate) mod segments;
mod sheaves;
pub(crate) mod strided;

use crate::Result;
use crate::plan::core::{Count, Dispatch, Planner, split};
use crate::wgsl::{Geometry, LinkedSpec, NONE, Shader, Style};
use batch::{Batch, LineOutput, Strides};
use copier::Copier;
use kernels::LineShape;
use passes::{Passes, column_bundles};
use ring::Ring;
use sheaves::Sheaves;

/// So many neighbouring vectors fill a cache line.
pub(crate) const CACHE_LINE_VECTORS: u64 = 8;
/// Up to so many elements, a second dispatch costs more than it shares out.
const SMALL_INPUT: u64 = 1024;
/// The loop iterations of a work item beside its piece: a search through 2³¹ offsets or a walk through a view's axes,
/// and a team's fold.
const ITEM_STEPS: u64 = 48;
/// The nodes that it may read off the pyramid: two prefixes of 32 levels.
const ITEM_NODES: u64 = 64;
/// Slots that a batch leaves for what else the plan keeps in the scratch buffer, and for its segments' ends.
const SPARE_SLOTS: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum LineTask {
    Reduce,
    Scan { exclusive: bool },
}

#[derive(Debug)]
pub(crate) struct Lines {
    pub linked: LinkedSpec,
    pub task: LineTask,
    pub(super) walked: Passes,
    /// For rows, which are read as vectors, and on hardware by teams.
    pub(super) rows: Option<Passes>,
    pub(super) unaligned_rows: Option<Passes>,
    /// For views that those cannot follow, and for those that nothing can.
    pub(super) folded: Option<Passes>,
    pub(super) copier: Copier,
    /// For segments, where the bindings are large enough.
    sheaves: Option<Sheaves>,
    /// For the blocks of columns that lie side by side, the widest bundle first.
    bundles: Vec<Shader>,
    shape: LineShape,
    levels: Shader,
}

impl Lines {
    pub fn new(linked: LinkedSpec, shape: LineShape, task: LineTask) -> Result<Self> {
        let walked = match (task, shape) {
            (LineTask::Reduce, LineShape::Offsets) => Passes::segments(&linked)?,
            (LineTask::Reduce, _) => Passes::columns(&linked, shape)?,
            (LineTask::Scan { .. }, _) => Passes::scanning(&linked, shape)?,
        };
        let (rows, unaligned_rows) = match (task, shape) {
            _ if shape.has_offsets() => (None, None),
            (LineTask::Reduce, _) => (Some(Passes::rows(&linked)?), Passes::unaligned_rows(&linked)?),
            (LineTask::Scan { .. }, _) => {
                (Passes::scanning_rows(&linked, true)?, Passes::scanning_rows(&linked, false)?)
            }
        };
        let levels = linked.line_levels(shape, walked.last.geometry.workgroup, task != LineTask::Reduce)?;
        let bundles = if shape == LineShape::Axis { column_bundles(&linked)? } else { Vec::new() };
        let folded =
            ((task, shape) == (LineTask::Reduce, LineShape::Axis)).then(|| Passes::folded(&linked)).transpose()?;
        let copier = if shape == LineShape::Axis { Copier::new(&linked)? } else { Copier(Vec::new()) };
        let (scans, is_exclusive) = (task != LineTask::Reduce, task == LineTask::Scan { exclusive: true });
        let sheaves = if shape == LineShape::Offsets { Sheaves::new(&linked, scans, is_exclusive)? } else { None };
        Ok(Self { linked, task, walked, rows, unaligned_rows, folded, copier, sheaves, bundles, shape, levels })
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        let passes = [&self.walked].into_iter().chain(&self.rows).chain(&self.unaligned_rows).chain(&self.folded);
        let passes = passes.flat_map(|passes| [&passes.blocks, &passes.last].into_iter().chain(&passes.whole));
        let sheaves = self.sheaves.iter().flat_map(Sheaves::shaders);
        passes.chain([&self.levels]).chain(&self.bundles).chain(&self.copier.0).chain(sheaves).collect()
    }

    pub fn longest_block(passes: &Passes) -> u64 {
        let geometry = passes.blocks.geometry;
        if geometry.style == Style::Team { geometry.tile() } else { geometry.run() }.into()
    }

    /// 1 if a whole last block counts as the tail, so that short lines need no pyramid. A scan's may not have blocks
    /// before it, since its last result would have to be grouped with them.
    pub fn least_tail(&self, passes: &Passes, length: u64, block: u64) -> u64 {
        u64::from(self.task == LineTask::Reduce || (passes.last.geometry.style == Style::Team && length <= block))
    }

    /// How many invocations share a block: enough to read whole cache lines.
    fn team(passes: &Passes, shader: &Shader, block: u64) -> u64 {
        let Geometry { style, leaf, leaves, workgroup, .. } = shader.geometry;
        let needed = (block / u64::from(leaf)).max(1);
        if style == Style::Team {
            let least = if passes.is_alone { 1 } else { needed.min(CACHE_LINE_VECTORS) };
            (needed / u64::from(leaves)).max(least).min(workgroup.into())
        } else {
            1
        }
    }

    /// The most work items that one invocation may take.
    fn most_rounds(&self, passes: &Passes, shader: &Shader, block: u64) -> u64 {
        // Some shaders take single words four at a time, however long their leaves are.
        let (op, leaf) = (&self.linked.op, shader.geometry.leaf.min(4));
        let own = (block / Self::team(passes, shader, block)) as u32;
        let piece = match self.task {
            LineTask::Reduce => self.linked.walk_steps(leaf, own) + u64::from(op.finish_steps),
            LineTask::Scan { .. } => self.linked.scan_steps(leaf, own),
        };
        (self.linked.platform.loop_budget() / (piece + ITEM_STEPS + ITEM_NODES * (1 + u64::from(op.steps)))).max(1)
    }

    /// The most work items of one dispatch.
    pub fn most_items(&self, passes: &Passes, block: u64) -> u64 {
        let teams = u64::from(passes.last.geometry.workgroup) / Self::team(passes, &passes.last, block);
        let groups = u64::from(self.linked.platform.limits.workgroups);
        (groups * teams * self.most_rounds(passes, &passes.last, block))
            .min((1 << 30) / Self::team(passes, &passes.last, block))
    }

    /// The most blocks of one batch: a pyramid takes up to three slots for each.
    pub fn most_blocks(&self, passes: &Passes, block: u64) -> u64 {
        let slots = self.linked.platform.limits.binding_bytes / (4 * u64::from(self.linked.op.acc_words));
        (slots.saturating_sub(SPARE_SLOTS) / 3).min(self.most_items(passes, block))
    }

    /// `wanted`, or the shortest longer block with which one line of `length` makes a batch.
    pub fn block_for(&self, passes: &Passes, wanted: u64, length: u64) -> u64 {
        let longest = Self::longest_block(passes);
        let mut block = wanted.min(longest);
        while block < longest && length.div_ceil(block) >= self.most_blocks(passes, block) {
            block *= 2;
        }
        block
    }

    /// Deals `items` work items, of about `size` elements each, to workgroups.
    fn spread(&self, dispatch: Dispatch, items: Count, batch: &Batch, size: u64) -> Dispatch {
        let (shader, passes, block) = (&dispatch.shader, batch.passes, batch.block);
        let team = Self::team(passes, shader, block);
        let teams = u64::from(shader.geometry.workgroup) / team;
        let wanted = (u64::from(self.linked.platform.tuning().line_work) * team / size.max(1))
            .min(self.most_rounds(passes, shader, block));
        // Few items are shared between all spans, which each run as many rounds as the first.
        let wanted = wanted.min(items.capacity.div_ceil(teams));
        let rounds =
            wanted.max(items.capacity.div_ceil(teams * u64::from(self.linked.platform.limits.workgroups))).max(1);
        let dispatch = dispatch.groups(items.div_ceil(teams * rounds));
        dispatch.set("work.items", items).set("work.rounds", rounds).set("work.team_shift", team.ilog2())
    }

    /// Makes `dispatch` cover the nodes of one level from `first` on, `nodes` of them for each line.
    fn over_nodes(
        &self,
        planner: &mut Planner,
        batch: &Batch,
        dispatch: Dispatch,
        first: u64,
        nodes: Count,
    ) -> Dispatch {
        let is_bundled = self.bundles.contains(&dispatch.shader);
        let bundle = dispatch.shader.geometry.packet.filter(|_| is_bundled).unwrap_or(1);
        let items = match self.shape {
            LineShape::Offsets => nodes,
            LineShape::RowOffsets => planner.product(batch.width, nodes),
            _ => planner.product(batch.lines.div_ceil(bundle), nodes),
        };
        let dispatch = dispatch.set("work.first_node", first).set("work.nodes", nodes);
        self.spread(
            dispatch.set("axis.width", batch.width.div_ceil(bundle)),
            items,
            batch,
            batch.block * u64::from(bundle),
        )
    }

    /// The shader that fills level 0 of this batch's pyramid.
    fn blocks_shader<'a>(&'a self, batch: &Batch<'a>) -> &'a Shader {
        let suits = |shader: &&Shader| {
            let geometry = shader.geometry;
            !batch.width.is_live()
                && batch.width.capacity.is_multiple_of(geometry.packet.unwrap_or(1).into())
                && (geometry.leaf.into()..=geometry.run().into()).contains(&batch.block)
                && batch.inputs.iter().all(Strides::has_vectors_across)
        };
        self.bundles.iter().find(suits).unwrap_or(&batch.passes.blocks)
    }

    /// The shader that gives this batch's tails their results.
    fn tails_shader<'a>(batch: &Batch<'a>) -> &'a Shader {
        let suits = |shader: &&Shader| {
            let (leaf, length) = (shader.geometry.leaf.into(), batch.length.capacity);
            !batch.length.is_live()
                && !batch.width.is_live()
                && batch.width.capacity == 1
                && (leaf..=batch.block).contains(&length)
                && length.is_multiple_of(leaf)
                && batch.inputs.iter().all(Strides::has_vectors)
        };
        batch.passes.whole.as_ref().filter(suits).unwrap_or(&batch.passes.last)
    }

    pub fn plan_batch(&self, planner: &mut Planner, batch: &Batch) -> Result<()> {
        let (length, block) = (batch.length.capacity, batch.block);
        let is_axis = self.shape == LineShape::Axis;
        let least_tail = self.least_tail(batch.passes, length, block);
        let blocks = length.saturating_sub(least_tail) / block;
        // The pyramids of a row's columns lie side by side.
        let columns = if is_axis { 1 } else { batch.width.capacity };
        let most = self.most_blocks(batch.passes, block) / columns;
        let ring = Ring::for_blocks(blocks, most).filter(|_| length < NONE.into());
        let ring = ring.ok_or_else(|| planner.too_small("`max_storage_buffer_binding_size`"))?;
        let above = blocks >> ring.levels;
        let slots = match is_axis {
            true => (ring.slots() + 2 * above) * batch.lines.capacity,
            false => (ring.slots() + 3 * above + 3) * columns,
        };
        let pyramid = planner.scratch(slots * u64::from(self.linked.op.acc_words));
        let levels = self.linked.pyramid_levels();
        let few = if self.task == LineTask::Reduce && ring.levels == 0 { self.linked.top_nodes() } else { 2 };
        let top = (0..).step_by(levels as usize).find(|&top| blocks >> top < few.into()).unwrap_or_default();
        let top = top.min(blocks.max(1).ilog2());
        let common = |shader: &Shader| {
            let dispatch = (batch.describe)(Dispatch::new(shader, 0u32)).set("pyramid.start", pyramid);
            let dispatch = dispatch
                .set(if is_axis { "axis.length" } else { "offsets.input_length" }, batch.length)
                .set("lines", batch.lines)
                .set("axis.width", batch.width);
            let dispatch = dispatch.set("output.is_exclusive", self.task == LineTask::Scan { exclusive: true });
            dispatch
                .set("pyramid.block_shift", block.ilog2())
                .set("pyramid.least_tail", least_tail)
                .set("pyramid.ring_levels", ring.levels)
                .set("pyramid.top", top)
        };

        // A segment's blocks and tail may begin a block before a window, or end a block after it.
        let margin = if is_axis { 0 } else { block };
        let prefixes = if let LineOutput::Prefixes(strides) = &batch.output { Some(strides) } else { None };
        let reach = |strides: &Strides| strides.reach(&planner.limits);
        let reach = batch.inputs.iter().chain(prefixes).map(reach).fold(u64::MAX, u64::min);
        let size =
            if reach >= length { length.max(1) } else { (reach.saturating_sub(2 * margin) / block).max(1) * block };
        let limits = planner.limits;
        let owning = |dispatch: Dispatch, (first, count): (u64, u64)| {
            let highest = if first + count >= length { NONE.into() } else { first + count };
            dispatch.set("work.first_position", first).set("work.end_position", highest)
        };
        let windowed = |shader: &Shader, (first, count): (u64, u64)| {
            let bound = first.saturating_sub(margin)..length.min(first + count + margin);
            owning(batch.read(common(shader), &bound, &limits), (first, count))
        };
        let over_blocks = |planner: &mut Planner, shader: &Shader, (first, count): (u64, u64)| {
            let turns = batch.folding.and_then(|folding| folding.turns);
            let nodes = turns.map_or_else(|| batch.length.window(first, count).div_ceil(block), Count::from);
            let dispatch = self.over_nodes(planner, batch, windowed(shader, (first, count)), first / block, nodes);
            planner.push(dispatch)
        };

        let tail =
            if is_axis { length.min(block) } else { (length * columns / batch.lines.capacity).clamp(4, block.max(4)) };
        for (start, span) in split(length.max(1), ring.lap().map_or(u64::MAX, |blocks| blocks * block)) {
            let windows: Vec<_> = split(span, size).map(|(first, count)| (start + first, count)).collect();
            if blocks > 0 {
                windows.iter().try_for_each(|&window| over_blocks(planner, self.blocks_shader(batch), window))?;
            }
            for level in (1..=blocks.min((start + span) / block).max(1).ilog2().min(top)).step_by(levels as usize) {
                // A node is built by the first of its group, which may lie before this lap.
                let (node, group) = (block << level, 1 << (levels - 1));
                let first = (start / node).saturating_sub(group);
                let nodes = batch.length.window(first * node, start + span - first * node).div_ceil(node);
                let dispatch = owning(common(&self.levels).set("work.level", level), (start, span));
                let dispatch = self.over_nodes(planner, batch, dispatch, first, nodes);
                planner.push(dispatch)?;
            }
            for &(first, count) in &windows {
                if prefixes.is_some() && blocks > 0 {
                    over_blocks(planner, &batch.passes.last, (first, count))?;
                }
                if !is_axis || batch.length.is_live() || first + count >= length {
                    let tails = windowed(Self::tails_shader(batch), (first, count)).set("work.takes_tails", true);
                    planner.push(self.spread(tails, batch.lines, batch, tail))?;
                }
            }
        }
        Ok(())
    }
}
