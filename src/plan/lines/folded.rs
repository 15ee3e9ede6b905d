//! Reduces a view whose lines, or the ways between them, take more axes than the other kernels follow.

use super::batch::{Batch, Folding, LineOutput, Strides};
use super::line_array::room_along;
use super::passes::Passes;
use super::strided::{Dim, PLACE, Strided, count, halved, in_memory_order, span, table, too_wide};
use super::{CACHE_LINE_VECTORS, Lines, SMALL_INPUT};
use crate::Result;
use crate::config::platform::Limits;
use crate::plan::core::{Dispatch, Planner, View, power_of_two_floor};
use crate::wgsl::{Binding, Style};

/// The most axes that a folded line runs along.
const LINE_AXES: usize = 4;
/// The most invocations that share a block whose neighbours in memory lie in other blocks.
const INTERLEAVED_TEAM: u32 = 8;
/// An invocation that walks alone takes blocks as short as this, if they then all lie along the innermost axis.
const SHORTEST_EVEN_BLOCK: u64 = 64;

/// Whose elements neighbouring invocations take, so as to read neighbours in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Neighbours {
    /// Those of one block.
    Along,
    /// Those of lines that lie side by side.
    Across,
    /// Those of one line, so many positions apart.
    Rows(u64),
}

fn neighbours(kept: &[Dim], line: &[Dim]) -> Neighbours {
    let closest = |dims: &[Dim]| {
        let long_enough = (0..dims.len()).filter(|&axis| dims[axis].size >= CACHE_LINE_VECTORS);
        long_enough.map(|axis| (dims[axis].spacing(), axis)).min().unwrap_or((u64::MAX, 0))
    };
    let (innermost, (along, axis)) = (line[line.len() - 1].spacing(), closest(line));
    if closest(kept).0 < along.min(innermost) {
        Neighbours::Across
    } else if along < innermost {
        Neighbours::Rows(count(&line[axis + 1..]))
    } else {
        Neighbours::Along
    }
}

/// How a line lies in one range, and the room that it leaves in a binding for other lines. `None` if no binding holds a
/// block of it.
fn placed(view: Option<View>, range: usize, line: &[Dim], block: u64, limits: &Limits) -> Option<(Strides, u64)> {
    let whole = Strides { view, origin: 0, along: 0, period: 1, outer: 0, inner: 0, across: span(line, range) };
    let room = whole.room(limits);
    if whole.across <= room_along(room) {
        return Some((whole, room - whole.across));
    }
    // Windows then go along its outermost axis.
    let (along, period, across) = (line[0].steps[range], count(&line[1..]), span(&line[1..], range));
    let needed = (across + block.div_ceil(period) * along).max(room / 2);
    (needed <= room_along(room)).then(|| (Strides { along, period, across, ..whole }, room - needed))
}

impl Lines {
    fn folded_block(&self, passes: &Passes, neighbours: Neighbours, line: &[Dim], lines: u64) -> u64 {
        let (length, geometry) = (count(line), passes.blocks.geometry);
        let even = 1 << line[line.len() - 1].size.max(1).trailing_zeros();
        let run = u64::from(self.linked.platform.tuning().column.length.min(geometry.run()));
        let team = if geometry.style == Style::Team { (geometry.workgroup / 8).clamp(1, INTERLEAVED_TEAM) } else { 1 };
        let wanted = match neighbours {
            _ if lines * length <= SMALL_INPUT => u64::MAX,
            Neighbours::Along if geometry.style != Style::Team && even >= SHORTEST_EVEN_BLOCK => even,
            Neighbours::Along => u64::MAX,
            Neighbours::Across => run * u64::from(team),
            Neighbours::Rows(row_length) => power_of_two_floor(row_length).clamp(run, run * u64::from(team)),
        };
        self.block_for(passes, wanted.min(length.next_power_of_two()).max(geometry.leaf.into()), length)
    }

    /// Returns false, with nothing planned, if the view has too many axes or a block of a line passes a binding.
    pub fn plan_folded(&self, planner: &mut Planner, view: &Strided, output: View) -> Result<bool> {
        let Some(folded) = self.folded.as_ref().filter(|_| view.line.len() <= LINE_AXES) else { return Ok(false) };
        let line = if view.line.is_empty() { &[Dim::SINGLE][..] } else { &view.line };
        let (limits, kept, length) = (planner.limits, in_memory_order(view.kept()), count(line));
        let neighbours = neighbours(&kept, line);
        let passes = &Passes { is_alone: neighbours != Neighbours::Along, ..folded.clone() };
        let block = self.folded_block(passes, neighbours, line, count(&kept));
        let ranges = view.ranges().enumerate().map(|(range, view)| placed(view, range, line, block, &limits));
        let Some(ranges) = ranges.collect::<Option<Vec<_>>>() else { return Ok(false) };

        // A transposed line has up to two turns for each block, and is taken in one window and one lap.
        let most_lines = self.most_blocks(passes, block) / (2 * length.div_ceil(block)).max(1);
        let is_whole = most_lines > 0 && ranges.iter().all(|(strides, _)| strides.along == 0);
        let row_length = if let Neighbours::Rows(row_length) = neighbours { row_length } else { 0 };
        let rows = if is_whole && row_length >= block { length / row_length } else { 0 };
        let culprit = |dims: &[Dim]| {
            let wide = ranges.iter().enumerate().find_map(|(range, &(_, room))| too_wide(dims, range, room));
            wide.or(too_wide(dims, PLACE, Strides::flat(output).room(&limits) / output.stride))
                .or(dims.iter().position(|dim| dim.size > 1).filter(|_| count(dims) > most_lines))
        };
        for (origin, dims) in halved(kept, culprit) {
            // A binding cannot be empty.
            let axes = planner.constant(table(if dims.is_empty() { &[Dim::SINGLE] } else { &dims }));
            let describe = |dispatch: Dispatch| {
                (along(dispatch, line).bind(Binding::Table, axes))
                    .set("work.is_interleaved", passes.is_alone)
                    .set("first_line", origin[PLACE])
                    .set("folds.across", dims.len() as u64)
                    .set("folds.rows", rows)
                    .set("folds.row_length", row_length)
            };
            let inputs = ranges.iter().enumerate().map(|(range, &(strides, _))| Strides {
                origin: origin[range],
                across: strides.across + span(&dims, range),
                ..strides
            });
            let packet = passes.blocks.geometry.packet.unwrap_or(1).into();
            let has_vectors = |(range, view)| has_vectors(view, range, origin[range], [&dims, line], packet);
            let folding = Folding {
                has_vectors: view.ranges().enumerate().all(has_vectors),
                turns: (rows > 0).then(|| rows * row_length.div_ceil(block)),
            };
            let batch = Batch {
                passes,
                inputs: inputs.collect(),
                texels: view.source.texels,
                output: LineOutput::Totals(output.part(origin[PLACE], span(&dims, PLACE) + 1)),
                lines: count(&dims).into(),
                width: dims.last().filter(|_| neighbours == Neighbours::Across).map_or(1, |dim| dim.size).into(),
                length: length.into(),
                block,
                folding: Some(folding),
                describe: &describe,
            };
            planner.scoped(|planner| self.plan_batch(planner, &batch))?;
        }
        Ok(true)
    }
}

/// Sets the axes of `line`, which has at least one.
fn along(dispatch: Dispatch, line: &[Dim]) -> Dispatch {
    const FIELDS: [[&str; 3]; LINE_AXES] = [
        ["folds.innermost.size", "folds.innermost.step_a", "folds.innermost.step_b"],
        ["folds.second.size", "folds.second.step_a", "folds.second.step_b"],
        ["folds.third.size", "folds.third.step_a", "folds.third.step_b"],
        ["folds.outermost.size", "folds.outermost.step_a", "folds.outermost.step_b"],
    ];
    let axes = line.iter().rev().chain(std::iter::repeat(&line[0]));
    FIELDS
        .into_iter()
        .zip(axes)
        .fold(dispatch.set("folds.along", line.len() as u64), |dispatch, ([size, a, b], dim)| {
            dispatch.set(size, dim.size.max(1)).set(a, dim.steps[0]).set(b, dim.steps[1])
        })
}

/// Whether every `packet` elements of a line fill whole, aligned vectors of a range.
fn has_vectors(view: Option<View>, range: usize, origin: u64, [kept, line]: [&[Dim]; 2], packet: u64) -> bool {
    let Some((view, (innermost, outer))) = view.zip(line.split_last()) else { return false };
    let starts = kept.iter().chain(outer).fold(view.offset + origin, |bits, dim| bits | dim.steps[range]);
    let is_whole = outer.is_empty() || innermost.size.is_multiple_of(packet);
    is_whole && innermost.steps[range] == view.size() && starts.is_multiple_of(16)
}
