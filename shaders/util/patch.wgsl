// Reads a length on the GPU, and works out from it the counts and workgroup numbers of later dispatches.
// The output is the plan's own parameter buffer, which also holds `count` formulas from word `state` on.
// Provides: `wr_main`.

fn wr_main(group: u32, rank: u32, lanes: u32) {
    wr_output[wr_params.target_start] = wr_a_word(wr_params.start_a);
    for (var i = 0u; i < wr_params.count; i++) {
        // A formula is: where it goes, where its length is, skip, cap, where its factor is, divisor, least.
        let at = wr_params.state + 7u * i;
        let length = min(wr_beyond(wr_output[wr_output[at + 1u]], wr_output[at + 2u]), wr_output[at + 3u]);
        let scaled = wr_div_ceil(length * wr_output[wr_output[at + 4u]], wr_output[at + 5u]);
        wr_output[wr_output[at]] = max(scaled, wr_output[at + 6u]);
    }
}
