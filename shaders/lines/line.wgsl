// Needs: pyramid.wgsl, source/line.wgsl. Provides: a segment's elements.

fn wr_line_of(segment: WrSegment) -> WrLine {
    let input = wr_input();
    let across = segment.outer * vec2(wr_params.outer_step_a, wr_params.outer_step_b)
        + segment.inner * vec2(wr_params.inner_step_a, wr_params.inner_step_b);
    let start = input.start + across + segment.first * input.step;
    return WrLine(start, input.step, vec2(0u), wr_params.first_segment + segment.number);
}
