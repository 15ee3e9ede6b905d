// The source of one range. Needs: that range behind `wr_a_`. Provides: `WrItem`, `wr_item`, `wr_chunk`.

alias WrItem = wr_a_Element;

fn wr_item(line: WrLine, i: u32) -> WrItem {
    return wr_a_element(line.start.x + i * line.step.x);
}

fn wr_chunk(line: WrLine, first: u32) -> array<WrItem, WR_CHUNK> {
    return wr_a_chunk(line.start.x + first * wr_a_SIZE);
}
