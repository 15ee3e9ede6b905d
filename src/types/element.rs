//! Rust types and how they lie in GPU memory.

use crate::{Error, Result};
use half::{bf16, f16};

/// The kind of one scalar field of an [`Element`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scalar {
    /// `bool`, one byte. WGSL sees a `u32` that is 0 or 1.
    Bool,
    /// `u8`. WGSL sees a `u32`.
    U8,
    /// `i8`. WGSL sees an `i32`.
    I8,
    /// `u16`. WGSL sees a `u32`.
    U16,
    /// `i16`. WGSL sees an `i32`.
    I16,
    /// [`f16`](struct@f16). WGSL sees an `f32`.
    F16,
    /// [`bf16`]. WGSL sees an `f32`.
    Bf16,
    /// `u32`.
    U32,
    /// `i32`.
    I32,
    /// `f32`.
    F32,
    /// `u64`. WGSL sees a `vec2<u32>`, low word first.
    U64,
    /// `i64`. WGSL sees a `vec2<u32>`, low word first.
    I64,
    /// `f64`. WGSL sees a `vec2<u32>`, low word first, or an `f64` where the device has that type.
    F64,
    /// Four bytes of padding, which results hold as zero and checks ignore.
    Padding,
}

impl Scalar {
    /// Its size in memory, in bytes.
    pub const fn size(self) -> usize {
        match self {
            Self::Bool | Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 | Self::Bf16 => 2,
            Self::U32 | Self::I32 | Self::F32 | Self::Padding => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// The type that it accumulates in, as [`Number::Wide`](crate::op::Number::Wide).
    pub const fn wide(self) -> Self {
        match self {
            Self::Bool | Self::U8 | Self::U16 => Self::U32,
            Self::I8 | Self::I16 => Self::I32,
            Self::F16 | Self::Bf16 => Self::F32,
            wide => wide,
        }
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }

    /// Floats are.
    pub(crate) fn is_signed(self) -> bool {
        self.is_float() || matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }
}

/// A type whose values can lie in a GPU buffer.
///
/// The number types and arrays of them are elements, and `bool` is one for input. So is any `Pod` struct whose
/// size is a multiple of 4, once you say so:
///
/// ```
/// use wgpu_reduce::{Element, Scalar};
///
/// #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
/// #[repr(C)]
/// struct Affine { scale: f32, shift: f32 }
///
/// impl Element for Affine {
///     // Optional. Without it, checks compare the struct's bits.
///     fn scalars() -> Vec<Scalar> { vec![Scalar::F32; 2] }
/// }
/// ```
///
/// WGSL sees a struct whose fields differ as it lies in memory. Its `f16` fields are `f16` there, after `enable f16;`, or
/// else each two are a `u32` for `unpack2x16float`. Only the `u32` is sure to keep subnormals and infinities.
pub trait Element: bytemuck::NoUninit + Send + Sync {
    /// Its fields in memory order, which tell a check what to compare as floats. The default is
    /// opaque 32-bit words.
    fn scalars() -> Vec<Scalar> {
        vec![Scalar::U32; size_of::<Self>() / 4]
    }

    /// Whether a `U32` among its scalars may stand for anything.
    #[doc(hidden)]
    fn is_opaque() -> bool {
        Self::scalars().iter().all(|&scalar| scalar == Scalar::U32)
    }
}

/// What one 32-bit word of an element is a part of, once narrow scalars are widened. Those of a struct whose
/// fields differ are not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WordKind {
    Integer,
    Single,
    Double,
    /// A struct's `f16`, with whatever shares its word. Bit 0 says that the low half is one, and bit 1 the high half.
    Halves(u8),
    /// Padding, or a struct that does not list its fields.
    Unknown,
}

impl WordKind {
    fn all_of<T: Element>() -> Vec<Self> {
        let (is_opaque, scalars) = (T::is_opaque(), T::scalars());
        let words = |scalar: Scalar| match scalar.wide() {
            Scalar::U32 if is_opaque => &[Self::Unknown][..],
            Scalar::Padding => &[Self::Unknown],
            Scalar::F32 => &[Self::Single],
            Scalar::F64 => &[Self::Double; 2],
            Scalar::U64 | Scalar::I64 => &[Self::Integer; 2],
            _ => &[Self::Integer],
        };
        if Layout::of_scalars(&scalars).is_narrow() {
            return scalars.into_iter().flat_map(words).copied().collect();
        }
        let (mut kinds, mut byte) = (Vec::new(), 0usize);
        for scalar in scalars {
            match scalar {
                _ if scalar.size() >= 4 => kinds.extend(words(scalar)),
                _ if byte.is_multiple_of(4) => kinds.push(Self::Integer),
                _ => {}
            }
            if scalar == Scalar::F16 {
                kinds[byte / 4] = kinds[byte / 4].with_half_at(byte);
            }
            byte += scalar.size();
        }
        kinds
    }

    /// This word once an `f16` lies in it, at `byte` of the struct.
    pub(crate) fn with_half_at(self, byte: usize) -> Self {
        let others = if let Self::Halves(halves) = self { halves } else { 0 };
        Self::Halves(others | 1 << (byte % 4 / 2))
    }

    /// What all of `kinds` are, if they are alike.
    pub(crate) fn common(kinds: impl Iterator<Item = Self>) -> Self {
        kinds.reduce(|a, b| if a == b { a } else { Self::Unknown }).unwrap_or(Self::Unknown)
    }

    /// The same for a buffer of `T` that is bound as it lies, where narrow scalars are only bits.
    pub(crate) fn throughout<T: Element>() -> Self {
        let is_narrow = T::scalars().iter().any(|scalar| scalar.size() < 4);
        if is_narrow { Self::Unknown } else { Self::common(Self::all_of::<T>().into_iter()) }
    }

    /// Whether this word of Rust's means the same as `wgsl`. Few devices have doubles, so those may go as two words,
    /// and halves as their bits.
    pub(crate) fn suits(self, wgsl: Self) -> bool {
        match (self, wgsl) {
            (Self::Unknown, _) | (_, Self::Unknown) | (Self::Double | Self::Halves(_), Self::Integer) => true,
            // WGSL may leave out a field, or pad with an `f16` where it has no integer so narrow.
            (Self::Halves(rust), Self::Halves(wgsl)) => rust & wgsl != 0,
            _ => self == wgsl,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Single => "an f32",
            Self::Double => "an f64",
            Self::Halves(2) => "two other bytes before an f16",
            Self::Halves(_) => "an f16",
            _ => "an integer",
        }
    }
}

macro_rules! scalar_elements {
    ($($rust:ty => $scalar:ident),*) => {$(
        impl Element for $rust {
            fn scalars() -> Vec<Scalar> {
                vec![Scalar::$scalar]
            }

            fn is_opaque() -> bool {
                false
            }
        }
    )*};
}
scalar_elements!(bool => Bool, u8 => U8, i8 => I8, u16 => U16, i16 => I16, f16 => F16, bf16 => Bf16);
scalar_elements!(u32 => U32, i32 => I32, f32 => F32, u64 => U64, i64 => I64, f64 => F64);

impl<T: Element + bytemuck::Pod, const N: usize> Element for [T; N] {
    fn scalars() -> Vec<Scalar> {
        T::scalars().repeat(N)
    }

    fn is_opaque() -> bool {
        T::is_opaque()
    }
}

/// What an operator reads at each position: one [`Element`], or a pair of them from two zipped ranges.
///
/// In WGSL a pair is any type that holds the first element's words and then the second's, such as
/// `vec2<f32>` for `(f32, f32)`.
pub trait Item: Copy + Send + Sync + 'static + sealed::Item {}

impl<T: Element> Item for T {}
impl<A: Element, B: Element> Item for (A, B) {}

pub(crate) mod sealed {
    use super::{Element, Layout, Result, Scalar, WordKind};

    pub trait Item {
        /// One layout for each range that is read.
        #[doc(hidden)]
        fn layouts() -> Result<Vec<Layout>>;

        /// The scalars of all those ranges, end to end.
        #[doc(hidden)]
        fn all_scalars() -> Vec<Scalar>;

        /// The same for the words that WGSL sees.
        #[doc(hidden)]
        fn word_kinds() -> Vec<WordKind>;
    }

    impl<T: Element> Item for T {
        fn layouts() -> Result<Vec<Layout>> {
            Ok(vec![Layout::of::<T>()?])
        }

        fn all_scalars() -> Vec<Scalar> {
            T::scalars()
        }

        fn word_kinds() -> Vec<WordKind> {
            WordKind::all_of::<T>()
        }
    }

    impl<A: Element, B: Element> Item for (A, B) {
        fn layouts() -> Result<Vec<Layout>> {
            Ok(vec![Layout::of::<A>()?, Layout::of::<B>()?])
        }

        fn all_scalars() -> Vec<Scalar> {
            [A::scalars(), B::scalars()].concat()
        }

        fn word_kinds() -> Vec<WordKind> {
            [WordKind::all_of::<A>(), WordKind::all_of::<B>()].concat()
        }
    }
}

/// The most channels of a histogram: those of a texel.
const MOST_CHANNELS: usize = 4;

/// The kind and number of the scalars of a histogram's element.
pub(crate) fn channels_of<T: Element>() -> Result<(Scalar, u32)> {
    let (scalars, scalar) = (T::scalars(), Layout::of::<T>()?.scalar);
    if scalars.len() > MOST_CHANNELS || scalars.iter().any(|&other| other != scalar) {
        return Err(Error::Invalid(format!(
            "{} cannot be the element of a histogram; use a number, or an array of up to {MOST_CHANNELS}",
            std::any::type_name::<T>()
        )));
    }
    Ok((scalar, scalars.len() as u32))
}

/// An element type with the type erased: all that the kernels need to know of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    /// Bytes in memory.
    pub(crate) size: u32,
    /// The kind of every scalar if they all agree, else `U32`.
    pub(crate) scalar: Scalar,
}

impl Layout {
    pub(crate) const WORD: Self = Self { size: 4, scalar: Scalar::U32 };

    pub(crate) fn of_scalars(scalars: &[Scalar]) -> Self {
        let uniform = scalars.first().copied().filter(|first| scalars.iter().all(|other| other == first));
        Self { size: scalars.iter().map(|scalar| scalar.size() as u32).sum(), scalar: uniform.unwrap_or(Scalar::U32) }
    }

    /// The layout of `T`, if the GPU can read it.
    pub fn of<T: Element>() -> Result<Self> {
        let (scalars, size) = (T::scalars(), size_of::<T>());
        let layout = Self::of_scalars(&scalars);
        let name = std::any::type_name::<T>();
        if size == 0 || size % layout.alignment() as usize != 0 || scalars.is_empty() {
            return Err(Error::Invalid(format!("{name} is {size} bytes; pad it to a positive multiple of 4")));
        }
        let listed = layout.size as usize;
        if listed != size {
            return Err(Error::Invalid(format!(
                "{name} is {size} bytes but its `Element::scalars` add up to {listed}; list every field and all padding"
            )));
        }
        Ok(layout)
    }

    /// What offsets and strides must be multiples of. It is also the size of the unit that is loaded.
    pub(crate) fn alignment(self) -> u32 {
        self.scalar.size().min(4) as u32
    }

    pub(crate) fn is_narrow(self) -> bool {
        self.alignment() < 4
    }

    /// The 32-bit words that WGSL sees, with narrow scalars widened.
    pub(crate) fn words(self) -> u32 {
        self.size / self.alignment()
    }
}
