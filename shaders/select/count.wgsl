// The operator under a select: it counts what a predicate keeps. Needs: the part `predicate`.

fn identity() -> u32 {
    return 0u;
}

fn lift(x: predicate_In, at: WrPosition) -> u32 {
    return u32(predicate_call(x, at));
}

fn combine(left: u32, right: u32) -> u32 {
    return left + right;
}
