// Reduces the input in one dispatch, by the last-block pattern of CUDA's threadFenceReduction sample.
//
// 1. Each workgroup reduces a tile, publishes the total, and draws a ticket from an atomic counter.
// 2. The one with the last ticket reads all the totals, WORKGROUP at a time, and joins them in tile order.
//
// WGSL has no device-wide fence, so the last ticket does not prove that the totals are visible. Each total validates
// itself (grid/publish.wgsl), and one that has not appeared is recomputed from the input.

import grid::publish::{OWN, Published, broadcast_acc, draw_ticket, first_missing, publish, published};
import operator::{Acc, identity};
import params::params;
import sink::deliver;
import sizes::{NONE, TILE, WORKGROUP, div_ceil};
@with(N = MOST_BATCHES) import thread::tree as batch_tree;
import workgroup::fold::reduce_workgroup;
import workgroup::tile::tile_total;
public import entry::main;
public import params::ReduceParams as Params;

// A batch is WORKGROUP tile totals.
override MOST_BATCHES: u32;

// Joins the totals of `count` tiles from `first` on. Each invocation reads one, and all recompute any that is missing.
fn collect(first: u32, count: u32, rank: u32, lanes: u32) -> Acc {
    var own = Published(identity(), true);
    if rank < count {
        own = published(first + rank);
    }
    loop {
        let missing = first_missing(!own.exists, rank);
        if missing == NONE {
            break;
        }
        let total = broadcast_acc(tile_total(first + missing, rank, lanes), rank == 0u);
        if rank == missing {
            own = Published(total, true);
        }
    }
    return reduce_workgroup(own.value, count, rank, lanes);
}

fn last_block(group: u32, rank: u32, lanes: u32) {
    let tiles = max(div_ceil(params.count, TILE), 1u);
    let own = tile_total(group, rank, lanes);
    if rank == 0u {
        publish(group, OWN, own);
    }
    let is_last = draw_ticket(rank) == tiles - 1u;
    // A lone tile has no slot to read.
    let batches = select(0u, div_ceil(tiles, WORKGROUP), is_last && tiles > 1u);
    var stack: batch_tree::Stack;
    var total = own;
    for (var batch = 0u; batch < batches; batch++) {
        let first = batch * WORKGROUP;
        let subtotal = collect(first, min(tiles - first, WORKGROUP), rank, lanes);
        total = batch_tree::push(&stack, batch, subtotal, batch + 1u == batches);
    }
    if is_last && rank == 0u {
        deliver(0u, total);
    }
}
