// Two operators in one pass, with their results end to end.
// Needs: the operators `first` and `second`, and pair_shared.wgsl or pair_split.wgsl.

struct Both {
    a: first_Acc,
    b: second_Acc,
}

struct Results {
    a: first_Out,
    b: second_Out,
}

fn identity() -> Both {
    return Both(first_identity(), second_identity());
}

fn lift(x: Input, at: WrPosition) -> Both {
    return Both(first_lift(for_first(x), at), second_lift(for_second(x), at));
}

fn combine(left: Both, right: Both) -> Both {
    return Both(first_combine(left.a, right.a), second_combine(left.b, right.b));
}

fn finish(acc: Both, at: WrPosition) -> Results {
    return Results(first_finish(acc.a, at), second_finish(acc.b, at));
}
