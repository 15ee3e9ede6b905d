//! The distinct keys in ascending order, and how they are written.

use crate::dtype::Dtype;
use crate::failure::Result;
use crate::ordinal::Ordinals;
use crate::output::{self, Draft};
use serde_json::Value as Json;

pub enum Distinct {
    Numbers(Dtype, Vec<u8>),
    Texts(Vec<String>),
}

impl Distinct {
    /// Also gives the place of each of `seen` among the distinct keys.
    pub(super) fn of_ordinals(dtype: Dtype, seen: &[u64]) -> (Self, Vec<u32>) {
        let mut sorted = seen.to_vec();
        sorted.sort_unstable();
        sorted.dedup();
        let places = seen.iter().map(|ordinal| sorted.partition_point(|less| less < ordinal) as u32).collect();
        (Self::Numbers(dtype, Ordinals::new(dtype).to_values(&sorted)), places)
    }

    pub fn count(&self) -> u32 {
        match self {
            Self::Numbers(dtype, bytes) => (bytes.len() / dtype.size()) as u32,
            Self::Texts(texts) => texts.len() as u32,
        }
    }

    /// Each key as it begins its line.
    pub fn labels(&self) -> Box<dyn Iterator<Item = String> + '_> {
        match self {
            Self::Numbers(dtype, bytes) => Box::new(dtype.values(bytes).map(|value| value.to_string())),
            Self::Texts(texts) => Box::new(texts.iter().map(|text| label(text))),
        }
    }

    pub fn to_json(&self) -> Json {
        match self {
            Self::Numbers(dtype, bytes) => dtype.values(bytes).map(output::json_value).collect(),
            Self::Texts(texts) => texts.as_slice().into(),
        }
    }

    /// Writes them as a whole .npy file.
    pub fn write(&self, draft: &mut Draft) -> Result<()> {
        match self {
            Self::Numbers(dtype, bytes) => output::npy::write_numbers(draft, *dtype, bytes),
            Self::Texts(texts) => output::npy::write_texts(draft, texts),
        }
    }
}

/// A key that could blur its line or its field is a JSON string. No other begins with a quote.
pub fn label(key: &str) -> String {
    if !key.is_empty() && !key.contains(is_unsafe) && !key.contains('"') {
        return key.into();
    }
    escape_controls(&Json::from(key).to_string())
}

/// JSON itself escapes only the first 32 controls.
pub fn escape_controls(json: &str) -> String {
    let escape = |letter: char| if is_unsafe(letter) { format!("\\u{:04x}", letter as u32) } else { letter.into() };
    json.chars().map(escape).collect()
}

fn is_unsafe(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}')
}
