// One of an operator's results, as it is.
// Needs: `Bits`, and the constants `RESULTS` and `PICKED`.

fn then(results: array<Bits, RESULTS>) -> Bits {
    return results[PICKED];
}
