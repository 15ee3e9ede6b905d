//! Compares one output with the reference's, under a tolerance. Every checker, generic or dynamic, has a judge.

use super::tolerance::{Grouping, Tolerance};
use super::verdict::{Field, Gap, Verdict};
use crate::op::{Allowance, Bound, Position, Wgsl};
use crate::{Error, Result, Scalar};

/// `B` is the operator's error bound, which is shown the input if the tolerance needs it.
pub(crate) struct Judge<B: ?Sized> {
    tolerance: Tolerance,
    grouping: Grouping,
    /// The fields of one output.
    scalars: Vec<Scalar>,
    bound: Option<Box<B>>,
    /// How many elements have been pushed.
    pub count: u64,
}

impl<B: ?Sized> Judge<B> {
    /// The operator's `wgsl` and `bound` are asked for only if the tolerance needs them.
    pub fn new(
        scalars: Vec<Scalar>,
        tolerance: Tolerance,
        grouping: Grouping,
        wgsl: impl Fn() -> Wgsl,
        bound: impl FnOnce() -> Option<Box<B>>,
    ) -> Result<Self> {
        let bound = matches!(tolerance.validated()?, Tolerance::Bound | Tolerance::Promised).then(bound).flatten();
        if tolerance == Tolerance::Bound && bound.is_none() {
            let name = wgsl().name;
            return Err(Error::Invalid(format!(
                "`{name}` has no a-priori error bound; choose another tolerance, or implement `Twin::bound`"
            )));
        }
        // An exact operator must give the same bits, which is also what having no bound asks for.
        Ok(Self { tolerance, grouping, scalars, bound: bound.filter(|_| !wgsl().is_exact()), count: 0 })
    }

    /// Forgets the input. `bound` makes a fresh bound.
    pub fn restart(&mut self, bound: impl FnOnce() -> Option<Box<B>>) {
        self.count = 0;
        self.bound = self.bound.take().and_then(|_| bound());
    }

    /// Takes the next `count` elements. `input` is one element, or many at once for a dynamic bound.
    pub fn push<T>(&mut self, input: T, count: u64, at: Position)
    where
        B: Bound<T>,
    {
        self.count += count;
        if let Some(bound) = &mut self.bound {
            bound.push(input, at);
        }
    }

    pub fn compare<T>(&self, got: &[u8], expected: &[u8]) -> Verdict
    where
        B: Bound<T>,
    {
        let pairs = || Field::read(&self.scalars, got).zip(Field::read(&self.scalars, expected));
        let bits_matched = got == expected || pairs().all(|(got, expected)| got.has_bits_of(expected));
        if bits_matched && self.tolerance != Tolerance::Bound {
            return Verdict::of(true, std::iter::empty());
        }
        let mut allowances = Vec::new();
        self.bound.iter().for_each(|bound| bound.allow(self.grouping.depth(self.count), &mut allowances));
        allowances.resize(self.scalars.len(), Allowance::Bits);
        let gaps = pairs().zip(allowances).map(|((got, want), allow)| Gap::measure(got, want, self.tolerance, allow));
        Verdict::of(bits_matched, gaps)
    }
}
