//! Lists and tables of numbers, as people and spreadsheets write them. No result rests on a guess: where two readings
//! are likely, the refusal names the line and the option for each.
//!
//! The first rows show the separator and the header. Then the whole text is read twice: once to learn what its columns
//! hold, and once for their values.

mod args;
mod cell;
mod head;
mod keys;
mod layout;
mod number;
mod rows;
mod sample;
mod source;
mod tally;
mod totals;
mod values;

pub use args::{LineArgs, TextArgs};
pub use cell::show;
pub use keys::{VisitKey, for_each_key};
pub use number::Number;

use crate::dtype::{Dtype, Value};
use crate::failure::{Result, refuse};
use crate::input::gaps::Gaps;
use crate::input::{Input, Source, TempBuckets};
use crate::temp::TempBuffer;
use itertools::Itertools;
use layout::Layout;
use source::Text;
use tally::Tally;

/// What becomes of a missing value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blanks {
    Refuse,
    Drop,
    /// It keeps its place: among floats as NaN, and among integers in [`Input::gaps`].
    Keep,
    /// As `Keep`, but among integers it becomes the one that is nearest to this.
    Fill(i128),
}

/// Reads one column, and visits the key of each row that has a place.
pub fn read(
    source: Source,
    args: &TextArgs,
    dtype: Option<Dtype>,
    blanks: Blanks,
    visit_key: VisitKey,
) -> Result<Input> {
    let keeps_places = matches!(blanks, Blanks::Keep | Blanks::Fill(_));
    let mut text = Text::open(source, &args.lines)?;
    // With `--by` an empty row belongs to no group, so it cannot shift any position.
    let mut layout = Layout { positions_count: keeps_places && args.by.is_none(), ..Layout::of(&mut text, args)? };
    let tally = choose(Tally::of(&mut text, &mut layout, args)?, &layout)?;
    let is_void = keeps_places && tally.rows > 0 && !(tally.has_numbers || tally.has_truths);
    let mut parser = tally.parser(&layout, args, dtype.or(is_void.then_some(Dtype::F64)))?;
    let (dtype, mut filler) = (parser.dtype, Vec::new());
    match blanks {
        _ if keeps_places && dtype.is_float() => dtype.store(Value::Double(f64::NAN), &mut filler),
        Blanks::Fill(whole) => dtype.store(Value::Whole(whole), &mut filler),
        _ => {}
    }
    let (mut values, mut count, mut gaps) = (TempBuffer::new(), 0, Gaps::new());
    layout.walk(&mut text, args, &mut |row| {
        let (cell, line) = (row.cell(tally.column), row.line);
        let bits = parser.bits(cell, line)?.map(u64::to_le_bytes);
        match bits.as_ref().map_or(&filler[..], |bytes| &bytes[..dtype.size()]) {
            [] if blanks == Blanks::Refuse => {
                let cell =
                    if cell.is_empty() { "a cell is empty".into() } else { show(cell) + " stands for an empty cell" };
                refuse!("line {line}: {cell}; fill it in, or add --skip-nan to skip empty cells")
            }
            [] if blanks == Blanks::Drop => return Ok(true),
            [] => gaps.push(count),
            bytes => values.write(bytes).map(|()| count += 1)?,
        }
        layout.key_column.map_or(Ok(()), |column| visit_key(row.cell(column))).map(|()| true)
    })?;
    let values = Source::Rereadable(Box::new(values.into_reader()?));
    Ok(Input { gaps: (gaps.count() > 0).then(|| gaps.into()), ..Input::new(values, dtype, Some(vec![count])) })
}

/// The only column beside the keys that holds numbers, or else truths.
fn choose(tallies: Vec<Tally>, layout: &Layout) -> Result<Tally> {
    let rank = |tally: &Tally| {
        let is_numeric = tally.has_numbers || tally.says_missing && !tally.has_words && !tally.has_truths;
        (
            Some(tally.column) != layout.key_column,
            is_numeric,
            !is_numeric && tally.has_truths,
            tally.column < layout.min_width || is_numeric,
        )
    };
    let mut best = tallies.into_iter().max_set_by_key(rank);
    if best.len() > 1 && matches!(rank(&best[0]), (_, true, ..) | (_, _, true, _)) {
        let (line, names) = (layout.head_line + 1, layout.list(best.iter().map(|tally| tally.column)));
        let or = if layout.names.width() > 0 {
            ""
        } else {
            ", put [ ] around a list, or add --decimal if 1,5 is one number"
        };
        refuse!("line {line}: more than one column holds numbers ({names}); choose one with --column{or}");
    }
    // If no column holds numbers, any will do: its cells are empty, or parsing them gives the error.
    Ok(best.pop().expect("there is a column"))
}

/// Visits each cell of one column as Rust would parse it, or as it is if it is no number.
pub fn for_each_cell(source: Source, args: &TextArgs, visit: &mut dyn FnMut(String) -> Result<()>) -> Result<()> {
    let mut text = Text::open(source, &args.lines)?;
    let mut layout = Layout::of(&mut text, args)?;
    let tally = choose(Tally::of(&mut text, &mut layout, args)?, &layout)?;
    let mark = tally.parser(&layout, args, None)?.mark;
    layout.walk(&mut text, args, &mut |row| {
        let plain = Number::read(row.cell(tally.column), mark).map(|number| number.plain);
        visit(plain.unwrap_or(String::from_utf8_lossy(row.cell(tally.column))).into()).map(|()| true)
    })
}

/// A column's name, then `None` if it holds words. Otherwise its values and the number of missing ones, or an error.
pub type Column = (String, Option<Result<(Input, u64)>>);

/// A list is one column, and so is a table of which `--column` asks for one.
pub fn read_columns(source: Source, args: &TextArgs, dtype: Option<Dtype>) -> Result<Vec<Column>> {
    let mut text = Text::open(source, &args.lines)?;
    let mut layout = Layout::of(&mut text, args)?;
    let mut tallies = Tally::of(&mut text, &mut layout, args)?;
    let is_alone = tallies.len() == 1;
    // Spreadsheets pad their rows with empty cells.
    let is_filled = |tally: &Tally| tally.has_numbers || tally.has_truths || tally.has_words || tally.says_missing;
    tallies.retain(|tally| is_filled(tally) || !layout.names.cell(tally.column).is_empty());
    let parser =
        |tally: &Tally| (is_alone || tally.has_numbers || !tally.has_words).then(|| tally.parser(&layout, args, dtype));
    let mut readings: Vec<_> = tallies.iter().map(|tally| (tally, parser(tally), 0)).collect();
    let mut buckets = TempBuckets::new(readings.len());
    layout.walk(&mut text, args, &mut |row| {
        for (bucket, (tally, reading, count)) in readings.iter_mut().enumerate() {
            let Some(Ok(parser)) = reading else { continue };
            match parser.bits(row.cell(tally.column), row.line) {
                Ok(Some(bits)) => {
                    buckets.write(bucket, &bits.to_le_bytes()[..parser.dtype.size()]).map(|()| *count += 1)?
                }
                Ok(None) => {}
                Err(fault) if is_alone => return Err(fault),
                Err(fault) => *reading = Some(Err(fault)),
            }
        }
        Ok(true)
    })?;
    let columns = readings.into_iter().zip(buckets.into_sources()).map(|((tally, reading, count), values)| {
        let opened = |parser: values::Parser| (Input::new(values, parser.dtype, Some(vec![count])), tally.rows - count);
        (layout.name(tally.column), reading.map(|parser| parser.map(opened)))
    });
    Ok(columns.collect())
}

#[cfg(test)]
mod tests;
