// A reduce in several passes, and the small steps around any reduce or scan.

import accumulator::{join, load_prefix, store_partial};
import params::params;
import sink::deliver;
import source::{input_line, load_lifted};
import workgroup::tile::tile_total;
public import entry::main;
public import params::ReduceParams as Params;

// Each workgroup reduces a tile, and the next dispatch reduces their totals.
fn multi_pass(group: u32, rank: u32, lanes: u32) {
    let total = tile_total(group, rank, lanes);
    if rank == 0u {
        deliver(group, total);
    }
}

// Joins up to two accumulators of the scratch buffer. None give the identity.
fn join_two(group: u32, rank: u32, lanes: u32) {
    let right = load_prefix(params.right);
    deliver(0u, join(load_prefix(params.left).value, right.value, right.exists));
}

// Lifts a scan's initial value into the scratch buffer.
fn seed(group: u32, rank: u32, lanes: u32) {
    store_partial(params.output.start, load_lifted(input_line(), 0u));
}
