// What a shader is built for, and arithmetic on sizes. Rust sets each `override`, and the linker makes it a `const`.

// From the tuning table: the invocations of a workgroup, and the elements of a leaf, which one invocation holds in
// registers at once. Both are powers of two.
override WORKGROUP: u32;
override LEAF: u32;
// The leaves of one invocation.
override LEAVES: u32;
// The fewest elements that fill whole vectors, or 1 in a shader that loads no vectors.
override PACKET: u32;
// The most accumulators that one invocation joins in a round through workgroup memory.
override RADIX: u32;

// The elements of an invocation, and of a workgroup.
const RUN = LEAF * LEAVES;
const TILE = WORKGROUP * RUN;

override VECTORS: bool;
override SUBGROUPS: bool = false;
// For tests: emulates subgroups of this size through workgroup memory.
override EMULATED_LANES: u32 = 0u;
// For tests: assigns invocations to subgroups out of order.
override SCRAMBLED_LANES: bool = false;

// How a workgroup reduces its tile. With none set, each invocation walks its own run. See workgroup/tile.wgsl.
override BY_SHUFFLES: bool = false;
override BY_TEAM: bool = false;
override ORDER_FREE: bool = false;
// Which kernel of workgroup/ladder.wgsl, from 1.
override RUNG: u32 = 0u;

// Of the operator: its packed accumulator, its result, and whether no grouping can change a bit.
override ACC_WORDS: u32;
override OUT_WORDS: u32;
override EXACT: bool;
// Whether a scan has the order of thread/running.wgsl.
override RUNNING: bool = false;
// See software/queue.wgsl.
override LONGEST_UNQUEUED: u32 = NONE;

// No such index, or no such place in the scratch buffer.
const NONE = 0xffffffffu;

fn div_ceil(a: u32, b: u32) -> u32 {
    return a / b + u32(a % b != 0u);
}

// `a - b`, or 0 if that is negative.
fn beyond(a: u32, b: u32) -> u32 {
    return max(a, b) - b;
}

const BANKS = 32u;

// Spreads a power-of-two stride over the banks of workgroup memory.
fn padded(slot: u32) -> u32 {
    return slot + slot / BANKS;
}
