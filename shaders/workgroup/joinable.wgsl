// The workgroup reduce and all-reduce that an application calls from its own shader, under a name prefix of its choice.
// See `Context::workgroup_wgsl`. Each invocation gives one element, and the first `count` ranks contribute.

import accumulator::{join, pick};
import entry;
import helpers::{WrPosition, wr_zero};
import operator::{Acc, finish, identity, lift};
import sizes::WORKGROUP;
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
        var other: Acc;
        if mask < lanes {
            other = shuffle(total, mask);
        } else {
            workgroupBarrier();
            deposit(rank, total);
            workgroupBarrier();
            other = deposited(rank ^ mask);
        }
        let upper = (rank & mask) != 0u;
        let right_block = (rank | mask) & ~(mask - 1u);
        total = join(pick(total, other, upper), pick(other, total, upper), right_block < live);
    }
    return finished(pick(identity(), total, live > 0u), live);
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
