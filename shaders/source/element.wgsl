// One range's elements, with narrow scalars widened by integer arithmetic alone.
// Needs: `word`, and the element's WORDS, SCALAR_BYTES and kind of scalar. Provides: `element`, `widen`.

alias Element = array<u32, WORDS>;

// The f32 bits of an f16. `unpack2x16float` may flush subnormals and need not keep infinities.
fn widen_half(bits: u32) -> u32 {
    let magnitude = bits & 0x7fffu;
    let normalise = wr_beyond(countLeadingZeros(magnitude), 21u);
    let exponent = select(112u - normalise, 224u, magnitude >= 0x7c00u);
    let wide = ((magnitude << normalise) << 13u) + (exponent << 23u);
    return select(wide, 0u, magnitude == 0u) | ((bits & 0x8000u) << 16u);
}

// The scalar that begins at `byte`, out of the word that holds it.
fn widen(holder: u32, byte: u32) -> u32 {
    const SPARE = 32u - 8u * SCALAR_BYTES;
    if SPARE == 0u {
        return holder;
    }
    let high = (holder >> (byte % 4u * 8u)) << SPARE;
    if IS_SIGNED {
        return bitcast<u32>(bitcast<i32>(high) >> SPARE);
    } else if IS_BF16 {
        return high;
    } else if IS_F16 {
        return widen_half(high >> SPARE);
    } else if IS_BOOL {
        return u32(high != 0u);
    }
    return high >> SPARE;
}

fn element(start: u32) -> Element {
    var scalars: Element;
    for (var s = 0u; s < WORDS; s++) { // unrolled
        let byte = start + s * SCALAR_BYTES;
        scalars[s] = widen(word(byte / 4u), byte);
    }
    return scalars;
}
