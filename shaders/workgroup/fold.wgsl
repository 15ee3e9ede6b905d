// Reduces one value an invocation, in order: by shuffles within a subgroup, and then in rounds through workgroup
// memory. Neighbours are always joined pairwise (the carry tree), so the subgroup size changes no bit. All of it needs
// uniform control flow, and a barrier between two uses of the slots.

import accumulator::join;
import operator::{Acc, combine, identity};
import sizes::{BANKS, BY_TEAM, LEAVES, RADIX, WORKGROUP, padded};
@with(N = RADIX) import thread::tree as radix_tree;
import workgroup::lanes::shuffle;
@with(COUNT = SLOTS + SLOTS / BANKS) import workgroup::slots as fold_slots;

// Joins the lanes at distances `lowest`, `2 * lowest` and so on below `lanes`. Ranks from `count` on hold nothing. The
// total is right in the lanes whose rank has those bits clear.
fn reduce_lanes(value: Acc, count: u32, rank: u32, lowest: u32, lanes: u32) -> Acc {
    var total = value;
    for (var mask = lowest; mask < lanes; mask *= 2u) {
        total = join(total, shuffle(total, mask), rank + mask < count);
    }
    return total;
}

const SLOTS = WORKGROUP * select(1u, LEAVES, BY_TEAM);

fn deposit(slot: u32, value: Acc) {
    fold_slots::write(padded(slot), value);
}

fn deposited(slot: u32) -> Acc {
    return fold_slots::read(padded(slot));
}

// The same memory for the ladder, whose rungs show what bank conflicts cost.
fn write_unpadded(slot: u32, value: Acc) {
    fold_slots::write(slot, value);
}

fn read_unpadded(slot: u32) -> Acc {
    return fold_slots::read(slot);
}

// Joins up to RADIX of the `count` slots that lie `stride` apart, at least two, into the first.
fn join_slots(first: u32, stride: u32, count: u32) {
    // With no branch between them, a compiler need not hold two wide accumulators in registers.
    @if(RADIX == 2u) deposit(first, combine(deposited(first), deposited(first + stride)));
    @else {
        var values: radix_tree::Values;
        @unroll for (var j = 0u; j < RADIX; j++) {
            if j < count {
                values[j] = deposited(first + j * stride);
            }
        }
        deposit(first, radix_tree::total(values, count));
    }
}

// Gives each member of a team of invocations the total of the `count` slots from `base` on. `span` is a uniform upper
// bound on `count`, which sets the number of barriers. A round joins `lanes` slots, or RADIX without subgroups.
fn fold(base: u32, count: u32, span: u32, member: u32, lanes: u32) -> Acc {
    let radix = select(RADIX, lanes, lanes > 1u);
    for (var stride = 1u; ; stride *= radix) {
        workgroupBarrier();
        if stride >= span {
            break;
        }
        let live = (count + stride - 1u) >> firstTrailingBit(stride);
        if lanes > 1u {
            let slot = base + member * stride;
            var value = identity();
            if member < live {
                value = deposited(slot);
            }
            value = reduce_lanes(value, live, member, 1u, lanes);
            if (member & (lanes - 1u)) == 0u && member < live {
                deposit(slot, value);
            }
        } else if member * RADIX + 1u < live {
            join_slots(base + member * RADIX * stride, stride, live - member * RADIX);
        }
    }
    var total = identity();
    if count > 0u {
        total = deposited(base);
    }
    return total;
}

// Gives every invocation the total of the values of the first `count` ranks.
fn reduce_workgroup(value: Acc, count: u32, rank: u32, lanes: u32) -> Acc {
    let subtotal = reduce_lanes(value, count, rank, 1u, lanes);
    let shift = firstTrailingBit(lanes);
    if (rank & (lanes - 1u)) == 0u {
        deposit(rank >> shift, subtotal);
    }
    return fold(0u, (count + lanes - 1u) >> shift, WORKGROUP >> shift, rank, lanes);
}
