//! The overrides that the kernels of all operations share.

use super::{Assembly, Binding, Geometry, LinkedSpec, Shader, SourceKind, Style};
use crate::{Error, Kernel, Result, Scalar};

/// The words of the widest accumulator whose `combine` is written out for each bit of a prefix.
const SHORT_WORDS: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reads {
    Elements,
    /// Elements, through the output's binding.
    InPlace,
    Partials,
}

impl LinkedSpec {
    /// A shader that holds the operator, and is built for `geometry`.
    pub fn assembly(&self, geometry: Geometry) -> Assembly<'_> {
        let (op, style) = (&*self.op, geometry.style);
        let rung =
            Kernel::ALL.iter().filter(|&&kernel| kernel != Kernel::Tuned).position(|&k| style == Style::Ladder(k));
        Assembly::new(&self.platform, geometry, Some(op))
            .with("ACC_WORDS", op.acc_words)
            .with("LONGEST_UNQUEUED", self.platform.tuning().longest_unqueued)
            .with("OUT_WORDS", op.out_words)
            .with("STORES_F16", self.output.scalar == Scalar::F16)
            .with("STORES_BF16", self.output.scalar == Scalar::Bf16)
            .with("EXACT", op.exact)
            .with("LEAF", geometry.leaf)
            .with("LEAVES", geometry.leaves)
            .with("PACKET", geometry.packet.unwrap_or(1))
            .with("VECTORS", geometry.packet.is_some())
            .with("RADIX", self.radix())
            .with("SHORT_COMBINE", op.steps == 0 && op.acc_words <= SHORT_WORDS)
            .with("BY_SHUFFLES", style == Style::Shuffle)
            .with("BY_TEAM", style == Style::Team)
            .with("ORDER_FREE", style == Style::OrderFree)
            .with("RUNG", rung.map_or(0, |index| index as u32 + 1))
            .with("STACK_BY_LEVEL", self.platform.tuning().stack_by_level && op.acc_words == 1 && op.steps == 0)
    }

    /// One that also has a source.
    pub fn reading(&self, reads: Reads, geometry: Geometry) -> Assembly<'_> {
        if reads == Reads::Partials {
            return self.assembly(geometry).with("PARTIALS", true);
        }
        let mut shader = (self.assembly(geometry))
            .with("ZIPPED", self.inputs.len() == 2)
            .with("IN_PLACE", reads == Reads::InPlace)
            .with("SHIFTED", geometry.is_shifted)
            .with("WIDE_VECTORS", self.platform.has_wide_vectors());
        for (range, (name, &layout)) in ["a", "b"].into_iter().zip(&self.inputs).enumerate() {
            shader = shader.with_range(name, range, layout);
        }
        if let SourceKind::Texture { multisampled } = self.source {
            shader.texture = Some(Binding::Texture { scalar: self.inputs[0].scalar, multisampled });
            shader = shader.with("TEXTURE", true).with("MULTISAMPLED", multisampled);
        }
        shader
    }

    /// One that reduces its leaves by the operator's sponge, if that has one.
    pub fn absorbing(&self, reads: Reads, geometry: Geometry) -> Assembly<'_> {
        let absorbs = self.op.absorbs && reads != Reads::Partials;
        self.reading(reads, geometry).with("ABSORBING", absorbs).with("ONE_LOOP", absorbs && !self.is_narrow())
    }

    pub fn atomics(&self) -> Result<String> {
        if self.op.atomics.len() != self.op.acc_words as usize {
            return Err(Error::Refused(format!(
                "the atomic grid cannot run `{}`: WGSL's atomics merge one 32-bit word at a time, which serves only \
                 integer and f32 sums, bitwise operators, and 32-bit min and max; use multi-pass or last-block",
                self.op.name
            )));
        }
        let names: Vec<String> = self.op.atomics.iter().map(|how| format!("{how:?}").to_uppercase()).collect();
        Ok(format!("array({})", names.join(", ")))
    }

    pub fn looking_back<'a>(&self, shader: Assembly<'a>, geometry: Geometry) -> Assembly<'a> {
        (shader.shuffling(self.is_striped()))
            .with("ATOMIC_SCRATCH", true)
            .with("GROUP", geometry.look_back().group)
            .with("LEVELS", geometry.look_back().levels)
            .with("PINNED", self.op.is_pinned)
    }

    /// The conformance check of broadcasts.
    pub fn broadcast_probe(&self) -> Result<Shader> {
        let workgroup = self.workgroup(self.platform.tuning().workgroup, 1);
        self.reading(Reads::Elements, Geometry { workgroup, ..Geometry::SINGLE })
            .with("ATOMIC_SCRATCH", true)
            .finish("verify::broadcast::probe", "broadcast probe")
    }
}
