//! Works out, from the start of a text, its separator and whether it is a list or a table.

use super::fields::{BLANKS, Field, Fields};
use super::number::{self, Decimal, is_number, is_value, show};
use crate::failure::{Result, refuse};
use std::cmp::Reverse;
use std::collections::BTreeMap;

const SAMPLE_ROWS: usize = 2000;

pub struct Layout {
    pub separator: u8,
    /// The lines above this one hold titles and the header.
    pub first_line: u64,
    pub form: Form,
    /// The mark that is certainly the decimal one, if the sample shows just one.
    pub evidence: Option<Decimal>,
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
    /// The fields that each row has, at least. Any past `max_width` must be empty.
    pub min_width: usize,
    pub max_width: usize,
}

struct Row {
    line: u64,
    cells: Vec<String>,
    has_number: bool,
}

impl Row {
    /// Its width without the empty cells at its end.
    fn filled_width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

/// `is_whole` says that the sample is all of the text.
pub fn detect(sample: &[u8], is_whole: bool, column: Option<&str>, decimal: Option<Decimal>) -> Result<Layout> {
    // In order of preference: a comma is often part of a number, and a space part of a name.
    let separators =
        [b'\t', b';', b',', BLANKS].into_iter().filter(|&byte| byte != b',' || decimal != Some(Decimal::Comma));
    let splits: Vec<(u8, Vec<Row>)> = separators.map(|byte| (byte, split(sample, is_whole, byte))).collect();
    let bracketed = splits.iter().any(|(_, rows)| rows.first().is_some_and(|row| opens_list(row.cell(0))));
    let (separator, rows) = if bracketed {
        splits.iter().min_by_key(|(separator, rows)| (rows.is_empty(), count_text(*separator, rows)))
    } else {
        let score = |(separator, rows): &&(u8, Vec<Row>)| (Reverse(count_aligned(rows)), count_text(*separator, rows));
        // With one column, a separator that the text lacks keeps each line whole.
        let unsplit = || splits.iter().rfind(|(separator, _)| *separator != BLANKS);
        splits.iter().filter(|(_, rows)| count_aligned(rows) > 0).min_by_key(score).or_else(unsplit)
    }
    .expect("there are separators to choose from");

    let (start, form) = match column {
        Some(_) if bracketed => refuse!("this is a list in brackets, which has no columns; leave out --column"),
        Some(_) if rows.len() < 2 && !is_whole => refuse!("its first two rows are over 1 MiB; save the column alone"),
        Some(column) if !rows.is_empty() => pick_column(rows, column)?,
        None if bracketed || rows.len() == 1 && rows[0].filled_width() > 1 => (0, Form::List { bracketed }),
        _ => pick_only_column(rows)?,
    };
    let marks: Vec<Decimal> =
        rows[start..].iter().flat_map(|row| &row.cells).filter_map(|cell| number::certain_mark(cell)).collect();
    let evidence = marks.first().copied().filter(|first| marks.iter().all(|mark| mark == first));
    let first_line = match form {
        Form::List { .. } => rows.get(start).map_or(0, |row| row.line),
        // An empty cell may come before the first row that was sampled.
        Form::Table(_) => rows[..start].last().map_or(0, |row| row.line + 1),
    };
    Ok(Layout { separator: *separator, first_line, form, evidence })
}

/// The first rows that are not blank. A fault ends them; the real pass reports it.
fn split(sample: &[u8], is_whole: bool, separator: u8) -> Vec<Row> {
    let (mut fields, mut field) = (Fields::new(sample, separator), Field::default());
    let mut rows: Vec<Row> = Vec::new();
    while rows.len() <= SAMPLE_ROWS && fields.next(&mut field).unwrap_or(false) {
        if field.column == 0 {
            rows.push(Row { line: field.line, cells: Vec::new(), has_number: false });
        }
        let row = rows.last_mut().expect("a row begins at column 0");
        row.has_number |= is_number(&field.text);
        row.cells.push(field.text.clone());
        if field.ends_row && row.filled_width() == 0 {
            rows.pop();
        }
    }
    if rows.len() > SAMPLE_ROWS || rows.len() > 1 && !is_whole {
        rows.pop();
    }
    rows
}

fn opens_list(cell: &str) -> bool {
    let inside = cell.trim_matches(['[', ']', ' ']);
    cell.starts_with('[') && (inside.is_empty() || is_value(inside))
}

/// The commonest width of the rows that hold numbers, or else of all rows. The later width wins a tie.
fn usual_width(rows: &[Row], width: impl Fn(&Row) -> usize) -> usize {
    let any_number = rows.iter().any(|row| row.has_number);
    let mut seen = BTreeMap::new();
    for (index, row) in rows.iter().enumerate().filter(|(_, row)| row.has_number == any_number) {
        let (count, last) = seen.entry(width(row)).or_insert((0, 0));
        (*count, *last) = (*count + 1, index);
    }
    seen.into_iter().max_by_key(|&(_, rank)| rank).map_or(1, |(width, _)| width)
}

/// How well a separator explains the text: whether it sets numbers apart, and how many rows it gives one width.
fn count_aligned(rows: &[Row]) -> usize {
    let width = usual_width(rows, |row| row.cells.len());
    let aligned = rows.iter().filter(|row| width > 1 && row.cells.len() == width).count();
    let has_numbers = rows.iter().any(|row| row.has_number);
    if has_numbers || rows.len() == 1 { aligned } else { 0 }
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

fn numeric_columns(rows: &[Row]) -> Vec<usize> {
    let width = usual_width(rows, |row| row.cells.len());
    let regular = || rows.iter().filter(|row| row.cells.len() == width);
    (0..width).filter(|&column| regular().any(|row| is_number(row.cell(column)))).collect()
}

/// The row that names the columns, if any, and the first row of data.
fn find_header(rows: &[Row]) -> (Option<&Row>, usize) {
    let (width, filled) = (usual_width(rows, |row| row.cells.len()), usual_width(rows, Row::filled_width));
    let numeric = numeric_columns(rows);
    let (mut header, mut start): (Option<&Row>, usize) = (None, 0);
    for (index, row) in rows.iter().enumerate() {
        let is_heading = |&column: &usize| !row.cell(column).is_empty() && !is_value(row.cell(column));
        let spans_table = (filled..=width).contains(&row.cells.len()) || row.filled_width() == filled;
        // Text in one column of numbers makes a header, though other names be numbers. pandas leaves the first empty.
        let names_columns = spans_table
            && numeric.iter().any(is_heading)
            && numeric.iter().all(|&column| column == 0 || !row.cell(column).is_empty());
        // Text right below a header is a bad value. Only in a single column could the upper one be a title.
        let follows_header = width > 1 && header.is_some_and(|header| header.line + 1 == row.line);
        // Spreadsheets pad a title to the table's width, so only a blank line tells it from a row of empty cells.
        let stands_apart = row.cells.len() != width || rows.get(index + 1).is_some_and(|next| next.line > row.line + 1);
        let is_title = stands_apart && !row.cells.iter().any(|cell| is_value(cell));
        if follows_header {
            break;
        } else if names_columns && !(row.has_number && header.is_some()) {
            (header, start) = (Some(row), index + 1);
        } else if header.is_none() && is_title {
            start = if start == index { index + 1 } else { start };
        } else if header.is_some() || is_value(row.cell(0)) || spans_table && row.has_number {
            break;
        }
    }
    (header, start)
}

fn table(rows: &[Row], header: Option<&Row>, column: usize) -> Form {
    let (min_width, max_width) = match header {
        Some(header) => (header.filled_width(), header.cells.len()),
        None => (usual_width(rows, Row::filled_width), usual_width(rows, |row| row.cells.len())),
    };
    Form::Table(Table { column, min_width: min_width.max(column + 1), max_width })
}

fn list_columns(header: Option<&Row>, columns: &[usize]) -> String {
    let name = |&column: &usize| header.map_or(column.to_string(), |header| show(header.cell(column)));
    let names: Vec<String> = columns.iter().take(12).map(name).collect();
    names.join(", ") + if columns.len() > names.len() { ", ..." } else { "" }
}

fn pick_only_column(rows: &[Row]) -> Result<(usize, Form)> {
    let (header, start) = find_header(rows);
    let data = &rows[start..];
    match numeric_columns(data)[..] {
        // Nothing here is a number, and reading it as a list says so.
        [] if !rows.is_empty() => Ok((start.min(rows.len() - 1), Form::List { bracketed: false })),
        [] => Ok((0, table(rows, None, 0))),
        [column] => Ok((start, table(data, header, column))),
        [_, _, _, ..] if header.is_none() && data.len() == 1 => Ok((start, Form::List { bracketed: false })),
        ref columns => refuse!(
            "line {}: more than one column holds numbers ({}); choose one with --column{}",
            data[0].line,
            list_columns(header, columns),
            if header.is_some() { "" } else { ", put [ ] around a list, or add --decimal comma if 1,5 is one number" }
        ),
    }
}

fn pick_column(rows: &[Row], wanted: &str) -> Result<(usize, Form)> {
    let (header, start) = find_header(rows);
    let index = wanted.parse::<usize>().ok();
    // A name that is a number could be a value too. It is a name in a known header, or where no index fits.
    let index_fits = index.is_some_and(|index| numeric_columns(&rows[start..]).contains(&index));
    let candidates = match header {
        Some(_) if index.is_some() => start - 1..start,
        None if index_fits => 0..0,
        None if index.is_some() => start..rows.len().min(start + 1),
        _ => 0..rows.iter().position(|row| row.cells.iter().all(|cell| is_number(cell))).unwrap_or(rows.len()),
    };
    let folded = wanted.trim().to_lowercase();
    let matchers: [&dyn Fn(&str) -> bool; 2] = [&|cell| cell == wanted, &|cell| cell.to_lowercase() == folded];
    for is_wanted in matchers {
        let named = |row: &Row| (0..row.cells.len()).filter(|&at| is_wanted(row.cell(at))).collect::<Vec<usize>>();
        // A title may hold the name too, so the header that was found goes first.
        let found =
            header.map(|_| start - 1).into_iter().chain(candidates.clone()).find(|&at| !named(&rows[at]).is_empty());
        let Some(at) = found.filter(|&at| index.is_none() || !rows[at].cells.iter().all(|cell| is_number(cell))) else {
            continue;
        };
        // Had the name come in a row above the header that was found, that header would be a bad value.
        let at = candidates.clone().find(|&above| rows[above].cells == rows[at].cells).unwrap_or(at);
        return match named(&rows[at])[..] {
            [column] => Ok((at + 1, table(rows, Some(&rows[at]), column))),
            ref columns => {
                refuse!(
                    "line {}: the columns {columns:?} are all named {}; give one's index",
                    rows[at].line,
                    show(wanted)
                )
            }
        };
    }
    let width = header.map_or(usual_width(&rows[start..], |row| row.cells.len()), |header| header.cells.len());
    match index {
        Some(index) if index < width => Ok((start, table(&rows[start..], header, index))),
        _ => {
            let columns = list_columns(header, &(0..width).collect::<Vec<usize>>());
            refuse!("there is no column {}; give --column one of {columns}", show(wanted))
        }
    }
}
