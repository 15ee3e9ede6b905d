// Provides: `wr_keep`, which copies an element of narrow scalars. Other invocations write the rest of the
// same words, so each scalar's bits are cleared and set by atomics that leave the others alone.

@group(0) @binding(6) var<storage, read_write> wr_output: array<atomic<u32>>;

fn wr_keep(line: WrLine, i: u32, start: u32) {
    const BITS = (1u << (8u * wr_a_SCALAR_BYTES)) - 1u;
    for (var s = 0u; s < wr_a_WORDS; s++) { // unrolled
        let origin = line.start.x + i * line.step.x + s * wr_a_SCALAR_BYTES;
        let scalar = (wr_a_word(origin / 4u) >> (origin % 4u * 8u)) & BITS;
        let byte = start + s * wr_a_SCALAR_BYTES;
        atomicAnd(&wr_output[byte / 4u], ~(BITS << (byte % 4u * 8u)));
        atomicOr(&wr_output[byte / 4u], scalar << (byte % 4u * 8u));
    }
}
