// Fills level 0 of the pyramid. Needs: line.wgsl, `wr_reduce_piece`. Provides: `wr_main`.

fn wr_main(group: u32, rank: u32, lanes: u32) {
    let leads = (rank & ((1u << wr_params.team_shift) - 1u)) == 0u;
    let rounds = wr_rounds(group);
    for (var round = 0u; round < rounds; round++) {
        let block = wr_block(wr_work_item(group, rank, round), 0u);
        let line = wr_skip(wr_line_of(block.segment), block.number << wr_params.run_shift);
        let total = wr_reduce_piece(line, u32(block.exists) << wr_params.run_shift, rank);
        if block.exists && leads {
            wr_store_partial(wr_node_word(block.segment, 0u, block.number), total);
        }
    }
}
