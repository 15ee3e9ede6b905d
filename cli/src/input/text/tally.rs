//! What a whole column holds, and so how it is to be read.

use super::args::TextArgs;
use super::cell::{show, truth};
use super::number::{Decimal, Number, sure_mark};
use super::totals::Sums;
use crate::dtype::Dtype;
use crate::failure::{Result, refuse};

/// The arrays are indexed by decimal mark.
#[derive(Clone, Default)]
pub struct Tally {
    /// Or what were meant as such, as `5%` is.
    pub has_numbers: bool,
    pub has_truths: bool,
    pub has_words: bool,
    /// `NA` and its like, but no empty cell.
    pub says_missing: bool,
    pub sums: Sums,
    /// That of the first number that reads one way alone.
    mark: Option<Decimal>,
    /// The first number with that mark that reads both ways, and its line.
    twofold: [Option<Box<(u64, Vec<u8>)>>; 2],
    has_fractions: [bool; 2],
}

impl Tally {
    pub fn add(&mut self, cell: &[u8], line: u64, args: &TextArgs) {
        if args.is_missing(cell) {
            self.says_missing |= !cell.is_empty();
            return;
        }
        let sign = cell.iter().find(|byte| matches!(byte, b'.' | b',')).filter(|_| self.mark.is_none());
        let sure = args.decimal.or(self.mark).or_else(|| sign.and_then(|_| sure_mark(cell)));
        let Some(number) = Number::read(cell, sure.unwrap_or(Decimal::Point)) else {
            let is_truth = truth(cell).is_some();
            let bare = cell.strip_suffix(b"%").or(cell.strip_prefix(b"(").and_then(|cell| cell.strip_suffix(b")")));
            self.has_numbers |=
                bare.or(sure.map(|_| cell)).is_some_and(|bare| Number::guess(bare.trim_ascii()).is_some());
            (self.has_truths, self.has_words) = (self.has_truths || is_truth, self.has_words || !is_truth);
            return;
        };
        (self.has_numbers, self.mark) = (true, sure);
        if args.is_missing_number(&number) {
            return;
        }
        self.sums.add(number.value);
        if let (None, Some(&sign)) = (sure, sign) {
            let mark = if sign == b'.' { Decimal::Point } else { Decimal::Comma } as usize;
            self.twofold[mark].get_or_insert_with(|| Box::new((line, cell.into())));
            self.has_fractions[mark] = true;
        } else if !number.is_whole() {
            self.has_fractions = [true; 2];
        }
    }

    /// `usual` is the mark that the rest of the text makes a decimal one, if any.
    pub fn mark(&self, usual: Option<Decimal>) -> Result<Decimal> {
        let doubt = match (self.mark, &self.twofold) {
            (Some(mark), _) => return Ok(mark),
            (_, [None, None]) => return Ok(Decimal::Point),
            // Where these signs lead, the point is the decimal mark.
            (_, [None, Some(comma)]) if ["$", "£", "¥"].iter().any(|sign| comma.1.starts_with(sign.as_bytes())) => {
                return Ok(Decimal::Point);
            }
            (_, [Some(point), None]) if usual == Some(Decimal::Point) && point.1.is_ascii() => {
                return Ok(Decimal::Point);
            }
            (_, [None, Some(_)]) if usual == Some(Decimal::Comma) => return Ok(Decimal::Comma),
            (_, [_, Some(doubt)] | [Some(doubt), _]) => doubt,
        };
        let (line, cell) = (doubt.0, show(&doubt.1));
        refuse!(
            "line {line}: the mark in {cell} may be a decimal one or group thousands; add --decimal point or --decimal comma"
        )
    }

    pub fn dtype(&self, mark: Decimal) -> Dtype {
        match (self.has_numbers, self.has_truths) {
            (false, true) => Dtype::Bool,
            _ if self.has_fractions[mark as usize] => Dtype::F64,
            _ => Dtype::I64,
        }
    }
}
