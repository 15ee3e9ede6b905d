// One round of the radix select (kernels/radix_select.wgsl): its digit, its histograms, and the pick that ends it.

import accumulator::{scratch_word, set_scratch_word};
import order_statistics::key::{LONG_KEYS, same_key};
import order_statistics::place::wanted_place;
import order_statistics::state::{
    KEY_HIGH, KEY_LOW, MATCHES, NANS, NUMBERS, PLACE, TARGETS, TARGET_WORDS, state_of, state_words, word_in,
};
import params::params;
import sizes::{NONE, WORKGROUP, beyond};
import thread::share::STRIPED;
import workgroup::sums::sum_across;

// The most targets that this shader takes. `aim` is a target's number, since WGSL reserves the word `target`.
override AIMS: u32;
// Whether a pick reads the workgroup's own histograms, and not those that a line's workgroups share.
override PICKS_OWN: bool = false;

const STATE_WORDS = KEY_LOW + TARGET_WORDS * TARGETS;

var<workgroup> state: array<atomic<u32>, STATE_WORDS>;

// A histogram (a slot) for each target. Targets with the same digits so far share the first one's. A word holds two
// counters of 16 bits, which is enough for a span.
const COUNTER_WORDS = 2048u;

var<workgroup> counters: array<atomic<u32>, COUNTER_WORDS>;

// The bits of a key that earlier rounds have settled: their number, their mask, and each target's. The digit follows them.
var<private> known_bits: u32;
var<private> known: vec2<u32>;
var<private> prefixes: array<vec2<u32>, AIMS>;
var<private> digit_bits: u32;

fn bits_before(round: u32) -> u32 {
    return select(min(params.digits.first + (round - 1u) * params.digits.later, params.digits.all), 0u, round == 0u);
}

fn top_bits(count: u32) -> u32 {
    return select(NONE << ((32u - count) % 32u), 0u, count == 0u);
}

fn key_so_far(aim: u32) -> vec2<u32> {
    return vec2(atomicLoad(&state[aim * TARGET_WORDS + KEY_LOW]), atomicLoad(&state[aim * TARGET_WORDS + KEY_HIGH]));
}

// A barrier must lie between this and any write of `state`.
fn enter_round(round: u32) {
    known_bits = bits_before(round);
    digit_bits = bits_before(round + 1u) - known_bits;
    known = vec2(top_bits(beyond(known_bits, 32u)), top_bits(min(known_bits, 32u)));
    @unroll for (var aim = 0u; aim < AIMS; aim++) {
        prefixes[aim] = key_so_far(aim) & known;
    }
}

// The cells of all histograms of a round. It is uniform.
fn cells_in(round: u32) -> u32 {
    return select(params.targets, 1u, round == 0u) << (bits_before(round + 1u) - bits_before(round));
}

fn digit_of(key: vec2<u32>) -> u32 {
    let by = known_bits % 32u;
    @if(LONG_KEYS) let rest = select((key.y << by) | ((key.x >> 1u) >> (31u - by)), key.x << by, known_bits >= 32u);
    @else let rest = key.y << by;
    return rest >> (32u - digit_bits);
}

// The key that has only this digit.
fn key_with(digit: u32) -> vec2<u32> {
    let by = known_bits % 32u;
    let top = digit << (32u - digit_bits);
    return select(vec2((top << 1u) << (31u - by), top >> by), vec2(top >> by, 0u), known_bits >= 32u);
}

fn with_slot(slot: u32, aim: u32, key: vec2<u32>, prefix: vec2<u32>) -> u32 {
    return select(slot, aim, same_key(key & known, prefix) & (aim < params.targets));
}

// The first target whose digits so far are those of `key`.
fn slot_of(key: vec2<u32>) -> u32 {
    var slot = NONE;
    @if(AIMS > 2u) if params.targets > 2u {
        @unroll for (var done = 0u; done < AIMS - 2u; done++) {
            slot = with_slot(slot, AIMS - 1u - done, key, prefixes[AIMS - 1u - done]);
        }
    }
    @if(AIMS > 1u) slot = with_slot(slot, 1u, key, prefixes[1]);
    return with_slot(slot, 0u, key, prefixes[0]);
}

// In a pick an invocation takes 2^this consecutive digits.
fn own_bits() -> u32 {
    return beyond(digit_bits, firstLeadingBit(WORKGROUP));
}

// On a GPU those lie WORKGROUP cells apart, so that its reads are coalesced.
fn cell_of(slot: u32, digit: u32) -> u32 {
    @if(!STRIPED) return (slot << digit_bits) + digit;
    @else return (slot << digit_bits) + (digit & ((1u << own_bits()) - 1u)) * WORKGROUP + (digit >> own_bits());
}

fn add_to_cell(cell: u32, count: u32) {
    atomicAdd(&counters[cell % COUNTER_WORDS], count << (cell / COUNTER_WORDS * 16u));
}

fn own_count(cell: u32) -> u32 {
    return (atomicLoad(&counters[cell % COUNTER_WORDS]) >> (cell / COUNTER_WORDS * 16u)) & 0xffffu;
}

fn count_of(line: u32, slot: u32, digit: u32) -> u32 {
    if (digit >> digit_bits) != 0u {
        return 0u;
    }
    @if(PICKS_OWN) return own_count(cell_of(slot, digit));
    @else return scratch_word(word_in(line, params.picked_counts) + cell_of(slot, digit));
}

// Gives each target its digit of `round`. A barrier must come before it, and it ends with one.
fn pick_digits(line: u32, round: u32, rank: u32) {
    enter_round(round);
    let own_digits = 1u << beyond(bits_before(round + 1u) - bits_before(round), firstLeadingBit(WORKGROUP));
    for (var aim = 0u; aim < params.targets; aim++) {
        let first = aim * TARGET_WORDS;
        let key = key_so_far(aim) & known;
        var place = atomicLoad(&state[first + PLACE]);
        let slot = slot_of(key);
        var own = 0u;
        for (var j = 0u; j < own_digits; j++) {
            own += count_of(line, slot, rank * own_digits + j);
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
        if place < own {
            var digit = rank * own_digits;
            var count = count_of(line, slot, digit);
            while place >= count {
                place -= count;
                digit++;
                count = count_of(line, slot, digit);
            }
            let longer = key | key_with(digit);
            atomicStore(&state[first + KEY_LOW], longer.x);
            atomicStore(&state[first + KEY_HIGH], longer.y);
            atomicStore(&state[first + PLACE], place);
            atomicStore(&state[first + MATCHES], count);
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
    if rank < state_words() {
        for (var word = rank; word < state_words(); word += WORKGROUP) {
            set_scratch_word(word_in(line, params.next_state) + word, atomicLoad(&state[word]));
        }
    }
}

// The state after the round before `params.round`. Unless a dispatch of its own has picked that, each workgroup does,
// and that of a line's first span stores the state anew.
fn catch_up(line: u32, span: u32, rank: u32) {
    load_state(line, select(state_words(), 0u, params.round == 0u), rank);
    @if(AIMS == 1u) if params.round > 0u {
        pick_digits(line, params.round - 1u, rank);
        if span == 0u {
            store_state(line, rank);
        }
    }
}
