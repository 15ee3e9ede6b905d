// Needs: a source of elements. Provides: `wr_lift`, and the position that the operator is told.

fn wr_position(line: WrLine, i: u32) -> WrPosition {
    let own = wr_skip(line, i);
    return WrPosition(own.index, vec2(0u), wr_a_texel(own.start.x), own.segment);
}

fn wr_lift(item: WrItem, line: WrLine, i: u32) -> WrAcc {
    return wr_op_lift(item, wr_position(line, i));
}
