//! The boilerplate of a built-in whose twin accumulates in its result type.

/// Implements `Operator` and `Twin`. The result must have the reference's bits. With no
/// `stored`, which goes to the WGSL accumulator and back, the two accumulators have the same bits.
macro_rules! fold {
    (
        impl<$t:ident: $kind:ident> $op:ident($input:ty) -> $out:ty {
            wgsl: $wgsl:expr,
            identity: $identity:expr,
            lift: $lift:expr,
            combine: $combine:expr,
            $(stored: $store:expr, $load:expr,)?
        }
    ) => {
        impl<$t: $kind> $crate::op::Operator<$input> for $op {
            type Output = $out;

            fn wgsl(&self) -> $crate::op::Wgsl {
                $wgsl
            }
        }

        impl<$t: $kind> $crate::op::Twin<$input> for $op {
            type Acc = $out;

            fn identity(&self) -> $out {
                $identity
            }

            fn lift(&self, value: $input, _: $crate::op::Position) -> $out {
                let lift: fn($input) -> $out = $lift;
                lift(value)
            }

            fn combine(&self, left: $out, right: $out) -> $out {
                let combine: fn($out, $out) -> $out = $combine;
                combine(left, right)
            }

            fn finish(&self, acc: $out, _: $crate::op::Position) -> $out {
                acc
            }

            fn acc_to_words(&self, &acc: &$out) -> Option<Vec<u32>> {
                $(let acc: $out = $store(acc);)?
                Some($crate::op::packing::to_words(acc))
            }

            fn acc_from_words(&self, words: &[u32]) -> Option<$out> {
                $crate::op::packing::from_words(words)$(.map($load))?
            }

            fn bound(&self) -> $crate::op::bound::BoxedBound<'_, $input> {
                $crate::op::bound::same_bits::<$input, $out>()
            }
        }
    };
}
pub(super) use fold;
