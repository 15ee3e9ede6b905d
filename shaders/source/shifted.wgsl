// As aligned.wgsl, for chunks that begin anywhere: one vector more is loaded, and all are shifted into place.
// Needs: `vector` and its binding `vectors`, VECTORS, SIZE, SCALAR_BYTES. Provides: `vectors_from`, `reach`.

// The 16 bytes that begin `start % 16` bytes into `low`.
fn funnel(low: vec4<u32>, high: vec4<u32>, start: u32) -> vec4<u32> {
    let by_two = (start & 8u) != 0u;
    let by_one = (start & 4u) != 0u;
    let head = select(low, vec4(low.zw, high.xy), by_two);
    let rest = select(high.xy, high.zw, by_two);
    let shifted = select(head, vec4(head.yzw, rest.x), by_one);
    if SCALAR_BYTES == 4u {
        return shifted;
    }
    let following = vec4(shifted.yzw, select(rest.x, rest.y, by_one));
    let bits = start % 4u * 8u;
    return (shifted >> vec4(bits)) | ((following << vec4(1u)) << vec4(31u - bits));
}

fn vectors_from(start: u32) -> array<vec4<u32>, VECTORS> {
    var loaded: array<vec4<u32>, VECTORS>;
    var low = vector(start / 16u);
    for (var v = 0u; v < VECTORS; v++) { // unrolled
        // An aligned chunk needs no vector more, and the binding may not have one.
        let high = vector(select(start / 16u + 1u, (start + 15u) / 16u, v + 1u == VECTORS) + v);
        loaded[v] = funnel(low, high, start);
        low = high;
    }
    return loaded;
}

// A binding may end within a vector, which then cannot be loaded.
fn reach(start: u32) -> u32 {
    return wr_beyond(arrayLength(&vectors) * 16u, start) / SIZE;
}
