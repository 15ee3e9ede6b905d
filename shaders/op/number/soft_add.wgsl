// Provides: `Value` as a double's bits, with IEEE 754 addition in integers alone.
// Needs: round.wgsl, for double precision.

alias Value = Bits;

// Below the last place: more than the three that rounding needs, and room above for a carry.
const GUARD_BITS = 10u;

fn plus(a: Value, b: Value) -> Value {
    let swap = less(magnitude_of(a), magnitude_of(b));
    let large = select(a, b, swap);
    let small = select(b, a, swap);
    let opposed = top_is_set(a ^ b);

    let x = unpack_float(large);
    let y = unpack_float(small);
    let base = long_shift_left(x.significand, GUARD_BITS);
    let addend = long_shift_right_sticky(long_shift_left(y.significand, GUARD_BITS), u32(x.exponent - y.exponent));
    let total = select(wr_add_u64(base, addend), long_subtract(base, addend), opposed);

    let cancels = same(a ^ b, TOP_BIT);
    let rounded = round_and_pack(top_is_set(large) & !cancels, Scaled(total, x.exponent - i32(GUARD_BITS)));
    return select(select(large, NAN, cancels | is_nan(large)), rounded, is_finite(large));
}
