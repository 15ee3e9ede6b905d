// A pair of vectors as a vector of pairs.
// Needs: `Bits` and `LANES`.

fn map(pair: array<array<Bits, LANES>, 2>) -> array<array<Bits, 2>, LANES> {
    var vectors = pair;
    var pairs: array<array<Bits, 2>, LANES>;
    for (var lane = 0; lane < LANES; lane++) {
        pairs[lane] = array(vectors[0][lane], vectors[1][lane]);
    }
    return pairs;
}
