//! The embedded layer.

use super::super::{self as generic, *};
use crate::algorithm::{Choices, Spec};
use crate::dynamic::{Method, Op, Resolved, Untyped, key_layout, layout_of};
use crate::element::Layout;
use crate::shader::kernels::LineShape;
use crate::shader::keyed::Keying;
use crate::state::Types;
use crate::{Extreme, Result, Scalar};

/// A [`Context`](generic::Context) whose types are values. It gives the same builders and operations, whose slices are
/// of [`Untyped`].
///
/// ```
/// use wgpu_reduce::{Scalar, Slice, dynamic::Kind};
/// # let gpu = wgpu_reduce::blocking::Gpu::open()?;
/// # let (context, tensor) = (gpu.context(), gpu.upload(&[3i16, -1, 7])?.buffer().clone());
/// # let peak = gpu.allocate::<i32>(1)?.buffer().clone();
///
/// let max = context.dynamic().reduce(Scalar::I16, Kind::Max).compile_lazily()?;
/// let plan = max.bind(Slice::new(&tensor).len(3), &peak)?;
/// # gpu.run(&plan)?;
/// # assert_eq!(gpu.read(Slice::<i32>::new(&peak).len(1))?, [7]);
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Context(pub(super) generic::Context);

impl generic::Context {
    /// The same context, for types that are known only at run time.
    pub fn dynamic(&self) -> Context {
        Context(self.clone())
    }
}

/// The two inputs of a dot product.
impl From<Input<(Untyped, Untyped)>> for Input<Untyped> {
    fn from(zipped: Input<(Untyped, Untyped)>) -> Self {
        zipped.cast()
    }
}

pub(super) fn spec_of(element: Scalar, op: Op) -> Result<Spec> {
    let Resolved { inputs, wgsl, scalars, .. } = Resolved::of(element, op)?;
    let types = Types { element: vec![element; inputs.len()], result: scalars.clone() };
    Ok(Spec { output: Layout::of_scalars(scalars), types, ..Spec::counting(wgsl.clone(), inputs.clone()) })
}

/// For an operation that reads one range.
fn unzipped_spec_of(element: Scalar, op: Op) -> Result<Spec> {
    let spec = spec_of(element, op)?;
    if spec.inputs.len() == 1 {
        return Ok(spec);
    }
    Err(crate::Error::Invalid("a dot product needs two inputs, and there is one; choose another operator".into()))
}

fn tallying(element: Scalar) -> Result<Spec> {
    Ok(Spec::tallying_of(vec![layout_of(element)?]))
}

impl Context {
    /// As [`Context::reduce`](generic::Context::reduce).
    pub fn reduce(&self, element: Scalar, op: impl Into<Op>) -> Builder<Reduce<Untyped, Untyped>> {
        Builder::new(&self.0, spec_of(element, op.into()), Choices::default())
    }

    /// As [`Context::scan`](generic::Context::scan).
    pub fn scan(&self, element: Scalar, op: impl Into<Op>) -> Builder<Scan<Untyped, Untyped>> {
        Builder::new(&self.0, spec_of(element, op.into()), Choices::default())
    }

    /// As [`Context::reduce_axis`](generic::Context::reduce_axis).
    pub fn reduce_axis(&self, element: Scalar, op: impl Into<Op>) -> Builder<ReduceAxis<Untyped, Untyped>> {
        Builder::new(&self.0, spec_of(element, op.into()), Choices::lines(LineShape::Axis, false))
    }

    /// As [`Context::scan_axis`](generic::Context::scan_axis).
    pub fn scan_axis(&self, element: Scalar, op: impl Into<Op>) -> Builder<ScanAxis<Untyped, Untyped>> {
        Builder::new(&self.0, spec_of(element, op.into()), Choices::lines(LineShape::Axis, true))
    }

    /// As [`Context::reduce_segments`](generic::Context::reduce_segments).
    pub fn reduce_segments(&self, element: Scalar, op: impl Into<Op>) -> Builder<ReduceSegments<Untyped, Untyped>> {
        Builder::new(&self.0, spec_of(element, op.into()), Choices::lines(LineShape::Offsets, false))
    }

    /// As [`Context::reduce_row_segments`](generic::Context::reduce_row_segments).
    pub fn reduce_row_segments(
        &self,
        element: Scalar,
        op: impl Into<Op>,
    ) -> Builder<ReduceRowSegments<Untyped, Untyped>> {
        Builder::new(&self.0, spec_of(element, op.into()), Choices::lines(LineShape::RowOffsets, false))
    }

    /// As [`Context::scan_segments`](generic::Context::scan_segments).
    pub fn scan_segments(&self, element: Scalar, op: impl Into<Op>) -> Builder<ScanSegments<Untyped, Untyped>> {
        Builder::new(&self.0, spec_of(element, op.into()), Choices::lines(LineShape::Offsets, true))
    }

    /// As [`Context::reduce_runs`](generic::Context::reduce_runs).
    pub fn reduce_runs(
        &self,
        element: Scalar,
        key: Scalar,
        op: impl Into<Op>,
    ) -> Builder<ReduceRuns<Untyped, Untyped, Untyped>> {
        self.keyed(layout_of(key), spec_of(element, op.into()), |key| Choices { key, ..Choices::default() })
    }

    /// As [`Context::reduce_groups`](generic::Context::reduce_groups).
    pub fn reduce_groups(
        &self,
        element: Scalar,
        key: Scalar,
        op: impl Into<Op>,
    ) -> Builder<ReduceGroups<Untyped, Untyped, Untyped>> {
        self.keyed(layout_of(key), spec_of(element, op.into()), |key| Choices { key, ..Choices::default() })
    }

    /// As [`Context::reduce_bins`](generic::Context::reduce_bins).
    pub fn reduce_bins(
        &self,
        element: Scalar,
        key: Scalar,
        op: impl Into<Op>,
    ) -> Builder<ReduceBins<Untyped, Untyped, Untyped>> {
        self.bins_of(key, spec_of(element, op.into()))
    }

    /// The same for a stream, which has its keys in a second input's place.
    pub(super) fn bins_to_stream(
        &self,
        element: Scalar,
        key: Scalar,
        op: Op,
    ) -> Builder<ReduceBins<Untyped, Untyped, Untyped>> {
        self.bins_of(key, unzipped_spec_of(element, op))
    }

    fn bins_of<P: Operation>(&self, key: Scalar, spec: Result<Spec>) -> Builder<P> {
        self.keyed(key_layout(key), spec, |key| Choices { keying: Keying::Beside(key), ..Choices::default() })
    }

    fn keyed<P: Operation>(
        &self,
        key: Result<Layout>,
        spec: Result<Spec>,
        choose: fn(Layout) -> Choices,
    ) -> Builder<P> {
        let choices = choose(key.clone().unwrap_or(Layout::WORD));
        Builder::new(&self.0, key.and(spec), choices)
    }

    /// As [`Context::histogram`](generic::Context::histogram).
    pub fn histogram(&self, element: Scalar) -> Builder<Histogram<Untyped>> {
        self.0.between_edges(Ok((element, 1)), tallying(element), false)
    }

    /// As [`Context::weighted_histogram`](generic::Context::weighted_histogram).
    pub fn weighted_histogram(
        &self,
        element: Scalar,
        weight: Scalar,
        op: impl Into<Op>,
    ) -> Builder<WeightedHistogram<Untyped, Untyped, Untyped>> {
        self.0.between_edges(layout_of(element).map(|_| (element, 1)), unzipped_spec_of(weight, op.into()), true)
    }

    /// As [`Context::sort`](generic::Context::sort).
    pub fn sort(&self, key: Scalar) -> Builder<Sort<Untyped>> {
        Builder::new(&self.0, tallying(key), Choices::default())
    }

    /// As [`Context::quantiles`](generic::Context::quantiles). They have the type that [`Method::result`] gives.
    pub fn quantiles(&self, element: Scalar, method: Method) -> Builder<Quantiles<Untyped, Untyped>> {
        let spec = tallying(element).map(|spec| Spec { output: Layout::of_scalars(&[method.result(element)]), ..spec });
        Builder::new(&self.0, spec, Choices { rule: method.0, ..Choices::default() })
    }

    /// As [`Context::top`](generic::Context::top). The values have their [wide type](Scalar::wide).
    pub fn top(&self, element: Scalar, extreme: Extreme) -> Builder<Top<Untyped, Untyped>> {
        Builder::new(&self.0, tallying(element), Choices { extreme, ..Choices::default() })
    }
}
