//! A user's function before or after an operator.

use super::bound::{BoxedBound, Mapped, bound_of};
use super::compose::Stage;
use super::traits::same_accumulator;
use super::{Operator, Position, Twin, Wgsl};
use crate::{Element, Item};
use std::marker::PhantomData;

/// An operator over elements that a WGSL function has first turned into `U`s.
///
/// ```
/// use wgpu_reduce::{Tolerance, blocking::Gpu, op::{Map, Max, Wgsl}};
///
/// let length = Wgsl::new("length", "fn map(v: vec2<f32>) -> f32 { return length(v); }");
/// let longest = Map::new(length, Max).twin(|[x, y]: [f32; 2], _| x.hypot(y));
/// let (got, verdict) = Gpu::open()?.reduce_checked(longest, &[[3.0, 4.0], [1.0, 1.0]], Tolerance::Ulps(8))?;
/// assert!((got - 5.0).abs() < 1e-5 && verdict.passed());
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Map<U, O, F = ()> {
    function: Wgsl,
    op: O,
    twin: F,
    mapped: PhantomData<fn() -> U>,
}

impl<U, O> Map<U, O> {
    /// `function` defines `fn map(x: In, at: WrPosition) -> U`, where `at` may be left out.
    /// With no twin to infer `U` from, name it: `Map::<f32, _>::new`.
    pub fn new(function: Wgsl, op: O) -> Self {
        Self { function, op, twin: (), mapped: PhantomData }
    }

    /// Adds the same function in Rust, for the CPU reference. Error bounds take its values as exact.
    pub fn twin<T, F: Fn(T, Position) -> U + Sync>(self, twin: F) -> Map<U, O, F> {
        Map { function: self.function, op: self.op, twin, mapped: PhantomData }
    }
}

impl<T: Item, U: Item, O: Operator<U>, F> Operator<T> for Map<U, O, F> {
    type Output = O::Output;

    fn wgsl(&self) -> Wgsl {
        Stage::of::<U, _>(&self.op).after_map::<T>(self.function.clone()).wgsl
    }
}

impl<T: Item, U: Item, O: Twin<U>, F: Fn(T, Position) -> U + Sync> Twin<T> for Map<U, O, F> {
    same_accumulator!(op);

    fn lift(&self, value: T, at: Position) -> O::Acc {
        self.op.lift((self.twin)(value, at), at)
    }

    fn finish(&self, acc: O::Acc, at: Position) -> O::Output {
        self.op.finish(acc, at)
    }

    fn finish_to_odd(&self, acc: O::Acc, at: Position) -> O::Output {
        self.op.finish_to_odd(acc, at)
    }

    fn bound(&self) -> BoxedBound<'_, T> {
        let twin = &self.twin;
        Some(Box::new(Mapped { bound: bound_of(&self.op)?, map: move |value, at| Some(twin(value, at)) }))
    }
}

/// An operator whose result a WGSL function turns into a `U`.
///
/// A [resource](Wgsl) of that function may be the plan's own output. It then holds what was there before this run, as a
/// running average needs.
///
/// ```
/// use wgpu_reduce::{Tolerance, blocking::Gpu, op::{SumOfSquares, Then, Wgsl}};
///
/// let root = Wgsl::new("root", "fn then(x: f32) -> f32 { return sqrt(x); }");
/// let norm = Then::new(root, SumOfSquares).twin(|x: f32, _| x.sqrt());
/// let (got, verdict) = Gpu::open()?.reduce_checked(norm, &[3.0f32, 4.0], Tolerance::Ulps(8))?;
/// assert!((got - 5.0).abs() < 1e-5 && verdict.passed());
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Then<U, O, F = ()> {
    op: O,
    function: Wgsl,
    twin: F,
    result: PhantomData<fn() -> U>,
}

impl<U, O> Then<U, O> {
    /// `function` defines `fn then(result: Out, at: WrPosition) -> U`, where `at` may be left out.
    /// With no twin to infer `U` from, name it: `Then::<f32, _>::new`.
    pub fn new(function: Wgsl, op: O) -> Self {
        Self { op, function, twin: (), result: PhantomData }
    }

    /// Adds the same function in Rust, for the CPU reference. The result has no a-priori error bound.
    pub fn twin<R, F: Fn(R, Position) -> U>(self, twin: F) -> Then<U, O, F> {
        Then { op: self.op, function: self.function, twin, result: PhantomData }
    }
}

impl<T: Item, U: Element + bytemuck::Pod, O: Operator<T>, F> Operator<T> for Then<U, O, F> {
    type Output = U;

    fn wgsl(&self) -> Wgsl {
        Stage::of::<T, _>(&self.op).then::<U>(self.function.clone()).wgsl
    }
}

impl<T: Item, U: Element + bytemuck::Pod, O: Twin<T>, F: Fn(O::Output, Position) -> U> Twin<T> for Then<U, O, F> {
    same_accumulator!(op);

    fn lift(&self, value: T, at: Position) -> O::Acc {
        self.op.lift(value, at)
    }

    fn finish(&self, acc: O::Acc, at: Position) -> U {
        (self.twin)(self.op.finish(acc, at), at)
    }
}
