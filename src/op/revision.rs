//! The built-in accumulators that stored states hold otherwise than streams do.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Revision {
    /// A variance's, which was a 64-bit count, a mean and the squared deviations.
    Moments {
        is_double: bool,
    },
    /// A mean's, which was the plain sum, and if compensated what that lost.
    ScaledSum {
        is_double: bool,
        is_compensated: bool,
    },
    /// That of a product of floats, which was the product.
    ScaledProduct {
        is_double: bool,
    },
    /// Those of totals of narrow integers, which every version holds in 32 bits, as it does those of wide ones.
    FittingSum {
        is_signed: bool,
    },
    FittingProduct {
        is_signed: bool,
    },
}

impl Revision {
    /// Whether states of this version hold it in its `old_words`.
    pub fn applies_to(self, version: u32) -> bool {
        match self {
            Self::Moments { .. } => version < 2,
            Self::ScaledSum { .. } | Self::ScaledProduct { .. } => version < 3,
            Self::FittingSum { .. } | Self::FittingProduct { .. } => true,
        }
    }

    pub fn old_words(self) -> u32 {
        match self {
            Self::Moments { is_double } => 2 + (2 << u32::from(is_double)),
            Self::ScaledSum { is_double, is_compensated } => 1 << u32::from(is_double) << u32::from(is_compensated),
            Self::ScaledProduct { is_double } => 1 << u32::from(is_double),
            Self::FittingSum { .. } | Self::FittingProduct { .. } => 1,
        }
    }

    /// The words that it has gained.
    pub fn added_words(self) -> u32 {
        match self {
            Self::Moments { is_double } | Self::ScaledSum { is_double, .. } => 1 << u32::from(is_double),
            Self::ScaledProduct { .. } | Self::FittingProduct { .. } => 2,
            Self::FittingSum { .. } => 3,
        }
    }
}
