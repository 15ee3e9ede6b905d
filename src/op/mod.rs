//! Operators: the traits that define one, and the built-ins.

mod wgsl;

pub use wgsl::Wgsl;
pub(crate) use wgsl::{Atomic, Role};

use crate::Element;

/// A way to combine elements of type `T` on the GPU. See [`Wgsl`] for what its source defines.
///
/// Implement [`Twin`] as well to check its results on the CPU.
pub trait Operator<T> {
    /// The result. It is laid out as the WGSL type that `finish` returns.
    type Output: Element + bytemuck::Pod;

    /// The operator's source and properties.
    fn wgsl(&self) -> Wgsl;
}

/// An operator's Rust twin: the same four functions, for the CPU [`reference`](crate::reference).
pub trait Twin<T>: Operator<T> {
    /// What is combined. It need not be laid out as the WGSL accumulator is.
    type Acc: Clone + Send;

    /// The accumulator of no elements.
    fn identity(&self) -> Self::Acc;

    /// The accumulator of one element.
    fn lift(&self, value: T, at: Position) -> Self::Acc;

    /// The accumulator of `left`'s elements followed by `right`'s.
    fn combine(&self, left: Self::Acc, right: Self::Acc) -> Self::Acc;

    /// The result that an accumulator stands for.
    fn finish(&self, acc: Self::Acc, at: Position) -> Self::Output;
}

/// Where an element or a result stands. In WGSL it is `WrPosition`, with each `u64` as a `vec2<u32>`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position {
    /// For `lift` and predicates: the element's index within its line or segment, or in the whole
    /// input or stream. A scan's initial value has `u64::MAX`. For `finish`: 0.
    pub index: u64,
    /// The number of the line or segment, or 0 for a whole input.
    pub segment: u32,
    /// For a texture's element: its x, y and sample within the mip level. Otherwise 0.
    pub texel: [u32; 3],
    /// For `finish`: how many elements the accumulator holds, an initial value included. Otherwise 0.
    pub count: u64,
}
