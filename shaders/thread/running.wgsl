// The scan order of float sums, in which each result is the carry tree of all the elements up to it. A prefix is cut
// into aligned power-of-two blocks, which are folded from the right: A + (B + (C + x)). It is the network of Sklansky
// ("Conditional-sum addition logic", 1960). So a kernel begins with a leaf's own prefixes, and puts each earlier block
// before all of them, the smallest first. A leaf has one earlier block for each set bit of its number.

import accumulator::{load_partial, pick};
import operator::{Acc, combine, identity};
import params::params;
import sizes::{ACC_WORDS, LEAF, LEAVES};
@with(N = LEAF) import thread::tree as leaf_tree;

// A leaf's prefixes so far. Entry 0 is the identity until a block is put before it.
struct Running {
    prefixes: leaf_tree::Prefixes,
    has_before: bool,
}

// Those of an invocation's leaves, which share the blocks before their tile.
alias RunningLeaves = array<Running, LEAVES>;

// `ending` is from `leaf_tree::blocks`.
fn running_of(ending: leaf_tree::Values) -> Running {
    var prefixes: leaf_tree::Prefixes;
    prefixes[0] = identity();
    @unroll for (var j = 0u; j < LEAF; j++) {
        prefixes[j + 1u] = ending[j];
        @unroll for (var bit = 0u; bit < firstLeadingBit(LEAF); bit++) {
            if (((j + 1u) & j) >> bit) % 2u == 1u {
                prefixes[j + 1u] = combine(ending[max((j >> bit) << bit, 1u) - 1u], prefixes[j + 1u]);
            }
        }
    }
    return Running(prefixes, false);
}

fn after(block: Acc, running: Running) -> Running {
    var prefixes = running.prefixes;
    prefixes[0] = pick(block, combine(block, prefixes[0]), running.has_before);
    @unroll for (var j = 0u; j < LEAF; j++) {
        prefixes[j + 1u] = combine(block, prefixes[j + 1u]);
    }
    return Running(prefixes, true);
}

fn all_after(block: Acc, leaves: RunningLeaves) -> RunningLeaves {
    var all = leaves;
    @unroll for (var k = 0u; k < LEAVES; k++) {
        all[k] = after(block, all[k]);
    }
    return all;
}

// For a whole input: the block before this window that the lowest set bit of `left` stands for. `left` begins as
// `params.window.earlier`.
fn window_block(left: u32) -> Acc {
    let level = firstTrailingBit(left);
    return load_partial(select(params.window.blocks + 2u * level * ACC_WORDS, params.prefix.before, level == 31u));
}
