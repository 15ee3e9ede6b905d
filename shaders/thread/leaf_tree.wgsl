// Needs: leaf.wgsl. Provides: a leaf's total, by the carry tree.

fn wr_total_by_vectors(line: WrLine, first: u32) -> WrAcc {
    return wr_leaf_total(wr_load_leaf(line, first), WR_LEAF);
}

fn wr_total_by_words(line: WrLine, first: u32, count: u32) -> WrAcc {
    return wr_leaf_total(wr_gather_leaf(line, first, count), count);
}
