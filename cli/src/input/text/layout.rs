//! Works out, from the start of a text, its separator and whether it is a list or a table.

use super::args::TextArgs;
use super::column::{Choice, Columns, commented_headers};
use super::fields::{BLANKS, Syntax};
use super::guess::{self, Guess};
use super::header::Head;
use super::number::{self, Decimal, is_number, is_value};
use super::sample::{Row, split, usual_filled_width, usual_width};
use crate::failure::{Result, refuse};
use std::cmp::Reverse;

pub struct Layout {
    pub syntax: Syntax,
    /// The lines above this one hold titles and the header.
    pub first_line: u64,
    pub form: Form,
    /// The mark that is certainly the decimal one, if the sample shows just one.
    pub evidence: Option<Decimal>,
    /// The names of the columns, if they have any.
    pub headings: Vec<String>,
}

pub enum Form {
    /// One row, or any number of them between brackets.
    List {
        bracketed: bool,
    },
    Table(Table),
}

#[derive(Clone, Copy)]
pub struct Table {
    pub column: usize,
    pub key_column: Option<usize>,
    /// The fields that each row has, at least. Any past `max_width` must be empty.
    pub min_width: usize,
    pub max_width: usize,
}

/// `is_whole` says that the sample is all of the text.
pub fn detect(sample: &[u8], is_whole: bool, args: &TextArgs, guesses: &mut Vec<Guess>) -> Result<Layout> {
    let (separator, rows, bracketed) = split_best(sample, is_whole, args);
    let (syntax, lines) = (args.lines.syntax(separator), &args.lines);
    let head = Head::find(&rows, lines);
    // Most texts have no comments, and need not be split again.
    let may_hide_header = syntax.has_comments && !lines.no_header && sample.contains(&b'#');
    let uncommented =
        if may_hide_header { split(sample, is_whole, Syntax { has_comments: false, ..syntax }) } else { Vec::new() };
    if rows.is_empty() {
        guesses.extend(guess::about_no_rows(sample, lines));
    } else if args.column.is_none() && args.by.is_none() && !bracketed {
        guesses.extend(guess::about_no_numbers(&rows, &uncommented));
    }
    let columns = Columns {
        rows: &rows,
        commented_headers: commented_headers(&rows, &head, uncommented),
        separator,
        args: lines,
    };

    let is_one_row = rows.len() == 1 && rows[0].filled_width() > 1 && !lines.header;
    let choice = match &args.column {
        _ if bracketed && args.by.is_some() && args.by != args.column => {
            refuse!("this is a list in brackets, which has no column for --by; give the keys to --by-file")
        }
        Some(_) if bracketed => refuse!("this is a list in brackets, which has no columns; leave out --column"),
        None if bracketed && lines.header => {
            refuse!("this is a list in brackets, which has no header; leave out --header")
        }
        Some(_) if rows.len() < 2 && !is_whole => refuse!("its first two rows are over 1 MiB; save the column alone"),
        column if !rows.is_empty() && (column.is_some() || args.by.is_some()) => {
            columns.named(head, column.as_deref(), args.by.as_deref())?
        }
        None if bracketed || is_one_row => Choice::of(Head { header: None, start: 0 }, None),
        None if args.every_column && rows.len() < 2 && !is_whole => {
            refuse!("its first two rows are over 1 MiB; save fewer columns, or an array")
        }
        None if args.every_column => columns.every(head, args.decimal.is_some(), guesses)?,
        _ => columns.only(head)?,
    };
    if !args.every_column {
        guesses.extend(guess::about_head(&columns, &choice, choice.column));
    }
    let headings = if choice.column.is_some() { columns.headings(&choice.head) } else { Vec::new() };

    let Choice { head: Head { header, start }, column, key_column, .. } = choice;
    let (above, data) = rows.split_at(start);
    let marks: Vec<Decimal> =
        data.iter().flat_map(|row| &row.cells).filter_map(|cell| number::certain_mark(cell)).collect();
    let evidence = marks.first().copied().filter(|first| marks.iter().all(|mark| mark == first));
    let (first_line, form) = match column {
        None => (data.first().map_or(0, |row| row.line), Form::List { bracketed }),
        // An empty cell may come before the first row that was sampled.
        Some(column) => {
            let last_above = header.as_ref().or(above.last());
            (last_above.map_or(0, |row| row.line + 1), Form::Table(table(data, header.as_ref(), column, key_column)))
        }
    };
    Ok(Layout { syntax, first_line, form, evidence, headings })
}

/// The separator that explains the text best, the rows that it gives, and whether they are a list in brackets.
fn split_best(sample: &[u8], is_whole: bool, args: &TextArgs) -> (u8, Vec<Row>, bool) {
    // In order of preference: a comma is often part of a number, and a space part of a name.
    let separators =
        [b'\t', b';', b',', BLANKS].into_iter().filter(|&byte| byte != b',' || args.decimal != Some(Decimal::Comma));
    let splits: Vec<(u8, Vec<Row>)> =
        separators.map(|byte| (byte, split(sample, is_whole, args.lines.syntax(byte)))).collect();
    let bracketed = splits.iter().any(|(_, rows)| rows.first().is_some_and(|row| opens_list(row.cell(0))));
    let (separator, mut rows) = if bracketed {
        splits
            .iter()
            .min_by_key(|(separator, rows)| (rows.is_empty(), count_text(*separator, rows) - count_missing(rows, args)))
    } else {
        let score =
            |(separator, rows): &&(u8, Vec<Row>)| (Reverse(count_aligned(rows, args)), count_text(*separator, rows));
        // With one column, a separator that the text lacks keeps each line whole.
        let unsplit = || splits.iter().rfind(|(separator, _)| *separator != BLANKS);
        // A table that is read for its keys may have no numbers at all.
        let of_words = || {
            splits.iter().find(|(separator, rows)| args.by.is_some() && *separator != BLANKS && usual_width(rows) > 1)
        };
        let aligned = splits.iter().filter(|(_, rows)| count_aligned(rows, args) > 0);
        aligned.min_by_key(score).or_else(of_words).or_else(unsplit)
    }
    .expect("there are separators to choose from")
    .clone();
    // A word that --na names must not pass for a heading.
    for cell in
        rows.iter_mut().flat_map(|row| &mut row.cells).filter(|cell| args.spells_missing(cell) && !is_value(cell))
    {
        *cell = "NA".into();
    }
    (separator, rows, bracketed)
}

fn opens_list(cell: &str) -> bool {
    let inside = cell.trim_matches(['[', ']', ' ']);
    cell.starts_with('[') && (inside.is_empty() || is_value(inside))
}

/// How well a separator explains the text: whether it sets numbers apart, and how many rows it gives one width.
fn count_aligned(rows: &[Row], args: &TextArgs) -> usize {
    let width = usual_width(rows);
    let aligned = rows.iter().filter(|row| width > 1 && row.cells.len() == width).count();
    let has_numbers = rows.iter().any(|row| row.has_number);
    let has_gaps = || rows.iter().flat_map(|row| &row.cells).any(|cell| args.spells_missing(cell));
    if has_numbers || rows.len() == 1 || has_gaps() { aligned } else { 0 }
}

/// The cells that a separator leaves as something other than numbers.
fn count_text(separator: u8, rows: &[Row]) -> usize {
    let in_row = |row: &Row| {
        let commas_separate = separator == BLANKS || row.cells.len() == 1;
        let cells = row.cells.iter().map(|cell| cell.trim_matches(['[', ']', ' ']));
        cells.filter(|cell| !cell.is_empty() && (!is_number(cell) || commas_separate && cell.contains(','))).count()
    };
    rows.iter().map(in_row).sum()
}

/// The cells that stand for no value, and that [`count_text`] counts.
fn count_missing(rows: &[Row], args: &TextArgs) -> usize {
    let cells = rows.iter().flat_map(|row| &row.cells).map(|cell| cell.trim_matches(['[', ']', ' ']));
    cells.filter(|cell| !cell.is_empty() && !is_number(cell) && args.spells_missing(cell)).count()
}

fn table(data: &[Row], header: Option<&Row>, column: usize, key_column: Option<usize>) -> Table {
    let (min_width, max_width) = match header {
        Some(header) => (header.filled_width(), header.cells.len()),
        None => (usual_filled_width(data), usual_width(data)),
    };
    Table { column, key_column, min_width: min_width.max(column.max(key_column.unwrap_or(0)) + 1), max_width }
}
