// Which vectors an invocation loads. `Layout` in mod.rs defines INVOCATIONS, RUN, STRIPED, Vector and xor_of_words.

@group(0) @binding(0) var<storage, read> input: array<Vector>;

const TILE = INVOCATIONS * RUN;
// From one of an invocation's vectors to its next.
const STEP = select(1u, INVOCATIONS, STRIPED);

fn first_vector(tile: u32, invocation: u32) -> u32 {
    return tile * TILE + invocation * select(RUN, 1u, STRIPED);
}

fn is_whole_tile(tile: u32) -> bool {
    return (tile + 1u) * TILE <= arrayLength(&input);
}
