// Quantiles and top-k of short lines, `params.share` lines to a workgroup, in one read.
//
// 1. The lines' keys are loaded into workgroup memory.
// 2. Each element's place in sorted order is found by counting the elements of its line that precede it. That takes
//    length^2 comparisons a line, and is stable, since ties go by position.
// 3. `find_targets` leaves the keys that quantiles.wgsl needs, or `take_best` writes the first k.

import accumulator::set_scratch_word;
import grid::pyramid::{line_of, segment_at};
import params::params;
import order_statistics::best::{candidate_positions, write_best};
import order_statistics::key::{LONG_KEYS, is_nan_key, key_less, key_of, same_key};
import order_statistics::place::wanted_place;
import order_statistics::state::{KEY_HIGH, KEY_LOW, NANS, NUMBERS, TARGET_WORDS, state_of};
import sizes::{NONE, WORKGROUP};
import source::load_item;
public import entry::main;
public import params::StatisticParams as Params;

// The most elements that a workgroup holds.
override STAGED: u32;

var<workgroup> keys: array<u32, select(1u, 2u, LONG_KEYS) * STAGED>;
// Each line's positions, in sorted order.
var<workgroup> sorted: array<u32, STAGED>;

// The odd stride between lines avoids bank conflicts.
fn slot_of(line: u32, i: u32) -> u32 {
    return line * (params.axis.length | 1u) + i;
}

fn key_in(slot: u32) -> vec2<u32> {
    @if(LONG_KEYS) return vec2(keys[STAGED + slot], keys[slot]);
    @else return vec2(0u, keys[slot]);
}

// Splits `item` into a line and a position, going across the lines if they are columns, so that access is coalesced.
fn line_and_place(item: u32, lines: u32, length: u32) -> vec2<u32> {
    return select(vec2(item / length, item % length), vec2(item % lines, item / lines), params.axis.width > 1u);
}

// Fills `sorted`, and returns the workgroup's number of lines. FXC needs uniform trip counts before a barrier.
fn sort_lines(group: u32, rank: u32) -> u32 {
    let lines = min(params.lines - group * params.share, params.share);
    let length = params.axis.length;
    for (var first = 0u; first < lines * length; first += WORKGROUP) {
        let at = line_and_place(first + rank, lines, length);
        if first + rank < lines * length {
            let key = key_of(load_item(line_of(segment_at(group * params.share + at.x)), at.y));
            keys[slot_of(at.x, at.y)] = key.y;
            @if(LONG_KEYS) keys[STAGED + slot_of(at.x, at.y)] = key.x;
        }
    }
    workgroupBarrier();
    for (var first = 0u; first < lines * length; first += WORKGROUP) {
        let line = min((first + rank) / length, lines - 1u);
        let position = (first + rank) % length;
        let key = key_in(slot_of(line, position));
        var place = 0u;
        for (var i = 0u; i < length; i++) {
            let other = key_in(slot_of(line, i));
            place += u32(key_less(other, key) | (same_key(other, key) & (i < position)));
        }
        if first + rank < lines * length {
            sorted[slot_of(line, place)] = position;
        }
    }
    workgroupBarrier();
    return lines;
}

fn key_at_place(line: u32, place: u32) -> vec2<u32> {
    return key_in(slot_of(line, sorted[slot_of(line, place)]));
}

// Leaves each line's state as the radix select would. NaNs sort last.
fn find_targets(group: u32, rank: u32, lanes: u32) {
    let lines = sort_lines(group, rank);
    for (var item = rank; item < lines * params.targets; item += WORKGROUP) {
        let line = item / params.targets;
        let aim = item % params.targets;
        var numbers = params.axis.length;
        while numbers > 0u && is_nan_key(key_at_place(line, numbers - 1u)) {
            numbers--;
        }
        let state = state_of(group * params.share + line);
        if aim == 0u {
            set_scratch_word(state + NANS, params.axis.length - numbers);
            set_scratch_word(state + NUMBERS, numbers);
        }
        if numbers > 0u {
            let key = key_at_place(line, wanted_place(aim, numbers));
            set_scratch_word(state + aim * TARGET_WORDS + KEY_LOW, key.x);
            set_scratch_word(state + aim * TARGET_WORDS + KEY_HIGH, key.y);
        }
    }
}

// The lines are the input's, or the candidates that top.wgsl collected from longer ones.
fn take_best(group: u32, rank: u32, lanes: u32) {
    let lines = sort_lines(group, rank);
    let taken = min(params.k, params.axis.length);
    for (var item = rank; item < lines * taken; item += WORKGROUP) {
        let at = line_and_place(item, lines, taken);
        let line = segment_at(group * params.share + at.x);
        let i = sorted[slot_of(at.x, at.y)];
        var position = i;
        if params.candidates != NONE {
            position = candidate_positions[line.number * params.candidates + i];
        }
        write_best(line, at.y, load_item(line_of(line), i), position);
    }
}
