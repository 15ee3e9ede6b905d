// A butterfly all-reduce: at each step every invocation joins its block with the neighbouring one, so all
// end with the carry tree's total and nothing has to be broadcast.
// Needs: fold.wgsl, uniform control flow. Provides: `wr_all_reduce`.

fn wr_all_reduce(value: WrAcc, count: u32, rank: u32, lanes: u32) -> WrAcc {
    var total = value;
    for (var mask = 1u; mask < WR_WORKGROUP; mask *= 2u) {
        var other: WrAcc;
        if mask < lanes {
            other = wr_shuffle(total, mask);
        } else {
            workgroupBarrier();
            wr_deposit(rank, total);
            workgroupBarrier();
            other = wr_deposited(rank ^ mask);
        }
        let upper = (rank & mask) != 0u;
        let right_block = (rank | mask) & ~(mask - 1u);
        total = wr_join(wr_pick(total, other, upper), wr_pick(other, total, upper), right_block < count);
    }
    return wr_pick(wr_op_identity(), total, count > 0u);
}
