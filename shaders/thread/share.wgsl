// How the invocations of a workgroup divide its elements, where their order does not matter.

import sizes::WORKGROUP;

// Whether neighbouring invocations take neighbouring packets. Otherwise each walks a run of its own.
override STRIPED: bool;

// The index of the packet or element that an invocation takes in iteration `turn` of `turns`.
fn taken_in(turn: u32, turns: u32, rank: u32) -> u32 {
    @if(STRIPED) return turn * WORKGROUP + rank;
    @else return rank * turns + turn;
}
