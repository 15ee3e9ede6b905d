// Radix select: finds the keys at up to TARGETS places of a line's sorted order without sorting it, for quantiles and
// top-k. See Alabi, Blanchard, Gordon and Steinbach, "Fast k-selection algorithms for graphics processing units"
// (2012). A round settles one 8-bit digit of each target's key, the most significant first:
//
// 1. Count: read the whole line, and histogram the next digit of the keys that match a target's digits so far.
// 2. Pick: scan the histogram, keep the digit whose bucket holds the target's place, and subtract the bucket's start.
//
// `select_line` runs all the rounds of a line in one workgroup. Longer lines alternate `count_round` and `pick_round`.

import accumulator::{scratch, scratch_word, set_scratch_word};
import grid::pyramid::{line_of, segment_at};
import params::params;
import order_statistics::key::{is_nan_key, key_of, same_key};
import order_statistics::place::{FINDS_TOP, wanted_place};
import order_statistics::state::{KEY_HIGH, KEY_LOW, NANS, NUMBERS, PLACE, TARGETS, TARGET_WORDS, state_of, state_words};
import sizes::{NONE, PACKET, VECTORS, WORKGROUP, beyond, div_ceil};
import source::{Item, Line, has_vectors, load_item, load_packet};
import thread::share::taken_in;
import workgroup::sums::sum_across;
public import entry::main;
public import params::StatisticParams as Params;

// The most targets that this shader takes. `aim` is a target's number, since WGSL reserves the word `target`.
override AIMS: u32;

const DIGITS = 256u;
const STATE_WORDS = KEY_LOW + TARGET_WORDS * TARGETS;

// A histogram (a slot) for each target, in `params.copies` copies to spread contention. Targets with the same digits so
// far share the first one's slot. A digit's `params.cells` counters lie together, slot by slot.
var<workgroup> counters: array<atomic<u32>, DIGITS * TARGETS>;
var<workgroup> state: array<atomic<u32>, STATE_WORDS>;

// Each target's digits from earlier rounds, and the mask of the bits that those cover.
var<private> prefixes: array<vec2<u32>, AIMS>;
var<private> known: vec2<u32>;
// Consecutive hits on one counter are added by a single atomic, so equal keys do not contend.
var<private> pending_cell: u32;
var<private> pending_count: u32;
var<private> nans: u32;

// In round 0 all targets share one slot, which gets all the counters.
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

// Loads the targets' digits and clears the histograms. A barrier must come before it, and it ends with one.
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

// Histograms `count` elements from `first` on, and in round 0 counts the NaNs. It ends with a barrier.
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

// Gives each target its next digit. An invocation takes OWN consecutive buckets. It ends with a barrier.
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
        // Only now is the count of non-NaN elements known, on which the wanted place depends.
        if round == 0u {
            let numbers = sums.total - atomicLoad(&state[NANS]);
            place = wanted_place(aim, numbers);
            atomicStore(&state[NUMBERS], numbers);
        }
        // Only one invocation gets `place < own`: for later ones it wraps, and for earlier ones it stays too large.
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

// A workgroup for each line.
fn select_line(group: u32, rank: u32, lanes: u32) {
    load_state(group, 0u, rank);
    for (var round = 0u; round < params.rounds; round++) {
        begin_round(round, rank);
        count_span(line_of(segment_at(group)), 0u, params.axis.length, round, rank);
        pick_digits(round, rank);
    }
    store_state(group, rank);
}

// A workgroup for each span of `params.share` elements of a line. It adds its histograms to the line's global ones.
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

// A workgroup for each line. It takes the global histograms, and leaves them cleared for the next round.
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
