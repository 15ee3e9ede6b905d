//! The embedded top-k.

use super::builder::operation;
use super::input::RawInput;
use super::slice::RawSlice;
use super::{Axis, Builder, Context, Input, Plan, Slice};
use crate::algorithm::top::{Best, TopFinder};
use crate::algorithm::{Choices, Spec};
use crate::element::Layout;
use crate::keyed::check_k;
use crate::op::Number;
use crate::{Extreme, Result};

operation! {
    /// A compiled choice of the k greatest or least elements, in order and with their positions. They come in the
    /// wide type `W`. Among equals the earlier one wins, on every device.
    ///
    /// Only the k are sorted, and each output must fit one binding. If a length on the GPU is less than k, the results
    /// past it stay untouched.
    ///
    /// ```
    /// use wgpu_reduce::{Extreme, blocking::Gpu};
    ///
    /// let gpu = Gpu::open()?;
    /// let (scores, best, positions) = (gpu.upload(&[7, 9, 7, 7, 9])?, gpu.allocate(3)?, gpu.allocate(3)?);
    /// let top = gpu.context().top::<i32>(Extreme::Greatest).compile_lazily()?;
    /// gpu.run(&top.bind(&scores, 3, &best, &positions)?)?;
    /// assert_eq!((gpu.read(&best)?, gpu.read(&positions)?), (vec![9, 9, 7], vec![1, 4, 0]));
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    plain Top<T, W>: TopFinder {}
}

impl Context {
    /// Begins a top-k. See [`Top`] for an example.
    pub fn top<T: Number>(&self, extreme: Extreme) -> Builder<Top<T, T::Wide>> {
        Builder::new(self, Spec::tallying::<T>(), Choices { extreme, ..Choices::default() })
    }
}

impl<T, W> Top<T, W> {
    /// Plans the `k` best of `input` into `values`, and their positions into `positions`.
    pub fn bind(
        &self,
        input: impl Into<Input<T>>,
        k: u32,
        values: impl Into<Slice<W>>,
        positions: impl Into<Slice<u32>>,
    ) -> Result<Plan> {
        self.bind_raw(&input.into().raw, None, k, [values.into().raw, positions.into().raw])
    }

    /// Plans the same for each line along `axis`. The outputs have the input's shape, with `k` in that axis's place,
    /// or in that of the last of several.
    pub fn bind_axis(
        &self,
        input: impl Into<Input<T>>,
        axis: &Axis,
        k: u32,
        values: impl Into<Slice<W>>,
        positions: impl Into<Slice<u32>>,
    ) -> Result<Plan> {
        self.bind_raw(&input.into().raw, Some(axis), k, [values.into().raw, positions.into().raw])
    }

    fn bind_raw(
        &self,
        input: &RawInput,
        axis: Option<&Axis>,
        k: u32,
        [values, positions]: [RawSlice; 2],
    ) -> Result<Plan> {
        self.compiled.bind(|binder, finder| {
            let shaped = binder.shaped(input, axis, &finder.ranker.parts)?;
            let lined = finder.ranker.lined(&mut binder.planner, &shaped)?;
            check_k(k, lined.length.capacity)?;
            let (results, why) = (lined.lines() * u64::from(k), "k for each line");
            let values = binder.output("output of values", &values, finder.wide, results, why)?;
            let positions = binder.output("output of positions", &positions, Layout::WORD, results, why)?;
            finder.plan(&mut binder.planner, &lined, k.into(), Best { values, positions })
        })
    }
}
