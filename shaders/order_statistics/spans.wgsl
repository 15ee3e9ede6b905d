// The part of a line that one workgroup takes in a radix select. Once few elements are left in the running, a span keeps
// its own in the scratch buffer, in any order, and later rounds read only those. If they do not fit `params.room`, it goes
// on reading the input.

import accumulator::{scratch_word, set_scratch_word};
import grid::publish::broadcast;
import grid::pyramid::{line_of, segment_at};
import kernel;
import order_statistics::key::LONG_KEYS;
import order_statistics::place::FINDS_TOP;
import order_statistics::state::word_in;
import params::params;
import sizes::{PACKET, VECTORS, WORKGROUP, beyond, div_ceil};
import source::{Item, has_vectors, load_item, load_packet};
import thread::share::taken_in;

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

// What a span holds: 0 if it has kept nothing apart, or else 1 more than it has kept.
const READS_INPUT = 0u;
const KEPT_NONE = 1u;

fn held_word(span: Span) -> u32 {
    return word_in(span.line, params.held) + span.number;
}

// It is uniform.
fn held_by(span: Span, rank: u32) -> u32 {
    var held = READS_INPUT;
    if rank == 0u && params.room != 0u {
        held = scratch_word(held_word(span));
    }
    return broadcast(held, rank == 0u);
}

const ITEM_WORDS = 1u + u32(LONG_KEYS);

// An element's words, and for a top-k its position.
fn kept_word(span: Span, word: u32, i: u32) -> u32 {
    return params.pool + ((span.line * params.spans + span.number) * (ITEM_WORDS + u32(FINDS_TOP)) + word) * params.room + i;
}

fn keep(span: Span, i: u32, item: Item, position: u32) {
    @unroll for (var w = 0u; w < ITEM_WORDS; w++) {
        set_scratch_word(kept_word(span, w, i), item[w]);
    }
    @if(FINDS_TOP) set_scratch_word(kept_word(span, ITEM_WORDS, i), position);
}

// Calls the kernel's `take` for each element that is left in the running, and perhaps for others.
fn walk_span(span: Span, held: u32, rank: u32) {
    let line = line_of(segment_at(span.line));
    let count = select(held - 1u, span.count, held == READS_INPUT);
    let whole_turns = select(0u, count / (PACKET * WORKGROUP), has_vectors() && held == READS_INPUT);
    @if(VECTORS) for (var turn = 0u; turn < whole_turns; turn++) {
        let first = span.first + taken_in(turn, whole_turns, rank) * PACKET;
        let items = load_packet(line, first);
        @unroll for (var e = 0u; e < PACKET; e++) {
            kernel::take(span, items[e], first + e);
        }
    }
    let done = whole_turns * PACKET * WORKGROUP;
    let turns = div_ceil(count - done, WORKGROUP);
    for (var turn = 0u; turn < turns; turn++) {
        let i = done + taken_in(turn, turns, rank);
        if i < count {
            var item: Item;
            var position = span.first + i;
            if held == READS_INPUT {
                item = load_item(line, position);
            } else {
                @unroll for (var w = 0u; w < ITEM_WORDS; w++) {
                    item[w] = scratch_word(kept_word(span, w, i));
                }
                @if(FINDS_TOP) position = scratch_word(kept_word(span, ITEM_WORDS, i));
            }
            kernel::take(span, item, position);
        }
    }
}
