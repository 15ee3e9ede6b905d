//! Holds an array of plain values against the one that the CPU gave.

use crate::dtype::Dtype;
use wgpu_reduce::dynamic::Kind;
use wgpu_reduce::dynamic::reference::{Checker, reduce};
use wgpu_reduce::op::Position;
use wgpu_reduce::reference::{Grouping, Verdict};
use wgpu_reduce::{Error, Result, Tolerance};

pub fn compare(dtype: Dtype, got: &[u8], expected: &[u8], tolerance: Tolerance) -> Result<Verdict> {
    if got.len() != expected.len() {
        return Err(Error::Incomplete);
    }
    // The library judges reductions, and any value is the greatest of itself alone.
    let mut checker = Checker::new(dtype.scalar(), Kind::Max, tolerance, Grouping::Tree)?;
    let mut judge = |got: &[u8], expected: &[u8]| {
        checker.restart(Position::default());
        checker.feed(dtype.view(expected))?;
        checker.verdict(&reduce(Kind::Max, dtype.view(got))?)
    };
    let zero = &[0; 8][..dtype.size()];
    let (of_equals, mut pairs) = (judge(zero, zero)?, got.chunks(zero.len()).zip(expected.chunks(zero.len())));
    pairs.try_fold(Verdict::default(), |verdict, (got, expected)| {
        Ok(verdict.merge(if got == expected { of_equals } else { judge(got, expected)? }))
    })
}
