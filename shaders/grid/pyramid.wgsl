// What lines along an axis and segments share.
//
// A line is cut, from its own start, into pieces: whole blocks of 2^block_shift elements, and a tail. The pyramid
// holds the total of every larger block too: level 0 has the first ones, level 1 their pairs. A line's total and
// every prefix of it are then a few of those nodes, and no invocation's work grows with the line's length.

import accumulator::{load_partial, scratch_word};
import operator::Acc;
import params::params;
import sizes::{ACC_WORDS, NONE, WORKGROUP, beyond, div_ceil};
import source::folds::{LINE_AXES, unfold};
import source::{FOLDED, Line, folded_line, input_line, table};

// Whether offsets mark the lines out, rather than an axis.
override BY_OFFSETS: bool;
// Whether they count rows, each of whose columns is a line.
override OF_ROWS: bool = false;
// The most invocations that take neighbouring work items.
override SPAN: u32;

struct Segment {
    number: u32,
    // Its place across the other axes, and where along its own it begins.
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

// The lines of a view are taken in the order of memory, which need not be that of their results.
@if(FOLDED)
fn line_of(segment: Segment) -> Line {
    let across = unfold(LINE_AXES, params.folds.across, segment.number);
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

// Each team of 2^team_shift invocations takes `rounds` work items. Within a span,
// neighbouring teams take neighbouring ones, and each round goes on where the last one ended.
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

// The number of the last offset before any descends. Later ones count as that one, so their segments are empty.
var<private> last_offset: u32;

// Every kernel that may go by offsets begins with this.
fn note_descent() {
    @if(BY_OFFSETS) {
        last_offset = NONE;
        if params.descent != NONE {
            last_offset = beyond(~scratch_word(params.descent), params.first_line / columns());
        }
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

// A node that covers 2^s elements holds exactly one multiple of 2^s, and nodes of one level are disjoint.
// So that multiple names both the node's slot and the work item that computes it: the work is spread
// evenly over the input, however the lengths are skewed, with no scan of them.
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

// Where neighbours in memory are a row apart in the line, neighbouring turns take blocks that begin in neighbouring rows.
fn transposed_block(turn: u32) -> u32 {
    let block = 1u << params.pyramid.block_shift;
    let start = turn % params.folds.rows * params.folds.row_length;
    let number = div_ceil(start, block) + turn / params.folds.rows;
    return select(NONE, number, number < div_ceil(start + params.folds.row_length, block));
}

// The first multiple of 2^shift in a segment, over 2^shift.
fn first_multiple(segment: Segment, shift: u32) -> u32 {
    return (segment.first >> shift) + u32((segment.first & ((1u << shift) - 1u)) != 0u);
}

// Numbers the nodes of all levels in one sequence, each between its two children. Where the scratch buffer
// cannot hold them all, those of the lowest `ring_levels` go round a ring, and the others follow it.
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
