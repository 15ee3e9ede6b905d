//! Makes a complete shader of a kernel, its overrides and an operator.

use super::interface::Resource;
use super::link::helpers;
use super::modules::{Entry, Resolved};
use super::params::Family;
use super::{Geometry, LinkedOp, clearing, text};
use crate::config::platform::{F64, Platform};
use crate::op::{Constant, KEY_PART, Overrides};
use crate::types::Layout;
use crate::{Error, Result, Scalar};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

const OPERATOR_HEADING: &str = "\n// ---- the operator\n";

/// The library's are in group 0 and an operator's own in group 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Binding {
    /// One of up to two zipped ranges, or the [`SIDE`](Self::SIDE) range.
    Words(usize),
    Vectors(usize),
    Scratch,
    Output,
    SecondOutput,
    Table,
    Texture {
        scalar: Scalar,
        multisampled: bool,
    },
    Resource(Resource),
}

impl Binding {
    /// The range of keys or weights beside the input.
    pub const SIDE: usize = 2;

    const BUFFERS: [Self; 10] = [
        Self::Words(0),
        Self::Vectors(0),
        Self::Words(1),
        Self::Vectors(1),
        Self::Scratch,
        Self::Output,
        Self::Table,
        Self::Words(Self::SIDE),
        Self::Vectors(Self::SIDE),
        Self::SecondOutput,
    ];

    /// Group and number, as the modules declare them. Binding 0 of group 0 is the parameters.
    pub fn place(self) -> (u32, u32) {
        match self {
            Self::Words(Self::SIDE) => (0, 9),
            Self::Vectors(Self::SIDE) => (0, 10),
            Self::SecondOutput => (0, 11),
            Self::Words(range) => (0, 1 + 2 * range as u32),
            Self::Vectors(range) => (0, 2 + 2 * range as u32),
            Self::Scratch => (0, 5),
            Self::Output => (0, 6),
            Self::Table => (0, 7),
            Self::Texture { .. } => (0, 8),
            Self::Resource(resource) => (1, resource.binding),
        }
    }

    pub fn is_output(self) -> bool {
        matches!(self, Self::Output | Self::SecondOutput)
    }

    fn is_storage(self) -> bool {
        !matches!(
            self,
            Self::Texture { .. }
                | Self::Resource(Resource { is_uniform: true, .. } | Resource { texture: Some(_), .. })
        )
    }
}

/// A complete shader with the entry point `main`. Two are equal when their text is.
#[derive(Clone, Debug)]
pub(crate) struct Shader(Arc<Assembled>);

#[derive(Debug)]
pub(crate) struct Assembled {
    pub label: String,
    pub text: String,
    pub bindings: Vec<Binding>,
    pub geometry: Geometry,
    pub family: &'static Family,
    /// The parameters that each dispatch of it must set.
    pub required: Vec<&'static str>,
    /// Whether it may raise an [`alarm`](super::alarm).
    pub has_alarms: bool,
    hash: u64,
}

impl std::ops::Deref for Shader {
    type Target = Assembled;

    fn deref(&self) -> &Assembled {
        &self.0
    }
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.text == other.text
    }
}

impl Eq for Shader {}

impl Hash for Shader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

/// A shader under construction.
pub(crate) struct Assembly<'a> {
    platform: &'a Platform,
    geometry: Geometry,
    op: Option<&'a LinkedOp>,
    overrides: Overrides,
    subgroups: bool,
    pub texture: Option<Binding>,
}

impl<'a> Assembly<'a> {
    pub fn new(platform: &'a Platform, geometry: Geometry, op: Option<&'a LinkedOp>) -> Self {
        let overrides = Overrides::default().with("WORKGROUP", geometry.workgroup);
        Self { platform, geometry, op, overrides, subgroups: false, texture: None }
    }

    #[must_use]
    pub fn with(self, name: &str, value: impl Constant) -> Self {
        Self { overrides: self.overrides.with(name, value), ..self }
    }

    /// Describes the elements of the copy of `shaders/source/range.wgsl` called `name`.
    #[must_use]
    pub fn with_range(self, name: &str, range: usize, layout: Layout) -> Self {
        let (own, scalar) = (|what: &str| format!("{name}.{what}"), layout.scalar);
        self.with(&own("BINDING"), Binding::Words(range).place().1)
            .with(&own("SIZE"), layout.size)
            .with(&own("SCALAR_BYTES"), layout.alignment())
            .with(&own("IS_SIGNED"), matches!(scalar, Scalar::I8 | Scalar::I16 | Scalar::I32))
            .with(&own("IS_F32"), scalar == Scalar::F32)
            .with(&own("IS_F16"), scalar == Scalar::F16)
            .with(&own("IS_BF16"), scalar == Scalar::Bf16)
            .with(&own("IS_BOOL"), scalar == Scalar::Bool)
    }

    /// Lets the kernel use subgroups, if the device has them.
    #[must_use]
    pub fn shuffling(self, shuffles: bool) -> Self {
        Self { subgroups: shuffles && self.platform.subgroups, ..self }
    }

    fn watches_loops(&self) -> bool {
        self.platform.cuts_loops && self.op.is_some_and(|op| op.has_loops)
    }

    fn watches_totals(&self) -> bool {
        self.op.is_some_and(|op| op.watches_totals)
    }

    fn has_alarms(&self) -> bool {
        self.watches_loops() || self.watches_totals()
    }

    /// The directives that must open the module, and everything else.
    pub fn text(&self, entry: Entry) -> Result<(String, Resolved)> {
        let (platform, switches) = (self.platform, self.platform.switches);
        let emulated_lanes = switches.emulated_lanes.filter(|_| self.subgroups);
        let overrides = (self.overrides.clone())
            .with("SUBGROUPS", self.subgroups)
            .with("GUESSES_SUBGROUP_ID", platform.guesses_subgroup_id)
            .with("EMULATED_LANES", emulated_lanes.unwrap_or(0))
            .with("SCRAMBLED_LANES", switches.scrambled_lanes)
            .with("SPOILED_SHUFFLES", switches.spoiled_shuffles)
            .with("CACHES_ATOMIC_LOADS", platform.caches_atomic_loads)
            .with("PATIENCE", platform.tuning().patience)
            .with("SABOTAGE", switches.withhold != 0 || switches.poison != 0)
            .with("CLEARS_WORKGROUP", platform.clears_workgroup_memory)
            .with("WATCHES_LOOPS", self.watches_loops())
            .with("WATCHES_TOTALS", self.watches_totals());
        // Many invocations may raise an alarm at once.
        let overrides = if self.has_alarms() { overrides.with("ATOMIC_SCRATCH", true) } else { overrides };
        let key = ("key_function", format!("wr_op_{KEY_PART}_"));
        let supplied =
            [("helpers", String::new()), ("operator", "wr_op_".into()), ("clearing", clearing::PREFIX.into()), key];
        let outside = &[entry.outside, &supplied].concat();
        let longest_unrolled = platform.tuning().longest_unrolled;
        let mut resolved = Entry { overrides, outside, longest_unrolled, ..entry }.resolve()?;

        let f64 = if self.op.is_some_and(|op| op.uses_f64) { platform.f64 } else { F64::Absent };
        resolved.text += helpers(f64 != F64::Absent)?;
        resolved.text.extend(self.op.into_iter().flat_map(|op| [OPERATOR_HEADING, &op.text]));
        let mut directives: String =
            self.op.iter().flat_map(|op| &op.directives).map(|line| format!("{line}\n")).collect();
        if f64 == F64::Enabled {
            directives += "enable wgpu_f64;\n";
        }
        if self.subgroups && emulated_lanes.is_none() && platform.is_browser {
            directives += "enable subgroups;\n";
        }
        Ok((directives, resolved))
    }

    /// `kernel` is the path of a function, such as `kernels::reduce::multi_pass`.
    pub fn finish(self, kernel: &str, label: &str) -> Result<Shader> {
        let (module, work) = kernel.rsplit_once("::").unwrap_or_default();
        let (directives, mut resolved) =
            self.text(Entry { module, work, roots: &[("main", "main")], ..Entry::default() })?;
        if self.platform.clears_workgroup_memory {
            // The operator has no workgroup memory, whatever its comments say.
            let own = resolved.text.split(OPERATOR_HEADING).next().unwrap_or_default();
            resolved.text += &clearing::function(own, self.geometry.workgroup);
        }
        let label = self.op.map_or(label.to_owned(), |op| format!("{label} of {}", op.name));
        let family = Family::named(resolved.family)
            .ok_or_else(|| Error::Wgsl { name: module.into(), message: "it has no `Params`".into() })?;
        let own = Binding::BUFFERS.into_iter().chain(self.texture);
        let mut bindings: Vec<_> = own.filter(|binding| resolved.bindings.contains(&binding.place().1)).collect();
        bindings.extend(self.op.iter().flat_map(|op| &op.resources).copied().map(Binding::Resource));
        let needed = bindings.iter().filter(|binding| binding.is_storage()).count() as u32;
        if needed > self.platform.limits.storage_buffers {
            return Err(Error::Unsupported(format!(
                "{label} needs {needed} storage buffers and the device allows {}; request a higher \
                 `max_storage_buffers_per_shader_stage`",
                self.platform.limits.storage_buffers
            )));
        }
        let text = directives + &text::write_out_aliases(&resolved.text);
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        let (geometry, has_alarms, hash) = (self.geometry, self.has_alarms(), hasher.finish());
        let required = family.required_by(&text);
        Ok(Shader(Arc::new(Assembled { label, text, bindings, geometry, family, required, has_alarms, hash })))
    }
}
