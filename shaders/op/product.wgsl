// The product.
// Needs: `Value`, `one` and `times`.

fn identity() -> Value {
    return one();
}

fn combine(left: Value, right: Value) -> Value {
    return times(left, right);
}
