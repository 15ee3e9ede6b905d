//! An operator's twin and bound, for each component of an array.

use super::bound::{BoxedBound, bound_of};
use super::{Allowance, Bound, Position, Twin};
use std::array;

pub(super) fn combine<T, O: Twin<T>, const N: usize>(op: &O, left: [O::Acc; N], right: [O::Acc; N]) -> [O::Acc; N] {
    array::from_fn(|lane| op.combine(left[lane].clone(), right[lane].clone()))
}

pub(super) fn bound<'a, T: 'a, O: Twin<T>, const N: usize>(op: &'a O) -> BoxedBound<'a, [T; N]> {
    Some(Box::new(LaneBounds((0..N).map(|_| bound_of(op)).collect::<Option<_>>()?)))
}

struct LaneBounds<'a, T>(Vec<Box<dyn Bound<T> + 'a>>);

impl<T, const N: usize> Bound<[T; N]> for LaneBounds<'_, T> {
    fn push(&mut self, value: [T; N], at: Position) {
        self.0.iter_mut().zip(value).for_each(|(bound, component)| bound.push(component, at));
    }

    fn allow(&self, depth: u64, allowances: &mut Vec<Allowance>) {
        self.0.iter().for_each(|bound| bound.allow(depth, allowances));
    }
}
