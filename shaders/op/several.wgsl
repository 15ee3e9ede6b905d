// Several operators in one pass: two over the same element, or one over each of its components.

import helpers::WrPosition;
import operator as first;
import operator as inner;
import operator as second;

override ORDER_FREE: bool;

// Two operators in one pass, with their results end to end.
struct Both {
    a: first::Acc,
    b: second::Acc,
}

struct Results {
    a: first::Out,
    b: second::Out,
}

fn pair_identity() -> Both {
    return Both(first::identity(), second::identity());
}

fn pair_lift(x: first::In, at: WrPosition) -> Both {
    return Both(first::lift(x, at), second::lift(x, at));
}

fn pair_combine(left: Both, right: Both) -> Both {
    return Both(first::combine(left.a, right.a), second::combine(left.b, right.b));
}

fn pair_finish(acc: Both, at: WrPosition) -> Results {
    return Results(first::finish(acc.a, at), second::finish(acc.b, at));
}

struct Sponges {
    a: first::Sponge,
    b: second::Sponge,
}

fn pair_sponge() -> Sponges {
    return Sponges(first::sponge(), second::sponge());
}

// An element that either refuses is lifted for both, so neither may keep it.
@if(ORDER_FREE)
fn pair_absorb(into: ptr<function, Sponges>, x: first::In, at: WrPosition) -> bool {
    var a = (*into).a;
    var b = (*into).b;
    let taken = first::absorb(&a, x, at) & second::absorb(&b, x, at);
    if taken {
        *into = Sponges(a, b);
    }
    return taken;
}

fn pair_drain(absorbed: Sponges) -> Both {
    return Both(first::drain(absorbed.a), second::drain(absorbed.b));
}

override LANES: u32;

alias Lanes = array<inner::Acc, LANES>;
alias LaneSponges = array<inner::Sponge, LANES>;

fn lanes_identity() -> Lanes {
    var each: Lanes;
    @unroll for (var lane = 0u; lane < LANES; lane++) {
        each[lane] = inner::identity();
    }
    return each;
}

fn lanes_lift(x: array<inner::In, LANES>, at: WrPosition) -> Lanes {
    var each: Lanes;
    @unroll for (var lane = 0u; lane < LANES; lane++) {
        each[lane] = inner::lift(x[lane], at);
    }
    return each;
}

fn lanes_combine(left: Lanes, right: Lanes) -> Lanes {
    var each: Lanes;
    @unroll for (var lane = 0u; lane < LANES; lane++) {
        each[lane] = inner::combine(left[lane], right[lane]);
    }
    return each;
}

fn lanes_finish(acc: Lanes, at: WrPosition) -> array<inner::Out, LANES> {
    var each: array<inner::Out, LANES>;
    @unroll for (var lane = 0u; lane < LANES; lane++) {
        each[lane] = inner::finish(acc[lane], at);
    }
    return each;
}

fn lanes_sponge() -> LaneSponges {
    var each: LaneSponges;
    @unroll for (var lane = 0u; lane < LANES; lane++) {
        each[lane] = inner::sponge();
    }
    return each;
}

fn lanes_drain(absorbed: LaneSponges) -> Lanes {
    var each: Lanes;
    @unroll for (var lane = 0u; lane < LANES; lane++) {
        each[lane] = inner::drain(absorbed[lane]);
    }
    return each;
}

@if(ORDER_FREE)
fn lanes_absorb(into: ptr<function, LaneSponges>, x: array<inner::In, LANES>, at: WrPosition) -> bool {
    var each = *into;
    var taken = true;
    @unroll for (var lane = 0u; lane < LANES; lane++) {
        var own = each[lane];
        taken &= inner::absorb(&own, x[lane], at);
        each[lane] = own;
    }
    if taken {
        *into = each;
    }
    return taken;
}
