// Needs: `vector`, element.wgsl, and VECTORS, the vectors that WR_CHUNK elements fill exactly.
// Provides: `chunk`, the WR_CHUNK dense elements from a 16-byte boundary on.

fn chunk(start: u32) -> array<Element, WR_CHUNK> {
    var loaded: array<vec4<u32>, VECTORS>;
    for (var v = 0u; v < VECTORS; v++) { // unrolled
        loaded[v] = vector(start / 16u + v);
    }
    var elements: array<Element, WR_CHUNK>;
    for (var e = 0u; e < WR_CHUNK; e++) { // unrolled
        for (var s = 0u; s < WORDS; s++) { // unrolled
            let byte = (e * WORDS + s) * SCALAR_BYTES;
            elements[e][s] = widen(loaded[byte / 16u][byte / 4u % 4u], byte);
        }
    }
    return elements;
}
