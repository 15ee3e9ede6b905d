// An integer in 64 bits.
// Needs: integer.wgsl.

fn map(x: Bits) -> vec2<u32> {
    return to_long(x, select(0u, 0xffffffffu, is_negative(x)));
}
