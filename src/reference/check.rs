//! Comparing results with the reference.

use super::judge::Judge;
use super::reduce::Reducer;
use super::scan::Scanner;
use super::tolerance::{Grouping, Tolerance};
use super::verdict::Verdict;
use crate::op::{Bound, Position, Twin, bound_of, unless_wrapped};
use crate::types::Layout;
use crate::{Element, Error, Result};
use bytemuck::bytes_of;

/// Compares `got` with the reduction of `values`. See [the module](super) for an example.
///
/// # Errors
///
/// If the tolerance has a negative or non-finite limit, or is [`Tolerance::Bound`] and the operator has none.
pub fn check<T: Copy, O: Twin<T>>(
    op: O,
    values: &[T],
    got: &O::Output,
    tolerance: Tolerance,
    grouping: Grouping,
) -> Result<Verdict> {
    bits_first(tolerance, |tolerance| {
        let mut checker = Checker::new(&op, tolerance, grouping)?;
        checker.feed(values);
        unless_wrapped(|| checker.verdict(got))
    })
}

/// Compares every output in `got` with the inclusive scan of `values` in the fixed order.
///
/// ```
/// use wgpu_reduce::reference::{Grouping, check_scan};
/// use wgpu_reduce::{Tolerance, op::Sum};
///
/// let verdict = check_scan(Sum, &[1.0f32, 2.0, 4.0], &[1.0, 3.5, 7.0], Tolerance::Ulps(4), Grouping::Scan)?;
/// assert!(!verdict.passed() && verdict.index() == 1);
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
///
/// # Errors
///
/// As [`check`], and if the lengths differ.
pub fn check_scan<T: Copy, O: Twin<T>>(
    op: O,
    values: &[T],
    got: &[O::Output],
    tolerance: Tolerance,
    grouping: Grouping,
) -> Result<Verdict> {
    bits_first(tolerance, |tolerance| ScanChecker::new(&op, tolerance, grouping)?.feed(values, got))
}

/// As [`check_scan`], for an exclusive scan.
pub fn check_scan_exclusive<T: Copy, O: Twin<T>>(
    op: O,
    values: &[T],
    got: &[O::Output],
    tolerance: Tolerance,
    grouping: Grouping,
) -> Result<Verdict> {
    bits_first(tolerance, |tolerance| ScanChecker::new(&op, tolerance, grouping)?.exclusive().feed(values, got))
}

fn judge_of<'a, T, O: Twin<T>>(
    op: &'a O,
    tolerance: Tolerance,
    grouping: Grouping,
) -> Result<Judge<dyn Bound<T> + 'a>> {
    // Fields that `scalars` left out would go unchecked.
    Layout::of::<O::Output>()?;
    Judge::new(O::Output::scalars(), tolerance, grouping, || op.wgsl(), || bound_of(op))
}

/// Under `Promised`, matching bits pass. So they are tried first, which spares the work of the bound.
fn bits_first(tolerance: Tolerance, check: impl Fn(Tolerance) -> Result<Verdict>) -> Result<Verdict> {
    if tolerance == Tolerance::Promised {
        let verdict = check(Tolerance::Bits)?;
        if verdict.passed() {
            return Ok(verdict);
        }
    }
    check(tolerance)
}

/// [`check`], fed chunks of any size.
///
/// ```
/// use wgpu_reduce::reference::{Checker, Grouping};
/// use wgpu_reduce::{Tolerance, op::Sum};
///
/// let mut checker = Checker::new(&Sum, Tolerance::Bits, Grouping::Tree)?;
/// checker.feed(&[3u32, 1]);
/// checker.feed(&[7]);
/// assert!(checker.verdict(&11).passed());
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
pub struct Checker<'a, T, O: Twin<T>> {
    reducer: Reducer<T, &'a O>,
    op: &'a O,
    judge: Judge<dyn Bound<T> + 'a>,
}

impl<'a, T: Copy, O: Twin<T>> Checker<'a, T, O> {
    /// A checker that holds nothing yet.
    ///
    /// # Errors
    ///
    /// As [`check`].
    pub fn new(op: &'a O, tolerance: Tolerance, grouping: Grouping) -> Result<Self> {
        Ok(Self { reducer: Reducer::new(op), op, judge: judge_of(op, tolerance, grouping)? })
    }

    /// Forgets every value, as for another line or segment. The next one stands at `base`.
    pub fn restart(&mut self, base: Position) {
        self.reducer.restart(base);
        self.judge.restart(|| self.op.bound());
    }

    /// Appends `values`.
    pub fn feed(&mut self, values: &[T]) {
        let first = self.reducer.next_position();
        values.iter().zip(0..).for_each(|(&value, i)| self.judge.push(value, 1, first.advanced(i)));
        self.reducer.feed(values);
    }

    /// Appends one value at a position of the caller's making, such as a texel's.
    pub fn feed_at(&mut self, value: T, at: Position) {
        self.judge.push(value, 1, at);
        self.reducer.feed_at(value, at);
    }

    /// Compares `got` with the result of the values so far.
    pub fn verdict(&self, got: &O::Output) -> Verdict {
        self.judge.compare(bytes_of(got), bytes_of(&self.reducer.result()))
    }
}

/// [`check_scan`], fed chunks of any size. Join their verdicts with [`Verdict::merge`].
///
/// ```
/// use wgpu_reduce::reference::{Grouping, ScanChecker};
/// use wgpu_reduce::{Tolerance, op::Sum};
///
/// let mut checker = ScanChecker::new(&Sum, Tolerance::Bits, Grouping::Scan)?.exclusive();
/// let first = checker.feed(&[3u32, 1], &[0, 3])?;
/// assert!(first.merge(checker.feed(&[7], &[4])?).passed());
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
pub struct ScanChecker<'a, T, O: Twin<T>> {
    scanner: Scanner<T, &'a O>,
    op: &'a O,
    judge: Judge<dyn Bound<T> + 'a>,
}

impl<'a, T: Copy, O: Twin<T>> ScanChecker<'a, T, O> {
    /// A checker that holds nothing yet.
    ///
    /// # Errors
    ///
    /// As [`check`].
    pub fn new(op: &'a O, tolerance: Tolerance, grouping: Grouping) -> Result<Self> {
        Ok(Self { scanner: Scanner::new(op), op, judge: judge_of(op, tolerance, grouping)? })
    }

    /// As [`Scanner::exclusive`].
    #[must_use]
    pub fn exclusive(self) -> Self {
        Self { scanner: self.scanner.exclusive(), ..self }
    }

    /// As [`Scanner::initial`].
    #[must_use]
    pub fn initial(mut self, value: T) -> Self {
        let base = self.scanner.base();
        self.scanner = self.scanner.initial(value);
        self.restart(base);
        self
    }

    /// As [`Scanner::restart`].
    pub fn restart(&mut self, base: Position) {
        self.scanner.restart(base);
        self.judge.restart(|| self.op.bound());
        if let Some((value, at)) = self.scanner.leftmost() {
            self.judge.push(value, 1, at);
        }
    }

    /// Appends `values`, and compares `got` with their outputs. The verdict is on this chunk alone.
    ///
    /// # Errors
    ///
    /// If the lengths differ.
    pub fn feed(&mut self, values: &[T], got: &[O::Output]) -> Result<Verdict> {
        if values.len() != got.len() {
            let (values, got) = (values.len(), got.len());
            return Err(Error::Range(format!("{got} outputs were given for {values} values; give one for each")));
        }
        let mut verdict = Verdict::default();
        for (&value, got) in values.iter().zip(got) {
            let at = self.scanner.next_position();
            let expected = unless_wrapped(|| self.scanner.step(value))?;
            let (got, expected) = (bytes_of(got), bytes_of(&expected));
            let before = self.scanner.is_exclusive().then(|| self.judge.compare(got, expected));
            self.judge.push(value, 1, at);
            verdict = verdict.merge(before.unwrap_or_else(|| self.judge.compare(got, expected)));
        }
        Ok(verdict)
    }

    /// Compares `got` with the [`total`](Scanner::total) of the values so far.
    pub fn total_verdict(&self, got: &O::Output) -> Verdict {
        self.judge.compare(bytes_of(got), bytes_of(&self.scanner.total()))
    }
}
