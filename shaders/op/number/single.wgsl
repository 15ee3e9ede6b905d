// Provides: `Value` as the device's f32, with arithmetic that is rounded at every step.
// Needs: bits32.wgsl.

alias Value = f32;

fn to_bits(x: Value) -> Bits {
    return bitcast<u32>(x);
}

// Hides the bits from the compiler, which assumes that every float is finite.
fn from_bits(bits: Bits) -> Value {
    return bitcast<f32>(bits ^ wr_zero);
}

// The word that holds the sign and the exponent.
const TOP_WORD_OF_ONE = 0x3f800000u;

fn top_word_of(x: Value) -> u32 {
    return bitcast<u32>(x);
}

fn from_top_word(word: u32) -> Value {
    return bitcast<f32>(word);
}

fn one() -> Value {
    return Value(1.0);
}

fn plus(a: Value, b: Value) -> Value {
    return wr_pin(a + b);
}

fn minus(a: Value, b: Value) -> Value {
    return wr_pin(a - b);
}

fn times(a: Value, b: Value) -> Value {
    return wr_pin(a * b);
}

// For a count under 2^56. It is left unpinned so that a constant count folds away.
fn from_count(count: vec2<u32>) -> Value {
    return Value(count.y * 256u + (count.x >> 24u)) * 16777216.0 + Value(count.x & 0xffffffu);
}
