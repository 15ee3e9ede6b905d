//! The top-k.

#[cfg(feature = "dynamic")]
use super::runtime::dynamic::{self, Scalar, Untyped, Values};
use super::runtime::{
    Axis, Binder, Builder, Context, Gpu, Input, Plan, RawInput, RawSlice, Slice, host_calls, operation,
};
use crate::op::Number;
use crate::plan::{Choices, Ranking, Shaped, Spec, TopFinder};
use crate::types::{Bytes, ErasedInput as _, Layout, check_k};
use crate::{Extreme, Ranked, Result};
use bytemuck::Pod;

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

    fn bind_raw(&self, input: &RawInput, axis: Option<&Axis>, k: u32, outputs: [RawSlice; 2]) -> Result<Plan> {
        self.compiled.bind(|binder, finder| {
            let shaped = binder.shaped(input, axis, &finder.radix.linked)?;
            plan_top(binder, finder, &shaped, k, outputs)
        })
    }
}

pub(super) fn plan_top(
    binder: &mut Binder,
    finder: &TopFinder,
    shaped: &Shaped,
    k: u32,
    [values, positions]: [RawSlice; 2],
) -> Result<()> {
    let array = finder.radix.lines_of(&mut binder.planner, shaped)?;
    check_k(k, array.length.capacity)?;
    let (results, why) = (array.lines() * u64::from(k), "k for each line");
    let values = binder.output("output of values", &values, finder.wide, results, why)?;
    let positions = binder.output("output of positions", &positions, Layout::WORD, results, why)?;
    finder.plan(&mut binder.planner, &array, k.into(), Ranking { values, positions })
}

impl<T, W> Builder<Top<T, W>> {
    async fn run<R: Pod>(self, gpu: &Gpu, values: Bytes<'_>, axis: &Axis, k: u32) -> Result<Ranked<R>> {
        let (counts, top) = (axis.counts_of(&values)?, self.compile_lazily()?);
        check_k(k, counts.length)?;
        let results = counts.lines * u64::from(k);
        let (best, positions) = (gpu.output(top.compiled.program.wide, results)?, gpu.allocate(results)?);
        let plan = top.bind_axis(gpu.upload_input(&values).await?, axis, k, &best.slice, &positions)?;
        Ok(Ranked { values: gpu.collect(Some(&plan), &best).await?, positions: gpu.read(positions).await? })
    }
}

host_calls! { Gpu;
    /// The `k` best of `values`, which must fit one buffer. See [`Top`].
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Extreme, Gpu};
    /// # let gpu = Gpu::open().await?;
    /// let best = gpu.top(Extreme::Greatest, &[7, 9, 7, 7, 9], 3).await?;
    /// assert_eq!((best.values, best.positions), (vec![9, 9, 7], vec![1, 4, 0]));
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn top[T: Number](&self, extreme: Extreme, values: &[T], k: u32) -> Result<Ranked<T::Wide>> {
        self.top_axis(extreme, values, &Axis::new(&[values.len() as u64], 0), k).await
    }

    /// The same for each line along `axis`. The results have the input's shape, with `k` in that axis's place.
    pub async fn top_axis[T: Number](
        &self, extreme: Extreme, values: &[T], axis: &Axis, k: u32,
    ) -> Result<Ranked<T::Wide>> {
        self.context().top::<T>(extreme).run(self, (&values).erased()?, axis, k).await
    }
}

#[cfg(feature = "dynamic")]
impl dynamic::Context {
    /// As [`Context::top`]. The values have their [wide type](Scalar::wide).
    pub fn top(&self, element: Scalar, extreme: Extreme) -> Builder<Top<Untyped, Untyped>> {
        Builder::new(&self.0, dynamic::tallying(element), Choices { extreme, ..Choices::default() })
    }
}

host_calls! { dynamic::Gpu;
    pub async fn top[](&self, extreme: Extreme, values: Values<'_>, k: u32) -> Result<Ranked<u8>> {
        self.top_axis(extreme, values, &Axis::new(&[values.bytes(1)?.len()?], 0), k).await
    }

    pub async fn top_axis[](&self, extreme: Extreme, values: Values<'_>, axis: &Axis, k: u32) -> Result<Ranked<u8>> {
        self.context().top(values.scalar(), extreme).run(&self.0, values.bytes(1)?, axis, k).await
    }
}
