//! Tells the titles and the header from the data.

use super::args::LineArgs;
use super::number::is_value;
use super::sample::{Row, counts_from, numeric_columns, usual_filled_width, usual_width};

/// The top of a table.
pub struct Head {
    /// The row that names the columns.
    pub header: Option<Row>,
    /// The index of the first row of data.
    pub start: usize,
}

impl Head {
    pub fn find(rows: &[Row], args: &LineArgs) -> Self {
        let Self { header, start } = Self::guess(rows);
        match header {
            Some(_) if args.no_header => Self { header: None, start: start - 1 },
            None if args.header && !rows.is_empty() => Self::below(rows, rows[first_full_row(rows, start)].clone()),
            header => Self { header, start },
        }
    }

    pub fn below(rows: &[Row], header: Row) -> Self {
        Self { start: rows.partition_point(|row| row.line <= header.line), header: Some(header) }
    }

    fn guess(rows: &[Row]) -> Self {
        let (width, filled) = (usual_width(rows), usual_filled_width(rows));
        let numeric = numeric_columns(rows);
        let (mut header, mut start): (Option<&Row>, usize) = (None, 0);
        for (index, row) in rows.iter().enumerate() {
            let is_heading = |&column: &usize| !row.cell(column).is_empty() && !is_value(row.cell(column));
            let spans_table = spans(row, filled, width);
            // Text in one column of numbers makes a header, though other names be numbers. pandas leaves the first empty.
            let names_columns = spans_table
                && (numeric.iter().any(is_heading) || is_numbered_by_pandas(row, &rows[index + 1..]))
                && numeric.iter().all(|&column| column == 0 || !row.cell(column).is_empty());
            // Text right below a header is a bad value. Only in a single column could the upper one be a title.
            let follows_header = width > 1 && header.is_some_and(|header| header.line + 1 == row.line);
            // Spreadsheets pad a title to the table's width, so only a blank line tells it from a row of empty cells.
            let stands_apart =
                row.cells.len() != width || rows.get(index + 1).is_some_and(|next| next.line > row.line + 1);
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
        Self { header: header.cloned(), start }
    }
}

fn spans(row: &Row, filled: usize, width: usize) -> bool {
    (filled..=width).contains(&row.cells.len()) || row.filled_width() == filled
}

/// `,0,1` above rows that each begin with their label.
fn is_numbered_by_pandas(row: &Row, below: &[Row]) -> bool {
    row.cell(0).is_empty()
        && counts_from(0, row.cells[..row.filled_width()].iter().skip(1))
        && !below.is_empty()
        && below.iter().all(|row| !row.cell(0).is_empty())
}

/// The first row from `start` on that fills the table's width, as a title does not. There must be rows.
pub fn first_full_row(rows: &[Row], start: usize) -> usize {
    let (width, filled) = (usual_width(rows), usual_filled_width(rows));
    let is_full = |row: &Row| spans(row, filled, width) && row.filled_width() >= filled;
    (start..rows.len()).find(|&index| is_full(&rows[index])).unwrap_or(start.min(rows.len() - 1))
}

/// Whether the header is one name short because the rows begin with names of their own, as R writes them.
/// A row that a decimal comma or a thousands separator has widened must not pass.
pub fn omits_row_names(header: &Row, data: &[Row], separator: u8) -> bool {
    let are_quoted = header.begins_quoted && data.iter().all(|row| row.begins_quoted);
    let are_numbered =
        separator != b',' && header.cells.len() > 1 && counts_from(1, data.iter().map(|row| &row.cells[0]));
    !data.is_empty() && usual_filled_width(data) == header.cells.len() + 1 && (are_quoted || are_numbered)
}
