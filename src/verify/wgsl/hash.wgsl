// An operator that is neither associative nor commutative, so that its result is a digest of the very tree.

fn identity() -> u32 {
    return 0x2545f491u;
}

fn lift(x: u32, at: WrPosition) -> u32 {
    return x + 3u * at.index.x + 5u * at.segment;
}

fn combine(left: u32, right: u32) -> u32 {
    let mixed = left * 0x2c1b3c6du + (right ^ (right >> 12u)) * 0x297a2d39u + 1u;
    return mixed ^ (mixed >> 15u);
}

fn finish(acc: u32, at: WrPosition) -> u32 {
    return acc + 7u * at.count.x;
}
