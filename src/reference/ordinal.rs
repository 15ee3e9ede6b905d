//! Values as unsigned numbers that order as the values do, for sorting and selecting by radix.

use crate::{Scalar, bf16, f16};

/// Evaluates `$body` with `$size`, the bytes of one value, as the constant `$n`. Loops are then several times as fast.
macro_rules! with_size {
    ($size:expr, $n:ident => $body:expr) => {
        with_size!($size, $n => $body; 1, 2, 4, 8)
    };
    ($size:expr, $n:ident => $body:expr; $($bytes:literal),*) => {
        match $size {
            $($bytes => {
                const $n: usize = $bytes;
                $body
            })*
            _ => unreachable!("no number has another size"),
        }
    };
}
pub(crate) use with_size;

/// The bits of one little-endian value.
#[inline]
pub(super) fn bits_of<const N: usize>(value: &[u8; N]) -> u64 {
    let mut bytes = [0; 8];
    bytes[..N].copy_from_slice(value);
    u64::from_le_bytes(bytes)
}

/// Converts between the values of one type and their ordinals. −0 equals 0, and every NaN is the one greatest.
#[derive(Clone, Copy, Debug)]
pub struct Ordinals {
    scalar: Scalar,
    sign: u64,
    /// The bits of a float's infinity.
    infinity: Option<u64>,
}

impl Ordinals {
    /// For values of this type.
    pub fn new(scalar: Scalar) -> Self {
        let infinity = match scalar {
            Scalar::F16 => Some(f16::INFINITY.to_bits().into()),
            Scalar::Bf16 => Some(bf16::INFINITY.to_bits().into()),
            Scalar::F32 => Some(f32::INFINITY.to_bits().into()),
            Scalar::F64 => Some(f64::INFINITY.to_bits()),
            _ => None,
        };
        Self { scalar, sign: 1 << (8 * scalar.size() - 1), infinity }
    }

    fn all_ones(self) -> u64 {
        self.sign | (self.sign - 1)
    }

    /// The ordinal of NaN, if the type has one.
    pub fn nan(self) -> Option<u64> {
        self.infinity.map(|_| self.all_ones())
    }

    /// The ordinals of little-endian values.
    pub fn of_values(self, bytes: &[u8]) -> Vec<u64> {
        with_size!(self.scalar.size(), N => bytes.as_chunks::<N>().0.iter().map(|value| self.of_bytes(value)).collect())
    }

    #[inline]
    pub(super) fn of_bytes<const N: usize>(self, value: &[u8; N]) -> u64 {
        self.of_bits(bits_of(value))
    }

    /// The ordinal of the value that has these bits.
    #[inline]
    pub fn of_bits(self, bits: u64) -> u64 {
        let magnitude = bits & !self.sign;
        match self.infinity {
            Some(infinity) if magnitude > infinity => self.all_ones(),
            Some(_) => self.sign.wrapping_add(negated_if(bits != magnitude, magnitude)),
            None if self.scalar.is_signed() => bits ^ self.sign,
            None => bits,
        }
    }

    /// A few of the values, which have the same least and greatest number as all of them. With no number, one NaN.
    pub fn extremes(self, bytes: &[u8]) -> Vec<u8> {
        let (nan, size) = (self.nan(), self.scalar.size());
        let (least, greatest) = with_size!(self.scalar.size(), N => {
            let numbers = bytes.as_chunks::<N>().0.iter().map(|value| self.of_bytes(value)).filter(|&own| Some(own) != nan);
            numbers.fold((u64::MAX, 0), |(least, greatest), own| (least.min(own), greatest.max(own)))
        });
        match greatest {
            _ if least > greatest => bytes[..size.min(bytes.len())].into(),
            // An ordinal does not say whether the greatest is 0 or −0, so all the values are kept.
            _ if greatest == self.of_bits(0) => bytes.into(),
            _ => self.to_values(&[least, greatest]),
        }
    }

    /// The bits of the value that has this ordinal. Zero comes back as 0, and NaN as any NaN.
    #[inline]
    pub(super) fn to_bits(self, ordinal: u64) -> u64 {
        match self.infinity {
            Some(_) => {
                let is_negative = ordinal < self.sign;
                (self.sign * u64::from(is_negative)) | negated_if(is_negative, ordinal.wrapping_sub(self.sign))
            }
            None if !self.scalar.is_signed() => ordinal,
            None => ordinal ^ self.sign,
        }
    }

    /// The bytes of the values that have these ordinals.
    pub fn to_values(self, ordinals: &[u64]) -> Vec<u8> {
        ordinals
            .iter()
            .flat_map(|&ordinal| self.to_bits(ordinal).to_le_bytes().into_iter().take(self.scalar.size()))
            .collect()
    }
}

/// It has no branch, since values of mixed signs would make one unpredictable.
#[inline]
fn negated_if(condition: bool, value: u64) -> u64 {
    let mask = u64::from(condition).wrapping_neg();
    (value ^ mask).wrapping_sub(mask)
}
