// The interface of an operator. The linker binds it to a module of `op/` or to a user's source, and supplies defaults
// for the optional functions.

import helpers::WrPosition;

// An element and a result, as arrays of words.
alias In;
alias Out;
alias Acc;

fn identity() -> Acc;
fn lift(x: In, at: WrPosition) -> Acc;
fn combine(left: Acc, right: Acc) -> Acc;
fn finish(acc: Acc, at: WrPosition) -> Out;

// A sponge is a cheaper accumulator for at most 64 elements. If `absorb` returns false, the element must be lifted.
alias Sponge;
fn sponge() -> Sponge;
fn absorb(into: ptr<function, Sponge>, x: In, at: WrPosition) -> bool;
fn drain(full: Sponge) -> Acc;

// An accumulator as an array of words, with no padding.
alias Words;
fn pack(acc: Acc) -> Words;
fn unpack(words: Words) -> Acc;
