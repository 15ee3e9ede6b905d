// The layout and the work distribution of reduces and scans over many lines: rows, columns or segments.
//
// A line is cut, from its own start, into pieces: whole blocks of 2^block_shift elements, and a tail. Its pyramid is a
// binary tree in the scratch buffer: level 0 has the blocks' totals, level 1 those of their pairs, and so on. The
// line's total and each prefix take at most one node a level, so no invocation walks a long line.
//
// A dispatch is a list of work items, each a node or a tail. `work_item` deals them out, and `node_at` or `segment_at`
// says which line an item belongs to. kernels/lines.wgsl has the phases.

import accumulator::{load_partial, scratch_word};
import operator::Acc;
import params::params;
import sizes::{ACC_WORDS, NONE, WORKGROUP, beyond, div_ceil};
import source::folds::unfold;
import source::{FOLDED, Line, folded_line, input_line, table};

// Whether offsets mark the lines out, rather than an axis.
override BY_OFFSETS: bool;
// Whether the offsets count rows of a matrix. Each column of a segment is then a line.
override OF_ROWS: bool = false;
// The most invocations that take neighbouring work items.
override SPAN: u32;
// The pieces that a shader can take. If both, a parameter says which: that spares a pipeline.
override BLOCKS: bool = true;
override TAILS: bool = true;

// A line, of either kind.
struct Segment {
    number: u32,
    // Its coordinates on the other axes, and the position of its first element along its own.
    outer: u32,
    inner: u32,
    first: u32,
    length: u32,
}

// Node `number` of one level of a segment's pyramid.
struct Node {
    segment: Segment,
    number: u32,
    exists: bool,
}

// Where a line's elements lie. A view's lines are taken in the order of memory, and `across.z` is the result's number.
@if(FOLDED)
fn line_of(segment: Segment) -> Line {
    let across = unfold(params.folds.across, segment.number);
    return folded_line(vec2(params.input.start_a, params.input.start_b) + across.xy, 0u, params.first_line + across.z);
}

@else
fn line_of(segment: Segment) -> Line {
    let input = input_line();
    let across = segment.outer * vec2(params.axis.outer_step_a, params.axis.outer_step_b)
        + segment.inner * vec2(params.axis.inner_step_a, params.axis.inner_step_b);
    let start = input.start + across + segment.first * input.step;
    return Line(start, input.step, vec2(0u), params.first_line + segment.number);
}

// A reduce keeps a whole last block as its tail (`least_tail` is 1), so a short line needs no pyramid.
fn blocks_of(segment: Segment) -> u32 {
    return beyond(segment.length, params.pyramid.least_tail) >> params.pyramid.block_shift;
}

fn is_own(position: u32) -> bool {
    return position >= params.work.first_position && position < params.work.end_position;
}

// An input larger than a binding takes a dispatch for each window. A tail belongs to the one it begins in.
fn owns_tail(segment: Segment) -> bool {
    return is_own(segment.first + (blocks_of(segment) << params.pyramid.block_shift));
}

// The item of an invocation's team in one of `params.work.rounds` rounds. A team is 2^team_shift invocations. Each SPAN
// invocations take a contiguous range of items, with adjacent teams on adjacent items in every round.
fn work_item(group: u32, rank: u32, round: u32) -> u32 {
    let span = group * (WORKGROUP / SPAN) + rank / SPAN;
    return ((span * params.work.rounds + round) * SPAN + rank % SPAN) >> params.work.team_shift;
}

fn rounds_of(group: u32) -> u32 {
    let teams = SPAN >> params.work.team_shift;
    return min(params.work.rounds, div_ceil(beyond(params.work.items, work_item(group, 0u, 0u)), teams));
}

fn axis_line(outer: u32, inner: u32) -> Segment {
    return Segment(outer * params.axis.width + inner, outer, inner, 0u, params.axis.length);
}

// The index of the last offset before the first descent. Later offsets read as that one, so their segments are empty.
var<private> last_offset: u32 = NONE;

// Sets `last_offset`. Every kernel that may read offsets calls it first.
fn note_descent() {
    @if(BY_OFFSETS) if params.descent != NONE {
        last_offset = beyond(~scratch_word(params.descent), params.first_line / columns());
    }
}

// Offsets past the stored ones stand for the input's end, and none lies beyond that.
fn offset_at(wanted: u32) -> u32 {
    let number = min(wanted, last_offset);
    var offset = NONE;
    if number < params.offsets.stored {
        offset = table[params.offsets.start + number * params.offsets.step];
    }
    return min(offset, params.offsets.input_length);
}

// The lines between two offsets.
fn columns() -> u32 {
    @if(OF_ROWS) return params.axis.width;
    @else return 1u;
}

fn between_offsets(number: u32, column: u32) -> Segment {
    let first = offset_at(number);
    return Segment(number * columns() + column, 0u, column, first, beyond(offset_at(number + 1u), first));
}

fn segment_at(number: u32) -> Segment {
    @if(BY_OFFSETS) return between_offsets(number / columns(), number % columns());
    @else {
        let outer = number / params.axis.width;
        return axis_line(outer, number - outer * params.axis.width);
    }
}

// A node of 2^shift elements covers exactly one input position that is a multiple of 2^shift, and the nodes of a level
// are disjoint. So work item `i` takes the node, if any, that covers position `i << shift`, and finds its segment by
// binary search. That balances any lengths, with no scan of them.
@if(BY_OFFSETS)
fn node_at(item: u32, level: u32) -> Node {
    let shift = params.pyramid.block_shift + level;
    let position = (params.work.first_node + item / columns()) << shift;
    // The last segment that begins at or before `position`.
    var low = 0u;
    for (var span = params.lines / columns(); span > 1u; span -= span / 2u) {
        let middle = low + span / 2u;
        low = select(low, middle, offset_at(middle) <= position);
    }
    let segment = between_offsets(low, item % columns());
    let number = (position - segment.first) >> shift;
    let is_inside = item < params.work.items && segment.number < params.lines && position >= segment.first;
    return Node(segment, number, is_inside && number < (blocks_of(segment) >> level));
}

// Work items go along a row of lines first, so that neighbouring invocations read neighbouring columns.
@else
fn node_at(item: u32, level: u32) -> Node {
    let row = item / params.axis.width;
    let outer = row / params.work.nodes;
    let segment = axis_line(outer, item - row * params.axis.width);
    var number = params.work.first_node + row - outer * params.work.nodes;
    @if(FOLDED) if params.folds.rows != 0u {
        number = transposed_block(number);
    }
    return Node(segment, number, item < params.work.items && number < (blocks_of(segment) >> level));
}

// A block or a tail, as the node that it would be.
fn piece_at(item: u32) -> Node {
    @if(!TAILS) return node_at(item, 0u);
    @else {
        @if(BLOCKS) if params.work.takes_tails == 0u {
            return node_at(item, 0u);
        }
        let segment = segment_at(min(item, params.work.items - 1u));
        return Node(segment, blocks_of(segment), item < params.work.items && owns_tail(segment));
    }
}

// In a transposed line, neighbours in memory are a row apart. So consecutive work items take blocks that begin in
// consecutive rows: each row's first block, then each row's second. NONE if the row has no such block.
fn transposed_block(turn: u32) -> u32 {
    let block = 1u << params.pyramid.block_shift;
    let start = turn % params.folds.rows * params.folds.row_length;
    let number = div_ceil(start, block) + turn / params.folds.rows;
    return select(NONE, number, number < div_ceil(start + params.folds.row_length, block));
}

// `ceil(segment.first / 2^shift)`: the number, over the whole input, of the segment's first node of that size.
fn first_multiple(segment: Segment, shift: u32) -> u32 {
    return (segment.first >> shift) + u32((segment.first & ((1u << shift) - 1u)) != 0u);
}

// A node's slot: its index in an in-order walk of the tree. If the scratch buffer cannot hold all nodes, the input is
// taken in laps. The lowest `ring_levels` levels then reuse a ring of slots, and the others are stored after it.
fn in_order(level: u32, number: u32) -> u32 {
    let ring_levels = params.pyramid.ring_levels;
    let ring = select(0u, 8u << ring_levels, ring_levels > 0u);
    let is_low = level < ring_levels;
    let place = ((2u * number + 1u) << select(level - ring_levels, level, is_low)) - 1u;
    return select(ring + place, place & (ring - 1u), is_low);
}

fn node_word(segment: Segment, level: u32, number: u32) -> u32 {
    @if(BY_OFFSETS) let node = first_multiple(segment, params.pyramid.block_shift + level) + number;
    @if(BY_OFFSETS) let slot = in_order(level, node) * columns() + segment.inner;
    @else let slot = in_order(level, number) * params.lines + segment.number;
    return params.pyramid.start + slot * ACC_WORDS;
}

fn load_node(segment: Segment, level: u32, number: u32) -> Acc {
    return load_partial(node_word(segment, level, number));
}
