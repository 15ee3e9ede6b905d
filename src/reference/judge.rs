//! Holds one output against the reference's, under a tolerance.

use super::verdict::{Field, Gap};
use super::{Grouping, Tolerance, Verdict};
use crate::op::{Allowance, Bound, Position, Twin, bound_of};
use crate::types::element::Layout;
use crate::{Element, Error, Result, Scalar};

/// Applies a tolerance, and follows the input where that needs a bound.
pub(super) struct Judge<'a, T, O> {
    op: &'a O,
    tolerance: Tolerance,
    grouping: Grouping,
    scalars: Vec<Scalar>,
    bound: Option<Box<dyn Bound<T> + 'a>>,
    count: u64,
}

impl<'a, T: Copy, O: Twin<T>> Judge<'a, T, O> {
    pub fn new(op: &'a O, tolerance: Tolerance, grouping: Grouping) -> Result<Self> {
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

    pub fn restart(&mut self) {
        self.count = 0;
        if self.bound.is_some() {
            self.bound = self.op.bound();
        }
    }

    pub fn push(&mut self, values: &[T], first: Position) {
        self.count += values.len() as u64;
        if let Some(bound) = &mut self.bound {
            for (offset, &value) in (0..).zip(values) {
                bound.push(value, first.advanced(offset));
            }
        }
    }

    pub fn compare(&self, got: &O::Output, expected: &O::Output) -> Verdict {
        let (got, expected) = (bytemuck::bytes_of(got), bytemuck::bytes_of(expected));
        compare_fields(&self.scalars, [got, expected], self.tolerance, &|allowances| {
            self.bound.iter().for_each(|bound| bound.allow(self.grouping.depth(self.count), allowances));
        })
    }
}

/// The verdict on one output. `allow` appends what a bound allows its scalars, if that is needed.
pub(crate) fn compare_fields(
    scalars: &[Scalar],
    [got, expected]: [&[u8]; 2],
    tolerance: Tolerance,
    allow: &dyn Fn(&mut Vec<Allowance>),
) -> Verdict {
    let pairs = || Field::read(scalars, got).zip(Field::read(scalars, expected));
    let bits_matched = got == expected || pairs().all(|(got, expected)| got.has_bits_of(expected));
    if bits_matched && tolerance != Tolerance::Bound {
        return Verdict::of(true, std::iter::empty());
    }
    let mut allowances = Vec::new();
    allow(&mut allowances);
    allowances.resize(scalars.len(), Allowance::Bits);
    let gaps = pairs().zip(allowances).map(|((got, want), allow)| Gap::measure(got, want, tolerance, allow));
    Verdict::of(bits_matched, gaps)
}
