// How the invocations of a workgroup divide its elements, where their order does not matter.

import sizes::WORKGROUP;

// Whether neighbouring invocations take neighbouring packets. Otherwise each walks a run of its own.
override STRIPED: bool;

// The packet, or the element, that an invocation takes in one of `turns` turns.
fn taken_in(turn: u32, turns: u32, rank: u32) -> u32 {
    @if(STRIPED) return turn * WORKGROUP + rank;
    @else return rank * turns + turn;
}
