// Finds a tile's prefix, the total of all earlier tiles, within the dispatch that computes those totals. It is the
// decoupled look-back of Merrill and Garland (2016), with the fallback of Smith, Levien and Owens ("Decoupled
// Fallback", 2025). Unlike theirs it reads only nodes of a fixed tree, so float results do not depend on timing.
//
// 1. A workgroup draws its tile's number and publishes the tile's total, a node of level 0. Each aligned GROUP nodes
//    make one of the next level, which the last tile under it publishes.
// 2. The digits of the tile's number in base GROUP say how many nodes of each level precede it. A team of GROUP
//    invocations for each level polls them all at once.
// 3. A node that does not appear soon is rebuilt from the level below or the input, so none is waited for long.
// 4. `before_tile` combines the nodes, largest first.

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

// The tree's fan-out, a power of two. A dispatch has at most GROUP^LEVELS tiles.
override GROUP: u32;
override LEVELS: u32;
// Whether the operator pins its roundings, so that a node has the same bits whoever computes it.
override PINNED: bool;

const GROUP_BITS = firstLeadingBit(GROUP);
const TEAMS = WORKGROUP / GROUP;
// A value of `lowest_missing`: nothing needs rebuilding, but some team has yet to poll.
const AGAIN = NONE - 1u;

// Level 0 gets the first team and the others the last ones, so that even in a wide subgroup it does not wait for their
// polling. The mapping is its own inverse.
fn team_of(level: u32) -> u32 {
    return (TEAMS - level) % TEAMS;
}

// The tile's ancestor at a level.
fn node_over(tile: u32, level: u32) -> u32 {
    return select(0u, tile >> (level * GROUP_BITS), level < LEVELS);
}

// Nodes are stored in post-order: each straight after its descendants.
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

// Gathers the nodes that precede `tile` in workgroup memory, for `before_tile` and `ending_block`. `total` is the
// tile's own, and must be right in the first GROUP ranks. It ends with a barrier.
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
    // The last tile of a group must publish the group's total without waiting for earlier groups, or the dispatch
    // becomes one serial chain. If a team spans several subgroups, barriers would make it wait, so the higher levels'
    // teams skip the first iteration.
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

// The fallback: computes node `wanted` of level `top`, for every invocation. It goes depth first through the missing
// descendants and reduces missing tiles from the input. It never relies on reading back what it publishes.
fn rebuild(top: u32, wanted: u32, rank: u32) -> Acc {
    // This invocation's child of each node on the current path.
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
            // All who publish a node in one state must write the same bits. A recomputed tile always comes from this
            // code, but a higher node may mix its children's own and recomputed totals.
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

// The total of all before `tile`, earlier windows included. `tile` is the workgroup's own, or the first of an aligned
// block of tiles that ends with it.
fn before_tile(tile: u32) -> Prefix {
    var before = load_prefix(params.prefix.before);
    @unroll for (var done = 0u; done < LEVELS; done++) {
        let level = LEVELS - 1u - done;
        before = seen::before_slot(before, team_of(level) * GROUP, node_over(tile, level) % GROUP).slot;
    }
    return before;
}

// The block of tiles that the lowest set bit of `end` stands for. `end` is the tile's number with low bits cleared.
fn block_before(end: u32) -> Acc {
    let level = firstTrailingBit(end) / GROUP_BITS;
    return seen::block_at(team_of(level) * GROUP + node_over(end, level) % GROUP - 1u);
}

// The total of the largest aligned block of tiles that ends with this one. It publishes the nodes above level 1 that
// end here, so one invocation of every tile must call it.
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

// An input too large for one dispatch is scanned in windows, whose totals form the same binary tree. This joins a full
// window's total with the blocks of windows that it completes, and returns the next window's prefix.
fn close_window(total: Acc) -> Acc {
    var block = total;
    for (var level = 0u; level < params.window.joins; level++) {
        block = combine(load_partial(params.window.blocks + 2u * level * ACC_WORDS), block);
    }
    store_partial(params.window.blocks + 2u * params.window.joins * ACC_WORDS, block);
    return extend(load_prefix(params.window.before_block), block);
}
