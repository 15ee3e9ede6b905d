// Decoupled look-back with a fallback: a tile finds its prefix among the totals that earlier tiles
// published, and recomputes from the input any that does not come soon.
// Needs: tiles.wgsl, publish.wgsl. Provides: `wr_claim_tile`, `wr_tile_before`.

// Workgroups start in any order. Tickets make sure that every earlier tile has at least begun.
fn wr_claim_tile(group: u32, rank: u32) -> u32 {
    return wr_draw_ticket(rank);
}

fn wr_prepend(earlier: WrAcc, later: WrPrefix) -> WrPrefix {
    return WrPrefix(wr_join(earlier, later.value, later.exists), true);
}

// All that stands before `tile`, given the tile's own total in rank 0.
fn wr_tile_before(tile: u32, total: WrAcc, rank: u32) -> WrPrefix {
    // Rank 0 alone keeps these: the total of the tiles from `back` up to this one, and whether it
    // reaches back to the very start.
    var behind = WrPrefix(wr_op_identity(), false);
    var back = tile;
    var complete = false;
    if rank == 0u {
        wr_publish(tile, WR_TILE_TOTAL, total);
    }
    loop {
        if rank == 0u {
            while back > 0u && !complete {
                let earlier = wr_published(back - 1u);
                if earlier.state == WR_UNPUBLISHED {
                    break;
                }
                behind = wr_prepend(earlier.value, behind);
                complete = earlier.state == WR_RUNNING_TOTAL;
                back--;
            }
        }
        let stuck = wr_broadcast(select(back, 0u, complete), rank == 0u);
        if stuck == 0u {
            break;
        }
        let recomputed = wr_tile_total(stuck - 1u, rank, 1u);
        if rank == 0u {
            wr_publish(stuck - 1u, WR_RECOMPUTED, recomputed);
            behind = wr_prepend(recomputed, behind);
            back--;
        }
    }
    if rank == 0u {
        if !complete && wr_params.before != WR_NONE {
            behind = wr_prepend(wr_load_partial(wr_params.before), behind);
        }
        wr_publish(tile, WR_RUNNING_TOTAL, wr_extend(behind, total));
    }
    return WrPrefix(wr_broadcast_acc(behind.value, rank == 0u), tile > 0u || wr_params.before != WR_NONE);
}
