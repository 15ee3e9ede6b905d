//! Tuples of operators, which share one read of the input.

use super::bound::{Both, BoxedBound, bound_of};
use super::compose::Stage;
use super::packing::{end_to_end, take};
use super::{Operator, Position, Twin, Wgsl};
use crate::{Element, Item, Scalar};
use bytemuck::{Pod, Zeroable};

macro_rules! tuple {
    ($results:ident, $count:literal: $first:ident 0 $(, $op:ident $field:tt)*) => {
        #[doc = concat!("The results of a tuple of ", $count, " operators. In memory they lie end to end, with no padding.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
        #[repr(C, packed)]
        pub struct $results<$first $(, $op)*>($first $(, $op)*);

        impl<$first $(, $op)*> $results<$first $(, $op)*> {
            /// Each operator's result, in order.
            pub fn split(self) -> ($first $(, $op)*) {
                (self.0 $(, self.$field)*)
            }
        }

        impl<$first: Element + Pod $(, $op: Element + Pod)*> Element for $results<$first $(, $op)*> {
            fn scalars() -> Vec<Scalar> {
                [$first::scalars() $(, $op::scalars())*].concat()
            }

            fn is_opaque() -> bool {
                $first::is_opaque() $(|| $op::is_opaque())*
            }
        }

        impl<T: Item, $first: Operator<T> $(, $op: Operator<T>)*> Operator<T> for ($first $(, $op)*) {
            type Output = $results<$first::Output $(, $op::Output)*>;

            fn wgsl(&self) -> Wgsl {
                Stage::of::<T, _>(&self.0)$(.and(Stage::of::<T, _>(&self.$field)))*.wgsl
            }
        }

        impl<T: Item, $first: Twin<T> $(, $op: Twin<T>)*> Twin<T> for ($first $(, $op)*) {
            type Acc = ($first::Acc $(, $op::Acc)*);

            fn identity(&self) -> Self::Acc {
                (self.0.identity() $(, self.$field.identity())*)
            }

            fn lift(&self, value: T, at: Position) -> Self::Acc {
                (self.0.lift(value, at) $(, self.$field.lift(value, at))*)
            }

            fn combine(&self, left: Self::Acc, right: Self::Acc) -> Self::Acc {
                (self.0.combine(left.0, right.0) $(, self.$field.combine(left.$field, right.$field))*)
            }

            fn finish(&self, acc: Self::Acc, at: Position) -> Self::Output {
                $results(self.0.finish(acc.0, at) $(, self.$field.finish(acc.$field, at))*)
            }

            fn acc_to_words(&self, acc: &Self::Acc) -> Option<Vec<u32>> {
                end_to_end([self.0.acc_to_words(&acc.0) $(, self.$field.acc_to_words(&acc.$field))*])
            }

            fn acc_from_words(&self, mut words: &[u32]) -> Option<Self::Acc> {
                Some((take(&self.0, &mut words)? $(, take(&self.$field, &mut words)?)*))
            }

            fn bound(&self) -> BoxedBound<'_, T> {
                let bound = bound_of(&self.0)?;
                $(let bound = Box::new(Both(bound, bound_of(&self.$field)?));)*
                Some(bound)
            }
        }
    };
}
tuple!(Results2, "two": A 0, B 1);
tuple!(Results3, "three": A 0, B 1, C 2);
tuple!(Results4, "four": A 0, B 1, C 2, D 3);
