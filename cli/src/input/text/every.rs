//! Reads every column of a table in one pass.

use super::cells::Cells;
use super::layout::{self, Form};
use super::number::looks_numeric;
use super::shelf::{Shelf, Strip};
use super::spool::Spool;
use super::{Guess, Text, TextArgs};
use crate::failure::{Failure, Result};
use crate::input::{Input, InputArgs, Source};

pub struct Column {
    /// Its heading, or else its index.
    pub name: String,
    pub finding: Finding,
}

pub enum Finding {
    Numbers {
        input: Input,
        blanks: u64,
    },
    Words,
    /// It has numbers, or what were meant as such, and this is why it cannot be read.
    Doubtful(String),
}

/// A list is one column, and so is a table of which `--column` asks for one.
pub fn read_columns(source: Source, input: &InputArgs, guesses: &mut Vec<Guess>) -> Result<Vec<Column>> {
    let args = &TextArgs { every_column: input.text.column.is_none(), ..input.text.clone() };
    let text = Text::open(source, args)?;
    let layout = layout::detect(&text.sample, text.is_whole(), args, guesses)?;
    let (indices, is_whole_table) = match layout.form {
        Form::Table(table) if args.every_column => (0..table.max_width, true),
        Form::Table(table) => (table.column..table.column + 1, false),
        Form::List { .. } => (0..1, false),
    };
    let shelf = Shelf::new(indices.len());
    let reading = |_| Reading {
        state: Ok((Cells::new(args, &layout), Spool::new(input.dtype, || shelf.strip()))),
        has_numbers: false,
    };
    let (mut readings, mut rows): (Vec<Reading>, u64) = (indices.clone().map(reading).collect(), 0);
    if is_whole_table {
        let mut count_row = |_: &str, _| {
            rows += 1;
            Ok(())
        };
        // A row that is too wide is refused at its end.
        text.walk_fields(&layout, guesses, &mut count_row, &mut |_, _| Ok(()), &mut |field| {
            readings.get_mut(field.column).map_or(Ok(()), |reading| reading.push(&field.text, field.line, &shelf))
        })?;
    } else {
        let mut visit = |text: &str, line| {
            rows += 1;
            readings[0].push(text, line, &shelf)?;
            readings[0].state.as_ref().map(drop).map_err(|fault| Failure::Usage(fault.clone()))
        };
        text.walk(&layout, guesses, &mut visit, &mut |_, _| Ok(()))?;
    }

    let mut columns = Vec::new();
    for (index, reading) in indices.zip(readings) {
        let heading = layout.headings.get(index).filter(|heading| !heading.is_empty());
        let finding = reading.finish(rows, &shelf)?;
        // Spreadsheets pad their rows with empty cells.
        let is_empty = matches!(finding, Finding::Numbers { blanks, .. } if blanks == rows);
        if !(is_whole_table && is_empty && heading.is_none()) {
            columns.push(Column { name: heading.map_or(index.to_string(), String::clone), finding });
        }
    }
    Ok(columns)
}

struct Reading<'a> {
    /// The values so far, or the first fault.
    state: Result<(Cells<'a>, Spool<Strip>), String>,
    has_numbers: bool,
}

impl Reading<'_> {
    fn push(&mut self, text: &str, line: u64, shelf: &Shelf) -> Result<()> {
        self.has_numbers = self.has_numbers || looks_numeric(text);
        let Ok((cells, spool)) = &mut self.state else { return Ok(()) };
        if let Err(failure) =
            cells.read(text, line, |cell| if cell.is_missing { Ok(()) } else { spool.push(cell.text, line) })
        {
            self.state = Err(fault(failure, shelf)?);
        }
        Ok(())
    }

    fn finish(self, rows: u64, shelf: &Shelf) -> Result<Finding> {
        Ok(match self.state.map(|(cells, spool)| cells.finish().and_then(|()| spool.finish())) {
            Ok(Ok(input)) => Finding::Numbers { blanks: rows - input.count().unwrap_or(0), input },
            Ok(Err(failure)) => Finding::Doubtful(fault(failure, shelf)?),
            Err(fault) if self.has_numbers => Finding::Doubtful(fault),
            Err(_) => Finding::Words,
        })
    }
}

/// What is wrong with one column, unless the failure ends the reading of all.
fn fault(failure: Failure, shelf: &Shelf) -> Result<String> {
    match failure {
        Failure::Usage(fault) if !shelf.has_failed() => Ok(fault),
        other => Err(other),
    }
}
