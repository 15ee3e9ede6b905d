//! What a whole column holds, and so how it is to be read.

use super::args::{Separator, TextArgs};
use super::cell::{doubt, show, truth};
use super::layout::{Form, Layout};
use super::number::{Decimal, Number, sure_mark};
use super::source::Text;
use super::values::Parser;
use crate::dtype::Dtype;
use crate::failure::Result;

#[derive(Clone, Default)]
pub struct Tally {
    pub column: usize,
    pub rows: u64,
    /// Cells such as `5%` count as numbers here, so that the column is chosen and then refused.
    pub has_numbers: bool,
    pub has_truths: bool,
    pub has_words: bool,
    /// `NA` and its like, but no empty cell.
    pub says_missing: bool,
    /// The decimal mark of the first number that can have only one.
    mark: Option<Decimal>,
    /// For each mark, the line and text of the first ambiguous number that has it, such as `1,234`.
    twofold: [Option<(u64, Vec<u8>)>; 2],
    /// For each mark, whether any number has a fraction if that is the decimal mark.
    has_fractions: [bool; 2],
}

impl Tally {
    /// Reads the whole text, for the column that was asked for or else for each.
    pub fn of(text: &mut Text, layout: &mut Layout, args: &TextArgs) -> Result<Vec<Self>> {
        let columns = layout.column.map_or(0..layout.max_width.max(1), |column| column..column + 1);
        let mut tallies: Vec<Self> = columns.map(|column| Self { column, ..Self::default() }).collect();
        layout.walk(text, args, &mut |row| {
            tallies.iter_mut().for_each(|tally| tally.add(row.cell(tally.column), row.line, args));
            // Stop at the first word in a lone column, since parsing will refuse it anyway.
            Ok(!matches!(&tallies[..], [only] if only.has_words))
        })?;
        // Any total that is not to be skipped has been refused by now.
        layout.totals.take_if(|_| args.lines.totals.is_none());
        Ok(tallies)
    }

    fn add(&mut self, cell: &[u8], line: u64, args: &TextArgs) {
        self.rows += 1;
        let sign = cell.iter().find(|byte| matches!(byte, b'.' | b','));
        let sure = args.decimal.or(self.mark).or_else(|| sign.and_then(|_| sure_mark(cell)));
        match (Number::read(cell, sure.unwrap_or(Decimal::Point)), sure, sign) {
            _ if args.is_missing(cell) => self.says_missing |= !cell.is_empty(),
            (None, ..) if truth(cell).is_some() => self.has_truths = true,
            (None, ..) => {
                let bare = cell.strip_suffix(b"%").or(cell.strip_prefix(b"(").and_then(|cell| cell.strip_suffix(b")")));
                self.has_numbers |= Number::guess(bare.unwrap_or(cell).trim_ascii()).is_some();
                self.has_words = true;
            }
            (Some(number), ..) if args.is_missing_number(&number) => self.says_missing = true,
            (Some(_), None, Some(&sign)) => {
                let mark = if sign == b'.' { Decimal::Point } else { Decimal::Comma } as usize;
                self.twofold[mark].get_or_insert_with(|| (line, cell.into()));
                (self.has_numbers, self.has_fractions[mark]) = (true, true);
            }
            (Some(number), ..) => {
                (self.has_numbers, self.mark) = (true, sure);
                self.has_fractions = self.has_fractions.map(|has| has || !number.is_whole());
            }
        }
    }

    pub fn parser<'a>(&self, layout: &Layout, args: &'a TextArgs, dtype: Option<Dtype>) -> Result<Parser<'a>> {
        let mark = match (args.decimal.or(self.mark), &self.twofold, layout.usual_mark) {
            (Some(mark), ..) => mark,
            (_, [None, None], _) => Decimal::Point,
            // Where a dollar or a pound leads, the point is the decimal mark. A euro may go either way.
            (_, [None, Some(cell)], _) if cell.1.starts_with(b"$") || cell.1.starts_with("£".as_bytes()) => {
                Decimal::Point
            }
            (_, [Some(cell), None], Some(Decimal::Point)) if cell.1.is_ascii() => Decimal::Point,
            (_, [None, Some(_)], Some(Decimal::Comma)) => Decimal::Comma,
            (_, [_, Some(cell)] | [Some(cell), _], _) => {
                let what = format!("the decimal mark of {} may be a point or a comma", show(&cell.1));
                return doubt(cell.0, &what, "--decimal point", "--decimal comma");
            }
        };
        let own = if self.has_fractions[mark as usize] { Dtype::F64 } else { Dtype::I64 };
        let dtype = dtype.unwrap_or(if self.has_truths && !self.has_numbers { Dtype::Bool } else { own });
        // In a text of one column, a space may as well separate two numbers.
        let takes_spaces = layout.max_width > 1 || layout.form != Form::Table || layout.separator == Separator::None;
        Ok(Parser { args, mark, dtype, takes_spaces, currency: None })
    }
}
