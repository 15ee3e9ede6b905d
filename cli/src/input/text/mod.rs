//! Lists and tables of numbers, as people and spreadsheets write them.

mod args;
mod cells;
mod column;
mod every;
mod fields;
mod guess;
mod header;
mod keys;
mod layout;
mod number;
mod sample;
mod shelf;
mod spool;
mod walk;

pub use args::{LineArgs, TextArgs};
pub use cells::Cell;
pub use every::{Column, Finding, read_columns};
pub use guess::Guess;
pub use keys::for_each_key;
pub use number::{plain, show};
pub use walk::Visit;

use super::{Input, InputArgs, Source};
use crate::failure::{Failure, Result, refuse};
use crate::waiting::Waiting;
use cells::Cells;
use encoding_rs_io::DecodeReaderBytesBuilder;
use fields::{BLANKS, Field, Fields};
use guess::CommentedRows;
use layout::{Form, Layout};
use std::io::{Cursor, Read};

/// How much of the text decides its layout.
const SAMPLE: usize = 1 << 20;

/// What becomes of an empty cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blanks {
    Refuse,
    Drop,
    /// It keeps its place, for work in which positions count.
    Nan,
}

/// Parses all of the text, since its last value can decide the type of its first.
pub fn read(
    source: Source,
    args: &InputArgs,
    blanks: Blanks,
    guesses: &mut Vec<Guess>,
    visit_key: Visit,
) -> Result<Input> {
    let mut spool = spool::Spool::new(args.dtype, Waiting::new);
    let mut visit = |Cell { text, is_missing }: Cell, line| match blanks {
        _ if !is_missing => spool.push(text, line),
        Blanks::Refuse => {
            let cell =
                if text.is_empty() { "a cell is empty".into() } else { show(text) + " stands for an empty cell" };
            refuse!("line {line}: {cell}; fill it in, or add --skip-nan to skip empty cells")
        }
        Blanks::Drop => Ok(()),
        Blanks::Nan => spool.push_blank(line),
    };
    for_each_cell(source, &args.text, guesses, &mut visit, visit_key)?;
    spool.finish()
}

/// Visits each cell that should hold a value, with its line, and then any key of its row.
pub fn for_each_cell(
    source: Source,
    args: &TextArgs,
    guesses: &mut Vec<Guess>,
    visit: &mut dyn FnMut(Cell, u64) -> Result<()>,
    visit_key: Visit,
) -> Result<()> {
    let text = Text::open(source, args)?;
    let layout = layout::detect(&text.sample, text.is_whole(), args, guesses)?;
    let mut cells = Cells::new(args, &layout);
    text.walk(&layout, guesses, &mut |text, line| cells.read(text, line, |cell| visit(cell, line)), visit_key)?;
    cells.finish()
}

/// A text in UTF-8, from the first line that is not skipped.
struct Text {
    sample: Vec<u8>,
    rest: Box<dyn Read>,
}

impl Text {
    fn open(source: Source, args: &TextArgs) -> Result<Self> {
        let skipped = args.lines.skip_rows.unwrap_or(0);
        let mut reader = Fields::new(decode(source)?, LineArgs::default().syntax(BLANKS)).after_lines(skipped)?;
        let sample = read_up_to(&mut reader, SAMPLE)?;
        let controls = sample.iter().filter(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()).count();
        if controls * 16 > sample.len() {
            refuse!("this is neither text nor .npy; for raw values, add --raw and --dtype");
        }
        Ok(Self { sample, rest: Box::new(reader) })
    }

    /// Whether the sample is all of it.
    fn is_whole(&self) -> bool {
        self.sample.len() < SAMPLE
    }

    fn walk(self, layout: &Layout, guesses: &mut Vec<Guess>, visit: Visit, visit_key: Visit) -> Result<()> {
        self.walk_fields(layout, guesses, visit, visit_key, &mut |_| Ok(()))
    }

    /// As [`walk`](Self::walk), and shows every field of the data to `watch` first.
    fn walk_fields(
        self,
        layout: &Layout,
        guesses: &mut Vec<Guess>,
        visit: Visit,
        visit_key: Visit,
        watch: &mut dyn FnMut(&Field) -> Result<()>,
    ) -> Result<()> {
        let mut fields = Fields::new(Cursor::new(self.sample).chain(self.rest), layout.syntax);
        let (mut is_data, mut commented) = (false, CommentedRows::default());
        let mut next = |field: &mut Field| loop {
            if !fields.next(field)? {
                return Ok(false);
            }
            is_data |= field.column == 0 && field.line >= layout.first_line;
            if is_data && field.is_comment {
                commented.consider(field, layout);
            } else if is_data {
                return watch(field).map(|()| true);
            }
        };
        match layout.form {
            Form::List { bracketed: true } => walk::brackets(&mut next, visit)?,
            Form::List { bracketed: false } => walk::row(&mut next, visit, layout.syntax.separator)?,
            Form::Table(table) => walk::table(&mut next, visit, visit_key, table, guesses)?,
        }
        guesses.extend(commented.guess());
        Ok(())
    }
}

fn read_up_to(reader: &mut dyn Read, most: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(most as u64).read_to_end(&mut bytes).map_err(Failure::reading)?;
    Ok(bytes)
}

/// Drops a byte-order mark, and turns UTF-16 into UTF-8. Digits are the same in the other encodings.
fn decode(mut reader: Source) -> Result<impl Read> {
    let start = read_up_to(&mut reader, 8)?;
    let is_utf16 = |zero: usize| {
        let is_letter = |byte: u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
        start.len() >= 4 && start.chunks_exact(2).all(|pair| pair[zero] == 0 && is_letter(pair[1 - zero]))
    };
    let unmarked = is_utf16(1).then_some(encoding_rs::UTF_16LE).or(is_utf16(0).then_some(encoding_rs::UTF_16BE));
    let reader = Cursor::new(start).chain(reader);
    Ok(DecodeReaderBytesBuilder::new().encoding(unmarked).utf8_passthru(true).strip_bom(true).build(reader))
}

#[cfg(test)]
mod tests;
