// The accumulators of bins (cells), which any invocation may merge into by integer atomics. There is a copy of this
// module for those in workgroup memory, and one for those in the output buffer.

import atomics::{ADD, AND, ATOMICS, CARRY, MAX, MIN, OR};
import operator::{Acc, Words, identity, pack, unpack};
import sizes::{ACC_WORDS, NONE};

// The words of workgroup memory, or 0 for the output buffer.
override WORDS: u32;
// Without it, cells are only loaded and stored.
override MERGES: bool;
// Whether `merge` loops over just the words that change, rather than unrolling over all. Software adapters pay for each
// atomic in the code, even where no lane runs it.
override SEEKS: bool = false;

@if(WORDS > 0u) var<workgroup> words: array<atomic<u32>, WORDS>;
@else @group(0) @binding(6) var<storage, read_write> words: array<atomic<u32>>;

// The upper words of a multi-word sum are stored plus 2^31. A carry then seldom travels far, whereas around zero each
// change of sign would ripple through them all.
fn bias(w: u32) -> u32 {
    @if(MERGES) return select(0u, 0x80000000u, ATOMICS[w] == CARRY);
    @else return 0u;
}

fn without_bias(stored: Words) -> Acc {
    var plain = stored;
    var borrow = 0u;
    @unroll for (var w = 0u; w < ACC_WORDS; w++) {
        let owed = select(0u, bias(w) + borrow, bias(w) != 0u);
        borrow = u32(plain[w] < owed);
        plain[w] -= owed;
    }
    return unpack(plain);
}

fn load(first: u32) -> Acc {
    var stored: Words;
    @unroll for (var w = 0u; w < ACC_WORDS; w++) {
        stored[w] = atomicLoad(&words[first + w]);
    }
    return without_bias(stored);
}

// Only the identity may be stored where there is a bias, since nothing is carried here.
fn store(first: u32, acc: Acc) {
    var plain = pack(acc);
    @unroll for (var w = 0u; w < ACC_WORDS; w++) {
        atomicStore(&words[first + w], plain[w] + bias(w));
    }
}

fn reset(first: u32) {
    store(first, identity());
}

// Returns the carry. Exactly one invocation sees each overflow, whatever the order.
fn add(word: u32, value: u32, carry: u32) -> u32 {
    let addend = value + carry;
    var wraps = addend < value;
    if addend != 0u {
        wraps = atomicAdd(&words[word], addend) > ~addend;
    }
    return u32(wraps);
}

fn merge_bits(how: u32, word: u32, value: u32) {
    if value == select(0u, NONE, how == MIN || how == AND) {
        return;
    }
    // Flags are usually set already, and a load does not contend.
    @if(WORDS > 0u) if how == OR && (value & ~atomicLoad(&words[word])) == 0u {
        return;
    }
    if how == MIN {
        atomicMin(&words[word], value);
    } else if how == MAX {
        atomicMax(&words[word], value);
    } else if how == AND {
        atomicAnd(&words[word], value);
    } else if how == OR {
        atomicOr(&words[word], value);
    } else {
        atomicXor(&words[word], value);
    }
}

// A word that would change nothing is passed over, so one float takes two additions into an exact sum.
@if(!SEEKS)
fn merge(first: u32, acc: Acc) {
    var plain = pack(acc);
    var carry = 0u;
    @unroll for (var w = 0u; w < ACC_WORDS; w++) {
        if ATOMICS[w] == ADD || ATOMICS[w] == CARRY {
            carry = add(first + w, plain[w], select(0u, carry, ATOMICS[w] == CARRY));
        } else {
            merge_bits(ATOMICS[w], first + w, plain[w]);
        }
    }
}

@else
fn merge(first: u32, acc: Acc) {
    var plain = pack(acc);
    // A bit for each word that has something to add: without a carry into it, and with one.
    var changes = vec2(0u);
    var takes_carry = 0u;
    @unroll for (var w = 0u; w < ACC_WORDS; w++) {
        if ATOMICS[w] == ADD || ATOMICS[w] == CARRY {
            changes |= vec2(u32(plain[w] != 0u), u32(plain[w] != NONE || ATOMICS[w] == ADD)) << vec2(w);
            takes_carry |= u32(ATOMICS[w] == CARRY) << w;
        } else {
            merge_bits(ATOMICS[w], first + w, plain[w]);
        }
    }
    var carry = 0u;
    for (var left = changes.x; left != 0u; ) {
        let next = firstTrailingBit(left);
        var value = 0u;
        @unroll for (var w = 0u; w < ACC_WORDS; w++) {
            value = select(value, plain[w], w == next);
        }
        carry = add(first + next, value, carry & (takes_carry >> next));
        left = select(changes.x, changes.y, carry != 0u) & (0xfffffffeu << next);
        if left == 0u {
            break;
        }
    }
}
