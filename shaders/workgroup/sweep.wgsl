// An inclusive scan in workgroup memory, of one slot for each leaf of a tile. Fill the slots with `put_slot`, call
// `sweep_up` and `sweep_down`, and read the results with `swept`. There are three algorithms:
//
// - Hillis and Steele's ("Data parallel algorithms", 1986).
// - Blelloch's up-sweep and down-sweep ("Prefix sums and their applications", 1990).
// - The default: two such sweeps with a fan-out of RADIX, which start from a prefix and keep the fixed scan order.

import accumulator::{Prefix, extend};
import operator::{Acc, combine};
import sizes::{BANKS, LEAVES, RADIX, WORKGROUP, div_ceil, padded};
@with(N = RADIX) import thread::tree as radix_tree;
@with(COUNT = PLACES) import workgroup::slots as sweep_slots;

// These two ignore the tile's prefix, which a later dispatch adds.
override HILLIS_STEELE: bool = false;
override BLELLOCH: bool = false;

const SLOTS = WORKGROUP * LEAVES;
// Blelloch's extra slot keeps the total, so that inclusive result i is exclusive result i + 1 throughout.
const PLACES = SLOTS + select(SLOTS / BANKS, 0u, HILLIS_STEELE) + u32(BLELLOCH);

fn place_of(slot: u32) -> u32 {
    @if(HILLIS_STEELE) return slot;
    @else return padded(slot);
}

fn put_slot(slot: u32, value: Acc) {
    sweep_slots::write(place_of(slot), value);
}

fn get_slot(slot: u32) -> Acc {
    return sweep_slots::read(place_of(slot));
}

fn swept(slot: u32) -> Acc {
    return get_slot(slot + u32(BLELLOCH));
}

// Hillis-Steele: at each step every slot, one an invocation, takes in the one `reach` before it. That is the fewest
// steps, log n, but n log n combines.
@if(HILLIS_STEELE)
fn sweep_up(rank: u32) {
    for (var reach = 1u; reach < SLOTS; reach *= 2u) {
        workgroupBarrier();
        var value = get_slot(rank);
        if rank >= reach {
            value = combine(get_slot(rank - reach), value);
        }
        workgroupBarrier();
        put_slot(rank, value);
    }
    workgroupBarrier();
}

// Blelloch: builds the tree in place, two slots an invocation. Both sweeps take 2 log n steps but only 2n combines.
@elif(BLELLOCH)
fn sweep_up(rank: u32) {
    for (var stride = 1u; stride < SLOTS; stride *= 2u) {
        workgroupBarrier();
        let right = 2u * stride * (rank + 1u) - 1u;
        if right < SLOTS {
            put_slot(right, combine(get_slot(right - stride), get_slot(right)));
        }
    }
    if rank == 0u {
        put_slot(SLOTS, get_slot(SLOTS - 1u));
    }
}

// The default: leaves in each slot the largest aligned block that ends there. An invocation takes RADIX slots a round.
@else
fn sweep_up(rank: u32) {
    for (var round = 0u; round < ROUNDS; round++) {
        workgroupBarrier();
        let shift = round * RADIX_BITS;
        for (var turn = 0u; turn < turns(shift); turn++) {
            let group = turn * WORKGROUP + rank;
            if member(group, 0u, shift) < SLOTS {
                let blocks = radix_tree::blocks(members(group, shift));
                @unroll for (var j = 0u; j < RADIX; j++) {
                    if j % 2u == 1u && member(group, j, shift) < SLOTS {
                        put_slot(member(group, j, shift), blocks[j]);
                    }
                }
            }
        }
    }
}

// The one sweep has already left the results.
@if(HILLIS_STEELE)
fn sweep_down(before: Prefix, rank: u32) {}

// Each node hands its prefix to its left child, and that extended by the left child to its right.
@elif(BLELLOCH)
fn sweep_down(before: Prefix, rank: u32) {
    for (var stride = SLOTS / 2u; stride > 0u; stride /= 2u) {
        let right = 2u * stride * (rank + 1u) - 1u;
        if right < SLOTS {
            // The leftmost node has nothing before it.
            let prefix = Prefix(get_slot(right), rank > 0u);
            let left = get_slot(right - stride);
            put_slot(right - stride, prefix.value);
            put_slot(right, extend(prefix, left));
        }
        workgroupBarrier();
    }
}

// Each group of RADIX slots is scanned from the previous group's last result. The round above has already written its
// own last result, except in the top round, which rank 0 runs alone.
@else
fn sweep_down(before: Prefix, rank: u32) {
    for (var round = ROUNDS; round > 0u; round--) {
        let shift = (round - 1u) * RADIX_BITS;
        for (var turn = 0u; turn < turns(shift); turn++) {
            let group = turn * WORKGROUP + rank;
            if member(group, 0u, shift) < SLOTS {
                var prefix = before;
                if group > 0u {
                    prefix = Prefix(get_slot(member(group - 1u, RADIX - 1u, shift)), true);
                }
                let prefixes = radix_tree::prefixes(members(group, shift), prefix);
                @unroll for (var j = 0u; j < RADIX; j++) {
                    if (j + 1u < RADIX || round == ROUNDS) && member(group, j, shift) < SLOTS {
                        put_slot(member(group, j, shift), prefixes[j + 1u]);
                    }
                }
            }
        }
        workgroupBarrier();
    }
}

const RADIX_BITS = firstLeadingBit(RADIX);
const ROUNDS = max((firstLeadingBit(SLOTS) + RADIX_BITS - 1u) / RADIX_BITS, 1u);

// Member `j` of a group is the slot that ends the `j`th of its blocks of 2^shift.
fn member(group: u32, j: u32, shift: u32) -> u32 {
    return ((group * RADIX + j + 1u) << shift) - 1u;
}

fn members(group: u32, shift: u32) -> radix_tree::Values {
    var values: radix_tree::Values;
    @unroll for (var j = 0u; j < RADIX; j++) {
        if member(group, j, shift) < SLOTS {
            values[j] = get_slot(member(group, j, shift));
        }
    }
    return values;
}

// How many groups of a round each invocation takes, counting those past the end. FXC rejects a barrier after a
// loop whose trip count differs between invocations.
fn turns(shift: u32) -> u32 {
    return div_ceil(SLOTS >> shift, RADIX * WORKGROUP);
}
