// Provides: `WrLine`, a sequence of evenly spaced elements, which is all that a kernel knows of its input.

struct WrLine {
    // Where element 0 is, and the distance between elements, in each of up to two zipped ranges: bytes
    // for a buffer, texels for a texture, words for partials. The arithmetic wraps, so `start` may lie
    // before the binding as long as the elements that are read lie within it.
    start: vec2<u32>,
    step: vec2<u32>,
    // What the operator is told of element 0.
    index: vec2<u32>,
    segment: u32,
}

fn wr_input() -> WrLine {
    return WrLine(
        vec2(wr_params.start_a, wr_params.start_b),
        vec2(wr_params.step_a, wr_params.step_b),
        vec2(wr_params.index_low, wr_params.index_high),
        0u,
    );
}

fn wr_skip(line: WrLine, elements: u32) -> WrLine {
    let index = wr_add_u64(line.index, vec2(elements, 0u));
    return WrLine(line.start + elements * line.step, line.step, index, line.segment);
}

// Whether the input is dense and, unless the source shifts its vectors, begins on a 16-byte boundary.
fn wr_has_vectors() -> bool {
    return WR_VECTORS && wr_params.vectors != 0u;
}
