// Subgroup shuffles of whole accumulators, and a vote. All need uniform control flow. Without subgroups, each
// invocation acts as a subgroup of one.

import operator::{Acc, pack, unpack};
import sizes::{ACC_WORDS, EMULATED_LANES, SUBGROUPS};
@if(EMULATED_LANES > 0u) import verify::emulated_lanes::{exchange, seat};

// Lets a test see that shuffles were used.
override SPOILED_SHUFFLES: bool = false;

// The accumulator of the lane whose number is this one's XOR `mask`.
fn shuffle(acc: Acc, mask: u32) -> Acc {
    var words = pack(acc);
    @unroll for (var w = 0u; w < ACC_WORDS; w++) {
        @if(EMULATED_LANES > 0u) words[w] = exchange(words[w], seat ^ mask);
        @elif(SUBGROUPS) words[w] = subgroupShuffleXor(words[w], mask);
    }
    @if(SPOILED_SHUFFLES && SUBGROUPS) words[0] ^= 1u;
    return unpack(words);
}

// The accumulator of lane `lane`.
fn from_lane(acc: Acc, lane: u32) -> Acc {
    var words = pack(acc);
    @unroll for (var w = 0u; w < ACC_WORDS; w++) {
        @if(EMULATED_LANES > 0u) words[w] = exchange(words[w], lane);
        @elif(SUBGROUPS) words[w] = subgroupShuffle(words[w], lane);
    }
    @if(SPOILED_SHUFFLES && SUBGROUPS) words[0] ^= 1u;
    return unpack(words);
}

fn any_lane(holds: bool) -> bool {
    @if(EMULATED_LANES > 0u) {
        var some = u32(holds);
        for (var mask = 1u; mask < EMULATED_LANES; mask *= 2u) {
            some |= exchange(some, seat ^ mask);
        }
        return some != 0u;
    }
    @elif(SUBGROUPS) return subgroupAny(holds);
    @else return holds;
}
