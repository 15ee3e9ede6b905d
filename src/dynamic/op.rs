//! A built-in operator as a value.

use crate::Scalar;

/// The built-in of [`op`](crate::op) that has this name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is documented where its type is")]
pub enum Kind {
    Sum,
    /// For integers it is `Sum`.
    ScaledSum,
    Product,
    CheckedSum,
    CheckedProduct,
    SumOfSquares,
    /// It reads two zipped inputs of one type.
    Dot,
    Min,
    Max,
    MinMax,
    ArgMin,
    ArgMax,
    MaxMagnitude,
    Any,
    All,
    BitAnd,
    BitOr,
    BitXor,
    Count,
    Summary,
    Mean,
    Variance {
        ddof: u32,
    },
    StdDev {
        ddof: u32,
    },
    Stats {
        ddof: u32,
    },
    LogSumExp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Accuracy {
    Tree,
    Compensated,
    Exact,
}

/// One built-in, with what is put around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Single {
    pub kind: Kind,
    pub accuracy: Accuracy,
    pub skips_nan: bool,
    pub is_wide: bool,
    pub wraps: bool,
    pub stored_as: Option<Scalar>,
}

/// A built-in operator, or several that share one read of the input. A [`Kind`] converts into it.
///
/// One that does not suit an element type is an error where the two meet.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Op(pub(super) Vec<Single>);

impl Op {
    /// The built-in as it is.
    pub fn new(kind: Kind) -> Self {
        Self(vec![Single {
            kind,
            accuracy: Accuracy::Tree,
            skips_nan: false,
            is_wide: false,
            wraps: false,
            stored_as: None,
        }])
    }

    fn each(mut self, change: impl Fn(&mut Single)) -> Self {
        self.0.iter_mut().for_each(change);
        self
    }

    /// As [`Compensated`](crate::op::Compensated). It changes nothing for integers.
    pub fn compensated(self) -> Self {
        self.each(|single| single.accuracy = Accuracy::Compensated)
    }

    /// As [`Exact`](crate::op::Exact). It changes nothing for integers.
    pub fn exact(self) -> Self {
        self.each(|single| single.accuracy = Accuracy::Exact)
    }

    /// As [`SkipNan`](crate::op::SkipNan).
    pub fn skip_nan(self) -> Self {
        self.each(|single| single.skips_nan = true)
    }

    /// As [`Wide`](crate::op::Wide).
    pub fn wide(self) -> Self {
        self.each(|single| single.is_wide = true)
    }

    /// As [`Wrapping`](crate::op::Wrapping). It changes nothing for floats.
    pub fn wrapping(self) -> Self {
        self.each(|single| single.wraps = true)
    }

    /// Stores a float result as [`Scalar::F16`] or [`Scalar::Bf16`], as [`ToF16`](crate::op::ToF16) does.
    pub fn stored_as(self, scalar: Scalar) -> Self {
        self.each(|single| single.stored_as = Some(scalar))
    }

    /// As a tuple: the result has the fields of this operator and then those of `other`. Later calls change both.
    pub fn and(mut self, other: impl Into<Self>) -> Self {
        self.0.extend(other.into().0);
        self
    }
}

impl From<Kind> for Op {
    fn from(kind: Kind) -> Self {
        Self::new(kind)
    }
}

impl From<&Op> for Op {
    fn from(op: &Op) -> Self {
        op.clone()
    }
}
