// A sum of counts that stays at the greatest u32 once it gets there, so that a total too large cannot pass for a small one.

fn identity() -> u32 {
    return 0u;
}

fn combine(left: u32, right: u32) -> u32 {
    return left + min(right, ~left);
}
