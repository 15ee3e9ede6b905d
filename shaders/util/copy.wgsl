// Copies `count` words from word `start_a` of the input, `rounds` an invocation. Provides: `wr_main`.

fn wr_main(group: u32, rank: u32, lanes: u32) {
    let end = min((group + 1u) * wr_params.rounds * WR_WORKGROUP, wr_params.count);
    for (var i = group * wr_params.rounds * WR_WORKGROUP + rank; i < end; i += WR_WORKGROUP) {
        wr_set_output_word(i, wr_a_word(wr_params.start_a + i));
    }
}
