//! The generic operator that stands behind each built-in and element type.

use super::built_in::{BuiltIn, Readable, built_in};
use super::op::{Accuracy, Kind, Single};
use crate::Scalar;
use crate::op::*;

/// `None` if it does not take such elements.
pub(super) fn look_up(single: Single, element: Scalar) -> Option<Box<dyn BuiltIn>> {
    let is_narrow = element != element.wide() && !single.wraps;
    match element.wide() {
        Scalar::U32 if single.is_wide => of_integers::<u64>(single),
        Scalar::I32 if single.is_wide => of_integers::<i64>(single),
        Scalar::U32 if is_narrow => narrow_total::<u16>(single).or_else(|| of_integers::<u32>(single)),
        Scalar::I32 if is_narrow => narrow_total::<i16>(single).or_else(|| of_integers::<i32>(single)),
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
            Kind::Sum | Kind::ScaledSum => $make!(Sum),
            Kind::Product => $make!(Product),
            Kind::SumOfSquares => $make!(SumOfSquares),
            Kind::Dot => built_in::<($word, $word), _>(Dot, $single.stored_as.is_some()),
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

/// The totals that must not wrap. `T` stands in for all narrow integers of its sign.
fn narrow_total<T: Readable + Integer>(single: Single) -> Option<Box<dyn BuiltIn>>
where
    (T, T): Readable,
{
    Some(match (single.kind, single.accuracy) {
        (Kind::Sum | Kind::ScaledSum, _) => built_in::<T, _>(Sum, false),
        (Kind::Product, Accuracy::Tree) => built_in::<T, _>(Product, false),
        (Kind::SumOfSquares, Accuracy::Tree) => built_in::<T, _>(SumOfSquares, false),
        (Kind::Dot, Accuracy::Tree) => built_in::<(T, T), _>(Dot, false),
        _ => return None,
    })
}

/// Integers have no NaN to skip, and their sums are exact at any accuracy.
fn of_integers<W: Word + Integer + Readable>(single: Single) -> Option<Box<dyn BuiltIn>>
where
    (W, W): Readable,
{
    macro_rules! plain {
        ($op:expr) => {
            built_in::<W, _>($op, single.stored_as.is_some())
        };
    }
    let is_sum =
        matches!(single.kind, Kind::Sum | Kind::ScaledSum | Kind::CheckedSum | Kind::Mean | Kind::Stats { .. });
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

fn of_floats<W: Word + Float + Readable>(single: Single) -> Option<Box<dyn BuiltIn>>
where
    (W, W): Readable,
{
    let is_narrowed = single.stored_as.is_some();
    macro_rules! filtered {
        ($op:expr) => {
            if single.skips_nan {
                built_in::<W, _>(SkipNan($op), is_narrowed)
            } else {
                built_in::<W, _>($op, is_narrowed)
            }
        };
    }
    macro_rules! accurate {
        ($accuracy:ident) => {
            match single.kind {
                Kind::Sum | Kind::ScaledSum => filtered!($accuracy(Sum)),
                Kind::Mean => filtered!($accuracy(Mean)),
                Kind::Stats { ddof } => filtered!($accuracy(Stats::new(ddof))),
                _ => return None,
            }
        };
    }
    Some(match (single.accuracy, single.kind) {
        _ if single.is_wide => return None,
        (_, Kind::Dot) if single.skips_nan => return None,
        (Accuracy::Tree, Kind::ScaledSum) => filtered!(ScaledSum),
        (Accuracy::Compensated, Kind::ScaledSum) => filtered!(Compensated(ScaledSum)),
        (Accuracy::Compensated, _) => accurate!(Compensated),
        (Accuracy::Exact, _) => accurate!(Exact),
        (Accuracy::Tree, Kind::LogSumExp) => filtered!(LogSumExp),
        (Accuracy::Tree, _) => of_numbers!(single, W, filtered)?,
    })
}
