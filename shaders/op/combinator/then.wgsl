// An operator whose result passes through a function.
// Needs: wrap.wgsl, and the function `after`.

fn lift(x: inner_In, at: WrPosition) -> inner_Acc {
    return inner_lift(x, at);
}

fn absorb(into: ptr<function, inner_Sponge>, x: inner_In, at: WrPosition) -> bool {
    return inner_absorb(into, x, at);
}

fn finish(acc: inner_Acc, at: WrPosition) -> after_Out {
    return after_call(inner_finish(acc, at), at);
}
