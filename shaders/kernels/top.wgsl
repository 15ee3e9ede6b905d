// Top-k of long lines, once radix_select.wgsl has counted the last digit of each line's kth element. The k candidates are
// the elements with a better key, and the earliest of those that tie with it. A workgroup takes one span of a line.
//
// 1. `tally_spans` counts each span's better and tied elements, if a line is cut into spans.
// 2. `collect` sums the tallies of earlier spans, and writes its span's candidates after theirs.
// 3. A sort orders the candidates: `take_best` of short_lines.wgsl for a small k, and otherwise the radix sort, whose
//    result `take_sorted` writes out.

import accumulator::{scratch_word, set_scratch_word};
import grid::publish::broadcast;
import grid::pyramid::{line_of, segment_at};
import params::params;
import order_statistics::best::{beside, result_of, write_position, write_value};
import order_statistics::key::{key_less, key_of, same_key};
import order_statistics::round::{catch_up, key_so_far};
import order_statistics::spans::{KEPT_NONE, Span, held_by, span_of, walk_span};
import order_statistics::state::{MATCHES, PLACE, found_key, state_of, word_in};
import sizes::{LEAF, NONE, PACKET, VECTORS, WORKGROUP, div_ceil};
import source::{Item, Line, has_vectors, input_line, load_item, load_packet, table};
import workgroup::sums::sum_across;
public import entry::main;
public import params::StatisticParams as Params;

// Whether the kernel is `collect`.
override COLLECTS: bool = false;

var<private> kth: vec2<u32>;

// (1, 0) if the element beats the kth key, and (0, 1) if it ties. All marks and counts below are such pairs.
fn standing(item: Item) -> vec2<u32> {
    let key = key_of(item);
    return vec2(u32(key_less(key, kth)), u32(same_key(key, kth)));
}

var<private> tally: vec2<u32>;
var<private> takes_ties: bool;
var<workgroup> next_candidate: atomic<u32>;

fn take(span: Span, item: Item, position: u32) {
    let mark = standing(item);
    @if(!COLLECTS) tally += mark;
    @else if mark.x != 0u || (mark.y != 0u && takes_ties) {
        write_candidate(span, atomicAdd(&next_candidate, 1u), item, position);
    }
}

fn write_candidate(span: Span, number: u32, item: Item, position: u32) {
    write_value(span.line * params.candidates + number, item);
    write_position(span.line * params.candidates + number, position);
}

fn tally_word(line: u32, span: u32) -> u32 {
    return word_in(line, params.tallies) + 2u * span;
}

fn tally_at(line: u32, span: u32) -> vec2<u32> {
    return vec2(scratch_word(tally_word(line, span)), scratch_word(tally_word(line, span) + 1u));
}

var<workgroup> totals: array<atomic<u32>, 2>;

// The sum over the workgroup. A dispatch may call it only once.
fn total_of(own: vec2<u32>, rank: u32) -> vec2<u32> {
    if rank < 2u {
        atomicStore(&totals[rank], 0u);
    }
    workgroupBarrier();
    if any(own != vec2(0u)) {
        atomicAdd(&totals[0], own.x);
        atomicAdd(&totals[1], own.y);
    }
    workgroupBarrier();
    return vec2(atomicLoad(&totals[0]), atomicLoad(&totals[1]));
}

// The tallies begin as 0.
fn tally_spans(group: u32, rank: u32, lanes: u32) {
    let span = span_of(group);
    let held = held_by(span, rank);
    if held == KEPT_NONE && span.number != 0u {
        return;
    }
    catch_up(span.line, span.number, rank);
    kth = key_so_far(0u);
    walk_span(span, held, rank);
    let total = total_of(tally, rank);
    if rank == 0u {
        set_scratch_word(tally_word(span.line, span.number), total.x);
        set_scratch_word(tally_word(span.line, span.number) + 1u, total.y);
    }
}

// How a span's candidates are collected.
const NOT_AT_ALL = 0u;
const IN_ANY_ORDER = 1u;
const IN_INPUT_ORDER = 2u;

fn collect(group: u32, rank: u32, lanes: u32) {
    let span = span_of(group);
    let held = held_by(span, rank);
    if held == KEPT_NONE {
        return;
    }
    // The select left the kth element's place among its equals, so this many ties are taken.
    let ties = scratch_word(state_of(span.line) + PLACE) + 1u;
    var own = vec2(1u, scratch_word(state_of(span.line) + MATCHES));
    if params.tallies != NONE {
        own = tally_at(span.line, span.number);
    }
    var earlier = vec2(0u);
    for (var first = 0u; first < span.number; first += WORKGROUP) {
        if first + rank < span.number && any(own != vec2(0u)) {
            earlier += tally_at(span.line, first + rank);
        }
    }
    let before = total_of(earlier, rank);
    kth = found_key(span.line, 0u);
    takes_ties = own.y > 0u && before.y < ties;
    // At most one span of a line takes only some of its ties, and must find the earliest.
    let needs_order = params.keeps_order != 0u || (takes_ties && before.y + own.y > ties);
    if rank == 0u {
        atomicStore(&next_candidate, before.x + min(before.y, ties));
    }
    let how = broadcast(select(NOT_AT_ALL, IN_ANY_ORDER + u32(needs_order), own.x > 0u || takes_ties), rank == 0u);
    if how == IN_ANY_ORDER {
        walk_span(span, held, rank);
    } else if how == IN_INPUT_ORDER {
        collect_in_order(span, before, ties, rank);
    }
}

// A bit for each of the invocation's LEAF adjacent elements, in the tile at `first`, from where `count` remain.
fn mark_leaf(line: Line, first: u32, count: u32, rank: u32) -> vec2<u32> {
    var marks = vec2(0u);
    let is_whole = has_vectors() && count >= WORKGROUP * LEAF;
    @if(VECTORS) if is_whole {
        @unroll for (var p = 0u; p < LEAF / PACKET; p++) {
            let items = load_packet(line, first + rank * LEAF + p * PACKET);
            @unroll for (var e = 0u; e < PACKET; e++) {
                marks |= standing(items[e]) << vec2(p * PACKET + e);
            }
        }
    }
    for (var j = select(0u, LEAF, is_whole); j < LEAF; j++) {
        if rank * LEAF + j < count {
            marks |= standing(load_item(line, first + rank * LEAF + j)) << vec2(j);
        }
    }
    return marks;
}

fn collect_in_order(span: Span, before_span: vec2<u32>, ties: u32, rank: u32) {
    let line = line_of(segment_at(span.line));
    var before = before_span;
    for (var tile = 0u; tile < div_ceil(span.count, WORKGROUP * LEAF); tile++) {
        let done = tile * WORKGROUP * LEAF;
        let marks = mark_leaf(line, span.first + done, span.count - done, rank);
        workgroupBarrier();
        let sums = sum_across(countOneBits(marks.x) | (countOneBits(marks.y) << 16u), rank);
        var seen = before + vec2(sums.before & 0xffffu, sums.before >> 16u);
        before += vec2(sums.total & 0xffffu, sums.total >> 16u);
        for (var left = marks.x | select(0u, marks.y, seen.y < ties); left != 0u; left &= left - 1u) {
            let j = firstTrailingBit(left);
            let mark = (marks >> vec2(j)) & vec2(1u);
            if mark.x != 0u || (mark.y != 0u && seen.y < ties) {
                let i = span.first + done + rank * LEAF + j;
                write_candidate(span, seen.x + min(seen.y, ties), load_item(line, i), i);
            }
            seen += mark;
        }
    }
}

// Writes the results in the order of the table, which lists the candidates' indices as sorted.
fn take_sorted(group: u32, rank: u32, lanes: u32) {
    let end = min(params.count, (group + 1u) * params.share);
    for (var i = group * params.share + rank; i < end; i += WORKGROUP) {
        let candidate = table[i];
        let result = result_of(segment_at(i / params.candidates), i % params.candidates);
        write_value(result, load_item(input_line(), candidate));
        write_position(result, beside[candidate]);
    }
}
