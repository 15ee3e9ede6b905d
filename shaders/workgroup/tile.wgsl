// A workgroup reduces one tile. Each invocation reduces leaves (LEAF elements each) in registers, and then the
// workgroup joins their totals. The forms differ in how they get coalesced loads and still join neighbours pairwise, in
// order (the carry tree). Only the order-free form and the ladder's later rungs reorder.

import accumulator::pick;
import operator::{Acc, combine, drain, identity};
import params::params;
import sizes::{
    ACC_WORDS, BY_SHUFFLES, BY_TEAM, LEAF, LEAVES, NONE, ORDER_FREE, PACKET, RUNG, TILE, WORKGROUP, beyond, div_ceil,
};
import source::{Line, has_vectors, input_line, load_lifted, reach, skip};
import thread::reduce::{
    ABSORBING, ONE_LOOP, absorb_any, absorb_vectors, leaf_count, leaf_offset, total_by_vectors, total_by_words, walk,
};
@with(N = LEAVES) import thread::tree as row_tree;
import workgroup::fold::{deposit, fold, reduce_lanes, reduce_workgroup};
@if(RUNG > 0u) import workgroup::ladder;
import workgroup::lanes::shuffle;

// The total of one tile of this dispatch's input, right in rank 0.
fn tile_total(tile: u32, rank: u32, lanes: u32) -> Acc {
    let first = tile * TILE;
    let line = skip(input_line(), first);
    let count = min(beyond(params.count, first), TILE);
    @if(RUNG > 0u) return ladder::reduce_tile(line, count, rank, lanes);
    // On hardware: with subgroups, without them, and for an operator that is exact and commutes.
    @elif(BY_SHUFFLES) return reduce_by_shuffles(line, count, rank, lanes);
    @elif(BY_TEAM) return reduce_by_team(line, count, rank, WORKGROUP, LEAVES);
    @elif(ORDER_FREE) return reduce_in_any_order(line, count, rank, lanes);
    // Software adapters, wide accumulators and partials want few barriers and long runs.
    @else return reduce_workgroup(walk_own_run(line, count, rank), runs(count), rank, lanes);
}

// The log2 of the shortest power-of-two run, of at least a leaf, with which the workgroup covers `count` elements.
fn run_shift(count: u32) -> u32 {
    return 32u - countLeadingZeros(max(div_ceil(count, WORKGROUP), LEAF) - 1u);
}

fn runs(count: u32) -> u32 {
    let shift = run_shift(count);
    return (count + (1u << shift) - 1u) >> shift;
}

fn walk_own_run(line: Line, count: u32, rank: u32) -> Acc {
    let shift = run_shift(count);
    let first = rank << shift;
    return walk(skip(line, first), min(beyond(count, first), 1u << shift));
}

// The same with no loop, whose stack of heavy accumulators would take more registers than all the rest of a kernel.
fn gather_own_run(line: Line, count: u32, rank: u32) -> Acc {
    let shift = run_shift(count);
    let first = rank << shift;
    let own = min(beyond(count, first), 1u << shift);
    var totals: row_tree::Values;
    @unroll for (var k = 0u; k < LEAVES; k++) {
        if k * LEAF < own {
            totals[k] = total_by_words(line, first + k * LEAF, min(own - k * LEAF, LEAF));
        }
    }
    return row_tree::total(totals, div_ceil(own, LEAF));
}

// Two lanes each hold a part of two rows. Afterwards the lower lane holds both parts of the first row,
// joined in order, and the upper lane both of the second.
fn transpose_rows(first: Acc, second: Acc, rank: u32, mask: u32) -> Acc {
    let upper = (rank & mask) != 0u;
    let received = shuffle(pick(second, first, upper), mask);
    return combine(pick(first, received, upper), pick(received, second, upper));
}

// Each lane has one leaf's total from each of four consecutive rows. Lane 0 gets the total of all, in order.
fn reduce_rows(a: Acc, b: Acc, c: Acc, d: Acc, rank: u32, lanes: u32) -> Acc {
    // Lane l now holds a part of row l % 4.
    let part = transpose_rows(transpose_rows(a, b, rank, 1u), transpose_rows(c, d, rank, 1u), rank, 2u);
    let row = reduce_lanes(part, NONE, 0u, 4u, lanes);
    let half = combine(row, shuffle(row, 1u));
    return combine(half, shuffle(half, 2u));
}

// An invocation has 4, 8 or 16 leaves.
const BATCHES = LEAVES / 4u;

// A subgroup takes LEAVES consecutive rows of one leaf a lane, so its loads are coalesced. Shuffles reduce four rows at
// a time, and workgroup memory joins those totals. In a ragged tile each invocation walks a run of its own instead.
fn reduce_by_shuffles(line: Line, count: u32, rank: u32, lanes: u32) -> Acc {
    let lane = rank & (lanes - 1u);
    let shift = firstTrailingBit(lanes);
    var deposits = (WORKGROUP >> shift) * BATCHES;
    if count == TILE && lanes >= 4u {
        let first = ((rank - lane) * LEAVES + lane) * LEAF;
        var rows: array<Acc, LEAVES>;
        if has_vectors() {
            @unroll for (var k = 0u; k < LEAVES; k++) {
                rows[k] = total_by_vectors(line, first + k * lanes * LEAF);
            }
        } else {
            @unroll for (var k = 0u; k < LEAVES; k++) {
                rows[k] = total_by_words(line, first + k * lanes * LEAF, LEAF);
            }
        }
        @unroll for (var b = 0u; b < BATCHES; b++) {
            let total = reduce_rows(rows[4u * b], rows[4u * b + 1u], rows[4u * b + 2u], rows[4u * b + 3u], rank, lanes);
            if lane == 0u {
                deposit((rank >> shift) * BATCHES + b, total);
            }
        }
    } else {
        @if(ACC_WORDS <= 4u) deposit(rank, walk_own_run(line, count, rank));
        @else deposit(rank, gather_own_run(line, count, rank));
        deposits = runs(count);
    }
    return fold(0u, deposits, deposits, rank, lanes);
}

// Each `team` adjacent ranks reduce their own line, of at most `leaves` leaves a member, which is at most RADIX.
// Neighbouring members load neighbouring vectors, and workgroup memory puts their totals back in order.
fn reduce_by_team(line: Line, count: u32, rank: u32, team: u32, leaves: u32) -> Acc {
    let member = rank & (team - 1u);
    let base = (rank - member) * leaves;
    let by_vectors = min(count, reach(line));
    if has_vectors() && by_vectors == team * LEAVES * LEAF {
        @unroll for (var k = 0u; k < LEAVES; k++) {
            let leaf = k * team + member;
            deposit(base + leaf, total_by_vectors(line, leaf * LEAF));
        }
    } else {
        for (var leaf = member; leaf * LEAF < count; leaf += team) {
            let first = leaf * LEAF;
            if has_vectors() && first + LEAF <= by_vectors {
                deposit(base + leaf, total_by_vectors(line, first));
            } else {
                deposit(base + leaf, total_by_words(line, first, min(count - first, LEAF)));
            }
        }
    }
    return fold(base, div_ceil(count, LEAF), team * leaves, member, 1u);
}

const STRIPE = WORKGROUP * LEAF;

// For an exact operator that commutes: each invocation accumulates its striped loads as they come.
fn reduce_in_any_order(line: Line, count: u32, rank: u32, lanes: u32) -> Acc {
    let whole = select(0u, count / STRIPE * STRIPE, has_vectors() && !ONE_LOOP);
    return reduce_workgroup(own_stripes(line, whole, count, rank), min(div_ceil(count, PACKET), WORKGROUP), rank, lanes);
}

// The first `whole` elements are read as vectors.
@if(!ABSORBING)
fn own_stripes(line: Line, whole: u32, count: u32, rank: u32) -> Acc {
    var total = identity();
    var first = rank * PACKET;
    for (; first < whole; first += STRIPE) {
        total = combine(total, total_by_vectors(line, first));
    }
    for (; first < count; first += STRIPE) {
        total = combine(total, total_by_words(line, first, leaf_count(count - first)));
    }
    return total;
}

// A compiler keeps a copy of the total for each loop that lanes leave at different times, and the registers have room
// for few. So all take every stripe, and what the sponges refuse is added at the end.
@else
fn own_stripes(line: Line, whole: u32, count: u32, rank: u32) -> Acc {
    const_assert LEAF * LEAVES <= 128u;
    var total = identity();
    var refused = vec4(0u);
    @if(!ONE_LOOP) for (var start = 0u; start < whole; start += STRIPE) {
        let leaf = absorb_vectors(line, start + rank * PACKET);
        total = combine(total, drain(leaf.absorbed));
        refused |= bits_from(start / WORKGROUP, leaf.refused);
    }
    for (var start = whole; start < count; start += STRIPE) {
        let first = start + rank * PACKET;
        let leaf = absorb_any(line, first, leaf_count(beyond(count, first)));
        total = combine(total, drain(leaf.absorbed));
        refused |= bits_from(start / WORKGROUP, leaf.refused);
    }
    while any(refused != vec4(0u)) {
        let lowest = select(vec4(NONE), countTrailingZeros(refused) + vec4(0u, 32u, 64u, 96u), refused != vec4(0u));
        let bit = min(min(lowest.x, lowest.y), min(lowest.z, lowest.w));
        refused ^= bits_from(bit, 1u);
        total = combine(total, load_lifted(line, bit / LEAF * STRIPE + rank * PACKET + leaf_offset(bit % LEAF)));
    }
    return total;
}

// `bits`, shifted left by `first` within 128. They stay within one word.
fn bits_from(first: u32, bits: u32) -> vec4<u32> {
    return select(vec4(0u), vec4(bits << (first % 32u)), vec4(first / 32u) == vec4(0u, 1u, 2u, 3u));
}
