// An operator with a map before it, a function after it, or a filter.

import helpers::{WrPosition, wr_add_u64};
import function as after;
import function as before;
import operator as inner;
import function as test;

override MAPS: bool = false;
override FOLLOWS: bool = false;
// Whether the result is the packed accumulator.
override UNFINISHED: bool = false;

@if(MAPS) alias Input = before::In;
@else alias Input = inner::In;

fn mapped(x: Input, at: WrPosition) -> inner::In {
    @if(MAPS) return before::call(x, at);
    @else return x;
}

fn wrap_identity() -> inner::Acc {
    return inner::identity();
}

fn wrap_lift(x: Input, at: WrPosition) -> inner::Acc {
    return inner::lift(mapped(x, at), at);
}

fn wrap_combine(left: inner::Acc, right: inner::Acc) -> inner::Acc {
    return inner::combine(left, right);
}

@if(FOLLOWS)
fn wrap_finish(acc: inner::Acc, at: WrPosition) -> after::Out {
    return after::call(inner::finish(acc, at), at);
}

@elif(UNFINISHED)
fn wrap_finish(acc: inner::Acc) -> inner::Words {
    return inner::pack(acc);
}

@else
fn wrap_finish(acc: inner::Acc, at: WrPosition) -> inner::Out {
    return inner::finish(acc, at);
}

fn wrap_sponge() -> inner::Sponge {
    return inner::sponge();
}

fn wrap_absorb(into: ptr<function, inner::Sponge>, x: Input, at: WrPosition) -> bool {
    return inner::absorb(into, mapped(x, at), at);
}

fn wrap_drain(absorbed: inner::Sponge) -> inner::Acc {
    return inner::drain(absorbed);
}

// Whether the identity changes nothing.
override EXACT: bool;

// An operator over the elements that a predicate keeps, which stay in their places in the tree.
struct Kept {
    count: vec2<u32>,
    acc: inner::Acc,
}

fn filter_identity() -> Kept {
    return Kept(vec2(0u), inner::identity());
}

fn filter_lift(x: inner::In, at: WrPosition) -> Kept {
    if test::call(x, at) {
        return Kept(vec2(1u, 0u), inner::lift(x, at));
    }
    return filter_identity();
}

fn filter_combine(left: Kept, right: Kept) -> Kept {
    if !EXACT {
        if all(left.count == vec2(0u)) {
            return right;
        }
        if all(right.count == vec2(0u)) {
            return left;
        }
    }
    return Kept(wr_add_u64(left.count, right.count), inner::combine(left.acc, right.acc));
}

fn filter_finish(kept: Kept, at: WrPosition) -> inner::Out {
    var counted = at;
    counted.count = kept.count;
    return inner::finish(kept.acc, counted);
}

struct KeptSponge {
    count: u32,
    absorbed: inner::Sponge,
}

fn filter_sponge() -> KeptSponge {
    return KeptSponge(0u, inner::sponge());
}

fn filter_absorb(into: ptr<function, KeptSponge>, x: inner::In, at: WrPosition) -> bool {
    var taken = true;
    if test::call(x, at) {
        var absorbed = (*into).absorbed;
        taken = inner::absorb(&absorbed, x, at);
        *into = KeptSponge((*into).count + u32(taken), absorbed);
    }
    return taken;
}

fn filter_drain(kept: KeptSponge) -> Kept {
    return Kept(vec2(kept.count, 0u), inner::drain(kept.absorbed));
}
