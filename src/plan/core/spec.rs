//! An operator over some source, with the types erased.

use crate::config::platform::Platform;
use crate::config::table::LARGEST_ACCUMULATOR;
use crate::op::{Operator, Role, RustType, Wgsl, predicates};
use crate::state::Types;
use crate::types::Layout;
use crate::wgsl::{LinkedOp, LinkedSpec, SourceKind, fxc};
use crate::{Element, Error, Item, Result, Scalar};
use std::sync::Arc;

/// The calls of an operator that even the shortest run meets: a workgroup's rounds of combines, or a pyramid's.
const LEAST_CALLS: u64 = 80;
/// Those of a key function: for a vector of bytes.
const LEAST_KEYS: u64 = 16;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Spec {
    pub wgsl: Wgsl,
    pub inputs: Vec<Layout>,
    pub output: Layout,
    pub role: Role,
    pub source: SourceKind,
    /// What a stream's states record.
    pub types: Types,
    /// The function that gives each element its bin.
    pub key: Option<Wgsl>,
}

impl Spec {
    /// An operator over buffers.
    pub fn of<T: Item, O: Operator<T>>(op: &O) -> Result<Self> {
        Ok(Self {
            wgsl: op.wgsl(),
            inputs: T::layouts()?,
            output: Layout::of::<O::Output>()?,
            role: Role::Operator { input: RustType::of::<T>(), output: RustType::of::<O::Output>() },
            source: SourceKind::Buffers,
            types: Types::of::<T, O::Output>(),
            key: None,
        })
    }

    /// What a select by the predicate `keep` counts with.
    pub fn selecting<T: Item>(keep: Wgsl) -> Result<Self> {
        Ok(Self::counting(predicates::counting(keep, RustType::of::<T>()), T::layouts()?))
    }

    /// Counts elements in 32 bits. It also stands in where elements are only read.
    pub fn tallying<T: Item>() -> Result<Self> {
        T::layouts().map(Self::tallying_of)
    }

    /// The same, with the function `key` from `T` to `K` beside it.
    pub fn keying<T: Item, K: Item>(key: Wgsl) -> Result<Self> {
        let (spec, name) = (Self::tallying::<T>()?, key.name.clone());
        Ok(Self { wgsl: Wgsl { name, ..spec.wgsl.with_key(key, RustType::of::<T>(), RustType::of::<K>()) }, ..spec })
    }

    /// The same with the function `map`, whose results are the output.
    pub fn mapping<T: Item, O: Element>(map: Wgsl) -> Result<Self> {
        let (spec, name) = (Self::tallying::<T>()?, map.name.clone());
        let role = Role::Function { entry: "map", input: RustType::of::<T>(), output: RustType::of::<O>() };
        Ok(Self { wgsl: Wgsl { name, ..spec.wgsl.beside(map, role) }, output: Layout::of::<O>()?, ..spec })
    }

    pub fn tallying_of(inputs: Vec<Layout>) -> Self {
        Self::counting(predicates::tally(inputs.iter().map(|layout| layout.words()).sum()), inputs)
    }

    /// `wgsl` is from `predicates::counting`.
    pub fn counting(wgsl: Wgsl, inputs: Vec<Layout>) -> Self {
        let role = Role::Operator { input: None, output: None };
        Self {
            wgsl,
            inputs,
            output: Layout::WORD,
            role,
            source: SourceKind::Buffers,
            types: Types::default(),
            key: None,
        }
    }

    pub fn link(&self, platform: &Platform) -> Result<LinkedSpec> {
        platform.check()?;
        let name = &self.wgsl.name;
        if self.output.is_narrow() && !self.output.scalar.is_float() {
            return Err(Error::Invalid(format!("the result of `{name}` has integers under 4 bytes; use u32 or i32")));
        }
        let is_texel =
            |layout: &Layout| layout.size <= 16 && matches!(layout.scalar, Scalar::F32 | Scalar::U32 | Scalar::I32);
        if self.source != SourceKind::Buffers && !matches!(&self.inputs[..], [layout] if is_texel(layout)) {
            return Err(Error::Invalid(
                "a texture's element is one to four of f32, u32 or i32; use such a type".into(),
            ));
        }
        let op = LinkedOp::new(&self.wgsl, &self.role, platform.f64)?;
        if !platform.has_f16 && op.directives.iter().any(|directive| directive.contains("f16")) {
            return Err(Error::Unsupported(format!(
                "`{name}` enables f16, which this device lacks; request SHADER_F16, or take each two as a u32 and call \
                 `unpack2x16float`"
            )));
        }
        if platform.may_use_fxc && op.subtracts_long_sum {
            return Err(fxc::refusal(&format!("`{name}`")));
        }
        if op.acc_bytes > LARGEST_ACCUMULATOR {
            return Err(Error::Unsupported(format!(
                "the accumulator of `{name}` is {} bytes; keep it within {LARGEST_ACCUMULATOR}, or make an array's \
                 components an axis",
                op.acc_bytes
            )));
        }
        let least_steps =
            LEAST_CALLS * u64::from(op.steps) + 2 * u64::from(op.finish_steps) + LEAST_KEYS * u64::from(op.key_steps);
        if platform.cuts_loops && least_steps > platform.loop_budget() {
            return Err(Error::Unsupported(format!(
                "`{name}` may loop {} times a call, and this driver cuts long loops short; write the loops out, \
                 or declare their true length with `Wgsl::loop_steps`",
                op.steps.max(op.finish_steps).max(op.key_steps)
            )));
        }
        let Self { output, source, .. } = *self;
        Ok(LinkedSpec { platform: platform.clone(), op: Arc::new(op), inputs: self.inputs.clone(), output, source })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::op::{Map, Sum};
    use crate::wgsl::joinable;

    /// Each verdict is that of FXC's own output, which has lost its barriers or kept them.
    #[test]
    fn code_that_makes_fxc_drop_barriers_is_refused_there_alone() {
        let terms = |count: u32, form: &str| (1..=count).map(|i| form.replace('#', &format!("(x >> {i}u)"))).collect();
        let [seven, eight, steps, debits, floats, linked]: [String; 6] = [
            terms(7, " + #"),
            terms(8, " + #"),
            terms(8, "s += #;"),
            terms(12, "s -= #;"),
            terms(12, " + f32(#)"),
            terms(4, "v.x += #; v.y += #; v.z += #;"),
        ];
        for (body, is_refused) in [
            (format!("return x * x - (x{seven});"), false),
            (format!("return x * x - (x{eight});"), true),
            (format!("return (x{eight}) - x * x;"), false),
            (format!("return u32(-i32(x{eight}));"), true),
            (format!("return less(x * x, x{eight});"), true),
            (format!("var s = x; {steps} return x * x - s;"), true),
            (format!("var s = x; {debits} return s;"), false),
            (format!("var v = vec3(x); {linked} return x * x - v.z;"), false),
            (format!("return u32(1e11 - (f32(x){floats}));"), false),
        ] {
            let source =
                format!("fn less(a: u32, b: u32) -> u32 {{ return a - b; }} fn map(x: u32) -> u32 {{ {body} }}");
            let spec = Spec::of::<u32, _>(&Map::<u32, _>::new(Wgsl::new("own", source.clone()), Sum)).unwrap();
            let error = spec.link(&Platform { may_use_fxc: true, ..Platform::typical() }).err();
            assert_eq!(error.map(|error| error.to_string().contains("FXC drop")), is_refused.then_some(true), "{body}");
            assert!(spec.link(&Platform::typical()).is_ok(), "{body}");

            let shader = format!(
                "{source} @group(0) @binding(0) var<storage, read_write> data: array<u32>;
                @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {{
                    data[i] = sum_all_reduce(map(data[i]), i, 1u, 64u, data[64]);
                }}"
            );
            let join = |may_use_fxc| {
                let linked = Spec::of::<u32, _>(&Sum)?.link(&Platform { may_use_fxc, ..Platform::typical() })?;
                joinable::source(&linked, Layout::WORD, "sum", 64, &shader)
            };
            let error = join(true).err().map(|error| error.to_string().contains("FXC drop"));
            assert_eq!((error, join(false).err()), (is_refused.then_some(true), None), "{body}");
        }
    }
}
