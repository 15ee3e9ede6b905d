//! What axes and segments share: a batch of lines is cut into blocks, a pyramid is built on those, and each
//! line's total or scan is read off it. `shaders/lines/pyramid.wgsl` has the idea.

use super::batch::{Batch, LineOutput, Strides};
use super::ring::Ring;
use super::{Count, Dispatch, Planner, pieces};
use crate::Result;
use crate::shader::kernels::{LineShape, PYRAMID_LEVELS};
use crate::shader::tuning::{LOOP_BUDGET, Run};
use crate::shader::{Field, Geometry, NONE, Parts, Shader, Style};

/// The longest block that one invocation may get when the scratch buffer could not hold shorter ones.
const LONGEST_WALK: u32 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum LineTask {
    Reduce,
    Scan { exclusive: bool },
}

/// The shader that fills level 0, and the one that gives the results.
#[derive(Debug)]
pub(super) struct Passes {
    pub blocks: Shader,
    last: Shader,
    /// Stands in for `last` where the rows are one block of whole, aligned leaves.
    whole: Option<Shader>,
}

#[derive(Debug)]
pub(crate) struct Lines {
    pub parts: Parts,
    pub task: LineTask,
    pub(super) walked: Passes,
    /// For a reduce of rows, which are read as vectors, and on hardware by teams.
    pub(super) rows: Option<Passes>,
    /// For the blocks of columns that lie side by side, the widest bundle first.
    bundles: Vec<Shader>,
    shape: LineShape,
    levels: Shader,
}

impl Passes {
    fn reducing(parts: &Parts, shape: LineShape, [blocks, tails]: [Geometry; 2]) -> Result<Self> {
        let (blocks, last) = (parts.line_pieces(shape, blocks, false)?, parts.line_pieces(shape, tails, true)?);
        Ok(Self { blocks, last, whole: None })
    }

    fn rows(parts: &Parts) -> Result<Self> {
        let geometry = rows_geometry(parts);
        let has_whole = parts.favours_plain_loads() && geometry.chunk.is_some();
        let whole = has_whole.then(|| parts.whole_rows(geometry)).transpose()?;
        Ok(Self { whole, ..Self::reducing(parts, LineShape::Axis, [geometry; 2])? })
    }

    fn scanning(parts: &Parts, shape: LineShape) -> Result<Self> {
        let tuning = parts.target.tuning();
        let walk = |chunk| parts.scan_walk(Run { length: LONGEST_WALK, ..tuning.line_scan }, chunk);
        let geometry = match shape {
            LineShape::Axis => walk(parts.chunk()),
            // A software adapter would pay for an idle leaf of vectors in every short segment.
            LineShape::Offsets => {
                parts.shifted(walk(parts.chunk()), 3).filter(|_| tuning.striped).unwrap_or_else(|| walk(None))
            }
        };
        Ok(Self {
            blocks: parts.line_pieces(shape, geometry, false)?,
            last: parts.line_scan(shape, geometry)?,
            whole: None,
        })
    }
}

/// One invocation's part in a reduce. An operator that absorbs has a leaf of its own.
fn walk(parts: &Parts, leaf: u32, length: u32, chunk: Option<u32>) -> Geometry {
    let leaf = if parts.op.absorbs { parts.target.tuning().absorbing.leaf } else { leaf };
    parts.walk(Run { leaf, length }, chunk, parts.op.absorbs)
}

fn rows_geometry(parts: &Parts) -> Geometry {
    let Run { leaf, length } = parts.target.tuning().row;
    if !parts.is_striped() {
        return walk(parts, leaf, length.max(LONGEST_WALK), parts.chunk());
    }
    Geometry { style: Style::Team, ..parts.with_slots(walk(parts, leaf, length, parts.chunk()), 0) }
}

/// A bundle's accumulators must all stay in registers.
fn column_bundles(parts: &Parts) -> Result<Vec<Shader>> {
    let (tuning, op) = (parts.target.tuning(), &parts.op);
    let Some(chunk) = parts.chunk().filter(|_| op.steps == 0) else { return Ok(Vec::new()) };
    let workgroup = parts.workgroup(tuning.workgroup, 1);
    let leaf = tuning.column.leaf.min(parts.target.longest_leaf);
    // Several chunks make a long shader, which is slow to compile.
    let is_short = |width| width == chunk || width * op.in_words <= parts.target.longest_leaf.min(16);
    let widths = tuning.column_chunks.iter().map(|chunks| chunks * chunk);
    let widths = widths.filter(|&width| width > 1 && width * op.acc_words <= 16 && is_short(width));
    let leaves = tuning.column.length / leaf;
    widths
        .map(|width| parts.column_bundles(Geometry { workgroup, chunk: Some(width), leaf, leaves, ..Geometry::SINGLE }))
        .collect()
}

impl Lines {
    pub fn new(parts: Parts, shape: LineShape, task: LineTask) -> Result<Self> {
        let (walked, rows) = match (task, shape) {
            (LineTask::Reduce, LineShape::Axis) => {
                let rows = Passes::rows(&parts)?;
                let walk = walk(&parts, parts.target.tuning().row.leaf, LONGEST_WALK, None);
                (Passes::reducing(&parts, shape, [walk; 2])?, Some(rows))
            }
            (LineTask::Reduce, LineShape::Offsets) => {
                // A segment may begin anywhere. Its tail is short and ragged, so that is read by words.
                let tuning = parts.target.tuning();
                let tails = walk(&parts, tuning.segment.leaf, LONGEST_WALK, None);
                let blocks = parts.shifted(walk(&parts, tuning.shifted_leaf, LONGEST_WALK, parts.chunk()), 2);
                let blocks = blocks.filter(|blocks| blocks.run() == tails.run()).unwrap_or(tails);
                (Passes::reducing(&parts, shape, [blocks, tails])?, None)
            }
            (LineTask::Scan { .. }, _) => (Passes::scanning(&parts, shape)?, None),
        };
        let levels = parts.line_levels(shape, walked.last.geometry.workgroup)?;
        let bundles = if shape == LineShape::Axis { column_bundles(&parts)? } else { Vec::new() };
        Ok(Self { parts, task, walked, rows, bundles, shape, levels })
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        let passes = [&self.walked].into_iter().chain(&self.rows);
        let passes = passes.flat_map(|passes| [&passes.blocks, &passes.last].into_iter().chain(&passes.whole));
        passes.chain([&self.levels]).chain(&self.bundles).collect()
    }

    pub(super) fn longest_block(passes: &Passes) -> u64 {
        let geometry = passes.blocks.geometry;
        if geometry.style == Style::Team { geometry.tile() } else { geometry.run() }.into()
    }

    /// How many invocations share a block. Eight read a whole cache line at once.
    fn team(shader: &Shader, block: u64) -> u64 {
        let Geometry { style, leaf, leaves, workgroup, .. } = shader.geometry;
        let needed = (block / u64::from(leaf)).max(1);
        if style == Style::Team { (needed / u64::from(leaves)).max(needed.min(8)).min(workgroup.into()) } else { 1 }
    }

    /// The most work items that one invocation may take. Each may search the offsets, and read two prefixes
    /// or a group of nodes off the pyramid.
    fn most_rounds(&self, shader: &Shader, block: u64) -> u64 {
        // Some shaders take single words four at a time, however long their leaves are.
        let (op, leaf) = (&self.parts.op, shader.geometry.leaf.min(4));
        let own = (block / Self::team(shader, block)) as u32;
        let piece = match self.task {
            LineTask::Reduce => self.parts.walk_steps(leaf, own) + u64::from(op.finish_steps),
            LineTask::Scan { .. } => self.parts.scan_steps(leaf, own),
        };
        (LOOP_BUDGET / (piece + 48 + 64 * (1 + u64::from(op.steps)))).max(1)
    }

    /// The most work items of one dispatch.
    pub(super) fn most_items(&self, passes: &Passes, block: u64) -> u64 {
        let teams = u64::from(passes.last.geometry.workgroup) / Self::team(&passes.last, block);
        let groups = u64::from(self.parts.target.limits.workgroups);
        (groups * teams * self.most_rounds(&passes.last, block)).min((1 << 30) / Self::team(&passes.last, block))
    }

    /// The most blocks of one batch: a pyramid takes up to three slots for each.
    pub(super) fn most_blocks(&self, passes: &Passes, block: u64) -> u64 {
        let slots = self.parts.target.limits.binding_bytes / (4 * u64::from(self.parts.op.acc_words));
        (slots.saturating_sub(16) / 3).min(self.most_items(passes, block))
    }

    /// `wanted`, or the shortest longer block with which one line of `length` makes a batch.
    pub(super) fn block_for(&self, passes: &Passes, wanted: u64, length: u64) -> u64 {
        let longest = Self::longest_block(passes);
        let mut block = wanted.min(longest);
        while block < longest && length.div_ceil(block) >= self.most_blocks(passes, block) {
            block *= 2;
        }
        block
    }

    /// Deals `items` work items, of about `size` elements each, to workgroups.
    fn spread(&self, dispatch: Dispatch, items: Count, block: u64, size: u64) -> Dispatch {
        let shader = &dispatch.shader;
        let team = Self::team(shader, block);
        let teams = u64::from(shader.geometry.workgroup) / team;
        let wanted =
            (u64::from(self.parts.target.tuning().line_work) * team / size.max(1)).min(self.most_rounds(shader, block));
        // Few items are shared between all spans, which each run as many rounds as the first.
        let wanted = wanted.min(items.capacity.div_ceil(teams));
        let rounds = wanted.max(items.capacity.div_ceil(teams * u64::from(self.parts.target.limits.workgroups))).max(1);
        let dispatch = dispatch.groups(items.div_ceil(teams * rounds));
        dispatch.set(Field::Items, items).set(Field::Rounds, rounds).set(Field::TeamShift, team.ilog2())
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
        let bundle = dispatch.shader.geometry.chunk.filter(|_| is_bundled).unwrap_or(1);
        let items =
            if self.shape == LineShape::Axis { planner.product(batch.lines.div_ceil(bundle), nodes) } else { nodes };
        let dispatch = dispatch.set(Field::FirstTile, first).set(Field::Blocks, nodes);
        self.spread(
            dispatch.set(Field::Width, batch.width.div_ceil(bundle)),
            items,
            batch.block,
            batch.block * u64::from(bundle),
        )
    }

    /// The shader that fills level 0 of this batch's pyramid.
    fn blocks_shader<'a>(&'a self, batch: &Batch<'a>) -> &'a Shader {
        let suits = |shader: &&Shader| {
            let geometry = shader.geometry;
            !batch.width.is_live()
                && batch.width.capacity.is_multiple_of(geometry.chunk.unwrap_or(1).into())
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

    pub(super) fn plan_batch(&self, planner: &mut Planner, batch: &Batch) -> Result<()> {
        let (length, block) = (batch.length.capacity, batch.block);
        let is_axis = self.shape == LineShape::Axis;
        let tail_least = u64::from(self.task == LineTask::Reduce);
        let blocks = length.saturating_sub(tail_least) / block;
        let most = self.most_blocks(batch.passes, block);
        let ring = Ring::for_blocks(blocks, most).filter(|_| length < NONE.into());
        let ring = ring.ok_or_else(|| planner.too_small("`max_storage_buffer_binding_size`"))?;
        let above = blocks >> ring.levels;
        let slots =
            if is_axis { (ring.slots() + 2 * above) * batch.lines.capacity } else { ring.slots() + 3 * above + 3 };
        let pyramid = planner.scratch(slots * u64::from(self.parts.op.acc_words));
        let common = |shader: &Shader| {
            let dispatch = (batch.describe)(Dispatch::new(shader, 0u32)).set(Field::State, pyramid);
            let dispatch =
                dispatch.set(Field::Count, batch.length).set(Field::Lines, batch.lines).set(Field::Width, batch.width);
            let dispatch = dispatch.set(Field::Exclusive, self.task == LineTask::Scan { exclusive: true });
            dispatch
                .set(Field::RunShift, block.ilog2())
                .set(Field::TailLeast, tail_least)
                .set(Field::RingLevels, ring.levels)
        };

        // A segment's blocks and tail may begin a block before a window, or end a block after it.
        let margin = if is_axis { 0 } else { block };
        let prefixes = if let LineOutput::Prefixes(strides) = &batch.output { Some(strides) } else { None };
        let reach =
            |strides: &Strides| strides.room(&planner.limits).saturating_sub(strides.across) / strides.along.max(1) + 1;
        let reach = batch.inputs.iter().chain(prefixes).map(reach).fold(u64::MAX, u64::min);
        let size =
            if reach >= length { length.max(1) } else { (reach.saturating_sub(2 * margin) / block).max(1) * block };
        let limits = planner.limits;
        let owning = |dispatch: Dispatch, (first, count): (u64, u64)| {
            let highest = if first + count >= length { NONE.into() } else { first + count };
            dispatch.set(Field::Lowest, first).set(Field::Highest, highest)
        };
        let windowed = |shader: &Shader, (first, count): (u64, u64)| {
            let bound = first.saturating_sub(margin)..length.min(first + count + margin);
            owning(batch.read(common(shader), &bound, &limits), (first, count))
        };
        let over_blocks = |planner: &mut Planner, shader: &Shader, (first, count): (u64, u64)| {
            let nodes = batch.length.window(first, count).div_ceil(block);
            let dispatch = self.over_nodes(planner, batch, windowed(shader, (first, count)), first / block, nodes);
            planner.push(dispatch)
        };

        let tail = if is_axis { length.min(block) } else { (length / batch.lines.capacity).clamp(4, block.max(4)) };
        for (start, span) in pieces(length.max(1), ring.lap().map_or(u64::MAX, |blocks| blocks * block)) {
            let windows: Vec<_> = pieces(span, size).map(|(first, count)| (start + first, count)).collect();
            if blocks > 0 {
                windows.iter().try_for_each(|&window| over_blocks(planner, self.blocks_shader(batch), window))?;
            }
            for level in (1..=blocks.min((start + span) / block).max(1).ilog2()).step_by(PYRAMID_LEVELS as usize) {
                // A node is built by the first of its group, which may lie before this lap.
                let (node, group) = (block << level, 1 << (PYRAMID_LEVELS - 1));
                let first = (start / node).saturating_sub(group);
                let nodes = batch.length.window(first * node, start + span - first * node).div_ceil(node);
                let dispatch = owning(common(&self.levels).set(Field::Level, level), (start, span));
                let dispatch = self.over_nodes(planner, batch, dispatch, first, nodes);
                planner.push(dispatch)?;
            }
            for &(first, count) in &windows {
                if prefixes.is_some() && blocks > 0 {
                    over_blocks(planner, &batch.passes.last, (first, count))?;
                }
                if !is_axis || batch.length.is_live() || first + count >= length {
                    let tails = windowed(Self::tails_shader(batch), (first, count)).set(Field::Level, 1u32);
                    planner.push(self.spread(tails, batch.lines, block, tail))?;
                }
            }
        }
        Ok(())
    }
}
