//! The first rows of a text, and what can be counted in them.

use super::fields::{Field, Fields, Syntax};
use super::number::is_number;
use std::collections::BTreeMap;

const SAMPLE_ROWS: usize = 2000;

#[derive(Clone)]
pub struct Row {
    pub line: u64,
    pub cells: Vec<String>,
    pub has_number: bool,
    pub begins_quoted: bool,
}

impl Row {
    /// Its width without the empty cells at its end.
    pub fn filled_width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub fn is_all_numbers(&self) -> bool {
        self.cells.iter().all(|cell| is_number(cell))
    }
}

/// The first rows that are not blank. A fault ends them; the real pass reports it.
pub fn split(sample: &[u8], is_whole: bool, syntax: Syntax) -> Vec<Row> {
    let (mut fields, mut field) = (Fields::new(sample, syntax), Field::default());
    let mut rows: Vec<Row> = Vec::new();
    while rows.len() <= SAMPLE_ROWS && fields.next(&mut field).unwrap_or(false) {
        if field.is_comment {
            continue;
        }
        if field.column == 0 {
            rows.push(Row { line: field.line, cells: Vec::new(), has_number: false, begins_quoted: field.quoted });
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

/// The commonest width of the rows that hold numbers, or else of all rows. The later width wins a tie.
fn commonest(rows: &[Row], width: impl Fn(&Row) -> usize) -> usize {
    let any_number = rows.iter().any(|row| row.has_number);
    let mut seen = BTreeMap::new();
    for (index, row) in rows.iter().enumerate().filter(|(_, row)| row.has_number == any_number) {
        let (count, last) = seen.entry(width(row)).or_insert((0, 0));
        (*count, *last) = (*count + 1, index);
    }
    seen.into_iter().max_by_key(|&(_, rank)| rank).map_or(1, |(width, _)| width)
}

pub fn usual_width(rows: &[Row]) -> usize {
    commonest(rows, |row| row.cells.len())
}

pub fn usual_filled_width(rows: &[Row]) -> usize {
    commonest(rows, Row::filled_width)
}

pub fn numeric_columns(rows: &[Row]) -> Vec<usize> {
    let width = usual_width(rows);
    let regular = || rows.iter().filter(|row| row.cells.len() == width);
    (0..width).filter(|&column| regular().any(|row| is_number(row.cell(column)))).collect()
}

/// Whether the cells are `first` and the whole numbers after it, as programs name rows and columns.
pub fn counts_from<'a>(first: usize, cells: impl IntoIterator<Item = &'a String>) -> bool {
    cells.into_iter().zip(first..).all(|(cell, number)| *cell == number.to_string())
}
