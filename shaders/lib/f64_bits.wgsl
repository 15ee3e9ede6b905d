// Provides: an f64's bits, low word first.

fn wr_f64_from_bits(bits: vec2<u32>) -> f64 {
    return bitcast<f64>(bits);
}

fn wr_f64_to_bits(x: f64) -> vec2<u32> {
    return bitcast<vec2<u32>>(x);
}
