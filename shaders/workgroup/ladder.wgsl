// The classic tile reductions, after Mark Harris's "Optimizing Parallel Reduction in CUDA" (2007). Each loads a tile
// into workgroup memory and halves it in log n steps, and each rung removes one cost of the one before. Memory is not
// padded, and rank 0 gets the total. The first two keep the order; for the others the operator must commute.

import accumulator::join;
import operator::{Acc, combine, identity};
import sizes::{RUNG, WORKGROUP};
import source::{Line, load_lifted};
import workgroup::fold::{read_unpadded, write_unpadded};
import workgroup::lanes::shuffle;

fn element(line: Line, i: u32, count: u32) -> Acc {
    if i < count {
        return load_lifted(line, i);
    }
    return identity();
}

// The invocation's two elements of a double-width tile, combined as they are loaded.
fn first_add(line: Line, count: u32, rank: u32) -> Acc {
    let second = rank + WORKGROUP;
    return join(element(line, rank, count), element(line, second, count), second < count);
}

fn merge(slot: u32, stride: u32, count: u32) {
    if slot + stride < count {
        write_unpadded(slot, combine(read_unpadded(slot), read_unpadded(slot + stride)));
    }
}

// The first `stride` invocations each merge a pair.
fn halve(stride: u32, count: u32, rank: u32) {
    if rank < stride {
        merge(rank, stride, count);
    }
    workgroupBarrier();
}

// `interleaved`. The stride doubles, and a modulo picks the invocations that work. They are scattered among idle
// ones, so every subgroup diverges.
@if(RUNG == 1u)
fn reduce_tile(line: Line, count: u32, rank: u32, lanes: u32) -> Acc {
    write_unpadded(rank, element(line, rank, count));
    workgroupBarrier();
    for (var stride = 1u; stride < WORKGROUP; stride *= 2u) {
        if rank % (2u * stride) == 0u {
            merge(rank, stride, count);
        }
        workgroupBarrier();
    }
    return read_unpadded(0u);
}

// `interleaved-compact`. The same pairs, but the working invocations are packed together. Divergence goes; in its
// place neighbours touch addresses 2 * stride apart, which collide in the memory banks.
@elif(RUNG == 2u)
fn reduce_tile(line: Line, count: u32, rank: u32, lanes: u32) -> Acc {
    write_unpadded(rank, element(line, rank, count));
    workgroupBarrier();
    for (var stride = 1u; stride < WORKGROUP; stride *= 2u) {
        merge(2u * stride * rank, stride, count);
        workgroupBarrier();
    }
    return read_unpadded(0u);
}

// `sequential`. The stride halves, so neighbours touch adjacent addresses and no banks collide. It pairs elements
// half a tile apart.
@elif(RUNG == 3u)
fn reduce_tile(line: Line, count: u32, rank: u32, lanes: u32) -> Acc {
    write_unpadded(rank, element(line, rank, count));
    workgroupBarrier();
    for (var stride = WORKGROUP / 2u; stride > 0u; stride /= 2u) {
        halve(stride, count, rank);
    }
    return read_unpadded(0u);
}

// `first-add`. Half of the invocations used to load one element and then idle. Now each loads two and combines them
// at once, which halves the workgroups.
@elif(RUNG == 4u)
fn reduce_tile(line: Line, count: u32, rank: u32, lanes: u32) -> Acc {
    write_unpadded(rank, first_add(line, count, rank));
    workgroupBarrier();
    for (var stride = WORKGROUP / 2u; stride > 0u; stride /= 2u) {
        halve(stride, count, rank);
    }
    return read_unpadded(0u);
}

// `unrolled`. The loop is written out, so each stride is a constant. The barriers stay to the end: WGSL does not
// promise that any invocations run in lockstep.
@elif(RUNG == 5u)
fn reduce_tile(line: Line, count: u32, rank: u32, lanes: u32) -> Acc {
    write_unpadded(rank, first_add(line, count, rank));
    workgroupBarrier();
    @unroll for (var round = 0u; round < firstLeadingBit(WORKGROUP); round++) {
        halve(WORKGROUP >> (round + 1u), count, rank);
    }
    return read_unpadded(0u);
}

// `subgroup`. Once the values fit one subgroup, shuffles finish in registers with no barrier. Without subgroups
// `lanes` is 1, and workgroup memory does it all with the same pairs.
@else
fn reduce_tile(line: Line, count: u32, rank: u32, lanes: u32) -> Acc {
    write_unpadded(rank, first_add(line, count, rank));
    workgroupBarrier();
    for (var stride = WORKGROUP / 2u; stride >= lanes; stride /= 2u) {
        halve(stride, count, rank);
    }
    // Shuffles need uniform control flow, so the other subgroups go through the motions too.
    var total = read_unpadded(rank);
    for (var stride = lanes / 2u; stride > 0u; stride /= 2u) {
        total = join(total, shuffle(total, stride), rank + stride < count);
    }
    return total;
}
