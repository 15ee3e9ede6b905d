// Sorts short lines in workgroup memory, `params.share` of them a workgroup. Ties go by position, so it is stable.

import grid::pyramid::{Segment, line_of, segment_at};
import order_statistics::best::beside;
import order_statistics::key::{LONG_KEYS, key_of};
import params::params;
import sizes::{NONE, TILE, WORKGROUP};
import source::load_item;
@with(WORDS = ENTRY_WORDS) import workgroup::bitonic;

// Whether the lines are a top-k's candidates, which come in any order and have their positions beside them.
override OF_CANDIDATES: bool = false;

const KEY_WORDS = 1u + u32(LONG_KEYS);
// An entry is a key, any position, and the element's index in its line.
const ENTRY_WORDS = KEY_WORDS + u32(OF_CANDIDATES) + 1u;

const HELD = bitonic::HELD;
alias Entry = bitonic::Entry;
alias Entries = bitonic::Entries;

fn line_bits() -> u32 {
    return firstLeadingBit(TILE) - firstLeadingBit(params.share);
}

fn lines_of(group: u32) -> u32 {
    return min(params.lines - group * params.share, params.share);
}

fn short_line(group: u32, line: u32) -> Segment {
    return segment_at(group * params.share + line);
}

// Splits `item` into a line and a position, going across the lines if they are columns, so that access is coalesced.
fn line_and_place(item: u32, lines: u32, length: u32) -> vec2<u32> {
    if params.axis.width > 1u {
        return vec2(item % lines, item / lines);
    }
    return vec2(item / length, item % length);
}

// Padding sorts last.
fn entry_of(group: u32, line: u32, i: u32) -> Entry {
    var entry: Entry;
    @unroll for (var w = 0u; w < ENTRY_WORDS; w++) {
        entry[w] = select(NONE, i, w + 1u == ENTRY_WORDS);
    }
    if line < lines_of(group) && i < params.axis.length {
        let segment = short_line(group, line);
        let key = key_of(load_item(line_of(segment), i));
        entry[0] = key.y;
        @if(LONG_KEYS) entry[1] = key.x;
        @if(OF_CANDIDATES) entry[KEY_WORDS] = beside[segment.number * params.candidates + i];
    }
    return entry;
}

// The line and the place of an invocation's `j`th entry.
fn held_at(j: u32, rank: u32) -> vec2<u32> {
    return line_and_place(j * WORKGROUP + rank, params.share, 1u << line_bits());
}

fn slot_of(line: u32, place: u32) -> u32 {
    return (line << line_bits()) + place;
}

fn sort_short_lines(group: u32, rank: u32) {
    var entries: Entries;
    var slots: bitonic::Slots;
    @unroll for (var j = 0u; j < HELD; j++) {
        let at = held_at(j, rank);
        entries[j] = entry_of(group, at.x, at.y);
        slots[j] = slot_of(at.x, at.y);
    }
    bitonic::sort_lines(entries, slots, line_bits(), rank);
}

// Afterwards: the index of the element that has a place in a line's sorted order.
fn index_at(line: u32, place: u32) -> u32 {
    return bitonic::last_word_at(slot_of(line, place));
}

// Afterwards, and once: moves any words that go with the elements at `held_at` to the elements' sorted places.
fn into_order(entries: Entries, rank: u32) -> Entries {
    var own: bitonic::Slots;
    var wanted: bitonic::Slots;
    @unroll for (var j = 0u; j < HELD; j++) {
        let at = held_at(j, rank);
        own[j] = slot_of(at.x, at.y);
        wanted[j] = slot_of(at.x, index_at(at.x, at.y));
    }
    workgroupBarrier();
    return bitonic::deal(entries, own, wanted);
}
