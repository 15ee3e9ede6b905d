// Provides: an element's leading components to one operator of a pair, and the rest to the other.
// Needs: the operators `first` and `second`.

struct Input {
    a: first_In,
    b: second_In,
}

fn for_first(x: Input) -> first_In {
    return x.a;
}

fn for_second(x: Input) -> second_In {
    return x.b;
}
