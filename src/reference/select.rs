//! Stable selects.

use crate::op::Position;
use crate::types::check_one_each;
use crate::{Element, Result};

/// The values that `keep` keeps, in order. It is the Rust twin of the GPU's predicate.
pub fn select<T: Copy>(keep: impl Fn(T, Position) -> bool, values: &[T]) -> Vec<T> {
    values.iter().zip(0..).filter(|&(&value, i)| keep(value, Position::new(i, 0))).map(|(&value, _)| value).collect()
}

/// The values whose flag has a bit set, in order.
pub fn select_flagged<T: Copy, F: Element>(values: &[T], flags: &[F]) -> Result<Vec<T>> {
    check_one_each("flags", flags.len(), values.len() as u64)?;
    Ok(select(|_, at| bytemuck::bytes_of(&flags[at.index as usize]).iter().any(|&byte| byte != 0), values))
}
