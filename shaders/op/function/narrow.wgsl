// A 128-bit sum cut down to `Bits`, and whether that changed it.
// Needs: checked.wgsl.

fn then(sum: vec4<u32>) -> CheckedWords {
    let value = from_long(sum.xy);
    let fill = select(0u, 0xffffffffu, is_negative(value));
    return checked(value, any(sum != vec4(to_long(value, fill), fill, fill)));
}
