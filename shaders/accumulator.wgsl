// Combining accumulators where one may be absent, and storing them in a plan's scratch buffer. The identity does not
// stand in for an absent one, since it could change a bit: -0 + 0 is 0.

import operator::{Acc, Words, combine, identity, pack, unpack};
import sizes::{ACC_WORDS, NONE};
@with(N = ACC_WORDS) import software::queue as partial_queue;

// `select`, for any accumulator.
fn pick(otherwise: Acc, chosen: Acc, choose: bool) -> Acc {
    if choose {
        return chosen;
    }
    return otherwise;
}

// A node of the carry tree: with no right neighbour, `left` is carried untouched.
fn join(left: Acc, right: Acc, has_right: bool) -> Acc {
    if has_right {
        return combine(left, right);
    }
    return left;
}

// The total of all before some element. If there is nothing, `value` is the identity and is not combined.
struct Prefix {
    value: Acc,
    exists: bool,
}

fn extend(prefix: Prefix, next: Acc) -> Acc {
    if prefix.exists {
        return combine(prefix.value, next);
    }
    return next;
}

// Whether the workgroups of one dispatch talk to each other through the scratch buffer.
override ATOMIC_SCRATCH: bool = false;

@if(ATOMIC_SCRATCH) @group(0) @binding(5) var<storage, read_write> scratch: array<atomic<u32>>;
@else @group(0) @binding(5) var<storage, read_write> scratch: array<u32>;

fn scratch_word(word: u32) -> u32 {
    @if(ATOMIC_SCRATCH) return atomicLoad(&scratch[word]);
    @else return scratch[word];
}

fn set_scratch_word(word: u32, value: u32) {
    @if(ATOMIC_SCRATCH) atomicStore(&scratch[word], value);
    @else scratch[word] = value;
}

fn load_partial(word: u32) -> Acc {
    var words: Words;
    @unroll for (var w = 0u; w < ACC_WORDS; w++) {
        @if(partial_queue::IS_NEEDED) partial_queue::push(&words, scratch_word(word + w));
        @else words[w] = scratch_word(word + w);
    }
    return unpack(words);
}

fn store_partial(word: u32, acc: Acc) {
    var words = pack(acc);
    @unroll for (var w = 0u; w < ACC_WORDS; w++) {
        @if(partial_queue::IS_NEEDED) set_scratch_word(word + w, partial_queue::pop(&words));
        @else set_scratch_word(word + w, words[w]);
    }
}

fn load_prefix(word: u32) -> Prefix {
    if word == NONE {
        return Prefix(identity(), false);
    }
    return Prefix(load_partial(word), true);
}
