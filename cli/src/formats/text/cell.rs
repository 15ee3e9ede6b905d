//! What a cell holds, and how messages speak of it.

use super::args::TextArgs;
use super::number::Number;
use crate::failure::{Result, refuse};

/// How R, pandas, databases and spreadsheets write a missing value.
const MISSING: [&str; 5] = ["NA", "N/A", "#N/A", "NULL", "None"];
const SPREADSHEET_ERRORS: [&str; 9] =
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#ERROR!"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Empty,
    Missing,
    Number,
    Truth,
    /// A value gone wrong, such as `?` or `12kg`. It must not pass for a heading.
    Faulty,
    Word,
}

impl Kind {
    pub fn is_value(self) -> bool {
        matches!(self, Self::Missing | Self::Number | Self::Truth)
    }
}

impl TextArgs {
    pub(super) fn kind(&self, cell: &[u8]) -> Kind {
        let has_word = || cell.split(|byte| byte.is_ascii() && !byte.is_ascii_alphabetic()).any(|word| word.len() > 3);
        let begins_as_number = cell.iter().find(|byte| !byte.is_ascii_punctuation()).is_some_and(u8::is_ascii_digit);
        match cell {
            [] => Kind::Empty,
            _ if self.is_missing(cell) => Kind::Missing,
            _ if Number::guess(cell).is_some() => Kind::Number,
            _ if truth(cell).is_some() => Kind::Truth,
            b"-" | b"?" | b"nil" => Kind::Faulty,
            _ if is_spreadsheet_error(cell) || begins_as_number && !has_word() => Kind::Faulty,
            _ => Kind::Word,
        }
    }

    pub fn is_missing(&self, cell: &[u8]) -> bool {
        let mut tokens = MISSING.into_iter().chain(self.na.iter().map(|token| token.trim()));
        cell.is_empty() || tokens.any(|token| cell.eq_ignore_ascii_case(token.as_bytes()))
    }

    /// Whether `--na` names the number in another spelling, as -999 does -999.0.
    pub(super) fn is_missing_number(&self, number: &Number) -> bool {
        self.na
            .iter()
            .filter_map(|token| Number::guess(token.as_bytes()))
            .any(|token| token.value == number.value && token.whole() == number.whole())
    }
}

pub fn truth(cell: &[u8]) -> Option<bool> {
    cell.eq_ignore_ascii_case(b"true").then_some(true).or(cell.eq_ignore_ascii_case(b"false").then_some(false))
}

pub fn is_spreadsheet_error(text: &[u8]) -> bool {
    SPREADSHEET_ERRORS.iter().any(|error| text.starts_with(error.as_bytes()))
}

/// Refuses a line that has two likely readings. The options stand in the order in which `what` gives those.
pub fn doubt<T>(line: u64, what: &str, first: &str, second: &str) -> Result<T> {
    refuse!("line {line}: {what}; add {first} for the one, or {second} for the other")
}

/// A cell in quotes, shortened and made safe to print.
pub fn show(cell: impl AsRef<[u8]>) -> String {
    let text = String::from_utf8_lossy(cell.as_ref());
    let start: String = text.chars().take(40).collect();
    format!("{start:?}{}", if start.len() < text.len() { "..." } else { "" })
}
