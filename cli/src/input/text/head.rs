//! Tells the titles and the header from the data, and finds the columns that were asked for.

use super::args::TextArgs;
use super::cell::{Kind, show};
use super::number::Number;
use super::rows::{Row, Separator};
use super::sample::Sample;
use crate::failure::{Result, refuse};

/// The top of a table. Indices are those of the sample's rows.
pub struct Head<'a> {
    args: &'a TextArgs,
    pub sample: Sample,
    /// The columns in which values outnumber words.
    pub valued: Vec<usize>,
    header: Option<usize>,
    /// The header, or else a comment that does as one.
    pub names: Option<Row>,
    /// Whether an option named one of its cells.
    is_named: bool,
    /// The first row of data.
    pub start: usize,
}

impl<'a> Head<'a> {
    pub fn find(sample: Sample, args: &'a TextArgs) -> Self {
        let mut head = Self { args, sample, valued: Vec::new(), header: None, names: None, is_named: false, start: 0 };
        let rows = &head.sample.rows;
        let first_value = rows.iter().position(|row| head.is_full(row) && head.has_value(row)).unwrap_or(rows.len());
        let count = |column, is: fn(Kind) -> bool| {
            rows[first_value..].iter().filter(|row| is(args.kind(row.cell(column)))).count()
        };
        let is_valued = |&column: &usize| match rows.last() {
            Some(last) if first_value == rows.len() => last.cell(column).is_empty(),
            _ => count(column, Kind::is_value) >= count(column, |kind| kind == Kind::Word).max(1),
        };
        head.valued = (0..head.sample.width).filter(is_valued).collect();
        let is_faulty = |row: &Row| head.is_full(row) && head.holds(row, Kind::Faulty) && !head.holds(row, Kind::Word);
        let top = rows[..first_value].iter().position(is_faulty).unwrap_or(first_value);
        head.make_room_for_row_names(top);

        let found = head.likely_header(top);
        head.start = found.unwrap_or_else(|| (0..top).find(|&at| head.may_be_data(at)).unwrap_or(top));
        if top == head.sample.rows.len() && found.is_none() {
            head.start = head.sample.rows.iter().position(|row| head.is_full(row)).unwrap_or(0);
        }
        if !args.lines.no_header {
            let first_full = (head.start..head.sample.rows.len()).find(|&at| head.is_full(&head.sample.rows[at]));
            head.settle(found.or(first_full.filter(|_| args.lines.header)), top);
        }
        head
    }

    fn spans(&self, row: &Row) -> bool {
        row.width() >= self.sample.filled_width && row.filled_width() <= self.sample.width
    }

    fn is_full(&self, row: &Row) -> bool {
        self.spans(row) && row.filled_width() >= self.sample.filled_width
    }

    pub fn has_value(&self, row: &Row) -> bool {
        row.cells().any(|cell| self.args.kind(cell).is_value())
    }

    /// Whether it has such a cell in a column of values.
    fn holds(&self, row: &Row, kind: Kind) -> bool {
        self.valued.iter().any(|&column| self.args.kind(row.cell(column)) == kind)
    }

    /// Whether no blank line parts this row from the next.
    fn adjoins_next(&self, at: usize) -> bool {
        self.sample.rows.get(at + 1).is_some_and(|next| next.line == self.sample.rows[at].line + 1)
    }

    /// Spreadsheets pad a title to the table's width, so only a blank line tells it from a row of empty cells.
    fn may_be_data(&self, at: usize) -> bool {
        let row = &self.sample.rows[at];
        self.args.kind(row.cell(0)) != Kind::Word
            || self.holds(row, Kind::Number) && self.sample.width > 1
            || row.width() == self.sample.width && self.adjoins_next(at)
    }

    /// R writes no heading above its rows' names. A row that a decimal comma has widened must not pass for that.
    fn make_room_for_row_names(&mut self, top: usize) {
        let Sample { rows, separator, width, .. } = &mut self.sample;
        let ([.., header], data @ [_, ..]) = rows.split_at_mut(top) else { return };
        let are_quoted = header.begins_quoted && data.iter().all(|row| row.begins_quoted);
        let are_numbered =
            *separator != Separator::Comma && *width > 2 && counts_from(1, data.iter().map(|row| row.cell(0)));
        if header.width() + 1 == *width && (are_quoted || are_numbered) {
            header.shift_right();
        }
    }

    /// `top` is the first full row with a value.
    fn likely_header(&self, top: usize) -> Option<usize> {
        let rows = &self.sample.rows;
        let filled = |at: usize| rows[at].cells().filter(|cell| !cell.is_empty()).count();
        let is_heading = |&at: &usize| {
            self.spans(&rows[at]) && self.holds(&rows[at], Kind::Word) && (filled(at) > 1 || self.is_full(&rows[at]))
        };
        let Some(last) = (0..top).rfind(is_heading) else {
            let (row, below) = rows[top..].split_first().filter(|(_, below)| !below.is_empty())?;
            let is_by_pandas = row.cell(0).is_empty()
                && counts_from(0, row.cells().take(row.filled_width()).skip(1))
                && below.iter().all(|row| !row.cell(0).is_empty());
            return (self.holds(row, Kind::Word) || is_by_pandas).then_some(top);
        };
        // Words right below a header are bad values. In one column, a phrase above them is a title.
        let paragraph = (0..last).rfind(|&at| !self.adjoins_next(at)).map_or(0, |before| before + 1)..=last;
        let is_title = |at: usize| self.sample.width == 1 && at < last && rows[at].cell(0).contains(&b' ');
        paragraph.rev().filter(|at| is_heading(at) && !is_title(*at)).max_by_key(|&at| filled(at))
    }

    /// Takes as the header the row in which a wanted name stands, or else the likely one.
    fn settle(&mut self, likely: Option<usize>, top: usize) {
        let Sample { rows, comments, width, .. } = &self.sample;
        let as_names = |comment: &Row| {
            // `#` is a name in `#,name,size`, and only the comment's mark in `# x y`.
            let mut row = comment.clone();
            if row.cell(0) == b"#" && row.filled_width() > *width {
                row.shift_left();
            }
            (self.is_full(&row) && !self.has_value(&row)).then_some((None, row))
        };
        let commented: Vec<(Option<usize>, Row)> = comments.iter().rev().filter_map(as_names).collect();
        let is_other = |&at: &usize| {
            !self.has_value(&rows[at]) || at == top && likely.is_none_or(|likely| !self.adjoins_next(likely))
        };
        let has = |row: &Row, name: &str| !named(row, name).is_empty();
        let search = |name: &String| {
            // A name that is also an index is one only in a header that is known.
            let is_index = name.parse::<usize>().is_ok_and(|index| index < *width);
            let mut plain = likely.into_iter().chain((0..rows.len()).filter(|at| !is_index && is_other(at)));
            let plain = plain.find(|&at| has(&rows[at], name)).map(|at| (Some(at), rows[at].clone()));
            plain.or_else(|| commented.iter().find(|(_, row)| !is_index && has(row, name)).cloned())
        };
        let by_name = self.args.column.iter().chain(&self.args.by).find_map(search);
        self.is_named = by_name.is_some();
        let chosen = by_name.or(likely.map(|at| (Some(at), rows[at].clone()))).or(commented.into_iter().next());
        (self.header, self.names) = chosen.map_or((None, None), |(at, row)| (at, Some(row)));
        self.start = self.header.map_or(self.start, |header| header + 1);
    }

    pub fn header(&self) -> Option<&Row> {
        self.header.map(|at| &self.sample.rows[at])
    }

    /// A column's heading, or else its index.
    pub fn name(&self, column: usize) -> String {
        let heading = self.names.as_ref().map_or(&[][..], |names| names.cell(column));
        let heading = if self.header.is_none() && heading != b"#" { unmarked(heading) } else { heading };
        if heading.is_empty() { column.to_string() } else { String::from_utf8_lossy(heading).into() }
    }

    pub fn list(&self, columns: impl Iterator<Item = usize>) -> String {
        let mut names: Vec<String> = columns.take(13).map(|column| show(self.name(column))).collect();
        names.iter_mut().skip(12).for_each(|name| *name = "...".into());
        names.join(", ")
    }

    /// The column of that name, or else of that index. `option` asked for it.
    pub fn column(&self, wanted: &str, option: &str) -> Result<usize> {
        let width = self.header().map_or(self.sample.width, Row::width);
        match (self.names.as_ref().map(|names| (names.line, named(names, wanted))), wanted.parse()) {
            (Some((_, columns)), _) if columns.len() == 1 => Ok(columns[0]),
            (Some((line, columns)), _) if columns.len() > 1 => {
                refuse!("line {line}: the columns {columns:?} are all named {}; give one's index", show(wanted))
            }
            (_, Ok(index)) if index < width => Ok(index),
            _ if self.sample.rows.is_empty() => Ok(0),
            _ => {
                let or_encoding = if wanted.is_ascii() { "" } else { ", or add --encoding if the text is not UTF-8" };
                refuse!(
                    "there is no column {}; give {option} one of {}{or_encoding}",
                    show(wanted),
                    self.list(0..width)
                )
            }
        }
    }

    /// Refuses a line at the top that may or may not be data, if that matters to this column.
    pub fn check(&self, column: usize) -> Result<()> {
        let (rows, lines) = (&self.sample.rows, &self.args.lines);
        let is_value = |row: &Row| self.args.kind(row.cell(column)).is_value();
        let either = |row: &Row, this: &str, as_this: &str, as_data: &str| {
            let (line, cell) = (row.line, show(row.cell(column)));
            refuse!(
                "line {line}: {cell} may be {this} or data; add {as_this} if it is {this}, or {as_data} if it is data"
            )
        };
        let is_told = self.is_named || lines.no_header;
        let Some(at) = self.header else {
            if let Some(at) = self.start.checked_sub(1).filter(|&at| self.adjoins_next(at) && !is_told)
                && (2..self.sample.filled_width).contains(&rows[at].filled_width())
                && self.sample.separator != Separator::Space
            {
                let line = rows[at].line;
                refuse!(
                    "line {line}: this has fewer cells than the rows below; add --skip-rows {line} if it is a title, or \
                     --decimal comma if it is the header and 1,5 is one number"
                );
            }
            let is_doubtful = !is_told && self.names.is_none() && self.may_be_heading(column, false);
            return if is_doubtful {
                either(&rows[self.start], "a heading", "--header", "--no-header")
            } else {
                Ok(())
            };
        };
        let above = (0..at).rev().take_while(|&title| self.adjoins_next(title)).map(|title| &rows[title]);
        if let Some(title) = above.filter(|title| self.spans(title)).find(|title| is_value(title)) {
            let (as_title, as_data) =
                (format!("--skip-rows {}", title.line), format!("--skip-lines {}", rows[at].line));
            return either(title, "part of a title", &as_title, &as_data);
        }
        if !is_told && !lines.header && is_value(&rows[at]) && !rows[at].cell(0).is_empty() {
            return either(&rows[at], "a heading", "--header", "--no-header");
        }
        // What was taken for the header may be a title.
        if !(is_told || lines.header && self.adjoins_next(at)) && self.may_be_heading(column, self.adjoins_next(at)) {
            let skip = format!("--skip-rows {}", rows[self.start].line - 1);
            let as_data = if self.adjoins_next(at) { "--header".into() } else { format!("{skip} --no-header") };
            return either(&rows[self.start], "a heading", &format!("{skip} --header"), &as_data);
        }
        Ok(())
    }

    /// Whether the first row's number could name its column: a year, the column's own number, or a figure unlike those
    /// below it. Right below a header it takes more to think so.
    fn may_be_heading(&self, column: usize, is_below_header: bool) -> bool {
        let [row, below @ ..] = &self.sample.rows[self.start..] else { return false };
        let value = |row: &Row, column| Number::guess(row.cell(column)).map(|number| number.value);
        let Some(name) = value(row, column).filter(|_| !below.is_empty()) else { return false };
        let values = || below.iter().filter_map(|row| value(row, column));
        let is_year = |value: f64| (1900.0..2100.0).contains(&value);
        let is_whole = row.cell(column).iter().all(u8::is_ascii_digit);
        let is_lone_year = is_whole && is_year(name) && (values().next().is_none() || !values().all(is_year));
        let stands_out = is_whole && values().all(|value| value.abs() * 10.0 < name);
        if is_below_header || row.filled_width() == 1 {
            let is_beside_year = [column.wrapping_sub(1), column + 1]
                .iter()
                .any(|&at| value(row, at).is_some_and(|next| (next - name).abs() == 1.0));
            return is_lone_year && (stands_out || is_beside_year && !values().any(is_year));
        }
        let has_word = row.cells().any(|cell| self.args.kind(cell) == Kind::Word);
        is_lone_year
            || stands_out && has_word && values().count() > 2
            || row.cell(0).is_empty() && below.iter().all(|row| !row.cell(0).is_empty())
            || counts_from(0, row.cells())
            || has_word && row.width() > 2 && counts_from(0, row.cells().skip(1))
    }
}

/// The columns that have this name, or else that have it in another letter case or behind a comment's mark.
fn named(row: &Row, name: &str) -> Vec<usize> {
    let folded = name.trim().to_lowercase();
    let is_alike = |cell: &[u8]| {
        String::from_utf8_lossy(if row.is_comment { unmarked(cell) } else { cell }).to_lowercase() == folded
    };
    let those =
        |is: &dyn Fn(&[u8]) -> bool| (0..row.width()).filter(|&column| is(row.cell(column))).collect::<Vec<usize>>();
    Some(those(&|cell| cell == name.as_bytes())).filter(|same| !same.is_empty()).unwrap_or_else(|| those(&is_alike))
}

fn unmarked(cell: &[u8]) -> &[u8] {
    &cell[cell.iter().take_while(|byte| b"# ".contains(byte)).count()..]
}

/// Whether the cells are `first` and the whole numbers after it, as programs name rows and columns.
fn counts_from<'a>(first: usize, cells: impl Iterator<Item = &'a [u8]>) -> bool {
    cells.zip(first..).all(|(cell, number)| cell == number.to_string().as_bytes())
}
