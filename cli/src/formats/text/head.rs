//! Tells the titles and the header from the data.

use super::args::Separator;
use super::cell::{Kind, doubt, show};
use super::number::Number;
use super::rows::Row;
use super::sample::Sample;
use crate::failure::Result;

/// The top of a table. Indices are those of the sample's rows.
pub struct Head {
    /// The header, or else a comment that does as one.
    pub names: Option<Row>,
    /// Whether an option has said which row that is, by naming one of its cells.
    is_named: bool,
    /// The first row of data.
    pub start: usize,
}

impl Sample<'_> {
    pub fn head(&mut self) -> Head {
        let is_data = |row: &Row| self.has_value(row) || self.holds(row, Kind::Faulty) && !self.holds(row, Kind::Word);
        let find_data =
            |from: usize| (from..self.rows.len()).find(|&at| self.is_full(&self.rows[at]) && is_data(&self.rows[at]));
        let mut top = find_data(0).unwrap_or(self.rows.len());
        // `Sales, 2024` is a title if a blank line and a header follow.
        if self.width > 1
            && find_data(top + 1) == Some(top + 2)
            && !self.adjoins_next(top)
            && self.likely_header(top).is_none()
        {
            top += if self.likely_header(top + 2).is_some() { 2 } else { 0 };
        }
        self.make_room_for_row_names(top);
        let (rows, args, likely) = (&self.rows, self.args, self.likely_header(top));
        let start = likely.or((0..top).find(|&at| self.may_be_data(at))).unwrap_or(top);
        if args.lines.no_header {
            return Head { names: None, is_named: false, start };
        }
        let likely = likely.or((start..rows.len()).find(|&at| args.lines.header && self.is_full(&rows[at])));
        let is_open = |at: usize| at == top && likely.is_none_or(|likely| !self.adjoins_next(likely));
        let others = (0..rows.len()).filter(|&at| !self.has_value(&rows[at]) || is_open(at)).map(|at| &rows[at]);
        let comments = self.comments.iter().rev().filter(|row| self.is_full(row) && !self.has_value(row));
        let likely = likely.map(|at| &rows[at]);
        let named = args.column.iter().chain(&args.by).find_map(|name| {
            // A name that is also an index is one only in a header that is known.
            let is_index = name.parse::<usize>().is_ok_and(|index| index < self.width);
            let others = others.clone().chain(comments.clone()).filter(|_| !is_index);
            likely.into_iter().chain(others).find(|row| !row.columns_named(name).is_empty())
        });
        let names = named.or(likely).or(comments.clone().next());
        let below = |header: &Row| rows.partition_point(|row| row.line <= header.line);
        let start = names.filter(|names| !names.is_comment).map_or(start, below);
        Head { names: names.cloned(), is_named: named.is_some(), start }
    }

    /// Whether it has such a cell in a column of values.
    fn holds(&self, row: &Row, kind: Kind) -> bool {
        self.valued.iter().any(|&column| self.args.kind(row.cell(column)) == kind)
    }

    /// Whether no blank line parts this row from the next.
    fn adjoins_next(&self, at: usize) -> bool {
        self.rows.get(at + 1).is_some_and(|next| next.line == self.rows[at].line + 1)
    }

    /// With no header below it, only words that stand apart or alone are a title. Spreadsheets pad one to the table's width.
    fn may_be_data(&self, at: usize) -> bool {
        let row = &self.rows[at];
        let is_split = row.width() == self.width || row.width() > 1 && self.separator != Separator::Space;
        self.is_full(row)
            || self.has_value(row) && self.width > 1
            || self.args.kind(row.cell(0)) != Kind::Word
            || is_split && self.adjoins_next(at)
    }

    /// R writes no heading above its rows' names. A row that a decimal comma has widened must not pass for that.
    fn make_room_for_row_names(&mut self, top: usize) {
        let ([.., header], data @ [_, ..]) = self.rows.split_at_mut(top) else { return };
        let are_quoted = header.begins_quoted && data.iter().all(|row| row.begins_quoted);
        let are_numbered = self.separator != Separator::Comma && counts_from(1, data.iter().map(|row| row.cell(0)));
        let is_one_short = header.width() + 1 == self.filled_width && header.line + 1 == data[0].line;
        if is_one_short && (are_quoted || are_numbered && self.width > 2) {
            header.spans.insert(0, 0..0);
        }
    }

    /// `top` is the first full row with a value.
    fn likely_header(&self, top: usize) -> Option<usize> {
        let rows = &self.rows;
        let filled = |at: usize| rows[at].cells().filter(|cell| !cell.is_empty()).count();
        let is_wide = |at: usize| self.is_full(&rows[at]) || self.spans(&rows[at]) && filled(at) > 1;
        let is_heading = |&at: &usize| is_wide(at) && self.holds(&rows[at], Kind::Word);
        let Some(last) = (0..top).rfind(is_heading) else {
            let is_mixed = |row: &Row| self.holds(row, Kind::Word) || self.is_numbered_by_pandas(top);
            return rows.get(top).is_some_and(is_mixed).then_some(top).filter(|_| top + 1 < rows.len());
        };
        // Words right below a header are bad values. In one column, a phrase above them is a title.
        let paragraph = (0..last).rfind(|&at| !self.adjoins_next(at)).map_or(0, |before| before + 1)..=last;
        let is_title = |at: usize| self.width == 1 && at < last && rows[at].cell(0).contains(&b' ');
        paragraph.rev().filter(|at| is_heading(at) && !is_title(*at)).max_by_key(|&at| filled(at))
    }

    fn has_empty_corner(&self, at: usize) -> bool {
        self.rows[at].cell(0).is_empty() && self.rows[at + 1..].iter().all(|row| !row.cell(0).is_empty())
    }

    /// `,0,1` above rows that each begin with their label.
    fn is_numbered_by_pandas(&self, at: usize) -> bool {
        self.has_empty_corner(at) && counts_from(0, self.rows[at].cells().take(self.filled_width).skip(1))
    }

    /// Refuses a line at the top that may or may not be data, if it has a value in this column.
    pub fn check(&self, head: &Head, column: usize) -> Result<()> {
        let (rows, lines) = (&self.rows, &self.args.lines);
        let has_value = |at: usize| self.args.kind(rows[at].cell(column)).is_value();
        let either = |at: usize, what: &str, as_that: String, as_data: String| {
            let what = format!("{} may be {what} or data", show(rows[at].cell(column)));
            doubt(rows[at].line, &what, &as_that, &as_data)
        };
        // These options speak of the first row, so any above it must go.
        let from = |at: usize| if at > 0 { format!("--skip-rows {} ", rows[at].line - 1) } else { String::new() };
        let heading = |at: usize, as_data: Option<String>| {
            either(at, "a heading", from(at) + "--header", as_data.unwrap_or(from(at) + "--no-header"))
        };
        let header = head.names.as_ref().filter(|names| !names.is_comment).map(|_| head.start - 1);
        let titles = (0..header.unwrap_or(0)).rev().take_while(|&at| self.adjoins_next(at));
        if let Some(at) = titles.filter(|&at| self.spans(&rows[at])).find(|&at| has_value(at)) {
            let skip_header = format!("--skip-lines {}", rows[head.start - 1].line);
            return either(at, "part of a title", format!("--skip-rows {}", rows[at].line), skip_header);
        }
        let is_below_header = head.is_named || header.is_some_and(|at| self.adjoins_next(at));
        match header {
            _ if lines.no_header || lines.header && is_below_header => Ok(()),
            Some(at) if !(lines.header || head.is_named || self.is_numbered_by_pandas(at)) && has_value(at) => {
                heading(at, None)
            }
            None if head.names.is_some() => Ok(()),
            _ if !self.may_be_heading(head.start, column, is_below_header) => Ok(()),
            _ => heading(head.start, is_below_header.then(|| "--header".into())),
        }
    }

    /// Whether a number could name its column: a year, the column's own number, or a figure unlike those below it.
    /// Right below a header it takes more to think so.
    fn may_be_heading(&self, at: usize, column: usize, is_below_header: bool) -> bool {
        let value = |row: &Row| Number::guess(row.cell(column)).map(|number| number.value);
        let [row, below @ ..] = &self.rows[at..] else { return false };
        let Some(name) = value(row).filter(|_| !below.is_empty()) else { return false };
        let values: Vec<f64> = below.iter().filter_map(value).collect();
        let is_year = |value: &f64| (1900.0..2100.0).contains(value);
        let is_whole = row.cell(column).iter().all(u8::is_ascii_digit);
        let is_lone_year = is_whole && is_year(&name) && (values.is_empty() || !values.iter().all(is_year));
        let stands_out = is_whole && values.iter().all(|value| value.abs() * 10.0 < name);
        let is_next_year = |cell| Number::guess(cell).is_some_and(|other| (other.value - name).abs() == 1.0);
        let stands_out = stands_out || !values.iter().any(is_year) && is_lone_year && row.cells().any(is_next_year);
        if is_below_header || row.filled_width() == 1 {
            return is_lone_year && stands_out;
        }
        let has_word = row.cells().any(|cell| self.args.kind(cell) == Kind::Word);
        let numbers_columns = counts_from(0, row.cells().skip(usize::from(has_word && row.width() > 2)));
        is_lone_year || stands_out && has_word && values.len() > 2 || self.has_empty_corner(at) || numbers_columns
    }
}

/// Whether the cells are `first` and the whole numbers after it, as programs name rows and columns.
fn counts_from<'a>(first: usize, cells: impl Iterator<Item = &'a [u8]>) -> bool {
    cells.zip(first..).all(|(cell, number)| cell == number.to_string().as_bytes())
}
