// In place of sum.wgsl: the sum and the mean, each rounded once from the total.
// Needs: common.wgsl and divide.wgsl.

fn finish(acc: Groups, at: WrPosition) -> array<Bits, 2> {
    let total = total_of(acc);
    var results: array<Bits, 2>;
    results[0] = unless_special(total, round_leading(total.negative, total.magnitude));
    results[1] = unless_special(total, divide(total.negative, total.magnitude, at.count));
    return results;
}
