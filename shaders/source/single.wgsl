// The source of one range. Needs: that range behind `wr_a_`.
// Provides: `WrItem`, `wr_item`, `wr_chunk`, `wr_reach`.

alias WrItem = wr_a_Element;

fn wr_item(line: WrLine, i: u32) -> WrItem {
    return wr_a_element(line.start.x + i * line.step.x);
}

fn wr_chunk(line: WrLine, first: u32) -> array<WrItem, WR_CHUNK> {
    return wr_a_chunk(line.start.x + first * wr_a_SIZE);
}

// How many of a line's elements `wr_chunk` may read, if the input has vectors at all.
fn wr_reach(line: WrLine) -> u32 {
    return wr_a_reach(line.start.x);
}
