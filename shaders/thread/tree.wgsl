// The carry tree over N values within one invocation: all at once in registers, or as they arrive on a stack. It joins
// neighbours pairwise, level by level, and carries an unpaired last value up: ((a b) (c d)) e. A block is an aligned
// power-of-two range, and so a subtree. There is a copy of this module for each N.

import accumulator::{Prefix, extend, join};
import operator::{Acc, combine};
import sizes::EXACT;

// A power of two.
override N: u32;
// On a software adapter a stack with no loop is cheaper, if `combine` is short.
override STACK_BY_LEVEL: bool;

const PAIRS = N - 1u;
const DEPTH = max(firstLeadingBit(N), 1u);

alias Values = array<Acc, N>;
// The values, then each level above them in turn. Node N + k joins nodes 2k and 2k + 1.
alias Nodes = array<Acc, N + PAIRS>;
// Entry p holds all that stands before value p.
alias Prefixes = array<Acc, N + 1u>;

// The tree over the first `count` values.
fn build(values: Values, count: u32) -> Nodes {
    var nodes: Nodes;
    var leftmost: array<u32, N + PAIRS>;
    @unroll for (var j = 0u; j < N; j++) {
        nodes[j] = values[j];
        leftmost[j] = j;
    }
    @unroll for (var k = 0u; k < PAIRS; k++) {
        nodes[N + k] = join(nodes[2u * k], nodes[2u * k + 1u], leftmost[2u * k + 1u] < count);
        leftmost[N + k] = leftmost[2u * k];
    }
    return nodes;
}

fn total(values: Values, count: u32) -> Acc {
    return build(values, count)[2u * PAIRS];
}

// The up-sweep: for each value, the total of the largest block that ends with it. The last is the total of all.
fn blocks(values: Values) -> Values {
    let nodes = build(values, N);
    var ending: Values;
    @unroll for (var j = 0u; j < N; j++) {
        let level = countTrailingZeros(j + 1u);
        ending[j] = nodes[2u * N - ((2u * N) >> level) + ((j + 1u) >> level) - 1u];
    }
    return ending;
}

// The fixed scan order: a prefix is cut into blocks, largest first, which are folded from the left. So each prefix is a
// shorter one, extended by one of `blocks`.
fn prefixes(ending: Values, before: Prefix) -> Prefixes {
    var all: Prefixes;
    all[0] = before.value;
    @unroll for (var j = 0u; j < N; j++) {
        let shorter = (j + 1u) & j;
        all[j + 1u] = extend(Prefix(all[shorter], before.exists || shorter != 0u), ending[j]);
    }
    return all;
}

// Finished blocks that wait for their right neighbours.
alias Stack = array<Acc, DEPTH>;

// Takes value `number` and returns the block that it ends. For the last value that is the whole tree.
// An exact operator's grouping is free, so a running total will do.
@if(EXACT)
fn push(stack: ptr<function, Stack>, number: u32, value: Acc, is_last: bool) -> Acc {
    let running = extend(Prefix((*stack)[0], number != 0u), value);
    (*stack)[0] = running;
    return running;
}

// Entry k is the block of 2^k values, and every push visits every level.
@elif(STACK_BY_LEVEL)
fn push(stack: ptr<function, Stack>, number: u32, value: Acc, is_last: bool) -> Acc {
    let waiting = select(number & ~(number + 1u), number, is_last);
    var block = value;
    @unroll for (var k = 0u; k < DEPTH; k++) {
        if (waiting & (1u << k)) != 0u {
            block = combine((*stack)[k], block);
        }
    }
    @unroll for (var k = 0u; k < DEPTH; k++) {
        if waiting + 1u == (1u << k) {
            (*stack)[k] = block;
        }
    }
    return block;
}

// The latest entry comes first. Entries move as the stack grows and shrinks, so that every index is a constant and
// all stay in registers.
@else
fn push(stack: ptr<function, Stack>, number: u32, value: Acc, is_last: bool) -> Acc {
    var block = value;
    let waiting = select(number & ~(number + 1u), number, is_last);
    for (var left = waiting; left != 0u; left &= left - 1u) {
        block = combine((*stack)[0], block);
        @unroll for (var k = 0u; k < DEPTH; k++) {
            (*stack)[k] = (*stack)[min(k + 1u, DEPTH - 1u)];
        }
    }
    @unroll for (var k = 0u; k < DEPTH; k++) {
        (*stack)[DEPTH - 1u - k] = (*stack)[max(DEPTH - 1u - k, 1u) - 1u];
    }
    (*stack)[0] = block;
    return block;
}
