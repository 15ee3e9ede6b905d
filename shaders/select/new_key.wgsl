// The predicate that finds where runs begin. Needs: WORDS of a key, zipped with the key before it.

fn keep(keys: array<array<u32, WORDS>, 2>, at: WrPosition) -> bool {
    var differs = at.index.x == 0u;
    for (var w = 0u; w < WORDS; w++) { // unrolled
        differs |= keys[0][w] != keys[1][w];
    }
    return differs;
}
