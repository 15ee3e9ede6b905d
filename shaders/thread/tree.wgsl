// The carry tree over N values in registers. Included once for each N, behind a prefix.
// Needs: N, a power of two, and PAIRS = N - 1. Provides: `total`, `blocks`, `prefixes`.

alias Values = array<WrAcc, N>;
// The values, then each level above them in turn. Node N + k joins nodes 2k and 2k + 1.
alias Nodes = array<WrAcc, N + PAIRS>;
// Entry p holds all that stands before value p.
alias Prefixes = array<WrAcc, N + 1u>;

// The tree over the first `count` values.
fn build(values: Values, count: u32) -> Nodes {
    var nodes: Nodes;
    var leftmost: array<u32, N + PAIRS>;
    for (var j = 0u; j < N; j++) { // unrolled
        nodes[j] = values[j];
        leftmost[j] = j;
    }
    for (var k = 0u; k < PAIRS; k++) { // unrolled
        nodes[N + k] = wr_join(nodes[2u * k], nodes[2u * k + 1u], leftmost[2u * k + 1u] < count);
        leftmost[N + k] = leftmost[2u * k];
    }
    return nodes;
}

fn total(values: Values, count: u32) -> WrAcc {
    return build(values, count)[2u * PAIRS];
}

// For each value, the largest aligned block that ends with it. The last is the total.
fn blocks(values: Values) -> Values {
    let nodes = build(values, N);
    var ending: Values;
    for (var j = 0u; j < N; j++) { // unrolled
        let level = countTrailingZeros(j + 1u);
        ending[j] = nodes[2u * N - ((2u * N) >> level) + ((j + 1u) >> level) - 1u];
    }
    return ending;
}

// The fixed scan order: each prefix is a shorter one, extended by one of `blocks`.
fn prefixes(ending: Values, before: WrPrefix) -> Prefixes {
    var all: Prefixes;
    all[0] = before.value;
    for (var j = 0u; j < N; j++) { // unrolled
        let shorter = (j + 1u) & j;
        all[j + 1u] = wr_extend(WrPrefix(all[shorter], before.exists || shorter != 0u), ending[j]);
    }
    return all;
}
