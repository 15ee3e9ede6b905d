//! Results of more than one field.

use super::Word;
use crate::{Element, Scalar};
use bytemuck::{Pod, Zeroable};

/// An integer, and whether the true result was too large for it.
///
/// In memory: the value, then a `u32` that is 1 on overflow and otherwise 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, packed)]
pub struct Checked<W> {
    wrapped: W,
    overflowed: u32,
}

impl<W: Word> Checked<W> {
    pub(super) fn new(wrapped: W, overflowed: bool) -> Self {
        Self { wrapped, overflowed: overflowed.into() }
    }

    pub(super) fn narrowing(value: i128) -> Self {
        let wrapped = W::from_i128(value);
        Self::new(wrapped, wrapped.to_i128() != value)
    }

    /// The true result, if it fits.
    pub fn value(self) -> Option<W> {
        (!self.overflowed()).then_some(self.wrapped)
    }

    /// The true result's low bits.
    pub fn wrapped(self) -> W {
        self.wrapped
    }

    /// Whether the true result does not fit.
    pub fn overflowed(self) -> bool {
        self.overflowed != 0
    }
}

impl<W: Word> Element for Checked<W> {
    fn scalars() -> Vec<Scalar> {
        [W::scalars(), u32::scalars()].concat()
    }

    fn is_opaque() -> bool {
        false
    }
}

/// Declares a result with an accessor for each field.
macro_rules! record {
    ($(#[$doc:meta])* $name:ident<$t:ident: $kind:path> { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(C, packed)]
        pub struct $name<$t>
        where
            $t: $kind,
        {
            $($field: $type,)*
        }

        impl<$t: $kind> $name<$t> {
            pub(super) fn new($($field: $type),*) -> Self {
                Self { $($field),* }
            }

            $(
                $(#[$field_doc])*
                pub fn $field(self) -> $type {
                    self.$field
                }
            )*
        }

        impl<$t: $kind + Element + Pod> Element for $name<$t> {
            fn scalars() -> Vec<Scalar> {
                [$(<$type>::scalars()),*].concat()
            }

            fn is_opaque() -> bool {
                $t::is_opaque()
            }
        }

        impl<$t: $kind + PartialEq> PartialEq for $name<$t> {
            fn eq(&self, other: &Self) -> bool {
                $(({ self.$field }) == { other.$field })&&*
            }
        }

        impl<$t: $kind + std::fmt::Debug> std::fmt::Debug for $name<$t> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name))$(.field(stringify!($field), &{ self.$field }))*.finish()
            }
        }
    };
}

record! {
    /// The result of [`MinMax`](super::MinMax). In memory: all of `min`, then all of `max`.
    Extent<W: Pod> {
        /// As [`Min`](super::Min).
        min: W,
        /// As [`Max`](super::Max).
        max: W,
    }
}

record! {
    /// The result of [`Summary`](super::Summary). In memory: `count`, `sum`, `min` and `max`, with no padding.
    Totals<W: Word> {
        /// The number of elements.
        count: u64,
        /// A float's sum, or an integer's as a [`Checked`] 64-bit number.
        sum: W::Total,
        /// As [`Min`](super::Min).
        min: W,
        /// As [`Max`](super::Max).
        max: W,
    }
}

record! {
    /// The result of [`Stats`](super::Stats). In memory: `count`, `sum`, `min`, `max`, `mean` and `std_dev`,
    /// with no padding.
    Statistics<W: Word> {
        /// The number of elements.
        count: u64,
        /// A float's sum, or an integer's as a [`Checked`] 64-bit number.
        sum: W::Total,
        /// As [`Min`](super::Min).
        min: W,
        /// As [`Max`](super::Max).
        max: W,
        /// As [`Mean`](super::Mean).
        mean: W::Real,
        /// As [`StdDev`](super::StdDev).
        std_dev: W::Real,
    }
}
