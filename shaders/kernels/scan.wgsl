// The kernels that write the results of a scan of a whole input. A workgroup scans one tile: each invocation builds the
// trees of its leaves (LEAF adjacent elements) in registers, the leaves' totals are scanned in workgroup memory, and
// each leaf is scanned from its prefix and stored. The kernels differ in how a tile learns its own prefix:
//
// - Reduce-then-scan: earlier dispatches reduce the tiles and scan their totals, and `scan_tile` starts from those.
// - Single pass: `scan_in_one_pass` finds it by decoupled look-back (grid/look_back.wgsl).
// - Scan-then-propagate: `scan_tile` starts from nothing, and `add_back` adds the prefix afterwards.
//
// The first two give the same bits, those of the fixed scan order: a prefix is cut into aligned power-of-two blocks,
// largest first, whose totals are folded from the left. The last tile is padded with the identity, which is harmless
// since no result depends on a later element. Float sums fold those blocks from the right: see thread/running.wgsl.

import accumulator::{Prefix, extend, pick};
import grid::look_back::{GROUP, before_tile, block_before, close_window, draw_tile, ending_block, look_back};
import grid::prefix::{block_from_above, end_of, prefix_from_above, record_total};
import operator::{Acc, identity};
import params::params;
import sink::{STORES_LEAVES, output_sink, put};
import sizes::{EXACT, LEAF, LEAVES, NONE, RUNNING, TILE, WORKGROUP, beyond};
import source::{PARTIALS, has_vectors, input_line, load_item};
import thread::reduce::{gather_leaf, load_leaf};
import thread::running::{RunningLeaves, after, all_after, running_of, window_block};
import thread::scan::{End, emit_part, emit_whole};
@with(N = LEAF) import thread::tree as leaf_tree;
@with(ROWS = LEAVES, BITS = firstLeadingBit(WORKGROUP * LEAVES)) import workgroup::blocks as leaf_blocks;
import workgroup::sweep::{put_slot, sweep_down, sweep_up, swept};
public import entry::main;
public import params::ScanParams as Params;

alias Leaves = array<leaf_tree::Values, LEAVES>;

// Whether the tile from element `start` on is whole, and not the last.
fn is_inner(start: u32) -> bool {
    return beyond(params.count, start) > TILE;
}

// Loads an invocation's leaves, striped across the workgroup, and up-sweeps each. A leaf's last entry is its total.
fn load_leaves(start: u32, rank: u32) -> Leaves {
    let line = input_line();
    var leaves: Leaves;
    if beyond(params.count, start) >= TILE && has_vectors() {
        @unroll for (var k = 0u; k < LEAVES; k++) {
            leaves[k] = load_leaf(line, start + (k * WORKGROUP + rank) * LEAF);
        }
    } else {
        @unroll for (var k = 0u; k < LEAVES; k++) {
            let first = start + (k * WORKGROUP + rank) * LEAF;
            leaves[k] = gather_leaf(line, first, beyond(params.count, first));
        }
    }
    @unroll for (var k = 0u; k < LEAVES; k++) {
        leaves[k] = leaf_tree::blocks(leaves[k]);
    }
    return leaves;
}

// Writes the results of the tile's leaf `slot`. The one that holds the last element leaves it in `last`.
fn emit(start: u32, slot: u32, prefixes: leaf_tree::Prefixes, end: End, last: ptr<function, Acc>) {
    let first = start + slot * LEAF;
    if STORES_LEAVES && is_inner(start) {
        emit_whole(output_sink(1u), first, prefixes, end);
    } else if first < params.count {
        *last = emit_part(output_sink(1u), first, params.count, prefixes, end);
    }
}

// The slot of the leaf that holds the tile's last element.
fn last_slot(start: u32) -> u32 {
    return (min(params.count - start, TILE) - 1u) / LEAF;
}

// Under RUNNING: writes a tile's results, from prefixes that lack only what stands before the window.
fn emit_running(start: u32, rank: u32, within_window: RunningLeaves) {
    var running = within_window;
    for (var left = params.window.earlier; left != 0u; left &= left - 1u) {
        running = all_after(window_block(left), running);
    }
    var last = identity();
    @unroll for (var k = 0u; k < LEAVES; k++) {
        emit(start, k * WORKGROUP + rank, running[k].prefixes, End(identity(), NONE), &last);
    }
    if !is_inner(start) && rank == last_slot(start) % WORKGROUP {
        record_total(last);
    }
}

fn scan_tile(group: u32, rank: u32, lanes: u32) {
    let tile = params.first_tile + group;
    let start = tile * TILE;
    let leaves = load_leaves(start, rank);
    @unroll for (var k = 0u; k < LEAVES; k++) {
        put_slot(k * WORKGROUP + rank, leaves[k][LEAF - 1u]);
    }
    sweep_up(rank);
    @if(RUNNING) workgroupBarrier();
    finish_tile(tile, leaves, rank);
}

// The tiles' totals are not scanned: each becomes the total of the largest aligned block that ends with it.
@if(RUNNING && PARTIALS)
fn finish_tile(tile: u32, leaves: Leaves, rank: u32) {
    var unused = identity();
    @unroll for (var k = 0u; k < LEAVES; k++) {
        var blocks: leaf_tree::Prefixes;
        @unroll for (var j = 0u; j < LEAF; j++) {
            blocks[j + 1u] = leaves[k][j];
        }
        blocks[LEAF] = swept(k * WORKGROUP + rank);
        emit(tile * TILE, k * WORKGROUP + rank, blocks, end_of(tile, TILE), &unused);
    }
}

@elif(RUNNING)
fn finish_tile(tile: u32, leaves: Leaves, rank: u32) {
    var running: RunningLeaves;
    @unroll for (var k = 0u; k < LEAVES; k++) {
        running[k] = running_of(leaves[k]);
        for (var left = k * WORKGROUP + rank; left != 0u; left &= left - 1u) {
            running[k] = after(swept(left - 1u), running[k]);
        }
    }
    for (var left = tile; left != 0u; left &= left - 1u) {
        running = all_after(block_from_above(left), running);
    }
    emit_running(tile * TILE, rank, running);
}

@else
fn finish_tile(tile: u32, leaves: Leaves, rank: u32) {
    let start = tile * TILE;
    let before = prefix_from_above(tile);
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
        emit(start, slot, prefixes, end, &last);
    }
    if !is_inner(start) && rank == last_slot(start) % WORKGROUP {
        record_total(last);
    }
}

fn scan_in_one_pass(group: u32, rank: u32, lanes: u32) {
    let tile = draw_tile(rank);
    let start = tile * TILE;
    let leaves = load_leaves(start, rank);
    var totals: leaf_blocks::Values;
    @unroll for (var k = 0u; k < LEAVES; k++) {
        totals[k] = leaves[k][LEAF - 1u];
    }
    look_back(tile, leaf_blocks::build_for(GROUP, totals, WORKGROUP * LEAVES, rank, lanes), rank, lanes);
    finish_in_one_pass(tile, leaves, rank);
}

@if(RUNNING)
fn finish_in_one_pass(tile: u32, leaves: Leaves, rank: u32) {
    if rank == last_slot(tile * TILE) % WORKGROUP {
        end_in_one_pass(tile, leaves[0]);
    }
    var running: RunningLeaves;
    @unroll for (var k = 0u; k < LEAVES; k++) {
        running[k] = running_of(leaves[k]);
        // A loop over the set bits would take a quarter more registers.
        @unroll for (var bit = 0u; bit < firstLeadingBit(WORKGROUP * LEAVES); bit++) {
            let blocks = (k * WORKGROUP + rank) >> bit;
            if blocks % 2u == 1u {
                running[k] = after(leaf_blocks::block_at((blocks << bit) - 1u), running[k]);
            }
        }
    }
    for (var left = tile; left != 0u; left &= left - 1u) {
        running = all_after(block_before(left), running);
    }
    emit_running(tile * TILE, rank, running);
}

@else
fn finish_in_one_pass(tile: u32, leaves: Leaves, rank: u32) {
    let start = tile * TILE;
    let before = before_tile(tile);
    let ends_tile = rank == last_slot(start) % WORKGROUP;
    var end = End(identity(), NONE);
    if ends_tile {
        end = end_in_one_pass(tile, leaves[0]);
    }
    var last = identity();
    @unroll for (var k = 0u; k < LEAVES; k++) {
        let slot = k * WORKGROUP + rank;
        let own = leaf_blocks::before_slot(before, 0u, slot);
        var prefixes = leaf_tree::prefixes(leaves[k], own.slot);
        // A leaf's last result takes in the largest block that ends with it, which may span earlier leaves.
        @if(!EXACT) prefixes[LEAF] = extend(own.block, leaf_blocks::block_at(slot));
        emit(start, slot, prefixes, end, &last);
    }
    if !is_inner(start) && ends_tile {
        record_total(last);
    }
}

// The last inclusive result of a whole tile or window, whose last block may begin before the tile. It also publishes
// the look-back's higher nodes, so one invocation of every tile calls it.
fn end_in_one_pass(tile: u32, first_leaf: leaf_tree::Values) -> End {
    let count = min(params.count - tile * TILE, TILE);
    var block = ending_block(tile);
    if params.count != params.window.size || is_inner(tile * TILE) {
        // For an exact operator the leaf's own last prefix will do.
        let at = select(NONE, tile * TILE + TILE - 1u, count == TILE && !EXACT);
        return End(extend(before_tile(tile & (tile + 1u)), block), at);
    }
    // A large stride can make a window shorter than a tile, or even than a leaf.
    block = pick(block, leaf_blocks::block_at((count - 1u) / LEAF), count < TILE);
    @unroll for (var level = 0u; level < firstLeadingBit(LEAF); level++) {
        block = pick(block, first_leaf[(1u << level) - 1u], count == (1u << level));
    }
    return End(close_window(block), params.count - 1u);
}

// Reads the tile-local inclusive results from the scratch buffer, and puts the tile's prefix before each.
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
