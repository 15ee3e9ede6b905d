// The words of a value that is too wide for its loads and stores to be written out. A loop over them would index an
// array by its counter, which takes a software adapter minutes to compile. So the words move up one place each turn,
// and every index is a constant. There is a copy of this module for each width.

import sizes::LONGEST_UNQUEUED;

override N: u32;

const IS_NEEDED = N > LONGEST_UNQUEUED;
// The moves are in rows, so that neither loop is too long to be written out.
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
