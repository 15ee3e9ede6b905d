// The predicate of a select by flags. Needs: WORDS, of a value and its flag. The flag is the last.

fn keep(both: array<u32, WORDS>) -> bool {
    return both[WORDS - 1u] != 0u;
}
