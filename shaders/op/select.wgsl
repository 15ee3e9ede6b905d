// The operator under a select, which counts what a predicate keeps, and the library's own predicates.

import function as predicate;
import helpers::WrPosition;

// Of a value and its flag, or of a key.
override WORDS: u32;

fn identity() -> u32 {
    return 0u;
}

fn lift(x: predicate::In, at: WrPosition) -> u32 {
    return u32(predicate::call(x, at));
}

fn combine(left: u32, right: u32) -> u32 {
    return left + right;
}

fn flagged(both: array<u32, WORDS>) -> bool {
    return both[WORDS - 1u] != 0u;
}

// Each key is zipped with the one before it.
fn new_key(keys: array<array<u32, WORDS>, 2>, at: WrPosition) -> bool {
    var differs = at.index.x == 0u;
    @unroll for (var w = 0u; w < WORDS; w++) {
        differs |= keys[0][w] != keys[1][w];
    }
    return differs;
}
