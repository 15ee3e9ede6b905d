// Lifts a scan's initial value into the scratch buffer. Needs: a source. Provides: `wr_main`.

fn wr_main(group: u32, rank: u32, lanes: u32) {
    wr_store_partial(wr_params.target_start, wr_lift(wr_item(wr_input(), 0u), wr_input(), 0u));
}
