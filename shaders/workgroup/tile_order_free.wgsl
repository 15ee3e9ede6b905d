// The tuned tile on hardware for an operator that is exact and commutes: striped loads need no sorting out.
// Needs: a leaf's total with WR_GAP = WR_WORKGROUP * WR_CHUNK, fold.wgsl. Provides: `wr_reduce_tile`.

fn wr_reduce_tile(line: WrLine, count: u32, rank: u32, lanes: u32) -> WrAcc {
    const BAND = WR_WORKGROUP * WR_LEAF;
    var total = wr_op_identity();
    var first = rank * WR_CHUNK;
    let whole = select(0u, count / BAND * BAND, wr_has_vectors());
    for (; first < whole; first += BAND) {
        total = wr_op_combine(total, wr_total_by_vectors(line, first));
    }
    for (; first < count; first += BAND) {
        total = wr_op_combine(total, wr_total_by_words(line, first, wr_leaf_count(count - first)));
    }
    return wr_reduce_workgroup(total, min(wr_div_ceil(count, WR_CHUNK), WR_WORKGROUP), rank, lanes);
}
