//! The kernels and overrides of the shaders that sort, and that fill bins.

use super::assemble::Assembly;
use super::kernels::Reads;
use super::{Binding, Geometry, Parts, Shader, Target};
use crate::Result;
use crate::element::Layout;

/// The bits of a digit, as `shaders/keys/pass.wgsl` has them.
pub(crate) const DIGIT_BITS: u32 = 8;
/// An invocation's keys in a tile of the sort: the largest odd number with which the tile fits workgroup memory.
const SORTED_KEYS: u32 = 13;
/// The workgroup memory that a tile leaves for cursors and sums.
const SORT_SPARE_BYTES: u32 = 2304;
/// Where each invocation has counters for every digit, so many fit the least workgroup memory.
const WALKING_WORKGROUP: u32 = 8;
/// The most words of accumulators for which a packet's merging is written out.
const MERGED_WORDS: u32 = 64;
/// The accumulators whose changed words are worth seeking, with a bit for each.
const SOUGHT_WORDS: std::ops::RangeInclusive<u32> = 6..=32;
/// Workgroup memory that bins leave for single words.
const BIN_SPARE_WORDS: u32 = 16;

/// Where a bin's number comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Keying {
    Beside(Layout),
    Function,
    Edges { channels: u32, weight: Option<Layout> },
}

impl Keying {
    /// The range that is read beside the input.
    pub fn side(self) -> Option<Layout> {
        match self {
            Self::Beside(key) => Some(key),
            Self::Function => None,
            Self::Edges { weight, .. } => weight,
        }
    }

    pub fn channels(self) -> u32 {
        if let Self::Edges { channels, .. } = self { channels } else { 1 }
    }

    pub fn is_weighted(self) -> bool {
        matches!(self, Self::Edges { weight: Some(_), .. })
    }
}

impl Target {
    /// One element an invocation, in a workgroup that needs no memory for accumulators.
    pub fn plain_geometry(&self) -> Geometry {
        let workgroup = self.tuning().workgroup.min(1 << self.limits.invocations.ilog2());
        Geometry { workgroup, ..Geometry::SINGLE }
    }

    /// The function `kernel` of a pass of the sort.
    pub fn sort_pass(&self, kernel: &str) -> Result<Shader> {
        let mut geometry = Geometry { leaves: SORTED_KEYS, ..self.plain_geometry() };
        while 4 * geometry.tile() + SORT_SPARE_BYTES > self.limits.workgroup_bytes {
            geometry.workgroup /= 2;
        }
        let (folder, geometry) = match self.tuning().striped {
            true => ("kernels", geometry),
            false => ("software", Geometry { workgroup: WALKING_WORKGROUP, ..Geometry::SINGLE }),
        };
        Assembly::new(self, geometry, None)
            .with("LEAF", geometry.leaf)
            .with("LEAVES", geometry.leaves)
            .with("WIDE_VECTORS", self.has_wide_vectors())
            .with_range("a", 0, Layout::WORD)
            .with_range("b", 1, Layout::WORD)
            .finish(&format!("{folder}::sort::{kernel}"), &format!("sort {kernel}"))
    }

    /// The function `kernel` of `shaders/kernels/moves.wgsl`.
    pub fn mover(&self, kernel: &str) -> Result<Shader> {
        Assembly::new(self, self.plain_geometry(), None).finish(&format!("kernels::moves::{kernel}"), kernel)
    }

    pub fn copy_view(&self, layout: Layout) -> Result<Shader> {
        (Assembly::new(self, self.plain_geometry(), None).with("IS_NARROW", layout.is_narrow()))
            .finish("kernels::moves::copy_view", if layout.is_narrow() { "copy narrow view" } else { "copy view" })
    }
}

impl Parts {
    pub fn copy_texels(&self) -> Result<Shader> {
        self.reading(Reads::Elements, self.target.plain_geometry()).finish("kernels::moves::copy_texels", "copy texels")
    }

    /// The words of workgroup memory that bins may take.
    pub fn local_bin_words(&self) -> u32 {
        self.target.limits.workgroup_bytes / 4 - BIN_SPARE_WORDS
    }

    /// The loop iterations of one merge into a bin, where it seeks the words that change.
    pub fn merge_steps(&self) -> u32 {
        let seeks = !self.target.tuning().striped && SOUGHT_WORDS.contains(&self.op.acc_words);
        if seeks { self.op.acc_words } else { 0 }
    }

    fn keyed(&self, keying: Keying, geometry: Geometry) -> Assembly<'_> {
        let (element, channels) = (self.inputs[0], keying.channels());
        let shader = (self.reading(Reads::Elements, geometry))
            .with("KEY_BESIDE", matches!(keying, Keying::Beside(_)))
            .with("KEY_FUNCTION", keying == Keying::Function)
            .with("WEIGHTED", keying.is_weighted())
            .with("UNLIFTED", keying.is_weighted())
            .with("CHANNELS", channels)
            .with("CHANNEL_WORDS", element.words() / channels)
            .with("bits.WORDS", element.words() / channels)
            .with("bits.FLOAT", element.scalar.is_float())
            .with("bits.SIGNED", element.scalar.is_signed());
        shader.with_range("side", Binding::SIDE, keying.side().unwrap_or(Layout::WORD))
    }

    /// Merges elements into their bins, through workgroup memory if `is_local`.
    pub fn merge_bins(&self, keying: Keying, is_local: bool) -> Result<Shader> {
        let all = Self { inputs: self.inputs.iter().copied().chain(keying.side()).collect(), ..self.clone() };
        let is_short = |packet: &u32| packet * keying.channels() * self.op.acc_words <= MERGED_WORDS;
        let packet = all.packet().filter(is_short).filter(|_| self.op.steps == 0 && all.can_bind_vectors(2));
        (self.keyed(keying, Geometry { packet, ..self.target.plain_geometry() }))
            .with("LOCAL_WORDS", if is_local { self.local_bin_words() } else { 0 })
            .with("STRIPED", self.target.tuning().striped)
            .with("MERGES", true)
            .with("SEEKS", self.merge_steps() > 0)
            .with("ATOMICS", self.atomics()?)
            .finish("kernels::bins::merge_bins", if is_local { "few bins" } else { "many bins" })
    }

    /// Writes each element's bin, for a sort.
    pub fn write_bins(&self, keying: Keying) -> Result<Shader> {
        self.keyed(keying, self.target.plain_geometry()).finish("kernels::bins::write_bins", "write bins")
    }

    /// The function `kernel` of `shaders/kernels/bins.wgsl` that takes an invocation a bin.
    pub fn over_bins(&self, kernel: &str, merges: bool) -> Result<Shader> {
        let shader = self.assembly(self.target.plain_geometry()).with("MERGES", merges);
        let shader = if merges { shader.with("ATOMICS", self.atomics()?) } else { shader };
        shader.finish(&format!("kernels::bins::{kernel}"), kernel)
    }
}
