// Provides: an f64's bits, low word first. naga reaches them only through u64.

fn wr_f64_from_bits(bits: vec2<u32>) -> f64 {
    return bitcast<f64>(u64(bits.x) | (u64(bits.y) << 32u));
}

fn wr_f64_to_bits(x: f64) -> vec2<u32> {
    let bits = bitcast<u64>(x);
    return vec2(u32(bits), u32(bits >> 32u));
}
