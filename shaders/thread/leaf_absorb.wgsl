// Needs: leaf.wgsl, with at most 32 elements; an order-free operator that absorbs.
// Provides: a leaf's total. Refused elements are read again afterwards, which keeps the hot code short.

fn wr_drain(sponge: wr_op_Sponge, refused: u32, line: WrLine, first: u32) -> WrAcc {
    var total = wr_op_drain(sponge);
    for (var left = refused; left != 0u; left &= left - 1u) {
        let i = first + wr_leaf_offset(firstTrailingBit(left));
        total = wr_op_combine(total, wr_lift(wr_item(line, i), line, i));
    }
    return total;
}

fn wr_total_by_vectors(line: WrLine, first: u32) -> WrAcc {
    let items = wr_leaf_items(line, first);
    var sponge = wr_op_sponge();
    var refused = 0u;
    for (var j = 0u; j < WR_LEAF; j++) { // unrolled
        let taken = wr_op_absorb(&sponge, items[j], wr_position(line, first + wr_leaf_offset(j)));
        refused |= select(1u << j, 0u, taken);
    }
    return wr_drain(sponge, refused, line, first);
}

fn wr_total_by_words(line: WrLine, first: u32, count: u32) -> WrAcc {
    var sponge = wr_op_sponge();
    var refused = 0u;
    for (var j = 0u; j < count; j++) {
        let i = first + wr_leaf_offset(j);
        refused |= select(1u << j, 0u, wr_op_absorb(&sponge, wr_item(line, i), wr_position(line, i)));
    }
    return wr_drain(sponge, refused, line, first);
}
