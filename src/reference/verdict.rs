//! The outcome of a check, and the comparison of one field.

use super::tolerance::Tolerance;
use crate::{Scalar, numeric::single_to_odd, op::Allowance};
use approx::{relative_eq, ulps_eq};
use half::{bf16, f16};
use std::fmt;

/// The outcome of comparing results with the CPU reference. The default is that of no results.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Verdict {
    outputs: u64,
    bits_differ: bool,
    index: u64,
    worst: Gap,
}

impl Verdict {
    /// Whether every output is within the tolerance.
    pub fn passed(&self) -> bool {
        !self.worst.failed
    }

    /// Whether every output has the reference's bits, NaN payloads and padding aside.
    pub fn bits_matched(&self) -> bool {
        !self.bits_differ
    }

    /// How many outputs were compared.
    pub fn outputs(&self) -> u64 {
        self.outputs
    }

    /// The index of the worst output: the first that uses the greatest share of what it is allowed.
    pub fn index(&self) -> u64 {
        self.index
    }

    /// The worst output's error: in ulps under [`Tolerance::Ulps`], and otherwise absolute.
    pub fn error(&self) -> f64 {
        self.worst.error
    }

    /// What the worst output was allowed, in the units of [`error`](Self::error).
    pub fn allowed(&self) -> f64 {
        self.worst.allowed
    }

    /// The verdict on these outputs followed by `later`'s, whose indices move up accordingly.
    pub fn merge(self, later: Self) -> Self {
        let (index, worst) = if self.outputs == 0 || later.worst.is_worse_than(&self.worst) {
            (self.outputs + later.index, later.worst)
        } else {
            (self.index, self.worst)
        };
        Self { outputs: self.outputs + later.outputs, bits_differ: self.bits_differ || later.bits_differ, index, worst }
    }

    /// The verdict on one output.
    pub(super) fn of(bits_matched: bool, fields: impl Iterator<Item = Gap>) -> Self {
        let worst = fields.reduce(|worst, gap| if gap.is_worse_than(&worst) { gap } else { worst });
        Self { outputs: 1, bits_differ: !bits_matched, index: 0, worst: worst.unwrap_or_default() }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Gap { failed, error, allowed, in_ulps, got, expected } = self.worst;
        let outcome = if failed { "failed" } else { "passed" };
        let bits = if self.bits_differ { "differ from" } else { "match" };
        write!(f, "{outcome}: the bits {bits} the CPU reference")?;
        if failed || error > 0.0 {
            write!(f, "; output {} is {got} against {expected}, an error of ", self.index)?;
            if in_ulps {
                write!(f, "{error} ulps with {allowed} allowed")?;
            } else {
                write!(f, "{error:.3e} with {allowed:.3e} allowed")?;
            }
        }
        Ok(())
    }
}

/// One scalar of an output.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Field {
    Integer(i128),
    Half(f16),
    Brain(bf16),
    Single(f32),
    Double(f64),
}

impl Default for Field {
    fn default() -> Self {
        Self::Integer(0)
    }
}

impl Field {
    /// The fields of `bytes`, with 0 for padding.
    pub fn read<'a>(scalars: &'a [Scalar], mut bytes: &'a [u8]) -> impl Iterator<Item = Self> + 'a {
        use bytemuck::pod_read_unaligned as read;
        scalars.iter().map_while(move |scalar| {
            let field = bytes.split_off(..scalar.size())?;
            Some(match scalar {
                Scalar::Padding => Self::Integer(0),
                Scalar::Bool | Scalar::U8 => Self::Integer(read::<u8>(field).into()),
                Scalar::I8 => Self::Integer(read::<i8>(field).into()),
                Scalar::U16 => Self::Integer(read::<u16>(field).into()),
                Scalar::I16 => Self::Integer(read::<i16>(field).into()),
                Scalar::U32 => Self::Integer(read::<u32>(field).into()),
                Scalar::I32 => Self::Integer(read::<i32>(field).into()),
                Scalar::U64 => Self::Integer(read::<u64>(field).into()),
                Scalar::I64 => Self::Integer(read::<i64>(field).into()),
                Scalar::F16 => Self::Half(read(field)),
                Scalar::Bf16 => Self::Brain(read(field)),
                Scalar::F32 => Self::Single(read(field)),
                Scalar::F64 => Self::Double(read(field)),
            })
        })
    }

    pub fn has_bits_of(self, other: Self) -> bool {
        if let Self::Integer(_) = self {
            return self == other;
        }
        let (a, b) = (self.value(), other.value());
        a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
    }

    fn value(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Half(value) => value.into(),
            Self::Brain(value) => value.into(),
            Self::Single(value) => value.into(),
            Self::Double(value) => value,
        }
    }

    /// `value` rounded to this field's type, if that type has 16 bits.
    fn narrowing(self, value: f64) -> Option<Self> {
        match self {
            Self::Half(_) => Some(Self::Half(f16::from_f32(single_to_odd(value)))),
            Self::Brain(_) => Some(Self::Brain(bf16::from_f32(single_to_odd(value)))),
            _ => None,
        }
    }

    /// Its place among the values of its type, counted from zero.
    fn ordinal(self) -> i128 {
        match self {
            Self::Integer(value) => value,
            Self::Half(value) => i128::from(value.to_bits() & 0x7fff) * self.value().signum() as i128,
            Self::Brain(value) => i128::from(value.to_bits() & 0x7fff) * self.value().signum() as i128,
            Self::Single(value) => i128::from(value.abs().to_bits()) * value.signum() as i128,
            Self::Double(value) => i128::from(value.abs().to_bits()) * value.signum() as i128,
        }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::Half(_) | Self::Brain(_) => write!(f, "{:?}", self.value() as f32),
            Self::Single(value) => write!(f, "{value:?}"),
            Self::Double(value) => write!(f, "{value:?}"),
        }
    }
}

/// How far one field is from where it should be.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Gap {
    failed: bool,
    error: f64,
    allowed: f64,
    in_ulps: bool,
    got: Field,
    expected: Field,
}

impl Gap {
    /// `allowance` counts under `Bound` and `Promised` only.
    pub fn measure(got: Field, expected: Field, tolerance: Tolerance, allowance: Allowance) -> Self {
        match (tolerance, allowance) {
            _ if matches!(got, Field::Integer(_)) => Self::by_bits(got, expected),
            (Tolerance::Bits, _) => Self::by_bits(got, expected),
            (Tolerance::Ulps(ulps), _) => Self::by_ulps(got, expected, ulps),
            (Tolerance::Promised, _) if got.has_bits_of(expected) => Self::by_bits(got, expected),
            (Tolerance::Bound | Tolerance::Promised, allowance) => match allowance {
                Allowance::Bits => Self::by_bits(got, expected),
                // A reference of 16 bits has itself been rounded, by less than a step.
                Allowance::FromReference(error) => Self::by_bound(got, expected, error, 1),
                Allowance::FromValue { value, error } => Self::by_bound(got, Field::Double(value), error, 0),
            },
            _ => Self::by_distance(got, expected, tolerance.limits()),
        }
    }

    fn by_bits(got: Field, expected: Field) -> Self {
        let failed = !got.has_bits_of(expected);
        let error = match (got, expected) {
            _ if !failed => 0.0,
            (Field::Integer(a), Field::Integer(b)) => (a - b).abs() as f64,
            // `min` turns a NaN into infinity.
            _ => (got.value() - expected.value()).abs().min(f64::INFINITY),
        };
        Self { failed, error, allowed: 0.0, in_ulps: false, got, expected }
    }

    /// A bound applies before a result is rounded to 16 bits. So a 16-bit result is compared with the rounded ends of the
    /// interval, each moved outwards by `steps` representable values.
    fn by_bound(got: Field, centre: Field, error: f64, steps: i128) -> Self {
        let (a, b) = (got.value(), centre.value());
        let ends = got.narrowing(b - error).zip(got.narrowing(b + error));
        let Some((low, high)) = ends.filter(|_| !a.is_nan() && !(b + error).is_nan()) else {
            return Self::by_distance(got, centre, (error, 0.0));
        };
        let failed = !(low.ordinal() - steps..=high.ordinal() + steps).contains(&got.ordinal());
        let distance = |from: f64| if from == b { 0.0 } else { (from - b).abs() };
        let allowed = distance(low.value()).max(distance(high.value())).max(if failed { 0.0 } else { distance(a) });
        Self { failed, error: distance(a), allowed, in_ulps: false, got, expected: centre }
    }

    fn by_distance(got: Field, expected: Field, (absolute, relative): (f64, f64)) -> Self {
        let (a, b) = (got.value(), expected.value());
        if !(a.is_finite() && b.is_finite()) {
            return Self::by_bits(got, expected);
        }
        let failed = !relative_eq!(a, b, epsilon = absolute, max_relative = relative);
        let allowed = absolute.max(relative * a.abs().max(b.abs()));
        Self { failed, error: (a - b).abs(), allowed, in_ulps: false, got, expected }
    }

    fn by_ulps(got: Field, expected: Field, ulps: u32) -> Self {
        let passed = match (got, expected) {
            _ if !(got.value().is_finite() && expected.value().is_finite()) => return Self::by_bits(got, expected),
            (Field::Single(a), Field::Single(b)) => ulps_eq!(a, b, epsilon = 0.0, max_ulps = ulps),
            _ => ulps_eq!(got.value(), expected.value(), epsilon = 0.0, max_ulps = ulps),
        };
        let error = (got.ordinal() - expected.ordinal()).abs() as f64;
        // `approx` counts no steps across zero.
        let failed = !passed && error > f64::from(ulps);
        Self { failed, error, allowed: ulps.into(), in_ulps: true, got, expected }
    }

    fn is_worse_than(&self, other: &Self) -> bool {
        let severity =
            |gap: &Self| (gap.failed, if gap.error > 0.0 { gap.error / gap.allowed } else { 0.0 }, gap.error);
        severity(self) > severity(other)
    }
}
