//! The scan.

#[cfg(feature = "dynamic")]
use super::runtime::dynamic::{self, Op, Scalar, Untyped, Values};
use super::runtime::{Binder, Builder, Context, Gpu, Input, Plan, RawInput, RawSlice, Slice, host_calls, operation};
use crate::op::Operator;
use crate::plan::{Choices, Scanner, Source, Spec, View};
use crate::wgsl::SourceKind;
use crate::{Error, HostInput, Item, Result, ScanAlgorithm};
use bytemuck::Pod;

operation! {
    /// A compiled scan of elements `T` into one result `O` for each.
    ///
    /// ```
    /// use wgpu_reduce::{blocking::Gpu, op::Sum};
    ///
    /// let gpu = Gpu::open()?;
    /// let (sizes, starts, total) = (gpu.upload(&[3u32, 1, 7])?, gpu.allocate(3)?, gpu.allocate(1)?);
    /// let scan = gpu.context().scan::<u32, _>(Sum).exclusive().compile()?;
    /// gpu.run(&scan.initial(gpu.upload(&[100u32])?).total(&total).bind(&sizes, &starts)?)?;
    /// assert_eq!((gpu.read(&starts)?, gpu.read(&total)?), (vec![100, 103, 104], vec![111]));
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    Scan<T, O>: Scanner { initial: RawInput, total: RawSlice }
}

impl Context {
    /// Begins a scan of a whole input. It is inclusive unless the builder says otherwise. See [`Scan`] for an example.
    pub fn scan<T: Item, O: Operator<T>>(&self, op: O) -> Builder<Scan<T, O::Output>> {
        Builder::new(self, Spec::of(&op), Choices::default())
    }
}

impl<T, O> Builder<Scan<T, O>> {
    /// Makes result `i` hold the elements before `i`, and not `i` itself.
    pub fn exclusive(self) -> Self {
        self.choose(|choices| choices.exclusive = true)
    }

    /// Uses this algorithm.
    pub fn algorithm(self, algorithm: ScanAlgorithm) -> Self {
        self.choose(|choices| choices.algorithm = algorithm)
    }

    /// Overwrites the input: `bind` then takes the same range twice. Elements and results must be of one size.
    ///
    /// ```
    /// use wgpu_reduce::{ScanAlgorithm, blocking::Gpu, op::Sum};
    ///
    /// let gpu = Gpu::open()?;
    /// let values = gpu.upload(&[3u32, 1, 7])?;
    /// let scan = gpu.context().scan::<u32, _>(Sum).algorithm(ScanAlgorithm::Blelloch).in_place().compile_lazily()?;
    /// gpu.run(&scan.bind(&values, &values)?)?;
    /// assert_eq!(gpu.read(&values)?, [3, 4, 11]);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    pub fn in_place(self) -> Self {
        self.choose(|choices| choices.in_place = true)
    }
}

impl<T, O> Scan<T, O> {
    /// The same scan, with the first element of `initial` standing before the input.
    #[must_use]
    pub fn initial(&self, initial: impl Into<Input<T>>) -> Self {
        Self { initial: Some(initial.into().raw), ..self.clone() }
    }

    /// The same scan, which also writes its last inclusive result to the first element of `total`. For an
    /// empty input that is the initial value, or else the identity.
    #[must_use]
    pub fn total(&self, total: impl Into<Slice<O>>) -> Self {
        Self { total: Some(total.into().raw), ..self.clone() }
    }

    /// Plans the scan of `input` into as many elements of `output`.
    pub fn bind(&self, input: impl Into<Input<T>>, output: impl Into<Slice<O>>) -> Result<Plan> {
        let (input, output, layout) = (input.into().raw, output.into().raw, self.compiled.output);
        self.compiled.bind(|binder, scanner| {
            let linked = &scanner.linked;
            let source = match scanner.in_place {
                true => binder.unrecorded_source("input", &input, &linked.inputs, linked.source)?,
                false => binder.source(&input, linked)?,
            };
            // The same slice may be passed twice, live length and all.
            let output = if scanner.in_place { RawSlice { live_len: None, ..output } } else { output };
            let output = binder.output("output", &output, layout, source.len.capacity, "one for each of the input")?;
            let is_input = |input: &View| {
                (input.buffer, input.offset) == (output.buffer, output.offset)
                    && (input.stride == output.stride || input.len <= 1)
            };
            let is_over_input = source.views.len() == 1 && is_input(&source.views[0]) && output.len > 0;
            if is_over_input && !scanner.in_place {
                return Err(Error::Overlap("the output is the input; compile the scan with `in_place`".into()));
            }
            if scanner.in_place && !source.views.iter().all(is_input) {
                return Err(Error::Invalid(
                    "this scan was compiled `in_place`; pass the same range as input and output".into(),
                ));
            }
            let initial = self.initial.as_ref().map(|initial| initial_source(binder, scanner, initial)).transpose()?;
            let total = self.total.as_ref().map(|total| binder.single("total", total, layout)).transpose()?;
            scanner.plan(&mut binder.planner, &source, output, initial.as_ref(), total)
        })
    }

    /// The elements that share a prefix at the first level.
    #[cfg(feature = "unstable")]
    #[doc(hidden)]
    pub fn tile(&self) -> u64 {
        self.compiled.program.tile()
    }
}

/// It is read before anything is written, so it may be the total of the same scan's last run.
pub(super) fn initial_source(binder: &mut Binder, scanner: &Scanner, initial: &RawInput) -> Result<Source> {
    let RawInput::Slices(slices) = initial else {
        return Err(Error::Invalid("an initial value must lie in a buffer; pass a slice".into()));
    };
    let first = slices.iter().map(|slice| RawSlice {
        len: Some(slice.len.unwrap_or(1).min(1)),
        live_len: None,
        ..slice.clone()
    });
    let first = RawInput::Slices(first.collect());
    let source = binder.unrecorded_source("initial value", &first, &scanner.linked.inputs, SourceKind::Buffers)?;
    source.views[0].take("initial value", 1, "for the value")?;
    Ok(source)
}

impl<T: Item, O> Builder<Scan<T, O>> {
    async fn run<R: Pod>(self, gpu: &Gpu, input: impl HostInput<T>) -> Result<Vec<R>> {
        let len = self.raw.bytes_of(&input)?.len()?;
        let mut stream = self.compile_for_host(len)?.open_stream(gpu)?;
        let mut results = stream.feed(input).await?;
        let rest = stream.finish().await?;
        if results.is_empty() {
            return Ok(rest);
        }
        results.extend(rest);
        Ok(results)
    }
}

host_calls! { Gpu;
    /// Scans `input`, however long. Result `i` holds the elements up to and including `i`.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Gpu, op::*};
    /// # let gpu = Gpu::open().await?;
    /// assert_eq!(gpu.scan(Sum, &[3u32, 1, 7]).await?, [3, 4, 11]);
    /// assert_eq!(gpu.scan_exclusive(Sum, &[3u32, 1, 7]).await?, [0, 3, 4]);
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn scan[T: Item, O: Operator<T>](&self, op: O, input: impl HostInput<T>) -> Result<Vec<O::Output>> {
        self.context().scan(op).run(self, input).await
    }

    /// As [`scan`](Self::scan), but result `i` holds the elements before `i`.
    pub async fn scan_exclusive[T: Item, O: Operator<T>](
        &self, op: O, input: impl HostInput<T>,
    ) -> Result<Vec<O::Output>> {
        self.context().scan(op).exclusive().run(self, input).await
    }
}

#[cfg(feature = "dynamic")]
impl dynamic::Context {
    /// As [`Context::scan`].
    pub fn scan(&self, element: Scalar, op: impl Into<Op>) -> Builder<Scan<Untyped, Untyped>> {
        Builder::new(&self.0, dynamic::spec_of(element, op.into()), Choices::default())
    }
}

host_calls! { dynamic::Gpu;
    pub async fn scan[](&self, op: impl Into<Op>, input: Values<'_>) -> Result<Vec<u8>> {
        self.context().scan(input.scalar(), op).run(&self.0, input).await
    }

    pub async fn scan_exclusive[](&self, op: impl Into<Op>, input: Values<'_>) -> Result<Vec<u8>> {
        self.context().scan(input.scalar(), op).exclusive().run(&self.0, input).await
    }
}
