// An operator over the elements that a predicate keeps, which stay in their places in the tree.
// Needs: the operator `inner`, the predicate `test`, and `EXACT`, whether the identity changes nothing.

struct Kept {
    count: vec2<u32>,
    acc: inner_Acc,
}

fn identity() -> Kept {
    return Kept(vec2(0u), inner_identity());
}

fn lift(x: inner_In, at: WrPosition) -> Kept {
    if test_call(x, at) {
        return Kept(vec2(1u, 0u), inner_lift(x, at));
    }
    return identity();
}

fn combine(left: Kept, right: Kept) -> Kept {
    if !EXACT {
        if all(left.count == vec2(0u)) {
            return right;
        }
        if all(right.count == vec2(0u)) {
            return left;
        }
    }
    return Kept(wr_add_u64(left.count, right.count), inner_combine(left.acc, right.acc));
}

fn finish(kept: Kept, at: WrPosition) -> inner_Out {
    var counted = at;
    counted.count = kept.count;
    return inner_finish(kept.acc, counted);
}

struct KeptSponge {
    count: u32,
    absorbed: inner_Sponge,
}

fn sponge() -> KeptSponge {
    return KeptSponge(0u, inner_sponge());
}

fn absorb(into: ptr<function, KeptSponge>, x: inner_In, at: WrPosition) -> bool {
    var taken = true;
    if test_call(x, at) {
        var absorbed = (*into).absorbed;
        taken = inner_absorb(&absorbed, x, at);
        *into = KeptSponge((*into).count + u32(taken), absorbed);
    }
    return taken;
}

fn drain(kept: KeptSponge) -> Kept {
    return Kept(vec2(kept.count, 0u), inner_drain(kept.absorbed));
}
