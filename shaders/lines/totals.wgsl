// Each line's result: its tail, joined from the right with one node for each set bit of its block count.
// That is the carry tree of the line alone. Needs: line.wgsl, `wr_reduce_piece`, `wr_put`. Provides: `wr_main`.

fn wr_main(group: u32, rank: u32, lanes: u32) {
    let leads = (rank & ((1u << wr_params.team_shift) - 1u)) == 0u;
    let rounds = wr_rounds(group);
    for (var round = 0u; round < rounds; round++) {
        let number = wr_work_item(group, rank, round);
        let segment = wr_segment(min(number, wr_params.items - 1u));
        let is_mine = number < wr_params.items && wr_owns_tail(segment);
        let blocks = wr_blocks(segment);
        let start = blocks << wr_params.run_shift;
        let line = wr_line_of(segment);
        var total = wr_reduce_piece(wr_skip(line, start), select(0u, segment.length - start, is_mine), rank);
        if is_mine && leads {
            for (var left = blocks; left != 0u; left &= left - 1u) {
                let level = firstTrailingBit(left);
                total = wr_op_combine(wr_node(segment, level, (left >> level) - 1u), total);
            }
            wr_put(WrSink(wr_params.target_start, vec2(segment.length, 0u), 0u, line.segment), number, total);
        }
    }
}
