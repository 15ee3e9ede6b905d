//! Splits text into fields, one at a time, so that no line need fit in memory.
//!
//! CSV crates split on one byte; this also has to split on runs of blanks and to drop comments at the
//! ends of lines.

use super::number;
use crate::failure::{Failure, Result, refuse};
use std::io::{Cursor, Read};

const MAX_FIELD: usize = 4096;
/// How much of a comment is kept, to see whether it might be a row.
const MAX_COMMENT: usize = 1 << 20;
const BUFFER: usize = 1 << 16;
/// Cells that begin as comments do, and must not vanish as comments do.
const SPREADSHEET_ERRORS: [&str; 9] =
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#ERROR!"];

/// The separator that stands for any run of spaces and tabs.
pub const BLANKS: u8 = b' ';

/// How to split a text.
#[derive(Clone, Copy)]
pub struct Syntax {
    pub separator: u8,
    /// Whether `#` can begin a comment.
    pub has_comments: bool,
    /// The number of its first line.
    pub first_line: u64,
}

#[derive(Default)]
pub struct Field {
    /// Without quotes, or space around it.
    pub text: String,
    /// Where it begins, from 1.
    pub line: u64,
    pub column: usize,
    pub quoted: bool,
    /// Whether space came between the separator and it.
    pub is_padded: bool,
    pub ends_row: bool,
    /// Whether it is a whole line that begins with `#`, and no part of any row.
    pub is_comment: bool,
}

pub struct Fields<R> {
    reader: R,
    separator: u8,
    has_comments: bool,
    buffer: Vec<u8>,
    at: usize,
    ended: bool,
    line: u64,
    column: usize,
    bytes: Vec<u8>,
}

impl<R: Read> Fields<R> {
    pub fn new(reader: R, Syntax { separator, has_comments, first_line: line }: Syntax) -> Self {
        Self {
            reader,
            separator,
            has_comments,
            buffer: Vec::new(),
            at: 0,
            ended: false,
            line,
            column: 0,
            bytes: Vec::new(),
        }
    }

    /// The text after `count` lines, whatever they hold.
    pub fn after_lines(mut self, count: u64) -> Result<impl Read + use<R>> {
        for _ in 0..count {
            if self.peek()?.is_none() {
                break;
            }
            self.skip_line()?;
        }
        Ok(Cursor::new(self.buffer.split_off(self.at)).chain(self.reader.take(if self.ended { 0 } else { u64::MAX })))
    }

    /// Reads the next field or line of comment, if there is one. Blank lines have none.
    pub fn next(&mut self, field: &mut Field) -> Result<bool> {
        loop {
            field.is_padded = self.peek()? == Some(b' ');
            self.skip_padding()?;
            if self.column == 0 && self.peek()?.is_none() {
                return Ok(false);
            }
            (field.line, field.column, field.quoted) = (self.line, self.column, self.peek()? == Some(b'"'));
            self.bytes.clear();
            field.is_comment = self.column == 0 && self.peek()? == Some(b'#') && self.at_comment()?;
            if field.is_comment {
                return self.read_comment(&mut field.text).map(|()| true);
            }
            if field.quoted {
                self.read_quoted(field.line)?;
            }
            field.ends_row = self.read_plain()?;
            self.column = if field.ends_row { 0 } else { self.column + 1 };
            field.text.clear();
            field.text.push_str(String::from_utf8_lossy(&self.bytes).trim_matches(is_padding));
            if !(field.column == 0 && field.ends_row && field.text.is_empty() && !field.quoted) {
                return Ok(true);
            }
        }
    }

    fn read_comment(&mut self, text: &mut String) -> Result<()> {
        while let Some(byte) =
            self.peek()?.filter(|byte| !matches!(byte, b'\n' | b'\r') && self.bytes.len() < MAX_COMMENT)
        {
            self.bytes.push(byte);
            self.at += 1;
        }
        *text = String::from_utf8_lossy(&self.bytes).into();
        self.skip_line()
    }

    fn read_quoted(&mut self, line: u64) -> Result<()> {
        self.at += 1;
        loop {
            let Some(byte) = self.peek()? else { refuse!("line {line}: a quote is never closed; close or remove it") };
            self.at += 1;
            if byte == b'"' {
                if self.peek()? != Some(b'"') {
                    return Ok(());
                }
                self.at += 1;
            }
            self.line += u64::from(byte == b'\n');
            self.push(byte, line)?;
        }
    }

    /// Reads past the next separator or line end, and says whether the row is over.
    fn read_plain(&mut self) -> Result<bool> {
        while let Some(byte) = self.peek()? {
            if matches!(byte, b'\n' | b'\r') || matches!(byte, b'#' | b'`') && self.at_comment()? {
                return self.skip_line().map(|()| true);
            }
            self.at += 1;
            if self.separator == BLANKS && matches!(byte, b' ' | b'\t') {
                self.skip_padding()?;
                let is_last = matches!(self.peek()?, None | Some(b'\n' | b'\r')) || self.at_comment_after(b"")?;
                return if is_last { self.skip_line().map(|()| true) } else { Ok(false) };
            }
            if byte == self.separator {
                return Ok(false);
            }
            self.push(byte, self.line)?;
        }
        Ok(true)
    }

    fn at_comment(&mut self) -> Result<bool> {
        let before = self.bytes.clone();
        self.at_comment_after(&before)
    }

    /// Whether a comment or a Markdown fence begins here, given the field so far. `Item #3` holds none.
    fn at_comment_after(&mut self, before: &[u8]) -> Result<bool> {
        let (first_column, blanks, has_comments) = (self.column == 0, self.separator == BLANKS, self.has_comments);
        let ahead = self.ahead()?;
        if !ahead.starts_with(b"#") {
            return Ok(first_column && before.is_empty() && ahead.starts_with(b"```"));
        }
        let stands_alone = ahead.get(1).is_some_and(|&next| next == b' ');
        let is_error = SPREADSHEET_ERRORS.iter().any(|error| ahead.starts_with(error.as_bytes()));
        Ok(match before {
            _ if is_error || !has_comments => false,
            [] => first_column || blanks || stands_alone,
            _ => number::is_number(String::from_utf8_lossy(before).trim()) || before.ends_with(b" ") && stands_alone,
        })
    }

    fn push(&mut self, byte: u8, line: u64) -> Result<()> {
        if self.bytes.len() == MAX_FIELD {
            refuse!("line {line}: a field is over the limit of 4 KiB; check its quotes and separators");
        }
        self.bytes.push(byte);
        Ok(())
    }

    fn skip_padding(&mut self) -> Result<()> {
        while self.peek()?.is_some_and(|byte| byte == b' ' || byte == b'\t' && self.separator != b'\t') {
            self.at += 1;
        }
        Ok(())
    }

    fn skip_line(&mut self) -> Result<()> {
        while let Some(byte) = self.peek()? {
            self.at += 1;
            if byte == b'\n' || byte == b'\r' && self.peek()? != Some(b'\n') {
                break;
            }
        }
        self.line += 1;
        Ok(())
    }

    #[inline]
    fn peek(&mut self) -> Result<Option<u8>> {
        match self.buffer.get(self.at) {
            Some(&byte) => Ok(Some(byte)),
            None => Ok(self.ahead()?.first().copied()),
        }
    }

    /// The unread bytes: enough to hold any of the spreadsheet errors, unless the text ends first.
    fn ahead(&mut self) -> Result<&[u8]> {
        if self.buffer.len() - self.at < 16 && !self.ended {
            self.buffer.drain(..std::mem::take(&mut self.at));
            let read = self.reader.by_ref().take(BUFFER as u64).read_to_end(&mut self.buffer);
            self.ended = read.map_err(Failure::reading)? < BUFFER;
        }
        Ok(&self.buffer[self.at..])
    }
}

/// Space, or a byte-order mark that joining files left in the middle.
fn is_padding(letter: char) -> bool {
    letter.is_whitespace() || letter == '\u{feff}'
}
