// Sorts the lines of a tile by Batcher's bitonic network ("Sorting networks and their applications", 1968). Each line has
// the same power of two of slots. The cost does not depend on the data, and nothing but barriers is needed.
//
// An invocation holds eight entries, whose slots differ in three adjacent bits. It runs the network's steps on those bits
// in registers, and then the workgroup deals the entries out anew.

import sizes::{TILE, WORKGROUP};

// Entries compare as numbers of so many words, the most significant first. No two of a line may be equal.
override WORDS: u32;

const HELD = 8u;

alias Entry = array<u32, WORDS>;
alias Entries = array<Entry, HELD>;
alias Slots = array<u32, HELD>;

var<workgroup> dealt: array<u32, TILE>;

// No deal has a bank conflict under this permutation of the slots.
fn banked(slot: u32) -> u32 {
    return slot ^ ((slot >> 3u) & 31u);
}

// Those of an invocation whose entries differ in the three bits from `low` on.
fn slots_from(low: u32, rank: u32) -> Slots {
    let first = ((rank >> low) << (low + 3u)) | (rank & ((1u << low) - 1u));
    var slots: Slots;
    @unroll for (var j = 0u; j < HELD; j++) {
        slots[j] = first | (j << low);
    }
    return slots;
}

fn all_banked(slots: Slots) -> Slots {
    var places: Slots;
    @unroll for (var j = 0u; j < HELD; j++) {
        places[j] = banked(slots[j]);
    }
    return places;
}

// Gives up `entries`, which have the slots `own`, and takes those of `wanted`.
fn deal(entries: Entries, own: Slots, wanted: Slots) -> Entries {
    let written = all_banked(own);
    let read = all_banked(wanted);
    var taken: Entries;
    @unroll for (var w = 0u; w < WORDS; w++) {
        @unroll for (var j = 0u; j < HELD; j++) {
            dealt[written[j]] = entries[j][w];
        }
        workgroupBarrier();
        @unroll for (var j = 0u; j < HELD; j++) {
            taken[j][w] = dealt[read[j]];
        }
        workgroupBarrier();
    }
    return taken;
}

fn is_less(a: Entry, b: Entry) -> bool {
    var less = false;
    @unroll for (var done = 0u; done < WORDS; done++) {
        const w = WORDS - 1u - done;
        less = select(a[w] < b[w], less, a[w] == b[w]);
    }
    return less;
}

// The steps on the held bits below `bits`, from the highest. A slot that has the bit `reversing` sorts downwards.
fn merge_held(held: Entries, slots: Slots, bits: u32, reversing: u32) -> Entries {
    var entries = held;
    @unroll for (var done = 0u; done < 3u; done++) {
        const gap = 4u >> done;
        if 2u - done < bits {
            @unroll for (var pair = 0u; pair < HELD / 2u; pair++) {
                const low = pair / gap * 2u * gap + pair % gap;
                let a = entries[low];
                let b = entries[low + gap];
                let swaps = is_less(b, a) != ((slots[low] & reversing) != 0u);
                @unroll for (var w = 0u; w < WORDS; w++) {
                    entries[low][w] = select(a[w], b[w], swaps);
                    entries[low + gap][w] = select(b[w], a[w], swaps);
                }
            }
        }
    }
    return entries;
}

// Sorts each line of 2^`line_bits` slots. The invocation brings `entries` for any `slots`. It ends with a barrier.
fn sort_lines(entries: Entries, slots: Slots, line_bits: u32, rank: u32) {
    var held = deal(entries, slots, slots_from(0u, rank));
    var low = 0u;
    for (var merged_bits = 1u; merged_bits <= line_bits; merged_bits++) {
        for (var bits = merged_bits; bits > 0u; bits = low) {
            let next = min((bits - 1u) / 3u * 3u, firstLeadingBit(WORKGROUP));
            if next != low {
                held = deal(held, slots_from(low, rank), slots_from(next, rank));
                low = next;
            }
            held = merge_held(held, slots_from(low, rank), bits - low, (1u << merged_bits) & ((1u << line_bits) - 1u));
        }
    }
    @unroll for (var j = 0u; j < HELD; j++) {
        dealt[banked(rank * HELD + j)] = held[j][WORDS - 1u];
    }
    workgroupBarrier();
}

// After `sort_lines`: the last word of the entry in a slot.
fn last_word_at(slot: u32) -> u32 {
    return dealt[banked(slot)];
}
