// Each workgroup merges its tile's total into one accumulator, word by word, in any order. An earlier
// dispatch set that to the identity, and only a later one reads it.
// Needs: tiles.wgsl, atomic scratch, and WR_ATOMICS, which says how each word merges. Provides: `wr_main`.

fn wr_atomic_float_add(word: u32, bits: u32) {
    // A retry waits for nobody: it means that another workgroup got through, or a spurious failure.
    var seen = atomicLoad(&wr_scratch[word]);
    loop {
        let sum = bitcast<u32>(bitcast<f32>(seen) + bitcast<f32>(bits));
        let swap = atomicCompareExchangeWeak(&wr_scratch[word], seen, sum);
        if swap.exchanged {
            break;
        }
        seen = swap.old_value;
    }
}

// Returns the carry into the next word. Each wrap is seen by exactly one workgroup, whatever the order.
fn wr_atomic_merge(how: u32, word: u32, value: u32, carry: u32) -> u32 {
    if how == WR_ADD || how == WR_CARRY {
        let addend = value + select(0u, carry, how == WR_CARRY);
        let old = atomicAdd(&wr_scratch[word], addend);
        return u32(addend < value || old + addend < old);
    } else if how == WR_MIN {
        atomicMin(&wr_scratch[word], value);
    } else if how == WR_MAX {
        atomicMax(&wr_scratch[word], value);
    } else if how == WR_AND {
        atomicAnd(&wr_scratch[word], value);
    } else if how == WR_OR {
        atomicOr(&wr_scratch[word], value);
    } else if how == WR_XOR {
        atomicXor(&wr_scratch[word], value);
    } else {
        wr_atomic_float_add(word, value);
    }
    return 0u;
}

fn wr_main(group: u32, rank: u32, lanes: u32) {
    let words = wr_op_pack(wr_tile_total(group, rank, lanes));
    if rank == 0u {
        var carry = 0u;
        for (var w = 0u; w < WR_ACC_WORDS; w++) { // unrolled
            carry = wr_atomic_merge(WR_ATOMICS[w], wr_params.target_start + w, words[w], carry);
        }
    }
}
