// An operator over mapped elements.
// Needs: wrap.wgsl, and the function `before`.

fn lift(x: before_In, at: WrPosition) -> inner_Acc {
    return inner_lift(before_call(x, at), at);
}

fn absorb(into: ptr<function, inner_Sponge>, x: before_In, at: WrPosition) -> bool {
    return inner_absorb(into, before_call(x, at), at);
}

fn finish(acc: inner_Acc, at: WrPosition) -> inner_Out {
    return inner_finish(acc, at);
}
