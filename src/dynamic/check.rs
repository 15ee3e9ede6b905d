//! Comparing results with the reference.

use super::built_in::BoundOfValues;
use super::cpu::{Reducer, Scanner, chunks};
use super::op::Op;
use super::resolved::Resolved;
use super::values::Values;
use crate::op::{Allowance, Bound, Position, unless_wrapped};
use crate::reference::{Grouping, Judge};
use crate::{Error, Result, Scalar, Tolerance, Verdict};
use std::sync::Arc;

type EachBound<'a> = Vec<BoundOfValues<'a>>;

self_cell::self_cell! {
    /// The error bound of each member of an operator, together with the operator, which they borrow.
    struct Bounds {
        owner: Arc<Resolved>,
        #[not_covariant]
        dependent: EachBound,
    }
}

impl Bounds {
    fn of(resolved: &Arc<Resolved>) -> Option<Box<Self>> {
        Some(Box::new(Self::new(resolved.clone(), |resolved| {
            resolved.members.iter().filter_map(|member| member.built_in.bound()).collect()
        })))
    }
}

impl Bound<Values<'_>> for Bounds {
    fn push(&mut self, values: Values, first: Position) {
        self.with_dependent_mut(|_, bounds| bounds.iter_mut().for_each(|bound| bound.push(values, first)));
    }

    fn allow(&self, depth: u64, allowances: &mut Vec<Allowance>) {
        self.with_dependent(|_, bounds| bounds.iter().for_each(|bound| bound.allow(depth, allowances)));
    }
}

fn judge_of(resolved: &Arc<Resolved>, tolerance: Tolerance, grouping: Grouping) -> Result<Judge<Bounds>> {
    Judge::new(resolved.scalars.clone(), tolerance, grouping, || resolved.wgsl.clone(), || Bounds::of(resolved))
}

fn check_size(got: &[u8], outputs: usize, size: usize) -> Result<()> {
    if got.len() == outputs * size {
        return Ok(());
    }
    Err(Error::Range(format!("{} bytes were given for {outputs} outputs; give {size} for each", got.len())))
}

/// Compares two arrays of numbers that have no error bound, such as sorted keys.
pub fn compare(scalar: Scalar, got: &[u8], expected: &[u8], tolerance: Tolerance) -> Result<Verdict> {
    if got.len() != expected.len() {
        return Err(Error::Incomplete);
    }
    let tolerance = if tolerance == Tolerance::Bound { Tolerance::Bits } else { tolerance };
    let judge = Judge::<Bounds>::new(vec![scalar], tolerance, Grouping::Tree, || unreachable!("no bound"), || None)?;
    let pairs = got.chunks(scalar.size()).zip(expected.chunks(scalar.size()));
    Ok(pairs.fold(Verdict::default(), |verdict, (got, expected)| verdict.merge(judge.compare(got, expected))))
}

/// As [`reference::Checker`](crate::reference::Checker).
pub struct Checker {
    pub(super) reducer: Reducer,
    judge: Judge<Bounds>,
    base: Position,
}

impl Checker {
    /// A checker of a reduce of such elements that holds nothing yet.
    pub fn new(element: Scalar, op: impl Into<Op>, tolerance: Tolerance, grouping: Grouping) -> Result<Self> {
        Self::of(&Resolved::of(element, op.into())?.into(), tolerance, grouping)
    }

    pub(super) fn of(resolved: &Arc<Resolved>, tolerance: Tolerance, grouping: Grouping) -> Result<Self> {
        let judge = judge_of(resolved, tolerance, grouping)?;
        Ok(Self { reducer: Reducer::of(resolved.clone()), judge, base: Position::default() })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.judge.count == 0
    }

    /// Forgets every value. The next one stands at `base`.
    pub fn restart(&mut self, base: Position) {
        self.base = base;
        self.reducer.restart(base);
        self.judge.restart(|| Bounds::of(&self.reducer.resolved));
    }

    /// Appends `values`.
    pub fn feed(&mut self, values: Values) -> Result<()> {
        self.reducer.feed_fastest(values)?;
        chunks(values)
            .for_each(|chunk| self.judge.push(chunk, chunk.len() as u64, self.base.advanced(self.judge.count)));
        Ok(())
    }

    /// Compares `got` with the result of the values so far.
    pub fn verdict(&self, got: &[u8]) -> Result<Verdict> {
        check_size(got, 1, self.reducer.resolved.size())?;
        Ok(self.judge.compare(got, &unless_wrapped(|| self.reducer.result())?))
    }
}

/// As [`reference::ScanChecker`](crate::reference::ScanChecker).
pub struct ScanChecker {
    scanner: Scanner,
    judge: Judge<Bounds>,
    base: Position,
}

impl ScanChecker {
    /// A checker of an inclusive scan of such elements that holds nothing yet.
    pub fn new(element: Scalar, op: impl Into<Op>, tolerance: Tolerance, grouping: Grouping) -> Result<Self> {
        let scanner = Scanner::new(element, op)?;
        Ok(Self { judge: judge_of(&scanner.resolved, tolerance, grouping)?, scanner, base: Position::default() })
    }

    /// As [`Scanner::exclusive`].
    #[must_use]
    pub fn exclusive(mut self) -> Self {
        self.restart(Position::default());
        Self { scanner: self.scanner.exclusive(), ..self }
    }

    /// Forgets every value. The next one stands at `base`.
    pub fn restart(&mut self, base: Position) {
        self.base = base;
        self.scanner.restart(base);
        self.judge.restart(|| Bounds::of(&self.scanner.resolved));
    }

    /// Appends `values`, and compares `got` with their outputs. The verdict is on this chunk alone.
    pub fn feed(&mut self, values: Values, got: &[u8]) -> Result<Verdict> {
        let size = self.scanner.resolved.size();
        check_size(got, values.len(), size)?;
        let (expected, mut verdict) = (self.scanner.feed(values)?, Verdict::default());
        for (i, (got, expected)) in got.chunks_exact(size).zip(expected.chunks_exact(size)).enumerate() {
            let before = self.scanner.is_exclusive.then(|| self.judge.compare(got, expected));
            self.judge.push(values.part(i, 1), 1, self.base.advanced(self.judge.count));
            verdict = verdict.merge(before.unwrap_or_else(|| self.judge.compare(got, expected)));
        }
        Ok(verdict)
    }
}
