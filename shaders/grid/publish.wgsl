// Passes accumulators between the workgroups of one dispatch, with no ordering between locations, and then from the
// one invocation that learns of them to its whole workgroup.
//
// Each atomic word holds a state above 16 bits of payload, and a value counts only when all its words
// show one state. All who write one state to one slot write the same bits, so such a value is whole.
// An earlier dispatch cleared the counter and the slots that follow it. A lone tile has nobody to tell, and has none.

import accumulator::scratch;
import operator::{Acc, Words, pack, unpack};
import params::params;
import sizes::{ACC_WORDS, NONE};

// Whether tests may withhold or poison publications.
override SABOTAGE: bool;

const UNPUBLISHED = 0u;
// A tile's total as another workgroup recomputed it. The compiler may round that copy of the code
// differently from the owner's, so the two must never mix.
const RECOMPUTED = 1u;
const TILE_TOTAL = 2u;
const RUNNING_TOTAL = 3u;
// How often a slot is read before its tile is recomputed. No workgroup is promised progress while
// another waits, so the wait must be bounded.
const PATIENCE = 4u;

struct Published {
    value: Acc,
    state: u32,
}

// The workgroup's place among those that have drawn one.
fn draw_ticket(rank: u32) -> u32 {
    var ticket = 0u;
    if rank == 0u && params.protocol.counter != NONE {
        ticket = atomicAdd(&scratch[params.protocol.counter], 1u);
    }
    return broadcast(ticket, rank == 0u);
}

fn slot_of(tile: u32) -> u32 {
    return params.protocol.counter + 1u + tile * 2u * ACC_WORDS;
}

fn publish(tile: u32, state: u32, value: Acc) {
    if params.protocol.counter == NONE {
        return;
    }
    var words = pack(value);
    @if(SABOTAGE) {
        if params.protocol.withhold != 0u && tile % params.protocol.withhold == 0u {
            return;
        }
        words[0] ^= u32(tile + 1u == params.protocol.poison);
    }
    // The maximum, so that a late writer cannot take a slot back to an earlier state.
    let slot = slot_of(tile);
    @unroll for (var w = 0u; w < ACC_WORDS; w++) {
        atomicMax(&scratch[slot + 2u * w], (state << 16u) | (words[w] & 0xffffu));
        atomicMax(&scratch[slot + 2u * w + 1u], (state << 16u) | (words[w] >> 16u));
    }
}

fn published(tile: u32) -> Published {
    let slot = slot_of(tile);
    var words: Words;
    var state = UNPUBLISHED;
    for (var attempt = 0u; attempt < PATIENCE && state == UNPUBLISHED; attempt++) {
        var least = NONE;
        var most = 0u;
        @unroll for (var w = 0u; w < ACC_WORDS; w++) {
            let low = atomicLoad(&scratch[slot + 2u * w]);
            let high = atomicLoad(&scratch[slot + 2u * w + 1u]);
            words[w] = (low & 0xffffu) | (high << 16u);
            least = min(least, min(low, high));
            most = max(most, max(low, high));
        }
        state = select(UNPUBLISHED, most >> 16u, (least >> 16u) == (most >> 16u));
    }
    return Published(unpack(words), state);
}

// Broadcasts go through atomics, because Metal's compiler has moved a plain load of such a variable ahead of its
// barrier. They need uniform control flow.
var<workgroup> signal: atomic<u32>;
var<workgroup> handed: array<atomic<u32>, ACC_WORDS>;

// The `word` of the one invocation that `sends`. It is uniform, so barriers may depend on it.
fn broadcast(word: u32, sends: bool) -> u32 {
    if sends {
        atomicStore(&signal, word);
    }
    return workgroupUniformLoad(&signal);
}

// The same for an accumulator, which is not uniform. Two calls need a barrier between them.
fn broadcast_acc(acc: Acc, sends: bool) -> Acc {
    var words = pack(acc);
    if sends {
        @unroll for (var w = 0u; w < ACC_WORDS; w++) {
            atomicStore(&handed[w], words[w]);
        }
    }
    workgroupBarrier();
    @unroll for (var w = 0u; w < ACC_WORDS; w++) {
        words[w] = atomicLoad(&handed[w]);
    }
    return unpack(words);
}
