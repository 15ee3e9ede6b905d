//! The map.

use super::runtime::{Builder, Context, Gpu, Input, Plan, RawSlice, Slice, host_calls, operation};
use crate::op::Wgsl;
use crate::plan::{Choices, Mapper, Source, Spec};
use crate::{Element, Error, HostInput, Item, Result};
use bytemuck::Pod;

operation! {
    /// A compiled map of elements `T` to results `O`. Its source defines `fn map(x: T, at: WrPosition) -> O`, where the
    /// position is optional. It runs once for each element, and with a resource it is a gather.
    ///
    /// ```
    /// use wgpu_reduce::{blocking::Gpu, op::Wgsl};
    ///
    /// let gpu = Gpu::open()?;
    /// let (table, indices, picked) = (gpu.upload(&[0.5f32, 1.5, 2.5])?, gpu.upload(&[2u32, 0])?, gpu.allocate(2)?);
    /// let gather = Wgsl::new("gather", "
    ///     @group(1) @binding(0) var<storage, read> table: array<f32>;
    ///     fn map(i: u32) -> f32 { return table[i]; }");
    /// let gather = gpu.context().map::<u32, f32>(gather).compile_lazily()?;
    /// gpu.run(&gather.resource(0, &table).bind(&indices, &picked)?)?;
    /// assert_eq!(gpu.read(&picked)?, [2.5, 0.5]);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    MapElements<T, O>: Mapper {}
}

operation! {
    /// A compiled map of the indices `0..n` to results `O`, by `fn map(i: u32) -> O`.
    ///
    /// ```
    /// use wgpu_reduce::{blocking::Gpu, op::Wgsl};
    ///
    /// let gpu = Gpu::open()?;
    /// let (square, squares) = (Wgsl::new("square", "fn map(i: u32) -> u32 { return i * i; }"), gpu.allocate(4)?);
    /// gpu.run(&gpu.context().map_indices::<u32>(square).compile_lazily()?.bind(&squares)?)?;
    /// assert_eq!(gpu.read(&squares)?, [0, 1, 4, 9]);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    MapIndices<O>: Mapper {}
}

impl Context {
    /// Begins a map. See [`MapElements`] for an example.
    pub fn map<T: Item, O: Element>(&self, map: Wgsl) -> Builder<MapElements<T, O>> {
        Builder::new(self, Spec::mapping::<T, O>(map), Choices::default())
    }

    /// Begins a map that has no input. See [`MapIndices`] for an example.
    pub fn map_indices<O: Element>(&self, map: Wgsl) -> Builder<MapIndices<O>> {
        Builder::new(self, Spec::mapping::<u32, O>(map), Choices { of_indices: true, ..Choices::default() })
    }
}

impl<T, O> MapElements<T, O> {
    /// Plans a result in `output` for each element of `input`. With a length on the GPU, the rest stays untouched.
    pub fn bind(&self, input: impl Into<Input<T>>, output: impl Into<Slice<O>>) -> Result<Plan> {
        let (input, output) = (input.into().raw, output.into().raw);
        self.compiled.bind(|binder, mapper| {
            let source = binder.source(&input, &mapper.linked)?;
            let output =
                binder.output("output", &output, mapper.result, source.len.capacity, "one for each of the input")?;
            mapper.plan(&mut binder.planner, &source, output)
        })
    }
}

impl<O> MapIndices<O> {
    /// Plans a result for each index of `output`, which may have a [`len_from`](Slice::len_from).
    pub fn bind(&self, output: impl Into<Slice<O>>) -> Result<Plan> {
        let output = output.into().raw;
        if self.compiled.spec.source != Default::default() {
            return Err(Error::Invalid(
                "a map of indices has no input; pass the texture as a `texture_resource`".into(),
            ));
        }
        self.compiled.bind(|binder, mapper| {
            let capacity = binder.view("output", &output, mapper.result)?.len;
            if capacity > 1 << u32::BITS {
                return Err(Error::Unsupported("an index has 32 bits; give an output of at most 2³² elements".into()));
            }
            let len = binder.length("output's length", output.live_len.as_deref(), capacity)?;
            let whole = RawSlice { live_len: None, ..output.clone() };
            let output = binder.output("output", &whole, mapper.result, capacity, "")?;
            mapper.plan(&mut binder.planner, &Source::of(Vec::new(), len), output)
        })
    }
}

host_calls! { Gpu;
    /// The function `map` of each element of `input`, which must fit one buffer. See [`MapElements`].
    pub async fn map[T: Item, O: Element + Pod](&self, map: Wgsl, input: impl HostInput<T>) -> Result<Vec<O>> {
        let builder = self.context().map::<T, O>(map);
        let input = builder.raw.bytes_of(&input)?;
        let (map, output) = (builder.compile_for_host(0)?, self.allocate(input.len()?)?);
        self.run_and_read(Some(&map.bind(self.upload_input(&input).await?, &output)?), &output).await
    }

    /// The function `map` of each index below `len`. See [`MapIndices`].
    pub async fn map_indices[O: Element + Pod](&self, map: Wgsl, len: u32) -> Result<Vec<O>> {
        let (map, output) = (self.context().map_indices::<O>(map).compile_for_host(0)?, self.allocate(len.into())?);
        self.run_and_read(Some(&map.bind(&output)?), &output).await
    }
}
