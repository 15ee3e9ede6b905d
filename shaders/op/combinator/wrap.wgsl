// Passes on what a map before an operator, or a function after it, leaves as it is.
// Needs: the operator `inner`.

fn identity() -> inner_Acc {
    return inner_identity();
}

fn combine(left: inner_Acc, right: inner_Acc) -> inner_Acc {
    return inner_combine(left, right);
}

fn sponge() -> inner_Sponge {
    return inner_sponge();
}

fn drain(absorbed: inner_Sponge) -> inner_Acc {
    return inner_drain(absorbed);
}
