// Finds the keys at some places of a line's sorted order, a digit a round: count the next digit of the keys that
// begin as a target's does, and keep the digit within whose count its place falls.

import accumulator::{scratch, scratch_word, set_scratch_word};
import grid::pyramid::{line_of, segment_at};
import params::params;
import ranks::key::{is_nan_key, key_of, same_key};
import ranks::place::{FINDS_TOP, wanted_place};
import ranks::state::{KEY_HIGH, KEY_LOW, NANS, NUMBERS, PLACE, TARGETS, TARGET_WORDS, state_of, state_words};
import sizes::{NONE, PACKET, VECTORS, WORKGROUP, beyond, div_ceil};
import source::{Item, Line, has_vectors, load_item, load_packet};
import thread::share::taken_in;
import workgroup::sums::sum_across;
public import entry::main;
public import params::RankParams as Params;

// The most targets that this shader takes.
override AIMS: u32;

const DIGITS = 256u;
const STATE_WORDS = KEY_LOW + TARGET_WORDS * TARGETS;

// Each digit has `params.cells` counters. Targets that begin alike share a slot of them, and a slot's counters are
// copies over which the invocations spread.
var<workgroup> counters: array<atomic<u32>, DIGITS * TARGETS>;
var<workgroup> state: array<atomic<u32>, STATE_WORDS>;

// The digits that earlier rounds found, and the bits that those take.
var<private> prefixes: array<vec2<u32>, AIMS>;
var<private> known: vec2<u32>;
// A run of elements with one counter costs a single atomic, so equal keys do not queue.
var<private> pending_cell: u32;
var<private> pending_count: u32;
var<private> nans: u32;

// The first round has one slot.
fn copies_in(round: u32) -> u32 {
    return select(params.copies, params.cells, round == 0u);
}

fn shift_of(round: u32) -> u32 {
    return 24u - 8u * (round % 4u);
}

// The first target whose digits so far are those of `key`.
fn slot_of(key: vec2<u32>) -> u32 {
    var slot = NONE;
    @unroll for (var done = 0u; done < AIMS; done++) {
        let aim = AIMS - 1u - done;
        slot = select(slot, aim, same_key(key & known, prefixes[aim]) & (aim < params.targets));
    }
    return slot;
}

fn key_so_far(aim: u32) -> vec2<u32> {
    return vec2(atomicLoad(&state[aim * TARGET_WORDS + KEY_LOW]), atomicLoad(&state[aim * TARGET_WORDS + KEY_HIGH]));
}

// A barrier must come before it, and it ends with one.
fn begin_round(round: u32, rank: u32) {
    let partly = 0xffffff00u << shift_of(round);
    known = select(vec2(0u, partly), vec2(partly, NONE), round >= 4u);
    @unroll for (var aim = 0u; aim < AIMS; aim++) {
        prefixes[aim] = key_so_far(aim) & known;
    }
    for (var first = 0u; first < DIGITS * params.cells; first += WORKGROUP) {
        atomicStore(&counters[first + rank], 0u);
    }
    workgroupBarrier();
}

fn settle() {
    if pending_cell != NONE {
        atomicAdd(&counters[pending_cell], pending_count);
    }
}

fn count_item(item: Item, round: u32, rank: u32) {
    let key = key_of(item);
    let slot = slot_of(key);
    let digit = (select(key.y, key.x, round >= 4u) >> shift_of(round)) % DIGITS;
    let own = digit * params.cells + slot * copies_in(round) + (rank & (copies_in(round) - 1u));
    let cell = select(own, NONE, slot == NONE);
    if cell != pending_cell {
        settle();
        pending_cell = cell;
        pending_count = 0u;
    }
    pending_count++;
    @if(!FINDS_TOP) nans += u32(is_nan_key(key));
}

// It ends with a barrier.
fn count_span(line: Line, first: u32, count: u32, round: u32, rank: u32) {
    pending_cell = NONE;
    nans = 0u;
    let whole_turns = select(0u, count / (PACKET * WORKGROUP), has_vectors());
    @if(VECTORS) for (var turn = 0u; turn < whole_turns; turn++) {
        let items = load_packet(line, first + taken_in(turn, whole_turns, rank) * PACKET);
        @unroll for (var e = 0u; e < PACKET; e++) {
            count_item(items[e], round, rank);
        }
    }
    let done = whole_turns * PACKET * WORKGROUP;
    let turns = div_ceil(count - done, WORKGROUP);
    for (var turn = 0u; turn < turns; turn++) {
        let i = done + taken_in(turn, turns, rank);
        if i < count {
            count_item(load_item(line, first + i), round, rank);
        }
    }
    settle();
    if round == 0u && nans != 0u {
        atomicAdd(&state[NANS], nans);
    }
    workgroupBarrier();
}

fn count_of(digit: u32, slot: u32, round: u32) -> u32 {
    var total = 0u;
    for (var copy = 0u; copy < copies_in(round); copy++) {
        total += atomicLoad(&counters[digit * params.cells + slot * copies_in(round) + copy]);
    }
    return total;
}

// Gives each target its next digit. It ends with a barrier.
fn pick_digits(round: u32, rank: u32) {
    const OWN = DIGITS / WORKGROUP;
    for (var aim = 0u; aim < params.targets; aim++) {
        let first = aim * TARGET_WORDS;
        let key = key_so_far(aim) & known;
        var place = atomicLoad(&state[first + PLACE]);
        let slot = slot_of(key);
        var own = 0u;
        for (var j = 0u; j < OWN; j++) {
            own += count_of(rank * OWN + j, slot, round);
        }
        let sums = sum_across(own, rank);
        if round == 0u {
            let numbers = sums.total - atomicLoad(&state[NANS]);
            place = wanted_place(aim, numbers);
            atomicStore(&state[NUMBERS], numbers);
        }
        // It wraps for the invocations past the one that holds the place, and stays too large for those before it.
        place -= sums.before;
        var digit = rank * OWN;
        let holds = place < own;
        for (var j = 1u; j < OWN; j++) {
            let count = count_of(digit, slot, round);
            digit += u32(place >= count);
            place -= select(0u, count, place >= count);
        }
        if holds {
            let placed = digit << shift_of(round);
            atomicStore(&state[first + KEY_LOW], key.x | select(0u, placed, round >= 4u));
            atomicStore(&state[first + KEY_HIGH], key.y | select(placed, 0u, round >= 4u));
            atomicStore(&state[first + PLACE], place);
        }
        workgroupBarrier();
    }
}

// The first `stored` words come from the scratch buffer, and the others are 0. It ends with a barrier.
fn load_state(line: u32, stored: u32, rank: u32) {
    for (var first = 0u; first < STATE_WORDS; first += WORKGROUP) {
        var word = 0u;
        if first + rank < stored {
            word = scratch_word(state_of(line) + first + rank);
        }
        if first + rank < STATE_WORDS {
            atomicStore(&state[first + rank], word);
        }
    }
    workgroupBarrier();
}

fn store_state(line: u32, rank: u32) {
    for (var word = rank; word < state_words(); word += WORKGROUP) {
        set_scratch_word(state_of(line) + word, atomicLoad(&state[word]));
    }
}

// All the rounds of a line that is one workgroup's.
fn select_line(group: u32, rank: u32, lanes: u32) {
    load_state(group, 0u, rank);
    for (var round = 0u; round < params.rounds; round++) {
        begin_round(round, rank);
        count_span(line_of(segment_at(group)), 0u, params.axis.length, round, rank);
        pick_digits(round, rank);
    }
    store_state(group, rank);
}

// A longer line takes two dispatches a round. The first adds each span's counts to the line's, which were cleared.
fn count_round(group: u32, rank: u32, lanes: u32) {
    let line = group % params.lines;
    let first = (params.first_span + group / params.lines) * params.share;
    load_state(line, select(state_words(), 0u, params.round == 0u), rank);
    begin_round(params.round, rank);
    let count = min(beyond(params.axis.length, first), params.share);
    count_span(line_of(segment_at(line)), first, count, params.round, rank);
    for (var cell = rank; cell < DIGITS * slots_in(params.round); cell += WORKGROUP) {
        let total = count_of(cell % DIGITS, cell / DIGITS, params.round);
        if total != 0u {
            atomicAdd(&scratch[state_of(line) + state_words() + cell], total);
        }
    }
    if rank == 0u && params.round == 0u {
        atomicAdd(&scratch[state_of(line) + NANS], atomicLoad(&state[NANS]));
    }
}

fn slots_in(round: u32) -> u32 {
    return select(params.targets, 1u, round == 0u);
}

// The second takes a workgroup a line, and clears the counts again.
fn pick_round(group: u32, rank: u32, lanes: u32) {
    load_state(group, state_words(), rank);
    begin_round(params.round, rank);
    for (var first = 0u; first < DIGITS * slots_in(params.round); first += WORKGROUP) {
        let cell = first + rank;
        let total = atomicExchange(&scratch[state_of(group) + state_words() + cell], 0u);
        atomicStore(&counters[cell % DIGITS * params.cells + cell / DIGITS * copies_in(params.round)], total);
    }
    workgroupBarrier();
    pick_digits(params.round, rank);
    store_state(group, rank);
}
