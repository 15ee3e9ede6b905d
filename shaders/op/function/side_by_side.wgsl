// Maps the two halves of an element apart.
// Needs: the functions `first` and `second`.

struct Halves {
    a: first_In,
    b: second_In,
}

struct Mapped {
    a: first_Out,
    b: second_Out,
}

fn map(x: Halves, at: WrPosition) -> Mapped {
    return Mapped(first_call(x.a, at), second_call(x.b, at));
}
