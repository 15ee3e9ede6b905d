// Accumulators in workgroup memory. There is a copy of this module for each use.

import operator::{Acc, Words, pack, unpack};
import sizes::ACC_WORDS;
@with(N = ACC_WORDS) import software::queue;

override COUNT: u32;

// Very wide accumulators move in a loop over their words. Copied whole, each word is an instruction of its own, and a
// software adapter takes minutes to compile a thousand.
const BY_WORDS = queue::IS_NEEDED;

@if(BY_WORDS) var<workgroup> words: array<u32, COUNT * ACC_WORDS>;
@else var<workgroup> whole: array<Acc, COUNT>;

fn read(slot: u32) -> Acc {
    @if(!BY_WORDS) return whole[slot];
    @else {
        var value: Words;
        for (var w = 0u; w < ACC_WORDS; w++) {
            queue::push(&value, words[w * COUNT + slot]);
        }
        return unpack(value);
    }
}

fn write(slot: u32, acc: Acc) {
    @if(!BY_WORDS) whole[slot] = acc;
    @else {
        var value = pack(acc);
        for (var w = 0u; w < ACC_WORDS; w++) {
            words[w * COUNT + slot] = queue::pop(&value);
        }
    }
}
