// Provides: `wr_put`, which leaves an accumulator in the scratch buffer for a later dispatch.

fn wr_put(sink: WrSink, i: u32, acc: WrAcc) {
    wr_store_partial(sink.start + i * WR_ACC_WORDS, acc);
}
