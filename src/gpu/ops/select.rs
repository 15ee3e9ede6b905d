//! The select.

use super::runtime::{Binder, Builder, Context, Gpu, Input, Plan, RawSlice, Slice, host_calls, operation};
use crate::op::{Wgsl, predicates};
use crate::plan::{Choices, Kept, Matched, Selector, Spec};
use crate::types::Layout;
use crate::{Element, Error, HostInput, Item, Result};
use bytemuck::Pod;

operation! {
    /// A compiled stable select from elements `T`, which writes the kept ones, or their indices, as `O`.
    ///
    /// ```
    /// use wgpu_reduce::{blocking::Gpu, op::{Sum, Wgsl}};
    ///
    /// let gpu = Gpu::open()?;
    /// let (values, kept) = (gpu.upload(&[4.0f32, -1.0, 2.5, -8.0])?, gpu.allocate(4)?);
    /// let (count, sum) = (gpu.allocate(1)?, gpu.allocate(1)?);
    /// let positive = Wgsl::new("positive", "fn keep(x: f32) -> bool { return x > 0.0; }");
    /// gpu.run(&gpu.context().select::<f32>(positive).compile()?.bind(&values, &kept, &count)?)?;
    /// // The count never leaves the GPU.
    /// gpu.run(&gpu.context().reduce::<f32, _>(Sum).compile()?.bind(kept.len_from(&count), &sum)?)?;
    /// assert_eq!(gpu.read(&sum)?, [6.5]);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    Select<T, O>: Selector { overflow: RawSlice }
}

impl Context {
    /// Begins a select by a predicate, whose source defines `fn keep(x: T, at: WrPosition) -> bool`. The
    /// position is optional. See [`Select`] for an example.
    pub fn select<T: Element>(&self, keep: Wgsl) -> Builder<Select<T, T>> {
        Builder::new(self, Spec::selecting::<T>(keep), Choices::default())
    }

    /// Begins a select by flags. Its input is the values [zipped](Slice::zip) with the flags, and it keeps
    /// those whose flag has a bit set. `F` is a scalar of at most 4 bytes.
    ///
    /// ```
    /// let gpu = wgpu_reduce::blocking::Gpu::open()?;
    /// let (values, flags) = (gpu.upload(&[5u32, 6, 7])?, gpu.upload(&[true, false, true])?);
    /// let (kept, count) = (gpu.allocate(3)?, gpu.allocate(1)?);
    /// gpu.run(&gpu.context().select_flagged::<u32, bool>().compile()?.bind(values.zip(flags), &kept, &count)?)?;
    /// assert_eq!((gpu.read(kept.len(2))?, gpu.read(&count)?), (vec![5, 7], vec![2]));
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    pub fn select_flagged<T: Element, F: Element>(&self) -> Builder<Select<(T, F), T>> {
        let spec = Layout::of::<T>().and_then(|value| match Layout::of::<F>()?.words() {
            1 => Spec::selecting::<(T, F)>(predicates::flagged(value.words() + 1)),
            _ => Err(Error::Invalid("a flag is one scalar of at most 4 bytes; use bool, u8 or u32".into())),
        });
        Builder::new(self, spec, Choices::default())
    }
}

impl<T, O> Builder<Select<T, O>> {
    /// Writes the kept elements' indices in place of their values.
    ///
    /// ```
    /// use wgpu_reduce::{blocking::Gpu, op::Wgsl};
    ///
    /// let gpu = Gpu::open()?;
    /// let (values, indices) = (gpu.upload(&[4u32, 7, 9, 5])?, gpu.allocate(2)?);
    /// let (count, flag) = (gpu.allocate(1)?, gpu.allocate(1)?);
    /// let odd = Wgsl::new("odd", "fn keep(x: u32) -> bool { return x % 2u == 1u; }");
    /// let select = gpu.context().select::<u32>(odd).indices().compile_lazily()?;
    /// gpu.run(&select.overflow(&flag).bind(&values, &indices, &count)?)?;
    /// assert_eq!((gpu.read(&indices)?, gpu.read(&flag)?), (vec![1, 2], vec![1])); // the third did not fit
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    pub fn indices(self) -> Builder<Select<T, u32>> {
        self.choose(|choices| choices.kept = Kept::Indices)
    }
}

impl<T, O: Element> Select<T, O> {
    /// The same select, which also writes 1 to `flag` if the output could not hold all that was kept, else 0.
    #[must_use]
    pub fn overflow(&self, flag: impl Into<Slice<u32>>) -> Self {
        Self { overflow: Some(flag.into().raw), ..self.clone() }
    }

    /// Plans the select from `input` into `output`. `count` receives how many were written, as a later plan's
    /// `len_from` or an indirect draw wants it. An output that is shorter than the input needs an
    /// [`overflow`](Self::overflow), and is filled until it is full.
    pub fn bind(
        &self,
        input: impl Into<Input<T>>,
        output: impl Into<Slice<O>>,
        count: impl Into<Slice<u32>>,
    ) -> Result<Plan> {
        let (input, output, count) = (input.into().raw, output.into().raw, count.into().raw);
        self.compiled.bind(|binder, selector| {
            let source = binder.source(&input, &selector.linked)?;
            let capacity = binder.fixed("output", &output, Layout::of::<O>()?)?.len.min(source.len.capacity);
            check_room(capacity, source.len.capacity, self.overflow.as_ref())?;
            let output = binder.output("output", &output, Layout::of::<O>()?, capacity, "")?;
            let count = binder.single("count", &count, Layout::WORD)?;
            let matched = selector.plan(&mut binder.planner, &[source], output, Some(count))?;
            report_overflow(binder, matched, capacity, self.overflow.as_ref())
        })
    }
}

/// Refuses outputs of `capacity` that could drop some of `most` results unseen.
pub(super) fn check_room(capacity: u64, most: u64, overflow: Option<&RawSlice>) -> Result<()> {
    if capacity >= most || overflow.is_some() {
        return Ok(());
    }
    Err(Error::Refused(format!(
        "an output holds {capacity} elements and up to {most} may be written; make room for all, or give a flag to \
         `overflow`"
    )))
}

pub(super) fn report_overflow(
    binder: &mut Binder,
    matched: Matched,
    capacity: u64,
    overflow: Option<&RawSlice>,
) -> Result<()> {
    let Some(flag) = overflow else { return Ok(()) };
    let flag = binder.single("overflow flag", flag, Layout::WORD)?;
    matched.overflow(&mut binder.planner, capacity, flag)
}

impl<T: Item, O: Element + Pod> Builder<Select<T, O>> {
    async fn run(self, gpu: &Gpu, input: impl HostInput<T>) -> Result<Vec<O>> {
        let (select, input) = (self.compile_for_host(0)?, input.erased()?);
        let (output, count) = (gpu.allocate(input.len()?)?, gpu.allocate(1)?);
        let plan = select.bind(gpu.upload_input(&input).await?, &output, &count)?;
        let count = gpu.run_and_read(Some(&plan), &count).await?[0];
        gpu.read(output.len(count.into())).await
    }
}

host_calls! { Gpu;
    /// The elements that the predicate `keep` keeps, in order. The input must fit one buffer. See
    /// [`Context::select`].
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Gpu, op::*};
    /// # let gpu = Gpu::open().await?;
    /// let positive = Wgsl::new("positive", "fn keep(x: f32) -> bool { return x > 0.0; }");
    /// assert_eq!(gpu.select(positive, &[4.0f32, -1.0, 2.5]).await?, [4.0, 2.5]);
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn select[T: Element + Pod](&self, keep: Wgsl, input: impl HostInput<T>) -> Result<Vec<T>> {
        self.context().select(keep).run(self, input).await
    }

    /// The values whose flag has a bit set, in order. `input` is the values and the flags. See
    /// [`Context::select_flagged`].
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let gpu = wgpu_reduce::Gpu::open().await?;
    /// assert_eq!(gpu.select_flagged((&[5u32, 6, 7], &[true, false, true])).await?, [5, 7]);
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn select_flagged[T: Element + Pod, F: Element](&self, input: impl HostInput<(T, F)>) -> Result<Vec<T>> {
        self.context().select_flagged().run(self, input).await
    }
}
