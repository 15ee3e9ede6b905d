//! The first reading of a whole text. It settles the layout, and what each column holds.

use super::args::{Fate, TextArgs};
use super::head::Head;
use super::number::{Decimal, Number, sure_mark};
use super::rows::{ROW_LIMIT, Row, Separator};
use super::sample::Sample;
use super::source::Text;
use super::tally::Tally;
use super::totals::Totals;
use super::values::Parser;
use super::walk::{Form, Layout, Table};
use crate::dtype::Dtype;
use crate::failure::{Result, refuse};
use std::ops::Range;

pub struct Survey<'a> {
    args: &'a TextArgs,
    pub head: Head<'a>,
    pub layout: Layout,
    pub key_column: Option<usize>,
    /// The one that was asked for, or else all. A list is one.
    pub columns: Range<usize>,
    tallies: Vec<Tally>,
    pub rows: u64,
    /// The decimal mark that the other columns or the separator speak for.
    usual_mark: Option<Decimal>,
}

impl<'a> Survey<'a> {
    pub fn of(text: &mut Text, args: &'a TextArgs, positions_count: bool) -> Result<Self> {
        let head = Head::find(Sample::of(text, args)?, args);
        let Sample { ref rows, separator, width, filled_width, .. } = head.sample;
        let (asks_column, data) = (args.column.is_some() || args.by.is_some(), &rows[head.start..]);
        let head_line = head.start.checked_sub(1).map_or(0, |last| rows[last].line);
        let is_one_row = matches!(data, [row] if row.filled_width() > 1) && head.header().is_none();
        let (mut columns, mut key_column) = (0..1, None);
        let layout = if head.sample.is_bracketed(args) {
            if asks_column || args.lines.header {
                refuse!(
                    "this is a list in brackets, which has no header and no columns; leave out --header and --column, and give any keys to --by-file"
                );
            }
            Layout { separator, head_line: 0, form: Form::Brackets }
        } else if is_one_row && !asks_column && (head.has_value(&data[0]) || !data[0].is_over_limit()) {
            Layout { separator, head_line, form: Form::Row }
        } else {
            if let Some(row) = rows.iter().find(|row| row.is_over_limit()) {
                refuse!("line {}: this row is too long, since {ROW_LIMIT}; save it as .npy", row.line);
            }
            let column = args.column.as_ref().map(|name| head.column(name, "--column")).transpose()?;
            key_column = args.by.as_ref().map(|name| head.column(name, "--by")).transpose()?;
            let (min_width, max_width) =
                head.header().map_or((filled_width, width), |row| (row.filled_width(), row.width()));
            let min_width = min_width.max(column.max(key_column).map_or(0, |last| last + 1));
            columns = column.map_or(0..max_width, |column| column..column + 1);
            let begins_with_number = !data.is_empty() && data.iter().all(|row| Number::guess(row.cell(0)).is_some());
            let table =
                Table { min_width, max_width, key_column, begins_with_number, positions_count, totals: Vec::new() };
            Layout { separator, head_line, form: Form::Table(table) }
        };
        let marks: Vec<Decimal> = data.iter().flat_map(|row| row.cells().take(256)).filter_map(sure_mark).collect();
        let usual_mark = match marks.first() {
            Some(&first) => marks.iter().all(|&mark| mark == first).then_some(first),
            // Semicolons separate where the comma is the decimal mark, but not there alone.
            None => (separator != Separator::Semicolon).then_some(Decimal::Point),
        };
        let tallies = vec![Tally::default(); columns.len()];
        let mut survey = Self { args, head, layout, key_column, columns, tallies, rows: 0, usual_mark };
        survey.count(text).map(|()| survey)
    }

    fn count(&mut self, text: &mut Text) -> Result<()> {
        let Self { args, head, columns, tallies, rows, .. } = self;
        let (fate, mut skipped) = (args.lines.totals, Vec::new());
        let may_have_totals =
            matches!(&self.layout.form, Form::Table(table) if table.max_width > 1) && fate != Some(Fate::Keep);
        let label_column = (0..head.sample.width).find(|column| head.valued.binary_search(column).is_err()).or(Some(0));
        let mut totals = Totals { label_column, key_column: self.key_column.filter(|_| fate.is_none()) };
        self.layout.walk(text, args, &mut |row| {
            if may_have_totals && totals.includes(row, columns.clone().zip(tallies.iter().map(|tally| &tally.sums))) {
                if fate.is_none() {
                    refuse!(
                        "line {}: this row may be a total of others, or data; add --totals skip or --totals keep",
                        row.line
                    );
                }
                tallies.iter_mut().for_each(|tally| tally.sums.restart());
                skipped.push(row.line);
                return Ok(true);
            }
            columns.clone().zip(&mut *tallies).for_each(|(column, tally)| tally.add(row.cell(column), row.line, args));
            *rows += 1;
            // The second reading will refuse that word, so the rest is not waited for.
            Ok(!matches!(&tallies[..], [only] if only.has_words))
        })?;
        if let Form::Table(table) = &mut self.layout.form {
            table.totals = skipped;
        }
        Ok(())
    }

    pub fn tally(&self, column: usize) -> &Tally {
        &self.tallies[column - self.columns.start]
    }

    /// The column that was asked for, or else the only one that holds numbers.
    pub fn choose(&self) -> Result<usize> {
        let others = || self.columns.clone().filter(|&column| Some(column) != self.key_column);
        let those = |is: fn(&Tally) -> bool| others().filter(|&column| is(self.tally(column))).collect::<Vec<usize>>();
        let numeric =
            Some(those(|tally| tally.has_numbers || tally.says_missing && !tally.has_words && !tally.has_truths));
        let numeric = numeric.filter(|columns| !columns.is_empty()).unwrap_or_else(|| those(|tally| tally.has_truths));
        let column = match (&numeric[..], self.head.header()) {
            (_, Some(header))
                if self.rows == 0
                    && self.args.lines.header
                    && self.args.column.is_none()
                    && self.head.has_value(header) =>
            {
                refuse!("line {}: no row follows this header; leave out --header if it holds the values", header.line)
            }
            (&[column], _) => column,
            // Its cells may all be empty. If they are words, reading them says so.
            ([], header) => others()
                .rfind(|&column| column < header.map_or(1, Row::filled_width))
                .or(others().next())
                .unwrap_or(self.columns.start),
            (_, header) => refuse!(
                "line {}: more than one column holds numbers ({}); choose one with --column{}",
                self.head.sample.rows.get(self.head.start).map_or(1, |row| row.line),
                self.head.list(numeric.iter().copied()),
                if header.is_some() {
                    ""
                } else {
                    ", put [ ] around a list, or add --decimal comma if 1,5 is one number or --separator none if 1,234 is"
                }
            ),
        };
        self.check_head(column).map(|()| column)
    }

    pub fn check_head(&self, column: usize) -> Result<()> {
        if matches!(self.layout.form, Form::Table(_)) { self.head.check(column) } else { Ok(()) }
    }

    /// Refuses two columns that may be one, for work that would take both.
    pub fn check_columns(&self) -> Result<()> {
        let data = &self.head.sample.rows[self.head.start..];
        let may_be_one = |row: &Row| Number::guess(&[row.cell(0), row.cell(1)].join(&b',')).is_some();
        let is_open = self.args.decimal.is_none() && self.args.lines.separator.is_none() && self.head.names.is_none();
        match data.first() {
            Some(first)
                if is_open
                    && self.columns.len() == 2
                    && self.layout.separator == Separator::Comma
                    && data.iter().all(may_be_one) =>
            {
                refuse!(
                    "line {}: this may be two columns or one number; add --separator comma for two, or --decimal comma for one",
                    first.line
                )
            }
            _ => Ok(()),
        }
    }

    pub fn parser(&self, column: usize, dtype: Option<Dtype>) -> Result<Parser<'a>> {
        let (tally, lines) = (self.tally(column), &self.args.lines);
        let mark = self.args.decimal.map_or_else(|| tally.mark(self.usual_mark), Ok)?;
        // In a text of one column, a space may as well separate two numbers.
        let takes_spaces = self.head.sample.width > 1 || lines.separator.is_some() || self.args.decimal.is_some();
        Ok(Parser { args: self.args, mark, dtype: dtype.unwrap_or(tally.dtype(mark)), takes_spaces, currency: None })
    }
}
