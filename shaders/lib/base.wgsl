// Provides: small things that all kernels share.

// No such index, or no such place in the scratch buffer.
const WR_NONE = 0xffffffffu;

fn wr_div_ceil(a: u32, b: u32) -> u32 {
    return a / b + u32(a % b != 0u);
}

// `a - b`, or 0 if that is negative.
fn wr_beyond(a: u32, b: u32) -> u32 {
    return max(a, b) - b;
}

// Spreads a power-of-two stride over the 32 banks of workgroup memory.
fn wr_padded(slot: u32) -> u32 {
    return slot + slot / 32u;
}
