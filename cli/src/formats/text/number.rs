//! How people and spreadsheets spell numbers.

use std::borrow::Cow;

const CURRENCIES: [char; 12] = ['$', '£', '¥', '€', '₹', '₩', '₽', '₺', '₪', '₫', '₱', '฿'];
const GROUPING: [char; 8] = [',', '.', '\'', '’', ' ', '\u{a0}', '\u{2009}', '\u{202f}'];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

pub struct Number<'a> {
    /// As Rust parses it.
    pub plain: Cow<'a, str>,
    pub value: f64,
    pub currency: Option<char>,
}

impl<'a> Number<'a> {
    pub fn read(cell: &'a [u8], mark: Decimal) -> Option<Self> {
        let text = str::from_utf8(cell).ok()?;
        let is_plain = |byte: u8| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'e' | b'E');
        let is_ornament = |byte: u8| matches!(byte, b',' | b'.' | b'\'' | b' ' | b'$' | 0x80..);
        match text.parse() {
            Ok(value) if mark == Decimal::Point || !text.contains('.') => {
                Some(Self { plain: text.into(), value, currency: None })
            }
            // Most words and dates, and whole lines, are told at a glance.
            _ if text.len() > 4096 || text.bytes().all(is_plain) => None,
            _ if text.bytes().all(|byte| is_plain(byte) || is_ornament(byte)) => {
                Self::formatted(&text.replace('−', "-"), mark)
            }
            _ => None,
        }
    }

    /// With whichever mark makes it one, and the point if both do.
    pub fn guess(cell: &'a [u8]) -> Option<Self> {
        Self::read(cell, Decimal::Point).or_else(|| Self::read(cell, Decimal::Comma))
    }

    fn formatted(text: &str, mark: Decimal) -> Option<Self> {
        let signs = |text: &str| usize::from(text.starts_with(['-', '+']));
        let (outer_sign, rest) = text.split_at(signs(text));
        let bare = rest.strip_prefix(CURRENCIES).or(rest.strip_suffix(CURRENCIES)).map_or(rest, str::trim);
        let (inner_sign, bare) = bare.split_at(signs(bare));
        let (whole, fraction) = match bare.split_once(if mark == Decimal::Point { '.' } else { ',' }) {
            Some((_, "")) => return None,
            Some((whole, fraction)) => (whole, format!(".{fraction}")),
            None => (bare, String::new()),
        };
        let groups: Vec<&str> = whole.split(whole.chars().find(|c| GROUPING.contains(c)).unwrap_or(',')).collect();
        if let [first, middle @ .., last] = &groups[..] {
            // In India the groups before the last have two digits.
            let is_even = |len| first.len() <= len && middle.iter().all(|group| group.len() == len);
            let are_digits = groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
            if !(are_digits && *first >= "1" && last.len() == 3 && (is_even(3) || is_even(2))) {
                return None;
            }
        }
        let plain = [outer_sign, inner_sign, &groups.concat(), &fraction].concat();
        Some(Self {
            value: plain.parse().ok()?,
            plain: plain.into(),
            currency: text.chars().find(|c| CURRENCIES.contains(c)),
        })
    }

    pub fn is_whole(&self) -> bool {
        self.plain.bytes().all(|byte| byte.is_ascii_digit() || matches!(byte, b'-' | b'+'))
    }

    /// Tells large whole numbers from their neighbours, as `value` cannot.
    pub fn whole(&self) -> i128 {
        self.plain.parse().unwrap_or(self.value as i128)
    }
}

/// The decimal mark of a number that can be read with one alone.
pub fn sure_mark(cell: &[u8]) -> Option<Decimal> {
    match [Decimal::Point, Decimal::Comma].map(|mark| Number::read(cell, mark).is_some()) {
        [true, false] => Some(Decimal::Point),
        [false, true] => Some(Decimal::Comma),
        _ => None,
    }
}
