// The layout of Rust's `Totals`: the count, and then the other results.
// Needs: `WORDS`, their size.

struct Counted {
    count: array<u32, 2>,
    results: array<u32, WORDS>,
}

fn then(results: array<u32, WORDS>, at: WrPosition) -> Counted {
    return Counted(array(at.count.x, at.count.y), results);
}
