//! A stream's partial state, and the format in which it is stored.

use crate::{Error, Result};
use std::ops::Range;

const MAGIC: &[u8; 4] = b"WRST";
const VERSION: u32 = 1;

/// The partial result of a stream: its range of indices, and the accumulators of the aligned blocks that
/// cover it. Merged with the states of the other ranges, it gives the bits of a single run.
///
/// It is plain data, and belongs to no device. Every later release reads what [`to_bytes`](Self::to_bytes)
/// writes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StreamState {
    pub(crate) operator: String,
    pub(crate) is_order_free: bool,
    pub(crate) acc_words: u32,
    pub(crate) range: Range<u64>,
    pub(crate) count: u64,
    pub(crate) words: Vec<u32>,
}

/// The largest aligned power-of-two block that begins at `first` and is at most `most` long.
pub(crate) fn aligned_block(first: u64, most: u64) -> u64 {
    1 << first.trailing_zeros().min(most.ilog2())
}

impl StreamState {
    /// The indices that it covers. After merging ranges with gaps between them, those that it spans.
    pub fn range(&self) -> Range<u64> {
        self.range.clone()
    }

    /// How many elements it holds.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The lengths of its blocks, in order. An order-free operator needs only one.
    pub(crate) fn blocks(&self) -> Vec<u64> {
        if self.is_order_free {
            return (self.count > 0).then_some(self.count).into_iter().collect();
        }
        let mut first = self.range.start;
        std::iter::from_fn(|| {
            let length = (first < self.range.end).then(|| aligned_block(first, self.range.end - first))?;
            first += length;
            Some(length)
        })
        .collect()
    }

    /// The state in its stored format, which `docs/shapes.md` describes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        let header = [VERSION, self.is_order_free.into(), self.acc_words, self.operator.len() as u32];
        bytes.extend(header.into_iter().flat_map(u32::to_le_bytes));
        bytes.extend([self.range.start, self.range.end, self.count].into_iter().flat_map(u64::to_le_bytes));
        bytes.extend(self.operator.bytes());
        bytes.extend(self.words.iter().flat_map(|word| word.to_le_bytes()));
        bytes.extend(checksum(&bytes).to_le_bytes());
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let Some((version, _)) = bytes.strip_prefix(MAGIC).and_then(|rest| rest.split_first_chunk()) else {
            return Err(Error::Invalid(
                "these bytes are no stream state; pass what `StreamState::to_bytes` gave".into(),
            ));
        };
        match u32::from_le_bytes(*version) {
            VERSION => Self::parse(bytes).ok_or_else(|| {
                Error::Invalid(
                    "this stream state is cut short or damaged; fetch it again, or reduce its range anew".into(),
                )
            }),
            version => Err(Error::Invalid(format!(
                "this stream state has format version {version} and this release reads up to {VERSION}; upgrade wgpu-reduce"
            ))),
        }
    }

    fn parse(bytes: &[u8]) -> Option<Self> {
        let (body, sum) = bytes.split_last_chunk()?;
        let word = |at: usize| Some(u32::from_le_bytes(*body.get(at..)?.first_chunk()?));
        let long = |at: usize| Some(u64::from_le_bytes(*body.get(at..)?.first_chunk()?));
        let (name, words) = body.get(44..)?.split_at_checked(word(16)? as usize)?;
        let state = Self {
            operator: String::from_utf8(name.to_vec()).ok()?,
            is_order_free: word(8)? == 1,
            acc_words: word(12)?,
            range: long(20)?..long(28)?,
            count: long(36)?,
            words: words
                .chunks(4)
                .map(|word| Some(u32::from_le_bytes(word.try_into().ok()?)))
                .collect::<Option<_>>()?,
        };
        let spanned = state.range.end.checked_sub(state.range.start)?;
        let is_whole = state.words.len() as u64 == state.blocks().len() as u64 * u64::from(state.acc_words);
        (checksum(body).to_le_bytes() == *sum && is_whole && (state.is_order_free || state.count == spanned))
            .then_some(state)
    }
}

/// 32-bit FNV-1a, which any one changed byte changes.
fn checksum(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811c_9dc5, |sum, &byte| (sum ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
