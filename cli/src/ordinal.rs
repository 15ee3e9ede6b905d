//! Values as unsigned numbers that order as the values do. −0 equals 0, and every NaN is the one greatest.

use crate::dtype::{Dtype, bits_of, with_size};
use wgpu_reduce::{bf16, f16};

#[derive(Clone, Copy)]
pub struct Ordinals {
    dtype: Dtype,
    sign: u64,
    /// The bits of a float's infinity.
    infinity: Option<u64>,
}

impl Ordinals {
    pub fn new(dtype: Dtype) -> Self {
        let infinity = match dtype {
            Dtype::F16 => Some(f16::INFINITY.to_bits().into()),
            Dtype::Bf16 => Some(bf16::INFINITY.to_bits().into()),
            Dtype::F32 => Some(f32::INFINITY.to_bits().into()),
            Dtype::F64 => Some(f64::INFINITY.to_bits()),
            _ => None,
        };
        Self { dtype, sign: 1 << (8 * dtype.size() - 1), infinity }
    }

    fn all_ones(self) -> u64 {
        self.sign | (self.sign - 1)
    }

    /// The ordinal of NaN, if the type has one.
    pub fn nan(self) -> Option<u64> {
        self.infinity.map(|_| self.all_ones())
    }

    pub fn of_values(self, bytes: &[u8]) -> Vec<u64> {
        with_size!(self.dtype, N => bytes.as_chunks::<N>().0.iter().map(|value| self.of_bytes(value)).collect())
    }

    #[inline]
    pub fn of_bytes<const N: usize>(self, value: &[u8; N]) -> u64 {
        self.of_bits(bits_of(value))
    }

    #[inline]
    pub fn of_bits(self, bits: u64) -> u64 {
        let magnitude = bits & !self.sign;
        match self.infinity {
            Some(infinity) if magnitude > infinity => self.all_ones(),
            Some(_) => self.sign.wrapping_add(negated_if(bits != magnitude, magnitude)),
            None if self.dtype.is_signed() => bits ^ self.sign,
            None => bits,
        }
    }

    /// The least and the greatest number among the values. If there is none, it is the first NaN.
    pub fn extremes(self, bytes: &[u8]) -> Vec<u8> {
        let (nan, size) = (self.nan(), self.dtype.size());
        let (least, greatest) = with_size!(self.dtype, N => {
            let numbers = bytes.as_chunks::<N>().0.iter().map(|value| self.of_bytes(value)).filter(|&own| Some(own) != nan);
            numbers.fold((u64::MAX, 0), |(least, greatest), own| (least.min(own), greatest.max(own)))
        });
        match greatest {
            _ if least > greatest => bytes[..size.min(bytes.len())].into(),
            // Its ordinal does not say which zero it is.
            _ if greatest == self.of_bits(0) => bytes.into(),
            _ => self.to_values(&[least, greatest]),
        }
    }

    /// The bits of the value that has this ordinal. Zero comes back as 0, and NaN as any NaN.
    #[inline]
    pub fn to_bits(self, ordinal: u64) -> u64 {
        match self.infinity {
            Some(_) => {
                let is_negative = ordinal < self.sign;
                (self.sign * u64::from(is_negative)) | negated_if(is_negative, ordinal.wrapping_sub(self.sign))
            }
            None if !self.dtype.is_signed() => ordinal,
            None => ordinal ^ self.sign,
        }
    }

    /// The bytes of the values that have these ordinals.
    pub fn to_values(self, ordinals: &[u64]) -> Vec<u8> {
        ordinals
            .iter()
            .flat_map(|&ordinal| self.to_bits(ordinal).to_le_bytes().into_iter().take(self.dtype.size()))
            .collect()
    }
}

/// With no branch, which values of both signs would defeat.
#[inline]
fn negated_if(condition: bool, value: u64) -> u64 {
    let mask = u64::from(condition).wrapping_neg();
    (value ^ mask).wrapping_sub(mask)
}
