// The layout of Rust's `Statistics`. One running sum gives both the sum and the mean.
// Needs: the functions `total` and `average` of that sum, and `EXTENT_WORDS`.

struct Gathered {
    sum: total_In,
    extent: array<u32, EXTENT_WORDS>,
    deviation: average_Out,
}

struct Statistics {
    count: array<u32, 2>,
    sum: total_Out,
    extent: array<u32, EXTENT_WORDS>,
    mean: average_Out,
    deviation: average_Out,
}

fn then(x: Gathered, at: WrPosition) -> Statistics {
    let count = array(at.count.x, at.count.y);
    return Statistics(count, total_call(x.sum, at), x.extent, average_call(x.sum, at), x.deviation);
}
