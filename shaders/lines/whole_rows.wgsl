// As totals.wgsl, for rows of `count` elements that are one block of whole, aligned leaves. A software adapter
// would pay in every row for the code that ragged ends and the pyramid need.
// Needs: axis.wgsl, line.wgsl, walk.wgsl with vectors, `wr_put`. Provides: `wr_main`.

fn wr_main(group: u32, rank: u32, lanes: u32) {
    let count = wr_params.count;
    let rounds = wr_rounds(group);
    var stack: wr_run_Stack;
    for (var round = 0u; round < rounds; round++) {
        let row = wr_work_item(group, rank, round);
        if row < wr_params.items {
            let line = wr_line_of(WrSegment(row, row, 0u, 0u, count));
            let total = wr_walk_vectors(&stack, line, count / WR_LEAF, count / WR_LEAF);
            wr_put(WrSink(wr_params.target_start, vec2(count, 0u), 0u, line.segment), row, total);
        }
    }
}
