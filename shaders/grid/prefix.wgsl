// How a tile of a scan learns from earlier dispatches all that stands before it, and how a window passes that on.

import accumulator::{Prefix, load_prefix, store_partial};
import operator::Acc;
import params::params;
import sizes::{ACC_WORDS, NONE};
import thread::scan::End;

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

// Leaves a window's last inclusive accumulator for the caller's total and for the next window.
fn record_total(acc: Acc) {
    if params.prefix.total != NONE {
        store_partial(params.prefix.total, acc);
    }
    if params.prefix.carry != NONE {
        store_partial(params.prefix.carry, acc);
    }
}
