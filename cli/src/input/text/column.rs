//! Chooses the column of a table to read.

use super::args::LineArgs;
use super::fields::BLANKS;
use super::guess::{self, Guess};
use super::header::{Head, first_full_row, omits_row_names};
use super::number::{is_number, is_value, show};
use super::sample::{Row, numeric_columns, usual_filled_width, usual_width};
use crate::failure::{Result, refuse};

/// How many of a wide table's columns are searched for doubts about its header.
const DOUBTED_COLUMNS: usize = 64;

type IsName<'a> = &'a dyn Fn(&str) -> bool;

pub struct Choice {
    pub head: Head,
    /// `None` if the data is a list in one row.
    pub column: Option<usize>,
    pub is_by_name: bool,
    pub key_column: Option<usize>,
}

impl Choice {
    /// A choice that no name decided.
    pub fn of(head: Head, column: Option<usize>) -> Self {
        Self { head, column, is_by_name: false, key_column: None }
    }
}

/// What a column is chosen from.
pub struct Columns<'a> {
    pub rows: &'a [Row],
    /// The comments above the data that are as wide as the table, as rows. NumPy writes its header so.
    pub commented_headers: Vec<Row>,
    pub separator: u8,
    pub args: &'a LineArgs,
}

impl Columns<'_> {
    /// The one column that holds numbers.
    pub fn only(&self, mut head: Head) -> Result<Choice> {
        let (rows, data) = (self.rows, &self.rows[head.start..]);
        let column = match (&numeric_columns(data)[..], &head.header) {
            ([], _) if rows.is_empty() => Some(0),
            ([], Some(header)) if self.args.header && data.is_empty() => {
                refuse!("line {}: no row follows this header; leave out --header if it holds the values", header.line)
            }
            // Nothing here is a number, and reading it as a list says so.
            ([], _) => {
                head.start = head.start.min(rows.len() - 1);
                None
            }
            (&[column], _) => Some(column),
            ([_, _, _, ..], None) if data.len() == 1 => None,
            (columns, header) => refuse!(
                "line {}: more than one column holds numbers ({}); choose one with --column{}",
                data[0].line,
                self.list(&head, columns),
                if header.is_some() {
                    ""
                } else {
                    ", put [ ] around a list, or add --decimal comma if 1,5 is one number"
                }
            ),
        };
        Ok(Choice::of(head, column))
    }

    /// The head of a table that is read whole. Its first column of numbers stands for all where rows are judged.
    pub fn every(&self, mut head: Head, knows_decimal: bool, guesses: &mut Vec<Guess>) -> Result<Choice> {
        // For one column, a row of words with a gap is too doubtful. Here it would put every column in doubt.
        if let (None, [first, below @ ..]) = (&head.header, &self.rows[head.start..]) {
            let is_heading = |&column: &usize| !first.cell(column).is_empty() && !is_value(first.cell(column));
            let spans = first.cells.len() == usual_width(below) && first.filled_width() > 1;
            if spans && !first.has_number && !self.args.no_header && numeric_columns(below).iter().any(is_heading) {
                head = Head::below(self.rows, first.clone());
            }
        }
        let (above, data) = self.rows.split_at(head.start);
        if let (None, Some(first)) = (&head.header, data.first()) {
            let (line, width) = (first.line, usual_filled_width(data));
            let title = above.last().filter(|title| title.line + 1 == line && !self.args.no_header);
            let may_be_one = self.separator == b',' && !knows_decimal && data.iter().all(may_be_one_number);
            match title {
                Some(title) if omits_row_names(title, data, self.separator) => head.header = Some(title.clone()),
                Some(title)
                    if may_be_one
                        || title.filled_width() > 1 && title.filled_width() < width && self.separator != BLANKS =>
                {
                    refuse!(
                        "line {line}: this row has more fields than the header has names; name every column, remove \
                     thousands separators, or add --decimal comma if 1,5 is one number or --no-header if that is a title"
                    )
                }
                None if may_be_one && width == 2 => guesses.push(Guess {
                    decision: format!("line {line} was read as two columns"),
                    remedy: "add --decimal comma if 1,5 is one number, or --decimal point if not",
                }),
                _ => {}
            }
        }
        if let Some(header) = head.header.as_mut().filter(|header| omits_row_names(header, data, self.separator)) {
            header.cells.insert(0, String::new());
        }
        let numeric = numeric_columns(data);
        let choice = Choice::of(head, numeric.first().copied().or(Some(0)));
        let doubts = numeric.iter().take(DOUBTED_COLUMNS).flat_map(|&at| guess::about_head(self, &choice, Some(at)));
        for doubt in doubts {
            if guesses.iter().all(|known| known.remedy != doubt.remedy) {
                guesses.push(doubt);
            }
        }
        Ok(choice)
    }

    /// The names in the header, or else in a comment that is as wide as the table.
    pub fn headings(&self, head: &Head) -> Vec<String> {
        if let Some(header) = &head.header {
            return header.cells.clone();
        }
        let comment = self.commented_headers.last().filter(|comment| !comment.has_number);
        let unmarked = |cell: &String| if cell == "#" { cell } else { cell.trim_start_matches(['#', ' ']) }.into();
        comment.map_or(Vec::new(), |comment| comment.cells.iter().map(unmarked).collect())
    }

    /// The columns that `--column` and `--by` ask for. At least one is given.
    pub fn named(&self, head: Head, column: Option<&str>, by: Option<&str>) -> Result<Choice> {
        let values = match column {
            Some(column) => self.wanted(head, column, "--column", &|_| true)?,
            None => Choice::of(head, None),
        };
        let Some(by) = by.filter(|&by| Some(by) != column) else {
            return Ok(Choice { key_column: by.and(values.column), ..values });
        };
        // The keys themselves are text, and one of them must not pass for its column's name.
        let header_line = values.head.header.as_ref().map(|header| header.line);
        let top_line = header_line.or(self.rows.get(values.head.start).map(|row| row.line));
        let may_move = !values.is_by_name && by.parse::<usize>().is_err();
        let may_be_header =
            |row: &Row| Some(row.line) == header_line || may_move && (!row.has_number || Some(row.line) == top_line);
        let keys = self.wanted(values.head, by, "--by", &may_be_header)?;
        let column = values.column.map_or_else(|| self.only_beside(&keys), Ok)?;
        // A header with a number above the values is still in doubt.
        let is_certain = keys.head.header.as_ref().is_some_and(|header| !is_number(header.cell(column)));
        let is_by_name = values.is_by_name || keys.is_by_name && is_certain;
        Ok(Choice { head: keys.head, column: Some(column), is_by_name, key_column: keys.column })
    }

    /// The one column other than the keys' that holds numbers.
    fn only_beside(&self, keys: &Choice) -> Result<usize> {
        let data = &self.rows[keys.head.start..];
        let is_other = |&column: &usize| Some(column) != keys.column;
        let numeric: Vec<usize> = numeric_columns(data).into_iter().filter(is_other).collect();
        match numeric[..] {
            [column] => Ok(column),
            // Its cells may all be empty. If they are words, reading them says so.
            [] if data.is_empty() || usual_width(data) == 2 => Ok(usize::from(keys.column == Some(0))),
            [] => refuse!("no column beside the keys holds numbers; choose the values with --column"),
            _ => refuse!(
                "line {}: more than one other column holds numbers ({}); choose one with --column",
                data[0].line,
                self.list(&keys.head, &numeric)
            ),
        }
    }

    /// The column of that name, or else of that index. `option` asked for it.
    fn wanted(&self, head: Head, wanted: &str, option: &str, may_be_header: &dyn Fn(&Row) -> bool) -> Result<Choice> {
        let data = &self.rows[head.start..];
        let width = head.header.as_ref().map_or(usual_width(data), |header| header.cells.len());
        let index = wanted.parse::<usize>().ok().filter(|&index| index < width);
        let mut in_rows = self.possible_headers(&head, wanted);
        in_rows.retain(|row| may_be_header(row));
        let in_comments: Vec<&Row> = self.commented_headers.iter().rev().filter(|_| index.is_none()).collect();
        let folded = wanted.trim().to_lowercase();
        let is_same = |cell: &str| cell == wanted;
        let is_alike = |cell: &str| cell.to_lowercase() == folded;
        let is_alike_unmarked = |cell: &str| is_alike(cell.trim_start_matches(['#', ' ']));
        let searches: [(&[&Row], IsName); 5] = [
            (&in_rows, &is_same),
            (&in_rows, &is_alike),
            (&in_comments, &is_same),
            (&in_comments, &is_alike),
            (&in_comments, &is_alike_unmarked),
        ];
        for (candidates, is_wanted) in searches {
            let named = |row: &Row| (0..row.cells.len()).filter(|&at| is_wanted(row.cell(at))).collect::<Vec<usize>>();
            let Some(found) = candidates.iter().find(|row| !named(row).is_empty()) else { continue };
            // Had the name come in a row above the header that was found, that header would be a bad value.
            let twins = candidates.iter().filter(|twin| twin.cells == found.cells);
            let mut header = Row::clone(twins.min_by_key(|twin| twin.line).unwrap_or(found));
            let data = &self.rows[Head::below(self.rows, header.clone()).start..];
            if omits_row_names(&header, data, self.separator) {
                header.cells.insert(0, String::new());
            } else if !data.is_empty() && data.iter().all(|row| row.filled_width() > header.cells.len()) {
                refuse!(
                    "line {}: this row has more fields than the header has names; name every column, give {option} an \
                     index, remove thousands separators, or add --decimal comma if 1,5 is one number",
                    data[0].line
                );
            }
            return match named(&header)[..] {
                [column] => Ok(Choice { is_by_name: true, ..Choice::of(Head::below(self.rows, header), Some(column)) }),
                ref columns => {
                    refuse!(
                        "line {}: the columns {columns:?} are all named {}; give one's index",
                        header.line,
                        show(wanted)
                    )
                }
            };
        }
        if index.is_none() {
            let columns = self.list(&head, &(0..width).collect::<Vec<usize>>());
            let or_header = if head.header.is_none() && !self.args.no_header { ", or add --header" } else { "" };
            refuse!("there is no column {}; give {option} one of {columns}{or_header}", show(wanted));
        }
        Ok(Choice::of(head, index))
    }

    /// The rows to look for a name in. A title may hold it too, so the header that was found goes first.
    fn possible_headers<'a>(&'a self, head: &'a Head, wanted: &str) -> Vec<&'a Row> {
        let rows = self.rows;
        // A name that is a number could be a value too. It is a name in a known header, or where no index fits.
        let others = match wanted.parse::<usize>() {
            _ if self.args.no_header => 0..0,
            Ok(index) if head.header.is_some() || numeric_columns(&rows[head.start..]).contains(&index) => 0..0,
            Ok(index) if index < usual_width(rows) => head.start..rows.len().min(head.start + 1),
            Ok(_) => head.start..first_full_row(rows, head.start) + 1,
            Err(_) => 0..rows.iter().position(Row::is_all_numbers).unwrap_or(rows.len()),
        };
        head.header.iter().chain(rows[others].iter().filter(|row| !row.is_all_numbers())).collect()
    }

    fn list(&self, head: &Head, columns: &[usize]) -> String {
        let header = head.header.as_ref().or(self.commented_headers.last());
        let name = |&column: &usize| header.map_or(column.to_string(), |header| show(header.cell(column)));
        let names: Vec<String> = columns.iter().take(12).map(name).collect();
        names.join(", ") + if columns.len() > names.len() { ", ..." } else { "" }
    }
}

/// Whether a decimal comma or a thousands separator could be all that splits the row.
fn may_be_one_number(row: &Row) -> bool {
    row.cells.len() <= 2 && is_number(&row.cells.join(","))
}

/// `lines` are the same text as `rows`, split as if it had no comments.
pub fn commented_headers(rows: &[Row], head: &Head, lines: Vec<Row>) -> Vec<Row> {
    let (width, filled) = (usual_width(rows), usual_filled_width(rows));
    let first_number = rows[head.start..].iter().find(|row| row.has_number).map_or(u64::MAX, |row| row.line);
    let above = lines.into_iter().take_while(|line| line.line < first_number);
    let as_header = |mut line: Row| {
        let has_mark = line.cells.iter().any(|cell| cell.contains('#'));
        // `#` is a name in `#,name,size`, and only the comment's mark in `# x y`.
        if line.cell(0) == "#" && line.filled_width() > width {
            line.cells.remove(0);
        }
        (has_mark && (filled..=width).contains(&line.filled_width())).then_some(line)
    };
    // Beside a header in plain sight, a comment with numbers is more likely a row.
    above.filter(|line| head.header.is_none() || !line.has_number).filter_map(as_header).collect()
}
