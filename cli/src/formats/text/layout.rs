//! Whether a text is a list or a table, and the way through its data.

use super::args::{Fate, Separator, TextArgs};
use super::cell::{doubt, show};
use super::number::{Decimal, Number, sure_mark};
use super::rows::{Row, Rows};
use super::sample::{JUDGED_CELLS, Sample};
use super::source::Text;
use super::totals::{self, Totals};
use crate::failure::{Result, refuse};
use itertools::Itertools;

/// Takes a row, and returns whether to go on. Each cell of a list comes as a row of its own.
pub type Visit<'a> = &'a mut dyn FnMut(&Row) -> Result<bool>;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Table,
    Row,
    Brackets,
}

#[derive(Default)]
pub struct Layout {
    pub separator: Separator,
    pub form: Form,
    /// The last line on which a title or the header begins.
    pub head_line: u64,
    /// The header, or else a comment that does as one. With neither, it is empty.
    pub names: Row,
    /// The cells that each row has, at least. Any past `max_width` must be empty.
    pub min_width: usize,
    pub max_width: usize,
    /// Those that `--column` and `--by` ask for.
    pub column: Option<usize>,
    pub key_column: Option<usize>,
    /// Whether a missing value would move the others.
    pub positions_count: bool,
    /// The decimal mark that all the columns agree on, or else that the separator suggests.
    pub usual_mark: Option<Decimal>,
    /// Detects rows of totals, unless they are to be kept as data.
    pub totals: Option<Totals>,
}

impl Layout {
    pub fn of(text: &mut Text, args: &TextArgs) -> Result<Self> {
        let mut sample = Sample::of(text, args)?;
        let (head, separator) = (sample.head(), sample.separator);
        let (above, data) = sample.rows.split_at(head.start);
        let usual_mark =
            match data.iter().flat_map(|row| row.cells().take(JUDGED_CELLS)).filter_map(sure_mark).all_equal_value() {
                // Semicolons separate where the comma is the decimal mark, but not there alone.
                Err(None) if separator != Separator::Semicolon => Some(Decimal::Point),
                mark => mark.ok(),
            };
        let head_line = above.last().map_or(0, |row| row.line);
        let mut this = Self { separator, head_line, min_width: 1, max_width: 1, usual_mark, ..Self::default() };
        let wants_table = args.column.is_some() || args.by.is_some() || args.lines.header;
        let header = head.names.as_ref().filter(|names| !names.is_comment);
        match (sample.is_bracketed(), data) {
            (true, _) if wants_table => {
                refuse!("a list in brackets has no header or columns; give any keys to --by-file")
            }
            (true, _) => return Ok(Self { form: Form::Brackets, head_line: 0, ..this }),
            (_, [row]) if !wants_table && header.is_none() && row.filled_width() > 1 && sample.has_value(row) => {
                return Ok(Self { form: Form::Row, ..this });
            }
            (_, []) if args.lines.header && header.is_some_and(|header| sample.has_value(header)) => {
                refuse!("line {head_line}: no row follows this header; leave out --header if it holds the values")
            }
            _ => sample.rows.iter().try_for_each(Row::check_size)?,
        }
        (this.min_width, this.max_width) =
            header.map_or((sample.filled_width, sample.width), |row| (row.filled_width(), row.width()));
        this.names = head.names.clone().unwrap_or_default();
        if !sample.rows.is_empty() {
            this.column = args.column.as_ref().map(|name| this.find(name, "--column")).transpose()?;
            this.key_column = args.by.as_ref().map(|name| this.find(name, "--by")).transpose()?;
        }
        this.min_width = this.min_width.max(this.column.max(this.key_column).map_or(0, |last| last + 1));
        let columns = this.column.map_or(sample.valued.clone(), |column| vec![column]);
        columns.iter().try_for_each(|&column| sample.check(&head, column))?;
        let totals = Totals::new(&columns, this.key_column.filter(|_| args.lines.totals.is_none()));
        this.totals = Some(totals).filter(|_| this.max_width > 1 && args.lines.totals != Some(Fate::Keep));
        Ok(this)
    }

    /// The column of that name, or else of that index. `option` asked for it.
    fn find(&self, wanted: &str, option: &str) -> Result<usize> {
        let (name, line, all) = (show(wanted), self.names.line, self.list(0..self.max_width));
        match (&self.names.columns_named(wanted)[..], wanted.parse()) {
            (&[column], _) => Ok(column),
            ([], Ok(index)) if index < self.max_width => Ok(index),
            ([], _) if wanted.is_ascii() => refuse!("there is no column {name}; give {option} one of {all}"),
            ([], _) => refuse!("there is no column {name}; give {option} one of {all}, or add --encoding"),
            (columns, _) => refuse!("line {line}: the columns {columns:?} are all named {name}; give one's index"),
        }
    }

    /// A column's heading, or else its index.
    pub fn name(&self, column: usize) -> String {
        Some(self.names.heading(column)).filter(|heading| !heading.is_empty()).unwrap_or(column.to_string())
    }

    pub fn list(&self, columns: impl Iterator<Item = usize>) -> String {
        columns.zip(0..13).map(|(column, at)| if at < 12 { show(self.name(column)) } else { "...".into() }).join(", ")
    }

    /// Visits the data, and refuses the lines that may or may not be data.
    pub fn walk(&self, text: &mut Text, args: &TextArgs, visit: Visit) -> Result<()> {
        let rows = text.rows(self.separator, &args.lines)?;
        if self.form == Form::Table { self.walk_table(rows, args, visit) } else { self.walk_list(rows, args, visit) }
    }

    fn walk_table(&self, mut rows: Rows, args: &TextArgs, visit: Visit) -> Result<()> {
        let (mut row, mut totals, mut empty_line, lines) = (Row::default(), self.totals.clone(), None, &args.lines);
        while rows.next(&mut row)? {
            let (line, width, wanted) = (row.line, row.width(), self.min_width);
            let fits = width >= wanted && row.filled_width() <= self.max_width;
            let may_be_missing = row.is_empty() && (width > 1 || self.max_width == 1);
            row.check_size()?;
            if line <= self.head_line {
                continue;
            } else if !lines.comments && fits && self.may_lack_comment(&row) {
                return doubt(line, "its # may begin a comment or be part of a cell", "--comments", "--no-comments");
            } else if may_be_missing && lines.empty_rows == Some(Fate::Keep) {
                // All its cells are empty.
            } else if row.is_comment || row.is_empty() {
                let counts = may_be_missing && self.positions_count && lines.empty_rows.is_none();
                empty_line = empty_line.or(counts.then_some(line));
                continue;
            } else if let Some(line) = empty_line {
                let what = "this empty row may be a missing value, whose position counts, or nothing";
                return doubt(line, what, "--empty-rows keep", "--empty-rows skip");
            } else if !fits {
                refuse!(
                    "line {line}: this row has {width} field(s) where the others have {wanted}; even them out, or add \
                     --skip-lines {line} if it is no data, --decimal comma if 1,5 is one number, or --no-comments"
                );
            } else if totals.as_mut().is_some_and(|totals| totals.includes(&row, args.decimal.or(self.usual_mark))) {
                if lines.totals.is_none() {
                    return doubt(line, "this row may be a total of others or data", "--totals skip", "--totals keep");
                }
                continue;
            }
            if !visit(&row)? {
                break;
            }
        }
        Ok(())
    }

    /// Whether a comment would do as a row, or as part of a key. Starting a total with `#` is a way to leave it out.
    fn may_lack_comment(&self, row: &Row) -> bool {
        let is_meant =
            || self.separator == Separator::Space && row.cell(0) == b"#" || row.cells().any(totals::is_label);
        row.is_comment && !is_meant() && row.cells().any(|cell| Number::guess(cell).is_some())
            || row.had_comment && self.key_column == row.width().checked_sub(1)
    }

    fn walk_list(&self, mut rows: Rows, args: &TextArgs, visit: Visit) -> Result<()> {
        let (mut row, mut one, is_bracketed) = (Row::default(), Row::default(), self.form == Form::Brackets);
        let (mut first_line, mut is_closed) = (None, !is_bracketed);
        while rows.next(&mut row)? {
            let line = row.line;
            if line <= self.head_line || row.is_comment || row.is_empty() {
                continue;
            } else if is_closed && first_line.is_some_and(|first| is_bracketed || first != line) {
                refuse!(
                    "line {line}: only one flat list can be read, and a table's row has {}; save it as .npy",
                    Row::LIMIT
                );
            } else if !is_bracketed && args.lines.separator.is_none() {
                self.check_thousands(&row)?;
            }
            let last = row.filled_width() - usize::from(row.filled_width() > 0);
            for (column, mut cell) in row.cells().enumerate() {
                let is_first = first_line.replace(line).is_none();
                cell = cell.strip_prefix(b"[").filter(|_| is_bracketed && is_first).unwrap_or(cell);
                if let Some(inside) = cell.strip_suffix(b"]").filter(|_| !is_closed && column == last) {
                    (cell, is_closed) = (inside, true);
                }
                one.set(line, cell);
                let is_at_end = column + 1 == row.width() && !row.is_cut || self.separator == Separator::Space;
                if !(is_at_end && one.is_empty() || visit(&one)?) {
                    return Ok(());
                }
            }
        }
        if is_closed { Ok(()) } else { refuse!("line {}: the list has no closing ]; add it, if it is whole", one.line) }
    }

    /// 1,234,567 may be one number, and so may 1 000. Lists such as 10 200 300 are too common to doubt.
    fn check_thousands(&self, row: &Row) -> Result<()> {
        let is_group = |cell: &[u8]| matches!(cell, [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] | [_, _, _, b'.', ..]);
        let is_one = |cells: &[&[u8]]| Number::read(&cells.join(&b','), Decimal::Point).is_some();
        let is_split = |(high, low): (&[u8], &[u8])| low.starts_with(b"0") && is_one(&[high, low]);
        let is_tight = self.separator == Separator::Comma && row.is_tight && row.cells().skip(1).all(is_group);
        if is_tight && row.width() < 8 && is_one(&row.cells().collect_vec())
            || row.cells().tuple_windows().any(is_split)
        {
            let as_list = format!("--separator {:?}", self.separator).to_lowercase();
            let what = "this may be a list or have thousands separators";
            return doubt(row.line, what, &as_list, "--separator none --decimal point");
        }
        Ok(())
    }
}
