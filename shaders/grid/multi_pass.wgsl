// Each workgroup reduces a tile, and the next dispatch reduces their totals.
// Needs: tiles.wgsl, `wr_deliver`. Provides: `wr_main`.

fn wr_main(group: u32, rank: u32, lanes: u32) {
    let total = wr_tile_total(group, rank, lanes);
    if rank == 0u {
        wr_deliver(group, total);
    }
}
