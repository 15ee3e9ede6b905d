//! The generic operator that stands behind each built-in and element type.

use super::op::{Accuracy, Kind, Single};
use super::part::{Part, part};
use crate::Scalar;
use crate::op::*;

/// `None` if it does not take the wide type `word`.
pub(super) fn look_up(single: Single, word: Scalar) -> Option<Box<dyn Part>> {
    match word {
        Scalar::U32 => of_integers::<u32>(single),
        Scalar::I32 => of_integers::<i32>(single),
        Scalar::U64 => of_integers::<u64>(single),
        Scalar::I64 => of_integers::<i64>(single),
        Scalar::F32 => of_floats::<f32>(single),
        _ => of_floats::<f64>(single),
    }
}

/// The built-ins that take any number, each through the macro `$make`.
macro_rules! of_numbers {
    ($single:ident, $word:ident, $make:ident) => {
        Some(match $single.kind {
            Kind::Sum => $make!(Sum),
            Kind::Product => $make!(Product),
            Kind::SumOfSquares => $make!(SumOfSquares),
            Kind::Dot => part::<($word, $word), _>(Dot, $single.stored_as.is_some()),
            Kind::Min => $make!(Min),
            Kind::Max => $make!(Max),
            Kind::MinMax => $make!(MinMax),
            Kind::ArgMin => $make!(ArgMin),
            Kind::ArgMax => $make!(ArgMax),
            Kind::MaxMagnitude => $make!(MaxMagnitude),
            Kind::Any => $make!(Any),
            Kind::All => $make!(All),
            Kind::Count => $make!(Count),
            Kind::Summary => $make!(Summary),
            Kind::Mean => $make!(Mean),
            Kind::Variance { ddof } => $make!(Variance::new(ddof)),
            Kind::StdDev { ddof } => $make!(StdDev::new(ddof)),
            Kind::Stats { ddof } => $make!(Stats::new(ddof)),
            _ => return None,
        })
    };
}

/// Integers have no NaN to skip, and their sums are exact at any accuracy.
fn of_integers<W: Word + Integer>(single: Single) -> Option<Box<dyn Part>> {
    macro_rules! plain {
        ($op:expr) => {
            part::<W, _>($op, single.stored_as.is_some())
        };
    }
    let is_sum = matches!(single.kind, Kind::Sum | Kind::CheckedSum | Kind::Mean | Kind::Stats { .. });
    Some(match single.kind {
        _ if single.accuracy != Accuracy::Tree && !is_sum => return None,
        Kind::CheckedSum => plain!(CheckedSum),
        Kind::CheckedProduct => plain!(CheckedProduct),
        Kind::BitAnd => plain!(BitAnd),
        Kind::BitOr => plain!(BitOr),
        Kind::BitXor => plain!(BitXor),
        _ => of_numbers!(single, W, plain)?,
    })
}

fn of_floats<W: Word + Float>(single: Single) -> Option<Box<dyn Part>> {
    let is_narrowed = single.stored_as.is_some();
    macro_rules! filtered {
        ($op:expr) => {
            if single.skips_nan { part::<W, _>(SkipNan($op), is_narrowed) } else { part::<W, _>($op, is_narrowed) }
        };
    }
    macro_rules! accurate {
        ($accuracy:ident) => {
            match single.kind {
                Kind::Sum => filtered!($accuracy(Sum)),
                Kind::Mean => filtered!($accuracy(Mean)),
                Kind::Stats { ddof } => filtered!($accuracy(Stats::new(ddof))),
                _ => return None,
            }
        };
    }
    Some(match (single.accuracy, single.kind) {
        _ if single.is_wide => return None,
        (_, Kind::Dot) if single.skips_nan => return None,
        (Accuracy::Compensated, _) => accurate!(Compensated),
        (Accuracy::Exact, _) => accurate!(Exact),
        (Accuracy::Tree, Kind::LogSumExp) => filtered!(LogSumExp),
        (Accuracy::Tree, _) => of_numbers!(single, W, filtered)?,
    })
}
