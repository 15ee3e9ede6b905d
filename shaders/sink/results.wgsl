// Needs: an output's words. Provides: `wr_put`, which finishes an accumulator into the output.

fn wr_result(sink: WrSink, i: u32, acc: WrAcc) -> wr_op_Out {
    let count = wr_add_u64(sink.count, vec2(i * sink.growth, 0u));
    return wr_op_finish(acc, WrPosition(vec2(0u), count, vec3(0u), sink.segment));
}

fn wr_put(sink: WrSink, i: u32, acc: WrAcc) {
    let result = wr_result(sink, i, acc);
    for (var w = 0u; w < WR_OUT_WORDS; w++) { // unrolled
        wr_set_output_word(sink.start + i * wr_params.target_step + w, result[w]);
    }
}
