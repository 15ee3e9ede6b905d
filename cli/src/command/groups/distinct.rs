//! The distinct keys in ascending order, and how they are written.

use super::texts::Texts;
use crate::dtype::Dtype;
use crate::failure::{Result, refuse};
use crate::formats::text::show;
use crate::output::{self, Draft};
use serde_json::Value as Json;
use wgpu_reduce::reference::Ordinals;

pub enum Distinct {
    /// Those that were read as text keep their spelling.
    Numbers {
        dtype: Dtype,
        bytes: Vec<u8>,
        spellings: Option<Texts>,
    },
    Texts(Texts),
}

impl Distinct {
    /// Sorts the distinct keys `seen`. Also returns where each went.
    pub(super) fn of_ordinals(dtype: Dtype, seen: Vec<u64>) -> (Self, Vec<u32>) {
        let mut sorted: Vec<(u64, u32)> = seen.into_iter().zip(0..).collect();
        sorted.sort_unstable();
        let mut places = vec![0; sorted.len()];
        sorted.iter().zip(0..).for_each(|(&(_, id), place)| places[id as usize] = place);
        let ordinals: Vec<u64> = sorted.into_iter().map(|(ordinal, _)| ordinal).collect();
        (Self::Numbers { dtype, bytes: Ordinals::new(dtype.scalar()).to_values(&ordinals), spellings: None }, places)
    }

    pub fn count(&self) -> u32 {
        match self {
            Self::Numbers { dtype, bytes, .. } => (bytes.len() / dtype.size()) as u32,
            Self::Texts(texts) => texts.count(),
        }
    }

    /// Each key as it begins its line.
    pub fn labels(&self) -> Box<dyn Iterator<Item = Vec<u8>> + '_> {
        match self {
            Self::Texts(texts) | Self::Numbers { spellings: Some(texts), .. } => {
                Box::new(texts.iter().map(label_of_bytes))
            }
            Self::Numbers { dtype, bytes, .. } => Box::new(dtype.values(bytes).map(|value| value.to_string().into())),
        }
    }

    pub fn to_json(&self) -> Result<Json> {
        let text = |key| match str::from_utf8(key) {
            Ok(text) => Ok(text),
            Err(_) => refuse!(
                "JSON cannot hold the key {}, which is not UTF-8; add --encoding, such as windows-1252",
                show(key)
            ),
        };
        match self {
            Self::Numbers { dtype, bytes, .. } => Ok(dtype.values(bytes).map(output::json_value).collect()),
            Self::Texts(texts) => texts.iter().map(text).collect(),
        }
    }

    /// Writes them as a whole .npy file.
    pub fn write(&self, draft: &mut Draft) -> Result<()> {
        match self {
            Self::Numbers { dtype, bytes, .. } => output::npy::write_numbers(draft, *dtype, bytes),
            Self::Texts(texts) => output::npy::write_texts(draft, texts.iter()),
        }
    }
}

/// A key that is empty, or has a quote or a control character, is printed as a JSON string. Others are printed bare.
pub fn label(key: &str) -> String {
    if is_plain(key) && !key.is_empty() { key.into() } else { escape_controls(&Json::from(key).to_string()) }
}

/// Bytes that are not UTF-8 stay as they are.
fn label_of_bytes(key: &[u8]) -> Vec<u8> {
    if !key.is_empty() && key.utf8_chunks().all(|chunk| is_plain(chunk.valid())) {
        return key.into();
    }
    let mut quoted = vec![b'"'];
    for chunk in key.utf8_chunks() {
        let json = escape_controls(&Json::from(chunk.valid()).to_string());
        quoted.extend([&json.as_bytes()[1..json.len() - 1], chunk.invalid()].concat());
    }
    quoted.push(b'"');
    quoted
}

fn is_plain(text: &str) -> bool {
    !text.contains(is_unsafe) && !text.contains('"')
}

/// JSON itself escapes only the first 32 controls.
pub fn escape_controls(json: &str) -> String {
    let escape = |letter: char| if is_unsafe(letter) { format!("\\u{:04x}", letter as u32) } else { letter.into() };
    json.chars().map(escape).collect()
}

fn is_unsafe(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}')
}
