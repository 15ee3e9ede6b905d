// The passes of a scan that write results.

import accumulator::{Prefix, extend};
import grid::prefix::{end_of, look_back, prefix_from_above, record_total};
import grid::publish::draw_ticket;
import operator::identity;
import params::params;
import sink::{VECTOR_STORES, output_sink, put};
import sizes::{LEAF, LEAVES, TILE, WORKGROUP, beyond};
import source::{has_vectors, input_line, load_item};
import thread::reduce::{gather_leaf, load_leaf};
import thread::scan::{emit_part, emit_whole};
@with(N = LEAF) import thread::tree as leaf_tree;
import workgroup::sweep::{put_slot, sweep_down, sweep_up, swept};
public import entry::main;
public import params::ScanParams as Params;

override LOOKS_BACK: bool;

// A workgroup scans one tile: leaves in registers, their totals in workgroup memory.
// A result depends on no later element, so whatever stands past the end is combined freely and dropped.
fn scan_tile(group: u32, rank: u32, lanes: u32) {
    @if(LOOKS_BACK) let tile = draw_ticket(rank);
    @else let tile = params.first_tile + group;
    let line = input_line();
    let count = params.count;
    let start = tile * TILE;
    let is_inner = beyond(count, start) > TILE;

    var leaves: array<leaf_tree::Values, LEAVES>;
    if is_inner && has_vectors() {
        @unroll for (var k = 0u; k < LEAVES; k++) {
            leaves[k] = load_leaf(line, start + (k * WORKGROUP + rank) * LEAF);
        }
    } else {
        @unroll for (var k = 0u; k < LEAVES; k++) {
            let first = start + (k * WORKGROUP + rank) * LEAF;
            leaves[k] = gather_leaf(line, first, beyond(count, first));
        }
    }
    @unroll for (var k = 0u; k < LEAVES; k++) {
        leaves[k] = leaf_tree::blocks(leaves[k]);
        put_slot(k * WORKGROUP + rank, leaves[k][LEAF - 1u]);
    }

    let total = sweep_up(rank);
    @if(LOOKS_BACK) let before = look_back(tile, total, rank);
    @else let before = prefix_from_above(tile);
    sweep_down(before, rank);

    let end = end_of(tile, TILE);
    var last = identity();
    @unroll for (var k = 0u; k < LEAVES; k++) {
        let slot = k * WORKGROUP + rank;
        var prefix = before;
        if slot > 0u {
            prefix = Prefix(swept(slot - 1u), true);
        }
        var prefixes = leaf_tree::prefixes(leaves[k], prefix);
        prefixes[LEAF] = swept(slot);
        let first = start + slot * LEAF;
        if VECTOR_STORES && is_inner {
            emit_whole(output_sink(1u), first, prefixes, end);
        } else if first < count {
            last = emit_part(output_sink(1u), first, count, prefixes, end);
        }
    }
    if !is_inner && rank == (count - 1u - start) / LEAF % WORKGROUP {
        record_total(last);
    }
}

// The last pass of scan-then-propagate: each tile's own inclusive results, as partials, get the tile's prefix.
fn add_back(group: u32, rank: u32, lanes: u32) {
    let line = input_line();
    let start = group * TILE;
    let before = prefix_from_above(group);
    for (var i = start + rank; i < min(start + TILE, params.count); i += WORKGROUP) {
        let inclusive = extend(before, load_item(line, i));
        var result = inclusive;
        if params.output.is_exclusive != 0u {
            result = before.value;
            if i > start {
                result = extend(before, load_item(line, i - 1u));
            }
        }
        put(output_sink(1u), i, result);
        if i + 1u == params.count {
            record_total(inclusive);
        }
    }
}
