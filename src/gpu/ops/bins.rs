//! The reduce by bin.

#[cfg(feature = "dynamic")]
use super::runtime::dynamic::{self, Op, Scalar, Untyped, Values, key_layout};
use super::runtime::{
    Binder, Builder, Compiled, Context, Gpu, Input, Plan, RawInput, RawSlice, Slice, host_calls, operation,
};
use crate::op::{Integer, Operator, Wgsl};
use crate::plan::{BinInput, Binner, Choices, Keying, Spec, Thresholds};
use crate::types::{Layout, check_one_each};
use crate::{Binned, Edges, Error, HostInput, Item, Result};
use bytemuck::Pod;

operation! {
    /// A compiled reduce of the elements of each key `K` below a count. Each result has the bits of reducing its
    /// elements alone, in input order, and an empty bin gives the identity.
    ///
    /// Counts, integer and exact sums and means, logic, and minima and maxima of up to 32 bits take one read of the
    /// input, by integer atomics. Any other operator takes a [`Sort`](super::Sort), and has its limit.
    ///
    /// ```
    /// use wgpu_reduce::{blocking::Gpu, op::Sum};
    ///
    /// let gpu = Gpu::open()?;
    /// let (values, keys) = (gpu.upload(&[1u32, 2, 4, 8])?, gpu.upload(&[2, 0, 2, -1])?);
    /// let (sums, strays) = (gpu.allocate(3)?, gpu.allocate(1)?);
    /// let bins = gpu.context().reduce_bins::<u32, i32, _>(Sum).compile_lazily()?;
    /// gpu.run(&bins.left_out(&strays).bind(&values, &keys, 3, &sums)?)?;
    /// assert_eq!((gpu.read(&sums)?, gpu.read(&strays)?), (vec![2, 0, 5], vec![1]));
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    ReduceBins<T, K, O>: Binner { left_out: RawSlice }
}

operation! {
    /// As [`ReduceBins`], with each element's key from a WGSL function. See [`Context::reduce_bins_by`].
    ReduceBinsBy<T, O>: Binner { left_out: RawSlice }
}

impl Context {
    /// Begins a reduce of the elements of each key below a count. See [`ReduceBins`] for an example.
    pub fn reduce_bins<T: Item, K: Integer, O: Operator<T>>(&self, op: O) -> Builder<ReduceBins<T, K, O::Output>> {
        let keying = Keying::Beside(Layout::of::<K>().unwrap_or(Layout::WORD));
        Builder::new(self, Spec::of(&op), Choices { keying, ..Choices::default() })
    }

    /// Begins the same with keys from a function, whose source defines `fn key(x: T, at: WrPosition) -> u32`. The
    /// position is optional, and is that in the whole input.
    ///
    /// ```
    /// use wgpu_reduce::{blocking::Gpu, op::{Max, Wgsl}};
    ///
    /// let gpu = Gpu::open()?;
    /// let (values, peaks) = (gpu.upload(&[4u32, 7, 9, 2])?, gpu.allocate(2)?);
    /// let parity = Wgsl::new("parity", "fn key(x: u32) -> u32 { return x % 2u; }");
    /// gpu.run(&gpu.context().reduce_bins_by::<u32, _>(parity, Max).compile_lazily()?.bind(&values, 2, &peaks)?)?;
    /// assert_eq!(gpu.read(&peaks)?, [4, 9]);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    pub fn reduce_bins_by<T: Item, O: Operator<T>>(&self, key: Wgsl, op: O) -> Builder<ReduceBinsBy<T, O::Output>> {
        let spec = Spec::of(&op).map(|spec| Spec { key: Some(key), ..spec });
        Builder::new(self, spec, Choices { keying: Keying::Function, ..Choices::default() })
    }
}

/// The method that all operations over bins have.
macro_rules! counts_left_out {
    () => {
        /// The same operation, which also writes to `count` how many elements fell into no bin.
        #[must_use]
        pub fn left_out(&self, count: impl Into<Slice<u32>>) -> Self {
            Self { left_out: Some(count.into().raw), ..self.clone() }
        }
    };
}
pub(super) use counts_left_out;

impl<T, K, O> ReduceBins<T, K, O> {
    counts_left_out!();

    /// Plans the reduce of the elements whose key is `i` into `output[i]`, for each `i` below `bins`. Elements with
    /// any other key are left out.
    pub fn bind(
        &self,
        input: impl Into<Input<T>>,
        keys: impl Into<Slice<K>>,
        bins: u32,
        output: impl Into<Slice<O>>,
    ) -> Result<Plan> {
        let bins = Bins { input: input.into().raw, side: Some(keys.into().raw), bins, edges: None };
        self.compiled.bind_bins(&bins, &output.into().raw, self.left_out.as_ref())
    }
}

impl<T, O> ReduceBinsBy<T, O> {
    counts_left_out!();

    /// As [`ReduceBins::bind`].
    pub fn bind(&self, input: impl Into<Input<T>>, bins: u32, output: impl Into<Slice<O>>) -> Result<Plan> {
        let bins = Bins { input: input.into().raw, side: None, bins, edges: None };
        self.compiled.bind_bins(&bins, &output.into().raw, self.left_out.as_ref())
    }
}

/// As [`BinInput`], before it is checked.
pub(super) struct Bins<'a> {
    pub input: RawInput,
    pub side: Option<RawSlice>,
    pub bins: u32,
    pub edges: Option<&'a Edges>,
}

impl Bins<'_> {
    pub fn checked(&self, binder: &mut Binder, binner: &Binner) -> Result<BinInput> {
        let mut source = binder.source(&self.input, &binner.linked)?;
        let what = if binner.keying.is_weighted() { "slice of weights" } else { "slice of keys" };
        let side = self.side.as_ref().zip(binner.keying.side());
        let side = side.map(|(slice, layout)| binder.beside(what, slice, layout, &mut source.len)).transpose()?;
        let scalar = binner.linked.inputs[0].scalar;
        let thresholds = self.edges.map(|edges| Thresholds::new(&mut binder.planner, edges, scalar));
        Ok(BinInput { source, side, bins: self.bins, thresholds })
    }
}

impl Compiled<Binner> {
    pub(super) fn bind_bins(&self, bins: &Bins, output: &RawSlice, left_out: Option<&RawSlice>) -> Result<Plan> {
        self.bind(|binder, binner| {
            let keyed = bins.checked(binder, binner)?;
            let counts_in_words = left_out.is_some() || (bins.edges.is_some() && bins.side.is_none());
            if counts_in_words && keyed.source.len.capacity * u64::from(binner.keying.channels()) > u32::MAX.into() {
                return Err(Error::Unsupported(
                    "a plan counts in 32 bits; split an input of 2³² values or more, or use a stream".into(),
                ));
            }
            let output =
                binder.output("output", output, self.output, binner.all_bins(bins.bins)?, "one for each bin")?;
            let left_out = left_out.map(|slice| binder.single("count of those left out", slice, Layout::WORD));
            binner.plan(&mut binder.planner, &keyed, output, left_out.transpose()?)
        })
    }
}

impl Bins<'_> {
    /// Runs a plan of `compiled` into new buffers, and reads them.
    pub async fn run<R: Pod>(&self, gpu: &Gpu, compiled: &Compiled<Binner>) -> Result<Binned<R>> {
        let output = gpu.output::<R>(compiled.output, compiled.program.all_bins(self.bins)?)?;
        let left_out = gpu.allocate::<u32>(1)?;
        let plan = compiled.bind_bins(self, &output.slice.raw, Some(&left_out.raw))?;
        Ok(Binned { results: gpu.collect(Some(&plan), &output).await?, left_out: gpu.read(left_out).await?[0].into() })
    }
}

impl<T: Item, K: Item, O> Builder<ReduceBins<T, K, O>> {
    async fn run<R: Pod>(
        self,
        gpu: &Gpu,
        input: impl HostInput<T>,
        keys: impl HostInput<K>,
        bins: u32,
    ) -> Result<Binned<R>> {
        let (input, keys) = (self.raw.bytes_of(&input)?, keys.erased_as(1)?);
        let reduce = self.compile_for_host(input.len()?)?;
        check_one_each("keys", keys.len()? as usize, input.len()?)?;
        let (input, keys) = (gpu.upload_input::<T>(&input).await?, gpu.upload_range::<K>(&keys, 0).await?);
        Bins { input: input.raw, side: Some(keys.raw), bins, edges: None }.run(gpu, &reduce.compiled).await
    }
}

host_calls! { Gpu;
    /// Reduces the elements of each key below `bins`. The input must fit one buffer; for more there is
    /// [`bin_stream`](Self::bin_stream). See [`ReduceBins`].
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Gpu, op::*};
    /// # let gpu = Gpu::open().await?;
    /// let sums = gpu.reduce_bins(Sum, &[1u32, 2, 4, 8], &[2, 0, 2, -1], 3).await?;
    /// assert_eq!((sums.results, sums.left_out), (vec![2, 0, 5], 1));
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn reduce_bins[T: Item, K: Integer, O: Operator<T>](
        &self, op: O, input: impl HostInput<T>, keys: &[K], bins: u32,
    ) -> Result<Binned<O::Output>> {
        self.context().reduce_bins::<T, K, O>(op).run(self, input, keys, bins).await
    }

    /// The same, with keys from a function. See [`Context::reduce_bins_by`].
    pub async fn reduce_bins_by[T: Item, O: Operator<T>](
        &self, key: Wgsl, op: O, input: impl HostInput<T>, bins: u32,
    ) -> Result<Binned<O::Output>> {
        let reduce = self.context().reduce_bins_by(key, op).compile_for_host(input.element_count()?)?;
        let input = self.upload_input::<T>(&input.erased()?).await?.raw;
        Bins { input, side: None, bins, edges: None }.run(self, &reduce.compiled).await
    }
}

#[cfg(feature = "dynamic")]
impl dynamic::Context {
    /// As [`Context::reduce_bins`].
    pub fn reduce_bins(
        &self,
        element: Scalar,
        key: Scalar,
        op: impl Into<Op>,
    ) -> Builder<ReduceBins<Untyped, Untyped, Untyped>> {
        self.bins_of(key, dynamic::spec_of(element, op.into()))
    }

    pub(super) fn bins_of(&self, key: Scalar, spec: Result<Spec>) -> Builder<ReduceBins<Untyped, Untyped, Untyped>> {
        self.keyed(key_layout(key), spec, |key| Choices { keying: Keying::Beside(key), ..Choices::default() })
    }
}

host_calls! { dynamic::Gpu;
    pub async fn reduce_bins[](
        &self, op: impl Into<Op>, input: Values<'_>, keys: Values<'_>, bins: u32,
    ) -> Result<Binned<u8>> {
        self.context().reduce_bins(input.scalar(), keys.scalar(), op).run(&self.0, input, keys, bins).await
    }
}
