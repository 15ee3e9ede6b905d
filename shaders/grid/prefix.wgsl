// Prefixes that cross dispatches, through the scratch buffer: from the scan of the tiles' totals down to each tile, and
// from one window of a large input to the next.

import accumulator::{Prefix, load_partial, load_prefix, store_partial};
import operator::Acc;
import params::params;
import sizes::{ACC_WORDS, NONE};
import thread::scan::End;

// The total of all before a tile: the previous tile's scanned total, or for the first the window's prefix.
fn prefix_from_above(tile: u32) -> Prefix {
    let has_above = tile > 0u && params.prefix.above != NONE;
    return load_prefix(select(params.prefix.before, params.prefix.above + (tile - 1u) * ACC_WORDS, has_above));
}

// Under RUNNING: the total of the largest aligned block of tiles that ends before tile `end`.
fn block_from_above(end: u32) -> Acc {
    return load_partial(params.prefix.above + (end - 1u) * ACC_WORDS);
}

// The last inclusive result of a tile of `size` elements, if an earlier dispatch computed it.
fn end_of(tile: u32, size: u32) -> End {
    let has_above = params.prefix.above != NONE;
    let after = load_prefix(select(params.after, params.prefix.above + tile * ACC_WORDS, has_above));
    let at = select(params.after_at, tile * size + size - 1u, has_above);
    return End(after.value, select(NONE, at, after.exists));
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
