// The operator under a select, which counts what a predicate keeps, and the library's own predicates.

import function as predicate;
import helpers::WrPosition;
import op::bits::{Bits, is_nan, is_zero, same};

// The words of a value with its flag, or of a key.
override WORDS: u32;
// The bits that count in the low and the high word of a key.
override LOW_MASK: u32 = 0xffffffffu;
override HIGH_MASK: u32 = 0xffffffffu;

fn identity() -> u32 {
    return 0u;
}

fn lift(x: predicate::In, at: WrPosition) -> u32 {
    return u32(predicate::call(x, at));
}

fn combine(left: u32, right: u32) -> u32 {
    return left + right;
}

fn always(x: array<u32, WORDS>) -> bool {
    return true;
}

fn flagged(both: array<u32, WORDS>) -> bool {
    return both[WORDS - 1u] != 0u;
}

// Whether a run of equal keys begins here. Each key is zipped with the one before it.
fn new_key(keys: array<array<u32, WORDS>, 2>, at: WrPosition) -> bool {
    var differs = at.index.x == 0u;
    @unroll for (var w = 0u; w < WORDS; w++) {
        differs |= ((keys[0][w] ^ keys[1][w]) & select(HIGH_MASK, LOW_MASK, w == 0u)) != 0u;
    }
    return differs;
}

// The same for floats, where both zeros are one key and so are all NaNs.
fn new_float(keys: array<Bits, 2>, at: WrPosition) -> bool {
    let is_alike = (is_zero(keys[0]) & is_zero(keys[1])) | (is_nan(keys[0]) & is_nan(keys[1]));
    return (at.index.x == 0u) | !(same(keys[0], keys[1]) | is_alike);
}
