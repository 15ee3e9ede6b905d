// Needs: one of the scratch files. Provides: accumulators in the scratch buffer, packed without padding.

fn wr_load_partial(word: u32) -> WrAcc {
    var words: wr_op_Words;
    for (var w = 0u; w < WR_ACC_WORDS; w++) { // unrolled
        words[w] = wr_scratch_word(word + w);
    }
    return wr_op_unpack(words);
}

fn wr_store_partial(word: u32, acc: WrAcc) {
    let words = wr_op_pack(acc);
    for (var w = 0u; w < WR_ACC_WORDS; w++) { // unrolled
        wr_set_scratch_word(word + w, words[w]);
    }
}

fn wr_load_prefix(word: u32) -> WrPrefix {
    if word == WR_NONE {
        return WrPrefix(wr_op_identity(), false);
    }
    return WrPrefix(wr_load_partial(word), true);
}
