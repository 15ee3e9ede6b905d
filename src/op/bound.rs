//! A-priori error bounds: what the operators' own are made of.

use super::{Allowance, Bound, Number, Position, Twin, Word, number::sealed::Arithmetic};
use crate::Element;
use crate::numeric::{ExactSum, Real};

pub(super) type BoxedBound<'a, T> = Option<Box<dyn Bound<T> + 'a>>;

/// The operator's own bound or, if it is exact, one that asks for the same bits.
pub(crate) fn bound_of<T, O: Twin<T>>(op: &O) -> BoxedBound<'_, T> {
    op.bound().or_else(|| op.wgsl().is_exact().then(same_bits::<T, O::Output>)?)
}

/// The bound of an operator that returns `Out` with no freedom to round.
pub(super) fn same_bits<'a, T, Out: Element>() -> BoxedBound<'a, T> {
    Some(Box::new(SameBits(Out::scalars().len())))
}

struct SameBits(usize);

impl<T> Bound<T> for SameBits {
    fn push(&mut self, _: T, _: Position) {}

    fn allow(&self, _: u64, allowances: &mut Vec<Allowance>) {
        allowances.extend(std::iter::repeat_n(Allowance::Bits, self.0));
    }
}

/// Two results' bounds, end to end.
pub(super) struct Both<'a, T>(pub Box<dyn Bound<T> + 'a>, pub Box<dyn Bound<T> + 'a>);

impl<T: Copy> Bound<T> for Both<'_, T> {
    fn push(&mut self, value: T, at: Position) {
        self.0.push(value, at);
        self.1.push(value, at);
    }

    fn allow(&self, depth: u64, allowances: &mut Vec<Allowance>) {
        self.0.allow(depth, allowances);
        self.1.allow(depth, allowances);
    }
}

/// A bound that sees what `map` makes of each element, if anything.
pub(super) struct Mapped<'a, U, F> {
    pub bound: Box<dyn Bound<U> + 'a>,
    pub map: F,
}

impl<T, U, F: Fn(T, Position) -> Option<U> + Send> Bound<T> for Mapped<'_, U, F> {
    fn push(&mut self, value: T, at: Position) {
        if let Some(mapped) = (self.map)(value, at) {
            self.bound.push(mapped, at);
        }
    }

    fn allow(&self, depth: u64, allowances: &mut Vec<Allowance>) {
        self.bound.allow(depth, allowances);
    }
}

/// The relative error that `roundings` operations in a row can build up: (1 + ε)ᵏ − 1.
pub(super) fn growth<F: Real>(roundings: f64) -> f64 {
    (roundings * F::EPSILON.ln_1p()).exp_m1()
}

/// The bound of a float sum, around the exact sum.
pub(super) struct SumBound<F: Real> {
    compensated: bool,
    exact: ExactSum<F>,
    count: u64,
    /// ε·Σ|x|, which cannot overflow as Σ|x| can.
    one_rounding: f64,
    /// How far the terms themselves may be off.
    slack: f64,
}

impl<F: Real> SumBound<F> {
    pub fn new(compensated: bool) -> Self {
        Self { compensated, exact: ExactSum::default(), count: 0, one_rounding: 0.0, slack: 0.0 }
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// Takes a term that the device may have wrong by `slack`.
    pub fn add(&mut self, term: F, slack: f64) {
        self.exact.add(term);
        self.count += 1;
        self.one_rounding += term.into().abs() * F::EPSILON;
        self.slack += slack;
    }

    /// The exact sum over `divisor`, rounded, and the greatest distance from it.
    pub fn interval(&self, depth: u64, divisor: u64) -> (f64, f64) {
        let depth = depth.min(self.count.saturating_sub(1)) as f64;
        let value: f64 = if divisor == 1 { self.exact.rounded() } else { self.exact.divided(divisor) }.into();
        let (relative, flushes, last_roundings) = match self.compensated {
            false => (growth::<F>(depth), 2.0, 0.5),
            true => (growth::<F>(2.0 * depth + 2.0).powi(2), 9.0, 1.5),
        };
        // `max` drops the NaN of an unbounded growth times nothing.
        let rounding = (relative / F::EPSILON * self.one_rounding + (1.0 + relative) * self.slack).max(0.0);
        let flushed = flushes * self.count as f64 * F::LEAST_NORMAL;
        (value, (rounding + flushed) / divisor as f64 + last_roundings * F::EPSILON * value.abs())
    }
}

impl<T: Number> Bound<T> for SumBound<<T::Wide as Word>::Real> {
    fn push(&mut self, value: T, _: Position) {
        self.add(Real::nearest(value.widen().to_f64()), 0.0);
    }

    fn allow(&self, depth: u64, allowances: &mut Vec<Allowance>) {
        let (value, error) = self.interval(depth, 1);
        allowances.push(Allowance::FromValue { value, error });
    }
}
