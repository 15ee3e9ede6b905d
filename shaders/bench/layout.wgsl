// How a ceiling kernel deals the input's vectors to its invocations.
// Needs: `Vector`; INVOCATIONS; RUN, the vectors that each one loads; STRIPED, true if neighbouring invocations
// load neighbouring vectors and false if each walks adjacent ones.
// Provides: `input`, STEP, `first_vector` and `is_whole_tile`.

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
