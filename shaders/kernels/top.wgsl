// Top-k of long lines, once radix_select.wgsl has found the key of each line's kth element. The k candidates are the
// elements with a better key, and the earliest of those that tie with it. A workgroup takes one span of a line.
//
// 1. `tally_spans` counts each span's better and tied elements, if a line has several spans.
// 2. `collect` sums the tallies of earlier spans, and compacts its span's candidates in input order.
// 3. A stable sort orders the candidates: `take_best` of short_lines.wgsl for a small k, and otherwise the radix sort,
//    whose result `take_sorted` writes out.

import accumulator::{scratch_word, set_scratch_word};
import grid::pyramid::{line_of, segment_at};
import params::params;
import order_statistics::best::{candidate_positions, write_best, write_result};
import order_statistics::key::{key_less, key_of, same_key};
import order_statistics::state::{PLACE, found_key, state_of};
import sizes::{LEAF, PACKET, VECTORS, WORKGROUP, beyond, div_ceil};
import source::{Item, Line, has_vectors, input_line, load_item, load_packet, table};
import workgroup::sums::sum_across;
public import entry::main;
public import params::StatisticParams as Params;

// (1, 0) if the element beats the kth key, and (0, 1) if it ties. All marks and counts below are such pairs.
fn standing(item: Item, kth: vec2<u32>) -> vec2<u32> {
    let key = key_of(item);
    return vec2(u32(key_less(key, kth)), u32(same_key(key, kth)));
}

// A bit for each of the invocation's LEAF adjacent elements, in the tile at `first`, from where `count` remain.
fn mark_leaf(line: Line, first: u32, count: u32, kth: vec2<u32>, rank: u32) -> vec2<u32> {
    var marks = vec2(0u);
    let is_whole = has_vectors() && count >= WORKGROUP * LEAF;
    @if(VECTORS) if is_whole {
        @unroll for (var p = 0u; p < LEAF / PACKET; p++) {
            let items = load_packet(line, first + rank * LEAF + p * PACKET);
            @unroll for (var e = 0u; e < PACKET; e++) {
                marks |= standing(items[e], kth) << vec2(p * PACKET + e);
            }
        }
    }
    for (var j = select(0u, LEAF, is_whole); j < LEAF; j++) {
        if rank * LEAF + j < count {
            marks |= standing(load_item(line, first + rank * LEAF + j), kth) << vec2(j);
        }
    }
    return marks;
}

struct Span {
    line: u32,
    number: u32,
    first: u32,
    count: u32,
}

fn span_of(group: u32) -> Span {
    let number = params.first_span + group / params.lines;
    let first = number * params.share;
    return Span(group % params.lines, number, first, min(beyond(params.axis.length, first), params.share));
}

fn tally_word(line: u32, span: u32) -> u32 {
    return params.tallies + 2u * (line * params.spans + span);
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

fn tally_spans(group: u32, rank: u32, lanes: u32) {
    let span = span_of(group);
    let line = line_of(segment_at(span.line));
    let kth = found_key(span.line, 0u);
    var own = vec2(0u);
    for (var done = 0u; done < span.count; done += WORKGROUP * LEAF) {
        own += countOneBits(mark_leaf(line, span.first + done, span.count - done, kth, rank));
    }
    let total = total_of(own, rank);
    if rank == 0u {
        set_scratch_word(tally_word(span.line, span.number), total.x);
        set_scratch_word(tally_word(span.line, span.number) + 1u, total.y);
    }
}

var<workgroup> has_candidates: atomic<u32>;

fn collect(group: u32, rank: u32, lanes: u32) {
    let span = span_of(group);
    // The select left the kth element's place among its equals, so this many ties are taken.
    let ties = scratch_word(state_of(span.line) + PLACE) + 1u;
    var own = vec2(1u);
    if params.spans > 1u {
        own = tally_at(span.line, span.number);
    }
    var earlier = vec2(0u);
    for (var first = 0u; first < span.number; first += WORKGROUP) {
        if first + rank < span.number && any(own != vec2(0u)) {
            earlier += tally_at(span.line, first + rank);
        }
    }
    var before = total_of(earlier, rank);
    // Most spans hold no candidate, and are not read again.
    if rank == 0u {
        atomicStore(&has_candidates, u32(own.x > 0u || (own.y > 0u && before.y < ties)));
    }
    let count = span.count * workgroupUniformLoad(&has_candidates);

    let line = line_of(segment_at(span.line));
    let kth = found_key(span.line, 0u);
    for (var tile = 0u; tile < div_ceil(count, WORKGROUP * LEAF); tile++) {
        let done = tile * WORKGROUP * LEAF;
        let marks = mark_leaf(line, span.first + done, count - done, kth, rank);
        workgroupBarrier();
        let sums = sum_across(countOneBits(marks.x) | (countOneBits(marks.y) << 16u), rank);
        var seen = before + vec2(sums.before & 0xffffu, sums.before >> 16u);
        before += vec2(sums.total & 0xffffu, sums.total >> 16u);
        for (var left = marks.x | select(0u, marks.y, seen.y < ties); left != 0u; left &= left - 1u) {
            let j = firstTrailingBit(left);
            let mark = (marks >> vec2(j)) & vec2(1u);
            if mark.x != 0u || (mark.y != 0u && seen.y < ties) {
                let i = span.first + done + rank * LEAF + j;
                write_result(span.line * params.candidates + seen.x + min(seen.y, ties), load_item(line, i), i);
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
        let line = segment_at(i / params.candidates);
        write_best(line, i % params.candidates, load_item(input_line(), candidate), candidate_positions[candidate]);
    }
}
