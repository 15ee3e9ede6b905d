//! Lists and tables of numbers, as people and spreadsheets write them. No result rests on a guess: where two readings
//! are likely, the refusal names the line and the option for each.
//!
//! The first rows show the separator and the header. Then the whole text is read twice: once to learn what its columns
//! hold, and once for their values.

mod args;
mod cell;
mod head;
mod keys;
mod number;
mod rows;
mod sample;
mod source;
mod survey;
mod tally;
mod totals;
mod values;
mod walk;

pub use args::{LineArgs, TextArgs};
pub use cell::show;
pub use keys::{VisitKey, for_each_key};
pub use number::Number;

use super::{Input, InputArgs, Source};
use crate::dtype::{Dtype, Value};
use crate::failure::{Failure, Result, refuse};
use crate::gaps::Gaps;
use crate::shelf::Shelf;
use crate::waiting::Waiting;
use source::Text;
use survey::Survey;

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
pub fn read(source: Source, input: &InputArgs, blanks: Blanks, visit_key: VisitKey) -> Result<Input> {
    let (args, keeps_places) = (&input.text, matches!(blanks, Blanks::Keep | Blanks::Fill(_)));
    let mut text = Text::open(source, &args.lines)?;
    // An empty row has no key, so it could move no value in its group.
    let survey = Survey::of(&mut text, args, keeps_places && args.by.is_none())?;
    let column = survey.choose()?;
    let is_void =
        keeps_places && survey.rows > 0 && !(survey.tally(column).has_numbers || survey.tally(column).has_truths);
    let mut parser = survey.parser(column, input.dtype.or(is_void.then_some(Dtype::F64)))?;
    let (dtype, mut filler) = (parser.dtype, Vec::new());
    match blanks {
        _ if keeps_places && dtype.is_float() => dtype.store(Value::Double(f64::NAN), &mut filler),
        Blanks::Fill(whole) => dtype.store(Value::Whole(whole), &mut filler),
        _ => {}
    }
    let (mut values, mut count, mut gaps) = (Waiting::new(), 0, Gaps::new());
    survey.layout.walk(&mut text, args, &mut |row| {
        let (cell, line) = (row.cell(column), row.line);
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
        survey.key_column.map_or(Ok(()), |column| visit_key(row.cell(column))).map(|()| true)
    })?;
    let values = Source::Rereadable(Box::new(values.into_reader()?));
    Ok(Input { gaps: (gaps.count() > 0).then(|| gaps.into()), ..Input::new(values, dtype, Some(vec![count])) })
}

/// Visits each cell of one column as Rust would parse it, or as it is if it is no number.
pub fn for_each_cell(source: Source, args: &TextArgs, visit: &mut dyn FnMut(String) -> Result<()>) -> Result<()> {
    let mut text = Text::open(source, &args.lines)?;
    let survey = Survey::of(&mut text, args, false)?;
    let column = survey.choose()?;
    let mark = survey.parser(column, None)?.mark;
    survey.layout.walk(&mut text, args, &mut |row| {
        let plain = Number::read(row.cell(column), mark).map(|number| number.plain);
        visit(plain.unwrap_or(String::from_utf8_lossy(row.cell(column))).into()).map(|()| true)
    })
}

pub enum Finding {
    Numbers {
        input: Input,
        blanks: u64,
    },
    Words,
    /// It has numbers, or what were meant as such, and this is why it cannot be read.
    Doubtful(Failure),
}

/// Each column's name and values. A list is one column, and so is a table of which `--column` asks for one.
pub fn read_columns(source: Source, input: &InputArgs) -> Result<Vec<(String, Finding)>> {
    let (args, mut text) = (&input.text, Text::open(source, &input.text.lines)?);
    let survey = Survey::of(&mut text, args, false)?;
    survey.check_columns()?;
    let mut readings = Vec::new();
    for column in survey.columns.clone() {
        let (tally, is_alone) = (survey.tally(column), survey.columns.len() == 1 && survey.rows > 0);
        let is_named = survey.head.names.as_ref().is_some_and(|names| !names.cell(column).is_empty());
        if tally.has_words && !tally.has_numbers && !is_alone {
            readings.push((column, None, 0));
        // Spreadsheets pad their rows with empty cells.
        } else if tally.has_numbers || tally.has_truths || tally.says_missing || is_named || is_alone {
            survey.check_head(column)?;
            readings.push((column, Some(survey.parser(column, input.dtype)), 0));
        }
    }
    let mut shelf = Shelf::new(readings.len());
    survey.layout.walk(&mut text, args, &mut |row| {
        for (strip, (column, reading, count)) in readings.iter_mut().enumerate() {
            let Some(Ok(parser)) = reading else { continue };
            match parser.bits(row.cell(*column), row.line) {
                Ok(Some(bits)) => {
                    shelf.write(strip, &bits.to_le_bytes()[..parser.dtype.size()]).map(|()| *count += 1)?
                }
                Ok(None) => {}
                Err(fault) if survey.columns.len() == 1 => return Err(fault),
                Err(fault) => *reading = Some(Err(fault)),
            }
        }
        Ok(true)
    })?;
    let column = |((column, reading, count), values): ((usize, Option<Result<values::Parser>>, u64), Source)| {
        let finding = match reading {
            Some(Ok(parser)) => Finding::Numbers {
                input: Input::new(values, parser.dtype, Some(vec![count])),
                blanks: survey.rows - count,
            },
            Some(Err(fault)) => Finding::Doubtful(fault),
            None => Finding::Words,
        };
        (survey.head.name(column), finding)
    };
    Ok(readings.into_iter().zip(shelf.into_sources()).map(column).collect())
}

#[cfg(test)]
mod tests;
