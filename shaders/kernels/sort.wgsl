// A stable radix sort from the lowest digit up, at one read and one write of the keys for each digit of up to 8 bits. It
// is Onesweep (Adinets and Merrill, 2022), but needs no promise of progress between workgroups.
//
// 1. `count_digits` counts the digits of all passes in one read.
// 2. In each pass, `scatter` ranks a tile's keys (workgroup/digit_ranks.wgsl) and finds its offsets by look-back
//    (grid/digit_offsets.wgsl). It stores the keys in sorted order from workgroup memory, so the stores are coalesced.

import accumulator::scratch;
import grid::digit_offsets::{COUNTED, by_digit, offsets_of, publish_digits};
import grid::publish::draw_ticket;
import helpers::wr_zero;
import keys::pass::{
    DIGITS, Key, LONG_KEYS, NO_PAYLOAD, POSITIONS, bits_from, digit_of, four_keys, is_kept, key_at, key_word, ordered,
    payload_at, store_key,
};
import params::params;
import sink::{output, second_output};
import sizes::{LEAVES, NONE, TILE, WORKGROUP, beyond, div_ceil};
import workgroup::digit_ranks::{
    ABSENT, DIGIT_SHIFT, Marks, OWN_DIGITS, PLACE, digit_in, index_of, own_counts, rank_in_teams, stage, starts_of,
    with_places,
};
public import entry::main;
public import params::SortParams as Params;

const MOST_PASSES = select(4u, 8u, LONG_KEYS);

var<workgroup> totals: array<atomic<u32>, MOST_PASSES * DIGITS>;

// Consecutive keys with one digit are added by a single atomic, so equal and sorted keys do not contend.
var<private> pending_digits: array<u32, MOST_PASSES>;
var<private> pending_counts: array<u32, MOST_PASSES>;

fn count(key: Key) {
    let number = ordered(key);
    @unroll for (var p = 0u; p < MOST_PASSES; p++) {
        if p < params.sweep.passes {
            let shift = params.shift + p * params.sweep.digit_bits;
            let mask = (1u << min(params.sweep.digit_bits, beyond(params.sweep.end_bit, shift))) - 1u;
            let digit = bits_from(number, shift) & mask;
            if digit != pending_digits[p] {
                atomicAdd(&totals[p * DIGITS + pending_digits[p]], pending_counts[p]);
                pending_counts[p] = 0u;
            }
            pending_digits[p] = digit;
            pending_counts[p] += u32(is_kept(key));
        }
    }
}

// A workgroup takes `params.sweep.share` tiles, and clears their words for the first pass.
fn count_digits(group: u32, rank: u32, lanes: u32) {
    for (var first = 0u; first < MOST_PASSES * DIGITS; first += WORKGROUP) {
        atomicStore(&totals[first + rank], 0u);
    }
    workgroupBarrier();
    let first_tile = group * params.sweep.share;
    let first = first_tile * TILE;
    let length = min(params.count - first, params.sweep.share * TILE);
    var done = 0u;
    for (; params.input.has_vectors != 0u && done + 4u * WORKGROUP <= length; done += 4u * WORKGROUP) {
        let keys = four_keys(first + done + 4u * rank);
        @unroll for (var j = 0u; j < 4u; j++) {
            count(keys[j]);
        }
    }
    for (; done < length; done += WORKGROUP) {
        if done + rank < length {
            count(key_at(first + done + rank));
        }
    }
    @unroll for (var p = 0u; p < MOST_PASSES; p++) {
        if pending_counts[p] != 0u {
            atomicAdd(&totals[p * DIGITS + pending_digits[p]], pending_counts[p]);
        }
    }
    workgroupBarrier();
    for (var word = rank; word < params.sweep.passes * DIGITS; word += WORKGROUP) {
        let total = atomicLoad(&totals[word]);
        if total != 0u {
            atomicAdd(&scratch[params.sweep.totals + word], total);
        }
    }
    for (var word = rank; word < div_ceil(length, TILE) * DIGITS; word += WORKGROUP) {
        atomicStore(&scratch[params.sweep.reports + first_tile * DIGITS + word], 0u);
    }
}

// Puts one word of each key at the key's place in the sorted tile. A barrier must follow.
fn stage_words(marks: Marks, words: Marks) {
    @unroll for (var row = 0u; row < LEAVES; row++) {
        if marks[row] < ABSENT {
            atomicStore(&stage[marks[row] & PLACE], words[row]);
        }
    }
}

// What `move_words` moves. `scatter` stores keys of one word itself.
const LOW_WORD = 0u;
const HIGH_WORD = 1u;
const PAYLOAD = 2u;

fn word_of(which: u32, i: u32) -> u32 {
    @if(LONG_KEYS) if which != PAYLOAD {
        return key_word(i, which);
    }
    if params.payload == POSITIONS {
        return i;
    }
    return payload_at(i);
}

fn store_word(which: u32, place: u32, word: u32) {
    @if(LONG_KEYS) if which != PAYLOAD {
        output[params.keys_word + 2u * place + which] = word;
        return;
    }
    second_output[params.payload_word + place] = word;
}

struct Moving {
    // The tile's first key, the index of its last, and how many it keeps.
    first: u32,
    last: u32,
    kept: u32,
    // The places of an invocation's keys in the sorted tile, and those in the output of the ones that it stores.
    marks: Marks,
    places: Marks,
}

fn move_words(which: u32, tile: Moving, rank: u32, lanes: u32) {
    // The zero has the indices and addresses worked out again. Kept from the keys' move, each would take a register.
    let zero = wr_zero * (which + 1u);
    let own = rank ^ zero;
    var words: Marks;
    var marks: Marks;
    @unroll for (var row = 0u; row < LEAVES; row++) {
        marks[row] = tile.marks[row] ^ zero;
        words[row] = word_of(which, tile.first + min(index_of(row, own, lanes), tile.last));
    }
    workgroupBarrier();
    stage_words(marks, words);
    workgroupBarrier();
    @unroll for (var row = 0u; row < LEAVES; row++) {
        if row * WORKGROUP + own < tile.kept {
            store_word(which, tile.places[row], atomicLoad(&stage[row * WORKGROUP + own]));
        }
    }
}

fn scatter(group: u32, rank: u32, lanes: u32) {
    // Workgroups start in any order, so a tile's number is a ticket: then every earlier tile has at least begun.
    let tile = draw_ticket(rank);
    let first = tile * TILE;
    let last = min(params.count - first, TILE) - 1u;
    // Long keys are read again when they move. Their digits stand in for them until then.
    var words: Marks;
    var marks: Marks;
    @unroll for (var row = 0u; row < LEAVES; row++) {
        let i = index_of(row, rank, lanes);
        let key = key_at(first + min(i, last));
        marks[row] = select(ABSENT, digit_of(key) << DIGIT_SHIFT, i <= last && is_kept(key));
        @if(!LONG_KEYS) words[row] = key;
    }
    marks = rank_in_teams(marks, rank, lanes);
    let counts = own_counts(rank, lanes);
    publish_digits(tile, COUNTED, counts, rank);
    let starts = starts_of(counts, rank);
    marks = with_places(marks, starts.own, rank, lanes);
    @if(LONG_KEYS) @unroll for (var row = 0u; row < LEAVES; row++) {
        words[row] = digit_in(marks[row]);
    }
    stage_words(marks, words);

    let offsets = offsets_of(tile, counts, rank);
    @unroll for (var j = 0u; j < OWN_DIGITS; j++) {
        let digit = rank * OWN_DIGITS + j;
        atomicStore(&by_digit[digit], offsets[j] - starts.own[j]);
        if params.sweep.next_reports != NONE {
            atomicStore(&scratch[params.sweep.next_reports + tile * DIGITS + digit], 0u);
        }
    }
    workgroupBarrier();

    // Where the sorted tile's keys go.
    var places: Marks;
    @unroll for (var row = 0u; row < LEAVES; row++) {
        let i = row * WORKGROUP + rank;
        if i < starts.total {
            let word = atomicLoad(&stage[i]);
            @if(LONG_KEYS) places[row] = atomicLoad(&by_digit[word]) + i;
            @else {
                places[row] = atomicLoad(&by_digit[digit_of(word)]) + i;
                if params.writes_keys != 0u {
                    store_key(places[row], word);
                }
            }
        }
    }
    @if(LONG_KEYS) if params.writes_keys != 0u {
        move_words(LOW_WORD, Moving(first, last, starts.total, marks, places), rank, lanes);
        move_words(HIGH_WORD, Moving(first, last, starts.total, marks, places), rank, lanes);
    }
    if params.payload != NO_PAYLOAD {
        move_words(PAYLOAD, Moving(first, last, starts.total, marks, places), rank, lanes);
    }
}
