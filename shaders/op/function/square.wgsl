// An element times itself.
// Needs: `Value` and `times`.

fn map(x: Value) -> Value {
    return times(x, x);
}
