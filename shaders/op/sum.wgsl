// The sum.
// Needs: `Value` and `plus`.

fn identity() -> Value {
    return Value();
}

fn combine(left: Value, right: Value) -> Value {
    return plus(left, right);
}
