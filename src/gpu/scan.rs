//! The embedded scan.

use super::binder::Binder;
use super::builder::operation;
use super::input::RawInput;
use super::slice::RawSlice;
use super::{Builder, Context, Input, Plan, Slice};
use crate::algorithm::scan::Scanner;
use crate::algorithm::{Choices, Source, Spec};
use crate::op::Operator;
use crate::shader::SourceKind;
use crate::{Error, Item, Result, ScanAlgorithm};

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
            let parts = &scanner.parts;
            let source = match scanner.in_place {
                true => binder.unrecorded_source("input", &input, &parts.inputs, parts.source)?,
                false => binder.source(&input, parts)?,
            };
            // The same slice may be passed twice, live length and all.
            let output = if scanner.in_place { RawSlice { live_len: None, ..output } } else { output };
            let output = binder.output("output", &output, layout, source.len.capacity, "one for each of the input")?;
            let is_input = |input: &crate::algorithm::View| {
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
    let source = binder.unrecorded_source("initial value", &first, &scanner.parts.inputs, SourceKind::Buffers)?;
    source.views[0].take("initial value", 1, "for the value")?;
    Ok(source)
}
