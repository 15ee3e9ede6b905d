// The product of a pair.
// Needs: `Value` and `times`.

fn map(pair: array<Value, 2>) -> Value {
    return times(pair[0], pair[1]);
}
