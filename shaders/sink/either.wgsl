// Needs: results.wgsl. Provides: `wr_deliver`. One pipeline then serves the last level and those below it.

fn wr_deliver(i: u32, acc: WrAcc) {
    if wr_params.finishes != 0u {
        wr_put(wr_sink(0u), i, acc);
    } else {
        wr_store_partial(wr_params.target_start + i * WR_ACC_WORDS, acc);
    }
}
