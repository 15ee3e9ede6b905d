// A workgroup's scan with an up-sweep and no down-sweep, over ROWS values an invocation.
//
// 1. `build` leaves in each slot of workgroup memory the total of the largest aligned power-of-two block that ends
//    there, as in a Fenwick tree. It uses subgroup shuffles where it can.
// 2. After a barrier, `before_slot` gives any prefix, from one block for each set bit of its length, largest first.
//
// There is a copy of this module for each use.

import accumulator::{Prefix, extend, pick};
import operator::{Acc, combine, identity};
import sizes::{BANKS, RADIX, SUBGROUPS, WORKGROUP, div_ceil, padded};
import workgroup::lanes::{from_lane, shuffle};
@with(COUNT = SLOTS + SLOTS / BANKS) import workgroup::slots as blocks_slots;

// Value k of an invocation has the slot k * WORKGROUP + rank.
override ROWS: u32;
// The bits of the longest prefix's length.
override BITS: u32;
// Whether `combine` is short enough to unroll the loop over those bits.
override SHORT_COMBINE: bool;

const SLOTS = WORKGROUP * ROWS;
// The blocks that one invocation joins in a round without shuffles. A shader with subgroups seldom runs such rounds, so
// it takes the shortest code.
const STEP = select(RADIX, 2u, SUBGROUPS);

alias Values = array<Acc, ROWS>;

fn block_at(slot: u32) -> Acc {
    return blocks_slots::read(padded(slot));
}

// One step of the up-sweep: the last lane of each 2 * mask lanes takes in the total of their first half.
fn grow(block: Acc, rank: u32, mask: u32) -> Acc {
    return pick(block, combine(shuffle(block, mask), block), (~rank & (2u * mask - 1u)) == 0u);
}

// One round by shuffles. A lane takes block `place` of `stride` slots, and each `width` lanes up-sweep theirs.
fn round_by_lanes(place: u32, stride: u32, width: u32) -> Acc {
    let slot = (place + 1u) * stride - 1u;
    var block = identity();
    if slot < SLOTS {
        block = block_at(slot);
    }
    for (var mask = 1u; mask < width; mask *= 2u) {
        block = grow(block, place, mask);
    }
    if slot < SLOTS {
        blocks_slots::write(padded(slot), block);
    }
    return block;
}

// One round without shuffles. The invocation up-sweeps STEP adjacent blocks of `stride` slots in registers.
fn round_alone(place: u32, stride: u32, span: u32) {
    let first = (place * STEP + 1u) * stride - 1u;
    if first < SLOTS {
        var members: array<Acc, STEP>;
        @unroll for (var j = 0u; j < STEP; j++) {
            members[j] = block_at(min(first + j * stride, SLOTS - 1u));
        }
        @unroll for (var level = 0u; level < firstLeadingBit(STEP); level++) {
            if (stride << level) < span {
                @unroll for (var pair = 0u; pair < STEP / 2u; pair++) {
                    let right = (((pair + 1u) << (level + 1u)) - 1u) % STEP;
                    if pair < (STEP >> (level + 1u)) {
                        members[right] = combine(members[right - (1u << level)], members[right]);
                    }
                }
            }
        }
        @unroll for (var j = 0u; j < STEP; j++) {
            if j % 2u == 1u && first + j * stride < SLOTS {
                blocks_slots::write(padded(first + j * stride), members[j]);
            }
        }
    }
}

// Builds every block of up to `span` slots, a power of two. It needs uniform control flow, and a barrier must follow
// before a slot is read. With 32 lanes it takes one barrier for 1,024 slots, and none for 32. If `lanes > 1`, it
// returns the total of the first `span` slots to the first subgroup.
fn build(values: Values, span: u32, rank: u32, lanes: u32) -> Acc {
    var blocks = values;
    var width = min(lanes, span);
    @if(SUBGROUPS) for (var mask = 1u; mask < width; mask *= 2u) {
        @unroll for (var k = 0u; k < ROWS; k++) {
            blocks[k] = grow(blocks[k], rank, mask);
        }
    }
    @unroll for (var k = 0u; k < ROWS; k++) {
        blocks_slots::write(padded(k * WORKGROUP + rank), blocks[k]);
    }
    var first = blocks[0];
    let radix = select(STEP, lanes, lanes > 1u);
    for (var stride = lanes; stride < span; stride *= radix) {
        workgroupBarrier();
        width = min(lanes, span >> firstTrailingBit(stride));
        // Counts down, so that `first` ends with the lowest blocks. FXC needs a uniform trip count before a barrier.
        let places = SLOTS >> firstTrailingBit(stride * select(STEP, 1u, lanes > 1u));
        for (var turn = max(div_ceil(places, WORKGROUP), 1u); turn > 0u; turn--) {
            let place = (turn - 1u) * WORKGROUP + rank;
            @if(!SUBGROUPS) round_alone(place, stride, span);
            @else if lanes > 1u {
                first = round_by_lanes(place, stride, width);
            } else {
                round_alone(place, stride, span);
            }
        }
    }
    return from_lane(first, width - 1u);
}

// As `build`, and gives that total to at least the first `ranks` ranks.
fn build_for(ranks: u32, values: Values, span: u32, rank: u32, lanes: u32) -> Acc {
    var total = build(values, span, rank, lanes);
    if lanes < ranks {
        workgroupBarrier();
        total = block_at(span - 1u);
    }
    return total;
}

// The prefix before a slot, and the prefix before the largest block that ends with it.
struct Before {
    slot: Prefix,
    block: Prefix,
}

fn take_bit(known: Before, base: u32, count: u32, bit: u32) -> Before {
    var before = known;
    if ((count >> bit) & 1u) != 0u {
        before.slot = Prefix(extend(before.slot, block_at(base + ((count >> bit) << bit) - 1u)), true);
    }
    if (((count & (count + 1u)) >> bit) & 1u) != 0u {
        before.block = before.slot;
    }
    return before;
}

// The prefixes of slot `base + count`, given the prefix `first` before slot `base`.
fn before_slot(first: Prefix, base: u32, count: u32) -> Before {
    var before = Before(first, first);
    @if(SHORT_COMBINE) @unroll for (var done = 0u; done < BITS; done++) {
        before = take_bit(before, base, count, BITS - 1u - done);
    }
    @else for (var done = 0u; done < BITS; done++) {
        before = take_bit(before, base, count, BITS - 1u - done);
    }
    return before;
}
