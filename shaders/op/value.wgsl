// A number as `Value`, with the device's arithmetic. Floats are rounded at every step. Integers wrap, which is the
// same for both signs.

import helpers::{wr_f64_from_bits, wr_f64_to_bits, wr_pin, wr_pin_f64, wr_zero};
import op::bits::{Bits, FLOAT, LONG, LOWEST_BIT, top_word, wrapping_add, wrapping_multiply};
import op::round::soft_add;

// Whether doubles are added in integers, on a device that has none.
override EMULATED: bool = false;

@if(!FLOAT || EMULATED) alias Value = Bits;
@elif(LONG) alias Value = f64;
@else alias Value = f32;

fn one() -> Value {
    @if(FLOAT) return Value(1.0);
    @else return LOWEST_BIT;
}

fn plus(a: Value, b: Value) -> Value {
    @if(EMULATED) return soft_add(a, b);
    @elif(FLOAT) return pinned(a + b);
    @else return wrapping_add(a, b);
}

fn times(a: Value, b: Value) -> Value {
    @if(FLOAT) return pinned(a * b);
    @else return wrapping_multiply(a, b);
}

// The rest is for floats alone.

fn pinned(x: Value) -> Value {
    @if(LONG) return wr_pin_f64(x);
    @else return wr_pin(x);
}

fn minus(a: Value, b: Value) -> Value {
    return pinned(a - b);
}

// What `sum` lost of `a + b`, by Knuth's TwoSum. Only the pins keep a compiler from simplifying this to 0.
fn rounding_error(a: Value, b: Value, sum: Value) -> Value {
    let share_of_b = minus(sum, a);
    return plus(minus(a, minus(sum, share_of_b)), minus(b, share_of_b));
}

fn to_bits(x: Value) -> Bits {
    @if(EMULATED) return x;
    @elif(LONG) return wr_f64_to_bits(x);
    @else return bitcast<u32>(x);
}

// Hides the bits from the compiler, which assumes that every float is finite.
fn from_bits(bits: Bits) -> Value {
    @if(LONG) return wr_f64_from_bits(bits ^ vec2(wr_zero));
    @else return bitcast<f32>(bits ^ wr_zero);
}

// The word that holds the sign and the exponent.
const TOP_WORD_OF_ONE = select(0x3f800000u, 0x3ff00000u, LONG);

fn top_word_of(x: Value) -> u32 {
    return top_word(to_bits(x));
}

fn from_top_word(word: u32) -> Value {
    @if(LONG) return wr_f64_from_bits(vec2(0u, word));
    @else return bitcast<f32>(word);
}

// For a count under 2^56. It is left unpinned so that a constant count folds away.
fn from_count(count: vec2<u32>) -> Value {
    return Value(count.y * 256u + (count.x >> 24u)) * 16777216.0 + Value(count.x & 0xffffffu);
}
