// Needs: `vector`, and VECTORS. Provides: `vectors_from` and `reach`, for chunks that begin on a 16-byte boundary.

fn vectors_from(start: u32) -> array<vec4<u32>, VECTORS> {
    var loaded: array<vec4<u32>, VECTORS>;
    for (var v = 0u; v < VECTORS; v++) { // unrolled
        loaded[v] = vector(start / 16u + v);
    }
    return loaded;
}

// How many of the input's elements from byte `start` on may be read as chunks.
fn reach(start: u32) -> u32 {
    return WR_NONE;
}
