//! Goes through a list or a table, visits its data, and refuses the lines that may or may not be data.

use super::args::{Fate, TextArgs};
use super::cell::show;
use super::number::{Decimal, Number};
use super::rows::{ROW_LIMIT, Row, Rows, Separator};
use super::source::Text;
use super::totals;
use crate::failure::{Result, refuse};

/// A list's cells come as rows of one. It returns whether to go on.
pub type Visit<'a> = &'a mut dyn FnMut(&Row) -> Result<bool>;

pub struct Layout {
    pub separator: Separator,
    /// The last line on which a title or the header begins.
    pub head_line: u64,
    pub form: Form,
}

pub enum Form {
    Row,
    Brackets,
    Table(Table),
}

#[derive(Default)]
pub struct Table {
    /// The cells that each row has, at least. Any past `max_width` must be empty.
    pub min_width: usize,
    pub max_width: usize,
    pub key_column: Option<usize>,
    /// Whether rows begin with a number, so that one that begins with `#` is none.
    pub begins_with_number: bool,
    /// Whether a missing value would move the others.
    pub positions_count: bool,
    /// The lines of the totals that are left out, in order.
    pub totals: Vec<u64>,
}

impl Layout {
    pub fn walk(&self, text: &mut Text, args: &TextArgs, visit: Visit) -> Result<()> {
        let rows = text.rows(self.separator, &args.lines)?;
        match &self.form {
            Form::Table(table) => self.walk_table(rows, table, args, visit),
            _ => self.walk_list(rows, args, visit),
        }
    }

    fn walk_table(&self, mut rows: Rows, table: &Table, args: &TextArgs, visit: Visit) -> Result<()> {
        let (mut row, mut empty_line, lines) = (Row::default(), None, &args.lines);
        while rows.next(&mut row)? {
            let (line, width) = (row.line, row.width());
            let fits = width >= table.min_width && row.filled_width() <= table.max_width;
            if row.is_over_limit() {
                refuse!("line {line}: this row is too long, since {ROW_LIMIT}; save it as .npy");
            } else if line <= self.head_line || table.totals.binary_search(&line).is_ok() {
                continue;
            }
            let may_be_row = || {
                let has_number = row.cells().skip(1).any(|cell| Number::guess(cell).is_some());
                // Starting a total with # is one way to leave it out.
                let is_plain = table.begins_with_number || self.separator == Separator::Space && row.cell(0) == b"#";
                fits && has_number && !is_plain && !row.cells().any(totals::is_label)
            };
            if !lines.comments
                && (row.is_comment && may_be_row() || row.had_comment && table.key_column == width.checked_sub(1))
            {
                refuse!("line {line}: its # may begin a comment or be part of a cell; add --comments or --no-comments");
            } else if row.is_comment {
                continue;
            } else if row.is_empty() {
                let may_be_missing = width > 1 || table.max_width == 1;
                if !(may_be_missing && lines.empty_rows == Some(Fate::Keep)) {
                    empty_line = empty_line
                        .or(Some(line)
                            .filter(|_| may_be_missing && table.positions_count && lines.empty_rows.is_none()));
                    continue;
                }
            } else if row.may_be_several && !lines.quotes {
                refuse!(
                    "line {line}: quotes join this to the next line, though each would do as a row; add --quotes or --no-quotes"
                );
            } else if !fits {
                refuse!(
                    "line {line}: this row has {width} field(s) where the others have {}; even them out, or add \
                     --skip-lines {line} if it is no data, --decimal comma if 1,5 is one number, --separator none if 1,234 \
                     is, or --no-comments if a cell holds a #",
                    table.min_width
                );
            } else if let Some(line) = empty_line {
                refuse!(
                    "line {line}: this empty row may be a missing value, whose position counts; add --empty-rows keep or --empty-rows skip"
                );
            }
            if !visit(&row)? {
                break;
            }
        }
        Ok(())
    }

    fn walk_list(&self, mut rows: Rows, args: &TextArgs, visit: Visit) -> Result<()> {
        let (mut row, mut one, mut first_line) = (Row::default(), Row::default(), None);
        let (is_bracketed, mut is_open, mut is_closed) = (matches!(self.form, Form::Brackets), false, false);
        while rows.next(&mut row)? {
            let line = row.line;
            if line <= self.head_line || row.is_comment || row.is_empty() {
                continue;
            } else if !is_bracketed && *first_line.get_or_insert(line) != line {
                refuse!(
                    "line {line}: a second row makes this a table, and {ROW_LIMIT}; put [ ] around a list, or save it as .npy"
                );
            } else if !is_bracketed && args.lines.separator.is_none() {
                self.check_thousands(&row)?;
            }
            for (column, mut cell) in row.cells().enumerate() {
                let mut may_be_nothing = column + 1 == row.width() && !row.is_cut;
                if is_bracketed {
                    if !std::mem::replace(&mut is_open, true) {
                        (cell, may_be_nothing) = (&cell[1..], may_be_nothing || self.separator == Separator::Space);
                    }
                    if is_closed && !cell.is_empty() || cell.starts_with(b"[") {
                        refuse!("line {line}: only one flat list can be read; save nested lists as .npy");
                    }
                    is_closed |= cell.ends_with(b"]");
                    cell = cell.strip_suffix(b"]").unwrap_or(cell);
                }
                one.set(line, cell);
                if !(one.is_empty() && (may_be_nothing || is_closed)) && !visit(&one)? {
                    return Ok(());
                }
            }
        }
        if is_bracketed && !is_closed {
            refuse!("line {}: the list has no closing ]; add it, if no values are missing", one.line);
        }
        Ok(())
    }

    /// 1,234,567 may be one number, and so may 1 000. Lists such as 10 200 300 are too common to doubt.
    fn check_thousands(&self, row: &Row) -> Result<()> {
        let is_number = |cells: &[&[u8]]| Number::read(&cells.join(&b','), Decimal::Point).is_some();
        let is_split = |at: usize| row.cell(at).starts_with(b"0") && is_number(&[row.cell(at - 1), row.cell(at)]);
        let (name, is_one) = match self.separator {
            Separator::Comma => ("comma", row.width() < 8 && !row.is_padded && is_number(&Vec::from_iter(row.cells()))),
            Separator::Space => ("space", false),
            _ => return Ok(()),
        };
        match (1..row.width()).find(|&at| is_one || is_split(at)) {
            Some(at) => refuse!(
                "line {}: {} then {} may be two numbers, or one with thousands; add --separator {name} for a list, or \
                 --separator none --decimal point for one number",
                row.line,
                show(row.cell(at - 1)),
                show(row.cell(at))
            ),
            None => Ok(()),
        }
    }
}
