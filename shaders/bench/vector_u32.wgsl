// Needs: nothing. Provides: `Vector`, 16 bytes as four 32-bit words, and `folded`, the XOR of those.

alias Vector = vec4<u32>;

fn folded(vector: Vector) -> u32 {
    return vector.x ^ vector.y ^ vector.z ^ vector.w;
}
