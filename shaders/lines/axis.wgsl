// The shape of `lines` lines of `count` elements, in rows of `width`. Work items run along such a row
// first, so that neighbouring invocations read neighbouring columns.
// Provides: `wr_segment`, `wr_block`, `wr_node_slot`.

fn wr_line_at(outer: u32, inner: u32) -> WrSegment {
    return WrSegment(outer * wr_params.width + inner, outer, inner, 0u, wr_params.count);
}

fn wr_segment(number: u32) -> WrSegment {
    let outer = number / wr_params.width;
    return wr_line_at(outer, number - outer * wr_params.width);
}

// This dispatch covers `blocks` nodes of each line, from `first_tile` on.
fn wr_block(item: u32, level: u32) -> WrBlock {
    let row = item / wr_params.width;
    let outer = row / wr_params.blocks;
    let segment = wr_line_at(outer, item - row * wr_params.width);
    let number = wr_params.first_tile + row - outer * wr_params.blocks;
    return WrBlock(segment, number, item < wr_params.items && number < (wr_blocks(segment) >> level));
}

fn wr_node_slot(segment: WrSegment, level: u32, number: u32) -> u32 {
    return wr_in_order(level, number) * wr_params.lines + segment.number;
}
