// The sum of integers in 128 bits, which no input can overflow.
// Needs: integer.wgsl and carry.wgsl.

fn identity() -> vec4<u32> {
    return vec4(0u);
}

fn lift(x: Bits) -> vec4<u32> {
    let fill = select(0u, 0xffffffffu, is_negative(x));
    return vec4(to_long(x, fill), fill, fill);
}

fn combine(left: vec4<u32>, right: vec4<u32>) -> vec4<u32> {
    return add_words(left, right, 0u).words;
}
