//! Holds an array of plain values against the one that the CPU gave.

use super::operation::Operation;
use super::widener::Widener;
use super::{Op, Request};
use crate::dtype::Dtype;
use wgpu_reduce::reference::{Grouping, Verdict};
use wgpu_reduce::{Error, Result, Tolerance};

pub fn compare(dtype: Dtype, got: &[u8], expected: &[u8], tolerance: Tolerance) -> Result<Verdict> {
    if got.len() != expected.len() {
        return Err(Error::Incomplete);
    }
    // The library judges reductions, and any value is the greatest of itself alone.
    let mut judge = Operation::new(&Request::plain(Op::Max, dtype)).reference.judge(tolerance, Grouping::Tree)?;
    let (mut got_wide, mut expected_wide) = (Widener::new(dtype), Widener::new(dtype));
    let mut pairs = got.chunks_exact(dtype.size()).zip(expected.chunks_exact(dtype.size()));
    pairs.try_fold(Verdict::default(), |verdict, (got, expected)| {
        let _ = judge.push(expected_wide.widen(expected), &[])?;
        Ok(verdict.merge(judge.end_line(got_wide.widen(got))))
    })
}
