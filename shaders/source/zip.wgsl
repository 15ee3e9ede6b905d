// The source of two ranges side by side. Needs: them behind `wr_a_` and `wr_b_`.
// Provides: `WrItem`, `wr_item`, `wr_chunk`, `wr_reach`.

alias WrItem = wr_op_In;

fn wr_zip(a: wr_a_Element, b: wr_b_Element) -> WrItem {
    var both: WrItem;
    for (var w = 0u; w < wr_a_WORDS; w++) { // unrolled
        both[w] = a[w];
    }
    for (var w = 0u; w < wr_b_WORDS; w++) { // unrolled
        both[wr_a_WORDS + w] = b[w];
    }
    return both;
}

fn wr_item(line: WrLine, i: u32) -> WrItem {
    let at = line.start + i * line.step;
    return wr_zip(wr_a_element(at.x), wr_b_element(at.y));
}

fn wr_chunk(line: WrLine, first: u32) -> array<WrItem, WR_CHUNK> {
    let a = wr_a_chunk(line.start.x + first * wr_a_SIZE);
    let b = wr_b_chunk(line.start.y + first * wr_b_SIZE);
    var items: array<WrItem, WR_CHUNK>;
    for (var e = 0u; e < WR_CHUNK; e++) { // unrolled
        items[e] = wr_zip(a[e], b[e]);
    }
    return items;
}

fn wr_reach(line: WrLine) -> u32 {
    return min(wr_a_reach(line.start.x), wr_b_reach(line.start.y));
}
