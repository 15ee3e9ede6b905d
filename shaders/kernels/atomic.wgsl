// Reduces the input in one pass. Each workgroup reduces a tile, and then one invocation merges the total into a global
// accumulator, with an atomic for each word. Tiles arrive in any order, so the operator must commute. An earlier
// dispatch sets the accumulator to the identity, and a later one finishes it.

import accumulator::scratch;
import atomics::{ADD, AND, ATOMICS, CARRY, MAX, MIN, OR, XOR};
import operator::pack;
import params::params;
import sizes::ACC_WORDS;
import workgroup::tile::tile_total;
public import entry::main;
public import params::ReduceParams as Params;

// WGSL has no float atomics, so this is a compare-and-swap loop.
fn add_float(word: u32, bits: u32) {
    // It never waits: a retry means that another workgroup succeeded, or that the swap failed spuriously.
    var seen = atomicLoad(&scratch[word]);
    loop {
        let sum = bitcast<u32>(bitcast<f32>(seen) + bitcast<f32>(bits));
        let swap = atomicCompareExchangeWeak(&scratch[word], seen, sum);
        if swap.exchanged {
            break;
        }
        seen = swap.old_value;
    }
}

// Returns the carry into the next word. Exactly one workgroup sees each overflow, so wide sums are right in any order.
fn merge_word(how: u32, word: u32, value: u32, carry: u32) -> u32 {
    if how == ADD || how == CARRY {
        let addend = value + select(0u, carry, how == CARRY);
        let old = atomicAdd(&scratch[word], addend);
        return u32(addend < value || old + addend < old);
    } else if how == MIN {
        atomicMin(&scratch[word], value);
    } else if how == MAX {
        atomicMax(&scratch[word], value);
    } else if how == AND {
        atomicAnd(&scratch[word], value);
    } else if how == OR {
        atomicOr(&scratch[word], value);
    } else if how == XOR {
        atomicXor(&scratch[word], value);
    } else {
        add_float(word, value);
    }
    return 0u;
}

fn merge_tile(group: u32, rank: u32, lanes: u32) {
    let words = pack(tile_total(group, rank, lanes));
    if rank == 0u {
        var carry = 0u;
        @unroll for (var w = 0u; w < ACC_WORDS; w++) {
            carry = merge_word(ATOMICS[w], params.output.start + w, words[w], carry);
        }
    }
}
