// Needs: nothing. Provides: the predicate of the select that is timed, true for half of all words.

fn keep(x: u32) -> bool {
    return x >= 0x80000000u;
}
