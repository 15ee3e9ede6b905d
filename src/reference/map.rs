//! Maps and expansions. Each takes the Rust twin of the GPU's function.

use crate::Result;
use crate::op::Position;
use crate::types::check_one_each;

/// The function `map` of each value.
pub fn map<T: Copy, O>(map: impl Fn(T, Position) -> O, values: &[T]) -> Vec<O> {
    values.iter().zip(0..).map(|(&value, index)| map(value, Position::new(index, 0))).collect()
}

/// The function `map` of each index below `len`.
pub fn map_indices<O>(map: impl Fn(u32) -> O, len: u32) -> Vec<O> {
    (0..len).map(map).collect()
}

/// The function `map` of each item and each rank below its count. A position has the rank as its `index`, and the item's
/// number as its `segment`.
///
/// ```
/// use wgpu_reduce::reference::expand;
///
/// assert_eq!(expand(|first, at| first + at.index, &[10, 20, 30], &[2, 0, 1])?, [10, 11, 30]);
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
pub fn expand<T: Copy, O>(map: impl Fn(T, Position) -> O, items: &[T], counts: &[u32]) -> Result<Vec<O>> {
    check_one_each("counts", counts.len(), items.len() as u64)?;
    let mut outputs = Vec::new();
    for ((&item, &count), number) in items.iter().zip(counts).zip(0..) {
        let count = u64::from(count);
        outputs.extend((0..count).map(|rank| map(item, Position { count, ..Position::new(rank, number) })));
    }
    Ok(outputs)
}
