//! Splits text into rows of cells.

use super::args::{LineArgs, Separator};
use super::cell::{doubt, is_spreadsheet_error};
use super::number::Number;
use crate::failure::{Failure, Result, refuse};
use csv_core::{ReadFieldResult, Reader, ReaderBuilder, Terminator};
use itertools::Itertools;
use std::io::BufRead;
use std::ops::Range;

const MOST_BYTES: usize = 16 << 20;
const MOST_CELLS: usize = 1 << 20;

#[derive(Clone, Default)]
pub struct Row {
    /// Where it begins, from 1.
    pub line: u64,
    text: Vec<u8>,
    /// Where each cell lies in `text`.
    pub spans: Vec<Range<usize>>,
    pub is_comment: bool,
    /// Whether a comment followed its numbers.
    pub had_comment: bool,
    pub begins_quoted: bool,
    /// Whether its line has no space in it.
    pub is_tight: bool,
    /// Whether its line goes on in the next row, as only a list's may.
    pub is_cut: bool,
}

impl Row {
    pub const LIMIT: &str = "at most 16 MiB and 1,048,576 cells";

    /// Without quotes, or space around it. Past the row's end it is empty.
    pub fn cell(&self, column: usize) -> &[u8] {
        self.spans.get(column).map_or(&[], |range| trim(&self.text[range.clone()]))
    }

    pub fn cells(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.width()).map(|column| self.cell(column))
    }

    pub fn width(&self) -> usize {
        self.spans.len()
    }

    /// Its width without the empty cells at its end.
    pub fn filled_width(&self) -> usize {
        (0..self.width()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    /// Writers quote a lone empty cell to tell it from a blank line.
    pub fn is_empty(&self) -> bool {
        self.filled_width() == 0 && !(self.begins_quoted && self.width() == 1)
    }

    pub fn check_size(&self) -> Result<()> {
        if self.is_cut || self.width() > MOST_CELLS {
            refuse!("line {}: a table's row has {}; save it as .npy", self.line, Self::LIMIT);
        }
        Ok(())
    }

    /// A cell as a name, without the mark of a comment.
    pub fn heading(&self, column: usize) -> String {
        let cell = String::from_utf8_lossy(self.cell(column));
        if self.is_comment && cell != "#" { cell.trim_start_matches(['#', ' ']).into() } else { cell.into() }
    }

    /// The columns that have this name, or else that have it in another letter case.
    pub fn columns_named(&self, name: &str) -> Vec<usize> {
        let is_alike = |&column: &usize| self.heading(column).to_lowercase() == name.trim().to_lowercase();
        let alike = (0..self.width()).filter(|column| is_alike(column) || self.cell(*column) == name.as_bytes());
        alike.max_set_by_key(|&column| self.heading(column) == name)
    }

    pub fn set(&mut self, line: u64, only_cell: &[u8]) {
        only_cell.clone_into(&mut self.text);
        self.spans.clear();
        self.spans.push(0..only_cell.len());
        self.line = line;
    }
}

/// Joining files leaves a byte-order mark in the middle.
fn trim(cell: &[u8]) -> &[u8] {
    match cell.trim_ascii() {
        cell @ ([0x80..=0xff, ..] | [.., 0x80..=0xff]) => str::from_utf8(cell)
            .map_or(cell, |text| text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}').as_bytes()),
        cell => cell,
    }
}

pub struct Rows<'a> {
    reader: Box<dyn BufRead + 'a>,
    args: &'a LineArgs,
    separator: u8,
    csv: Reader,
    /// The row's lines, each ended by `\n`.
    raw: Vec<u8>,
    next_line: u64,
}

impl<'a> Rows<'a> {
    pub fn new(reader: impl BufRead + 'a, separator: Separator, args: &'a LineArgs) -> Self {
        let (separator, mut csv) = (separator as u8, ReaderBuilder::new());
        let csv = csv.delimiter(separator).terminator(Terminator::Any(b'\n')).quoting(!args.no_quotes).build();
        Self { reader: Box::new(reader), args, separator, csv, raw: Vec::new(), next_line: 1 }
    }

    /// Returns false at the end of the text.
    pub fn next(&mut self, row: &mut Row) -> Result<bool> {
        loop {
            self.raw.clear();
            row.line = self.next_line;
            if !self.read_line(row)? {
                return Ok(false);
            }
            let is_skipped = row.line <= self.args.skip_rows.unwrap_or(0) || self.args.skip_lines.contains(&row.line);
            // Markdown's fences, and the rule below a drawn table's header.
            let is_rule = self.raw.iter().all(|byte| b"-+|: \n".contains(byte))
                && self.raw.contains(&b'|')
                && self.raw.windows(2).any(|two| two == b"--");
            if !(is_skipped || is_rule || self.raw.starts_with(b"```")) {
                self.find_comment(row);
                return self.split(row).map(|()| true);
            }
        }
    }

    /// Appends a line, or as much as a row may hold and the rest of that cell.
    fn read_line(&mut self, row: &mut Row) -> Result<bool> {
        let start = self.raw.len();
        let end = loop {
            let (bytes, is_full) = (self.reader.fill_buf().map_err(Failure::reading)?, self.raw.len() > MOST_BYTES);
            let end = bytes.iter().position(|&byte| matches!(byte, b'\n' | b'\r') || is_full && byte == self.separator);
            let (len, end) = (end.unwrap_or(bytes.len()), end.map(|at| bytes[at]));
            self.raw.extend(&bytes[..len]);
            self.reader.consume(len + usize::from(end.is_some()));
            if end.is_some() || len == 0 || self.raw.len() > MOST_BYTES + (1 << 20) {
                break end;
            }
        };
        if end == Some(b'\r') && self.reader.fill_buf().map_err(Failure::reading)?.starts_with(b"\n") {
            self.reader.consume(1);
        }
        row.is_cut = self.raw.len() > MOST_BYTES && !matches!(end, Some(b'\n' | b'\r'));
        self.next_line += u64::from(!row.is_cut);
        if self.separator == b' ' {
            self.raw[start..].iter_mut().filter(|byte| **byte == b'\t').for_each(|byte| *byte = b' ');
        }
        self.raw.push(b'\n');
        Ok(end.is_some() || self.raw.len() > start + 1)
    }

    /// A `#` begins a comment at the start of a line, or after nothing but numbers.
    fn find_comment(&mut self, row: &mut Row) {
        (row.is_comment, row.had_comment, row.is_tight) = (false, false, !self.raw.contains(&b' '));
        let Some(at) = self.raw.iter().position(|&byte| byte == b'#') else { return };
        let (before, comment) = self.raw.split_at(at);
        if self.args.no_comments || is_spreadsheet_error(comment) || self.args.comment_needs_space && comment[1] != b' '
        {
            return;
        }
        let begins_cell = self.separator != b' ' && before.ends_with(&[self.separator]);
        let mut parts = before.split(|byte| b",;|[] \t".contains(byte));
        if trim(before).is_empty() && !begins_cell {
            row.is_comment = true;
            self.raw.retain(|&byte| byte != b'"');
        } else if !begins_cell
            && !self.args.comment_needs_space
            && parts.all(|part| part.is_empty() || Number::guess(part).is_some())
        {
            row.had_comment = true;
            self.raw.splice(at.., [b'\n']);
        }
    }

    fn split(&mut self, row: &mut Row) -> Result<()> {
        let (separator, line, mut at, mut len) = (self.separator, row.line, 0, 0);
        let is_break = |byte: &u8| *byte == separator || *byte == b'\n';
        row.spans.clear();
        loop {
            at += self.raw[at..].iter().take_while(|&&byte| byte == b' ').count();
            let (from, start, is_quoted) = (at, len, self.raw[at] == b'"' && !self.args.no_quotes);
            row.begins_quoted = if row.spans.is_empty() { is_quoted } else { row.begins_quoted };
            if self.raw[at] == b'\n' && (separator == b' ' || row.spans.is_empty()) {
                break;
            }
            let ends_row = loop {
                row.text.resize(self.raw.len(), 0);
                let (result, read, written) = self.csv.read_field(&self.raw[at..], &mut row.text[len..]);
                (at, len) = (at + read, len + written);
                match result {
                    ReadFieldResult::Field { record_end } => break record_end,
                    _ if self.raw.len() <= MOST_BYTES && self.read_line(row)? => {}
                    _ => refuse!("line {line}: a quote is never closed; add --no-quotes if it is part of the text"),
                }
            };
            let spelled = &self.raw[from..at - 1];
            if is_quoted && !spelled.trim_ascii_end().ends_with(b"\"") {
                if spelled.iter().any(is_break) {
                    refuse!("line {line}: text follows a quoted cell; add --no-quotes if quotes are part of the text");
                }
                len = start + spelled.len();
                row.text[start..len].copy_from_slice(spelled);
            }
            row.spans.push(start..len);
            if ends_row {
                break;
            }
        }
        let is_row = |line: &[u8]| {
            let cells = || line.split(|&byte| byte == separator);
            cells().count() == row.width() && cells().any(|cell| Number::guess(trim(cell)).is_some())
        };
        let is_joined = self.next_line > line + 1 && !self.args.quotes;
        if is_joined && self.raw.trim_ascii_end().split(|&byte| byte == b'\n').all(is_row) {
            return doubt(line, "its quotes may join lines into one cell or be text", "--quotes", "--no-quotes");
        }
        Ok(())
    }
}
