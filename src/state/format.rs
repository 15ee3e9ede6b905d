//! The format in which a state is stored, which `docs/shapes.md` describes.

use super::places::Places;
use super::stream_state::{StreamState, VERSION};
use super::types::Types;
use crate::{Error, Result, Scalar};

const MAGIC: &[u8; 4] = b"WRST";

impl StreamState {
    /// The state in its stored format, which `docs/shapes.md` describes. One that was read from an earlier
    /// version is written as it was.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        let header = [self.version, self.is_order_free.into(), self.acc_words, self.operator.len() as u32];
        bytes.extend(header.into_iter().flat_map(u32::to_le_bytes));
        bytes.extend([self.range.start, self.range.end, self.count].into_iter().flat_map(u64::to_le_bytes));
        bytes.extend(self.operator.bytes());
        if let Some(types) = &self.types {
            for scalars in [&types.element, &types.result] {
                bytes.extend((scalars.len() as u32).to_le_bytes());
                bytes.extend(scalars.iter().map(|&scalar| code_of(scalar)));
            }
            let ranges = self.places.ranges();
            bytes.extend((ranges.len() as u32).to_le_bytes());
            bytes.extend(ranges.iter().flat_map(|range| [range.start, range.end]).flat_map(u64::to_le_bytes));
        }
        bytes.extend(self.words.iter().flat_map(|word| word.to_le_bytes()));
        bytes.extend(checksum(&bytes).to_le_bytes());
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, in this release or an earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let Some(version) = bytes.strip_prefix(MAGIC).and_then(|rest| Reader(rest).word()) else {
            return Err(Error::Invalid(
                "these bytes are no stream state; pass what `StreamState::to_bytes` gave".into(),
            ));
        };
        if version > VERSION {
            return Err(Error::Invalid(format!(
                "this stream state has format version {version} and this release reads up to {VERSION}; upgrade wgpu-reduce"
            )));
        }
        Self::parse(bytes).filter(Self::is_consistent).ok_or_else(|| {
            Error::Invalid("this stream state is cut short or damaged; fetch it again, or reduce its range anew".into())
        })
    }

    fn parse(bytes: &[u8]) -> Option<Self> {
        let (body, _) = bytes.split_last_chunk().filter(|&(body, sum)| checksum(body).to_le_bytes() == *sum)?;
        let mut reader = Reader(body.strip_prefix(MAGIC)?);
        let (version, order, acc_words, name_bytes) = (reader.word()?, reader.word()?, reader.word()?, reader.word()?);
        let (range, count) = (reader.long()?..reader.long()?, reader.long()?);
        let operator = String::from_utf8(reader.bytes(name_bytes)?.to_vec()).ok()?;
        let (types, places) = match version {
            1 => (None, Places::default()),
            2..=VERSION => (Some(Types { element: reader.scalars()?, result: reader.scalars()? }), reader.places()?),
            _ => return None,
        };
        let words = std::iter::from_fn(|| reader.word()).collect();
        let state =
            Self { version, operator, types, is_order_free: order == 1, acc_words, range, places, count, words };
        (order <= 1 && reader.0.is_empty()).then_some(state)
    }

    fn is_consistent(&self) -> bool {
        let (Self { range, count, .. }, held) = (self, self.places.ranges());
        let is_placed = match self.is_order_free {
            true => {
                self.places.count() <= *count
                    && held.iter().all(|held| range.start <= held.start && held.end <= range.end)
            }
            false => held.is_empty() && range.end.wrapping_sub(range.start) == *count,
        };
        let is_whole = self.words.len() as u64 == self.blocks().len() as u64 * u64::from(self.acc_words);
        range.start <= range.end && is_placed && is_whole
    }
}

/// The bytes not yet read. Each method gives `None` if they are too few or mean nothing.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn bytes(&mut self, count: u32) -> Option<&'a [u8]> {
        self.0.split_off(..count as usize)
    }

    fn word(&mut self) -> Option<u32> {
        self.bytes(4)?.try_into().ok().map(u32::from_le_bytes)
    }

    fn long(&mut self) -> Option<u64> {
        self.bytes(8)?.try_into().ok().map(u64::from_le_bytes)
    }

    fn scalars(&mut self) -> Option<Vec<Scalar>> {
        let count = self.word()?;
        self.bytes(count)?.iter().map(|&code| scalar_of(code)).collect()
    }

    fn places(&mut self) -> Option<Places> {
        Places::new((0..self.word()?).map(|_| Some(self.long()?..self.long()?)).collect::<Option<_>>()?)
    }
}

/// Each scalar's byte in a stored state, which may never change.
macro_rules! codes {
    ($($scalar:ident = $code:literal),*) => {
        fn code_of(scalar: Scalar) -> u8 {
            match scalar {
                $(Scalar::$scalar => $code,)*
            }
        }

        fn scalar_of(code: u8) -> Option<Scalar> {
            match code {
                $($code => Some(Scalar::$scalar),)*
                _ => None,
            }
        }
    };
}
codes! {
    Padding = 0, Bool = 1, U8 = 2, I8 = 3, U16 = 4, I16 = 5, F16 = 6, Bf16 = 7,
    U32 = 8, I32 = 9, F32 = 10, U64 = 11, I64 = 12, F64 = 13
}

/// 32-bit FNV-1a, which any one changed byte changes.
fn checksum(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811c_9dc5, |sum, &byte| (sum ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
