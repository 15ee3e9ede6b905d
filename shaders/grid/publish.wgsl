// Passes accumulators between the workgroups of one dispatch, and broadcasts values within a workgroup.
//
// WGSL's atomics are relaxed and no fence spans workgroups, so a flag cannot vouch for data at another address.
// Instead, as in "Decoupled Fallback" (Smith, Levien and Owens, 2025), each atomic word holds a state above 16 bits of
// payload, and a value counts only when all its words show one non-zero state. All who write one state to one slot
// write the same bits, so such a value is whole.
//
// An earlier dispatch clears the ticket counter and the slots after it. A dispatch of one tile has neither.

import accumulator::scratch;
import operator::{Acc, Words, pack, unpack};
import params::params;
import sizes::{ACC_WORDS, NONE};

// Whether tests may withhold or poison publications.
override SABOTAGE: bool;

// How often a slot is read before its total is recomputed. No workgroup is promised progress while another waits,
// so the wait must be bounded.
override PATIENCE: u32;
// Whether the backend makes `atomicLoad` a plain load, which a cache may answer with a stale copy for ever.
override CACHES_ATOMIC_LOADS: bool;

// The states. Another workgroup recomputes a total by another copy of the code, which the compiler may round
// differently, so its words must never mix with the owner's.
const RECOMPUTED = 1u;
const OWN = 2u;

struct Published {
    value: Acc,
    exists: bool,
}

// Numbers the workgroups in the order in which they call it.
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

// Polls a slot up to PATIENCE times.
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

// Gives all invocations the `word` of the one that `sends`. The result is uniform, so barriers may depend on it.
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
