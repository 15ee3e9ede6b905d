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

// How often a slot is read before its total is recomputed. No workgroup is promised progress while another waits,
// so the wait must be bounded.
override PATIENCE: u32;
// Whether `atomicLoad` may go on giving a cache's old copy, so that every total would seem to be missing.
override CACHES_ATOMIC_LOADS: bool;

// A total as another workgroup recomputed it. The compiler may round that copy of the code
// differently from the owner's, so the two must never mix.
const RECOMPUTED = 1u;
const OWN = 2u;

struct Published {
    value: Acc,
    exists: bool,
}

// A place among the workgroups that have drawn one.
fn next_ticket() -> u32 {
    if params.protocol.counter == NONE {
        return 0u;
    }
    return atomicAdd(&scratch[params.protocol.counter], 1u);
}

// The same for the whole workgroup, as a uniform value.
fn draw_ticket(rank: u32) -> u32 {
    var ticket = 0u;
    if rank == 0u {
        ticket = next_ticket();
    }
    return broadcast(ticket, rank == 0u);
}

fn first_word(slot: u32) -> u32 {
    return params.protocol.counter + 1u + slot * 2u * ACC_WORDS;
}

fn publish(slot: u32, state: u32, value: Acc) {
    if params.protocol.counter == NONE {
        return;
    }
    var words = pack(value);
    @if(SABOTAGE) {
        if params.protocol.withhold != 0u && slot % params.protocol.withhold == 0u {
            return;
        }
        words[0] ^= u32(slot + 1u == params.protocol.poison);
    }
    // The maximum, so that a late writer cannot take a slot back to an earlier state.
    let first = first_word(slot);
    @unroll for (var w = 0u; w < ACC_WORDS; w++) {
        atomicMax(&scratch[first + 2u * w], (state << 16u) | (words[w] & 0xffffu));
        atomicMax(&scratch[first + 2u * w + 1u], (state << 16u) | (words[w] >> 16u));
    }
}

fn poll(word: u32) -> u32 {
    @if(CACHES_ATOMIC_LOADS) return atomicOr(&scratch[word], 0u);
    @else return atomicLoad(&scratch[word]);
}

fn published(slot: u32) -> Published {
    let first = first_word(slot);
    var words: Words;
    var exists = false;
    for (var attempt = 0u; attempt < PATIENCE && !exists; attempt++) {
        var least = NONE;
        var most = 0u;
        @unroll for (var w = 0u; w < ACC_WORDS; w++) {
            let low = poll(first + 2u * w);
            let high = poll(first + 2u * w + 1u);
            words[w] = (low & 0xffffu) | (high << 16u);
            least = min(least, min(low, high));
            most = max(most, max(low, high));
        }
        exists = (least >> 16u) == (most >> 16u) && (most >> 16u) != 0u;
    }
    return Published(unpack(words), exists);
}

// These broadcasts go through atomics, because Metal's compiler has moved a plain load of such a variable ahead of
// its barrier. They need uniform control flow.
var<workgroup> signal: atomic<u32>;
var<workgroup> handed: array<atomic<u32>, ACC_WORDS>;
var<workgroup> lowest_missing: atomic<u32>;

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

// The lowest rank that still lacks its total, or NONE.
fn first_missing(missing: bool, rank: u32) -> u32 {
    if rank == 0u {
        atomicStore(&lowest_missing, NONE);
    }
    workgroupBarrier();
    if missing {
        atomicMin(&lowest_missing, rank);
    }
    return workgroupUniformLoad(&lowest_missing);
}
