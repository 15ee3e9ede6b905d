// The exact sum's result: the total, rounded once.
// Needs: common.wgsl.

fn finish(acc: Groups) -> Bits {
    let total = total_of(acc);
    return unless_special(total, round_leading(total.negative, total.magnitude));
}
