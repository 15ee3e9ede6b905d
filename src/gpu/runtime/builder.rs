//! From a builder to a compiled operation: what all kinds of operation share.

use super::slice::RawSlice;
use super::{Context, wgpu};
use crate::plan::{Choices, Program, Spec, Utility};
use crate::types::{Bytes, Layout, WordKind};
use crate::wgsl::SourceKind;
use crate::{Error, HostInput, Item, Result};
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;

/// The choices that must be made before compiling an operation of kind `P`.
#[derive(Debug)]
#[must_use = "a builder does nothing until it is compiled"]
pub struct Builder<P> {
    pub(crate) raw: RawBuilder,
    kind: PhantomData<fn() -> P>,
}

/// A builder with its types erased.
#[derive(Debug)]
pub struct RawBuilder {
    context: Context,
    spec: Result<Spec>,
    pub(crate) choices: Choices,
    is_lazy: bool,
    /// If only the host layer will run it: the most elements of one result.
    host_longest: Option<u64>,
}

/// A compiled operation, such as [`Reduce`](super::super::Reduce). Only this crate's types are operations.
pub trait Operation: sealed::Operation {}

pub(crate) mod sealed {
    pub trait Operation: Sized {
        #[doc(hidden)]
        fn compile(raw: super::RawBuilder) -> crate::Result<Self>;
    }
}

impl<P: Operation> Builder<P> {
    pub(crate) fn new(context: &Context, spec: Result<Spec>, choices: Choices) -> Self {
        Self {
            raw: RawBuilder { context: context.clone(), spec, choices, is_lazy: false, host_longest: None },
            kind: PhantomData,
        }
    }

    pub(crate) fn choose<Q>(mut self, choose: impl FnOnce(&mut Choices)) -> Builder<Q> {
        choose(&mut self.raw.choices);
        Builder { raw: self.raw, kind: PhantomData }
    }

    fn reading(mut self, source: SourceKind) -> Self {
        self.raw.spec = self.raw.spec.map(|spec| Spec { source, ..spec });
        self
    }

    /// Reads a [`Texture`](super::Texture) rather than a buffer.
    pub fn texture(self) -> Self {
        self.reading(SourceKind::Texture { multisampled: false })
    }

    /// Reads every sample of a multisampled [`Texture`](super::Texture).
    pub fn multisampled_texture(self) -> Self {
        self.reading(SourceKind::Texture { multisampled: true })
    }

    /// Validates the operator and creates every pipeline, so that `bind` never has to. Outside the web it does that
    /// on several threads. The result serves inputs of any length, offset and stride.
    ///
    /// Only a top-k and quantiles leave some to the first `bind` that needs them: those
    /// of the sort behind a large k, many quantiles or segments, and of a top-k's rare copies.
    pub fn compile(self) -> Result<P> {
        P::compile(self.raw)
    }

    /// As [`compile`](Self::compile), but each pipeline is created by the first `bind` that needs it. That
    /// suits one-off work, which needs few of them.
    pub fn compile_lazily(self) -> Result<P> {
        P::compile(RawBuilder { is_lazy: true, ..self.raw })
    }

    /// See [`RawBuilder::for_host`].
    pub(crate) fn compile_for_host(self, longest: u64) -> Result<P> {
        P::compile(self.raw.for_host(longest))
    }
}

/// What every compiled operation holds.
pub(crate) struct Compiled<P> {
    pub context: Context,
    pub program: Arc<P>,
    pub output: Layout,
    pub key: Layout,
    /// What it was compiled from.
    pub spec: Arc<Spec>,
    choices: Choices,
    /// Whether only the host layer runs its plans, which hears their alarms and has checked their offsets.
    pub is_hosted: bool,
    /// By the numbers that the source gives them.
    pub resources: BTreeMap<u32, Supplied>,
}

/// A resource of the operator's own.
#[derive(Clone)]
pub(crate) enum Supplied {
    Buffer { layout: Layout, kind: WordKind, slice: RawSlice },
    Texture(wgpu::TextureView),
}

impl<P> Clone for Compiled<P> {
    fn clone(&self) -> Self {
        let (context, program, spec) = (self.context.clone(), self.program.clone(), self.spec.clone());
        Self { context, program, spec, resources: self.resources.clone(), ..*self }
    }
}

impl<P: Program> Compiled<P> {
    /// The same operation for a stream, which may grow to any length.
    pub fn for_stream(&self) -> Result<Self> {
        if self.is_hosted {
            return Ok(self.clone());
        }
        let (context, spec) = (self.context.clone(), Ok(Spec::clone(&self.spec)));
        let raw = RawBuilder { context, spec, choices: self.choices, is_lazy: true, host_longest: None };
        Ok(Self { resources: self.resources.clone(), ..raw.for_host(u64::MAX).compile()? })
    }
}

impl RawBuilder {
    /// The bytes of `input`, once it is known to suit the operator.
    pub(crate) fn bytes_of<'a, T: Item>(&self, input: &'a impl HostInput<T>) -> Result<Bytes<'a>> {
        input.erased_as(self.spec.as_ref().map_err(Error::clone)?.inputs.len())
    }

    /// For plans that only the host layer runs, whose results hold at most `longest` elements each. What is refused in
    /// a caller's plan for fear of a wrong result is watched in these.
    pub(crate) fn for_host(self, longest: u64) -> Self {
        Self { is_lazy: true, host_longest: Some(longest), ..self }
    }

    pub(crate) fn compile<P: Program>(self) -> Result<Compiled<P>> {
        let (context, choices, mut spec) = (self.context, self.choices, self.spec?);
        self.host_longest.into_iter().for_each(|longest| spec.wgsl.watch_totals(longest));
        let spec = Arc::new(spec);
        let program = context.program::<P>(spec.clone(), choices)?;
        if !self.is_lazy {
            let utilities = [Utility::Clear, Utility::Copy, Utility::FollowLength].iter().chain(P::UTILITIES);
            let utilities = utilities.map(|&utility| context.utility(utility)).collect::<Result<Vec<_>>>()?;
            context.create_pipelines(program.usual_shaders().into_iter().chain(&utilities))?;
        }
        let (output, key, is_hosted) = (spec.output, choices.key, self.host_longest.is_some());
        Ok(Compiled { context, program, output, key, spec, choices, is_hosted, resources: BTreeMap::new() })
    }
}

/// Declares a compiled operation: a cheap handle on a program, with any optional arguments of its own.
macro_rules! operation {
    ($(#[$doc:meta])* $name:ident<$($param:ident),*>: $program:ty { $($field:ident: $ty:ty),* }) => {
        operation!($(#[$doc])* plain $name<$($param),*>: $program { $($field: $ty),* });

        impl<$($param),*> $name<$($param),*> {
            /// The same operation, with `slice` as the uniform or buffer that the operator's WGSL declares at
            /// `@group(1) @binding(binding)`. A uniform's buffer needs the `UNIFORM` usage; one whose offset
            /// is not a multiple of 256 needs `STORAGE` too. See [`Wgsl`](crate::op::Wgsl) for an example.
            #[must_use]
            pub fn resource<R: crate::Element>(&self, binding: u32, slice: impl Into<Slice<R>>) -> Self {
                let mut operation = self.clone();
                let layout = crate::types::element::Layout { size: size_of::<R>().max(1) as u32, scalar: crate::Scalar::U8 };
                let (kind, slice) = (crate::types::element::WordKind::throughout::<R>(), slice.into().raw);
                operation.compiled.resources.insert(binding, super::runtime::builder::Supplied::Buffer { layout, kind, slice });
                operation
            }

            /// The same for a texture, which the WGSL reads by `textureLoad`. It needs the `TEXTURE_BINDING` usage.
            #[must_use]
            pub fn texture_resource(&self, binding: u32, view: &super::wgpu::TextureView) -> Self {
                let mut operation = self.clone();
                operation.compiled.resources.insert(binding, super::runtime::builder::Supplied::Texture(view.clone()));
                operation
            }
        }
    };
    // One that runs no WGSL of the user's.
    ($(#[$doc:meta])* plain $name:ident<$($param:ident),*>: $program:ty { $($field:ident: $ty:ty),* }) => {
        $(#[$doc])*
        pub struct $name<$($param),*> {
            pub(super) compiled: super::runtime::builder::Compiled<$program>,
            $(pub(super) $field: Option<$ty>,)*
            types: std::marker::PhantomData<fn() -> ($($param,)*)>,
        }

        impl<$($param),*> Clone for $name<$($param),*> {
            fn clone(&self) -> Self {
                Self { compiled: self.compiled.clone(), $($field: self.$field.clone(),)* types: self.types }
            }
        }

        impl<$($param),*> std::fmt::Debug for $name<$($param),*> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let name = &crate::plan::Program::linked(&*self.compiled.program).op.name;
                f.debug_tuple(stringify!($name)).field(name).finish()
            }
        }

        impl<$($param),*> super::runtime::builder::Operation for $name<$($param),*> {}

        impl<$($param),*> super::runtime::builder::sealed::Operation for $name<$($param),*> {
            fn compile(raw: super::runtime::builder::RawBuilder) -> crate::Result<Self> {
                Ok(Self { compiled: raw.compile()?, $($field: None,)* types: std::marker::PhantomData })
            }
        }
    };
}
pub(crate) use operation;
