// Reports a select's total: how many elements fitted `capacity` (`level` 0), or whether any did not (1).
// Provides: `wr_main`.

fn wr_main(group: u32, rank: u32, lanes: u32) {
    let matched = wr_scratch_word(wr_params.total);
    let overflowed = u32(matched > wr_params.capacity);
    wr_set_output_word(wr_params.target_start, select(overflowed, min(matched, wr_params.capacity), wr_params.level == 0u));
}
