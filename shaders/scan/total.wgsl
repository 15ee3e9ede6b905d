// Provides: `wr_record_total`, which leaves a window's last inclusive accumulator for the caller's total
// and for the next window.

fn wr_record_total(acc: WrAcc) {
    if wr_params.total != WR_NONE {
        wr_store_partial(wr_params.total, acc);
    }
    if wr_params.carry != WR_NONE {
        wr_store_partial(wr_params.carry, acc);
    }
}
