// Finds where a tile's keys of each digit go in a pass of the sort, within the dispatch that counts them. It is a
// decoupled look-back for each digit, with the fallback of look_back.wgsl: no workgroup waits long for another.
//
// A tile has one atomic word for each digit, which holds a state above a count and so vouches for itself. All who write
// one state to a word write the same count. The words are cleared by an earlier dispatch.
//
// 1. A tile publishes its own counts, and then adds up those of earlier tiles, from the nearest back.
// 2. It stops at one that has published where its keys end, and publishes its own end in turn.
// 3. A tile that does not report is counted again from the pass's input.
// 4. Before tile 0 lie all keys with lesser digits, which `count_digits` has counted.

import accumulator::scratch;
import grid::publish::{PATIENCE, SABOTAGE, poll};
import keys::pass::{DIGITS, digit_of, is_kept, key_at};
import params::params;
import sizes::{LEAVES, NONE, TILE, WORKGROUP};
import workgroup::digit_ranks::{Counts, OWN_DIGITS, starts_of};

const COUNTED = 1u << 30u;
const ENDED = 2u << 30u;

// The counts of a tile that is counted again. Afterwards the kernel keeps the offsets here.
var<workgroup> by_digit: array<atomic<u32>, DIGITS>;
var<workgroup> latest_missing: atomic<u32>;

fn publish_digits(tile: u32, state: u32, counts: Counts, rank: u32) {
    @if(SABOTAGE) if params.protocol.withhold != 0u && tile % params.protocol.withhold == 0u {
        return;
    }
    @unroll for (var j = 0u; j < OWN_DIGITS; j++) {
        var word = state | counts[j];
        @if(SABOTAGE) word ^= u32(tile + 1u == params.protocol.poison);
        // The maximum, so that a late writer cannot take a word back to an earlier state.
        atomicMax(&scratch[params.sweep.reports + tile * DIGITS + rank * OWN_DIGITS + j], word);
    }
}

struct Progress {
    // A digit's keys so far.
    before: u32,
    // 0: done. 1: only the lesser digits remain. More: tile `left - 2` is next.
    left: u32,
}

fn follow_reports(known: Progress, digit: u32) -> Progress {
    var progress = known;
    var tries = 0u;
    while progress.left > 1u && tries < PATIENCE {
        let word = poll(params.sweep.reports + (progress.left - 2u) * DIGITS + digit);
        tries = select(0u, tries + 1u, word == 0u);
        progress = Progress(progress.before + word % COUNTED, select(progress.left - word / COUNTED, 0u, word >= ENDED));
    }
    return progress;
}

// An earlier tile is always whole.
fn count_again(tile: u32, rank: u32) -> Counts {
    @unroll for (var j = 0u; j < OWN_DIGITS; j++) {
        atomicStore(&by_digit[rank * OWN_DIGITS + j], 0u);
    }
    workgroupBarrier();
    for (var row = 0u; row < LEAVES; row++) {
        let key = key_at(tile * TILE + row * WORKGROUP + rank);
        atomicAdd(&by_digit[digit_of(key)], u32(is_kept(key)));
    }
    workgroupBarrier();
    var counts: Counts;
    @unroll for (var j = 0u; j < OWN_DIGITS; j++) {
        counts[j] = atomicLoad(&by_digit[rank * OWN_DIGITS + j]);
    }
    publish_digits(tile, COUNTED, counts, rank);
    return counts;
}

// Tile 0 also leaves these, and the number of all keys, for the caller.
fn lesser_digits(tile: u32, rank: u32) -> Counts {
    var totals: Counts;
    @unroll for (var j = 0u; j < OWN_DIGITS; j++) {
        totals[j] = atomicLoad(&scratch[params.sweep.totals + rank * OWN_DIGITS + j]);
    }
    let starts = starts_of(totals, rank);
    if tile == 0u && params.sweep.starts != NONE {
        @unroll for (var j = 0u; j < OWN_DIGITS; j++) {
            atomicStore(&scratch[params.sweep.starts + rank * OWN_DIGITS + j], starts.own[j]);
        }
        atomicStore(&scratch[params.sweep.starts + DIGITS], starts.total);
    }
    return starts.own;
}

// Where the tile's first key of each of the invocation's digits goes. `counts` are the tile's own, which it has published.
fn offsets_of(tile: u32, counts: Counts, rank: u32) -> Counts {
    var all: array<Progress, OWN_DIGITS>;
    @unroll for (var j = 0u; j < OWN_DIGITS; j++) {
        all[j].left = tile + 1u;
    }
    loop {
        if rank == 0u {
            atomicStore(&latest_missing, 0u);
        }
        workgroupBarrier();
        @unroll for (var j = 0u; j < OWN_DIGITS; j++) {
            if all[j].left > 1u {
                all[j] = follow_reports(all[j], rank * OWN_DIGITS + j);
            }
            if all[j].left != 0u {
                atomicMax(&latest_missing, all[j].left);
            }
        }
        let missing = workgroupUniformLoad(&latest_missing);
        if missing == 0u {
            break;
        }
        var found: Counts;
        if missing == 1u {
            found = lesser_digits(tile, rank);
        } else {
            found = count_again(missing - 2u, rank);
        }
        @unroll for (var j = 0u; j < OWN_DIGITS; j++) {
            if all[j].left == missing {
                all[j] = Progress(all[j].before + found[j], missing - 1u);
            }
        }
    }
    var offsets: Counts;
    var ends: Counts;
    @unroll for (var j = 0u; j < OWN_DIGITS; j++) {
        offsets[j] = all[j].before;
        ends[j] = all[j].before + counts[j];
    }
    publish_digits(tile, ENDED, ends, rank);
    return offsets;
}
