// How a tile of a scan or select learns all that stands before it, and how a window passes that on to the next.

import accumulator::{Prefix, extend, join, load_partial, load_prefix, store_partial};
import grid::publish::{RECOMPUTED, RUNNING_TOTAL, TILE_TOTAL, UNPUBLISHED, broadcast, broadcast_acc, publish, published};
import operator::{Acc, identity};
import params::params;
import sizes::{ACC_WORDS, NONE};
import thread::scan::End;
import workgroup::tile::tile_total;

// From the scanned totals that an earlier dispatch left.
fn prefix_from_above(tile: u32) -> Prefix {
    let has_above = tile > 0u && params.prefix.above != NONE;
    return load_prefix(select(params.prefix.before, params.prefix.above + (tile - 1u) * ACC_WORDS, has_above));
}

// The result that ends a tile of `size` elements, where an earlier dispatch settled it.
fn end_of(tile: u32, size: u32) -> End {
    let has_above = params.prefix.above != NONE;
    let after = load_prefix(select(params.after, params.prefix.above + tile * ACC_WORDS, has_above));
    let at = select(params.after_at, tile * size + size - 1u, has_above);
    return End(after.value, select(NONE, at, after.exists));
}

fn prepend(earlier: Acc, later: Prefix) -> Prefix {
    return Prefix(join(earlier, later.value, later.exists), true);
}

// Decoupled look-back with a fallback: a tile finds its prefix among the totals that earlier tiles published, and
// recomputes from the input any that does not come soon. Rank 0 has the tile's own total.
//
// Workgroups start in any order, so `tile` must be a ticket: then every earlier tile has at least begun.
fn look_back(tile: u32, total: Acc, rank: u32) -> Prefix {
    // Rank 0 alone keeps these: the total of the tiles from `back` up to this one, and whether it
    // reaches back to the very start.
    var behind = Prefix(identity(), false);
    var back = tile;
    var complete = false;
    if rank == 0u {
        publish(tile, TILE_TOTAL, total);
    }
    loop {
        if rank == 0u {
            while back > 0u && !complete {
                let earlier = published(back - 1u);
                if earlier.state == UNPUBLISHED {
                    break;
                }
                behind = prepend(earlier.value, behind);
                complete = earlier.state == RUNNING_TOTAL;
                back--;
            }
        }
        let stuck = broadcast(select(back, 0u, complete), rank == 0u);
        if stuck == 0u {
            break;
        }
        let recomputed = tile_total(stuck - 1u, rank, 1u);
        if rank == 0u {
            publish(stuck - 1u, RECOMPUTED, recomputed);
            behind = prepend(recomputed, behind);
            back--;
        }
    }
    if rank == 0u {
        if !complete && params.prefix.before != NONE {
            behind = prepend(load_partial(params.prefix.before), behind);
        }
        publish(tile, RUNNING_TOTAL, extend(behind, total));
    }
    return Prefix(broadcast_acc(behind.value, rank == 0u), tile > 0u || params.prefix.before != NONE);
}

// Leaves a window's last inclusive accumulator for the caller's total and for the next window.
fn record_total(acc: Acc) {
    if params.prefix.total != NONE {
        store_partial(params.prefix.total, acc);
    }
    if params.prefix.carry != NONE {
        store_partial(params.prefix.carry, acc);
    }
}
