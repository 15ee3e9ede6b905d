//! Seeded data and lengths. They are made with integers and exact scalings, so every host makes the same.

/// FNV-1a over bytes: the seeds, and the digests that are compared between devices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Digest(pub u64);

impl Digest {
    pub const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);

    #[must_use]
    pub fn with(self, bytes: &[u8]) -> Self {
        Self(bytes.iter().fold(self.0, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)))
    }
}

/// A linear congruential generator, of which only the good upper half is used.
pub(crate) struct Random(u64);

impl Random {
    pub fn named(name: &str) -> Self {
        Self(Digest::EMPTY.with(name.as_bytes()).0)
    }

    pub fn word(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 32) as u32
    }

    pub fn long(&mut self) -> u64 {
        u64::from(self.word()) << 32 | u64::from(self.word())
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.word() as usize % bound
    }

    /// Of either sign and between 2⁻⁸ and 2⁸, so that nearly every regrouping changes a sum's bits.
    pub fn float(&mut self) -> f32 {
        f32::from_bits(self.word() & 0x807f_ffff | (119 + self.word() % 16) << 23)
    }

    pub fn double(&mut self) -> f64 {
        f64::from_bits(self.long() & 0x800f_ffff_ffff_ffff | (1015 + self.long() % 16) << 52)
    }

    /// Within 2⁻⁷ of 1, so that long products stay in range.
    pub fn near_one(&mut self) -> f32 {
        1.0 + (self.word() as i16) as f32 / (1 << 22) as f32
    }

    /// Of either sign, from the subnormals up to where a long sum still stays finite.
    pub fn float_of_any_size(&mut self) -> f32 {
        f32::from_bits(self.word() & 0x8000_0000 | self.below(236 << 23) as u32)
    }

    pub fn awkward_half(&mut self) -> crate::f16 {
        crate::f16::from_bits(awkward_bits(self, 10, 5) as u16)
    }

    pub fn awkward_float(&mut self) -> f32 {
        f32::from_bits(awkward_bits(self, 23, 8) as u32)
    }

    pub fn awkward_double(&mut self) -> f64 {
        f64::from_bits(awkward_bits(self, 52, 11))
    }

    /// Of either sign and any magnitude, so that some differ only in one of their two words.
    pub fn awkward_long(&mut self) -> i64 {
        self.long() as i64 >> self.below(64)
    }

    pub fn many<T>(&mut self, count: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..count).map(|_| make(self)).collect()
    }

    /// The bits of floats with this many fraction and exponent bits. Huge terms cancel and leave tiny and
    /// subnormal ones, and an infinity and a NaN come last.
    pub fn hostile(&mut self, count: usize, fraction: u32, exponent: u32) -> Vec<u64> {
        let (sign, infinity) = (1u64 << (fraction + exponent), ((1u64 << exponent) - 1) << fraction);
        let mut values = Vec::new();
        while values.len() < count {
            let (any, subnormal) = (self.long() % infinity, self.long() % (1 << fraction));
            let (tiny, sign_of_tiny) = (self.long() % (8 << fraction), self.long() & sign);
            values.extend([subnormal, any, sign_of_tiny, any | sign, tiny | sign_of_tiny]);
        }
        values.truncate(count - 2);
        values.extend([infinity | sign, infinity | 1 << (fraction - 1)]);
        values
    }

    /// Offsets from 0 to `len` whose segments are empty, tiny, middling and long by turns.
    pub fn offsets(&mut self, len: usize) -> Vec<u32> {
        let mut offsets = vec![0, 0];
        let mut end = 0;
        while end < len {
            let longest = if offsets.len() % 100 == 50 { len / 3 } else { [2, 9, 70, 300][self.below(4)] };
            end = len.min(end + self.below(longest));
            offsets.push(end as u32);
        }
        offsets
    }
}

/// The bits of any float with this many fraction and exponent bits. Half are those whose order is easily got wrong:
/// zeros, subnormals, the largest, infinities and NaNs, of either sign.
fn awkward_bits(random: &mut Random, fraction: u32, exponent: u32) -> u64 {
    let (sign, infinity) = (1u64 << (fraction + exponent), ((1u64 << exponent) - 1) << fraction);
    let special = [0, 1, (1 << fraction) - 1, infinity - 1, infinity, infinity + 1, infinity | 1 << (fraction - 1)];
    let magnitude = special.get(random.below(2 * special.len())).copied().unwrap_or_else(|| random.long() % infinity);
    magnitude | random.long() & sign
}

/// Where a case begins in its data, and its length.
pub(crate) type Span = (usize, usize);

/// No span begins later than this.
pub(crate) const LAST_START: usize = 3;

/// Spans whose lengths lie around each `step`th power of two below `longest`, since runs, tiles and windows have such
/// sizes. They begin at every alignment.
/// The last two are the longest: one is aligned, and one reaches the data's very end.
pub(crate) fn spans(longest: usize, step: usize) -> Vec<Span> {
    let powers = (2..=(longest - 1).ilog2()).rev().step_by(step).map(|power| 1usize << power);
    let lengths = [0, 1, 2].into_iter().chain(powers.flat_map(|size| [size - 1, size, size + 1]));
    let starts = [0, 0, 1, 0, 2, 0, LAST_START].into_iter().cycle();
    starts.zip(lengths).chain([(0, longest), (LAST_START, longest)]).collect()
}
