//! The kernels that fill bins.

use crate::Result;
use crate::types::Layout;
use crate::wgsl::{Assembly, Binding, Geometry, LinkedSpec, Reads, Shader};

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

impl LinkedSpec {
    /// The words of workgroup memory that bins may take: within what every device has, and what this one grants.
    pub fn local_bin_words(&self) -> Vec<u32> {
        let limits = &self.platform.limits;
        let mut sizes = vec![limits.workgroup_bytes, limits.granted_workgroup_bytes];
        sizes.dedup();
        sizes.into_iter().map(|bytes| bytes / 4 - BIN_SPARE_WORDS).collect()
    }

    /// The loop iterations of one merge into a bin, where it seeks the words that change.
    pub fn merge_steps(&self) -> u32 {
        let seeks = !self.platform.tuning().striped && SOUGHT_WORDS.contains(&self.op.acc_words);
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

    /// Merges elements into their bins, through so many words of workgroup memory.
    pub fn merge_bins(&self, keying: Keying, local_words: u32) -> Result<Shader> {
        let size = match local_words {
            0 => "many",
            words if words < self.platform.limits.workgroup_bytes / 4 => "few",
            _ => "more",
        };
        self.merging(keying, local_words)?.finish("kernels::bins::merge_bins", &format!("{size} bins"))
    }

    pub fn lone_bins(&self, keying: Keying, local_words: u32) -> Result<Shader> {
        self.merging(keying, local_words)?.finish("kernels::bins::lone_bins", "lone bins")
    }

    fn merging(&self, keying: Keying, local_words: u32) -> Result<Assembly<'_>> {
        let all = Self { inputs: self.inputs.iter().copied().chain(keying.side()).collect(), ..self.clone() };
        let is_short = |packet: &u32| packet * keying.channels() * self.op.acc_words <= MERGED_WORDS;
        let packet = all.packet().filter(is_short).filter(|_| self.op.steps == 0 && all.can_bind_vectors(2));
        Ok((self.keyed(keying, Geometry { packet, ..self.platform.plain_geometry() }))
            .with("LOCAL_WORDS", local_words)
            .with("STRIPED", self.platform.tuning().striped)
            .with("MERGES", true)
            .with("SEEKS", self.merge_steps() > 0)
            .with("ATOMICS", self.atomics()?))
    }

    /// Writes each element's bin, for a sort.
    pub fn write_bins(&self, keying: Keying) -> Result<Shader> {
        self.keyed(keying, self.platform.plain_geometry()).finish("kernels::bins::write_bins", "write bins")
    }

    /// The function `kernel` of `shaders/kernels/bins.wgsl` that takes an invocation a bin.
    pub fn over_bins(&self, kernel: &str, merges: bool) -> Result<Shader> {
        let shader = self.assembly(self.platform.plain_geometry()).with("MERGES", merges);
        let shader = if merges { shader.with("ATOMICS", self.atomics()?) } else { shader };
        shader.finish(&format!("kernels::bins::{kernel}"), kernel)
    }
}
