// Lets a pair of order-free operators absorb.
// Needs: pair.wgsl.

struct Sponges {
    a: first_Sponge,
    b: second_Sponge,
}

fn sponge() -> Sponges {
    return Sponges(first_sponge(), second_sponge());
}

// An element that either refuses is lifted for both, so neither may keep it.
fn absorb(into: ptr<function, Sponges>, x: Input, at: WrPosition) -> bool {
    var a = (*into).a;
    var b = (*into).b;
    let taken = first_absorb(&a, for_first(x), at) & second_absorb(&b, for_second(x), at);
    if taken {
        *into = Sponges(a, b);
    }
    return taken;
}

fn drain(absorbed: Sponges) -> Both {
    return Both(first_drain(absorbed.a), second_drain(absorbed.b));
}
