// The workgroup reduce, all-reduce and scans that an application calls from its own shader, under a name prefix of its choice.
// See `Context::workgroup_wgsl`. Each invocation gives one element, and the first `count` ranks contribute.

import accumulator::{Prefix, extend, join, pick};
import entry;
import helpers::{WrPosition, wr_zero};
import operator::{Acc, combine, finish, identity, lift};
import sizes::{RUNNING, WORKGROUP};
import workgroup::fold::{deposit, deposited, reduce_workgroup};
import workgroup::lanes::shuffle;
// From the application's type to words, and from words to its type.
import function as element;
import function as result;
public import entry::rank_of;

override TRUSTS_SUBGROUP_ID: bool;

alias Element = element::In;
alias Output = result::Out;

fn usable_lanes(subgroup_size: u32, num_subgroups: u32) -> u32 {
    return select(1u, entry::usable_lanes(subgroup_size, num_subgroups), TRUSTS_SUBGROUP_ID);
}

fn reduce(x: Element, rank: u32, lanes: u32, count: u32, zero: u32) -> Output {
    let value = lifted(x, rank, zero);
    let live = min(count, WORKGROUP);
    // An earlier call may still be reading its total.
    workgroupBarrier();
    return finished(reduce_workgroup(value, live, rank, lanes), live);
}

// A butterfly: at each step every invocation joins its block with the neighbouring one, so all end with the carry
// tree's total and nothing has to be broadcast.
fn all_reduce(x: Element, rank: u32, lanes: u32, count: u32, zero: u32) -> Output {
    var total = lifted(x, rank, zero);
    let live = min(count, WORKGROUP);
    for (var mask = 1u; mask < WORKGROUP; mask *= 2u) {
        let other = exchanged(total, mask, rank, lanes);
        let upper = (rank & mask) != 0u;
        let right_block = (rank | mask) & ~(mask - 1u);
        total = join(pick(total, other, upper), pick(other, total, upper), right_block < live);
    }
    return finished(pick(identity(), total, live > 0u), live);
}

fn scan(x: Element, rank: u32, lanes: u32, zero: u32) -> Output {
    return finished(prefix(lifted(x, rank, zero), rank + 1u, rank, lanes), rank + 1u);
}

fn exclusive_scan(x: Element, rank: u32, lanes: u32, zero: u32) -> Output {
    return finished(prefix(lifted(x, rank, zero), rank, rank, lanes), rank);
}

const LEVELS = firstLeadingBit(WORKGROUP);

// The total of the first `count` ranks, which is `rank` or one more. It has a block for each bit of `count`, and that is
// the left one of the same butterfly's step. A running sum folds them from the right, and any other operator from the left.
fn prefix(value: Acc, count: u32, rank: u32, lanes: u32) -> Acc {
    var blocks: array<Acc, LEVELS + 1u>;
    var total = value;
    @unroll for (var level = 0u; level < LEVELS; level++) {
        let other = exchanged(total, 1u << level, rank, lanes);
        let upper = (rank & (1u << level)) != 0u;
        blocks[level] = pick(total, other, upper);
        total = combine(blocks[level], pick(other, total, upper));
    }
    blocks[LEVELS] = total;
    var folded = Prefix(identity(), false);
    @unroll for (var step = 0u; step < LEVELS + 1u; step++) {
        const level = select(LEVELS - step, step, RUNNING);
        if (count & (1u << level)) != 0u {
            @if(RUNNING) folded = Prefix(join(blocks[level], folded.value, folded.exists), true);
            @else folded = Prefix(extend(folded, blocks[level]), true);
        }
    }
    return folded.value;
}

// The `own` of the rank that differs by the bit `mask`.
fn exchanged(own: Acc, mask: u32, rank: u32, lanes: u32) -> Acc {
    if mask < lanes {
        return shuffle(own, mask);
    }
    workgroupBarrier();
    deposit(rank, own);
    workgroupBarrier();
    return deposited(rank ^ mask);
}

fn lifted(x: Element, rank: u32, zero: u32) -> Acc {
    wr_zero = zero;
    let at = WrPosition(vec2(rank, 0u), vec2(0u), vec3(0u), 0u);
    return lift(element::call(x, at), at);
}

fn finished(total: Acc, count: u32) -> Output {
    let at = WrPosition(vec2(0u), vec2(count, 0u), vec3(0u), 0u);
    return result::call(finish(total, at), at);
}
