//! Notes on lines that may or may not be data. Nothing here changes what is read.

use super::args::LineArgs;
use super::column::{Choice, Columns};
use super::fields::{BLANKS, Field, Syntax};
use super::layout::{Form, Layout};
use super::number::{is_number, is_value, plain, show};
use super::sample::{Row, counts_from, split};
use super::walk::is_total;

const KEEP_COMMENTS: &str = "add --no-comments if rows begin with #";

pub struct Guess {
    /// Which line, and what was made of it.
    pub decision: String,
    /// How to decide otherwise.
    pub remedy: &'static str,
}

impl Guess {
    pub(super) fn total_counted(line: u64) -> Self {
        let decision = format!("line {line} is labelled as a total, and was read as data");
        Self { decision, remedy: "start such lines with # to leave them out" }
    }
}

/// Why a text gave no rows, unless it plainly has none.
pub fn about_no_rows(sample: &[u8], args: &LineArgs) -> Option<Guess> {
    if sample.trim_ascii_start().starts_with(b"#") && sample.iter().any(u8::is_ascii_digit) {
        let decision = format!("line {} and all below it were skipped as comments", args.syntax(BLANKS).first_line);
        return Some(Guess { decision, remedy: KEEP_COMMENTS });
    }
    let skipped = args.skip_rows.filter(|&count| count > 0)?;
    Some(Guess { decision: format!("no row follows line {skipped}"), remedy: "check --skip-rows" })
}

/// Why a table has no numbers, if its comments have some. `lines` are split as if there were no comments.
pub fn about_no_numbers(rows: &[Row], lines: &[Row]) -> Option<Guess> {
    let first_line = lines.iter().find(|line| line.has_number && line.cell(0).starts_with('#')).map(|row| row.line);
    CommentedRows { first_line, count: 1 }.guess().filter(|_| !rows.iter().any(|row| row.has_number))
}

/// The doubts that one column raises about where the data begins.
pub fn about_head(columns: &Columns, choice: &Choice, column: Option<usize>) -> Vec<Guess> {
    let (Some(column), Columns { rows, args, .. }) = (column, columns) else { return Vec::new() };
    let (header, (above, data)) = (choice.head.header.as_ref(), rows.split_at(choice.head.start));
    let titles = &above[..above.partition_point(|row| header.is_none_or(|header| row.line < header.line))];
    let mut guesses = Vec::new();
    let mut note = |row: &Row, verdict: &str, remedy| {
        let decision = format!("line {}, with {}, was {verdict}", row.line, show(row.cell(column)));
        guesses.push(Guess { decision, remedy });
    };

    if let Some(title) = titles.iter().find(|title| is_number(title.cell(column))) {
        note(title, "skipped as a title", "if it is data, move it below the header; if not, --skip-rows says so");
    }
    match header {
        _ if choice.is_by_name || args.no_header => {}
        Some(header) if args.header => {
            let follows_comment = columns.commented_headers.iter().any(|comment| comment.line < header.line);
            if header.has_number && follows_comment {
                note(header, "taken as the header", "leave out --header if the comment above it is the header");
            }
        }
        Some(header) if is_number(header.cell(column)) => {
            note(header, "taken as the header", "add --no-header if it is data")
        }
        Some(header) if header.cells.len() == 1 && titles.last().is_some_and(|title| title.line + 1 == header.line) => {
            note(header, "taken as the header", "if the header is above it, give --column its name");
        }
        _ => {}
    }
    let filled = &data[data.iter().take_while(|row| row.cell(column).is_empty()).count()..];
    let doubtful = filled.split_first().filter(|(first, rest)| !args.no_header && may_be_header(first, rest, column));
    match (doubtful, header) {
        (Some((first, _)), None) => {
            note(first, "read as data", "add --header if it holds the headings, or --no-header if not")
        }
        // What stands apart above it may be a title and no header.
        (Some((first, _)), Some(header)) if !choice.is_by_name && header.line + 1 < first.line => {
            note(
                first,
                "read as data",
                "if it holds the headings, add --header, and --skip-rows for the lines above it",
            );
        }
        _ => {}
    }
    guesses
}

/// Whether a number could be its column's name: a year, a column's own number, or a figure unlike those below it.
fn may_be_header(row: &Row, below: &[Row], column: usize) -> bool {
    let value = |row: &Row| plain(row.cell(column)).parse::<f64>().ok();
    let values: Vec<f64> = below.iter().filter_map(value).collect();
    let Some(name) = value(row).filter(|_| !values.is_empty()) else { return false };
    let is_whole = row.cell(column).parse::<u32>().is_ok();
    let is_year = |value: &f64| (1800.0..2200.0).contains(value);
    let stands_out = is_whole && values.iter().all(|value| value.abs() * 10.0 < name);
    if row.filled_width() == 1 {
        return is_year(&name) && stands_out;
    }
    let has_word = row.cells.iter().any(|cell| !cell.is_empty() && !is_value(cell));
    let has_empty_corner = row.cell(0).is_empty() && below.iter().all(|row| !row.cell(0).is_empty());
    let numbers_columns =
        counts_from(0, &row.cells) || has_word && row.cells.len() > 2 && counts_from(0, &row.cells[1..]);
    is_whole && is_year(&name) && !values.iter().all(is_year)
        || stands_out && has_word && values.len() > 2
        || has_empty_corner
        || numbers_columns
}

/// The comments among a table's rows that would do as rows, such as `#1001,10`.
#[derive(Default)]
pub struct CommentedRows {
    first_line: Option<u64>,
    count: u64,
}

impl CommentedRows {
    pub fn consider(&mut self, comment: &Field, layout: &Layout) {
        let Form::Table(table) = layout.form else { return };
        let is_row = |row: &Row| {
            // Starting a total with # is how one leaves it out.
            let is_meant = |(column, cell): (usize, &String)| is_total(cell.trim_start_matches(['#', ' ']), column);
            row.cells.len() >= table.min_width
                && row.filled_width() <= table.max_width
                && is_number(row.cell(table.column))
                && !(layout.syntax.separator == BLANKS && row.cell(0) == "#")
                && !row.cells.iter().enumerate().any(is_meant)
        };
        if split(comment.text.as_bytes(), true, Syntax { has_comments: false, ..layout.syntax }).iter().any(is_row) {
            self.first_line.get_or_insert(comment.line);
            self.count += 1;
        }
    }

    pub fn guess(self) -> Option<Guess> {
        let decision = match (self.first_line?, self.count - 1) {
            (line, 0) => format!("line {line} looks like a row, but was skipped as a comment"),
            (line, more) => format!("line {line} and {more} more look like rows, but were skipped as comments"),
        };
        Some(Guess { decision, remedy: KEEP_COMMENTS })
    }
}
