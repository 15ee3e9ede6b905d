//! Joins shader files behind a generated prelude of constants.

use super::{F64, Field, Geometry, Linked, Resource, Style, Target, link, text};
use crate::element::Layout;
use crate::{Error, Result, Scalar};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

/// A binding of a shader. The library's are in group 0 and an operator's own in group 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Slot {
    /// One of up to two zipped ranges.
    Words(usize),
    Vectors(usize),
    Scratch,
    Output,
    Offsets,
    Texture {
        scalar: Scalar,
        multisampled: bool,
    },
    Resource(Resource),
}

impl Slot {
    /// Group and binding, as the shader files number them. Binding 0 of group 0 is the parameters.
    pub fn place(self) -> (u32, u32) {
        match self {
            Self::Words(range) => (0, 1 + 2 * range as u32),
            Self::Vectors(range) => (0, 2 + 2 * range as u32),
            Self::Scratch => (0, 5),
            Self::Output => (0, 6),
            Self::Offsets => (0, 7),
            Self::Texture { .. } => (0, 8),
            Self::Resource(resource) => (1, resource.binding),
        }
    }

    fn is_storage(self) -> bool {
        !matches!(self, Self::Texture { .. } | Self::Resource(Resource { is_uniform: true, .. }))
    }
}

/// A complete shader with the entry point `main`. Two are equal when their text is.
#[derive(Clone, Debug)]
pub(crate) struct Shader(Arc<Assembled>);

#[derive(Debug)]
pub(crate) struct Assembled {
    pub label: String,
    pub text: String,
    pub slots: Vec<Slot>,
    pub geometry: Geometry,
    /// Whether it sets the scratch buffer's last word if the driver cuts its loops short.
    pub watches_loops: bool,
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

/// Where elements come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum SourceKind {
    #[default]
    Buffers,
    Texture {
        multisampled: bool,
    },
}

/// What all the shaders of one operation have in common.
#[derive(Clone, Debug)]
pub(crate) struct Parts {
    pub target: Target,
    pub op: Arc<Linked>,
    pub inputs: Vec<Layout>,
    pub source: SourceKind,
}

impl Parts {
    /// The fewest elements that fill whole vectors in every input, if the source has vectors.
    pub fn chunk(&self) -> Option<u32> {
        let chunks = self.inputs.iter().map(|layout| 16 >> layout.size.trailing_zeros().min(4));
        // The loop budget allows for no loop over a chunk's vectors.
        let longest = self.target.tuning().longest_unrolled;
        let is_unrolled = |&chunk: &u32| self.inputs.iter().all(|layout| chunk * layout.size / 16 <= longest);
        chunks.max().filter(|_| self.source == SourceKind::Buffers).filter(is_unrolled)
    }

    /// A shader that holds the operator, and as yet no kernel.
    pub(super) fn assembly(&self, geometry: Geometry) -> Assembly<'_> {
        let mut assembly = Assembly::new(&self.target, geometry);
        assembly.op = Some(&self.op);
        assembly.slots.extend(self.op.resources.iter().copied().map(Slot::Resource));
        let chunk = geometry.chunk.unwrap_or(1);
        let gap = if geometry.style == Style::OrderFree { chunk * geometry.workgroup } else { chunk };
        assembly
            .numbers([("ACC_WORDS", self.op.acc_words), ("OUT_WORDS", self.op.out_words)])
            .numbers([("TILE", geometry.tile()), ("RUN", geometry.run()), ("LEAVES", geometry.leaves)])
            .numbers([("LEAF", geometry.leaf), ("LEAF_CHUNKS", geometry.leaf / chunk), ("CHUNK", chunk), ("GAP", gap)])
            .numbers([("RADIX", self.radix())])
            .flag("EXACT", self.op.exact)
            .flag("VECTORS", geometry.chunk.is_some())
            .add(wgsl!("lib/accumulator"));
        assembly
    }
}

/// A shader under construction. Adding a piece twice adds it once.
pub(super) struct Assembly<'a> {
    pub target: &'a Target,
    pub geometry: Geometry,
    pub op: Option<&'a Linked>,
    constants: String,
    pieces: Vec<String>,
    slots: Vec<Slot>,
}

impl<'a> Assembly<'a> {
    pub fn new(target: &'a Target, geometry: Geometry) -> Self {
        let (constants, pieces, slots) = Default::default();
        let mut assembly = Self { target, geometry, op: None, constants, pieces, slots };
        assembly.numbers([("WORKGROUP", geometry.workgroup)]).add(wgsl!("lib/base"));
        assembly
    }

    pub fn numbers<const N: usize>(&mut self, values: [(&str, u32); N]) -> &mut Self {
        self.constants.extend(values.map(|(name, value)| format!("const WR_{name} = {value}u;\n")));
        self
    }

    pub fn flag(&mut self, name: &str, value: bool) -> &mut Self {
        self.constants += &format!("const WR_{name} = {value};\n");
        self
    }

    pub fn add(&mut self, piece: &str) -> &mut Self {
        if !self.pieces.iter().any(|known| known == piece) {
            self.pieces.push(piece.to_owned());
        }
        self
    }

    /// Adds a piece that declares a binding.
    pub fn bind(&mut self, slot: Slot, piece: &str) -> &mut Self {
        self.uses(slot).add(piece)
    }

    pub fn uses(&mut self, slot: Slot) -> &mut Self {
        if !self.slots.contains(&slot) {
            self.slots.push(slot);
        }
        self
    }

    /// Adds a copy of `pieces` with their own constants, and all their names behind `prefix`.
    pub fn instance(&mut self, prefix: &str, numbers: &[(&str, u32)], pieces: &[&str]) -> &mut Self {
        let constants: String = numbers.iter().map(|(name, value)| format!("\nconst {name} = {value}u;")).collect();
        self.add(&text::prefix_names(&(constants + "\n" + &pieces.concat()), prefix))
    }

    /// The directives that must open the module, and everything else.
    pub fn text(&self, subgroups: bool) -> (String, String) {
        let f64 = if self.op.is_some_and(|op| op.uses_f64) { self.target.f64 } else { F64::Absent };
        let mut directives: String =
            self.op.iter().flat_map(|op| &op.directives).map(|line| format!("{line}\n")).collect();
        if f64 == F64::Enabled {
            directives += "enable wgpu_f64;\n";
        }
        if subgroups && self.target.is_browser {
            directives += "enable subgroups;\n";
        }
        let kernel =
            text::unroll(&(self.constants.clone() + &self.pieces.concat()), self.target.tuning().longest_unrolled);
        let op = self.op.map_or(String::new(), |op| format!("\n// ---- the operator\n{}", op.text));
        (directives, text::write_out_aliases(&(kernel + &link::helpers(f64) + &op)))
    }

    /// Adds the entry point. `shuffles` says whether the kernel would use subgroups.
    pub fn finish(&mut self, kernel: &str, shuffles: bool) -> Result<Shader> {
        let subgroups = shuffles && self.target.subgroups;
        let switches = self.target.switches;
        let watches_loops = self.target.is_software && self.op.is_some_and(|op| op.has_loops);
        self.add(Field::WGSL).add(if watches_loops { wgsl!("util/loop_watch") } else { "\nfn wr_watch_loops() {}\n" });
        match switches.emulated_lanes {
            _ if !subgroups => self.add(wgsl!("workgroup/no_shuffle")).add(wgsl!("entry/plain")),
            None if self.target.guesses_subgroup_id => {
                self.flag("SCRAMBLED_LANES", switches.scrambled_lanes).add(wgsl!("workgroup/lanes"));
                self.add(wgsl!("workgroup/native_shuffle")).add(wgsl!("entry/subgroups_checked"))
            }
            None => {
                self.add(wgsl!("workgroup/lanes")).add(wgsl!("workgroup/native_shuffle")).add(wgsl!("entry/subgroups"))
            }
            Some(lanes) => {
                self.numbers([("EMULATED_LANES", lanes)]).flag("SCRAMBLED_LANES", switches.scrambled_lanes);
                self.add(wgsl!("workgroup/lanes")).add(wgsl!("entry/emulated"))
            }
        };
        let label = self.op.map_or(kernel.to_owned(), |op| format!("{kernel} of {}", op.name));
        let needed = self.slots.iter().filter(|slot| slot.is_storage()).count() as u32;
        if needed > self.target.limits.storage_buffers {
            return Err(Error::Unsupported(format!(
                "{label} needs {needed} storage buffers and the device allows {}; request a higher \
                 `max_storage_buffers_per_shader_stage`",
                self.target.limits.storage_buffers
            )));
        }
        let (directives, body) = self.text(subgroups && switches.emulated_lanes.is_none());
        let text = directives + &body;
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        let (slots, geometry, hash) = (self.slots.clone(), self.geometry, hasher.finish());
        Ok(Shader(Arc::new(Assembled { label, text, slots, geometry, watches_loops, hash })))
    }
}
