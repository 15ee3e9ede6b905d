//! Turns each request into dispatches, as plain data. Nothing here needs a device.

pub(crate) mod axis;
mod batch;
pub(crate) mod carry;
mod count;
mod dispatch;
pub(crate) mod lines;
mod planner;
mod program;
pub(crate) mod reduce;
mod ring;
pub(crate) mod runs;
pub(crate) mod scan;
pub(crate) mod segments;
pub(crate) mod select;
mod source;
pub(crate) mod state;
mod steps;
pub(crate) mod stream;
mod view;

pub(crate) use count::Count;
pub(crate) use dispatch::Dispatch;
pub(crate) use planner::Planner;
pub(crate) use program::{Choices, Program};
pub(crate) use source::{Source, Texels};
pub(crate) use state::Types;
pub(crate) use steps::{Groups, Steps};
pub(crate) use view::{Access, BufferId, Range, View};

use crate::element::Layout;
use crate::op::{Operator, Role, Wgsl};
use crate::shader::tuning::LOOP_BUDGET;
use crate::shader::{Linked, Parts, SourceKind, Target, predicates};
use crate::{Error, Item, Result, Scalar};
use std::sync::Arc;

/// The widest accumulator, in bytes. Workgroup memory still holds 16 of them.
const LARGEST_ACCUMULATOR: u32 = 960;

/// An operator over some source, with the types erased.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Spec {
    pub wgsl: Wgsl,
    pub inputs: Vec<Layout>,
    pub output: Layout,
    pub source: SourceKind,
    /// What a stream's states record.
    pub types: Types,
}

impl Spec {
    /// An operator over buffers.
    pub fn of<T: Item, O: Operator<T>>(op: &O) -> Result<Self> {
        Ok(Self {
            wgsl: op.wgsl(),
            inputs: T::layouts()?,
            output: Layout::of::<O::Output>()?,
            source: SourceKind::Buffers,
            types: Types::of::<T, O::Output>(),
        })
    }

    /// What a select by the predicate `keep` counts with.
    pub fn selecting<T: Item>(keep: Wgsl) -> Result<Self> {
        let inputs = T::layouts()?;
        let wgsl = predicates::counting(keep, inputs.iter().map(|layout| layout.words()).sum());
        Ok(Self { wgsl, inputs, output: Layout::WORD, source: SourceKind::Buffers, types: Types::of::<T, u32>() })
    }

    pub fn in_words(&self) -> u32 {
        self.inputs.iter().map(|layout| layout.words()).sum()
    }

    pub fn link(&self, target: &Target) -> Result<Parts> {
        target.check()?;
        let name = &self.wgsl.name;
        if self.output.is_narrow() {
            return Err(Error::Invalid(format!(
                "the result of `{name}` has scalars under 4 bytes; use u32, i32 or f32"
            )));
        }
        let is_texel =
            |layout: &Layout| layout.size <= 16 && matches!(layout.scalar, Scalar::F32 | Scalar::U32 | Scalar::I32);
        if self.source != SourceKind::Buffers && !matches!(&self.inputs[..], [layout] if is_texel(layout)) {
            return Err(Error::Invalid(
                "a texture's element is one to four of f32, u32 or i32; use such a type".into(),
            ));
        }
        let role = Role::Operator { input: Some(self.in_words()), output: Some(self.output.words()) };
        let op = Linked::new(&self.wgsl, role, target.f64)?;
        // What fitted before a built-in's accumulator grew, by up to 8 bytes with its padding, must still fit.
        let most_bytes = LARGEST_ACCUMULATOR + 8 * op.revisions.len() as u32;
        if op.acc_bytes > most_bytes {
            return Err(Error::Unsupported(format!(
                "the accumulator of `{name}` is {} bytes; keep it within {most_bytes}",
                op.acc_bytes
            )));
        }
        // The shortest run still meets a workgroup's rounds of combines, or a pyramid's.
        let least_steps = 80 * u64::from(op.steps) + 2 * u64::from(op.finish_steps);
        if target.is_software && least_steps > LOOP_BUDGET {
            return Err(Error::Unsupported(format!(
                "`{name}` may loop {} times a call, and software adapters cut long loops short; write the loops out, \
                 or declare their true length with `Wgsl::loop_steps`",
                op.steps.max(op.finish_steps)
            )));
        }
        Ok(Parts { target: target.clone(), op: Arc::new(op), inputs: self.inputs.clone(), source: self.source })
    }
}

/// The largest power of two that is at most `n`, and at least 1.
pub(crate) fn power_of_two_floor(n: u64) -> u64 {
    1 << n.max(1).ilog2()
}

/// `(first, count)` for each piece of `0..total`, all but the last `size` long.
pub(crate) fn pieces(total: u64, size: u64) -> impl Iterator<Item = (u64, u64)> {
    (0..total.div_ceil(size)).map(move |piece| (piece * size, size.min(total - piece * size)))
}
