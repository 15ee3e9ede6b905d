// Radix select: finds the keys at up to TARGETS places of a line's sorted order without sorting it, for quantiles and
// top-k. See Alabi, Blanchard, Gordon and Steinbach, "Fast k-selection algorithms for graphics processing units"
// (2012). A round settles one digit of each target's key, of up to 12 bits, the most significant first:
//
// 1. Count: histogram the next digit of the keys that match a target's digits so far. If those are few, keep them apart
//    (order_statistics/spans.wgsl), so that most lines are read only twice.
// 2. Pick: scan the histogram, keep the digit whose bucket holds the target's place, and subtract the bucket's start.
//
// `select_line` runs all the rounds of a line in one workgroup. Longer lines take a `count_round` for each. A top-k's
// next dispatch then begins with the pick, and quantiles, which have more to pick, take a `pick_round`.

import accumulator::{scratch, set_scratch_word};
import order_statistics::key::{is_nan_key, key_less, key_of};
import order_statistics::place::FINDS_TOP;
import order_statistics::round::{
    COUNTER_WORDS, add_to_cell, catch_up, cell_of, cells_in, counters, digit_of, enter_round, key_so_far, known,
    load_state, own_count, pick_digits, prefixes, slot_of, state, store_state,
};
import order_statistics::spans::{KEPT_NONE, READS_INPUT, Span, held_by, held_word, keep, span_of, walk_span};
import order_statistics::state::{MATCHES, NANS, TARGET_WORDS, state_of, state_words, word_in};
import params::params;
import sizes::{NONE, WORKGROUP};
import source::Item;
import thread::share::STRIPED;
public import entry::main;
public import params::StatisticParams as Params;

// Consecutive hits on one counter are added by a single atomic, so equal keys do not contend.
var<private> pending_cell: u32;
var<private> pending_count: u32;
var<private> nans: u32;
// Whether the invocation keeps elements apart. It stops when it finds no room.
var<private> keeps: bool;
var<workgroup> kept: atomic<u32>;

fn settle() {
    if pending_cell != NONE {
        add_to_cell(pending_cell, pending_count);
    }
}

fn take(span: Span, item: Item, position: u32) {
    let key = key_of(item);
    let slot = slot_of(key);
    var cell = NONE;
    if slot != NONE {
        cell = cell_of(slot, digit_of(key));
        @if(!FINDS_TOP) nans += u32(is_nan_key(key));
    }
    if cell != pending_cell {
        settle();
        pending_cell = cell;
        pending_count = 0u;
    }
    pending_count++;
    // A top-k also needs what beats its target. A software adapter keeps nothing: it would run this for every element.
    @if(STRIPED) if keeps && (slot != NONE || (FINDS_TOP && key_less(key, prefixes[0]))) {
        let place = atomicAdd(&kept, 1u);
        keeps = place < params.room;
        if keeps {
            keep(span, place, item, position);
        }
    }
}

// Whether so few of the line are left in the running that an average span has room for its own. Equal keys then never
// pay for a try.
fn are_few_left() -> bool {
    var left = select(0u, params.k, FINDS_TOP) / 2u;
    for (var aim = 0u; aim < params.targets; aim++) {
        left += select(0u, atomicLoad(&state[aim * TARGET_WORDS + MATCHES]) / 2u, slot_of(key_so_far(aim) & known) == aim);
    }
    return left <= params.axis.length / 20u;
}

// Histograms a span, and in round 0 counts its NaNs. Returns what it then holds, which is uniform. A barrier must come
// before it.
fn count_span(span: Span, held: u32, round: u32, rank: u32) -> u32 {
    enter_round(round);
    for (var first = 0u; first < min(cells_in(round), COUNTER_WORDS); first += WORKGROUP) {
        atomicStore(&counters[first + rank], 0u);
    }
    // Nothing reads what quantiles keep in their last round.
    let may_keep = held == READS_INPUT && round > 0u && (FINDS_TOP || round + 1u < params.rounds) && params.room != 0u;
    keeps = may_keep && are_few_left();
    if rank == 0u {
        atomicStore(&kept, select(params.room + 1u, 0u, keeps));
    }
    workgroupBarrier();
    pending_cell = NONE;
    nans = 0u;
    walk_span(span, held, rank);
    settle();
    if round == 0u && nans != 0u {
        atomicAdd(&state[NANS], nans);
    }
    let count = workgroupUniformLoad(&kept);
    let now_held = select(held, count + 1u, count <= params.room);
    if rank == 0u && may_keep {
        set_scratch_word(held_word(span), now_held);
    }
    return now_held;
}

// A workgroup for each line.
fn select_line(group: u32, rank: u32, lanes: u32) {
    load_state(group, 0u, rank);
    var held = READS_INPUT;
    for (var round = 0u; round < params.rounds; round++) {
        held = count_span(span_of(group), held, round, rank);
        pick_digits(group, round, rank);
        storageBarrier();
    }
    store_state(group, rank);
}

// A workgroup for each span of `params.share` elements of a line. It adds its histograms to the line's.
fn count_round(group: u32, rank: u32, lanes: u32) {
    let span = span_of(group);
    let held = held_by(span, rank);
    if held == KEPT_NONE && span.number != 0u {
        return;
    }
    catch_up(span.line, span.number, rank);
    count_span(span, held, params.round, rank);
    for (var cell = rank; cell < cells_in(params.round); cell += WORKGROUP) {
        let total = own_count(cell);
        if total != 0u {
            atomicAdd(&scratch[word_in(span.line, params.counts) + cell], total);
        }
    }
    @if(!FINDS_TOP) if rank == 0u && params.round == 0u {
        atomicAdd(&scratch[state_of(span.line) + NANS], atomicLoad(&state[NANS]));
    }
}

// A workgroup for each line. It leaves the histograms cleared for the next round.
fn pick_round(group: u32, rank: u32, lanes: u32) {
    load_state(group, state_words(), rank);
    pick_digits(group, params.round, rank);
    storageBarrier();
    store_state(group, rank);
    for (var cell = rank; cell < cells_in(params.round); cell += WORKGROUP) {
        set_scratch_word(word_in(group, params.picked_counts) + cell, 0u);
    }
}
