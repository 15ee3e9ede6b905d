// Lavapipe pays for each component that it loads, whatever its width, so two wide ones beat four narrow ones.
// Needs: 64-bit integers. Provides: `Vector`, 16 bytes, and `folded`, the XOR of its 32-bit words.

alias Vector = vec2<u64>;

fn folded(vector: Vector) -> u32 {
    let both = vector.x ^ vector.y;
    return u32(both) ^ u32(both >> 32u);
}
