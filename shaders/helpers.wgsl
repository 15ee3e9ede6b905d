// The public helpers, which every operator may use. They keep these names in the complete shader.

override F64: bool;

// Where an element or a result stands. 64-bit numbers have their low word first.
struct WrPosition {
    index: vec2<u32>,
    count: vec2<u32>,
    texel: vec3<u32>,
    segment: u32,
}

// The entry point sets it, to a zero that the compiler cannot see.
var<private> wr_zero: u32;
// Set by a total of narrow integers that does not fit its result. The entry point reports it.
var<private> wr_has_wrapped: bool;

// Rounds `x` here and now: the compiler can neither fuse nor regroup arithmetic across this call.
fn wr_pin(x: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) ^ wr_zero);
}

fn wr_pin_vec2(x: vec2<f32>) -> vec2<f32> {
    return bitcast<vec2<f32>>(bitcast<vec2<u32>>(x) ^ vec2(wr_zero));
}

fn wr_pin_vec3(x: vec3<f32>) -> vec3<f32> {
    return bitcast<vec3<f32>>(bitcast<vec3<u32>>(x) ^ vec3(wr_zero));
}

fn wr_pin_vec4(x: vec4<f32>) -> vec4<f32> {
    return bitcast<vec4<f32>>(bitcast<vec4<u32>>(x) ^ vec4(wr_zero));
}

// Compilers assume that floats are never NaN, so these tests go by bits they cannot reason about.
fn wr_is_nan(x: f32) -> bool {
    return ((bitcast<u32>(x) ^ wr_zero) & 0x7fffffffu) > 0x7f800000u;
}

fn wr_is_finite(x: f32) -> bool {
    return ((bitcast<u32>(x) ^ wr_zero) & 0x7fffffffu) < 0x7f800000u;
}

// WGSL rejects these two as constants.
fn wr_infinity() -> f32 {
    return bitcast<f32>(0x7f800000u ^ wr_zero);
}

fn wr_nan() -> f32 {
    return bitcast<f32>(0x7fc00000u ^ wr_zero);
}

// The wrapping sum of two 64-bit integers.
fn wr_add_u64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let low = a.x + b.x;
    return vec2(low, a.y + b.y + u32(low < a.x));
}

// naga reaches an f64's bits only through u64.
@if(F64)
fn wr_f64_from_bits(bits: vec2<u32>) -> f64 {
    return bitcast<f64>(u64(bits.x) | (u64(bits.y) << 32u));
}

@if(F64)
fn wr_f64_to_bits(x: f64) -> vec2<u32> {
    let bits = bitcast<u64>(x);
    return vec2(u32(bits), u32(bits >> 32u));
}

@if(F64)
fn wr_pin_f64(x: f64) -> f64 {
    return wr_f64_from_bits(wr_f64_to_bits(x) ^ vec2(wr_zero));
}
