//! Host data whose type is known only at run time.

use crate::op::{Number, Word};
use crate::types::element::{self, Layout};
use crate::types::host_input::sealed::{self, Bytes};
use crate::{Error, HostInput, Item, Result, Scalar, bf16, f16};
use bytemuck::{Pod, pod_read_unaligned};
use std::borrow::Cow;

/// Stands for an element or a result in the types of slices, operations and streams. Their lengths still count elements.
#[derive(Clone, Copy, Debug)]
pub enum Untyped {}

impl Item for Untyped {}

impl element::sealed::Item for Untyped {
    fn layouts() -> Result<Vec<Layout>> {
        Err(Error::Invalid("a generic call cannot take untyped values; use the one behind `dynamic()`".into()))
    }

    fn all_scalars() -> Vec<Scalar> {
        Vec::new()
    }

    fn word_kinds() -> Vec<element::WordKind> {
        Vec::new()
    }
}

pub(crate) fn layout_of(scalar: Scalar) -> Result<Layout> {
    if scalar == Scalar::Padding {
        return Err(Error::Invalid("padding is no element type; give a number type, or `Scalar::Bool`".into()));
    }
    Ok(Layout { size: scalar.size() as u32, scalar })
}

/// The layout of the keys of bins, which are integers.
pub(crate) fn key_layout(scalar: Scalar) -> Result<Layout> {
    if scalar.is_float() {
        return Err(Error::Invalid(format!(
            "the keys of bins cannot be {scalar:?}; give integers, or reduce by groups"
        )));
    }
    layout_of(scalar)
}

/// Elements as little-endian bytes, which need no alignment. Streams of [`Untyped`] are fed these.
#[derive(Clone, Copy, Debug)]
pub struct Values<'a> {
    first: (Scalar, &'a [u8]),
    second: Option<(Scalar, &'a [u8])>,
}

impl<'a> Values<'a> {
    /// The elements that `bytes` hold. Bytes left over are an error where they are used.
    pub fn new(scalar: Scalar, bytes: &'a [u8]) -> Self {
        Self { first: (scalar, bytes), second: None }
    }

    /// Pairs these with `bytes`: the other factors of a dot product, or the keys or weights that a stream of bins is fed.
    #[must_use]
    pub fn zip(self, scalar: Scalar, bytes: &'a [u8]) -> Self {
        Self { second: Some((scalar, bytes)), ..self }
    }

    pub(crate) fn scalar(self) -> Scalar {
        self.first.0
    }

    pub(super) fn ranges(self) -> impl Iterator<Item = (Scalar, &'a [u8])> {
        [self.first].into_iter().chain(self.second)
    }

    /// Its bytes, if they are `count` ranges of one type that hold whole elements.
    pub(crate) fn bytes(self, count: usize) -> Result<Bytes<'a>> {
        if self.ranges().count() != count || self.ranges().any(|(scalar, _)| scalar != self.scalar()) {
            let remedy = if count == 2 { "`zip` two of one type" } else { "give values that are not zipped" };
            return Err(Error::Invalid(format!("these values do not suit the operation; {remedy}")));
        }
        self.whole_elements()
    }

    fn whole_elements(self) -> Result<Bytes<'a>> {
        let layout = |(scalar, bytes): (Scalar, &[u8])| match bytes.len() {
            len if len.is_multiple_of(scalar.size()) => layout_of(scalar),
            len => Err(Error::Range(format!("{len} bytes are no whole number of {scalar:?}; give whole elements"))),
        };
        let layouts = self.ranges().map(layout).collect::<Result<_>>()?;
        Ok(Bytes { ranges: self.ranges().map(|(_, bytes)| bytes).collect(), layouts })
    }

    pub(super) fn len(self) -> usize {
        self.first.1.len() / self.first.0.size()
    }

    pub(super) fn check_type(self, own: Scalar) -> Result<()> {
        match self.scalar() {
            given if given == own => Ok(()),
            given => {
                Err(Error::Invalid(format!("values of {given:?} were given where {own:?} is read; give that type")))
            }
        }
    }

    /// The bytes of values that must have the type `own`, and must not be zipped.
    pub(super) fn only(self, own: Scalar) -> Result<&'a [u8]> {
        self.check_type(own).and(self.bytes(1)).map(|_| self.first.1)
    }

    pub(super) fn part(self, first: usize, len: usize) -> Self {
        let part =
            |(scalar, bytes): (Scalar, &'a [u8])| (scalar, &bytes[first * scalar.size()..][..len * scalar.size()]);
        Self { first: part(self.first), second: self.second.map(part) }
    }

    /// Rearranges each range alike. `change` is given its bytes, the size of an element, and a buffer to copy them to.
    pub(super) fn map_into<'b>(
        self,
        [first, second]: &'b mut [Vec<u8>; 2],
        mut change: impl FnMut(&'b [u8], usize, &'b mut Vec<u8>) -> &'b [u8],
    ) -> Values<'b>
    where
        'a: 'b,
    {
        let mut map = |(scalar, bytes): (Scalar, &'a [u8]), spare| (scalar, change(bytes, scalar.size(), spare));
        Values { first: map(self.first, first), second: self.second.map(|range| map(range, second)) }
    }

    /// The first range as `W`, which is its wide type or a wider one.
    pub(super) fn words<W: Word>(self) -> Cow<'a, [W]> {
        widened(self.first)
    }

    pub(super) fn pairs<W: Word>(self) -> Vec<(W, W)> {
        let seconds = self.second.map(widened::<W>).unwrap_or_default();
        self.words::<W>().iter().copied().zip(seconds.iter().copied()).collect()
    }
}

fn widened<W: Word>((scalar, bytes): (Scalar, &[u8])) -> Cow<'_, [W]> {
    fn each<N: Pod, W>(bytes: &[u8], widen: impl Fn(N) -> W) -> Vec<W> {
        bytes.chunks_exact(size_of::<N>()).map(|bytes| widen(pod_read_unaligned(bytes))).collect()
    }
    fn whole<N: Pod + Into<i128>, W: Word>(bytes: &[u8]) -> Vec<W> {
        each(bytes, |integer: N| W::from_i128(integer.into()))
    }
    fn float<N: Pod + Number, W: Word>(bytes: &[u8]) -> Vec<W> {
        each(bytes, |float: N| pod_read_unaligned(bytemuck::bytes_of(&float.widen())))
    }
    Cow::Owned(match scalar {
        _ if scalar == W::SCALAR => match bytemuck::try_cast_slice(bytes) {
            Ok(aligned) => return Cow::Borrowed(aligned),
            Err(_) => bytemuck::pod_collect_to_vec(bytes),
        },
        Scalar::Bool => each(bytes, |byte: u8| W::from_i128((byte != 0).into())),
        Scalar::U8 => whole::<u8, W>(bytes),
        Scalar::I8 => whole::<i8, W>(bytes),
        Scalar::U16 => whole::<u16, W>(bytes),
        Scalar::I16 => whole::<i16, W>(bytes),
        Scalar::U32 => whole::<u32, W>(bytes),
        Scalar::I32 => whole::<i32, W>(bytes),
        Scalar::F16 => float::<f16, W>(bytes),
        Scalar::Bf16 => float::<bf16, W>(bytes),
        _ => unreachable!("{scalar:?} does not widen to {}", W::NAME),
    })
}

/// Evaluates `$body` with `$word` as the Rust type that `$scalar` widens to.
macro_rules! with_word {
    ($scalar:expr, $word:ident => $body:expr) => {
        with_word!($scalar, $word => $body; U32 | Padding => u32, I32 => i32, F32 => f32, U64 => u64, I64 => i64)
    };
    ($scalar:expr, $word:ident => $body:expr; $($($name:ident)|+ => $rust:ty),*) => {
        match $scalar.wide() {
            $($($crate::Scalar::$name)|+ => {
                type $word = $rust;
                $body
            })*
            _ => {
                type $word = f64;
                $body
            }
        }
    };
}
pub(super) use with_word;

impl HostInput<Untyped> for Values<'_> {}

impl sealed::HostInput<Untyped> for Values<'_> {
    fn erased_as(&self, ranges: usize) -> Result<Bytes<'_>> {
        self.bytes(ranges)
    }

    fn erased(&self) -> Result<Bytes<'_>> {
        self.whole_elements()
    }

    fn items(&self, _: std::ops::Range<usize>) -> Cow<'_, [Untyped]> {
        Cow::Borrowed(&[])
    }
}
