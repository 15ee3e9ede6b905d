//! How people spell numbers: what counts as one, and which mark is the decimal one.

use crate::failure::{Failure, Result, refuse};
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Decimal {
    /// 1234.5
    Point,
    /// 1234,5
    Comma,
}

/// The text as Rust parses it, if any comma in it is a decimal one.
pub fn plain(text: &str) -> Cow<'_, str> {
    if text.contains([',', '−']) { text.replace(',', ".").replace('−', "-").into() } else { text.into() }
}

/// Whether the text is a number with either decimal mark.
pub fn is_number(text: &str) -> bool {
    plain(text).parse::<f64>().is_ok()
}

/// Whether the text was meant as a value, rightly or not. Such a cell is never skipped as a heading.
pub fn is_value(text: &str) -> bool {
    const MISSING: [&str; 9] = ["na", "n/a", "null", "none", "nil", "missing", "-", "?", "error"];
    let bare = text.trim_start_matches(|letter: char| !letter.is_alphanumeric());
    let starts_with_digit = bare.starts_with(char::is_numeric);
    // "2024 sales" is a heading; "12kg" and "1.2.3" are values gone wrong.
    let has_word = bare.split(|letter: char| !letter.is_alphabetic()).any(|word| word.chars().count() > 3);
    is_number(text)
        || starts_with_digit && !has_word
        || text.starts_with('#') && text.len() > 1
        || MISSING.iter().any(|marker| text.eq_ignore_ascii_case(marker))
}

/// Whether the text is a number, or would be without its grouping, its currency or its percent sign.
pub fn looks_numeric(text: &str) -> bool {
    let is_ornament = |letter: char| is_grouping(letter) || "$€£¥%()".contains(letter);
    is_number(text)
        || text.contains(|letter: char| letter.is_ascii_digit()) && is_number(&text.replace(is_ornament, ""))
}

fn is_grouping(letter: char) -> bool {
    matches!(letter, ',' | '.' | '\'' | '’' | '_') || letter.is_whitespace()
}

/// Whether `mark` could be separating thousands, as in 12,345.
pub fn could_be_thousands(text: &str, mark: char) -> bool {
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    text.trim_start_matches(['-', '+', '−']).split_once(mark).is_some_and(|(high, low)| {
        (1..=3).contains(&high.len()) && !high.starts_with('0') && low.len() == 3 && digits(high) && digits(low)
    })
}

/// The mark of a number that can only be a decimal one.
pub fn certain_mark(text: &str) -> Option<Decimal> {
    let is_certain = |mark: char| text.contains(mark) && !could_be_thousands(text, mark) && is_number(text);
    if is_certain('.') { Some(Decimal::Point) } else { is_certain(',').then_some(Decimal::Comma) }
}

/// A field in quotes, shortened and made safe to print.
pub fn show(text: &str) -> String {
    let start: String = text.chars().take(40).collect();
    format!("{start:?}{}", if start.len() < text.len() { "..." } else { "" })
}

pub fn not_a_number(text: &str, line: u64) -> Failure {
    let remedy = if text.replace(is_grouping, "").parse::<i128>().is_ok() {
        "remove any thousands separators, and put one kind of separator between values"
    } else {
        "correct it, write nan or name it with --na if it is a missing value, or start the line with # to skip it"
    };
    Failure::Usage(format!("line {line}: {} is not a number; {remedy}", show(text)))
}

/// Holds the numbers of one column to one decimal mark.
pub struct Marks {
    /// What the user said, or what the column's first number with a mark has.
    mark: Option<Decimal>,
    is_given: bool,
    /// The mark that is certainly decimal somewhere in the file.
    evidence: Option<Decimal>,
    commas_are_usual: bool,
    /// The first number that reads two ways, while no other in the column has settled it.
    doubt: Option<(u64, String)>,
    is_settled: bool,
    has_unmarked: bool,
}

impl Marks {
    pub fn new(given: Option<Decimal>, evidence: Option<Decimal>, commas_are_usual: bool) -> Self {
        let is_given = given.is_some();
        Self {
            mark: given,
            is_given,
            evidence,
            commas_are_usual,
            doubt: None,
            is_settled: is_given,
            has_unmarked: false,
        }
    }

    /// The text as Rust parses it.
    pub fn normalise<'a>(&mut self, text: &'a str, line: u64) -> Result<Cow<'a, str>> {
        let (mark, symbol) = match text.bytes().find(|byte| matches!(byte, b'.' | b',')) {
            Some(b'.') => (Decimal::Point, '.'),
            Some(_) => (Decimal::Comma, ','),
            None => {
                self.has_unmarked |= text.bytes().any(|byte| byte.is_ascii_digit());
                return Ok(plain(text));
            }
        };
        if *self.mark.get_or_insert(mark) != mark {
            if !is_number(text) {
                return Err(not_a_number(text, line));
            }
            let other = if self.is_given { "--decimal names" } else { "an earlier value has" };
            refuse!(
                "line {line}: {} has another decimal mark than {other}; use one, and no thousands separators",
                show(text)
            );
        }
        if !self.is_settled {
            self.is_settled = !could_be_thousands(text, symbol);
            self.doubt.get_or_insert_with(|| (line, text.into()));
        }
        Ok(plain(text))
    }

    pub fn finish(self) -> Result<()> {
        let is_usual = match self.evidence {
            Some(_) => self.evidence == self.mark,
            None if self.mark == Some(Decimal::Comma) => self.commas_are_usual,
            // 15;7.000 is how whole numbers are grouped where the comma is the decimal mark.
            None => !(self.commas_are_usual && self.has_unmarked),
        };
        match self.doubt.filter(|_| !self.is_settled && !is_usual) {
            Some((line, text)) => refuse!(
                "line {line}: {} may be a decimal or have a thousands separator; remove the separators, or add --decimal {}",
                show(&text),
                if text.contains(',') { "comma" } else { "point" }
            ),
            None => Ok(()),
        }
    }
}
