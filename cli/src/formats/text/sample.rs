//! The first rows of a text, and the separator that explains them.

use super::args::{Separator, TextArgs};
use super::cell::{Kind, doubt};
use super::number::{Decimal, Number};
use super::rows::Row;
use super::source::Text;
use crate::failure::{Failure, Result};
use itertools::Itertools;

const MOST_ROWS: usize = 1000;
const MOST_CELLS: usize = 1 << 18;
/// How many of a row's cells are looked at to judge it.
pub const JUDGED_CELLS: usize = 1 << 12;

pub struct Sample<'a> {
    pub args: &'a TextArgs,
    pub separator: Separator,
    /// Empty rows and comments are left out.
    pub rows: Vec<Row>,
    /// The last comments before the second row. One of them may be the header.
    pub comments: Vec<Row>,
    /// The commonest width of a row of data, with and without its empty cells at the end.
    pub width: usize,
    pub filled_width: usize,
    /// The columns in which values outnumber words.
    pub valued: Vec<usize>,
    /// The error that ended the sample early. Another separator may not have it.
    fault: Option<Failure>,
}

impl<'a> Sample<'a> {
    pub fn of(text: &mut Text, args: &'a TextArgs) -> Result<Self> {
        let separator = args.lines.separator.map_or_else(|| choose_separator(text, args), Ok)?;
        let mut sample = Self::split(text, separator, args)?;
        let data = Vec::from_iter(sample.rows.iter().skip_while(|row| !(sample.is_full(row) && sample.has_value(row))));
        let is_valued = |&column: &usize| {
            let count = |is: fn(Kind) -> bool| data.iter().filter(|row| is(args.kind(row.cell(column)))).count();
            let is_last_no_word = sample.rows.last().is_some_and(|row| args.kind(row.cell(column)) != Kind::Word);
            data.is_empty() && is_last_no_word || count(Kind::is_value) >= count(|kind| kind == Kind::Word).max(1)
        };
        sample.valued = (0..sample.width.min(JUDGED_CELLS)).filter(is_valued).collect();
        sample.fault.take().map_or(Ok(sample), Err)
    }

    fn split(text: &mut Text, separator: Separator, args: &'a TextArgs) -> Result<Self> {
        let (mut reader, mut row) = (text.rows(separator, &args.lines)?, Row::default());
        let (mut rows, mut comments, mut cells, mut fault) = (Vec::new(), Vec::<Row>::new(), 0, None);
        while rows.len() < MOST_ROWS && (cells < MOST_CELLS || rows.len() < 3) && row.check_size().is_ok() {
            if !reader.next(&mut row).unwrap_or_else(|failure| fault.replace(failure).is_some()) {
                break;
            } else if row.is_comment && rows.len() < 2 {
                comments.drain(..comments.len().saturating_sub(100));
                comments.push(row.clone());
            } else if !row.is_comment && !row.is_empty() {
                cells += row.width();
                rows.push(row.clone());
            }
        }
        let mut this = Self { args, separator, rows, comments, width: 1, filled_width: 1, valued: Vec::new(), fault };
        // What passes for comments may be all the rows. The later width wins a tie, since titles come first.
        let data = this.rows_or_comments().iter().max_set_by_key(|row| this.has_value(row));
        let commonest = |width: fn(&Row) -> usize| {
            let counts = data.iter().counts_by(|row| width(row));
            data.iter().map(|row| width(row)).max_by_key(|width| counts[width]).unwrap_or(1)
        };
        (this.width, this.filled_width) = (commonest(Row::width), commonest(Row::filled_width));
        // `#` is a name in `#,name,size`, and only the comment's mark in `# x y`.
        for row in this.comments.iter_mut().filter(|row| row.cell(0) == b"#" && row.filled_width() > this.width) {
            row.spans.remove(0);
        }
        Ok(this)
    }

    fn rows_or_comments(&self) -> &[Row] {
        if self.rows.is_empty() { &self.comments } else { &self.rows }
    }

    pub fn has_value(&self, row: &Row) -> bool {
        row.cells().take(JUDGED_CELLS).any(|cell| self.args.kind(cell).is_value())
    }

    pub fn spans(&self, row: &Row) -> bool {
        row.width() >= self.filled_width && row.filled_width() <= self.width
    }

    pub fn is_full(&self, row: &Row) -> bool {
        self.spans(row) && row.filled_width() >= self.filled_width
    }

    /// Whether it begins as `[1, 2]` does.
    pub fn is_bracketed(&self) -> bool {
        let Some([b'[', inside @ ..]) = self.rows.first().map(|row| row.cell(0)) else { return false };
        let first = inside.split(|byte| b"[],; \t".contains(byte)).find(|part| !part.is_empty());
        first.is_none_or(|first| self.args.kind(first).is_value())
    }

    fn fit(&self) -> Fit {
        let mut fit = Fit { separator: self.separator, ..Fit::default() };
        let is_split = |row: &&Row| row.width() == self.width && (self.width > 1 || self.separator == Separator::None);
        for row in self.rows_or_comments().iter().filter(is_split) {
            let cells = || row.cells().take(JUDGED_CELLS);
            let words = cells().filter(|cell| matches!(self.args.kind(cell), Kind::Word | Kind::Faulty)).count();
            if words == cells().count() {
                fit.headings += usize::from(self.width > 1);
                continue;
            }
            let joins = cells().any(|cell| cell.contains(&b',') && Number::guess(cell).is_some()) && !row.begins_quoted;
            (fit.data, fit.has_words) = (fit.data + 1, fit.has_words || words > 0);
            fit.joining_line = fit.joining_line.or(joins.then_some(row.line));
        }
        fit
    }
}

/// How well a separator explains the text.
#[derive(Clone, Copy, Default)]
struct Fit {
    separator: Separator,
    /// The rows that it gives the usual width: those of words alone, and the others.
    headings: usize,
    data: usize,
    has_words: bool,
    is_cut_short: bool,
    /// The first line on which it leaves a comma inside a number.
    joining_line: Option<u64>,
}

fn choose_separator(text: &mut Text, args: &TextArgs) -> Result<Separator> {
    use Separator::{Comma, Pipe, Semicolon, Space, Tab};
    let mut fits = Vec::new();
    for separator in [Semicolon, Comma, Space, Tab, Pipe, Separator::None] {
        let sample = Sample::split(text, separator, args)?;
        if sample.is_bracketed() && (separator == Space || sample.rows.iter().any(|row| row.width() > 1)) {
            return Ok(separator);
        }
        fits.push(Fit { is_cut_short: sample.fault.is_some(), ..sample.fit() });
    }
    let [semicolon, comma, space, tab, pipe, whole] = fits[..] else { unreachable!("there are six") };
    // Among equals the later wins: a comma is often part of a number or a name.
    let score = |fit: &Fit| (fit.data > 0, fit.headings + fit.data, !fit.has_words);
    let best =
        [comma, pipe, semicolon, tab].into_iter().filter(|fit| score(fit).1 > 0).max_by_key(score).unwrap_or(comma);
    let is_rival = |fit: &Fit| best.separator == Comma && fit.joining_line.is_some() && fit.data >= comma.data;
    let Some(rival) = [tab, semicolon, pipe, space, whole].into_iter().find(is_rival) else {
        // Space is part of many a name and title, so it must do far better.
        let is_plain = space.data >= best.data.max(1) && !space.has_words && best.has_words;
        let is_better = space.data > 2 * best.data && !(best.is_cut_short && score(&best).1 > 0);
        return Ok(if is_plain || is_better { Space } else { best.separator });
    };
    match rival.separator {
        _ if args.decimal == Some(Decimal::Comma) => Ok(rival.separator),
        Separator::None if args.decimal.is_some() && rival.data > comma.data => Ok(Separator::None),
        // A header that only one of them splits decides.
        Space if rival.headings > comma.headings => Ok(Space),
        Space | Separator::None if comma.headings > rival.headings => Ok(Comma),
        Separator::None if args.decimal.is_some() || args.column.is_some() || args.by.is_some() => Ok(Comma),
        // A list has a check of its own.
        Separator::None if rival.data == 1 && comma.data == 1 => Ok(Comma),
        separator => doubt(
            rival.joining_line.unwrap_or(1),
            "its commas may be part of numbers or separate cells",
            &format!("--separator {} (with --decimal comma if 1,5 is 1.5)", format!("{separator:?}").to_lowercase()),
            "--separator comma (with --column to choose one)",
        ),
    }
}
