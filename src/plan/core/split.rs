//! Arithmetic for splitting a length into parts.

/// The largest power of two that is at most `n`, and at least 1.
pub(crate) fn power_of_two_floor(n: u64) -> u64 {
    1 << n.max(1).ilog2()
}

/// `(first, count)` for each part of `0..total`, all but the last `size` long.
pub(crate) fn split(total: u64, size: u64) -> impl Iterator<Item = (u64, u64)> {
    (0..total.div_ceil(size)).map(move |part| (part * size, size.min(total - part * size)))
}
