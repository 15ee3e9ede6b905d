// Needs: `vectors_from`, element.wgsl, and VECTORS, the vectors that WR_CHUNK elements fill exactly.
// Provides: `chunk`, the WR_CHUNK dense elements from byte `start` on.

fn chunk(start: u32) -> array<Element, WR_CHUNK> {
    let loaded = vectors_from(start);
    var elements: array<Element, WR_CHUNK>;
    for (var e = 0u; e < WR_CHUNK; e++) { // unrolled
        for (var s = 0u; s < WORDS; s++) { // unrolled
            let byte = (e * WORDS + s) * SCALAR_BYTES;
            elements[e][s] = widen(loaded[byte / 16u][byte / 4u % 4u], byte);
        }
    }
    return elements;
}
