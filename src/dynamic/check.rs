//! Comparing results with the reference.

use super::cpu::{Reducer, Scanner, chunks};
use super::op::Op;
use super::part::Bounding;
use super::resolved::{Member, Resolved};
use super::values::Values;
use crate::op::{Position, unless_wrapped};
use crate::reference::{Grouping, compare_fields};
use crate::{Error, Result, Scalar, Tolerance, Verdict};

/// Applies a tolerance, and follows the input where that needs a bound.
struct Judge {
    tolerance: Tolerance,
    grouping: Grouping,
    scalars: &'static [Scalar],
    /// Of one result.
    size: usize,
    /// Empty unless they have bounds to follow.
    members: &'static [Member],
    bounds: Vec<Box<dyn Bounding>>,
    base: Position,
    count: u64,
}

impl Judge {
    fn new(resolved: &'static Resolved, tolerance: Tolerance, grouping: Grouping) -> Result<Self> {
        let wants_bounds = matches!(tolerance.validated()?, Tolerance::Bound | Tolerance::Promised);
        let members = if wants_bounds && !resolved.wgsl.is_exact() { &resolved.members[..] } else { &[] };
        let (scalars, base) = (&resolved.scalars[..], Position::default());
        let size = scalars.iter().map(|scalar| scalar.size()).sum();
        let mut judge = Self { tolerance, grouping, scalars, size, members, bounds: Vec::new(), base, count: 0 };
        judge.restart(base);
        Ok(judge)
    }

    fn restart(&mut self, base: Position) {
        (self.base, self.count) = (base, 0);
        self.bounds = self.members.iter().filter_map(|member| member.part.bound()).collect();
    }

    fn push(&mut self, values: Values) {
        self.bounds.iter_mut().for_each(|bound| bound.push(values, self.base.advanced(self.count)));
        self.count += values.len() as u64;
    }

    fn check_size(&self, got: &[u8], outputs: usize) -> Result<()> {
        if got.len() == outputs * self.size {
            return Ok(());
        }
        let (given, size) = (got.len(), self.size);
        Err(Error::Range(format!("{given} bytes were given for {outputs} outputs; give {size} for each")))
    }

    fn compare(&self, got: &[u8], expected: &[u8]) -> Verdict {
        compare_fields(self.scalars, [got, expected], self.tolerance, &|allowances| {
            self.bounds.iter().for_each(|bound| bound.allow(self.grouping.depth(self.count), allowances));
        })
    }
}

/// As [`reference::Checker`](crate::reference::Checker).
pub struct Checker {
    reducer: Reducer,
    judge: Judge,
}

impl Checker {
    /// A checker of a reduce of such elements that holds nothing yet.
    pub fn new(element: Scalar, op: impl Into<Op>, tolerance: Tolerance, grouping: Grouping) -> Result<Self> {
        let reducer = Reducer::new(element, op)?;
        Ok(Self { judge: Judge::new(reducer.resolved, tolerance, grouping)?, reducer })
    }

    /// Forgets every value. The next one stands at `base`.
    pub fn restart(&mut self, base: Position) {
        self.reducer.restart(base);
        self.judge.restart(base);
    }

    /// Appends `values`.
    pub fn feed(&mut self, values: Values) -> Result<()> {
        self.reducer.feed(values)?;
        chunks(values).for_each(|chunk| self.judge.push(chunk));
        Ok(())
    }

    /// Compares `got` with the result of the values so far.
    pub fn verdict(&self, got: &[u8]) -> Result<Verdict> {
        self.judge.check_size(got, 1)?;
        Ok(self.judge.compare(got, &unless_wrapped(|| self.reducer.result())?))
    }
}

/// As [`reference::ScanChecker`](crate::reference::ScanChecker).
pub struct ScanChecker {
    scanner: Scanner,
    judge: Judge,
}

impl ScanChecker {
    /// A checker of an inclusive scan of such elements that holds nothing yet.
    pub fn new(element: Scalar, op: impl Into<Op>, tolerance: Tolerance, grouping: Grouping) -> Result<Self> {
        let scanner = Scanner::new(element, op)?;
        Ok(Self { judge: Judge::new(scanner.resolved, tolerance, grouping)?, scanner })
    }

    /// As [`Scanner::exclusive`].
    #[must_use]
    pub fn exclusive(mut self) -> Self {
        self.judge.restart(Position::default());
        Self { scanner: self.scanner.exclusive(), ..self }
    }

    /// Forgets every value. The next one stands at `base`.
    pub fn restart(&mut self, base: Position) {
        self.scanner.restart(base);
        self.judge.restart(base);
    }

    /// Appends `values`, and compares `got` with their outputs. The verdict is on this chunk alone.
    pub fn feed(&mut self, values: Values, got: &[u8]) -> Result<Verdict> {
        self.judge.check_size(got, values.len())?;
        let (expected, size, mut verdict) = (self.scanner.feed(values)?, self.judge.size, Verdict::default());
        for (i, (got, expected)) in got.chunks_exact(size).zip(expected.chunks_exact(size)).enumerate() {
            let before = self.scanner.is_exclusive.then(|| self.judge.compare(got, expected));
            self.judge.push(values.part(i, 1));
            verdict = verdict.merge(before.unwrap_or_else(|| self.judge.compare(got, expected)));
        }
        Ok(verdict)
    }
}
