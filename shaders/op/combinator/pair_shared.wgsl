// Provides: the whole element to both operators of a pair.
// Needs: the operators `first` and `second`.

alias Input = first_In;

fn for_first(x: Input) -> first_In {
    return x;
}

fn for_second(x: Input) -> second_In {
    return x;
}
