//! Comparing results with the reference.

use super::verdict::{Field, Gap};
use super::{Reducer, Scanner, Tolerance, Verdict};
use crate::element::Layout;
use crate::op::{Allowance, Bound, Position, Twin, bound_of};
use crate::{Element, Error, Result, Scalar};

/// How the schedule under test groups its combines, which sets the depth in an error bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Grouping {
    /// A balanced tree, in any order: ⌈log₂ n⌉ combines lie between an element and the result.
    #[default]
    Tree,
    /// A tree-based scan: twice as many.
    Scan,
    /// Anything, as with atomics or look-back: n − 1.
    Any,
}

impl Grouping {
    fn depth(self, count: u64) -> u64 {
        let chain = count.saturating_sub(1);
        let levels = u64::from(u64::BITS - chain.leading_zeros());
        match self {
            Self::Tree => levels,
            Self::Scan => 2 * levels,
            Self::Any => chain,
        }
    }
}

/// Compares `got` with the reduction of `values`.
///
/// # Errors
///
/// If the tolerance has a negative or non-finite limit, or is [`Tolerance::Bound`] and the operator has none.
pub fn check<T: Copy, O: Twin<T>>(
    op: &O,
    values: &[T],
    got: &O::Output,
    tolerance: Tolerance,
    grouping: Grouping,
) -> Result<Verdict> {
    bits_first(tolerance, |tolerance| {
        let mut checker = Checker::new(op, tolerance, grouping)?;
        checker.push(values);
        Ok(checker.verdict(got))
    })
}

/// Compares every output in `got` with the fixed-order scan of `values`.
///
/// # Errors
///
/// As [`check`], and if the lengths differ.
pub fn check_scan<T: Copy, O: Twin<T>>(
    op: &O,
    values: &[T],
    got: &[O::Output],
    exclusive: bool,
    tolerance: Tolerance,
    grouping: Grouping,
) -> Result<Verdict> {
    bits_first(tolerance, |tolerance| ScanChecker::new(op, exclusive, tolerance, grouping)?.push(values, got))
}

/// Matching bits keep every promise, and spare the work of the bound.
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
pub struct Checker<'a, T, O: Twin<T>> {
    reducer: Reducer<T, &'a O>,
    judge: Judge<'a, T, O>,
}

impl<'a, T: Copy, O: Twin<T>> Checker<'a, T, O> {
    /// A checker that holds nothing yet.
    ///
    /// # Errors
    ///
    /// As [`check`].
    pub fn new(op: &'a O, tolerance: Tolerance, grouping: Grouping) -> Result<Self> {
        Ok(Self { reducer: Reducer::new(op), judge: Judge::new(op, tolerance, grouping)? })
    }

    /// Forgets every value, as for another line or segment. The next one stands at `base`.
    pub fn restart(&mut self, base: Position) {
        self.reducer.restart(base);
        self.judge.restart();
    }

    /// Appends `values`.
    pub fn push(&mut self, values: &[T]) {
        self.judge.push(values, self.reducer.next_position());
        self.reducer.push(values);
    }

    /// Appends one value at a position of the caller's making, such as a texel's.
    pub fn push_at(&mut self, value: T, at: Position) {
        self.judge.push(&[value], at);
        self.reducer.push_at(value, at);
    }

    /// Compares `got` with the result of the values so far.
    pub fn verdict(&self, got: &O::Output) -> Verdict {
        self.judge.compare(got, &self.reducer.result())
    }
}

/// [`check_scan`], fed chunks of any size. Join their verdicts with [`Verdict::merge`].
pub struct ScanChecker<'a, T, O: Twin<T>> {
    scanner: Scanner<T, &'a O>,
    judge: Judge<'a, T, O>,
}

impl<'a, T: Copy, O: Twin<T>> ScanChecker<'a, T, O> {
    /// A checker that holds nothing yet.
    ///
    /// # Errors
    ///
    /// As [`check`].
    pub fn new(op: &'a O, exclusive: bool, tolerance: Tolerance, grouping: Grouping) -> Result<Self> {
        Ok(Self { scanner: Scanner::new(op, exclusive), judge: Judge::new(op, tolerance, grouping)? })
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
        self.judge.restart();
        if let Some((value, at)) = self.scanner.leftmost() {
            self.judge.push(&[value], at);
        }
    }

    /// Appends `values`, and compares `got` with their outputs. The verdict is on this chunk alone.
    ///
    /// # Errors
    ///
    /// If the lengths differ.
    pub fn push(&mut self, values: &[T], got: &[O::Output]) -> Result<Verdict> {
        if values.len() != got.len() {
            let (values, got) = (values.len(), got.len());
            return Err(Error::Invalid(format!("{got} outputs were given for {values} values; give one for each")));
        }
        let mut verdict = Verdict::default();
        for (&value, got) in values.iter().zip(got) {
            let at = self.scanner.next_position();
            let expected = self.scanner.step(value);
            let before = self.scanner.is_exclusive().then(|| self.judge.compare(got, &expected));
            self.judge.push(&[value], at);
            verdict = verdict.merge(before.unwrap_or_else(|| self.judge.compare(got, &expected)));
        }
        Ok(verdict)
    }

    /// Compares `got` with the [`total`](Scanner::total) of the values so far.
    pub fn total_verdict(&self, got: &O::Output) -> Verdict {
        self.judge.compare(got, &self.scanner.total())
    }
}

/// Applies a tolerance, and follows the input where that needs a bound.
struct Judge<'a, T, O> {
    op: &'a O,
    tolerance: Tolerance,
    grouping: Grouping,
    scalars: Vec<Scalar>,
    bound: Option<Box<dyn Bound<T> + 'a>>,
    count: u64,
}

impl<'a, T: Copy, O: Twin<T>> Judge<'a, T, O> {
    fn new(op: &'a O, tolerance: Tolerance, grouping: Grouping) -> Result<Self> {
        // Fields that `scalars` left out would go unchecked.
        Layout::of::<O::Output>()?;
        let wanted = matches!(tolerance.validated()?, Tolerance::Bound | Tolerance::Promised);
        let bound = if wanted { bound_of(op) } else { None };
        if tolerance == Tolerance::Bound && bound.is_none() {
            let name = op.wgsl().name;
            return Err(Error::Invalid(format!(
                "`{name}` has no a-priori error bound; choose another tolerance, or implement `Twin::bound`"
            )));
        }
        // An exact operator's bound only asks for the same bits, which having none does too.
        let bound = bound.filter(|_| !op.wgsl().is_exact());
        Ok(Self { op, tolerance, grouping, scalars: O::Output::scalars(), bound, count: 0 })
    }

    fn restart(&mut self) {
        self.count = 0;
        if self.bound.is_some() {
            self.bound = self.op.bound();
        }
    }

    fn push(&mut self, values: &[T], first: Position) {
        self.count += values.len() as u64;
        if let Some(bound) = &mut self.bound {
            for (offset, &value) in (0..).zip(values) {
                bound.push(value, first.advanced(offset));
            }
        }
    }

    fn compare(&self, got: &O::Output, expected: &O::Output) -> Verdict {
        let (got, expected) = (bytemuck::bytes_of(got), bytemuck::bytes_of(expected));
        let pairs = || Field::read(&self.scalars, got).zip(Field::read(&self.scalars, expected));
        let bits_matched = got == expected || pairs().all(|(got, expected)| got.has_bits_of(expected));
        if bits_matched && self.tolerance != Tolerance::Bound {
            return Verdict::of(true, std::iter::empty());
        }
        let mut allowances = Vec::new();
        if let Some(bound) = &self.bound {
            bound.allow(self.grouping.depth(self.count), &mut allowances);
        }
        allowances.resize(self.scalars.len(), Allowance::Bits);
        let gaps = pairs().zip(allowances).map(|((got, want), allow)| Gap::measure(got, want, self.tolerance, allow));
        Verdict::of(bits_matched, gaps)
    }
}
