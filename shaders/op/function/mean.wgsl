// The mean, from a float sum.
// Needs: divide.wgsl.

fn then(sum: Bits, at: WrPosition) -> Bits {
    return divide(sum, at.count);
}
