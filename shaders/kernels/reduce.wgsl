// The default reduce, and two steps of one invocation around any reduce or scan.
//
// In `multi_pass` each workgroup reduces one tile (workgroup/tile.wgsl) and stores its total in the scratch buffer. The
// planner runs the same kernel over those totals until one tile is left, whose total is finished into the output.

import accumulator::{join, load_prefix, store_partial};
import params::params;
import sink::deliver;
import source::{input_line, load_lifted};
import workgroup::tile::tile_total;
public import entry::main;
public import params::ReduceParams as Params;

fn multi_pass(group: u32, rank: u32, lanes: u32) {
    let total = tile_total(group, rank, lanes);
    if rank == 0u {
        deliver(group, total);
    }
}

// Combines the accumulators at `params.left` and `params.right`. With only the left it copies or finishes that, and
// with neither it gives the identity.
fn join_two(group: u32, rank: u32, lanes: u32) {
    let right = load_prefix(params.right);
    deliver(0u, join(load_prefix(params.left).value, right.value, right.exists));
}

// Lifts a scan's initial value into the scratch buffer.
fn seed(group: u32, rank: u32, lanes: u32) {
    store_partial(params.output.start, load_lifted(input_line(), 0u));
}
