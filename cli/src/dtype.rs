//! The element types of files, known only at run time.

use clap::ValueEnum;
use std::cmp::Ordering;
use std::fmt;
use wgpu_reduce::dynamic::Values;
use wgpu_reduce::{Scalar, bf16, f16};

// `scalar` lists them in the same order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Dtype {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F16,
    Bf16,
    F32,
    F64,
    Bool,
}

/// One value of any [`Dtype`], with nothing lost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Whole(i128),
    Single(f32),
    Double(f64),
}

/// Evaluates `$body` with `$size` as a constant: the bytes of one value. Loops are then several times as fast.
macro_rules! with_size {
    ($dtype:expr, $size:ident => $body:expr) => {
        $crate::dtype::with_size!($dtype, $size => $body; 1, 2, 4, 8)
    };
    ($dtype:expr, $size:ident => $body:expr; $($bytes:literal),*) => {
        match $dtype.size() {
            $($bytes => {
                const $size: usize = $bytes;
                $body
            })*
            _ => unreachable!("no type has another size"),
        }
    };
}
pub(crate) use with_size;

impl Dtype {
    pub fn scalar(self) -> Scalar {
        use Scalar::*;
        [U8, I8, U16, I16, U32, I32, U64, I64, F16, Bf16, F32, F64, Bool][self as usize]
    }

    pub fn of(scalar: Scalar) -> Self {
        Self::value_variants().iter().copied().find(|dtype| dtype.scalar() == scalar).expect("results have no padding")
    }

    pub fn size(self) -> usize {
        self.scalar().size()
    }

    /// Little-endian `bytes` as the library takes them.
    pub fn view(self, bytes: &[u8]) -> Values<'_> {
        Values::new(self.scalar(), bytes)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }

    fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The type that the library accumulates it in.
    fn wide(self) -> Self {
        Self::of(self.scalar().wide())
    }

    /// NumPy's name for it, without the byte order. NumPy has no bf16.
    pub fn npy_code(self) -> Option<String> {
        let kind = match self {
            Self::Bf16 => return None,
            Self::Bool => 'b',
            _ if self.is_float() => 'f',
            _ if self.is_signed() => 'i',
            _ => 'u',
        };
        Some(format!("{kind}{}", self.size()))
    }

    /// The least and greatest values of a type that is not a float.
    pub fn range(self) -> (i128, i128) {
        let bits = if self == Self::Bool { 1 } else { 8 * self.size() };
        if self.is_signed() { (-(1 << (bits - 1)), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) }
    }

    /// The bits of each value that little-endian `bytes` hold.
    pub fn bits(self, bytes: &[u8]) -> impl Iterator<Item = u64> {
        bytes.chunks_exact(self.size()).map(|bytes| match bytes.try_into() {
            Ok(bytes) => u64::from_le_bytes(bytes),
            Err(_) => bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)),
        })
    }

    /// The values that little-endian `bytes` hold.
    pub fn values(self, bytes: &[u8]) -> impl Iterator<Item = Value> {
        let unused = 64 - 8 * self.size();
        self.bits(bytes).map(move |bits| match self {
            Self::Bool => Value::Bool(bits != 0),
            Self::F16 => Value::Single(f16::from_bits(bits as u16).to_f32()),
            Self::Bf16 => Value::Single(bf16::from_bits(bits as u16).to_f32()),
            Self::F32 => Value::Single(f32::from_bits(bits as u32)),
            Self::F64 => Value::Double(f64::from_bits(bits)),
            _ if self.is_signed() => Value::Whole(((bits << unused) as i64 >> unused).into()),
            _ => Value::Whole(bits.into()),
        })
    }

    /// Appends a value that was widened from this type. A wider integer type's identity becomes this one's.
    pub fn store(self, value: Value, bytes: &mut Vec<u8>) {
        let bits = match (value, self) {
            (Value::Whole(whole), _) => whole.clamp(self.range().0, self.range().1) as u64,
            (_, Self::F16) => f16::from_f32(value.to_f64() as f32).to_bits().into(),
            (_, Self::Bf16) => bf16::from_f32(value.to_f64() as f32).to_bits().into(),
            (_, Self::F32) => (value.to_f64() as f32).to_bits().into(),
            _ => value.to_f64().to_bits(),
        };
        bytes.extend(&bits.to_le_bytes()[..self.size()]);
    }

    /// Values that were widened from this type, as they were before.
    pub fn narrow(self, wide: Vec<u8>) -> Vec<u8> {
        if self == self.wide() {
            return wide;
        }
        let mut bytes = Vec::with_capacity(wide.len() / self.wide().size() * self.size());
        self.wide().values(&wide).for_each(|value| self.store(value, &mut bytes));
        bytes
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Value {
    /// Compares without rounding, though an integer may lie between two `f64`.
    pub fn compare(self, other: f64) -> Option<Ordering> {
        match (self, self.to_f64().partial_cmp(&other)) {
            (Self::Whole(whole), Some(Ordering::Equal)) => Some(whole.cmp(&(other as i128))),
            (_, ordering) => ordering,
        }
    }

    /// The nearest `f64`.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Bool(value) => f64::from(value),
            Self::Whole(value) => value as f64,
            Self::Single(value) => value.into(),
            Self::Double(value) => value,
        }
    }
}

/// Floats take the shortest form that reads back exactly.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Whole(value) => write!(f, "{value}"),
            Self::Single(value) => write!(f, "{value:?}"),
            Self::Double(value) => write!(f, "{value:?}"),
        }
    }
}
