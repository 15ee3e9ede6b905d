//! Lists and tables of numbers, as people and spreadsheets write them.

mod fields;
mod layout;
mod number;
mod spool;

pub use number::{Decimal, show};

use super::{Input, InputArgs};
use crate::failure::{Failure, Result, refuse};
use encoding_rs_io::DecodeReaderBytesBuilder;
use fields::{BLANKS, Field, Fields};
use layout::{Form, Table};
use number::Marks;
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
pub fn read(reader: Box<dyn Read>, args: &InputArgs, blanks: Blanks) -> Result<Input> {
    let mut spool = spool::Spool::new(args.dtype);
    for_each_cell(reader, args, &mut |text, line| match blanks {
        _ if !text.is_empty() => spool.push(text, line),
        Blanks::Refuse => refuse!("line {line}: a cell is empty; fill it in, or add --skip-nan to skip empty cells"),
        Blanks::Drop => Ok(()),
        Blanks::Nan => spool.push_blank(line),
    })?;
    spool.finish()
}

type Visit<'a> = &'a mut dyn FnMut(&str, u64) -> Result<()>;

/// Visits each cell that should hold a value, with its line. A decimal comma arrives as a point.
pub fn for_each_cell(reader: Box<dyn Read>, args: &InputArgs, visit: Visit) -> Result<()> {
    let mut reader = decode(reader)?;
    let sample = read_up_to(&mut reader, SAMPLE)?;
    let controls = sample.iter().filter(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()).count();
    if controls * 16 > sample.len() {
        refuse!("this is neither text nor .npy; for raw values, add --raw and --dtype");
    }
    let layout = layout::detect(&sample, sample.len() < SAMPLE, args.column.as_deref(), args.decimal)?;
    let mut marks = Marks::new(args.decimal, layout.evidence, layout.separator == b';');
    let mut visit = |text: &str, line: u64| {
        if layout.separator == BLANKS && args.decimal.is_none() && text.contains(',') {
            refuse!("line {line}: both spaces and commas separate values; use one, or add --decimal comma");
        }
        let plain = marks.normalise(text, line)?;
        if plain != text && !number::is_number(text) {
            return Err(number::not_a_number(text, line));
        }
        visit(&plain, line)
    };
    let mut fields = Fields::new(Cursor::new(sample).chain(reader), layout.separator);
    let mut is_data = false;
    let mut next = |field: &mut Field| loop {
        if !fields.next(field)? {
            return Ok(false);
        }
        is_data |= field.column == 0 && field.line >= layout.first_line;
        if is_data {
            return Ok(true);
        }
    };
    match layout.form {
        Form::List { bracketed: true } => walk_brackets(&mut next, &mut visit)?,
        Form::List { bracketed: false } => walk_row(&mut next, &mut visit, layout.separator)?,
        Form::Table(table) => walk_table(&mut next, &mut visit, table)?,
    }
    marks.finish()
}

fn read_up_to(reader: &mut dyn Read, most: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(most as u64).read_to_end(&mut bytes).map_err(Failure::reading)?;
    Ok(bytes)
}

/// Drops a byte-order mark, and turns UTF-16 into UTF-8. Digits are the same in the other encodings.
fn decode(mut reader: Box<dyn Read>) -> Result<impl Read> {
    let start = read_up_to(&mut reader, 8)?;
    let is_utf16 = |zero: usize| {
        let is_letter = |byte: u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
        start.len() >= 4 && start.chunks_exact(2).all(|pair| pair[zero] == 0 && is_letter(pair[1 - zero]))
    };
    let unmarked = is_utf16(1).then_some(encoding_rs::UTF_16LE).or(is_utf16(0).then_some(encoding_rs::UTF_16BE));
    let reader = Cursor::new(start).chain(reader);
    Ok(DecodeReaderBytesBuilder::new().encoding(unmarked).utf8_passthru(true).strip_bom(true).build(reader))
}

type Next<'a> = &'a mut dyn FnMut(&mut Field) -> Result<bool>;

fn walk_row(next: Next, visit: Visit, separator: u8) -> Result<()> {
    let (mut field, mut previous, mut is_over) = (Field::default(), Field::default(), false);
    while next(&mut field)? {
        let (text, line) = (field.text.as_str(), field.line);
        if is_over && !text.is_empty() {
            refuse!(
                "line {line}: a second row makes this a table; choose a column with --column, or put [ ] around a list"
            );
        }
        // 100,200,300 is a list, but 12,345 and 1 000 000 are more likely one number each.
        let is_lone_pair = separator == b',' && field.column == 1 && field.ends_row && previous.text.len() < 3;
        if field.column > 0 && !field.is_padded && separator != b';' && (is_lone_pair || text.starts_with('0')) {
            let joined = format!("{},{}", previous.text, text.split('.').next().unwrap_or(text));
            if number::could_be_thousands(&joined, ',') {
                refuse!(
                    "line {line}: {} then {} may be one number; remove thousands separators, or put [ ] around a list",
                    show(&previous.text),
                    show(text)
                );
            }
        }
        // A separator may end the row.
        if !(text.is_empty() && !field.quoted && (field.ends_row || is_over)) {
            visit(text, line)?;
        }
        is_over |= field.ends_row;
        std::mem::swap(&mut field, &mut previous);
    }
    Ok(())
}

fn walk_brackets(next: Next, visit: Visit) -> Result<()> {
    let (mut field, mut is_first, mut is_closed) = (Field::default(), true, false);
    while next(&mut field)? {
        let opened = field.text.strip_prefix('[').filter(|_| std::mem::take(&mut is_first));
        let text = opened.unwrap_or(&field.text);
        if is_closed && !text.is_empty() || text.starts_with('[') {
            refuse!("line {}: only one flat list can be read; save nested lists as .npy", field.line);
        }
        let closed = text.strip_suffix(']');
        is_closed |= closed.is_some();
        let text = closed.unwrap_or(text).trim();
        let stands_for_nothing = field.ends_row || is_closed || opened.is_some() && field.text == "[";
        if !(text.is_empty() && stands_for_nothing) {
            visit(text, field.line)?;
        }
    }
    if !is_closed {
        refuse!("line {}: the list has no closing ]; add it, if no values are missing", field.line);
    }
    Ok(())
}

fn walk_table(next: Next, visit: Visit, table: Table) -> Result<()> {
    let (mut field, mut cell) = (Field::default(), Field::default());
    let (mut filled_width, mut says_total, mut totals, mut last_total) = (0, false, 0, None);
    while next(&mut field)? {
        let (line, width, ends_row) = (field.line, field.column + 1, field.ends_row);
        // Writers quote a lone empty cell to tell it from a blank line.
        if !field.text.is_empty() || field.quoted && width == 1 && ends_row {
            filled_width = width;
        }
        if field.column == table.column {
            std::mem::swap(&mut field, &mut cell);
        } else {
            let label = field.text.trim_end_matches(':');
            says_total |= ["total", "totals", "grand total", "sum"].iter().any(|word| label.eq_ignore_ascii_case(word));
        }
        if !ends_row || filled_width == 0 {
            continue;
        }
        if width < table.min_width || filled_width > table.max_width {
            refuse!(
                "line {line}: this row has {width} field(s) where the others have {}; even them out, remove thousands \
                 separators, or add --decimal comma if 1,5 is one number",
                table.min_width
            );
        }
        visit(&cell.text, cell.line)?;
        totals += u64::from(says_total);
        last_total = says_total.then_some(line);
        (filled_width, says_total) = (0, false);
    }
    match last_total {
        Some(line) if totals == 1 => refuse!(
            "line {line}: the last row is labelled as a total, which would count twice; start it with #, or relabel it"
        ),
        _ => Ok(()),
    }
}
