// The mean in double precision, from a 128-bit sum.
// Needs: divide.wgsl for double precision, and carry.wgsl.

fn then(sum: vec4<u32>, at: WrPosition) -> Bits {
    let negative = sum.w >= 0x80000000u;
    let magnitude = select(sum, add_words(~sum, vec4(0u), 1u).words, negative);
    let is_long = magnitude.w != 0u;
    let leading = select(magnitude.xyz, magnitude.yzw, is_long);
    return divide(round_words(negative, leading, is_long & (magnitude.x != 0u), select(0, 32, is_long)), at.count);
}
