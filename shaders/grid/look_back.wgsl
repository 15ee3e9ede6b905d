// How a tile learns all that stands before it within one dispatch, in the fixed order.
//
// Tiles publish their totals, which are the nodes of level 0. GROUP nodes make one of the next level, which the last
// tile under it publishes. A tile's number, written in base GROUP, says how many nodes of each level it needs, and a
// team for each level reads them all at once. A node that does not come soon is rebuilt from the level below it, or
// from the input. So no tile ever depends on another's progress.

import accumulator::{Prefix, extend, load_partial, load_prefix, pick, store_partial};
import grid::publish::{
    OWN, Published, RECOMPUTED, first_missing, lowest_missing, next_ticket, publish, published, signal,
};
import operator::{Acc, combine, identity};
import params::params;
import sizes::{ACC_WORDS, NONE, RUN, TILE, WORKGROUP};
import source::{input_line, skip};
import thread::reduce::walk;
@with(ROWS = 1u, BITS = GROUP_BITS) import workgroup::blocks as seen;
import workgroup::lanes::any_lane;

// A power of two. The workgroup has a team of so many for each level, and the dispatch at most GROUP^LEVELS tiles.
override GROUP: u32;
override LEVELS: u32;
// Whether a node has the same bits whoever makes it.
override PINNED: bool;

const GROUP_BITS = firstLeadingBit(GROUP);
const TEAMS = WORKGROUP / GROUP;
// In place of a missing node: nothing need be rebuilt, but some team has yet to look.
const AGAIN = NONE - 1u;

// Level 0 has the first team and the others the last ones, so that no subgroup holds up the one for the others.
fn team_of(level: u32) -> u32 {
    return (TEAMS - level) % TEAMS;
}

// The node of a level that a tile stands under.
fn node_over(tile: u32, level: u32) -> u32 {
    return select(0u, tile >> (level * GROUP_BITS), level < LEVELS);
}

// Each node lies straight after all that it is made of.
fn slot_of(level: u32, node: u32) -> u32 {
    let last_tile = ((node + 1u) << (level * GROUP_BITS)) - 1u;
    var slot = level;
    @unroll for (var lower = 0u; lower < LEVELS; lower++) {
        slot += last_tile >> (lower * GROUP_BITS);
    }
    return slot;
}

fn publish_node(level: u32, node: u32, state: u32, total: Acc) {
    if level < LEVELS {
        publish(slot_of(level, node), state, total);
    }
}

// Workgroups start in any order, so a tile's number is a ticket: then every earlier tile has at least begun.
fn draw_tile(rank: u32) -> u32 {
    if rank == 0u {
        atomicStore(&signal, next_ticket());
        atomicStore(&lowest_missing, NONE);
    }
    workgroupBarrier();
    return atomicLoad(&signal);
}

// Gathers the nodes before `tile`, for `before_tile` and `ending_block`. The first GROUP ranks have the tile's own total.
// It ends with a barrier.
fn look_back(tile: u32, total: Acc, rank: u32, lanes: u32) {
    let level = team_of(rank / GROUP);
    let member = rank % GROUP;
    let own = node_over(tile, level);
    let place = level * GROUP + member;
    var value = identity();
    var lacks = member < own % GROUP;
    if place == tile % GROUP {
        value = total;
        publish_node(0u, tile, OWN, total);
    }
    // If a group's total waited for the totals of earlier groups, the whole dispatch would be one chain. Where a team
    // is no subgroup, barriers would make it wait, so the higher teams sit the first turn out.
    let ends_group = tile % GROUP == GROUP - 1u;
    var sits_out = ends_group && lanes < GROUP && level > 0u;
    loop {
        if lacks && !sits_out {
            let found = published(slot_of(level, own - own % GROUP + member));
            value = pick(value, found.value, found.exists);
            lacks = !found.exists;
        }
        if lacks {
            atomicMin(&lowest_missing, select(place, AGAIN, sits_out));
        }
        sits_out = false;
        let group_total = seen::build_for(GROUP, array(value), GROUP, rank, lanes);
        let is_whole = select(!any_lane(lacks), atomicLoad(&lowest_missing) >= GROUP, lanes < GROUP);
        if rank == 0u && ends_group && is_whole {
            publish_node(1u, tile / GROUP, OWN, group_total);
        }
        let missing = workgroupUniformLoad(&lowest_missing);
        if missing == NONE {
            break;
        }
        if missing != AGAIN {
            let over = node_over(tile, missing / GROUP);
            let rebuilt = rebuild(missing / GROUP, over - over % GROUP + missing % GROUP, rank);
            value = pick(value, rebuilt, place == missing);
            lacks = lacks && place != missing;
        }
        if rank == 0u {
            atomicStore(&lowest_missing, NONE);
        }
        workgroupBarrier();
    }
}

// A node's total, for every invocation. It walks down to whatever is missing under the node, and never counts on
// reading back what it publishes.
fn rebuild(top: u32, wanted: u32, rank: u32) -> Acc {
    // At each level, a child of the node that the walk is under.
    var children: array<Published, LEVELS>;
    var level = top;
    var node = wanted;
    var has_descended = true;
    var total = identity();
    loop {
        if has_descended {
            var child = Published(identity(), true);
            if level == 0u {
                child.value = walk(skip(input_line(), node * TILE + rank * RUN), RUN);
            } else if rank < GROUP {
                child = published(slot_of(level - 1u, node * GROUP + rank));
            }
            set_child(&children, level, child);
        }
        let child = child_at(&children, level);
        let missing = first_missing(!child.exists, rank);
        has_descended = missing != NONE;
        if has_descended {
            level--;
            node = node * GROUP + missing;
        } else {
            total = seen::build_for(WORKGROUP, array(child.value), select(GROUP, WORKGROUP, level == 0u), rank, 1u);
            // All who publish a node in one state must have the same bits. A tile's total comes from this code alone,
            // but a higher node from whichever copies of its children were read.
            if rank == 0u && (level == 0u || PINNED) {
                publish_node(level, node, RECOMPUTED, total);
            }
            if level == top {
                break;
            }
            level++;
            if rank == node % GROUP {
                set_child(&children, level, Published(total, true));
            }
            node /= GROUP;
        }
    }
    return total;
}

// Constant indices keep the array in registers.
fn set_child(children: ptr<function, array<Published, LEVELS>>, level: u32, child: Published) {
    @unroll for (var l = 0u; l < LEVELS; l++) {
        if l == level {
            (*children)[l] = child;
        }
    }
}

fn child_at(children: ptr<function, array<Published, LEVELS>>, level: u32) -> Published {
    var child = (*children)[0];
    @unroll for (var l = 0u; l < LEVELS; l++) {
        if l == level {
            child = (*children)[l];
        }
    }
    return child;
}

// All that stands before the tile, or before a larger block that ends with it.
fn before_tile(tile: u32) -> Prefix {
    var before = load_prefix(params.prefix.before);
    @unroll for (var done = 0u; done < LEVELS; done++) {
        let level = LEVELS - 1u - done;
        before = seen::before_slot(before, team_of(level) * GROUP, node_over(tile, level) % GROUP).slot;
    }
    return before;
}

// The largest block that ends with the tile. It publishes the nodes above level 1 that end there, so one invocation
// of every tile must call it.
fn ending_block(tile: u32) -> Acc {
    var block = seen::block_at(tile % GROUP);
    for (var bit = GROUP_BITS; bit < firstTrailingBit(~tile); bit++) {
        let level = bit / GROUP_BITS;
        let earlier = ((node_over(tile, level) % GROUP) & (NONE << (bit % GROUP_BITS))) - 1u;
        block = combine(seen::block_at(team_of(level) * GROUP + earlier), block);
        if (bit + 1u) % GROUP_BITS == 0u {
            publish_node(level + 1u, tile >> (bit + 1u), OWN, block);
        }
    }
    return block;
}

// Takes a whole window's total into the tree of windows, as `Carry` lays it out, and returns the next one's prefix.
fn close_window(total: Acc) -> Acc {
    var block = total;
    for (var level = 0u; level < params.window.joins; level++) {
        block = combine(load_partial(params.window.blocks + 2u * level * ACC_WORDS), block);
    }
    store_partial(params.window.blocks + 2u * params.window.joins * ACC_WORDS, block);
    return extend(load_prefix(params.window.before_block), block);
}
