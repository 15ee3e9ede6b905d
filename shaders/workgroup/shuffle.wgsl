// Needs: `wr_shuffle_word`, uniform control flow. Provides: the carry tree across a subgroup's lanes.

fn wr_shuffle(acc: WrAcc, mask: u32) -> WrAcc {
    var words = wr_op_pack(acc);
    for (var w = 0u; w < WR_ACC_WORDS; w++) { // unrolled
        words[w] = wr_shuffle_word(words[w], mask);
    }
    return wr_op_unpack(words);
}

// Joins the lanes whose ranks differ in the bits from `lowest` up to `lanes`. Ranks from `count` on hold
// nothing. The total is right in the lanes where those bits are clear.
fn wr_reduce_lanes(value: WrAcc, count: u32, rank: u32, lowest: u32, lanes: u32) -> WrAcc {
    var total = value;
    for (var mask = lowest; mask < lanes; mask *= 2u) {
        total = wr_join(total, wr_shuffle(total, mask), rank + mask < count);
    }
    return total;
}
