// The mean in double precision, from a 128-bit sum.
// Needs: divide.wgsl for double precision, and carry.wgsl.

fn then(sum: vec4<u32>, at: WrPosition) -> Bits {
    let negative = sum.w >= 0x80000000u;
    var words = select(sum, add_words(~sum, vec4(0u), 1u).words, negative);
    let by_two = long_is_zero(words.zw);
    words = select(words, vec4(0u, 0u, words.xy), by_two);
    let by_one = words.w == 0u;
    words = select(words, vec4(0u, words.xyz), by_one);
    return divide(negative, leading_bits(words, 0u, false, select(0, -64, by_two) + select(0, -32, by_one)), at.count);
}
