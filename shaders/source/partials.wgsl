// The source of the upper levels: accumulators that an earlier dispatch left in the scratch buffer.
// Provides: `WrItem`, `wr_item`, `wr_chunk`, `wr_reach`, `wr_lift`.

alias WrItem = WrAcc;

fn wr_item(line: WrLine, i: u32) -> WrItem {
    return wr_load_partial(line.start.x + i * line.step.x);
}

fn wr_chunk(line: WrLine, first: u32) -> array<WrItem, 1> {
    return array(wr_item(line, first));
}

fn wr_lift(item: WrItem, line: WrLine, i: u32) -> WrAcc {
    return item;
}

fn wr_reach(line: WrLine) -> u32 {
    return 0u;
}
