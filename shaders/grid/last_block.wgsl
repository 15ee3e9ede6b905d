// Each workgroup publishes its tile's total, and the last to retire joins them by the carry tree.
//
// The counter only elects that workgroup. It proves nothing about the totals, which may become visible
// later than it does: each validates itself, and one that does not is recomputed from the input.
// Needs: tiles.wgsl, publish.wgsl, fold.wgsl, broadcast.wgsl, a stack behind `wr_batch_`, `wr_deliver`.
// Provides: `wr_main`.

var<workgroup> wr_lowest_missing: atomic<u32>;

// The lowest rank that still lacks its total, or WR_NONE.
fn wr_first_missing(missing: bool, rank: u32) -> u32 {
    if rank == 0u {
        atomicStore(&wr_lowest_missing, WR_NONE);
    }
    workgroupBarrier();
    if missing {
        atomicMin(&wr_lowest_missing, rank);
    }
    return workgroupUniformLoad(&wr_lowest_missing);
}

// The total of `count` tiles from `first` on, one an invocation.
fn wr_collect(first: u32, count: u32, rank: u32, lanes: u32) -> WrAcc {
    var own = WrPublished(wr_op_identity(), WR_TILE_TOTAL);
    if rank < count {
        own = wr_published(first + rank);
    }
    loop {
        let missing = wr_first_missing(own.state == WR_UNPUBLISHED, rank);
        if missing == WR_NONE {
            break;
        }
        let total = wr_broadcast_acc(wr_tile_total(first + missing, rank, lanes), rank == 0u);
        if rank == missing {
            own = WrPublished(total, WR_RECOMPUTED);
        }
    }
    return wr_reduce_workgroup(own.value, count, rank, lanes);
}

fn wr_main(group: u32, rank: u32, lanes: u32) {
    let tiles = max(wr_div_ceil(wr_params.count, WR_TILE), 1u);
    let own = wr_tile_total(group, rank, lanes);
    if rank == 0u {
        wr_publish(group, WR_TILE_TOTAL, own);
    }
    let is_last = wr_draw_ticket(rank) == tiles - 1u;
    let batches = select(0u, wr_div_ceil(tiles, WR_WORKGROUP), is_last);
    var stack: wr_batch_Stack;
    var total = wr_op_identity();
    for (var batch = 0u; batch < batches; batch++) {
        let first = batch * WR_WORKGROUP;
        let subtotal = wr_collect(first, min(tiles - first, WR_WORKGROUP), rank, lanes);
        total = wr_batch_push(&stack, batch, subtotal, batch + 1u == batches);
    }
    if is_last && rank == 0u {
        wr_deliver(0u, total);
    }
}
