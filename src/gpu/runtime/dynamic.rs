//! What [`dynamic`](crate::dynamic) has that names this version of wgpu.

pub(crate) use crate::Scalar;
pub(crate) use crate::dynamic::{Method, Op, Untyped, Values, key_layout, layout_of};

use super::super::runtime as generic;
use super::{Builder, Input, Operation};
use crate::Result;
use crate::dynamic::Resolved;
use crate::plan::{Choices, Spec};
use crate::state::Types;
use crate::types::Layout;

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
pub struct Context(pub(crate) generic::Context);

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

pub(crate) fn spec_of(element: Scalar, op: Op) -> Result<Spec> {
    let Resolved { inputs, wgsl, scalars, .. } = Resolved::of(element, op)?;
    let types = Types { element: vec![element; inputs.len()], result: scalars.clone() };
    Ok(Spec { output: Layout::of_scalars(&scalars), types, ..Spec::counting(wgsl, inputs) })
}

/// For an operation that reads one range.
pub(crate) fn unzipped_spec_of(element: Scalar, op: Op) -> Result<Spec> {
    let spec = spec_of(element, op)?;
    if spec.inputs.len() == 1 {
        return Ok(spec);
    }
    Err(crate::Error::Invalid("a dot product needs two inputs, and there is one; choose another operator".into()))
}

pub(crate) fn tallying(element: Scalar) -> Result<Spec> {
    Ok(Spec::tallying_of(vec![layout_of(element)?]))
}

impl Context {
    pub(crate) fn keyed<P: Operation>(
        &self,
        key: Result<Layout>,
        spec: Result<Spec>,
        choose: fn(Layout) -> Choices,
    ) -> Builder<P> {
        let choices = choose(key.clone().unwrap_or(Layout::WORD));
        Builder::new(&self.0, key.and(spec), choices)
    }
}

/// A [`Gpu`](generic::Gpu) whose types are values, and whose keys and results come back as bytes.
///
/// A reduce stream needs no call here: open it from a [`Context::reduce`] as ever, and end it with `finish_bytes`.
#[derive(Clone, Debug)]
pub struct Gpu(pub(crate) generic::Gpu);

impl generic::Gpu {
    /// The same device, for types that are known only at run time.
    pub fn dynamic(&self) -> Gpu {
        Gpu(self.clone())
    }
}

impl Gpu {
    pub(crate) fn context(&self) -> Context {
        self.0.context().dynamic()
    }
}

/// The host layer without futures.
#[cfg(not(target_family = "wasm"))]
pub mod blocking {
    /// The blocking twin of [`Gpu`](super::Gpu).
    #[derive(Clone, Debug)]
    pub struct Gpu(pub(crate) super::Gpu);

    impl super::generic::blocking::Gpu {
        /// The same device, for types that are known only at run time.
        pub fn dynamic(&self) -> Gpu {
            Gpu(self.0.dynamic())
        }
    }
}
