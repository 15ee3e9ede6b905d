// Loads and stores of very wide values on software adapters. Such a value has too many words to unroll over, and a loop
// that indexes a local array by its counter takes minutes to compile. So the array is a shift register: each iteration
// moves all words down by one, and every index is a constant. There is a copy of this module for each width.

import sizes::LONGEST_UNQUEUED;

override N: u32;

const IS_NEEDED = N > LONGEST_UNQUEUED;
// The shift is two nested loops, so that each is short enough to unroll.
const ROW = 16u;
const LAST = N - 1u;

// After N calls the words are in the order that they came.
fn push(words: ptr<function, array<u32, N>>, word: u32) {
    @unroll for (var row = 0u; row < LAST / ROW + 1u; row++) {
        @unroll for (var column = 0u; column < ROW; column++) {
            (*words)[min(row * ROW + column, LAST)] = (*words)[min(row * ROW + column + 1u, LAST)];
        }
    }
    (*words)[LAST] = word;
}

fn pop(words: ptr<function, array<u32, N>>) -> u32 {
    let first = (*words)[0];
    push(words, first);
    return first;
}
