// The interface of an operator. It is open: Rust says which operator stands behind it, a module of `op/` or a
// user's source, and fills in the functions that that leaves out.

import helpers::WrPosition;

// An element and a result, as arrays of words.
alias In;
alias Out;
alias Acc;

fn identity() -> Acc;
fn lift(x: In, at: WrPosition) -> Acc;
fn combine(left: Acc, right: Acc) -> Acc;
fn finish(acc: Acc, at: WrPosition) -> Out;

// A faster way in for at most 64 elements. `absorb` returns false if it refuses the element.
alias Sponge;
fn sponge() -> Sponge;
fn absorb(into: ptr<function, Sponge>, x: In, at: WrPosition) -> bool;
fn drain(full: Sponge) -> Acc;

// An accumulator as an array of words, with no padding.
alias Words;
fn pack(acc: Acc) -> Words;
fn unpack(words: Words) -> Acc;
